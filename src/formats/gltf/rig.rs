//! Finds what moves, and builds a rig of just those nodes with the file's skins and animations.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3, Mat4};

use super::accessors::Accessors;
use super::hierarchy::{Hierarchy, unit_rotation};
use super::schema::{self, Document, Int};
use crate::formats::error::{Result, Within, ensure, invalid};
use crate::formats::job::Job;
use crate::scene::{
    Binding, Channel, Interpolation, Property, Rig, RigClip, RigNode, Skin, Switch, Switches,
};

/// What the animations and morph weights do to each node.
pub(super) struct Motion {
    /// Whether a channel moves or switches the node, or one above it.
    is_moved: Vec<bool>,
    /// How many morph targets it blends; 0 if their weights are always 0.
    targets: Vec<usize>,
}

/// A rig, and what ties it to the file.
pub(super) struct Rigging {
    pub rig: Rig,
    /// Where each of the file's nodes is in the rig.
    pub places: Vec<Option<u32>>,
    /// Each rig node's own switches at rest, if a clip flips any.
    pub switches: Option<Vec<Switches>>,
}

impl Motion {
    pub fn new(document: &Document, job: &Job, hierarchy: &Hierarchy) -> Result<Self> {
        let most_targets = |mesh: &schema::Mesh| {
            mesh.primitives
                .iter()
                .map(|p| p.targets.len())
                .max()
                .unwrap_or(0)
        };
        let mesh_targets: Vec<_> = document.meshes.iter().map(most_targets).collect();
        let mesh_is_weighted: Vec<_> = document
            .meshes
            .iter()
            .map(|mesh| is_weighted(&mesh.weights))
            .collect();
        let targets_of = |node: usize| {
            document.nodes[node]
                .mesh
                .map_or(0, |mesh| mesh_targets[mesh.0])
        };
        let count = document.nodes.len();
        let mut motion = Self {
            is_moved: vec![false; count],
            targets: vec![0; count],
        };
        for (index, animation) in document.animations.iter().enumerate() {
            for channel in &animation.channels {
                match target_of(document, &channel.target)
                    .within(|| format!("animation {index}"))?
                {
                    Some((node, Property::Weights | Property::Weight(_))) => motion.targets[node] = targets_of(node),
                    Some((node, _)) => motion.is_moved[node] = true,
                    None => job.warn(format_args!(
                        "animation {index}: only the channels that move, morph or switch a node are played"
                    )),
                }
            }
        }
        for &index in &hierarchy.order {
            let node = &document.nodes[index];
            motion.is_moved[index] |=
                hierarchy.parents[index].is_some_and(|parent| motion.is_moved[parent]);
            if is_weighted(&node.weights) || node.mesh.is_some_and(|mesh| mesh_is_weighted[mesh.0])
            {
                motion.targets[index] = targets_of(index);
            }
        }
        Ok(motion)
    }

    pub fn is_morphed(&self, node: usize) -> bool {
        self.targets[node] > 0
    }

    /// Whether the node's mesh is ever other than where and how the file stores it.
    pub fn needs_binding(&self, document: &Document, node: usize) -> bool {
        self.is_moved[node] || self.is_morphed(node) || document.nodes[node].skin.is_some()
    }

    /// The memory that each pose of the node's mesh takes.
    pub fn pose_size(&self, document: &Document, node: usize) -> usize {
        const FIXED: usize = 512;
        let joints = document.nodes[node]
            .skin
            .map_or(0, |skin| document.skins[skin.0].joints.len());
        FIXED + joints * size_of::<Mat4>() + self.targets[node] * 16
    }

