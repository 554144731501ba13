// A task is one cluster of one object. Tasks are numbered in draw order. Mirrors render/runs.rs.
#ifndef TASKS_GLSL
#define TASKS_GLSL
#include "pose.glsl"

// Neighbouring slots that draw the same clusters.
struct Run {
    uint first_task;
    uint first_slot;
    uint first_cluster;
    uint cluster_count;
};

layout(buffer_reference, std430, buffer_reference_align = 16) readonly buffer Runs { Run at[]; };

// The slot and the cluster.
uvec2 find_task(Runs runs, uint run_count, uint task) {
    uint low = 0u, high = dynamic(run_count);
    while (high - low > 1u) {
        uint middle = (low + high) / 2u;
        if (runs.at[middle].first_task <= task) low = middle; else high = middle;
    }
    Run run = runs.at[low];
    uint object = (task - run.first_task) / run.cluster_count;
    return uvec2(run.first_slot + object, run.first_cluster + task - run.first_task - object * run.cluster_count);
}

// Hands neighbouring threads tasks that are `stride` apart. With the commonest mesh's cluster count as the stride,
// they pose the same vertices for different objects, and so share their loads.
uint interleaved(uint thread, uint stride) {
    uint within = thread % (32u * stride);
    return thread - within + within % 32u * stride + within / 32u;
}

// A rectangle of the image that holds the piece, or false if there is no telling.
bool screen_bounds(Piece piece, out vec2 low, out vec2 high) {
    vec3 centre = piece.linear * piece.cluster.centre + piece.translation;
    // Single precision may move a posed vertex this far from where it should be.
    vec3 farthest = abs(piece.cluster.centre) + piece.cluster.reach;
    mat3 magnitudes = mat3(abs(piece.linear[0]), abs(piece.linear[1]), abs(piece.linear[2]));
    float rounding = 1e-6 * dot(magnitudes * farthest + abs(piece.translation), vec3(1.0));

    mat3 rows = mat3(frame.clip_x.xyz, frame.clip_y.xyz, frame.clip_w.xyz);
    vec3 middle = to_clip(centre).xyw;
    vec3 x = piece.linear[0] * piece.cluster.reach.x * rows;
    vec3 y = piece.linear[1] * piece.cluster.reach.y * rows;
    vec3 z = piece.linear[2] * piece.cluster.reach.z * rows;
    vec3 slack = rounding * vec3(length(rows[0]), length(rows[1]), length(rows[2]));
    float depth_reach = abs(x.z) + abs(y.z) + abs(z.z) + slack.z;
    bool behind = middle.z + depth_reach < 0.0, in_front = middle.z > depth_reach;

    // Measured from the ray through the centre, which keeps the rectangle tight away from the view axis.
    vec2 slope = middle.xy / middle.z;
    vec2 reach = abs(x.xy - slope * x.z) + abs(y.xy - slope * y.z) + abs(z.xy - slope * z.z);
    reach = (reach + slack.xy + abs(slope) * slack.z) / (middle.z - depth_reach);
    float widening = is_sprite(piece) ? 2.0 * POINT_REACH : 0.0;
    low = behind ? vec2(-9.0) : ((slope - reach) * 0.5 + 0.5) * frame.size - widening;
    high = behind ? vec2(-8.0) : ((slope + reach) * 0.5 + 0.5) * frame.size + widening;
    return (behind || in_front) && !is_rigged(piece);
}

#endif
