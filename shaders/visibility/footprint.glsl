// Sets any element up for the rule, and samples it at a pixel: triangles, lines and points, with cutouts and sections.
#ifndef FOOTPRINT_GLSL
#define FOOTPRINT_GLSL
#include "gpu_scene/pose.glsl"
#include "gpu_scene/texture.glsl"
#include "visibility/unsnapped.glsl"

// Half of the width at which lines and points are drawn, in subpixels. A point covers 3x3 pixels.
const int LINE_SUBPIXELS = 192, POINT_SUBPIXELS = 384;
// Interpolating equal alphas can fall a rounding error short of them, which must not punch holes.
const float ALPHA_TOLERANCE = 1e-6;

// Footprint.flags. The low four bits are the sections that cross the element.
const uint CROSSING_SECTIONS = 15u;
// Its coordinates at a pixel are the values of its edge functions. Otherwise they are subpixels from the middle, and 1.
const uint BY_EDGES = 16u;
const uint HAS_ALPHA = 32u, IS_TRANSPARENT = 64u;

// An edge that every pixel is inside.
const ivec4 NO_EDGE = ivec4(1, 0, -UNSNAPPED, 0);

struct Footprint {
    ivec4 edges[3];
    ivec4 pixels; // The first and last that it may cover.
    NearnessPlane nearness;
    uint flags;
    uint material;
    // Takes coordinates to texture coordinates (xy) and alpha (z), each times w.
    mat3x4 alpha_inputs;
};

// The set-up functions fill the edges, the pixels and the nearness. They return false if nothing can be covered.
// `weights` takes coordinates to a multiple of the corners' barycentric weights.

bool set_up_snapped(ScreenVertex a, ScreenVertex b, ScreenVertex c, int culled, inout Footprint footprint, out mat3 weights) {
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
    precise vec3 p = homogeneous(screen[0]) * scale, q = homogeneous(screen[1]) * scale, r = homogeneous(screen[2]) * scale;
    weights = transpose(mat3(exact_cross(q, r), exact_cross(r, p), exact_cross(p, q)));
    return true;
}

// Lines are clipped at this many subpixels from the middle, well inside the guard band.
const float LINE_BAND = 0.75 * float(GUARD_BAND);

// A clipped end of a long line can round to behind the eye. This puts it back where clipping meant it to be.
vec3 onto_line_band(vec3 end) {
    precise float depth = largest(vec3(end.xy, 0.0)) * (1.0 / LINE_BAND);
    return ORTHOGRAPHIC ? vec3(clamp(end.xy, -LINE_BAND, LINE_BAND), end.z) : vec3(end.xy, depth);
}

// The part of a line that lies inside that band, as two fractions of its length.
vec2 clip_line(vec3 start, vec3 end) {
    vec2 kept = vec2(0.0, 1.0);
    for (int side = 0; side < 4; side++) {
        vec3 plane = vec3(side < 2 ? vec2(1.0, 0.0) : vec2(0.0, 1.0), 0.0) * (side % 2 == 0 ? 1.0 : -1.0);
        plane.z = LINE_BAND;
        float from = exact_dot(plane, homogeneous(start)), to = exact_dot(plane, homogeneous(end));
        if (from < 0.0 && to < 0.0) return vec2(1.0, 0.0);
        precise float span = from - to;
        precise float crossing = from * reciprocal(span);
        if (from < 0.0) kept.x = max(kept.x, crossing);
        if (to < 0.0) kept.y = min(kept.y, crossing);
    }
    return kept;
}

