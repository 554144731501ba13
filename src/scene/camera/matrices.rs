//! Cameras to and from matrices.
//!
//! | | Right, up, forward | Pose | Lens |
//! |---|---|---|---|
//! | OpenCV | +X, -Y, +Z | camera from world | `K`, in pixels, with pixel centres at whole numbers |
//! | glTF | +X, +Y, -Z | world from camera | clip from camera; the image spans -1 to 1, with +Y up |

use glam::{DMat3, DMat4, DVec2, DVec3, DVec4};

use super::{Camera, Projection, View};
use crate::scene::{SceneError, require};

/// How far a rotation's axes may be from unit length and right angles. Printing three decimals costs up to √3 / 1000.
const RIGID_TOLERANCE: f64 = 2e-3;

/// The relative error of a few operations in single precision.
const ROUNDING: f64 = 1e-6;

impl Camera {
    /// The camera that shows a world point `p` at the pixel `K (R p + t)`, as in OpenCV.
    ///
    /// glam's matrices are built from columns, so transpose what is written in rows. A rotation that was rounded, even
    /// to three decimals, is replaced by the nearest true one. It fails if a number is not finite, if `K` has skew, or
    /// if `R` scales, shears or mirrors.
    ///
    /// ```
    /// use vkpick::glam::{DMat3, DVec3};
    /// use vkpick::scene::{Camera, View};
    ///
    /// let rows = [[500.0, 0.0, 320.0], [0.0, 500.0, 240.0], [0.0, 0.0, 1.0]];
    /// let k = DMat3::from_cols_array_2d(&rows).transpose();
    /// let camera = Camera::from_opencv(k, DMat3::IDENTITY, DVec3::new(0.0, 0.0, 2.0))?;
    /// let view = View::new(camera, [640, 480])?;
    /// // The origin is at the centre of pixel (320, 240).
    /// assert_eq!(view.project(DVec3::ZERO).unwrap().to_array(), [320.5, 240.5]);
    /// assert_eq!(view.opencv_intrinsics(), Some(k));
    /// # Ok::<(), vkpick::scene::SceneError>(())
    /// ```
    pub fn from_opencv(
        intrinsics: DMat3,
        rotation: DMat3,
        translation: DVec3,
    ) -> Result<Self, SceneError> {
        let projection = pinhole(intrinsics)?;
        let axes = nearest_rotation(rotation)?.transpose();
        require!(
            translation.is_finite(),
            "the camera's translation is not finite"
        );
        // The translation was made with the rotation as given. Far from the origin, the true one would move the eye.
        let eye = -(rotation.inverse() * translation);
        let camera = Self::facing(eye, axes.z_axis, -axes.y_axis, projection);
        View::new(camera, [1, 1]).map(|_| camera)
    }

    /// OpenCV's `R` and `t`, which take a world point `p` to `R p + t` in the camera's coordinates.
    pub fn opencv_extrinsics(&self) -> (DMat3, DVec3) {
        let [right, up, back] = self.axes();
        let rotation = DMat3::from_cols(right, -up, -back).transpose();
        (rotation, -(rotation * self.eye))
    }

    /// The world transform of a glTF node with this camera, which looks along its -Z. The view matrix is its inverse.
    pub fn gltf_transform(&self) -> DMat4 {
        let [right, up, back] = self.axes();
        DMat4::from_mat3_translation(DMat3::from_cols(right, up, back), self.eye)
    }

    fn facing(eye: DVec3, forward: DVec3, up: DVec3, projection: Projection) -> Self {
        // The direction is kept as target - eye, so the target must stay well clear of the eye's rounding.
        let distance = (eye.abs().max_element() * 1e-6).max(1.0);
        Self {
            eye,
            target: eye + forward * distance,
            up,
            projection,
        }
    }
}

