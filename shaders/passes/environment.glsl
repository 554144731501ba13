// The light that arrives from all around: the caller's image of it, or else a studio with a soft sky and two softboxes.
//
// An environment's words are the place and the height of each of its levels, then their texels. Each level is an
// equirectangular image, twice as wide as high, and blurred for a roughness from 0 to 1. A texel has nine bits for
// each colour, and five for their shared exponent.
#ifndef ENVIRONMENT_GLSL
#define ENVIRONMENT_GLSL
#include "abi/frame.glsl"

const float PI = 3.14159265;

vec3 studio(vec3 direction, float roughness) {
    float blur = 0.04 + roughness * roughness * 1.1, height = dot(direction, frame.up);
    vec3 sky = mix(vec3(0.56, 0.57, 0.6), vec3(0.42, 0.5, 0.66), max(height, 0.0));
    vec3 light = mix(vec3(0.13, 0.12, 0.11), sky, smoothstep(-blur, blur, height));
    vec2 softboxes = vec2(dot(direction, CAMERA.key_direction), dot(direction, CAMERA.environment_axis));
    softboxes = smoothstep(0.9 - blur, 0.9 + blur * 0.5, softboxes) / (1.0 + 7.0 * blur);
    return light + softboxes.x * vec3(2.2, 2.1, 1.9) + softboxes.y * vec3(1.3, 1.45, 1.7);
}

vec3 environment_texel(uint place) {
    uint word = CAMERA.environment.at[place];
    return vec3(uvec3(word) >> uvec3(0u, 9u, 18u) & 0x1ffu) * exp2(float(word >> 27) - 24.0);
}

vec3 environment_level(vec2 uv, uint level) {
    uint first = CAMERA.environment.at[2u * level];
    ivec2 size = ivec2(2, 1) * int(CAMERA.environment.at[2u * level + 1u]);
    vec2 at = uv * vec2(size) - 0.5;
    // Clamping as integers also tames NaN.
    ivec2 corner = clamp(ivec2(floor(at)), ivec2(-1), size - 1);
    vec3 sum = vec3(0.0);
    for (int i = 0; i < 4; i++) {
        ivec2 texel = corner + ivec2(i % 2, i / 2);
        vec2 weights = 1.0 - abs(at - vec2(texel));
        int place = clamp(texel.y, 0, size.y - 1) * size.x + (texel.x + size.x) % size.x;
        sum += environment_texel(first + uint(place)) * weights.x * weights.y;
    }
    return sum;
}

bool has_environment() {
    return ENVIRONMENTS && dynamic(CAMERA.has_environment) != 0u;
}

// The light from around a direction, blurred as a surface of this roughness would.
vec3 environment(vec3 direction, float roughness) {
    if (!has_environment()) return studio(direction, roughness) * CAMERA.environment_strength;
    vec3 middle = CAMERA.environment_axis;
    // The offset keeps the angle defined at the poles.
    float turn = atan(dot(direction, cross(middle, frame.up)), dot(direction, middle) + 1e-20);
    vec2 uv = vec2(0.5 + turn / (2.0 * PI), acos(clamp(dot(direction, frame.up), -1.0, 1.0)) / PI);
    float level = roughness * float(ENVIRONMENT_LEVELS - 1u);
    vec3 light = environment_level(uv, uint(level));
    if (fract(level) > 0.0) light = mix(light, environment_level(uv, uint(level) + 1u), fract(level));
    return light * CAMERA.environment_strength;
}

// What a white, matt surface with this normal reflects. The studio is dimmed, so that its key light shows the shape.
vec3 ambient_light(vec3 normal) {
    return environment(normal, 1.0) * (has_environment() ? 1.0 : 0.62);
}

#endif
