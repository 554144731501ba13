//! OBJ geometry.

use vkpick::glam::{DVec3, Vec2, Vec3};
use vkpick::scene::Topology;

use crate::support::*;

pub const VERTICES: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

fn with_vertices(rest: &str) -> String {
    format!("{VERTICES}{rest}\n")
}

/// One face with this outline, in the plane z = 0.
fn polygon(outline: &[[f64; 2]]) -> String {
    let vertices: String = outline
        .iter()
        .map(|[x, y]| format!("v {x} {y} 0\n"))
        .collect();
    format!(
        "{vertices}f {}\n",
        (1..=outline.len())
            .map(|index| format!("{index} "))
            .collect::<String>()
    )
}

#[test]
fn spelling_changes_nothing() {
    let plain = with_vertices("o sail\nf 1 2 3");
    let others = [
        plain.replace("v ", "V ").replace("f ", "F "),
        plain.replace(' ', "\u{A0}"),
        "# C:\\models\\\nv 0 0 0 1\nv +1. 0 \\\n .0 # east\nv -0 1.0D0 0E-3\no sail\nf 1/ 2// \\\r\n3/0/0 #last".into(),
        format!("o sail\nf 1 2 3\n{VERTICES}"),
        format!("v 9 9 9\n{VERTICES}g sail\nf -3 -2 -1\nv 8 8 8\n"),
    ];
    for file in respellings(&plain)
        .into_iter()
        .chain(others.map(String::into_bytes))
    {
        let scene = load("A.OBJ", &file);
        assert_eq!(
            (triangles(&scene), names(&scene)),
            (TRIANGLE.to_vec(), vec![Some("sail")]),
            "{}",
            file.escape_ascii()
        );
    }
}

#[test]
fn decimal_commas_are_read_with_a_warning() {
    let scene = load_warning(
        "a.obj",
        "v 0 0 0\nv 1,5 0 0\nv 0 1 0\nf 1 2 3",
        "\"1,5\" was read as 1.5",
    );
    assert_bounds(&scene, [0.0; 3], [1.5, 1.0, 0.0]);
}

#[test]
fn objects_go_by_the_last_name_and_a_repeated_name_is_one() {
    let file = with_vertices(
        "f 1 2 3\no empty\ng left wing #2 \nf 1 2 3\ng tail\nf 1 2 3\ng left wing #2\nf 1 2 3\no\nf 1 2 3",
    );
    let scene = load("a.obj", file);
    assert_eq!(names(&scene), [None, Some("left wing #2"), Some("tail")]);
    assert!(
        primitives(&scene)
            .iter()
            .map(|primitive| primitive.element_count())
            .eq([2, 2, 1])
    );
    assert_eq!(
        names(&load(
            "a.obj",
            [VERTICES.as_bytes(), b"o W\xFCrfel\nf 1 2 3"].concat()
        )),
        [Some("Würfel")]
    );
}

#[test]
fn a_concave_polygon_is_filled_exactly_and_keeps_its_winding() {
    let dart = vec![[0.0, 0.0], [2.0, 1.0], [4.0, 0.0], [2.0, 3.0]];
    let letter_u = vec![
        [0.0, 0.0],
        [3.0, 0.0],
        [3.0, 3.0],
        [2.0, 3.0],
        [2.0, 1.0],
        [1.0, 1.0],
        [1.0, 3.0],
        [0.0, 3.0],
    ];
    let teeth = (0..=100).map(|x| [f64::from(x), f64::from(1 + x % 2 * 2)]);
    let saw = [[100.0, 0.0], [0.0, 0.0]]
        .into_iter()
        .chain(teeth)
        .rev()
        .collect();
    let frame = (0..=40)
        .map(|x| [f64::from(x), 0.0])
        .chain([[40.0, 4.0], [0.0, 4.0], [0.0, 0.0]]);
    let with_hole = frame
        .chain([[1.0, 1.0], [1.0, 3.0], [3.0, 3.0], [3.0, 1.0], [1.0, 1.0]])
        .collect();
    for (mut outline, area) in [
        (dart, 4.0),
        (letter_u, 7.0),
        (saw, 200.0),
        (with_hole, 156.0),
    ] {
        for turn in 0..8 {
            outline.rotate_left(1);
            let mut outline = outline.clone();
            let side = if turn % 2 == 0 { 1.0 } else { -1.0 };
            outline.iter_mut().for_each(|point| point[0] *= side);
            let found = areas(&load("a.obj", polygon(&outline)));
            assert!(found.iter().all(|normal| normal.z * side >= 0.0));
            assert_eq!(found.into_iter().sum::<DVec3>(), DVec3::Z * area * side);
        }
    }
}

