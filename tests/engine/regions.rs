//! Stacks, radii and regions, against the mask and against brute force.

use fastrand::Rng;
use vkpick::glam::{DVec2, DVec3};
use vkpick::scene::{Camera, Object, Picking, Projection, Scene, Section};
use vkpick::{Engine, Error, Highlight, Method, Pixel, Query, Rect, Region, pick};

use crate::scenes::{self, Contents, placed, quad};
use crate::support::*;

fn random_region(rng: &mut Rng, kind: usize) -> Region {
    let mut point = || DVec2::new(rng.f64() * 84.0 - 10.0, rng.f64() * 68.0 - 10.0);
    match kind % 3 {
        0 => Rect::new(
            <(i32, i32)>::from(point().as_ivec2()),
            <(i32, i32)>::from(point().as_ivec2()),
        )
        .into(),
        1 => Region::Circle {
            centre: point(),
            radius: point().x.abs() / 2.0,
        },
        _ => Region::Lasso((0..6).map(|_| point()).collect()),
    }
}

fn holds(region: &Region, pixel: Pixel) -> bool {
    let p = DVec2::new(pixel.x.into(), pixel.y.into());
    match region {
        Region::Rect(rect) => rect.contains(pixel),
        Region::Circle { centre, radius } => centre.distance(p) <= *radius,
        Region::Lasso(points) => {
            let edges = points.iter().zip(points.iter().cycle().skip(1));
            edges
                .filter(|(a, b)| {
                    (a.y > p.y) != (b.y > p.y)
                        && p.x < a.x + (p.y - a.y) / (b.y - a.y) * (b.x - a.x)
                })
                .count()
                % 2
                == 1
        }
        _ => unreachable!(),
    }
}

#[test]
fn visible_regions_and_radii_are_what_the_mask_says() {
    let (mut engine, mut rng) = (
        engine(
            scenes::random(21, Contents::Everything, DVec3::ZERO),
            front(),
        ),
        Rng::with_seed(3),
    );
    let mask: Vec<_> = pixels(&engine)
        .into_iter()
        .zip(engine.ids().unwrap())
        .collect();
    let mut found = 0;
    for round in 0..36 {
        // Without a change, every query would just read the image that made the mask.
        engine
            .scene_mut()
            .set_min_alpha(0.01 + round as f32 * 1e-4)
            .unwrap();
        let method = [Method::Ssbo, Method::Mrt, Method::SsboFull, Method::Color][round % 4];
        let region = random_region(&mut rng, round);
        let wanted = distinct(
            mask.iter()
                .filter(|(pixel, _)| holds(&region, *pixel))
                .map(|(_, id)| *id),
        );
        assert_eq!(
            numbers(
                &engine
                    .pick(&Query::region(region).method(method))
                    .unwrap()
                    .objects
            ),
            wanted
        );
        found += wanted.len();

        let (at, radius) = (
            Pixel::new(rng.i32(-3..67), rng.i32(-3..51)),
            f64::from(rng.u32(..7)),
        );
        let gap =
            |pixel: Pixel| f64::from((pixel.x - at.x).pow(2) + (pixel.y - at.y).pow(2)).sqrt();
        let hits = engine
            .pick(&Query::pixel(at).radius(radius).method(method))
            .unwrap()
            .hits;
        let nearby = || mask.iter().filter(|(pixel, _)| gap(*pixel) <= radius);
        assert_eq!(hits.len(), distinct(nearby().map(|(_, id)| *id)).len());
        for hit in &hits {
            let closest = nearby()
                .filter(|(_, id)| *id == hit.id.get())
                .map(|(pixel, _)| gap(*pixel))
                .reduce(f64::min);
            assert_eq!(hit.pixel_distance, closest);
        }
        assert!(hits.is_sorted_by_key(|hit| (hit.pixel_distance, hit.distance)));
    }
    assert!(found > 200);
    hand_on(engine);
}

