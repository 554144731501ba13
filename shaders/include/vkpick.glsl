// The shader side of vkpick's picking core. Include it straight after #version.
//
// In the pick pass's fragment shader, after any discard, call one of
//     vkpick_write(id);                  surfaces at one depth: the highest ID wins
//     vkpick_write(id, rank);            the highest rank wins; give the draw order to match a depth test
//     vkpick_write(id, rank, payload);
// Do not force early fragment tests, and do not write gl_FragDepth.
//
// Define before including:
//     VKPICK_SET        the number of the picker's descriptor set; 0 by default
//     VKPICK_ATOMIC64   exactly if the picker was told of 64-bit atomics
//     VKPICK_DEBUG      in the pipeline for the debug attachment: also writes the ID to colour attachment 0
//     VKPICK_READ_ONLY  in a main-pass shader of any stage, which gets vkpick_is_picked instead;
//                       never in a shader of the pick pipeline
#ifndef VKPICK_GLSL
#define VKPICK_GLSL

#ifdef VKPICK_ATOMIC64
#extension GL_EXT_shader_explicit_arithmetic_types_int64 : require
#extension GL_EXT_shader_atomic_int64 : require
#endif

#ifndef VKPICK_SET
#define VKPICK_SET 0
#endif

// Twelve words of the caller's own, which come back with the hit.
struct VkpickPayload {
    uvec4 a, b, c;
};

// A record is four cells: its rank, depth, ID and whether it is claimed; then the payload.
const uint VKPICK_RECORD_CELLS = 4u;

#ifdef VKPICK_READ_ONLY

layout(std430, set = VKPICK_SET, binding = 0) readonly buffer VkpickCells { uvec4 vkpick_cells[]; };

// `slot` comes from the picker's highlight. The buffer is host memory: read it per draw or vertex, not per fragment.
bool vkpick_is_hit(uint slot) {
    return vkpick_cells[slot].w != 0u;
}

bool vkpick_is_picked(uint slot, uint id) {
    uvec4 cell = vkpick_cells[slot];
    return cell.w != 0u && cell.z == id;
}

VkpickPayload vkpick_payload(uint slot) {
    return VkpickPayload(vkpick_cells[slot + 1u], vkpick_cells[slot + 2u], vkpick_cells[slot + 3u]);
}

#else

// The key is the rank, then the depth.
#ifdef VKPICK_ATOMIC64
struct VkpickCell { uint64_t key; uint id; uint claimed; };
#define VKPICK_KEY(words) pack64(words)
#else
struct VkpickCell { uvec2 key; uint id; uint claimed; };
#define VKPICK_KEY(words) (words)
#endif

layout(std430, set = VKPICK_SET, binding = 0) buffer VkpickCells { VkpickCell vkpick_cells[]; };
#ifdef VKPICK_DEBUG
layout(location = 0) out uint vkpick_debug_id;
#endif

// The steps of a request. Fragments of one pixel run in no order, so a store beside an atomic would race:
// one round finds the winning key, and the next lets only its owner write.
const uint VKPICK_FIND_KEY = 1u;   // with 64-bit atomics
const uint VKPICK_FIND_DEPTH = 2u; // without them, these two in turn
const uint VKPICK_FIND_RANK = 3u;
const uint VKPICK_RECORD = 4u;
const uint VKPICK_APPEND = 5u;     // for all hits: a counter, then a record for each fragment

layout(std140, set = VKPICK_SET, binding = 1) uniform VkpickRound {
    ivec2 corner;
    uvec2 size;
    uint step;
    uint slot;
    uint cells_per_pixel;
    uint capacity;
    uint depth_flip;
} vkpick_round;

// The first half of vkpick_write, for a payload that is costly to compute: if this returns anything but 0, pass that
// to vkpick_store. This form is for a shader that finds its own depth, which can be any float from 0 up.
uint vkpick_claim(uint id, uint rank, float fragment_depth) {
#ifdef VKPICK_DEBUG
    vkpick_debug_id = id;
#endif
    // The round that fills the debug attachment has no pixels of its own.
    uvec2 pixel = uvec2(ivec2(gl_FragCoord.xy) - vkpick_round.corner);
    if (any(greaterThanEqual(pixel, vkpick_round.size)) || gl_HelperInvocation) return 0u;

    // Floats from 0 up sort as their bits do. After the flip, nearer is greater.
    uint depth = (floatBitsToUint(fragment_depth) & 0x7fffffffu) ^ vkpick_round.depth_flip;
    uint at = vkpick_round.slot + (pixel.y * vkpick_round.size.x + pixel.x) * vkpick_round.cells_per_pixel;
    // Adding a zero keeps lavapipe in Mesa 22 from compiling the shader again, and leaking it, for every round.
    uint step = vkpick_round.step | floatBitsToUint(gl_FragCoord.x) >> 31;
    if (step == VKPICK_APPEND) {
        uint index = atomicAdd(vkpick_cells[at].claimed, 1u);
        if (index >= vkpick_round.capacity) return 0u;
        at += (index + 1u) * VKPICK_RECORD_CELLS;
        vkpick_cells[at].key = VKPICK_KEY(uvec2(rank, depth));
    } else if (step == VKPICK_RECORD) {
        if (vkpick_cells[at].key != VKPICK_KEY(uvec2(rank, depth))) return 0u;
        if (atomicExchange(vkpick_cells[at].claimed, 1u) != 0u) return 0u;
    } else {
#ifdef VKPICK_ATOMIC64
        if (step == VKPICK_FIND_KEY) atomicMax(vkpick_cells[at].key, pack64(uvec2(rank, depth)));
#else
        if (step == VKPICK_FIND_DEPTH) atomicMax(vkpick_cells[at].key.y, depth);
        if (step == VKPICK_FIND_RANK && vkpick_cells[at].key.y == depth) atomicMax(vkpick_cells[at].key.x, rank);
#endif
        return 0u;
    }
    vkpick_cells[at].id = id;
    return vkpick_round.cells_per_pixel == VKPICK_RECORD_CELLS ? at + 1u : 0u;
}

// The same at the rasteriser's depth. Depth clamping does not apply to gl_FragCoord, so it is done here.
uint vkpick_claim(uint id, uint rank) {
    return vkpick_claim(id, rank, clamp(gl_FragCoord.z, 0.0, 1.0));
}

void vkpick_store(uint at, VkpickPayload payload) {
    vkpick_cells[at] = VkpickCell(VKPICK_KEY(payload.a.xy), payload.a.z, payload.a.w);
    vkpick_cells[at + 1u] = VkpickCell(VKPICK_KEY(payload.b.xy), payload.b.z, payload.b.w);
    vkpick_cells[at + 2u] = VkpickCell(VKPICK_KEY(payload.c.xy), payload.c.z, payload.c.w);
}

void vkpick_write(uint id, uint rank, VkpickPayload payload) {
    uint at = vkpick_claim(id, rank);
    if (at != 0u) vkpick_store(at, payload);
}

void vkpick_write(uint id, uint rank) {
    vkpick_write(id, rank, VkpickPayload(uvec4(0u), uvec4(0u), uvec4(0u)));
}

void vkpick_write(uint id) {
    vkpick_write(id, id);
}

#endif
#endif
