// Shades each pixel of the visibility buffer once, with the background and the ground grid behind it.
#version 460
#include "passes/lighting.glsl"
#include "passes/cut_face.glsl"
#include "visibility/rule.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(push_constant) uniform ShadeConstants {
    ivec4 area; // The first and last pixels to shade.
    vec3 grid_origin; // The ground below the view's target.
    float grid_spacing;
    vec3 grid_across;
    float grid_reach;
    vec2 grid_phase; // How many cells the origin is from a crossing of major lines.
};

// Screen-space ambient occlusion: how open the hemisphere above a point is, from a spiral of nearby depths.
float openness(ivec2 pixel, vec3 position, vec3 normal) {
    const int TAPS = 24;
    float pixels = float(frame.size.y) * 0.04;
    float reach = pixels * pixel_width(dot(position, CAMERA.forward));
    float angle = 2.0 * PI * fract(dot(vec2(pixel), vec2(0.7548777, 0.5698403))), blocked = 0.0;
    vec2 spoke = vec2(cos(angle), sin(angle));
    for (int i = 0; i < TAPS; i++) {
        spoke = mat2(-0.7373689, 0.6754903, -0.6754903, -0.7373689) * spoke;
        ivec2 tap = in_image(pixel + ivec2(spoke * (1.5 + pixels * float(i) / float(TAPS))));
        uint depth = frame.keys.at[pixel_index(tap)].y;
        if (depth == 0u) continue;
        vec3 origin, direction;
        ray_through(vec2(tap) + 0.5, origin, direction);
        vec3 offset = (origin + direction * distance_of(depth) - position) / reach;
        float squared = dot(offset, offset) + 1e-4;
        blocked += max(dot(offset, normal) * inversesqrt(squared) - 0.12, 0.0) / (1.0 + 0.35 * squared);
    }
    return clamp(1.0 - 2.4 * blocked / float(TAPS), 0.0, 1.0);
}

// Eye-dome lighting: a point darkens by how far it lies behind its neighbours on screen. That shows a cloud's shape
// without any normals.
float eye_dome(ivec2 pixel) {
    int reach = int(frame.point_size + 1u) / 2;
    float own = distance_of(frame.keys.at[pixel_index(pixel)].y), behind = 0.0;
    for (int i = 0; i < 4; i++) {
        uint depth = frame.keys.at[pixel_index(in_image(pixel + neighbour_offset(i) * reach))].y;
        if (depth != 0u) behind += max(own - distance_of(depth), 0.0);
    }
    float slope = behind / (float(reach) * pixel_width(own));
    return mix(0.12, 1.0, 1.0 / (1.0 + 0.22 * slope));
}

// Where the ray through a point meets the ground: two coordinates in cells, and the depth.
vec3 on_ground(vec2 point) {
    vec3 origin, direction;
    ray_through(point, origin, direction);
    float rise = dot(direction, frame.up);
    float along = abs(rise) > 1e-12 ? dot(grid_origin - origin, frame.up) / rise : -1.0;
    vec3 offset = (origin + direction * along - grid_origin) / grid_spacing;
    return vec3(dot(offset, grid_across), dot(offset, cross(frame.up, grid_across)), along);
}

float grid_lines(vec2 cells, vec2 per_pixel) {
    vec2 lines = (1.0 - min(abs(cells - round(cells)) / per_pixel, 1.0)) * (1.0 - smoothstep(0.05, 0.3, per_pixel));
    return max(lines.x, lines.y);
}

float grid_coverage(vec2 point, float nearest) {
    vec3 here = on_ground(point);
    // A surface that lies on the ground hides the grid.
    if (here.z <= 0.0 || here.z * 1.001 >= nearest) return 0.0;
    vec2 per_pixel = abs(on_ground(point + vec2(1.0, 0.0)).xy - here.xy)
                   + abs(on_ground(point + vec2(0.0, 1.0)).xy - here.xy);
    vec2 cells = here.xy + grid_phase;
    float lines = max(0.05 * grid_lines(cells, per_pixel), 0.14 * grid_lines(cells / 10.0, per_pixel / 10.0));
    return lines * (1.0 - smoothstep(0.3, 1.0, length(here.xy) * grid_spacing / grid_reach));
}

Radiance backdrop(vec2 point) {
    if (ENVIRONMENTS && dynamic(CAMERA.backdrop) == BACKDROP_ENVIRONMENT) {
        vec3 origin, direction;
        ray_through(point, origin, direction);
        return Radiance(environment(normalize(direction), 0.0), 1.0, 1.0);
    }
    vec4 color = decoded(plain_backdrop(point.y));
    return Radiance(color.rgb, color.a, 0.0);
}

// `nearest` gets the surface's depth, if the grid needs it.
Radiance shade_surface(Surface surface, ivec2 pixel, inout float nearest) {
    vec2 point = vec2(pixel) + 0.5;
    float ambient = 1.0;
    if (SSAO || GRID) {
        vec3 position = precise_position(surface, point, within_triangle(barycentric_at(surface, point)));
        nearest = dot(position, CAMERA.forward);
        if (SSAO) ambient = openness(pixel, position, surface.normal);
    }
    Layer layer;
    if (SECTIONS && surface.posed.instance.is_cap) {
        // It has an outline of its own, so edges leave it alone.
        layer = Layer(from_srgb(shade_cut_face(surface, pixel)), vec3(0.0), false, 0u);
    } else {
        layer = shade(surface, point, ambient);
    }
    if (is_points(surface.posed.cluster.flags) && frame_is(FRAME_EYE_DOME)) layer.light *= eye_dome(pixel);
    if (EDGES) frame.normals.at[pixel_index(pixel)] = layer.normal;
    return Radiance(layer.light, 1.0, float(layer.is_lit));
}

void main() {
    current_view = gl_WorkGroupID.z;
    ivec2 pixel = area.xy + ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThan(pixel, area.zw))) return;
    vec2 point = vec2(pixel) + 0.5;
    uvec2 visible = ONLY_BACKDROP ? uvec2(0u) : texelFetch(visibility, stacked(pixel), 0).xy;
    float nearest = 3e38;
    Radiance radiance;
    if (ONLY_BACKDROP || visible.x == 0u) {
        radiance = backdrop(point);
    } else {
        radiance = shade_surface(load_surface(visible.x - 1u, visible.y), pixel, nearest);
    }
    if (GRID) {
        float coverage = grid_coverage(point, nearest);
        radiance.light = mix(radiance.light, vec3(0.45, 0.49, 0.6), coverage);
        radiance.alpha = mix(radiance.alpha, 1.0, coverage);
    }
    if (TRANSPARENCY) keep_radiance(pixel_index(pixel), radiance);
    imageStore(shaded, stacked(pixel), uvec4(packUnorm4x8(displayed(radiance))));
}
