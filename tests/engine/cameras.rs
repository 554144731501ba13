//! Cameras to and from matrices: the matrices and the view must put points at the same pixels.

use vkpick::glam::{DMat3, DMat4, DVec2, DVec3, DVec4};
use vkpick::scene::{Camera, Projection, SceneError, View};

const SIZE: [u32; 2] = [640, 480];
const FAR: DVec3 = DVec3::new(500_000.25, 120.5, -5_000_000.75);

/// Every lens in every pose.
fn views() -> Vec<View> {
    let mut rolled = Camera::look_at([-4.0, 1.0, 2.0], [1.0, 0.0, -1.0]);
    rolled.up = DVec3::new(0.3, -1.0, 0.5);
    let poses = [
        rolled,
        Camera::look_at([0.0, 7.0, 0.0], [0.0; 3]),
        Camera::look_at(FAR + DVec3::new(3.0, 2.0, 1.0), FAR),
        Camera::look_at(FAR + DVec3::Y * 9.0, FAR),
    ];
    let lenses = [
        Projection::Perspective { fov_degrees: 70.0 },
        Projection::Orthographic { height: 6.0 },
        Projection::Intrinsics {
            focal: DVec2::new(510.0, 470.0),
            centre: DVec2::new(301.2, 255.7),
        },
    ];
    let mut views = Vec::new();
    for mut camera in poses {
        for lens in lenses {
            camera.projection = lens;
            views.push(View::new(camera, SIZE).unwrap());
        }
    }
    views
}

/// Checks where `project` puts points all over the view, in pixels from the image's corner.
#[track_caller]
fn assert_projects(view: &View, pixels: f64, project: impl Fn(DVec3) -> DVec2) {
    for (pixel, distance) in [((0, 0), 2.0), ((639, 17), 5.0), ((200, 479), 40.0)] {
        let ray = view.ray(pixel);
        let point = ray.origin + ray.direction * distance;
        let (found, wanted) = (project(point), view.project(point).unwrap());
        assert!(found.abs_diff_eq(wanted, pixels), "{found} for {wanted}");
    }
}

fn by_opencv(k: DMat3, r: DMat3, t: DVec3) -> impl Fn(DVec3) -> DVec2 {
    move |point| {
        let pixel = k * (r * point + t);
        pixel.truncate() / pixel.z + 0.5
    }
}

fn by_gltf(transform: DMat4, projection: DMat4) -> impl Fn(DVec3) -> DVec2 {
    move |point| {
        let device = projection.project_point3(transform.inverse().transform_point3(point));
        DVec2::new(1.0 + device.x, 1.0 - device.y) * DVec2::new(320.0, 240.0)
    }
}

fn from_rows(rows: [[f64; 4]; 4]) -> DMat4 {
    DMat4::from_cols_array_2d(&rows).transpose()
}

#[test]
fn opencv_matrices_project_as_the_view_does_and_lead_back_to_it() {
    for view in views() {
        let Some(k) = view.opencv_intrinsics() else {
            let lens = view.camera().projection;
            assert!(matches!(lens, Projection::Orthographic { .. }));
            continue;
        };
        let (r, t) = view.camera().opencv_extrinsics();
        assert_projects(&view, 1e-5, by_opencv(k, r, t));
        let again = View::new(Camera::from_opencv(k, r, t).unwrap(), SIZE).unwrap();
        assert_projects(&view, 1e-5, |point| again.project(point).unwrap());
    }
}

#[test]
fn gltf_matrices_project_as_the_view_does_and_lead_back_to_it() {
    for view in views() {
        let transform = view.camera().gltf_transform();
        let infinite = view.gltf_projection(0.5, None);
        assert_eq!(infinite.is_ok(), view.opencv_intrinsics().is_some());
        let finite = view.gltf_projection(0.5, Some(90.0)).unwrap();
        for (distance, depth) in [(0.5, -1.0), (90.0, 1.0)] {
            let found = finite.project_point3(DVec3::NEG_Z * distance).z;
            assert!((found - depth).abs() < 1e-12);
        }
        if let Ok(infinite) = infinite {
            assert_eq!(infinite.project_point3(DVec3::NEG_Z * 0.5).z, -1.0);
            assert_eq!(infinite.project_point3(DVec3::NEG_Z * 1e30).z, 1.0);
        }
        for projection in infinite.into_iter().chain([finite]) {
            assert_projects(&view, 1e-5, by_gltf(transform, projection));
            let again = View::from_gltf(transform, projection, SIZE).unwrap();
            assert_projects(&view, 1e-5, |point| again.project(point).unwrap());
            let kind = |view: &View| std::mem::discriminant(&view.camera().projection);
            assert_eq!(kind(&again), kind(&view));
        }
    }
}

