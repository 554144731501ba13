// Lists the clusters of the highlighted objects, whose silhouettes outline their hidden parts.
// A thread takes one word of the selection.
#version 460
#include "gpu_scene/scene.glsl"
#include "passes/highlights.glsl"
#include "visibility/work.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform ListHighlightedConstants {
    Highlights highlights;
    Lists lists;
    uint word_count;
};

void main() {
    uint word = gl_GlobalInvocationID.x;
    if (word >= word_count) return;
    uint hovered = highlights.hovered.at[0] - 1u;
    uint selected = highlights.selection.at[word];
    uint bits = selected | (hovered / 32u == word ? 1u << (hovered % 32u) : 0u);
    // Once the list has overflowed, none of it is drawn.
    for (; bits != 0u && lists.work.cluster_count <= MOST_CLUSTERS_IN_SILHOUETTES; bits &= bits - 1u) {
        uint slot = word * 32u + uint(findLSB(bits));
        if (!is_drawn(slot)) continue;
        bool is_selected = has(selected, 1u << (slot % 32u));
        if (is_selected) highlights.tiles.at[0] = 1u;
        uint clusters = frame.objects.at[slot].mesh.header.cluster_count;
        if (clusters == 0u || clusters > MOST_CLUSTERS_IN_SILHOUETTE) continue;
        uint first = reserve_clusters(lists.work, clusters);
        if (first + clusters > MOST_CLUSTERS_IN_SILHOUETTES) return;
        uint rank = is_selected ? SILHOUETTE_SELECTED : 0u;
        for (uint i = 0u; i < clusters; i++) lists.clusters.at[first + i] = uvec4(slot, i, rank, 0u);
    }
}
