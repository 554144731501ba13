// Widens the points to 3x3 pixels, and merges them into the keys.
#version 460
#include "abi/frame.glsl"

layout(local_size_x = 16, local_size_y = 8) in;

layout(push_constant) uniform AreaConstants {
    ivec4 area;
};

void main() {
    current_view = gl_WorkGroupID.z;
    ivec2 pixel = area.xy + ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThan(pixel, area.zw))) return;
    uvec2 best = frame.keys.at[pixel_index(pixel)];
    for (int i = 0; i < 9; i++) {
        // The points' keys have a border, which shifts them by one pixel.
        ivec2 at = pixel + ivec2(i % 3, i / 3);
        uvec2 key = frame.point_keys.at[(int(VIEW) * (frame.size.y + 2) + at.y) * (frame.size.x + 2) + at.x];
        if (key.y > best.y || (key.y == best.y && key.x > best.x)) best = key;
    }
    frame.keys.at[pixel_index(pixel)] = best;
}
