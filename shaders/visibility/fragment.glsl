// Draws one pixel of a footprint. The compute and the hardware path for large elements both end here.
#include "visibility/keys.glsl"
#include "visibility/footprint.glsl"
#include "visibility/transparent_blocks.glsl"

// A transparent surface that is clearer than this changes no colour, and takes no layer.
const float INVISIBLE_ALPHA = 1.0 / 512.0;

void draw_pixel(Footprint footprint, ivec2 pixel, uint rank) {
    vec3 coordinates;
    uint depth = depth_at(footprint, pixel, coordinates);
    if (depth == 0u) return;
    // An opaque fragment costs less to send than to test first.
    if (ALPHA && has(footprint.flags, HAS_ALPHA) && is_hidden(pixel, depth)) return;
    float alpha = alpha_at(footprint, coordinates);
    if (TO_LAYERS) list_block_of(pixel);
    if (is_solid(footprint, alpha)) keep_fragment(pixel, depth, rank);
    if (TO_LAYERS && dynamic(frame.transparent_layer_count) != 0u && alpha > INVISIBLE_ALPHA) {
        keep_layer(pixel_index(pixel), depth, rank);
    }
}