#[test]
fn off_centre_projections_in_single_precision_are_followed() {
    let transform = Camera::look_at([3.0, 2.0, 1.0], [0.0; 3]).gltf_transform();
    let transform = transform.as_mat4().as_dmat4();
    let perspective = from_rows([
        [1.3, 0.0, 0.2, 0.0],
        [0.0, 1.9, -0.4, 0.0],
        [0.0, 0.0, -1.0, -0.2],
        [0.0, 0.0, -1.0, 0.0],
    ]);
    let orthographic = from_rows([
        [0.3, 0.0, 0.0, 0.7],
        [0.0, 0.4, 0.0, -0.1],
        [0.0, 0.0, -0.02, -1.0],
        [0.0, 0.0, 0.0, 1.0],
    ]);
    for projection in [perspective, orthographic] {
        let projection = projection.as_mat4().as_dmat4();
        let view = View::from_gltf(transform, projection, SIZE).unwrap();
        assert_projects(&view, 1e-3, by_gltf(transform, projection));
    }
}

#[test]
fn a_rounded_rotation_keeps_its_eye_far_from_the_origin() {
    let view = View::new(Camera::look_at(FAR + DVec3::new(3.0, 2.0, 1.0), FAR), SIZE).unwrap();
    let k = view.opencv_intrinsics().unwrap();
    let exact = view.camera().opencv_extrinsics().0.to_cols_array();
    for (steps, pixels) in [(1e3, 1.0), (1e6, 1e-3)] {
        let r = DMat3::from_cols_array(&exact.map(|value| (value * steps).round() / steps));
        let t = -(r * view.camera().eye);
        let camera = Camera::from_opencv(k, r, t).unwrap();
        assert!(camera.eye.abs_diff_eq(view.camera().eye, 1e-8));
        let rounded = View::new(camera, SIZE).unwrap();
        assert_projects(&rounded, pixels, by_opencv(k, r, t));
    }
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, SceneError>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

#[test]
fn bad_opencv_matrices_are_refused_with_the_cause() {
    let k = views()[0].opencv_intrinsics().unwrap();
    let (r, t) = (DMat3::IDENTITY, DVec3::ZERO);
    let mut skewed = k;
    skewed.y_axis.x = 0.5;
    assert_refused(Camera::from_opencv(skewed, r, t), "skew");
    assert_refused(Camera::from_opencv(k.transpose(), r, t), "transposed");
    assert_refused(Camera::from_opencv(DMat3::NAN, r, t), "not finite");
    assert_refused(Camera::from_opencv(k, r * 1.01, t), "scales");
    assert_refused(Camera::from_opencv(k, -r, t), "mirrors");
    assert_refused(Camera::from_opencv(k, DMat3::NAN, t), "not finite");
    assert_refused(Camera::from_opencv(k, r, DVec3::INFINITY), "not finite");
}

#[test]
fn bad_gltf_matrices_are_refused_with_the_cause() {
    let (perspective, orthographic) = (views()[0], views()[1]);
    let transform = perspective.camera().gltf_transform();
    let projection = perspective.gltf_projection(0.1, None).unwrap();
    let placed = |transform| View::from_gltf(transform, projection, SIZE);
    assert_refused(placed(transform.transpose()), "transposed");
    assert_refused(placed(DMat4::from_scale(DVec3::splat(2.0))), "scales");
    assert_refused(placed(DMat4::NAN), "not finite");

    let through = |projection| View::from_gltf(transform, projection, SIZE);
    let flip = DMat4::from_diagonal(DVec4::new(1.0, -1.0, 1.0, 1.0));
    assert_refused(through(flip * projection), "flipped");
    assert_refused(through(projection.transpose()), "transposed");
    assert_refused(through(DMat4::from_rotation_z(0.01) * projection), "skew");
    assert_refused(through(DMat4::NAN), "not finite");
    assert_refused(through(DMat4::IDENTITY), "aspect ratio");
    assert_refused(View::from_gltf(transform, projection, [0, 5]), "0x5");

    assert_refused(perspective.gltf_projection(0.0, None), "near plane");
    assert_refused(perspective.gltf_projection(2.0, Some(1.0)), "far plane");
    assert_refused(orthographic.gltf_projection(0.0, None), "needs a far plane");
}
