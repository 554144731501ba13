//! The scene's list of animation clips, and which of them plays.

use super::rig::Moment;
use super::{KEYFRAMES_PER_SECOND, Mesh, Playback, Rig, SceneError};

/// A named animation.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Clip {
    /// Its name, which may be empty.
    pub name: String,
    /// Its length in seconds.
    pub duration: f64,
    /// The index of the rig that has it, and its index there.
    source: Option<(usize, usize)>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Clips {
    pub list: Vec<Clip>,
    /// The one that plays on every model that has it.
    pub chosen: Option<usize>,
    /// Whether every clip of a rig plays at once.
    pub plays_all: bool,
}

impl Clips {
    pub fn add_keyframe_clips(&mut self, mesh: &Mesh) {
        for clip in &mesh.clips {
            if !self.list.iter().any(|known| known.name == clip.name) {
                self.list.push(Clip {
                    name: clip.name.clone(),
                    duration: f64::from(clip.count) / f64::from(KEYFRAMES_PER_SECOND),
                    source: None,
                });
            }
        }
    }

    pub fn add_rig(&mut self, index: usize, rig: &Rig) {
        for (number, clip) in rig.clips.iter().enumerate() {
            self.list.push(Clip {
                name: clip.name.clone(),
                duration: clip.duration,
                source: Some((index, number)),
            });
        }
    }

    /// If the chosen clip goes, a namesake takes over, so that the other models play on.
    pub fn remove_rig(&mut self, index: usize) {
        let chosen = self.chosen.map(|chosen| self.list[chosen].clone());
        self.list
            .retain(|clip| clip.source.is_none_or(|(rig, _)| rig != index));
        self.chosen = chosen.and_then(|chosen| {
            let same = self.list.iter().position(|clip| *clip == chosen);
            same.or_else(|| self.list.iter().position(|clip| clip.name == chosen.name))
        });
    }

    /// The index of the clip with this name, or else with this number.
    pub fn find(&self, name_or_number: &str) -> Result<usize, SceneError> {
        let named = self
            .list
            .iter()
            .position(|clip| clip.name == name_or_number);
        let numbered = name_or_number.parse().ok();
        named
            .or(numbered.filter(|&index| index < self.list.len()))
            .ok_or_else(|| self.no_such_clip(name_or_number))
    }

    pub fn no_such_clip(&self, wanted: &str) -> SceneError {
        SceneError::NoSuchClip {
            wanted: wanted.into(),
            available: self.list.iter().map(|clip| clip.name.clone()).collect(),
        }
    }

    /// The scene's choice if the rig has it or its namesake, else the playback's own, else the first.
    pub fn clip_of(&self, index: usize, rig: &Rig, playback: Playback) -> usize {
        let in_rig = |chosen: &Clip| match chosen.source {
            Some((source, clip)) if source == index => Some(clip),
            _ => rig.clips.iter().position(|clip| clip.name == chosen.name),
        };
        self.chosen
            .and_then(|chosen| in_rig(&self.list[chosen]))
            .or(playback.clip.map(usize::from))
            .unwrap_or(0)
    }

    /// What the rig with this index plays at one of the scene's times.
    pub fn moment<'a>(
        &self,
        index: usize,
        rig: &'a Rig,
        playback: Playback,
        time: Option<f64>,
    ) -> Moment<'a> {
        let Some(time) = time else {
            return Moment::default();
        };
        let own = rig.clips.get(self.clip_of(index, rig, playback));
        Moment {
            clips: if self.plays_all {
                &rig.clips
            } else {
                own.map(std::slice::from_ref).unwrap_or_default()
            },
            time: time * f64::from(playback.speed) + f64::from(playback.phase),
        }
    }
}
