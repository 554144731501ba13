// From light to the colours of the picture. Light is added, filtered and blended while it is linear. Only then is it
// tone-mapped and encoded as sRGB.
#ifndef DISPLAY_GLSL
#define DISPLAY_GLSL
#include "abi/frame.glsl"
#include "abi/srgb.glsl"

// What a pixel receives.
struct Radiance {
    vec3 light; // Linear, and premultiplied by alpha.
    float alpha;
    // The share of the light that is to be tone-mapped. The rest is from unlit colours, which show as they are given.
    float lit;
};

float brightness(vec3 color) {
    return dot(color, vec3(0.3, 0.55, 0.15));
}

// Leaves colours below the shoulder as they are, and rolls brighter ones off toward white.
vec3 tone_mapped(vec3 color) {
    const float SHOULDER = 0.7;
    float peak = max(max(color.r, color.g), max(color.b, SHOULDER)), excess = peak - SHOULDER;
    float fitted = SHOULDER + excess * (1.0 - SHOULDER) / (excess + 1.0 - SHOULDER);
    return mix(color * (fitted / peak), vec3(fitted), excess / (excess + 4.0));
}

// A stored colour is sRGB and an alpha by which it is not multiplied. These convert it from and to premultiplied light.
vec4 decoded(vec4 stored) {
    return vec4(from_srgb(stored.rgb) * stored.a, stored.a);
}

vec4 encoded(vec4 linear) {
    return vec4(to_srgb(linear.rgb / max(linear.a, 1e-4)), linear.a);
}

vec4 displayed(Radiance radiance) {
    vec3 light = radiance.light / max(radiance.alpha, 1e-4);
    return vec4(to_srgb(mix(min(light, 1.0), tone_mapped(light), radiance.lit)), radiance.alpha);
}

// A colour that shows as a line on this one. Both are sRGB.
vec3 ink_for(vec3 color) {
    return brightness(color) > 0.22 ? color * 0.3 : mix(color, vec3(1.0), 0.45);
}

// The background at a row of the image, as a stored colour. The gradient stands in for an environment.
vec4 plain_backdrop(float row) {
    vec3 gradient = mix(vec3(0.25, 0.275, 0.32), vec3(0.115, 0.125, 0.15), row / float(frame.size.y));
    return CAMERA.backdrop == BACKDROP_COLOR ? unpackUnorm4x8(CAMERA.background) : vec4(gradient, 1.0);
}

// Keeps a pixel's light for the transparent surfaces in front of it. Its alpha is in the shaded image.
void keep_radiance(uint index, Radiance radiance) {
    const float LARGEST_HALF = 65504.0;
    vec3 light = min(radiance.light, LARGEST_HALF);
    frame.radiance.at[index] = uvec2(packHalf2x16(light.rg), packHalf2x16(vec2(light.b, radiance.lit)));
}

Radiance kept_radiance(uint index, float alpha) {
    uvec2 words = frame.radiance.at[index];
    vec4 values = vec4(unpackHalf2x16(words.x), unpackHalf2x16(words.y));
    return Radiance(values.rgb, alpha, values.w);
}

#endif
