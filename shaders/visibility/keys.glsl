// Where fragments go. Each pixel keeps its greatest key, so the order in which they arrive does not matter.
#ifndef KEYS_GLSL
#define KEYS_GLSL
#ifdef VKPICK_ATOMIC64
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_atomic_int64 : require
#endif
#include "visibility/work.glsl"

layout(push_constant) uniform RasterConstants {
    ivec4 area; // The first and last pixels to draw.
    Lists lists;
    uint capacity; // Of the list of clusters. If more were wanted, none is drawn.
    uint round;
    uint most_shares; // Into how many shares a cluster's large elements may be split.
    uint has_pyramid;
    Keys tiles; // For tiles.comp: each one's place in the list of clusters, and the tile with its element.
    uint tile_capacity;
    uint unused;
} raster;

#ifdef VKPICK_ATOMIC64
layout(buffer_reference, std430, buffer_reference_align = 8) buffer WideKeys { uint64_t at[]; };

void keep_greatest(Keys keys, uint index, uint depth, uint rank) {
    atomicMax(WideKeys(keys).at[index], pack64(uvec2(rank, depth)));
}

// Keeps the pixel's nearest few, sorted: a key pushes a lesser one on to the next layer.
void keep_layer(uint pixel, uint depth, uint rank) {
    uint64_t key = pack64(uvec2(rank, depth));
    uint layer_count = dynamic(frame.transparent_layer_count);
    for (uint i = 0u; i < layer_count && key != 0ul; i++) {
        key = min(key, atomicMax(WideKeys(frame.transparent_layers).at[pixel * layer_count + i], key));
    }
    atomicAdd(frame.transparent_counts.at[pixel], 1u);
}
#else
void keep_greatest(Keys keys, uint index, uint depth, uint rank) {
    WritableWords words = WritableWords(keys);
    if (dynamic(raster.round) == ROUND_DEPTH) {
        atomicMax(words.at[2u * index + 1u], depth);
    } else if (words.at[2u * index + 1u] == depth) {
        atomicMax(words.at[2u * index], rank);
    }
}

// As above, but surfaces at one depth share a layer.
void keep_layer(uint pixel, uint depth, uint rank) {
    uint layer_count = dynamic(frame.transparent_layer_count);
    if (dynamic(raster.round) == ROUND_RANK) {
        for (uint i = 0u; i < layer_count; i++) {
            keep_greatest(frame.transparent_layers, pixel * layer_count + i, depth, rank);
        }
        return;
    }
    WritableWords words = WritableWords(frame.transparent_layers);
    for (uint i = 0u; i < layer_count && depth != 0u; i++) {
        uint old = atomicMax(words.at[2u * (pixel * layer_count + i) + 1u], depth);
        depth = old == depth ? 0u : min(old, depth);
    }
    atomicAdd(frame.transparent_counts.at[pixel], 1u);
}
#endif

// Whether an opaque surface that is already drawn is in front.
bool is_hidden(ivec2 pixel, uint depth) {
    return !TO_SILHOUETTES && !TO_COUNTS && Words(frame.keys).at[2u * pixel_index(pixel) + 1u] > depth;
}

// For a surface that is there to be hit.
void keep_fragment(ivec2 pixel, uint depth, uint rank) {
    if (TO_SILHOUETTES) {
        // The list gave each cluster a rank that says only whether it is selected.
        atomicMax(frame.silhouettes.at[pixel_index(pixel)], (rank & SILHOUETTE_SELECTED) | depth);
    } else if (TO_COUNTS) {
        atomicAdd(frame.surface_counts.at[pixel_index(pixel)], 1u);
    } else {
        keep_greatest(TO_LAYERS ? frame.transparent_keys : frame.keys, pixel_index(pixel), depth, rank);
    }
}

#endif
