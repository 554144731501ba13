//! Cameras, and the mapping between pixels and the world.

mod matrices;

use glam::{DVec2, DVec3};

use super::{Bounds, SceneError, require};
use crate::query::{Pixel, Rect};

/// The longest side of an image, in pixels.
pub const MAX_IMAGE_SIDE: u32 = 16_384;

/// A camera's lens.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Projection {
    /// A pinhole at the centre of the image.
    Perspective {
        /// The vertical field of view, in degrees.
        fov_degrees: f64,
    },
    /// Parallel rays.
    Orthographic {
        /// How many world units the image's height shows.
        height: f64,
    },
    /// OpenCV's pinhole model, with pixel centres at whole numbers.
    Intrinsics {
        /// `fx` and `fy`, in pixels.
        focal: DVec2,
        /// `cx` and `cy`, in pixels.
        centre: DVec2,
    },
}

/// Where the scene is seen from. It has no clip planes: everything in front of it is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Camera {
    /// The camera's position.
    pub eye: DVec3,
    /// A point that it looks at.
    pub target: DVec3,
    /// Which way is up. When looking straight along it, -Z is up, or +Y if that fails too.
    pub up: DVec3,
    /// Its lens.
    pub projection: Projection,
}

impl Default for Camera {
    fn default() -> Self {
        Self::look_at(DVec3::new(0.0, 0.0, 10.0), DVec3::ZERO)
    }
}

impl Camera {
    /// A camera with +Y up and a vertical field of view of 45 degrees.
    pub fn look_at(eye: impl Into<DVec3>, target: impl Into<DVec3>) -> Self {
        let projection = Projection::Perspective { fov_degrees: 45.0 };
        Self {
            eye: eye.into(),
            target: target.into(),
            up: DVec3::Y,
            projection,
        }
    }

    /// A view of all of `bounds` from the front, a little above and to the right.
    pub fn overview(bounds: Bounds, up: DVec3, size: [u32; 2]) -> Self {
        let [right, above, front] = Self {
            up,
            ..Self::look_at(front_of(up), DVec3::ZERO)
        }
        .axes();
        Self {
            up,
            ..Self::look_at(right * 0.5 + above * 0.45 + front, DVec3::ZERO)
        }
        .framing(bounds, size)
    }

    /// This camera, moved without turning so that `bounds` fills an image of `size`.
    pub fn framing(mut self, bounds: Bounds, size: [u32; 2]) -> Self {
        const MARGIN: f64 = 1.08;
        let bounds = if bounds.is_empty() {
            Bounds::of([DVec3::ZERO])
        } else {
            bounds
        };
        let reach = if bounds.size() == DVec3::ZERO {
            DVec3::ONE
        } else {
            bounds.size() / 2.0
        };
        let view = View::unchecked(self, size);
        let half_image = DVec2::new(size[0].into(), size[1].into()) / 2.0;
        let (mut distance, mut spread) = (reach.length() * 1.1, DVec2::ZERO);
        for corner in 0..8 {
            let sign = |bit: u32| if corner & bit == 0 { -1.0 } else { 1.0 };
            let offset = reach * DVec3::new(sign(1), sign(2), sign(4));
            let across = DVec2::new(offset.dot(view.right), offset.dot(view.down)).abs() * MARGIN;
            distance = distance
                .max((across * view.focal / half_image).max_element() - offset.dot(view.forward));
            spread = spread.max(across);
        }
        if let Projection::Orthographic { height } = &mut self.projection {
            *height = (2.0 * spread.y.max(spread.x * half_image.y / half_image.x))
                .max(reach.length() * 1e-3);
            distance = reach.length() * 3.0;
        }
        self.target = bounds.centre();
        self.eye = self.target - view.forward * distance;
        self
    }

    /// The unit vectors to the camera's right, top and back.
    pub fn axes(&self) -> [DVec3; 3] {
        let back = (self.eye - self.target).normalize_or(DVec3::Z);
        let sideways =
            [self.up.normalize_or_zero(), DVec3::NEG_Z, DVec3::Y].map(|up| up.cross(back));
        let right = sideways
            .into_iter()
            .find(|right| right.length() > 1e-9)
            .unwrap_or(DVec3::X)
            .normalize();
        [right, back.cross(right), back]
    }
}

