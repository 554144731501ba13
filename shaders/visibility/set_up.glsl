// Makes the footprint of any element: a triangle, a line or a point.
#ifndef SET_UP_GLSL
#define SET_UP_GLSL
#include "gpu_scene/pose.glsl"
#include "visibility/line.glsl"

// An edge that every pixel is inside.
const ivec4 NO_EDGE = ivec4(1, 0, -UNSNAPPED, 0);

// The set-up functions fill the edges, the pixels and the nearness. They return false if nothing can be covered.
// `weights` takes coordinates to a multiple of the corners' barycentric weights.

bool set_up_snapped(ScreenVertex a, ScreenVertex b, ScreenVertex c, int culled,
                    inout Footprint footprint, out mat3 weights) {
    footprint.pixels = pixels_between(min(min(a.at, b.at), c.at), max(max(a.at, b.at), c.at), footprint.pixels);
    if (is_empty(footprint.pixels)) return false;
    int orientation = wide_sign(wide_dot(edge_normal(a.at, b.at), c.at - a.at));
    if (orientation == 0 || orientation == culled) return false;

    footprint.edges[0] = ivec4(edge_normal(b.at, c.at) * orientation, b.at);
    footprint.edges[1] = ivec4(edge_normal(c.at, a.at) * orientation, c.at);
    footprint.edges[2] = ivec4(edge_normal(a.at, b.at) * orientation, a.at);
    vec3 nearness = vec3(a.nearness, b.nearness, c.nearness);
    footprint.nearness = triangle_nearness(nearness, wide_to_float(wide_dot(footprint.edges[2].xy, c.at - a.at)));
    footprint.flags |= BY_EDGES;
    vec3 scales = ORTHOGRAPHIC ? vec3(1.0) : rescaled(nearness);
    weights = mat3(scales.x, 0.0, 0.0, 0.0, scales.y, 0.0, 0.0, 0.0, scales.z);
    return true;
}

bool set_up_unsnapped(mat3 from_eye, mat3 screen, ScreenVertex a, ScreenVertex b, ScreenVertex c, int culled,
                      inout Footprint footprint, out mat3 weights) {
    vec3 nearness = vec3(a.nearness, b.nearness, c.nearness);
    footprint.pixels = unsnapped_pixels(screen, nearness, footprint.pixels);
    if (is_empty(footprint.pixels)) return false;
    footprint.nearness = unsnapped_nearness(from_eye, screen, nearness);

    footprint.edges[0] = edge_between(screen[1], b.at, screen[2], c.at);
    footprint.edges[1] = edge_between(screen[2], c.at, screen[0], a.at);
    footprint.edges[2] = edge_between(screen[0], a.at, screen[1], b.at);
    bvec3 snapped = notEqual(ivec3(a.at.x, b.at.x, c.at.x), ivec3(UNSNAPPED));
    int orientation = unsnapped_orientation(screen, snapped, footprint.edges);
    if (orientation == 0 || orientation == culled) return false;
    for (int i = 0; i < 3; i++) footprint.edges[i].xy *= orientation;

    float scale = unit_scale(max(max(largest(screen[0]), largest(screen[1])), largest(screen[2])));
    precise vec3 p = homogeneous(screen[0]) * scale;
    precise vec3 q = homogeneous(screen[1]) * scale;
    precise vec3 r = homogeneous(screen[2]) * scale;
    weights = transpose(mat3(exact_cross(q, r), exact_cross(r, p), exact_cross(p, q)));
    return true;
}

bool set_up_point(ScreenVertex point, inout Footprint footprint, out mat3 weights) {
    ivec2 first = (point.at - point_reach()) >> 8, last = (point.at + point_reach()) >> 8;
    footprint.pixels = ivec4(max(first, footprint.pixels.xy), min(last, footprint.pixels.zw));
    footprint.nearness = NearnessPlane(vec3(0.0), point.nearness, vec2(point.nearness));
    weights = mat3(vec3(0.0), vec3(0.0), vec3(1.0, 0.0, 0.0));
    return !is_empty(footprint.pixels);
}

