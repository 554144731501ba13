// Opens the small triangles' contest with what the rasteriser has drawn so far.
#version 460
#include "sieve.glsl"
#include "targets.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

void main() {
    vec2 point = sieve.area_low + vec2(gl_GlobalInvocationID.xy);
    if (any(greaterThan(point, sieve.area_high))) return;
    float drawn = abs(texelFetch(depth, ivec2(point), 0).r);
    uint pixel = standing_at(point);
    sieve.standings.at[pixel].floor = floatBitsToUint(drawn);
    sieve.standings.at[pixel].depth = drawn;
    sieve.standings.at[pixel].shown = drawn == 0.0 ? uvec2(0u) : imageLoad(stored_visibility, ivec2(point)).xy;
    // The pass cleared only depth: a datacentre GPU clears an image many times faster here.
    if (drawn == 0.0) imageStore(stored_visibility, ivec2(point), uvec4(0u));
}