    /// `bindings` hold the file's indices of nodes and skins, which this changes to the rig's.
    pub fn rig(
        &self,
        accessors: &Accessors,
        hierarchy: &Hierarchy,
        mut bindings: Vec<Binding>,
    ) -> Result<Rigging> {
        let document = accessors.document;
        let mut rig = Rig::default();
        let mut is_needed = vec![false; document.nodes.len()];
        for (index, node) in hierarchy.shown(document) {
            is_needed[index] = node.camera.is_some() && self.is_moved[index];
        }
        let mut skins = HashMap::new();
        for binding in &mut bindings {
            is_needed[binding.node as usize] = true;
            let Some(skin) = &mut binding.skin else {
                continue;
            };
            if !skins.contains_key(skin) {
                rig.skins.push(
                    read_skin(accessors, &document.skins[*skin as usize])
                        .within(|| format!("skin {skin}"))?,
                );
                skins.insert(*skin, rig.skins.len() as u32 - 1);
            }
            *skin = skins[skin];
        }
        rig.skins
            .iter()
            .flat_map(|skin| &skin.joints)
            .for_each(|&joint| is_needed[joint as usize] = true);
        for &node in hierarchy.order.iter().rev() {
            if let Some(parent) = hierarchy.parents[node] {
                is_needed[parent] |= is_needed[node];
            }
        }

        let mut places = vec![None; document.nodes.len()];
        let mut switches = Vec::new();
        for &index in hierarchy.order.iter().filter(|&&node| is_needed[node]) {
            places[index] = Some(rig.nodes.len() as u32);
            switches.push(document.nodes[index].switches());
            let parent = hierarchy.parents[index].and_then(|parent| places[parent]);
            rig.nodes.push(
                self.rig_node(accessors, index, parent)
                    .within(|| format!("node {index}"))?,
            );
        }
        let joints = rig.skins.iter_mut().flat_map(|skin| &mut skin.joints);
        for node in joints.chain(bindings.iter_mut().map(|binding| &mut binding.node)) {
            *node = places[*node as usize].expect("joints and bound nodes are needed");
        }
        let mut reader = ClipReader {
            accessors,
            motion: self,
            places,
            known: HashMap::new(),
        };
        for (index, animation) in document.animations.iter().enumerate() {
            rig.clips.push(
                reader
                    .clip(animation)
                    .within(|| format!("animation {index}"))?,
            );
        }
        let mut channels = rig.clips.iter().flat_map(|clip| &clip.channels);
        let flips_any = channels.any(|channel| matches!(channel.property, Property::Switch(_)));
        Ok(Rigging {
            rig: Rig { bindings, ..rig },
            places: reader.places,
            switches: flips_any.then_some(switches),
        })
    }

    fn rig_node(
        &self,
        accessors: &Accessors,
        index: usize,
        parent: Option<u32>,
    ) -> Result<RigNode> {
        let node = &accessors.document.nodes[index];
        let of_mesh = node
            .mesh
            .filter(|_| node.weights.is_empty())
            .map(|mesh| &accessors.document.meshes[mesh.0].weights);
        accessors
            .job
            .geometry
            .claim(self.targets[index], size_of::<f32>())?;
        let weights: Vec<_> = of_mesh
            .unwrap_or(&node.weights)
            .iter()
            .copied()
            .take(self.targets[index])
            .collect();
        ensure!(
            weights.iter().all(|weight| weight.is_finite()),
            "a morph weight is not finite"
        );
        // A channel that replaces one part of a matrix leaves the other two.
        let (scale, rotation, translation) = match node.matrix() {
            Some(matrix) => decomposed(matrix),
            None => node.scale_rotation_translation(),
        };
        let name = node.name.as_deref().map(Into::into);
        Ok(RigNode {
            name,
            parent,
            matrix: node.matrix(),
            translation,
            rotation,
            scale,
            weights,
        })
    }
}

fn decomposed(matrix: DAffine3) -> (DVec3, DQuat, DVec3) {
    let axes = matrix.matrix3;
    if axes.determinant().is_normal() {
        let (scale, rotation, translation) = matrix.to_scale_rotation_translation();
        return (scale, unit_rotation(rotation.into()), translation);
    }
    // A matrix that flattens its node does not tell its rotation.
    let scale = [axes.x_axis, axes.y_axis, axes.z_axis].map(DVec3::length);
    (scale.into(), DQuat::IDENTITY, matrix.translation)
}

fn is_weighted(weights: &[f32]) -> bool {
    weights.iter().any(|&weight| weight != 0.0)
}

/// The node and property that a channel drives, unless it drives something else.
fn target_of(document: &Document, target: &schema::Target) -> Result<Option<(usize, Property)>> {
    let pointed = target.extensions.pointer.as_ref().and_then(|pointer| {
        let (node, path) = pointer.pointer.strip_prefix("/nodes/")?.split_once('/')?;
        Some((Int(node.parse().ok()?), path))
    });
    let Some((node, path)) = target
        .node
        .map(|node| (node, target.path.as_str()))
        .or(pointed)
    else {
        return Ok(None);
    };
    node.of(&document.nodes, "node")?;
    let property = match path.to_ascii_lowercase().as_str() {
        "translation" => Property::Translation,
        "rotation" => Property::Rotation,
        "scale" => Property::Scale,
        "weights" => Property::Weights,
        "extensions/khr_node_visibility/visible" => Property::Switch(Switch::Visible),
        "extensions/khr_node_selectability/selectable" => Property::Switch(Switch::Selectable),
        "extensions/khr_node_hoverability/hoverable" => Property::Switch(Switch::Hoverable),
        other => match other.strip_prefix("weights/").map(str::parse) {
            Some(Ok(target)) => Property::Weight(target),
            _ => return Ok(None),
        },
    };
    Ok(Some((node.0, property)))
}

