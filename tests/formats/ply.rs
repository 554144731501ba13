//! PLY, as text and binary.

use vkpick::glam::{DVec3, Vec2, Vec3};
use vkpick::scene::Topology;

use crate::support::*;
use crate::writers::*;

const VERTICES: &str = "element vertex 3\nproperty float x\nproperty float y\nproperty float z\n";
const FACE: &str = "element face 1\nproperty list uchar int vertex_indices\n";

/// The triangle's vertices, followed by more elements.
pub fn text(elements: &str, rows: &str) -> String {
    format!("ply\nformat ascii 1.0\n{VERTICES}{elements}end_header\n0 0 0\n1 0 0\n0 1 0\n{rows}\n")
}

/// The triangle, with an unused byte before each vertex that looks like a line feed.
pub fn binary(is_big_endian: bool, line_end: &str) -> Vec<u8> {
    let order = if is_big_endian { "big" } else { "little" };
    let vertices = VERTICES.replace("3\n", "3\nproperty uchar flag\n");
    let header = format!("ply\nformat binary_{order}_endian 1.0\n{vertices}{FACE}end_header\n");
    let bytes = |word: u32| {
        if is_big_endian {
            word.to_be_bytes()
        } else {
            word.to_le_bytes()
        }
    };
    let row = |first: u8, words: [u32; 3]| [&[first], words.map(bytes).as_flattened()].concat();
    let vertices = POSITIONS.map(|position| row(b'\n', position.map(f32::to_bits)));
    [
        header.replace('\n', line_end).into_bytes(),
        vertices.concat(),
        row(3, [0, 1, 2]),
    ]
    .concat()
}

#[test]
fn spelling_changes_nothing() {
    let plain = text(FACE, "3 0 1 2");
    let others = [
        plain.to_uppercase(),
        plain.replace(
            "element face",
            "Made by a scanner\nobj_info a\nelement face",
        ),
    ];
    for file in respellings(&plain)
        .into_iter()
        .chain(others.map(String::into_bytes))
    {
        assert_eq!(
            triangles(&load("A.PLY", &file)),
            TRIANGLE,
            "{}",
            file.escape_ascii()
        );
    }
}

#[test]
fn binary_data_starts_right_after_any_line_ending_in_either_byte_order() {
    for (is_big_endian, line_end) in [
        (false, "\n"),
        (true, "\n"),
        (false, "\r\n"),
        (true, "\r"),
        (false, " \n"),
    ] {
        assert_eq!(
            triangles(&load("a.ply", binary(is_big_endian, line_end))),
            TRIANGLE
        );
    }
}

#[test]
fn every_number_type_is_read() {
    let values: [(&str, &[u8], f64); 8] = [
        ("char", &[0xFE], -2.0),
        ("uint8", &[0xFE], 254.0),
        ("short", &(-300i16).to_le_bytes(), -300.0),
        ("ushort", &60_000u16.to_le_bytes(), 60_000.0),
        ("int", &(-70_000i32).to_le_bytes(), -70_000.0),
        ("uint", &4_000_000_001u32.to_le_bytes(), 4_000_000_001.0),
        ("float32", &0.5f32.to_le_bytes(), 0.5),
        ("double", &5_000_000.001f64.to_le_bytes(), 5_000_000.001),
    ];
    for (kind, bytes, value) in values {
        let header = format!(
            "ply\nformat binary_little_endian 1.0\n{}end_header\n",
            VERTICES.replace('3', "1").replace("float", kind)
        );
        assert_bounds(
            &load("a.ply", [header.as_bytes(), &bytes.repeat(3)].concat()),
            [value; 3],
            [value; 3],
        );
    }
}

