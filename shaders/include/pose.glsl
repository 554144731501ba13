// Where a vertex is. Every pass poses through this code, and every step is an explicit, precise operation,
// so that all of them get the same bits. Mirrors scene/posed.rs.
#ifndef POSE_GLSL
#define POSE_GLSL
#include "scene.glsl"

const float KEYFRAMES_PER_SECOND = 10.0;
// Half of the width at which lines and points are drawn, in pixels.
const float LINE_REACH = 0.75, POINT_REACH = 1.5;

// One cluster of one object, ready to pose its vertices.
struct Piece {
    Object object;
    Cluster cluster;
    Part part;
    uint count;
    mat3 linear;
    vec3 translation;
    bool mirrored;
    uvec2 frames;
    float frame_weight;
};

vec3 affine(mat3 linear, vec3 translation, vec3 p) {
    precise vec3 result = fma(linear[0], p.xxx, fma(linear[1], p.yyy, fma(linear[2], p.zzz, translation)));
    return result;
}

float plane_distance(vec4 plane, vec3 p) {
    precise float result = fma(plane.x, p.x, fma(plane.y, p.y, fma(plane.z, p.z, plane.w)));
    return result;
}

vec4 to_clip(vec3 p) {
    return vec4(plane_distance(frame.clip_x, p), plane_distance(frame.clip_y, p),
                plane_distance(frame.clip_z, p), plane_distance(frame.clip_w, p));
}

bool is_rigged(Piece piece) {
    return RIGS && has(piece.object.flags, OBJECT_RIGGED);
}

bool is_sprite(Piece piece) {
    return SPRITES && has(piece.part.flags, PART_LINES | PART_POINTS);
}

Piece load_piece(uint slot, uint cluster) {
    Piece piece;
    Object object = frame.objects.at[slot];
    piece.object = object;
    piece.cluster = frame.clusters.at[object.first_cluster + cluster];
    piece.part = frame.parts.at[piece.cluster.part_and_count / CLUSTER_SIZE];
    piece.count = piece.cluster.part_and_count % CLUSTER_SIZE + 1u;

    piece.linear = mat3(object.x, object.y, object.z);
    precise vec3 translation = (object.high - frame.eye_high) + (object.low - frame.eye_low);
    if (WALKERS && has(object.flags, OBJECT_WALKER)) {
        Walker walker = frame.walkers.at[(slot - frame.first_walker_slot) / frame.objects_per_walker];
        vec2 heading = unpackSnorm2x16(walker.heading);
        mat3 turn = mat3(heading.y, 0.0, -heading.x, 0.0, 1.0, 0.0, heading.x, 0.0, heading.y);
        for (int i = 0; i < 3; i++) piece.linear[i] = affine(turn, vec3(0.0), piece.linear[i]);
        precise vec3 feet = (walker.position - frame.eye_high) - frame.eye_low;
        translation = affine(turn, feet, object.high);
    }
    piece.translation = translation;
    piece.mirrored = has(object.flags, OBJECT_MIRRORED);
    if (is_rigged(piece)) piece.mirrored = piece.mirrored != (frame.poses.at[object.motion].x != 0u);

    piece.frames = uvec2(0u);
    piece.frame_weight = 0.0;
    if (KEYFRAMES && has(piece.part.flags, PART_KEYFRAMED) && frame_is(FRAME_POSED)) {
        precise float position = (frame.time * object.speed + object.phase) * KEYFRAMES_PER_SECOND;
        precise float whole = floor(position), weight = position - whole;
        uint first = object.motion & 0xffffu, count = max(object.motion >> 16, 1u);
        uint steps = uint(min(abs(whole), 4e9)) % count;
        uint from = whole < 0.0 ? (count - steps) % count : steps;
        piece.frames = first + uvec2(from, (from + 1u) % count);
        piece.frame_weight = weight;
    }
    return piece;
}

// A pose is a header (mirrored, joint count, morph count), its matrix, its joints' matrices, then its morph weights.
vec3 through_pose_matrix(uint at, vec4 p) {
    vec3 result;
    for (uint row = 0u; row < 3u; row++) {
        vec4 plane = uintBitsToFloat(frame.poses.at[at + row]);
        result[row] = plane_distance(vec4(plane.xyz, p.w == 0.0 ? 0.0 : plane.w), p.xyz);
    }
    return result;
}

