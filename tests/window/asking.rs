//! Asking the model: the context menu, searches, properties and the parts list.

use serde_json::{Value, json};
use vkpick::glam::Vec3;
use vkpick::scene::{Material, Node, Object, Primitive, Scene};

use crate::desktop::Desktop;
use crate::files::answer_prompt;
use crate::viewer::{Viewer, move_to, shows};

/// Squares of side 1 in a row: the name, where each starts, its mesh, and its class. The first two touch, and the third is
/// 0.05 from the second. Meshes 0 and 1 have one material.
const SQUARES: [(&str, f64, usize, &str); 5] = [
    ("Bolt", -3.0, 0, "Fastener"),
    ("Bolt 2", -2.0, 1, "Plate"),
    ("Washer", -0.95, 2, "Fastener"),
    ("Bolt", 1.0, 0, "Fastener"),
    ("=Lid", 2.5, 2, "Plate"),
];

fn open() -> Viewer {
    let mut scene = Scene::new();
    let [steel, brass] = [0.5, 0.9].map(|red| {
        scene
            .add_material(Material::colored([red, 0.5, 0.5]))
            .unwrap()
    });
    let meshes = [steel, steel, brass].map(|material| {
        let corners = vec![Vec3::ZERO, Vec3::X, Vec3::X + Vec3::Y, Vec3::Y];
        scene
            .add_mesh(Primitive::triangles(corners, vec![0, 1, 2, 0, 2, 3]).with_material(material))
            .unwrap()
    });
    let plant = scene.add_node(Node::named("Plant")).unwrap();
    let pump = scene.add_node(Node::named("Pump").under(plant)).unwrap();
    for (number, (name, x, mesh, class)) in SQUARES.into_iter().enumerate() {
        let mut node = Node::named(name).under(pump);
        node.extras = Some(
            json!({"class": class, "stock": {"bin": number}})
                .to_string()
                .into(),
        );
        let node = scene.add_node(node).unwrap();
        scene
            .add(Object::new(meshes[mesh]).with_node(node).at([x, 0.0, 0.0]))
            .unwrap();
    }
    let desktop = Desktop::new();
    vkpick::formats::save(&scene, desktop.path("pump.glb")).unwrap();
    Viewer::launch(
        desktop,
        "pump.glb --size 1000x480 --eye 0,0,10 --target 0,0,0",
    )
}

#[test]
fn the_context_menu_selects_what_is_alike_or_near() {
    let mut viewer = open();
    for (id, entry, found) in [
        (1, "Select the same mesh", &[1, 4][..]),
        (2, "Select the same material", &[1, 2, 4]),
        (3, "Select the same class", &[1, 3, 4]),
        (2, "Select what touches it", &[1]),
        // The clearance starts at 0.1 in a scene of this size.
        (2, "Select what is within", &[1, 3]),
    ] {
        let (_, x, ..) = SQUARES[id - 1];
        viewer.send(&format!(
            "{} click --delay 0 3",
            viewer.to([x + 0.5, 0.5, 0.0])
        ));
        viewer.expect_selected(&[id as u32]);
        viewer.click_text(entry);
        viewer.until_selected(found);
        viewer.until(|frame| !shows(frame, entry));
    }
    viewer.close();
}

#[test]
fn searches_find_properties_and_exact_names_and_the_parts_list_counts_copies() {
    let mut viewer = open();
    viewer.find_text("Plant / Pump");
    for (text, found) in [
        ("bolt", &[1, 2, 4][..]),
        ("\"bolt\"", &[1, 4]),
        ("class=plate", &[2, 5]),
        ("bin=2", &[3]),
    ] {
        viewer.send("key ctrl+f ctrl+a");
        viewer.type_text(text);
        viewer.send("key Return");
        viewer.until_selected(found);
    }
    assert_eq!(viewer.find_text("class").y, viewer.find_text("Fastener").y);

    viewer.click_text("Parts list");
    let quantity = viewer.find_text("× 2");
    viewer.send(&format!("{} click 1", move_to(quantity)));
    viewer.until_selected(&[1, 4]);
    answer_prompt(&mut viewer, "ctrl+p", "parts.csv");
    let csv = String::from_utf8(viewer.read("parts.csv")).unwrap();
    assert_eq!(
        csv.lines().take(3).collect::<Vec<_>>(),
        [
            "\u{feff}label,quantity,paths,file,materials,triangles,area,volume,ids,\"class\",\"stock.bin\"",
            r#""'=Lid",1,"Plant / Pump","pump.glb","",2,1,,"5","Plate",4"#,
            r#""Bolt",2,"Plant / Pump","pump.glb","",4,2,,"1; 4","Fastener","'0; 3""#,
        ]
    );
    answer_prompt(&mut viewer, "ctrl+p", "parts.json");
    let listed: Value = serde_json::from_slice(&viewer.read("parts.json")).unwrap();
    assert_eq!(
        listed["parts"][1]["properties"],
        json!({"class": "Fastener", "stock.bin": [0, 3]})
    );
    viewer.close();
}
