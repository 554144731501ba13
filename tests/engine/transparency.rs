//! Transparent surfaces blend from near to far at each pixel, whatever their order in the scene.

use vkpick::glam::Vec4;
use vkpick::scene::{Alpha, Scene};

use crate::scenes::{self, placed, quad};
use crate::support::*;

const RED: [f32; 3] = [1.0, 0.0, 0.0];
const BLUE: [f32; 3] = [0.0, 0.0, 1.0];

/// The middle pixel of unlit, half-clear panes of these colours and heights, over a black wall at height 0.
fn blended(panes: &[([f32; 3], f64)], atomics64: bool) -> [u8; 3] {
    let mut scene = Scene::new();
    let mut add = |[red, green, blue]: [f32; 3], alpha, z| {
        let material = scenes::material(&mut scene, |material| {
            material.color = Vec4::new(red, green, blue, 0.5);
            material.unlit = true;
            material.alpha = alpha;
        });
        let mesh = scene.add_mesh(quad().with_material(material)).unwrap();
        scene.add(placed(mesh, [0.0, 0.0, z], 2.0)).unwrap();
    };
    add([0.0; 3], Alpha::Opaque, 0.0);
    for &(color, z) in panes {
        add(color, Alpha::Blend, z);
    }
    let mut options = options();
    options.atomics64 = atomics64;
    let mut engine = shared_engine(scene, front(), options);
    // The first frame must leave no layer behind.
    engine.draw().unwrap();
    engine.draw().unwrap();
    let picture = engine.render().unwrap();
    hand_on(engine);
    picture.rgba[4 * (24 * 64 + 32)..][..3].try_into().unwrap()
}

#[track_caller]
fn assert_close(found: [u8; 3], wanted: [u8; 3]) {
    assert!(
        found
            .iter()
            .zip(wanted)
            .all(|(found, wanted)| found.abs_diff(wanted) <= 2),
        "{found:?} for {wanted:?}"
    );
}

#[test]
fn panes_blend_by_depth_and_a_hidden_one_not_at_all() {
    // In sRGB, half of the light is 188 and a quarter 137.
    for atomics64 in [true, false] {
        assert_close(
            blended(&[(RED, 2.0), (BLUE, 1.0), (BLUE, -1.0)], atomics64),
            [188, 0, 137],
        );
        assert_close(
            blended(&[(RED, 1.0), (BLUE, 2.0)], atomics64),
            [137, 0, 188],
        );
    }
}

#[test]
fn panes_beyond_the_last_layer_still_add_their_opacity() {
    // The blue ones let through 1/8, and the six red ones stop 63/64 of that.
    let panes: Vec<_> = (1..=9)
        .map(|z| (if z > 6 { BLUE } else { RED }, f64::from(z) * 0.1))
        .collect();
    assert_close(blended(&panes, true), [98, 0, 240]);
}
