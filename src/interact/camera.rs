//! Orbiting, panning and zooming.

use std::f64::consts::{FRAC_PI_2, PI};

use glam::{DQuat, DVec2, DVec3};

use crate::query::Pixel;
use crate::scene::{Bounds, Camera, Projection, View};

/// How a drag turns the scene.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Rotation {
    /// About the up axis and the camera's right, so the horizon stays level.
    #[default]
    Turntable,
    /// Like a ball under the pointer, freely.
    Arcball,
}

/// Turns pointer moves into camera moves. Each method takes the current view and returns the next camera.
///
/// ```
/// use vkpick::interact::CameraControl;
/// use vkpick::scene::{Camera, View};
/// use vkpick::Pixel;
/// let view = View::new(Camera::look_at([0.0, 0.0, 5.0], [0.0, 0.0, 0.0]), [800, 600])?;
/// let turned = CameraControl::default().orbit(&view, Pixel::new(400, 300), Pixel::new(700, 300));
/// assert!(turned.eye.abs_diff_eq([-5.0, 0.0, 0.0].into(), 1e-9));
/// # Ok::<(), vkpick::scene::SceneError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct CameraControl {
    /// How a drag turns the scene.
    pub rotation: Rotation,
    /// The world's up axis; +Y by default.
    pub up: DVec3,
    /// The point to turn about, in place of the camera's target.
    pub pivot: Option<DVec3>,
}

impl Default for CameraControl {
    fn default() -> Self {
        Self {
            rotation: Rotation::default(),
            up: DVec3::Y,
            pivot: None,
        }
    }
}

impl CameraControl {
    /// Turns about the pivot for a drag between two pixels. The image's height is half a turn of the turntable.
    pub fn orbit(&self, view: &View, from: Pixel, to: Pixel) -> Camera {
        let camera = view.camera();
        let [right, top, back] = camera.axes();
        let turn = match self.rotation {
            Rotation::Turntable => {
                let up = self.up.normalize_or(DVec3::Y);
                let angles = (centre_of(to) - centre_of(from)) * PI / f64::from(view.size()[1]);
                let level = if back.cross(up).length() > 1e-6 {
                    up.cross(back).normalize()
                } else {
                    right
                };
                let elevation = back.dot(up).clamp(-1.0, 1.0).asin();
                let rise = (elevation + angles.y).clamp(-FRAC_PI_2, FRAC_PI_2) - elevation;
                // An arcball or a file's camera may have left the horizon tilted.
                let unroll = DQuat::from_axis_angle(
                    back,
                    right.cross(level).dot(back).atan2(right.dot(level)),
                );
                DQuat::from_axis_angle(up, -angles.x)
                    * DQuat::from_axis_angle(level, -rise)
                    * unroll
            }
            Rotation::Arcball => {
                let [from, to] = [from, to].map(|pixel| on_ball(view, pixel));
                DQuat::from_rotation_arc(to, from)
            }
        };
        let pivot = self.pivot.unwrap_or(camera.target);
        let mut turned = *camera;
        [turned.eye, turned.target] =
            [camera.eye, camera.target].map(|point| pivot + turn * (point - pivot));
        self.with_top(turned, turn * top)
    }

    /// Slides sideways, so that what is at the pivot's depth follows a drag between two pixels.
    pub fn pan(&self, view: &View, from: Pixel, to: Pixel) -> Camera {
        let shift = self.at_pivot_depth(view, from) - self.at_pivot_depth(view, to);
        let mut camera = *view.camera();
        [camera.eye, camera.target] = [camera.eye + shift, camera.target + shift];
        camera
    }

    /// Magnifies by `factor`, keeping what is at a pixel in place. Given the `surface` point there, the camera
    /// closes in on it and never passes through.
    pub fn zoom(&self, view: &View, at: Pixel, surface: Option<DVec3>, factor: f64) -> Camera {
        let anchor = surface.unwrap_or_else(|| self.at_pivot_depth(view, at));
        let mut camera = *view.camera();
        if let Projection::Orthographic { height } = &mut camera.projection {
            *height /= factor;
            let shift =
                (anchor - camera.eye).reject_from_normalized(view.forward) * (1.0 - 1.0 / factor);
            [camera.eye, camera.target] = [camera.eye + shift, camera.target + shift];
        } else {
            [camera.eye, camera.target] =
                [camera.eye, camera.target].map(|point| anchor + (point - anchor) / factor);
        }
        // Any closer and rounding would turn the camera, with no way back out.
        let resolved = camera.eye.distance(camera.target) > camera.eye.length() * 1e-11;
        if resolved && View::new(camera, view.size()).is_ok() {
            camera
        } else {
            *view.camera()
        }
    }

