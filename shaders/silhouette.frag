// Draws highlighted objects without a depth test, for the outline of their hidden parts.
#version 460
#include "coverage.glsl"
#include "highlights.glsl"

layout(push_constant) uniform SilhouetteConstants {
    layout(offset = 32) Highlights highlights;
};

layout(location = 0) out uint slot;

void main() {
    if (!is_covered()) discard;
    slot = v_where.x + 1u;
    for (int i = 0; i < 4; i++) {
        highlights.tiles[tile_of(ivec2(gl_FragCoord.xy) + (ivec2(i % 2, i / 2) * 2 - 1) * OUTLINE_REACH)] = 1u;
    }
}
