//! The picture's colours: worked-out values, reference pictures, and that no look changes an answer.

mod coloring;
mod light;
mod pictures;
mod points;
mod transmission;

use vkpick::glam::{Vec3, Vec4};
use vkpick::scene::{Material, Projection, Scene, Texture, TextureMap};
use vkpick::{Background, Engine, Image, ObjectId};

use crate::scenes::{self, placed, quad};
use crate::support::*;

/// Odd, so that one pixel lies on the view axis.
const ODD_SIZE: [u32; 2] = [41, 41];
const MIDDLE: (i32, i32) = (20, 20);

/// Shows ten pixels a unit, on black.
fn head_on(scene: Scene, samplers: bool) -> Engine {
    let mut options = options();
    options.samplers = samplers;
    let mut camera = front();
    camera.projection = Projection::Orthographic { height: 4.1 };
    let mut engine = shared_engine(scene, camera, options);
    engine.set_size(ODD_SIZE).unwrap();
    engine.look_mut().background = Background::Color([0; 3]);
    engine
}

fn lights_off(engine: &mut Engine) {
    let lighting = &mut engine.look_mut().lighting;
    lighting.key_strength = 0.0;
    lighting.environment_strength = 0.0;
}

/// A white square that faces the camera, from pixel 10 to 30.
fn add_pane(scene: &mut Scene, z: f64, edit: impl FnOnce(&mut Material)) -> ObjectId {
    let material = scenes::material(scene, |material| {
        material.color = Vec4::ONE;
        edit(material)
    });
    let mesh = scene.add_mesh(quad().with_material(material)).unwrap();
    scene.add(placed(mesh, [0.0, 0.0, z], 1.05)).unwrap()
}

fn map(
    scene: &mut Scene,
    size: [u32; 2],
    texel: impl Fn(u32, u32) -> [u8; 4],
) -> Option<TextureMap> {
    let rgba = (0..size[0] * size[1]).flat_map(|index| texel(index % size[0], index / size[0]));
    Some(TextureMap::new(
        scene.add_texture(Texture::new(size, rgba.collect()).unwrap()),
    ))
}

fn grey(value: u8) -> [u8; 4] {
    [value, value, value, 255]
}

fn color_at(picture: &Image, (x, y): (i32, i32)) -> [u8; 3] {
    picture.rgba[4 * (y as usize * picture.size[0] as usize + x as usize)..][..3]
        .try_into()
        .unwrap()
}

fn middle(engine: &mut Engine) -> [u8; 3] {
    color_at(&engine.render().unwrap(), MIDDLE)
}

/// Encodes light as sRGB.
fn shown(light: impl Into<Vec3>) -> [u8; 3] {
    let encoded = |value: f32| {
        if value < 0.003_130_8 {
            12.92 * value
        } else {
            1.055 * value.powf(1.0 / 2.4) - 0.055
        }
    };
    light
        .into()
        .to_array()
        .map(|value| (encoded(value) * 255.0).round() as u8)
}

#[track_caller]
fn assert_color(found: [u8; 3], wanted: [u8; 3]) {
    let is_close = found
        .iter()
        .zip(wanted)
        .all(|(found, wanted)| found.abs_diff(wanted) <= 2);
    assert!(is_close, "{found:?} for {wanted:?}");
}
