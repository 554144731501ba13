// Finishes the picture: smooths edges, then tints and outlines what is selected or hovered.
#version 460
#include "passes/highlights.glsl"
#include "passes/targets.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(push_constant) uniform CompositeConstants {
    Highlights highlights;
};

const vec3 SELECTED = vec3(1.0, 0.6, 0.1), HOVERED = vec3(0.75, 0.9, 1.0), HOVERED_ELEMENT = vec3(0.3, 0.7, 1.0);

vec4 color_at(ivec2 pixel) {
    return unpackUnorm4x8(imageLoad(shaded, stacked(in_image(pixel))).x);
}

// A transparent background counts as darker than black, so that every outline on it is an edge.
float luma(vec4 color) {
    return dot(color.rgb, vec3(0.3, 0.55, 0.15)) + (color.a - 1.0);
}

// Morphological anti-aliasing: follows a contrast edge to the ends of its stair step, and blends across the edge
// by how much of this pixel the straight line between them would cover.
vec4 smoothed(ivec2 pixel) {
    const int SEARCH = 8;
    vec4 centre = color_at(pixel);
    float own = luma(centre), strongest = 0.0, faintest = 0.0;
    ivec2 across = ivec2(0);
    vec4 beyond = centre;
    for (int i = 0; i < 4; i++) {
        ivec2 side = (i < 2 ? ivec2(1, 0) : ivec2(0, 1)) * (i % 2 * 2 - 1);
        vec4 neighbour = color_at(pixel + side);
        float contrast = abs(luma(neighbour) - own);
        faintest += contrast * 0.25;
        // Favouring the horizontal edge settles the ties at a step's corner.
        if (contrast * (i < 2 ? 1.0 : 1.02) > strongest) strongest = contrast, across = side, beyond = neighbour;
    }
    if (strongest < 0.05) return centre;

    float other = luma(beyond);
    vec2 run = vec2(SEARCH), turns = vec2(0.0);
    for (int i = 0; i < 2 * SEARCH; i++) {
        int end = i / SEARCH, steps = i % SEARCH + 1;
        ivec2 at = pixel + across.yx * steps * (end * 2 - 1);
        float near = luma(color_at(at)), far = luma(color_at(at + across));
        bool crossed = abs(near - other) < abs(near - own);
        if (crossed || abs(far - own) < abs(far - other)) {
            vec2 chosen = vec2(1 - end, end);
            run = mix(run, vec2(steps), chosen), turns += chosen * float(crossed);
            i = end * SEARCH + SEARCH - 1;
        }
    }
    vec2 covered = turns * max(0.5 - (run - 0.5) / (run.x + run.y - 1.0), 0.0);
    // A lone pixel or a diagonal has no run to follow.
    float speck = 0.4 * smoothstep(0.3, 0.9, faintest / strongest) + 0.12 * step(0.45, faintest / strongest);
    return mix(centre, beyond, max(max(covered.x, covered.y), speck));
}

vec3 tinted(vec3 color, uint emphasis) {
    return emphasis == 2u ? mix(color, SELECTED, 0.2) : emphasis == 1u ? mix(color, HOVERED, 0.1) : color;
}

// A bright line between a dark one and the object, so that it shows on any colour.
vec3 highlighted(ivec2 pixel, vec3 color) {
    const ivec2 TAPS[5] = ivec2[](ivec2(1, 0), ivec2(1, 1), ivec2(2, 0), ivec2(2, 2), ivec2(OUTLINE_REACH, 0));
    uint own = texelFetch(visibility, pixel, 0).x;
    uint own_emphasis = emphasis(highlights, own);
    int tap_count = highlights.tiles.at[tile_of(pixel)] != 0u ? 20 : 0;
    uint line = 0u, border = 0u, hidden_line = 0u;
    for (int i = 0; i < tap_count; i++) {
        ivec2 offset = TAPS[i / 4] * (i % 2 * 2 - 1);
        ivec2 at = in_image(pixel + (i % 4 < 2 ? offset : ivec2(-offset.y, offset.x)));
        uint shown = texelFetch(visibility, at, 0).x;
        uint found = shown == own ? 0u : emphasis(highlights, shown);
        // Between two highlighted objects, each takes one pixel of a shared line.
        if (i < (own_emphasis == 0u ? 12 : 4)) line = max(line, found);
        if (own_emphasis == 0u) border = max(border, found);
        if (i >= 8) continue;
        uint silhouette = frame.silhouettes.at[pixel_index(at)];
        if (silhouette == frame.silhouettes.at[pixel_index(pixel)]) continue;
        hidden_line = max(hidden_line, emphasis(highlights, silhouette));
    }
    color = tinted(color, own_emphasis);
    if (line != 0u) return line == 2u ? SELECTED : mix(color, HOVERED, 0.85);
    if (border != 0u) color *= border == 2u ? 0.25 : 0.6;
    if (hidden_line == 0u) return color;
    return hidden_line == 2u ? mix(color, SELECTED, 0.55) : mix(color, HOVERED, 0.3);
}

void main() {
    current_view = gl_WorkGroupID.z;
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, frame.size))) return;
    vec4 premultiplied = smoothed(pixel);
    vec3 plain = premultiplied.rgb / max(premultiplied.a, 1e-3), color = plain;
    if (ELEMENT_HIGHLIGHTS) {
        // Strong, since an element may be only a few pixels.
        uint emphasis = element_emphasis(highlights, texelFetch(visibility, pixel, 0).xy);
        if (emphasis != 0u) color = mix(color, emphasis == 2u ? SELECTED : HOVERED_ELEMENT, 0.7);
    }
    if (HIGHLIGHTS) color = highlighted(pixel, color);
    // An outline is opaque, also over a transparent background.
    imageStore(picture, stacked(pixel), vec4(color, color == plain ? premultiplied.a : 1.0));
}
