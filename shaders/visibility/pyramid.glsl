// The depth pyramid. A texel of level n holds the farthest depth of 2^n by 2^n pixels; level 0 is the keys themselves.
#ifndef PYRAMID_GLSL
#define PYRAMID_GLSL
#include "abi/frame.glsl"

const int TOP_LEVEL = 6;

uint pyramid_index(int level, ivec2 texel) {
    ivec2 tiles = (frame.size + int(PYRAMID_TILE) - 1) / int(PYRAMID_TILE);
    int side_bits = TOP_LEVEL - level;
    ivec2 tile = texel >> side_bits;
    ivec2 within = texel - (tile << side_bits);
    // The coarser levels come first, and have 1 + 4 + 16 + ... texels.
    int coarser_texels = 0x555 & ((1 << 2 * side_bits) - 1);
    int tile_number = (int(VIEW) * tiles.y + tile.y) * tiles.x + tile.x;
    return uint(tile_number) * PYRAMID_TILE_WORDS + uint(coarser_texels + (within.y << side_bits) + within.x);
}

// Whether every pixel from `pixels.xy` to `pixels.zw` already shows something strictly nearer than `depth`.
bool is_occluded(ivec4 pixels, uint depth) {
    // The level at which the rectangle spans at most three texels a side, if there is one.
    int level = clamp(findMSB(max(pixels.z - pixels.x, pixels.w - pixels.y)), 0, TOP_LEVEL);
    ivec2 first = pixels.xy >> level, last = pixels.zw >> level;
    // So large a rectangle is seldom hidden, and one thread would take long to find out.
    if ((last.x - first.x + 1) * (last.y - first.y + 1) > 256) return false;
    for (int y = first.y; y <= last.y; y++) {
        uint farthest = NONE;
        for (int x = first.x; x <= last.x; x++) {
            uint at = level == 0 ? 2u * pixel_index(ivec2(x, y)) + 1u : pyramid_index(level, ivec2(x, y));
            farthest = min(farthest, (level == 0 ? Words(frame.keys) : Words(frame.pyramid)).at[at]);
        }
        if (farthest <= depth) return false;
    }
    return true;
}

#endif
