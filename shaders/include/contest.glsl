// What the small triangles' contest knows of each pixel. Mirrors render/contest.rs.
#ifndef CONTEST_GLSL
#define CONTEST_GLSL
#include "scene.glsl"

// Above the address in `Standing.shown`. A pixel that is claimed and not disputed is settled.
const uint CLAIMED = 1u << 30, DISPUTED = 1u << 31;

struct Standing {
    uint floor;  // The bits of a depth that the pixel's final one is not below. Positive floats sort as their bits do.
    float depth; // The depth image and the visibility image, as the other triangles left them.
    uvec2 shown;
};

layout(buffer_reference, std430, buffer_reference_align = 16) buffer Standings { Standing at[]; };

uint standing_at(vec2 point) {
    return uint(point.y) * uint(frame.size.x) + uint(point.x);
}

bool is_settled(uvec2 shown) {
    return (shown.y & (CLAIMED | DISPUTED)) == CLAIMED;
}

#endif
