// What the steps of the triangle sieve share. Mirrors render/sieve.rs.
#include "tasks.glsl"
#include "contest.glsl"

// Survivors are counted by groups of this many tasks.
const uint GROUP_SIZE = 64u;

// In `starts`: a group has no survivors, or they do not fit in the list.
const uint EMPTY = NONE, LEFT_OUT = NONE - 1u;

// How a list is made. The last two are for the contest.
const uint LIST_AFRESH = 0u;
const uint LIST_MORE = 1u;        // Adds to the earlier tasks' list. What does not fit joins the other triangles.
const uint LIST_CONTESTANTS = 2u; // A task is 64 neighbours in `contestants`.

// The slot, the cluster, and a bit for each surviving triangle.
layout(buffer_reference, std430, buffer_reference_align = 16) buffer Sifted { uvec4 at[]; };
layout(buffer_reference, std430, buffer_reference_align = 8) buffer Survivors { uvec2 at[]; };

layout(push_constant) uniform SieveConstants {
    vec2 area_low; // The first and last pixel centres that matter.
    vec2 area_high;
    Runs runs;
    Sifted sifted;
    WritableWords counts; // Zero between uses.
    WritableWords starts; // Each group's place in `survivors`.
    WritableWords draws; // The first word is three times the length of the list.
    Survivors survivors;
    Survivors contestants;
    Standings standings;
    uint run_count;
    uint first_task;
    uint task_count;
    uint stride;
    uint capacity;
    float margin; // How far, in pixels, the rasteriser may move a vertex.
    uint others_offset; // Unless it is 0, all but the small triangles are sifted apart, this many tasks further on.
    uint listing;
    uint round;
} sieve;

// Notes a task's survivors.
void keep(uint task, uvec2 where, uvec2 mask) {
    sieve.sifted.at[task] = uvec4(where, mask);
    uint count = uint(bitCount(mask.x) + bitCount(mask.y));
    if (count > 0u) atomicAdd(sieve.counts.at[task / GROUP_SIZE], count);
}

// Adds 32 triangles' bits to a task's survivors.
void keep_more(uint task, uint word, uint bits) {
    atomicOr(WritableWords(sieve.sifted).at[task * 4u + 2u + word], bits);
    atomicAdd(sieve.counts.at[task / GROUP_SIZE], uint(bitCount(bits)));
}
