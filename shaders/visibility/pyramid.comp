// Builds one tile of the depth pyramid in each workgroup. Each thread takes 4x4 pixels.
#version 460
#include "visibility/pyramid.glsl"

layout(local_size_x = 16, local_size_y = 16) in;

layout(push_constant) uniform AreaConstants {
    ivec4 area;
};

// Levels 6 down to 3, in the order in which the tile holds them.
const uint COARSE_TEXELS = 1u + 4u + 16u + 64u;
shared uint coarse[COARSE_TEXELS];

// Nothing is drawn outside the area, so those pixels leave no gap.
uint depth_or_nearest(ivec2 pixel) {
    bool inside = all(greaterThanEqual(pixel, area.xy)) && all(lessThanEqual(pixel, area.zw));
    return inside ? Words(frame.keys).at[2u * pixel_index(pixel) + 1u] : NONE;
}

void main() {
    current_view = gl_WorkGroupID.z;
    uint thread = gl_LocalInvocationIndex;
    if (thread < COARSE_TEXELS) coarse[thread] = NONE;
    ivec2 tile = area.xy / int(PYRAMID_TILE) + ivec2(gl_WorkGroupID.xy);
    ivec2 block = tile * 16 + ivec2(gl_LocalInvocationID.xy);
    uint farthest = NONE;
    for (int i = 0; i < 4; i++) {
        ivec2 texel = block * 2 + ivec2(i % 2, i / 2);
        uint above = min(depth_or_nearest(texel * 2), depth_or_nearest(texel * 2 + ivec2(1, 0)));
        uint below = min(depth_or_nearest(texel * 2 + ivec2(0, 1)), depth_or_nearest(texel * 2 + 1));
        frame.pyramid.at[pyramid_index(1, texel)] = min(above, below);
        farthest = min(farthest, min(above, below));
    }
    frame.pyramid.at[pyramid_index(2, block)] = farthest;

    uint tile_start = pyramid_index(TOP_LEVEL, tile);
    barrier();
    for (int level = 3; level <= TOP_LEVEL; level++) {
        atomicMin(coarse[pyramid_index(level, block >> (level - 2)) - tile_start], farthest);
    }
    barrier();
    if (thread < COARSE_TEXELS) frame.pyramid.at[tile_start + thread] = coarse[thread];
}
