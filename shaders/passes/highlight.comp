// Reads the pick buffer: folds one click or edit into the selection's bits, or takes the hovered object or an element.
// The CPU has not seen these picks yet.
#version 460
#define VKPICK_SET 1
#define VKPICK_READ_ONLY
#include "vkpick.glsl"
#include "passes/highlights.glsl"

layout(local_size_x = 128) in;

layout(push_constant) uniform HighlightConstants {
    Highlights highlights;
    Words bits;
    uint mode;
    uint source;
    uint value; // The pick's record index; or the object's slot plus one; or how many words `bits` has.
    uint word_count;
    uint mark; // For an element: which of the marks it is.
};

// The object's slot plus one, or 0.
uint chosen() {
    if (dynamic(source) == FROM_SLOT) return value;
    if (!vkpick_is_hit(value)) return 0u;
    // Comparing IDs rules out blockers, and a newcomer in the slot of an object that has gone.
    uint slot = vkpick_payload(value).a.x;
    return vkpick_is_picked(value, frame.objects.at[slot].id) && frame.objects.at[slot].id != 0u ? slot + 1u : 0u;
}

shared uint slot_plus_one;

void main() {
    // The pick buffer is in host memory, so as few threads as possible read it.
    if (gl_LocalInvocationID.x == 0u) slot_plus_one = dynamic(source) != FROM_BITS ? chosen() : 0u;
    barrier();
    uint word = gl_GlobalInvocationID.x;
    if (word >= word_count) return;
    uint edit = dynamic(mode);
    if (edit == FOLD_HOVER) {
        highlights.hovered.at[0] = slot_plus_one;
        return;
    }
    if (edit == FOLD_ELEMENT) {
        // A hit on a cap has its owner's slot, but an element of another mesh.
        bool is_own = slot_plus_one != 0u;
        if (is_own) is_own = vkpick_payload(value).b.w == frame.objects.at[slot_plus_one - 1u].mesh.header.index;
        highlights.hovered.at[2u + 3u * mark] = is_own ? slot_plus_one : 0u;
        highlights.hovered.at[3u + 3u * mark] = is_own ? vkpick_payload(value).a.y : 0u;
        return;
    }
    uint slot = slot_plus_one - 1u;
    uint mask = slot / 32u == word ? 1u << (slot % 32u) : 0u;
    if (dynamic(source) == FROM_BITS) mask = word < value ? bits.at[word] : 0u;
    uint old = highlights.selection.at[word];
    if (edit == FOLD_ADD) mask = old | mask;
    if (edit == FOLD_REMOVE) mask = old & ~mask;
    if (edit == FOLD_TOGGLE) mask = old ^ mask;
    highlights.selection.at[word] = mask;
}