#[test]
fn the_stack_under_a_pixel_is_what_the_cpu_finds_away_from_edges() {
    let mut engine = engine(scenes::random(22, Contents::Surfaces, DVec3::ZERO), front());
    let gpu = pick_everywhere(&mut engine, Query::all);
    // A pixel is away from edges if rays a hundredth of a pixel to each side find one stack.
    let camera = *engine.view().camera();
    let focal = DVec2::splat(24.0 / 22.5_f64.to_radians().tan());
    let cpu = [(-0.01, -0.01), (0.01, -0.01), (-0.01, 0.01), (0.01, 0.01)].map(|shift| {
        let mut shifted = camera;
        shifted.projection = Projection::Intrinsics {
            focal,
            centre: DVec2::new(31.5, 23.5) + DVec2::from(shift),
        };
        engine.set_camera(shifted).unwrap();
        pick_everywhere(&mut engine, |query| query.all().method(Method::Ray))
    });
    let clear: Vec<_> = (0..gpu.len())
        .filter(|&index| {
            cpu.iter()
                .all(|rays| rays[index].objects == cpu[0][index].objects)
        })
        .collect();
    assert!(
        clear
            .iter()
            .filter(|&&index| gpu[index].hits.len() > 2)
            .count()
            > 100
    );
    clear
        .into_iter()
        .for_each(|index| assert_eq!(gpu[index].objects, cpu[0][index].objects));
    hand_on(engine);
}

#[test]
fn thousands_of_layers_lose_nothing() {
    let (mut scene, mut heights) = (Scene::new(), (0..120_000).collect::<Vec<u32>>());
    Rng::with_seed(5).shuffle(&mut heights);
    let mesh = scene.add_mesh(quad()).unwrap();
    let mut layers: Vec<_> = heights
        .iter()
        .map(|&h| {
            (
                h,
                scene
                    .add(Object::new(mesh).at([0.0, 0.0, f64::from(h) * 5e-5]))
                    .unwrap(),
            )
        })
        .collect();
    layers.sort_by(|a, b| b.cmp(a));
    let mut engine = engine(scene, front());
    let query = Query::pixel((33, 25)).method(Method::SsboFull);
    assert!(
        engine
            .pick(&query.clone().all())
            .unwrap()
            .objects
            .iter()
            .eq(layers.iter().map(|(_, id)| id))
    );
    assert_eq!(engine.pick(&query).unwrap().objects, [layers[0].1]);

    let ticket = engine.request(&query.all(), Highlight::None).unwrap();
    assert!(matches!(
        engine.wait(ticket),
        Err(Error::Pick(pick::Error::Overflow { needed: 120_000 }))
    ));
    hand_on(engine);
}

/// Clips a polygon to the positive side of a function that is linear along its edges.
fn clipped(polygon: Vec<DVec3>, side: impl Fn(DVec3) -> f64) -> Vec<DVec3> {
    let edges = polygon.iter().zip(polygon.iter().cycle().skip(1));
    let kept = edges.flat_map(|(&a, &b)| {
        let crossing =
            ((side(a) < 0.0) != (side(b) < 0.0)).then(|| a.lerp(b, side(a) / (side(a) - side(b))));
        [(side(a) >= 0.0).then_some(a), crossing]
    });
    kept.flatten().collect()
}

