// glTF's metallic-roughness model, under a key light and an environment.
#ifndef LIGHTING_GLSL
#define LIGHTING_GLSL
#include "passes/material.glsl"
#include "passes/coloring.glsl"
#include "passes/display.glsl"
#include "passes/environment.glsl"

// What one surface adds to a pixel.
struct Layer {
    vec3 light;   // Linear, and already scaled by how much of the pixel it covers.
    vec3 through; // The share of the light from behind that passes it.
    bool is_lit;
    uint normal;  // As `frame.normals` holds it.
};

// Gives the diffuse and the specular light, and the share that a mirror would reflect at this angle.
void light(Shading s, vec3 eye, out vec3 diffuse, out vec3 specular, out vec3 mirror) {
    vec3 key = CAMERA.key_direction, halfway = unit(key + eye);
    float n_v = clamp(dot(s.normal, eye), 1e-3, 1.0), n_l = clamp(dot(s.normal, key), 0.0, 1.0);
    float n_h = max(dot(s.normal, halfway), 0.0), alpha = max(s.roughness * s.roughness, 0.01);
    float spread = n_h * n_h * (alpha * alpha - 1.0) + 1.0;
    float lobe = alpha * alpha / (spread * spread) * 0.5 / mix(2.0 * n_l * n_v, n_l + n_v, alpha);

    vec3 reflectance = mix(vec3(0.04), s.color.rgb, s.metallic);
    vec2 grazing = 1.0 - vec2(max(dot(halfway, eye), 0.0), n_v);
    grazing *= grazing * grazing * grazing * grazing;
    mirror = mix(reflectance, max(reflectance, vec3(1.0 - s.roughness)), grazing.y * (1.0 - s.roughness));
    vec3 from_key = CAMERA.key_color * n_l;
    diffuse = s.color.rgb * (1.0 - s.metallic) * 0.96 * (from_key + ambient_light(s.normal) * s.occlusion);
    specular = from_key * lobe * mix(reflectance, vec3(1.0), grazing.x);
    specular += mirror * environment(reflect(-eye, s.normal), s.roughness) * s.occlusion;
}

// How much of the pixel a line along the triangle's edges would cover.
float wire_coverage(mat3 barycentric) {
    vec3 across = barycentric[1], down = barycentric[2];
    vec3 pixels = abs(barycentric[0]) * inversesqrt(across * across + down * down + 1e-20);
    return 1.0 - smoothstep(0.2, 1.0, min(min(pixels.x, pixels.y), pixels.z));
}

// `ambient` scales the environment's light.
Layer shade(Surface surface, vec2 point, float ambient) {
    Cluster cluster = surface.posed.cluster;
    // At the pixel, and its change over one pixel to the right and down.
    mat3 barycentric = mat3(barycentric_at(surface, point), vec3(0.0), vec3(0.0));
    if (COLOR_MAPS || OTHER_MAPS || WIREFRAME) {
        barycentric[1] = barycentric_at(surface, point + vec2(1.0, 0.0)) - barycentric[0];
        barycentric[2] = barycentric_at(surface, point + vec2(0.0, 1.0)) - barycentric[0];
    }
    vec3 inside = within_triangle(barycentric[0]), normal = shading_normal(surface, inside);
    Shading s = shading_at(surface, mat3(inside, barycentric[1], barycentric[2]), normal);
    s.occlusion *= ambient;
    if (COLORING) {
        s.color.rgb = assigned_color(surface, position_at(surface, inside));
        s.emissive = vec3(0.0), s.metallic = 0.0, s.roughness = 0.6;
    }
    vec3 origin, direction, diffuse, specular, mirror;
    ray_through(point, origin, direction);
    light(s, -normalize(direction), diffuse, specular, mirror);

    bool has_normal = is_triangle(surface) || has(cluster.flags, CLUSTER_NORMALS);
    uint material_flags = frame.materials.at[cluster.material].flags;
    bool is_lit = has_normal && (COLORING || !has(material_flags, MATERIAL_UNLIT));
    // Rough glass would blur what is behind it. It is made hazy instead.
    float clear = CLEAREST * s.transmission * (1.0 - 0.5 * s.roughness * s.roughness);
    vec3 own = (diffuse * (1.0 - clear) + specular) * mix(1.0, ambient, 0.5) + s.emissive * CAMERA.exposure;
    own = is_lit ? max(own, 0.0) : min(s.color.rgb, 1.0) * (1.0 - clear);
    vec3 transmitted = min(s.color.rgb, 1.0) * (1.0 - mirror) * (clear * (1.0 - s.metallic));
    if (WIREFRAME && is_triangle(surface)) {
        vec3 ink = vec3(brightness(own) > 0.04 ? 0.004 : 0.3);
        float wire = wire_coverage(barycentric);
        // A highlight would otherwise outshine the line.
        own = mix(mix(own, min(own, 1.0), min(8.0 * wire, 1.0)), ink, 0.9 * sqrt(wire));
    }

    float covered = has(material_flags, MATERIAL_BLENDS) ? min(s.color.a, 1.0) : 1.0;
    uint packed_normal = is_triangle(surface) ? packSnorm4x8(vec4(normal, 1.0)) : 0u;
    return Layer(own * covered, 1.0 - covered + transmitted * covered, is_lit, packed_normal);
}

#endif
