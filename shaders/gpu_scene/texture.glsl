// Texture sampling, from a buffer. It lets one draw and one dispatch serve every material, also on drivers that
// cannot index textures, and a cutout's holes are the same on every device and on the CPU (scene/material.rs).
//
// A texture's words are the place of each of its levels, then their RGBA8 texels.
#ifndef TEXTURE_GLSL
#define TEXTURE_GLSL
#include "abi/frame.glsl"

vec2 transformed(Map map, vec2 uv) {
    precise vec2 result = map.linear.xy * uv.x + (map.linear.zw * uv.y + map.offset);
    return result;
}

uint wrapped(float texel, float size, uint wrap) {
    precise float period = wrap == WRAP_REPEAT ? size : 2.0 * size;
    // The half keeps an inexact division on the right side of a whole number.
    precise float index = wrap == WRAP_CLAMP ? texel : texel - period * floor((texel + 0.5) / period);
    if (wrap == WRAP_MIRROR) index = min(index, period - 1.0 - index);
    // Clamping as an integer also tames NaN.
    return uint(clamp(int(clamp(index, 0.0, size)), 0, int(size) - 1));
}

vec2 texture_size(Map map, uint level) {
    return vec2(max(frame.textures.at[map.texture].size >> level, 1u));
}

// unpackUnorm4x8 divides, which each device may round in its own way.
vec4 unpack_texel(uint packed) {
    precise vec4 texel = vec4(uvec4(packed) >> uvec4(0u, 8u, 16u, 24u) & 0xffu) * (1.0 / 255.0);
    return texel;
}

vec4 sample_level(Map map, vec2 uv, uint level) {
    vec2 size = texture_size(map, level);
    Words words = frame.textures.at[map.texture].words;
    uint first = words.at[level];
    bool nearest = level == 0u && has(map.flags, MAP_NEAREST);
    precise vec2 at = uv * size - (nearest ? 0.0 : 0.5), corner = floor(at);
    precise vec2 weight = nearest ? vec2(0.0) : at - corner;
    uint wrap_u = map.flags & 3u, wrap_v = (map.flags >> 2) & 3u;
    uvec2 columns = uvec2(wrapped(corner.x, size.x, wrap_u), wrapped(corner.x + 1.0, size.x, wrap_u));
    precise vec4 rows[2];
    for (int i = 0; i < 2; i++) {
        uvec2 pair = first + wrapped(corner.y + float(i), size.y, wrap_v) * uint(size.x) + columns;
        vec4 left = unpack_texel(words.at[pair.x]);
        rows[i] = left + (unpack_texel(words.at[pair.y]) - left) * weight.x;
    }
    precise vec4 result = rows[0] + (rows[1] - rows[0]) * weight.y;
    return result;
}

// Trilinear, with several taps along the longer side of the pixel's footprint.
vec4 sample_smoothly(Map map, vec2 uv, vec2 step_x, vec2 step_y) {
    vec2 size = texture_size(map, 0u);
    float length_x = length(step_x * size), length_y = length(step_y * size);
    float longer = max(length_x, length_y);
    uint taps = clamp(uint(min(longer / max(min(length_x, length_y), 1.0), 16.0) + 0.5), 1u, frame.anisotropy);
    uint last_level = uint(findMSB(uint(max(size.x, size.y))));
    float level = clamp(log2(max(longer / float(taps), 1.0)), 0.0, float(last_level));
    vec2 stride = (length_x > length_y ? step_x : step_y) / float(taps);

    vec4 sum = vec4(0.0);
    uint levels = fract(level) > 0.0 ? 2u : 1u;
    for (uint i = 0u; i < taps * levels; i++) {
        uint upper = i % levels;
        vec2 at = uv + stride * (float(i / levels) - 0.5 * float(taps - 1u));
        sum += sample_level(map, at, min(uint(level) + upper, last_level)) * abs(fract(level) - float(1u - upper));
    }
    return sum / float(taps);
}

#endif
