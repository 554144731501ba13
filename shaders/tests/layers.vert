// For the core's tests: passes on vertices that are already in clip space.
#version 450

layout(location = 0) in vec4 position;
layout(location = 1) in uvec2 id_and_rank;
layout(location = 0) flat out uint id;
layout(location = 1) flat out uint rank;
// Another ID, which shows which location the ready fragment shader reads.
layout(location = 3) flat out uint inverted_id;
invariant gl_Position;

void main() {
    gl_Position = position;
    id = id_and_rank.x;
    rank = id_and_rank.y;
    inverted_id = ~id;
}