#[test]
fn elements_and_properties_come_in_any_order() {
    let file = "ply\nformat ascii 1.0\nelement camera 1\nproperty list uchar float lens\nelement nothing 999999999999\n\
        element face 1\nproperty int flags\nproperty list uint8 uint32 vertex_index\nelement vertex 3\n\
        property uchar blue\nproperty float z\nproperty float t\nproperty float nz\n\
        property double y\nproperty uchar red\n\
        property float ny\nproperty float s\nproperty int x\nproperty uchar green\nproperty float nx\nend_header\n\
        2 35 50\n9 3 0 1 2\n255 0 0.25 -1 0 0 0 0.5 0 0 0\n255 0 0 -1 0 0 0 0 1 0 0\n255 0 0 -1 1 0 0 0 0 0 0\n";
    let scene = load("a.ply", file);
    let primitive = primitives(&scene)[0];
    assert_eq!(triangles(&scene), TRIANGLE);
    assert_eq!(
        (primitive.colors[0], primitive.uvs[0]),
        ([0, 0, 65535, 65535], Vec2::new(0.5, 0.75))
    );
    assert_all_near(&primitive.normals, Vec3::NEG_Z);
}

#[test]
fn far_coordinates_stay_exact() {
    let rows: String = FAR_TRIANGLE
        .iter()
        .map(|[x, y, z]| format!("{x} {y} {z}\n"))
        .collect();
    assert_is_far_triangle(&load(
        "a.ply",
        text(FACE, "3 0 1 2").replace("0 0 0\n1 0 0\n0 1 0\n", &rows),
    ));
}

#[test]
fn concave_faces_and_strips_keep_their_winding() {
    let with_fourth = |elements: &str, rows| text(elements, rows).replace("vertex 3", "vertex 4");
    let dart = areas(&load("a.ply", with_fourth(FACE, "0.25 0.25 0\n4 1 3 2 0")));
    assert_eq!(dart, [DVec3::Z * 0.125; 2]);
    let strips = with_fourth(
        &FACE.replace("face", "tristrips"),
        "1 1 0\n8 0 1 2 3 -1 0 1 2",
    );
    assert_eq!(areas(&load("a.ply", strips)), [DVec3::Z * 0.5; 3]);
}

#[test]
fn edges_are_lines_and_bare_vertices_are_points() {
    let scene = load(
        "a.ply",
        text(
            &format!("{FACE}element edge 1\nproperty int vertex1\nproperty int vertex2\n"),
            "3 0 1 2\n2 0",
        ),
    );
    assert_eq!(
        (triangles(&scene), corners(&scene, Topology::Lines)),
        (TRIANGLE.to_vec(), vec![TRIANGLE[2], TRIANGLE[0]])
    );
    assert_eq!(
        corners(
            &load("a.ply", text(&FACE.replace('1', "0"), "")),
            Topology::Points
        ),
        TRIANGLE
    );
    let scene = load_warning(
        "a.ply",
        text("", "").replace("1 0 0", "nan nan nan"),
        "vertex 1 is not finite",
    );
    assert_eq!(
        corners(&scene, Topology::Points),
        [TRIANGLE[0], TRIANGLE[2]]
    );
}

#[test]
fn faces_may_have_their_own_colours_coordinates_and_textures() {
    let folder = Folder::new();
    folder.write("a.png", png(&[[1; 4]]));
    folder.write("b c.png", png(&[[2; 4]]));
    let elements = format!(
        "comment TextureFile a.png\ncomment TextureFile b c.png\n{}property list uchar float texcoord\n\
        property int texnumber\nproperty float red\nproperty float green\nproperty float blue\n",
        FACE.replace('1', "2")
    );
    let scene = folder.load(
        "a.ply",
        text(
            &elements,
            "3 0 1 2 6 0 0 1 0 0 1 1 1 0 0\n3 0 1 2 0 0 0 1 0",
        ),
    );
    let [second, first] = primitives(&scene)[..] else {
        panic!()
    };
    assert_eq!(first.uvs, [Vec2::Y, Vec2::ONE, Vec2::ZERO]);
    assert_eq!(
        [first.colors[0], second.colors[0]],
        [[65535, 0, 0, 65535], [0, 65535, 0, 65535]]
    );
    assert_eq!(
        [first, second]
            .map(|part| texels(&scene, scene.material(part.material).unwrap().color_map)[0]),
        [[2; 4], [1; 4]]
    );
}

