//! Writes a figure as a skinned, animated GLB file, with a plain material for each part.

use serde_json::{Value, json};
use vkpick::glam::{Mat4, Quat, Vec3};

use crate::container::{Buffer, FLOAT};
use crate::figure::{Bone, Figure, Part, channels};
use crate::motion::{self, Clip};

const KEYS_PER_SECOND: usize = 20;
const UNSIGNED_SHORT: u32 = 5123;

pub fn encode(figure: &Figure) -> Vec<u8> {
    let mut buffer = Buffer::default();
    let attributes = attributes(figure, &mut buffer);
    let primitive = |part: usize| {
        let corners = figure
            .triangles
            .iter()
            .filter(|triangle| triangle.part == part)
            .flat_map(|t| t.vertices);
        let indices = buffer.add(
            corners.map(|vertex| vertex as u16),
            "SCALAR",
            UNSIGNED_SHORT,
        );
        json!({"attributes": attributes, "indices": indices, "material": part})
    };
    let primitives: Vec<_> = (0..figure.parts.len()).map(primitive).collect();
    let binds = buffer.add(
        figure
            .bones
            .iter()
            .map(|bone| Mat4::from_translation(-bone.pivot)),
        "MAT4",
        FLOAT,
    );
    let animations = motion::CLIPS
        .map(|(clip, name, tenths)| animation(figure, clip, name, tenths, &mut buffer));

    let joints: Vec<_> = (0..figure.bones.len()).collect();
    let mut nodes: Vec<_> = figure
        .bones
        .iter()
        .enumerate()
        .map(|(index, bone)| node(figure, index, bone))
        .collect();
    nodes.push(json!({"name": figure.name, "mesh": 0, "skin": 0}));
    let document = json!({
        "asset": {"version": "2.0", "generator": "vkpick make_assets"},
        "scene": 0,
        "scenes": [{"nodes": [0, joints.len()]}],
        "nodes": nodes,
        "skins": [{"joints": joints, "inverseBindMatrices": binds}],
        "meshes": [{"name": figure.name, "primitives": primitives}],
        "materials": figure.parts.iter().map(material).collect::<Vec<_>>(),
        "animations": animations,
    });
    buffer.into_glb(document)
}

/// Numbers that reach the JSON are rounded, so that its text is the same on every platform.
fn rounded(vector: Vec3) -> Vec3 {
    (vector * 1024.0).round() / 1024.0 + 0.0
}

fn attributes(figure: &Figure, buffer: &mut Buffer) -> Value {
    let mut normals = vec![Vec3::ZERO; figure.vertices.len()];
    for triangle in &figure.triangles {
        let [a, b, c] = triangle
            .vertices
            .map(|vertex| figure.vertices[vertex].position);
        triangle
            .vertices
            .iter()
            .for_each(|&vertex| normals[vertex] += (b - a).cross(c - a));
    }
    let positions = || {
        figure
            .vertices
            .iter()
            .map(|vertex| rounded(vertex.position))
    };
    let position = buffer.add(positions(), "VEC3", FLOAT);
    let (min, max) = (
        positions().fold(Vec3::INFINITY, Vec3::min),
        positions().fold(Vec3::NEG_INFINITY, Vec3::max),
    );
    buffer.set_range(position, &min.to_array(), &max.to_array());
    let (joints, weights): (Vec<_>, Vec<[f32; 4]>) = (figure.vertices.iter())
        .map(|vertex| match vertex.bones.map(|bone| bone as u16) {
            [a, b] if a == b => ([a, 0, 0, 0], [1.0, 0.0, 0.0, 0.0]),
            [a, b] => ([a, b, 0, 0], [0.5, 0.5, 0.0, 0.0]),
        })
        .unzip();
    json!({
        "POSITION": position,
        "NORMAL": buffer.add(normals.into_iter().map(Vec3::normalize), "VEC3", FLOAT),
        "JOINTS_0": buffer.add(joints, "VEC4", UNSIGNED_SHORT),
        "WEIGHTS_0": buffer.add(weights, "VEC4", FLOAT),
    })
}

fn node(figure: &Figure, index: usize, bone: &Bone) -> Value {
    let side = [".R", "", ".L"][(bone.side + 1.0) as usize];
    let mut node = json!({"name": format!("{:?}{side}", bone.joint), "translation": figure.offset(bone).to_array()});
    let children: Vec<_> = (0..figure.bones.len())
        .filter(|&child| figure.bones[child].parent == Some(index))
        .collect();
    if !children.is_empty() {
        node["children"] = json!(children);
    }
    node
}

fn material(part: &Part) -> Value {
    let color = rounded(channels(part.color).powf(2.2))
        .extend(1.0)
        .to_array();
    let (metallic, roughness) = if part.polished {
        (1.0, 0.2)
    } else {
        (0.0, 0.6)
    };
    json!({"pbrMetallicRoughness": {"baseColorFactor": color, "metallicFactor": metallic, "roughnessFactor": roughness}})
}

fn animation(figure: &Figure, clip: Clip, name: &str, tenths: usize, buffer: &mut Buffer) -> Value {
    let last = tenths * KEYS_PER_SECOND / 10;
    let time = |key: usize| key as f32 / KEYS_PER_SECOND as f32;
    let input = buffer.add((0..=last).map(time), "SCALAR", FLOAT);
    buffer.set_range(input, &[0.0], &[time(last)]);
    let poses: Vec<_> = (0..=last)
        .map(|key| motion::pose(figure, clip, key as f32 / last as f32))
        .collect();

    let rise = buffer.add(
        poses.iter().map(|pose| Vec3::from(pose[0].translation)),
        "VEC3",
        FLOAT,
    );
    let mut tracks = vec![(0, "translation", rise)];
    for bone in 0..figure.bones.len() {
        let turns = poses
            .iter()
            .map(|pose| Quat::from_mat3a(&pose[bone].matrix3));
        tracks.push((bone, "rotation", buffer.add(turns, "VEC4", FLOAT)));
    }
    let (samplers, channels): (Vec<_>, Vec<_>) = (tracks.into_iter().enumerate())
        .map(|(sampler, (node, path, output))| {
            let channel = json!({"sampler": sampler, "target": {"node": node, "path": path}});
            (json!({"input": input, "output": output}), channel)
        })
        .unzip();
    json!({"name": name, "samplers": samplers, "channels": channels})
}
