// Texture sampling, from a buffer. So a cutout's holes are the same on every device and on the CPU (scene/material.rs),
// and one dispatch can shade every material also on drivers that cannot index textures.
//
// A texture's words are the place of each of its levels, then their RGBA8 texels.
#ifndef TEXTURE_GLSL
#define TEXTURE_GLSL
#include "abi/frame.glsl"
#include "abi/srgb.glsl"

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
vec4 unpack_texel(uint packed, bool is_srgb) {
    precise vec4 texel = vec4(uvec4(packed) >> uvec4(0u, 8u, 16u, 24u) & 0xffu) * (1.0 / 255.0);
    return is_srgb ? vec4(from_srgb(texel.rgb), texel.a) : texel;
}

// Colours are decoded before they are filtered, since it is light that adds up.
vec4 sample_level(Map map, vec2 uv, uint level, bool is_srgb) {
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
        vec4 left = unpack_texel(words.at[pair.x], is_srgb);
        rows[i] = left + (unpack_texel(words.at[pair.y], is_srgb) - left) * weight.x;
    }
    precise vec4 result = rows[0] + (rows[1] - rows[0]) * weight.y;
    return result;
}

#endif
