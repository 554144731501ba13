//! However a frame saves work, it shows what drawing every triangle in order would.

use fastrand::Rng;
use vkpick::glam::{DVec3, Vec2, Vec3};
use vkpick::scene::{Camera, Mesh, Picking, Primitive, Projection, Scene, Section};
use vkpick::{Query, Rect, Region};

use crate::exact::cameras;
use crate::paths::Paths;
use crate::scenes::{self, Contents, placed, quad};
use crate::support::*;

/// The same square as [`quad`], cut into `cells` by `cells`.
pub fn tiled_quad(cells: u32) -> Primitive {
    let uvs: Vec<_> = (0..(cells + 1).pow(2))
        .map(|index| {
            Vec2::new((index % (cells + 1)) as f32, (index / (cells + 1)) as f32) / cells as f32
        })
        .collect();
    let corners = (0..cells * cells).map(|cell| cell + cell / cells);
    let indices = corners
        .flat_map(|at| {
            [
                at,
                at + 1,
                at + cells + 2,
                at,
                at + cells + 2,
                at + cells + 1,
            ]
        })
        .collect();
    let positions: Vec<Vec3> = uvs.iter().map(|uv| (*uv * 2.0 - 1.0).extend(0.0)).collect();
    let mut tiled = Primitive::triangles(positions, indices);
    tiled.uvs = uvs;
    tiled
}

#[test]
fn dropping_triangles_between_pixels_changes_none() {
    // Nearly all of these triangles fall between pixel centres.
    let (mut specks, mut rng) = (Scene::new(), Rng::with_seed(1));
    let ball = specks.add_mesh(scenes::ball(12)).unwrap();
    for _ in 0..700 {
        specks
            .add(placed(
                ball,
                (scenes::vector(&mut rng) * 5.0).into(),
                rng.f64() * 0.2,
            ))
            .unwrap();
    }
    // And these cover every pixel many times over.
    let mut layers = Scene::new();
    let sheet = layers.add_mesh(scenes::ball(40)).unwrap();
    for layer in 0..40 {
        layers
            .add(placed(
                sheet,
                [
                    rng.f64() - 0.5,
                    rng.f64() - 0.5,
                    f64::from(layer % 7) * 0.01,
                ],
                3.0,
            ))
            .unwrap();
    }
    let mut paths = Paths::new();
    for scene in [
        scenes::random(3, Contents::Everything, DVec3::ZERO),
        specks,
        layers,
    ] {
        paths.assert_agree(&scene, &cameras(DVec3::ZERO));
    }
    paths.finish();
}

#[test]
fn small_triangles_win_and_lose_ties_as_drawn_ones_do() {
    let (mut scene, mut rng) = (Scene::new(), Rng::with_seed(2));
    let [whole, tiled] = [quad(), tiled_quad(24)].map(|quad| scene.add_mesh(quad).unwrap());
    // Within one object, too, a large triangle comes before or after small ones.
    let mixed = [vec![quad(), tiled_quad(24)], vec![tiled_quad(24), quad()]]
        .map(|primitives| scene.add_mesh(Mesh::new(primitives)).unwrap());
    for index in 0..24 {
        let mesh = [whole, tiled, tiled, mixed[0], whole, mixed[1]][index % 6];
        scene
            .add(placed(
                mesh,
                [rng.f64() * 8.0 - 4.0, rng.f64() * 5.0 - 2.5, 0.0],
                1.3,
            ))
            .unwrap();
    }
    let mut head_on = Camera::look_at([0.0, 0.0, 8.0], [0.0; 3]);
    let perspective = head_on;
    head_on.projection = Projection::Orthographic { height: 8.0 };
    let mut paths = Paths::new();
    paths.assert_agree(&scene, &[head_on, perspective, cameras(DVec3::ZERO)[0]]);
    paths.finish();
}

