// Copies what the main pass shows in a rectangle into host memory.
#version 460
#include "surface.glsl"
#include "targets.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(buffer_reference, std430, buffer_reference_align = 16) writeonly buffer HitRecords { HitRecord at[]; };

const uint IDS = 0u;   // A word for each pixel.
const uint MASKS = 1u; // Five: the ID, the depth and the normal.
const uint HITS = 2u;  // A HitRecord.

layout(push_constant) uniform ReadConstants {
    ivec2 corner;
    ivec2 size;
    WritableWords words;
    uint detail;
};

void main() {
    ivec2 within = ivec2(gl_GlobalInvocationID.xy), pixel = corner + within;
    if (any(greaterThanEqual(within, size))) return;
    uint index = uint(within.y * size.x + within.x);
    uvec2 visible = texelFetch(visibility, pixel, 0).xy;
    if (dynamic(detail) == IDS) {
        words.at[index] = visible.x == 0u ? 0u : reported_id(visible.x - 1u);
        return;
    }
    HitRecord hit = HitRecord(0u, 0u, vec2(0.0), vec3(0.0), 0u, vec3(0.0), 0u);
    if (visible.x != 0u) {
        Surface surface = load_surface(visible.x - 1u, visible.y);
        hit = hit_record(surface, visible.x - 1u, visible.y, barycentric_at(surface, vec2(pixel) + 0.5));
    }
    if (dynamic(detail) == HITS) {
        // Member by member: glslang 11 makes invalid SPIR-V of a whole struct stored by address.
        HitRecords records = HitRecords(words);
        records.at[index].slot = hit.slot, records.at[index].address = hit.address;
        records.at[index].barycentric = hit.barycentric;
        records.at[index].position = hit.position, records.at[index].mesh = hit.mesh;
        records.at[index].normal = hit.normal, records.at[index].id = hit.id;
        return;
    }
    const uint INFINITY = 0x7f800000u;
    words.at[index * 5u] = hit.id;
    words.at[index * 5u + 1u] = visible.x == 0u ? INFINITY : floatBitsToUint(dot(hit.position, frame.forward));
    for (uint i = 0u; i < 3u; i++) words.at[index * 5u + 2u + i] = floatBitsToUint(hit.normal[i]);
}
