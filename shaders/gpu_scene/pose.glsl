// Where a vertex is. Every pass poses through this code, in exact arithmetic. scene/posed.rs mirrors `deform`.
#ifndef POSE_GLSL
#define POSE_GLSL
#include "abi/exact.glsl"
#include "gpu_scene/cluster.glsl"
#include "gpu_scene/scene.glsl"

const float KEYFRAMES_PER_SECOND = 10.0;

// What moves an object's vertices within the object.
struct Motion {
    uint pose; // A place in `poses`, or NONE.
    uint from_keyframe;
    uint to_keyframe;
    float keyframe_weight;
};

// An object as it is now, seen from the eye.
struct Instance {
    mat4x3 eye_from_local;
    Motion motion;
    Mesh mesh;
    uint material; // It stands in for the mesh's, unless it is NONE.
    bool mirrored;
    bool is_cap;
};

// One cluster of one instance, ready to pose its vertices.
struct PosedCluster {
    Instance instance;
    Cluster cluster;
};

// The remainder from 0 up. Vulkan leaves that of a negative number undefined.
uint wrapped_around(int value, uint count) {
    uint remainder = uint(abs(value)) % count;
    return value < 0 && remainder != 0u ? count - remainder : remainder;
}

// The frame that an object's loop has reached, and how far it is toward the next. scene/keyframes.rs explains it.
uint keyframe_at(Object object, uint count, out float weight) {
    vec3 time = frame.keyframe_time;
    float coarse = uintBitsToFloat(floatBitsToUint(object.speed) & 0xfffff000u);
    precise float fine = object.speed - coarse;
    precise vec3 first = vec3(time.x * coarse, time.x * fine, time.y * coarse);
    precise vec3 second = vec3(time.y * fine, time.z * object.speed, object.phase * KEYFRAMES_PER_SECOND);
    first = clamp(first, -2e13, 2e13);
    second = clamp(second, -2e13, 2e13);
    precise vec3 a = first - floor(first), b = second - floor(second);
    precise float fraction = (((a.x + a.y) + a.z + b.x) + b.y) + b.z;
    weight = fraction - floor(fraction);

    // The whole frames are `high` * 2^16 + `low`.
    vec3 first_high = floor(floor(first) * (1.0 / 65536.0)), second_high = floor(floor(second) * (1.0 / 65536.0));
    ivec3 high = ivec3(first_high) + ivec3(second_high);
    precise vec3 first_low = floor(first) - first_high * 65536.0, second_low = floor(second) - second_high * 65536.0;
    ivec3 low = ivec3(first_low) + ivec3(second_low);
    uint from_high = (wrapped_around(high.x + high.y + high.z, count) << 16) % count;
    return (from_high + uint(low.x + low.y + low.z) + uint(fraction)) % count;
}

Motion motion_of(Object object) {
    Motion motion = Motion(NONE, 0u, 0u, 0.0);
    // The poses start with a row for each, which gives its place.
    if (RIGS && has(object.flags, OBJECT_RIGGED)) motion.pose = frame.poses.at[object.motion].x;
    if (!KEYFRAMES || motion.pose != NONE || !frame_is(FRAME_POSED)) return motion;
    uint first = object.motion & 0xffffu;
    uint count = max(object.motion >> 16, 1u);
    float weight;
    uint from = keyframe_at(object, count, weight);
    return Motion(NONE, first + from, first + (from + 1u) % count, weight);
}

// From the coordinates of a GPU transform to the eye's.
mat4x3 eye_from_transform(uint index) {
    GpuTransform transform = frame.gpu_transforms.at[index];
    int packed = int(transform.heading);
    precise vec2 heading = vec2(packed << 16 >> 16, packed >> 16) * (1.0 / 32767.0);
    precise vec3 position = (transform.position - CAMERA.eye_high) - CAMERA.eye_low;
    return mat4x3(vec3(heading.y, 0.0, -heading.x), vec3(0.0, 1.0, 0.0), vec3(heading.x, 0.0, heading.y), position);
}

Instance load_instance(uint slot) {
    Object object = frame.objects.at[slot];
    precise vec3 translation = (object.high - CAMERA.eye_high) + (object.low - CAMERA.eye_low);
    mat4x3 eye_from_local = mat4x3(object.x, object.y, object.z, translation);
    if (GPU_TRANSFORMS && has(object.flags, OBJECT_MOVES_ON_GPU)) {
        mat4x3 parent = eye_from_transform((slot - frame.first_moving_slot) / frame.objects_per_transform);
        eye_from_local = concatenate(parent, mat4x3(object.x, object.y, object.z, object.high));
    }
    Motion motion = motion_of(object);
    bool mirrored = has(object.flags, OBJECT_MIRRORED);
    if (RIGS && motion.pose != NONE) mirrored = mirrored != (frame.poses.at[motion.pose].x != 0u);
    uint material = (object.flags >> OBJECT_MATERIAL_SHIFT) - 1u;
    return Instance(eye_from_local, motion, object.mesh, material, mirrored, has(object.flags, OBJECT_CAP));
}

// A cluster or a group, by its place in the mesh's table, with the material that this instance gives it.
Cluster load_cluster(Instance instance, uint place) {
    Cluster cluster = instance.mesh.clusters[place];
    if (instance.material != NONE) cluster.material = instance.material;
    uint material_flags = frame.materials.at[cluster.material].cluster_flags & CLUSTER_MATERIAL_FLAGS;
    cluster.flags |= instance.is_cap ? CLUSTER_DOUBLE_SIDED : material_flags;
    return cluster;
}

