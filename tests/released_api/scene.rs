//! `vkpick::scene`: building a scene, and looking at it.

use std::sync::Arc;

use vkpick::glam::{Affine2, DAffine3, DVec2, DVec3, Vec2, Vec3, Vec4};
use vkpick::scene::{
    Alpha, Bounds, Camera, MAX_IMAGE_SIDE, MAX_OBJECTS, MAX_SECTIONS, Material, MaterialId, Mesh,
    MeshId, Node, NodeId, Object, Picking, Playback, Primitive, Projection, Ray, Scene, SceneError,
    Section, Texture, TextureId, TextureMap, Topology, View, Wrap,
};
use vkpick::{ObjectId, Rect};

use crate::{SIZE, assert_near, camera, square};

const _: () = assert!(MAX_OBJECTS >= 1_usize << 24);
const _: () = assert!(MAX_SECTIONS >= 4_usize);
const _: () = assert!(MAX_IMAGE_SIDE >= 16_384_u32);

#[test]
fn materials_and_textures() {
    let mut scene = Scene::new();
    let texture = Texture::new([1, 2], vec![9; 8]).unwrap();
    assert_eq!(
        (texture.size(), texture.rgba()),
        ([1_u32, 2], &[9_u8; 8][..])
    );
    assert!(Texture::new([1, 2], vec![9; 7]).is_err());
    let texture_id: TextureId = scene.add_texture(texture.clone());
    assert_eq!(scene.texture(texture_id), Some(&texture));

    let mut map = TextureMap::new(texture_id);
    assert_eq!((map.texture, map.wrap), (texture_id, [Wrap::Repeat; 2]));
    map.wrap = [Wrap::Clamp, Wrap::Mirror];
    map.nearest = true;
    map.second_uvs = true;
    map.transform = Affine2::from_scale(Vec2::splat(2.0));

    let mut material = Material::colored([1.0, 0.5, 0.0]);
    assert_eq!(material.color, Vec4::new(1.0, 0.5, 0.0, 1.0));
    material.name = Some(String::from("brass"));
    material.metallic = 1.0_f32;
    material.roughness = 0.5_f32;
    material.emissive = Vec3::ZERO;
    material.double_sided = true;
    material.unlit = false;
    material.color_map = Some(map);
    material.metallic_roughness_map = Some(map);
    material.normal_map = Some(map);
    material.normal_scale = 0.5_f32;
    material.occlusion_map = Some(map);
    material.occlusion_strength = 0.5_f32;
    material.emissive_map = Some(map);
    for alpha in [Alpha::Opaque, Alpha::Mask(0.5_f32), Alpha::Blend] {
        material.alpha = alpha;
        let id: MaterialId = scene.add_material(material.clone()).unwrap();
        assert_eq!(scene.material(id), Some(&material));
    }
    assert_eq!(
        scene.material(MaterialId::default()),
        Some(&Material::default())
    );
}

#[test]
fn meshes() {
    let mut triangles: Primitive = square().with_material(MaterialId::default());
    assert_eq!(triangles.topology, Topology::Triangles);
    assert_eq!(triangles.material, MaterialId::default());
    triangles.normals = vec![Vec3::Z; 4];
    triangles.uvs = vec![Vec2::ZERO; 4];
    triangles.second_uvs = vec![Vec2::ONE; 4];
    triangles.colors = vec![[u16::MAX; 4]; 4];
    let of_topology = |topology| {
        let mut primitive = Primitive::default();
        primitive.topology = topology;
        primitive.positions = vec![Vec3::ZERO, Vec3::X];
        primitive.indices = vec![0_u32, 1];
        primitive
    };
    let mut mesh = Mesh::new(vec![
        triangles,
        of_topology(Topology::Lines),
        of_topology(Topology::Points),
    ]);
    mesh.name = Some(String::from("kite"));
    mesh.origin = DVec3::new(10.0, 0.0, 0.0);

    let mut scene = Scene::new();
    let id: MeshId = scene.add_mesh(mesh).unwrap();
    let mesh: &Mesh = scene.mesh(id).unwrap();
    assert_eq!(
        (mesh.name.as_deref(), mesh.triangle_count()),
        (Some("kite"), 2_usize)
    );
    let counts: Vec<usize> = mesh
        .primitives
        .iter()
        .map(Primitive::element_count)
        .collect();
    assert_eq!(counts, [2, 1, 2]);
    scene.add(Object::new(id)).unwrap();
    assert_eq!(scene.bounds().centre(), DVec3::new(10.0, 0.0, 0.0));
}

