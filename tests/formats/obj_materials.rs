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
