// Widens the points to their size, and merges them into the keys.
#version 460
#include "visibility/rule.glsl"

layout(local_size_x = 16, local_size_y = 8) in;

layout(push_constant) uniform AreaConstants {
    ivec4 area;
};

void main() {
    current_view = gl_WorkGroupID.z;
    ivec2 pixel = area.xy + ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThan(pixel, area.zw))) return;
    uvec2 best = frame.keys.at[pixel_index(pixel)];
    uint size = dynamic(frame.point_size);
    for (uint row = 0u; row < size; row++) {
        uint first = point_index(pixel + ivec2(0, row));
        for (uint column = 0u; column < size; column++) {
            uvec2 key = frame.point_keys.at[first + column];
            if (key.y > best.y || (key.y == best.y && key.x > best.x)) best = key;
        }
    }
    frame.keys.at[pixel_index(pixel)] = best;
}
