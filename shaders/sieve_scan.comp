// Gives each group its place in the list, in draw order, and writes two indirect draws: one of the list, and one of
// the tasks that did not fit in it. An indirect dispatch with a thread for each listed triangle follows them.
#version 460
#include "sieve.glsl"

const uint THREADS = 128u;
layout(local_size_x = THREADS) in;

shared uint totals[THREADS];
shared uint first_left_out;
shared uint listed;

void main() {
    // Four groups to a row, since this one workgroup spends its time waiting for memory.
    Sifted counts = Sifted(sieve.counts), starts = Sifted(sieve.starts);
    uint thread = gl_LocalInvocationID.x, rows = (sieve.task_count + 4u * GROUP_SIZE - 1u) / (4u * GROUP_SIZE);
    uint share = (rows + THREADS - 1u) / THREADS, first = thread * share, end = min(first + share, rows);
    uvec4 sums = uvec4(0u);
    for (uint row = first; row < end; row++) sums += counts.at[row];
    totals[thread] = sums.x + sums.y + sums.z + sums.w;
    uint start = dynamic(sieve.listing) == LIST_MORE && dynamic(sieve.first_task) != 0u ? sieve.draws.at[0] / 3u : 0u;
    if (thread == 0u) first_left_out = rows * 4u, listed = start;
    barrier();

    uint last_fitting_end = 0u, left_out = rows * 4u;
    for (uint earlier = 0u; earlier < thread; earlier++) start += totals[earlier];
    for (uint row = first; row < end; row++) {
        uvec4 four = counts.at[row], places;
        for (uint i = 0u; i < 4u; i++) {
            uint next = start + four[i];
            places[i] = next == start ? EMPTY : next <= sieve.capacity ? start : LEFT_OUT;
            if (next <= sieve.capacity) last_fitting_end = next; else left_out = min(left_out, row * 4u + i);
            start = next;
        }
        counts.at[row] = uvec4(0u), starts.at[row] = places;
    }
    atomicMax(listed, last_fitting_end);
    atomicMin(first_left_out, left_out);
    barrier();

    if (thread == 0u) {
        uint first_task = min(first_left_out * GROUP_SIZE, sieve.task_count);
        uint words[11] = uint[](listed * 3u, 1u, 0u, 0u,
                                CLUSTER_SIZE * 3u, sieve.task_count - first_task, 0u, first_task,
                                (listed + 127u) / 128u, 1u, 1u);
        for (int i = 0; i < 11; i++) sieve.draws.at[i] = words[i];
    }
}
