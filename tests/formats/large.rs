//! Files of many blocks, which threads read side by side. Results and messages are those of reading them in order.

use std::fmt::Write;
use std::ops::ControlFlow;

use vkpick::formats::{self, LoadError, Loader};
use vkpick::glam::{DAffine3, DQuat, DVec3, Vec2, Vec3};
use vkpick::scene::{Camera, Object, Scene, Topology, View};
use vkpick::{Engine, Method, Query};

use crate::support::*;
use crate::writers::*;

/// Cells along a side of the grid.
const SIDE: u32 = 300;
const VERTEX_COUNT: u32 = (SIDE + 1) * (SIDE + 1);

fn position(vertex: u32) -> [f32; 3] {
    [
        (vertex % (SIDE + 1)) as f32,
        (vertex / (SIDE + 1)) as f32,
        0.0,
    ]
}

/// A grid in which each cell is a quad or two triangles.
fn grid(mut is_quad: impl FnMut() -> bool) -> Vec<Vec<u32>> {
    let mut faces = Vec::new();
    for cell in 0..SIDE * SIDE {
        let a = cell + cell / SIDE;
        let [b, c, d] = [a + 1, a + SIDE + 2, a + SIDE + 1];
        if is_quad() {
            faces.push(vec![a, b, c, d]);
        } else {
            faces.extend([vec![a, b, c], vec![a, c, d]]);
        }
    }
    faces
}

fn mixed_grid() -> Vec<Vec<u32>> {
    let mut rng = fastrand::Rng::with_seed(1);
    grid(|| rng.bool())
}

/// The corners of every grid's triangles.
fn grid_corners() -> Vec<[f32; 3]> {
    grid(|| false).concat().into_iter().map(position).collect()
}

/// Checks every triangle, in whatever order the scene keeps them, and the numbers that hits give some.
#[track_caller]
fn assert_is_grid(scene: Scene, faces: Option<&[Vec<u32>]>) {
    let sorted = |corners: Vec<[f64; 3]>| {
        let whole: Vec<_> = corners
            .iter()
            .map(|corner| corner.map(f64::to_bits))
            .collect();
        let mut triangles = whole.as_chunks::<3>().0.to_vec();
        triangles.sort_unstable();
        triangles
    };
    let wanted: Vec<_> = grid_corners()
        .iter()
        .map(|corner| corner.map(f64::from))
        .collect();
    assert!(sorted(triangles(&scene)) == sorted(wanted.clone()));

    let face_numbers = faces.map(|faces| {
        let numbered = (0..).zip(faces);
        let of_triangles = numbered.flat_map(|(number, face)| vec![number; face.len() - 2]);
        of_triangles.collect::<Vec<u32>>()
    });
    let weights = DVec3::new(0.5, 0.3, 0.2);
    let mut engine = Engine::new(scene);
    for (number, corners) in wanted.chunks(3).enumerate().step_by(7919) {
        let point = (0..3)
            .map(|corner| DVec3::from(corners[corner]) * weights[corner])
            .sum::<DVec3>();
        engine.set_view(View::new(Camera::look_at(point + DVec3::Z, point), [1, 1]).unwrap());
        let answer = engine
            .pick(&Query::pixel((0, 0)).method(Method::Ray))
            .unwrap();
        let hit = answer.hit().unwrap();
        assert_eq!(hit.triangle, Some(number as u32));
        assert_eq!(hit.face, face_numbers.as_ref().map(|faces| faces[number]));
        assert!(hit.barycentric.unwrap().abs_diff_eq(weights, 1e-3));
    }
}

#[track_caller]
fn load_from_disk(name: &str, bytes: impl AsRef<[u8]>) -> Scene {
    let scene = Folder::new().load(name, bytes);
    assert_eq!(scene.warnings(), [""; 0]);
    scene
}

fn ply_header(format: &str, coordinate: &str, faces: usize, face_extras: &str) -> String {
    let coordinates = ["x", "y", "z"].map(|axis| format!("property {coordinate} {axis}\n"));
    format!(
        "ply\nformat {format} 1.0\nelement vertex {VERTEX_COUNT}\nproperty short quality\n{}\
        property uchar red\nproperty uchar green\nproperty uchar blue\n\
        element face {faces}\nproperty list uchar int vertex_indices\n{face_extras}end_header\n",
        coordinates.concat()
    )
}

/// The header has 13 lines. Odd vertices are red.
fn text_ply(faces: &[Vec<u32>]) -> String {
    let mut file = ply_header("ascii", "float", faces.len(), "");
    for vertex in 0..VERTEX_COUNT {
        let [x, y, z] = position(vertex);
        writeln!(file, "7 {x} {y} {z} {} 0 0", vertex % 2 * 255).unwrap();
    }
    for face in faces {
        let corners: String = face.iter().map(|corner| format!(" {corner}")).collect();
        writeln!(file, "{}{corners}", face.len()).unwrap();
    }
    file
}

