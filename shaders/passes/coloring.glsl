// Colours that stand in for the materials': by object, material, height or property.
//
// `frame.coloring` starts with a palette of sRGB words, whose first is for what has no value. For BY_TABLE, a count of
// slots follows, then three words for each: the ID that it was made for, an entry or a place, and a count of elements.
// If that count is 0 the object has one entry. Otherwise the place leads to a byte for each element index.
#ifndef COLORING_GLSL
#define COLORING_GLSL
#include "abi/srgb.glsl"
#include "passes/surface.glsl"

uint table_entry(uint slot, uint element_index) {
    Words words = frame.coloring;
    uint row = PALETTE_SIZE + 1u + 3u * slot;
    if (slot >= words.at[PALETTE_SIZE] || words.at[row] != frame.objects.at[slot].id) return 0u;
    uint value = words.at[row + 1u], element_count = words.at[row + 2u];
    if (element_count == 0u) return value;
    if (element_index >= element_count) return 0u;
    return words.at[value + element_index / 4u] >> (element_index % 4u * 8u) & 0xffu;
}

// Linear. A cut face takes its owner's colour.
vec3 assigned_color(Surface surface, vec3 position) {
    const uint COLORS_IN_PALETTE = PALETTE_SIZE - 1u;
    uint slot = owner_of(surface.slot), by = dynamic(frame.color_by), entry;
    bool is_cap = slot != surface.slot;
    if (by == BY_OBJECT) {
        entry = 1u + (frame.objects.at[slot].id - 1u) % COLORS_IN_PALETTE;
    } else if (by == BY_MATERIAL) {
        uint material = is_cap ? load_cluster(load_instance(slot), 0u).material : surface.posed.cluster.material;
        entry = 1u + material % COLORS_IN_PALETTE;
    } else if (by == BY_HEIGHT) {
        float height = clamp(dot(position, frame.height_axis) + CAMERA.eye_height, 0.0, 1.0);
        entry = min(1u + uint(height * float(COLORS_IN_PALETTE - 1u) + 0.5), COLORS_IN_PALETTE);
    } else {
        entry = table_entry(slot, is_cap ? NONE : surface.element_index);
    }
    return from_srgb(unpackUnorm4x8(frame.coloring.at[entry]).rgb);
}

#endif
