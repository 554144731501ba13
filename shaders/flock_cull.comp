// Lists the parts of walkers that may cover a pick's pixels, and writes the indirect draw of them.
// Each thread tests a few walkers' spheres; the workgroup then shares out the spans of those that pass.
#version 460
#include "tasks.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform FlockCullConstants {
    vec4 planes[4]; // The pixels' frustum, with unit normals that point inward.
    vec4 sphere;    // Around any walker in any pose: its height above the feet (y) and radius (w).
    vec2 area_low;  // Around the pixels' centres, with room for the rasteriser's snapping.
    vec2 area_high;
    WritableWords list; // Zeroed: the draw's four words, a count, then the spans.
    uint count;
    uint capacity;
    uint span; // How many clusters each has.
};

const uint WALKERS_PER_THREAD = 4u;

shared uint near[128u * WALKERS_PER_THREAD];
shared uint near_count;

bool may_cover(uint slot, uint first_cluster) {
    uint end = min(first_cluster + span, frame.objects.at[slot].cluster_count);
    for (uint cluster = first_cluster; cluster < end; cluster++) {
        vec2 low, high;
        if (!screen_bounds(load_piece(slot, cluster), low, high)) return true;
        if (!any(greaterThan(low, area_high)) && !any(lessThan(high, area_low))) return true;
    }
    return false;
}

void main() {
    if (gl_LocalInvocationID.x == 0u) near_count = 0u;
    barrier();
    for (uint i = 0u; i < WALKERS_PER_THREAD; i++) {
        uint walker = (gl_WorkGroupID.x * WALKERS_PER_THREAD + i) * 128u + gl_LocalInvocationID.x;
        vec3 feet = frame.walkers.at[min(walker, count - 1u)].position - frame.eye_high - frame.eye_low;
        vec4 distances = vec4(feet + sphere.xyz, 1.0) * mat4(planes[0], planes[1], planes[2], planes[3]);
        if (walker < count && !any(lessThan(distances, vec4(-sphere.w)))) near[atomicAdd(near_count, 1u)] = walker;
    }
    barrier();

    uint objects = dynamic(frame.objects_per_walker);
    for (uint i = gl_LocalInvocationID.x; i < near_count * objects * SPANS; i += 128u) {
        uint object = i / SPANS, slot = frame.first_walker_slot + near[object / objects] * objects + object % objects;
        if (!may_cover(slot, i % SPANS * span)) continue;
        uint place = atomicAdd(list.at[4], 1u);
        bool fits = place < capacity;
        if (fits) list.at[5u + place] = slot * SPANS + i % SPANS;
        atomicMax(list.at[0], span * CLUSTER_SIZE * 3u * (fits ? 1u : SPANS));
        atomicMax(list.at[1], fits ? place + 1u : count * objects);
    }
}
