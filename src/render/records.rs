//! Every struct that Rust and GLSL share, by the GLSL's name. The GLSL documents the fields, and a test compares
//! each offset with the compiled SPIR-V.

use glam::{Vec2, Vec3};

pub const NONE: u32 = u32::MAX;

/// A buffer's device address.
pub type Address = u64;

macro_rules! records {
    ($($name:ident = $glsl:literal { $($field:ident: $kind:ty,)+ })+) => {
        $(
            #[derive(Clone, Copy, Debug, Default, bytemuck::Pod, bytemuck::Zeroable)]
            #[repr(C)]
            pub(crate) struct $name {
                $(pub $field: $kind,)+
            }
        )+

        #[test]
        fn every_record_has_its_shaders_layout() {
            $(crate::reflect::assert_layout(
                $glsl,
                &[$((stringify!($field), std::mem::offset_of!($name, $field)),)+],
                size_of::<$name>(),
            );)+
        }
    };
}

records! {
    ObjectRecord = "Object" {
        high: Vec3, flags: u32,
        low: Vec3, first_cluster: u32,
        x: Vec3, id: u32,
        y: Vec3, motion: u32,
        z: Vec3, tint: u32,
        phase: f32, speed: f32, layers: u32, cluster_count: u32,
    }
    ClusterRecord = "Cluster" {
        centre: Vec3, part_and_count: u32,
        reach: Vec3, indices: u32,
    }
    PartRecord = "Part" {
        flags: u32, positions: u32, shapes: u32, vertex_count: u32,
        shape_count: u32, shape_normals: u32, influences: u32, influence_count: u32,
        normals: u32, uvs: u32, second_uvs: u32, colors: u32,
        material: u32, mesh: u32, unused: [u32; 2],
    }
    MapRecord = "Map" {
        linear: [f32; 4],
        offset: Vec2, texture: u32, flags: u32,
    }
    MaterialRecord = "Material" {
        color: [f32; 4],
        emissive: Vec3, cutoff: f32,
        metallic: f32, roughness: f32, normal_scale: f32, occlusion_strength: f32,
        unused: [u32; 3], unlit: u32,
        maps: [MapRecord; 5],
    }
    WalkerRecord = "Walker" {
        position: Vec3, heading: [i16; 2],
    }
    RunRecord = "Run" {
        first_task: u32, first_slot: u32, first_cluster: u32, cluster_count: u32,
    }
    HitRecord = "HitRecord" {
        slot: u32, address: u32, barycentric: Vec2,
        position: Vec3, mesh: u32,
        normal: Vec3, id: u32,
    }
    FrameRecord = "Frame" {
        clip_x: [f32; 4], clip_y: [f32; 4], clip_z: [f32; 4], clip_w: [f32; 4],
        eye_high: Vec3, time: f32,
        eye_low: Vec3, flags: u32,
        right: Vec3, min_alpha: f32,
        down: Vec3, layers: u32,
        forward: Vec3, excluded_count: u32,
        up: Vec3, anisotropy: u32,
        sections: [[f32; 4]; 4],
        focal: Vec2, centre: Vec2, size: Vec2, first_walker_slot: u32, objects_per_walker: u32,
        objects: Address, clusters: Address, parts: Address, materials: Address, geometry: Address,
        texels: Address, poses: Address, walkers: Address, excluded: Address, selection: Address,
    }
    DrawConstants = "DrawConstants" {
        rank_bias: u32, rank_stride: u32, source: u32, classes: u32,
        list: Address, capacity: u32, span: u32,
    }
    SieveConstants = "SieveConstants" {
        area_low: Vec2, area_high: Vec2,
        runs: Address, sifted: Address, counts: Address, starts: Address, draws: Address, survivors: Address,
        contestants: Address, standings: Address,
        run_count: u32, first_task: u32, task_count: u32, stride: u32, capacity: u32, margin: f32,
        others_offset: u32, listing: u32, round: u32, unused: u32,
    }
    StandingRecord = "Standing" {
        floor: u32, depth: f32, shown: [u32; 2],
    }
    ShadeConstants = "ShadeConstants" {
        grid_origin: Vec3, grid_spacing: f32,
        grid_across: Vec3, grid_reach: f32,
        grid_phase: Vec2, standings: Address,
        first: [i32; 2], last: [i32; 2], has_standings: u32, unused: u32,
    }
    IdViewConstants = "IdViewConstants" {
        corner: [u32; 2], shrink: u32,
    }
    HighlightConstants = "HighlightConstants" {
        highlights: Address, selection: Address, bits: Address,
        mode: u32, source: u32, value: u32, word_count: u32,
    }
    ReadConstants = "ReadConstants" {
        corner: [i32; 2], size: [u32; 2],
        words: Address, detail: u32, unused: u32,
    }
    RegionConstants = "RegionConstants" {
        corner: [i32; 2], size: [u32; 2],
        sums: Address, touching: Address, leaving: Address, runs: Address,
        is_rectangle: u32, wanted: u32, run_count: u32, first_task: u32,
        task_count: u32, stride: u32, band_rows: u32, unused: u32,
    }
    RegionResultConstants = "RegionResultConstants" {
        touching: Address, leaving: Address, result: Address, word_count: u32, unused: u32,
    }
    FlockConstants = "FlockConstants" {
        walkers: Address, heads: Address, links: Address, plans: Address, heights: Address,
        stage: u32, count: u32, step_number: u32, grid_cells: u32,
        ground_cells: u32, reach: f32, spacing: f32, stride: f32,
    }
    FlockCullConstants = "FlockCullConstants" {
        planes: [[f32; 4]; 4], sphere: [f32; 4], area_low: Vec2, area_high: Vec2,
        list: Address, count: u32, capacity: u32,
        span: u32, unused: u32,
    }
}

/// The values of [`DrawConstants::source`] and [`DrawConstants::classes`].
pub mod draw {
    pub const FROM_INSTANCES: u32 = 0;
    pub const FROM_TRIANGLES: u32 = 1;
    pub const FROM_TASKS: u32 = 2;
    pub const FROM_SPANS: u32 = 3;

    pub const OPAQUE: u32 = 1;
    pub const GLASS: u32 = 2;
}

/// Where a fragment shader's push constants start.
pub const FRAGMENT_CONSTANTS: u32 = size_of::<DrawConstants>() as u32;

/// A position as two single-precision parts, whose sum has nearly all of its precision.
pub fn split(position: glam::DVec3) -> (Vec3, Vec3) {
    let high = position.as_vec3();
    (high, (position - high.as_dvec3()).as_vec3())
}
