// glTF's metallic-roughness model under a studio rig: a key light that follows the camera, and a soft sky.
#ifndef LIGHTING_GLSL
#define LIGHTING_GLSL
#include "passes/surface.glsl"
#include "gpu_scene/texture.glsl"

const float PI = 3.14159265;

// Within 0.5% of the sRGB curves, without their powers.
vec3 from_srgb(vec3 c) {
    return c * (c * (c * 0.3053 + 0.6822) + 0.0125);
}

vec3 to_srgb(vec3 c) {
    vec3 root = sqrt(c), fourth = sqrt(root);
    return max(0.6621 * root + 0.6841 * fourth - 0.3236 * sqrt(fourth) - 0.0226 * c, min(12.92 * c, 0.04));
}

// Leaves colours below the shoulder as they are, and rolls brighter ones off toward white.
vec3 tone_mapped(vec3 color) {
    const float SHOULDER = 0.7;
    float peak = max(max(color.r, color.g), max(color.b, SHOULDER)), excess = peak - SHOULDER;
    float fitted = SHOULDER + excess * (1.0 - SHOULDER) / (excess + 1.0 - SHOULDER);
    return mix(color * (fitted / peak), vec3(fitted), excess / (excess + 4.0));
}

// The lights follow the camera, but not its roll.
vec3 level_right() {
    return CAMERA.roll_cos * CAMERA.right + CAMERA.roll_sin * CAMERA.down;
}

vec3 key_direction() {
    vec3 level_down = CAMERA.roll_cos * CAMERA.down - CAMERA.roll_sin * CAMERA.right;
    return normalize(-0.5 * level_right() + 0.55 * frame.up - 0.25 * level_down - 0.6 * CAMERA.forward);
}

// The light that arrives from around a direction, blurred as a surface of this roughness would.
vec3 environment(vec3 direction, float roughness) {
    float blur = 0.04 + roughness * roughness * 1.1, height = dot(direction, frame.up);
    vec3 sky = mix(vec3(0.56, 0.57, 0.6), vec3(0.42, 0.5, 0.66), max(height, 0.0));
    vec3 light = mix(vec3(0.13, 0.12, 0.11), sky, smoothstep(-blur, blur, height));
    vec3 rim = normalize(0.8 * level_right() + 0.45 * frame.up + 0.3 * CAMERA.forward);
    vec2 softboxes = vec2(dot(direction, key_direction()), dot(direction, rim));
    softboxes = smoothstep(0.9 - blur, 0.9 + blur * 0.5, softboxes) / (1.0 + 7.0 * blur);
    return light + softboxes.x * vec3(2.2, 2.1, 1.9) + softboxes.y * vec3(1.3, 1.45, 1.7);
}

struct Shading {
    vec3 color;
    vec3 normal;
    vec3 eye;
    float metallic;
    float roughness;
    float occlusion;
};

void light(Shading s, out vec3 diffuse, out vec3 specular) {
    const vec3 KEY = vec3(0.8, 0.765, 0.7);
    vec3 key = key_direction(), halfway = unit(key + s.eye);
    float n_v = clamp(dot(s.normal, s.eye), 1e-3, 1.0), n_l = clamp(dot(s.normal, key), 0.0, 1.0);
    float n_h = max(dot(s.normal, halfway), 0.0), alpha = max(s.roughness * s.roughness, 0.01);
    float spread = n_h * n_h * (alpha * alpha - 1.0) + 1.0;
    float lobe = alpha * alpha / (spread * spread) * 0.5 / mix(2.0 * n_l * n_v, n_l + n_v, alpha);

    vec3 reflectance = mix(vec3(0.04), s.color, s.metallic);
    vec2 grazing = 1.0 - vec2(max(dot(halfway, s.eye), 0.0), n_v);
    grazing *= grazing * grazing * grazing * grazing;
    vec3 mirror = mix(reflectance, max(reflectance, vec3(1.0 - s.roughness)), grazing.y * (1.0 - s.roughness));
    diffuse = s.color * (1.0 - s.metallic) * 0.96 * (KEY * n_l + 0.62 * environment(s.normal, 1.0) * s.occlusion);
    specular = KEY * n_l * lobe * mix(reflectance, vec3(1.0), grazing.x);
    specular += mirror * environment(reflect(-s.eye, s.normal), s.roughness) * s.occlusion;
}

vec3 shading_normal(Surface surface, vec3 barycentric) {
    Cluster cluster = surface.posed.cluster;
    Instance instance = surface.posed.instance;
    if (!NORMALS || !has(cluster.flags, CLUSTER_NORMALS)) return surface.normal;
    vec3 local = vec3(0.0);
    for (int i = 0; i < 3; i++) {
        local += deform(cluster, instance.motion, surface.vertices[i], false) * barycentric[i];
    }
    mat3 m = mat3(instance.eye_from_local);
    m *= unit_scale(largest(abs(m[0]) + abs(m[1]) + abs(m[2])));
    vec3 normal = unit(mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1])) * unit(local));
    if (normal == vec3(0.0)) return surface.normal;
    return dot(normal, surface.normal) < 0.0 ? -normal : normal;
}

mat3x2 corner_uvs(Surface surface, Map map) {
    mat3x2 uvs;
    for (int i = 0; i < 3; i++) {
        vec2 uv = load_uv(surface.posed.cluster, has(map.flags, MAP_SECOND_UVS), surface.vertices[i]);
        uvs[i] = transformed(map, uv);
    }
    return uvs;
}

