// Whether a fragment is really there. Every pass decides through this code. Mirrors scene/posed.rs.
#ifndef COVERAGE_GLSL
#define COVERAGE_GLSL
#include "texture.glsl"

#define VARYING in
#include "varyings.glsl"

// Interpolating equal alphas can fall a rounding error short of them, which must not punch holes.
const float ALPHA_TOLERANCE = 1e-6;

uint fragment_address() {
    return v_where.y & ~(DRAWS_COUNTER_CLOCKWISE | DRAWS_CLOCKWISE);
}

// Not a culled back face, and not cut away.
bool is_shown() {
    if (SECTIONS && any(greaterThan(v_sections, vec4(0.0)))) return false;
    return has(v_where.y, gl_FrontFacing ? DRAWS_COUNTER_CLOCKWISE : DRAWS_CLOCKWISE);
}

// Shown, and neither a hole nor glass that is too clear to hit.
bool is_covered() {
    if (!is_shown()) return false;
    if (!ALPHA || v_alpha_material == NONE) return true;
    uint material = v_alpha_material & ~ALPHA_IS_GLASS;
    precise float alpha = v_uv_and_alpha.z;
    Map map = frame.materials.at[material].maps[COLOR_MAP];
    // Always the full-size image, or holes would move with distance.
    if (COLOR_MAPS && map.texture != NONE) alpha *= sample_level(map, v_uv_and_alpha.xy, 0u).a;
    float threshold = has(v_alpha_material, ALPHA_IS_GLASS) ? frame.min_alpha : frame.materials.at[material].cutoff;
    return alpha >= threshold - ALPHA_TOLERANCE;
}

#endif
