// What surface.vert hands to every fragment shader. Define VARYING as `in` or `out` first.

layout(location = 0) flat VARYING uvec2 v_where; // The slot, and the address within its mesh with the DRAWS_ bits.
layout(location = 1) flat VARYING uint v_rank;
layout(location = 2) VARYING vec2 v_barycentric;
layout(location = 3) flat VARYING uint v_alpha_material; // NONE if opaque; the top bit is set for glass.
layout(location = 4) VARYING vec3 v_uv_and_alpha;
layout(location = 5) VARYING vec4 v_sections;

const uint ALPHA_IS_GLASS = 1u << 31;
