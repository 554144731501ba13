// Sends large elements through the hardware rasteriser. It only finds candidate pixels: each element is drawn as a
// quad with room to spare, and large.frag applies the rule. An instance is an entry of the list of large elements.
#version 460
#include "visibility/set_up.glsl"
#include "visibility/work.glsl"

#define VARYING out
#include "visibility/varyings.glsl"

// The first members of keys.glsl's RasterConstants.
layout(push_constant) uniform LargeVertexConstants {
    ivec4 area;
    Rows unused;
    Rows clusters;
    Rows large;
} raster;

// Where an edge crosses the line of pixel centres at `along` on the major axis, which is x after the swizzle.
vec2 crossings(ivec4 edge, vec2 along) {
    vec4 line = vec4(edge) / vec4(1.0, 1.0, vec2(SUBPIXELS));
    return line.w - (along - line.z) * (line.x / line.y);
}

// A corner of a quad that holds the footprint's pixels. It spans the box along its longer side. Across, each of its
// two sides follows the edge that cuts the most from the box, so a thin diagonal costs few fragments.
vec2 quad_corner(Footprint footprint, bvec2 corner) {
    ivec2 size = footprint.pixels.zw - footprint.pixels.xy;
    bool is_tall = size.y > size.x;
    vec4 box = vec4(is_tall ? footprint.pixels.yxwz : footprint.pixels) + vec4(0.0, 0.0, 1.0, 1.0);
    vec2 low = box.yy, high = box.ww;
    for (int i = 0; i < 3; i++) {
        ivec4 edge = is_tall ? footprint.edges[i].yxwz : footprint.edges[i];
        // Only an edge that runs along the box can be a side, and its rounding is then far below the pixel to spare.
        if (edge.y == 0 || abs(edge.x) / 2 > abs(edge.y)) continue;
        vec2 side = crossings(edge, box.xz) - float(sign(edge.y));
        if (edge.y > 0 && side.x + side.y > low.x + low.y) low = side;
        if (edge.y < 0 && side.x + side.y < high.x + high.y) high = side;
    }
    // Sides that crossed would twist the quad.
    high = max(high, low);
    vec2 side = corner.y ? high : low;
    vec2 at = corner.x ? vec2(box.z, side.y) : vec2(box.x, side.x);
    return is_tall ? at.yx : at;
}

void main() {
    uint element = uint(gl_VertexIndex) / 6u, number = uint(gl_VertexIndex) % 6u;
    uvec4 entry = raster.large.at[gl_InstanceIndex];
    gl_Position = vec4(2.0, 2.0, 0.0, 1.0);
    if (!has(element < 32u ? entry.y : entry.z, 1u << (element % 32u))) return;
    uvec4 cluster = raster.clusters.at[entry.x];
    current_view = cluster.w;
    Footprint footprint;
    if (!set_up_footprint(load_posed_cluster(cluster.x, cluster.y), element, raster.area, footprint)) return;

    uint corner = number < 3u ? number : number - 2u;
    vec2 at = quad_corner(footprint, bvec2(corner / 2u, corner % 2u));
    gl_Position = vec4(at / vec2(frame.size) * 2.0 - 1.0, 0.0, 1.0);
    v_edge_0 = footprint.edges[0];
    v_edge_1 = footprint.edges[1];
    v_edge_2 = footprint.edges[2];
    v_pixels = footprint.pixels;
    v_slopes_and_base = vec4(footprint.nearness.slopes, footprint.nearness.base);
    v_range_and_first_alpha = vec3(footprint.nearness.range, footprint.first_alpha);
    v_flags_material_rank_view = uvec4(footprint.flags, footprint.material, cluster.z + element, cluster.w);
    v_alpha_inputs_0 = footprint.alpha_inputs[0];
    v_alpha_inputs_1 = footprint.alpha_inputs[1];
    v_alpha_inputs_2 = footprint.alpha_inputs[2];
}
