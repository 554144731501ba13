// Tests posed triangles against the squares of a region's pixels. A rasteriser cannot: it misses specks and all
// that is off screen. Each object is marked as touching the region, leaving it, or both.
#version 460
#include "gpu_scene/bounds.glsl"
#include "passes/surface.glsl"
#include "queries/region.glsl"

layout(local_size_x = 128) in;

// The planes are numbered: the sections, the four sides of the region's bounds, then the eye's plane.
const int FIRST_SIDE = int(MAX_PLANES), EYE_PLANE = FIRST_SIDE + 4;
const int MOST_CORNERS = 4 + EYE_PLANE;

// A triangle, less what the sections, the eye's plane and the region's four sides cut off.
vec3 polygon[MOST_CORNERS];
int corner_count;

// Keeps what is on the plane's positive side. Returns whether anything went.
bool clip(vec4 plane) {
    vec3 kept[MOST_CORNERS];
    int count = 0;
    bool cut = false;
    for (int i = 0; i < corner_count; i++) {
        vec3 a = polygon[i], b = polygon[i + 1 == corner_count ? 0 : i + 1];
        float from = plane_distance(plane, a), to = plane_distance(plane, b);
        cut = cut || from < 0.0;
        if (from >= 0.0 && count < MOST_CORNERS) kept[count++] = a;
        if ((from < 0.0) != (to < 0.0) && count < MOST_CORNERS) kept[count++] = mix(a, b, from / (from - to));
    }
    for (int i = 0; i < count; i++) polygon[i] = kept[i];
    corner_count = count;
    return cut;
}

vec4 plane(int index) {
    if (index < FIRST_SIDE) return -section_plane(uint(index));
    if (index == EYE_PLANE) return vec4(CAMERA.forward, 0.0);
    bool is_low = index < FIRST_SIDE + 2;
    vec2 edge = vec2((is_low ? region.corner : region.corner + region.size) - frame.size / 2) * float(SUBPIXELS);
    vec4 divisor = ORTHOGRAPHIC ? vec4(0.0, 0.0, 0.0, 1.0) : vec4(CAMERA.forward, 0.0);
    bool is_x = (index - FIRST_SIDE) % 2 == 0;
    vec4 side = is_x ? CAMERA.screen_x - edge.x * divisor : CAMERA.screen_y - edge.y * divisor;
    return is_low ? side : -side;
}

vec2 in_bounds(vec3 position) {
    vec3 screen = transform_point(screen_from_eye(), position);
    vec2 in_image = screen.xy / (ORTHOGRAPHIC ? 1.0 : max(screen.z, 1e-30)) / float(SUBPIXELS) + vec2(frame.size / 2);
    return clamp(in_image - vec2(region.corner), vec2(0.0), vec2(region.size));
}

// Compares the polygon's span in each row of this invocation's band with the region's pixels there.
uint scan_rows(uint wanted) {
    float top = 3e38, bottom = 0.0;
    for (int i = 0; i < corner_count; i++) {
        polygon[i].xy = in_bounds(polygon[i]);
        top = min(top, polygon[i].y), bottom = max(bottom, polygon[i].y);
    }
    int band = int(gl_WorkGroupID.y) * region.band_rows;
    int last_row = min(min(int(bottom), region.size.y - 1), band + region.band_rows - 1);
    uint found = 0u;
    for (int row = max(min(int(top), region.size.y - 1), band); row <= last_row && (wanted & ~found) != 0u; row++) {
        float left = 3e38, right = -1.0;
        for (int i = 0; i < corner_count; i++) {
            vec2 a = polygon[i].xy, b = polygon[i + 1 == corner_count ? 0 : i + 1].xy;
            if (max(a.y, b.y) < float(row) || min(a.y, b.y) > float(row + 1)) continue;
            vec2 ends = a.y == b.y ? vec2(0.0, 1.0) : clamp((vec2(row, row + 1) - a.y) / (b.y - a.y), 0.0, 1.0);
            vec2 xs = a.x + (b.x - a.x) * ends;
            left = min(left, min(xs.x, xs.y)), right = max(right, max(xs.x, xs.y));
        }
        if (right < 0.0) continue;
        ivec2 span = clamp(ivec2(left, right), 0, region.size.x - 1);
        int inside = pixels_in(row, span.x, span.y);
        found |= (inside > 0 ? FIND_TOUCHING : 0u) | (inside <= span.y - span.x ? FIND_LEAVING : 0u);
    }
    return found;
}

