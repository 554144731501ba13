// A region of the image, and the objects found in it.
#include "gpu_scene/draw_list.glsl"
#include "gpu_scene/scene.glsl"

layout(push_constant) uniform RegionConstants {
    ivec2 corner; // The region's bounds.
    ivec2 size;
    Words sums; // For each row and each column up to and including size.x: how many pixels before it are in.
    WritableWords touching; // A bit for each slot.
    WritableWords leaving;
    DrawList list;
    uint is_rectangle; // If set, there are no sums.
    uint wanted;
    uint first_cluster_instance;
    uint cluster_instance_count;
    uint stride; // See `interleaved` in region_through.comp.
    int band_rows; // How many rows one invocation may visit.
} region;

bool is_rectangle() {
    return dynamic(region.is_rectangle) != 0u;
}

// How many of a row's pixels from `first` to `last`, relative to the corner, are in the region.
int pixels_in(int row, int first, int last) {
    if (is_rectangle()) return last - first + 1;
    int start = row * (region.size.x + 1);
    return int(region.sums.at[start + last + 1] - region.sums.at[start + first]);
}

bool is_marked(WritableWords bits, uint slot) {
    return has(bits.at[slot / 32u], 1u << (slot % 32u));
}

void mark(WritableWords bits, uint slot) {
    if (!is_marked(bits, slot)) atomicOr(bits.at[slot / 32u], 1u << (slot % 32u));
}
