// The blocks of 8x8 pixels that have a transparent fragment, so that the passes after rasterising visit only those.
// Blocks are counted through the views as these lie stacked.
#ifndef TRANSPARENT_BLOCKS_GLSL
#define TRANSPARENT_BLOCKS_GLSL
#include "abi/frame.glsl"

// The words of `frame.transparent_blocks`: an indirect dispatch, the list's length, and then two for each block.
// The first of those says whether that block is listed, and the second is an entry of the list.
const uint BLOCK_DISPATCH = 0u, BLOCK_COUNT = 3u, BLOCK_FLAGS = 4u, BLOCK_LIST = 5u;

uint blocks_across() {
    return (uint(frame.size.x) + 7u) / 8u;
}

void list_block_of(ivec2 pixel) {
    WritableWords words = frame.transparent_blocks;
    uint block = uint(stacked(pixel).y) / 8u * blocks_across() + uint(pixel.x) / 8u;
    uint flag = BLOCK_FLAGS + 2u * block;
    if (words.at[flag] != 0u || atomicExchange(words.at[flag], 1u) != 0u) return;
    uint entry = atomicAdd(words.at[BLOCK_COUNT], 1u);
    words.at[BLOCK_LIST + 2u * entry] = block;
    atomicMax(words.at[BLOCK_DISPATCH], min(entry + 1u, 65535u));
}

uint listed_block_count() {
    return frame.transparent_blocks.at[BLOCK_COUNT];
}

uint listed_block(uint entry) {
    return frame.transparent_blocks.at[BLOCK_LIST + 2u * entry];
}

// One of a block's pixels, in the stacked image. It may lie beyond the right or the bottom.
ivec2 pixel_in_block(uint block, uvec2 within) {
    return ivec2(uvec2(block % blocks_across(), block / blocks_across()) * 8u + within);
}

#endif
