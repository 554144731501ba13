// Which objects a pass draws.
#ifndef SCENE_GLSL
#define SCENE_GLSL
#include "abi/frame.glsl"

uint response_of(uint object_flags) {
    return frame_is(FRAME_HOVER) ? object_flags >> OBJECT_HOVER_SHIFT : object_flags;
}

// What masks and picks report: 0 for an object that only blocks.
uint reported_id(uint slot) {
    return has(response_of(frame.objects.at[slot].flags), OBJECT_BLOCKS) ? 0u : frame.objects.at[slot].id;
}

bool is_excluded(uint slot) {
    uint low = 0u, high = dynamic(frame.excluded_count);
    while (low < high) {
        uint middle = (low + high) / 2u;
        uint found = frame.excluded.at[middle];
        if (found == slot) return true;
        if (found < slot) low = middle + 1u; else high = middle;
    }
    return false;
}

// Whether this pass draws an object.
bool is_drawn(uint slot) {
    uint flags = frame.objects.at[slot].flags;
    if (has(flags, OBJECT_HIDDEN)) return false;
    if (dynamic(CAMERA.alone) != 0u && owner_of(slot) + 1u != CAMERA.alone) return false;
    if (!frame_is(FRAME_QUERY)) return true;
    if (has(response_of(flags), OBJECT_PASSES)) return false;
    return has(frame.objects.at[slot].layers, frame.layers) && !is_excluded(owner_of(slot));
}

#endif
