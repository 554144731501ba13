// A cluster's data: its vertices and its elements. render/gpu_scene/clusters.rs writes it.
#ifndef CLUSTER_GLSL
#define CLUSTER_GLSL
#include "abi/frame.glsl"

bool is_lines(uint cluster_flags) {
    return LINES && has(cluster_flags, CLUSTER_LINES);
}

bool is_points(uint cluster_flags) {
    return POINTS && has(cluster_flags, CLUSTER_POINTS);
}

bool is_triangles(uint cluster_flags) {
    return !is_lines(cluster_flags) && !is_points(cluster_flags);
}

uint element_count(Cluster cluster) {
    return cluster.counts & 0xffu;
}

uint vertex_count(Cluster cluster) {
    return cluster.counts >> 8 & 0xffu;
}

uint influence_count(Cluster cluster) {
    return cluster.counts >> 16;
}

// Where each stream starts, in words. The positions come first, and a stream that the cluster lacks takes no room.
struct Streams {
    uint elements; // A word for each line or triangle, with a byte for each corner.
    uint colors;
    uint normals;
    uint uvs;
    uint second_uvs;
    uint influences; // A joint and a weight each.
    uint shapes; // The positions of every keyframe or morph target, one after another.
    uint shape_normals;
    uint tangents; // A direction and a sign each.
    uint deformation; // gpu_scene/bounds.glsl describes it. A group has only this.
};

Streams streams_of(Cluster cluster) {
    uint pairs = 2u * vertex_count(cluster), triples = 3u * vertex_count(cluster);
    uint flags = cluster.flags;
    Streams at;
    at.elements = triples;
    at.colors = at.elements + (has(flags, CLUSTER_POINTS) ? 0u : element_count(cluster));
    at.normals = at.colors + (has(flags, CLUSTER_COLORS) ? pairs : 0u);
    at.uvs = at.normals + (has(flags, CLUSTER_NORMALS) ? triples : 0u);
    at.second_uvs = at.uvs + (has(flags, CLUSTER_UVS) ? pairs : 0u);
    at.influences = at.second_uvs + (has(flags, CLUSTER_SECOND_UVS) ? pairs : 0u);
    at.shapes = at.influences + influence_count(cluster) * pairs;
    at.shape_normals = at.shapes + cluster.shape_count * triples;
    at.tangents = at.shape_normals + (has(flags, CLUSTER_SHAPE_NORMALS) ? cluster.shape_count * triples : 0u);
    at.deformation = at.tangents + (has(flags, CLUSTER_TANGENTS) ? 2u * pairs : 0u);
    return at;
}

// An element's vertices. A line repeats its second, and a point its only one.
uvec3 corners_of(Cluster cluster, uint element) {
    if (is_points(cluster.flags)) return uvec3(element);
    uint packed = cluster.data.at[streams_of(cluster).elements + element];
    return uvec3(packed & 0xffu, packed >> 8 & 0xffu, packed >> 16);
}

vec2 load_vec2(Cluster cluster, uint at) {
    return uintBitsToFloat(uvec2(cluster.data.at[at], cluster.data.at[at + 1u]));
}

vec3 load_vec3(Cluster cluster, uint at) {
    return uintBitsToFloat(uvec3(cluster.data.at[at], cluster.data.at[at + 1u], cluster.data.at[at + 2u]));
}

vec2 load_uv(Cluster cluster, bool second, uint vertex) {
    if (!has(cluster.flags, second ? CLUSTER_SECOND_UVS : CLUSTER_UVS)) return vec2(0.0);
    Streams at = streams_of(cluster);
    return load_vec2(cluster, (second ? at.second_uvs : at.uvs) + vertex * 2u);
}

vec4 load_color(Cluster cluster, uint vertex) {
    if (!COLORS || !has(cluster.flags, CLUSTER_COLORS)) return vec4(1.0);
    uint at = streams_of(cluster).colors + vertex * 2u;
    uvec2 packed = uvec2(cluster.data.at[at], cluster.data.at[at + 1u]);
    precise vec4 color = vec4(packed & 0xffffu, packed >> 16).xzyw * (1.0 / 65535.0);
    return color;
}

#endif
