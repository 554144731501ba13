// What the steps of the triangle sieve share. Mirrors render/sieve.rs.
#include "tasks.glsl"

// Survivors are counted by groups of this many tasks.
const uint GROUP_SIZE = 64u;

// The slot, the cluster, and a bit for each surviving triangle.
layout(buffer_reference, std430, buffer_reference_align = 16) buffer Sifted { uvec4 at[]; };
layout(buffer_reference, std430, buffer_reference_align = 8) buffer Survivors { uvec2 at[]; };
layout(buffer_reference, std430, buffer_reference_align = 16) writeonly buffer Corners { uvec4 at[]; };

layout(push_constant) uniform SieveConstants {
    vec2 area_low; // The first and last pixel centres that matter.
    vec2 area_high;
    Runs runs;
    Sifted sifted;
    WritableWords counts; // Zero between uses.
    WritableWords starts; // Each group's place in `survivors`, or NONE if it does not fit.
    WritableWords draws;
    Survivors survivors;
    Corners corners;
    uint run_count;
    uint first_task;
    uint task_count;
    uint stride;
    uint capacity;
    float margin; // How far, in pixels, the rasteriser may move a vertex.
} sieve;
