// Boxes that hold a cluster or a group in its current pose, and where they lie on screen. They never miss a vertex.
#ifndef BOUNDS_GLSL
#define BOUNDS_GLSL
#include "gpu_scene/pose.glsl"

// A transform by a matrix takes six roundings of 2^-24 each. This relative error covers that twice.
const float ROUNDING = 1e-6;
// The same for a sum over many joints or morph targets, whose weights add up to 1 only roughly.
const float SKIN_ROUNDING = 2e-5;
// Half of the width at which lines are drawn, in pixels.
const float LINE_REACH = 0.75;

struct Box {
    vec3 centre;
    vec3 reach;
};

mat3 magnitudes(mat4x3 matrix) {
    return mat3(abs(matrix[0]), abs(matrix[1]), abs(matrix[2]));
}

// The size of the numbers that are added when a point of the box is transformed, on which its rounding depends.
vec3 term_size(mat4x3 matrix, Box box) {
    return magnitudes(matrix) * (abs(box.centre) + box.reach) + abs(matrix[3]);
}

Box transformed_box(mat4x3 matrix, Box box, float rounding) {
    return Box(matrix * vec4(box.centre, 1.0), magnitudes(matrix) * box.reach + rounding * term_size(matrix, box));
}

// A deformation is two counts; then for each pose matrix that pulls, its number and its least and greatest weight;
// then for each morph target, the centre and reach of its displacements. scene/deformation.rs derives the bound.
Box deformed_box(Box box, Cluster cluster, uint pose) {
    uint deformation = streams_of(cluster).deformation;
    uint pull_count = cluster.data.at[deformation];
    uint target_count = cluster.data.at[deformation + 1u];
    uint pulls = deformation + 2u;
    uint targets = pulls + pull_count * 3u;
    uvec4 header = frame.poses.at[pose];
    for (uint i = 0u; i < header.z; i++) {
        uvec2 morph = pose_morph(pose, header.y, i);
        if (morph.x >= target_count) break;
        float weight = uintBitsToFloat(morph.y);
        box.centre += load_vec3(cluster, targets + morph.x * 6u) * weight;
        box.reach += load_vec3(cluster, targets + morph.x * 6u + 3u) * abs(weight);
        box.reach += 0.25 * ROUNDING * (abs(box.centre) + box.reach);
    }
    if (header.y == 0u) return transformed_box(pose_matrix(pose, 0u), box, ROUNDING);

    vec4 sum = vec4(0.0);
    for (uint i = 0u; i < pull_count; i++) {
        vec2 weights = load_vec2(cluster, pulls + i * 3u + 1u);
        vec3 moved = pose_matrix(pose, cluster.data.at[pulls + i * 3u]) * vec4(box.centre, 1.0);
        sum += vec4(moved, 1.0) * (weights.x + weights.y);
    }
    vec3 centre = sum.xyz / max(sum.w, 1e-30);
    vec3 drift = vec3(0.0), farthest = vec3(0.0), reach = vec3(0.0);
    for (uint i = 0u; i < pull_count; i++) {
        vec2 weights = load_vec2(cluster, pulls + i * 3u + 1u);
        Box moved = transformed_box(pose_matrix(pose, cluster.data.at[pulls + i * 3u]), box, SKIN_ROUNDING);
        drift += abs(moved.centre - centre) * (0.5 * (weights.y - weights.x));
        farthest = max(farthest, abs(moved.centre - centre));
        reach = max(reach, moved.reach);
    }
    return Box(centre, reach + min(drift, farthest));
}

// In the object's coordinates.
Box posed_box(Cluster cluster, Motion motion) {
    Box box = Box(cluster.centre, cluster.reach);
    if (!RIGS || motion.pose == NONE) return box;
    if (has(cluster.flags, CLUSTER_DEFORMS)) return deformed_box(box, cluster, motion.pose);
    return transformed_box(pose_matrix(motion.pose, 0u), box, ROUNDING);
}

// Whether the sections cut away all of the box (x), and whether they may cut any of it (y).
bvec2 cut_by_sections(Instance instance, Box box) {
    bvec2 cut = bvec2(false);
    if (!SECTIONS || instance.is_cap) return cut;
    mat4x3 matrix = instance.eye_from_local;
    vec3 centre = matrix * vec4(box.centre, 1.0);
    for (uint i = 0u; i < section_count(); i++) {
        vec4 plane = section_plane(i);
        float distance = dot(plane, vec4(centre, 1.0));
        float reach = dot(abs(plane.xyz * mat3(matrix)), box.reach);
        reach += 2.0 * ROUNDING * dot(abs(plane), vec4(term_size(matrix, box), 1.0));
        cut = bvec2(cut.x || distance > reach, cut.y || distance > -reach);
    }
    return cut;
}

// A rectangle in pixels, and the least depth along the view axis. A box around the eye's plane fills the screen.
struct ScreenBox {
    vec2 low;
    vec2 high;
    float nearest;
};

// False if the box lies outside the frustum of the rectangle from `area_low` to `area_high`, in pixels.
bool project_box(mat4x3 matrix, Box box, uint cluster_flags, vec2 area_low, vec2 area_high, out ScreenBox projected) {
    vec3 centre = matrix * vec4(box.centre, 1.0);
    vec3 x = matrix[0] * box.reach.x, y = matrix[1] * box.reach.y, z = matrix[2] * box.reach.z;
    vec3 slack = ROUNDING * term_size(matrix, box);
    float depth_reach = abs(x.z) + abs(y.z) + abs(z.z) + slack.z;
    projected = ScreenBox(vec2(-1e9), vec2(1e9), max(centre.z - depth_reach, 0.0));
    if (centre.z + depth_reach < 0.0) return false;

    // Snapping moves a vertex by half a subpixel, and an edge beyond the guard band by up to three.
    float width = is_lines(cluster_flags) ? LINE_REACH : 0.0;
    if (is_points(cluster_flags)) width = max(width, 0.5 * float(frame.point_size));
    vec2 middle = vec2(frame.size / 2);
    if (!ORTHOGRAPHIC && projected.nearest < 1e-30) {
        // A line reaches its width along both axes at once.
        float margin = 2.0 * width + 0.5;
        vec4 sides = vec4(area_low - middle - margin, area_high - middle + margin) * float(SUBPIXELS);
        vec4 reach = abs(x.xyxy - sides * x.z) + abs(y.xyxy - sides * y.z) + abs(z.xyxy - sides * z.z);
        vec4 inward = (centre.xyxy - sides * centre.z) * vec4(1.0, 1.0, -1.0, -1.0);
        return !any(lessThan(inward + reach + slack.xyxy + abs(sides) * slack.z, vec4(0.0)));
    }
    vec2 at = centre.xy;
    vec2 reach = abs(x.xy) + abs(y.xy) + abs(z.xy) + slack.xy;
    if (!ORTHOGRAPHIC) {
        // Measured from the ray through the centre, which keeps the rectangle tight away from the view axis.
        at = centre.xy / centre.z;
        reach = abs(x.xy - at * x.z) + abs(y.xy - at * y.z) + abs(z.xy - at * z.z) + slack.xy + abs(at) * slack.z;
        reach /= projected.nearest;
    }
    reach = (reach + ROUNDING * (reach + abs(at)) + 3.0) / float(SUBPIXELS) + width;
    at = at / float(SUBPIXELS) + middle;
    projected.low = at - reach;
    projected.high = at + reach;
    return !any(greaterThan(projected.low, area_high)) && !any(lessThan(projected.high, area_low));
}

#endif
