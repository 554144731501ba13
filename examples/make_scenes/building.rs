//! An office block. Each floor has 6 million triangles, and from anywhere nearly all of them are hidden.

use fastrand::Rng;
use serde_json::{Value, json};
use vkpick::glam::Vec3;

use crate::container::{Buffer, FLOAT};
use crate::sheet::Sheet;

const ROOMS_ALONG: u32 = 12;
const FURNITURE_KINDS: u32 = 20;
/// In metres.
const ROOM: f32 = 6.0;
const STOREY: f32 = 3.2;
const SIDE: f32 = ROOMS_ALONG as f32 * ROOM;

/// The first two meshes. The furniture follows.
const WALL: u32 = 0;
const WINDOW: u32 = 1;

/// An eye and a target: of the whole building, and within a room halfway up.
pub fn sights(floors: u32) -> [(Vec3, Vec3); 2] {
    let top = floors as f32 * STOREY;
    let middle = Vec3::new(SIDE, top, SIDE) / 2.0;
    let in_room = Vec3::new(6.6, (floors / 2) as f32 * STOREY + 1.6, 6.6);
    [
        (middle + Vec3::new(1.0, 0.4, 1.3) * SIDE.max(top), middle),
        (in_room, in_room + Vec3::new(5.0, -1.2, 4.0)),
    ]
}

pub fn document(floors: u32, buffer: &mut Buffer) -> Value {
    let mut meshes = vec![Sheet::cube().mesh(buffer, false); 2];
    meshes[WINDOW as usize]["primitives"][0]["material"] = 0.into();
    let mut rng = Rng::with_seed(1);
    let mut nodes = vec![slab(floors)];
    for floor in 0..floors {
        nodes.push(slab(floor));
        add_walls(floor, &mut nodes);
    }
    for kind in 0..FURNITURE_KINDS {
        let mut piece = Sheet::figure([32, 32], kind as f32);
        piece
            .positions
            .iter_mut()
            .for_each(|position| *position /= 2.0);
        let spot = |room: u32| {
            let cell = Vec3::new(
                (room % ROOMS_ALONG) as f32,
                0.0,
                (room / ROOMS_ALONG % ROOMS_ALONG) as f32,
            );
            let within = Vec3::new(0.1 + 0.8 * rng.f32(), 0.0, 0.1 + 0.8 * rng.f32());
            ((cell + within) * ROOM).with_y((room / ROOMS_ALONG.pow(2)) as f32 * STOREY)
        };
        let spots = buffer.add((0..floors * ROOMS_ALONG.pow(2)).map(spot), "VEC3", FLOAT);
        let instancing = json!({"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": spots}}});
        nodes.push(json!({"name": "furniture", "mesh": meshes.len(), "extensions": instancing}));
        meshes.push(piece.mesh(buffer, false));
    }
    let glass = json!({"alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorFactor": [0.4, 0.6, 0.8, 0.3], "metallicFactor": 0}});
    json!({"meshes": meshes, "materials": [glass], "nodes": nodes, "extensionsUsed": ["EXT_mesh_gpu_instancing"]})
}

fn block(mesh: u32, centre: Vec3, size: Vec3) -> Value {
    json!({"mesh": mesh, "translation": centre.to_array(), "scale": size.to_array()})
}

fn slab(floor: u32) -> Value {
    block(
        WALL,
        Vec3::new(SIDE / 2.0, floor as f32 * STOREY - 0.15, SIDE / 2.0),
        Vec3::new(SIDE, 0.3, SIDE),
    )
}

/// An outer wall is a parapet under a window. An inner one leaves a doorway.
fn add_walls(floor: u32, nodes: &mut Vec<Value>) {
    let turns: [fn(Vec3) -> Vec3; 2] = [
        |vector| vector,
        |vector| Vec3::new(vector.z, vector.y, vector.x),
    ];
    for turn in turns {
        for (line, room) in
            (0..=ROOMS_ALONG).flat_map(|line| (0..ROOMS_ALONG).map(move |room| (line, room)))
        {
            let foot = Vec3::new(
                (room as f32 + 0.5) * ROOM,
                floor as f32 * STOREY,
                line as f32 * ROOM,
            );
            let mut add =
                |mesh, offset: Vec3, size| nodes.push(block(mesh, turn(foot + offset), turn(size)));
            if line == 0 || line == ROOMS_ALONG {
                add(WALL, Vec3::Y * 0.5, Vec3::new(ROOM, 1.0, 0.2));
                add(WINDOW, Vec3::Y * 1.95, Vec3::new(ROOM, 1.9, 0.02));
            } else {
                add(
                    WALL,
                    Vec3::new(-0.5, 1.45, 0.0),
                    Vec3::new(ROOM - 1.0, 2.9, 0.2),
                );
            }
        }
    }
}
