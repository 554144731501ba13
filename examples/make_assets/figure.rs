//! A skeleton dressed in tubes. Units are metres; a figure stands on y = 0 and faces +Z.

use std::f32::consts::TAU;

use vkpick::glam::{Affine3A, Vec2, Vec3};

/// What a bone is for, which decides how it moves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Joint {
    Hips,
    Head,
    Ear,
    Tail,
    TailTip,
    Thigh,
    Shin,
    Foot,
    Foreleg,
    Forepaw,
    Arm,
    Forearm,
}

pub struct Bone {
    pub joint: Joint,
    /// 1 on the left, -1 on the right, 0 in the middle.
    pub side: f32,
    pub parent: Option<usize>,
    pub pivot: Vec3,
}

/// A cross-section of a tube: its centre, its radii across and through the figure, and the bone that carries it.
#[derive(Clone, Copy)]
pub struct Ring(pub [f32; 3], pub [f32; 2], pub Joint);

/// An ellipsoid that colours the skin inside it, on both sides of the figure: centre, radii and sRGB colour.
#[derive(Clone, Copy)]
pub struct Mark(pub [f32; 3], pub [f32; 3], pub u32);

/// A closed tube. Its first and last rings are points. One that starts off the middle has a mirror image too.
pub struct Part {
    pub sides: usize,
    pub rings: Vec<Ring>,
    /// sRGB.
    pub color: u32,
    pub marks: Vec<Mark>,
    pub polished: bool,
}

impl Part {
    pub fn new(sides: usize, color: u32, rings: &[Ring]) -> Self {
        Self {
            sides,
            rings: rings.to_vec(),
            color,
            marks: Vec::new(),
            polished: false,
        }
    }

    /// An ellipsoid on one bone.
    pub fn ball(
        sides: usize,
        color: u32,
        joint: Joint,
        [x, y, z]: [f32; 3],
        radii: [f32; 3],
    ) -> Self {
        let steps = sides / 2;
        let ring = |step: usize| {
            let (sin, cos) = (step as f32 / steps as f32 * TAU / 2.0).sin_cos();
            Ring(
                [x, y - cos * radii[1], z],
                [sin * radii[0], sin * radii[2]],
                joint,
            )
        };
        Self::new(sides, color, &(0..=steps).map(ring).collect::<Vec<_>>())
    }

    pub fn marked(mut self, marks: &[Mark]) -> Self {
        self.marks.extend(marks);
        self
    }

    pub fn polished(self) -> Self {
        Self {
            polished: true,
            ..self
        }
    }

    /// A corner of the tube. Side 0 is at the back or underneath, where the skin's seam is least seen.
    pub fn corner(&self, ring: usize, side: usize) -> Vec3 {
        let Ring(centre, [across, through], _) = self.rings[ring];
        if ring == 0 || ring == self.rings.len() - 1 {
            return centre.into();
        }
        let step = |from: usize| {
            (Vec3::from(self.rings[from + 1].0) - Vec3::from(self.rings[from].0)).normalize()
        };
        let along = (step(ring - 1) + step(ring)).normalize();
        let left = Vec3::X.reject_from(along).normalize();
        let (sin, cos) = ((side % self.sides) as f32 / self.sides as f32 * TAU).sin_cos();
        Vec3::from(centre) - left * sin * across + along.cross(left) * cos * through
    }
}

pub struct Vertex {
    pub position: Vec3,
    /// Two bones that pull equally. They differ at the ring where a tube passes from one to the next.
    pub bones: [usize; 2],
}

pub struct Triangle {
    pub part: usize,
    /// Counter-clockwise from outside.
    pub vertices: [usize; 3],
    /// Each corner's place around and along its tube, from 0 to 1.
    pub places: [Vec2; 3],
}

/// How a kind of creature moves.
#[derive(Clone, Copy)]
pub struct Manner {
    /// How far a leg swings, in radians.
    pub stride: f32,
    /// How far the body rolls with each step, in radians.
    pub waddle: f32,
    /// How high it jumps.
    pub leap: f32,
}

pub struct Figure {
    pub name: &'static str,
    pub manner: Manner,
    pub bones: Vec<Bone>,
    pub parts: Vec<Part>,
    pub vertices: Vec<Vertex>,
    pub triangles: Vec<Triangle>,
}

