//! Volume queries go by the geometry, not by its bounds.

use std::collections::BTreeSet;

use glam::{DVec2, DVec3, Vec3};

use super::reference::elements;
use super::world::World;
use crate::query::{Filter, Rect};
use crate::scene::{Bounds, Object, Primitive, Section};
use crate::spatial::Volume;
use crate::spatial::volume::{Convex, Polygon};

#[test]
fn volumes_equal_brute_force() {
    let (mut touched, mut enclosed) = (0, 0);
    for seed in 0..8 {
        let mut world = World::random(seed, 60);
        for round in 0..12 {
            world.stir();
            let (centre, radius, filter) =
                (world.point(), 0.5 + world.rng.f64() * 3.0, world.filter());
            let (view, bounds) = (
                world.view([64, 48]),
                Bounds::of([centre, world.point()]).grown(1.0),
            );
            let in_area = |at: DVec2| {
                at.cmpge(DVec2::new(10.0, 5.0)).all() && at.cmple(DVec2::new(41.0, 31.0)).all()
            };
            let (volume, holds): (_, &dyn Fn(&DVec3) -> bool) = match round % 3 {
                0 => (Volume::Sphere { centre, radius }, &|p| {
                    p.distance(centre) <= radius
                }),
                1 => (Volume::Box(bounds), &|p| bounds.contains(&Bounds::of([*p]))),
                _ => (Volume::frustum(&view, Rect::new((10, 5), (40, 30))), &|p| {
                    view.project(*p).is_some_and(in_area)
                }),
            };
            let (mut touching, mut leaving, mut polygon) =
                (BTreeSet::new(), BTreeSet::new(), Polygon::default());
            let convex = Convex::from(&volume);
            for element in elements(&world.scene, &filter)
                .into_iter()
                .filter(|element| !element.blocks)
            {
                polygon.corners = element.corners;
                if polygon.clip(world.scene.sections()) {
                    leaving.extend((!polygon.corners.iter().all(holds)).then_some(element.id));
                    touching.extend(
                        (polygon.corners.iter().any(holds) || convex.touches(&mut polygon))
                            .then_some(element.id),
                    );
                }
            }
            let found = |wholly| {
                world
                    .spatial
                    .objects_in(&world.scene, &volume, wholly, &filter)
            };
            assert!(found(false).iter().eq(&touching), "seed {seed}: {volume:?}");
            assert!(
                found(true).iter().eq(touching.difference(&leaving)),
                "seed {seed}: {volume:?}"
            );
            (touched, enclosed) = (touched + touching.len(), enclosed + found(true).len());
        }
    }
    assert!(
        enclosed > 100 && touched > enclosed + 200,
        "{touched} and {enclosed}"
    );
}

#[test]
fn a_small_volume_meets_a_large_triangle_only_where_it_is() {
    let mut world = World::empty(0);
    let triangle = Primitive::triangles(
        vec![Vec3::ZERO, Vec3::X * 10.0, Vec3::Y * 10.0],
        vec![0, 1, 2],
    );
    let mesh = world.scene.add_mesh(triangle).unwrap();
    world.scene.add(Object::new(mesh)).unwrap();
    world.sync();
    let finds = |world: &World, centre: [f64; 3]| {
        let centre = DVec3::from(centre);
        let volumes = [
            Volume::Sphere {
                centre,
                radius: 1.0,
            },
            Volume::Box(Bounds::of([centre]).grown(1.0)),
        ];
        volumes.map(|volume| {
            !world
                .spatial
                .objects_in(&world.scene, &volume, false, &Filter::default())
                .is_empty()
        })
    };
    assert_eq!(finds(&world, [3.0, 3.0, 0.9]), [true; 2]);
    assert_eq!(finds(&world, [3.0, 3.0, 1.1]), [false; 2]);
    assert_eq!(finds(&world, [5.6, 5.6, 0.0]), [true; 2]);
    assert_eq!(finds(&world, [5.9, 5.9, 0.0]), [false, true]);
    assert_eq!(finds(&world, [8.0, 8.0, 0.0]), [false; 2]);
    assert!(!finds(&world, [f64::NAN, 3.0, 0.0])[0]);

    world
        .scene
        .set_sections(&[Section {
            normal: DVec3::X,
            distance: 1.5,
        }])
        .unwrap();
    assert_eq!(finds(&world, [3.0, 3.0, 0.0]), [false; 2]);
    let strip = Volume::Box(Bounds::of([DVec3::splat(-1.0), DVec3::new(2.0, 11.0, 1.0)]));
    assert_eq!(
        world
            .spatial
            .objects_in(&world.scene, &strip, true, &Filter::default())
            .len(),
        1
    );
}
