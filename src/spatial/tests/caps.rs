//! A cap's area equals that of the true section, which for boxes follows from clipping a square by their faces.

use fastrand::Rng;
use glam::{DAffine3, DQuat, DVec3, Vec3};

use crate::scene::{Changes, Mesh, Object, Primitive, Scene, Section};
use crate::spatial::Spatial;
use crate::spatial::volume::Polygon;

/// A box as its centre and half its size.
type Block = (Vec3, Vec3);

/// Each face has vertices of its own, and they wind any way.
fn faces((centre, reach): Block) -> Primitive {
    let mut block = Primitive::default();
    for (axis, side) in (0..3).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]) {
        let [out, across, up] = [0, 1, 2].map(|turn| Vec3::AXES[(axis + turn) % 3] * reach);
        let first = block.positions.len() as u32;
        block.positions.extend(
            [-across - up, across - up, across + up, up - across]
                .map(|corner| centre + (out * side + corner)),
        );
        block
            .indices
            .extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
    }
    block
}

fn area(corners: &[DVec3]) -> f64 {
    let fan = corners
        .array_windows()
        .map(|[a, b]| (a - corners[0]).cross(b - corners[0]));
    fan.sum::<DVec3>().length() / 2.0
}

/// What the other planes leave of one plane's cut through a box.
fn section_area(
    (centre, reach): Block,
    transform: DAffine3,
    plane: &Section,
    others: &[Section],
) -> f64 {
    let (across, up) = plane.normal.any_orthonormal_pair();
    let middle = transform.translation - plane.normal * plane.height(transform.translation);
    let mut polygon = Polygon::default();
    polygon.corners.extend(
        [-across - up, across - up, across + up, up - across].map(|corner| middle + corner * 100.0),
    );
    polygon.clip(others);
    for normal in DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let on_face = transform.transform_point3(centre.as_dvec3() + normal * reach.as_dvec3());
        let normal = transform.matrix3.inverse().transpose() * normal;
        polygon.clip(&[Section {
            normal,
            distance: normal.dot(on_face),
        }]);
    }
    area(&polygon.corners)
}

#[test]
fn a_caps_area_is_that_of_the_true_section() {
    let mut rng = Rng::with_seed(15);
    let mut vector = || DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 2.0 - 1.0;
    // A solid with two cavities, one of which holds an island.
    let blocks = [
        (1.0, (Vec3::ZERO, Vec3::splat(2.0))),
        (-1.0, (Vec3::X * 0.75, Vec3::new(0.75, 1.5, 1.5))),
        (1.0, (Vec3::X * 0.75, Vec3::splat(0.5))),
        (-1.0, (Vec3::NEG_X, Vec3::splat(0.5))),
    ];
    let mut capped = 0;
    for round in 0..300 {
        let centre = DVec3::splat(if round % 4 == 0 { 1e6 } else { 0.0 });
        let scale = vector().abs() + 0.5;
        let scale = if round % 2 == 0 {
            scale
        } else {
            scale * DVec3::new(-1.0, 1.0, 1.0)
        };
        let transform = DAffine3::from_scale_rotation_translation(
            scale,
            DQuat::from_scaled_axis(vector() * 3.0),
            centre,
        );
        let plane = |_| {
            let normal = vector().normalize();
            Section {
                normal,
                distance: normal.dot(centre + vector()),
            }
        };
        let planes: Vec<_> = (0..=round % 3).map(plane).collect();
        let mut scene = Scene::new();
        let mesh = scene
            .add_mesh(Mesh::new(blocks.map(|(_, block)| faces(block)).into()))
            .unwrap();
        scene
            .add(Object::new(mesh).with_transform(transform))
            .unwrap();
        scene.set_sections(&planes).unwrap();
        scene.set_caps(true);
        let mut spatial = Spatial::default();
        spatial.update(&scene, &Changes::everything());

        let mut wanted = 0.0;
        for plane in &planes {
            let others: Vec<_> = planes
                .iter()
                .filter(|other| *other != plane)
                .copied()
                .collect();
            wanted += blocks
                .map(|(sign, block)| sign * section_area(block, transform, plane, &others))
                .iter()
                .sum::<f64>();
        }
        let caps = spatial.stale_caps(&scene, &Changes::everything());
        let mut found = 0.0;
        for cap in caps.iter().filter_map(|(_, cap)| cap.as_ref()) {
            let [primitive] = &cap.mesh.primitives[..] else {
                panic!("round {round} has an open cut");
            };
            let corners = |triangle: &[u32; 3]| {
                triangle.map(|vertex| primitive.positions[vertex as usize].as_dvec3())
            };
            found += primitive
                .indices
                .as_chunks()
                .0
                .iter()
                .map(|triangle| area(&corners(triangle)))
                .sum::<f64>();
            capped += 1;
        }
        assert!(
            (found - wanted).abs() < 1e-4,
            "round {round}: {found}, not {wanted}"
        );
    }
    assert!(capped > 250);
}
