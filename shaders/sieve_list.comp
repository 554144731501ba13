// Lists the surviving triangles.
#version 460
#include "sieve.glsl"

layout(local_size_x = GROUP_SIZE) in;

shared uint counts[GROUP_SIZE];

void main() {
    uint task = gl_GlobalInvocationID.x, thread = gl_LocalInvocationID.x, at = sieve.starts.at[gl_WorkGroupID.x];
    uint listing = dynamic(sieve.listing);
    uvec4 sifted = at != EMPTY && task < sieve.task_count ? sieve.sifted.at[task] : uvec4(0u);
    counts[thread] = uint(bitCount(sifted.z) + bitCount(sifted.w));
    barrier();
    if (counts[thread] == 0u) return;
    if (at == LEFT_OUT) {
        for (uint word = 0u; word < 2u && listing == LIST_MORE; word++) {
            keep_more(task + sieve.others_offset, word, sifted[2u + word]);
        }
        return;
    }
    for (uint earlier = 0u; earlier < thread; earlier++) at += counts[earlier];
    for (uint word = 0u; word < 2u; word++) {
        for (uint mask = sifted[2u + word]; mask != 0u; mask &= mask - 1u) {
            uint triangle = word * 32u + uint(findLSB(mask));
            uvec2 where = uvec2(sifted.x, sifted.y * CLUSTER_SIZE + triangle);
            if (listing == LIST_CONTESTANTS) where = sieve.contestants.at[task * CLUSTER_SIZE + triangle];
            sieve.survivors.at[at++] = where;
        }
    }
}
