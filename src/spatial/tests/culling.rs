//! Culling keeps all that can cover a pixel, and little else.

use glam::{DVec2, DVec3};

use super::reference::elements;
use super::world::{World, grid};
use crate::query::{Filter, Pixel, Rect};
use crate::scene::{Camera, Flock, HeightMap, Object, Start, Topology, View};
use crate::spatial::Candidate;

fn cull(world: &World, view: &View, area: Rect, filter: &Filter) -> Vec<Candidate> {
    let mut candidates = vec![Candidate {
        slot: u32::MAX,
        clusters: 0..1,
    }];
    world
        .spatial
        .cull(&world.scene, view, area, Some(filter), &mut candidates);
    candidates
}

#[test]
fn nothing_that_covers_a_pixel_is_dropped_even_after_edits() {
    let (mut surfaces, mut sprites) = (0, 0);
    for seed in 0..12 {
        let mut world = World::random(seed, 60);
        for _ in 0..8 {
            world.stir();
            let (view, filter) = (world.view([64, 48]), world.filter());
            let elements = elements(&world.scene, &filter);
            for reach in [0, 0, 0, 0, 0, 0, 0, 0, 3, 40] {
                let centre = Pixel::new(world.rng.i32(0..64), world.rng.i32(0..48));
                let area = Rect::around(centre, reach);
                let candidates = cull(&world, &view, area, &filter);
                let is_apart = |a: &Candidate, b: &Candidate| {
                    (a.slot, a.clusters.end) < (b.slot, b.clusters.start)
                };
                assert!(candidates.is_sorted_by(is_apart));
                assert!(
                    candidates
                        .iter()
                        .all(|kept| elements.iter().any(|element| element.slot == kept.slot))
                );

                // A corner pixel's centre, as far off as the rasteriser's snapping could ever make it seem.
                let (corner, off) = if world.rng.bool() {
                    (area.min(), -0.2)
                } else {
                    (area.max(), 0.2)
                };
                let sample = DVec2::new(corner.x.into(), corner.y.into()) + 0.5;
                let ray = view.ray_through(sample + off);
                let is_near = |point: &DVec3| {
                    view.project(*point)
                        .is_some_and(|at| at.abs_diff_eq(sample, 3.0))
                };
                for element in &elements {
                    let is_sprite = element.primitive.topology != Topology::Triangles;
                    if element.crossing(&ray).is_some()
                        || (is_sprite && element.corners.iter().any(is_near))
                    {
                        *if is_sprite {
                            &mut sprites
                        } else {
                            &mut surfaces
                        } += 1;
                        let holds = |c: &Candidate| {
                            c.slot == element.slot && c.clusters.contains(&element.cluster)
                        };
                        assert!(
                            candidates.iter().any(holds),
                            "seed {seed}: object {} is dropped",
                            element.id
                        );
                    }
                }
            }
        }
    }
    assert!(surfaces > 200 && sprites > 200, "{surfaces} and {sprites}");
}

#[test]
fn the_bounds_hold_every_object_at_any_time() {
    for seed in 0..6 {
        let mut world = World::random(seed, 8);
        for _ in 0..40 {
            world.stir();
            let lasting = |(_, object)| world.scene.lasting_bounds(object);
            assert!(
                world
                    .scene
                    .objects()
                    .map(lasting)
                    .all(|bounds| world.spatial.bounds().contains(&bounds))
            );
        }
    }
    assert!(World::random(0, 0).spatial.bounds().is_empty());
}

/// 100 by 100 tiles of 4 clusters each, seen from above with 8 pixels to a tile.
fn tiled_floor(corner: DVec3) -> (World, View) {
    let mut world = World::empty(0);
    let tile = world.scene.add_mesh(grid(11, |_, _| 0.0)).unwrap();
    for cell in 0..10_000 {
        world
            .scene
            .add(
                Object::new(tile)
                    .at(corner + DVec3::new((cell % 100).into(), 0.0, (cell / 100).into())),
            )
            .unwrap();
    }
    world.sync();
    let middle = corner + DVec3::new(50.0, 0.0, 50.0);
    (
        world,
        View::new(
            Camera::look_at(middle + DVec3::Y * 120.0, middle),
            [800, 800],
        )
        .unwrap(),
    )
}

#[test]
fn a_pixel_keeps_few_clusters_however_far_the_scene_is_from_the_origin() {
    for corner in [DVec3::ZERO, DVec3::splat(1e9)] {
        let (world, view) = tiled_floor(corner);
        let kept = |step: i32| {
            cull(
                &world,
                &view,
                Pixel::new(step * 7, 799 - step * 5).into(),
                &Filter::default(),
            )
        };
        let clusters: usize = (0..100)
            .flat_map(kept)
            .map(|candidate| candidate.clusters.len())
            .sum();
        assert!((100..200).contains(&clusters), "{clusters}");
    }
}

#[test]
fn agents_are_left_to_the_gpu() {
    let (mut world, view) = tiled_floor(DVec3::ZERO);
    let starts = vec![
        Start {
            position: glam::Vec2::ZERO,
            heading: 0.0
        };
        9999
    ];
    let ground = HeightMap {
        reach: 1.0,
        cells: 1,
        heights: vec![0.0; 4],
    };
    world.scene.flock = Some(Flock {
        first_slot: 1,
        objects_per_agent: 1,
        starts,
        ground,
        spacing: 1.0,
        speed: 1.0,
    });
    let everything = Rect::around(Pixel::new(400, 400), 500);
    assert_eq!(
        cull(&world, &view, everything, &Filter::default()),
        [Candidate {
            slot: 0,
            clusters: 0..4
        }]
    );
}
