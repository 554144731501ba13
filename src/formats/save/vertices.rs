//! One primitive's arrays, in the forms that glTF allows.

use glam::{DVec3, Vec2, Vec3};
use serde_json::{Value, json};

use super::binary::{Binary, Usage};
use crate::scene::{Influence, Primitive, Shape};

/// The accessors of a primitive, which all variants of its mesh share.
pub(super) struct Vertices<'a> {
    primitive: &'a Primitive,
    attributes: Value,
    indices: Option<usize>,
    targets: Vec<Value>,
    /// For each set of texture coordinates so far.
    uvs: Vec<usize>,
    /// The joints and the weights of each set of four.
    influences: Vec<[usize; 2]>,
}

impl<'a> Vertices<'a> {
    /// `shift` is added to every position. All primitives of a mesh must have the same number of morph targets.
    pub fn new(
        binary: &mut Binary<'a>,
        primitive: &'a Primitive,
        shift: DVec3,
        target_count: usize,
    ) -> Self {
        let count = primitive.positions.len();
        let shifted = move |position: &Vec3| (position.as_dvec3() + shift).as_vec3().to_array();
        let positions = move || primitive.positions.iter().map(shifted);
        let mut attributes =
            json!({"POSITION": binary.add_bounded(Usage::Attribute, count, positions)});
        if !primitive.normals.is_empty() {
            let normals = || primitive.normals.iter().map(|&n| unit(n).to_array());
            attributes["NORMAL"] = binary.add(Usage::Attribute, count, normals).into();
        }
        if !primitive.tangents.is_empty() && !primitive.normals.is_empty() {
            let tangents = || primitive.tangents.iter().map(|tangent| tangent.to_array());
            attributes["TANGENT"] = binary.add(Usage::Attribute, count, tangents).into();
        }
        if !primitive.colors.is_empty() {
            let colors = || primitive.colors.iter().copied();
            attributes["COLOR_0"] = binary.add(Usage::Fractions, count, colors).into();
        }
        let target = |target| add_target(binary, primitive, target);
        let targets = (0..target_count).map(target).collect();
        Self {
            primitive,
            attributes,
            targets,
            indices: add_indices(binary, primitive),
            uvs: Vec::new(),
            influences: Vec::new(),
        }
    }

    /// The primitive without its material, with at least `uv_sets` sets of texture coordinates.
    pub fn json(&mut self, binary: &mut Binary<'a>, uv_sets: usize) -> Value {
        const POINTS_LINES_TRIANGLES: [u32; 3] = [0, 1, 4];
        let primitive = self.primitive;
        let mode = POINTS_LINES_TRIANGLES[primitive.topology.corners() - 1];
        let mut json = json!({"attributes": self.attributes, "mode": mode});
        if let Some(indices) = self.indices {
            json["indices"] = indices.into();
        }
        if !self.targets.is_empty() {
            json["targets"] = json!(self.targets);
        }

        let sets = [&primitive.uvs, &primitive.second_uvs];
        let own = sets.iter().rposition(|uvs| !uvs.is_empty());
        let needed = uv_sets.max(own.map_or(0, |last| last + 1));
        for (set, uvs) in sets.into_iter().enumerate().take(needed) {
            if set == self.uvs.len() {
                self.uvs
                    .push(add_uvs(binary, uvs, primitive.positions.len()));
            }
            json["attributes"][format!("TEXCOORD_{set}")] = self.uvs[set].into();
        }
        json
    }

    /// Adds joints and weights to the result of [`Self::json`]. If the primitive has none, it follows `spare_joint`.
    pub fn add_skin(&mut self, binary: &mut Binary<'a>, spare_joint: u16, json: &mut Value) {
        let primitive = self.primitive;
        let count = primitive.positions.len();
        let per_vertex = primitive.influences_per_vertex();
        if per_vertex == 0 {
            let joints = move || std::iter::repeat_n([spare_joint, 0, 0, 0], count);
            let weights = move || std::iter::repeat_n([1.0_f32, 0.0, 0.0, 0.0], count);
            json["attributes"]["JOINTS_0"] = binary.add(Usage::Attribute, count, joints).into();
            json["attributes"]["WEIGHTS_0"] = binary.add(Usage::Attribute, count, weights).into();
        }
        for set in 0..per_vertex.div_ceil(4) {
            if set == self.influences.len() {
                let vertices = primitive.influences.chunks(per_vertex);
                let fours = vertices.map(move |all| [0, 1, 2, 3].map(|i| merged(all, set * 4 + i)));
                let joints = fours.clone().map(|four| four.map(|pull| pull.joint as u16));
                let weights = fours.map(|four| four.map(|pull| pull.weight));
                self.influences.push([
                    binary.add(Usage::Attribute, count, move || joints.clone()),
                    binary.add(Usage::Attribute, count, move || weights.clone()),
                ]);
            }
            let [joints, weights] = self.influences[set];
            json["attributes"][format!("JOINTS_{set}")] = joints.into();
            json["attributes"][format!("WEIGHTS_{set}")] = weights.into();
        }
    }
}

