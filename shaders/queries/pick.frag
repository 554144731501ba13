// The pick pass: writes the object's ID and the full hit into the host-visible pick buffer.
#version 460
#define VKPICK_SET 1
#include "vkpick.glsl"
#include "passes/surface.glsl"

// The slot, the element index, the rank and the depth.
layout(location = 0) flat in uvec4 v_fragment;

void main() {
    if (v_fragment.w == 0u) return;
    uint at = vkpick_claim(reported_id(v_fragment.x), v_fragment.z, uintBitsToFloat(v_fragment.w));
    if (at == 0u) return;
    HitRecord hit = hit_record(v_fragment.x, v_fragment.y, ivec2(gl_FragCoord.xy));
    vkpick_store(at, VkpickPayload(uvec4(hit.slot, hit.element_index, floatBitsToUint(hit.barycentric)),
                                   uvec4(floatBitsToUint(hit.position), hit.mesh),
                                   uvec4(floatBitsToUint(hit.normal), hit.id)));
}
