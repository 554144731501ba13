// The rule for a triangle with a corner that does not snap. It is not clipped: each edge becomes an integer edge
// function straight from its ends, in homogeneous coordinates. visibility/native/unsnapped.rs is its twin.
//
// An edge depends only on its two ends, and swapping them negates it exactly, so neighbours leave no crack.
// An edge with a snapped end passes exactly through that end, so a fan around it leaves no pinhole.
#ifndef UNSNAPPED_GLSL
#define UNSNAPPED_GLSL
#include "visibility/rule.glsl"

// In subpixels from the middle. A line that crosses both axes farther out than this misses the largest image.
const float FAR_OUT = 8388608.0;

vec3 homogeneous(vec3 vertex) {
    return ORTHOGRAPHIC ? vec3(vertex.xy, 1.0) : vertex;
}

// The same direction in 29-bit integers.
ivec2 integer_normal(vec2 normal) {
    precise vec2 scaled = rescaled(vec3(normal, 0.0)).xy * 268435456.0;
    return ivec2(scaled);
}

// The edge from a snapped vertex to one that is not.
ivec4 edge_from_snapped(ivec2 start, vec3 end) {
    vec3 toward = rescaled(end);
    precise vec2 along = toward.xy - vec2(start - image_middle()) * toward.z;
    return ivec4(integer_normal(vec2(-along.y, along.x)), start);
}

// The line through two points: a positive multiple of their cross product.
vec3 line_through(vec3 start, vec3 end) {
    // This form does not cancel when the points are close together, or opposite.
    vec3 a = rescaled(start), b = rescaled(end);
    precise vec3 sum = a + b, difference = b - a;
    return rescaled(exact_cross(sum, difference));
}

ivec4 edge_between_unsnapped(vec3 start, vec3 end) {
    vec3 line = line_through(start, end);
    bool is_steep = abs(line.x) >= abs(line.y);
    float major = is_steep ? line.x : line.y;
    precise float limit = abs(major) * FAR_OUT;
    if (limit <= abs(line.z)) return ivec4(int(sign(line.z)), 0, -int(FAR_OUT), 0);
    precise float crossing = -line.z * reciprocal(major);
    return ivec4(integer_normal(line.xy), image_middle() + (is_steep ? ivec2(crossing, 0) : ivec2(0, crossing)));
}

ivec4 edge_between(vec3 start, ivec2 snapped_start, vec3 end, ivec2 snapped_end) {
    bvec2 snapped = notEqual(ivec2(snapped_start.x, snapped_end.x), ivec2(UNSNAPPED));
    if (all(snapped)) return ivec4(edge_normal(snapped_start, snapped_end), snapped_start);
    if (!any(snapped)) return edge_between_unsnapped(homogeneous(start), homogeneous(end));
    ivec4 edge = edge_from_snapped(snapped.x ? snapped_start : snapped_end, homogeneous(snapped.x ? end : start));
    return snapped.x ? edge : ivec4(-edge.xy, edge.zw);
}

// The sign of the triangle's area on screen, given its edges in the order bc, ca, ab. It must agree with those even
// for a sliver, so it comes from the same numbers: exactly from the two edges at a snapped corner, if there is one.
int unsnapped_orientation(mat3 screen, bvec3 snapped, ivec4 edges[3]) {
    vec3 line = line_through(homogeneous(screen[0]), homogeneous(screen[1]));
    if (!any(snapped)) return int(sign(exact_dot(line, rescaled(homogeneous(screen[2])))));
    ivec2 incoming = snapped.x ? edges[1].xy : snapped.y ? edges[2].xy : edges[0].xy;
    ivec2 outgoing = snapped.x ? edges[2].xy : snapped.y ? edges[0].xy : edges[1].xy;
    return wide_sign(wide_dot(incoming, ivec2(outgoing.y, -outgoing.x)));
}

// The pixels of `area` that the triangle may cover, with one to spare. The columns of `screen` are its corners.
ivec4 unsnapped_pixels(mat3 screen, vec3 nearness, ivec4 area) {
    vec2 low = vec2(FAR_OUT), high = vec2(-FAR_OUT);
    for (int i = 0; i < 3; i++) {
        if (!ORTHOGRAPHIC && screen[i].z <= 1e-30) continue;
        precise vec2 at = ORTHOGRAPHIC ? screen[i].xy : screen[i].xy * nearness[i];
        low = min(low, at);
        high = max(high, at);
        for (int j = 0; j < 3 && !ORTHOGRAPHIC; j++) {
            if (screen[j].z > 1e-30) continue;
            // An edge that passes the eye's plane runs off the screen, in this direction.
            vec3 front = rescaled(screen[i]), behind = rescaled(screen[j]);
            precise vec2 away = behind.xy * front.z - front.xy * behind.z;
            low = mix(low, vec2(-FAR_OUT), lessThanEqual(away, vec2(0.0)));
            high = mix(high, vec2(FAR_OUT), greaterThanEqual(away, vec2(0.0)));
        }
    }
    ivec2 first = ivec2(max(low, -FAR_OUT)) + image_middle() - int(SUBPIXELS);
    ivec2 last = ivec2(min(high, FAR_OUT)) + image_middle() + int(SUBPIXELS);
    return pixels_between(first, last, area);
}

// The triangle's plane, in coordinates of subpixels from the middle and 1. It comes from the corners along the
// world's axes, where a huge floor is exactly level.
NearnessPlane unsnapped_nearness(mat3 from_eye, mat3 screen, vec3 nearness) {
    // The corner closest to the eye has the least rounding, and its two edges are never nearly the same.
    vec3 sizes = vec3(largest(from_eye[0]), largest(from_eye[1]), largest(from_eye[2]));
    if (sizes.z < min(sizes.x, sizes.y)) {
        from_eye = mat3(from_eye[2], from_eye[0], from_eye[1]);
    } else if (sizes.y < sizes.x) {
        from_eye = mat3(from_eye[1], from_eye[2], from_eye[0]);
    }
    precise vec3 first = from_eye[1] - from_eye[0], second = from_eye[2] - from_eye[0];
    vec3 normal = rescaled(exact_cross(rescaled(first), rescaled(second)));
    float offset = exact_dot(normal, from_eye[0]);
    float facing = exact_dot(normal, CAMERA.forward);

    precise vec2 per_pixel = vec2(exact_dot(normal, CAMERA.right), exact_dot(normal, CAMERA.down)) * CAMERA.pixel_size;
    precise vec2 to_middle = per_pixel * (vec2(frame.size / 2) - CAMERA.centre);
    precise float at_middle = (to_middle.x + to_middle.y) + (ORTHOGRAPHIC ? -offset : facing);
    float divisor = ORTHOGRAPHIC ? facing : offset;
    float scale = abs(divisor) > 1e-30 ? reciprocal(divisor) : 0.0;
    precise vec3 slopes = vec3(per_pixel * (1.0 / float(SUBPIXELS)), at_middle) * scale;

    vec2 range = vec2(3e38, -3e38);
    for (int i = 0; i < 3; i++) {
        float corner = ORTHOGRAPHIC || screen[i].z > 1e-30 ? nearness[i] : 1e30;
        range = vec2(min(range.x, corner), max(range.y, corner));
    }
    return NearnessPlane(slopes, 0.0, range);
}

#endif