#[test]
fn a_large_polygon_that_crosses_itself_warns() {
    let mut random = fastrand::Rng::with_seed(1);
    let scribble: Vec<_> = (0..5000).map(|_| [random.f64(), random.f64()]).collect();
    let retraced = [[0.0, 0.0], [2.0, 1.0], [4.0, 0.0], [2.0, 3.0]].repeat(1250);
    for outline in [scribble, retraced] {
        assert_eq!(
            load_warning("a.obj", polygon(&outline), "cross themselves").triangle_count(),
            4998
        );
    }
}

#[test]
fn corners_pair_positions_with_texture_coordinates_and_normals() {
    let scene = load(
        "a.obj",
        with_vertices(
            "vt 0 0\nvt 0.5 0.25\nvn 0 0 -2\nf 1/1/1 2/1/1 3/1/1\nf 1/2/1 2/1/1 3/1/1\nf 1 2 3",
        ),
    );
    let [textured, bare] = primitives(&scene)[..] else {
        panic!()
    };
    assert_eq!(textured.indices, [0, 1, 2, 3, 1, 2]);
    assert_eq!(textured.uvs[3], Vec2::new(0.5, 0.75));
    assert_all_near(&textured.normals, Vec3::NEG_Z);
    assert!(bare.uvs.is_empty() && bare.normals.is_empty());
}

#[test]
fn smoothing_groups_make_normals() {
    let normals = |second: &str| {
        let scene = load(
            "a.obj",
            with_vertices(&format!("v 0 0 1\ns 1\nf 1 2 3\ns {second}\nf 1 4 2")),
        );
        primitives(&scene)[0].normals.clone()
    };
    assert_all_near(&normals("1")[..2], Vec3::new(0.0, 1.0, 1.0).normalize());
    assert_all_near(&normals("2")[..3], Vec3::Z);
    assert_all_near(&normals("off"), Vec3::Z);
}

#[test]
fn vertex_colours_may_count_to_1_or_255() {
    for full in [1, 255] {
        let scene = load(
            "a.obj",
            format!("v 0 0 0\nv 1 0 0 {full} 0 0\nv 0 1 0 0 0 {full}\nf 1 2 3"),
        );
        assert_eq!(
            primitives(&scene)[0].colors,
            [[65535; 4], [65535, 0, 0, 65535], [0, 0, 65535, 65535]]
        );
    }
}

#[test]
fn lines_points_and_bare_vertices_are_kept() {
    let scene = load("a.obj", with_vertices("l 1 2 3\np 3 1"));
    assert_eq!(
        corners(&scene, Topology::Lines),
        [0, 1, 1, 2].map(|index| TRIANGLE[index])
    );
    assert_eq!(
        corners(&scene, Topology::Points),
        [TRIANGLE[2], TRIANGLE[0]]
    );
    assert_eq!(
        corners(&load("a.obj", VERTICES), Topology::Points),
        TRIANGLE
    );
}

#[test]
fn far_coordinates_stay_exact() {
    let vertices: String = FAR_TRIANGLE
        .iter()
        .map(|[x, y, z]| format!("v {x} {y} {z}\n"))
        .collect();
    assert_is_far_triangle(&load("a.obj", vertices + "f 1 2 3"));
}

#[test]
fn a_stray_far_vertex_does_not_blur_the_others() {
    assert_eq!(
        triangles(&load(
            "a.obj",
            with_vertices("v 1e20 1e20 0\nf 1 2 3\nf 1 2 4")
        ))[..3],
        TRIANGLE
    );
}

#[test]
fn a_fault_is_placed_by_its_line() {
    let faults = [
        ("f 1 2 4", "line 4: vertex 4 is out of range: there are 3"),
        (
            "f 1 2 99999999999",
            "line 4: vertex 99999999999 is out of range",
        ),
        ("f 1 2 0", "line 4: index 0 is out of range"),
        ("f 1 2 -4", "line 4: index -4 is out of range"),
        ("f 1 2 x", "line 4: \"x\" is not a corner"),
        ("f 1 2 99999999999999999999999", "is not a corner"),
        ("v 1 2", "line 4: it has 2 numbers"),
        ("v 1 2 three", "line 4: \"three\" is not a number"),
    ];
    for (line, words) in faults {
        refused("a.obj", with_vertices(line), words);
    }
    refused("a.obj", "# nothing\n", "no vertices");
}

