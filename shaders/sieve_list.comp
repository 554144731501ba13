// Step 3 of the sieve: lists the surviving triangles.
#version 460
#include "sieve.glsl"

layout(local_size_x = GROUP_SIZE) in;

shared uint counts[GROUP_SIZE];

void main() {
    uint task = gl_GlobalInvocationID.x, thread = gl_LocalInvocationID.x, at = sieve.starts.at[gl_WorkGroupID.x];
    uvec4 sifted = at != NONE && task < sieve.task_count ? sieve.sifted.at[task] : uvec4(0u);
    counts[thread] = uint(bitCount(sifted.z) + bitCount(sifted.w));
    barrier();
    if (counts[thread] == 0u) return;
    for (uint earlier = 0u; earlier < thread; earlier++) at += counts[earlier];
    for (uint word = 0u; word < 2u; word++) {
        for (uint mask = sifted[2u + word]; mask != 0u; mask &= mask - 1u) {
            sieve.survivors.at[at++] = uvec2(sifted.x, sifted.y * CLUSTER_SIZE + word * 32u + uint(findLSB(mask)));
        }
    }
}
