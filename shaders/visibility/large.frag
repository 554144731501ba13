// Applies the rule to a pixel that the hardware rasteriser found.
#version 460
#include "visibility/fragment.glsl"

#define VARYING in
#include "visibility/varyings.glsl"

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    if (gl_HelperInvocation || any(lessThan(pixel, v_pixels.xy)) || any(greaterThan(pixel, v_pixels.zw))) return;
    uvec4 words = v_flags_material_rank_view;
    current_view = words.w;
    NearnessPlane nearness = NearnessPlane(v_slopes_and_base.xyz, v_slopes_and_base.w, v_range_and_first_alpha.xy);
    mat3x4 alpha_inputs = mat3x4(v_alpha_inputs_0, v_alpha_inputs_1, v_alpha_inputs_2);
    count(COUNT_LARGE_IN_HARDWARE);
    ivec4 edges[3] = ivec4[](v_edge_0, v_edge_1, v_edge_2);
    float first_alpha = v_range_and_first_alpha.z;
    draw_pixel(Footprint(edges, v_pixels, nearness, words.x, words.y, alpha_inputs, first_alpha), pixel, words.z);
}
