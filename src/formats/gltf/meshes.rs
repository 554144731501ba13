//! Builds the meshes that the chosen scene uses.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use glam::{Vec3, Vec4};

use super::accessors::Accessors;
use super::hierarchy::Hierarchy;
use super::materials::Materials;
use super::rig::Motion;
use super::schema::{self, Attributes, Document, Int};
use super::vertices::{SharedVertices, Vertices};
use crate::formats::capacity::Counts;
use crate::formats::error::{Result, Within, ensure, invalid};
use crate::formats::geometry::{color_channel, is_usable, recentre, repair};
use crate::formats::job::Job;
use crate::formats::memory::reserve_mesh;
use crate::formats::parallel::mapped;
use crate::scene::{Influence, Mesh, MeshId, Primitive, Scene, Shape, Topology};

/// The meshes' share of a load's progress.
const STAGE: std::ops::Range<f32> = 0.4..0.85;

/// What the nodes that use a mesh do to it. Joints and morph targets that nothing uses are not read.
#[derive(Clone, Copy, Default)]
struct Usage {
    /// The fewest joints that any of its skins has.
    joints: Option<usize>,
    is_morphed: bool,
}

pub(super) struct Plan<'a> {
    document: &'a Document,
    used: BTreeMap<usize, Usage>,
    /// How many primitives use each accessor of positions.
    users: HashMap<usize, usize>,
    /// The least memory that the meshes will take.
    pub bytes: usize,
}

impl<'a> Plan<'a> {
    pub fn new(document: &'a Document, hierarchy: &Hierarchy, motion: &Motion) -> Self {
        let mut plan = Self {
            document,
            used: BTreeMap::new(),
            users: HashMap::new(),
            bytes: 0,
        };
        for (index, node) in hierarchy.shown(document) {
            let Some(mesh) = node.mesh else { continue };
            let usage = plan.used.entry(mesh.0).or_default();
            let joints = node.skin.map(|skin| document.skins[skin.0].joints.len());
            usage.joints = usage.joints.into_iter().chain(joints).min();
            usage.is_morphed |= motion.is_morphed(index);
        }
        for positions in
            primitives(document, &plan.used).filter_map(|(_, p)| p.attributes.get("POSITION"))
        {
            *plan.users.entry(positions.0).or_default() += 1;
        }
        let sizes = primitives(document, &plan.used)
            .map(|(usage, primitive)| plan.least_size(primitive, usage));
        plan.bytes = sizes.fold(0, usize::saturating_add);
        plan
    }

    /// What the file declares of each primitive.
    pub fn counts(&self) -> impl Iterator<Item = Counts> {
        primitives(self.document, &self.used).map(|(_, primitive)| self.counts_of(primitive))
    }

    fn counts_of(&self, primitive: &schema::Primitive) -> Counts {
        let count = |index: Option<&Int>| Some(self.document.accessors.get(index?.0)?.count.0);
        let Some(stored) = count(primitive.attributes.get("POSITION")) else {
            return Counts::default();
        };
        let listed = count(primitive.indices.as_ref());
        // Of shared vertices, a surface keeps about one for every six indices.
        let vertices = listed
            .filter(|_| self.is_shared(primitive))
            .map_or(stored, |indices| stored.min(indices / 6));
        let indices = listed.unwrap_or(stored);
        // The modes from 4 on are lists, strips and fans of triangles.
        let has_triangles = primitive.mode.is_none_or(|mode| mode.0 >= 4);
        let has = |name: &str| primitive.attributes.contains_key(name);
        Counts {
            vertices,
            has_normals: has("NORMAL"),
            has_uvs: has("TEXCOORD_0"),
            has_colors: has("COLOR_0"),
            triangles: if has_triangles { indices / 3 } else { 0 },
            indices,
        }
    }

    fn least_size(&self, primitive: &schema::Primitive, usage: Usage) -> usize {
        let Counts {
            vertices, indices, ..
        } = self.counts_of(primitive);
        let shapes = 1 + if usage.is_morphed {
            primitive.targets.len()
        } else {
            0
        };
        vertices
            .saturating_mul(shapes * size_of::<Vec3>())
            .saturating_add(indices.saturating_mul(4))
    }

    fn is_shared(&self, primitive: &schema::Primitive) -> bool {
        primitive
            .attributes
            .get("POSITION")
            .is_some_and(|positions| self.users[&positions.0] > 1)
    }

    /// The indices of the materials that are used, which may be out of range.
    pub fn materials(&self) -> BTreeSet<usize> {
        primitives(self.document, &self.used)
            .filter_map(|(_, primitive)| Some(primitive.material?.0))
            .collect()
    }

