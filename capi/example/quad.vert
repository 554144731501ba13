// One instance is one quad. This is built twice: with VKPICK_READ_ONLY for the main pass, and without for the pick
// pass, which must not read the buffer that it is writing.
#version 450
// PICKING {
#ifdef VKPICK_READ_ONLY
#extension GL_GOOGLE_include_directive : require
#include "vkpick.glsl"
layout(push_constant) uniform Hover { uint slot; } hover;
#endif
// }

layout(location = 0) in vec4 edges;
layout(location = 1) in vec2 depths;
layout(location = 2) in uint quad_id;
layout(location = 0) flat out uint id;    // PICKING: where the ready fragment shader looks for it
layout(location = 1) flat out uint pixel;
invariant gl_Position;                    // PICKING: both pipelines must cover the same pixels

const uint HIGHLIGHTED = 1u << 31;
const ivec2 CORNERS[6] = {ivec2(0, 0), ivec2(1, 0), ivec2(1, 1), ivec2(0, 0), ivec2(1, 1), ivec2(0, 1)};

void main() {
    ivec2 corner = CORNERS[gl_VertexIndex];
    gl_Position = vec4(edges[corner.x * 2], edges[corner.y * 2 + 1], depths[corner.x], 1.0);
    pixel = quad_id;
    // PICKING {
    id = quad_id;
#ifdef VKPICK_READ_ONLY
    if (hover.slot != ~0u && vkpick_is_picked(hover.slot, id)) pixel |= HIGHLIGHTED;
#endif
    // }
}
