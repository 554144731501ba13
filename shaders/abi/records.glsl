// The records that Rust writes and every shader reads. A test holds render/abi/records.rs to these layouts.
#ifndef RECORDS_GLSL
#define RECORDS_GLSL
#extension GL_EXT_buffer_reference : require
#include "abi/constants.glsl"

layout(buffer_reference, std430, buffer_reference_align = 4) readonly buffer Words { uint at[]; };

// A cluster or a group. A group has the flags of any of its clusters, the material of the first, and no counts.
struct Cluster {
    vec3 centre;
    uint flags; // Those that come from the material are added when it is loaded.
    vec3 reach;
    uint material;
    Words data; // gpu_scene/cluster.glsl describes it.
    uint counts; // A byte for its elements, a byte for its vertices, and two for the influences on each vertex.
    uint shape_count; // Of keyframes or morph targets.
};

struct MeshHeader {
    uint cluster_count;
    uint index;
    uvec2 unused;
};

// Its clusters are followed by its groups.
layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer Mesh {
    MeshHeader header;
    Cluster clusters[];
};

struct Object {
    vec3 high; // The translation is high + low.
    uint flags;
    vec3 low;
    uint layers;
    vec3 x;
    uint id;
    vec3 y;
    uint motion; // A rigged object's pose, or a cap's owner; else its first keyframe, and their count above bit 16.
    vec3 z;
    uint tint;
    float phase;
    float speed;
    Mesh mesh; // Not to be followed if the object is hidden.
};

// gpu_scene/texture.glsl describes the words.
struct Texture {
    Words words;
    uvec2 size;
    uint color_image; // Its places in the table of textures, as sRGB and as plain numbers; or NONE.
    uint data_image;
    uvec2 unused;
};

struct Map {
    vec4 linear;
    vec2 offset;
    uint texture; // An index, or NONE.
    uint flags;
};

const uint COLOR_MAP = 0u, METALLIC_ROUGHNESS_MAP = 1u, NORMAL_MAP = 2u, OCCLUSION_MAP = 3u, EMISSIVE_MAP = 4u;
const uint TRANSMISSION_MAP = 5u;

// How much of its alpha a surface loses by transmitting all light. scene/material.rs has it too.
const float CLEAREST = 0.9;

struct Material {
    vec4 color;
    vec3 emissive;
    float cutoff;
    float metallic;
    float roughness;
    float normal_scale;
    float occlusion_strength;
    float transmission;
    uint unused;
    uint cluster_flags;
    uint flags;
    Map maps[6];
};

// A place and a turn about the y axis, which a compute shader moves.
struct GpuTransform {
    vec3 position;
    uint heading; // A unit vector along x and z, as two 16-bit numbers in which 32767 stands for 1.
};

// Neighbouring slots that draw equally many clusters. See gpu_scene/draw_list.glsl.
struct Run {
    uint first_group_instance;
    uint first_cluster_instance;
    uint first_slot;
    uint cluster_count; // Of one object.
};

// All positions in shaders are relative to the eye, along the world's axes.
struct Camera {
    // These two take a position to subpixels from the image's middle; in perspective, times its depth.
    vec4 screen_x;
    vec4 screen_y;
    vec3 eye_high;
    uint alone; // The slot plus one of the only object that this view shows, or 0.
    vec3 eye_low;
    float eye_height; // On the scale of `frame.height_axis`.
    vec3 right;
    uint backdrop;
    vec3 down;
    uint background; // For BACKDROP_COLOR: sRGB and alpha, as packUnorm4x8 gives them.
    vec3 forward;
    vec2 pixel_size; // In perspective, at depth 1.
    vec2 centre;     // Where the view axis meets the image, in pixels.
    vec4 section_offsets[3]; // How far the eye is on the side of each plane that goes.
    // The lights' strengths include the exposure.
    vec3 key_direction;
    float exposure;
    vec3 key_color;
    float environment_strength;
    vec3 environment_axis; // Toward the middle of the environment's image, or toward the studio's second softbox.
    uint has_environment;
    Words environment; // passes/environment.glsl describes it.
    uvec2 unused;
};

layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer Objects { Object at[]; };
layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer Textures { Texture at[]; };
layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer Materials { Material at[]; };
layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer GpuTransforms { GpuTransform at[]; };
layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer Runs { Run at[]; };
layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer Rows { uvec4 at[]; };
layout(buffer_reference, std430, buffer_reference_align = 16) buffer WritableRows { uvec4 at[]; };
layout(buffer_reference, std430, buffer_reference_align = 4) buffer WritableWords { uint at[]; };
// A key is a rank (x) and a depth (y). As one 64-bit number, the greatest is the one that is seen.
layout(buffer_reference, std430, buffer_reference_align = 8) buffer Keys { uvec2 at[]; };
layout(buffer_reference, std430, buffer_reference_align = 8) buffer Pairs { uvec2 at[]; };

// No depth has this bit.
const uint SILHOUETTE_SELECTED = 1u << 31;

layout(std140, set = 0, binding = 0) uniform Frame {
    vec3 up; // The world's, for light and the grid.
    uint anisotropy;
    vec3 keyframe_time; // The time in frames, as three terms. scene/keyframes.rs says why.
    uint flags;
    ivec2 size;
    float min_alpha;
    uint layers;
    uint excluded_count;
    uint transparent_layer_count;
    uint first_moving_slot; // The objects from this slot on take `gpu_transforms` in turn, a few to each.
    uint objects_per_transform;
    vec4 section_normals[MAX_PLANES];
    vec3 height_axis; // For BY_HEIGHT: the ramp runs from 0 to 1 along it.
    uint color_by;

    Objects objects;
    Materials materials;
    Textures textures;
    Rows poses;
    GpuTransforms gpu_transforms;
    Words excluded; // Slots, sorted.

    // The view's buffers. Each holds its pixels row by row, and its views one after another.
    Keys keys;
    Keys point_keys; // With the further rows and columns from which a point reaches into the image.
    Keys transparent_keys;
    Keys transparent_layers;
    WritableWords transparent_counts;
    WritableWords transparent_blocks;
    WritableWords pyramid;
    WritableWords silhouettes; // The nearest depth of what is highlighted, with SILHOUETTE_SELECTED if that is selected.
    Pairs radiance; // What lies behind the transparent surfaces, before tone mapping.
    WritableWords normals; // For edges, as packSnorm4x8 gives them. Points and lines have 0.
    WritableWords surface_counts; // For X-ray: how many surfaces a pixel's ray passes.
    WritableWords counters;
    Words coloring;
    uint section_count;
    uint point_size;

    Camera cameras[MAX_VIEWS];
} frame;

#endif
