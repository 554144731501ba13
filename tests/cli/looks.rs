//! The options for the picture's look and light.

use serde_json::{Value, json};

use crate::support::*;

#[test]
fn each_view_has_its_own_light_and_falls_back_on_the_command_line() {
    let folder = Folder::new();
    image::Rgb32FImage::from_pixel(2, 1, image::Rgb([0.5, 0.0, 0.0]))
        .save(folder.path("red.hdr"))
        .unwrap();
    let lines = [
        json!({}),
        json!({"environment": "red.hdr", "background": "environment"}),
        json!({"background": [1, 2, 3], "environment_strength": 0, "key-color": "#00ff00", "exposure": -1}),
    ];
    folder.write("views.jsonl", lines.map(|line| line.to_string()).join("\n"));
    folder.run(&format!(
        "render {FRONT} --background 336699 --views views.jsonl -o {{view}}.png --ids {{view}}.npy"
    ));
    let pictures = [0, 1, 2].map(|view| folder.picture(&format!("{view}.png")));
    assert_eq!(
        pictures.each_ref().map(|picture| picture[(1, 1)].0),
        [[0x33, 0x66, 0x99], [188, 0, 0], [1, 2, 3]]
    );
    let lit = pictures
        .each_ref()
        .map(|picture| picture[(40, 30)].0.map(|channel| channel > 0));
    assert_eq!(lit, [[true; 3], [true, false, false], [false, true, false]]);
    assert_eq!(folder.read("0.npy"), folder.read("1.npy"));
}

#[test]
fn the_legend_names_the_colours() {
    let folder = Folder::new();
    folder.run(&format!(
        "render {FRONT} --color-by object --legend legend.json --edges --samples 3 -o a.png"
    ));
    let legend: Value = serde_json::from_slice(&folder.read("legend.json")).unwrap();
    let picture = folder.picture("a.png");
    let strongest = |color: [u8; 3]| (0..3).max_by_key(|&channel| color[channel]);
    for (entry, name, at) in [(0, "near", (40, 30)), (1, "far", (15, 15))] {
        assert_eq!(legend["entries"][entry]["label"], name);
        let color = serde_json::from_value(legend["entries"][entry]["color"].clone()).unwrap();
        assert_eq!(strongest(picture[at].0), strongest(color));
    }
}

#[test]
fn a_point_is_picked_at_the_size_given() {
    let folder = Folder::new();
    folder.write("dot.obj", "v 0 0 0\np 1\n");
    let hits = |size| {
        let lines = folder.run(&format!(
            "pick dot.obj --size 21x21 --eye 0,0,5 --target 0,0,0 --at 14,10 --point-size {size}"
        ));
        lines[0]["hits"].as_array().unwrap().len()
    };
    assert_eq!([hits(7), hits(9)], [0, 1]);
}

#[test]
fn a_wrong_look_is_refused_with_the_choices() {
    let folder = Folder::new();
    folder.write("views.jsonl", r#"{"exposure": 99}"#);
    let cases = [
        (2, "--environment nowhere", "studio, daylight"),
        (2, "--background pink", "a colour such as"),
        (2, "--key-direction 0,0,0", "not zero"),
        (2, "--samples 0", "1..=256"),
        (1, "--environment squares.obj", "Radiance HDR"),
        (1, "--color-by weight", "no properties"),
        (1, "--views views.jsonl", "-30 to 30 stops"),
    ];
    for (status, options, words) in cases {
        let message = folder.fail(status, &format!("render {FRONT} -o a.png {options}"));
        assert!(message.contains(words), "{message}");
    }
    assert_eq!(folder.names(), ["squares.obj", "views.jsonl"]);
}
