//! Picks below the object: elements, vertices and edges.

use std::collections::BTreeSet;

use fastrand::Rng;
use vkpick::glam::{DAffine3, DVec2, DVec3, Vec3};
use vkpick::scene::{Camera, Object, Primitive, Projection, Scene, Section, Topology};
use vkpick::{
    Answer, Engine, Highlight, Level, Method, ObjectId, Patch, Pixel, Query, Rect, Region,
    SelectMode, Snap,
};

use crate::brute::Brute;
use crate::scenes::{self, Contents, cube, placed, quad};
use crate::support::*;

/// Cubes, sheets and coarse balls that cut through each other. Every other seed has parallel rays, and some a section.
fn stage(seed: u64) -> (Engine, Brute) {
    let mut rng = Rng::with_seed(seed);
    let mut scene = Scene::new();
    let two_sided = scenes::material(&mut scene, |material| material.double_sided = true);
    // Its poles are left out, where the triangles have no area.
    let mut ball = scenes::ball(12);
    ball.indices = ball.indices[72..ball.indices.len() - 72].to_vec();
    let meshes = [cube(), cube().with_material(two_sided), quad(), ball]
        .map(|primitive| scene.add_mesh(primitive).unwrap());
    for number in 0..24 {
        let transform = scenes::random_transform(&mut rng, DVec3::ZERO);
        scene
            .add(Object::new(meshes[number % 4]).with_transform(transform))
            .unwrap();
    }
    if seed % 3 == 2 {
        scene
            .set_sections(&[Section {
                normal: DVec3::new(0.2, 0.1, 1.0),
                distance: 1.0,
            }])
            .unwrap();
    }
    let mut camera = front();
    if seed % 2 == 1 {
        camera.projection = Projection::Orthographic { height: 9.0 };
    }
    let engine = engine(scene, camera);
    let brute = Brute::new(engine.scene(), *engine.view());
    (engine, brute)
}

fn centre_of(pixel: Pixel) -> DVec2 {
    DVec2::new(pixel.x.into(), pixel.y.into()) + 0.5
}

fn random_regions(rng: &mut Rng) -> [Region; 4] {
    let mut point = || DVec2::new(rng.f64() * 50.0 + 7.0, rng.f64() * 40.0 + 4.0);
    let lasso = Region::Lasso((0..6).map(|_| point()).collect());
    let circle = Region::Circle {
        centre: point(),
        radius: 14.0,
    };
    let inside = (0..SIZE[0] * SIZE[1]).map(|place| (place % 64 / 9 + place / 64 / 7) % 2 == 0);
    let mask = Region::Mask {
        size: SIZE,
        inside: inside.collect(),
    };
    [Rect::new((14, 9), (45, 70)).into(), circle, lasso, mask]
}

fn holds(region: &Region, pixel: Pixel) -> bool {
    let point = centre_of(pixel) - 0.5;
    match region {
        Region::Rect(rect) => rect.contains(pixel),
        Region::Circle { centre, radius } => centre.distance(point) <= *radius,
        Region::Mask { inside, .. } => inside[(pixel.y * 64 + pixel.x) as usize],
        Region::Lasso(points) => {
            let edges = points.iter().zip(points.iter().cycle().skip(1));
            let crossed = edges.filter(|(a, b)| (a.y > point.y) != (b.y > point.y));
            crossed
                .filter(|(a, b)| a.x + (point.y - a.y) * (b.x - a.x) / (b.y - a.y) <= point.x)
                .count()
                % 2
                == 1
        }
        _ => unreachable!(),
    }
}

fn elements_of(engine: &Engine, answer: &Answer) -> BTreeSet<(ObjectId, u32)> {
    let numbers = engine.scene().numbers(&answer.elements);
    numbers
        .iter()
        .flat_map(|of| of.elements.iter().map(|&element| (of.id, element)))
        .collect()
}

/// Whether a triangle on screen overlaps a pixel's square: no edge of either separates them.
fn overlaps(corners: [DVec2; 3], pixel: Pixel) -> bool {
    let [a, b, c] = corners;
    [
        DVec2::X,
        DVec2::Y,
        (b - a).perp(),
        (c - b).perp(),
        (a - c).perp(),
    ]
    .into_iter()
    .all(|axis| {
        let along = corners.map(|corner| (corner - centre_of(pixel)).dot(axis));
        let reach = axis.abs().element_sum() / 2.0;
        along.iter().any(|&value| value <= reach) && along.iter().any(|&value| value >= -reach)
    })
}

