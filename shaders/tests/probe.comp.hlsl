// For the core's tests: probe.comp in HLSL, which is also Slang.
#define VKPICK_READ_ONLY
#include "vkpick.hlsl"

struct Question {
    uint slot;
    uint id;
};

struct Answer {
    uint4 flags;
    VkpickPayload payload;
};

[[vk::push_constant]] ConstantBuffer<Question> question;
[[vk::binding(1, 0)]] RWStructuredBuffer<Answer> answers;

[numthreads(1, 1, 1)]
void main() {
    answers[0].flags = uint4(vkpick_is_hit(question.slot), vkpick_is_picked(question.slot, question.id), 0u, 0u);
    answers[0].payload = vkpick_payload(question.slot);
}
