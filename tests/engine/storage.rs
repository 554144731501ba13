//! The GPU's memory: pages, giving memory back, and what does not fit.

use vkpick::glam::Vec3;
use vkpick::scene::{Material, Mesh, Object, Primitive, Scene, Texture, TextureMap};
use vkpick::{Engine, Error, GpuError, Method, Query};

use crate::scenes::{self, placed, quad};
use crate::support::*;

const MIB: u64 = 1 << 20;

/// About 7 MiB on the GPU, where the first pages have 1 MiB.
fn large_ball() -> Primitive {
    scenes::ball(420)
}

fn limited_engine(scene: Scene, mebibytes: u64, native: bool) -> Engine {
    let mut options = options();
    options.memory_limit = Some(mebibytes * MIB);
    options.cpu_culling = Some(native);
    engine_with(scene, front(), options)
}

#[test]
fn a_mesh_that_spans_many_pages_is_whole() {
    let mut scene = Scene::new();
    let two_sided = scenes::material(&mut scene, |material| material.double_sided = true);
    let mesh = scene
        .add_mesh(large_ball().with_material(two_sided))
        .unwrap();
    scene.add(placed(mesh, [0.0; 3], 4.0)).unwrap();
    let empty = {
        let mut engine = limited_engine(Scene::new(), 64, false);
        engine.prepare(Method::Ssbo).unwrap();
        engine.gpu_memory()
    };
    let mut engine = limited_engine(scene, 64, false);
    engine.prepare(Method::Ssbo).unwrap();
    assert!(engine.gpu_memory() > empty + 6 * MIB);

    // The CPU's rays read the mesh itself, not the pages.
    let by_ray = pick_everywhere(&mut engine, |query| query.method(Method::Ray));
    let mut triangles = Vec::new();
    for method in [Method::Ssbo, Method::Mrt] {
        let answers = pick_everywhere(&mut engine, |query| query.method(method));
        for (answer, wanted) in answers.iter().zip(&by_ray) {
            assert_eq!(id_of(answer), id_of(wanted));
            if let Some((hit, wanted)) = answer.hit().zip(wanted.hit()) {
                assert!(hit.position.distance(wanted.position) < 0.02);
                triangles.push(hit.triangle.unwrap());
            }
        }
    }
    let tenths = distinct(
        triangles
            .iter()
            .map(|triangle| 1 + triangle / (2 * 420 * 42)),
    );
    assert!(tenths.len() >= 6, "{tenths:?}");
    engine.finish().unwrap();
}

#[test]
fn edits_and_removals_give_memory_back() {
    let mut scene = Scene::new();
    let small = scene.add_mesh(quad()).unwrap();
    scene.add(Object::new(small)).unwrap();
    let mut engine = own_engine(scene, front());
    let settled_memory = |engine: &mut Engine| {
        engine.prepare(Method::Ssbo).unwrap();
        engine.prepare(Method::Ssbo).unwrap();
        engine.gpu_memory()
    };
    let at_first = settled_memory(&mut engine);

    let scene = engine.scene_mut();
    let texture = scene.add_texture(Texture::new([1024; 2], vec![9; 4 << 20]).unwrap());
    let material = scenes::material(scene, |material| {
        material.color_map = Some(TextureMap::new(texture))
    });
    let mut ball = large_ball().with_material(material);
    let mesh = scene.add_mesh(ball.clone()).unwrap();
    let id = scene.add(Object::new(mesh)).unwrap();
    let full = settled_memory(&mut engine);
    assert!(full > at_first + 10 * MIB);
    for step in 0..8 {
        ball.positions[step] += Vec3::X;
        engine.scene_mut().replace_mesh(mesh, ball.clone()).unwrap();
        assert!(settled_memory(&mut engine) < full + full / 8);
    }

    engine.scene_mut().remove(id).unwrap();
    engine.scene_mut().remove_unused();
    assert!(settled_memory(&mut engine) < at_first + MIB / 16);
    engine.finish().unwrap();
}

#[test]
fn a_mesh_that_does_not_fit_is_refused_and_the_rest_works() {
    // The second limit is only found too small when most of the mesh is up.
    for (mebibytes, native) in [(4, true), (4, false), (10, false)] {
        let mut scene = Scene::new();
        let small = scene.add_mesh(quad()).unwrap();
        let wall = scene.add(placed(small, [0.0, 0.0, -2.0], 3.0)).unwrap();
        let mut engine = limited_engine(scene, mebibytes, native);
        let query = Query::pixel((32, 24));
        let scene = engine.scene_mut();
        if mebibytes > 8 {
            scene.add_mesh(scenes::ball(330)).unwrap();
        }
        let mut large = Mesh::from(large_ball());
        large.name = Some("globe".into());
        let large = scene.add_mesh(large).unwrap();
        let globe = scene.add(Object::new(large)).unwrap();

        let Err(Error::Gpu(GpuError::TooLarge(message))) = engine.pick(&query) else {
            panic!("it was not refused");
        };
        assert!(
            message.starts_with("the mesh \"globe\" needs about 7 MiB"),
            "{message}"
        );
        assert_eq!(engine.refused_meshes(), [large]);
        assert_eq!(distinct(assert_exact(&mut engine, 1)), [wall.get()]);
        engine.select(vkpick::SelectMode::Replace, &[globe]);
        engine.render().unwrap();

        if mebibytes > 8 {
            engine.scene_mut().remove_unused();
        } else {
            engine
                .scene_mut()
                .replace_mesh(large, scenes::ball(8))
                .unwrap();
        }
        assert_eq!(id_of(&engine.pick(&query).unwrap()), globe.get());
        assert_eq!(distinct(assert_exact(&mut engine, 2)).len(), 2);
        assert_eq!(engine.refused_meshes(), []);
        engine.finish().unwrap();
    }
}

#[test]
fn a_texture_that_does_not_fit_is_refused_and_its_objects_stay() {
    let mut scene = Scene::new();
    let mut material = Material::default();
    let texture = scene.add_texture(Texture::new([1024; 2], vec![9; 4 << 20]).unwrap());
    material.color_map = Some(TextureMap::new(texture));
    let material = scene.add_material(material).unwrap();
    let mesh = scene.add_mesh(quad().with_material(material)).unwrap();
    scene.add(Object::new(mesh)).unwrap();
    let mut engine = limited_engine(scene, 2, true);
    let message = engine.render().unwrap_err().to_string();
    assert!(
        message.starts_with("a 1024x1024 texture needs about 6 MiB"),
        "{message}"
    );
    engine.render().unwrap();
    assert_exact(&mut engine, 1);
    engine.finish().unwrap();
}
