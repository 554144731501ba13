// Blends each pixel's transparent layers over the shaded picture, from near to far, and empties them.
#version 460
#include "passes/lighting.glsl"
#include "gpu_scene/draw_list.glsl"
#include "passes/targets.glsl"
#include "visibility/transparent_blocks.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(push_constant) uniform TransparentConstants {
    DrawList list;
    uint row_count;
};

// The layers so far, from near to far.
struct Stack {
    vec3 light;
    float lit_brightness;
    vec3 through;
};

void add_behind(inout Stack stack, vec3 light, float lit, vec3 through) {
    stack.light += light * stack.through;
    stack.lit_brightness += brightness(light * stack.through) * lit;
    stack.through *= through;
}

void blend(ivec2 pixel) {
    uint index = pixel_index(pixel);
    uint remaining = frame.transparent_counts.at[index];
    Stack stack = Stack(vec3(0.0), 0.0, vec3(1.0));
    Layer layer = Layer(vec3(0.0), vec3(1.0), false, 0u);
    uint layer_count = min(dynamic(frame.transparent_layer_count), remaining);
    for (uint i = 0u; i < layer_count; i++) {
        uint at = index * frame.transparent_layer_count + i;
        uint rank = frame.transparent_layers.at[at].x;
        frame.transparent_layers.at[at] = uvec2(0u);
        if (rank == 0u) continue;
        ClusterInstance found = cluster_of_rank(list, rank);
        layer = shade(load_surface(found.slot, element_index_of_rank(found, rank)), vec2(pixel) + 0.5, 1.0);
        add_behind(stack, layer.light, float(layer.is_lit), layer.through);
        if (EDGES && i == 0u) frame.normals.at[index] = layer.normal;
        remaining--;
    }
    if (layer_count == 0u) return;
    frame.transparent_counts.at[index] = 0u;

    // The surfaces behind the last layer were only counted. Each is taken to look like that layer, which makes their
    // light a geometric series.
    vec3 each = clamp(layer.through, 1e-6, 1.0 - 1e-4), rest = pow(each, vec3(remaining));
    add_behind(stack, layer.light * (1.0 - rest) / (1.0 - each), float(layer.is_lit), rest);

    Radiance behind = kept_radiance(index, unpackUnorm4x8(imageLoad(shaded, stacked(pixel)).x).a);
    add_behind(stack, behind.light, behind.lit, vec3(1.0 - behind.alpha));
    float lit = stack.lit_brightness / max(brightness(stack.light), 1e-9);
    Radiance blended = Radiance(stack.light, 1.0 - brightness(stack.through), lit);
    keep_radiance(index, blended);
    imageStore(shaded, stacked(pixel), uvec4(packUnorm4x8(displayed(blended))));
}

void main() {
    for (uint entry = gl_WorkGroupID.x; entry < listed_block_count(); entry += gl_NumWorkGroups.x) {
        ivec2 pixel = pixel_in_block(listed_block(entry), gl_LocalInvocationID.xy);
        if (pixel.x >= frame.size.x || uint(pixel.y) >= row_count) continue;
        if (MANY_VIEWS) current_view = uint(pixel.y / frame.size.y);
        blend(pixel - stacked(ivec2(0)));
    }
}
