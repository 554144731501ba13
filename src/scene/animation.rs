//! The scene's rigs, and the poses that they are in.
//!
//! A *rig instance* is a rig with one playback. It has a pose for each of the rig's bindings, and lives while an object
//! with that playback uses one of them. Keyframed meshes need none of this: their frame follows from the time alone.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use glam::{DAffine3, DVec3};

use super::clips::Clips;
use super::handle::{Arena, PoseSlot, RigId};
use super::pose::{Extents, PoseRecipe};
use super::rig::{Moment, RigState};
use super::users::Uses;
use super::{
    Binding, Bounds, Changes, ClusteredMesh, MeshId, Object, Playback, Pose, Rig, SceneError,
    Switches, require,
};

/// How many moments of a clip are tried when its animated bounds are found beforehand.
const CLIP_SAMPLES: u32 = 16;

/// Ties an object to one binding of a rig.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PoseId {
    pub rig: RigId,
    binding: u32,
    /// Its pose's place in [`Animation::poses`]. It follows from the object's playback, and is set by the scene.
    index: u32,
    /// The switches that the object was last given.
    pub(super) switches: Switches,
}

impl PoseId {
    pub fn index(self) -> usize {
        self.index as usize
    }

    pub(super) fn in_rig(self, rig: RigId) -> Self {
        Self { rig, ..self }
    }
}

impl PartialEq for PoseId {
    fn eq(&self, other: &Self) -> bool {
        (self.rig, self.binding) == (other.rig, other.binding)
    }
}

/// A playback's bits.
type PlaybackKey = (Option<u16>, u32, u32);

fn key(playback: Playback) -> PlaybackKey {
    let Playback { clip, phase, speed } = playback;
    (clip, phase.to_bits(), speed.to_bits())
}

#[derive(Clone, Debug)]
struct RigInstance {
    playback: Playback,
    /// For each binding.
    poses: Vec<PoseSlot>,
    objects: usize,
}

#[derive(Clone, Debug)]
struct PlayedRig {
    id: Option<RigId>,
    rig: Arc<Rig>,
    /// For each binding.
    recipes: Vec<PoseRecipe>,
    /// If the clips flip switches: each node's own at rest.
    rest_switches: Option<Vec<Switches>>,
    instances: BTreeMap<PlaybackKey, RigInstance>,
    /// How many meshes and cameras hang on it. It goes with the last.
    dependants: usize,
}