PosedCluster load_posed_cluster(uint slot, uint cluster_in_mesh) {
    Instance instance = load_instance(slot);
    return PosedCluster(instance, load_cluster(instance, cluster_in_mesh));
}

// A pose is a header (mirrored, joint count, morph count), then matrices of three rows each, then its morph weights.
// Matrix 0 moves what has no skin, and matrix 1 + j is joint j's.
mat4x3 pose_matrix(uint pose, uint number) {
    uint at = pose + 1u + number * 3u;
    return transpose(mat3x4(uintBitsToFloat(frame.poses.at[at]), uintBitsToFloat(frame.poses.at[at + 1u]),
                            uintBitsToFloat(frame.poses.at[at + 2u])));
}

// The target and the bits of the weight of one of a pose's morphs. They are sorted by target.
uvec2 pose_morph(uint pose, uint joint_count, uint number) {
    return frame.poses.at[pose + 4u + joint_count * 3u + number].xy;
}

vec3 through_pose_matrix(uint pose, uint number, vec3 value, bool is_position) {
    mat4x3 matrix = pose_matrix(pose, number);
    return is_position ? transform_point(matrix, value) : transform_vector(matrix, value);
}

// Moves a vertex's position, or a direction at it, by its joints. The object must have a pose.
vec3 skin(Cluster cluster, Motion motion, uint vertex, vec3 value, bool is_position) {
    // The whole row, since lavapipe in Mesa 22 skins wrongly if only its one word is loaded here.
    uvec4 header = frame.poses.at[motion.pose];
    uint first = streams_of(cluster).influences;
    uint influences = influence_count(cluster);
    if (influences == 0u || header.y == 0u) return through_pose_matrix(motion.pose, 0u, value, is_position);
    precise vec3 skinned = vec3(0.0);
    for (uint i = 0u; i < influences; i++) {
        uint at = first + (vertex * influences + i) * 2u;
        float weight = uintBitsToFloat(cluster.data.at[at + 1u]);
        if (weight == 0.0) continue;
        vec3 pulled = through_pose_matrix(motion.pose, 1u + cluster.data.at[at], value, is_position);
        skinned = skinned + pulled * weight;
    }
    return skinned;
}

// Poses a vertex's position, or its normal.
vec3 deform(Cluster cluster, Motion motion, uint vertex, bool is_position) {
    Streams streams = streams_of(cluster);
    uint shapes = is_position ? streams.shapes : streams.shape_normals;
    uint shape_count = is_position || has(cluster.flags, CLUSTER_SHAPE_NORMALS) ? cluster.shape_count : 0u;
    if (KEYFRAMES && has(cluster.flags, CLUSTER_KEYFRAMED) && shape_count != 0u) {
        uvec2 at = shapes + (uvec2(motion.from_keyframe, motion.to_keyframe) * vertex_count(cluster) + vertex) * 3u;
        vec3 from = load_vec3(cluster, at.x);
        precise vec3 blended = from + (load_vec3(cluster, at.y) - from) * motion.keyframe_weight;
        return blended;
    }
    precise vec3 value = load_vec3(cluster, (is_position ? 0u : streams.normals) + vertex * 3u);
    if (!RIGS || motion.pose == NONE) return value;

    uvec4 header = frame.poses.at[motion.pose];
    for (uint i = 0u; i < header.z; i++) {
        uvec2 morph = pose_morph(motion.pose, header.y, i);
        if (morph.x >= shape_count) break;
        vec3 displacement = load_vec3(cluster, shapes + (morph.x * vertex_count(cluster) + vertex) * 3u);
        value = value + displacement * uintBitsToFloat(morph.y);
    }
    return skin(cluster, motion, vertex, value, is_position);
}

// A vertex in its object's coordinates.
vec3 local_position(Cluster cluster, Motion motion, uint vertex) {
    return deform(cluster, motion, vertex, true);
}

// The columns are the three vertices.
mat3 local_corners(PosedCluster posed, uvec3 vertices) {
    Motion motion = posed.instance.motion;
    return mat3(local_position(posed.cluster, motion, vertices.x),
                local_position(posed.cluster, motion, vertices.y),
                local_position(posed.cluster, motion, vertices.z));
}

mat3 transform_corners(mat4x3 matrix, mat3 corners) {
    return mat3(transform_point(matrix, corners[0]), transform_point(matrix, corners[1]),
                transform_point(matrix, corners[2]));
}

// To homogeneous screen coordinates: the camera's `screen_x` and `screen_y`, and depth along the view axis.
mat4x3 screen_from_eye() {
    return transpose(mat3x4(CAMERA.screen_x, CAMERA.screen_y, vec4(CAMERA.forward, 0.0)));
}

mat4x3 screen_from_local(Instance instance) {
    return concatenate(screen_from_eye(), instance.eye_from_local);
}

// The sign of the area on screen of the triangles that are not drawn, or 0 if all are.
// With y down, a counter-clockwise triangle has a negative area.
int culled_sign(Instance instance, uint cluster_flags) {
    return has(cluster_flags, CLUSTER_DOUBLE_SIDED) ? 0 : instance.mirrored ? -1 : 1;
}

#endif