uint test(PosedCluster posed, uint element, uint wanted) {
    mat3 local = local_corners(posed, corners_of(posed.cluster, element));
    mat3 corners = transform_corners(posed.instance.eye_from_local, local);
    vec3 a = corners[0], b = corners[1], c = corners[2];
    float facing = dot(cross(unit(b - a), unit(c - a)), ORTHOGRAPHIC ? CAMERA.forward : a);
    int culled = culled_sign(posed.instance, posed.cluster.flags);
    if (culled != 0 && facing * float(culled) >= 0.0) return 0u;

    uint crossed = 0u, missed = 0u, found = 0u;
    int sections = posed.instance.is_cap ? 0 : int(section_count());
    for (int step = 0; step < sections + 5; step++) {
        int i = step < sections ? step : FIRST_SIDE + step - sections;
        vec4 p = plane(i);
        bvec3 outside = lessThan(vec3(plane_distance(p, a), plane_distance(p, b), plane_distance(p, c)), vec3(0.0));
        crossed |= uint(any(outside)) << i, missed |= uint(all(outside)) << i;
    }
    const uint BY_SECTIONS = (1u << MAX_PLANES) - 1u;
    if (has(missed, BY_SECTIONS)) return 0u;
    if (missed != 0u && !has(crossed, BY_SECTIONS)) return FIND_LEAVING;
    if (crossed == 0u && is_rectangle()) return FIND_TOUCHING;

    polygon[0] = a, polygon[1] = b, polygon[2] = c, corner_count = 3;
    for (; crossed != 0u; crossed &= crossed - 1u) {
        if (clip(plane(findLSB(crossed))) && findLSB(crossed) >= FIRST_SIDE) found = FIND_LEAVING;
    }
    if (corner_count == 0) return found;
    return found | (is_rectangle() ? FIND_TOUCHING : scan_rows(wanted & ~found));
}

// Gives neighbouring threads cluster instances that lie `stride` apart. Where objects have that many clusters each,
// they pose the same vertices for different objects, and so share their loads.
uint interleaved(uint thread, uint stride) {
    uint within = thread % (32u * stride);
    return thread - within + within % 32u * stride + within / 32u;
}

void main() {
    uint number = interleaved(gl_GlobalInvocationID.x, region.stride);
    if (number >= region.cluster_instance_count) return;
    ClusterInstance instance = find_cluster_instance(region.list, region.first_cluster_instance + number);
    uint slot = instance.slot, wanted = dynamic(region.wanted);
    if (!is_drawn(slot) || reported_id(slot) == 0u) return;
    PosedCluster posed = load_posed_cluster(slot, instance.cluster);
    slot = owner_of(slot);

    Box box = posed_box(posed.cluster, posed.instance.motion);
    vec2 low = vec2(region.corner), high = vec2(region.corner + region.size);
    ScreenBox projected;
    if (!project_box(screen_from_local(posed.instance), box, 0u, low, high, projected)) wanted &= ~FIND_TOUCHING;
    bool inside = all(greaterThan(projected.low, low)) && all(lessThan(projected.high, high));
    if (inside && projected.nearest > 0.0 && is_rectangle()) wanted &= ~FIND_LEAVING;
    if (is_marked(region.touching, slot)) wanted &= ~FIND_TOUCHING;
    if (is_marked(region.leaving, slot)) wanted &= ~FIND_LEAVING;

    uint found = 0u;
    for (uint i = 0u; i < element_count(posed.cluster) && (wanted & ~found) != 0u; i++) {
        found |= test(posed, i, wanted & ~found);
    }
    if (has(found & wanted, FIND_TOUCHING)) mark(region.touching, slot);
    if (has(found & wanted, FIND_LEAVING)) mark(region.leaving, slot);
}
