// The `embed` example's vertex shader. It is built twice: with VKPICK_READ_ONLY for the main pass, and without
// for the pick pass, which must not read the buffer that it is writing.
#version 450
// PICKING {
#ifdef VKPICK_READ_ONLY
#include "vkpick.glsl"
#endif
// }

layout(push_constant) uniform EmbedCube {
    mat4 clip_from_world;
    vec3 centre;
    uint id;
    uint hover_slot; // PICKING: all ones if there is nothing to highlight
} cube;

layout(location = 0) in vec3 position;
layout(location = 0) flat out uint id; // PICKING: for the ready fragment shader
layout(location = 1) flat out vec3 color;
invariant gl_Position; // PICKING: both pipelines must cover the same pixels

void main() {
    gl_Position = cube.clip_from_world * vec4(cube.centre + position, 1.0);
    color = vec3(float(cube.id) / 255.0, 0.3 + 0.1 * float(gl_VertexIndex / 6), 0.0);
    // PICKING {
    id = cube.id;
#ifdef VKPICK_READ_ONLY
    if (cube.hover_slot != ~0u && vkpick_is_picked(cube.hover_slot, cube.id)) color.b = 1.0;
#endif
    // }
}
