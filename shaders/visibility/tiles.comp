// Rasterises the tiles of huge elements that large.comp has listed. Each gets a workgroup, so that one triangle that
// fills the screen keeps the whole GPU busy.
#version 460
#include "visibility/fragment.glsl"
#include "visibility/set_up.glsl"
#include "visibility/squares.glsl"

layout(local_size_x = 128) in;

shared Footprint shared_footprint;
// A bit for each block of the tile that may be covered.
shared uint kept_blocks;

void draw_tile(uvec2 entry) {
    uint thread = gl_LocalInvocationID.x;
    uvec4 cluster = raster.lists.clusters.at[entry.x];
    uint element = element_of(entry.y);
    ivec2 first_block = square_of(entry.y) * BLOCKS_ACROSS_TILE;
    current_view = cluster.w;
    if (thread == 0u) {
        Footprint own;
        set_up_footprint(load_posed_cluster(cluster.x, cluster.y), element, raster.area, own);
        shared_footprint = own;
        kept_blocks = 0u;
        count(COUNT_TILES_LISTED);
    }
    barrier();

    Footprint footprint = shared_footprint;
    if (thread < BLOCKS_PER_TILE) {
        ivec2 block = first_block + block_in_tile(thread);
        bool is_kept = is_within(block, footprint.pixels >> BLOCK_LEVEL) && may_show(footprint, BLOCK_LEVEL, block);
        if (is_kept) atomicOr(kept_blocks, 1u << thread);
    }
    barrier();

    uint kept = kept_blocks;
    for (uint number = thread / 64u; number < BLOCKS_PER_TILE; number += gl_WorkGroupSize.x / 64u) {
        ivec2 pixel = (first_block + block_in_tile(number)) * BLOCK_SIZE + pixel_in_block(thread % 64u);
        bool is_wanted = has(kept, 1u << number) && is_within(pixel, footprint.pixels);
        if (is_wanted) draw_pixel(footprint, pixel, cluster.z + element);
    }
}

void main() {
    uint total = min(raster.lists.work.tile_count, raster.tile_capacity);
    for (uint i = gl_WorkGroupID.x; i < total; i += gl_NumWorkGroups.x) {
        draw_tile(raster.tiles.at[i]);
        barrier();
    }
}
