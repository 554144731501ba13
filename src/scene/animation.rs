//! The scene's clock, its clips, and the performers that play them.
//!
//! A *performer* is one copy of a rig with its own playback. It has a pose for each of the rig's bindings, which any
//! number of objects may share. Keyframed meshes need none of this: their frame follows from the time alone.

use std::collections::HashMap;
use std::sync::Arc;

use glam::DAffine3;

use super::pose::{Extents, PoseRecipe};
use super::rig::Moment;
use super::{
    Bounds, Camera, KEYFRAMES_PER_SECOND, Mesh, Object, Playback, Pose, PoseId, Rig, Scene,
    SceneError, Switches, View, require,
};

/// How many moments of a clip go into the first envelopes.
const ENVELOPE_SAMPLES: u32 = 16;

/// A named animation.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Clip {
    /// Its name, which may be empty.
    pub name: String,
    /// Its length in seconds.
    pub duration: f64,
    /// The rig that has it, and its index there.
    source: Option<(usize, usize)>,
}

#[derive(Clone, Debug)]
struct Performer {
    rig: usize,
    playback: Playback,
    first_pose: usize,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Animation {
    time: Option<f64>,
    clips: Vec<Clip>,
    chosen: Option<usize>,
    rigs: Vec<(Rig, Vec<PoseRecipe>)>,
    performers: Vec<Performer>,
    poses: Vec<Pose>,
    /// Whether every clip of a rig plays at once.
    plays_all: bool,
    /// For each rig that animates a switch, its nodes' own switches at rest.
    rest_switches: HashMap<usize, Vec<Switches>>,
}

impl Animation {
    pub fn add_keyframe_clips(&mut self, mesh: &Mesh) {
        for clip in &mesh.clips {
            if !self.clips.iter().any(|known| known.name == clip.name) {
                let duration = f64::from(clip.count) / f64::from(KEYFRAMES_PER_SECOND);
                self.clips.push(Clip {
                    name: clip.name.clone(),
                    duration,
                    source: None,
                });
            }
        }
    }

    fn performer_of(&self, pose: PoseId) -> &Performer {
        &self.performers[self
            .performers
            .partition_point(|p| p.first_pose <= pose.index())
            - 1]
    }

    /// The scene's choice if the rig has it or its namesake, else the performer's own, else the first.
    fn clip_of(&self, performer: &Performer) -> usize {
        let chosen = self
            .chosen
            .map(|chosen| &self.clips[chosen])
            .and_then(|chosen| match chosen.source {
                Some((rig, clip)) if rig == performer.rig => Some(clip),
                _ => self.rigs[performer.rig]
                    .0
                    .clips
                    .iter()
                    .position(|clip| clip.name == chosen.name),
            });
        chosen
            .or(performer.playback.clip.map(usize::from))
            .unwrap_or(0)
    }

    /// What a performer plays at one of the scene's times.
    fn moment(&self, performer: &Performer, time: Option<f64>) -> Moment<'_> {
        let Some(time) = time else {
            return Moment::default();
        };
        let all = &self.rigs[performer.rig].0.clips[..];
        let own = all.get(self.clip_of(performer));
        let Playback { phase, speed, .. } = performer.playback;
        Moment {
            clips: if self.plays_all {
                all
            } else {
                own.map(std::slice::from_ref).unwrap_or_default()
            },
            time: time * f64::from(speed) + f64::from(phase),
        }
    }

    /// The switches of each pose now. It is empty if no rig animates any.
    fn switches(&self) -> Vec<Switches> {
        if self.rest_switches.is_empty() {
            return Vec::new();
        }
        let mut poses = vec![Switches::ON; self.poses.len()];
        for performer in &self.performers {
            let Some(rest) = self.rest_switches.get(&performer.rig) else {
                continue;
            };
            let rig = &self.rigs[performer.rig].0;
            let nodes = rig.switches(rest, self.moment(performer, self.time));
            for (pose, binding) in poses[performer.first_pose..].iter_mut().zip(&rig.bindings) {
                *pose = nodes[binding.node as usize];
            }
        }
        poses
    }

    /// Poses one performer at a time. Returns whether an envelope grew.
    fn perform(&mut self, performer: usize, time: Option<f64>) -> bool {
        let performer = &self.performers[performer];
        let state = self.rigs[performer.rig]
            .0
            .state(self.moment(performer, time));
        let (rig, recipes) = &mut self.rigs[performer.rig];
        let mut grew = false;
        for (index, (binding, recipe)) in rig.bindings.iter().zip(recipes).enumerate() {
            let (pose, outgrown) = recipe.pose(rig, binding, &state);
            grew |= outgrown;
            match self.poses.get_mut(performer.first_pose + index) {
                Some(old) => *old = pose,
                None => self.poses.push(pose),
            }
        }
        grew
    }
}

