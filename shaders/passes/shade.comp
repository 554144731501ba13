// Shades each pixel of the visibility buffer once, with the background and the ground grid behind it.
#version 460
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
    float reach = pixels * CAMERA.pixel_size.y * (ORTHOGRAPHIC ? 1.0 : dot(position, CAMERA.forward));
    float angle = 2.0 * PI * fract(dot(vec2(pixel), vec2(0.7548777, 0.5698403))), blocked = 0.0;
    vec2 spoke = vec2(cos(angle), sin(angle));
    for (int i = 0; i < TAPS; i++) {
        spoke = mat2(-0.7373689, 0.6754903, -0.6754903, -0.7373689) * spoke;
        ivec2 tap = pixel + ivec2(spoke * (1.5 + pixels * float(i) / float(TAPS)));
        tap = clamp(tap, ivec2(0), ivec2(frame.size) - 1);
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
    float lines = max(0.12 * grid_lines(cells, per_pixel), 0.28 * grid_lines(cells / 10.0, per_pixel / 10.0));
    return lines * (1.0 - smoothstep(0.3, 1.0, length(here.xy) * grid_spacing / grid_reach));
}

void main() {
    current_view = gl_WorkGroupID.z;
    ivec2 pixel = area.xy + ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThan(pixel, area.zw))) return;
    vec2 point = vec2(pixel) + 0.5;
    uvec2 visible = texelFetch(visibility, stacked(pixel), 0).xy;
    vec3 gradient = mix(vec3(0.25, 0.275, 0.32), vec3(0.115, 0.125, 0.15), point.y / float(frame.size.y));
    vec4 color = frame_is(FRAME_GRADIENT) ? vec4(gradient, 1.0) : unpackUnorm4x8(frame.background);
    float nearest = 3e38;
    if (!ONLY_BACKDROP && visible.x != 0u) {
        Surface surface = load_surface(visible.x - 1u, visible.y);
        float ambient = 1.0;
        if (SSAO || GRID) {
            vec3 position = precise_position(surface, point, within_triangle(barycentric_at(surface, point)));
            nearest = dot(position, CAMERA.forward);
            if (SSAO) ambient = openness(pixel, position, surface.normal);
        }
        bool is_cap = SECTIONS && surface.posed.instance.is_cap;
        color = vec4(is_cap ? shade_cut_face(surface, pixel) : shade(surface, point, ambient).rgb, 1.0);
    }
    if (GRID) color = mix(color, vec4(0.7, 0.73, 0.8, 1.0), grid_coverage(point, nearest));
    imageStore(shaded, stacked(pixel), uvec4(packUnorm4x8(color)));
}
