// Rasterises large elements in compute. Each thread sets one element up. The workgroup then goes through its share
// of their 8x8 blocks: first a block to each thread, to drop the empty and hidden ones, then a pixel to each thread.
// A huge element is tested a tile at a time instead, and the tiles that pass are left to tiles.comp.
#version 460
#include "visibility/fragment.glsl"
#include "visibility/set_up.glsl"
#include "visibility/squares.glsl"

layout(local_size_x = 64) in;

// An element whose box has up to this many pixels is drawn by its own thread.
const int MOST_OWN_PIXELS = 9;

shared Footprint footprints[CLUSTER_SIZE];
// How many squares each element has, and how many it and all before it have. A square is a block, or a tile.
shared uint square_counts[CLUSTER_SIZE], square_ends[CLUSTER_SIZE];
// The squares that this workgroup is to draw.
shared uint squares[64];
shared uint square_count;

int level_for(ivec4 pixels) {
    return count_squares(pixels, BLOCK_LEVEL) > MOST_BLOCKS ? TILE_LEVEL : BLOCK_LEVEL;
}

// Returns how many squares are left for the workgroup to test.
uint set_up(uvec4 cluster, uint element, bool is_first_share) {
    Footprint footprint;
    if (!set_up_footprint(load_posed_cluster(cluster.x, cluster.y), element, raster.area, footprint)) return 0u;
    if (is_first_share) count(COUNT_LARGE_IN_COMPUTE);
    ivec2 size = footprint.pixels.zw - footprint.pixels.xy + 1;
    if (size.x * size.y > MOST_OWN_PIXELS) {
        footprints[element] = footprint;
        return count_squares(footprint.pixels, level_for(footprint.pixels));
    }
    for (int i = 0; i < size.x * size.y && is_first_share; i++) {
        draw_pixel(footprint, footprint.pixels.xy + ivec2(i % size.x, i / size.x), cluster.z + element);
    }
    return 0u;
}

// False if the list is full.
bool list_tile(uint cluster_entry, uint tile) {
    Work work = raster.lists.work;
    uint place = atomicAdd(work.tile_count, 1u);
    if (place >= raster.tile_capacity) {
        // Keeps the count from wrapping around.
        atomicMin(work.tile_count, raster.tile_capacity);
        count(COUNT_TILES_UNLISTED);
        return false;
    }
    raster.tiles.at[place] = uvec2(cluster_entry, tile);
    if (place < 65535u) atomicMax(work.tile_dispatch[0], place + 1u);
    if (place == 0u) {
        work.tile_dispatch[1] = 1u;
        work.tile_dispatch[2] = 1u;
    }
    return true;
}

// Lists a square, counted through all the elements, if it may show.
void test_square(uint cluster_entry, uint number) {
    uint element = 0u;
    for (uint step = CLUSTER_SIZE / 2u; step > 0u; step /= 2u) {
        if (square_ends[element + step - 1u] <= number) element += step;
    }
    ivec4 pixels = footprints[element].pixels;
    int level = level_for(pixels);
    uint within = number - (square_ends[element] - square_counts[element]);
    uint columns = uint(size_in_squares(pixels, level).x);
    ivec2 square = (pixels.xy >> level) + ivec2(within % columns, within / columns);
    if (!may_show(footprints[element], level, square)) return;
    uint word = pack_square(element, square);
    if (level == TILE_LEVEL && list_tile(cluster_entry, word)) return;
    squares[atomicAdd(square_count, 1u)] = word | (level == TILE_LEVEL ? IS_TILE : 0u);
}

void draw_square(uint word, uint first_rank) {
    uint element = element_of(word);
    bool is_tile = has(word, IS_TILE);
    ivec2 first_block = square_of(word) * (is_tile ? BLOCKS_ACROSS_TILE : 1);
    for (uint number = 0u; number < (is_tile ? BLOCKS_PER_TILE : 1u); number++) {
        ivec2 pixel = (first_block + block_in_tile(number)) * BLOCK_SIZE + pixel_in_block(gl_LocalInvocationID.x);
        if (is_within(pixel, footprints[element].pixels)) draw_pixel(footprints[element], pixel, first_rank + element);
    }
}

void draw_entry(uvec4 entry) {
    uint thread = gl_LocalInvocationID.x;
    uvec4 cluster = raster.lists.clusters.at[entry.x];
    uint share = entry.w & 0xffffu, shares = entry.w >> 16;
    current_view = cluster.w;
    bool is_large = has(thread < 32u ? entry.y : entry.z, 1u << (thread % 32u));
    square_counts[thread] = is_large ? set_up(cluster, thread, share == 0u) : 0u;
    barrier();
    uint end = 0u;
    for (uint i = 0u; i <= thread; i++) end += square_counts[i];
    square_ends[thread] = end;
    barrier();

    uint total = square_ends[CLUSTER_SIZE - 1u];
    for (uint first = share; first < total; first += 64u * shares) {
        if (thread == 0u) square_count = 0u;
        barrier();
        if (first + thread * shares < total) test_square(entry.x, first + thread * shares);
        barrier();
        for (uint i = 0u; i < square_count; i++) draw_square(squares[i], cluster.z);
        barrier();
    }
}

void main() {
    uint total = raster.lists.work.large_count;
    for (uint i = gl_WorkGroupID.x; i < total; i += gl_NumWorkGroups.x) {
        draw_entry(raster.lists.large.at[i]);
        barrier();
    }
}
