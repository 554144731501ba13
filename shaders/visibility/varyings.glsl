// What large.vert hands to large.frag: a Footprint, its rank and its view. Define VARYING as `in` or `out` first.

layout(location = 0) flat VARYING ivec4 v_edge_0;
layout(location = 1) flat VARYING ivec4 v_edge_1;
layout(location = 2) flat VARYING ivec4 v_edge_2;
layout(location = 3) flat VARYING ivec4 v_pixels;
layout(location = 4) flat VARYING vec4 v_slopes_and_base;
layout(location = 5) flat VARYING vec3 v_range_and_first_alpha;
layout(location = 6) flat VARYING uvec4 v_flags_material_rank_view;
layout(location = 7) flat VARYING vec4 v_alpha_inputs_0;
layout(location = 8) flat VARYING vec4 v_alpha_inputs_1;
layout(location = 9) flat VARYING vec4 v_alpha_inputs_2;
