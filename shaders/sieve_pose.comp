// Step 4 of the sieve: projects the survivors' corners, so that listed.vert has nothing left to do.
#version 460
#include "sieve.glsl"

layout(local_size_x = 128) in;

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index * 3u >= sieve.draws.at[0]) return;
    uvec2 where = sieve.survivors.at[index];
    Piece piece = load_piece(where.x, where.y / CLUSTER_SIZE);
    uvec3 extras = uvec3(where.x, where.y | winding_bits(piece), 0u);
    for (uint i = 0u; i < 3u; i++) {
        vec4 clip = posed_corner(piece, where.y % CLUSTER_SIZE, i).clip;
        vec3 varying_part = frame_is(FRAME_ORTHOGRAPHIC) ? clip.xyz : clip.xyw;
        sieve.corners.at[index * 3u + i] = uvec4(floatBitsToUint(varying_part), extras[i]);
    }
}
