// What every shader starts from: the features in use, the view, and its camera.
#ifndef FRAME_GLSL
#define FRAME_GLSL
#include "abi/records.glsl"

// What is not in use is compiled away, which software drivers need most.
layout(constant_id = 0) const uint FEATURES = 0u;
const bool KEYFRAMES = (FEATURES & FEATURE_KEYFRAMES) != 0u;
const bool RIGS = (FEATURES & FEATURE_RIGS) != 0u;
const bool GPU_TRANSFORMS = (FEATURES & FEATURE_GPU_TRANSFORMS) != 0u;
const bool LINES = (FEATURES & FEATURE_LINES) != 0u;
const bool POINTS = (FEATURES & FEATURE_POINTS) != 0u;
const bool ALPHA = (FEATURES & (FEATURE_CUTOUTS | FEATURE_TRANSPARENCY)) != 0u;
const bool COLOR_MAPS = (FEATURES & FEATURE_COLOR_MAPS) != 0u;
const bool OTHER_MAPS = (FEATURES & FEATURE_OTHER_MAPS) != 0u;
const bool NORMALS = (FEATURES & FEATURE_NORMALS) != 0u;
const bool COLORS = (FEATURES & FEATURE_COLORS) != 0u;
const bool SECTIONS = (FEATURES & FEATURE_SECTIONS) != 0u;
const bool ORTHOGRAPHIC = (FEATURES & FEATURE_ORTHOGRAPHIC) != 0u;
const bool MANY_VIEWS = (FEATURES & FEATURE_MANY_VIEWS) != 0u;
const bool COUNTERS = (FEATURES & FEATURE_COUNTERS) != 0u;
const bool WIREFRAME = (FEATURES & FEATURE_WIREFRAME) != 0u;
const bool SSAO = (FEATURES & FEATURE_SSAO) != 0u;
const bool GRID = (FEATURES & FEATURE_GRID) != 0u;
const bool HIGHLIGHTS = (FEATURES & FEATURE_HIGHLIGHTS) != 0u;
const bool ELEMENT_HIGHLIGHTS = (FEATURES & FEATURE_ELEMENT_HIGHLIGHTS) != 0u;
const bool SURFACES = (FEATURES & FEATURE_SURFACES) != 0u;
const bool ONLY_BACKDROP = (FEATURES & FEATURE_ONLY_BACKDROP) != 0u;
const bool TO_LAYERS = (FEATURES & FEATURE_TO_LAYERS) != 0u;
const bool TO_SILHOUETTES = (FEATURES & FEATURE_TO_SILHOUETTES) != 0u;
const bool TO_COUNTS = (FEATURES & FEATURE_TO_COUNTS) != 0u;
const bool TRANSPARENCY = (FEATURES & FEATURE_TRANSPARENCY) != 0u;
const bool TRANSMISSION = (FEATURES & FEATURE_TRANSMISSION) != 0u;
const bool MAPS_IN_BUFFERS = (FEATURES & FEATURE_MAPS_IN_BUFFERS) != 0u;
const bool ENVIRONMENTS = (FEATURES & FEATURE_ENVIRONMENTS) != 0u;
const bool COLORING = (FEATURES & FEATURE_COLORING) != 0u;
const bool EDGES = (FEATURES & FEATURE_EDGES) != 0u;

// The view that this invocation works on. Shaders that serve many views set it first.
uint current_view = 0u;
#define VIEW (MANY_VIEWS ? current_view : 0u)
#define CAMERA frame.cameras[VIEW]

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
    return value | gl_WorkGroupID.z >> 31;
#endif
}

bool frame_is(uint flag) {
    return has(dynamic(frame.flags), flag);
}

uint section_count() {
    return SECTIONS ? dynamic(frame.section_count) : 0u;
}

// It is positive on the side that goes.
vec4 section_plane(uint number) {
    return vec4(frame.section_normals[number].xyz, CAMERA.section_offsets[number / 4u][number % 4u]);
}

// The slot of the object that a cap belongs to. Any other object is its own owner.
uint owner_of(uint slot) {
    return SECTIONS && has(frame.objects.at[slot].flags, OBJECT_CAP) ? frame.objects.at[slot].motion : slot;
}

// A pixel's place in the view's images, where the views lie one below another.
ivec2 stacked(ivec2 pixel) {
    return ivec2(pixel.x, pixel.y + int(VIEW) * frame.size.y);
}

// A pixel's place in the view's buffers.
uint pixel_index(ivec2 pixel) {
    return uint(stacked(pixel).y * frame.size.x + pixel.x);
}

ivec2 in_image(ivec2 pixel) {
    return clamp(pixel, ivec2(0), frame.size - 1);
}

// One of a pixel's four neighbours: left, right, above, below.
ivec2 neighbour_offset(int number) {
    return (number < 2 ? ivec2(1, 0) : ivec2(0, 1)) * (number % 2 * 2 - 1);
}

// How wide a pixel is in the scene, at a depth along the view axis.
float pixel_width(float depth) {
    return CAMERA.pixel_size.y * (ORTHOGRAPHIC ? 1.0 : depth);
}

// The ray through a point of the image. Its parameter is depth along the view axis.
void ray_through(vec2 point, out vec3 origin, out vec3 direction) {
    precise vec2 slope = (point - CAMERA.centre) * CAMERA.pixel_size;
    precise vec3 across = CAMERA.right * slope.x + CAMERA.down * slope.y;
    precise vec3 spread = CAMERA.forward + across;
    origin = ORTHOGRAPHIC ? across : vec3(0.0);
    direction = ORTHOGRAPHIC ? CAMERA.forward : spread;
}

#endif
