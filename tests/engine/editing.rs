//! Edits of a live scene: appending, replacing and removing, and the hierarchy.

use vkpick::glam::{DAffine3, DVec3, Vec3};
use vkpick::scene::{
    Alpha, Camera, Material, MaterialId, Mesh, Node, Object, PreparedMesh, Primitive, Proxy, Scene,
    Texture, TextureMap,
};
use vkpick::{Engine, Highlight, Method, Query, formats};

use crate::scenes::{self, Contents, placed, quad};
use crate::support::*;

const MIDDLE: (i32, i32) = (32, 24);

fn asset(name: &str) -> Scene {
    formats::load(format!("{}/assets/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn shift(x: f64, y: f64, z: f64) -> DAffine3 {
    DAffine3::from_translation(DVec3::new(x, y, z))
}

fn only_mesh(scene: &Scene) -> Mesh {
    scene.meshes().next().unwrap().1.clone()
}

fn middle_id(engine: &mut Engine) -> u32 {
    let ids = [Method::Ssbo, Method::SsboFull, Method::Mrt, Method::Ray]
        .map(|method| id_of(&engine.pick(&Query::pixel(MIDDLE).method(method)).unwrap()));
    assert_eq!(ids, [ids[0]; 4]);
    ids[0]
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, impl std::fmt::Display>, words: &str) {
    let message = result.map_err(|error| error.to_string()).unwrap_err();
    assert!(message.contains(words), "{message}");
}

#[test]
fn an_appended_model_looks_and_moves_as_it_does_alone() {
    for name in ["astronaut.glb", "fox.md2"] {
        let model = asset(name);
        let camera = model.default_camera(SIZE);
        let mut alone = own_engine(model.clone(), camera);

        // The live scene's handles and clips are already taken.
        let mut live = scenes::random(3, Contents::Surfaces, DVec3::splat(-500.0));
        live.append(asset("dino.md2"), shift(-900.0, 0.0, 0.0))
            .unwrap();
        let offset = DVec3::new(4096.0, 0.0, 0.0);
        let behind = Camera::look_at(camera.eye + offset, camera.target + offset);
        let mut live = own_engine(live, behind);
        live.ids().unwrap();
        let added = live
            .scene_mut()
            .append(model, shift(4096.0, 0.0, 0.0))
            .unwrap();
        assert_eq!(
            live.scene().node(added.root).unwrap().name.as_deref(),
            Some(name)
        );
        assert!(live.scene().file(added.objects[0]).unwrap().ends_with(name));

        for time in [None, Some(0.4)] {
            alone.scene_mut().set_time(time);
            live.scene_mut().set_time(time);
            let renumbered = |id: u32| {
                id.checked_sub(1)
                    .map_or(0, |i| added.objects[i as usize].get())
            };
            let wanted: Vec<_> = alone.ids().unwrap().into_iter().map(renumbered).collect();
            let mut found = live.ids().unwrap();
            // What was there before may show in the distance.
            for id in found.iter_mut().filter(|id| **id < added.objects[0].get()) {
                *id = 0;
            }
            assert!(wanted.iter().filter(|&&id| id != 0).count() > 100);
            assert_same(name, &found, &wanted);
        }
        assert_exact(&mut live, 1);
        live.finish().unwrap();
    }
}

#[test]
fn copies_of_a_gltf_model_play_their_own_clips() {
    let mut scene = asset("astronaut.glb");
    let (original, object) = scene
        .objects()
        .next()
        .map(|(id, o)| (id, o.clone()))
        .unwrap();
    let bounds_at = |clip, time| {
        let mut alone = asset("astronaut.glb");
        alone.set_clip(Some(clip)).unwrap();
        alone.set_time(Some(time));
        alone.bounds_of(&[original])
    };
    scene.set_time(Some(0.25));
    let copy = scene.add(object).unwrap();
    assert_eq!(scene.bounds_of(&[copy]), bounds_at(0, 0.25));
    scene
        .update(copy, |object| {
            object.playback.clip = Some(1);
            object.playback.phase = 0.125;
            object.playback.speed = 2.0;
        })
        .unwrap();
    assert_eq!(scene.bounds_of(&[copy]), bounds_at(1, 0.625));
    assert_eq!(scene.bounds_of(&[original]), bounds_at(0, 0.25));
    assert_ne!(bounds_at(1, 0.625), bounds_at(0, 0.25));

    let camera = scene.default_camera(SIZE);
    let mut engine = own_engine(scene, camera);
    assert!(assert_exact(&mut engine, 2).contains(&copy.get()));
    // An object that was taken out can come back, as for an undo.
    let before = engine.ids().unwrap();
    let removed = engine.scene_mut().remove(copy).unwrap();
    assert_ne!(engine.ids().unwrap(), before);
    engine.scene_mut().add_with_id(copy, removed).unwrap();
    assert_same("put back", &engine.ids().unwrap(), &before);
    engine.finish().unwrap();
}

#[test]
fn removing_an_appended_model_leaves_nothing_of_it() {
    let mut scene = Scene::new();
    let added = scene
        .append(asset("astronaut.glb"), DAffine3::IDENTITY)
        .unwrap();
    scene.set_clip(Some(1)).unwrap();
    let mesh = scene.object(added.objects[0]).unwrap().mesh;
    let material = scene.mesh(mesh).unwrap().primitives[0].material;
    assert_refused(scene.remove_mesh(mesh), "an object still uses the mesh");
    assert_refused(scene.remove_material(material), "a mesh still uses");
    assert_refused(scene.remove_material(MaterialId::default()), "default");

    let mut removed = scene.remove_node(added.root).unwrap();
    removed.sort();
    assert_eq!(removed, added.objects);
    scene.remove_unused();
    let counts = [
        scene.object_count(),
        scene.nodes().count(),
        scene.meshes().count(),
        scene.textures().count(),
        scene.clips().len(),
    ];
    assert_eq!(
        (counts, scene.materials().count(), scene.clip()),
        ([0; 5], 1, None)
    );
}

#[test]
fn a_refused_append_changes_nothing() {
    let mut scene = Scene::new();
    assert_refused(
        scene.append(asset("fox.md2"), shift(f64::NAN, 0.0, 0.0)),
        "not finite",
    );
    assert_eq!((scene.nodes().count(), scene.meshes().count()), (0, 0));
}

#[test]
fn handles_are_good_in_a_clone_and_nowhere_else() {
    let build = || {
        let mut scene = Scene::new();
        let texture = scene.add_texture(Texture::new([1, 1], vec![0; 4]).unwrap());
        let material = scene.add_material(Material::default()).unwrap();
        let mesh = scene.add_mesh(quad()).unwrap();
        let node = scene.add_node(Node::default()).unwrap();
        (scene, texture, material, mesh, node)
    };
    let (original, texture, material, mesh, node) = build();
    let mut textured = Material::default();
    textured.color_map = Some(TextureMap::new(texture));

    let mut emptied = original.clone();
    emptied.remove_node(node).unwrap();
    emptied.remove_unused();
    // These take the places of the old ones.
    emptied.append(build().0, DAffine3::IDENTITY).unwrap();
    for (mut scene, is_good) in [
        (original.clone(), true),
        (build().0, false),
        (emptied, false),
    ] {
        let own_mesh = scene.add_mesh(quad()).unwrap();
        let mut dressed = Object::new(own_mesh);
        dressed.material = Some(material);
        let outcomes = [
            scene.texture(texture).is_some(),
            scene.material(material).is_some(),
            scene.mesh(mesh).is_some(),
            scene.node(node).is_some(),
            scene.add_material(textured.clone()).is_ok(),
            scene.add_mesh(quad().with_material(material)).is_ok(),
            scene.add_node(Node::default().under(node)).is_ok(),
            scene.add(Object::new(mesh)).is_ok(),
            scene.add(Object::new(own_mesh).with_node(node)).is_ok(),
            scene.add(dressed).is_ok(),
            scene.replace_mesh(mesh, quad()).is_ok(),
            scene
                .replace_material(material, Material::default())
                .is_ok(),
            scene.update_node(node, |_| ()).is_ok(),
            scene.children(Some(node)).next().is_some(),
        ];
        assert_eq!(outcomes, [is_good; 14]);
    }
    assert_refused(
        Scene::new().add(Object::new(mesh)),
        "the mesh is of another scene",
    );
}

#[test]
fn the_hierarchy_can_be_rearranged() {
    let mut scene = Scene::new();
    let mesh = scene.add_mesh(quad()).unwrap();
    let [hand, arm, body] =
        ["hand", "arm", "body"].map(|name| scene.add_node(Node::named(name)).unwrap());
    let [glove, sleeve, shirt] =
        [hand, arm, body].map(|node| scene.add(Object::new(mesh).with_node(node)).unwrap());
    scene
        .update_node(hand, |node| node.parent = Some(arm))
        .unwrap();
    scene
        .update_node(arm, |node| node.parent = Some(body))
        .unwrap();
    assert!(scene.nodes().map(|(id, _)| id).eq([body, arm, hand]));
    assert!(scene.children(None).eq([body]) && scene.children(Some(arm)).eq([hand]));
    assert_eq!(scene.objects_under(body), [shirt, sleeve, glove]);
    assert_refused(
        scene.update_node(body, |node| node.parent = Some(hand)),
        "below itself",
    );

    scene.transform_subtree(arm, shift(0.0, 0.0, 2.0)).unwrap();
    assert_refused(
        scene.transform_subtree(body, shift(1e31, 0.0, 0.0)),
        "beyond 1e30",
    );
    let transforms =
        [glove, sleeve, shirt].map(|id| scene.world_transform(id).unwrap().translation);
    assert_eq!(transforms, [DVec3::Z * 2.0, DVec3::Z * 2.0, DVec3::ZERO]);

    let mut engine = own_engine(scene, front());
    engine
        .scene_mut()
        .update_node(arm, |node| node.name = Some("limb".into()))
        .unwrap();
    let answer = engine.pick(&Query::pixel(MIDDLE)).unwrap();
    assert_eq!(answer.hits[0].name.as_deref(), Some("limb"));
    assert_eq!(
        engine.scene_mut().remove_node(arm).unwrap(),
        [sleeve, glove]
    );
    assert_eq!(middle_id(&mut engine), shirt.get());
    engine.finish().unwrap();
}

#[test]
fn materials_and_textures_change_what_is_picked_and_shown() {
    let mut scene = Scene::new();
    let texel = |alpha| Texture::new([1, 1], vec![255, 0, 0, alpha]).unwrap();
    let texture = scene.add_texture(texel(255));
    let paint = scenes::material(&mut scene, |material| material.unlit = true);
    let mesh = scene.add_mesh(quad().with_material(paint)).unwrap();
    let far = scene.add(placed(mesh, [0.0; 3], 1.0)).unwrap();
    let near = scene.add(placed(mesh, [0.0, 0.0, 1.0], 1.0)).unwrap();
    let mut engine = own_engine(scene, front());
    assert_eq!(middle_id(&mut engine), near.get());
    let middle_color = |engine: &mut Engine| {
        let at = (MIDDLE.1 * SIZE[0] as i32 + MIDDLE.0) as usize * 4;
        engine.render().unwrap().rgba[at..at + 3].to_vec()
    };

    let mut cutout = Material::colored([1.0; 3]);
    cutout.unlit = true;
    cutout.alpha = Alpha::Mask(0.5);
    cutout.color_map = Some(TextureMap::new(texture));
    let own = engine.scene_mut().add_material(cutout.clone()).unwrap();
    engine
        .scene_mut()
        .update(near, |object| object.material = Some(own))
        .unwrap();
    assert_eq!(middle_color(&mut engine), [255, 0, 0]);
    assert_refused(
        engine.scene_mut().remove_material(own),
        "an object still uses",
    );
    assert_refused(
        engine.scene_mut().remove_texture(texture),
        "a material still uses",
    );

    engine
        .scene_mut()
        .replace_texture(texture, texel(0))
        .unwrap();
    assert_eq!(middle_id(&mut engine), far.get());

    // From opaque to transparent and back, for an object's own material and for a mesh's.
    let mut glass = Material::colored([0.0, 0.0, 1.0]);
    glass.unlit = true;
    glass.alpha = Alpha::Blend;
    engine
        .scene_mut()
        .replace_material(own, glass.clone())
        .unwrap();
    assert_eq!(
        (middle_id(&mut engine), middle_color(&mut engine)),
        (near.get(), vec![0, 0, 255])
    );
    glass.color.w = 0.0;
    engine
        .scene_mut()
        .replace_material(own, glass.clone())
        .unwrap();
    engine.scene_mut().replace_material(paint, glass).unwrap();
    assert_eq!(middle_id(&mut engine), 0);
    engine
        .scene_mut()
        .replace_material(paint, Material::default())
        .unwrap();
    assert_eq!(middle_id(&mut engine), far.get());
    engine.finish().unwrap();
}

#[test]
fn a_pick_under_way_describes_the_mesh_that_it_hit() {
    let mut scene = Scene::new();
    let mesh = scene.add_mesh(scenes::ball(30)).unwrap();
    let id = scene.add(Object::new(mesh)).unwrap();
    let mut engine = own_engine(scene, front());
    let query = Query::pixel(MIDDLE);
    let before = engine.pick(&query).unwrap();
    assert!(before.hits[0].triangle > Some(2));

    let first = engine.request(&query, Highlight::None).unwrap();
    let prepared = std::thread::spawn(|| PreparedMesh::new(quad()).unwrap());
    engine
        .scene_mut()
        .replace_with_prepared_mesh(mesh, prepared.join().unwrap())
        .unwrap();
    let second = engine.request(&query, Highlight::None).unwrap();
    assert_eq!(engine.scene().element(&before.hits[0]), None);
    engine.scene_mut().remove(id).unwrap();
    engine.scene_mut().remove_mesh(mesh).unwrap();
    assert_eq!(middle_id(&mut engine), 0);

    assert_eq!(engine.wait(first).unwrap().answer, before);
    let on_quad = &engine.wait(second).unwrap().answer.hits[0];
    assert_eq!((on_quad.id, on_quad.triangle), (id, Some(0)));
    engine.finish().unwrap();
}

#[test]
fn a_hit_leads_to_its_triangle_in_a_mesh_that_was_reordered() {
    let mut ball = scenes::ball(60);
    let mut triangles = ball.indices.as_chunks::<3>().0.to_vec();
    fastrand::Rng::with_seed(1).shuffle(&mut triangles);
    ball.indices = triangles.concat();
    let mut far_quad = quad();
    far_quad
        .positions
        .iter_mut()
        .for_each(|position| position.z = -50.0);
    let mut scene = Scene::new();
    let mesh = scene
        .add_mesh(Mesh::new(vec![far_quad, ball.clone()]))
        .unwrap();
    assert_ne!(
        scene.mesh(mesh).unwrap().primitives[1].indices,
        ball.indices
    );
    scene.add(placed(mesh, [0.5, 0.0, 0.0], 2.0)).unwrap();

    let mut engine = own_engine(scene, front());
    for method in [Method::Ssbo, Method::Mrt, Method::Ray] {
        let answers = pick_everywhere(&mut engine, |query| query.method(method));
        let hits: Vec<_> = answers.iter().filter_map(|answer| answer.hit()).collect();
        assert!(hits.len() > 300);
        for hit in hits {
            let element = engine.scene().element(hit).unwrap();
            assert_eq!(
                (element.mesh, element.primitive, hit.primitive),
                (mesh, 1, Some(1))
            );
            assert_eq!(*element.vertices, triangles[hit.triangle.unwrap() as usize]);
            let stored = &engine.scene().mesh(mesh).unwrap().primitives[1];
            let first = 3 * element.index.unwrap();
            assert_eq!(stored.indices[first..][..3], *element.vertices);
            let weights = hit.barycentric.unwrap().to_array();
            let point: DVec3 = element
                .corners
                .iter()
                .zip(weights)
                .map(|(c, w)| c * w)
                .sum();
            assert!(point.distance(hit.position) < 1e-4);
        }
    }
    engine.finish().unwrap();
}

#[test]
fn loaded_meshes_can_be_changed_and_put_back() {
    let obj = b"v -1 -1 0\nv 1 -1 0\nv 1 1 0\nv -1 1 0\nf 1 2 3 4\n";
    let mut scene = formats::Loader::new().load_bytes("quad.obj", obj).unwrap();
    let (id, mut mesh) = (scene.meshes().next().unwrap().0, only_mesh(&scene));
    let primitive = &mut mesh.primitives[0];
    primitive.positions.extend([
        Vec3::new(-1.0, -1.0, 1.0),
        Vec3::new(1.0, -1.0, 1.0),
        Vec3::new(0.0, 1.0, 1.0),
    ]);
    primitive.indices.extend([4, 5, 6]);
    scene.replace_mesh(id, mesh).unwrap();
    let answer = own_engine(scene, front())
        .pick(&Query::pixel(MIDDLE))
        .unwrap();
    let hit = &answer.hits[0];
    assert_eq!(
        (hit.triangle, hit.face, hit.primitive),
        (Some(2), None, None)
    );

    for name in ["astronaut.glb", "fox.md2"] {
        let mut scene = asset(name);
        scene.set_time(Some(0.3));
        let before = scene.bounds();
        let (id, mesh) = (scene.meshes().next().unwrap().0, only_mesh(&scene));
        for vertices in [mesh.primitives[0].positions.len() * 2, 3] {
            let mut resized = mesh.clone();
            resized.primitives[0].positions.resize(vertices, Vec3::ZERO);
            assert_refused(scene.add_mesh(resized), "keep their number");
        }

        // A moved vertex goes on following its animation, and is picked where it is drawn.
        let mut larger = mesh;
        for primitive in &mut larger.primitives {
            primitive
                .positions
                .iter_mut()
                .for_each(|position| *position *= 1.5);
        }
        let camera = scene.default_camera(SIZE);
        let mut engine = own_engine(scene, camera);
        let old_mask = engine.ids().unwrap();
        engine.scene_mut().replace_mesh(id, larger).unwrap();
        assert!(engine.scene().bounds().size().length() > 1.1 * before.size().length());
        assert_ne!(assert_exact(&mut engine, 1), old_mask);
        engine.finish().unwrap();
    }
}

#[test]
fn one_mesh_cannot_mix_kinds_or_lengths_of_animation() {
    let mut md2 = std::fs::read(format!("{}/assets/fox.md2", env!("CARGO_MANIFEST_DIR"))).unwrap();
    // The header's count of frames.
    md2[40..44].copy_from_slice(&7_u32.to_le_bytes());
    let short = formats::Loader::new().load_bytes("fox.md2", &md2).unwrap();
    let part = |scene: &Scene| -> Primitive { only_mesh(scene).primitives.remove(0) };
    let with_fox = |other| PreparedMesh::new(Mesh::new(vec![part(&asset("fox.md2")), other]));
    assert_refused(with_fox(part(&short)), "7 and 200 keyframes");
    assert_refused(
        with_fox(part(&asset("astronaut.glb"))),
        "both keyframes and a skin",
    );
    assert!(with_fox(quad()).is_ok());
}

#[test]
fn proxies_stay_put_when_their_mesh_gets_another_origin() {
    let mut scene = Scene::new();
    let mesh = scene.add_mesh(quad()).unwrap();
    let id = scene.add(Object::new(mesh)).unwrap();
    scene
        .set_proxies(id, vec![Proxy::sphere([1.0, 0.0, 0.0], 0.5)])
        .unwrap();
    let before = scene.proxy_outlines(id, Method::Sphere);
    let mut moved = Mesh::from(quad());
    moved.origin = DVec3::X * 8.0;
    scene.replace_mesh(mesh, moved).unwrap();
    assert_eq!(scene.proxy_outlines(id, Method::Sphere), before);
}
