// A footprint is an element that is set up for the rule. This samples one at a pixel, with cutouts and sections.
#ifndef FOOTPRINT_GLSL
#define FOOTPRINT_GLSL
#include "gpu_scene/texture.glsl"
#include "visibility/rule.glsl"

// Interpolating equal alphas can fall a rounding error short of them, which must not punch holes.
const float ALPHA_TOLERANCE = 1e-6;

// Footprint.flags. The low bits are the sections that cross the element.
const uint CROSSING_SECTIONS = (1u << MAX_PLANES) - 1u;
// Its coordinates at a pixel are the values of its edge functions. Otherwise they are subpixels from the middle, and 1.
const uint BY_EDGES = 1u << MAX_PLANES;
const uint HAS_ALPHA = 2u << MAX_PLANES, IS_TRANSPARENT = 4u << MAX_PLANES;

struct Footprint {
    ivec4 edges[3];
    ivec4 pixels; // The first and last that it may cover.
    NearnessPlane nearness;
    uint flags;
    uint material;
    // Takes coordinates to texture coordinates (xy) and to alpha less the first corner's (z), each times w.
    // So an alpha that is the same at all corners comes out exactly.
    mat3x4 alpha_inputs;
    float first_alpha;
};

bool is_cut_away(uint sections, ivec2 pixel, float nearness) {
    vec3 origin, direction;
    ray_through(vec2(pixel) + 0.5, origin, direction);
    // In perspective this is the position times its nearness, which spares a division.
    precise vec3 position = ORTHOGRAPHIC ? origin - direction * nearness : direction;
    for (sections &= CROSSING_SECTIONS; sections != 0u; sections &= sections - 1u) {
        vec4 plane = section_plane(uint(findLSB(sections)));
        precise float distance = exact_dot(plane.xyz, position) + (ORTHOGRAPHIC ? plane.w : plane.w * nearness);
        if (distance > 0.0) return true;
    }
    return false;
}

// The depth at one of the footprint's pixels, or 0 if it is not covered. Alpha is not yet considered.
uint depth_at(Footprint footprint, ivec2 pixel, out vec3 coordinates) {
    ivec2 centre = pixel_centre(pixel);
    bvec3 inside = bvec3(is_inside(footprint.edges[0], centre, coordinates.x),
                         is_inside(footprint.edges[1], centre, coordinates.y),
                         is_inside(footprint.edges[2], centre, coordinates.z));
    if (!all(inside)) return 0u;
    if (!has(footprint.flags, BY_EDGES)) coordinates = vec3(centre - image_middle(), 1.0);
    float nearness = nearness_at(footprint.nearness, coordinates);
    if (SECTIONS && has(footprint.flags, CROSSING_SECTIONS) && is_cut_away(footprint.flags, pixel, nearness)) return 0u;
    return depth_of(nearness);
}

// One channel of a map that has the colour map's coordinates. Any other map counts as 1.
float rule_texel(uint material, uint number, vec2 uv, int channel) {
    Map map = frame.materials.at[material].maps[number];
    return has(map.flags, MAP_IN_RULE) ? sample_level(map, uv, 0u, false)[channel] : 1.0;
}

// The alpha of a transmissive surface, from that of its colour. A hole has -1, which no minimum lets through.
float transmissive_alpha(uint material, float alpha, vec2 uv) {
    Materials materials = frame.materials;
    if (!has(materials.at[material].flags, MATERIAL_BLENDS)) {
        precise float lowered = materials.at[material].cutoff - ALPHA_TOLERANCE;
        if (alpha < lowered) return -1.0;
        alpha = 1.0;
    }
    precise float transmission = materials.at[material].transmission * rule_texel(material, TRANSMISSION_MAP, uv, 0);
    precise float metallic = materials.at[material].metallic * rule_texel(material, METALLIC_ROUGHNESS_MAP, uv, 2);
    precise float lessened = alpha * (1.0 - CLEAREST * transmission * (1.0 - clamp(metallic, 0.0, 1.0)));
    return lessened;
}

float alpha_at(Footprint footprint, vec3 coordinates) {
    if (!ALPHA || !has(footprint.flags, HAS_ALPHA)) return 1.0;
    mat3x4 inputs = footprint.alpha_inputs;
    precise vec4 scaled = (inputs[0] * coordinates.x + inputs[1] * coordinates.y) + inputs[2] * coordinates.z;
    precise vec3 values = scaled.xyz * reciprocal(scaled.w);
    Map map = frame.materials.at[footprint.material].maps[COLOR_MAP];
    // Always the full-size image, or holes would move with distance.
    precise float alpha = footprint.first_alpha + values.z;
    if (COLOR_MAPS && has(map.flags, MAP_IN_RULE)) alpha = alpha * sample_level(map, values.xy, 0u, false).a;
    bool transmits = TRANSMISSION && frame.materials.at[footprint.material].transmission > 0.0;
    return transmits ? transmissive_alpha(footprint.material, alpha, values.xy) : alpha;
}

// Whether a surface is there to be hit: it is neither a hole nor too clear.
bool is_solid(Footprint footprint, float alpha) {
    if (!ALPHA || !has(footprint.flags, HAS_ALPHA)) return true;
    float cutoff = frame.materials.at[footprint.material].cutoff;
    float threshold = has(footprint.flags, IS_TRANSPARENT) ? frame.min_alpha : cutoff;
    precise float lowered = threshold - ALPHA_TOLERANCE;
    return alpha >= lowered;
}

#endif
