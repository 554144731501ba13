// Lists the parts of the objects that move on the GPU that may cover a picked pixel, and writes the indirect draw of
// them. Each thread tests the spheres of a few transforms; the workgroup then shares out the spans of those that pass.
#version 460
#include "gpu_scene/bounds.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform CullMovingConstants {
    vec4 planes[4]; // The pixel's frustum, with unit normals that point inward.
    vec4 sphere;    // Around any transform's objects in any pose: its offset from the transform (xyz), and radius.
    WritableWords list; // Zeroed: the draw's four words, a count, then the spans.
    vec2 pixel_centre;
    uint transform_count;
    uint capacity;
    uint span_clusters;
};

const uint TRANSFORMS_PER_THREAD = 4u;

shared uint near[128u * TRANSFORMS_PER_THREAD];
shared uint near_count;

bool may_cover(uint slot, uint first_cluster) {
    if (!is_drawn(slot)) return false;
    Instance instance = load_instance(slot);
    mat4x3 matrix = screen_from_local(instance);
    uint end = min(first_cluster + span_clusters, instance.mesh.header.cluster_count);
    for (uint i = first_cluster; i < end; i++) {
        Cluster cluster = load_cluster(instance, i);
        Box box = posed_box(cluster, instance.motion);
        ScreenBox projected;
        if (project_box(matrix, box, cluster.flags, pixel_centre, pixel_centre, projected)) return true;
    }
    return false;
}

void main() {
    if (gl_LocalInvocationID.x == 0u) near_count = 0u;
    barrier();
    for (uint i = 0u; i < TRANSFORMS_PER_THREAD; i++) {
        uint index = (gl_WorkGroupID.x * TRANSFORMS_PER_THREAD + i) * 128u + gl_LocalInvocationID.x;
        vec3 centre = eye_from_transform(min(index, transform_count - 1u))[3] + sphere.xyz;
        vec4 distances = vec4(centre, 1.0) * mat4(planes[0], planes[1], planes[2], planes[3]);
        bool is_near = !any(lessThan(distances, vec4(-sphere.w)));
        if (index < transform_count && is_near) near[atomicAdd(near_count, 1u)] = index;
    }
    barrier();

    uint objects = dynamic(frame.objects_per_transform);
    for (uint i = gl_LocalInvocationID.x; i < near_count * objects * SPANS; i += 128u) {
        uint object = i / SPANS;
        uint slot = frame.first_moving_slot + near[object / objects] * objects + object % objects;
        if (!may_cover(slot, i % SPANS * span_clusters)) continue;
        uint place = atomicAdd(list.at[4], 1u);
        bool fits = place < capacity;
        if (fits) list.at[5u + place] = slot * SPANS + i % SPANS;
        atomicMax(list.at[0], span_clusters * CLUSTER_SIZE * (fits ? 1u : SPANS));
        atomicMax(list.at[1], fits ? place + 1u : transform_count * objects);
    }
}
