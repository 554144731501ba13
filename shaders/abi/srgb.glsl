// The sRGB transfer curves. scene/color.rs has them for the CPU.
#ifndef SRGB_GLSL
#define SRGB_GLSL

vec3 from_srgb(vec3 encoded) {
    vec3 curved = pow((encoded + 0.055) * (1.0 / 1.055), vec3(2.4));
    return mix(curved, encoded * (1.0 / 12.92), lessThanEqual(encoded, vec3(0.04045)));
}

vec3 to_srgb(vec3 linear) {
    vec3 curved = 1.055 * pow(max(linear, 0.0031308), vec3(1.0 / 2.4)) - 0.055;
    return mix(curved, 12.92 * linear, lessThanEqual(linear, vec3(0.0031308)));
}

#endif
