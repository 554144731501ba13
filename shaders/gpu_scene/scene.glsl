// Which objects a pass draws, and the attributes of their vertices.
#ifndef SCENE_GLSL
#define SCENE_GLSL
#include "abi/frame.glsl"

uint response_of(uint object_flags) {
    return frame_is(FRAME_HOVER) ? object_flags >> OBJECT_HOVER_SHIFT : object_flags;
}

// What masks and picks report: 0 for an object that only blocks.
uint reported_id(uint slot) {
    return has(response_of(frame.objects.at[slot].flags), OBJECT_BLOCKS) ? 0u : frame.objects.at[slot].id;
}

bool is_excluded(uint slot) {
    uint low = 0u, high = dynamic(frame.excluded_count);
    while (low < high) {
        uint middle = (low + high) / 2u;
        uint found = frame.excluded.at[middle];
        if (found == slot) return true;
        if (found < slot) low = middle + 1u; else high = middle;
    }
    return false;
}

// Whether this pass draws an object.
bool is_drawn(uint slot) {
    uint flags = frame.objects.at[slot].flags;
    if (has(flags, OBJECT_HIDDEN)) return false;
    if (!frame_is(FRAME_QUERY)) return true;
    if (has(response_of(flags), OBJECT_PASSES)) return false;
    return has(frame.objects.at[slot].layers, frame.layers) && !is_excluded(slot);
}

bool is_lines(uint primitive_flags) {
    return LINES && has(primitive_flags, PRIMITIVE_LINES);
}

bool is_points(uint primitive_flags) {
    return POINTS && has(primitive_flags, PRIMITIVE_POINTS);
}

bool is_triangles(uint primitive_flags) {
    return !is_lines(primitive_flags) && !is_points(primitive_flags);
}

uint element_count(Cluster cluster) {
    return cluster.counts & 0xffffu;
}

uint vertex_count(Cluster cluster) {
    return cluster.counts >> 16;
}

// An element's corners, among its cluster's vertices. A line repeats its second corner, and a point its only one.
uvec3 corners_in_cluster(Cluster cluster, uint element) {
    if (is_points(cluster.flags)) return uvec3(element);
    uint packed = frame.elements.at[cluster.elements + vertex_count(cluster) + element];
    return uvec3(packed & 0xffu, packed >> 8 & 0xffu, packed >> 16);
}

// The same corners, among the primitive's vertices.
uvec3 corners_in_primitive(Cluster cluster, uint element) {
    uvec3 at = cluster.elements + corners_in_cluster(cluster, element);
    return uvec3(frame.elements.at[at.x], frame.elements.at[at.y], frame.elements.at[at.z]);
}

vec2 load_vec2(uint at) {
    return uintBitsToFloat(uvec2(frame.geometry.at[at], frame.geometry.at[at + 1u]));
}

vec3 load_vec3(uint at) {
    return uintBitsToFloat(uvec3(frame.geometry.at[at], frame.geometry.at[at + 1u], frame.geometry.at[at + 2u]));
}

vec2 load_uv(Primitive primitive, bool second, uint vertex) {
    uint stream = second ? primitive.second_uvs : primitive.uvs;
    return stream == NONE ? vec2(0.0) : load_vec2(stream + vertex * 2u);
}

vec4 load_color(Primitive primitive, uint vertex) {
    if (!COLORS || primitive.colors == NONE) return vec4(1.0);
    uint at = primitive.colors + vertex * 2u;
    uvec2 packed = uvec2(frame.geometry.at[at], frame.geometry.at[at + 1u]);
    precise vec4 color = vec4(packed & 0xffffu, packed >> 16).xzyw * (1.0 / 65535.0);
    return color;
}

#endif
