// Writes each pixel's marks, and notes them in the tiles that an outline could reach from there.
// A thread takes the run of pixels that share a word.
#version 460
#include "passes/highlights.glsl"
#include "passes/targets.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(push_constant) uniform MarkConstants {
    Highlights highlights;
};

void main() {
    ivec2 first = ivec2(gl_GlobalInvocationID.xy * uvec2(MARK_RUN, 1u));
    if (any(greaterThanEqual(first, frame.size))) return;
    uint word = 0u, seen = 0u;
    for (uint i = 0u; i < MARK_RUN; i++) {
        ivec2 pixel = in_image(first + ivec2(i, 0));
        uint silhouette = frame.silhouettes.at[pixel_index(pixel)];
        uint marks = emphasis(highlights, texelFetch(visibility, pixel, 0).x);
        if (silhouette != 0u) marks |= has(silhouette, SILHOUETTE_SELECTED) ? OVER_SELECTED : OVER_HOVERED;
        word |= marks << (4u * i);
        seen |= marks | (marks ^ 0xfu) << 4;
    }
    highlights.marks.at[gl_GlobalInvocationID.y * runs_across() + gl_GlobalInvocationID.x] = word;
    for (int i = 0; i < 4; i++) {
        ivec2 corner = ivec2(i % 2, i / 2);
        uint tile = tile_of(first + corner * ivec2(MARK_RUN - 1u, 0) + (corner * 2 - 1) * OUTLINE_REACH);
        if ((highlights.tiles.at[tile] & seen) != seen) atomicOr(highlights.tiles.at[tile], seen);
    }
}
