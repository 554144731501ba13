// Filters a material's map for shading: by the hardware's samplers where the device can index textures, and
// otherwise from the texture's buffer.
#ifndef MAPS_GLSL
#define MAPS_GLSL
#ifdef VKPICK_SAMPLERS
#extension GL_EXT_nonuniform_qualifier : require
#endif
#include "gpu_scene/texture.glsl"

// Trilinear, with several taps along the longer side of the pixel's footprint.
vec4 sample_from_buffer(Map map, vec2 uv, vec2 step_x, vec2 step_y, bool is_srgb) {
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
        float weight = abs(fract(level) - float(1u - upper));
        sum += sample_level(map, at, min(uint(level) + upper, last_level), is_srgb) * weight;
    }
    return sum / float(taps);
}

#ifdef VKPICK_SAMPLERS
// gpu/texture_table.rs fills both.
layout(set = 3, binding = 0) uniform sampler samplers[SAMPLER_COUNT];
layout(set = 3, binding = 1) uniform texture2D images[MOST_SAMPLED_IMAGES];
#endif

// `step_x` and `step_y` are the change of `uv` over one pixel. Colours come back linear.
vec4 sample_map(Map map, vec2 uv, vec2 step_x, vec2 step_y, bool is_srgb) {
#ifdef VKPICK_SAMPLERS
    uint image = is_srgb ? frame.textures.at[map.texture].color_image : frame.textures.at[map.texture].data_image;
    if (!MAPS_IN_BUFFERS || image != NONE) {
        uint number = (map.flags & 3u) + 3u * (map.flags >> 2 & 3u) + (has(map.flags, MAP_NEAREST) ? 9u : 0u);
        return textureGrad(nonuniformEXT(sampler2D(images[nonuniformEXT(image)], samplers[nonuniformEXT(number)])),
                           uv, step_x, step_y);
    }
#endif
    return sample_from_buffer(map, uv, step_x, step_y, is_srgb);
}

#endif
