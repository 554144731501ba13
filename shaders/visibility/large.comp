// Rasterises large elements in compute. Each thread sets one element up. The workgroup then goes through its share
// of their 8x8 blocks: first a block to each thread, to drop the empty and hidden ones, then a pixel to each thread.
#version 460
#include "visibility/fragment.glsl"
#include "visibility/pyramid.glsl"
#include "visibility/set_up.glsl"

layout(local_size_x = 64) in;

// An element whose box has up to this many pixels is drawn by its own thread.
const int MOST_OWN_PIXELS = 9;

shared Footprint footprints[CLUSTER_SIZE];
// How many blocks each element has, and how many it and all before it have.
shared uint block_counts[CLUSTER_SIZE], block_ends[CLUSTER_SIZE];
// The blocks that may be covered: the element, and above it the block's column and row, 12 bits to an axis.
shared uint blocks[64];
shared uint block_count;



// Returns how many blocks are left for the workgroup to draw.
uint set_up(uvec4 cluster, uint element, bool is_first_share) {
    Footprint footprint;
    if (!set_up_footprint(load_posed_cluster(cluster.x, cluster.y), element, raster.area, footprint)) return 0u;
    if (is_first_share) count(COUNT_LARGE_IN_COMPUTE);
    ivec2 size = footprint.pixels.zw - footprint.pixels.xy + 1;
    if (size.x * size.y > MOST_OWN_PIXELS) {
        footprints[element] = footprint;
        ivec2 blocks = size_in_blocks(footprint.pixels);
        return uint(blocks.x * blocks.y);
    }
    for (int i = 0; i < size.x * size.y && is_first_share; i++) {
        draw_pixel(footprint, footprint.pixels.xy + ivec2(i % size.x, i / size.x), cluster.z + element);
    }
    return 0u;
}

// A depth that the footprint is nowhere in front of, within a block.
uint nearest_depth(Footprint footprint, ivec2 first_pixel) {
    // Rounding keeps a plane monotonic, so it is nearest at a corner.
    ivec2 corner = first_pixel + ivec2(greaterThan(footprint.nearness.slopes.xy, vec2(0.0))) * (BLOCK_SIZE - 1);
    float at_corner = nearness_at(footprint.nearness, vec3(pixel_centre(corner) - image_middle(), 1.0));
    float nearness = has(footprint.flags, BY_EDGES) ? footprint.nearness.range.y : at_corner;
    return depth_of(ORTHOGRAPHIC ? min(nearness, 0.0) : nearness);
}

// Lists a block, counted through all the elements, unless it is hidden or lies outside an edge of its element.
void test_block(uint number) {
    uint element = 0u;
    for (uint step = CLUSTER_SIZE / 2u; step > 0u; step /= 2u) {
        if (block_ends[element + step - 1u] <= number) element += step;
    }
    ivec4 pixels = footprints[element].pixels;
    uint within = number - (block_ends[element] - block_counts[element]);
    uint columns = uint(size_in_blocks(pixels).x);
    ivec2 block = (pixels.xy >> BLOCK_LEVEL) + ivec2(within % columns, within / columns);
    for (int i = 0; i < 3; i++) {
        ivec4 edge = footprints[element].edges[i];
        ivec2 innermost = block * BLOCK_SIZE + ivec2(greaterThan(edge.xy, ivec2(0))) * (BLOCK_SIZE - 1);
        if (wide_dot(edge.xy, pixel_centre(innermost) - edge.zw).high < 0) return;
    }
    if (dynamic(raster.has_pyramid) != 0u) {
        uint farthest_shown = frame.pyramid.at[pyramid_index(BLOCK_LEVEL, block)];
        if (farthest_shown > nearest_depth(footprints[element], block * BLOCK_SIZE)) return;
    }
    blocks[atomicAdd(block_count, 1u)] = element | uint(block.x) << 8 | uint(block.y) << 20;
}

void draw_entry(uvec4 entry) {
    uint thread = gl_LocalInvocationID.x;
    uvec4 cluster = raster.lists.clusters.at[entry.x];
    uint share = entry.w & 0xffffu, shares = entry.w >> 16;
    current_view = cluster.w;
    bool is_large = has(thread < 32u ? entry.y : entry.z, 1u << (thread % 32u));
    block_counts[thread] = is_large ? set_up(cluster, thread, share == 0u) : 0u;
    barrier();
    uint end = 0u;
    for (uint i = 0u; i <= thread; i++) end += block_counts[i];
    block_ends[thread] = end;
    barrier();

    uint total = block_ends[CLUSTER_SIZE - 1u];
    for (uint first = share; first < total; first += 64u * shares) {
        if (thread == 0u) block_count = 0u;
        barrier();
        if (first + thread * shares < total) test_block(first + thread * shares);
        barrier();
        for (uint i = 0u; i < block_count; i++) {
            uint element = blocks[i] & 0xffu;
            ivec4 pixels = footprints[element].pixels;
            ivec2 block = ivec2(blocks[i] >> 8 & 0xfffu, blocks[i] >> 20);
            ivec2 pixel = block * BLOCK_SIZE + ivec2(thread % 8u, thread / 8u);
            bool is_in_box = all(greaterThanEqual(pixel, pixels.xy)) && all(lessThanEqual(pixel, pixels.zw));
            if (is_in_box) draw_pixel(footprints[element], pixel, cluster.z + element);
        }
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
