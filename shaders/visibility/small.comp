// Rasterises the listed clusters. A workgroup projects a cluster's vertices once, then gives each element a thread.
// Points and small plain triangles are drawn here. Whatever else may cover a pixel is listed as large.
#version 460
#include "visibility/keys.glsl"
#include "gpu_scene/bounds.glsl"
#include "visibility/rule.glsl"

layout(local_size_x = CLUSTER_SIZE) in;

// One thread draws a triangle whose box has up to this many pixels.
const int MOST_SMALL_PIXELS = 32;
// Below this many subpixels a side, a triangle's edge functions fit 32 bits.
const int NARROW_LIMIT = 1 << 14;
// large.comp only tests a huge element's tiles, 64 at a time. So this many of its blocks cost as much as drawing one.
const uint HUGE_BLOCKS_PER_BLOCK = 256u;
// A triangle that does not snap has no box yet. Most are turned away or off screen, so they count as this many blocks.
const uint UNSNAPPED_BLOCKS = 8u;
// A block whose pixels must look up their alpha costs as much as this many plain ones.
const uint ALPHA_WEIGHT = 6u;
// A fair share for one workgroup of large.comp. Each sets its elements up again, so small shares waste time.
const uint BLOCKS_PER_SHARE = 48u;

// A cluster instance, set up by one thread for the whole workgroup.
struct Prepared {
    vec4 screen_rows[3];
    Motion motion;
    Words data;
    uint flags;
    uint counts;
    uint shape_count;
    uint first_rank;
    uint view;
    int culled_sign;
};

// Beside the cluster's flags: the cluster needs more than this shader can do, so all of it counts as large.
const uint ALL_LARGE = 1u << 31;

shared Prepared prepared[CLUSTERS_PER_WORKGROUP];
// For each cluster, a bit for each large element, and about how many blocks of pixels those cost.
shared uint large_elements[2u * CLUSTERS_PER_WORKGROUP];
shared uint large_blocks[CLUSTERS_PER_WORKGROUP];
shared ivec2 vertex_at[3u * CLUSTER_SIZE];
shared float vertex_nearness[3u * CLUSTER_SIZE];

Prepared prepare(uvec4 entry) {
    current_view = entry.w;
    Instance instance = load_instance(entry.x);
    Cluster cluster = load_cluster(instance, entry.y);
    mat3x4 rows = transpose(screen_from_local(instance));
    bool all_large = has(cluster.flags, CLUSTER_LINES | CLUSTER_CUTOUT | CLUSTER_TRANSPARENT);
    all_large = all_large || ((TO_SILHOUETTES || TO_COUNTS) && is_points(cluster.flags));
    all_large = all_large || (SECTIONS && cut_by_sections(instance, posed_box(cluster, instance.motion)).y);
    return Prepared(vec4[](rows[0], rows[1], rows[2]), instance.motion, cluster.data,
                    cluster.flags | (all_large ? ALL_LARGE : 0u), cluster.counts, cluster.shape_count, entry.z, entry.w,
                    culled_sign(instance, cluster.flags));
}

Cluster cluster_of(uint turn) {
    return Cluster(vec3(0.0), prepared[turn].flags, vec3(0.0), NONE, prepared[turn].data, prepared[turn].counts,
                   prepared[turn].shape_count);
}

void project_vertex(uint turn, Cluster cluster, uint number) {
    vec3 local = local_position(cluster, prepared[turn].motion, number);
    mat3x4 rows = mat3x4(prepared[turn].screen_rows[0], prepared[turn].screen_rows[1], prepared[turn].screen_rows[2]);
    ScreenVertex snapped = snap(transform_point(transpose(rows), local));
    vertex_at[number] = snapped.at;
    vertex_nearness[number] = snapped.nearness;
}

void leave_as_large(uint turn, uint element, uint blocks) {
    atomicOr(large_elements[2u * turn + element / 32u], 1u << (element % 32u));
    atomicAdd(large_blocks[turn], blocks);
}

