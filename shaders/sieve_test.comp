// Step 1 of the sieve: finds the triangles of each task that may cover a pixel centre.
// Clip positions are the vertex shader's own, bit for bit, so only the rasteriser's snapping needs a margin.
#version 460
#include "sieve.glsl"

layout(local_size_x = 128) in;

// The first and last pixel centres of the area within a rectangle. False if there are none.
bool centres_within(vec2 low, vec2 high, out vec2 first, out vec2 last) {
    first = max(ceil(low - 0.5 - sieve.margin) + 0.5, sieve.area_low);
    last = min(floor(high - 0.5 + sieve.margin) + 0.5, sieve.area_high);
    return !any(greaterThan(first, last));
}

float cross2(vec2 a, vec2 b) {
    return a.x * b.y - a.y * b.x;
}

// How far cross2 can change when both vectors move by the margin.
float doubt(vec2 a, vec2 b) {
    return sieve.margin * (dot(abs(a) + abs(b), vec2(1.0)) + 2.0 * sieve.margin);
}

// With y down, a counter-clockwise triangle has negative edge functions inside.
bool may_hold(vec2 a, vec2 b, vec2 c, bvec2 windings) {
    vec3 edges = vec3(cross2(a, b), cross2(b, c), cross2(c, a)), doubts = vec3(doubt(a, b), doubt(b, c), doubt(c, a));
    return (windings.x && all(lessThanEqual(edges, doubts))) || (windings.y && all(greaterThanEqual(edges, -doubts)));
}

bool may_cover(vec4 clip_a, vec4 clip_b, vec4 clip_c, bvec2 windings) {
    vec3 w = vec3(clip_a.w, clip_b.w, clip_c.w), z = vec3(clip_a.z, clip_b.z, clip_c.z);
    if (any(greaterThanEqual(z, w))) return !all(greaterThan(z, w));

    vec2 half_size = 0.5 * frame.size;
    vec2 a = clip_a.xy / w.x * half_size + half_size;
    vec2 b = clip_b.xy / w.y * half_size + half_size;
    vec2 c = clip_c.xy / w.z * half_size + half_size;
    vec2 low = min(min(a, b), c), high = max(max(a, b), c), first, last;
    if (!centres_within(low, high, first, last)) return false;
    // Clipping makes new vertices, which snap on their own.
    if (any(lessThan(low, vec2(0.0))) || any(greaterThan(high, frame.size))) return true;

    if (any(greaterThan(last - first, vec2(1.5)))) {
        float area = cross2(b - a, c - a), area_doubt = 2.0 * doubt(b - a, c - a) + 4.0 * sieve.margin * sieve.margin;
        return (windings.x && area <= area_doubt) || (windings.y && area >= -area_doubt);
    }
    bool found = false;
    for (int i = 0; i < 4; i++) {
        vec2 centre = vec2(i % 2 == 0 ? first.x : last.x, i < 2 ? first.y : last.y);
        found = found || may_hold(a - centre, b - centre, c - centre, windings);
    }
    return found;
}

uvec2 sift(uint slot, uint cluster) {
    if (!is_drawn(slot, frame.objects.at[slot].flags)) return uvec2(0u);
    Piece piece = load_piece(slot, cluster);
    vec2 low, high, first, last;
    if (screen_bounds(piece, low, high) && !centres_within(low, high, first, last)) return uvec2(0u);

    bvec2 windings = drawn_windings(piece);
    uvec2 mask = uvec2(0u);
    for (uint i = 0u; i < piece.count; i++) {
        vec4 a = posed_corner(piece, i, 0u).clip, b = posed_corner(piece, i, 1u).clip;
        if (may_cover(a, b, posed_corner(piece, i, 2u).clip, windings)) {
            mask |= i < 32u ? uvec2(1u << i, 0u) : uvec2(0u, 1u << (i - 32u));
        }
    }
    return mask;
}

void main() {
    uint task = interleaved(gl_GlobalInvocationID.x, sieve.stride);
    if (task >= sieve.task_count) return;
    uvec2 where = find_task(sieve.runs, sieve.run_count, sieve.first_task + task);
    uvec2 mask = sift(where.x, where.y);
    sieve.sifted.at[task] = uvec4(where, mask);
    uint count = uint(bitCount(mask.x) + bitCount(mask.y));
    if (count > 0u) atomicAdd(sieve.counts.at[task / GROUP_SIZE], count);
}
