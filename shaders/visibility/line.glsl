// The footprint of a line. set_up.glsl describes the arguments.
#include "visibility/footprint.glsl"
#include "visibility/unsnapped.glsl"

// Half of the width at which lines are drawn, in subpixels.
const int LINE_SUBPIXELS = 192;
// Lines are clipped at this many subpixels from the middle, well inside the guard band.
const float LINE_BAND = 0.75 * float(GUARD_BAND);

// A clipped end of a long line can round to behind the eye. This puts it back where clipping meant it to be.
vec3 onto_line_band(vec3 end) {
    precise float depth = largest(vec3(end.xy, 0.0)) * (1.0 / LINE_BAND);
    return ORTHOGRAPHIC ? vec3(clamp(end.xy, -LINE_BAND, LINE_BAND), end.z) : vec3(end.xy, depth);
}

// The part of a line that lies inside that band, as two fractions of its length.
vec2 clip_line(vec3 start, vec3 end) {
    vec2 kept = vec2(0.0, 1.0);
    for (int side = 0; side < 4; side++) {
        vec3 plane = vec3(side < 2 ? vec2(1.0, 0.0) : vec2(0.0, 1.0), 0.0) * (side % 2 == 0 ? 1.0 : -1.0);
        plane.z = LINE_BAND;
        float from = exact_dot(plane, homogeneous(start)), to = exact_dot(plane, homogeneous(end));
        if (from < 0.0 && to < 0.0) return vec2(1.0, 0.0);
        precise float span = from - to;
        precise float crossing = from * reciprocal(span);
        if (from < 0.0) kept.x = max(kept.x, crossing);
        if (to < 0.0) kept.y = min(kept.y, crossing);
    }
    return kept;
}

// A line is a band between two edges, within the box around its ends. Lines share no edges, so they can be clipped.
bool set_up_line(mat3 screen, ScreenVertex a, ScreenVertex b, inout Footprint footprint, out mat3 weights) {
    vec2 kept = vec2(0.0, 1.0);
    if (max(a.at.x, b.at.x) == UNSNAPPED) {
        kept = clip_line(screen[0], screen[1]);
        precise vec3 start = screen[0] + (screen[1] - screen[0]) * kept.x;
        precise vec3 end = screen[1] + (screen[0] - screen[1]) * (1.0 - kept.y);
        a = snap(kept.x > 0.0 ? onto_line_band(start) : start);
        b = snap(kept.y < 1.0 ? onto_line_band(end) : end);
        if (kept.x > kept.y || max(a.at.x, b.at.x) == UNSNAPPED) return false;
    }
    ivec2 low = min(a.at, b.at) - LINE_SUBPIXELS, high = max(a.at, b.at) + LINE_SUBPIXELS;
    footprint.pixels = pixels_between(low, high, footprint.pixels);
    if (is_empty(footprint.pixels)) return false;

    ivec2 along = b.at - a.at;
    ivec2 major_axis = abs(along.x) >= abs(along.y) ? ivec2(1, 0) : ivec2(0, 1);
    int major = along.x * major_axis.x + along.y * major_axis.y;
    precise float per_major = major == 0 ? 0.0 : reciprocal(float(major));
    if (major != 0) {
        // Along the minor axis the band is sqrt(1 + slope^2) times as wide, and this is within 2% of that.
        precise float slope = float(along.x * major_axis.y + along.y * major_axis.x) * per_major;
        precise float reach = float(LINE_SUBPIXELS) * (1.0 + 0.43 * slope * slope);
        ivec2 normal = edge_normal(a.at, b.at);
        ivec2 offset = sign(normal) * major_axis.yx * int(reach);
        footprint.edges[0] = ivec4(normal, a.at - offset);
        footprint.edges[1] = ivec4(-normal, a.at + offset);
    }

    // How far along the line a pixel is, from 0 to 1. A line shorter than a pixel stays at its start.
    ivec2 start = (a.at - image_middle()) * major_axis;
    precise vec3 progress = vec3(major_axis, -(start.x + start.y)) * (abs(major) < int(SUBPIXELS) ? 0.0 : per_major);
    precise vec3 slopes = progress * (b.nearness - a.nearness);
    vec2 range = vec2(min(a.nearness, b.nearness), max(a.nearness, b.nearness));
    footprint.nearness = NearnessPlane(slopes, a.nearness, range);
    vec2 scales = ORTHOGRAPHIC ? vec2(1.0) : rescaled(vec3(a.nearness, b.nearness, 0.0)).xy;
    precise vec3 at_start = (vec3(0.0, 0.0, 1.0) - progress) * scales.x, at_end = progress * scales.y;
    precise vec3 second = at_start * kept.x + at_end * kept.y;
    precise vec3 first = (at_start + at_end) - second;
    weights = transpose(mat3(first, second, vec3(0.0)));
    return true;
}
