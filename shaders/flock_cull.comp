// Lists the walkers that may cover a pick's pixels, and writes the indirect draw of them.
#version 460
#include "scene.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform FlockCullConstants {
    vec4 planes[4]; // The pixels' frustum, with unit normals that point inward.
    vec4 sphere;    // Around any walker in any pose: its height above the feet (y) and radius (w).
    WritableWords list; // The draw's four words, which the host has set but for the instance count; a count; slots.
    uint count;
    uint capacity;
};

const uint WALKERS_PER_THREAD = 4u;

void main() {
    for (uint i = 0u; i < WALKERS_PER_THREAD; i++) {
        uint walker = (gl_WorkGroupID.x * WALKERS_PER_THREAD + i) * 128u + gl_LocalInvocationID.x;
        if (walker >= count) return;
        vec4 centre = vec4(frame.walkers.at[walker].position - frame.eye_high - frame.eye_low + sphere.xyz, 1.0);
        vec4 distances = centre * mat4(planes[0], planes[1], planes[2], planes[3]);
        if (any(lessThan(distances, vec4(-sphere.w)))) continue;

        uint objects = dynamic(frame.objects_per_walker), first = atomicAdd(list.at[4], objects);
        bool fits = first + objects <= capacity;
        uint slot = frame.first_walker_slot + walker * objects;
        for (uint j = 0u; fits && j < objects; j++) list.at[5u + first + j] = slot + j;
        atomicMax(list.at[1], fits ? first + objects : count * objects);
    }
}