    /// The world directions of a model's right, top and front: +X, +Y and +Z when Y is up; +X, +Z and -Y when Z is.
    pub fn axes(&self) -> [DVec3; 3] {
        let up = self.up.normalize_or(DVec3::Y);
        let front = if up.z.abs() > 0.7 {
            DVec3::NEG_Y
        } else {
            DVec3::Z
        }
        .reject_from_normalized(up)
        .normalize();
        [up.cross(front), up, front]
    }

    /// Looks at the same target, from the same distance, from the given side of it.
    pub fn look_from(&self, view: &View, side: DVec3) -> Camera {
        let ([_, up, front], side) = (self.axes(), side.normalize_or(DVec3::Z));
        let mut camera = *view.camera();
        camera.eye = camera.target + side * camera.eye.distance(camera.target);
        self.with_top(
            camera,
            if side.cross(up).length() > 1e-9 {
                up
            } else {
                -front * side.dot(up)
            },
        )
    }

    /// Changes to parallel rays, keeping the size of what is at the target and backing out of `scene`.
    pub fn orthographic(&self, view: &View, scene: Bounds) -> Camera {
        let mut camera = *view.camera();
        camera.projection = Projection::Orthographic {
            height: height_at_target(view),
        };
        clear_of(camera, scene)
    }

    /// Changes to a pinhole, keeping the size of what is at the target.
    pub fn perspective(&self, view: &View, fov_degrees: f64) -> Camera {
        let mut camera = *view.camera();
        camera.projection = Projection::Perspective { fov_degrees };
        camera.eye = camera.target
            - view.forward * height_at_target(view) / 2.0 / (fov_degrees.to_radians() / 2.0).tan();
        camera
    }

    /// Fills the image with `part` of `scene`, and turns about its middle from then on.
    pub fn frame(&mut self, view: &View, part: Bounds, scene: Bounds) -> Camera {
        self.pivot = None;
        clear_of(view.camera().framing(part, view.size()), scene)
    }

    /// Rolls the camera so that `top` is up in the image. It keeps the world's up axis if that does the same.
    fn with_top(&self, camera: Camera, top: DVec3) -> Camera {
        let (mut level, mut free) = (camera, camera);
        (level.up, free.up) = (self.up, top);
        if level.axes()[0].abs_diff_eq(free.axes()[0], 1e-7) {
            level
        } else {
            free
        }
    }

    fn at_pivot_depth(&self, view: &View, pixel: Pixel) -> DVec3 {
        let camera = view.camera();
        let depth = self
            .pivot
            .map(|pivot| (pivot - camera.eye).dot(view.forward))
            .filter(|&depth| depth > 0.0);
        let ray = view.ray_through(centre_of(pixel));
        ray.origin + ray.direction * depth.unwrap_or(camera.eye.distance(camera.target))
    }
}

fn centre_of(pixel: Pixel) -> DVec2 {
    DVec2::new(pixel.x.into(), pixel.y.into()) + 0.5
}

fn height_at_target(view: &View) -> f64 {
    let depth = if view.is_orthographic() {
        1.0
    } else {
        view.camera().eye.distance(view.camera().target)
    };
    f64::from(view.size()[1]) / view.focal.y * depth
}

/// An orthographic camera sees nothing behind its eye, so the eye must stay outside the scene however it turns.
fn clear_of(mut camera: Camera, scene: Bounds) -> Camera {
    if matches!(camera.projection, Projection::Orthographic { .. }) && !scene.is_empty() {
        let clearance = 2.0 * (scene.size().length() + scene.centre().distance(camera.target));
        camera.eye =
            camera.target + camera.axes()[2] * clearance.max(camera.eye.distance(camera.target));
    }
    camera
}

/// The world direction of a pixel on a ball that fills the image, with a hyperbolic skirt so that no drag jumps.
fn on_ball(view: &View, pixel: Pixel) -> DVec3 {
    let half = DVec2::new(view.size()[0].into(), view.size()[1].into()) / 2.0;
    let across = (centre_of(pixel) - half) / half.min_element();
    let squared = across.length_squared();
    let height = if squared <= 0.5 {
        (1.0 - squared).sqrt()
    } else {
        0.5 / squared.sqrt()
    };
    (view.right * across.x + view.down * across.y - view.forward * height).normalize()
}

#[cfg(test)]
mod tests {
    use super::*;

    const SCENE: Bounds = Bounds {
        min: DVec3::splat(-2.0),
        max: DVec3::splat(2.0),
    };
    const POINT: DVec3 = DVec3::new(1.0, 0.5, -0.25);

