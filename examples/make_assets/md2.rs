//! Bakes a figure's clips into the frames of an MD2 file.

use vkpick::glam::Vec3;

use crate::figure::{Figure, Triangle};
use crate::{motion, skin};

const HEADER_BYTES: usize = 68;
/// The entry of MD2's table of normals that points up. vkpick derives smooth normals from each frame's shape.
const NORMAL_UP: u8 = 5;

pub fn encode(figure: &Figure, skin_name: &str) -> Vec<u8> {
    let (mut texels, mut triangles, mut commands) = (Vec::new(), Vec::new(), Vec::new());
    for (
        number,
        Triangle {
            part,
            vertices,
            places,
        },
    ) in figure.triangles.iter().enumerate()
    {
        // MD2's front faces are clockwise.
        let corners =
            [0, 2, 1].map(|corner| (vertices[corner], skin::texel(*part, places[corner]).round()));
        triangles.extend(
            corners
                .iter()
                .flat_map(|&(vertex, _)| (vertex as u16).to_le_bytes()),
        );
        triangles.extend((0..3).flat_map(|corner| (number as u16 * 3 + corner).to_le_bytes()));
        // The same triangle again as a strip of three, for readers that draw from the command list.
        commands.extend(3_i32.to_le_bytes());
        for (vertex, texel) in corners {
            texels.extend(
                texel
                    .to_array()
                    .iter()
                    .flat_map(|&at| (at as i16).to_le_bytes()),
            );
            commands.extend(
                (texel / skin::SIDE as f32)
                    .to_array()
                    .iter()
                    .flat_map(|at| at.to_le_bytes()),
            );
            commands.extend((vertex as i32).to_le_bytes());
        }
    }
    commands.extend(0_i32.to_le_bytes());

    let mut frames = Vec::new();
    for (clip, name, length) in motion::CLIPS {
        for number in 0..length {
            let pose = motion::pose(figure, clip, number as f32 / length as f32);
            frames.push(frame(
                &format!("{name}{:02}", number + 1),
                &figure.posed(&pose),
            ));
        }
    }

    let side = skin::SIDE as usize;
    let (vertex_count, triangle_count) = (figure.vertices.len(), figure.triangles.len());
    let mut header = vec![8, side, side, frames[0].len()];
    header.extend([
        1,
        vertex_count,
        triangle_count * 3,
        triangle_count,
        commands.len() / 4,
        frames.len(),
    ]);
    let sections = [
        padded(skin_name, 64),
        texels,
        triangles,
        frames.concat(),
        commands,
    ];
    header.extend(
        (0..=sections.len())
            .map(|n| HEADER_BYTES + sections[..n].iter().map(Vec::len).sum::<usize>()),
    );
    let header = header
        .into_iter()
        .flat_map(|field| (field as i32).to_le_bytes());
    b"IDP2"
        .iter()
        .copied()
        .chain(header)
        .chain(sections.concat())
        .collect()
}

fn frame(name: &str, vertices: &[Vec3]) -> Vec<u8> {
    // MD2 models face +X, with +Z up.
    let vertices = || {
        vertices
            .iter()
            .map(|vertex| Vec3::new(vertex.z, vertex.x, vertex.y))
    };
    let min = vertices().fold(Vec3::INFINITY, Vec3::min);
    let scale = (vertices().fold(Vec3::NEG_INFINITY, Vec3::max) - min) / 255.0;
    let mut bytes: Vec<u8> = [scale, min]
        .iter()
        .flat_map(Vec3::to_array)
        .flat_map(f32::to_le_bytes)
        .collect();
    bytes.extend(padded(name, 16));
    for vertex in vertices() {
        let Vec3 { x, y, z } = ((vertex - min) / scale).round();
        bytes.extend([x as u8, y as u8, z as u8, NORMAL_UP]);
    }
    bytes
}

fn padded(name: &str, length: usize) -> Vec<u8> {
    name.bytes()
        .chain(std::iter::repeat(0))
        .take(length)
        .collect()
}
