// Blends each pixel's transparent layers over the shaded picture, from near to far, and empties them.
#version 460
#include "gpu_scene/draw_list.glsl"
#include "passes/lighting.glsl"
#include "passes/targets.glsl"
#include "visibility/transparent_blocks.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(push_constant) uniform TransparentConstants {
    DrawList list;
    uint row_count;
};

void blend(ivec2 pixel) {
    uint index = pixel_index(pixel);
    uint remaining = frame.transparent_counts.at[index];
    vec4 front = vec4(0.0), layer = vec4(0.0);
    uint layer_count = min(dynamic(frame.transparent_layer_count), remaining);
    for (uint i = 0u; i < layer_count; i++) {
        uint at = index * frame.transparent_layer_count + i;
        uint rank = frame.transparent_layers.at[at].x;
        frame.transparent_layers.at[at] = uvec2(0u);
        if (rank == 0u) continue;
        ClusterInstance found = cluster_of_rank(list, rank);
        layer = shade(load_surface(found.slot, element_index_of_rank(found, rank)), vec2(pixel) + 0.5, 1.0);
        front += layer * (1.0 - front.a);
        remaining--;
    }
    if (layer_count == 0u) return;
    frame.transparent_counts.at[index] = 0u;

    // The surfaces behind the last layer were only counted. Each is taken to look like that layer.
    float rest = 1.0 - pow(max(1.0 - layer.a, 1e-6), float(remaining));
    front += layer * (rest / max(layer.a, 1e-6) * (1.0 - front.a));
    vec4 behind = unpackUnorm4x8(imageLoad(shaded, stacked(pixel)).x);
    imageStore(shaded, stacked(pixel), uvec4(packUnorm4x8(front + behind * (1.0 - front.a))));
}

void main() {
    for (uint entry = gl_WorkGroupID.x; entry < listed_block_count(); entry += gl_NumWorkGroups.x) {
        ivec2 pixel = pixel_in_block(listed_block(entry), gl_LocalInvocationID.xy);
        if (pixel.x >= frame.size.x || uint(pixel.y) >= row_count) continue;
        if (MANY_VIEWS) current_view = uint(pixel.y / frame.size.y);
        blend(pixel - stacked(ivec2(0)));
    }
}