impl View {
    /// The view of a camera in glTF's and OpenGL's convention, from its world transform and its projection matrix.
    ///
    /// The projection may be perspective or orthographic, and off centre. Its near and far planes are ignored, since
    /// all that is in front of a camera is drawn. It fails if a number is not finite, if the transform scales, shears
    /// or mirrors, if the projection has skew, or if an orthographic one has another aspect ratio than `size`.
    ///
    /// ```
    /// use vkpick::scene::{Camera, View};
    ///
    /// let view = View::new(Camera::look_at([1.0, 2.0, 3.0], [0.0; 3]), [640, 480])?;
    /// let world_from_camera = view.camera().gltf_transform();
    /// let clip_from_camera = view.gltf_projection(0.1, None)?;
    /// let again = View::from_gltf(world_from_camera, clip_from_camera, [640, 480])?;
    /// assert!(again.ray((9, 9)).direction.abs_diff_eq(view.ray((9, 9)).direction, 1e-12));
    /// # Ok::<(), vkpick::scene::SceneError>(())
    /// ```
    pub fn from_gltf(
        world_from_camera: DMat4,
        clip_from_camera: DMat4,
        size: [u32; 2],
    ) -> Result<Self, SceneError> {
        // The lens is measured against the size, so a bad size must be reported first.
        Self::new(Camera::default(), size)?;
        require!(
            world_from_camera.is_finite(),
            "the camera's transform is not finite"
        );
        require!(
            world_from_camera.row(3).abs_diff_eq(DVec4::W, ROUNDING),
            "the last row of the camera's transform is {}, not [0, 0, 0, 1]; is it transposed?",
            world_from_camera.row(3)
        );
        let axes = nearest_rotation(DMat3::from_mat4(world_from_camera))?;
        let (projection, shift) = lens(clip_from_camera, size)?;
        let eye = world_from_camera.w_axis.truncate() + axes * shift.extend(0.0);
        let camera = Camera::facing(eye, -axes.z_axis, axes.y_axis, projection);
        Self::new(camera, size)
    }

    /// OpenCV's `K`; `None` if the view is orthographic.
    pub fn opencv_intrinsics(&self) -> Option<DMat3> {
        let centre = self.centre - 0.5;
        let intrinsics = DMat3::from_cols(
            DVec3::X * self.focal.x,
            DVec3::Y * self.focal.y,
            centre.extend(1.0),
        );
        (!self.is_orthographic()).then_some(intrinsics)
    }

    /// glTF's projection matrix, which maps the distances `near` and `far` to depths of -1 and 1.
    ///
    /// Without `far` it is infinite, which only a perspective view can be. `near` must be above 0, or at least 0 in an
    /// orthographic view.
    pub fn gltf_projection(&self, near: f64, far: Option<f64>) -> Result<DMat4, SceneError> {
        let is_orthographic = self.is_orthographic();
        require!(
            near.is_finite() && (near > 0.0 || (is_orthographic && near == 0.0)),
            "the near plane is at {near}, but must be finite and in front of the camera"
        );
        if let Some(far) = far {
            require!(
                far.is_finite() && far > near,
                "the far plane is at {far}, but must be finite and beyond the near one"
            );
        }
        let (depth_scale, depth_offset) = match (far, is_orthographic) {
            (Some(far), true) => (2.0 / (near - far), (far + near) / (near - far)),
            (Some(far), false) => ((far + near) / (near - far), 2.0 * far * near / (near - far)),
            (None, false) => (-1.0, -2.0 * near),
            (None, true) => {
                let reason = "an orthographic projection needs a far plane";
                return Err(SceneError::Invalid(reason.into()));
            }
        };
        let middle = middle_of(self.size);
        let scale = self.focal / middle;
        let off_centre = (self.centre - middle) / middle;
        let rows = [
            [scale.x, 0.0, -off_centre.x, 0.0],
            [0.0, scale.y, off_centre.y, 0.0],
            [0.0, 0.0, depth_scale, depth_offset],
            if is_orthographic {
                DVec4::W.to_array()
            } else {
                DVec4::NEG_Z.to_array()
            },
        ];
        Ok(DMat4::from_cols_array_2d(&rows).transpose())
    }
}

fn middle_of([width, height]: [u32; 2]) -> DVec2 {
    DVec2::new(width.into(), height.into()) / 2.0
}

