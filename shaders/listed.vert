// Stands in for surface.vert in the main pass when coverage needs only positions. Vertex shading is where both
// datacentre GPUs and software drivers are weakest, so the sieve has done it in compute, by the same code.
#version 460
#include "pose.glsl"

#define VARYING out
#include "varyings.glsl"

invariant gl_Position;

layout(push_constant) uniform ListedConstants {
    // x, y, and whichever of z and w is not constant. A triangle's first two corners also hold v_where.
    Rows corners;
};

void main() {
    uvec4 corner = corners.at[gl_VertexIndex];
    vec3 clip = uintBitsToFloat(corner.xyz);
    gl_Position = frame_is(FRAME_ORTHOGRAPHIC) ? vec4(clip, 1.0) : vec4(clip.xy, frame.clip_z.w, clip.z);
    // Flat outputs come from the first corner.
    v_where = uvec2(corner.w, corners.at[gl_VertexIndex + 1].w);
    v_rank = 0u, v_barycentric = vec2(0.0), v_alpha_material = NONE, v_uv_and_alpha = vec3(0.0), v_sections = vec4(0.0);
}