// A point takes one atomic, whatever its size. points.comp then widens all points at once.
void draw_point(ivec2 at, float nearness, uint rank) {
    uint depth = depth_of(nearness);
    uint index = point_index((at + point_reach()) >> 8);
    // Many points fall on each pixel, so reading first spares most atomics.
    if (depth == 0u || Words(frame.point_keys).at[2u * index + 1u] > depth) return;
    keep_greatest(frame.point_keys, index, depth, rank);
}

int narrow_dot(ivec2 a, ivec2 b) {
    return a.x * b.x + a.y * b.y;
}

// The pixel after this one in a box, row by row.
ivec2 next_pixel(ivec2 pixel, ivec4 pixels) {
    return pixel.x < pixels.z ? ivec2(pixel.x + 1, pixel.y) : ivec2(pixels.x, pixel.y + 1);
}

// The rule in 32-bit integers, which gives a narrow triangle the same values as the wide form.
void draw_triangle(uint turn, uint element, uvec3 corners, ivec2 a, ivec2 b, ivec2 c, int doubled_area, ivec4 pixels) {
    int orientation = doubled_area < 0 ? -1 : 1;
    ivec2 bc = edge_normal(b, c) * orientation;
    ivec2 ca = edge_normal(c, a) * orientation;
    ivec2 ab = edge_normal(a, b) * orientation;
    ivec3 least = 1 - ivec3(owns_centres(bc), owns_centres(ca), owns_centres(ab));
    ivec3 along_x = ivec3(bc.x, ca.x, ab.x) * int(SUBPIXELS), along_y = ivec3(bc.y, ca.y, ab.y) * int(SUBPIXELS);
    // The values at pixel (0, 0) may wrap around, but those within the box come out right.
    ivec2 origin = pixel_centre(ivec2(0));
    ivec3 at_origin = ivec3(narrow_dot(bc, origin - b), narrow_dot(ca, origin - c), narrow_dot(ab, origin - a));

    // Most small triangles cover nothing, so the depth is set up only once a pixel is found.
    ivec2 pixel = pixels.xy;
    while (any(lessThan(at_origin + along_x * pixel.x + along_y * pixel.y, least))) {
        pixel = next_pixel(pixel, pixels);
        if (pixel.y > pixels.w) return;
    }
    vec3 nearness = vec3(vertex_nearness[corners.x], vertex_nearness[corners.y], vertex_nearness[corners.z]);
    NearnessPlane plane = triangle_nearness(nearness, float(abs(doubled_area)));
    uint rank = prepared[turn].first_rank + element;
    for (; pixel.y <= pixels.w; pixel = next_pixel(pixel, pixels)) {
        ivec3 values = at_origin + along_x * pixel.x + along_y * pixel.y;
        if (any(lessThan(values, least))) continue;
        uint depth = depth_of(nearness_at(plane, vec3(values)));
        if (!ORTHOGRAPHIC || depth != 0u) keep_fragment(pixel, depth, rank);
    }
}

