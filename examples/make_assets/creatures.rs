//! The five creatures. Those that become MD2 files have about 400 triangles.

use crate::figure::Joint::{self, *};
use crate::figure::{Figure, Manner, Mark, Part, Ring};

const WHITE: u32 = 0xfbf7ee;
const BLACK: u32 = 0x1d1a20;

/// The point at which a tube ends.
fn tip(centre: [f32; 3], joint: Joint) -> Ring {
    Ring(centre, [0.0; 2], joint)
}

/// A round mark on a face, projected from the front.
fn dot(x: f32, y: f32, radius: f32, color: u32) -> Mark {
    Mark([x, y, 0.4], [radius * 1.15, radius * 1.15, 0.4], color)
}

/// A dark eye with a glint.
fn eye(x: f32, y: f32, radius: f32) -> [Mark; 2] {
    [
        dot(x, y, radius, BLACK),
        dot(x + radius * 0.25, y + radius * 0.35, radius * 0.33, WHITE),
    ]
}

pub fn dino() -> Figure {
    let (green, dark, cream, orange) = (0x58b85a, 0x2f8a50, 0xf3e7b0, 0xf2913a);
    let body = [
        tip([0.0, 0.58, -0.95], TailTip),
        Ring([0.0, 0.50, -0.68], [0.07, 0.08], TailTip),
        Ring([0.0, 0.50, -0.42], [0.15, 0.16], Tail),
        Ring([0.0, 0.56, -0.18], [0.26, 0.26], Hips),
        Ring([0.0, 0.68, 0.05], [0.27, 0.28], Hips),
        Ring([0.0, 0.88, 0.17], [0.19, 0.19], Hips),
        Ring([0.0, 1.08, 0.20], [0.14, 0.14], Head),
        tip([0.0, 1.18, 0.20], Head),
    ];
    let head = [
        tip([0.0, 1.20, -0.03], Head),
        Ring([0.0, 1.20, 0.05], [0.17, 0.17], Head),
        Ring([0.0, 1.21, 0.22], [0.23, 0.24], Head),
        Ring([0.0, 1.17, 0.40], [0.20, 0.17], Head),
        Ring([0.0, 1.15, 0.56], [0.19, 0.16], Head),
        Ring([0.0, 1.15, 0.66], [0.13, 0.11], Head),
        tip([0.0, 1.15, 0.69], Head),
    ];
    let leg = [
        tip([0.17, 0.68, -0.08], Thigh),
        Ring([0.22, 0.50, -0.06], [0.13, 0.19], Thigh),
        Ring([0.23, 0.29, 0.00], [0.10, 0.11], Shin),
        Ring([0.23, 0.08, -0.05], [0.08, 0.11], Foot),
        Ring([0.23, 0.06, 0.15], [0.12, 0.07], Foot),
        tip([0.23, 0.03, 0.25], Foot),
    ];
    let arm = [
        tip([0.14, 0.88, 0.18], Arm),
        Ring([0.23, 0.78, 0.27], [0.055, 0.06], Arm),
        Ring([0.23, 0.71, 0.40], [0.045, 0.045], Arm),
        tip([0.22, 0.66, 0.45], Arm),
    ];
    let plate = |y: f32, z: f32, height: f32, lean: f32, joint: Joint| {
        let base = Ring([0.0, y, z], [0.05, height * 0.6], joint);
        Part::new(
            4,
            orange,
            &[
                tip([0.0, y - 0.1, z + lean], joint),
                base,
                tip([0.0, y + height, z - lean], joint),
            ],
        )
    };
    let stripe = |y: f32, z: f32| Mark([0.0, y, z], [0.4, 0.2, 0.04], dark);
    let parts = vec![
        Part::new(10, green, &body).marked(&[
            Mark([0.0, 0.55, 0.28], [0.2, 0.55, 0.32], cream),
            stripe(0.85, -0.08),
            stripe(0.75, -0.25),
            stripe(0.68, -0.42),
            stripe(0.66, -0.58),
        ]),
        Part::new(10, green, &head).marked(&[
            Mark([0.0, 0.9, 0.45], [0.9, 0.215, 0.55], BLACK),
            Mark([0.0, 0.9, 0.44], [0.9, 0.2, 0.55], cream),
            Mark([0.15, 1.32, 0.31], [0.14, 0.085, 0.085], WHITE),
            Mark([0.15, 1.315, 0.335], [0.12, 0.05, 0.05], BLACK),
            Mark([0.06, 1.23, 0.65], [0.02, 0.022, 0.08], dark),
        ]),
        Part::new(6, green, &leg).marked(&[Mark([0.23, 0.03, 0.27], [0.3, 0.2, 0.09], cream)]),
        Part::new(6, green, &arm),
        plate(1.40, 0.12, 0.15, 0.08, Head),
        plate(0.93, -0.05, 0.16, 0.14, Hips),
        plate(0.77, -0.27, 0.18, 0.08, Hips),
        plate(0.61, -0.52, 0.14, 0.04, Tail),
    ];
    let limbs = [
        (Head, Hips, [0.0, 1.05, 0.2]),
        (Tail, Hips, [0.0, 0.55, -0.2]),
        (TailTip, Tail, [0.0, 0.5, -0.45]),
        (Thigh, Hips, [0.2, 0.52, -0.06]),
        (Shin, Thigh, [0.23, 0.29, 0.0]),
        (Foot, Shin, [0.23, 0.08, -0.05]),
        (Arm, Hips, [0.17, 0.85, 0.2]),
    ];
    Figure::new(
        "dino",
        Manner {
            stride: 0.55,
            waddle: 0.07,
            leap: 0.55,
        },
        [0.0, 0.55, -0.05],
        &limbs,
        parts,
    )
}