/// glTF lets a joint pull a vertex only once, so its first place takes all of its weight.
fn merged(influences: &[Influence], place: usize) -> Influence {
    let Some(&Influence { joint, weight }) = influences.get(place) else {
        return Influence::default();
    };
    let is_same = |other: &&Influence| other.joint == joint && other.weight > 0.0;
    if weight == 0.0 || influences[..place].iter().any(|other| is_same(&other)) {
        return Influence::default();
    }
    let same = influences.iter().filter(is_same);
    let weight = same.map(|other| other.weight).sum::<f32>().min(1.0);
    Influence { joint, weight }
}

fn unit(normal: Vec3) -> Vec3 {
    if normal.is_normalized() {
        return normal;
    }
    normal.normalize_or(Vec3::Y)
}

/// A set that the primitive lacks is all zeros, which is how it is drawn.
fn add_uvs<'a>(binary: &mut Binary<'a>, uvs: &'a [Vec2], count: usize) -> usize {
    let finite = |vertex| uvs.get(vertex).filter(|uv: &&Vec2| uv.is_finite());
    let uv = move |vertex| finite(vertex).map_or([0.0; 2], Vec2::to_array);
    binary.add(Usage::Attribute, count, move || (0..count).map(uv))
}

/// A keyframe becomes the morph target that leads to it from the first.
fn add_target<'a>(binary: &mut Binary<'a>, primitive: &'a Primitive, target: usize) -> Value {
    static NO_SHAPE: Shape = Shape {
        positions: Vec::new(),
        normals: Vec::new(),
    };
    let (shape, positions, normals) = match primitive.keyframes.get(target) {
        Some(frame) => (frame, &primitive.positions[..], &primitive.normals[..]),
        None => {
            let morph = primitive.morphs.get(target);
            (morph.unwrap_or(&NO_SHAPE), &[][..], &[][..])
        }
    };
    let count = primitive.positions.len();
    let differences = move |to: &'a [Vec3], from: &'a [Vec3]| {
        let at = |values: &[Vec3], vertex| values.get(vertex).copied().unwrap_or(Vec3::ZERO);
        move || (0..count).map(move |vertex: usize| (at(to, vertex) - at(from, vertex)).to_array())
    };
    let moves = differences(&shape.positions, positions);
    let mut json = json!({"POSITION": binary.add_bounded(Usage::Attribute, count, moves)});
    if !shape.normals.is_empty() && !primitive.normals.is_empty() {
        let turns = differences(&shape.normals, normals);
        json["NORMAL"] = binary.add(Usage::Attribute, count, turns).into();
    }
    json
}

/// `None` if the indices would only count the vertices, as a point cloud's do.
fn add_indices<'a>(binary: &mut Binary<'a>, primitive: &'a Primitive) -> Option<usize> {
    let corners = primitive.topology.corners();
    let count = primitive.element_count() * corners;
    let is_in_place = |element: usize| {
        let first = primitive.number(element) as usize * corners;
        let indices = primitive.element(element).iter();
        indices
            .map(|&index| index as usize)
            .eq(first..first + corners)
    };
    if count == primitive.positions.len() && (0..primitive.element_count()).all(is_in_place) {
        return None;
    }
    let indices = move || {
        let elements = file_order(primitive).into_iter();
        elements.flat_map(move |element| primitive.element(element as usize))
    };
    // The largest value of each type is reserved, to restart strips.
    Some(if primitive.positions.len() <= usize::from(u16::MAX) {
        let short = move || indices().map(|&index| [index as u16]);
        binary.add(Usage::Indices, count, short)
    } else {
        let long = move || indices().map(|&index| [index]);
        binary.add(Usage::Indices, count, long)
    })
}

/// The elements as they were given, before the scene reordered them for culling.
fn file_order(primitive: &Primitive) -> Vec<u32> {
    use rayon::slice::ParallelSliceMut;

    let mut order: Vec<_> = (0..primitive.element_count() as u32).collect();
    order.par_sort_unstable_by_key(|&element| primitive.number(element as usize));
    order
}
