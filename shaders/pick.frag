// The pick pass: writes the object's ID and the full hit into the host-visible pick buffer.
#version 460
#define VKPICK_SET 1
#include "vkpick.glsl"
#include "coverage.glsl"
#include "surface.glsl"

void main() {
    if (!is_covered()) discard;
    uint slot = v_where.x, address = fragment_address();
    uint at = vkpick_claim(reported_id(slot), v_rank);
    if (at == 0u) return;
    vec3 barycentric = vec3(1.0 - v_barycentric.x - v_barycentric.y, v_barycentric);
    HitRecord hit = hit_record(load_surface(slot, address), slot, address, barycentric);
    vkpick_store(at, VkpickPayload(uvec4(hit.slot, hit.address, floatBitsToUint(hit.barycentric)),
                                   uvec4(floatBitsToUint(hit.position), hit.mesh),
                                   uvec4(floatBitsToUint(hit.normal), hit.id)));
}
