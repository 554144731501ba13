// Tests a square of pixels against a footprint, so that a whole block or tile can be skipped.
#ifndef SQUARES_GLSL
#define SQUARES_GLSL
#include "visibility/footprint.glsl"
#include "visibility/keys.glsl"
#include "visibility/pyramid.glsl"

// A depth that the footprint is nowhere in front of, within a square.
uint nearest_depth(Footprint footprint, ivec2 first_pixel, int side) {
    // Rounding keeps a plane monotonic, so it is nearest at a corner.
    ivec2 corner = first_pixel + ivec2(greaterThan(footprint.nearness.slopes.xy, vec2(0.0))) * (side - 1);
    float at_corner = nearness_at(footprint.nearness, vec3(pixel_centre(corner) - image_middle(), 1.0));
    float nearness = has(footprint.flags, BY_EDGES) ? footprint.nearness.range.y : at_corner;
    return depth_of(ORTHOGRAPHIC ? min(nearness, 0.0) : nearness);
}

// False if a texel of the depth pyramid's grid lies outside an edge of the footprint, or hides it.
bool may_show(Footprint footprint, int level, ivec2 texel) {
    int side = 1 << level;
    for (int i = 0; i < 3; i++) {
        ivec4 edge = footprint.edges[i];
        ivec2 innermost = texel * side + ivec2(greaterThan(edge.xy, ivec2(0))) * (side - 1);
        if (wide_dot(edge.xy, pixel_centre(innermost) - edge.zw).high < 0) return false;
    }
    if (dynamic(raster.has_pyramid) == 0u) return true;
    return frame.pyramid.at[pyramid_index(level, texel)] <= nearest_depth(footprint, texel * side, side);
}

// Whether a place lies from `box.xy` to `box.zw`.
bool is_within(ivec2 at, ivec4 box) {
    return all(greaterThanEqual(at, box.xy)) && all(lessThanEqual(at, box.zw));
}

#endif