pub fn fox() -> Figure {
    let (rust, soot) = (0xe8772a, 0x3c2a28);
    let body = [
        tip([0.0, 0.53, -0.43], Hips),
        Ring([0.0, 0.52, -0.33], [0.16, 0.16], Hips),
        Ring([0.0, 0.51, -0.08], [0.18, 0.17], Hips),
        Ring([0.0, 0.53, 0.20], [0.20, 0.22], Hips),
        Ring([0.0, 0.72, 0.36], [0.14, 0.16], Head),
        tip([0.0, 0.85, 0.40], Head),
    ];
    let head = [
        tip([0.0, 0.87, 0.19], Head),
        Ring([0.0, 0.87, 0.27], [0.17, 0.15], Head),
        Ring([0.0, 0.86, 0.42], [0.26, 0.20], Head),
        Ring([0.0, 0.85, 0.55], [0.18, 0.15], Head),
        Ring([0.0, 0.80, 0.63], [0.08, 0.075], Head),
        Ring([0.0, 0.79, 0.75], [0.045, 0.045], Head),
        tip([0.0, 0.80, 0.79], Head),
    ];
    let ear = [
        tip([0.09, 0.90, 0.38], Ear),
        Ring([0.14, 1.03, 0.38], [0.10, 0.05], Ear),
        Ring([0.18, 1.15, 0.38], [0.07, 0.035], Ear),
        tip([0.22, 1.28, 0.38], Ear),
    ];
    let tail = [
        tip([0.0, 0.55, -0.33], Tail),
        Ring([0.0, 0.60, -0.46], [0.07, 0.07], Tail),
        Ring([0.0, 0.69, -0.62], [0.15, 0.15], TailTip),
        Ring([0.0, 0.84, -0.76], [0.14, 0.14], TailTip),
        tip([0.0, 1.06, -0.86], TailTip),
    ];
    let leg = |z: f32, thickness: f32, upper: Joint, lower: Joint| {
        let rings = [
            tip([0.09, 0.60, z], upper),
            Ring([0.12, 0.44, z], [0.08, thickness], upper),
            Ring([0.12, 0.24, z], [0.055, 0.06], lower),
            Ring([0.12, 0.07, z - 0.01], [0.045, 0.05], lower),
            Ring([0.12, 0.015, z + 0.02], [0.06, 0.075], lower),
            tip([0.12, 0.0, z + 0.02], lower),
        ];
        Part::new(5, rust, &rings).marked(&[Mark([0.12, 0.0, z], [0.5, 0.2, 0.5], soot)])
    };
    let parts = vec![
        Part::new(8, rust, &body).marked(&[Mark([0.0, 0.52, 0.46], [0.14, 0.3, 0.22], WHITE)]),
        Part::new(10, rust, &head)
            .marked(&[Mark([0.12, 0.68, 0.58], [0.3, 0.145, 0.3], WHITE)])
            .marked(&eye(0.095, 0.895, 0.034))
            .marked(&[Mark([0.0, 0.81, 0.79], [0.06, 0.05, 0.055], BLACK)]),
        Part::new(4, rust, &ear).marked(&[
            Mark([0.16, 1.08, 0.43], [0.05, 0.11, 0.05], WHITE),
            Mark([0.22, 1.29, 0.38], [0.2, 0.11, 0.2], soot),
        ]),
        Part::new(8, rust, &tail).marked(&[Mark([0.0, 1.06, -0.86], [0.4, 0.25, 0.25], WHITE)]),
        leg(-0.27, 0.13, Thigh, Shin),
        leg(0.22, 0.09, Foreleg, Forepaw),
    ];
    let limbs = [
        (Head, Hips, [0.0, 0.72, 0.36]),
        (Ear, Head, [0.12, 0.98, 0.38]),
        (Tail, Hips, [0.0, 0.56, -0.38]),
        (TailTip, Tail, [0.0, 0.69, -0.62]),
        (Thigh, Hips, [0.12, 0.46, -0.27]),
        (Shin, Thigh, [0.12, 0.24, -0.27]),
        (Foreleg, Hips, [0.12, 0.46, 0.22]),
        (Forepaw, Foreleg, [0.12, 0.24, 0.22]),
    ];
    Figure::new(
        "fox",
        Manner {
            stride: 0.5,
            waddle: 0.03,
            leap: 0.6,
        },
        [0.0, 0.5, 0.0],
        &limbs,
        parts,
    )
}