    /// Returns the meshes by their index in the file.
    pub fn add(
        &self,
        scene: &mut Scene,
        accessors: &Accessors,
        materials: &Materials,
    ) -> Result<HashMap<usize, MeshId>> {
        let (mut ids, mut shared, mut done) = (HashMap::new(), SharedVertices::new(), 0usize);
        for (&index, &usage) in &self.used {
            let (mesh, mut built) = (&self.document.meshes[index], Vec::new());
            built.reserve_exact(mesh.primitives.len());
            let before = done;
            for (number, primitive) in mesh.primitives.iter().enumerate() {
                accessors
                    .job
                    .progress(STAGE, before.midpoint(done), self.bytes)?;
                done = done.saturating_add(self.least_size(primitive, usage));
                let place = || format!("mesh {index}, primitive {number}");
                let Some(&positions) = primitive.attributes.get("POSITION") else {
                    accessors.job.warn(format_args!(
                        "{} has no positions, and is left out",
                        place()
                    ));
                    continue;
                };
                let shared = self.is_shared(primitive).then_some(&mut shared);
                let (vertices, indices) =
                    Vertices::new(accessors, primitive, positions, shared).within(place)?;
                let reader = Reader {
                    job: accessors.job,
                    primitive,
                    vertices,
                    place: &place,
                };
                let primitive = reader.read(indices, usage, materials).within(place)?;
                built.push(Primitive {
                    source_index: Some(number as u32),
                    ..primitive
                });
            }
            // Reading a mesh counts as half of its work, and adding it as the rest.
            accessors
                .job
                .progress(STAGE, before.midpoint(done), self.bytes)?;
            let mesh = Mesh {
                name: mesh.name.clone(),
                origin: recentre(&mut built),
                ..Mesh::new(built)
            };
            reserve_mesh(scene, &mesh)?;
            ids.insert(
                index,
                scene.add_mesh(mesh).within(|| format!("mesh {index}"))?,
            );
        }
        Ok(ids)
    }
}

fn primitives<'a>(
    document: &'a Document,
    used: &'a BTreeMap<usize, Usage>,
) -> impl Iterator<Item = (Usage, &'a schema::Primitive)> {
    used.iter().flat_map(|(&mesh, &usage)| {
        document.meshes[mesh]
            .primitives
            .iter()
            .map(move |p| (usage, p))
    })
}

struct Reader<'a> {
    job: &'a Job<'a>,
    primitive: &'a schema::Primitive,
    vertices: Vertices<'a>,
    place: &'a dyn Fn() -> String,
}