/// The side that a model usually faces: +Z when Y is up, -Y when Z is.
fn front_of(up: DVec3) -> DVec3 {
    let up = up.normalize_or(DVec3::Y);
    let front = if up.z.abs() > 0.7 {
        DVec3::NEG_Y
    } else {
        DVec3::Z
    };
    front.reject_from(up)
}

/// A half-line in world space.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ray {
    /// Where it starts.
    pub origin: DVec3,
    /// Where it goes. It need not have unit length.
    pub direction: DVec3,
}

/// A valid camera together with an image size: it turns pixels into rays, and points into pixels.
///
/// ```
/// use vkpick::scene::{Camera, View};
/// let view = View::new(Camera::look_at([0.0, 0.0, 5.0], [0.0, 0.0, 0.0]), [101, 101])?;
/// assert_eq!(view.ray((50, 50)).direction.to_array(), [0.0, 0.0, -1.0]);
/// # Ok::<(), vkpick::scene::SceneError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    camera: Camera,
    size: [u32; 2],
    pub(crate) right: DVec3,
    pub(crate) down: DVec3,
    pub(crate) forward: DVec3,
    /// Pixels per world unit: at distance 1 in perspective, everywhere if orthographic.
    pub(crate) focal: DVec2,
    /// Where the view axis meets the image, measured from its top left corner.
    pub(crate) centre: DVec2,
}

impl View {
    /// Fails if the camera is degenerate, or a side is 0 or above [`MAX_IMAGE_SIDE`].
    pub fn new(camera: Camera, size: [u32; 2]) -> Result<Self, SceneError> {
        let [width, height] = size;
        let fits = size.iter().all(|side| (1..=MAX_IMAGE_SIDE).contains(side));
        require!(
            fits,
            "the image is {width}x{height}, but each side must be from 1 to {MAX_IMAGE_SIDE} pixels"
        );
        let in_range = |v: DVec3| v.is_finite() && v.abs().max_element() < 1e30;
        require!(
            [camera.eye, camera.target, camera.up]
                .into_iter()
                .all(in_range),
            "the camera must be finite"
        );
        require!(
            camera.eye != camera.target,
            "the camera's eye and target must differ"
        );
        require!(
            camera.up != DVec3::ZERO,
            "the camera's up direction must not be zero"
        );
        if let Projection::Perspective { fov_degrees } = camera.projection {
            require!(
                fov_degrees > 0.0 && fov_degrees < 180.0,
                "the field of view must be between 0 and 180 degrees"
            );
        }
        let view = Self::unchecked(camera, size);
        let usable =
            view.focal.is_finite() && view.focal.min_element() > 0.0 && view.centre.is_finite();
        require!(
            usable,
            "the focal lengths and the orthographic height must be finite and above 0"
        );
        Ok(view)
    }

    fn unchecked(camera: Camera, size: [u32; 2]) -> Self {
        let [right, up, back] = camera.axes();
        let middle = DVec2::new(size[0].into(), size[1].into()) / 2.0;
        let (focal, centre) = match camera.projection {
            Projection::Perspective { fov_degrees } => (
                DVec2::splat(middle.y / (fov_degrees.to_radians() / 2.0).tan()),
                middle,
            ),
            Projection::Orthographic { height } => (DVec2::splat(2.0 * middle.y / height), middle),
            Projection::Intrinsics { focal, centre } => (focal, centre + 0.5),
        };
        Self {
            camera,
            size,
            right,
            down: -up,
            forward: -back,
            focal,
            centre,
        }
    }

    /// The camera.
    pub fn camera(&self) -> &Camera {
        &self.camera
    }

    /// The image's width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Every pixel of the image.
    pub fn rect(&self) -> Rect {
        Rect::new((0, 0), (self.size[0] as i32 - 1, self.size[1] as i32 - 1))
    }

    /// The ray through a pixel's centre, with a direction of unit length.
    pub fn ray(&self, pixel: impl Into<Pixel>) -> Ray {
        let pixel = pixel.into();
        let ray = self.ray_through(DVec2::new(pixel.x.into(), pixel.y.into()) + 0.5);
        Ray {
            direction: ray.direction.normalize(),
            ..ray
        }
    }

