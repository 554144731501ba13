// For the core's tests: layers.frag in HLSL, which is also Slang.
#include "vkpick.hlsl"

static const uint CUT_OUT = 0xdeadu;

struct Fragment {
    float4 position : SV_Position;
    [[vk::location(0)]] nointerpolation uint id : ID;
    [[vk::location(1)]] nointerpolation uint rank : RANK;
};

void pick(Fragment fragment) {
    if (fragment.rank == CUT_OUT) discard;
    uint4 first = uint4(fragment.id, fragment.rank, uint2(fragment.position.xy));
    VkpickPayload payload = {first, ~first, first ^ 0x55555555u};
    vkpick_write(fragment.position, fragment.id, fragment.rank, payload);
}

#ifdef VKPICK_DEBUG
uint main(Fragment fragment) : SV_Target0 {
    pick(fragment);
    return fragment.id;
}
#else
void main(Fragment fragment) {
    pick(fragment);
}
#endif