#[test]
fn a_regions_elements_are_those_that_brute_force_finds() {
    for seed in 0..2 {
        let (mut engine, brute) = stage(seed);
        for region in random_regions(&mut Rng::with_seed(seed)) {
            let (inside, outside): (Vec<_>, Vec<_>) = pixels(&engine)
                .into_iter()
                .partition(|&pixel| holds(&region, pixel));
            let query = Query::region(region).level(Level::Element);
            let mut through = BTreeSet::new();
            let mut enclosed = BTreeSet::new();
            for triangle in brute.triangles.iter().filter(|triangle| triangle.is_shown) {
                let corners = triangle
                    .corners
                    .map(|corner| brute.view.project(corner).unwrap());
                if inside.iter().any(|&pixel| overlaps(corners, pixel)) {
                    through.insert((triangle.id, triangle.number));
                    let is_in_image = triangle
                        .corners
                        .iter()
                        .all(|&corner| brute.project(corner).is_some());
                    if is_in_image && !outside.iter().any(|&pixel| overlaps(corners, pixel)) {
                        enclosed.insert((triangle.id, triangle.number));
                    }
                }
            }
            for method in [Method::Ssbo, Method::Ray] {
                let picks: Vec<_> = inside
                    .iter()
                    .map(|&pixel| Query::pixel(pixel).method(method))
                    .collect();
                let hits = engine
                    .pick_many(&picks)
                    .unwrap()
                    .into_iter()
                    .flat_map(|answer| answer.hits);
                let visible: BTreeSet<_> = hits.map(|hit| (hit.id, hit.element.unwrap())).collect();
                assert!(visible.len() > 5 && through.len() > visible.len());
                let query = query.clone().method(method);
                for (query, wanted) in [
                    (query.clone(), &visible),
                    (query.clone().through(), &through),
                    (query.clone().through().enclosed(), &enclosed),
                    (query.enclosed(), &(&visible & &enclosed)),
                ] {
                    let answer = engine.pick(&query).unwrap();
                    assert_eq!(elements_of(&engine, &answer), *wanted, "{query:?}");
                    assert!(answer.elements.objects().eq(answer.objects));
                }
            }
        }
        hand_on(engine);
    }
}

#[test]
fn a_regions_vertices_and_edges_are_those_that_brute_force_finds() {
    for seed in 0..3 {
        let (mut engine, brute) = stage(seed);
        let [_, _, _, region] = random_regions(&mut Rng::with_seed(seed));
        let is_in = |point| {
            !brute.is_cut(point)
                && brute
                    .project(point)
                    .is_some_and(|at| holds(&region, Pixel::new(at.x as i32, at.y as i32)))
        };
        for through in [false, true] {
            let (mut vertices, mut edges) = (BTreeSet::new(), BTreeSet::new());
            let passes = |point| is_in(point) && (through || brute.is_visible(point));
            for triangle in brute
                .triangles
                .iter()
                .filter(|triangle| through || triangle.is_shown)
            {
                for corner in (0..3).filter(|&corner| passes(triangle.corners[corner])) {
                    let [a, b] = [corner, (corner + 1) % 3].map(|corner| triangle.vertices[corner]);
                    let ends = [corner, (corner + 1) % 3].map(|corner| triangle.corners[corner]);
                    vertices.insert((triangle.id, a));
                    if passes(ends[1])
                        && brute.is_sharp(triangle, ends)
                        && (through || brute.is_visible(ends[0].midpoint(ends[1])))
                    {
                        edges.insert((triangle.id, [a.min(b), a.max(b)]));
                    }
                }
            }
            let mut find = |level| {
                let query = Query::region(region.clone()).level(level);
                let answer = engine
                    .pick(&if through { query.through() } else { query })
                    .unwrap();
                engine.scene().numbers(&answer.elements)
            };
            let found = find(Level::Vertex)
                .into_iter()
                .flat_map(|of| of.vertices.into_iter().map(move |vertex| (of.id, vertex)));
            assert_eq!(found.collect::<BTreeSet<_>>(), vertices);
            let found = find(Level::Edge)
                .into_iter()
                .flat_map(|of| of.edges.into_iter().map(move |edge| (of.id, edge)));
            assert_eq!(found.collect::<BTreeSet<_>>(), edges);
            assert!(vertices.len() > 30 && edges.len() > 10);
        }
        hand_on(engine);
    }
}

