//! Colours by object, material, height and property are those of the legend.

use vkpick::formats::Loader;
use vkpick::scene::{Node, Object, Scene};
use vkpick::{ColorBy, Legend};

use super::*;

/// Three points a unit apart, from the bottom left to the top right. A point has no normal, so its colour shows as it is.
fn three_points() -> Engine {
    let header = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n";
    let text = format!(
        "{header}property uchar class\nproperty float heat\nend_header\n-1 -1 0 6 10.5\n0 0 0 2 30.5\n1 1 0 6 20.5\n"
    );
    head_on(
        Loader::new().load_bytes("a.ply", text.as_bytes()).unwrap(),
        true,
    )
}

/// Checks that the three places have these entries' colours, and returns the legend.
#[track_caller]
fn assert_entries(engine: &mut Engine, by: &str, entries: [usize; 3]) -> Legend {
    engine.set_color_by(Some(&by.into())).unwrap();
    let legend = engine.legend().unwrap().clone();
    let picture = engine.render().unwrap();
    let colors: Vec<_> = legend
        .entries
        .iter()
        .map(|&(_, color)| color)
        .chain(legend.missing)
        .collect();
    for (at, entry) in [(10, 30), MIDDLE, (30, 10)].into_iter().zip(entries) {
        assert_color(color_at(&picture, at), colors[entry]);
    }
    legend
}

fn labels(legend: &Legend) -> Vec<&str> {
    legend
        .entries
        .iter()
        .map(|(label, _)| label.as_str())
        .collect()
}

#[test]
fn points_take_classes_ramps_and_heights() {
    let mut engine = three_points();
    assert_eq!(engine.scene().property_names(), ["class", "heat"]);
    let plain = engine.render().unwrap();
    assert_eq!(
        labels(&assert_entries(&mut engine, "class", [1, 0, 1])),
        ["2", "6"]
    );
    assert_eq!(
        labels(&assert_entries(&mut engine, "heat", [0, 4, 2])),
        ["10.5", "15.5", "20.5", "25.5", "30.5"]
    );
    assert_eq!(
        labels(&assert_entries(&mut engine, "height", [0, 2, 4]))[1],
        "-0.50"
    );

    let refusal = engine
        .set_color_by(Some(&ColorBy::Property("cold".into())))
        .unwrap_err();
    assert!(
        refusal
            .to_string()
            .ends_with(r#"the scene has "class", "heat""#),
        "{refusal}"
    );
    engine.set_color_by(None).unwrap();
    assert!(engine.render().unwrap() == plain);
    hand_on(engine);
}

#[test]
fn objects_take_their_id_their_material_or_their_property() {
    let mut scene = Scene::new();
    let mesh = scene.add_mesh(points::cloud(vec![Vec3::ZERO])).unwrap();
    let steel = scenes::material(&mut scene, |material| material.name = Some("steel".into()));
    let parts = [
        ("a", r#"{"maker": "Z"}"#, None),
        ("b", "{}", Some(steel)),
        ("c", r#"{"maker": "Y"}"#, None),
    ];
    let mut ids = Vec::new();
    for (place, (name, extras, material)) in [-1.0, 0.0, 1.0].into_iter().zip(parts) {
        let mut node = Node::named(name);
        node.extras = Some(extras.into());
        let mut object = Object::new(mesh)
            .at([place, place, 0.0])
            .with_node(scene.add_node(node).unwrap());
        object.material = material;
        ids.push(scene.add(object).unwrap());
    }
    let mut engine = head_on(scene, true);
    assert_eq!(
        labels(&assert_entries(&mut engine, "object", [0, 1, 2])),
        ["a", "b", "c"]
    );
    assert_eq!(
        labels(&assert_entries(&mut engine, "material", [0, 1, 0]))[1],
        "steel"
    );
    let legend = assert_entries(&mut engine, "maker", [1, 2, 0]);
    assert_eq!(labels(&legend), ["Y", "Z"]);

    // A newcomer in the same slot does not take over the old colour.
    engine.scene_mut().remove(ids[0]).unwrap();
    engine
        .scene_mut()
        .add(Object::new(mesh).at([-1.0, -1.0, 0.0]))
        .unwrap();
    assert_color(
        color_at(&engine.render().unwrap(), (10, 30)),
        legend.missing.unwrap(),
    );
    engine.set_scene(Scene::new());
    assert_eq!(engine.legend(), None);
    hand_on(engine);
}
