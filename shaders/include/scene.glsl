// The scene as every engine shader sees it. Mirrors render/records.rs.
#ifndef SCENE_GLSL
#define SCENE_GLSL
#extension GL_EXT_buffer_reference : require

// What the scene and the look use. The rest is compiled away, which software drivers need most.
layout(constant_id = 0) const uint FEATURES = 0u;
const bool KEYFRAMES = (FEATURES & 1u) != 0u;
const bool RIGS = (FEATURES & 2u) != 0u;
const bool WALKERS = (FEATURES & 4u) != 0u;
const bool SPRITES = (FEATURES & 8u) != 0u;
const bool ALPHA = (FEATURES & 16u) != 0u;
const bool COLOR_MAPS = (FEATURES & 32u) != 0u;
const bool OTHER_MAPS = (FEATURES & 64u) != 0u;
const bool NORMALS = (FEATURES & 128u) != 0u;
const bool COLORS = (FEATURES & 256u) != 0u;
const bool SECTIONS = (FEATURES & 512u) != 0u;
const bool WIREFRAME = (FEATURES & 1024u) != 0u;
const bool SSAO = (FEATURES & 2048u) != 0u;
const bool GRID = (FEATURES & 4096u) != 0u;
const bool HIGHLIGHTS = (FEATURES & 8192u) != 0u;
const bool ONLY_LISTS = (FEATURES & 16384u) != 0u;
const bool ONLY_BACKDROP = (FEATURES & 32768u) != 0u;

const uint NONE = 0xffffffffu;
const uint CLUSTER_SIZE = 64u;
// Picks cull a walker's object as this many equal runs of clusters.
const uint SPANS = 8u;

// Above an address: which windings of its triangle are drawn.
const uint DRAWS_COUNTER_CLOCKWISE = 1u << 31, DRAWS_CLOCKWISE = 1u << 30;

const uint OBJECT_HIDDEN = 1u, OBJECT_MIRRORED = 2u, OBJECT_RIGGED = 4u, OBJECT_WALKER = 8u;
// These two are for clicks. Shifted left by two, they are for hovers.
const uint OBJECT_BLOCKS = 16u, OBJECT_PASSES = 32u;

struct Object {
    vec3 high; // The translation is high + low.
    uint flags;
    vec3 low;
    uint first_cluster;
    vec3 x;
    uint id;
    vec3 y;
    uint motion; // A rigged object's place in `poses`; else its first keyframe, and their count above bit 16.
    vec3 z;
    uint tint;
    float phase;
    float speed;
    uint layers;
    uint cluster_count;
};

struct Cluster {
    vec3 centre;
    uint part_and_count; // The number of addresses in use, less one, is in the low six bits.
    vec3 reach;
    uint indices;
};

const uint PART_LINES = 1u, PART_POINTS = 2u, PART_DOUBLE_SIDED = 4u, PART_CUTOUT = 8u, PART_GLASS = 16u;
const uint PART_KEYFRAMED = 32u;

// A primitive. Its streams are places in `geometry`, or NONE.
struct Part {
    uint flags;
    uint positions;
    uint shapes; // The positions of every keyframe or morph target, one after another.
    uint vertex_count;
    uint shape_count;
    uint shape_normals;
    uint influences;
    uint influence_count;
    uint normals;
    uint uvs;
    uint second_uvs;
    uint colors;
    uint material;
    uint mesh;
    uvec2 unused;
};

const uint MAP_NEAREST = 16u, MAP_SECOND_UVS = 32u;

struct Map {
    vec4 linear;
    vec2 offset;
    uint texture; // A place in `texels`, or NONE.
    uint flags;   // The low four bits are the wrapping along u and v.
};

const uint COLOR_MAP = 0u, METALLIC_ROUGHNESS_MAP = 1u, NORMAL_MAP = 2u, OCCLUSION_MAP = 3u, EMISSIVE_MAP = 4u;

struct Material {
    vec4 color;
    vec3 emissive;
    float cutoff;
    float metallic;
    float roughness;
    float normal_scale;
    float occlusion_strength;
    uvec3 unused;
    uint unlit;
    Map maps[5];
};

struct Walker {
    vec3 position;
    uint heading; // A unit vector along x and z, as two snorm16.
};

layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer Objects { Object at[]; };
layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer Clusters { Cluster at[]; };
layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer Parts { Part at[]; };
layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer Materials { Material at[]; };
layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer Walkers { Walker at[]; };
layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer Rows { uvec4 at[]; };
layout(buffer_reference, std430, buffer_reference_align = 8) readonly buffer Pairs { uvec2 at[]; };
layout(buffer_reference, std430, buffer_reference_align = 4) readonly buffer Words { uint at[]; };
layout(buffer_reference, std430, buffer_reference_align = 4) buffer WritableWords { uint at[]; };