impl Scene {
    /// The animation clips of all models in the scene.
    pub fn clips(&self) -> &[Clip] {
        &self.animation.clips
    }

    /// The index of the clip with this name, or else with this number.
    pub fn find_clip(&self, name_or_number: &str) -> Result<usize, SceneError> {
        let named = self
            .clips()
            .iter()
            .position(|clip| clip.name == name_or_number);
        let numbered = name_or_number
            .parse()
            .ok()
            .filter(|&index| index < self.clips().len());
        named
            .or(numbered)
            .ok_or_else(|| self.no_such_clip(name_or_number))
    }

    fn no_such_clip(&self, wanted: &str) -> SceneError {
        let available = self.clips().iter().map(|clip| clip.name.clone()).collect();
        SceneError::NoSuchClip {
            wanted: wanted.into(),
            available,
        }
    }

    /// The clip chosen for the whole scene.
    pub fn clip(&self) -> Option<usize> {
        self.animation.chosen
    }

    /// Plays one of [`clips`](Self::clips) on every model that has it. With `None` each object plays its own:
    /// by default a glTF's first clip, or all of an MD2's frames.
    pub fn set_clip(&mut self, clip: Option<usize>) -> Result<(), SceneError> {
        if let Some(index) = clip.filter(|&index| index >= self.clips().len()) {
            return Err(self.no_such_clip(&index.to_string()));
        }
        self.choose_clips(clip, false);
        Ok(())
    }

    /// Plays all clips of each glTF model at once, until the next [`set_clip`](Self::set_clip). Each loops by itself.
    pub fn play_all_clips(&mut self) {
        self.choose_clips(None, true);
    }

    /// Whether [`play_all_clips`](Self::play_all_clips) is in force.
    pub fn plays_all_clips(&self) -> bool {
        self.animation.plays_all
    }

    fn choose_clips(&mut self, chosen: Option<usize>, plays_all: bool) {
        if chosen != self.animation.chosen || plays_all != self.animation.plays_all {
            let before = self.animation.switches();
            self.animation.chosen = chosen;
            self.animation.plays_all = plays_all;
            self.changes.all_objects |= self.meshes.iter().any(|mesh| mesh.frames > 0);
            self.perform_all(&before);
        }
    }

    /// The time in seconds, or `None` in the rest pose.
    pub fn time(&self) -> Option<f64> {
        self.animation.time
    }

    /// Poses the scene at a time in seconds; clips loop. `None`, or a time that is not finite, is the rest pose.
    pub fn set_time(&mut self, time: Option<f64>) {
        let time = time.filter(|time| time.is_finite());
        if time != self.animation.time {
            let before = self.animation.switches();
            self.animation.time = time;
            if self.is_animated() {
                self.perform_all(&before);
            }
        }
    }

    /// Whether anything moves with the time.
    pub fn is_animated(&self) -> bool {
        !self.clips().is_empty() || self.flock.is_some()
    }

    /// `switches` are those of the moment that the objects were in until now.
    fn perform_all(&mut self, switches: &[Switches]) {
        for performer in 0..self.animation.performers.len() {
            self.changes.envelopes |= self.animation.perform(performer, self.animation.time);
            self.changes.poses = true;
        }
        self.flip_switches(switches);
        self.move_cameras();
        self.changes.any = true;
    }

    fn flip_switches(&mut self, before: &[Switches]) {
        let now = self.animation.switches();
        if now == before {
            return;
        }
        let slot_count = self.objects.entries.len();
        for (slot, entry) in (0..).zip(&mut self.objects.entries) {
            if let Some(pose) = entry.object.pose.map(PoseId::index)
                && entry.id.is_some()
                && now[pose] != before[pose]
            {
                now[pose].apply(before[pose], &mut entry.object);
                self.changes.touch(slot, slot_count);
            }
        }
    }

    fn move_cameras(&mut self) {
        let mut states = HashMap::new();
        for index in 0..self.cameras().len() {
            let Some(mount) = self.cameras()[index].mount else {
                continue;
            };
            let state = states.entry(mount.rig).or_insert_with(|| {
                let animation = &self.animation;
                let original = animation
                    .performers
                    .iter()
                    .find(|performer| performer.rig == mount.rig);
                let moment =
                    animation.moment(original.expect("each rig has a performer"), animation.time);
                animation.rigs[mount.rig].0.state(moment)
            });
            let camera = &mut self.cameras_mut()[index].camera;
            let moved = Camera::on_node(
                state.world[mount.node as usize],
                mount.depth,
                camera.projection,
            );
            // A node that is scaled to nothing has no direction, so its camera stays where it was.
            if View::new(moved, [1, 1]).is_ok() {
                *camera = moved;
            }
        }
    }

    /// The index that the next rig will have.
    pub(crate) fn rig_count(&self) -> usize {
        self.animation.rigs.len()
    }

