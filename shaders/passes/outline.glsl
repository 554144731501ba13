// How a highlight looks. What shows of the object has a bright line in a dark rim, which is clear on any colour.
// What is covered shines through as a shaded shape with a thinner line.
//
// A line is the object's pixels, widened. Those that are just within reach count a fifth each, so the line fades in
// over the five pixels around each stair step, and looks smooth.
#ifndef OUTLINE_GLSL
#define OUTLINE_GLSL
#include "passes/display.glsl"
#include "passes/highlights.glsl"
#include "passes/targets.glsl"
#include "visibility/rule.glsl"

// The marks of seven pixels of a row, around a column. Beyond the image's sides, its outermost pixels repeat.
uint marks_around(Highlights highlights, ivec2 pixel) {
    int first = pixel.x - OUTLINE_REACH, last_run = int(runs_across()) - 1;
    uint row = uint(clamp(pixel.y, 0, frame.size.y - 1)) * runs_across();
    uint left = highlights.marks.at[row + uint(max(first >> 3, 0))];
    uint right = highlights.marks.at[row + uint(min((first >> 3) + 1, last_run))];
    if (first < 0) left = (left & 0xfu) * 0x11111111u;
    if (first >> 3 == last_run) right = (right >> 28) * 0x11111111u;
    uint shift = 4u * uint(first & 7);
    return left >> shift | right << (31u - shift) << 1;
}

// For each mark, how many pixels have it in three rings around a pixel: within 1.5, 2.9 and 3.7 pixels.
void count_marks(Highlights highlights, ivec2 pixel, out vec4 near, out vec4 middle, out vec4 far) {
    uvec4 counts[3] = uvec4[](uvec4(0u), uvec4(0u), uvec4(0u));
    for (int row = -OUTLINE_REACH; row <= OUTLINE_REACH; row++) {
        uvec4 marks = uvec4(marks_around(highlights, pixel + ivec2(0, row))) >> uvec4(0u, 1u, 2u, 3u);
        uvec3 rings = abs(row) < 2 ? uvec3(0x0011100u, 0x0100010u, 0x1000001u)
                    : abs(row) < 3 ? uvec3(0u, 0x0111110u, 0x1000001u)
                                   : uvec3(0u, 0u, 0x0111110u);
        // The multiplication adds the row's seven bits up in its highest four.
        for (int ring = 0; ring < 3; ring++) counts[ring] += (marks & rings[ring]) * 0x11111111u >> 28;
    }
    near = vec4(counts[0]), middle = vec4(counts[1]), far = vec4(counts[2]);
}

// How bright the covered part of a silhouette is: it darkens as it turns away from the eye.
float silhouette_shade(ivec2 pixel) {
    float own = distance_of(frame.silhouettes.at[pixel_index(pixel)] & ~SILHOUETTE_SELECTED);
    vec2 slope;
    for (int axis = 0; axis < 2; axis++) {
        uint beside = frame.silhouettes.at[pixel_index(in_image(pixel + neighbour_offset(2 * axis + 1)))];
        slope[axis] = beside == 0u ? 0.0 : (distance_of(beside & ~SILHOUETTE_SELECTED) - own) / pixel_width(own);
    }
    vec3 normal = normalize(vec3(clamp(slope, -1e3, 1e3), 1.0));
    return 0.35 + 0.65 * max(dot(normal, vec3(-0.35, -0.45, 0.82)), 0.0);
}

// Whether another highlighted object begins to the right of a pixel, or below it.
bool is_seam(Highlights highlights, ivec2 pixel) {
    uint own = texelFetch(visibility, pixel, 0).x;
    uvec2 others = uvec2(texelFetch(visibility, in_image(pixel + ivec2(1, 0)), 0).x,
                         texelFetch(visibility, in_image(pixel + ivec2(0, 1)), 0).x);
    bool is_found = false;
    for (int i = 0; i < 2; i++) {
        if (others[i] == own || emphasis(highlights, others[i]) != 2u) continue;
        is_found = is_found || owner_of(others[i] - 1u) != owner_of(own - 1u);
    }
    return is_found;
}

// Lays paint over a stored colour.
vec4 painted(vec4 color, vec3 paint, float amount) {
    float alpha = mix(color.a, 1.0, amount);
    return vec4(mix(color.rgb, paint, amount / max(alpha, 1e-4)), alpha);
}

struct Style {
    vec3 selected;
    vec3 hovered;
    bool tints;
    bool ghosts;
};

vec4 filled(ivec2 pixel, vec4 color, uint marks, Style style) {
    if (style.ghosts && !has(marks, SHOWS_SELECTED)) {
        vec4 backdrop = plain_backdrop(float(pixel.y) + 0.5);
        color = vec4(mix(color.rgb, backdrop.rgb, 0.78 * backdrop.a), mix(color.a, backdrop.a, 0.78));
    }
    if (has(marks, SHOWS_SELECTED)) return style.tints ? painted(color, style.selected, 0.2) : color;
    if (has(marks, OVER_SELECTED) && (style.tints || style.ghosts)) {
        color = painted(color, style.selected * silhouette_shade(pixel), style.ghosts ? 0.8 : 0.45);
    }
    return has(marks, SHOWS_HOVERED) && style.tints ? painted(color, style.hovered, 0.12) : color;
}

vec4 outlined(Highlights highlights, ivec2 pixel, vec4 color, uint marks, Style style) {
    vec4 near, middle, far;
    count_marks(highlights, pixel, near, middle, far);
    // Each has a component for every mark, in the order of their bits.
    vec4 inside = vec4(uvec4(marks) >> uvec4(0u, 1u, 2u, 3u) & 1u);
    vec4 wide = mix(min(near + 0.2 * middle, 1.0), 0.2 * (9.0 - near), inside);
    vec4 thin = mix(0.3 * near, 0.1 * (9.0 - near), inside);
    vec4 rim = min(near + middle + 0.2 * far, 1.0) * (1.0 - inside);
    vec4 thin_rim = min(near + 0.2 * middle, 1.0) * (1.0 - inside);

    color = painted(color, style.hovered, 0.6 * min(thin.z, 1.0) * (1.0 - inside.y) * float(near.w == 0.0));
    color = painted(color, vec3(0.0), max(max(0.4 * rim.x, 0.7 * rim.y), 0.6 * thin_rim.w) * (1.0 - inside.y));
    color = painted(color, style.hovered, min(wide.x, 1.0) * (1.0 - inside.y));
    return painted(color, style.selected, min(max(wide.y, thin.w), 1.0));
}

vec4 highlighted(Highlights highlights, ivec2 pixel, vec4 color, Style style) {
    uint seen = highlights.tiles.at[tile_of(pixel)];
    if ((seen & 0xfu) == 0u && !style.ghosts) return color;
    uint word = highlights.marks.at[uint(pixel.y) * runs_across() + uint(pixel.x) / MARK_RUN];
    uint marks = word >> (uint(pixel.x) % MARK_RUN * 4u) & 0xfu;
    color = filled(pixel, color, marks, style);
    if (has(marks, SHOWS_SELECTED) && is_seam(highlights, pixel)) color = painted(color, style.selected, 1.0);
    bool has_border = (seen & seen >> 4) != 0u;
    return has_border ? outlined(highlights, pixel, color, marks, style) : color;
}

#endif
