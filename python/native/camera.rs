//! Cameras and matrices, as the Python half holds them.

use pyo3::prelude::*;
use vkpick::glam::{DAffine3, DMat3, DMat4, DVec2, DVec3};
use vkpick::scene::{self, Projection, View};

use crate::error::Result;

/// Row by row, as NumPy has it.
pub type Matrix3 = [[f64; 3]; 3];
pub type Matrix4 = [[f64; 4]; 4];

pub fn affine(rows: Matrix4) -> DAffine3 {
    DAffine3::from_mat4(DMat4::from_cols_array_2d(&rows).transpose())
}

pub fn rows_of(transform: DAffine3) -> Matrix4 {
    DMat4::from(transform).transpose().to_cols_array_2d()
}

/// The fields of `vkpick.Camera`. Exactly one of the last three is set.
#[derive(Clone, Copy, FromPyObject, IntoPyObject)]
pub struct Camera {
    eye: [f64; 3],
    target: [f64; 3],
    up: [f64; 3],
    fov: Option<f64>,
    ortho: Option<f64>,
    intrinsics: Option<[f64; 4]>,
}

impl Camera {
    pub fn view(self, size: [u32; 2]) -> Result<View> {
        let mut camera = scene::Camera::look_at(self.eye, self.target);
        camera.up = self.up.into();
        if let Some(fov_degrees) = self.fov {
            camera.projection = Projection::Perspective { fov_degrees };
        }
        if let Some(height) = self.ortho {
            camera.projection = Projection::Orthographic { height };
        }
        if let Some([fx, fy, cx, cy]) = self.intrinsics {
            camera.projection = Projection::Intrinsics {
                focal: DVec2::new(fx, fy),
                centre: DVec2::new(cx, cy),
            };
        }
        Ok(View::new(camera, size)?)
    }
}

impl From<scene::Camera> for Camera {
    fn from(camera: scene::Camera) -> Self {
        let mut fields = Self {
            eye: camera.eye.into(),
            target: camera.target.into(),
            up: camera.up.into(),
            fov: None,
            ortho: None,
            intrinsics: None,
        };
        match camera.projection {
            Projection::Perspective { fov_degrees } => fields.fov = Some(fov_degrees),
            Projection::Orthographic { height } => fields.ortho = Some(height),
            Projection::Intrinsics { focal, centre } => {
                fields.intrinsics = Some([focal.x, focal.y, centre.x, centre.y])
            }
            other => unreachable!("the package has no field for {other:?}"),
        }
        fields
    }
}

#[pyfunction]
pub fn check_view(camera: Camera, size: [u32; 2]) -> Result<()> {
    camera.view(size).map(drop)
}

#[pyfunction]
pub fn from_opencv(
    intrinsics: Matrix3,
    rotation: Matrix3,
    translation: [f64; 3],
) -> Result<Camera> {
    let matrix = |rows| DMat3::from_cols_array_2d(&rows).transpose();
    let camera = scene::Camera::from_opencv(
        matrix(intrinsics),
        matrix(rotation),
        DVec3::from(translation),
    )?;
    Ok(camera.into())
}

/// An orthographic camera has no intrinsics.
#[pyfunction]
pub fn to_opencv(camera: Camera, size: [u32; 2]) -> Result<(Option<Matrix3>, Matrix3, [f64; 3])> {
    let view = camera.view(size)?;
    let rows = |matrix: DMat3| matrix.transpose().to_cols_array_2d();
    let (rotation, translation) = view.camera().opencv_extrinsics();
    Ok((
        view.opencv_intrinsics().map(rows),
        rows(rotation),
        translation.into(),
    ))
}