    /// Lets a rig's clips flip the switches of its nodes, each of which has an entry in `rest`.
    pub(crate) fn animate_switches(&mut self, rig: usize, rest: Vec<Switches>) {
        self.animation.rest_switches.insert(rig, rest);
    }

    /// Adds a rig with one performer. Returns an object for each binding, for the caller to complete and add.
    pub(crate) fn add_rig(&mut self, rig: Rig) -> Result<Vec<Object>, SceneError> {
        let rest = rig.state(Moment::default());
        let mut extents_by_mesh = HashMap::new();
        let mut recipes = Vec::with_capacity(rig.bindings.len());
        for binding in &rig.bindings {
            let mesh = &self.meshes[binding.mesh.index()].mesh;
            let extents = extents_by_mesh
                .entry(binding.mesh)
                .or_insert_with(|| Arc::new(Extents::of(mesh)));
            if let Some(skin) = binding.skin {
                let (used, joints) = (extents.joint_count(), rig.skins[skin as usize].joints.len());
                require!(
                    used <= joints,
                    "joint index {} is out of range: the skin has {joints} joints",
                    used - 1
                );
            }
            recipes.push(PoseRecipe::new(
                &rig,
                binding,
                mesh.origin,
                extents.clone(),
                &rest,
            ));
        }
        let animation = &mut self.animation;
        let (index, first_pose) = (animation.rigs.len(), animation.poses.len());
        let objects = (first_pose..).zip(rig.bindings.iter().zip(&recipes)).map(
            |(pose, (binding, recipe))| Object {
                pose: Some(PoseId::new(pose)),
                ..Object::new(binding.mesh)
                    .with_transform(DAffine3::from_translation(recipe.anchor))
            },
        );
        let objects = objects.collect();
        for (number, clip) in rig.clips.iter().enumerate() {
            animation.clips.push(Clip {
                name: clip.name.clone(),
                duration: clip.duration,
                source: Some((index, number)),
            });
        }
        animation.rigs.push((rig, recipes));
        self.add_performer(index, Playback::default());
        Ok(objects)
    }

    fn add_performer(&mut self, rig: usize, playback: Playback) {
        let animation = &mut self.animation;
        animation.performers.push(Performer {
            rig,
            playback,
            first_pose: animation.poses.len(),
        });
        animation.perform(animation.performers.len() - 1, animation.time);
        (self.changes.poses, self.changes.envelopes, self.changes.any) = (true, true, true);
    }

    /// Copies each of the first `performers` performers with another playback, and widens the envelopes to their
    /// whole clips. Returns what to add to a pose's index to get its copy.
    pub(crate) fn copy_performers(&mut self, performers: usize, playback: Playback) -> usize {
        let offset = self.animation.poses.len();
        for original in 0..performers {
            let rig = self.animation.performers[original].rig;
            self.add_performer(rig, playback);
            let animation = &mut self.animation;
            let copy = animation.performers.len() - 1;
            let clip = animation.rigs[rig]
                .0
                .clips
                .get(animation.clip_of(&animation.performers[copy]));
            let duration =
                clip.map_or(0.0, |clip| clip.duration) / f64::from(playback.speed.abs().max(0.01));
            for sample in 0..ENVELOPE_SAMPLES {
                animation.perform(
                    copy,
                    Some(duration * f64::from(sample) / f64::from(ENVELOPE_SAMPLES)),
                );
            }
            animation.perform(copy, animation.time);
        }
        offset
    }

    pub(crate) fn performer_count(&self) -> usize {
        self.animation.performers.len()
    }

    pub(crate) fn poses(&self) -> &[Pose] {
        &self.animation.poses
    }

    /// The rig and the index of the binding that a pose belongs to.
    pub(crate) fn binding_of(&self, pose: PoseId) -> (&Rig, usize) {
        let performer = self.animation.performer_of(pose);
        (
            &self.animation.rigs[performer.rig].0,
            pose.index() - performer.first_pose,
        )
    }

    pub(super) fn envelope_of(&self, pose: PoseId) -> Bounds {
        let performer = self.animation.performer_of(pose);
        self.animation.rigs[performer.rig].1[pose.index() - performer.first_pose].envelope
    }

    /// The first keyframe that an object plays, and how many. The count is 0 if its mesh has none.
    pub(crate) fn keyframe_range(&self, object: &Object) -> (u32, u32) {
        let mesh = &self.meshes[object.mesh.index()];
        let clips = &mesh.mesh.clips;
        let chosen = self.clip().and_then(|chosen| {
            clips
                .iter()
                .find(|clip| clip.name == self.clips()[chosen].name)
        });
        let clip = chosen.or_else(|| clips.get(usize::from(object.playback.clip?)));
        clip.map_or((0, mesh.frames), |clip| {
            (clip.first.into(), clip.count.into())
        })
    }
}
