//! All that moves in an FBX file. `ufbx` bakes each take's curves, layers and pivots into plain keys.

use std::collections::{HashMap, HashSet};

use glam::{DAffine3, DQuat};

use super::meshes::{channels, skin};
use super::{affine, allocator, fault_of, vector};
use crate::formats::error::{Result, Within, ensure};
use crate::formats::job::Job;
use crate::scene::{
    Binding, Channel, Interpolation, MeshId, Object, Property, Rig, RigClip, RigNode, Scene, Skin,
};

pub(super) struct RigBuilder<'a> {
    job: &'a Job<'a>,
    /// The rig's first nodes are these, in this order.
    nodes: &'a [&'a ufbx::Node],
    /// From a node's number in the file to its place among those.
    places: HashMap<u32, u32>,
    rig: Rig,
}

impl<'a> RigBuilder<'a> {
    pub fn new(job: &'a Job, file: &ufbx::Scene, nodes: &'a [&'a ufbx::Node]) -> Result<Self> {
        let places = nodes
            .iter()
            .map(|node| node.element.typed_id)
            .zip(0..)
            .collect();
        let mut builder = Self {
            job,
            nodes,
            places,
            rig: Rig::default(),
        };
        builder.rig.nodes = nodes.iter().map(|node| builder.rig_node(node)).collect();
        for take in file.anim_stacks.iter() {
            job.check_cancelled()?;
            let clip = builder
                .clip(file, take)
                .within(|| format!("take \"{}\"", take.element.name))?;
            builder.rig.clips.extend(clip);
        }
        Ok(builder)
    }

    fn rig_node(&self, node: &ufbx::Node) -> RigNode {
        let local = &node.local_transform;
        let ufbx::Quat { x, y, z, w } = local.rotation;
        let weights = node
            .mesh
            .as_deref()
            .into_iter()
            .flat_map(channels)
            .map(|channel| channel.weight as f32);
        RigNode {
            name: Some((*node.element.name).into()),
            parent: node
                .parent
                .as_ref()
                .map(|parent| self.places[&parent.element.typed_id]),
            matrix: None,
            translation: vector(local.translation),
            rotation: DQuat::from_xyzw(x, y, z, w),
            scale: vector(local.scale),
            weights: weights
                .map(|weight| if weight.is_finite() { weight } else { 0.0 })
                .collect(),
        }
    }

    /// Exporters add a take even where nothing moves, which gives `None`.
    fn clip(&self, file: &ufbx::Scene, take: &ufbx::AnimStack) -> Result<Option<RigClip>> {
        let options = ufbx::BakeOpts {
            temp_allocator: allocator(self.job),
            result_allocator: allocator(self.job),
            trim_start_time: true,
            ..Default::default()
        };
        let baked = ufbx::bake_anim(file, &take.anim, options).map_err(|error| fault_of(&error))?;
        let mut clip = RigClip {
            name: take.element.name.to_string(),
            duration: 0.0,
            channels: Vec::new(),
        };
        let vectors = |keys: &[ufbx::BakedVec3]| {
            keys.iter()
                .map(|key| (key.time, vector(key.value).to_array()))
                .collect::<Vec<_>>()
        };
        for moved in baked.nodes.iter() {
            let Some(&node) = self.places.get(&moved.typed_id) else {
                continue;
            };
            let rotations = moved.rotation_keys.iter().map(|key| {
                (
                    key.time,
                    [key.value.x, key.value.y, key.value.z, key.value.w],
                )
            });
            self.add_channel(
                &mut clip,
                node,
                Property::Translation,
                &vectors(&moved.translation_keys),
            )?;
            self.add_channel(
                &mut clip,
                node,
                Property::Rotation,
                &rotations.collect::<Vec<_>>(),
            )?;
            self.add_channel(
                &mut clip,
                node,
                Property::Scale,
                &vectors(&moved.scale_keys),
            )?;
        }
        let percents = baked.elements.iter().filter_map(|element| {
            Some((
                element.element_id,
                element
                    .props
                    .iter()
                    .find(|one| one.name == "DeformPercent")?,
            ))
        });
        let percents: HashMap<_, _> = percents.collect();
        for (node, file_node) in (0..).zip(self.nodes).filter(|_| !percents.is_empty()) {
            for (target, channel) in
                (0..).zip(file_node.mesh.as_deref().into_iter().flat_map(channels))
            {
                let keys = percents
                    .get(&channel.element.element_id)
                    .into_iter()
                    .flat_map(|percent| percent.keys.iter());
                let weights: Vec<_> = keys.map(|key| (key.time, [key.value.x / 100.0])).collect();
                self.add_channel(&mut clip, node, Property::Weight(target), &weights)?;
            }
        }
        if baked.playback_duration > 0.0 && baked.playback_duration < 1e9 {
            clip.duration = baked.playback_duration;
        }
        Ok((!clip.channels.is_empty()).then_some(clip))
    }

    fn add_channel<const N: usize>(
        &self,
        clip: &mut RigClip,
        node: u32,
        property: Property,
        keys: &[(f64, [f64; N])],
    ) -> Result<()> {
        let Some(&(end, _)) = keys.last() else {
            return Ok(());
        };
        self.job.geometry.claim(keys.len(), 4 * (N + 1))?;
        let channel = Channel {
            node,
            property,
            interpolation: Interpolation::Linear,
            times: keys.iter().map(|&(time, _)| time as f32).collect(),
            values: keys
                .iter()
                .flat_map(|(_, values)| values.map(|value| value as f32))
                .collect(),
        };
        let is_finite = channel
            .times
            .iter()
            .chain(&*channel.values)
            .all(|number| number.is_finite());
        ensure!(
            is_finite && channel.times.is_sorted(),
            "a key is not finite, or is out of order"
        );
        clip.duration = clip.duration.max(end);
        clip.channels.push(channel);
        Ok(())
    }

    /// Returns the objects that move, by their nodes' numbers in the file. `meshes` is by the same.
    pub fn add_to(
        mut self,
        scene: &mut Scene,
        meshes: &HashMap<u32, MeshId>,
    ) -> Result<HashMap<u32, Object>> {
        let all_channels = self.rig.clips.iter().flat_map(|clip| &clip.channels);
        let mut moving: HashSet<_> = all_channels.map(|channel| channel.node).collect();
        let mut bound = Vec::new();
        for (place, &node) in (0..).zip(self.nodes) {
            if self.rig.nodes[place as usize]
                .parent
                .is_some_and(|parent| moving.contains(&parent))
            {
                moving.insert(place);
            }
            let Some((&mesh, file_mesh)) =
                meshes.get(&node.element.typed_id).zip(node.mesh.as_deref())
            else {
                continue;
            };
            let skin = skin(file_mesh)
                .map(|skin| self.add_skin(node, place, skin))
                .transpose()?;
            if skin.is_some() || moving.contains(&place) || channels(file_mesh).next().is_some() {
                self.rig.bindings.push(Binding {
                    mesh,
                    node: place,
                    local: affine(&node.geometry_to_node),
                    skin,
                });
                bound.push(node.element.typed_id);
            }
        }
        if bound.is_empty() {
            return Ok(HashMap::new());
        }
        let (_, objects) = scene.add_rig(self.rig, None)?;
        Ok(bound.into_iter().zip(objects).collect())
    }

    /// Returns its number. Its last joint is the mesh's own node.
    fn add_skin(
        &mut self,
        node: &ufbx::Node,
        place: u32,
        skin: &ufbx::SkinDeformer,
    ) -> Result<u32> {
        /// A joint's node, its bind matrix and its pose.
        const PER_JOINT: usize = 512;
        self.job
            .geometry
            .claim(skin.clusters.len(), PER_JOINT * (1 + self.rig.clips.len()))?;
        let own = (place, affine(&node.geometry_to_node));
        let mut joints = Vec::new();
        for cluster in skin.clusters.iter() {
            let bone = cluster.bone_node.as_deref();
            let Some((bone, &bone_place)) =
                bone.and_then(|bone| Some((bone, self.places.get(&bone.element.typed_id)?)))
            else {
                joints.push(own);
                continue;
            };
            let inverse_bind = affine(&cluster.geometry_to_bone);
            let to_bind_pose = affine(&bone.node_to_world).inverse()
                * affine(&node.geometry_to_world)
                * inverse_bind.inverse();
            joints.push((self.joint_for(bone_place, to_bind_pose), inverse_bind));
        }
        let (joints, inverse_binds) = joints.into_iter().chain([own]).unzip();
        self.rig.skins.push(Skin {
            joints,
            inverse_binds,
        });
        Ok(self.rig.skins.len() as u32 - 1)
    }

    /// At rest a skin shows its stored vertices, but bones are often saved in a pose. Such a bone gets a child that
    /// undoes the pose. Every clip switches that off.
    fn joint_for(&mut self, bone: u32, to_bind_pose: DAffine3) -> u32 {
        if !to_bind_pose.is_finite() || to_bind_pose.abs_diff_eq(DAffine3::IDENTITY, 1e-9) {
            return bone;
        }
        let node = self.rig.nodes.len() as u32;
        let (scale, rotation, translation) = to_bind_pose.to_scale_rotation_translation();
        self.rig.nodes.push(RigNode {
            name: self.rig.nodes[bone as usize].name.clone(),
            parent: Some(bone),
            matrix: Some(to_bind_pose),
            translation,
            rotation,
            scale,
            weights: Vec::new(),
        });
        let identity: [(_, &[f32]); 3] = [
            (Property::Translation, &[0.0; 3]),
            (Property::Rotation, &[0.0, 0.0, 0.0, 1.0]),
            (Property::Scale, &[1.0; 3]),
        ];
        let channels = identity.map(|(property, values)| Channel {
            node,
            property,
            interpolation: Interpolation::Step,
            times: [0.0].into(),
            values: values.into(),
        });
        for clip in &mut self.rig.clips {
            clip.channels.extend(channels.clone());
        }
        node
    }
}
