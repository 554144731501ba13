// What a surface is made of at one pixel: its material's factors, times its vertex colours and its maps.
#ifndef MATERIAL_GLSL
#define MATERIAL_GLSL
#include "passes/maps.glsl"
#include "passes/surface.glsl"

struct Shading {
    vec4 color;
    vec3 emissive;
    vec3 normal;
    float metallic;
    float roughness;
    float occlusion;
    float transmission;
};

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

// The directions of a normal map's x and y, from the triangle's own texture coordinates.
mat2x3 derived_tangents(Surface surface, mat3x2 uvs, vec3 normal) {
    vec3 first = surface.corners[1] - surface.corners[0], second = surface.corners[2] - surface.corners[0];
    vec2 a = uvs[1] - uvs[0], b = uvs[2] - uvs[0];
    float orientation = sign(a.x * b.y - a.y * b.x);
    vec3 along_u = unit(first * b.y - second * a.y) * orientation;
    vec3 along_v = unit(second * a.x - first * b.x) * orientation;
    return mat2x3(unit(along_u - normal * dot(normal, along_u)), -unit(along_v - normal * dot(normal, along_v)));
}

// The same from the file's tangents. Seen from behind, the relief is the other way round.
mat2x3 stored_tangents(Surface surface, vec3 barycentric, vec3 normal) {
    Cluster cluster = surface.posed.cluster;
    Instance instance = surface.posed.instance;
    uint first = streams_of(cluster).tangents;
    vec3 local = vec3(0.0);
    for (int i = 0; i < 3; i++) {
        vec3 own = load_vec3(cluster, first + 4u * surface.vertices[i]);
        if (RIGS && instance.motion.pose != NONE) own = skin(cluster, instance.motion, surface.vertices[i], own, false);
        local += own * barycentric[i];
    }
    vec3 tangent = unit(mat3(instance.eye_from_local) * unit(local));
    tangent = unit(tangent - normal * dot(normal, tangent));
    float mirror = instance.mirrored ? -1.0 : 1.0;
    float handedness = uintBitsToFloat(cluster.data.at[first + 4u * surface.vertices.x + 3u]) * mirror;
    mat3 p = surface.corners;
    float side = dot(cross(rescaled(p[1] - p[0]), rescaled(p[2] - p[0])), normal) * mirror < 0.0 ? -1.0 : 1.0;
    return mat2x3(tangent * side, cross(normal, tangent) * handedness);
}

vec3 bumped(Surface surface, mat3x2 uvs, vec3 barycentric, vec3 normal, vec3 bump) {
    bool is_stored = has(surface.posed.cluster.flags, CLUSTER_TANGENTS);
    mat2x3 tangents = is_stored ? stored_tangents(surface, barycentric, normal) : derived_tangents(surface, uvs, normal);
    vec3 result = unit(tangents * bump.xy + normal * bump.z);
    return result == vec3(0.0) ? normal : result;
}

// `barycentric` holds the pixel's weights, and their change over one pixel to the right and down.
Shading shading_at(Surface surface, mat3 barycentric, vec3 normal) {
    Cluster cluster = surface.posed.cluster;
    Materials materials = frame.materials;
    uint m = cluster.material;
    vec4 tint = vec4(from_srgb(unpackUnorm4x8(frame.objects.at[surface.slot].tint).rgb), 1.0);
    Shading s = Shading(materials.at[m].color * tint, materials.at[m].emissive, normal, materials.at[m].metallic,
                        materials.at[m].roughness, 1.0, TRANSMISSION ? materials.at[m].transmission : 0.0);
    if (COLORS) {
        uvec3 v = surface.vertices;
        s.color *= mat3x4(load_color(cluster, v.x), load_color(cluster, v.y), load_color(cluster, v.z)) * barycentric[0];
    }

    for (uint i = 0u; i < (OTHER_MAPS ? (TRANSMISSION ? 6u : 5u) : COLOR_MAPS ? 1u : 0u); i++) {
        if (materials.at[m].maps[i].texture == NONE) continue;
        Map map = materials.at[m].maps[i];
        mat3x2 uvs = corner_uvs(surface, map);
        bool is_srgb = !OTHER_MAPS || i == COLOR_MAP || i == EMISSIVE_MAP;
        vec4 texel = sample_map(map, uvs * barycentric[0], uvs * barycentric[1], uvs * barycentric[2], is_srgb);
        if (i == COLOR_MAP) s.color *= texel;
        if (!OTHER_MAPS) break;
        if (i == METALLIC_ROUGHNESS_MAP) s.roughness *= texel.g, s.metallic *= texel.b;
        if (i == OCCLUSION_MAP) s.occlusion = mix(1.0, texel.r, materials.at[m].occlusion_strength);
        if (i == EMISSIVE_MAP) s.emissive *= texel.rgb;
        if (i == TRANSMISSION_MAP) s.transmission *= texel.r;
        if (i == NORMAL_MAP) {
            vec3 bump = (texel.xyz * 2.0 - 1.0) * vec3(vec2(materials.at[m].normal_scale), 1.0);
            s.normal = bumped(surface, uvs, barycentric[0], normal, bump);
        }
    }
    s.color = max(s.color, 0.0);
    s.metallic = clamp(s.metallic, 0.0, 1.0);
    s.roughness = clamp(s.roughness, 0.0, 1.0);
    return s;
}

#endif
