// Shows the pick pass's R32 attachment, one flat colour for each ID and black for nothing.
#version 460
#include "abi/frame.glsl"
#include "passes/targets.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(push_constant) uniform IdViewConstants {
    ivec2 corner;
    int shrink; // 1 for the whole picture; more for an inset, which gets a frame.
};

void main() {
    ivec2 within = ivec2(gl_GlobalInvocationID.xy), size = ivec2(frame.size) / shrink;
    if (any(greaterThanEqual(within, size))) return;
    uint id = texelFetch(debug_ids, within * shrink, 0).x;
    // An odd factor permutes 24-bit numbers, so no two IDs below 2^24 share a colour.
    vec3 color = unpackUnorm4x8((id + (id >> 24) * 0x6b43a9u) * 0x9e5ac7u).rgb;
    bool on_frame = dynamic(uint(shrink)) > 1u && (any(equal(within, ivec2(0))) || any(equal(within, size - 1)));
    imageStore(picture, corner + within, vec4(on_frame ? vec3(0.8) : color, 1.0));
}
