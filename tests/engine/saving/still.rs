//! Geometry, hierarchy, materials and instances.

use serde_json::json;
use vkpick::formats::Saver;
use vkpick::glam::{Affine2, DAffine3, DMat3, DQuat, DVec3, Vec2, Vec3, Vec4};
use vkpick::scene::{
    Alpha, Camera, Material, Mesh, Node, Object, Picking, Primitive, Scene, Texture, TextureMap,
    Topology, Wrap,
};
use vkpick::{Method, ObjectId, Query, demo};

use super::writers::Gltf;
use super::{Reloaded, load, paths};
use crate::scenes::ball;
use crate::support::{SIZE, engine, pick_everywhere};

const FAR: DVec3 = DVec3::new(500_000.123, 70.7, -5_000_000.456);

#[test]
fn the_gallery_keeps_its_masks_names_camera_and_picture() {
    let gallery = demo::build(demo::Demo::Gallery);
    let reloaded = Reloaded::of(&gallery);
    reloaded.assert_masks_match(&gallery, &[None], 8);
    for (&old, (new, _)) in reloaded.saved.objects.iter().zip(reloaded.scene.objects()) {
        assert_eq!(reloaded.scene.name(new), gallery.name(old));
    }
    assert_eq!(reloaded.scene.cameras()[0].name, gallery.cameras()[0].name);

    let [before, after] = [gallery, reloaded.scene].map(|scene| {
        let camera = scene.default_camera(SIZE);
        engine(scene, camera).render().unwrap().rgba
    });
    let changes = before.into_iter().zip(after).map(|(a, b)| a.abs_diff(b));
    assert!(changes.max() <= Some(2));
}

#[test]
fn sheared_mirrored_and_flat_objects_keep_their_shape_near_and_far() {
    let shear = DMat3::from_cols(DVec3::X, DVec3::new(0.7, 1.0, 0.2), DVec3::Z * 0.5);
    let turn = DMat3::from_rotation_y(0.4);
    let scaled = |x, y, z| turn * DMat3::from_diagonal(DVec3::new(x, y, z));
    let matrices = [
        shear,
        scaled(-1.0, 0.5, 1.0),
        scaled(1.0, 1.0, 0.0),
        -shear,
        turn,
    ];
    for origin in [DVec3::ZERO, FAR] {
        let mut scene = Scene::new();
        let mut mesh = Mesh::from(ball(6));
        mesh.origin = origin;
        let mesh = scene.add_mesh(mesh).unwrap();
        let mut parent = None;
        for (step, matrix) in (0..).zip(matrices) {
            let place = origin + DVec3::X * 2.5 * f64::from(step);
            let transform = DAffine3::from_mat3_translation(matrix, place - matrix * origin);
            let mut object = Object::new(mesh).with_transform(transform);
            object.node = parent;
            let id = scene.add_named(&format!("part {step}"), object).unwrap();
            parent = scene.object(id).unwrap().node;
        }
        let reloaded = Reloaded::of(&scene);
        assert!(reloaded.keeps_ids());
        assert_eq!(reloaded.count("meshes"), 1);
        reloaded.assert_masks_match(&scene, &[None], 5);
        assert!(
            reloaded
                .scene
                .bounds()
                .max
                .abs_diff_eq(scene.bounds().max, 1e-7)
        );
        assert_eq!(
            Reloaded::of(&reloaded.scene).count("nodes"),
            reloaded.count("nodes")
        );
    }
}

