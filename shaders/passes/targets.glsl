// The view's images, in the order in which render/view.rs binds them.
#ifndef TARGETS_GLSL
#define TARGETS_GLSL
#extension GL_EXT_samplerless_texture_functions : require

// The slot plus one, and the element index. Metal cannot both read and write this format through one binding.
layout(set = 2, binding = 0) uniform utexture2D visibility;
layout(set = 2, binding = 1, rg32ui) uniform writeonly uimage2D written_visibility;
layout(set = 2, binding = 2) uniform utexture2D debug_ids;
// sRGB and an alpha by which it is not multiplied, as packUnorm4x8 gives them.
layout(set = 2, binding = 3, r32ui) uniform uimage2D shaded;
layout(set = 2, binding = 4, rgba8) uniform writeonly image2D picture;

#endif