// Notes the sections that cross the element. False if one cuts all of it away.
bool set_up_sections(mat3 from_eye, inout Footprint footprint) {
    for (uint i = 0u; i < section_count(); i++) {
        vec4 plane = section_plane(i);
        bvec3 cut;
        for (int corner = 0; corner < 3; corner++) cut[corner] = plane_distance(plane, from_eye[corner]) > 0.0;
        if (all(cut)) return false;
        if (any(cut)) footprint.flags |= 1u << i;
    }
    return true;
}

void set_up_alpha(Cluster cluster, uvec3 vertices, mat3 weights, inout Footprint footprint) {
    footprint.flags |= HAS_ALPHA | (has(cluster.flags, CLUSTER_TRANSPARENT) ? IS_TRANSPARENT : 0u);
    footprint.material = cluster.material;
    Map map = frame.materials.at[cluster.material].maps[COLOR_MAP];
    mat3x4 corners;
    for (int i = 0; i < 3; i++) {
        precise float alpha = frame.materials.at[cluster.material].color.a * load_color(cluster, vertices[i]).a;
        if (i == 0) footprint.first_alpha = alpha;
        precise float more_alpha = alpha - footprint.first_alpha;
        vec2 uv = load_uv(cluster, has(map.flags, MAP_SECOND_UVS), vertices[i]);
        corners[i] = vec4(transformed(map, uv), more_alpha, 1.0);
    }
    for (int i = 0; i < 3; i++) {
        precise vec4 column = (corners[0] * weights[i].x + corners[1] * weights[i].y) + corners[2] * weights[i].z;
        footprint.alpha_inputs[i] = column;
    }
}

// Sets up one element of a cluster for the pixels from `area.xy` to `area.zw`. False if it covers none of them.
bool set_up_footprint(PosedCluster posed, uint element, ivec4 area, out Footprint footprint) {
    NearnessPlane level = NearnessPlane(vec3(0.0), 0.0, vec2(0.0));
    footprint = Footprint(ivec4[](NO_EDGE, NO_EDGE, NO_EDGE), area, level, 0u, 0u, mat3x4(0.0), 1.0);
    uint flags = posed.cluster.flags;
    uvec3 vertices = corners_of(posed.cluster, element);
    mat3 local = local_corners(posed, vertices);
    mat3 screen = transform_corners(screen_from_local(posed.instance), local);
    ScreenVertex a = snap(screen[0]), b = snap(screen[1]), c = snap(screen[2]);
    int culled = culled_sign(posed.instance, flags);

    mat3 weights;
    bool covers;
    if (is_points(flags)) {
        covers = set_up_point(a, footprint, weights);
    } else if (is_lines(flags)) {
        covers = set_up_line(screen, a, b, footprint, weights);
    } else if (max(max(a.at.x, b.at.x), c.at.x) != UNSNAPPED) {
        covers = set_up_snapped(a, b, c, culled, footprint, weights);
    } else {
        mat3 from_eye = transform_corners(posed.instance.eye_from_local, local);
        covers = set_up_unsnapped(from_eye, screen, a, b, c, culled, footprint, weights);
    }
    if (!covers) return false;
    bool may_be_cut = SECTIONS && !posed.instance.is_cap;
    if (may_be_cut && !set_up_sections(transform_corners(posed.instance.eye_from_local, local), footprint)) return false;
    bool has_alpha = ALPHA && has(flags, CLUSTER_CUTOUT | CLUSTER_TRANSPARENT);
    if (has_alpha) set_up_alpha(posed.cluster, vertices, weights, footprint);
    return true;
}

// The whole rule for one element at one pixel: its depth, or 0 if it is not there to be hit.
uint hit_depth(uint slot, uint element_index, ivec2 pixel) {
    PosedCluster posed = load_posed_cluster(slot, element_index / CLUSTER_SIZE);
    Footprint footprint;
    if (element_index % CLUSTER_SIZE >= element_count(posed.cluster)) return 0u;
    if (!set_up_footprint(posed, element_index % CLUSTER_SIZE, pixel.xyxy, footprint)) return 0u;
    vec3 coordinates;
    uint depth = depth_at(footprint, pixel, coordinates);
    return depth != 0u && is_solid(footprint, alpha_at(footprint, coordinates)) ? depth : 0u;
}

#endif
