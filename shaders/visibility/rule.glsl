// The rasterisation rule: which pixels an element covers, and how deep it is there.
// The frame, the pick pass and every GPU query decide by it. visibility/native/rule.rs is its twin for the CPU.
//
// Vertices snap to 1/256 pixel. A pixel is covered if its centre is inside three integer edge functions, with the
// top-left rule for a centre on an edge. So triangles that share an edge never overlap, and never leave a gap.
#ifndef RULE_GLSL
#define RULE_GLSL
#include "abi/exact.glsl"
#include "abi/frame.glsl"

// The x of a vertex that does not snap, as it is beyond the guard band or not in front of the eye.
const int UNSNAPPED = 1 << 29;

struct ScreenVertex {
    ivec2 at; // In subpixels from the image's top left.
    // 1/depth in perspective, and -depth otherwise. Both are linear on screen, and need no near or far plane.
    float nearness;
};

ivec2 image_middle() {
    return frame.size / 2 * int(SUBPIXELS);
}

ivec2 pixel_centre(ivec2 pixel) {
    return pixel * int(SUBPIXELS) + int(SUBPIXELS / 2u);
}

// Takes homogeneous screen coordinates.
ScreenVertex snap(vec3 vertex) {
    precise float nearness = ORTHOGRAPHIC ? -vertex.z : reciprocal(vertex.z);
    precise vec2 at = ORTHOGRAPHIC ? vertex.xy : vertex.xy * nearness;
    // After adding 1.5 * 2^23, the low bits of a float are its nearest integer.
    precise vec2 rounded = at + 12582912.0;
    bool snaps = (ORTHOGRAPHIC || vertex.z > 1e-30) && all(lessThan(abs(at), vec2(GUARD_BAND)));
    return ScreenVertex(snaps ? floatBitsToInt(rounded) - 0x4b400000 + image_middle() : ivec2(UNSNAPPED), nearness);
}

// The first (xy) and last (zw) pixels of `area` whose centres lie from `low` to `high`, in subpixels.
ivec4 pixels_between(ivec2 low, ivec2 high, ivec4 area) {
    return ivec4(max((low + 127) >> 8, area.xy), min((high - 128) >> 8, area.zw));
}

// A point is a square of pixels, as near to centred on it as can be. This many subpixels lie between its outer centres
// and its middle.
int point_reach() {
    return int((frame.point_size - 1u) * SUBPIXELS / 2u);
}

// A point's place in `frame.point_keys`, by the last of its pixels.
uint point_index(ivec2 last_pixel) {
    ivec2 size = frame.size + int(frame.point_size) - 1;
    return uint((int(VIEW) * size.y + last_pixel.y) * size.x + last_pixel.x);
}

bool is_empty(ivec4 pixels) {
    return pixels.x > pixels.z || pixels.y > pixels.w;
}

// The normal of the edge from a to b. Its dot product with (p - a) is twice the area of the triangle a, b, p.
ivec2 edge_normal(ivec2 a, ivec2 b) {
    return ivec2(a.y - b.y, b.x - a.x);
}

// Whether a centre that lies on the edge is covered: it is for a left or a top edge. The normal points inward.
bool owns_centres(ivec2 normal) {
    return normal.x > 0 || (normal.x == 0 && normal.y > 0);
}

// Nearness over an element: `base` plus the dot product of `slopes` with a pixel's coordinates, kept within the
// corners' range. So faces at one depth tie exactly, and no fragment is nearer than its cluster's bounds.
struct NearnessPlane {
    vec3 slopes;
    float base;
    vec2 range;
};

// For a snapped triangle, whose coordinates are the values of its edge functions. No term is negative, so the far
// end of a long triangle is as precise as the near end.
NearnessPlane triangle_nearness(vec3 corners, float doubled_area) {
    vec2 range = vec2(min(min(corners.x, corners.y), corners.z), max(max(corners.x, corners.y), corners.z));
    precise vec3 slopes = (corners - range.x) * reciprocal(doubled_area);
    return NearnessPlane(slopes, range.x, range);
}

float nearness_at(NearnessPlane plane, vec3 coordinates) {
    precise float nearness = plane.base + exact_dot(plane.slopes, coordinates);
    return min(max(nearness, plane.range.x), plane.range.y);
}

// The depth in a key: an integer that is greater for what is nearer, and 0 for what is behind the eye.
uint depth_of(float nearness) {
    uint bits = min(floatBitsToUint(nearness) & 0x7fffffffu, 0x7effffffu);
    if (ORTHOGRAPHIC) return nearness > 0.0 ? 0u : 0x7f000000u - bits;
    return max(bits, 1u);
}

// The inverse, as a distance along the view axis.
float distance_of(uint depth) {
    return ORTHOGRAPHIC ? uintBitsToFloat(0x7f000000u - depth) : 1.0 / uintBitsToFloat(depth);
}

// An edge is its inward normal (xy) and a point on it (zw). False if the centre is outside.
bool is_inside(ivec4 edge, ivec2 centre, out float value) {
    Wide product = wide_dot(edge.xy, centre - edge.zw);
    value = wide_to_float(product);
    return wide_sign(product) + int(owns_centres(edge.xy)) > 0;
}

#endif
