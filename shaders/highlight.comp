// Opens the main pass by reading the pick buffer: folds one click or edit into the selection's bits, or takes
// the hovered object. The CPU has not seen these picks yet.
#version 460
#define VKPICK_SET 1
#define VKPICK_READ_ONLY
#include "vkpick.glsl"
#include "scene.glsl"
#include "targets.glsl"
#include "highlights.glsl"

layout(local_size_x = 128) in;

const uint REPLACE = 0u, ADD = 1u, REMOVE = 2u, TOGGLE = 3u, HOVER = 4u;
const uint FROM_PICK = 0u, FROM_SLOT = 1u, FROM_BITS = 2u;

// A hovered mesh with more clusters is outlined only where it is visible: hovering must stay cheap.
const uint MOST_HOVER_CLUSTERS = 512u;

layout(push_constant) uniform HighlightConstants {
    Highlights highlights;
    WritableWords selection;
    Words bits;
    uint mode;
    uint source;
    uint value; // The pick's slot; or the object's, plus one; or how many words `bits` has.
    uint word_count;
};

// The object's slot plus one, or 0.
uint chosen() {
    if (dynamic(source) == FROM_SLOT) return value;
    if (!vkpick_is_hit(value)) return 0u;
    // Comparing IDs rules out blockers, and a newcomer in the slot of an object that has gone.
    uint slot = vkpick_payload(value).a.x;
    return vkpick_is_picked(value, frame.objects.at[slot].id) && frame.objects.at[slot].id != 0u ? slot + 1u : 0u;
}

// Wiping only the tiles that were drawn in costs far less than clearing the image.
void wipe(uint tile) {
    if (highlights.tiles[tile] == 0u) return;
    highlights.tiles[tile] = 0u;
    uvec2 corner = uvec2(tile % tiles_across(), tile / tiles_across()) * TILE_SIZE;
    for (uint i = 0u; i < TILE_SIZE * TILE_SIZE; i++) {
        ivec2 pixel = ivec2(corner + uvec2(i % TILE_SIZE, i / TILE_SIZE));
        imageStore(silhouettes, min(pixel, ivec2(frame.size) - 1), uvec4(0u));
    }
}

shared uint slot_plus_one;

void main() {
    // The pick buffer is in host memory, so as few threads as possible read it.
    bool wanted = dynamic(source) != FROM_BITS && (dynamic(mode) != HOVER || gl_WorkGroupID.x == 0u);
    if (gl_LocalInvocationID.x == 0u) slot_plus_one = wanted ? chosen() : 0u;
    barrier();
    uint word = gl_GlobalInvocationID.x, slot = slot_plus_one - 1u;
    if (word >= word_count) return;
    if (dynamic(mode) == HOVER) {
        wipe(word);
        if (word != 0u) return;
        uint clusters = slot == NONE ? 0u : frame.objects.at[slot].cluster_count;
        bool small = clusters <= MOST_HOVER_CLUSTERS;
        highlights.hover_draw = slot != NONE && small ? uvec4(clusters * CLUSTER_SIZE * 3u, 1u, 0u, slot) : uvec4(0u);
        highlights.hovered = slot_plus_one;
        highlights.untiled = uint(!small);
        return;
    }
    uint mask = slot / 32u == word ? 1u << (slot % 32u) : 0u;
    if (dynamic(source) == FROM_BITS) mask = word < value ? bits.at[word] : 0u;
    uint old = selection.at[word], edit = dynamic(mode);
    selection.at[word] = edit == REPLACE ? mask : edit == ADD ? old | mask : edit == REMOVE ? old & ~mask : old ^ mask;
}