impl Reader<'_> {
    fn read(mut self, indices: Vec<u32>, usage: Usage, materials: &Materials) -> Result<Primitive> {
        let (topology, indices) = self.list_elements(indices)?;
        let colors = self.colors()?;
        let (material, second_set) = materials.get(self.primitive.material, !colors.is_empty())?;
        let mut primitive = Primitive {
            topology,
            indices,
            colors,
            material,
            vertex_numbers: self.vertices.source_numbers(),
            positions: self.vertices.attribute("POSITION")?,
            normals: self.vertices.attribute("NORMAL")?,
            uvs: self.vertices.attribute("TEXCOORD_0")?,
            second_uvs: second_set.map_or(Ok(Vec::new()), |set| {
                self.vertices.attribute(&format!("TEXCOORD_{set}"))
            })?,
            ..Primitive::default()
        };
        repair(&mut primitive, self.job, |vertex| {
            format!(
                "{}: vertex {}",
                (self.place)(),
                self.vertices.source_number(vertex)
            )
        });
        if materials.has_normal_map(self.primitive.material) && !primitive.normals.is_empty() {
            primitive.tangents = self.tangents();
        }
        if let Some(joints) = usage.joints {
            primitive.influences = self.influences(joints)?;
        }
        for (number, target) in self
            .primitive
            .targets
            .iter()
            .enumerate()
            .filter(|_| usage.is_morphed)
        {
            let morph = self
                .morph(target, &primitive)
                .within(|| format!("morph target {number}"))?;
            primitive.morphs.push(morph);
        }
        Ok(primitive)
    }

    /// None if any is unusable, since tangents can also be derived.
    fn tangents(&mut self) -> Vec<Vec4> {
        let read = self
            .vertices
            .attribute::<[f32; 4]>("TANGENT")
            .within(self.place);
        let usable = |tangent: [f32; 4]| {
            let direction = Vec4::from(tangent).truncate().try_normalize()?;
            Some(direction.extend(1_f32.copysign(tangent[3])))
        };
        let tangents = self.job.optional(read).unwrap_or_default().into_iter();
        tangents
            .map(usable)
            .collect::<Option<_>>()
            .unwrap_or_default()
    }

    /// Turns strips, fans and loops into lists.
    fn list_elements(&self, mut indices: Vec<u32>) -> Result<(Topology, Vec<u32>)> {
        // Draco always gives a list of triangles.
        let mode = self
            .primitive
            .mode
            .filter(|_| self.primitive.extensions.draco.is_none())
            .map_or(4, |mode| mode.0);
        if matches!(mode, 2 | 3 | 5 | 6) {
            self.job
                .geometry
                .claim(indices.len(), 2 * size_of::<u32>())?;
        }
        let strip = |(number, w): (usize, &[u32])| {
            if number % 2 == 0 {
                [w[0], w[1], w[2]]
            } else {
                [w[0], w[2], w[1]]
            }
        };
        let (topology, mut indices) = match mode {
            0 => (Topology::Points, indices),
            1 => (Topology::Lines, indices),
            2 | 3 => {
                indices.extend(
                    indices
                        .first()
                        .copied()
                        .filter(|_| mode == 2 && indices.len() > 1),
                );
                (
                    Topology::Lines,
                    indices.windows(2).flatten().copied().collect(),
                )
            }
            4 => (Topology::Triangles, indices),
            5 => (
                Topology::Triangles,
                indices.windows(3).enumerate().flat_map(strip).collect(),
            ),
            6 => (
                Topology::Triangles,
                indices
                    .windows(3)
                    .flat_map(|w| [w[1], w[2], indices[0]])
                    .collect(),
            ),
            _ => return Err(invalid!("{mode} is not a primitive mode")),
        };
        let (count, corners) = (indices.len(), topology.corners());
        if count % corners != 0 {
            self.job.warn(format_args!(
                "{}: {count} indices are not a multiple of {corners}",
                (self.place)()
            ));
            indices.truncate(count - count % corners);
        }
        Ok((topology, indices))
    }

    fn colors(&mut self) -> Result<Vec<[u16; 4]>> {
        Ok(if self.vertices.width("COLOR_0")? == Some(3) {
            let colors = self.vertices.fractions::<[f32; 3]>("COLOR_0")?;
            mapped(&colors, |&[red, green, blue]| {
                [red, green, blue, 1.0].map(color_channel)
            })
        } else {
            let colors = self.vertices.fractions::<[f32; 4]>("COLOR_0")?;
            mapped(&colors, |color| color.map(color_channel))
        })
    }

    fn influences(&mut self, joint_count: usize) -> Result<Vec<Influence>> {
        let mut sets = Vec::new();
        loop {
            let joints = self
                .vertices
                .attribute::<[f32; 4]>(&format!("JOINTS_{}", sets.len()))?;
            if joints.is_empty() {
                break;
            }
            let weights = self
                .vertices
                .fractions::<[f32; 4]>(&format!("WEIGHTS_{}", sets.len()))?;
            ensure!(
                !weights.is_empty(),
                "it has JOINTS_{0} but no WEIGHTS_{0}",
                sets.len()
            );
            sets.push((joints, weights));
        }
        let vertex_count = sets.first().map_or(0, |(joints, _)| joints.len());
        let mut influences = Vec::with_capacity(vertex_count * 4 * sets.len());
        for vertex in 0..vertex_count {
            let pulls = || {
                sets.iter()
                    .flat_map(|(joints, weights)| joints[vertex].into_iter().zip(weights[vertex]))
            };
            let (total, number) = (
                pulls().map(|(_, w)| w.max(0.0)).sum::<f32>(),
                self.vertices.source_number(vertex),
            );
            ensure!(
                total.is_finite() && pulls().all(|(_, w)| w.is_finite()),
                "vertex {number} has a weight that is not finite"
            );
            for (slot, (joint, weight)) in pulls().enumerate() {
                // A vertex that nothing pulls follows its first joint.
                let weight = if total > 0.0 {
                    weight.max(0.0) / total
                } else {
                    f32::from(slot == 0)
                };
                let joint = if weight > 0.0 { joint } else { 0.0 };
                ensure!(
                    joint >= 0.0 && (joint as usize) < joint_count,
                    "vertex {number}: joint index {joint} is out of range: the skin has {joint_count} joints"
                );
                influences.push(Influence {
                    joint: joint as u32,
                    weight,
                });
            }
        }
        Ok(influences)
    }

    fn morph(&mut self, target: &Attributes, base: &Primitive) -> Result<Shape> {
        let mut positions: Vec<Vec3> = target
            .get("POSITION")
            .map_or(Ok(Vec::new()), |&index| self.vertices.read(index))?;
        self.job
            .geometry
            .claim(base.positions.len() - positions.len(), size_of::<Vec3>())?;
        positions.resize(base.positions.len(), Vec3::ZERO);
        if let Some(vertex) = positions
            .iter()
            .position(|shift| !is_usable(shift.as_dvec3()))
        {
            return Err(invalid!(
                "vertex {} is not finite, or is beyond 1e29",
                self.vertices.source_number(vertex)
            ));
        }
        let normals = target.get("NORMAL").filter(|_| !base.normals.is_empty());
        let mut normals: Vec<Vec3> =
            normals.map_or(Ok(Vec::new()), |&index| self.vertices.read(index))?;
        normals
            .iter_mut()
            .filter(|shift| !shift.is_finite())
            .for_each(|shift| *shift = Vec3::ZERO);
        Ok(Shape { positions, normals })
    }
}
