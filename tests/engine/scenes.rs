//! Small scenes, and seeded random ones.

use fastrand::Rng;
use vkpick::glam::{DAffine3, DMat3, DQuat, DVec3, Vec2, Vec3};
use vkpick::scene::{
    Alpha, Material, MaterialId, MeshId, Object, Primitive, Scene, Texture, TextureMap, Topology,
    Wrap,
};

/// From -1 to 1, facing +Z.
pub fn quad() -> Primitive {
    let corners = [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)].map(Vec2::from);
    let mut quad = Primitive::triangles(
        corners.map(|corner| corner.extend(0.0)).to_vec(),
        vec![0, 1, 2, 0, 2, 3],
    );
    quad.uvs = corners.map(|corner| corner / 2.0 + 0.5).to_vec();
    quad
}

/// From -1 to 1.
pub fn cube() -> Primitive {
    let corner =
        |bits: u32| Vec3::from_array([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }));
    let faces = [
        [0, 2, 3, 1],
        [4, 5, 7, 6],
        [0, 1, 5, 4],
        [2, 6, 7, 3],
        [0, 4, 6, 2],
        [1, 3, 7, 5],
    ];
    let indices = faces
        .into_iter()
        .flat_map(|[a, b, c, d]| [a, b, c, a, c, d]);
    Primitive::triangles((0..8).map(corner).collect(), indices.collect())
}

/// With a cavity from -`inner` to `inner`.
pub fn hollow_cube(inner: f32) -> Primitive {
    let (mut hollow, cavity) = (cube(), cube());
    hollow
        .positions
        .extend(cavity.positions.iter().map(|position| position * inner));
    hollow
        .indices
        .extend(cavity.indices.iter().rev().map(|index| index + 8));
    hollow
}

/// A closed unit sphere of `2 * steps²` triangles.
pub fn ball(steps: u32) -> Primitive {
    let grid = || (0..=steps).flat_map(|row| (0..=steps).map(move |column| (row, column)));
    let uvs: Vec<_> = grid()
        .map(|(row, column)| Vec2::new(column as f32, row as f32) / steps as f32)
        .collect();
    let point = |uv: &Vec2| {
        let (turn, tilt) = (
            uv.x.fract() * std::f32::consts::TAU,
            uv.y * std::f32::consts::PI,
        );
        Vec3::new(tilt.sin() * turn.sin(), tilt.cos(), tilt.sin() * turn.cos())
    };
    let cells = grid()
        .filter(|&(row, column)| row < steps && column < steps)
        .map(|(row, column)| row * (steps + 1) + column);
    let indices = cells
        .flat_map(|a| [a, a + steps + 1, a + 1, a + 1, a + steps + 1, a + steps + 2])
        .collect();
    let mut ball = Primitive::triangles(uvs.iter().map(point).collect(), indices);
    ball.uvs = uvs;
    ball
}

pub fn placed(mesh: MeshId, position: [f64; 3], scale: f64) -> Object {
    Object::new(mesh)
        .with_transform(DAffine3::from_scale(DVec3::splat(scale)))
        .at(position)
}

pub fn material(scene: &mut Scene, edit: impl FnOnce(&mut Material)) -> MaterialId {
    let mut material = Material::default();
    edit(&mut material);
    scene.add_material(material).unwrap()
}

/// A cutout whose alpha is noise.
pub fn leaves(scene: &mut Scene, rng: &mut Rng, side: u32) -> MaterialId {
    let rgba = (0..side * side)
        .flat_map(|_| [90, 200, 60, rng.u8(..)])
        .collect();
    let mut map = TextureMap::new(scene.add_texture(Texture::new([side, side], rgba).unwrap()));
    map.wrap = [Wrap::Mirror, Wrap::Repeat];
    map.transform = vkpick::glam::Affine2::from_scale_angle_translation(
        Vec2::splat(1.3),
        0.4,
        Vec2::splat(-0.7),
    );
    material(scene, |material| {
        (material.alpha, material.color_map, material.double_sided) =
            (Alpha::Mask(0.5), Some(map), true)
    })
}

pub fn glass(scene: &mut Scene, alpha: f32) -> MaterialId {
    material(scene, |material| {
        (material.alpha, material.color.w) = (Alpha::Blend, alpha)
    })
}

pub fn vector(rng: &mut Rng) -> DVec3 {
    DVec3::new(rng.f64(), rng.f64(), rng.f64()) * 2.0 - 1.0
}

/// Within 4 units of `centre`: turned, stretched and sheared, and mirrored half the time.
pub fn random_transform(rng: &mut Rng, centre: DVec3) -> DAffine3 {
    let scale =
        (vector(rng).abs() * 0.8 + 0.2) * DVec3::new(if rng.bool() { -1.0 } else { 1.0 }, 1.0, 1.0);
    let shear = DMat3::from_cols(DVec3::X, DVec3::new(rng.f64() * 0.5, 1.0, 0.0), DVec3::Z);
    let linear = DMat3::from_quat(DQuat::from_scaled_axis(vector(rng) * 3.0))
        * shear
        * DMat3::from_diagonal(scale);
    DAffine3::from_mat3_translation(linear, centre + vector(rng) * 4.0)
}

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Contents {
    /// Opaque triangles, one-sided and two-sided.
    Solids,
    /// Those, cutouts and glass.
    Surfaces,
    /// Those, lines and points.
    Everything,
}

/// Objects of every kind that cut through each other, in no order.
pub fn random(seed: u64, contents: Contents, centre: DVec3) -> Scene {
    let (mut rng, mut scene) = (Rng::with_seed(seed), Scene::new());
    let two_sided = material(&mut scene, |material| material.double_sided = true);
    let soup = Primitive::triangles(
        (0..90).map(|_| vector(&mut rng).as_vec3()).collect(),
        (0..90).collect(),
    );
    let mut primitives = vec![
        quad(),
        quad().with_material(two_sided),
        ball(5),
        ball(14),
        soup.clone(),
    ];
    if contents >= Contents::Surfaces {
        primitives.push(quad().with_material(leaves(&mut scene, &mut rng, 4)));
        primitives.push(ball(6).with_material(glass(&mut scene, 0.3)));
        primitives.push(quad().with_material(glass(&mut scene, 0.0)));
    }
    if contents >= Contents::Everything {
        for topology in [Topology::Lines, Topology::Points] {
            let mut sprites = soup.clone();
            sprites.topology = topology;
            sprites.indices.truncate(8);
            primitives.push(sprites);
        }
    }
    let meshes: Vec<_> = primitives
        .into_iter()
        .map(|primitive| scene.add_mesh(primitive).unwrap())
        .collect();
    for _ in 0..90 {
        let object = Object::new(meshes[rng.usize(..meshes.len())]);
        scene
            .add(object.with_transform(random_transform(&mut rng, centre)))
            .unwrap();
    }
    scene
}