pub fn penguin() -> Figure {
    let (navy, orange, red) = (0x3d5c94, 0xf7a325, 0xd8403c);
    let body = [
        tip([0.0, 0.08, 0.0], Hips),
        Ring([0.0, 0.14, 0.0], [0.25, 0.23], Hips),
        Ring([0.0, 0.34, 0.0], [0.37, 0.34], Hips),
        Ring([0.0, 0.58, 0.0], [0.35, 0.32], Hips),
        Ring([0.0, 0.80, 0.0], [0.25, 0.23], Hips),
        tip([0.0, 0.92, 0.0], Hips),
    ];
    let beak = [
        tip([0.0, 0.96, 0.15], Head),
        Ring([0.0, 0.96, 0.25], [0.09, 0.05], Head),
        tip([0.0, 0.94, 0.42], Head),
    ];
    let scarf = [
        tip([0.0, 0.72, 0.0], Hips),
        Ring([0.0, 0.75, 0.0], [0.31, 0.29], Hips),
        Ring([0.0, 0.84, 0.0], [0.29, 0.27], Hips),
        tip([0.0, 0.88, 0.0], Hips),
    ];
    let flipper = [
        tip([0.24, 0.76, 0.0], Arm),
        Ring([0.35, 0.64, 0.0], [0.05, 0.11], Arm),
        Ring([0.43, 0.47, 0.0], [0.04, 0.12], Forearm),
        Ring([0.47, 0.35, 0.0], [0.025, 0.07], Forearm),
        tip([0.50, 0.27, 0.0], Forearm),
    ];
    let foot = [
        tip([0.14, 0.20, 0.02], Thigh),
        Ring([0.15, 0.05, 0.04], [0.06, 0.07], Foot),
        Ring([0.18, 0.035, 0.28], [0.13, 0.035], Foot),
        tip([0.19, 0.02, 0.36], Foot),
    ];
    let tail = [
        tip([0.0, 0.30, -0.15], Tail),
        Ring([0.0, 0.23, -0.30], [0.15, 0.07], Tail),
        tip([0.0, 0.17, -0.52], Tail),
    ];
    let parts = vec![
        Part::new(12, navy, &body).marked(&[Mark([0.0, 0.43, 0.3], [0.27, 0.4, 0.3], WHITE)]),
        Part::ball(12, navy, Head, [0.0, 1.0, 0.02], [0.27, 0.25, 0.26])
            .marked(&[Mark([0.085, 0.99, 0.24], [0.115, 0.16, 0.16], WHITE)])
            .marked(&eye(0.095, 1.04, 0.033)),
        Part::new(6, orange, &beak),
        Part::new(12, red, &scarf),
        Part::new(6, navy, &flipper),
        Part::new(6, orange, &foot),
        Part::new(4, navy, &tail),
    ];
    let limbs = [
        (Head, Hips, [0.0, 0.85, 0.0]),
        (Tail, Hips, [0.0, 0.28, -0.2]),
        (Thigh, Hips, [0.14, 0.26, 0.02]),
        (Shin, Thigh, [0.15, 0.15, 0.03]),
        (Foot, Shin, [0.15, 0.05, 0.04]),
        (Arm, Hips, [0.28, 0.71, 0.0]),
        (Forearm, Arm, [0.43, 0.47, 0.0]),
    ];
    Figure::new(
        "penguin",
        Manner {
            stride: 0.5,
            waddle: 0.17,
            leap: 0.4,
        },
        [0.0, 0.25, 0.0],
        &limbs,
        parts,
    )
}

