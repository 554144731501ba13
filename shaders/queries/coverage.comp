// Counts each object's pixels in each view, and finds the box around them.
// A view has a hash table with an entry for each ID that shows, so its size is bounded by the image.
#version 460
#include "gpu_scene/scene.glsl"
#include "passes/targets.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(push_constant) uniform CoverageConstants {
    // An entry is the ID, the count, the first column and row with their bits flipped, and the last column and row.
    // So an empty one is all zeros.
    WritableWords table;
    uint capacity; // More than can show.
};

void add_run(uint id, uint first, uint last, uint row) {
    uint place = id * 2654435761u % capacity, at;
    for (;; place = (place + 1u) % capacity) {
        at = (VIEW * capacity + place) * COVERAGE_WORDS;
        uint owner = atomicCompSwap(table.at[at], 0u, id);
        if (owner == 0u || owner == id) break;
    }
    atomicAdd(table.at[at + 1u], last - first + 1u);
    // Bounds only grow, so a stale read costs at most an atomic that changes nothing.
    uvec4 bounds = uvec4(~first, ~row, last, row);
    for (uint i = 0u; i < 4u; i++) {
        if (table.at[at + 2u + i] < bounds[i]) atomicMax(table.at[at + 2u + i], bounds[i]);
    }
}

uint shown_at(uint column, uint row) {
    return texelFetch(visibility, stacked(ivec2(column, row)), 0).x;
}

void main() {
    current_view = gl_WorkGroupID.z;
    uint first = gl_GlobalInvocationID.x * COVERAGE_RUN, row = gl_GlobalInvocationID.y;
    uint end = row < uint(frame.size.y) ? min(first + COVERAGE_RUN, uint(frame.size.x)) : 0u;
    while (first < end) {
        uint shown = shown_at(first, row), last = first;
        while (last + 1u < end && shown_at(last + 1u, row) == shown) last++;
        uint id = shown == 0u ? 0u : reported_id(shown - 1u);
        if (id != 0u) add_run(id, first, last, row);
        first = last + 1u;
    }
}
