// Copies what the visibility buffer shows into host memory: a rectangle, or a list of pixels.
#version 460
#include "passes/surface.glsl"
#include "passes/targets.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(buffer_reference, std430, buffer_reference_align = 16) writeonly buffer HitRecords { HitRecord at[]; };

layout(push_constant) uniform ReadConstants {
    ivec4 area;
    WritableWords words;
    Words pixels; // Each is x, and y above bit 16.
    uint pixel_count; // 0 for a rectangle.
    uint detail;
};

void main() {
    
    ivec2 within = ivec2(gl_GlobalInvocationID.xy);
    ivec2 pixel = area.xy + within;
    ivec2 size = area.zw - area.xy + 1;
    uint index = uint(within.y * size.x + within.x);
    if (dynamic(pixel_count) != 0u) {
        index = (gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x) * 64u + gl_LocalInvocationIndex;
        if (index >= pixel_count) return;
        pixel = ivec2(pixels.at[index] & 0xffffu, pixels.at[index] >> 16);
    } else if (any(greaterThan(pixel, area.zw))) {
        return;
    }
    uvec2 visible = texelFetch(visibility, pixel, 0).xy;
    uint id = visible.x == 0u ? 0u : reported_id(visible.x - 1u);
    if (dynamic(detail) == READ_IDS) {
        words.at[index] = id;
        return;
    }
    if (dynamic(detail) == READ_SURFACES) {
        words.at[index * 3u] = id;
        words.at[index * 3u + 1u] = visible.y;
        words.at[index * 3u + 2u] = frame.keys.at[pixel_index(pixel)].y;
        return;
    }
    if (dynamic(detail) == READ_ELEMENTS) {
        words.at[index * 3u] = id;
        words.at[index * 3u + 1u] = visible.y;
        words.at[index * 3u + 2u] = id == 0u ? 0u : frame.objects.at[visible.x - 1u].mesh.header.index;
        return;
    }
    HitRecord hit = HitRecord(0u, 0u, vec2(0.0), vec3(0.0), 0u, vec3(0.0), 0u);
    if (visible.x != 0u) hit = hit_record(visible.x - 1u, visible.y, pixel);
    // Member by member: glslang 11 makes invalid SPIR-V of a whole struct stored by address.
    HitRecords records = HitRecords(words);
    records.at[index].slot = hit.slot;
    records.at[index].element_index = hit.element_index;
    records.at[index].barycentric = hit.barycentric;
    records.at[index].position = hit.position;
    records.at[index].mesh = hit.mesh;
    records.at[index].normal = hit.normal;
    records.at[index].id = hit.id;
}