#[test]
fn holes_cuts_back_faces_and_glass_hide_nothing() {
    let (mut scene, mut rng) = (Scene::new(), Rng::with_seed(3));
    let leaves = scenes::leaves(&mut scene, &mut rng, 16);
    let meshes = [
        tiled_quad(20),
        tiled_quad(20).with_material(leaves),
        scenes::ball(16),
        quad(),
    ]
    .map(|primitive| scene.add_mesh(primitive).unwrap());
    for index in 0..48 {
        let mut object = placed(meshes[index % 4], [0.0; 3], 1.0);
        object.transform = scenes::random_transform(&mut rng, DVec3::ZERO);
        scene.add(object).unwrap();
    }
    let (mut paths, cameras) = (Paths::new(), cameras(DVec3::ZERO));
    paths.assert_agree(&scene, &cameras);
    scene
        .set_sections(&[Section {
            normal: DVec3::new(0.3, 0.1, 2.0),
            distance: 1.0,
        }])
        .unwrap();
    paths.assert_agree(&scene, &cameras);

    let glass = scenes::glass(&mut scene, 0.5);
    let pane = scene.add_mesh(quad().with_material(glass)).unwrap();
    scene.add(placed(pane, [0.0, 0.0, -1.0], 4.0)).unwrap();
    paths.assert_agree(&scene, &cameras);
    paths.finish();
}

#[test]
fn keyframed_crowds_far_from_the_origin_are_culled_alike() {
    let (mut paths, mut crowd) = (Paths::new(), vkpick::demo::crowd(100, false).unwrap());
    crowd.set_time(Some(1.37));
    paths.assert_agree(
        &crowd,
        &[Camera::overview(crowd.bounds(), DVec3::Y, [203, 77])],
    );

    // Half of the later specks have a twin among the earlier ones.
    let (mut specks, centre) = (Scene::new(), DVec3::new(5e5, 5e6, 100.0));
    let speck = specks
        .add_mesh(Primitive::triangles(quad().positions, vec![0, 1, 2]))
        .unwrap();
    for half in [0.0, 1.0] {
        let mut rng = Rng::with_seed(4);
        for index in 0..50_000 {
            let place = centre + scenes::vector(&mut rng) * 5.0 + half * f64::from(index % 2);
            specks.add(placed(speck, place.into(), 0.05)).unwrap();
        }
    }
    paths.assert_agree(&specks, &cameras(centre)[..1]);
    paths.finish();
}

#[test]
fn what_a_query_passes_through_hides_nothing_from_it() {
    let (mut scene, mut rng) = (Scene::new(), Rng::with_seed(5));
    let (ball, sheet) = (
        scene.add_mesh(scenes::ball(16)).unwrap(),
        scene.add_mesh(tiled_quad(100)).unwrap(),
    );
    for _ in 0..40 {
        scene
            .add(placed(ball, (scenes::vector(&mut rng) * 3.0).into(), 0.5))
            .unwrap();
    }
    let mut curtain = placed(sheet, [0.0, 0.0, 4.0], 4.0);
    curtain.picking = Picking::PassThrough;
    scene.add(curtain).unwrap();

    let mut paths = Paths::new();
    paths.assert_agree(&scene, &[front()]);
    // A region draws only its own part of the image.
    let region = Query::region(Region::Rect(Rect::new((90, 21), (131, 58))));
    let [(objects, picture), culled @ ..] = paths.0.each_mut().map(|engine| {
        let picture = engine.render().unwrap();
        (engine.pick(&region).unwrap().objects, picture)
    });
    assert!(objects.len() > 5);
    for (culled_objects, culled_picture) in culled {
        assert_eq!(culled_objects, objects);
        assert!(!changed_pixels(&culled_picture, &picture).contains(&true));
    }
    paths.finish();
}

#[test]
fn the_rounding_of_long_slivers_depths_makes_no_holes() {
    let (mut scene, mut rng) = (Scene::new(), Rng::with_seed(6));
    let sliver = |_| {
        let (start, along) = (scenes::vector(&mut rng).as_vec3() * 0.05, Vec3::splat(0.9));
        [
            start - along,
            start + along,
            start + along + Vec3::new(-0.001, 0.001, 0.0),
        ]
    };
    let slivers = Primitive::triangles((0..100).flat_map(sliver).collect(), (0..300).collect());
    let slivers = scene.add_mesh(slivers).unwrap();
    for _ in 0..2 {
        scene.add(placed(slivers, [0.0; 3], 1.0)).unwrap();
    }
    let mut camera = Camera::look_at([0.0, 0.0, 3.0], [0.0; 3]);
    camera.projection = Projection::Orthographic { height: 2.0 };

    let mut paths = Paths::new();
    let [ids, culled @ ..] = paths.0.each_mut().map(|engine| {
        engine.set_scene(scene.clone());
        engine
            .set_size([1000, 1000])
            .and(engine.set_camera(camera))
            .unwrap();
        engine.ids().unwrap()
    });
    assert!(ids.contains(&2));
    for culled in culled {
        assert_same("culled", &culled, &ids);
    }
    paths.finish();
}

