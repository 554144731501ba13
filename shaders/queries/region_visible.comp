// Marks the objects that the visibility buffer shows in a region.
#version 460
#include "queries/region.glsl"
#include "passes/targets.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

void main() {
    ivec2 within = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(within, region.size)) || pixels_in(within.y, within.x, within.x) == 0) return;
    uint shown = texelFetch(visibility, region.corner + within, 0).x;
    if (shown != 0u && reported_id(shown - 1u) != 0u) mark(region.touching, owner_of(shown - 1u));
}
