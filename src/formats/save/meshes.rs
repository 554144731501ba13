//! Meshes. In glTF a mesh names its materials, so each look of a mesh is a *variant*: a mesh that shares its arrays.

use std::collections::{HashMap, HashSet};

use glam::DVec3;
use serde_json::json;

use super::container::{Document, named, push};
use super::materials::Materials;
use super::source::{self, Item, drawn};
use super::vertices::Vertices;
use crate::scene::{Material, MaterialId, Mesh, MeshId, Primitive, Scene, SceneError, require};

const NO_TINT: [u8; 3] = [255; 3];

/// A loader copies a mesh for each variant. So a mesh keeps its tints if they are this few,
const FEW_TINTS: usize = 16;
/// or if its copies take no more than this.
const MOST_TINTED_BYTES: usize = 64 << 20;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Variant {
    mesh: MeshId,
    material: Option<MaterialId>,
    tint: [u8; 3],
    /// How many joints its skin has, if it is skinned.
    joints: Option<usize>,
}

/// What all objects of a mesh have in common.
struct Geometry<'a> {
    mesh: &'a Mesh,
    /// The part of the mesh's origin that is added to its positions. Its nodes carry the rest.
    shift: DVec3,
    keeps_tints: bool,
    /// Empty until a variant is added.
    primitives: Vec<Vertices<'a>>,
}

pub(super) struct Meshes<'a> {
    scene: &'a Scene,
    pub materials: Materials<'a>,
    geometries: HashMap<MeshId, Geometry<'a>>,
    variants: HashMap<Variant, usize>,
}

impl<'a> Meshes<'a> {
    pub fn new(scene: &'a Scene, items: &[Item<'a>], document: &mut Document) -> Self {
        #[derive(Default)]
        struct Uses {
            tints: HashSet<[u8; 3]>,
            is_rigged_or_instanced: bool,
        }

        let mut uses = HashMap::<MeshId, Uses>::new();
        for Item { object, rigged, .. } in items {
            let uses = uses.entry(object.mesh).or_default();
            uses.tints.insert(object.tint);
            uses.is_rigged_or_instanced |= rigged.is_some() || object.instance.is_some();
        }
        let mut geometries = HashMap::new();
        for (id, uses) in uses {
            let mesh = source::mesh(scene, id);
            let tints = uses.tints.len();
            let keeps_tints = tints <= FEW_TINTS || tints * rough_size(mesh) <= MOST_TINTED_BYTES;
            if !keeps_tints {
                document.warn(format!(
                    "{} loses its {tints} tints, as each would need a copy of it",
                    title(mesh)
                ));
            }
            // Skins and instances are in single precision, so they cannot carry a far origin as a node can.
            let is_shifted = uses.is_rigged_or_instanced && holds_origin_exactly(mesh);
            let geometry = Geometry {
                mesh,
                shift: if is_shifted { mesh.origin } else { DVec3::ZERO },
                keeps_tints,
                primitives: Vec::new(),
            };
            geometries.insert(id, geometry);
        }
        Self {
            scene,
            materials: Materials::new(scene),
            geometries,
            variants: HashMap::new(),
        }
    }

    /// Where the saved positions of a mesh have their origin, in the mesh's coordinates.
    pub fn origin(&self, id: MeshId) -> DVec3 {
        let geometry = &self.geometries[&id];
        geometry.mesh.origin - geometry.shift
    }

    pub fn variant(&self, item: &Item) -> Variant {
        let object = item.object;
        let keeps_tint = self.geometries[&object.mesh].keeps_tints;
        Variant {
            mesh: object.mesh,
            material: object.material,
            tint: if keeps_tint { object.tint } else { NO_TINT },
            joints: item.skin(self.scene).map(|skin| skin.joints.len()),
        }
    }

    /// The index of a variant, which is added when it is first asked for.
    pub fn index(
        &mut self,
        document: &mut Document<'a>,
        variant: Variant,
    ) -> Result<usize, SceneError> {
        if let Some(&index) = self.variants.get(&variant) {
            return Ok(index);
        }
        let geometry = self.geometries.get_mut(&variant.mesh);
        let geometry = geometry.expect("every object's mesh was surveyed");
        let mesh = geometry.mesh;
        if geometry.primitives.is_empty() {
            let targets = target_count(mesh);
            let add =
                |primitive| Vertices::new(&mut document.binary, primitive, geometry.shift, targets);
            geometry.primitives = drawn(mesh).map(add).collect();
        }
        let mut primitives = Vec::new();
        for (primitive, vertices) in drawn(mesh).zip(&mut geometry.primitives) {
            let material = variant.material.unwrap_or(primitive.material);
            let uv_sets = uv_sets(self.materials.get(material));
            let mut json = vertices.json(&mut document.binary, uv_sets);
            json["material"] = self
                .materials
                .index(document, material, variant.tint)?
                .into();
            if let Some(joints) = variant.joints {
                require!(
                    joints <= usize::from(u16::MAX),
                    "the skin of {} has {joints} joints, and the limit is {}",
                    title(mesh),
                    u16::MAX
                );
                vertices.add_skin(&mut document.binary, joints as u16, &mut json);
            }
            primitives.push(json);
        }
        let json = named(mesh.name.as_deref(), json!({"primitives": primitives}));
        let index = push(&mut document.meshes, json);
        self.variants.insert(variant, index);
        Ok(index)
    }
}

pub(super) fn frame_count(mesh: &Mesh) -> usize {
    let counts = drawn(mesh).map(|primitive| primitive.keyframes.len());
    counts.max().unwrap_or(0)
}

/// How many morph targets the saved mesh has: its own, or one for each keyframe.
pub(super) fn target_count(mesh: &Mesh) -> usize {
    let counts = drawn(mesh).map(|primitive| primitive.morphs.len());
    counts.fold(frame_count(mesh), usize::max)
}

fn title(mesh: &Mesh) -> String {
    match &mesh.name {
        Some(name) => format!("the mesh {name:?}"),
        None => "an unnamed mesh".into(),
    }
}

fn rough_size(mesh: &Mesh) -> usize {
    const POSITION_AND_NORMAL: usize = 24;
    let shapes = 1 + target_count(mesh);
    let size = |primitive: &Primitive| primitive.positions.len() * POSITION_AND_NORMAL * shapes;
    drawn(mesh).map(size).sum()
}

/// True of every mesh from a glTF file, whose positions were in single precision before they were recentred.
fn holds_origin_exactly(mesh: &Mesh) -> bool {
    let mut positions = drawn(mesh).flat_map(|primitive| &primitive.positions);
    mesh.origin == DVec3::ZERO
        || positions.all(|position| {
            let shifted = (position.as_dvec3() + mesh.origin).as_vec3();
            shifted.as_dvec3() - mesh.origin == position.as_dvec3()
        })
}

/// How many sets of texture coordinates a material reads.
fn uv_sets(material: &Material) -> usize {
    let maps = material.maps().into_iter().flatten();
    let sets = maps.map(|map| 1 + usize::from(map.second_uvs));
    sets.max().unwrap_or(0)
}