/// Its joints are still the file's node indices.
fn read_skin(accessors: &Accessors, skin: &schema::Skin) -> Result<Skin> {
    let joints = skin.joints.iter().map(|joint| {
        joint
            .of(&accessors.document.nodes, "joint node")
            .map(|_| joint.0 as u32)
    });
    let joints = joints.collect::<Result<Vec<_>>>()?;
    let Some(matrices) = skin.inverse_bind_matrices else {
        return Ok(Skin {
            inverse_binds: vec![DAffine3::IDENTITY; joints.len()],
            joints,
        });
    };
    let matrices = accessors.elements::<Mat4>(matrices)?;
    ensure!(
        matrices.len() >= joints.len(),
        "it has {} inverse bind matrices for {} joints",
        matrices.len(),
        joints.len()
    );
    let inverse_binds: Vec<_> = matrices[..joints.len()]
        .iter()
        .map(|m| DAffine3::from_mat4(m.as_dmat4()))
        .collect();
    if let Some(joint) = inverse_binds.iter().position(|matrix| !matrix.is_finite()) {
        return Err(invalid!(
            "the inverse bind matrix of joint {joint} is not finite"
        ));
    }
    Ok(Skin {
        joints,
        inverse_binds,
    })
}

struct ClipReader<'a> {
    accessors: &'a Accessors<'a>,
    motion: &'a Motion,
    /// Where each of the file's nodes is in the rig.
    places: Vec<Option<u32>>,
    /// The accessors read so far, which channels often share, and whether each never decreases.
    known: HashMap<usize, (Arc<[f32]>, bool)>,
}

impl ClipReader<'_> {
    fn clip(&mut self, animation: &schema::Animation) -> Result<RigClip> {
        let mut clip = RigClip {
            name: animation.name.clone().unwrap_or_default(),
            duration: 0.0,
            channels: Vec::new(),
        };
        for (index, channel) in animation.channels.iter().enumerate() {
            self.add_channel(&mut clip, animation, channel)
                .within(|| format!("channel {index}"))?;
        }
        Ok(clip)
    }

    fn add_channel(
        &mut self,
        clip: &mut RigClip,
        animation: &schema::Animation,
        channel: &schema::Channel,
    ) -> Result<()> {
        let keys = channel.sampler.of(&animation.samplers, "sampler")?;
        let (times, is_sorted) = self.numbers(keys.input)?;
        ensure!(
            is_sorted,
            "the key times in accessor {} go backwards",
            keys.input.0
        );
        let Some(&end) = times.last() else {
            return Ok(());
        };
        clip.duration = clip.duration.max(end.into());

        let Some((node, property)) = target_of(self.accessors.document, &channel.target)? else {
            return Ok(());
        };
        let width = match property {
            Property::Translation | Property::Scale => 3,
            Property::Rotation => 4,
            Property::Weights => self.motion.targets[node],
            Property::Weight(target) => usize::from((target as usize) < self.motion.targets[node]),
            Property::Switch(_) => 1,
        };
        let Some(node) = self.places[node].filter(|_| width > 0) else {
            return Ok(());
        };
        let (interpolation, parts) = match keys
            .interpolation
            .as_ref()
            .map(|name| name.to_ascii_uppercase())
            .as_deref()
        {
            // A switch has nothing between on and off.
            None | Some("LINEAR") if matches!(property, Property::Switch(_)) => {
                (Interpolation::Step, 1)
            }
            None | Some("LINEAR") => (Interpolation::Linear, 1),
            Some("STEP") => (Interpolation::Step, 1),
            Some("CUBICSPLINE") => (Interpolation::CubicSpline, 3),
            Some(other) => return Err(invalid!("\"{other}\" is not an interpolation")),
        };
        let ((values, _), count) = (self.numbers(keys.output)?, times.len());
        let (found, needed) = (values.len(), count * parts * width);
        ensure!(
            found == needed,
            "its {count} keys need {needed} numbers, but accessor {} has {found}",
            keys.output.0
        );
        // Each channel is sampled in every frame.
        self.accessors.job.geometry.claim(width, size_of::<f64>())?;
        clip.channels.push(Channel {
            node,
            property,
            interpolation,
            times,
            values,
        });
        Ok(())
    }

    fn numbers(&mut self, accessor: Int) -> Result<(Arc<[f32]>, bool)> {
        if let Some(known) = self.known.get(&accessor.0) {
            return Ok(known.clone());
        }
        let numbers: Arc<[f32]> = self.accessors.components(accessor)?.into();
        ensure!(
            numbers.iter().all(|number| number.is_finite()),
            "accessor {} has a key that is not finite",
            accessor.0
        );
        let entry = (numbers.clone(), numbers.is_sorted());
        self.known.insert(accessor.0, entry.clone());
        Ok(entry)
    }
}
