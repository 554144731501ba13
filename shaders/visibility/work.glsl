// The lists that pass between the rasteriser's steps, and the indirect commands that go through them.
#ifndef WORK_GLSL
#define WORK_GLSL
#include "abi/frame.glsl"

// The most entries that one workgroup of small.comp takes.
const uint CLUSTERS_PER_WORKGROUP = 32u;

// It starts as zeros.
layout(buffer_reference, std430, buffer_reference_align = 16) buffer Work {
    uint small_dispatch[3];
    uint cluster_count;
    uint large_dispatch[3];
    uint large_count;
    uint large_draw[4];
    uint spare_entries_taken;
    uint unused[3];
};

struct Lists {
    Work work;
    // Cluster instances to draw: the slot, the cluster within its mesh, the rank of its first element, and the view.
    WritableRows clusters;
    // What small.comp left of them: the place in `clusters`, then two words with a bit for each element, then which
    // share of their pixels this entry draws, and above bit 16 how many shares there are.
    WritableRows large;
};

// Takes places in the list of clusters, and returns the first.
uint reserve_clusters(Work work, uint count) {
    uint first = atomicAdd(work.cluster_count, count);
    // A short list gets a workgroup for each cluster, to keep the whole GPU busy.
    uint end = first + count;
    uint workgroups = max(min(end, 16384u), (end + CLUSTERS_PER_WORKGROUP - 1u) / CLUSTERS_PER_WORKGROUP);
    atomicMax(work.small_dispatch[0], min(workgroups, 65535u));
    if (first == 0u) {
        work.small_dispatch[1] = 1u;
        work.small_dispatch[2] = 1u;
    }
    return first;
}

// Large elements are drawn in blocks of 8x8 pixels, on the grid of the depth pyramid's level 3.
const int BLOCK_LEVEL = 3, BLOCK_SIZE = 8;

ivec2 size_in_blocks(ivec4 pixels) {
    return (pixels.zw >> BLOCK_LEVEL) - (pixels.xy >> BLOCK_LEVEL) + 1;
}

void count(uint counter) {
    if (COUNTERS) atomicAdd(frame.counters.at[counter], 1u);
}

#endif
