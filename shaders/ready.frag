// The picking core's ready fragment shader. The picker rewrites the set and the input's location.
#version 450
#include "vkpick.glsl"

layout(location = 0) flat in uint id;

void main() {
    vkpick_write(id);
}