#[test]
fn names_extras_and_switches_stay_with_their_objects() {
    let mut scene = Scene::new();
    let mesh = scene.add_mesh(ball(4)).unwrap();
    let name = "\"}],\\ 名前\n\u{0}";
    let mut node = Node::named(name);
    node.extras = Some(r#"{"serial": 123456789012345678901234567890}"#.into());
    let group = scene.add_node(node).unwrap();
    let mut node = Node::named("hidden").under(group);
    node.extras = Some("not \"JSON".into());
    let hidden = scene.add_node(node).unwrap();
    scene.add_node(Node::named("empty").under(group)).unwrap();

    let mut parent = Object::new(mesh).with_node(hidden);
    parent.visible = false;
    scene.add(parent).unwrap();
    let mut child = Object::new(mesh).with_node(hidden).at([3.0, 0.0, 0.0]);
    child.hovering = Picking::PassThrough;
    scene.add_named("child", child).unwrap();
    let mut ghost = Object::new(mesh).with_node(group).at([3.0, 0.0, 1.0]);
    ghost.picking = Picking::PassThrough;
    scene.add_named("ghost", ghost).unwrap();
    scene.add(Object::new(mesh).at([0.0, 3.0, 0.0])).unwrap();

    let reloaded = Reloaded::of(&scene);
    assert!(reloaded.keeps_ids() && reloaded.saved.warnings.is_empty());
    reloaded.assert_masks_match(&scene, &[None], 2);
    let wanted = [
        format!("hidden < hidden < {name}"),
        format!("child < hidden < {name}"),
        format!("ghost < {name}"),
        "-".into(),
    ];
    assert_eq!(paths(&reloaded.scene), wanted);
    let switches = |scene: &Scene| -> Vec<_> {
        let objects = scene.objects().map(|(_, object)| object);
        objects
            .map(|one| (one.visible, one.picking, one.hovering))
            .collect()
    };
    assert_eq!(switches(&reloaded.scene), switches(&scene));
    let extras = |name: &str| {
        let mut nodes = reloaded.scene.nodes().map(|(_, node)| node);
        let node = nodes.find(|node| node.name.as_deref() == Some(name));
        node.unwrap().extras.as_deref()
    };
    assert_eq!(extras(name), scene.node(group).unwrap().extras.as_deref());
    assert_eq!(extras("hidden"), Some(r#""not \"JSON""#));
    assert_eq!(extras("empty"), None);
}

#[test]
fn a_material_its_maps_and_every_attribute_come_back() {
    let mut scene = Scene::new();
    let texture = Texture::new([2, 1], vec![1, 2, 3, 0, 5, 6, 7, 255]).unwrap();
    let mut map = TextureMap::new(scene.add_texture(texture.clone()));
    let mut material = Material::colored([0.1, 0.2, 0.3]);
    material.normal_map = Some(map);
    map.wrap = [Wrap::Mirror, Wrap::Clamp];
    map.nearest = true;
    map.second_uvs = true;
    map.transform = Affine2::from_scale_angle_translation(Vec2::new(3.0, -2.0), 0.3, Vec2::X);
    material.color_map = Some(map);
    material.name = Some("lace".into());
    material.alpha = Alpha::Mask(0.4);
    material.emissive = Vec3::new(4.0, 1.0, 0.0);
    material.normal_scale = 0.5;
    material.unlit = true;
    material.double_sided = true;
    let mut primitive = ball(5).with_material(scene.add_material(material.clone()).unwrap());
    let positions = || primitive.positions.iter();
    primitive.normals = positions().map(|_| Vec3::Z).collect();
    primitive.uvs = positions().map(|p| p.truncate()).collect();
    primitive.second_uvs = positions().map(|p| p.truncate().perp()).collect();
    primitive.colors = positions()
        .map(|p| [p.x.to_bits() as u16, 7, 65534, 65535])
        .collect();
    let mut parts = vec![primitive; 3];
    parts[1].topology = Topology::Lines;
    parts[1].indices = vec![0, 7, 7, 20];
    parts[2].topology = Topology::Points;
    parts[2].indices = vec![9, 3];
    let mesh = scene.add_mesh(Mesh::new(parts.clone())).unwrap();
    scene.add(Object::new(mesh)).unwrap();

    let reloaded = Reloaded::of(&scene);
    reloaded.assert_masks_match(&scene, &[None], 1);
    assert_eq!(reloaded.count("images"), 1);
    let loaded = &reloaded.scene;
    let mesh = loaded.objects().next().unwrap().1.mesh;
    let found = &loaded.mesh(mesh).unwrap().primitives;
    assert_eq!(found.len(), 3);
    for (found, wanted) in found.iter().zip(&parts) {
        assert_eq!(
            (found.topology, &found.indices),
            (wanted.topology, &wanted.indices)
        );
        assert_eq!(
            (&found.positions, &found.normals),
            (&wanted.positions, &wanted.normals)
        );
        assert_eq!(
            (&found.uvs, &found.second_uvs),
            (&wanted.uvs, &wanted.second_uvs)
        );
        assert_eq!(found.colors, wanted.colors);
    }
    let found = loaded.material(found[0].material).unwrap();
    let found_map = found.color_map.unwrap();
    assert_eq!(loaded.texture(found_map.texture), Some(&texture));
    assert!(found_map.transform.abs_diff_eq(map.transform, 1e-6));
    material.color_map.as_mut().unwrap().transform = found_map.transform;
    for map in [&mut material.color_map, &mut material.normal_map] {
        map.as_mut().unwrap().texture = found_map.texture;
    }
    assert_eq!(*found, material);
}

#[test]
fn tints_become_materials_of_meshes_that_share_their_arrays() {
    let teapots = demo::teapots(5).unwrap();
    let reloaded = Reloaded::of(&teapots);
    assert!(reloaded.keeps_ids());
    reloaded.assert_masks_match(&teapots, &[None], 5);
    let alone = Reloaded::of(&demo::teapots(1).unwrap());
    assert_eq!(reloaded.count("accessors"), alone.count("accessors"));
    for ((_, old), (_, new)) in teapots.objects().zip(reloaded.scene.objects()) {
        let material = reloaded.scene.mesh(new.mesh).unwrap().primitives[0].material;
        let tint = old
            .tint
            .map(|channel| (f32::from(channel) / 255.0).powf(2.2));
        let wanted = Vec4::from((Vec3::from(tint) * 0.85, 1.0));
        assert!(
            reloaded
                .scene
                .material(material)
                .unwrap()
                .color
                .abs_diff_eq(wanted, 0.01)
        );
    }
}

#[test]
fn triangles_that_the_scene_reordered_keep_their_numbers() {
    let mut primitive = ball(60);
    fastrand::Rng::with_seed(1).shuffle(primitive.indices.as_chunks_mut::<3>().0);
    let mut scene = Scene::new();
    let mesh = scene.add_mesh(primitive.clone()).unwrap();
    assert_ne!(
        scene.mesh(mesh).unwrap().primitives[0].indices,
        primitive.indices
    );
    scene.add(Object::new(mesh)).unwrap();
    let [after, before] = [Reloaded::of(&scene).scene, scene].map(|scene| {
        let mut engine = engine(scene, Camera::look_at([0.1, 0.2, 3.0], [0.0; 3]));
        let answers = pick_everywhere(&mut engine, |query: Query| query.method(Method::Ray));
        let hits = answers.iter().filter_map(|answer| answer.hit());
        hits.map(|hit| hit.triangle).collect::<Vec<_>>()
    });
    assert!(before.len() > 500);
    assert_eq!(after, before);
}

#[test]
fn loaded_instances_stay_instances_but_for_one_that_was_moved() {
    const COUNT: usize = 5000;
    let mut rng = fastrand::Rng::with_seed(2);
    let mut number = || rng.f32() * 2.0 - 1.0;
    let translations: Vec<_> = (0..COUNT)
        .map(|_| [(); 3].map(|()| number() * 9.0))
        .collect();
    let scales: Vec<_> = (0..COUNT).map(|_| [(); 3].map(|()| number())).collect();
    let rotations = (0..COUNT).map(|_| Vec4::from([(); 4].map(|()| number())).normalize());
    let rotations: Vec<_> = rotations.map(|rotation| rotation.to_array()).collect();
    let mut gltf = Gltf::triangle();
    let attributes = json!({
        "TRANSLATION": gltf.floats(&translations), "ROTATION": gltf.floats(&rotations), "SCALE": gltf.floats(&scales),
    });
    gltf.json["nodes"][0]["extensions"] =
        json!({"EXT_mesh_gpu_instancing": {"attributes": attributes}});
    let mut scene = load("many.glb", &gltf.glb());

    let reloaded = Reloaded::of(&scene);
    assert_eq!(reloaded.count("nodes"), 1);
    assert!(reloaded.saved.bytes < 41 * COUNT as u64);
    assert_eq!(
        reloaded.scene.objects().last().unwrap().1.instance,
        Some(COUNT as u32 - 1)
    );

    let turn = DAffine3::from_rotation_translation(DQuat::from_rotation_x(0.1), DVec3::splat(0.1));
    let moved = ObjectId::new(77).unwrap();
    scene
        .update(moved, |object| object.transform = turn * object.transform)
        .unwrap();
    let reloaded = Reloaded::of(&scene);
    assert_eq!(reloaded.count("nodes"), 4);
    reloaded.assert_masks_match(&scene, &[None], 100);
    for ((_, old), (_, new)) in scene.objects().zip(reloaded.scene.objects()) {
        assert!(new.transform.abs_diff_eq(old.transform, 1e-12));
    }
}

#[test]
fn a_grid_far_from_the_origin_is_saved_as_instances() {
    let mut scene = Scene::new();
    let mesh = scene.add_mesh(ball(3)).unwrap();
    for cell in 0..16 {
        let offset = DVec3::new(f64::from(cell % 4), f64::from(cell / 4), 0.0) * 2.5;
        scene.add(Object::new(mesh).at(FAR + offset)).unwrap();
    }
    let reloaded = Reloaded::of(&scene);
    assert_eq!(reloaded.count("nodes"), 1);
    reloaded.assert_masks_match(&scene, &[None], 16);
}

#[test]
fn some_objects_take_along_only_what_they_use() {
    let mut gallery = demo::build(demo::Demo::Gallery);
    let teapot = gallery.find("Teapot").unwrap();
    let reloaded = Reloaded::by(&Saver::new().objects(&[teapot, teapot]), &gallery);
    let others: Vec<_> = gallery
        .objects()
        .map(|(id, _)| id)
        .filter(|&id| id != teapot)
        .collect();
    for id in others {
        gallery.remove(id).unwrap();
    }
    reloaded.assert_masks_match(&gallery, &[None], 1);
    assert_eq!(paths(&reloaded.scene), paths(&gallery));
    assert_eq!(
        reloaded.count("nodes"),
        paths(&gallery)[0].split(" < ").count()
    );
    let counts = ["meshes", "cameras", "animations"].map(|list| reloaded.count(list));
    assert_eq!(counts, [1, 0, 0]);
}

#[test]
fn what_gltf_cannot_hold_gives_a_warning() {
    let mut scene = Scene::new();
    let nothing = scene.add_mesh(Primitive::default()).unwrap();
    scene.add(Object::new(nothing)).unwrap();
    let mut wall = Object::new(scene.add_mesh(ball(3)).unwrap());
    wall.picking = Picking::Blocks;
    wall.layers = 6;
    wall.playback.speed = 2.0;
    let wall = scene.add(wall).unwrap();
    let saved = Reloaded::of(&scene).saved;
    assert_eq!(saved.objects, [wall]);
    for words in ["left out", "block picks", "layers", "speed"] {
        assert!(
            saved.warnings.iter().any(|warning| warning.contains(words)),
            "{words}"
        );
    }
}
