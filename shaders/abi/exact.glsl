// Arithmetic that gives the same bits in every shader stage, and in scene/exact.rs.
//
// Vulkan requires a lone addition or multiplication to be rounded correctly, but not a division, a dot product or an
// fma. So all that decides coverage or depth is built from those two, under `precise`. It assumes that the device
// rounds to nearest, as the CPU does; `vkpick verify --raster cpu` checks that.
#ifndef EXACT_GLSL
#define EXACT_GLSL

float exact_dot(vec3 a, vec3 b) {
    precise float result = (a.x * b.x + a.y * b.y) + a.z * b.z;
    return result;
}

vec3 exact_cross(vec3 a, vec3 b) {
    precise vec3 result = a.yzx * b.zxy - a.zxy * b.yzx;
    return result;
}

float plane_distance(vec4 plane, vec3 point) {
    precise float result = exact_dot(plane.xyz, point) + plane.w;
    return result;
}

vec3 transform_vector(mat4x3 matrix, vec3 vector) {
    precise vec3 result = (matrix[0] * vector.x + matrix[1] * vector.y) + matrix[2] * vector.z;
    return result;
}

vec3 transform_point(mat4x3 matrix, vec3 point) {
    precise vec3 result = transform_vector(matrix, point) + matrix[3];
    return result;
}

mat4x3 concatenate(mat4x3 outer, mat4x3 inner) {
    return mat4x3(transform_vector(outer, inner[0]), transform_vector(outer, inner[1]),
                  transform_vector(outer, inner[2]), transform_point(outer, inner[3]));
}

// Within two units in the last place. Negating the exponent is a guess within 6%, and each Newton step squares that.
float reciprocal(float x) {
    precise float result = uintBitsToFloat(0x7ef311c7u - floatBitsToUint(x));
    result = result * (2.0 - x * result);
    result = result * (2.0 - x * result);
    result = result * (2.0 - x * result);
    return result;
}

float largest(vec3 vector) {
    return max(max(abs(vector.x), abs(vector.y)), abs(vector.z));
}

// The power of two that brings a magnitude between 1 and 2. Scaling by it rounds nothing.
float unit_scale(float magnitude) {
    return uintBitsToFloat(0x7f000000u - clamp(floatBitsToUint(magnitude) & 0x7f800000u, 0x00800000u, 0x7e000000u));
}

// The vector's direction, at a length that neither overflows nor vanishes in a product.
vec3 rescaled(vec3 vector) {
    precise vec3 result = vector * unit_scale(largest(vector));
    return result;
}

// A signed 64-bit integer, since shaderInt64 is optional.
struct Wide {
    int high;
    uint low;
};

Wide wide_dot(ivec2 a, ivec2 b) {
    ivec2 high, low;
    imulExtended(a, b, high, low);
    uint carry;
    uint sum = uaddCarry(uint(low.x), uint(low.y), carry);
    return Wide(high.x + high.y + int(carry), sum);
}

int wide_sign(Wide value) {
    return value.high < 0 ? -1 : int(value.high > 0 || value.low != 0u);
}

// For a value that is not negative. Below 2^32 it equals float(value).
float wide_to_float(Wide value) {
    precise float result = float(value.high) * 4294967296.0 + float(value.low);
    return result;
}

#endif
