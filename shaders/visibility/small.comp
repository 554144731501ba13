// Rasterises the listed clusters. A workgroup projects a cluster's vertices once, then gives each element a thread.
// Points and small plain triangles are drawn here. Whatever else may cover a pixel is listed as large.
#version 460
#include "visibility/keys.glsl"
#include "gpu_scene/bounds.glsl"
#include "visibility/rule.glsl"

layout(local_size_x = 64) in;

// One thread draws a triangle whose box has up to this many pixels.
const int MOST_SMALL_PIXELS = 32;
// Below this many subpixels a side, a triangle's edge functions fit 32 bits.
const int NARROW_LIMIT = 1 << 14;
// How many 8x8 blocks of pixels make a fair share for one workgroup of large.comp.
const uint BLOCKS_PER_SHARE = 32u;

// A cluster instance, set up by one thread for the whole workgroup.
struct Prepared {
    vec4 screen_rows[3];
    Motion motion;
    uint flags;
    uint primitive;
    uint positions;
    uint elements;
    uint counts;
    uint first_rank;
    uint view;
    int culled_sign;
};

// Beside the primitive's flags: the cluster needs more than this shader can do, so all of it counts as large.
const uint ALL_LARGE = 1u << 31;

shared Prepared prepared[CLUSTERS_PER_WORKGROUP];
// For each cluster, a bit for each large element, and about how many blocks of pixels those span.
shared uint large_elements[2u * CLUSTERS_PER_WORKGROUP];
shared uint large_blocks[CLUSTERS_PER_WORKGROUP];
shared int vertex_x[3u * CLUSTER_SIZE], vertex_y[3u * CLUSTER_SIZE];
shared float vertex_nearness[3u * CLUSTER_SIZE];

Prepared prepare(uvec4 entry) {
    current_view = entry.w;
    Instance instance = load_instance(entry.x);
    Cluster cluster = frame.clusters.at[instance.first_cluster + entry.y];
    mat3x4 rows = transpose(screen_from_local(instance));
    bool all_large = has(cluster.flags, PRIMITIVE_LINES | PRIMITIVE_CUTOUT | PRIMITIVE_TRANSPARENT);
    all_large = all_large || (TO_SILHOUETTES && is_points(cluster.flags));
    all_large = all_large || (SECTIONS && cut_by_sections(instance, posed_box(cluster, instance.motion)).y);
    return Prepared(vec4[](rows[0], rows[1], rows[2]), instance.motion, cluster.flags | (all_large ? ALL_LARGE : 0u),
                    cluster.primitive, cluster.positions, cluster.elements, cluster.counts, entry.z, entry.w,
                    culled_sign(instance, cluster.flags));
}

Cluster cluster_of(uint turn) {
    return Cluster(vec3(0.0), prepared[turn].flags, vec3(0.0), NONE, prepared[turn].primitive, prepared[turn].positions,
                   prepared[turn].elements, prepared[turn].counts);
}

void project_vertex(uint turn, Cluster cluster, uint number) {
    uint vertex = frame.elements.at[cluster.elements + number];
    Primitive primitive = frame.primitives.at[cluster.primitive];
    vec3 local = local_position(cluster, primitive, prepared[turn].motion, vertex);
    mat3x4 rows = mat3x4(prepared[turn].screen_rows[0], prepared[turn].screen_rows[1], prepared[turn].screen_rows[2]);
    ScreenVertex snapped = snap(transform_point(transpose(rows), local));
    vertex_x[number] = snapped.at.x;
    vertex_y[number] = snapped.at.y;
    vertex_nearness[number] = snapped.nearness;
}

void leave_as_large(uint turn, uint element, ivec4 pixels) {
    ivec2 blocks = (pixels.zw - pixels.xy) / 8 + 1;
    atomicOr(large_elements[2u * turn + element / 32u], 1u << (element % 32u));
    atomicAdd(large_blocks[turn], uint(blocks.x * blocks.y));
}

// A point takes one atomic, at the pixel that it lies in. points.comp then widens all points at once.
void draw_point(ivec2 at, float nearness, uint rank) {
    ivec2 pixel = (at >> 8) + 1;
    uint depth = depth_of(nearness);
    uint index = uint((int(VIEW) * (frame.size.y + 2) + pixel.y) * (frame.size.x + 2) + pixel.x);
    if (depth != 0u && Words(frame.point_keys).at[2u * index + 1u] <= depth) keep_greatest(frame.point_keys, index, depth, rank);
}

int narrow_dot(ivec2 a, ivec2 b) {
    return a.x * b.x + a.y * b.y;
}

