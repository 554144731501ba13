//! Puts a look into the uniforms of a picture: its switches, its colouring, and each view's lights and background.

use glam::{DQuat, DVec3, Vec3};

use super::abi::{self, CameraRecord, flags};
use super::gpu_scene::GpuLooks;
use super::look::Surroundings;
use super::uniforms::FrameUniforms;
use super::{Background, Look};
use crate::scene::{Camera, View, linear_from_byte};

/// `surroundings` has one for each view, or none if all have the look's.
pub(super) fn add_look(
    uniforms: &mut FrameUniforms,
    look: &Look,
    looks: &GpuLooks,
    views: &[View],
    surroundings: &[Surroundings],
) {
    let coloring = looks.coloring();
    let frame = &mut uniforms.record;
    frame.up = look.axes()[0].as_vec3();
    frame.flags |= flags([
        (abi::FRAME_EYE_DOME, look.eye_dome),
        (abi::FRAME_X_RAY, look.x_ray),
    ]);
    uniforms.features |= flags([
        (abi::FEATURE_WIREFRAME, look.wireframe),
        (abi::FEATURE_SSAO, look.ssao),
        (abi::FEATURE_GRID, look.grid),
        (abi::FEATURE_EDGES, look.edges),
        (abi::FEATURE_COLORING, coloring.is_some()),
    ]);
    if let Some((coloring, address)) = coloring {
        frame.coloring = address;
        frame.color_by = coloring.kind;
        frame.height_axis = coloring.height.truncate().as_vec3();
    }
    for (index, (camera, view)) in uniforms.cameras.iter_mut().zip(views).enumerate() {
        let own = surroundings
            .get(index)
            .copied()
            .unwrap_or(look.surroundings());
        light(camera, view, look, looks, own);
        if camera.has_environment != 0 || own.background == Background::Environment {
            uniforms.features |= abi::FEATURE_ENVIRONMENTS;
        }
        if let Some((coloring, _)) = coloring {
            camera.eye_height = coloring.height.dot(view.camera().eye.extend(1.0)) as f32;
        }
    }
}

fn light(
    camera: &mut CameraRecord,
    view: &View,
    look: &Look,
    looks: &GpuLooks,
    Surroundings {
        lighting,
        background,
    }: Surroundings,
) {
    let [up, across] = look.axes();
    // The studio follows the camera, but not its roll.
    let [right, level_up, back] = Camera {
        up,
        ..*view.camera()
    }
    .axes();
    let over_shoulder = -0.5 * right + 0.55 * up + 0.25 * level_up + 0.6 * back;
    let from_behind = 0.8 * right + 0.45 * up - 0.3 * back;
    let turn = DQuat::from_axis_angle(up, f64::from(lighting.environment_turn).to_radians());
    let environment = lighting.environment.and_then(|id| looks.environment(id));
    let unit = |direction: DVec3| direction.normalize_or(up).as_vec3();

    camera.exposure = lighting.exposure.exp2();
    camera.key_direction = unit(lighting.key_direction.unwrap_or(over_shoulder));
    camera.key_color = Vec3::from(lighting.key_color.map(linear_from_byte))
        * lighting.key_strength
        * camera.exposure;
    camera.environment_strength = lighting.environment_strength * camera.exposure;
    camera.environment_axis = unit(if environment.is_some() {
        turn * across
    } else {
        from_behind
    });
    camera.has_environment = environment.is_some().into();
    camera.environment = environment.unwrap_or(0);
    (camera.backdrop, camera.background) = match background {
        Background::Gradient => (abi::BACKDROP_GRADIENT, [0; 4]),
        Background::Color([red, green, blue]) => (abi::BACKDROP_COLOR, [red, green, blue, 255]),
        Background::Transparent => (abi::BACKDROP_COLOR, [0; 4]),
        Background::Environment => (abi::BACKDROP_ENVIRONMENT, [0; 4]),
    };
}
