//! The rolling ground under a flock: its heights, and a mesh of exactly those.

use glam::{Vec2, Vec3};

use crate::scene::{HeightMap, Material, Mesh, Object, Picking, Primitive, Scene, SceneError};

const MAX_CELLS: u32 = 256;

/// Gentle hills out to `reach`, for agents that are `spacing` apart.
pub(super) fn hills(reach: f32, spacing: f32) -> HeightMap {
    let cells = ((2.0 * reach / spacing) as u32).clamp(32, MAX_CELLS);
    let mut ground = HeightMap {
        reach,
        cells,
        heights: Vec::new(),
    };
    // Hills widen with the cells, which would otherwise be too coarse to show them.
    let scale = (4.0 * spacing).max(8.0 * reach / cells as f32);
    let height = |at: Vec2| {
        let Vec2 { x, y: z } = at / scale;
        let broad = (0.43 * x + (0.31 * z).sin()).sin() * (0.37 * z - 0.5).cos();
        scale * (0.3 * broad + 0.1 * (x + 0.6 * z).sin() * (1.1 * z - 0.4 * x).sin())
    };
    ground.heights = grid(&ground).map(height).collect();
    ground
}

/// The x and z of each height.
fn grid(&HeightMap { reach, cells, .. }: &HeightMap) -> impl Iterator<Item = Vec2> + use<> {
    let along = move |index: u32| (index as f32 / cells as f32 * 2.0 - 1.0) * reach;
    (0..=cells)
        .flat_map(move |row| (0..=cells).map(move |column| Vec2::new(along(column), along(row))))
}

/// Adds the ground as an object that hides what is behind it, but is never picked.
pub(super) fn add(scene: &mut Scene, ground: &HeightMap) -> Result<(), SceneError> {
    let (cell, row) = (2.0 * ground.reach / ground.cells as f32, ground.cells + 1);
    let peak = ground
        .heights
        .iter()
        .copied()
        .fold(f32::MIN_POSITIVE, f32::max);
    let grass = Material {
        name: Some("Grass".into()),
        roughness: 0.95,
        ..Material::colored([1.0; 3])
    };
    let mut surface = Primitive::default().with_material(scene.add_material(grass)?);
    for (at, &height) in grid(ground).zip(&ground.heights) {
        let fall =
            |along: Vec2| ground.height(at - along * cell) - ground.height(at + along * cell);
        let color =
            Vec3::new(0.06, 0.16, 0.06).lerp(Vec3::new(0.3, 0.33, 0.12), height / peak * 0.5 + 0.5);
        surface.positions.push(Vec3::new(at.x, height, at.y));
        surface
            .normals
            .push(Vec3::new(fall(Vec2::X), 2.0 * cell, fall(Vec2::Y)).normalize_or(Vec3::Y));
        surface.colors.push(
            (color.extend(1.0) * 65535.0)
                .to_array()
                .map(|channel| channel as u16),
        );
    }
    for corner in (0..ground.cells).flat_map(|z| (0..ground.cells).map(move |x| z * row + x)) {
        surface.indices.extend([
            corner,
            corner + row,
            corner + 1,
            corner + 1,
            corner + row,
            corner + row + 1,
        ]);
    }
    let mesh = scene.add_mesh(Mesh {
        name: Some("Ground".into()),
        ..surface.into()
    })?;
    let object = Object {
        picking: Picking::Blocks,
        hovering: Picking::Blocks,
        ..Object::new(mesh)
    };
    scene.add_named("Ground", object).map(drop)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_mesh_faces_up_and_lies_on_the_height_map() {
        let (mut scene, ground) = (Scene::new(), hills(40.0, 1.5));
        add(&mut scene, &ground).unwrap();
        let surface = &scene.meshes().next().unwrap().1.primitives[0];
        for triangle in surface.indices.chunks(3) {
            let [a, b, c] = [0, 1, 2].map(|corner| surface.positions[triangle[corner] as usize]);
            let middle = (a + b + c) / 3.0;
            assert!((b - a).cross(c - a).y > 0.0);
            assert!((ground.height(Vec2::new(middle.x, middle.z)) - middle.y).abs() < 1e-4);
        }
    }
}