#[test]
fn snaps_equal_brute_force() {
    const WITHIN: f64 = 4.0;
    const SAMPLES_PER_PIXEL: f64 = 20.0;
    let mut snapped = [0; 3];
    for seed in 0..6 {
        let (mut engine, brute) = stage(seed);
        let shown = || brute.triangles.iter().filter(|triangle| triangle.is_shown);
        let vertices: Vec<_> = shown().flat_map(|triangle| triangle.corners).collect();
        let mut segments = Vec::new();
        for triangle in shown() {
            let edges = [0, 1, 2]
                .map(|corner| [corner, (corner + 1) % 3].map(|corner| triangle.corners[corner]));
            segments.extend(
                edges
                    .into_iter()
                    .filter(|&ends| brute.is_sharp(triangle, ends)),
            );
            for section in engine.scene().sections() {
                let height = |point: DVec3| section.normal.dot(point) - section.distance;
                let crossed = edges
                    .into_iter()
                    .filter(|&[a, b]| height(a) * height(b) < 0.0);
                let ends: Vec<_> = crossed
                    .map(|[a, b]| a.lerp(b, height(a) / (height(a) - height(b))))
                    .collect();
                segments.extend(<[DVec3; 2]>::try_from(ends).ok());
            }
        }
        let mut on_edges = Vec::new();
        for [a, b] in segments {
            let pixels = brute
                .view
                .project(a)
                .unwrap()
                .distance(brute.view.project(b).unwrap());
            let steps = (pixels * SAMPLES_PER_PIXEL) as u32 + 1;
            on_edges.extend((0..=steps).map(|step| a.lerp(b, f64::from(step) / f64::from(steps))));
        }

        for pixel in pixels(&engine).into_iter().step_by(41) {
            let distance = |point| {
                brute
                    .project(point)
                    .map_or(f64::INFINITY, |at| at.distance(centre_of(pixel)))
            };
            for (kind, points, tolerance) in [
                (Snap::Vertex, &vertices, 1e-9),
                (Snap::Edge, &on_edges, 2.0 / SAMPLES_PER_PIXEL),
            ] {
                let mut near: Vec<_> = points
                    .iter()
                    .copied()
                    .filter(|&point| distance(point) <= WITHIN)
                    .collect();
                near.sort_by(|&a, &b| distance(a).total_cmp(&distance(b)));
                let wanted = near
                    .into_iter()
                    .find(|&point| brute.is_visible(point))
                    .map(distance);

                let query = Query::pixel(pixel).snap(&[kind], WITHIN);
                let answer = engine.pick(&query).unwrap();
                let what =
                    format!("seed {seed}, {kind:?} at {pixel:?}: {answer:?}, not {wanted:?}");
                let Some(hit) = answer.hit().filter(|hit| hit.snap.is_some()) else {
                    assert_eq!(wanted, None, "{what}");
                    assert_eq!(answer, engine.pick(&Query::pixel(pixel)).unwrap());
                    snapped[2] += 1;
                    continue;
                };
                snapped[usize::from(kind == Snap::Edge)] += 1;
                // Sampling can miss a short visible piece of an edge, so the snap may be the closer one.
                assert!(
                    distance(hit.position) <= wanted.unwrap_or(WITHIN) + 1e-6,
                    "{what}"
                );
                assert!(
                    points
                        .iter()
                        .any(|point| point.distance(hit.position) <= tolerance),
                    "{what}"
                );

                assert!(
                    kind == Snap::Edge || brute.is_visible(hit.position),
                    "{what}"
                );
                assert!(
                    !brute.is_cut(hit.position) && hit.snap == Some(kind),
                    "{what}"
                );

                if kind == Snap::Edge
                    && wanted.is_none_or(|wanted| distance(hit.position) < wanted - tolerance)
                {
                    assert!(brute.is_visible(hit.position), "{what}");
                }
                assert_eq!(engine.pick(&query.method(Method::Ray)).unwrap(), answer);
            }
        }
        hand_on(engine);
    }
    assert!(snapped.iter().all(|&count| count > 100), "{snapped:?}");
}

