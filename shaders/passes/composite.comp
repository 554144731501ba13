// Finishes the picture: smooths edges, adds the further samples, then shows what is selected or hovered.
#version 460
#include "passes/outline.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(push_constant) uniform CompositeConstants {
    Highlights highlights;
    Rows sums; // As add_sample.comp leaves them.
    uint sample_count;
    uint style;
    uint selection_color;
    uint hover_color;
};

vec4 color_at(ivec2 pixel) {
    return unpackUnorm4x8(imageLoad(shaded, stacked(in_image(pixel))).x);
}

// A transparent background counts as darker than black, so that every outline on it is an edge.
float luma(vec4 color) {
    return brightness(color.rgb) * color.a + (color.a - 1.0);
}

// Morphological anti-aliasing: follows a contrast edge to the ends of its stair step, and blends across the edge
// by how much of this pixel the straight line between them would cover. It gives premultiplied light.
vec4 smoothed(ivec2 pixel) {
    const int SEARCH = 8;
    vec4 centre = color_at(pixel);
    float own = luma(centre), strongest = 0.0, faintest = 0.0;
    ivec2 across = ivec2(0);
    vec4 beyond = centre;
    for (int i = 0; i < 4; i++) {
        ivec2 side = neighbour_offset(i);
        vec4 neighbour = color_at(pixel + side);
        float contrast = abs(luma(neighbour) - own);
        faintest += contrast * 0.25;
        // Favouring the horizontal edge settles the ties at a step's corner.
        if (contrast * (i < 2 ? 1.0 : 1.02) > strongest) strongest = contrast, across = side, beyond = neighbour;
    }
    if (strongest < 0.05) return decoded(centre);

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
    return mix(decoded(centre), decoded(beyond), max(max(covered.x, covered.y), speck));
}

void main() {
    current_view = gl_WorkGroupID.z;
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, frame.size))) return;
    vec4 light = smoothed(pixel);
    if (dynamic(sample_count) != 0u) {
        light = (light + uintBitsToFloat(sums.at[pixel_index(pixel)])) / float(sample_count + 1u);
    }
    vec4 color = encoded(light);
    if (HIGHLIGHTS) {
        Style chosen = Style(unpackUnorm4x8(selection_color).rgb, unpackUnorm4x8(hover_color).rgb,
                             has(dynamic(style), STYLE_TINTS),
                             has(dynamic(style), STYLE_GHOSTS) && highlights.tiles.at[0] != 0u);
        uint emphasis = ELEMENT_HIGHLIGHTS ? element_emphasis(highlights, texelFetch(visibility, pixel, 0).xy) : 0u;
        // Strong, since an element may be only a few pixels.
        if (emphasis != 0u) color = painted(color, emphasis == 2u ? chosen.selected : chosen.hovered, 0.7);
        color = highlighted(highlights, pixel, color, chosen);
    }
    imageStore(picture, stacked(pixel), color);
}
