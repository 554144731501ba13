//! Seeded random scenes, on which every query must agree with brute force.

mod caps;
mod casting;
mod culling;
mod proxies;
mod reference;
mod volumes;
mod world;

#[test]
fn queries_can_run_on_many_threads() {
    use rayon::prelude::*;

    // Large enough for the lazy build to be parallel itself, while every worker waits for it.
    let mut world = world::World::empty(0);
    let ground = world.scene.add_mesh(world::grid(80, |_, _| 0.0)).unwrap();
    world.scene.add(crate::scene::Object::new(ground)).unwrap();
    world.sync();
    let hits = |step: i32| {
        world.nearest(
            world::down_at(f64::from(step) / 1001.0, 0.5),
            crate::Method::Ray,
        )
    };
    assert_eq!((0..1000).into_par_iter().filter_map(hits).count(), 1000);
}
