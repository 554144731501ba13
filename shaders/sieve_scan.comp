// Step 2 of the sieve: gives each group its place in the list, in draw order, and writes two indirect draws:
// one of the list, and one of the tasks that did not fit in it. Step 4's indirect dispatch follows them.
#version 460
#include "sieve.glsl"

const uint THREADS = 128u;
layout(local_size_x = THREADS) in;

shared uint totals[THREADS];
shared uint first_left_out;
shared uint listed;

void main() {
    uint thread = gl_LocalInvocationID.x, groups = (sieve.task_count + GROUP_SIZE - 1u) / GROUP_SIZE;
    uint share = (groups + THREADS - 1u) / THREADS, first = thread * share, end = min(first + share, groups);
    uint total = 0u;
    for (uint group = first; group < end; group++) total += sieve.counts.at[group];
    totals[thread] = total;
    if (thread == 0u) first_left_out = groups, listed = 0u;
    barrier();

    uint start = 0u, last_fitting_end = 0u, left_out = groups;
    for (uint earlier = 0u; earlier < thread; earlier++) start += totals[earlier];
    for (uint group = first; group < end; group++) {
        uint next = start + sieve.counts.at[group];
        sieve.counts.at[group] = 0u;
        sieve.starts.at[group] = next <= sieve.capacity && next > start ? start : NONE;
        if (next <= sieve.capacity) last_fitting_end = next; else left_out = min(left_out, group);
        start = next;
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
