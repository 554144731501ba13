use vkpick::formats::Loader;
use vkpick::glam::DVec3;
use vkpick::scene::{Alpha, PropertyValue};

use crate::samples::ifc::house;
use crate::support::*;

#[test]
fn products_keep_their_tree_properties_and_colours() {
    let scene = load("house.ifc", house([0.0; 3], [0.0; 3]));
    let names = ["Wänd", "Window", "Left", "Right"];
    assert_eq!(
        paths(&scene),
        names.map(|name| format!("Project/Site/House/Upstairs/{name}"))
    );
    assert_eq!((scene.unit(), scene.up()), (Some(1.0), Some(DVec3::Z)));
    let [wall, window, ..] = ids(&scene)[..] else {
        unreachable!()
    };

    let mut found = properties(&scene, wall);
    assert_eq!(found.remove(1).len(), "guid=".len() + 22);
    let sets = [
        "IsExternal=true",
        "FireRating=60",
        "ThermalTransmittance=0.25",
    ]
    .map(|value| format!("Pset_WallCommon.{value}"));
    assert_eq!(
        found,
        [
            &["class=IfcWall", "type=Brick", "tag=W-1"].map(String::from)[..],
            &sets
        ]
        .concat()
    );
    let values: Vec<_> = scene
        .object_properties(wall)
        .into_iter()
        .map(|(_, value)| value)
        .collect();
    assert_eq!(
        values[4..],
        [
            PropertyValue::Bool(true),
            PropertyValue::Text("60".into()),
            PropertyValue::Number(0.25)
        ]
    );

    assert_color(materials(&scene, wall)[0], [1.0, 0.214, 0.0, 1.0]);
    assert_color(materials(&scene, window)[0], [0.0, 0.0, 1.0, 0.3]);
    assert_eq!(materials(&scene, window)[0].alpha, Alpha::Blend);
    assert_eq!(
        cast(&scene, [0.1, -5.0, 4.5], DVec3::Y).unwrap().id,
        window,
        "the opening is cut"
    );
}

#[test]
fn equal_shapes_share_a_mesh_and_keep_their_millimetres_five_million_metres_out() {
    let (near, far) = ([0.0; 3], [600_000_123.0, 5_000_000_456.0, 7000.0]);
    for (site, building) in [
        (near, near),
        (far, near),
        (near, far),
        (near, [9_000_001.0, 0.0, 0.0]),
    ] {
        let scene = load("house.ifc", house(site, building));
        let offset = (DVec3::from(site) + DVec3::from(building)) / 1000.0;
        let moved = |corners: [[f64; 3]; 2]| {
            corners.map(|corner| (DVec3::from(corner) + offset).to_array())
        };
        let [wall, _, left, right] = ids(&scene)[..] else {
            unreachable!()
        };
        assert_bounds(
            &scene,
            wall,
            moved([[-2.0, -0.1, 3.0], [2.0, 0.1, 5.5]]),
            1e-4,
        );
        assert_bounds(
            &scene,
            left,
            moved([[-3.2005, -0.1, 3.0], [-2.7995, 0.1, 5.5]]),
            1e-4,
        );
        assert_bounds(
            &scene,
            right,
            moved([[2.9, -0.2005, 3.0], [3.1, 0.2005, 5.5]]),
            1e-4,
        );
        assert_eq!(
            scene.object(left).unwrap().mesh,
            scene.object(right).unwrap().mesh,
            "{offset}"
        );
        let reveal = cast(&scene, offset + DVec3::new(0.0, 0.05, 4.5), DVec3::X).unwrap();
        assert!((reveal.distance - 0.5).abs() < 1e-4, "{reveal:?}");
    }
}

#[test]
fn it_loads_alike_without_a_helper_and_however_it_is_saved() {
    let text = house([0.0; 3], [0.0; 3]);
    let wanted = paths(&load("house.ifc", &text));
    assert_eq!(
        paths(
            &Loader::new()
                .load_bytes("download", text.as_bytes())
                .unwrap()
        ),
        wanted
    );

    let plain = text.replace(r"\X2\00E4\X0\", "ä");
    let utf16: Vec<_> = "\u{feff}"
        .encode_utf16()
        .chain(plain.encode_utf16())
        .flat_map(u16::to_le_bytes)
        .collect();
    let latin: Vec<_> = plain.chars().map(|letter| letter as u8).collect();
    let zipped = crate::samples::zip(&[("house.ifc", text.as_bytes())]);
    for bytes in [
        format!("\u{feff}{}", plain.replace('\n', "\r\n")).into_bytes(),
        utf16,
        latin,
        zipped,
    ] {
        assert_eq!(paths(&load("house.ifc", bytes)), wanted);
    }
    refused("house.ifc", &text[..text.len() / 2], "cut short");
}
