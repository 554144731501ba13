// Writes what each pixel of each view shows into planes, a buffer for each kind of value.
#version 460
#include "passes/surface.glsl"
#include "passes/targets.glsl"

layout(local_size_x = 16, local_size_y = 4) in;

layout(push_constant) uniform MaskConstants {
    ivec4 area; // The first and last pixels to write.
    WritableWords planes[PLANE_MESHES + 1u];
    uint wanted; // A bit for each plane.
};

uint index;

bool wants(uint plane) {
    return has(dynamic(wanted), 1u << plane);
}

void store(WritableWords words, vec3 value) {
    for (uint i = 0u; i < 3u; i++) words.at[index * 3u + i] = floatBitsToUint(value[i]);
}

void main() {
    current_view = gl_WorkGroupID.z;
    ivec2 pixel = area.xy + ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThan(pixel, area.zw))) return;
    index = pixel_index(pixel);
    uvec2 visible = texelFetch(visibility, stacked(pixel), 0).xy;
    uint slot = visible.x - 1u;
    uint id = visible.x == 0u ? 0u : reported_id(slot);
    if (wants(PLANE_IDS)) planes[PLANE_IDS].at[index] = id;
    if (wants(PLANE_ELEMENTS)) {
        // The CPU turns these two into the file's number. A cut face has none.
        bool has_element = id != 0u && owner_of(slot) == slot;
        planes[PLANE_ELEMENTS].at[index] = visible.y;
        planes[PLANE_MESHES].at[index] = has_element ? frame.objects.at[slot].mesh.header.index : NONE;
    }

    const uint INFINITY = 0x7f800000u;
    uint depth = INFINITY;
    vec3 normal = vec3(0.0), position = vec3(0.0), barycentric = vec3(0.0);
    if (SURFACES && visible.x != 0u) {
        HitRecord hit = hit_record(slot, visible.y, pixel);
        depth = floatBitsToUint(exact_dot(hit.position, CAMERA.forward));
        normal = hit.normal;
        precise vec3 in_world = CAMERA.eye_high + (CAMERA.eye_low + hit.position);
        position = in_world;
        barycentric = vec3(max(1.0 - hit.barycentric.x - hit.barycentric.y, 0.0), hit.barycentric);
    }
    if (wants(PLANE_DEPTH)) planes[PLANE_DEPTH].at[index] = depth;
    if (wants(PLANE_NORMALS)) store(planes[PLANE_NORMALS], normal);
    if (wants(PLANE_POSITIONS)) store(planes[PLANE_POSITIONS], position);
    if (wants(PLANE_BARYCENTRICS)) store(planes[PLANE_BARYCENTRICS], barycentric);
}