// Poses a position (w = 1) or a normal (w = 0), given the streams of its rest value and of its shapes.
vec3 deform(Piece piece, uint vertex, uint rest, uint shapes, float w) {
    Part part = piece.part;
    if (KEYFRAMES && has(part.flags, PART_KEYFRAMED) && shapes != NONE) {
        uvec2 at = shapes + (piece.frames * part.vertex_count + vertex) * 3u;
        vec3 from = load_vec3(at.x);
        precise vec3 blended = fma(load_vec3(at.y) - from, vec3(piece.frame_weight), from);
        return blended;
    }
    precise vec3 value = load_vec3(rest + vertex * 3u);
    if (!is_rigged(piece)) return value;

    uint pose = piece.object.motion;
    uvec4 header = frame.poses.at[pose];
    for (uint i = 0u; i < header.z && shapes != NONE; i++) {
        uvec2 morph = frame.poses.at[pose + 4u + header.y * 3u + i].xy;
        if (morph.x >= part.shape_count) break;
        vec3 displacement = load_vec3(shapes + (morph.x * part.vertex_count + vertex) * 3u);
        value = fma(displacement, vec3(uintBitsToFloat(morph.y)), value);
    }
    if (part.influence_count == 0u || header.y == 0u) return through_pose_matrix(pose + 1u, vec4(value, w));
    precise vec3 skinned = vec3(0.0);
    for (uint i = 0u; i < part.influence_count; i++) {
        uint at = part.influences + (vertex * part.influence_count + i) * 2u;
        vec3 pulled = through_pose_matrix(pose + 4u + frame.geometry.at[at] * 3u, vec4(value, w));
        skinned = fma(pulled, vec3(uintBitsToFloat(frame.geometry.at[at + 1u])), skinned);
    }
    return skinned;
}

vec3 posed_position(Piece piece, uint vertex) {
    return affine(piece.linear, piece.translation, deform(piece, vertex, piece.part.positions, piece.part.shapes, 1.0));
}

struct Corner {
    uint vertex;
    vec3 position;
    vec4 clip;
};

// A point is a square and a line a band, each of two triangles. So one pipeline draws everything in one order,
// and widths do not depend on the driver.
Corner sprite_corner(Piece piece, uint triangle, uint number) {
    uint quad_corner = triangle % 2u + number;
    vec2 side = vec2(quad_corner / 2u, quad_corner % 2u) * 2.0 - 1.0;
    bool is_line = has(piece.part.flags, PART_LINES);
    uint first = piece.cluster.indices + (is_line ? triangle & ~1u : triangle / 2u);
    uvec2 ends = uvec2(frame.geometry.at[first], frame.geometry.at[first + uint(is_line)]);
    precise vec3 a = posed_position(piece, ends.x), b = posed_position(piece, ends.y);

    // A line's direction on screen needs both ends in front of the eye.
    vec4 clip_a = to_clip(a), clip_b = to_clip(b);
    precise float margin = frame_is(FRAME_ORTHOGRAPHIC) ? -1e30 : max(clip_a.w, clip_b.w) * 1e-5;
    precise float depth_a = clip_a.w - margin, depth_b = clip_b.w - margin;
    if ((depth_a < 0.0) != (depth_b < 0.0)) {
        precise vec3 crossing = fma(b - a, vec3(depth_a / (depth_a - depth_b)), a);
        if (depth_a < 0.0) a = crossing; else b = crossing;
        clip_a = to_clip(a), clip_b = to_clip(b);
    }
    precise vec2 along = (clip_b.xy / clip_b.w - clip_a.xy / clip_a.w) * frame.size;
    precise float span = sqrt(fma(along.x, along.x, along.y * along.y));
    along = span > 1e-6 && span < 1e30 ? along / span : vec2(1.0, 0.0);

    Corner corner = side.x < 0.0 ? Corner(ends.x, a, clip_a) : Corner(ends.y, b, clip_b);
    precise vec2 offset = (along * side.x + vec2(-along.y, along.x) * side.y) * (is_line ? LINE_REACH : POINT_REACH);
    precise vec2 moved = fma(offset * 2.0 / frame.size, corner.clip.ww, corner.clip.xy);
    corner.clip.xy = moved;
    return corner;
}

// One corner of one of the piece's `count` triangles.
Corner posed_corner(Piece piece, uint triangle, uint number) {
    if (is_sprite(piece)) return sprite_corner(piece, triangle, number);
    uint vertex = frame.geometry.at[piece.cluster.indices + triangle * 3u + number];
    vec3 position = posed_position(piece, vertex);
    return Corner(vertex, position, to_clip(position));
}

// Whether triangles that wind counter-clockwise (x) and clockwise (y) on screen are drawn.
bvec2 drawn_windings(Piece piece) {
    return has(piece.part.flags, PART_DOUBLE_SIDED) ? bvec2(true) : bvec2(!piece.mirrored, piece.mirrored);
}

uint winding_bits(Piece piece) {
    bvec2 windings = drawn_windings(piece);
    return (windings.x ? DRAWS_COUNTER_CLOCKWISE : 0u) | (windings.y ? DRAWS_CLOCKWISE : 0u);
}

#endif