const uint FRAME_ORTHOGRAPHIC = 1u, FRAME_POSED = 2u, FRAME_QUERY = 4u, FRAME_HOVER = 8u, FRAME_SELECTED_ONLY = 16u;

// All positions in shaders are relative to the eye, along the world's axes.
layout(std140, set = 0, binding = 0) uniform Frame {
    vec4 clip_x; // The rows of the projection.
    vec4 clip_y;
    vec4 clip_z;
    vec4 clip_w;
    vec3 eye_high;
    float time;
    vec3 eye_low;
    uint flags;
    vec3 right;
    float min_alpha;
    vec3 down;
    uint layers;
    vec3 forward;
    uint excluded_count;
    vec3 up; // The world's, for light and the grid.
    uint anisotropy;
    vec4 sections[4];
    vec2 focal;
    vec2 centre;
    vec2 size;
    uint first_walker_slot;
    uint objects_per_walker;
    Objects objects;
    Clusters clusters;
    Parts parts;
    Materials materials;
    Words geometry;
    Words texels;
    Rows poses;
    Walkers walkers;
    Words excluded; // Slots, sorted.
    Words selection; // A bit for each slot.
} frame;

bool has(uint flags, uint wanted) {
    return (flags & wanted) != 0u;
}

// Wrap a uniform in this before branching on it. Lavapipe in Mesa 22 otherwise compiles the shader again for each
// value at every bind, and leaks each copy. Adding a zero that it cannot foresee stops that.
uint dynamic(uint value) {
#if defined(VERTEX_STAGE)
    return value | uint(gl_InstanceIndex) >> 31;
#elif defined(FRAGMENT_STAGE)
    return value | floatBitsToUint(gl_FragCoord.x) >> 31;
#else
    return value | gl_WorkGroupID.z;
#endif
}

bool frame_is(uint flag) {
    return has(dynamic(frame.flags), flag);
}

bool is_selected(uint slot) {
    return has(frame.selection.at[slot / 32u], 1u << (slot % 32u));
}

uint response_of(uint object_flags) {
    return frame_is(FRAME_HOVER) ? object_flags >> 2 : object_flags;
}

// What masks and picks report: 0 for an object that only blocks.
uint reported_id(uint slot) {
    return has(response_of(frame.objects.at[slot].flags), OBJECT_BLOCKS) ? 0u : frame.objects.at[slot].id;
}

bool is_excluded(uint slot) {
    uint low = 0u, high = dynamic(frame.excluded_count);
    while (low < high) {
        uint middle = (low + high) / 2u, found = frame.excluded.at[middle];
        if (found == slot) return true;
        if (found < slot) low = middle + 1u; else high = middle;
    }
    return false;
}

// Whether this pass draws an object.
bool is_drawn(uint slot, uint object_flags) {
    if (has(object_flags, OBJECT_HIDDEN)) return false;
    if (frame_is(FRAME_SELECTED_ONLY)) return is_selected(slot);
    if (!frame_is(FRAME_QUERY)) return true;
    if (has(response_of(object_flags), OBJECT_PASSES)) return false;
    return has(frame.objects.at[slot].layers, frame.layers) && !is_excluded(slot);
}

vec2 load_vec2(uint at) {
    return uintBitsToFloat(uvec2(frame.geometry.at[at], frame.geometry.at[at + 1u]));
}

vec3 load_vec3(uint at) {
    return uintBitsToFloat(uvec3(frame.geometry.at[at], frame.geometry.at[at + 1u], frame.geometry.at[at + 2u]));
}

vec2 load_uv(Part part, bool second, uint vertex) {
    uint stream = second ? part.second_uvs : part.uvs;
    return stream == NONE ? vec2(0.0) : load_vec2(stream + vertex * 2u);
}

vec4 load_color(Part part, uint vertex) {
    if (!COLORS || part.colors == NONE) return vec4(1.0);
    uint at = part.colors + vertex * 2u;
    return vec4(unpackUnorm2x16(frame.geometry.at[at]), unpackUnorm2x16(frame.geometry.at[at + 1u]));
}

// The ray through a point of the image. Its parameter is depth along the view axis.
void ray_through(vec2 point, out vec3 origin, out vec3 direction) {
    vec2 slope = (point - frame.centre) / frame.focal;
    vec3 across = frame.right * slope.x + frame.down * slope.y;
    bool orthographic = frame_is(FRAME_ORTHOGRAPHIC);
    origin = orthographic ? across : vec3(0.0);
    direction = orthographic ? frame.forward : frame.forward + across;
}

// Normalises a vector whose squared length may overflow or vanish.
vec3 unit(vec3 v) {
    float largest = max(max(abs(v.x), abs(v.y)), abs(v.z));
    return largest > 1e-36 ? normalize(v * (1.0 / largest)) : vec3(0.0);
}

#endif
