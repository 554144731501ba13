// Turns each pixel's rank into the slot and the element index that the visibility buffer holds.
#version 460
#include "gpu_scene/draw_list.glsl"
#include "passes/targets.glsl"

layout(local_size_x = 16, local_size_y = 8) in;

layout(push_constant) uniform ResolveConstants {
    ivec4 area;
    DrawList list;
    WritableWords history; // As in cull.comp.
    uint this_frame; // 0 if the history is not to be written.
    uint is_first; // Whether no earlier part of the list has been resolved,
    uint is_last;  // and whether no later one will be.
};

void main() {
    current_view = gl_WorkGroupID.z;
    ivec2 pixel = area.xy + ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThan(pixel, area.zw))) return;
    uint index = pixel_index(pixel);
    uvec2 key = frame.keys.at[index];
    if (key.x == 0u) {
        if (dynamic(is_first) != 0u) imageStore(written_visibility, stacked(pixel), uvec4(0u));
        return;
    }
    ClusterInstance found = cluster_of_rank(list, key.x);
    imageStore(written_visibility, stacked(pixel), uvec4(found.slot + 1u, element_index_of_rank(found, key.x), 0u, 0u));

    // Rank 0 marks a pixel as resolved, and loses a tie with all that is drawn later.
    if (dynamic(is_last) == 0u) frame.keys.at[index] = uvec2(0u, key.y);
    if (dynamic(this_frame) != 0u) history.at[found.group_instance % HISTORY_LENGTH] = this_frame;
}
