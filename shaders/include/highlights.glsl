// What the frame knows of its highlights, in device memory. Mirrors render/highlight.rs.

const uint TILE_SIZE = 16u;

layout(buffer_reference, std430, buffer_reference_align = 16) buffer Highlights {
    uvec4 hover_draw; // The indirect draw of the hovered object's silhouette.
    uint hovered;     // Its slot plus one, or 0.
    uint untiled;     // Set if it is too big for that draw, so that no tiles are marked for it.
    uint tiles[];     // Set where an outline may pass. The silhouettes are zero in all the others.
};

uint tiles_across() {
    return (uint(frame.size.x) + TILE_SIZE - 1u) / TILE_SIZE;
}

uint tile_of(ivec2 pixel) {
    uvec2 tile = uvec2(clamp(pixel, ivec2(0), ivec2(frame.size) - 1)) / TILE_SIZE;
    return tile.y * tiles_across() + tile.x;
}

// How far an outline reaches beyond its object, in pixels.
const int OUTLINE_REACH = 3;
