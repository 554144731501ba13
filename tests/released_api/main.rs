//! A program written against the first release, 0.1.0, that uses all of its public interface.
//!
//! **The files in this folder are never edited.** They stand for users' programs: if a change stops them from
//! compiling or passing, the change is what must be mended. What is added to the interface is tested elsewhere.
//!
//! What needs a window, or a Vulkan device of the caller's own, is type-checked but not run.

mod engine;
mod errors;
mod interact;
mod models;
mod picking_core;
mod scene;
mod traits;

use vkpick::glam::Vec3;
use vkpick::scene::{Camera, Object, Primitive, Scene};
use vkpick::{Engine, ObjectId, Options};

const SIZE: [u32; 2] = [64, 48];
/// Near the middle of the image, and on no edge of [`square`].
const MIDDLE: (i32, i32) = (34, 25);
const CORNER: (i32, i32) = (1, 1);

/// From -1 to 1 in X and Y, facing +Z.
fn square() -> Primitive {
    let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)];
    let positions = corners.map(|(x, y)| Vec3::new(x, y, 0.0));
    Primitive::triangles(positions.to_vec(), vec![0, 1, 2, 0, 2, 3])
}

fn camera() -> Camera {
    Camera::look_at([0.0, 0.0, 5.0], [0.0; 3])
}

/// Two squares, one at Z = 0 and one hidden behind it at Z = -2.
struct Stage {
    engine: Engine,
    front: ObjectId,
    back: ObjectId,
}

fn stage() -> Stage {
    let mut scene = Scene::new();
    let mesh = scene.add_mesh(square()).unwrap();
    let front = scene.add_named("front", Object::new(mesh)).unwrap();
    let behind = Object::new(mesh).at([0.0, 0.0, -2.0]);
    let back = scene.add_named("back", behind).unwrap();

    let mut options = Options::default();
    options.validate = true;
    let mut engine = Engine::with_options(scene, options);
    engine.set_size(SIZE).unwrap();
    engine.set_camera(camera()).unwrap();
    Stage {
        engine,
        front,
        back,
    }
}

#[track_caller]
fn assert_near(found: f64, wanted: f64) {
    assert!((found - wanted).abs() < 1e-3, "{found} is not {wanted}");
}

#[test]
fn the_command_can_be_called_from_another_binary() {
    let _: fn() -> std::process::ExitCode = vkpick::cli::main;
    let printed = std::process::Command::new(env!("CARGO_BIN_EXE_vkpick"))
        .arg("--version")
        .output()
        .unwrap();
    assert!(printed.stdout.starts_with(b"vkpick "));
}
