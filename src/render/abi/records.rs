//! Every struct that Rust and GLSL share, by the GLSL's name. The GLSL documents the fields, and a test compares
//! each offset with the compiled SPIR-V.

use glam::{Vec2, Vec3};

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
        low: Vec3, layers: u32,
        x: Vec3, id: u32,
        y: Vec3, motion: u32,
        z: Vec3, tint: u32,
        phase: f32, speed: f32, mesh: Address,
    }
    ClusterRecord = "Cluster" {
        centre: Vec3, flags: u32,
        reach: Vec3, material: u32,
        data: Address, counts: u32, shape_count: u32,
    }
    MeshHeader = "MeshHeader" {
        cluster_count: u32, index: u32, unused: [u32; 2],
    }
    TextureRecord = "Texture" {
        words: Address, size: [u32; 2], color_image: u32, data_image: u32, unused: [u32; 2],
    }
    MapRecord =  "Map" {
        linear: [f32; 4],
        offset: Vec2, texture: u32, flags: u32,
    }
    MaterialRecord = "Material" {
        color: [f32; 4],
        emissive: Vec3, cutoff: f32,
        metallic: f32, roughness: f32, normal_scale: f32, occlusion_strength: f32,
        transmission: f32, unused: u32, cluster_flags: u32, flags: u32,
        maps: [MapRecord; 6],
    }
    GpuTransformRecord = "GpuTransform" {
        position: Vec3, heading: [i16; 2],
    }
    RunRecord = "Run" {
        first_group_instance: u32, first_cluster_instance: u32, first_slot: u32, cluster_count: u32,
    }
    DrawListRecord = "DrawList" {
        runs: Address, run_count: u32, rank_origin: u32,
    }
    HitRecord = "HitRecord" {
        slot: u32, element_index: u32, barycentric: Vec2,
        position: Vec3, mesh: u32,
        normal: Vec3, id: u32,
    }
    CameraRecord = "Camera" {
        screen_x: [f32; 4], screen_y: [f32; 4],
        eye_high: Vec3, alone: u32,
        eye_low: Vec3, eye_height: f32,
        right: Vec3, backdrop: u32,
        down: Vec3, background: [u8; 4],
        forward: Vec3, unused_1: u32,
        pixel_size: Vec2, centre: Vec2,
        section_offsets: [f32; 12],
        key_direction: Vec3, exposure: f32,
        key_color: Vec3, environment_strength: f32,
        environment_axis: Vec3, has_environment: u32,
        environment: Address, unused: [u32; 2],
    }
    FrameRecord = "Frame" {
        up: Vec3, anisotropy: u32,
        keyframe_time: Vec3, flags: u32,
        size: [u32; 2], min_alpha: f32, layers: u32,
        excluded_count: u32, transparent_layer_count: u32, first_moving_slot: u32, objects_per_transform: u32,
        section_normals: [[f32; 4]; 10],
        height_axis: Vec3, color_by: u32,
        objects: Address, materials: Address, textures: Address,
        poses: Address, gpu_transforms: Address, excluded: Address,
        keys: Address, point_keys: Address, transparent_keys: Address, transparent_layers: Address,
        transparent_counts: Address, transparent_blocks: Address, pyramid: Address, silhouettes: Address,
        radiance: Address, normals: Address, surface_counts: Address, counters: Address, coloring: Address,
        section_count: u32, point_size: u32,
        cameras: [CameraRecord; 0],
    }
    WorkRecord = "Work" {
        small_dispatch: [u32; 3], cluster_count: u32,
        large_dispatch: [u32; 3], large_count: u32,
        large_draw: [u32; 4],
        tile_dispatch: [u32; 3], tile_count: u32,
        spare_entries_taken: u32, unused: [u32; 3],
    }
    ListsRecord = "Lists" {
        work: Address, clusters: Address, large: Address,
    }
    HighlightsRecord = "Highlights" {
        selection: Address, hovered: Address, tiles: Address, marks: Address, elements: Address,
    }
    CompositeConstants = "CompositeConstants" {
        highlights: HighlightsRecord, sums: Address,
        sample_count: u32, style: u32, selection_color: [u8; 4], hover_color: [u8; 4],
    }
    SampleConstants = "SampleConstants" {
        sums: Address, count: u32, unused: u32,
    }
    AreaConstants = "AreaConstants" {
        area: [i32; 4],
    }
    CullConstants = "CullConstants" {
        area: [i32; 4], lists: ListsRecord, list: DrawListRecord,
        history: Address, last_frame: u32, threads_per_group: u32,
        first_group_instance: u32, group_instance_count: u32,
        tests: u32, least_size: u32, size_limit: u32, unused: u32,
    }
    RasterConstants = "RasterConstants" {
        area: [i32; 4], lists: ListsRecord,
        capacity: u32, round: u32, most_shares: u32, has_pyramid: u32,
        tiles: Address, tile_capacity: u32, unused: u32,
    }
    ResolveConstants = "ResolveConstants" {
        area: [i32; 4], list: DrawListRecord,
        history: Address, this_frame: u32, is_first: u32, is_last: u32, unused: u32,
    }
    ShadeConstants = "ShadeConstants" {
        area: [i32; 4],
        grid_origin: Vec3, grid_spacing: f32,
        grid_across: Vec3, grid_reach: f32,
        grid_phase: Vec2,
    }
    TransparentConstants = "TransparentConstants" {
        list: DrawListRecord, row_count: u32, unused: u32,
    }
    IdViewConstants = "IdViewConstants" {
        corner: [u32; 2], shrink: u32,
    }
    HighlightConstants = "HighlightConstants" {
        highlights: HighlightsRecord, bits: Address,
        mode: u32, source: u32, value: u32, word_count: u32, mark: u32, unused: u32,
    }
    ListHighlightedConstants = "ListHighlightedConstants" {
        highlights: HighlightsRecord, lists: ListsRecord, word_count: u32, unused: u32,
    }
    PickConstants = "PickConstants" {
        rank_bias: u32, rank_stride: u32, spans: Address, capacity: u32, span_elements: u32, pixel: [i32; 2],
    }
    CullMovingConstants = "CullMovingConstants" {
        planes: [[f32; 4]; 4], sphere: [f32; 4], list: Address, pixel_centre: Vec2,
        transform_count: u32, capacity: u32, span_clusters: u32, unused: u32,
    }
    ReadConstants = "ReadConstants" {
        area: [i32; 4], words: Address, pixels: Address, pixel_count: u32, detail: u32,
    }
    MaskConstants = "MaskConstants" {
        area: [i32; 4], planes: [Address; 7], wanted: u32, unused: u32,
    }
    CoverageConstants = "CoverageConstants" {
        table: Address, capacity: u32, unused: u32,
    }
    RegionConstants = "RegionConstants" {
        corner: [i32; 2], size: [u32; 2],
        sums: Address, touching: Address, leaving: Address, list: DrawListRecord,
        is_rectangle: u32, wanted: u32, first_cluster_instance: u32, cluster_instance_count: u32,
        stride: u32, band_rows: u32,
    }
    RegionResultConstants = "RegionResultConstants" {
        touching: Address, leaving: Address, result: Address, word_count: u32, unused: u32,
    }
    FlockConstants = "FlockConstants" {
        agents: Address, heads: Address, links: Address, plans: Address, heights: Address,
        stage: u32, count: u32, step_number: u32, grid_cells: u32,
        ground_cells: u32, reach: f32, spacing: f32, stride: f32,
    }
}
