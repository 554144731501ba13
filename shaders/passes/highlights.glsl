// What the frame knows of its highlights, in device memory.
#ifndef HIGHLIGHTS_GLSL
#define HIGHLIGHTS_GLSL
#include "abi/frame.glsl"

// How far an outline reaches beyond its object, in pixels.
const int OUTLINE_REACH = 3;

struct Highlights {
    WritableWords selection; // A bit for each slot.
    WritableWords hovered;   // One word: the slot plus one, or 0.
    WritableWords tiles;     // A word for each tile, set where an outline may pass.
};

// 2 if selected, 1 if only hovered, else 0.
uint emphasis(Highlights highlights, uint slot_plus_one) {
    if (slot_plus_one == 0u) return 0u;
    uint slot = slot_plus_one - 1u;
    bool is_selected = has(highlights.selection.at[slot / 32u], 1u << (slot % 32u));
    return is_selected ? 2u : uint(slot_plus_one == highlights.hovered.at[0]);
}

ivec2 in_image(ivec2 pixel) {
    return clamp(pixel, ivec2(0), frame.size - 1);
}

uint tile_of(ivec2 pixel) {
    uvec2 tile = uvec2(in_image(pixel)) / OUTLINE_TILE;
    return tile.y * ((uint(frame.size.x) + OUTLINE_TILE - 1u) / OUTLINE_TILE) + tile.x;
}

#endif
