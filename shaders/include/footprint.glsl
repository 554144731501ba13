// Which pixel centres a triangle may cover. Clip positions are the vertex shader's own, bit for bit,
// so only the rasteriser's snapping needs a margin.
#include "sieve.glsl"

// A triangle in pixels. With y down, a counter-clockwise one has a negative area, and negative edge functions inside.
struct Footprint {
    vec2 a, b, c;
    vec2 first, last; // The pixel centres of the area that its box holds.
    bool clipped;     // Clipping makes new vertices, which snap on their own.
};

// The first and last pixel centres of the area within a rectangle. False if there are none.
bool centres_within(vec2 low, vec2 high, out vec2 first, out vec2 last) {
    first = max(ceil(low - 0.5 - sieve.margin) + 0.5, sieve.area_low);
    last = min(floor(high - 0.5 + sieve.margin) + 0.5, sieve.area_high);
    return !any(greaterThan(first, last));
}

// For corners that all lie behind the near plane. False if its box holds no pixel centre.
bool find_footprint(vec4 a, vec4 b, vec4 c, out Footprint footprint) {
    vec2 half_size = 0.5 * frame.size;
    footprint.a = a.xy / a.w * half_size + half_size;
    footprint.b = b.xy / b.w * half_size + half_size;
    footprint.c = c.xy / c.w * half_size + half_size;
    vec2 low = min(min(footprint.a, footprint.b), footprint.c), high = max(max(footprint.a, footprint.b), footprint.c);
    footprint.clipped = any(lessThan(low, vec2(0.0))) || any(greaterThan(high, frame.size));
    return centres_within(low, high, footprint.first, footprint.last);
}

// The length of its edges, along the axes.
float outline(Footprint footprint) {
    vec2 a = footprint.a, b = footprint.b, c = footprint.c;
    return dot(abs(b - a) + abs(c - b) + abs(a - c), vec2(1.0));
}

// These two are precise, as the contest's rounds must agree.
float cross2(vec2 a, vec2 b) {
    precise float result = fma(a.x, b.y, -a.y * b.x);
    return result;
}

// How far cross2 can change when both vectors move by the margin.
float doubt(vec2 a, vec2 b) {
    precise float result = sieve.margin * ((abs(a.x) + abs(a.y)) + (abs(b.x) + abs(b.y)) + 2.0 * sieve.margin);
    return result;
}

// Whether a drawn side holds the point, if every doubt goes for it (`benefit` = 1) or against it (-1).
bool holds(Footprint footprint, bvec2 windings, vec2 point, float benefit) {
    vec2 a = footprint.a - point, b = footprint.b - point, c = footprint.c - point;
    vec3 edges = vec3(cross2(a, b), cross2(b, c), cross2(c, a));
    vec3 doubts = vec3(doubt(a, b), doubt(b, c), doubt(c, a)) * benefit;
    return (windings.x && all(lessThanEqual(edges, doubts))) || (windings.y && all(greaterThanEqual(edges, -doubts)));
}

bool may_hold(Footprint footprint, bvec2 windings, vec2 point) {
    return holds(footprint, windings, point, 1.0);
}

bool surely_holds(Footprint footprint, bvec2 windings, vec2 point) {
    return holds(footprint, windings, point, -1.0);
}
