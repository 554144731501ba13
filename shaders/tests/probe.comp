// For the core's tests: reports what a highlighting shader sees of a pick.
#version 450
#define VKPICK_READ_ONLY
#include "vkpick.glsl"

layout(local_size_x = 1) in;
layout(push_constant) uniform ProbeQuestion { uint slot; uint id; } question;
layout(std430, binding = 1) writeonly buffer ProbeAnswer { uvec4 flags; VkpickPayload payload; } answer;

void main() {
    answer.flags = uvec4(vkpick_is_hit(question.slot), vkpick_is_picked(question.slot, question.id), 0u, 0u);
    answer.payload = vkpick_payload(question.slot);
}