    fn view_of(camera: Camera) -> View {
        View::new(camera, [800, 600]).unwrap()
    }

    /// A control and a view for each of several up axes, in perspective and orthographic.
    fn setups() -> impl Iterator<Item = (CameraControl, View)> {
        [DVec3::Y, DVec3::Z, DVec3::NEG_X, DVec3::new(1.0, 2.0, 3.0)]
            .into_iter()
            .flat_map(|up| {
                let control = CameraControl {
                    up,
                    ..CameraControl::default()
                };
                let view = view_of(Camera::overview(SCENE, up, [800, 600]));
                [
                    (control, view),
                    (control, view_of(control.orthographic(&view, SCENE))),
                ]
            })
    }

    fn moved(point: DVec3, before: &View, after: Camera) -> DVec2 {
        view_of(after).project(point).unwrap() - before.project(point).unwrap()
    }

    #[test]
    fn the_pivot_stays_put_and_the_near_side_follows_the_drag() {
        for (mut control, view) in setups() {
            for rotation in [Rotation::Turntable, Rotation::Arcball] {
                (control.rotation, control.pivot) = (rotation, Some(POINT));
                let turned = control.orbit(&view, Pixel::new(400, 300), Pixel::new(430, 320));
                assert!(moved(POINT, &view, turned).length() < 1e-6);
                assert!(moved(POINT - view.forward, &view, turned).min_element() > 1.0);
            }
        }
    }

    #[test]
    fn a_turntable_stops_at_the_pole_and_comes_back_level() {
        for (control, view) in setups() {
            let above = control.orbit(&view, Pixel::new(0, 0), Pixel::new(70, 5000));
            assert!(above.axes()[2].abs_diff_eq(control.up.normalize(), 1e-6));
            let back = control.orbit(&view_of(above), Pixel::new(0, 100), Pixel::new(0, 0));
            assert!(back.axes()[0].abs_diff_eq(above.axes()[0], 1e-6));
            assert_eq!(back.up, control.up);
        }
    }

    #[test]
    fn a_turntable_levels_what_an_arcball_rolled() {
        for (control, view) in setups() {
            let ball = CameraControl {
                rotation: Rotation::Arcball,
                ..control
            };
            let rolled = ball.orbit(&view, Pixel::new(790, 200), Pixel::new(790, 400));
            assert!(rolled.axes()[0].dot(control.up.normalize()).abs() > 0.1);
            assert_eq!(
                control
                    .orbit(&view_of(rolled), Pixel::new(0, 0), Pixel::new(1, 0))
                    .up,
                control.up
            );
        }
    }

    #[test]
    fn a_pan_carries_the_pivot_with_the_pointer() {
        for (mut control, view) in setups() {
            control.pivot = Some(POINT);
            let panned = control.pan(&view, Pixel::new(10, 10), Pixel::new(50, -20));
            assert!(moved(POINT, &view, panned).abs_diff_eq(DVec2::new(40.0, -30.0), 1e-6));
        }
    }

    #[test]
    fn zooming_keeps_the_point_under_the_cursor_and_can_always_be_undone() {
        for (control, mut view) in setups() {
            let zoomed = control.zoom(&view, Pixel::default(), Some(POINT), 2.0);
            assert!(moved(POINT, &view, zoomed).length() < 1e-6);
            assert!(moved(POINT + view.right, &view, zoomed).x > 10.0);
            for _ in 0..100 {
                view = view_of(control.zoom(&view, Pixel::new(3, 4), None, 2.0));
            }
            assert!(
                height_at_target(&view_of(control.zoom(&view, Pixel::new(3, 4), None, 0.5)))
                    > height_at_target(&view)
            );
        }
    }

    #[test]
    fn seen_from_the_front_top_or_bottom_a_model_has_its_right_side_on_the_right() {
        for (control, view) in setups() {
            let [right, up, front] = control.axes();
            for side in [front, up, -up] {
                let axes = control.look_from(&view, side).axes();
                assert!(axes[0].abs_diff_eq(right, 1e-6) && axes[2].abs_diff_eq(side, 1e-9));
            }
        }
    }

    #[test]
    fn changing_the_projection_keeps_sizes_at_the_target() {
        for (control, view) in setups() {
            let beside = view.camera().target + view.right;
            assert!(moved(beside, &view, control.perspective(&view, 30.0)).length() < 1e-6);
            assert!(moved(beside, &view, control.orthographic(&view, SCENE)).length() < 1e-6);
        }
    }
}
