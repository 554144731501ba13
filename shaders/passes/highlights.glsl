// What the frame knows of its highlights, in device memory.
#ifndef HIGHLIGHTS_GLSL
#define HIGHLIGHTS_GLSL
#include "abi/frame.glsl"

// How far an outline reaches beyond its object, in pixels.
const int OUTLINE_REACH = 3;

// A pixel's marks: whether it shows a highlighted object, and whether it is within one's silhouette.
const uint SHOWS_HOVERED = 1u, SHOWS_SELECTED = 2u, OVER_HOVERED = 4u, OVER_SELECTED = 8u;

struct Highlights {
    WritableWords selection; // A bit for each slot.
    // The hovered slot plus one, or 0. Then the marks on elements, the hover's first: three words each, which are a
    // fold's mode, the slot plus one or 0, and the element index.
    WritableWords hovered;
    // A word that says whether any object is selected. Then one for each tile: the marks that some pixel within an
    // outline's reach of it has, and above those, the marks that some pixel there lacks.
    WritableWords tiles;
    WritableWords marks; // Four bits for each pixel, row by row.
    // The selected elements: a count of objects, four words for each in order of their slots, then bits by element
    // index. The four are the slot, the number of the first word of bits that is stored, how many are, and where.
    Words elements;
};

// 2 if selected, 1 if only hovered, else 0.
uint emphasis(Highlights highlights, uint slot_plus_one) {
    if (slot_plus_one == 0u) return 0u;
    uint slot = owner_of(slot_plus_one - 1u);
    bool is_selected = has(highlights.selection.at[slot / 32u], 1u << (slot % 32u));
    return is_selected ? 2u : uint(slot + 1u == highlights.hovered.at[0]);
}

bool is_in_table(Words table, uint slot, uint element_index) {
    uint low = 0u, high = table.at[0];
    while (low < high) {
        uint middle = (low + high) / 2u;
        if (table.at[1u + 4u * middle] < slot) low = middle + 1u; else high = middle;
    }
    uint row = 1u + 4u * low;
    if (low == table.at[0] || table.at[row] != slot) return false;
    uint word = element_index / 32u - table.at[row + 1u];
    if (word >= table.at[row + 2u]) return false;
    return has(table.at[table.at[row + 3u] + word], 1u << (element_index % 32u));
}

// As `emphasis`, for a texel of the visibility buffer.
uint element_emphasis(Highlights highlights, uvec2 visible) {
    if (visible.x == 0u) return 0u;
    bool is_selected = is_in_table(highlights.elements, visible.x - 1u, visible.y), is_hovered = false;
    for (uint at = 1u; at < 1u + 3u * ELEMENT_MARKS; at += 3u) {
        uint mode = highlights.hovered.at[at];
        bool is_marked = visible == uvec2(highlights.hovered.at[at + 1u], highlights.hovered.at[at + 2u]);
        if (mode == FOLD_HOVER) is_hovered = is_marked;
        if (mode == FOLD_REPLACE) is_selected = is_marked;
        if (is_marked && mode == FOLD_ADD) is_selected = true;
        if (is_marked && mode == FOLD_REMOVE) is_selected = false;
        if (is_marked && mode == FOLD_TOGGLE) is_selected = !is_selected;
    }
    return is_selected ? 2u : uint(is_hovered);
}

uint runs_across() {
    return (uint(frame.size.x) + MARK_RUN - 1u) / MARK_RUN;
}

uint tile_of(ivec2 pixel) {
    uvec2 tile = uvec2(in_image(pixel)) / OUTLINE_TILE;
    return 1u + tile.y * ((uint(frame.size.x) + OUTLINE_TILE - 1u) / OUTLINE_TILE) + tile.x;
}

#endif
