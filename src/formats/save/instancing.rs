//! `EXT_mesh_gpu_instancing`, which stores an object in at most 40 bytes, but only in single precision.
//! So it is used for those objects alone whose transforms it holds exactly.

use glam::{DAffine3, DQuat, DVec3, Vec3, Vec4};
use serde_json::{Value, json};

use super::container::Document;
use super::transform::{Trs, is_close};
use super::tree::INSTANCING;

/// Two or more objects that one node can hold.
pub(super) struct Run {
    /// The node's translation.
    pub origin: DVec3,
    instances: Vec<Instance>,
}

struct Instance {
    translation: Vec3,
    rotation: Vec4,
    scale: Vec3,
}

impl Instance {
    fn exactly(transform: DAffine3) -> Option<Self> {
        let trs = Trs::nearest(transform);
        // A file's rotation has unit length only up to its rounding, and was normalised when it was loaded.
        // Trying the lengths that it may have had finds its very numbers again.
        let lengths = [0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5, 6, -6, 7, -7, 8, -8];
        let translation = trs.translation.as_vec3();
        let scale = trs.scale.as_vec3();
        lengths.into_iter().find_map(|steps| {
            let length = 1.0 + f64::from(steps) * f64::from(f32::EPSILON) / 4.0;
            let rotation = (glam::DVec4::from(trs.rotation) * length).as_vec4();
            let loaded = Trs {
                translation: translation.as_dvec3(),
                rotation: DQuat::from_vec4(rotation.as_dvec4().normalize()),
                scale: scale.as_dvec3(),
            };
            is_close(loaded.to_affine(), transform).then_some(Self {
                translation,
                rotation,
                scale,
            })
        })
    }
}

impl Run {
    /// As many of the first transforms as can be instances.
    pub fn starting(transforms: impl Iterator<Item = DAffine3> + Clone) -> Option<Self> {
        let first = transforms.clone().next()?;
        transforms.clone().nth(1)?;
        // Far from the world's origin, single precision may still hold the offsets from the first.
        [DVec3::ZERO, first.translation]
            .into_iter()
            .find_map(|origin| {
                let instance = |mut transform: DAffine3| {
                    transform.translation -= origin;
                    Instance::exactly(transform)
                };
                let instances: Vec<_> = transforms.clone().map_while(instance).collect();
                (instances.len() > 1).then_some(Self { origin, instances })
            })
    }

    pub fn len(&self) -> usize {
        self.instances.len()
    }

    /// Returns the extension's attributes.
    pub fn add_to(&self, document: &mut Document) -> Value {
        document.extensions.insert(INSTANCING);
        let binary = &mut document.binary;
        let all = || self.instances.iter();
        let translations = all().map(|one| one.translation.to_array());
        let mut attributes = json!({"TRANSLATION": binary.add_owned(translations.collect())});
        if all().any(|one| one.rotation != Vec4::W) {
            let rotations = all().map(|one| one.rotation.to_array());
            attributes["ROTATION"] = binary.add_owned(rotations.collect()).into();
        }
        if all().any(|one| one.scale != Vec3::ONE) {
            let scales = all().map(|one| one.scale.to_array());
            attributes["SCALE"] = binary.add_owned(scales.collect()).into();
        }
        attributes
    }
}