#[test]
fn a_face_in_a_section_plane_is_cut_alike_on_every_path() {
    let mut scene = Scene::new();
    let sheet = scene.add_mesh(tiled_quad(24)).unwrap();
    let mut face = tiled_quad(24);
    face.positions
        .iter_mut()
        .for_each(|position| *position = *position * 0.3 + Vec3::Z * 4.0);
    let face = scene.add_mesh(face).unwrap();
    scene.add(placed(face, [0.0; 3], 1.0)).unwrap();
    for column in -6..=6 {
        scene
            .add(placed(sheet, [f64::from(column) * 0.6, 0.0, 0.0], 0.25))
            .unwrap();
    }
    scene
        .set_sections(&[Section {
            normal: DVec3::Z,
            distance: 4.0,
        }])
        .unwrap();
    // Whether the face is cut depends on how the eye's place rounds.
    let mut paths = Paths::new();
    paths.assert_agree(
        &scene,
        &[4.7, 5.1, 5.2, 5.3, 6.9].map(|z| Camera::look_at([0.1, 0.1, z], [0.0; 3])),
    );
    paths.finish();
}

#[test]
fn a_camera_that_jumps_or_creeps_loses_nothing() {
    let mut scene = Scene::new();
    let mut rng = Rng::with_seed(7);
    let [wall, ball] = [quad(), scenes::ball(10)].map(|mesh| scene.add_mesh(mesh).unwrap());
    for index in 0..400 {
        let (mesh, scale) = if index % 10 == 0 {
            (wall, 3.0)
        } else {
            (ball, 0.3)
        };
        let mut object = placed(mesh, (scenes::vector(&mut rng) * 8.0).into(), scale);
        object.transform.matrix3 *= scenes::random_transform(&mut rng, DVec3::ZERO).matrix3;
        scene.add(object).unwrap();
    }
    // A small step is culled by what showed before it, even where that has since moved aside.
    let mut cameras = Vec::new();
    for _ in 0..5 {
        let eye = scenes::vector(&mut rng) * 9.0;
        let far_target = -eye.normalize() * 100.0;
        for step in [
            DVec3::ZERO,
            scenes::vector(&mut rng) * 0.05,
            scenes::vector(&mut rng) * 2.0,
        ] {
            cameras.push(Camera::look_at(eye + step, far_target));
        }
    }
    let mut paths = Paths::new();
    paths.assert_agree(&scene, &cameras);
    paths.finish();
}

#[test]
fn a_scene_with_more_triangles_than_ranks_keeps_its_ties() {
    // 4,200 objects of 2^20 triangles pass 2^32, so the last ones are drawn in a part of their own.
    let mut scene = Scene::new();
    let heavy = scene
        .add_mesh(Primitive::triangles(vec![Vec3::ZERO], vec![0; 3 << 20]))
        .unwrap();
    let square = scene.add_mesh(quad()).unwrap();
    let add_square =
        |scene: &mut Scene, x, z| scene.add(placed(square, [x, 0.0, z], 1.0)).unwrap().get();
    add_square(&mut scene, -3.0, 0.0);
    let early_in_front = add_square(&mut scene, 0.0, 0.1);
    add_square(&mut scene, 3.0, -0.1);
    for _ in 0..4200 {
        scene.add(placed(heavy, [0.0, 100.0, 0.0], 1.0)).unwrap();
    }
    let late_in_a_tie = add_square(&mut scene, -3.0, 0.0);
    add_square(&mut scene, 0.0, 0.0);
    let late_in_front = add_square(&mut scene, 3.0, 0.0);

    let mut options = options();
    options.cpu_culling = Some(false);
    let mut engine = shared_engine(scene, front(), options);
    let ids = assert_exact(&mut engine, 3);
    let middle_row = &ids[24 * 64..][..64];
    assert_eq!(
        [middle_row[15], middle_row[32], middle_row[49]],
        [late_in_a_tie, early_in_front, late_in_front]
    );
    hand_on(engine);
}
