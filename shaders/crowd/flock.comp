// One step of the flock, in three dispatches. Agents find their neighbours through a grid of linked lists.
// The lists' order varies from run to run, so all sums over them are of integers, which makes steps repeatable.
#version 460
#include "abi/frame.glsl"

layout(local_size_x = 128) in;

layout(buffer_reference, std430, buffer_reference_align = 16) buffer WritableTransforms { GpuTransform at[]; };

layout(push_constant) uniform FlockConstants {
    WritableTransforms agents;
    WritableWords heads; // Each cell's first agent, or NONE.
    WritableWords links; // Each agent's successor in its cell.
    WritableWords plans; // Each agent's next heading (an angle) and sidestep, a byte to each axis.
    Words heights;
    uint stage;
    uint count;
    uint step_number;
    uint grid_cells;
    uint ground_cells;
    float reach;
    float spacing;
    float stride; // How far an agent goes in a step.
};

const float TURN = 6.2831853;
const float FIXED = 1024.0;

// Mirrors HeightMap::height in scene/flock.rs.
float ground_height(vec2 at) {
    float cells = float(ground_cells);
    vec2 grid = clamp((at / reach + 1.0) * 0.5 * cells, 0.0, cells);
    vec2 cell = min(floor(grid), cells - 1.0), f = grid - cell;
    uint first = uint(cell.y) * (ground_cells + 1u) + uint(cell.x), below = first + ground_cells + 1u;
    uvec4 corners = uvec4(heights.at[first], heights.at[first + 1u], heights.at[below], heights.at[below + 1u]);
    vec4 h = uintBitsToFloat(corners);
    if (f.x + f.y <= 1.0) return dot(h.xyz, vec3(1.0 - f.x - f.y, f));
    return dot(h.wyz, vec3(f.x + f.y - 1.0, 1.0 - f.yx));
}

ivec2 cell_of(vec2 at) {
    return clamp(ivec2((at / reach + 1.0) * 0.5 * float(grid_cells)), 0, int(grid_cells) - 1);
}

// From -1 to 1.
float noise(uint a, uint b) {
    uint bits = a * 0x9e3779b1u ^ b * 0x85ebca6bu;
    bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
    return float((bits ^ bits >> 13) & 0xffffu) / 32767.5 - 1.0;
}

uint steer(uint self, vec2 at, vec2 heading) {
    float sight = spacing * 1.5;
    ivec2 cell = cell_of(at), away = ivec2(0), along = ivec2(0), toward = ivec2(0);
    int seen = 0;
    for (int i = 0; i < 9; i++) {
        ivec2 nearby = cell + ivec2(i % 3, i / 3) - 1;
        if (any(greaterThanEqual(uvec2(nearby), uvec2(grid_cells)))) continue;
        uint head = heads.at[uint(nearby.y) * grid_cells + uint(nearby.x)];
        for (uint other = head; other != NONE; other = links.at[other]) {
            GpuTransform neighbour = agents.at[other];
            vec2 offset = neighbour.position.xz - at;
            float gap = length(offset);
            if (other == self || gap >= sight) continue;
            away -= ivec2(offset / max(gap, 1e-6 * spacing) * max(1.0 - gap / spacing, 0.0) * FIXED);
            along += ivec2(unpackSnorm2x16(neighbour.heading) * FIXED);
            toward += ivec2(offset / sight * FIXED);
            seen++;
        }
    }
    vec2 crowding = vec2(away) / FIXED, company = (vec2(along) + 0.5 * vec2(toward)) / (FIXED * float(max(seen, 1)));
    vec2 homeward = -sign(at) * max(abs(at) - reach + 3.0 * spacing, 0.0) / spacing;
    vec2 wish = heading * 0.5 + company + 2.5 * crowding + homeward;
    float angle = atan(heading.x, heading.y);
    float error = atan(wish.x * heading.y - wish.y * heading.x, dot(wish, heading) + 1e-9);
    angle += clamp(error * 0.08, -0.1, 0.1) + 0.012 * noise(self, step_number / 45u);
    return uint(fract(angle / TURN) * 65536.0 + 0.5) << 16 | packSnorm4x8(vec4(crowding, 0.0, 0.0));
}

void main() {
    uint self = gl_GlobalInvocationID.x + gl_WorkGroupID.y * gl_NumWorkGroups.x * 128u;
    if (self >= count) return;
    GpuTransform agent = agents.at[self];
    vec2 at = agent.position.xz;
    if (dynamic(stage) == FLOCK_ENTER_GRID) {
        uvec2 cell = uvec2(cell_of(at));
        links.at[self] = atomicExchange(heads.at[cell.y * grid_cells + cell.x], self);
    } else if (dynamic(stage) == FLOCK_STEER) {
        plans.at[self] = steer(self, at, unpackSnorm2x16(agent.heading));
    } else {
        uint plan = plans.at[self];
        float angle = float(plan >> 16) / 65536.0 * TURN;
        vec2 heading = vec2(sin(angle), cos(angle));
        // The sidestep acts as pressure: it keeps the density, and so the cost of a step, bounded.
        at = clamp(at + heading * stride + unpackSnorm4x8(plan).xy * max(4.0 * stride, 0.1 * spacing), -reach, reach);
        // Member by member: glslang 11 makes invalid SPIR-V of a whole struct stored by address.
        agents.at[self].position = vec3(at.x, ground_height(at), at.y);
        agents.at[self].heading = packSnorm2x16(heading);
    }
}
