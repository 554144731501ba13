// The `embed` example's one vertex shader, for its main pass and its pick pass alike.
#version 450
#define VKPICK_READ_ONLY // PICKING
#include "vkpick.glsl"   // PICKING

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
    id = cube.id; // PICKING
    if (cube.hover_slot != ~0u && vkpick_is_picked(cube.hover_slot, cube.id)) color.b = 1.0; // PICKING
}
