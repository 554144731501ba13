//! Bores, walls, edges and sizes, from picks.

use std::f64::consts::TAU;

use vkpick::glam::{DAffine3, DVec3, Vec3};
use vkpick::measure::{self, Curve};
use vkpick::scene::{Camera, Object, Primitive, Scene, Section};
use vkpick::{Engine, Hit, ObjectId, Query, Snap};

use crate::scenes::{cube, hollow_cube, placed, quad};
use crate::support::*;

const SIDES: u32 = 24;

/// A closed tube along Z from -1 to 1, with radii 1 and 1.5, and a chamfer at the front of its bore.
fn tube() -> Primitive {
    let profile = [
        (1.0, -1.0),
        (1.5, -1.0),
        (1.5, 1.0),
        (1.1, 1.0),
        (1.0, 0.8),
        (1.0, 0.0),
    ];
    let mut tube = Primitive::default();
    let rings = profile.len() as u32;
    for (ring, (radius, z)) in (0..).zip(profile) {
        for side in 0..SIDES {
            let (sine, cosine) = (TAU * f64::from(side) / f64::from(SIDES)).sin_cos();
            tube.positions
                .push(Vec3::new(radius * cosine as f32, radius * sine as f32, z));
            let [a, b, c, d] = [(0, 0), (0, 1), (1, 1), (1, 0)]
                .map(|(up, on)| (ring + up) % rings * SIDES + (side + on) % SIDES);
            tube.indices.extend([a, b, c, a, c, d]);
        }
    }
    tube
}

struct Bench {
    engine: Engine,
    id: ObjectId,
    transform: DAffine3,
}

impl Bench {
    /// The part is turned, doubled and far from the origin, and is seen from a point in its own coordinates.
    fn new(primitive: Primitive, eye: [f64; 3]) -> Self {
        let transform = DAffine3::from_translation(DVec3::splat(5000.0))
            * DAffine3::from_axis_angle(DVec3::ONE.normalize(), 0.7)
            * DAffine3::from_scale(DVec3::splat(2.0));
        let mut scene = Scene::new();
        let mesh = scene.add_mesh(primitive).unwrap();
        let id = scene
            .add(Object::new(mesh).with_transform(transform))
            .unwrap();
        let mut engine = engine(
            scene,
            Camera::look_at(
                transform.transform_point3(eye.into()),
                transform.translation,
            ),
        );
        engine.set_size([400, 400]).unwrap();
        Self {
            engine,
            id,
            transform,
        }
    }

    fn hit(&mut self, point: [f64; 3], snaps: &[Snap]) -> Hit {
        let at = self
            .engine
            .view()
            .project(self.transform.transform_point3(point.into()))
            .unwrap();
        let query = Query::pixel((at.x as i32, at.y as i32)).snap(snaps, 5.0);
        self.engine.pick(&query).unwrap().hits.remove(0)
    }
}

#[track_caller]
fn assert_near(found: f64, wanted: f64) {
    assert!((found - wanted).abs() < 1e-4, "{found} is not {wanted}");
}

#[test]
fn one_click_gives_a_bore_a_wall_or_a_circle() {
    let mut bench = Bench::new(tube(), [3.0, 0.4, 6.0]);
    let inside = bench.hit([-1.0, 0.1, 0.6], &[]);
    let outside = bench.hit([1.49, 0.1, 0.0], &[]);
    let end = bench.hit([0.1, 1.3, 1.0], &[]);
    let rim = bench.hit([0.15, 1.48, 1.0], &[Snap::Edge]);
    let caster = bench.engine.ray_caster().unwrap();

    let bore = caster.bore(&inside).unwrap();
    assert_near(bore.radius, 2.0);
    assert_near(bore.axis.cross(bench.transform.z_axis).length(), 0.0);
    assert_near((bore.centre - inside.position).dot(bore.axis), 0.0);
    assert_near(caster.bore(&outside).unwrap().radius, 3.0);
    assert_eq!(caster.bore(&end), None);

    let thickness = |hit| caster.wall(hit).map(|[a, b]| a.distance(b)).unwrap();
    assert_near(thickness(&outside), (TAU / 2.0 / f64::from(SIDES)).cos());
    assert_near(thickness(&end), 4.0);

    let Some(Curve::Round(circle)) = caster.curve(&rim) else {
        panic!("{:?}", caster.curve(&rim));
    };
    assert_near(circle.radius, 3.0);
    assert_near(
        circle
            .centre
            .distance(bench.transform.transform_point3(DVec3::Z)),
        0.0,
    );
    hand_on(bench.engine);
}

#[test]
fn a_cut_wall_is_measured_across_and_a_box_is_not_round() {
    let mut bench = Bench::new(hollow_cube(0.75), [0.5, 0.3, 5.0]);
    let edge = bench.hit([1.0, 0.2, 1.0], &[Snap::Edge]);
    let face = bench.hit([0.3, 0.2, 1.0], &[]);
    let normal = bench.transform.z_axis;
    let scene = bench.engine.scene_mut();
    scene
        .set_sections(&[Section {
            normal,
            distance: normal.dot(bench.transform.translation),
        }])
        .unwrap();
    scene.set_caps(true);
    let cut = bench.hit([0.9, 0.2, 0.0], &[]);
    let border = bench.hit([1.0, 0.2, 0.0], &[Snap::Edge]);
    assert!(cut.cap && border.cap);

    let caster = bench.engine.ray_caster().unwrap();
    let [a, b] = caster.wall(&cut).unwrap();
    assert_near(a.distance(b), 0.5);
    assert_eq!(caster.bore(&face), None);
    for hit in [edge, border] {
        let Some(Curve::Straight([a, b])) = caster.curve(&hit) else {
            panic!("{:?}", caster.curve(&hit));
        };
        assert_near(a.distance(b), 4.0);
    }
    let size = measure::size(caster.scene(), bench.id).unwrap();
    assert_near(size.area, 96.0 + 54.0);
    assert_near(size.volume.unwrap(), 64.0 - 27.0);
    assert!(size.is_closed);
    hand_on(bench.engine);
}

#[test]
fn a_sheet_has_no_volume_and_a_cracked_solid_about_its_own() {
    let mut cracked = cube();
    cracked
        .positions
        .push(cracked.positions[cracked.indices[0] as usize] + 1e-4);
    cracked.indices[0] = 8;
    let mut scene = Scene::new();
    let [sheet, cracked] = [quad(), cracked].map(|primitive| {
        let mesh = scene.add_mesh(primitive).unwrap();
        let id = scene.add(placed(mesh, [9.0; 3], -1.0)).unwrap();
        measure::size(&scene, id).unwrap()
    });
    assert_eq!(
        (sheet.area, sheet.volume, sheet.is_closed, cracked.is_closed),
        (4.0, None, false, false)
    );
    assert!((cracked.volume.unwrap() - 8.0).abs() < 1e-3);
}
