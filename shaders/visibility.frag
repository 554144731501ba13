// The main pass: which triangle of which object each pixel shows.
#version 460
#include "coverage.glsl"

layout(location = 0) out uvec2 visible;

void main() {
    if (!is_covered()) discard;
    visible = uvec2(v_where.x + 1u, fragment_address());
}
