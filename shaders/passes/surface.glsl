// An element in space, and the point of it that a pixel shows. Shading, masks and picks all start here.
#ifndef SURFACE_GLSL
#define SURFACE_GLSL
#include "gpu_scene/pose.glsl"

struct Surface {
    uint slot;
    uint element_index;
    PosedCluster posed;
    uvec3 vertices;
    mat3 corners;
    vec3 normal; // Of unit length, turned toward the eye.
};

// Normalises a vector whose squared length may overflow or vanish.
vec3 unit(vec3 vector) {
    return largest(vector) > 1e-36 ? normalize(rescaled(vector)) : vec3(0.0);
}

vec3 toward_eye(vec3 position) {
    return ORTHOGRAPHIC ? -CAMERA.forward : -unit(position);
}

bool is_triangle(Surface surface) {
    return is_triangles(surface.posed.cluster.flags);
}

Surface load_surface(uint slot, uint element_index) {
    PosedCluster posed = load_posed_cluster(slot, element_index / CLUSTER_SIZE);
    uvec3 vertices = corners_of(posed.cluster, element_index % CLUSTER_SIZE);
    mat3 p = transform_corners(posed.instance.eye_from_local, local_corners(posed, vertices));
    vec3 normal = unit(exact_cross(rescaled(p[1] - p[0]), rescaled(p[2] - p[0])));
    vec3 eye = toward_eye(p[0]);
    if (normal == vec3(0.0)) normal = eye;
    return Surface(slot, element_index, posed, vertices, p, dot(normal, eye) < 0.0 ? -normal : normal);
}

// Where the ray through a point of the image meets the triangle's plane, or passes closest to a line.
vec3 barycentric_at(Surface surface, vec2 point) {
    vec3 origin, direction;
    ray_through(point, origin, direction);
    mat3 p = surface.corners;
    float scale = unit_scale(max(largest(p[1] - p[0]), largest(p[2] - p[0])));
    precise vec3 first = (p[1] - p[0]) * scale, second = (p[2] - p[0]) * scale;
    // Starting the ray beside the triangle keeps small, far triangles precise.
    precise vec3 start = (origin + direction * exact_dot(p[0] - origin, CAMERA.forward) - p[0]) * scale;
    vec3 sideways = exact_cross(direction, second);
    // Two numerators, and their denominator.
    vec3 fraction = vec3(exact_dot(start, sideways), exact_dot(direction, exact_cross(start, first)),
                         exact_dot(first, sideways));
    if (!is_triangle(surface)) {
        fraction = vec3(0.0, exact_dot(exact_cross(direction, start), sideways), exact_dot(sideways, sideways));
    }
    // A point, or a triangle seen edge-on, has no better answer than its middle.
    bool is_defined = abs(fraction.z) > max(1e-9 * largest(fraction), 1e-30);
    precise vec2 uv = is_defined ? fraction.xy * reciprocal(fraction.z) : vec2(1.0 / 3.0);
    precise float rest = 1.0 - uv.x - uv.y;
    return vec3(rest, uv);
}

// The rule snaps vertices, so a covered pixel's centre can lie just outside the true triangle.
vec3 within_triangle(vec3 barycentric) {
    vec3 clamped = max(barycentric, 0.0);
    precise vec3 result = clamped * reciprocal(exact_dot(clamped, vec3(1.0)));
    return result;
}

vec3 position_at(Surface surface, vec3 barycentric) {
    mat3 p = surface.corners;
    precise vec3 position = p[0] + (p[1] - p[0]) * barycentric.y + (p[2] - p[0]) * barycentric.z;
    return position;
}

// Interpolating the corners of a huge triangle is only as precise as those far corners are.
// A point close to the eye is better found along its ray.
vec3 precise_position(Surface surface, vec2 point, vec3 barycentric) {
    mat3 p = surface.corners;
    vec3 interpolated = position_at(surface, barycentric);
    float extent = max(largest(p[1] - p[0]), largest(p[2] - p[0]));
    if (!is_triangle(surface) || extent < 4.0 * largest(interpolated)) return interpolated;
    vec3 origin, direction;
    ray_through(point, origin, direction);
    vec3 normal = exact_cross(rescaled(p[1] - p[0]), rescaled(p[2] - p[0]));
    float approach = exact_dot(direction, normal);
    if (abs(approach) < 1e-30) return interpolated;
    precise vec3 on_ray = origin + direction * (exact_dot(p[0] - origin, normal) * reciprocal(approach));
    // Beyond that rounding, the ray has missed the triangle and met only its plane.
    return largest(on_ray - interpolated) < 1e-4 * extent ? on_ray : interpolated;
}

// A hit, in the twelve words of a pick's payload.
struct HitRecord {
    uint slot; // For a cap, its owner's.
    uint element_index;
    vec2 barycentric;
    vec3 position;
    uint mesh;
    vec3 normal;
    uint id;
};

HitRecord hit_record(uint slot, uint element_index, ivec2 pixel) {
    Surface surface = load_surface(slot, element_index);
    vec2 point = vec2(pixel) + 0.5;
    vec3 barycentric = within_triangle(barycentric_at(surface, point));
    return HitRecord(owner_of(slot), element_index, barycentric.yz, precise_position(surface, point, barycentric),
                     surface.posed.instance.mesh.header.index, surface.normal, reported_id(slot));
}

#endif
