//! Animation clips. As in a scene, the clips of different models that have one name play together.

use std::collections::{BTreeMap, HashMap};

use super::animation::{Animation, POINTER_EXTENSION, Target};
use super::container::Document;
use super::keys::Samplers;
use super::rigs::Rigs;
use super::tree::Numbered;
use crate::scene::{Channel, Mesh, Property, Scene};

/// An MD2 model plays all its frames unless a clip is chosen, and a glTF model its first clip. So this one goes first.
const ALL_FRAMES: &str = "all frames";

/// A node whose mesh has morph targets.
pub(super) struct Morphed<'a> {
    pub node: usize,
    pub mesh: &'a Mesh,
    pub target_count: usize,
    /// The placement, and the rig's node, that its weights come from.
    pub driver: Option<(usize, u32)>,
}

/// Where the keys of a track come from.
#[derive(Clone, Copy)]
enum Keys<'a> {
    Channel(&'a Channel),
    Keyframes { first: usize, count: usize },
}

/// One property of one node, in a clip.
struct Track<'a> {
    node: usize,
    property: Property,
    /// How many numbers a value has.
    width: usize,
    keys: Keys<'a>,
}

#[derive(Default)]
struct Clip<'a> {
    duration: f32,
    tracks: Vec<Track<'a>>,
}

/// By name, and by how many clips of that name come before it in its own model.
#[derive(Default)]
struct Clips<'a>(BTreeMap<(&'a str, usize), Clip<'a>>);

impl<'a> Clips<'a> {
    fn add_rigs(&mut self, rigs: &Rigs<'a>, morphed: &[Morphed]) {
        let mut driven = HashMap::<_, Vec<_>>::new();
        for morphed in morphed {
            driven.entry(morphed.driver).or_default().push(morphed);
        }
        for (index, placement) in rigs.placements.iter().enumerate() {
            let mut namesakes = Namesakes::default();
            for source in &placement.source.rig.clips {
                let clip = self.0.entry(namesakes.key(&source.name)).or_default();
                clip.duration = clip.duration.max(source.duration as f32);
                for channel in &source.channels {
                    let Some(&node) = placement.nodes.get(&channel.node) else {
                        continue;
                    };
                    let morphed = driven.get(&Some((index, channel.node)));
                    clip.add_channel(channel, node, morphed.map_or(&[], Vec::as_slice));
                }
            }
        }
    }

    fn add_keyframes(&mut self, morphed: &Morphed<'a>) {
        let frames = super::meshes::frame_count(morphed.mesh);
        if frames == 0 {
            return;
        }
        let own = morphed.mesh.clips.iter();
        let own = own.map(|clip| (clip.name.as_str(), clip.first.into(), clip.count.into()));
        let all = (own.len() != 1).then_some((ALL_FRAMES, 0, frames));
        let mut namesakes = Namesakes::default();
        for (name, first, count) in all.into_iter().chain(own) {
            let clip = self.0.entry(namesakes.key(name)).or_default();
            clip.tracks.push(Track {
                node: morphed.node,
                property: Property::Weights,
                width: morphed.target_count,
                keys: Keys::Keyframes { first, count },
            });
        }
    }
}

/// Counts the names of one model's clips.
#[derive(Default)]
struct Namesakes<'a>(HashMap<&'a str, usize>);

impl<'a> Namesakes<'a> {
    fn key(&mut self, name: &'a str) -> (&'a str, usize) {
        let count = self.0.entry(name).or_default();
        *count += 1;
        (name, *count - 1)
    }
}

impl<'a> Clip<'a> {
    /// Weights go to the `morphed` nodes that hold the meshes, and all else to the rig's `node`.
    fn add_channel(&mut self, channel: &'a Channel, node: usize, morphed: &[&Morphed]) {
        let mut add = |node, width| {
            self.tracks.push(Track {
                node,
                property: channel.property,
                width,
                keys: Keys::Channel(channel),
            });
        };
        match channel.property {
            Property::Translation | Property::Scale => add(node, 3),
            Property::Rotation => add(node, 4),
            Property::Switch(_) => add(node, 1),
            Property::Weights => {
                for morphed in morphed {
                    add(morphed.node, morphed.target_count);
                }
            }
            Property::Weight(target) => {
                for morphed in morphed
                    .iter()
                    .filter(|one| (target as usize) < one.target_count)
                {
                    add(morphed.node, 1);
                }
            }
        }
    }

