// Adds the shaded image of one more sample to each pixel's sum of light.
#version 460
#include "passes/display.glsl"
#include "passes/targets.glsl"

layout(local_size_x = 16, local_size_y = 8) in;

layout(push_constant) uniform SampleConstants {
    WritableRows sums;
    uint count; // Of the samples that they hold so far.
    uint unused;
};

void main() {
    current_view = gl_WorkGroupID.z;
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, frame.size))) return;
    vec4 sum = decoded(unpackUnorm4x8(imageLoad(shaded, stacked(pixel)).x));
    if (dynamic(count) != 0u) sum += uintBitsToFloat(sums.at[pixel_index(pixel)]);
    sums.at[pixel_index(pixel)] = floatBitsToUint(sum);
}