#[test]
fn a_snap_names_its_vertex_or_edge_and_prefers_the_first_kind() {
    let mut scene = Scene::new();
    let mesh = scene.add_mesh(quad()).unwrap();
    scene.add(placed(mesh, [0.0; 3], 2.0)).unwrap();
    let mut engine = engine(scene, front());
    let corner = engine.view().project(DVec3::new(2.0, 2.0, 0.0)).unwrap();
    let below = Query::pixel((corner.x as i32 + 1, corner.y as i32 + 4));
    let mut snap = |query: &Query, kinds: &[Snap]| {
        engine
            .pick(&query.clone().snap(kinds, 6.0))
            .unwrap()
            .hits
            .remove(0)
    };
    let vertex = snap(&below, &[Snap::Vertex, Snap::Edge]);
    assert_eq!(
        (vertex.snap, &*vertex.vertices, vertex.position),
        (Some(Snap::Vertex), &[2][..], DVec3::new(2.0, 2.0, 0.0))
    );
    let edge = snap(&below, &[Snap::Edge, Snap::Vertex]);
    assert_eq!(
        (edge.snap, &*edge.vertices, edge.position.x),
        (Some(Snap::Edge), &[1, 2][..], 2.0)
    );
    let on_diagonal = snap(&Query::pixel((32, 23)), &[Snap::Edge]);
    assert_eq!((on_diagonal.snap, on_diagonal.vertices.len()), (None, 3));
    hand_on(engine);
}

#[test]
fn a_snap_sees_through_the_thinnest_slit_between_two_walls_but_not_through_their_seam() {
    for (slit, shows) in [(0.0, false), (1e-4, true)] {
        let mut scene = Scene::new();
        let mesh = scene.add_mesh(quad()).unwrap();
        for side in [-1.0, 1.0] {
            scene
                .add(placed(mesh, [side * (8.0 + slit), 0.0, 0.0], 8.0))
                .unwrap();
        }
        let behind = scene.add(placed(mesh, [0.25, 0.5, -1.0], 0.25)).unwrap();
        let mut engine = engine(scene, front());
        let query = Query::pixel((30, 24)).snap(&[Snap::Vertex], 6.0);
        let hit = engine.pick(&query).unwrap().hits.remove(0);
        let snapped = hit.snap.map(|_| (hit.id, hit.position));
        assert_eq!(
            snapped,
            shows.then_some((behind, DVec3::new(0.0, 0.25, -1.0)))
        );
        hand_on(engine);
    }
}

#[test]
fn rays_hit_points_and_lines_where_they_are_drawn() {
    let mut rng = Rng::with_seed(3);
    let mut scene = Scene::new();
    for (topology, count) in [
        (Topology::Points, 300),
        (Topology::Lines, 40),
        (Topology::Triangles, 9),
    ] {
        let positions = (0..count)
            .map(|_| scenes::vector(&mut rng).as_vec3() * 4.0)
            .collect();
        let mut primitive = Primitive::triangles(positions, (0..count).rev().collect());
        primitive.topology = topology;
        let mesh = scene.add_mesh(primitive).unwrap();
        scene.add(Object::new(mesh)).unwrap();
    }
    let mut engine = engine(scene, front());
    let element = |answer: &Answer| {
        answer
            .hit()
            .map(|hit| (hit.id.get(), hit.element.unwrap(), hit.vertices))
    };
    let [drawn, cast] = [Method::Ssbo, Method::Ray]
        .map(|method| pick_everywhere(&mut engine, |query| query.method(method)));
    for id in 1..=2 {
        assert!(drawn.iter().filter(|answer| id_of(answer) == id).count() > 300);
    }
    let point = drawn
        .iter()
        .filter_map(element)
        .find(|&(id, ..)| id == 1)
        .unwrap();
    assert_eq!(*point.2, [299 - point.1]);
    // The rule snaps vertices to 1/256 pixel, and widens a slanted line only roughly.
    let differing = drawn
        .iter()
        .zip(&cast)
        .filter(|(a, b)| element(a) != element(b));
    assert!(differing.count() < drawn.len() / 100);
    hand_on(engine);
}

