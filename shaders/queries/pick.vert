// The pick pass's vertex shader. A vertex is one candidate element, and its instance is the slot. If the rule says
// that the element covers the picked pixel, it becomes a point there, and so exactly one fragment.
#version 460
#include "visibility/set_up.glsl"

layout(push_constant) uniform PickConstants {
    uint rank_bias;
    uint rank_stride;
    // For objects that move on the GPU: a count, then that many spans. Past `capacity`, all such objects are drawn.
    Words spans;
    uint capacity;
    uint span_elements; // 0 if there is no such list.
    ivec2 pixel;
};

// The slot, the element index, the rank and the depth.
layout(location = 0) flat out uvec4 v_fragment;

void main() {
    uint slot = uint(gl_InstanceIndex);
    uint element_index = uint(gl_VertexIndex);
    bool is_listed = GPU_TRANSFORMS && dynamic(span_elements) != 0u;
    if (is_listed) {
        uint span = spans.at[0] <= capacity ? spans.at[1u + slot] : (frame.first_moving_slot + slot) * SPANS;
        slot = span / SPANS;
        element_index += span % SPANS * span_elements;
    }
    uint cluster = element_index / CLUSTER_SIZE;
    bool exists = is_drawn(slot);
    if (exists && is_listed) exists = cluster < frame.objects.at[slot].mesh.header.cluster_count;
    uint depth = exists ? hit_depth(slot, element_index, pixel) : 0u;

    uint rank = (rank_bias + slot * rank_stride + element_index) & 0x7fffffffu;
    if (ALPHA && depth != 0u) {
        // A transparent surface wins a tie with an opaque one.
        if (has(load_cluster(load_instance(slot), cluster).flags, CLUSTER_TRANSPARENT)) rank |= 1u << 31;
    }
    v_fragment = uvec4(slot, element_index, rank, depth);
    gl_Position = vec4(depth != 0u ? (vec2(pixel) + 0.5) / vec2(frame.size) * 2.0 - 1.0 : vec2(-4.0), 0.5, 1.0);
    gl_PointSize = 1.0;
}
