//! Bounds for a part of a skinned or morphed mesh, in any pose, without visiting its vertices.
//! `gpu_scene/bounds.glsl` does the same on the GPU.
//!
//! A skinned vertex is `Σ wⱼ Mⱼ p`, with weights that add up to 1. Let `c` be the centre of the part's box at rest,
//! `mⱼ` the middle of the range of `wⱼ` in the part, and `o` the mean of the points `Mⱼ c` weighted by `mⱼ`. Then
//!
//! ```text
//! Σ wⱼ Mⱼ p - o = Σ (wⱼ - mⱼ) (Mⱼ c - o) + Σ wⱼ Mⱼ (p - c)
//! ```
//!
//! The first sum is small, since weights vary little within a small part. The second is within the largest of the
//! moved boxes. So the bound stays tight even where joints pull far apart.

use glam::{Affine3A, Vec3, Vec3A};

use super::{Aabb, Pose, Primitive};

/// The relative error of a sum over many joints or morph targets, whose weights add up to 1 only roughly.
const SKIN_ROUNDING: f32 = 2e-5;
/// The relative error of adding one morph target.
const MORPH_ROUNDING: f32 = 2.5e-7;

/// The range of one matrix's weight over some vertices.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Pull {
    /// 0 for the pose's own matrix, which moves what has no skin; else a joint's number plus one.
    pub matrix: u32,
    pub least: f32,
    pub most: f32,
}

/// How poses can move some vertices.
#[derive(Clone, Debug, Default)]
pub(crate) struct Deformation {
    /// Empty only if there are no vertices.
    pub pulls: Vec<Pull>,
    /// Around each morph target's displacements.
    pub targets: Vec<Aabb>,
}

impl Deformation {
    pub fn of(primitive: &Primitive, vertices: &[u32]) -> Self {
        let mut all = Self::default();
        let mut own = Vec::new();
        for &vertex in vertices {
            pulls_on(primitive, vertex as usize, &mut own);
            all.add_pulls(&own);
        }
        for morph in &primitive.morphs {
            let displacements = vertices
                .iter()
                .map(|&index| morph.positions[index as usize]);
            all.targets.push(Aabb::of(displacements));
        }
        all
    }

    /// Takes in the vertices of another.
    pub fn add(&mut self, other: &Self) {
        if self.pulls.is_empty() {
            return self.clone_from(other);
        }
        self.add_pulls(&other.pulls);
        // A target that one side lacks leaves its vertices still.
        let still = Aabb::of([Vec3::ZERO]);
        let count = self.targets.len().max(other.targets.len());
        self.targets.resize(count, still);
        for (index, target) in self.targets.iter_mut().enumerate() {
            *target = target.union(*other.targets.get(index).unwrap_or(&still));
        }
    }

    fn add_pulls(&mut self, others: &[Pull]) {
        if self.pulls.is_empty() {
            return self.pulls.extend(others);
        }
        // A matrix that one side lacks has a weight of 0 there.
        for pull in &mut self.pulls {
            let other = others.iter().find(|other| other.matrix == pull.matrix);
            pull.least = pull.least.min(other.map_or(0.0, |other| other.least));
            pull.most = pull.most.max(other.map_or(0.0, |other| other.most));
        }
        for &other in others {
            if self.pulls.iter().all(|pull| pull.matrix != other.matrix) {
                self.pulls.push(Pull {
                    least: 0.0,
                    ..other
                });
            }
        }
    }

    /// Holds the vertices in a pose, given a box that holds them at rest.
    pub fn bounds(&self, rest: Aabb, pose: &Pose) -> Aabb {
        let mut morphed = CentredBox::from(rest);
        for &(target, weight) in &pose.morphs {
            if let Some(&displacements) = self.targets.get(target as usize) {
                let displacements = CentredBox::from(displacements);
                morphed.centre += displacements.centre * weight;
                morphed.reach +=
                    displacements.reach * weight.abs() + morphed.farthest() * MORPH_ROUNDING;
            }
        }
        let moved = |pull: &Pull| {
            let joint = pose.joints.get(pull.matrix.wrapping_sub(1) as usize);
            morphed.transformed(joint.unwrap_or(&pose.matrix))
        };

        let mut centre = Vec3A::ZERO;
        let mut total = f32::MIN_POSITIVE;
        for pull in &self.pulls {
            centre += moved(pull).centre * (pull.least + pull.most);
            total += pull.least + pull.most;
        }
        centre /= total;
        let [mut drift, mut farthest, mut reach] = [Vec3A::ZERO; 3];
        for pull in &self.pulls {
            let moved = moved(pull);
            let offset = (moved.centre - centre).abs();
            drift += offset * (0.5 * (pull.most - pull.least));
            farthest = farthest.max(offset);
            reach = reach.max(moved.reach);
        }
        reach += drift.min(farthest);
        Aabb {
            min: (centre - reach).into(),
            max: (centre + reach).into(),
        }
    }
}

impl Pose {
    /// Holds what has no skin in this pose, given a box that holds it at rest.
    pub fn moved(&self, rest: Aabb) -> Aabb {
        let CentredBox { centre, reach } = CentredBox::from(rest).transformed(&self.matrix);
        Aabb {
            min: (centre - reach).into(),
            max: (centre + reach).into(),
        }
    }
}

/// Replaces `pulls` with those on one vertex. A file may name a joint twice.
fn pulls_on(primitive: &Primitive, vertex: usize, pulls: &mut Vec<Pull>) {
    pulls.clear();
    let count = primitive.influences_per_vertex();
    if count == 0 {
        pulls.push(Pull {
            matrix: 0,
            least: 1.0,
            most: 1.0,
        });
    }
    for influence in &primitive.influences[vertex * count..][..count] {
        let (matrix, weight) = (influence.joint + 1, influence.weight);
        match pulls.iter_mut().find(|pull| pull.matrix == matrix) {
            Some(pull) => {
                *pull = Pull {
                    matrix,
                    least: pull.least + weight,
                    most: pull.most + weight,
                }
            }
            None if weight > 0.0 => pulls.push(Pull {
                matrix,
                least: weight,
                most: weight,
            }),
            None => {}
        }
    }
}

#[derive(Clone, Copy)]
struct CentredBox {
    centre: Vec3A,
    reach: Vec3A,
}

impl From<Aabb> for CentredBox {
    fn from(aabb: Aabb) -> Self {
        Self {
            centre: aabb.centre().into(),
            reach: aabb.reach().into(),
        }
    }
}

impl CentredBox {
    fn farthest(self) -> Vec3A {
        self.centre.abs() + self.reach
    }

    #[inline]
    fn transformed(self, matrix: &Affine3A) -> Self {
        let widened = self.reach + self.farthest() * SKIN_ROUNDING;
        Self {
            centre: matrix.transform_point3a(self.centre),
            reach: matrix.matrix3.abs() * widened + matrix.translation.abs() * SKIN_ROUNDING,
        }
    }
}
