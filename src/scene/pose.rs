//! The current shape of each rigged mesh, and bounds that hold for it.

use glam::{Affine3A, DAffine3, DVec3, Vec3};

use super::rig::RigState;
use super::{Aabb, Binding, Bounds, Mesh, Rig, Switches};

/// One binding of one rig instance. It maps a mesh's stored positions to its object's coordinates, which are centred
/// on the binding's anchor so that single precision is enough.
#[derive(Clone, Debug)]
pub(crate) struct Pose {
    /// Moves the primitives that have no skin.
    pub matrix: Affine3A,
    /// Move those that have one.
    pub joints: Vec<Affine3A>,
    /// The morph targets whose weight is not 0.
    pub morphs: Vec<(u32, f32)>,
    /// Whether the node's transform turns faces inside out.
    pub mirrored: bool,
    /// Holds the mesh in this pose.
    pub bounds: Bounds,
    pub switches: Switches,
}

/// What a binding's poses have in common.
#[derive(Clone, Debug)]
pub(super) struct PoseRecipe {
    /// Where the mesh is at rest, in the file's coordinates.
    pub anchor: DVec3,
    /// Holds every pose so far, with room to spare, so that the BVH seldom has to follow the animation.
    pub animated_bounds: Bounds,
    extents: std::sync::Arc<Extents>,
    origin: DVec3,
}

/// Boxes from which a mesh's bounds in any pose follow without visiting its vertices.
#[derive(Debug)]
pub(super) struct Extents {
    unskinned: Aabb,
    /// Around the vertices that each joint pulls.
    joints: Vec<Aabb>,
    /// Around each morph target's displacements, and zero.
    morphs: Vec<Aabb>,
}

impl Extents {
    pub fn of(mesh: &Mesh) -> Self {
        let mut extents = Self {
            unskinned: Aabb::EMPTY,
            joints: Vec::new(),
            morphs: Vec::new(),
        };
        let grow = |boxes: &mut Vec<Aabb>, index: usize, by: Aabb| {
            boxes.resize(boxes.len().max(index + 1), Aabb::EMPTY);
            boxes[index] = boxes[index].union(by);
        };
        for primitive in &mesh.primitives {
            let per_vertex = primitive.influences_per_vertex();
            if per_vertex == 0 {
                extents.unskinned = extents
                    .unskinned
                    .union(Aabb::of(primitive.positions.iter().copied()));
            }
            for (index, influence) in primitive.influences.iter().enumerate() {
                let pulled =
                    (influence.weight > 0.0).then_some(primitive.positions[index / per_vertex]);
                grow(
                    &mut extents.joints,
                    influence.joint as usize,
                    Aabb::of(pulled),
                );
            }
            for (target, morph) in primitive.morphs.iter().enumerate() {
                grow(
                    &mut extents.morphs,
                    target,
                    Aabb::of(morph.positions.iter().copied()).with(Vec3::ZERO),
                );
            }
        }
        extents
    }

    pub fn joint_count(&self) -> usize {
        self.joints.len()
    }
}

impl PoseRecipe {
    pub fn new(
        rig: &Rig,
        binding: &Binding,
        origin: DVec3,
        extents: std::sync::Arc<Extents>,
        rest: &RigState,
    ) -> Self {
        let mut recipe = Self {
            anchor: DVec3::ZERO,
            animated_bounds: Bounds::EMPTY,
            extents,
            origin,
        };
        let first_joint = joint_transforms(rig, binding, rest).next();
        let placed = first_joint.unwrap_or(rest.world[binding.node as usize] * binding.local);
        recipe.anchor = placed.transform_point3(origin);
        recipe
    }

    /// Takes a mesh's new geometry. The anchor stays, since the objects' transforms include it.
    pub fn refit(&mut self, origin: DVec3, extents: std::sync::Arc<Extents>) {
        self.origin = origin;
        self.extents = extents;
        self.animated_bounds = Bounds::EMPTY;
    }

