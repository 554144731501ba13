// A cut face looks as in an engineering drawing: flat in its object's colour, hatched, and outlined.
// The outline lies on the face's own pixels, so it changes no ID.
#include "passes/lighting.glsl"
#include "passes/targets.glsl"

// The colour is sRGB.
vec3 shade_cut_face(Surface surface, ivec2 pixel) {
    Object cap = frame.objects.at[surface.slot];
    vec3 own = load_color(surface.posed.cluster, 0u).rgb * from_srgb(unpackUnorm4x8(cap.tint).rgb);
    if (COLORING) own = assigned_color(surface, position_at(surface, barycentric_at(surface, vec2(pixel) + 0.5)));
    vec3 color = to_srgb(own * (0.62 + 0.3 * abs(dot(surface.normal, CAMERA.key_direction))));
    if (!is_triangle(surface)) return color;
    vec3 ink = ink_for(color);

    bool is_border = false;
    for (int i = 0; i < 4; i++) {
        ivec2 beside = in_image(pixel + neighbour_offset(i));
        is_border = is_border || texelFetch(visibility, stacked(beside), 0).x != surface.slot + 1u;
    }
    // Parts that touch mostly have neighbouring IDs, and so differ in their hatching's direction or spacing.
    int diagonal = cap.id % 2u == 0u ? pixel.x + pixel.y : pixel.x - pixel.y + frame.size.y;
    bool is_hatched = uint(diagonal) % (8u + 3u * (cap.id / 2u % 3u)) == 0u;
    return is_border ? ink : is_hatched ? mix(color, ink, 0.5) : color;
}