impl Figure {
    /// `limbs` gives each joint below the hips with its parent and pivot. One off the middle is mirrored.
    pub fn new(
        name: &'static str,
        manner: Manner,
        hips: [f32; 3],
        limbs: &[(Joint, Joint, [f32; 3])],
        parts: Vec<Part>,
    ) -> Self {
        let bones = vec![Bone {
            joint: Joint::Hips,
            side: 0.0,
            parent: None,
            pivot: hips.into(),
        }];
        let mut figure = Self {
            name,
            manner,
            bones,
            parts: Vec::new(),
            vertices: Vec::new(),
            triangles: Vec::new(),
        };
        for &(joint, parent, [x, y, z]) in limbs {
            for &side in sides_of(x) {
                let parent = Some(figure.bone(parent, side));
                figure.bones.push(Bone {
                    joint,
                    side,
                    parent,
                    pivot: Vec3::new(x * side, y, z),
                });
            }
        }
        for part in parts {
            for &side in sides_of(part.rings[0].0[0]) {
                figure.add_tube(&part, side);
            }
            figure.parts.push(part);
        }
        figure
    }

    fn bone(&self, joint: Joint, side: f32) -> usize {
        let matches = |bone: &Bone| bone.joint == joint && (bone.side == side || bone.side == 0.0);
        self.bones
            .iter()
            .position(matches)
            .expect("the skeleton has every joint that is used")
    }

    fn add_tube(&mut self, part: &Part, side: f32) {
        let (first, last) = (self.vertices.len(), part.rings.len() - 1);
        let mirror = Vec3::new(if side < 0.0 { -1.0 } else { 1.0 }, 1.0, 1.0);
        for ring in 0..=last {
            let bones =
                [ring, ring.saturating_sub(1)].map(|ring| self.bone(part.rings[ring].2, side));
            let corners = if ring == 0 || ring == last {
                1
            } else {
                part.sides
            };
            self.vertices.extend((0..corners).map(|at| Vertex {
                position: part.corner(ring, at) * mirror,
                bones,
            }));
        }
        let vertex = |(ring, at): (usize, usize)| match ring {
            0 => first,
            _ => {
                first + 1 + (ring - 1) * part.sides + if ring == last { 0 } else { at % part.sides }
            }
        };
        let place = |(ring, at): (usize, usize)| {
            Vec2::new(at as f32 / part.sides as f32, ring as f32 / last as f32)
        };
        for (ring, at) in (0..last).flat_map(|ring| (0..part.sides).map(move |at| (ring, at))) {
            let [a, b, c, d] = [
                (ring, at),
                (ring, at + 1),
                (ring + 1, at + 1),
                (ring + 1, at),
            ];
            // The two halves of a tube are split along opposite diagonals, so that the figure is symmetric.
            let halves = if at * 2 < part.sides {
                [[a, b, c], [a, c, d]]
            } else {
                [[a, b, d], [b, c, d]]
            };
            for mut corners in halves {
                if side < 0.0 {
                    corners.reverse();
                }
                let vertices @ [p, q, r] = corners.map(vertex);
                if p != q && q != r && r != p {
                    self.triangles.push(Triangle {
                        part: self.parts.len(),
                        vertices,
                        places: corners.map(place),
                    });
                }
            }
        }
    }

    /// Every vertex, given each bone's transform relative to its parent.
    pub fn posed(&self, pose: &[Affine3A]) -> Vec<Vec3> {
        let mut world: Vec<Affine3A> = Vec::new();
        for (bone, &local) in self.bones.iter().zip(pose) {
            world.push(bone.parent.map_or(local, |parent| world[parent] * local));
        }
        let pulled = |position: Vec3, bone: usize| {
            world[bone].transform_point3(position - self.bones[bone].pivot)
        };
        self.vertices
            .iter()
            .map(|v| pulled(v.position, v.bones[0]).midpoint(pulled(v.position, v.bones[1])))
            .collect()
    }

    /// Where a bone's pivot is, relative to its parent's.
    pub fn offset(&self, bone: &Bone) -> Vec3 {
        bone.pivot
            - bone
                .parent
                .map_or(Vec3::ZERO, |parent| self.bones[parent].pivot)
    }
}

fn sides_of(x: f32) -> &'static [f32] {
    if x == 0.0 { &[0.0] } else { &[1.0, -1.0] }
}

/// The channels of 0xRRGGBB, from 0 to 1.
pub fn channels(color: u32) -> Vec3 {
    let [_, red, green, blue] = color.to_be_bytes();
    Vec3::new(red.into(), green.into(), blue.into()) / 255.0
}