    /// Poses the mesh. Returns too whether the animated bounds had to grow.
    pub fn pose(&mut self, rig: &Rig, binding: &Binding, state: &RigState) -> (Pose, bool) {
        let anchored = |world: DAffine3| {
            let translation = world.transform_point3(self.origin) - self.anchor;
            // Animation can overflow however valid each key is. Such a pose shrinks to a point.
            let sane = translation.abs().max_element() < 1e18
                && world.matrix3.abs_diff_eq(glam::DMat3::ZERO, 1e18);
            if sane && translation.is_finite() {
                DAffine3 {
                    translation,
                    ..world
                }
                .as_affine3a()
            } else {
                Affine3A::ZERO
            }
        };
        let node = state.world[binding.node as usize] * binding.local;
        let weights = state.weights[binding.node as usize]
            .iter()
            .take(self.extents.morphs.len());
        let mut pose = Pose {
            matrix: anchored(node),
            joints: joint_transforms(rig, binding, state)
                .map(anchored)
                .collect(),
            morphs: (0..)
                .zip(weights.copied())
                .filter(|&(_, weight)| weight != 0.0)
                .collect(),
            mirrored: node.matrix3.determinant() < 0.0,
            bounds: Bounds::EMPTY,
            switches: Switches::ON,
        };
        // So does one whose vertices would overflow single precision, before or after they are placed.
        let reach = |&(target, weight): &(u32, f32)| {
            let Aabb { min, max } = self.extents.morphs[target as usize];
            max.max(-min).max_element() * weight.abs()
        };
        pose.bounds = self.bounds(&pose);
        let range = Bounds {
            min: DVec3::splat(-1e30),
            max: DVec3::splat(1e30),
        };
        if !(pose.morphs.iter().map(reach).sum::<f32>() < 1e30 && range.contains(&pose.bounds)) {
            pose.morphs.clear();
            pose.joints
                .iter_mut()
                .chain([&mut pose.matrix])
                .for_each(|matrix| *matrix = Affine3A::ZERO);
            pose.bounds = self.bounds(&pose);
        }
        let grew = !self.animated_bounds.contains(&pose.bounds);
        if grew {
            let spare = DVec3::splat(pose.bounds.size().max_element() * 0.05);
            self.animated_bounds = self.animated_bounds.union(Bounds {
                min: pose.bounds.min - spare,
                max: pose.bounds.max + spare,
            });
        }
        (pose, grew)
    }

    /// A skinned vertex is a weighted mean of points that each lie in their joint's moved box.
    fn bounds(&self, pose: &Pose) -> Bounds {
        let (mut low, mut high) = (DVec3::ZERO, DVec3::ZERO);
        for &(target, weight) in &pose.morphs {
            let reach = self.extents.morphs[target as usize].to_f64();
            let ends = Bounds::of([reach.min, reach.max].map(|end| end * f64::from(weight)));
            (low, high) = (low + ends.min, high + ends.max);
        }
        let moved = |(aabb, matrix): (&Aabb, &Affine3A)| {
            let rest = aabb.to_f64();
            Bounds {
                min: rest.min + low,
                max: rest.max + high,
            }
            .transformed(&matrix.as_daffine3())
        };
        let skinned = self
            .extents
            .joints
            .iter()
            .enumerate()
            .map(|(j, aabb)| (aabb, pose.joints.get(j).unwrap_or(&pose.matrix)));
        let bounds = skinned
            .chain([(&self.extents.unskinned, &pose.matrix)])
            .map(moved)
            .fold(Bounds::EMPTY, Bounds::union);
        if bounds.is_empty() {
            return bounds;
        }
        // Covers the rounding of single-precision skinning.
        let slack = bounds.min.abs().max(bounds.max.abs()).max_element() * 1e-5;
        Bounds {
            min: bounds.min - slack,
            max: bounds.max + slack,
        }
    }
}

fn joint_transforms<'a>(
    rig: &'a Rig,
    binding: &'a Binding,
    state: &'a RigState,
) -> impl Iterator<Item = DAffine3> {
    let skin = binding.skin.map(|skin| &rig.skins[skin as usize]);
    let joints = skin
        .into_iter()
        .flat_map(|skin| skin.joints.iter().zip(&skin.inverse_binds));
    joints.map(|(&joint, inverse_bind)| state.world[joint as usize] * *inverse_bind * binding.local)
}
