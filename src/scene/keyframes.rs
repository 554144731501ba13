//! Which keyframes an object shows at a time. `motion_of` in `gpu_scene/pose.glsl` gets the same bits.
//!
//! Shaders have only single precision, in which a late time would lose the fraction of a frame. So the time and the
//! speed are cut into pieces of 12 bits, whose products are exact, and the whole frames are summed as integers.

use glam::Vec3;

use super::{KEYFRAMES_PER_SECOND, Playback};

/// Keeps the sum of six terms' high parts within 32 bits. It is 10⁵ years at normal speed.
const LARGEST_TERM: f32 = 2e13;

fn top_bits(value: f32) -> f32 {
    f32::from_bits(value.to_bits() & 0xffff_f000)
}

/// A time in frames, as three terms of which the first two have 12 bits.
pub(crate) fn keyframe_time(seconds: f64) -> Vec3 {
    let frames = (seconds * f64::from(KEYFRAMES_PER_SECOND)).clamp(-1e30, 1e30);
    let first = top_bits(frames as f32);
    let rest = frames - f64::from(first);
    let second = top_bits(rest as f32);
    Vec3::new(first, second, (rest - f64::from(second)) as f32)
}

/// The frame that a loop of `count` frames has reached, and how far it is toward the next.
pub(super) fn keyframe_at(time: Vec3, playback: Playback, count: u32) -> (u32, f32) {
    let coarse = top_bits(playback.speed);
    let fine = playback.speed - coarse;
    let terms = [
        time.x * coarse,
        time.x * fine,
        time.y * coarse,
        time.y * fine,
        time.z * playback.speed,
        playback.phase * KEYFRAMES_PER_SECOND,
    ];
    let mut frames = 0;
    let mut fraction = 0.0;
    for term in terms.map(|term| term.clamp(-LARGEST_TERM, LARGEST_TERM)) {
        frames += term.floor() as i64;
        fraction += term - term.floor();
    }
    frames += fraction as i64;
    (frames.rem_euclid(count.into()) as u32, fraction.fract())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_late_time_keeps_its_fraction_of_a_frame() {
        for seconds in [0.37, -2.2, 86_400.03, 1_790_000_000.123, -31_557_600.77] {
            for speed in [1.0, 0.83, -1.7] {
                let playback = Playback {
                    speed,
                    phase: 0.25,
                    ..Playback::default()
                };
                let (frame, fraction) = keyframe_at(keyframe_time(seconds), playback, 40);
                let exact = ((seconds * f64::from(speed) + 0.25) * 10.0).rem_euclid(40.0);
                assert!(
                    (f64::from(frame) + f64::from(fraction) - exact).abs() < 1e-3,
                    "{seconds} s at {speed}"
                );
            }
        }
    }
}
