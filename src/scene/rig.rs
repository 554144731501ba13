//! Node hierarchies that move: glTF's animations, skins and morph weights.

use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3, DVec4};

use super::{MeshId, Switch};

#[derive(Clone, Debug)]
pub(crate) struct RigNode {
    pub name: Option<Arc<str>>,
    /// Comes earlier in the rig's list.
    pub parent: Option<u32>,
    /// Stands in for the three parts below, unless a channel moves the node.
    pub matrix: Option<DAffine3>,
    pub translation: DVec3,
    pub rotation: DQuat,
    pub scale: DVec3,
    /// Morph weights at rest.
    pub weights: Vec<f32>,
}

#[derive(Clone, Debug)]
pub(crate) struct Skin {
    /// Rig nodes.
    pub joints: Vec<u32>,
    /// One for each joint.
    pub inverse_binds: Vec<DAffine3>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Property {
    Translation,
    Rotation,
    Scale,
    Weights,
    /// The weight of one morph target.
    Weight(u32),
    Switch(Switch),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Interpolation {
    Step,
    Linear,
    /// Each key holds an in-tangent, a value and an out-tangent.
    CubicSpline,
}

/// Keys for one property of one node. All numbers are finite, and there is at least one key.
#[derive(Clone, Debug)]
pub(crate) struct Channel {
    pub node: u32,
    pub property: Property,
    pub interpolation: Interpolation,
    /// Never decreasing.
    pub times: Arc<[f32]>,
    /// The same count for each key: 3 for a vector, 4 for a rotation, any for weights, else 1; thrice that for a spline.
    pub values: Arc<[f32]>,
}

#[derive(Clone, Debug)]
pub(crate) struct RigClip {
    pub name: String,
    pub duration: f64,
    pub channels: Vec<Channel>,
}

impl RigClip {
    /// The time within the clip. Clips loop, but at exactly its length a clip shows its last pose.
    fn wrap(&self, time: f64) -> f64 {
        // The length is that of a key, which is single precision.
        if time as f32 == self.duration as f32 || self.duration <= 0.0 {
            self.duration
        } else {
            time.rem_euclid(self.duration)
        }
    }
}

/// Clips that play together, at a time in seconds. Where two drive the same property, the later one wins.
#[derive(Clone, Copy, Default)]
pub(super) struct Moment<'a> {
    pub clips: &'a [RigClip],
    pub time: f64,
}

impl<'a> Moment<'a> {
    /// Each channel, with the time within its clip.
    pub fn channels(self) -> impl Iterator<Item = (&'a Channel, f64)> {
        self.clips.iter().flat_map(move |clip| {
            let time = clip.wrap(self.time);
            clip.channels.iter().map(move |channel| (channel, time))
        })
    }
}

/// Hangs a mesh on a rig.
#[derive(Clone, Debug)]
pub(crate) struct Binding {
    pub mesh: MeshId,
    pub node: u32,
    /// Applied before the node's own transform: an instance's.
    pub local: DAffine3,
    /// Has a joint for every index that the mesh's influences use.
    pub skin: Option<u32>,
}

/// All that moves in one glTF file.
#[derive(Clone, Debug, Default)]
pub(crate) struct Rig {
    pub nodes: Vec<RigNode>,
    pub skins: Vec<Skin>,
    pub clips: Vec<RigClip>,
    pub bindings: Vec<Binding>,
}

/// A rig's nodes at one moment.
pub(super) struct RigState {
    pub world: Vec<DAffine3>,
    pub weights: Vec<Vec<f32>>,
}

impl Rig {
    /// A moment without clips gives the rest pose.
    pub(super) fn state(&self, moment: Moment) -> RigState {
        let mut nodes: Vec<_> = self
            .nodes
            .iter()
            .map(|n| (n.matrix, n.scale, n.rotation, n.translation))
            .collect();
        let mut weights: Vec<_> = self.nodes.iter().map(|node| node.weights.clone()).collect();
        let mut value = Vec::new();
        for (channel, time) in moment.channels() {
            channel.sample(time, &mut value);
            let (matrix, scale, rotation, translation) = &mut nodes[channel.node as usize];
            let weights = &mut weights[channel.node as usize];
            match channel.property {
                Property::Translation => *translation = DVec3::from_slice(&value),
                Property::Rotation => *rotation = unit_rotation(&value),
                Property::Scale => *scale = DVec3::from_slice(&value),
                Property::Weights => *weights = value.iter().map(|&w| w as f32).collect(),
                Property::Weight(target) => {
                    let target = target as usize;
                    weights.resize(weights.len().max(target + 1), 0.0);
                    weights[target] = value[0] as f32;
                }
                Property::Switch(_) => {}
            }
            if matches!(
                channel.property,
                Property::Translation | Property::Rotation | Property::Scale
            ) {
                *matrix = None;
            }
        }
        let mut world: Vec<DAffine3> = Vec::with_capacity(nodes.len());
        for (node, (matrix, scale, rotation, translation)) in self.nodes.iter().zip(nodes) {
            let local = matrix.unwrap_or_else(|| {
                DAffine3::from_scale_rotation_translation(scale, rotation, translation)
            });
            world.push(
                node.parent
                    .map_or(local, |parent| world[parent as usize] * local),
            );
        }
        RigState { world, weights }
    }
}

fn unit_rotation(xyzw: &[f64]) -> DQuat {
    DQuat::from_vec4(DVec4::from_slice(xyzw).normalize_or(DVec4::W))
}

impl Channel {
    pub(super) fn sample(&self, time: f64, out: &mut Vec<f64>) {
        let cubic = self.interpolation == Interpolation::CubicSpline;
        let (parts, value_part) = if cubic { (3, 1) } else { (1, 0) };
        let width = self.values.len() / self.times.len() / parts;
        let part = |key: usize, part: usize| {
            self.values[(key * parts + part) * width..][..width]
                .iter()
                .map(|&v| f64::from(v))
        };
        out.clear();

        // Keys are single precision, so a time such as 0.1 must be rounded alike to land on its key.
        let next = self.times.partition_point(|&key| key <= time as f32);
        if next == 0 || next == self.times.len() || self.interpolation == Interpolation::Step {
            return out.extend(part(next.saturating_sub(1), value_part));
        }
        let start = f64::from(self.times[next - 1]);
        let span = f64::from(self.times[next]) - start;
        let t = ((time - start) / span).clamp(0.0, 1.0);
        let ends = part(next - 1, value_part).zip(part(next, value_part));
        if cubic {
            let blend = t * t * (3.0 - 2.0 * t);
            let (leaving, arriving) = (span * t * (1.0 - t) * (1.0 - t), span * t * t * (t - 1.0));
            let tangents = part(next - 1, 2).zip(part(next, 0));
            out.extend(
                ends.zip(tangents)
                    .map(|((a, b), (p, q))| a + (b - a) * blend + p * leaving + q * arriving),
            );
        } else if self.property == Property::Rotation {
            out.extend(part(next - 1, 0).chain(part(next, 0)));
            let rotation = unit_rotation(&out[..4]).slerp(unit_rotation(&out[4..]), t);
            out.splice(.., rotation.to_array());
        } else {
            out.extend(ends.map(|(a, b)| a + (b - a) * t));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample(interpolation: Interpolation, values: &[f32], time: f64) -> f64 {
        let (times, values) = ([1.0, 3.0].into(), values.into());
        let mut out = Vec::new();
        Channel {
            node: 0,
            property: Property::Weights,
            interpolation,
            times,
            values,
        }
        .sample(time, &mut out);
        out[0]
    }

    #[test]
    fn keys_interpolate_as_gltf_says() {
        assert_eq!(sample(Interpolation::Step, &[2.0, 6.0], 2.9), 2.0);
        assert_eq!(sample(Interpolation::Linear, &[2.0, 6.0], 1.5), 3.0);
        // Halfway, Hermite gives the mean plus span * (out-tangent - in-tangent) / 8.
        assert_eq!(
            sample(
                Interpolation::CubicSpline,
                &[9.0, 2.0, 5.0, 1.0, 6.0, 9.0],
                2.0
            ),
            5.0
        );
    }

    #[test]
    fn the_end_keys_hold_beyond_their_times() {
        assert_eq!(sample(Interpolation::Linear, &[2.0, 6.0], 0.0), 2.0);
        assert_eq!(
            sample(
                Interpolation::CubicSpline,
                &[9.0, 2.0, 5.0, 1.0, 6.0, 9.0],
                4.0
            ),
            6.0
        );
    }
}