// The rule in 32-bit integers, which gives a narrow triangle the same values as the wide form.
void draw_triangle(ivec2 a, ivec2 b, ivec2 c, vec3 nearness, int doubled_area, ivec4 pixels, uint rank) {
    int orientation = sign(doubled_area);
    ivec2 bc = edge_normal(b, c) * orientation, ca = edge_normal(c, a) * orientation, ab = edge_normal(a, b) * orientation;
    ivec3 least = 1 - ivec3(owns_centres(bc), owns_centres(ca), owns_centres(ab));
    NearnessPlane plane = triangle_nearness(nearness, float(abs(doubled_area)));
    for (ivec2 pixel = pixels.xy; pixel.y <= pixels.w;) {
        ivec2 centre = pixel_centre(pixel);
        ivec3 values = ivec3(narrow_dot(bc, centre - b), narrow_dot(ca, centre - c), narrow_dot(ab, centre - a));
        if (all(greaterThanEqual(values, least))) {
            uint depth = depth_of(nearness_at(plane, vec3(values)));
            if (!ORTHOGRAPHIC || depth != 0u) keep_fragment(pixel, depth, rank);
        }
        pixel = pixel.x < pixels.z ? ivec2(pixel.x + 1, pixel.y) : ivec2(pixels.x, pixel.y + 1);
    }
}

void draw_element(uint turn, Cluster cluster, uint element, uvec3 corners) {
    ivec2 a = ivec2(vertex_x[corners.x], vertex_y[corners.x]);
    ivec2 b = ivec2(vertex_x[corners.y], vertex_y[corners.y]);
    ivec2 c = ivec2(vertex_x[corners.z], vertex_y[corners.z]);
    ivec2 low = min(min(a, b), c), high = max(max(a, b), c);
    if (high.x == UNSNAPPED) {
        if (!is_points(cluster.flags)) leave_as_large(turn, element, raster.area);
        return;
    }
    // A point's pixels are those around the one that it lies in. This reach finds the same, and holds a line's.
    ivec2 reach = is_triangles(cluster.flags) ? ivec2(0) : ivec2(383, 384);
    ivec4 pixels = pixels_between(low - reach.x, high + reach.y, raster.area);
    if (is_empty(pixels)) return;

    bool is_narrow = max(high.x - low.x, high.y - low.y) < NARROW_LIMIT;
    int doubled_area = narrow_dot(edge_normal(a, b), c - a);
    if (is_triangles(cluster.flags) && is_narrow && (doubled_area == 0 || sign(doubled_area) == prepared[turn].culled_sign)) return;
    ivec2 size = pixels.zw - pixels.xy + 1;
    if (has(cluster.flags, ALL_LARGE) || !is_narrow || size.x * size.y > MOST_SMALL_PIXELS) {
        leave_as_large(turn, element, pixels);
        return;
    }
    count(COUNT_SMALL_ELEMENTS);
    uint rank = prepared[turn].first_rank + element;
    vec3 nearness = vec3(vertex_nearness[corners.x], vertex_nearness[corners.y], vertex_nearness[corners.z]);
    if (is_points(cluster.flags)) draw_point(a, nearness.x, rank); else draw_triangle(a, b, c, nearness, doubled_area, pixels, rank);
}

// The list has a place for every cluster, and some to spare. While those last, many pixels are split into shares.
void list_large(uint entry, uvec2 elements, uint blocks) {
    Work work = raster.lists.work;
    uint shares = clamp(blocks / BLOCKS_PER_SHARE, 1u, raster.most_shares);
    if (shares > 1u && (work.spare_entries_taken > SPARE_LARGE_ENTRIES || atomicAdd(work.spare_entries_taken, shares) + shares > SPARE_LARGE_ENTRIES)) {
        shares = 1u;
    }
    uint first = atomicAdd(work.large_count, shares);
    for (uint share = 0u; share < shares; share++) raster.lists.large.at[first + share] = uvec4(entry, elements, share | shares << 16);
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
        bool has_element = thread < element_count(cluster);
        // Loaded early, so that it arrives while the vertices are projected.
        uvec3 corners = has_element ? corners_in_cluster(cluster, thread) : uvec3(0u);
        for (uint number = thread; number < vertex_count(cluster); number += CLUSTER_SIZE) project_vertex(turn, cluster, number);
        barrier();
        if (has_element) draw_element(turn, cluster, thread, corners);
        barrier();
    }

    if (thread < turns && large_blocks[thread] != 0u) {
        list_large(first + thread, uvec2(large_elements[2u * thread], large_elements[2u * thread + 1u]), large_blocks[thread]);
    }
}