// A line is a band between two edges, within the box around its ends. Lines share no edges, so they can be clipped.
bool set_up_line(mat3 screen, ScreenVertex a, ScreenVertex b, inout Footprint footprint, out mat3 weights) {
    vec2 kept = vec2(0.0, 1.0);
    if (max(a.at.x, b.at.x) == UNSNAPPED) {
        kept = clip_line(screen[0], screen[1]);
        precise vec3 start = screen[0] + (screen[1] - screen[0]) * kept.x;
        precise vec3 end = screen[1] + (screen[0] - screen[1]) * (1.0 - kept.y);
        a = snap(kept.x > 0.0 ? onto_line_band(start) : start);
        b = snap(kept.y < 1.0 ? onto_line_band(end) : end);
        if (kept.x > kept.y || max(a.at.x, b.at.x) == UNSNAPPED) return false;
    }
    footprint.pixels = pixels_between(min(a.at, b.at) - LINE_SUBPIXELS, max(a.at, b.at) + LINE_SUBPIXELS, footprint.pixels);
    if (is_empty(footprint.pixels)) return false;

    ivec2 along = b.at - a.at;
    ivec2 major_axis = abs(along.x) >= abs(along.y) ? ivec2(1, 0) : ivec2(0, 1);
    int major = along.x * major_axis.x + along.y * major_axis.y;
    precise float per_major = major == 0 ? 0.0 : reciprocal(float(major));
    if (major != 0) {
        // Along the minor axis the band is sqrt(1 + slope^2) times as wide, and this is within 2% of that.
        precise float slope = float(along.x * major_axis.y + along.y * major_axis.x) * per_major;
        precise float reach = float(LINE_SUBPIXELS) * (1.0 + 0.43 * slope * slope);
        ivec2 normal = edge_normal(a.at, b.at);
        ivec2 offset = sign(normal) * major_axis.yx * int(reach);
        footprint.edges[0] = ivec4(normal, a.at - offset);
        footprint.edges[1] = ivec4(-normal, a.at + offset);
    }

    // How far along the line a pixel is, from 0 to 1. A line shorter than a pixel stays at its start.
    ivec2 start = (a.at - image_middle()) * major_axis;
    precise vec3 progress = abs(major) < int(SUBPIXELS) ? vec3(0.0) : vec3(major_axis, -(start.x + start.y)) * per_major;
    precise vec3 slopes = progress * (b.nearness - a.nearness);
    footprint.nearness = NearnessPlane(slopes, a.nearness, vec2(min(a.nearness, b.nearness), max(a.nearness, b.nearness)));
    vec2 scales = ORTHOGRAPHIC ? vec2(1.0) : rescaled(vec3(a.nearness, b.nearness, 0.0)).xy;
    precise vec3 at_start = (vec3(0.0, 0.0, 1.0) - progress) * scales.x, at_end = progress * scales.y;
    precise vec3 second = at_start * kept.x + at_end * kept.y;
    precise vec3 first = (at_start + at_end) - second;
    weights = transpose(mat3(first, second, vec3(0.0)));
    return true;
}

bool set_up_point(ScreenVertex point, inout Footprint footprint, out mat3 weights) {
    footprint.pixels = ivec4(max((point.at >> 8) - 1, footprint.pixels.xy), min((point.at >> 8) + 1, footprint.pixels.zw));
    footprint.nearness = NearnessPlane(vec3(0.0), point.nearness, vec2(point.nearness));
    weights = mat3(vec3(0.0), vec3(0.0), vec3(1.0, 0.0, 0.0));
    return !is_empty(footprint.pixels);
}

// Notes the sections that cross the element. False if one cuts all of it away.
bool set_up_sections(mat3 from_eye, inout Footprint footprint) {
    for (int i = 0; i < 4; i++) {
        vec4 plane = CAMERA.sections[i];
        vec3 distances = vec3(plane_distance(plane, from_eye[0]), plane_distance(plane, from_eye[1]), plane_distance(plane, from_eye[2]));
        bvec3 cut = greaterThan(distances, vec3(0.0));
        if (all(cut)) return false;
        if (any(cut)) footprint.flags |= 1u << i;
    }
    return true;
}

void set_up_alpha(Primitive primitive, uvec3 vertices, mat3 weights, inout Footprint footprint) {
    footprint.flags |= HAS_ALPHA | (has(primitive.flags, PRIMITIVE_TRANSPARENT) ? IS_TRANSPARENT : 0u);
    footprint.material = primitive.material;
    Map map = frame.materials.at[primitive.material].maps[COLOR_MAP];
    mat3x4 corners;
    for (int i = 0; i < 3; i++) {
        precise float alpha = frame.materials.at[primitive.material].color.a * load_color(primitive, vertices[i]).a;
        corners[i] = vec4(transformed(map, load_uv(primitive, has(map.flags, MAP_SECOND_UVS), vertices[i])), alpha, 1.0);
    }
    for (int i = 0; i < 3; i++) {
        precise vec4 column = (corners[0] * weights[i].x + corners[1] * weights[i].y) + corners[2] * weights[i].z;
        footprint.alpha_inputs[i] = column;
    }
}