    /// glTF forbids two tracks for one property. In a scene, the later one wins.
    fn drop_overridden(&mut self) {
        let mut seen = HashMap::<usize, Vec<Property>>::new();
        self.tracks.reverse();
        self.tracks.retain(|track| {
            let properties = seen.entry(track.node).or_default();
            let is_last = !properties.contains(&track.property);
            properties.push(track.property);
            is_last
        });
        self.tracks.reverse();
    }
}

pub(super) fn add<'a>(
    scene: &'a Scene,
    rigs: &Rigs<'a>,
    morphed: &[Morphed<'a>],
    nodes: &Numbered,
    document: &mut Document<'a>,
) {
    let mut clips = Clips::default();
    clips.add_rigs(rigs, morphed);
    for morphed in morphed {
        clips.add_keyframes(morphed);
    }

    let mut namesakes = Namesakes::default();
    let listed = scene.clips().iter().map(|clip| namesakes.key(&clip.name));
    let mut order: Vec<_> = listed.collect();
    let has_keyframes = |key: &(&str, usize)| {
        let mut tracks = clips.0.get(key).into_iter().flat_map(|clip| &clip.tracks);
        tracks.any(|track| matches!(track.keys, Keys::Keyframes { .. }))
    };
    if let Some(first) = order.iter().position(has_keyframes) {
        order.insert(first, (ALL_FRAMES, 0));
    }
    order.extend(clips.0.keys());

    let mut samplers = Samplers::default();
    for key in order {
        if let Some(mut clip) = clips.0.remove(&key).filter(|clip| !clip.tracks.is_empty()) {
            clip.drop_overridden();
            let animation = animation(key.0, &clip, nodes, &mut samplers, document);
            document.animations.push(animation);
        }
    }
}

fn animation<'a>(
    name: &'a str,
    clip: &Clip,
    nodes: &Numbered,
    samplers: &mut Samplers,
    document: &mut Document,
) -> Animation<'a> {
    let mut animation = Animation {
        name,
        samplers: Vec::new(),
        targets: Vec::new(),
    };
    // A clip lasts until its last key. If that was in a track that is not saved, the others hold their last values.
    let lasts = |track: &Track| matches!(track.keys, Keys::Channel(channel) if channel.times.last() == Some(&clip.duration));
    let end = if clip.tracks.iter().any(lasts) {
        0.0
    } else {
        clip.duration
    };
    let mut of_channels = HashMap::new();
    let mut of_keyframes = HashMap::new();
    for track in &clip.tracks {
        let width = track.width;
        let next = animation.samplers.len();
        let sampler = match track.keys {
            Keys::Channel(channel) => *of_channels
                .entry((&raw const *channel, width))
                .or_insert(next),
            Keys::Keyframes { first, count } => {
                *of_keyframes.entry((first, count, width)).or_insert(next)
            }
        };
        if sampler == next {
            animation.samplers.push(match track.keys {
                Keys::Channel(channel) => {
                    if channel.times[0] < 0.0 {
                        document.warn(format!(
                            "the clip {name:?} has keys before time 0, which are moved there"
                        ));
                    }
                    samplers.of_channel(&mut document.binary, channel, width, end)
                }
                Keys::Keyframes { first, count } => {
                    samplers.of_keyframes(&mut document.binary, first, count, width)
                }
            });
        }
        if matches!(track.property, Property::Weight(_) | Property::Switch(_)) {
            document.extensions.insert(POINTER_EXTENSION);
        }
        animation.targets.push(Target {
            sampler,
            node: nodes.number(track.node),
            property: track.property,
        });
    }
    animation
}
