// Marks the tiles within an outline's reach of the border of a highlighted object, or of a silhouette.
#version 460
#include "passes/highlights.glsl"
#include "passes/targets.glsl"

layout(local_size_x = 16, local_size_y = 8) in;

layout(push_constant) uniform CompositeConstants {
    Highlights highlights;
};

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, frame.size))) return;
    uint own = texelFetch(visibility, pixel, 0).x;
    uint own_silhouette = frame.silhouettes.at[pixel_index(pixel)];
    if (own_silhouette == 0u && emphasis(highlights, own) == 0u) return;
    bool is_border = false;
    for (int i = 0; i < 4; i++) {
        ivec2 beside = in_image(pixel + (i < 2 ? ivec2(1, 0) : ivec2(0, 1)) * (i % 2 * 2 - 1));
        is_border = is_border || texelFetch(visibility, beside, 0).x != own;
        is_border = is_border || frame.silhouettes.at[pixel_index(beside)] != own_silhouette;
    }
    for (int i = 0; i < 4 && is_border; i++) {
        highlights.tiles.at[tile_of(pixel + (ivec2(i % 2, i / 2) * 2 - 1) * OUTLINE_REACH)] = 1u;
    }
}