/// Whether an object touches the region's squares, and whether it leaves them, with each square grown by `margin`.
fn brute_force(engine: &Engine, object: &Object, region: &Region, margin: f64) -> (bool, bool) {
    let (scene, view) = (engine.scene(), engine.view());
    let (eye, back) = (view.camera().eye, view.camera().axes()[2]);
    let primitive = &scene.mesh(object.mesh).unwrap().primitives[0];
    let (mut touches, mut leaves) = (false, false);
    for corners in primitive.indices.chunks(3) {
        let mut polygon: Vec<_> = corners
            .iter()
            .map(|&i| {
                object
                    .transform
                    .transform_point3(primitive.positions[i as usize].into())
            })
            .collect();
        let sight = if matches!(view.camera().projection, Projection::Orthographic { .. }) {
            back
        } else {
            eye - polygon[0]
        };
        let facing = (polygon[1] - polygon[0])
            .cross(polygon[2] - polygon[0])
            .dot(sight)
            * object.transform.matrix3.determinant();
        // Which way a sliver at a pole faces is a matter of rounding.
        let sliver = (polygon[1] - polygon[0])
            .cross(polygon[2] - polygon[0])
            .length()
            < 1e-6;
        if !scene.material(primitive.material).unwrap().double_sided
            && if sliver { margin < 0.0 } else { facing <= 0.0 }
        {
            continue;
        }
        for section in scene.sections() {
            polygon = clipped(polygon, |p| section.distance - section.normal.dot(p));
        }
        leaves |= polygon.iter().any(|&p| (eye - p).dot(back) < 1e-9);
        let in_front = clipped(polygon, |p| (eye - p).dot(back) - 1e-9);
        let flat: Vec<_> = in_front
            .into_iter()
            .map(|p| view.project(p).unwrap().extend(0.0))
            .collect();
        let bounds = vkpick::scene::Bounds::of(flat.iter().copied());
        let corner = |p: DVec3| {
            (
                p.x.clamp(-2.0, 65.0).floor() as i32,
                p.y.clamp(-2.0, 49.0).floor() as i32,
            )
        };
        leaves |= flat
            .iter()
            .any(|p| p.x < -1.0 || p.y < -1.0 || p.x > 65.0 || p.y > 49.0);
        for pixel in Rect::new(corner(bounds.min - 0.1), corner(bounds.max + 0.1))
            .pixels()
            .filter(|_| !flat.is_empty())
        {
            let (x, y) = (f64::from(pixel.x), f64::from(pixel.y));
            let columns = clipped(clipped(flat.clone(), |p| p.x - x + margin), |p| {
                x + 1.0 + margin - p.x
            });
            if !clipped(clipped(columns, |p| p.y - y + margin), |p| {
                y + 1.0 + margin - p.y
            })
            .is_empty()
            {
                *if view.rect().contains(pixel) && holds(region, pixel) {
                    &mut touches
                } else {
                    &mut leaves
                } = true;
            }
        }
    }
    (touches, leaves)
}

#[test]
fn through_and_enclosed_equal_brute_force_away_from_edges() {
    let (mut engine, mut rng) = (
        engine(scenes::random(23, Contents::Solids, DVec3::ZERO), front()),
        Rng::with_seed(6),
    );
    let (inside, mut orthographic) = (
        Camera::look_at([0.2, 0.1, 2.0], [0.0; 3]),
        Camera::look_at([2.0, 1.0, 3.0], [0.0; 3]),
    );
    orthographic.projection = Projection::Orthographic { height: 12.0 };
    let (mut touching, mut enclosed, mut hidden) = (0, 0, 0);
    for round in 0..18 {
        engine
            .set_camera(
                [
                    Camera::look_at([0.0, 0.0, 16.0], [0.0; 3]),
                    inside,
                    orthographic,
                ][round / 6],
            )
            .unwrap();
        let sections = [Section {
            normal: DVec3::new(1.0, 0.5, 0.2),
            distance: 1.0,
        }];
        engine
            .scene_mut()
            .set_sections(&sections[..round % 2])
            .unwrap();
        let region = random_region(&mut rng, round);
        let query = Query::region(region.clone());
        let queries = [
            query.clone(),
            query.clone().enclosed(),
            query.clone().through(),
            query.through().enclosed(),
        ];
        let [visible, visible_within, through, within] =
            queries.map(|query| engine.pick(&query).unwrap().objects);
        assert_eq!(
            visible_within,
            visible
                .iter()
                .copied()
                .filter(|id| within.contains(id))
                .collect::<Vec<_>>()
        );
        for (id, object) in engine.scene().objects() {
            let [(touches, leaves), generous] =
                [-0.002, 0.002].map(|margin| brute_force(&engine, object, &region, margin));
            if (touches, leaves) == generous {
                assert_eq!(
                    (through.contains(&id), within.contains(&id)),
                    (touches, touches && !leaves),
                    "{id} in round {round}, {region:?}"
                );
            }
        }
        (touching, enclosed, hidden) = (
            touching + through.len(),
            enclosed + within.len(),
            hidden + through.len() - visible.len(),
        );
    }
    assert!(
        touching > 150 && enclosed > 20 && hidden > 20,
        "{touching} {enclosed} {hidden}"
    );
    hand_on(engine);
}

