// The frame's images. Mirrors render/targets.rs.
#extension GL_EXT_samplerless_texture_functions : require

layout(set = 2, binding = 0) uniform utexture2D visibility; // The slot plus one, and the address.
layout(set = 2, binding = 1) uniform texture2D depth;
layout(set = 2, binding = 2, r32ui) uniform uimage2D silhouettes; // The slot plus one.
layout(set = 2, binding = 3) uniform utexture2D debug_ids;
layout(set = 2, binding = 4, rgba8) uniform image2D shaded;
layout(set = 2, binding = 5, rgba8) uniform writeonly image2D picture;
layout(set = 2, binding = 6, rg32ui) uniform uimage2D stored_visibility; // The same image as binding 0.
