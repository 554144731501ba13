// Lists the cluster instances that may show. A thread tests one group instance, and if that passes, its clusters.
// In a small scene, several threads take each group and share out its clusters, which shortens the wait.
#version 460
#include "gpu_scene/bounds.glsl"
#include "gpu_scene/draw_list.glsl"
#include "visibility/pyramid.glsl"
#include "visibility/rule.glsl"
#include "visibility/work.glsl"

layout(local_size_x = 64) in;

layout(push_constant) uniform CullConstants {
    ivec4 area; // The first and last pixels to draw.
    Lists lists;
    DrawList list;
    Words history; // For each group instance, the number of the last frame in which it showed.
    uint last_frame;
    uint threads_per_group;
    uint first_group_instance;
    uint group_instance_count;
    uint tests;
    // Only the groups whose longer side on screen has at least the first, and fewer than the second, pixels.
    uint least_size;
    uint size_limit;
};

// The reasons to cull, in the order of their counters.
const uint OUTSIDE = 0u, BETWEEN_PIXELS = 1u, OCCLUDED = 2u, CUT = 3u, KEPT = 4u;

bool applies(uint test) {
    return has(dynamic(tests), test);
}

// The tests that need no depths. Gives the pixels that the box may cover, and a depth that it is nowhere in front of.
uint test_bounds(Instance instance, mat4x3 matrix, Cluster bounds, out ivec4 pixels, out uint depth) {
    pixels = area;
    depth = NONE;
    if (!applies(CULL_BY_BOUNDS)) return KEPT;
    Box box = posed_box(bounds, instance.motion);
    ScreenBox projected;
    if (!project_box(matrix, box, bounds.flags, vec2(area.xy) + 0.5, vec2(area.zw) + 0.5, projected)) return OUTSIDE;
    pixels = ivec4(max(ceil(projected.low - 0.5), vec2(area.xy)), min(floor(projected.high - 0.5), vec2(area.zw)));
    if (is_empty(pixels)) return BETWEEN_PIXELS;
    if (cut_by_sections(instance, box).x) return CUT;
    float nearest = projected.nearest * (1.0 - ROUNDING);
    if (ORTHOGRAPHIC || nearest > 1e-30) depth = depth_of(ORTHOGRAPHIC ? -nearest : 1.0 / nearest);
    return KEPT;
}

uint test_depth(ivec4 pixels, uint depth) {
    return applies(CULL_BY_DEPTH) && depth != NONE && is_occluded(pixels, depth) ? OCCLUDED : KEPT;
}

// Whether all of a cluster or a group is drawn elsewhere: by the pass for the other kind, or by the CPU.
bool is_drawn_elsewhere(uint slot, Cluster bounds) {
    if (!applies(CULL_OPAQUE | CULL_TRANSPARENT | CULL_NATIVE) || has(bounds.flags, GROUP_MIXES_MATERIALS)) return false;
    if (applies(has(bounds.flags, CLUSTER_TRANSPARENT) ? CULL_TRANSPARENT : CULL_OPAQUE)) return true;
    if (!applies(CULL_NATIVE) || has(bounds.flags, CLUSTER_NOT_PLAIN)) return false;
    return !has(frame.objects.at[slot].flags, OBJECT_MOVES_ON_GPU);
}

// A bit for each cluster that is to be drawn, of those in the group that fall to this `lane`.
uint kept_clusters(GroupInstance group, uint lane) {
    if (!is_drawn(group.slot)) return 0u;
    Instance instance = load_instance(group.slot);
    Cluster bounds = load_cluster(instance, group.group);
    if (is_drawn_elsewhere(group.slot, bounds)) return 0u;
    mat4x3 matrix = screen_from_local(instance);
    ivec4 pixels;
    uint depth;
    uint verdict = test_bounds(instance, matrix, bounds, pixels, depth);
    uint size = verdict == KEPT ? uint(max(pixels.z - pixels.x, pixels.w - pixels.y) + 1) : 0u;
    if (size < dynamic(least_size) || size >= dynamic(size_limit)) return 0u;
    if (verdict == KEPT) verdict = test_depth(pixels, depth);
    if (verdict != KEPT) {
        if (lane == 0u) count(COUNT_GROUPS_OUTSIDE + verdict);
        return 0u;
    }

    uint kept = 0u;
    for (uint i = lane; i < group.cluster_count; i += dynamic(threads_per_group)) {
        Cluster cluster = load_cluster(instance, group.first_cluster + i);
        if (is_drawn_elsewhere(group.slot, cluster)) continue;
        verdict = test_bounds(instance, matrix, cluster, pixels, depth);
        if (verdict == KEPT) verdict = test_depth(pixels, depth);
        if (verdict == KEPT) kept |= 1u << i;
        count(COUNT_CLUSTERS_OUTSIDE + verdict);
    }
    return kept;
}

bool is_in_this_phase(uint number) {
    if (!applies(CULL_SEEN | CULL_UNSEEN)) return true;
    return !applies(history.at[number % HISTORY_LENGTH] == last_frame ? CULL_SEEN : CULL_UNSEEN);
}

shared uint kept_count;
shared uint first_entry;

void main() {
    current_view = gl_WorkGroupID.y;
    if (gl_LocalInvocationID.x == 0u) kept_count = 0u;
    barrier();
    uint in_batch = gl_GlobalInvocationID.x / threads_per_group;
    uint number = first_group_instance + in_batch;
    GroupInstance group;
    uint kept = 0u;
    if (in_batch < group_instance_count && is_in_this_phase(number)) {
        group = find_group_instance(list, number);
        kept = kept_clusters(group, gl_GlobalInvocationID.x % threads_per_group);
    }

    // The workgroup takes its places in the list with one atomic.
    uint entry = kept == 0u ? 0u : atomicAdd(kept_count, uint(bitCount(kept)));
    barrier();
    if (gl_LocalInvocationID.x == 0u && kept_count != 0u) first_entry = reserve_clusters(lists.work, kept_count);
    barrier();
    for (; kept != 0u; kept &= kept - 1u) {
        uint i = uint(findLSB(kept));
        uint first_rank = group.first_rank + i * CLUSTER_SIZE;
        lists.clusters.at[first_entry + entry] = uvec4(group.slot, group.first_cluster + i, first_rank, VIEW);
        entry++;
    }
}