#[test]
fn every_method_obeys_visibility_blockers_layers_and_exclusions() {
    let mut scene = Scene::new();
    let mesh = scene.add_mesh(quad()).unwrap();
    let [first, second, third] =
        [2.0, 1.0, 0.0].map(|z| scene.add(placed(mesh, [0.0, 0.0, z], 2.0)).unwrap());
    let mut engine = engine(scene, front());
    let expect =
        |engine: &mut Engine, filter: &dyn Fn(Query) -> Query, stack: &[vkpick::ObjectId]| {
            let (pixel, region, nearest) = (
                Query::pixel((34, 25)),
                Query::region(Rect::new((30, 20), (35, 25))),
                &stack[..stack.len().min(1)],
            );
            for method in [
                Method::Ssbo,
                Method::SsboFull,
                Method::Mrt,
                Method::Color,
                Method::Ray,
                Method::Box,
            ] {
                for query in [pixel.clone(), pixel.clone().radius(2.0), region.clone()] {
                    assert_eq!(
                        engine.pick(&filter(query.method(method))).unwrap().objects,
                        nearest,
                        "{method}"
                    );
                }
            }
            assert_eq!(engine.pick(&filter(pixel.all())).unwrap().objects, stack);
        };
    expect(&mut engine, &|query| query, &[first, second, third]);
    expect(
        &mut engine,
        &|query| query.exclude([second, first]),
        &[third],
    );

    engine
        .scene_mut()
        .update(second, |object| {
            (object.layers, object.hovering) = (4, Picking::Blocks)
        })
        .unwrap();
    expect(&mut engine, &|query| query.layers(6), &[second]);
    expect(&mut engine, &Query::hover, &[first]);
    expect(&mut engine, &|query| query.hover().exclude([first]), &[]);

    let picture = engine.render().unwrap();
    engine
        .scene_mut()
        .update(first, |object| object.picking = Picking::PassThrough)
        .unwrap();
    assert!(engine.render().unwrap() == picture);
    expect(&mut engine, &|query| query, &[second, third]);
    assert_eq!(distinct(assert_exact(&mut engine, 1)), [second.get()]);

    engine
        .scene_mut()
        .update(second, |object| object.visible = false)
        .unwrap();
    expect(&mut engine, &|query| query, &[third]);
    assert_eq!(
        engine
            .pick(&Query::region(engine.view().rect()).through())
            .unwrap()
            .objects,
        [third]
    );
    hand_on(engine);
}

#[test]
fn colour_keys_can_be_coarse_or_go_by_the_majority() {
    let mut scene = Scene::new();
    let mesh = scene.add_mesh(quad()).unwrap();
    let wall = scene.add(placed(mesh, [0.0; 3], 9.0)).unwrap();
    let mut engine = engine(scene, front());
    let ray = engine.view().ray((20, 20));
    let dot = engine
        .scene_mut()
        .add(placed(
            mesh,
            (ray.origin + ray.direction * 9.0).into(),
            0.03,
        ))
        .unwrap();
    let query = Query::pixel((20, 20)).method(Method::Color);
    assert_eq!(engine.pick(&query).unwrap().objects, [dot]);
    for query in [query.clone().dominant(2), query.scale(0.25)] {
        let hit = engine.pick(&query).unwrap().hits.remove(0);
        assert!(hit.id == wall && hit.position.z.abs() < 1e-4, "{hit:?}");
    }
    hand_on(engine);
}
