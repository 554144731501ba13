//! The clips that every creature has, as formulas for its joints.

use std::f32::consts::{PI, TAU};

use vkpick::glam::{Affine3A, EulerRot, Quat, Vec3};

use crate::figure::{Bone, Figure, Joint, Manner};

#[derive(Clone, Copy)]
pub enum Clip {
    Idle,
    Walk,
    Run,
    Jump,
    Dance,
}

/// Each clip with its name, and its length in tenths of a second.
pub const CLIPS: [(Clip, &str, usize); 5] = [
    (Clip::Idle, "idle", 80),
    (Clip::Walk, "walk", 40),
    (Clip::Run, "run", 24),
    (Clip::Jump, "jump", 16),
    (Clip::Dance, "dance", 40),
];

/// What the body does at one moment. Angles are in radians.
#[derive(Default)]
struct Stance {
    /// Where the left leg is in its cycle.
    step: f32,
    /// How far the legs swing.
    swing: f32,
    /// How far the knees fold.
    crouch: f32,
    /// The body's turn forward, to the left and about its line of sight.
    body: Vec3,
    /// The same for the head.
    head: Vec3,
    /// How far the left and right arms are lifted sideways.
    arms: [f32; 2],
    /// Where the tail is in its cycle.
    wag: f32,
    /// The gap between the feet and the ground.
    height: f32,
}

/// A smooth rise from 0 to 1 and back, between two moments.
fn bump(t: f32, from: f32, to: f32) -> f32 {
    (((t - from) / (to - from)).clamp(0.0, 1.0) * PI)
        .sin()
        .powi(2)
}

/// `t` runs from 0 to 1 through the clip, which then loops.
fn stance(clip: Clip, t: f32, manner: Manner) -> Stance {
    let wave = |cycles: f32| (t * cycles * TAU).sin();
    match clip {
        Clip::Idle => {
            let greeting = bump(t, 0.7, 0.95).sqrt();
            Stance {
                crouch: 0.06 * wave(2.0).powi(2),
                body: Vec3::new(0.02 * wave(4.0), 0.06 * wave(1.0), 0.02 * wave(2.0)),
                head: Vec3::new(
                    0.3 * bump(t, 0.5, 0.7),
                    0.7 * (bump(t, 0.05, 0.3) - bump(t, 0.25, 0.5)),
                    0.2 * greeting,
                ),
                arms: [0.04 * wave(4.0), greeting * (1.8 + 0.3 * wave(16.0))],
                wag: t * 5.0 * TAU,
                ..Stance::default()
            }
        }
        Clip::Walk | Clip::Run => {
            let (cycles, effort) = (4.0, if matches!(clip, Clip::Run) { 1.5 } else { 1.0 });
            let step = t * cycles * TAU;
            let roll = manner.waddle * step.cos();
            Stance {
                step,
                swing: manner.stride * effort,
                body: Vec3::new(0.3 * (effort - 0.9), 0.08 * step.sin(), roll),
                head: Vec3::new(
                    0.06 * wave(2.0 * cycles),
                    0.15 * wave(1.0) - 0.08 * step.sin(),
                    -0.5 * roll,
                ),
                arms: [0.4 * effort - 0.3; 2],
                wag: step,
                height: (effort - 1.0) * 0.15 * step.sin().powi(2),
                ..Stance::default()
            }
        }
        Clip::Jump => {
            let flight = ((t - 0.3) / 0.45).clamp(0.0, 1.0);
            let (arc, squat) = (
                4.0 * flight * (1.0 - flight),
                bump(t, 0.0, 0.34) + 0.8 * bump(t, 0.72, 1.0),
            );
            Stance {
                crouch: 0.8 * squat + 0.6 * bump(t, 0.4, 0.72),
                body: Vec3::new(0.25 * squat - 0.3 * (flight * TAU).sin(), 0.0, 0.0),
                head: Vec3::new(-0.2 * arc, 0.0, 0.0),
                arms: [1.9 * bump(t, 0.2, 0.85); 2],
                wag: t * 2.0 * TAU,
                height: manner.leap * arc,
                ..Stance::default()
            }
        }
        Clip::Dance => Stance {
            step: t * 4.0 * TAU,
            swing: 0.25,
            crouch: 0.4 * wave(4.0).powi(2),
            body: Vec3::new(0.0, 0.6 * wave(1.0), 0.14 * wave(4.0)),
            head: Vec3::new(0.15 * wave(8.0), 0.0, 0.2 * wave(4.0)),
            arms: [1.1 + 0.8 * wave(4.0), 1.1 - 0.8 * wave(4.0)],
            wag: t * 8.0 * TAU,
            height: 0.0,
        },
    }
}

/// A bone's turn about X, Y and Z. A positive turn about X swings a hanging limb backward.
fn angles(bone: &Bone, stance: &Stance) -> Vec3 {
    let &Stance {
        step,
        swing,
        crouch,
        body,
        wag,
        ..
    } = stance;
    let (forward, lifting) = (step.sin() * bone.side, step.cos() * bone.side);
    let thigh = -swing * forward - 0.4 * swing * lifting.max(0.0) - crouch;
    let knee = 1.7 * swing * lifting.max(0.0) + 1.8 * crouch;
    let arm = stance.arms[usize::from(bone.side < 0.0)] * bone.side;
    match bone.joint {
        Joint::Hips => body,
        Joint::Head => stance.head,
        Joint::Ear => Vec3::new(-0.6 * stance.height + 0.12 * (2.0 * wag).sin(), 0.0, 0.0),
        Joint::Tail => Vec3::new(0.3 * crouch, 0.25 * wag.sin(), 0.0),
        Joint::TailTip => Vec3::new(0.3 * crouch, 0.4 * (wag - 1.0).sin(), 0.0),
        Joint::Thigh => Vec3::new(thigh - body.x, 0.0, -0.5 * body.z),
        Joint::Shin => Vec3::X * knee,
        Joint::Foot => Vec3::X * -0.8 * (thigh + knee),
        // A foreleg steps with the opposite hind leg.
        Joint::Foreleg => {
            Vec3::X * (swing * forward - 0.4 * swing * (-lifting).max(0.0) - crouch - body.x)
        }
        Joint::Forepaw => Vec3::X * (1.7 * swing * (-lifting).max(0.0) + 1.8 * crouch),
        Joint::Arm => Vec3::new(swing * forward, 0.0, arm),
        Joint::Forearm => Vec3::new(-swing * (0.9 - 0.4 * forward), 0.0, 0.3 * arm),
    }
}

/// Each bone's transform relative to its parent, `t` of the way through a clip.
pub fn pose(figure: &Figure, clip: Clip, t: f32) -> Vec<Affine3A> {
    let stance = stance(clip, t, figure.manner);
    let local = |bone: &Bone| {
        let Vec3 { x, y, z } = angles(bone, &stance);
        Affine3A::from_rotation_translation(
            Quat::from_euler(EulerRot::YXZ, y, x, z),
            figure.offset(bone),
        )
    };
    let mut pose: Vec<_> = figure.bones.iter().map(local).collect();
    // Resting the lowest point on the ground gives each gait its bob.
    let lowest = figure
        .posed(&pose)
        .iter()
        .map(|vertex| vertex.y)
        .fold(f32::INFINITY, f32::min);
    pose[0].translation.y += stance.height - lowest;
    pose
}