#[test]
fn objects_and_nodes() {
    let mut scene = Scene::default();
    let mesh = scene.add_mesh(square()).unwrap();
    let root: NodeId = scene.add_node(Node::named("ship")).unwrap();
    let mut node = Node::default().under(root);
    node.name = Some(Arc::<str>::from("sail"));
    node.source_index = Some(3_u32);
    node.extras = Some(Box::<str>::from("{}"));
    let child = scene.add_node(node.clone()).unwrap();
    assert_eq!((scene.node(child), node.parent), (Some(&node), Some(root)));
    assert_eq!(scene.nodes().last(), Some((child, &node)));

    let moved = DAffine3::from_translation(DVec3::X);
    let mut object = Object::new(mesh).with_transform(moved).with_node(child);
    assert_eq!(object, Object::new(mesh).at(DVec3::X).with_node(child));
    assert_eq!(
        (object.mesh, object.transform, object.node),
        (mesh, moved, Some(child))
    );
    assert_eq!(object.picking, Picking::Pickable);
    object.instance = Some(2_u32);
    object.picking = Picking::Blocks;
    object.hovering = Picking::PassThrough;
    object.layers = 2_u32;
    object.tint = [255_u8, 0, 0];
    let Playback {
        clip, phase, speed, ..
    } = object.playback;
    assert_eq!((clip, phase, speed), (None::<u16>, 0.0_f32, 1.0_f32));

    let first: ObjectId = scene.add(object.clone()).unwrap();
    assert_eq!((first.get(), first.to_string()), (1_u32, "1".to_owned()));
    assert_eq!(
        (scene.name(first), scene.find("sail")),
        (Some("sail"), Some(first))
    );
    assert_eq!(scene.objects().next(), Some((first, &object)));
    assert_eq!(scene.bounds_of(&[first]).centre(), DVec3::X);

    let last = ObjectId::new(u32::MAX).unwrap();
    assert_eq!(ObjectId::new(0), None);
    scene.add_with_id(last, Object::new(mesh)).unwrap();
    assert_eq!(
        scene.add_with_id(last, Object::new(mesh)),
        Err(SceneError::DuplicateId(last))
    );
    assert_eq!(
        (scene.object_count(), scene.triangle_count()),
        (2_usize, 4_u64)
    );
    scene
        .update(last, |object: &mut Object| object.visible = false)
        .unwrap();
    assert!(!scene.remove(last).unwrap().visible);
    assert_eq!(scene.object(last), None);
}

#[test]
fn sections_and_glass() {
    let mut scene = Scene::new();
    let cut = Section {
        normal: DVec3::X,
        distance: 0.5,
    };
    scene.set_sections(&[cut]).unwrap();
    assert_eq!(scene.sections(), [cut]);
    assert!(scene.set_sections(&[cut; MAX_SECTIONS + 1]).is_err());
    assert_eq!(scene.min_alpha(), 0.01_f32);
    scene.set_min_alpha(0.5).unwrap();
    assert_eq!(scene.min_alpha(), 0.5);
}

#[test]
fn bounds() {
    let unit = Bounds {
        min: DVec3::ZERO,
        max: DVec3::ONE,
    };
    assert!(Bounds::EMPTY.is_empty() && !unit.is_empty());
    assert_eq!(Bounds::of([DVec3::ONE, DVec3::ZERO]), unit);
    assert_eq!(Bounds::EMPTY.union(unit), unit);
    let double = unit.transformed(&DAffine3::from_scale(DVec3::splat(2.0)));
    assert_eq!(
        (double.centre(), double.size()),
        (DVec3::ONE, DVec3::splat(2.0))
    );
    assert!(double.contains(&unit) && !unit.contains(&double));
}

#[test]
fn cameras_and_views() {
    let mut camera = camera();
    assert_eq!(
        (camera.eye, camera.target, camera.up),
        (DVec3::Z * 5.0, DVec3::ZERO, DVec3::Y)
    );
    assert_eq!(
        camera.projection,
        Projection::Perspective { fov_degrees: 45.0 }
    );
    assert_eq!(camera.axes(), [DVec3::X, DVec3::Y, DVec3::Z]);

    let pinhole = Projection::Intrinsics {
        focal: DVec2::splat(50.0),
        centre: DVec2::new(31.5, 23.5),
    };
    for projection in [
        camera.projection,
        Projection::Orthographic { height: 4.0 },
        pinhole,
    ] {
        camera.projection = projection;
        let view = View::new(camera, SIZE).unwrap();
        assert_eq!((view.camera(), view.size()), (&camera, SIZE));
        assert_eq!(view.rect(), Rect::new((0, 0), (63, 47)));
        let Ray { origin, direction } = view.ray((10, 20));
        let other: Ray = view.ray((13, 20));
        let here: DVec2 = view.project(origin + direction).unwrap();
        let there = view.project(other.origin + other.direction).unwrap();
        assert_near(there.x - here.x, 3.0);
    }
    assert!(View::new(camera, [MAX_IMAGE_SIDE + 1, 1]).is_err());

    let far = Bounds::of([DVec3::splat(100.0), DVec3::splat(102.0)]);
    for camera in [
        Camera::overview(far, DVec3::Y, SIZE),
        Camera::default().framing(far, SIZE),
    ] {
        let middle = View::new(camera, SIZE)
            .unwrap()
            .project(far.centre())
            .unwrap();
        assert!(middle.distance(DVec2::new(32.0, 24.0)) < 8.0);
    }
}