#[test]
fn a_selection_grows_over_a_flat_or_a_smooth_patch() {
    // A strip of ten quads, each with vertices of its own: four flat, three that curve gently, then a crease.
    let turns = [0.0, 0.0, 0.0, 0.0, 10.0, 20.0, 30.0, 90.0, 90.0, 90.0_f32];
    let mut strip = Primitive::default();
    let mut start = Vec3::new(-2.0, -1.0, 0.0);
    for turn in turns {
        let end = start + Vec3::new(turn.to_radians().cos(), 0.0, -turn.to_radians().sin());
        let first = strip.positions.len() as u32;
        strip
            .positions
            .extend([start, end, end + Vec3::Y * 2.0, start + Vec3::Y * 2.0]);
        strip
            .indices
            .extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
        start = end;
    }
    let mut scene = Scene::new();
    let mesh = scene.add_mesh(strip).unwrap();
    scene
        .add(Object::new(mesh).with_transform(DAffine3::from_rotation_z(0.3)))
        .unwrap();
    let mut engine = engine(scene, front());
    let seed = engine
        .pick(&Query::pixel((33, 24)).level(Level::Element))
        .unwrap()
        .elements;
    assert_eq!(seed.len(), 1);
    let caster = engine.ray_caster().unwrap();
    for (patch, triangles) in [(Patch::Flat, 8), (Patch::Smooth, 14)] {
        let grown = caster.scene().numbers(&caster.grow(&seed, patch));
        assert!(grown[0].elements.iter().copied().eq(0..triangles));
    }
    hand_on(engine);
}

#[test]
fn the_frame_of_a_pick_highlights_just_its_element() {
    let mut engine = engine(
        scenes::random(8, Contents::Everything, DVec3::ZERO),
        Camera::look_at([0.0, 0.0, 7.0], [0.0; 3]),
    );
    let plain = engine.render().unwrap();
    let answers = pick_everywhere(&mut engine, |query| query.level(Level::Element));
    let shown: Vec<_> = answers
        .iter()
        .filter(|answer| answer.hit().is_some())
        .step_by(97)
        .take(6)
        .collect();
    let showing = |chosen: &[&Answer]| -> Vec<bool> {
        answers
            .iter()
            .map(|answer| {
                chosen
                    .iter()
                    .any(|one| answer.objects == one.objects && answer.elements == one.elements)
            })
            .collect()
    };
    let ask = |engine: &mut Engine, answer: &Answer, highlight| {
        engine
            .request(
                &Query::pixel(answer.at.unwrap()).level(Level::Element),
                highlight,
            )
            .unwrap()
    };

    // No ticket is polled before its frame.
    ask(&mut engine, shown[0], Highlight::Hover);
    assert_eq!(
        changed_pixels(&plain, &engine.render().unwrap()),
        showing(&shown[..1])
    );
    engine.set_hovered(None);
    ask(
        &mut engine,
        shown[1],
        Highlight::Select(SelectMode::Replace),
    );
    let last = ask(&mut engine, shown[2], Highlight::Select(SelectMode::Add));
    let early = engine.render().unwrap();
    assert_eq!(changed_pixels(&plain, &early), showing(&shown[1..3]));
    engine.wait(last).unwrap();
    assert_eq!(
        (engine.selected_elements().len(), engine.selection_len()),
        (2, 0)
    );
    assert!(engine.render().unwrap() == early);
    let last = ask(&mut engine, shown[1], Highlight::Select(SelectMode::Toggle));
    assert_eq!(
        changed_pixels(&plain, &engine.render().unwrap()),
        showing(&shown[2..3])
    );
    engine.wait(last).unwrap();

    // Another mesh has other elements.
    let mesh = engine.scene().object(shown[2].objects[0]).unwrap().mesh;
    let same = engine.scene().mesh(mesh).unwrap().clone();
    engine.scene_mut().replace_mesh(mesh, same).unwrap();
    assert!(engine.render().unwrap() == plain && engine.selected_elements().is_empty());
    hand_on(engine);
}
