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
    uint tile_dispatch[3];
    uint tile_count;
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

// Large elements are drawn in blocks of 8x8 pixels, and huge ones in tiles of 32x32. Both are squares on the depth
// pyramid's grid, at these levels.
const int BLOCK_LEVEL = 3, BLOCK_SIZE = 8;
const int TILE_LEVEL = 5, BLOCKS_ACROSS_TILE = 4;
const uint BLOCKS_PER_TILE = 16u;
// An element whose box has more blocks is huge.
const uint MOST_BLOCKS = 16u;

ivec2 size_in_squares(ivec4 pixels, int level) {
    return (pixels.zw >> level) - (pixels.xy >> level) + 1;
}

uint count_squares(ivec4 pixels, int level) {
    ivec2 size = size_in_squares(pixels, level);
    return uint(size.x * size.y);
}

ivec2 block_in_tile(uint number) {
    return ivec2(number % uint(BLOCKS_ACROSS_TILE), number / uint(BLOCKS_ACROSS_TILE));
}

ivec2 pixel_in_block(uint number) {
    return ivec2(number % uint(BLOCK_SIZE), number / uint(BLOCK_SIZE));
}

// A square of an element in one word: the element, a flag, and the square's column and row, 12 bits each.
const uint IS_TILE = 1u << 7;

uint pack_square(uint element, ivec2 square) {
    return element | uint(square.x) << 8 | uint(square.y) << 20;
}

uint element_of(uint word) {
    return word % CLUSTER_SIZE;
}

ivec2 square_of(uint word) {
    return ivec2(word >> 8 & 0xfffu, word >> 20);
}

void count(uint counter) {
    if (COUNTERS) atomicAdd(frame.counters.at[counter], 1u);
}

#endif
