// The vertex shader of every pass. It pulls unindexed triangles, so a triangle's address follows from gl_VertexIndex.
#version 460
#include "pose.glsl"
#include "texture.glsl"

#define VARYING out
#include "varyings.glsl"

invariant gl_Position;

const uint FROM_INSTANCES = 0u; // The instance is the slot.
const uint FROM_TRIANGLES = 1u; // `list` holds the slot and address of each triangle.
const uint FROM_TASKS = 2u;     // The instance is a task; `list` holds its slot, its cluster and two mask words.
const uint FROM_SPANS = 3u;     // `list` holds a count, then that many spans; past `capacity`, every walker is drawn.

const uint DRAW_OPAQUE = 1u, DRAW_GLASS = 2u;

layout(push_constant) uniform DrawConstants {
    uint rank_bias;
    uint rank_stride;
    uint source;
    uint classes;
    Pairs list;
    uint capacity;
    uint span; // In addresses.
} draw;

void main() {
    uint instance = uint(gl_InstanceIndex), triangle = uint(gl_VertexIndex) / 3u;
    uint number = uint(gl_VertexIndex) - triangle * 3u;
    uvec2 where = uvec2(instance, triangle);
    uint source = dynamic(draw.source);
    bool drawn = true;
    if (ONLY_LISTS || source == FROM_TRIANGLES) {
        where = draw.list.at[triangle];
    } else {
        if (source == FROM_TASKS) {
            where = draw.list.at[instance * 2u] * uvec2(1u, CLUSTER_SIZE) + uvec2(0u, triangle);
            drawn = has(draw.list.at[instance * 2u + 1u][triangle / 32u], 1u << (triangle % 32u));
        } else if (WALKERS && source == FROM_SPANS) {
            Words spans = Words(draw.list);
            bool listed = spans.at[0] <= draw.capacity;
            uint span = listed ? spans.at[1u + instance] : (frame.first_walker_slot + instance) * SPANS;
            where = uvec2(span / SPANS, span % SPANS * draw.span + triangle);
            drawn = where.y / CLUSTER_SIZE < frame.objects.at[where.x].cluster_count;
        }
        drawn = drawn && is_drawn(where.x, frame.objects.at[where.x].flags);
    }

    gl_Position = vec4(2.0, 2.0, 0.5, 1.0);
    v_where = uvec2(0u), v_rank = 0u, v_alpha_material = NONE, v_uv_and_alpha = vec3(0.0), v_sections = vec4(0.0);
    v_barycentric = vec2(number == 1u, number == 2u);
    if (!drawn) return;
    Piece piece = load_piece(where.x, where.y / CLUSTER_SIZE);
    bool glass = ALPHA && has(piece.part.flags, PART_GLASS);
    if (where.y % CLUSTER_SIZE >= piece.count || !has(draw.classes, glass ? DRAW_GLASS : DRAW_OPAQUE)) return;

    Corner corner = posed_corner(piece, where.y % CLUSTER_SIZE, number);
    gl_Position = corner.clip;
    v_where = uvec2(where.x, where.y | winding_bits(piece));
    // The frame draws glass last, so glass outranks all that is opaque.
    v_rank = (draw.rank_bias + where.x * draw.rank_stride + where.y) & 0x7fffffffu | (glass ? 1u << 31 : 0u);
    if (SECTIONS) {
        for (int i = 0; i < 4; i++) v_sections[i] = plane_distance(frame.sections[i], corner.position);
    }
    if (ALPHA && has(piece.part.flags, PART_CUTOUT | PART_GLASS)) {
        uint material = piece.part.material;
        Map map = frame.materials.at[material].maps[COLOR_MAP];
        precise float alpha = frame.materials.at[material].color.a * load_color(piece.part, corner.vertex).a;
        vec2 uv = load_uv(piece.part, has(map.flags, MAP_SECOND_UVS), corner.vertex);
        v_uv_and_alpha = vec3(transformed(map, uv), alpha);
        v_alpha_material = material | (glass ? ALPHA_IS_GLASS : 0u);
    }
}