// Tangents follow from the triangle's own texture coordinates.
vec3 bumped(Surface surface, mat3x2 uvs, vec3 normal, vec3 bump) {
    vec3 first = surface.corners[1] - surface.corners[0], second = surface.corners[2] - surface.corners[0];
    vec2 a = uvs[1] - uvs[0], b = uvs[2] - uvs[0];
    float orientation = sign(a.x * b.y - a.y * b.x);
    vec3 along_u = unit(first * b.y - second * a.y) * orientation;
    vec3 along_v = unit(second * a.x - first * b.x) * orientation;
    along_u -= normal * dot(normal, along_u), along_v -= normal * dot(normal, along_v);
    vec3 result = unit(unit(along_u) * bump.x - unit(along_v) * bump.y + normal * bump.z);
    return result == vec3(0.0) ? normal : result;
}

// How much of the pixel a line along the triangle's edges would cover.
float wire_coverage(mat3 barycentric) {
    vec3 across = barycentric[1], down = barycentric[2];
    vec3 pixels = abs(barycentric[0]) * inversesqrt(across * across + down * down + 1e-20);
    return 1.0 - smoothstep(0.2, 1.0, min(min(pixels.x, pixels.y), pixels.z));
}

// A pixel's display colour, premultiplied by its alpha. `ambient` scales the environment's light.
vec4 shade(Surface surface, vec2 point, float ambient) {
    Cluster cluster = surface.posed.cluster;
    // At the pixel, and its change over one pixel to the right and down.
    mat3 barycentric = mat3(barycentric_at(surface, point), vec3(0.0), vec3(0.0));
    if (COLOR_MAPS || OTHER_MAPS || WIREFRAME) {
        barycentric[1] = barycentric_at(surface, point + vec2(1.0, 0.0)) - barycentric[0];
        barycentric[2] = barycentric_at(surface, point + vec2(0.0, 1.0)) - barycentric[0];
    }
    vec3 inside = within_triangle(barycentric[0]);
    Materials materials = frame.materials;
    uint m = cluster.material;
    vec4 color = materials.at[m].color * vec4(from_srgb(unpackUnorm4x8(frame.objects.at[surface.slot].tint).rgb), 1.0);
    if (COLORS) {
        uvec3 v = surface.vertices;
        color *= mat3x4(load_color(cluster, v.x), load_color(cluster, v.y), load_color(cluster, v.z)) * inside;
    }
    vec3 origin, direction;
    ray_through(point, origin, direction);
    vec3 emissive = materials.at[m].emissive, eye = -normalize(direction);
    vec3 normal = shading_normal(surface, inside);
    Shading s = Shading(vec3(0.0), normal, eye, materials.at[m].metallic, materials.at[m].roughness, ambient);

    for (uint i = 0u; i < (OTHER_MAPS ? 5u : COLOR_MAPS ? 1u : 0u); i++) {
        if (materials.at[m].maps[i].texture == NONE) continue;
        Map map = materials.at[m].maps[i];
        mat3x2 uvs = corner_uvs(surface, map);
        vec4 texel = sample_smoothly(map, uvs * inside, uvs * barycentric[1], uvs * barycentric[2]);
        if (i == COLOR_MAP) color *= vec4(from_srgb(texel.rgb), texel.a);
        if (!OTHER_MAPS) break;
        if (i == METALLIC_ROUGHNESS_MAP) s.roughness *= texel.g, s.metallic *= texel.b;
        if (i == OCCLUSION_MAP) s.occlusion *= mix(1.0, texel.r, materials.at[m].occlusion_strength);
        if (i == EMISSIVE_MAP) emissive *= from_srgb(texel.rgb);
        if (i == NORMAL_MAP) {
            vec3 bump = (texel.xyz * 2.0 - 1.0) * vec3(vec2(materials.at[m].normal_scale), 1.0);
            s.normal = bumped(surface, uvs, s.normal, bump);
        }
    }
    s.color = max(color.rgb, 0.0), s.metallic = clamp(s.metallic, 0.0, 1.0), s.roughness = clamp(s.roughness, 0.0, 1.0);
    vec3 diffuse, specular;
    light(s, diffuse, specular);

    // A transparent surface reflects fully, however little it absorbs; but what is quite clear stays invisible.
    float alpha = has(cluster.flags, CLUSTER_TRANSPARENT) ? clamp(color.a, 0.0, 1.0) : 1.0;
    float opacity = alpha + (1.0 - alpha) * min(dot(specular, vec3(0.5 / 3.0)), 1.0) * min(alpha * 10.0, 1.0);
    vec3 shown = tone_mapped(max(diffuse + specular * mix(2.0, 1.0, alpha) + emissive, 0.0) * mix(1.0, ambient, 0.5));
    bool unlit = materials.at[m].unlit != 0u || (!is_triangle(surface) && !has(cluster.flags, CLUSTER_NORMALS));
    if (unlit) shown = min(s.color, 1.0), opacity = alpha;
    shown = to_srgb(shown);
    if (WIREFRAME && is_triangle(surface)) {
        vec3 ink = vec3(dot(shown, vec3(1.0 / 3.0)) > 0.22 ? 0.05 : 0.7);
        shown = mix(shown, ink, 0.75 * wire_coverage(barycentric));
    }
    return vec4(shown * opacity, opacity);
}

#endif
