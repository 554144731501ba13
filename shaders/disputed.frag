// As visibility.frag, for the small triangles that their contest left in doubt.
#version 460
#include "coverage.glsl"
#include "contest.glsl"

layout(push_constant) uniform DisputedConstants {
    layout(offset = 32) Standings standings;
};

layout(location = 0) out uvec2 visible;

void main() {
    visible = uvec2(v_where.x + 1u, fragment_address());
    // A helper invocation can lie outside the image.
    uint pixel = standing_at(min(gl_FragCoord.xy, frame.size - 0.5));
    uvec2 shown = standings.at[pixel].shown;
    // They are drawn after the others, so the depth test alone would give them ties that they should lose.
    bool outranked = shown.x == visible.x ? (shown.y & ~(CLAIMED | DISPUTED)) > visible.y : shown.x > visible.x;
    if (!is_covered() || is_settled(shown) || (outranked && gl_FragCoord.z == standings.at[pixel].depth)) discard;
}
