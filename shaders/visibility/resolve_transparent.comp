// Puts each pixel's nearest transparent surface into the visibility buffer, and empties the transparent keys.
#version 460
#include "gpu_scene/draw_list.glsl"
#include "passes/targets.glsl"
#include "visibility/transparent_blocks.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(push_constant) uniform TransparentConstants {
    DrawList list;
    uint row_count; // Of all the views.
};

void resolve(ivec2 pixel) {
    uint index = uint(pixel.y * frame.size.x + pixel.x);
    uvec2 key = frame.transparent_keys.at[index];
    if (key.x == 0u) return;
    ClusterInstance found = cluster_of_rank(list, key.x);
    imageStore(written_visibility, pixel, uvec4(found.slot + 1u, element_index_of_rank(found, key.x), 0u, 0u));
    frame.keys.at[index] = uvec2(0u, key.y);
    frame.transparent_keys.at[index] = uvec2(0u);
}

void main() {
    for (uint entry = gl_WorkGroupID.x; entry < listed_block_count(); entry += gl_NumWorkGroups.x) {
        uint block = listed_block(entry);
        ivec2 pixel = pixel_in_block(block, gl_LocalInvocationID.xy);
        if (pixel.x < frame.size.x && uint(pixel.y) < row_count) resolve(pixel);
        if (gl_LocalInvocationIndex == 0u) frame.transparent_blocks.at[BLOCK_FLAGS + 2u * block] = 0u;
    }
}