pub fn toadstool() -> Figure {
    let (red, cream, boot) = (0xd9352f, 0xf4e3c3, 0x7a4a2c);
    let cap = [
        tip([0.0, 0.88, 0.0], Head),
        Ring([0.0, 0.93, 0.0], [0.46, 0.46], Head),
        Ring([0.0, 1.02, 0.0], [0.50, 0.50], Head),
        Ring([0.0, 1.18, 0.0], [0.41, 0.41], Head),
        Ring([0.0, 1.31, 0.0], [0.23, 0.23], Head),
        tip([0.0, 1.36, 0.0], Head),
    ];
    let stem = [
        tip([0.0, 0.26, 0.0], Hips),
        Ring([0.0, 0.31, 0.0], [0.20, 0.18], Hips),
        Ring([0.0, 0.48, 0.0], [0.27, 0.25], Hips),
        Ring([0.0, 0.70, 0.0], [0.25, 0.23], Hips),
        Ring([0.0, 0.95, 0.0], [0.20, 0.19], Head),
        tip([0.0, 1.0, 0.0], Head),
    ];
    let leg = [
        tip([0.11, 0.42, 0.0], Thigh),
        Ring([0.12, 0.32, 0.0], [0.075, 0.075], Thigh),
        Ring([0.13, 0.20, 0.0], [0.06, 0.06], Shin),
        Ring([0.13, 0.06, -0.01], [0.075, 0.09], Foot),
        Ring([0.14, 0.06, 0.14], [0.095, 0.07], Foot),
        tip([0.14, 0.04, 0.22], Foot),
    ];
    let arm = [
        tip([0.19, 0.64, 0.0], Arm),
        Ring([0.28, 0.57, 0.0], [0.05, 0.055], Arm),
        Ring([0.34, 0.48, 0.0], [0.04, 0.045], Forearm),
        Ring([0.39, 0.37, 0.02], [0.06, 0.065], Forearm),
        tip([0.41, 0.31, 0.03], Forearm),
    ];
    let spot = |centre: [f32; 3], radius: f32| Mark(centre, [radius; 3], WHITE);
    let parts = vec![
        Part::new(16, red, &cap).marked(&[
            Mark([0.0, 0.85, 0.0], [2.0, 0.095, 2.0], 0xd8bd94),
            spot([0.0, 1.16, 0.42], 0.12),
            spot([0.36, 1.09, 0.28], 0.08),
            spot([0.18, 1.31, 0.12], 0.085),
            spot([0.40, 1.17, -0.08], 0.11),
            spot([0.22, 1.10, -0.40], 0.09),
            spot([0.0, 1.30, -0.24], 0.10),
        ]),
        Part::new(12, cream, &stem)
            .marked(&[
                dot(0.0, 0.63, 0.055, 0x8a3a32),
                dot(0.0, 0.675, 0.075, cream),
                dot(0.16, 0.64, 0.04, 0xf2a79a),
            ])
            .marked(&eye(0.09, 0.735, 0.04)),
        Part::new(6, cream, &leg).marked(&[Mark([0.13, 0.0, 0.05], [1.0, 0.17, 1.0], boot)]),
        Part::new(6, cream, &arm),
    ];
    let limbs = [
        (Head, Hips, [0.0, 0.85, 0.0]),
        (Thigh, Hips, [0.12, 0.35, 0.0]),
        (Shin, Thigh, [0.13, 0.2, 0.0]),
        (Foot, Shin, [0.13, 0.06, -0.01]),
        (Arm, Hips, [0.22, 0.61, 0.0]),
        (Forearm, Arm, [0.34, 0.48, 0.0]),
    ];
    Figure::new(
        "toadstool",
        Manner {
            stride: 0.6,
            waddle: 0.09,
            leap: 0.65,
        },
        [0.0, 0.36, 0.0],
        &limbs,
        parts,
    )
}