#[test]
fn what_can_be_left_out_warns() {
    let faults = [
        ("f 1 2", "line 5: 2 corners are too few"),
        ("surf 0 1 0 1 1 2 3", "line 5: free-form"),
        ("vertex 1 2 3", "line 5: \"vertex\" is not an OBJ statement"),
        ("v nan 0 0\nf 1 2 4", "vertex 4 is not finite"),
        ("v -1.#IND00 0 0\nf 1 2 4", "vertex 4 is not finite"),
    ];
    for (line, words) in faults {
        assert_eq!(
            triangles(&load_warning(
                "a.obj",
                with_vertices(&format!("f 1 2 3\n{line}")),
                words
            )),
            TRIANGLE
        );
    }
    assert_eq!(
        triangles(&load_warning(
            "a.obj",
            with_vertices("f 1/1/1 2/2/2 3/3/3"),
            "normal 3 is out of range"
        )),
        TRIANGLE
    );
}

#[test]
fn a_group_belongs_to_its_object() {
    let statements = "o chair|g default|f|o table|g default|f|o chair|g default|f|g|f";
    let text = statements.replace("|f", "|f 1 2 3").replace('|', "\n");
    let scene = load("a.obj", format!("{VERTICES}{text}"));
    assert_eq!(names(&scene), [Some("default"), Some("default"), None]);
    let describe = |(_, object): (_, &vkpick::scene::Object)| {
        let parent = scene.node(object.node.unwrap()).unwrap().parent.unwrap();
        let owner = scene.node(parent).unwrap().name.as_deref().unwrap();
        (owner, scene.mesh(object.mesh).unwrap().triangle_count())
    };
    let found: Vec<_> = scene.objects().map(describe).collect();
    assert_eq!(found, [("chair", 2), ("table", 1), ("chair", 1)]);
}

#[test]
fn a_warped_polygon_keeps_every_corner() {
    let twisted = [[-1, -1, -6], [1, -1, 1], [1, 1, -5], [-1, 1, -4]].to_vec();
    // Concave, with a corner that is in line with its neighbours only when seen from above.
    let dented = [
        [0, 0, 0],
        [8, 0, 0],
        [8, 8, 0],
        [4, 2, 0],
        [0, 8, 0],
        [0, 4, 1],
    ]
    .to_vec();
    for mut corners in [twisted, dented] {
        for _ in 0..corners.len() {
            corners.rotate_left(1);
            let vertices: String = corners
                .iter()
                .map(|[x, y, z]| format!("v {x} {y} {z}\n"))
                .collect();
            let face: String = (1..=corners.len())
                .map(|index| format!(" {index}"))
                .collect();
            let found = triangles(&load("a.obj", format!("{vertices}f{face}\n")));
            assert_eq!(found.len(), (corners.len() - 2) * 3, "{corners:?}");
            assert!(
                corners
                    .iter()
                    .all(|corner| found.contains(&corner.map(f64::from)))
            );
        }
    }
}

#[test]
fn vertex_colours_may_follow_a_weight_or_come_before_an_alpha() {
    let [red, green, blue] = [
        [65535, 0, 0, 65535],
        [0, 65535, 0, 65535],
        [0, 0, 65535, 65535],
    ];
    for tails in [
        ["1 1 0 0", "1 0 1 0", "1 0 0 1"],
        ["1 255 0 0", "1 0 255 0", "1 0 0 255"],
        ["1 0 0 1", "0 1 0 1", "0 0 1 0.5"],
        ["2.5 0 0", "0 1 0", "0 0 1"],
    ] {
        let [a, b, c] = tails;
        let scene = load(
            "a.obj",
            format!("v 0 0 0 {a}\nv 1 0 0 {b}\nv 0 1 0 {c}\nf 1 2 3\n"),
        );
        assert_eq!(
            primitives(&scene)[0].colors,
            [red, green, blue],
            "{tails:?}"
        );
    }
}