/// Odd vertices are red. With `has_uvs`, each corner's are the number of its face's row of cells, and 0.
fn binary_ply(faces: &[Vec<u32>], is_big_endian: bool, is_double: bool, has_uvs: bool) -> Vec<u8> {
    let format = if is_big_endian {
        "binary_big_endian"
    } else {
        "binary_little_endian"
    };
    let coordinate = if is_double { "double" } else { "float" };
    let extras = if has_uvs {
        "property list uchar float texcoord\n"
    } else {
        ""
    };
    let mut file = ply_header(format, coordinate, faces.len(), extras).into_bytes();
    let mut put = |little_endian: &[u8]| {
        let start = file.len();
        file.extend(little_endian);
        if is_big_endian {
            file[start..].reverse();
        }
    };
    for vertex in 0..VERTEX_COUNT {
        put(&7i16.to_le_bytes());
        for coordinate in position(vertex) {
            if is_double {
                put(&f64::from(coordinate).to_le_bytes());
            } else {
                put(&coordinate.to_le_bytes());
            }
        }
        for channel in [(vertex % 2 * 255) as u8, 0, 0] {
            put(&[channel]);
        }
    }
    for face in faces {
        put(&[face.len() as u8]);
        for corner in face {
            put(&corner.to_le_bytes());
        }
        if has_uvs {
            put(&[2 * face.len() as u8]);
            for value in [position(face[0])[1], 0.0].repeat(face.len()) {
                put(&value.to_le_bytes());
            }
        }
    }
    file
}

#[track_caller]
fn assert_odd_vertices_are_red(scene: &Scene) {
    let red = |vertex: u32| [(vertex % 2 * 65535) as u16, 0, 0, 65535];
    assert!(
        primitives(scene)[0]
            .colors
            .iter()
            .copied()
            .eq((0..VERTEX_COUNT).map(red))
    );
}

#[test]
fn binary_ply_may_have_any_polygons_byte_order_and_precision() {
    let mut cell = 0;
    let late_quads = grid(|| {
        cell += 1;
        cell > SIDE * SIDE - 10
    });
    for (faces, is_big_endian, is_double) in [
        (grid(|| false), false, false),
        (grid(|| true), true, false),
        (mixed_grid(), false, true),
        (mixed_grid(), true, false),
        (late_quads, false, false),
    ] {
        let scene = load_from_disk("a.ply", binary_ply(&faces, is_big_endian, is_double, false));
        assert_odd_vertices_are_red(&scene);
        assert_is_grid(scene, Some(&faces));
    }
}

#[test]
fn ply_vertices_are_split_only_where_their_faces_disagree() {
    for faces in [grid(|| false), mixed_grid()] {
        let scene = load_from_disk("a.ply", binary_ply(&faces, false, false, true));
        let primitive = primitives(&scene)[0];
        assert_eq!(primitive.positions.len() as u32, 2 * SIDE * (SIDE + 1));
        for triangle in primitive.indices.chunks(3) {
            let row = primitive.positions[triangle[0] as usize].y;
            assert!(
                triangle
                    .iter()
                    .all(|&index| primitive.uvs[index as usize] == Vec2::new(row, 1.0))
            );
        }
        assert_is_grid(scene, Some(&faces));
    }
}

#[test]
fn text_ply_may_be_laid_out_in_any_way() {
    let faces = mixed_grid();
    let file = text_ply(&faces);
    let (header, body) = file.split_at(file.find("7 0 0 0").unwrap());
    let wrap =
        |(place, word): (usize, &str)| [word, if place % 11 == 0 { "\n" } else { " " }].concat();
    for body in [
        body.to_owned(),
        body.replace('\n', "\r\n\r\n# a comment\r\n"),
        body.replace('\n', " "),
        body.replace(' ', "\n"),
        body.split_whitespace().enumerate().map(wrap).collect(),
    ] {
        let scene = load_from_disk("a.ply", header.to_owned() + &body);
        assert_odd_vertices_are_red(&scene);
        assert_is_grid(scene, Some(&faces));
    }
}

#[test]
fn the_first_fault_deep_in_a_ply_is_placed() {
    let mut faces = mixed_grid();
    let text = text_ply(&faces);
    let vertex = 290 * (SIDE + 1) + 5;
    let line = 14 + vertex;
    let spoiled = |row: &str| {
        text.replace("\n7 5 290 0 255 0 0", row)
            .replace("\n7 5 299 0 0 0 0", row)
    };
    let words = format!("vertex {vertex}: line {line}: \"x\" is not a number");
    refused("a.ply", spoiled("\n7 x 0 0 0 0 0"), &words);
    let words = format!("line {line}: there is more data than the header declares; each row's");
    load_warning("a.ply", spoiled("\n7 0 0 0 0 0 0 1"), &words);
    let words = format!("vertex {vertex} is not finite, or is beyond 1e29; triangles left out: 12");
    load_warning("a.ply", spoiled("\n7 nan 0 0 0 0 0"), &words);
    let words = format!("line {}: there is more data", text.lines().count() + 1);
    load_warning("a.ply", text + "3 0 1 2\n", &words);

    let whole = binary_ply(&faces, false, false, false);
    let words = format!("face {}: the file is cut short", faces.len() - 1);
    refused("a.ply", &whole[..whole.len() - 1], &words);
    faces[100_000][1] = VERTEX_COUNT;
    faces[130_000][1] = VERTEX_COUNT + 1;
    let words = format!("face 100000: vertex {VERTEX_COUNT} is out of range");
    refused("a.ply", binary_ply(&faces, false, false, false), &words);
}

