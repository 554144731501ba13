// The shader side of vkpick's picking core, for HLSL and Slang. It mirrors vkpick.glsl, which explains the steps.
//
// In the pick pass's pixel shader, after any discard, call one of these. `position` is the SV_Position input.
//     vkpick_write(position, id);                  surfaces at one depth: the highest ID wins
//     vkpick_write(position, id, rank);            the highest rank wins; give the draw order to match a depth test
//     vkpick_write(position, id, rank, payload);
// Do not use [earlydepthstencil], and do not write SV_Depth.
// In the pipeline for the debug attachment, also return the ID as a `uint` SV_Target0.
//
// Define before including:
//     VKPICK_SET        the number of the picker's descriptor set; 0 by default
//     VKPICK_ATOMIC64   exactly if the picker was told of 64-bit atomics; glslang cannot compile that, and
//                       DXC needs shader model 6.6
//     VKPICK_READ_ONLY  in a main-pass shader of any stage, which gets vkpick_is_picked instead;
//                       never in a shader of the pick pipeline
#ifndef VKPICK_HLSL
#define VKPICK_HLSL

#ifndef VKPICK_SET
#define VKPICK_SET 0
#endif

// Twelve words of the caller's own, which come back with the hit.
struct VkpickPayload {
    uint4 a;
    uint4 b;
    uint4 c;
};

static const uint VKPICK_RECORD_CELLS = 4u;

#ifdef VKPICK_READ_ONLY

[[vk::binding(0, VKPICK_SET)]] StructuredBuffer<uint4> vkpick_cells;

// `slot` comes from the picker's highlight. The buffer is host memory: read it per draw or vertex, not per pixel.
bool vkpick_is_hit(uint slot) {
    return vkpick_cells[slot].w != 0u;
}

bool vkpick_is_picked(uint slot, uint id) {
    uint4 cell = vkpick_cells[slot];
    return cell.w != 0u && cell.z == id;
}

VkpickPayload vkpick_payload(uint slot) {
    VkpickPayload payload = {vkpick_cells[slot + 1u], vkpick_cells[slot + 2u], vkpick_cells[slot + 3u]};
    return payload;
}

#else

struct VkpickCell {
#ifdef VKPICK_ATOMIC64
    uint64_t key;
#else
    uint rank;
    uint depth;
#endif
    uint id;
    uint claimed;
};

struct VkpickRound {
    int2 corner;
    uint2 size;
    uint step;
    uint slot;
    uint cells_per_pixel;
    uint capacity;
    uint depth_flip;
};

[[vk::binding(0, VKPICK_SET)]] RWStructuredBuffer<VkpickCell> vkpick_cells;
[[vk::binding(1, VKPICK_SET)]] ConstantBuffer<VkpickRound> vkpick_round;

static const uint VKPICK_FIND_KEY = 1u;
static const uint VKPICK_FIND_DEPTH = 2u;
static const uint VKPICK_FIND_RANK = 3u;
static const uint VKPICK_RECORD = 4u;
static const uint VKPICK_APPEND = 5u;

#ifdef VKPICK_ATOMIC64
uint64_t vkpick_key(uint rank, uint depth) {
    return (uint64_t(depth) << 32) | uint64_t(rank);
}

void vkpick_set_key(uint at, uint rank, uint depth) {
    vkpick_cells[at].key = vkpick_key(rank, depth);
}

bool vkpick_has_key(uint at, uint rank, uint depth) {
    return vkpick_cells[at].key == vkpick_key(rank, depth);
}

void vkpick_find_key(uint step, uint at, uint rank, uint depth) {
    if (step == VKPICK_FIND_KEY) InterlockedMax(vkpick_cells[at].key, vkpick_key(rank, depth));
}
#else
void vkpick_set_key(uint at, uint rank, uint depth) {
    vkpick_cells[at].rank = rank;
    vkpick_cells[at].depth = depth;
}

bool vkpick_has_key(uint at, uint rank, uint depth) {
    return vkpick_cells[at].rank == rank && vkpick_cells[at].depth == depth;
}

void vkpick_find_key(uint step, uint at, uint rank, uint depth) {
    if (step == VKPICK_FIND_DEPTH) {
        InterlockedMax(vkpick_cells[at].depth, depth);
    } else if (step == VKPICK_FIND_RANK) {
        if (vkpick_cells[at].depth == depth) InterlockedMax(vkpick_cells[at].rank, rank);
    }
}
#endif

// The first half of vkpick_write, for a payload that is costly to compute: if this returns anything but 0, pass that
// to vkpick_store. This form is for a shader that finds its own depth, which can be any float from 0 up.
// A helper lane may get any answer, but its writes have no effect.
uint vkpick_claim(float4 position, uint id, uint rank, float fragment_depth) {
    uint2 pixel = uint2(int2(position.xy) - vkpick_round.corner);
    if (any(pixel >= vkpick_round.size)) return 0u;

    uint depth = (asuint(fragment_depth) & 0x7fffffffu) ^ vkpick_round.depth_flip;
    uint at = vkpick_round.slot + (pixel.y * vkpick_round.size.x + pixel.x) * vkpick_round.cells_per_pixel;
    // Adding a zero keeps lavapipe in Mesa 22 from compiling the shader again, and leaking it, for every round.
    uint step = vkpick_round.step | (asuint(position.x) >> 31);
    uint before;
    if (step == VKPICK_APPEND) {
        InterlockedAdd(vkpick_cells[at].claimed, 1u, before);
        if (before >= vkpick_round.capacity) return 0u;
        at += (before + 1u) * VKPICK_RECORD_CELLS;
        vkpick_set_key(at, rank, depth);
    } else if (step == VKPICK_RECORD) {
        if (!vkpick_has_key(at, rank, depth)) return 0u;
        // Not InterlockedExchange, which Slang 2026.12 leaves out of SPIR-V 1.3.
        InterlockedMax(vkpick_cells[at].claimed, 1u, before);
        if (before != 0u) return 0u;
    } else {
        vkpick_find_key(step, at, rank, depth);
        return 0u;
    }
    vkpick_cells[at].id = id;
    return vkpick_round.cells_per_pixel == VKPICK_RECORD_CELLS ? at + 1u : 0u;
}

// The same at the rasteriser's depth. Depth clamping does not apply to SV_Position, so it is done here.
uint vkpick_claim(float4 position, uint id, uint rank) {
    return vkpick_claim(position, id, rank, saturate(position.z));
}

void vkpick_store_cell(uint at, uint4 words) {
    vkpick_set_key(at, words.x, words.y);
    vkpick_cells[at].id = words.z;
    vkpick_cells[at].claimed = words.w;
}

void vkpick_store(uint at, VkpickPayload payload) {
    vkpick_store_cell(at, payload.a);
    vkpick_store_cell(at + 1u, payload.b);
    vkpick_store_cell(at + 2u, payload.c);
}

void vkpick_write(float4 position, uint id, uint rank, VkpickPayload payload) {
    uint at = vkpick_claim(position, id, rank);
    if (at != 0u) vkpick_store(at, payload);
}

void vkpick_write(float4 position, uint id, uint rank) {
    VkpickPayload none = {uint4(0, 0, 0, 0), uint4(0, 0, 0, 0), uint4(0, 0, 0, 0)};
    vkpick_write(position, id, rank, none);
}

void vkpick_write(float4 position, uint id) {
    vkpick_write(position, id, id);
}

#endif
#endif
