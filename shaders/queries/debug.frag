// The pick pass over the whole image, into its R32 debug attachment. Each pixel tries the element whose key won
// there, by the pick pass's own test, and keeps it only if that gives the winning depth.
#version 460
#define VKPICK_SET 1
#define VKPICK_DEBUG
#include "vkpick.glsl"
#include "passes/targets.glsl"
#include "visibility/set_up.glsl"

void main() {
    ivec2 pixel = min(ivec2(gl_FragCoord.xy), frame.size - 1);
    uvec2 visible = texelFetch(visibility, pixel, 0).xy;
    // A discarded fragment may run on as a helper, so the discard comes after every read that needs a surface.
    uint id = 0u, depth = 0u;
    if (visible.x != 0u) {
        id = reported_id(visible.x - 1u);
        depth = hit_depth(visible.x - 1u, visible.y, pixel);
    }
    if (depth == 0u || depth != frame.keys.at[pixel_index(pixel)].y) discard;
    vkpick_claim(id, 0u, uintBitsToFloat(depth));
}
