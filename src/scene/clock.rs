//! The scene's time and its choice of clip, and all that moves when they change.

use std::collections::HashMap;

use super::handle::{Arena, PoseSlot};
use super::{
    Camera, Clip, KEYFRAMES_PER_SECOND, Object, Pose, PoseId, Rig, Scene, SceneError, Switches,
    View,
};

impl Scene {
    /// The animation clips of all models in the scene. A glTF model's go when its last mesh does.
    pub fn clips(&self) -> &[Clip] {
        &self.animation.clips.list
    }

    /// The index of the clip with this name, or else with this number.
    pub fn find_clip(&self, name_or_number: &str) -> Result<usize, SceneError> {
        self.animation.clips.find(name_or_number)
    }

    /// The clip chosen for the whole scene.
    pub fn clip(&self) -> Option<usize> {
        self.animation.clips.chosen
    }

    /// Plays one of [`clips`](Self::clips) on every model that has it. With `None` each object plays its own:
    /// by default a glTF's first clip, or all of an MD2's frames.
    pub fn set_clip(&mut self, clip: Option<usize>) -> Result<(), SceneError> {
        if let Some(index) = clip.filter(|&index| index >= self.clips().len()) {
            return Err(self.animation.clips.no_such_clip(&index.to_string()));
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
        self.animation.clips.plays_all
    }

    fn choose_clips(&mut self, chosen: Option<usize>, plays_all: bool) {
        let clips = &mut self.animation.clips;
        if chosen != clips.chosen || plays_all != clips.plays_all {
            clips.chosen = chosen;
            clips.plays_all = plays_all;
            self.changes.all_objects |= self.meshes.values().any(|mesh| mesh.frames > 0);
            self.play();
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
            self.animation.time = time;
            if self.is_animated() {
                self.play();
            }
        }
    }

    /// Whether anything moves with the time.
    pub fn is_animated(&self) -> bool {
        !self.clips().is_empty() || self.flock.is_some()
    }

    /// How many seconds the chosen clip lasts, or else the default one. `None` if nothing plays, and for a flock.
    pub fn loop_length(&self) -> Option<f64> {
        let frames = self
            .meshes
            .values()
            .map(|mesh| mesh.frames)
            .max()
            .unwrap_or(0);
        let length = match self.clip() {
            None if frames > 0 => f64::from(frames) / f64::from(KEYFRAMES_PER_SECOND),
            clip => self.clips().get(clip.unwrap_or(0))?.duration,
        };
        (length > 0.0 && self.flock.is_none()).then_some(length)
    }

    fn play(&mut self) {
        self.animation.play(&mut self.changes);
        if self.animation.has_switches() {
            self.flip_switches();
        }
        self.move_cameras();
        self.changes.time = true;
        self.changes.any = true;
    }

    fn flip_switches(&mut self) {
        let slot_count = self.objects.entries.len();
        for (slot, entry) in (0..).zip(&mut self.objects.entries) {
            if entry.id.is_some() && self.animation.flip_switches(&mut entry.object) {
                self.changes.touch(slot, slot_count);
            }
        }
    }

    fn move_cameras(&mut self) {
        let mut states = HashMap::new();
        for named in &mut self.cameras {
            let Some(mount) = named.mount else {
                continue;
            };
            let state = states
                .entry(mount.rig)
                .or_insert_with(|| self.animation.state_of(mount.rig));
            let node = state.world[mount.node as usize];
            let moved = Camera::on_node(node, mount.depth, named.camera.projection);
            // A node that is scaled to nothing has no direction, so its camera stays where it was.
            if View::new(moved, [1, 1]).is_ok() {
                named.camera = moved;
            }
        }
    }

    /// Returns the rig's index, and an object for each binding for the caller to complete and add.
    /// If its clips flip switches, `rest_switches` has each node's own.
    pub(crate) fn add_rig(
        &mut self,
        rig: Rig,
        rest_switches: Option<Vec<Switches>>,
    ) -> Result<(usize, Vec<Object>), SceneError> {
        let (id, objects) = self.animation.add_rig(rig, rest_switches, &self.meshes)?;
        Ok((id.index(), objects))
    }

    /// Grows the animated bounds now, so that a crowd's tree need not follow them later.
    pub(crate) fn sample_clips(&mut self) {
        self.animation.sample_clips(&mut self.changes);
    }

    pub(crate) fn poses(&self) -> &Arena<PoseSlot, Pose> {
        &self.animation.poses
    }

    /// The pose of an object in the scene, if a rig moves it.
    #[inline]
    pub(crate) fn pose_of(&self, object: &Object) -> Option<&Pose> {
        object.pose.map(|pose| self.animation.pose(pose))
    }

    /// The rig and the index of the binding that a pose belongs to.
    pub(crate) fn binding_of(&self, pose: PoseId) -> (&Rig, usize) {
        self.animation.binding_of(pose)
    }

    pub(crate) fn rig_at(&self, index: usize) -> (&Rig, Option<&[Switches]>) {
        self.animation.rig_at(index)
    }

    pub(crate) fn anchor_of(&self, pose: PoseId) -> glam::DVec3 {
        self.animation.anchor_of(pose)
    }

    /// The first keyframe that an object plays, and how many. The count is 0 if its mesh has none.
    pub(crate) fn keyframe_range(&self, object: &Object) -> (u32, u32) {
        let mesh = &self.meshes[object.mesh];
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
