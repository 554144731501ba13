//! An OBJ file's contents, sorted into objects and primitives but not yet triangulated.

use glam::{DVec3, Vec2, Vec3};

use crate::scene::Topology;

#[derive(Default)]
pub(super) struct Model {
    pub pools: Pools,
    pub objects: Vec<Object>,
    /// What each `mtllib` line says.
    pub libraries: Vec<String>,
    /// The names that `usemtl` lines give.
    pub materials: Vec<String>,
}

/// What corners index. The whole file shares it.
#[derive(Default)]
pub(super) struct Pools {
    pub positions: Vec<DVec3>,
    /// One for each position, up to the last that has a colour.
    pub colors: Vec<Option<Vec3>>,
    pub uvs: Vec<Vec2>,
    pub normals: Vec<Vec3>,
}

#[derive(Default)]
pub(super) struct Object {
    pub name: Option<String>,
    /// The `o` that it is a group of, if that has another name.
    pub owner: Option<String>,
    pub parts: Vec<Part>,
    pub face_count: u32,
    pub triangle_count: u32,
}

/// An object's polygons, lines or points of one style. It becomes a primitive.
pub(super) struct Part {
    pub style: Style,
    pub corners: Vec<Corner>,
    /// Empty for lines and points.
    pub polygons: Vec<Polygon>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Style {
    pub topology: Topology,
    pub material: Option<usize>,
    pub has_uvs: bool,
    pub shading: Shading,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Shading {
    Flat,
    /// The file has normals.
    Given,
    /// Normals are averaged within each smoothing group.
    Smoothed,
}

/// Indices from 0. Only `position` is known to be in range.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub position: u32,
    pub uv: u32,
    /// The smoothing group, where the shading is smoothed.
    pub normal: u32,
}

impl Corner {
    pub const ABSENT: u32 = u32::MAX;
}

#[derive(Clone, Copy)]
pub(super) struct Polygon {
    pub corner_count: u32,
    /// Its number within the object.
    pub face: u32,
    /// Its first triangle's number within the object.
    pub first_triangle: u32,
}