impl PlayedRig {
    fn moment(&self, clips: &Clips, playback: Playback, time: Option<f64>) -> Moment<'_> {
        let id = self.id.expect("it is in the scene");
        clips.moment(id.index(), &self.rig, playback, time)
    }

    /// A pose for each binding.
    fn pose(
        &mut self,
        clips: &Clips,
        playback: Playback,
        time: Option<f64>,
        changes: &mut Changes,
    ) -> Vec<Pose> {
        let moment = self.moment(clips, playback, time);
        let state = self.rig.state(moment);
        let rest_switches = self.rest_switches.as_ref();
        let switches = rest_switches.map(|rest| self.rig.switches(rest, moment));
        let mut poses = Vec::with_capacity(self.recipes.len());
        for (binding, recipe) in self.rig.bindings.iter().zip(&mut self.recipes) {
            let (mut pose, grew) = recipe.pose(&self.rig, binding, &state);
            if let Some(switches) = &switches {
                pose.switches = switches[binding.node as usize];
            }
            poses.push(pose);
            // Before its first instance, a rig has no objects whose bounds could be outgrown.
            changes.animated_bounds |= grew && !self.instances.is_empty();
        }
        changes.poses = true;
        changes.any = true;
        poses
    }

    /// Poses every instance.
    fn play(
        &mut self,
        clips: &Clips,
        time: Option<f64>,
        poses: &mut Arena<PoseSlot, Pose>,
        changes: &mut Changes,
    ) {
        let playbacks: Vec<_> = self.instances.values().map(|one| one.playback).collect();
        for playback in playbacks {
            let posed = self.pose(clips, playback, time, changes);
            for (&slot, pose) in self.instances[&key(playback)].poses.iter().zip(posed) {
                poses[slot] = pose;
            }
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(super) struct Animation {
    pub time: Option<f64>,
    pub clips: Clips,
    pub poses: Arena<PoseSlot, Pose>,
    rigs: Arena<RigId, PlayedRig>,
    /// The rigs that bind each mesh.
    mesh_users: Uses,
}

impl Animation {
    /// Returns an object for each binding, for the caller to complete and add.
    pub fn add_rig(
        &mut self,
        rig: Rig,
        rest_switches: Option<Vec<Switches>>,
        meshes: &Arena<MeshId, Arc<ClusteredMesh>>,
    ) -> Result<(RigId, Vec<Object>), SceneError> {
        let rest = rig.state(Moment::default());
        let mut extents_by_mesh = HashMap::new();
        let mut recipes = Vec::with_capacity(rig.bindings.len());
        for binding in &rig.bindings {
            let mesh = &meshes[binding.mesh].mesh;
            let extents = extents_by_mesh
                .entry(binding.mesh)
                .or_insert_with(|| Arc::new(Extents::of(mesh)));
            check_joints(&rig, binding, extents)?;
            let extents = extents.clone();
            recipes.push(PoseRecipe::new(&rig, binding, mesh.origin, extents, &rest));
        }
        let played = PlayedRig {
            id: None,
            rig: Arc::new(rig),
            recipes,
            rest_switches,
            instances: BTreeMap::new(),
            dependants: 0,
        };
        let id = self.insert(played, extents_by_mesh.into_keys().collect());

        let PlayedRig {
            rig,
            recipes,
            rest_switches,
            ..
        } = &self.rigs[id];
        let switches = rest_switches.as_ref();
        let switches = switches.map(|rest| rig.switches(rest, Moment::default()));
        let object = |(number, binding): (usize, &Binding)| Object {
            pose: Some(PoseId {
                rig: id,
                binding: number as u32,
                index: u32::MAX,
                switches: switches
                    .as_ref()
                    .map_or(Switches::ON, |all| all[binding.node as usize]),
            }),
            transform: DAffine3::from_translation(recipes[number].anchor),
            ..Object::new(binding.mesh)
        };
        Ok((id, rig.bindings.iter().enumerate().map(object).collect()))
    }

    /// `meshes` lists each mesh that it binds once.
    fn insert(&mut self, played: PlayedRig, meshes: Vec<MeshId>) -> RigId {
        let id = self.rigs.insert(played);
        let played = &mut self.rigs[id];
        played.id = Some(id);
        played.dependants = meshes.len();
        self.clips.add_rig(id.index(), &played.rig);
        self.mesh_users
            .add(id.index(), meshes.into_iter().map(MeshId::index));
        id
    }

    /// Takes the rigs of another scene that bind any of its meshes, and returns their new handles.
    pub fn append(
        &mut self,
        other: Self,
        new_meshes: &HashMap<MeshId, MeshId>,
    ) -> HashMap<RigId, RigId> {
        let mut new_rigs = HashMap::new();
        for (id, mut played) in other.rigs.into_entries() {
            let mut meshes = Vec::new();
            for binding in &mut Arc::make_mut(&mut played.rig).bindings {
                if let Some(&mesh) = new_meshes.get(&binding.mesh) {
                    binding.mesh = mesh;
                    meshes.push(mesh);
                }
            }
            meshes.sort_unstable();
            meshes.dedup();
            played.instances.clear();
            if !meshes.is_empty() {
                new_rigs.insert(id, self.insert(played, meshes));
            }
        }
        new_rigs
    }

    /// Keeps a rig for as long as the scene, since a camera hangs on it.
    pub fn keep_for_camera(&mut self, rig: usize) {
        let (id, _) = self.rigs.at(rig).expect("the camera's rig was just added");
        self.rigs[id].dependants += 1;
    }

    fn rigs_of(&self, mesh: MeshId) -> Vec<RigId> {
        let indices = self.mesh_users.of(mesh.index());
        indices
            .filter_map(|index| Some(self.rigs.at(index)?.0))
            .collect()
    }

    /// Fits the rigs that bind a mesh to its new geometry. A refusal changes nothing.
    pub fn rebind(
        &mut self,
        id: MeshId,
        mesh: &ClusteredMesh,
        changes: &mut Changes,
    ) -> Result<(), SceneError> {
        let rigs = self.rigs_of(id);
        if rigs.is_empty() {
            return Ok(());
        }
        require!(
            mesh.frames == 0,
            "a mesh that a glTF animation moves cannot get keyframes"
        );
        let extents = Arc::new(Extents::of(&mesh.mesh));
        for rig in rigs.iter().map(|&rig| &self.rigs[rig].rig) {
            for binding in rig.bindings.iter().filter(|binding| binding.mesh == id) {
                check_joints(rig, binding, &extents)?;
            }
        }
        for rig in rigs {
            let played = &mut self.rigs[rig];
            for (binding, recipe) in played.rig.bindings.iter().zip(&mut played.recipes) {
                if binding.mesh == id {
                    recipe.refit(mesh.mesh.origin, extents.clone());
                }
            }
            played.play(&self.clips, self.time, &mut self.poses, changes);
        }
        Ok(())
    }

    /// Forgets a mesh that has gone, and each rig that has nothing left to move.
    pub fn unbind(&mut self, mesh: MeshId) {
        for rig in self.rigs_of(mesh) {
            self.mesh_users.remove(rig.index(), [mesh.index()]);
            self.rigs[rig].dependants -= 1;
            if self.rigs[rig].dependants == 0 {
                self.rigs.remove(rig);
                self.clips.remove_rig(rig.index());
            }
        }
    }

    pub fn check(&self, object: &Object) -> Result<(), SceneError> {
        let Some(pose) = object.pose else {
            return Ok(());
        };
        let rig = &self.rigs.require(pose.rig)?.rig;
        require!(
            rig.bindings[pose.binding as usize].mesh == object.mesh,
            "an object that a glTF animation moves must keep its mesh"
        );
        Ok(())
    }

    /// Gives a checked object the pose of its playback, until it is [released](Self::release).
    pub fn acquire(&mut self, object: &mut Object, changes: &mut Changes) {
        let playback = object.playback;
        let Some(pose) = &mut object.pose else {
            return;
        };
        let played = &mut self.rigs[pose.rig];
        if !played.instances.contains_key(&key(playback)) {
            let poses = played.pose(&self.clips, playback, self.time, changes);
            let poses = poses.into_iter().map(|pose| self.poses.insert(pose));
            let instance = RigInstance {
                playback,
                poses: poses.collect(),
                objects: 0,
            };
            played.instances.insert(key(playback), instance);
        }
        let instance = played.instances.get_mut(&key(playback));
        let instance = instance.expect("it was just made");
        instance.objects += 1;
        pose.index = instance.poses[pose.binding as usize].index() as u32;
        self.flip_switches(object);
    }

    pub fn release(&mut self, object: &Object, changes: &mut Changes) {
        let Some(pose) = object.pose else {
            return;
        };
        let instances = &mut self.rigs[pose.rig].instances;
        let instance = instances.get_mut(&key(object.playback));
        let instance = instance.expect("the object acquired it");
        instance.objects -= 1;
        if instance.objects == 0 {
            for &slot in &instance.poses {
                self.poses.remove(slot);
            }
            instances.remove(&key(object.playback));
            changes.poses = true;
        }
    }

    /// Poses every rig instance at the scene's time.
    pub fn play(&mut self, changes: &mut Changes) {
        for played in self.rigs.values_mut() {
            played.play(&self.clips, self.time, &mut self.poses, changes);
        }
    }

    /// Grows the animated bounds to about all that the clips reach, so that they need not grow while playing.
    pub fn sample_clips(&mut self, changes: &mut Changes) {
        for played in self.rigs.values_mut() {
            let index = played.id.map_or(0, RigId::index);
            let playbacks: Vec<_> = played.instances.values().map(|one| one.playback).collect();
            for playback in playbacks {
                let clip = self.clips.clip_of(index, &played.rig, playback);
                let duration = played.rig.clips.get(clip).map_or(0.0, |clip| clip.duration);
                let step =
                    duration / f64::from(playback.speed.abs().max(0.01) * CLIP_SAMPLES as f32);
                for sample in 0..CLIP_SAMPLES {
                    let time = Some(step * f64::from(sample));
                    played.pose(&self.clips, playback, time, changes);
                }
            }
        }
    }

    pub fn has_switches(&self) -> bool {
        self.rigs.values().any(|rig| rig.rest_switches.is_some())
    }

    /// Sets on an object the switches that its pose has flipped. Returns whether there were any.
    pub fn flip_switches(&self, object: &mut Object) -> bool {
        let Some(pose) = &mut object.pose else {
            return false;
        };
        let now = self.pose(*pose).switches;
        let before = std::mem::replace(&mut pose.switches, now);
        now.apply(before, object);
        now != before
    }

    /// The nodes of the rig with this index, as the default playback has them now.
    pub fn state_of(&self, rig: usize) -> RigState {
        let (_, played) = self.rigs.at(rig).expect("a camera keeps its rig");
        let moment = played.moment(&self.clips, Playback::default(), self.time);
        played.rig.state(moment)
    }

    #[inline]
    pub fn pose(&self, pose: PoseId) -> &Pose {
        let (_, pose) = self.poses.at(pose.index()).expect("its object holds it");
        pose
    }

    /// The rig and the index of the binding that a pose belongs to.
    pub fn binding_of(&self, pose: PoseId) -> (&Rig, usize) {
        (&self.rigs[pose.rig].rig, pose.binding as usize)
    }

    /// The rig with this index, and its nodes' own switches at rest if its clips flip any.
    pub fn rig_at(&self, index: usize) -> (&Rig, Option<&[Switches]>) {
        let (_, played) = self.rigs.at(index).expect("its user keeps it");
        (&played.rig, played.rest_switches.as_deref())
    }

    /// The point in the rig that is the origin of a posed object's coordinates.
    pub fn anchor_of(&self, pose: PoseId) -> DVec3 {
        self.rigs[pose.rig].recipes[pose.binding as usize].anchor
    }

    pub fn animated_bounds(&self, pose: PoseId) -> Bounds {
        self.rigs[pose.rig].recipes[pose.binding as usize].animated_bounds
    }
}

fn check_joints(rig: &Rig, binding: &Binding, extents: &Extents) -> Result<(), SceneError> {
    let Some(skin) = binding.skin else {
        return Ok(());
    };
    let used = extents.joint_count();
    let joints = rig.skins[skin as usize].joints.len();
    require!(
        used <= joints,
        "joint index {} is out of range: the skin has {joints} joints",
        used - 1
    );
    Ok(())
}
