// Draws lines into the shaded image: where objects meet, where a surface creases or steps, and for X-ray, along the
// contours of what is hidden. It compares each pixel with its neighbours, so its cost does not depend on the scene.
#version 460
#include "passes/display.glsl"
#include "passes/targets.glsl"
#include "visibility/rule.glsl"

layout(local_size_x = 16, local_size_y = 8) in;

layout(push_constant) uniform AreaConstants {
    ivec4 area;
};

// The cosines of the angles between two normals at which a crease begins to show, and shows fully: 28 and 40 degrees.
const float FAINTEST_CREASE = 0.883, FULL_CREASE = 0.766;

vec3 position_of(ivec2 pixel) {
    vec3 origin, direction;
    ray_through(vec2(pixel) + 0.5, origin, direction);
    return origin + direction * distance_of(frame.keys.at[pixel_index(pixel)].y);
}

// How strong the line between a pixel and one neighbour is, if this pixel is the one to show it.
float edge_toward(ivec2 pixel, uvec2 own, vec3 position, vec3 normal, ivec2 offset) {
    ivec2 beside = in_image(pixel + offset);
    uvec2 other = texelFetch(visibility, stacked(beside), 0).xy;
    if (other == own) return 0.0;
    if (other.x == 0u) return 1.0;
    vec4 other_normal = unpackSnorm4x8(frame.normals.at[pixel_index(beside)]);
    if (other_normal.w == 0.0) return 0.0;

    // In pixels. On one surface, each of the two lies about in the other's plane.
    vec3 apart = (position_of(beside) - position) / pixel_width(dot(position, CAMERA.forward));
    vec2 off_planes = vec2(dot(apart, normal), dot(apart, other_normal.xyz));
    bool is_off = max(abs(off_planes.x), abs(off_planes.y)) > 1.5 + 0.25 * length(apart);
    // At a crease the planes cross between the two pixels, however steep one of them is.
    bool is_step = is_off && (off_planes.x * off_planes.y >= 0.0 || length(apart) > 12.0);
    // A line is one pixel wide: on the nearer side of a step, and otherwise left of or above the meeting.
    if (is_step) return float(dot(apart, CAMERA.forward) > 0.0);
    if (offset.x + offset.y < 0) return 0.0;
    if (other.x != own.x) return 1.0;
    return 0.7 * (1.0 - smoothstep(FULL_CREASE, FAINTEST_CREASE, dot(normal, other_normal.xyz)));
}

float edge_at(ivec2 pixel, uvec2 own) {
    vec4 normal = unpackSnorm4x8(frame.normals.at[pixel_index(pixel)]);
    if (normal.w == 0.0) return 0.0;
    vec3 position = position_of(pixel);
    float strongest = 0.0;
    for (int i = 0; i < 4; i++) {
        strongest = max(strongest, edge_toward(pixel, own, position, normal.xyz, neighbour_offset(i)));
    }
    return strongest;
}

// As in a radiograph, a pixel is brighter the more surfaces it passes. Where that number changes, something begins.
vec3 x_rayed(ivec2 pixel, vec3 color) {
    const vec3 GLOW = vec3(0.62, 0.8, 0.95);
    uint own = frame.surface_counts.at[pixel_index(pixel)], fewest = own;
    for (int i = 0; i < 4; i++) {
        fewest = min(fewest, frame.surface_counts.at[pixel_index(in_image(pixel + neighbour_offset(i)))]);
    }
    float depth = float(own) / (float(own) + 10.0);
    return mix(color * 0.5, GLOW, fewest < own ? 0.35 + 0.6 * depth : 0.6 * depth);
}

void main() {
    current_view = gl_WorkGroupID.z;
    ivec2 pixel = area.xy + ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThan(pixel, area.zw))) return;
    uvec2 own = texelFetch(visibility, stacked(pixel), 0).xy;
    if (own.x == 0u) return;
    float edge = EDGES ? edge_at(pixel, own) : 0.0;
    if (edge == 0.0 && !frame_is(FRAME_X_RAY)) return;
    vec4 color = unpackUnorm4x8(imageLoad(shaded, stacked(pixel)).x);
    color = mix(color, vec4(ink_for(color.rgb), 1.0), edge);
    if (frame_is(FRAME_X_RAY)) color.rgb = x_rayed(pixel, color.rgb);
    imageStore(shaded, stacked(pixel), uvec4(packUnorm4x8(color)));
}