#[test]
fn a_binary_file_that_is_cut_anywhere_is_refused() {
    let file = binary(false, "\n");
    for length in 3..file.len() {
        refused("a.ply", &file[..length], "");
    }
    refused(
        "a.ply",
        &file[..file.len() - 1],
        "face 0: the file is cut short",
    );
}

#[test]
fn a_fault_is_placed() {
    let plain = text(FACE, "3 0 1 2");
    let faults = [
        (
            "3 0 1 2",
            "3 0 1 3",
            "face 0: vertex 3 is out of range: there are 3",
        ),
        ("3 0 1 2", "3 0 1 -1", "face 0: vertex -1 is out of range"),
        ("3 0 1 2", "-3 0 1 2", "-3 is not the length of a list"),
        (
            "3 0 1 2",
            "4000000000 0 1 2",
            "face 0: the file is cut short",
        ),
        ("1 0 0", "1 x 0", "vertex 1: line 11: \"x\" is not a number"),
        (
            "vertex 3",
            "vertex 4000000000",
            "it declares 4000000000 of \"vertex\"",
        ),
        ("vertex 3", "vertex -3", "line 3: \"-3\" is not a count"),
        (
            "float y",
            "real y",
            "line 5: \"real\" is not a property type",
        ),
        ("float y", "float w", "no x and y"),
        ("ascii", "ebcdic", "\"ebcdic\" is not supported"),
        ("end_header", "", "no end_header"),
    ];
    for (old, new, words) in faults {
        refused("a.ply", plain.replace(old, new), words);
    }
    load_warning(
        "a.ply",
        text(FACE, "3 0 1 2\n3 0 1 2"),
        "line 14: there is more data",
    );
    load_warning(
        "a.ply",
        text(FACE, "2 0 1"),
        "face 0 has fewer than 3 corners",
    );
}

/// A text file of one triangle, whose vertices have these float properties after their positions.
fn text_triangle(properties: &[&str], body: &str) -> String {
    let names = ["x", "y", "z"].iter().chain(properties);
    let declared: String = names
        .map(|name| format!("property float {name}\n"))
        .collect();
    let face = "element face 1\nproperty list uchar int vertex_indices";
    format!("ply\nformat ascii 1.0\nelement vertex 3\n{declared}{face}\nend_header\n{body}")
}

#[test]
fn undeclared_values_at_the_end_of_a_row_shift_nothing() {
    let file = text_triangle(&[], "0 0 0 0 0\n1 0 0 0\n0 1 0 0 0\n3 0 1 2 255 0 0\n");
    assert_eq!(triangles(&load_warning("a.ply", file, "line 10")), TRIANGLE);
}

#[test]
fn rows_may_share_lines_be_wrapped_and_have_comments_between_them() {
    for body in [
        "0 0 0 1 0 0 0 1 0\n3 0 1 2\n",
        "0 0\n0 1\n0 0\n0 1\n0 3\n0 1\n2\n",
        "comment corners\n0 0 0 # the first\n1 0 0\n#\n0 1 0\n3 0 1 2\nobj_info done\n",
    ] {
        assert_eq!(
            triangles(&load("a.ply", text_triangle(&[], body))),
            TRIANGLE,
            "{body}"
        );
    }
}

#[test]
fn most_float_colours_decide_their_scale_and_a_splat_has_its_own() {
    let [plain, splat] = [["red", "green", "blue"], ["f_dc_0", "f_dc_1", "f_dc_2"]];
    for (properties, bright, off, first) in [
        (plain, "1", "0", "2.5"),
        (plain, "1", "0", "300"),
        (plain, "255", "0", "255"),
        (splat, "1.7725", "-1.7725", "9"),
    ] {
        let body = format!(
            "0 0 0 {first} {off} {off}\n1 0 0 {off} {bright} {off}\n0 1 0 {off} {off} {bright}\n3 0 1 2\n"
        );
        let scene = load("a.ply", text_triangle(&properties, &body));
        let wanted = [
            [65535, 0, 0, 65535],
            [0, 65535, 0, 65535],
            [0, 0, 65535, 65535],
        ];
        assert_eq!(primitives(&scene)[0].colors, wanted, "{body}");
    }
}
