// The colour-key method: all 32 bits of the ID, a byte to a channel.
#version 460
#include "coverage.glsl"

layout(location = 0) out uvec4 key;

void main() {
    if (!is_covered()) discard;
    key = uvec4(reported_id(v_where.x)) >> uvec4(0u, 8u, 16u, 24u) & 0xffu;
}
