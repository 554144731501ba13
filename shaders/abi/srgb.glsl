// The sRGB transfer curves, for values from 0 to 1. scene/color.rs has them for the CPU.
//
// A power is slow on a software device, so each is fitted by roots. That is within a fifth of an 8-bit step.
#ifndef SRGB_GLSL
#define SRGB_GLSL

vec3 from_srgb(vec3 encoded) {
    vec3 base = (encoded + 0.055) * (1.0 / 1.055), root = sqrt(base);
    vec3 curved = base * base * (0.53393 * root + 0.54268 * sqrt(root) - 0.07661);
    return mix(curved, encoded * (1.0 / 12.92), lessThanEqual(encoded, vec3(0.04045)));
}

vec3 to_srgb(vec3 linear) {
    vec3 root = sqrt(max(linear, 0.0));
    vec3 curved = 0.81995 * root + 0.31007 * sqrt(root) - 0.05093 * linear - 0.07909;
    return mix(curved, 12.92 * linear, lessThanEqual(linear, vec3(0.0031308)));
}

#endif
