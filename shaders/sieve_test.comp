// Finds the triangles of each task that may cover a pixel centre.
#version 460
#include "footprint.glsl"

layout(local_size_x = 128) in;

// In the contest one thread visits every pixel of a triangle's box, so it takes none larger than this.
const float SMALL_BOX = 80.0;

bool may_cover(vec4 a, vec4 b, vec4 c, bvec2 windings, out bool small) {
    small = false;
    vec3 w = vec3(a.w, b.w, c.w), z = vec3(a.z, b.z, c.z);
    if (any(greaterThanEqual(z, w))) return !all(greaterThan(z, w));
    Footprint footprint;
    if (!find_footprint(a, b, c, footprint)) return false;
    if (footprint.clipped) return true;

    vec2 first = footprint.first, last = footprint.last;
    vec2 ab = footprint.b - footprint.a, ac = footprint.c - footprint.a;
    float area = cross2(ab, ac);
    // A sliver's depth depends too much on how its corners round.
    bool sliver = !(abs(area) > 0.25 * sieve.margin * outline(footprint));
    vec2 box = max(max(abs(ab), abs(ac)), abs(ac - ab)) + 1.0;
    small = box.x * box.y <= SMALL_BOX && !sliver && all(greaterThan(z, vec3(0.0)));

    if (any(greaterThan(last - first, vec2(1.5)))) {
        float area_doubt = 2.0 * doubt(ab, ac) + 4.0 * sieve.margin * sieve.margin;
        return (windings.x && area <= area_doubt) || (windings.y && area >= -area_doubt);
    }
    bool found = false;
    for (int i = 0; i < 4; i++) {
        found = found || may_hold(footprint, windings, vec2(i % 2 == 0 ? first.x : last.x, i < 2 ? first.y : last.y));
    }
    return found;
}

// A bit for each surviving triangle (xy), and for each of those that is small (zw).
uvec4 sift(uint slot, uint cluster) {
    if (!is_drawn(slot, frame.objects.at[slot].flags)) return uvec4(0u);
    Piece piece = load_piece(slot, cluster);
    vec2 low, high, first, last;
    if (screen_bounds(piece, low, high) && !centres_within(low, high, first, last)) return uvec4(0u);

    bvec2 windings = drawn_windings(piece);
    uvec4 masks = uvec4(0u);
    for (uint i = 0u; i < piece.count; i++) {
        vec4 a = posed_corner(piece, i, 0u).clip, b = posed_corner(piece, i, 1u).clip;
        bool small;
        if (may_cover(a, b, posed_corner(piece, i, 2u).clip, windings, small)) {
            uvec2 bit = i < 32u ? uvec2(1u << i, 0u) : uvec2(0u, 1u << (i - 32u));
            masks |= uvec4(bit, small ? bit : uvec2(0u));
        }
    }
    return masks;
}

void main() {
    uint task = interleaved(gl_GlobalInvocationID.x, sieve.stride);
    if (task >= sieve.task_count) return;
    uvec2 where = find_task(sieve.runs, sieve.run_count, sieve.first_task + task);
    uvec4 masks = sift(where.x, where.y);
    if (dynamic(sieve.others_offset) != 0u) {
        keep(task + sieve.others_offset, where, masks.xy ^ masks.zw);
        masks.xy = masks.zw;
    }
    keep(task, where, masks.xy);
}