pub fn astronaut() -> Figure {
    let (suit, orange, slate, gold) = (0xeeeeea, 0xf06a22, 0x46505e, 0xe0b060);
    let torso = [
        tip([0.0, 0.50, 0.0], Hips),
        Ring([0.0, 0.52, 0.0], [0.12, 0.10], Hips),
        Ring([0.0, 0.59, 0.0], [0.21, 0.16], Hips),
        Ring([0.0, 0.72, 0.0], [0.23, 0.18], Hips),
        Ring([0.0, 0.88, 0.0], [0.24, 0.18], Hips),
        Ring([0.0, 0.99, 0.0], [0.21, 0.15], Hips),
        Ring([0.0, 1.05, 0.0], [0.12, 0.10], Hips),
        tip([0.0, 1.07, 0.0], Hips),
    ];
    let leg = [
        tip([0.11, 0.68, 0.0], Thigh),
        Ring([0.115, 0.60, 0.0], [0.10, 0.11], Thigh),
        Ring([0.125, 0.50, 0.0], [0.11, 0.12], Thigh),
        Ring([0.13, 0.40, 0.005], [0.10, 0.105], Thigh),
        Ring([0.13, 0.33, 0.01], [0.095, 0.10], Shin),
        Ring([0.13, 0.26, 0.005], [0.095, 0.10], Shin),
        Ring([0.13, 0.11, 0.0], [0.085, 0.09], Foot),
        tip([0.13, 0.08, 0.0], Foot),
    ];
    let boot = [
        tip([0.13, 0.0, 0.04], Foot),
        Ring([0.13, 0.002, 0.04], [0.10, 0.155], Foot),
        Ring([0.13, 0.04, 0.04], [0.11, 0.165], Foot),
        Ring([0.13, 0.10, 0.035], [0.105, 0.15], Foot),
        Ring([0.13, 0.15, 0.01], [0.10, 0.11], Foot),
        tip([0.13, 0.18, 0.0], Foot),
    ];
    let arm = [
        tip([0.20, 1.01, 0.0], Arm),
        Ring([0.23, 0.98, 0.0], [0.065, 0.07], Arm),
        Ring([0.27, 0.91, 0.0], [0.085, 0.09], Arm),
        Ring([0.305, 0.83, 0.0], [0.08, 0.08], Arm),
        Ring([0.325, 0.77, 0.0], [0.075, 0.075], Forearm),
        Ring([0.34, 0.71, 0.005], [0.075, 0.075], Forearm),
        Ring([0.36, 0.61, 0.02], [0.065, 0.065], Forearm),
        tip([0.365, 0.58, 0.02], Forearm),
    ];
    let parts = vec![
        Part::new(20, suit, &torso),
        Part::new(16, suit, &leg),
        Part::new(16, suit, &arm),
        Part::new(16, orange, &boot),
        Part::ball(
            16,
            orange,
            Forearm,
            [0.365, 0.56, 0.025],
            [0.075, 0.085, 0.08],
        ),
        Part::ball(32, suit, Head, [0.0, 1.27, 0.0], [0.27, 0.26, 0.27]),
        Part::ball(32, gold, Head, [0.0, 1.27, 0.095], [0.215, 0.175, 0.205]).polished(),
        Part::ball(
            16,
            orange,
            Head,
            [0.255, 1.27, -0.02],
            [0.045, 0.085, 0.085],
        ),
        Part::ball(20, slate, Hips, [0.0, 1.04, 0.0], [0.19, 0.05, 0.175]),
        Part::ball(20, slate, Hips, [0.0, 0.66, 0.0], [0.24, 0.06, 0.19]),
        Part::ball(16, 0x3a86d8, Hips, [0.0, 0.86, 0.16], [0.10, 0.07, 0.045]),
        Part::ball(16, 0xc8ccd2, Hips, [0.09, 0.84, -0.23], [0.10, 0.23, 0.10]).polished(),
    ];
    let limbs = [
        (Head, Hips, [0.0, 1.08, 0.0]),
        (Thigh, Hips, [0.12, 0.58, 0.0]),
        (Shin, Thigh, [0.13, 0.33, 0.01]),
        (Foot, Shin, [0.13, 0.11, 0.0]),
        (Arm, Hips, [0.24, 0.96, 0.0]),
        (Forearm, Arm, [0.325, 0.77, 0.0]),
    ];
    Figure::new(
        "astronaut",
        Manner {
            stride: 0.45,
            waddle: 0.04,
            leap: 0.7,
        },
        [0.0, 0.6, 0.0],
        &limbs,
        parts,
    )
}