/// Takes the rounding out of a rotation, or says why it is none.
fn nearest_rotation(matrix: DMat3) -> Result<DMat3, SceneError> {
    require!(matrix.is_finite(), "the camera's rotation is not finite");
    let products = matrix.transpose() * matrix;
    require!(
        products.abs_diff_eq(DMat3::IDENTITY, RIGID_TOLERANCE),
        "the camera's rotation is not rigid: it scales or shears"
    );
    require!(
        matrix.determinant() > 0.0,
        "the camera's rotation is not rigid: it mirrors"
    );
    // Newton's iteration for the polar decomposition squares the error at each step.
    let mut rotation = matrix;
    for _ in 0..3 {
        rotation = (rotation + rotation.inverse().transpose()) * 0.5;
    }
    Ok(rotation)
}

/// The lens of OpenCV's `K`.
fn pinhole(intrinsics: DMat3) -> Result<Projection, SceneError> {
    require!(
        intrinsics.is_finite(),
        "the camera's intrinsics are not finite"
    );
    let [x, y, w] = [0, 1, 2].map(|row| intrinsics.row(row));
    require!(
        w.abs_diff_eq(DVec3::Z, ROUNDING),
        "the last row of the camera's intrinsics is {w}, not [0, 0, 1]; are they transposed?"
    );
    let focal = DVec2::new(x.x, y.y);
    require!(
        focal.min_element() > 0.0,
        "the camera's focal lengths are {focal}, but must be above 0"
    );
    require!(
        is_negligible(x.y, focal.x) && is_negligible(y.x, focal.y),
        "the camera's intrinsics have skew, which is not supported"
    );
    let centre = DVec2::new(x.z, y.z);
    Ok(Projection::Intrinsics { focal, centre })
}

/// The lens of a projection matrix, and how far to the right and up the eye must move to be at its middle.
fn lens(clip_from_camera: DMat4, size: [u32; 2]) -> Result<(Projection, DVec2), SceneError> {
    require!(
        clip_from_camera.is_finite(),
        "the projection matrix is not finite"
    );
    let [x, y, w] = [0, 1, 3].map(|row| clip_from_camera.row(row));
    let is_orthographic = w.abs_diff_eq(DVec4::W, ROUNDING);
    require!(
        is_orthographic || w.abs_diff_eq(DVec4::NEG_Z, ROUNDING),
        "the last row of the projection matrix is {w}, not [0, 0, -1, 0] or [0, 0, 0, 1]; \
         is it transposed, or left-handed?"
    );
    let scale = DVec2::new(x.x, y.y);
    require!(
        scale.min_element() > 0.0,
        "the projection matrix scales by {scale}, but both must be above 0; is its Y flipped for Vulkan?"
    );
    let by_depth = DVec2::new(x.z, y.z);
    let constant = DVec2::new(x.w, y.w);
    let unused = if is_orthographic { by_depth } else { constant };
    let is_upright = is_negligible(x.y, scale.x) && is_negligible(y.x, scale.y);
    require!(
        is_upright && is_negligible(unused.x, scale.x) && is_negligible(unused.y, scale.y),
        "the projection matrix has skew, or moves the eye, which is not supported"
    );

    let middle = middle_of(size);
    let focal = scale * middle;
    let has_square_pixels = is_negligible(focal.x - focal.y, focal.y);
    if is_orthographic {
        require!(
            has_square_pixels,
            "the orthographic projection's aspect ratio is {}, but the image's is {}",
            scale.y / scale.x,
            middle.x / middle.y
        );
        let height = 2.0 / scale.y;
        return Ok((Projection::Orthographic { height }, -constant / scale));
    }
    let projection = if has_square_pixels && by_depth.abs_diff_eq(DVec2::ZERO, ROUNDING) {
        let fov_degrees = 2.0 * scale.y.recip().atan().to_degrees();
        Projection::Perspective { fov_degrees }
    } else {
        let from_corner = middle * DVec2::new(1.0 - by_depth.x, 1.0 + by_depth.y);
        let centre = from_corner - 0.5;
        Projection::Intrinsics { focal, centre }
    };
    Ok((projection, DVec2::ZERO))
}

fn is_negligible(value: f64, beside: f64) -> bool {
    value.abs() <= beside * ROUNDING
}