// Sets up one element of a cluster for the pixels from `area.xy` to `area.zw`. False if it covers none of them.
bool set_up_footprint(PosedCluster posed, uint element, ivec4 area, out Footprint footprint) {
    footprint = Footprint(ivec4[](NO_EDGE, NO_EDGE, NO_EDGE), area, NearnessPlane(vec3(0.0), 0.0, vec2(0.0)), 0u, 0u, mat3x4(0.0));
    uint flags = posed.cluster.flags;
    uvec3 vertices = corners_in_primitive(posed.cluster, element);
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
    if (SECTIONS && !set_up_sections(transform_corners(posed.instance.eye_from_local, local), footprint)) return false;
    if (ALPHA && has(flags, PRIMITIVE_CUTOUT | PRIMITIVE_TRANSPARENT)) set_up_alpha(posed.primitive, vertices, weights, footprint);
    return true;
}

bool is_cut_away(uint sections, ivec2 pixel, float nearness) {
    vec3 origin, direction;
    ray_through(vec2(pixel) + 0.5, origin, direction);
    // In perspective this is the position times its nearness, which spares a division.
    precise vec3 position = ORTHOGRAPHIC ? origin - direction * nearness : direction;
    for (int i = 0; i < 4; i++) {
        vec4 plane = CAMERA.sections[i];
        precise float distance = exact_dot(plane.xyz, position) + (ORTHOGRAPHIC ? plane.w : plane.w * nearness);
        if (has(sections, 1u << i) && distance > 0.0) return true;
    }
    return false;
}

// The depth at one of the footprint's pixels, or 0 if it is not covered. Alpha is not yet considered.
uint depth_at(Footprint footprint, ivec2 pixel, out vec3 coordinates) {
    ivec2 centre = pixel_centre(pixel);
    bvec3 inside = bvec3(is_inside(footprint.edges[0], centre, coordinates.x), is_inside(footprint.edges[1], centre, coordinates.y),
                         is_inside(footprint.edges[2], centre, coordinates.z));
    if (!all(inside)) return 0u;
    if (!has(footprint.flags, BY_EDGES)) coordinates = vec3(centre - image_middle(), 1.0);
    float nearness = nearness_at(footprint.nearness, coordinates);
    if (SECTIONS && has(footprint.flags, CROSSING_SECTIONS) && is_cut_away(footprint.flags, pixel, nearness)) return 0u;
    return depth_of(nearness);
}

float alpha_at(Footprint footprint, vec3 coordinates) {
    if (!ALPHA || !has(footprint.flags, HAS_ALPHA)) return 1.0;
    mat3x4 inputs = footprint.alpha_inputs;
    precise vec4 scaled = (inputs[0] * coordinates.x + inputs[1] * coordinates.y) + inputs[2] * coordinates.z;
    precise vec3 values = scaled.xyz * reciprocal(scaled.w);
    Map map = frame.materials.at[footprint.material].maps[COLOR_MAP];
    // Always the full-size image, or holes would move with distance.
    precise float alpha = COLOR_MAPS && map.texture != NONE ? values.z * sample_level(map, values.xy, 0u).a : values.z;
    return alpha;
}

// Whether a surface is there to be hit: it is neither a hole nor too clear.
bool is_solid(Footprint footprint, float alpha) {
    if (!ALPHA || !has(footprint.flags, HAS_ALPHA)) return true;
    float threshold = has(footprint.flags, IS_TRANSPARENT) ? frame.min_alpha : frame.materials.at[footprint.material].cutoff;
    precise float lowered = threshold - ALPHA_TOLERANCE;
    return alpha >= lowered;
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
