//! The keys of animation samplers. glTF's rules for them are stricter than the loader's, so some need mending.

use std::collections::HashMap;

use glam::Vec4;

use super::binary::{Binary, Usage};
use crate::scene::{Channel, Interpolation, KEYFRAMES_PER_SECOND, Property};

#[derive(Clone, Copy, serde::Serialize)]
pub(super) struct Sampler {
    input: usize,
    output: usize,
    interpolation: &'static str,
}

#[derive(Clone)]
struct Key {
    time: f32,
    /// The value; for a spline, with a tangent before it and one after.
    parts: Vec<Vec<f32>>,
}

/// Adds samplers. Those with the same key times share them.
#[derive(Default)]
pub(super) struct Samplers {
    times: HashMap<Vec<u32>, usize>,
}

impl Samplers {
    /// A sampler of a channel, with `width` numbers in a value. Its last value is held until `end`.
    pub fn of_channel(
        &mut self,
        binary: &mut Binary,
        channel: &Channel,
        width: usize,
        end: f32,
    ) -> Sampler {
        let mut keys = increasing(read(channel, width));
        hold(&mut keys, end);
        let mut interpolation = channel.interpolation;
        // A spline needs two keys, and a switch has nothing between on and off.
        if keys.len() == 1 || matches!(channel.property, Property::Switch(_)) {
            interpolation = Interpolation::Step;
            for key in &mut keys {
                key.parts = vec![key.parts[key.parts.len() / 2].clone()];
            }
        }
        if channel.property == Property::Rotation {
            keys.iter_mut().for_each(normalize);
        }
        let input = self.input(binary, keys.iter().map(|key| key.time).collect());
        let numbers: Vec<f32> = keys
            .into_iter()
            .flat_map(|key| key.parts)
            .flatten()
            .collect();
        let output = match channel.property {
            Property::Translation | Property::Scale => {
                binary.add_owned(numbers.as_chunks::<3>().0.to_vec())
            }
            Property::Rotation => binary.add_owned(numbers.as_chunks::<4>().0.to_vec()),
            Property::Weights | Property::Weight(_) => {
                binary.add_owned(numbers.as_chunks::<1>().0.to_vec())
            }
            Property::Switch(_) => {
                binary.add_owned(numbers.iter().map(|&on| [u8::from(on != 0.0)]).collect())
            }
        };
        let interpolation = match interpolation {
            Interpolation::Step => "STEP",
            Interpolation::Linear => "LINEAR",
            Interpolation::CubicSpline => "CUBICSPLINE",
        };
        Sampler {
            input,
            output,
            interpolation,
        }
    }

    /// A sampler of `width` morph weights that goes through `count` keyframes, and from the last into the first.
    pub fn of_keyframes(
        &mut self,
        binary: &mut Binary,
        first: usize,
        count: usize,
        width: usize,
    ) -> Sampler {
        let times = (0..=count).map(|key| key as f32 / KEYFRAMES_PER_SECOND);
        let weights = move || {
            let frames = (0..=count).map(move |key| first + key % count);
            frames.flat_map(move |frame| (0..width).map(move |target| [f32::from(target == frame)]))
        };
        Sampler {
            input: self.input(binary, times.collect()),
            output: binary.add(Usage::Other, (count + 1) * width, weights),
            interpolation: "LINEAR",
        }
    }

    fn input(&mut self, binary: &mut Binary, times: Vec<f32>) -> usize {
        let bits = times.iter().map(|time| time.to_bits()).collect();
        *self.times.entry(bits).or_insert_with(|| {
            let count = times.len();
            binary.add_bounded(Usage::Other, count, move || {
                times.clone().into_iter().map(|time| [time])
            })
        })
    }
}

/// A mesh may have been given other morph targets since its clips were made, so values are cut or padded to `width`.
fn read(channel: &Channel, width: usize) -> Vec<Key> {
    let is_spline = channel.interpolation == Interpolation::CubicSpline;
    let per_key = channel.values.len() / channel.times.len();
    let per_part = if is_spline { per_key / 3 } else { per_key };
    let fitted = |part: &[f32]| {
        let mut part = part.to_vec();
        part.resize(width, 0.0);
        part
    };
    let key = |(&time, numbers): (&f32, &[f32])| Key {
        time,
        parts: numbers.chunks(per_part).map(fitted).collect(),
    };
    let numbers = channel.values.chunks(per_key);
    channel.times.iter().zip(numbers).map(key).collect()
}

/// Times must rise, from 0 at the earliest. Of keys at one time the last counts, so the others go just before it.
fn increasing(mut keys: Vec<Key>) -> Vec<Key> {
    for later in (1..keys.len()).rev() {
        keys[later - 1].time = keys[later - 1].time.min(keys[later].time.next_down());
    }
    let started = keys.partition_point(|key| key.time <= 0.0);
    keys.drain(..started.saturating_sub(1));
    keys[0].time = keys[0].time.max(0.0);
    keys
}

fn hold(keys: &mut Vec<Key>, end: f32) {
    let Some(last) = keys.last_mut().filter(|last| last.time < end) else {
        return;
    };
    let mut held = Key {
        time: end,
        ..last.clone()
    };
    if let [_, _, leaving] = &mut last.parts[..] {
        leaving.fill(0.0);
        held.parts[0].fill(0.0);
    }
    keys.push(held);
}

/// A rotation that has unit length up to rounding keeps its numbers.
fn normalize(key: &mut Key) {
    let middle = key.parts.len() / 2;
    let rotation = Vec4::from_slice(&key.parts[middle]);
    if !rotation.is_normalized() {
        key.parts[middle] = rotation.normalize_or(Vec4::W).to_array().to_vec();
    }
}
