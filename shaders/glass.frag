// Blends glass over the shaded opaque surfaces.
#version 460
#include "coverage.glsl"
#include "lighting.glsl"

layout(push_constant) uniform GlassConstants {
    layout(offset = 32) uint front_faces; // Whether this draw is of the faces toward the eye, or away from it.
} glass;

layout(location = 0) out vec4 color;

void main() {
    bool mirrored = has(frame.objects.at[v_where.x].flags, OBJECT_MIRRORED);
    if (!is_shown() || (gl_FrontFacing != mirrored) != (glass.front_faces != 0u)) discard;
    color = shade(load_surface(v_where.x, fragment_address()), gl_FragCoord.xy, 1.0);
}
