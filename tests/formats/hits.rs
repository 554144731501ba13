//! Hits describe a surface in the file's own terms, however the loader has rearranged it.

use serde_json::json;
use vkpick::glam::{DVec2, DVec3};
use vkpick::scene::{Camera, Scene, View};
use vkpick::{Engine, Hit, Method, Query};

use crate::support::*;
use crate::writers::*;

fn hit_along(scene: Scene, point: [f64; 3], towards_eye: DVec3) -> Hit {
    let mut engine = Engine::new(scene);
    engine.set_view(
        View::new(
            Camera::look_at(DVec3::from(point) + towards_eye, point),
            [101, 101],
        )
        .unwrap(),
    );
    engine
        .pick(&Query::pixel((50, 50)).method(Method::Ray))
        .unwrap()
        .hits
        .remove(0)
}

fn hit_at(scene: Scene, x: f64, y: f64) -> Hit {
    hit_along(scene, [x, y, 0.0], DVec3::Z)
}

#[test]
fn obj_faces_and_triangles_count_within_the_object_across_materials() {
    let file = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 2 0 0\nv -1 0 0\nv 0 -1 0\nvt 0 0\nvt 1 0\nvt 0 1\n\
        o a\nusemtl x\nf 1 2 3 4\no b\nf 1 7 2\no a\nl 5 6\nusemtl y\nf 2/1 5/2 3/3\nusemtl x\nf 6 1 4";
    let hits = [(0.2, 0.7), (1.5, 0.25), (-0.2, 0.2), (0.2, -0.2)]
        .map(|(x, y)| hit_at(load("a.obj", file), x, y));
    let numbers = hits.each_ref().map(|hit| {
        (
            hit.name.as_deref().unwrap(),
            hit.face.unwrap(),
            hit.triangle.unwrap(),
        )
    });
    assert_eq!(
        numbers,
        [("a", 0, 1), ("a", 1, 2), ("a", 2, 3), ("b", 0, 0)]
    );
    assert!(hits[1].uv.unwrap().abs_diff_eq(DVec2::new(0.5, 0.25), 1e-6));
    assert_eq!(
        (hits[0].uv, hits[0].primitive, hits[0].node),
        (None, None, None)
    );
}

#[test]
fn ply_faces_keep_their_numbers_and_stl_has_none() {
    let elements = "element face 2\nproperty list uchar int vertex_indices\n";
    let hit = hit_at(
        load("a.ply", crate::ply::text(elements, "4 0 0 1 1\n3 0 1 2")),
        0.2,
        0.2,
    );
    assert_eq!((hit.face, hit.triangle), (Some(1), Some(2)));
    let hit = hit_at(load("a.stl", stl(b"", &[POSITIONS], 0)), 0.2, 0.2);
    assert_eq!((hit.face, hit.triangle), (None, Some(0)));
}

#[test]
fn gltf_numbers_count_what_was_left_out() {
    let mut gltf = Gltf::of(&[[[f32::NAN; 3]; 3], POSITIONS].concat());
    gltf.json["meshes"][0]["primitives"] = json!([{"attributes": {}}, gltf.primitive()]);
    let hit = hit_at(
        load_warning("a.glb", gltf.glb(), "primitive 0 has no positions"),
        0.2,
        0.2,
    );
    assert_eq!(
        (hit.node, hit.primitive, hit.triangle, hit.face),
        (Some(0), Some(1), Some(1), None)
    );
}

#[test]
fn md2_barycentrics_are_in_the_order_of_the_file() {
    let hit = hit_along(
        load("a.md2", md2(&[], &["stand"])),
        [0.5, 0.0, -0.4],
        DVec3::Y,
    );
    assert!(
        hit.barycentric
            .unwrap()
            .abs_diff_eq(DVec3::new(0.3, 0.2, 0.5), 1e-6),
        "{hit:?}"
    );
}
