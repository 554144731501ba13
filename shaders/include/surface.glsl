// A whole posed triangle, from its slot and address: what shading and hits are made from.
#ifndef SURFACE_GLSL
#define SURFACE_GLSL
#include "pose.glsl"

struct Surface {
    Piece piece;
    uvec3 vertices;
    mat3 corners;
    vec3 normal; // Of unit length, turned toward the eye.
};

vec3 toward_eye(vec3 position) {
    return frame_is(FRAME_ORTHOGRAPHIC) ? -frame.forward : -unit(position);
}

Surface load_surface(uint slot, uint address) {
    Surface surface;
    surface.piece = load_piece(slot, address / CLUSTER_SIZE);
    for (uint i = 0u; i < 3u; i++) {
        Corner corner = posed_corner(surface.piece, address % CLUSTER_SIZE, i);
        surface.vertices[i] = corner.vertex;
        surface.corners[i] = corner.position;
    }
    mat3 p = surface.corners;
    vec3 normal = unit(cross(unit(p[1] - p[0]), unit(p[2] - p[0]))), eye = toward_eye(p[0]);
    if (normal == vec3(0.0) || is_sprite(surface.piece)) normal = eye;
    surface.normal = dot(normal, eye) < 0.0 ? -normal : normal;
    return surface;
}

// Where the ray through a point of the image meets the triangle's plane, or passes closest to a line.
vec3 barycentric_at(Surface surface, vec2 point) {
    vec3 origin, direction;
    ray_through(point, origin, direction);
    mat3 p = surface.corners;
    vec3 spans = abs(p[1] - p[0]) + abs(p[2] - p[0]);
    float scale = 1.0 / max(spans.x + spans.y + spans.z, 1e-36);
    vec3 first = (p[1] - p[0]) * scale, second = (p[2] - p[0]) * scale;
    // Starting the ray beside the triangle keeps small, far triangles precise.
    vec3 start = (origin + direction * dot(p[0] - origin, frame.forward) - p[0]) * scale;
    vec3 sideways = cross(direction, second);
    vec2 uv = vec2(dot(start, sideways), dot(direction, cross(start, first))) / dot(first, sideways);
    if (is_sprite(surface.piece)) uv = vec2(0.0, dot(cross(direction, start), sideways) / dot(sideways, sideways));
    if (!all(lessThan(abs(uv), vec2(1e9)))) uv = vec2(1.0 / 3.0);
    return vec3(1.0 - uv.x - uv.y, uv);
}

// The rasteriser snaps vertices, so a covered pixel's centre can lie just outside the true triangle.
vec3 within_triangle(vec3 barycentric) {
    vec3 clamped = max(barycentric, 0.0);
    return clamped / (clamped.x + clamped.y + clamped.z);
}

vec3 position_at(Surface surface, vec3 barycentric) {
    mat3 p = surface.corners;
    return p[0] + (p[1] - p[0]) * barycentric.y + (p[2] - p[0]) * barycentric.z;
}

// A hit, in the twelve words of a pick's payload. Mirrors HitRecord in render/records.rs.
struct HitRecord {
    uint slot;
    uint address;
    vec2 barycentric;
    vec3 position;
    uint mesh;
    vec3 normal;
    uint id;
};

HitRecord hit_record(Surface surface, uint slot, uint address, vec3 barycentric) {
    vec3 inside = within_triangle(barycentric);
    vec3 position = position_at(surface, inside);
    return HitRecord(slot, address, inside.yz, position, surface.piece.part.mesh, surface.normal, reported_id(slot));
}

#endif
