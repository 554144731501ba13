//! STL, as text and binary.

use crate::support::*;
use crate::writers::*;

pub fn solid(name: &str, corners: &[[f64; 3]]) -> String {
    let vertices: String = corners
        .iter()
        .map(|[x, y, z]| format!("vertex {x} {y} {z}\n"))
        .collect();
    format!(
        "solid {name}\nfacet normal nan -nan(ind) 1e0\nouter loop\n{vertices}endloop\nendfacet\nendsolid {name}\n"
    )
}

#[test]
fn spelling_changes_nothing() {
    let plain = solid("PART", &TRIANGLE);
    let others = [
        plain.to_uppercase(),
        plain.replace('\n', " "),
        plain.replace("end", "end "),
        plain + "\0\0\0",
    ];
    for file in respellings(&solid("PART", &TRIANGLE))
        .into_iter()
        .chain(others.map(String::into_bytes))
    {
        let scene = load("A.STL", &file);
        assert_eq!(
            (triangles(&scene), names(&scene)),
            (TRIANGLE.to_vec(), vec![Some("PART")]),
            "{}",
            file.escape_ascii()
        );
    }
}

#[test]
fn each_solid_is_an_object() {
    let scene = load(
        "a.stl",
        ["left facet", "", "left facet"]
            .map(|name| solid(name, &TRIANGLE))
            .concat(),
    );
    assert_eq!(
        names(&scene),
        [Some("left facet"), None, Some("left facet")]
    );
    assert!(material(&scene).double_sided);
}

#[test]
fn far_coordinates_stay_exact() {
    assert_is_far_triangle(&load("a.stl", solid("", &FAR_TRIANGLE)));
}

#[test]
fn a_binary_file_may_say_solid_have_either_byte_order_and_be_padded() {
    let file = stl(b"solid facet", &[POSITIONS], 0);
    let mut big_endian = file.clone();
    big_endian[80..132].chunks_mut(4).for_each(<[u8]>::reverse);
    for file in [[&file[..], b"\r\n"].concat(), big_endian, file] {
        assert_eq!(triangles(&load("a.stl", file)), TRIANGLE);
    }
}

#[test]
fn facet_colours_follow_either_convention() {
    let colors = |header, tag| {
        primitives(&load("a.stl", stl(header, &[POSITIONS], tag)))[0]
            .colors
            .clone()
    };
    assert_eq!(colors(b"", 0x801F), [[0, 0, 65535, 65535]; 3]);
    assert_eq!(
        colors(b"COLOR=\x80\x80\x80\xFF", 0x001F),
        [[65535, 0, 0, 65535]; 3]
    );
    assert!(colors(b"", 0x2020).is_empty());
}

#[test]
fn corners_are_welded_only_if_their_colours_agree() {
    let mut file = stl(b"", &[POSITIONS; 3], 0x801F);
    let last_tag = file.len() - 2;
    file[last_tag..].copy_from_slice(&0xFC00_u16.to_le_bytes());
    let scene = load("a.stl", file);
    let primitive = primitives(&scene)[0];
    assert_eq!(primitive.indices, [0, 1, 2, 0, 1, 2, 3, 4, 5]);
    assert_eq!(
        primitive.colors,
        [[[0, 0, 65535, 65535]; 3], [[65535, 0, 0, 65535]; 3]].concat()
    );
}

#[test]
fn the_count_is_checked_against_the_bytes() {
    let file = stl(b"solid", &[POSITIONS; 2], 0);
    for length in 1..file.len() {
        refused("a.stl", &file[..length], "");
    }
    refused(
        "a.stl",
        patched(file.clone(), 80, u32::MAX),
        "it declares 4294967295 triangles, but holds 2",
    );
    assert_eq!(
        load_warning("a.stl", patched(file.clone(), 80, 0), "2 were read").triangle_count(),
        2
    );
    assert_eq!(
        load_warning("a.stl", patched(file, 80, 1), "1 were read").triangle_count(),
        1
    );
    refused("a.stl", stl(b"", &[], 0), "no triangles");
}

#[test]
fn a_triangle_that_is_not_finite_is_left_out() {
    let file = stl(b"", &[POSITIONS, [[f32::INFINITY; 3]; 3]], 0);
    assert_eq!(
        triangles(&load_warning("a.stl", file, "triangle 1 is not finite")),
        TRIANGLE
    );
}

#[test]
fn a_fault_in_text_is_placed_by_its_line() {
    let plain = solid("a", &TRIANGLE);
    refused(
        "a.stl",
        solid("a", &TRIANGLE[..2]),
        "line 6: a facet has only 2 vertices",
    );
    refused(
        "a.stl",
        plain.replace("vertex 1", "vertex one"),
        "line 5: \"one\" is not a number",
    );
    refused(
        "a.stl",
        plain.replace("vertex 1", "vortex 1"),
        "line 5: \"vortex\" does not belong",
    );
    refused("a.stl", &plain[..plain.find("1 0 0").unwrap()], "cut short");
    assert_eq!(
        triangles(&load_warning(
            "a.stl",
            plain.replace("endsolid a", ""),
            "no endsolid"
        )),
        TRIANGLE
    );
}
