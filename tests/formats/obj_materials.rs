//! MTL files and their images.

use vkpick::glam::{Vec2, Vec3, Vec4};
use vkpick::scene::{Alpha, Scene, Wrap};

use crate::obj::VERTICES;
use crate::support::*;
use crate::writers::*;

const RED: [u8; 4] = [255, 0, 0, 255];

pub fn model(libraries: &str) -> String {
    format!("mtllib {libraries}\nusemtl m\n{VERTICES}f 1 2 3\n")
}

fn with_material(folder: &Folder, statements: &str) -> Scene {
    folder.write(
        "a.mtl",
        format!("newmtl m\n{statements}\nnewmtl other\nKd 0 0 1\n"),
    );
    folder.load("a.obj", model("a.mtl"))
}

#[test]
fn factors_are_translated_however_the_file_is_saved() {
    let folder = Folder::new();
    for file in respellings("newmtl m\nKD 1 0 0\nKe 0 1 0\nd 0.5\nTr 0.9\nPr 0.25\npm 1\n") {
        folder.write("a.mtl", file);
        let scene = folder.load("a.obj", model("a.mtl"));
        let m = material(&scene);
        assert_eq!(
            (m.color, m.emissive, m.alpha),
            (Vec4::new(1.0, 0.0, 0.0, 0.5), Vec3::Y, Alpha::Blend)
        );
        assert_eq!((m.roughness, m.metallic, m.double_sided), (0.25, 1.0, true));
    }
    assert_eq!(material(&with_material(&folder, "Tr 0.75")).color.w, 0.25);
    assert_eq!(
        material(&with_material(&folder, "Tr 1")).alpha,
        Alpha::Opaque
    );
}

#[test]
fn libraries_may_be_several_and_have_spaces_and_latin1_names() {
    let folder = Folder::new();
    folder.write("first.mtl", "");
    folder.write("grün two.mtl", b"newmtl gr\xFCn\nKd 0 1 0");
    let scene = folder.load(
        "a.obj",
        [
            b"mtllib first.mtl gr\xFCn two.mtl\nusemtl gr\xFCn\n",
            VERTICES.as_bytes(),
            b"f 1 2 3",
        ]
        .concat(),
    );
    assert_eq!(
        (material(&scene).color, scene.warnings().len()),
        (Vec4::new(0.0, 1.0, 0.0, 1.0), 0)
    );
}

#[test]
fn a_map_is_found_by_a_windows_path_and_has_its_options() {
    let folder = Folder::new();
    folder.write("maps/old oak.png", png(&[RED]));
    let scene = with_material(
        &folder,
        "Kd 0 0 0\nmap_Kd -s 2 4 1 -blendu on -o 0.5 0.25 -clamp on C:\\Work\\Maps\\Old Oak.PNG",
    );
    let map = material(&scene).color_map;
    assert_eq!(
        (texels(&scene, map), material(&scene).color),
        (&[RED][..], Vec4::ONE)
    );
    assert_eq!(map.unwrap().wrap, [Wrap::Clamp; 2]);
    // The file's (1, 0.25) goes to (2.5, 1.25), and v is flipped on both sides.
    assert_eq!(
        map.unwrap()
            .transform
            .transform_point2(Vec2::new(1.0, 0.75)),
        Vec2::new(2.5, -0.25)
    );
}

#[test]
fn an_opacity_map_becomes_the_alpha_of_the_colour_map() {
    let folder = Folder::new();
    folder.write("leaf.png", png(&[RED]));
    folder.write("holes.png", png(&[[0, 0, 0, 255], [255; 4]]));
    folder.write("smoke.png", png(&[[9, 9, 9, 128]]));
    let scene = with_material(&folder, "map_Kd leaf.png\nmap_d holes.png");
    assert_eq!(
        texels(&scene, material(&scene).color_map),
        [[255, 0, 0, 0], RED]
    );
    assert_eq!(material(&scene).alpha, Alpha::Mask(0.5));
    assert_eq!(
        material(&with_material(&folder, "map_Kd smoke.png\nmap_d smoke.png")).alpha,
        Alpha::Blend
    );
}

#[test]
fn a_bump_map_is_used_if_it_holds_normals() {
    let folder = Folder::new();
    folder.write("normals.png", png(&[[128, 128, 255, 255]]));
    folder.write("heights.png", png(&[[90, 90, 90, 255]]));
    let scene = with_material(&folder, "map_Bump -bm 0.5 normals.png");
    assert_eq!(
        (
            material(&scene).normal_map.is_some(),
            material(&scene).normal_scale
        ),
        (true, 0.5)
    );
    assert_eq!(
        material(&with_material(&folder, "bump heights.png")).normal_map,
        None
    );
}

