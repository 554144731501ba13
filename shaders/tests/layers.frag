// For the core's tests: a caller's own pick shader, with a cutout, a rank and a payload.
#version 450
#include "vkpick.glsl"

layout(location = 0) flat in uint id;
layout(location = 1) flat in uint rank;

const uint CUT_OUT = 0xdeadu;

void main() {
    if (rank == CUT_OUT) discard;
    uvec4 first = uvec4(id, rank, uvec2(gl_FragCoord.xy));
    vkpick_write(id, rank, VkpickPayload(first, ~first, first ^ 0x55555555u));
}