#[test]
fn a_point_cloud_keeps_every_point() {
    let scene = load_from_disk("a.ply", binary_ply(&[], false, false, false));
    let mut points = corners(&scene, Topology::Points);
    points.sort_by_key(|&[x, y, _]| (y as u32, x as u32));
    let wanted = (0..VERTEX_COUNT).map(|vertex| position(vertex).map(f64::from));
    assert!(points.into_iter().eq(wanted));
}

fn binary_stl() -> Vec<u8> {
    stl(b"", grid_corners().as_chunks().0, 0)
}

/// A facet takes five lines.
fn text_stl() -> String {
    let mut file = "solid grid\n".to_owned();
    for corners in grid_corners().chunks(3) {
        file += "facet\n";
        for [x, y, z] in corners {
            writeln!(file, "vertex {x} {y} {z}").unwrap();
        }
        file += "endfacet\n";
    }
    file + "endsolid\n"
}

#[test]
fn stl_is_welded_and_keeps_its_triangles() {
    for file in [binary_stl(), text_stl().into_bytes()] {
        let scene = load_from_disk("a.stl", file);
        let primitive = primitives(&scene)[0];
        assert_eq!(primitive.positions.len() as u32, VERTEX_COUNT);
        assert!(primitive.normals.is_empty());
        assert_is_grid(scene, None);
    }
}

#[test]
fn a_fault_deep_in_an_stl_is_placed() {
    let triangle = 150_000;
    let file = patched(binary_stl(), 84 + 50 * triangle + 24, f32::NAN.to_bits());
    load_warning(
        "a.stl",
        file,
        "triangle 150000 is not finite, or is beyond 1e29; triangles left out: 1",
    );
    let text = text_stl();
    let line = text.lines().count();
    refused(
        "a.stl",
        text.replace("endsolid", "solid"),
        &format!("line {line}: a solid starts before"),
    );
    refused(
        "a.stl",
        text.replace("endsolid", "vortex"),
        &format!("line {line}: \"vortex\" does not belong"),
    );
}

/// Its faces have relative indices and continued lines.
fn obj(faces: &[Vec<u32>]) -> String {
    let mut file = String::new();
    for [x, y, z] in (0..VERTEX_COUNT).map(position) {
        writeln!(file, "v {x} {y} {z}").unwrap();
    }
    for face in faces {
        file += "f";
        for corner in face {
            write!(file, " \\\n-{}", VERTEX_COUNT - corner).unwrap();
        }
        file += "\n";
    }
    file
}

#[test]
fn obj_statements_are_followed_in_order() {
    let faces = mixed_grid();
    let file = obj(&faces);
    assert_is_grid(load_from_disk("a.obj", &file), Some(&faces));
    let line = file.lines().count() + 1;
    refused(
        "a.obj",
        file.clone() + "f 1 2 x",
        &format!("line {line}: \"x\" is not a corner"),
    );
    load_warning(
        "a.obj",
        file + "bend 1",
        &format!("line {line}: \"bend\" is not an OBJ statement"),
    );
}

#[test]
fn a_glb_accessor_may_span_many_blocks() {
    assert_is_grid(
        load_from_disk("a.glb", Gltf::of(&grid_corners()).glb()),
        None,
    );
}

#[test]
fn progress_comes_from_the_loading_thread_and_cancels_within_a_file() {
    let folder = Folder::new();
    let faces = mixed_grid();
    for path in [
        folder.write("a.ply", binary_ply(&faces, false, false, false)),
        folder.write("a.obj", obj(&faces)),
        folder.write("a.stl", text_stl()),
    ] {
        let thread = std::thread::current().id();
        let loader = Loader::new().on_progress(move |fraction| {
            assert_eq!(std::thread::current().id(), thread);
            if (0.1..0.6).contains(&fraction) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        assert!(matches!(loader.load(&[path]), Err(LoadError::Cancelled)));
    }
}

#[test]
fn the_bounds_of_a_large_turned_mesh_are_those_of_its_vertices() {
    let folder = Folder::new();
    let mut scene = formats::load(folder.write("a.stl", binary_stl())).unwrap();
    let mesh = scene.objects().next().unwrap().1.mesh;
    let turn = DAffine3::from_quat(DQuat::from_axis_angle(DVec3::new(1.0, 2.0, 2.0) / 3.0, 2.0));
    let turned = scene.add(Object::new(mesh).with_transform(turn)).unwrap();
    let placed = |vertex| turn.transform_point3(Vec3::from(position(vertex)).as_dvec3());
    assert_eq!(
        scene.bounds_of(&[turned]),
        vkpick::scene::Bounds::of((0..VERTEX_COUNT).map(placed))
    );
}
