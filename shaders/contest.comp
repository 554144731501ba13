// One round of the small triangles' contest, a thread to a triangle. Coverage and depth are known here only within
// bounds, so whatever those leave in doubt is left to the rasteriser.
#version 460
#include "footprint.glsl"
#include "targets.glsl"

layout(local_size_x = 128) in;

const uint RAISE = 0u; // Raises the floor wherever the triangle surely covers a pixel.
const uint CLAIM = 1u; // Claims the pixels where it may reach the floor. A second claim, or a doubt, is a dispute.
const uint AWARD = 2u; // Takes its settled pixels, and asks to be drawn if it may win another.

// Whether all of the triangle is there.
bool is_solid(Piece piece, mat3 positions) {
    if (ALPHA && has(piece.part.flags, PART_CUTOUT)) return false;
    for (int i = 0; SECTIONS && i < 4; i++) {
        vec3 beyond;
        for (int j = 0; j < 3; j++) beyond[j] = plane_distance(frame.sections[i], positions[j]);
        // With room to spare, since a fragment's test is on an interpolated value.
        float most = max(max(beyond.x, beyond.y), beyond.z), least = min(min(beyond.x, beyond.y), beyond.z);
        if (!(most <= 0.0 && most <= 0.1 * least)) return false;
    }
    return true;
}

void main() {
    uint index = gl_GlobalInvocationID.x, round = dynamic(sieve.round);
    if (index * 3u >= sieve.draws.at[0]) return;
    uvec2 where = sieve.survivors.at[index];
    uint triangle = where.y % CLUSTER_SIZE;
    Piece piece = load_piece(where.x, where.y / CLUSTER_SIZE);
    Corner a = posed_corner(piece, triangle, 0u), b = posed_corner(piece, triangle, 1u);
    Corner c = posed_corner(piece, triangle, 2u);
    bool solid = is_solid(piece, mat3(a.position, b.position, c.position));
    bvec2 windings = drawn_windings(piece);
    Footprint footprint;
    bool more = find_footprint(a.clip, b.clip, c.clip, footprint);

    vec2 ab = footprint.b - footprint.a, ac = footprint.c - footprint.a;
    vec3 depths = vec3(a.clip.z, b.clip.z, c.clip.z) / vec3(a.clip.w, b.clip.w, c.clip.w);
    vec2 rises = depths.yz - depths.x;
    vec2 slope = vec2(rises.x * ac.y - rises.y * ab.y, rises.y * ab.x - rises.x * ac.x) / cross2(ab, ac);
    // Snapping moves the plane sideways, a thin triangle's slope rounds badly, and so does the depth itself.
    float thinness = outline(footprint) * outline(footprint) / abs(cross2(ab, ac));
    float slack = 2.0 * sieve.margin * (abs(slope.x) + abs(slope.y)) + 5e-7 * (abs(rises.x) + abs(rises.y)) * thinness
                + 4e-6 * max(max(depths.x, depths.y), depths.z);

    bool in_doubt = false;
    for (vec2 next = footprint.first; more; more = next.y <= footprint.last.y) {
        vec2 centre = next;
        next = next.x < footprint.last.x ? next + vec2(1.0, 0.0) : vec2(footprint.first.x, next.y + 1.0);
        if (!may_hold(footprint, windings, centre)) continue;
        uint pixel = standing_at(centre);
        precise float middle = fma(slope.x, centre.x - footprint.a.x, fma(slope.y, centre.y - footprint.a.y, depths.x));
        precise float least = middle - slack, most = middle + slack;
        bool sure = solid && least > 0.0 && surely_holds(footprint, windings, centre);
        if (round == RAISE) {
            if (sure) atomicMax(sieve.standings.at[pixel].floor, floatBitsToUint(least));
            continue;
        }
        if (max(most, 0.0) < uintBitsToFloat(sieve.standings.at[pixel].floor)) continue;
        if (round == CLAIM) {
            uint claim = sure && least > sieve.standings.at[pixel].depth ? CLAIMED : DISPUTED;
            if (has(atomicOr(sieve.standings.at[pixel].shown.y, claim), CLAIMED)) {
                atomicOr(sieve.standings.at[pixel].shown.y, DISPUTED);
            }
        } else if (is_settled(sieve.standings.at[pixel].shown)) {
            imageStore(stored_visibility, ivec2(centre), uvec4(where.x + 1u, where.y, 0u, 0u));
        } else {
            in_doubt = true;
        }
    }
    if (in_doubt) keep_more(index / CLUSTER_SIZE, index / 32u % 2u, 1u << (index % 32u));
}