#[test]
fn whatever_is_missing_or_damaged_is_named_in_a_warning() {
    let folder = Folder::new();
    folder.write("empty.mtl", "");
    let faults = [
        (
            folder.load("a.obj", model("lost.mtl")),
            "\"lost.mtl\": the file was not found",
        ),
        (
            folder.load("a.obj", model("empty.mtl")),
            "material \"m\" is in none of the MTL files",
        ),
        (
            with_material(&folder, "map_Kd lost.png"),
            "\"lost.png\": the file was not found",
        ),
        (
            with_material(&folder, "Kd red"),
            "\"a.mtl\", line 2: \"red\" is not a number",
        ),
        (
            with_material(&folder, "d nan"),
            "line 2: a finite number is needed",
        ),
    ];
    for (scene, words) in faults {
        assert_warns(&scene, "a.obj", words);
        assert_eq!(
            (scene.warnings().len(), triangles(&scene)),
            (1, TRIANGLE.to_vec())
        );
    }
}

#[cfg(unix)]
#[test]
fn a_pipe_is_never_opened() {
    let folder = Folder::new();
    assert!(
        std::process::Command::new("mkfifo")
            .arg(folder.path("pipe.mtl"))
            .status()
            .unwrap()
            .success()
    );
    assert_warns(
        &folder.load("a.obj", model("pipe.mtl")),
        "a.obj",
        "not a regular file",
    );
}

#[test]
fn d_0_means_opaque_only_if_every_material_has_it() {
    let folder = Folder::new();
    for (other, opacity) in [("d 0", 1.0), ("d 1", 0.0), ("Kd 1 1 1", 0.0)] {
        folder.write("a.mtl", format!("newmtl m\nd 0.0\nnewmtl other\n{other}\n"));
        let scene = folder.load("a.obj", model("a.mtl"));
        assert_eq!(material(&scene).color.w, opacity, "{other}");
    }
}

/// The colour map's texel at `u`, in its first row.
fn texel_at(scene: &Scene, u: f32) -> [u8; 4] {
    let map = material(scene).color_map.unwrap();
    let width = scene.texture(map.texture).unwrap().size()[0] as f32;
    let placed = map.transform.transform_point2(Vec2::new(u, 0.5)).x;
    let wrapped = match map.wrap[0] {
        Wrap::Clamp => placed.clamp(0.0, 0.999),
        _ => placed.rem_euclid(1.0),
    };
    texels(scene, Some(map))[(wrapped * width) as usize]
}

#[test]
fn an_opacity_map_keeps_its_own_placement() {
    let folder = Folder::new();
    folder.write("color.png", png(&[RED, [0, 0, 255, 255]]));
    folder.write("mask.png", png(&[[0, 0, 0, 255], [255; 4]]));
    // What shows at the middle of each quarter from u = 0 to 2: red, blue or nothing.
    for (color, mask, wanted) in [
        ("-s 2 2", "", "..rb..rb"),
        ("", "-s 2 2", ".r.b.r.b"),
        ("", "-o 0.5 0", "rr..rr.."),
        ("", "-clamp on", "..bbrrbb"),
        ("-s 0.5 1", "-s 2 1", ".r.r.b.b"),
    ] {
        folder.write(
            "a.mtl",
            format!("newmtl m\nmap_Kd {color} color.png\nmap_d {mask} mask.png"),
        );
        let scene = folder.load("a.obj", model("a.mtl") + "vt 0 0\nvt 2 1\n");
        let shown = |quarter: u8| match texel_at(&scene, (f32::from(quarter) + 0.5) / 4.0) {
            [.., 0] => '.',
            RED => 'r',
            _ => 'b',
        };
        assert_eq!(
            (0..8).map(shown).collect::<String>(),
            wanted,
            "{color}, {mask}"
        );
    }
}

#[test]
fn an_opacity_map_may_name_its_channel() {
    let folder = Folder::new();
    folder.write("mask.png", png(&[[10, 100, 200, 250]]));
    for (channel, alpha) in [("r", 10), ("g", 100), ("b", 200), ("m", 250), ("l", 88)] {
        let scene = with_material(&folder, &format!("map_d -imfchan {channel} mask.png"));
        assert_eq!(texel_at(&scene, 0.5), [255, 255, 255, alpha]);
    }
}