void draw_element(uint turn, Cluster cluster, uint element, uvec3 corners) {
    ivec2 a = vertex_at[corners.x], b = vertex_at[corners.y], c = vertex_at[corners.z];
    ivec2 low = min(min(a, b), c), high = max(max(a, b), c);
    if (high.x == UNSNAPPED) {
        if (!is_points(cluster.flags)) leave_as_large(turn, element, UNSNAPPED_BLOCKS);
        return;
    }
    // This reach finds just the pixels of a point, and holds those of a line.
    int half_width = is_points(cluster.flags) ? point_reach() : int(SUBPIXELS);
    ivec2 reach = is_triangles(cluster.flags) ? ivec2(0) : half_width + ivec2(127, 128);
    ivec4 pixels = pixels_between(low - reach.x, high + reach.y, raster.area);
    if (is_empty(pixels)) return;

    bool is_narrow = max(high.x - low.x, high.y - low.y) < NARROW_LIMIT;
    int doubled_area = narrow_dot(edge_normal(a, b), c - a);
    bool faces_away = doubled_area == 0 || sign(doubled_area) == prepared[turn].culled_sign;
    if (is_triangles(cluster.flags) && is_narrow && faces_away) return;
    ivec2 size = pixels.zw - pixels.xy + 1;
    bool is_small = is_points(cluster.flags) || (is_narrow && size.x * size.y <= MOST_SMALL_PIXELS);
    if (has(cluster.flags, ALL_LARGE) || !is_small) {
        uint blocks = count_squares(pixels, BLOCK_LEVEL);
        uint weight = has(cluster.flags, CLUSTER_CUTOUT | CLUSTER_TRANSPARENT) ? ALPHA_WEIGHT : 1u;
        leave_as_large(turn, element, blocks > MOST_BLOCKS ? 1u + blocks / HUGE_BLOCKS_PER_BLOCK : blocks * weight);
        return;
    }
    count(COUNT_SMALL_ELEMENTS);
    if (is_points(cluster.flags)) {
        draw_point(a, vertex_nearness[corners.x], prepared[turn].first_rank + element);
    } else {
        draw_triangle(turn, element, corners, a, b, c, doubled_area, pixels);
    }
}

// The list has a place for every cluster, and some to spare for further shares. As those run out, shares grow.
uint take_shares(Work work, uint blocks) {
    uint taken = work.spare_entries_taken;
    uint shares = min(blocks / BLOCKS_PER_SHARE, raster.most_shares);
    if (taken > SPARE_LARGE_ENTRIES / 2u) shares /= 16u;
    if (shares <= 1u || taken > SPARE_LARGE_ENTRIES) return 1u;
    return atomicAdd(work.spare_entries_taken, shares) + shares <= SPARE_LARGE_ENTRIES ? shares : 1u;
}

void list_large(uint entry, uvec2 elements, uint blocks) {
    Work work = raster.lists.work;
    uint shares = take_shares(work, blocks);
    uint first = atomicAdd(work.large_count, shares);
    for (uint share = 0u; share < shares; share++) {
        raster.lists.large.at[first + share] = uvec4(entry, elements, share | shares << 16);
    }
    atomicMax(work.large_dispatch[0], min(first + shares, 65535u));
    atomicMax(work.large_draw[1], first + shares);
    if (first == 0u) {
        work.large_dispatch[1] = 1u;
        work.large_dispatch[2] = 1u;
        work.large_draw[0] = 6u * CLUSTER_SIZE;
    }
}

void main() {
    uint thread = gl_LocalInvocationID.x;
    uint total = raster.lists.work.cluster_count;
    uint each = (total + gl_NumWorkGroups.x - 1u) / gl_NumWorkGroups.x;
    uint first = min(gl_WorkGroupID.x * each, total);
    uint turns = total > raster.capacity ? 0u : min(each, total - first);
    if (thread < turns) {
        prepared[thread] = prepare(raster.lists.clusters.at[first + thread]);
        large_elements[2u * thread] = 0u;
        large_elements[2u * thread + 1u] = 0u;
        large_blocks[thread] = 0u;
    }
    barrier();

    for (uint turn = 0u; turn < turns; turn++) {
        current_view = prepared[turn].view;
        Cluster cluster = cluster_of(turn);
        // Loaded early, so that they arrive while the vertices are projected.
        uvec3 corners = corners_of(cluster, min(thread, element_count(cluster) - 1u));
        for (uint number = thread; number < vertex_count(cluster); number += CLUSTER_SIZE) {
            project_vertex(turn, cluster, number);
        }
        barrier();
        if (thread < element_count(cluster)) draw_element(turn, cluster, thread, corners);
        barrier();
    }

    if (thread < turns && large_blocks[thread] != 0u) {
        uvec2 elements = uvec2(large_elements[2u * thread], large_elements[2u * thread + 1u]);
        list_large(first + thread, elements, large_blocks[thread]);
    }
}