    /// Where a point falls, in pixels from the image's top left corner; `None` if it is not in front.
    pub fn project(&self, point: DVec3) -> Option<DVec2> {
        let offset = point - self.camera.eye;
        let depth = offset.dot(self.forward);
        let across = DVec2::new(offset.dot(self.right), offset.dot(self.down));
        (depth > 0.0).then(|| {
            self.centre + self.focal * across / if self.is_orthographic() { 1.0 } else { depth }
        })
    }

    /// How tall a pixel is at the depth of a point, in world units.
    pub fn pixel_size(&self, point: DVec3) -> f64 {
        self.homogeneous(point).z.abs() / self.focal.y
    }

    /// How far in front of the eye a point is, along the view axis.
    #[inline]
    pub(crate) fn depth_of(&self, point: DVec3) -> f64 {
        (point - self.camera.eye).dot(self.forward)
    }

    /// The direction in which the eye sees a point, at any length.
    #[inline]
    pub(crate) fn sight_to(&self, point: DVec3) -> DVec3 {
        if self.is_orthographic() {
            self.forward
        } else {
            point - self.camera.eye
        }
    }

    /// Where a point falls, as [`project`](Self::project) has it, times the third coordinate. It is linear in space.
    #[inline]
    pub(crate) fn homogeneous(&self, point: DVec3) -> DVec3 {
        let offset = point - self.camera.eye;
        let divisor = if self.is_orthographic() {
            1.0
        } else {
            offset.dot(self.forward)
        };
        let across = DVec2::new(offset.dot(self.right), offset.dot(self.down));
        (self.centre * divisor + self.focal * across).extend(divisor)
    }

    /// How far along a segment in front of the eye the point is that lies a share of the way along it on screen.
    pub(crate) fn share_in_space(&self, ends: [DVec3; 2], on_screen: f64) -> f64 {
        let [first, last] = ends.map(|end| self.homogeneous(end).z);
        on_screen * first / (on_screen * first + (1.0 - on_screen) * last)
    }

    /// The same picture at a fraction of the resolution.
    pub(crate) fn scaled(&self, scale: f64) -> Self {
        let size = self
            .size
            .map(|side| (f64::from(side) * scale).ceil() as u32);
        Self {
            size,
            focal: self.focal * scale,
            centre: self.centre * scale,
            ..*self
        }
    }

    /// The view whose pixels have their centres this far from those of this one.
    pub(crate) fn shifted(&self, pixels: DVec2) -> Self {
        Self {
            centre: self.centre - pixels,
            ..*self
        }
    }

    pub(crate) fn is_orthographic(&self) -> bool {
        matches!(self.camera.projection, Projection::Orthographic { .. })
    }

    /// The ray through a point measured from the image's corner. Its parameter is depth along the view axis.
    pub(crate) fn ray_through(&self, point: DVec2) -> Ray {
        let slope = (point - self.centre) / self.focal;
        let across = self.right * slope.x + self.down * slope.y;
        if self.is_orthographic() {
            Ray {
                origin: self.camera.eye + across,
                direction: self.forward,
            }
        } else {
            Ray {
                origin: self.camera.eye,
                direction: self.forward + across,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn looking_straight_down_puts_minus_z_up() {
        assert_eq!(
            Camera::look_at(DVec3::Y, DVec3::ZERO).axes()[1],
            DVec3::NEG_Z
        );
    }

    #[test]
    fn a_framed_box_is_wholly_in_the_image_and_fills_it() {
        let bounds = Bounds {
            min: DVec3::new(-1.0, 2.0, 3.0),
            max: DVec3::new(9.0, 3.0, 5.0),
        };
        for projection in [
            Projection::Perspective { fov_degrees: 45.0 },
            Projection::Orthographic { height: 1.0 },
        ] {
            for size in [[200, 100], [100, 300]] {
                let camera = Camera {
                    projection,
                    ..Camera::overview(bounds, DVec3::Z, size)
                }
                .framing(bounds, size);
                let view = View::new(camera, size).unwrap();
                let corner = |i: u32| {
                    DVec3::select(
                        glam::BVec3::new(i & 1 > 0, i & 2 > 0, i & 4 > 0),
                        bounds.min,
                        bounds.max,
                    )
                };
                let from_middle = |i| {
                    ((view.project(corner(i)).unwrap() - view.centre) / view.centre)
                        .abs()
                        .max_element()
                };
                let farthest = (0..8).map(from_middle).fold(0.0, f64::max);
                assert!((0.8..1.0).contains(&farthest), "{farthest}");
            }
        }
    }
}
