// The constants that Rust and GLSL share. build.rs turns each `const uint` line into a Rust constant.
#ifndef CONSTANTS_GLSL
#define CONSTANTS_GLSL

const uint NONE = 0xffffffffu;

// How many elements a cluster has at most, and how many clusters a group.
const uint CLUSTER_SIZE = 64u;
const uint GROUP_SIZE = 16u;
// How many views one dispatch can draw. Their cameras must fit the smallest uniform block, of 16 KiB.
const uint MAX_VIEWS = 64u;

// Four section planes, and the six of the section box.
const uint MAX_PLANES = 10u;

// The rule snaps to this many steps a pixel.
const uint SUBPIXELS = 256u;
// A vertex snaps if it is within this many subpixels of the image's middle. It is just under 2^22.
const uint GUARD_BAND = 4194000u;

// The depth pyramid is kept in square tiles. Each holds its levels 1 to 6: 32^2 + 16^2 + ... + 1 words.
const uint PYRAMID_TILE = 64u;
const uint PYRAMID_TILE_WORDS = 1365u;
// Group instances whose numbers differ by this share their record of having shown. That only draws more early on.
const uint HISTORY_LENGTH = 1u << 24;
// Outlines are looked for only in the square tiles that are marked.
const uint OUTLINE_TILE = 16u;
// How many pixels of a row share one word of marks.
const uint MARK_RUN = 8u;
// Picks cull an object that moves on the GPU as this many equal spans of clusters.
const uint SPANS = 8u;
// How many entries the list of large elements has beyond one for each cluster.
const uint SPARE_LARGE_ENTRIES = 262144u;
// Hidden parts are outlined for objects of up to so many clusters, while all of them together fit the second limit.
const uint MOST_CLUSTERS_IN_SILHOUETTE = 2048u;
const uint MOST_CLUSTERS_IN_SILHOUETTES = 32768u;

// The bits of the specialisation constant: what the scene, the look and the pass use.
const uint FEATURE_KEYFRAMES = 1u << 0;
const uint FEATURE_RIGS = 1u << 1;
const uint FEATURE_GPU_TRANSFORMS = 1u << 2;
const uint FEATURE_LINES = 1u << 3;
const uint FEATURE_POINTS = 1u << 4;
const uint FEATURE_CUTOUTS = 1u << 5;
const uint FEATURE_TRANSPARENCY = 1u << 6;
const uint FEATURE_COLOR_MAPS = 1u << 7;
const uint FEATURE_OTHER_MAPS = 1u << 8;
const uint FEATURE_NORMALS = 1u << 9;
const uint FEATURE_COLORS = 1u << 10;
const uint FEATURE_SECTIONS = 1u << 11;
const uint FEATURE_ORTHOGRAPHIC = 1u << 12;
const uint FEATURE_MANY_VIEWS = 1u << 13;
const uint FEATURE_COUNTERS = 1u << 14;
const uint FEATURE_WIREFRAME = 1u << 15;
const uint FEATURE_SSAO = 1u << 16;
const uint FEATURE_GRID = 1u << 17;
const uint FEATURE_HIGHLIGHTS = 1u << 18;
const uint FEATURE_ONLY_BACKDROP = 1u << 19;
const uint FEATURE_TO_LAYERS = 1u << 20;
const uint FEATURE_TO_SILHOUETTES = 1u << 21;
const uint FEATURE_ELEMENT_HIGHLIGHTS = 1u << 22;
const uint FEATURE_SURFACES = 1u << 23;
const uint FEATURE_TO_COUNTS = 1u << 24;
const uint FEATURE_TRANSMISSION = 1u << 25;
const uint FEATURE_MAPS_IN_BUFFERS = 1u << 26;
const uint FEATURE_ENVIRONMENTS = 1u << 27;
const uint FEATURE_COLORING = 1u << 28;
const uint FEATURE_EDGES = 1u << 29;

// Frame.flags
const uint FRAME_POSED = 1u;
const uint FRAME_QUERY = 2u;
const uint FRAME_HOVER = 4u;
const uint FRAME_EYE_DOME = 8u;
const uint FRAME_X_RAY = 16u;

// Camera.backdrop
const uint BACKDROP_GRADIENT = 0u;
const uint BACKDROP_COLOR = 1u;
const uint BACKDROP_ENVIRONMENT = 2u;

// Frame.color_by. passes/coloring.glsl describes them.
const uint BY_OBJECT = 0u;
const uint BY_MATERIAL = 1u;
const uint BY_HEIGHT = 2u;
const uint BY_TABLE = 3u;
const uint PALETTE_SIZE = 256u;

// How many levels an environment has, from sharp to matt.
const uint ENVIRONMENT_LEVELS = 6u;
// How many images the table of textures holds, and how many samplers: three wrappings along each axis, and two filters.
const uint MOST_SAMPLED_IMAGES = 16384u;
const uint SAMPLER_COUNT = 18u;

// CompositeConstants.style
const uint STYLE_TINTS = 1u;
const uint STYLE_GHOSTS = 2u;

// Object.flags. Blocking and passing are for clicks; shifted left, they are for hovers.
const uint OBJECT_HIDDEN = 1u;
const uint OBJECT_MIRRORED = 2u;
const uint OBJECT_RIGGED = 4u;
const uint OBJECT_MOVES_ON_GPU = 8u;
const uint OBJECT_BLOCKS = 16u;
const uint OBJECT_PASSES = 32u;
const uint OBJECT_HOVER_SHIFT = 2u;
// It fills the cut through another object. No section cuts it, and it has no material.
const uint OBJECT_CAP = 256u;
// From this bit up: the index, plus one, of a material that stands in for its mesh's; else 0.
const uint OBJECT_MATERIAL_SHIFT = 9u;

// Cluster.flags. A plain cluster is of opaque triangles.
const uint CLUSTER_LINES = 1u;
const uint CLUSTER_POINTS = 2u;
const uint CLUSTER_DOUBLE_SIDED = 4u;
const uint CLUSTER_CUTOUT = 8u;
const uint CLUSTER_TRANSPARENT = 16u;
const uint CLUSTER_KEYFRAMED = 32u;
const uint CLUSTER_COLORS = 64u;
const uint CLUSTER_NORMALS = 128u;
const uint CLUSTER_UVS = 256u;
const uint CLUSTER_SECOND_UVS = 512u;
const uint CLUSTER_SHAPE_NORMALS = 1024u;
const uint CLUSTER_DEFORMS = 2048u;
const uint GROUP_MIXES_MATERIALS = 4096u;
const uint CLUSTER_TANGENTS = 8192u;
const uint CLUSTER_MATERIAL_FLAGS = CLUSTER_DOUBLE_SIDED | CLUSTER_CUTOUT | CLUSTER_TRANSPARENT;
const uint CLUSTER_NOT_PLAIN = CLUSTER_LINES | CLUSTER_POINTS | CLUSTER_CUTOUT | CLUSTER_TRANSPARENT;

// Map.flags. The low four bits are the wrapping along u, then along v.
const uint WRAP_REPEAT = 0u;
const uint WRAP_CLAMP = 1u;
const uint WRAP_MIRROR = 2u;
const uint MAP_NEAREST = 16u;
const uint MAP_SECOND_UVS = 32u;
// The rule reads it for the surface's alpha, so it is in a buffer. It has the colour map's coordinates.
const uint MAP_IN_RULE = 64u;

// Material.flags
const uint MATERIAL_UNLIT = 1u;
const uint MATERIAL_BLENDS = 2u;

// CullConstants.tests
const uint CULL_BY_BOUNDS = 1u;
const uint CULL_BY_DEPTH = 2u;
const uint CULL_SEEN = 4u;
const uint CULL_UNSEEN = 8u;
const uint CULL_NATIVE = 16u;
const uint CULL_OPAQUE = 32u;
const uint CULL_TRANSPARENT = 64u;

// RasterConstants.round. Without 64-bit atomics, one round settles the depths and the next the ranks.
const uint ROUND_KEY = 0u;
const uint ROUND_DEPTH = 1u;
const uint ROUND_RANK = 2u;

// The words of Frame.counters.
const uint COUNT_GROUPS_OUTSIDE = 0u;
const uint COUNT_GROUPS_BETWEEN_PIXELS = 1u;
const uint COUNT_GROUPS_OCCLUDED = 2u;
const uint COUNT_GROUPS_CUT = 3u;
const uint COUNT_CLUSTERS_OUTSIDE = 4u;
const uint COUNT_CLUSTERS_BETWEEN_PIXELS = 5u;
const uint COUNT_CLUSTERS_OCCLUDED = 6u;
const uint COUNT_CLUSTERS_CUT = 7u;
const uint COUNT_CLUSTERS_DRAWN = 8u;
const uint COUNT_SMALL_ELEMENTS = 9u;
const uint COUNT_LARGE_IN_COMPUTE = 10u;
const uint COUNT_LARGE_IN_HARDWARE = 11u;
const uint COUNT_TILES_LISTED = 12u;
const uint COUNT_TILES_UNLISTED = 13u;
const uint COUNTER_WORDS = 14u;

// HighlightConstants.mode and .source
const uint FOLD_REPLACE = 0u;
const uint FOLD_ADD = 1u;
const uint FOLD_REMOVE = 2u;
const uint FOLD_TOGGLE = 3u;
const uint FOLD_HOVER = 4u;
const uint FOLD_ELEMENT = 5u;
const uint FROM_PICK = 0u;
const uint FROM_SLOT = 1u;
const uint FROM_BITS = 2u;
// How many picks of elements a frame can show before the CPU has seen them: a hover, and some clicks.
const uint ELEMENT_MARKS = 4u;

// ReadConstants.detail: what is written for each pixel.
const uint READ_IDS = 0u;      // The ID.
const uint READ_HITS = 1u;     // A HitRecord.
const uint READ_SURFACES = 2u; // Three words: the ID, the element index, and the rule's depth.
const uint READ_ELEMENTS = 3u; // Three words: the ID, the element index, and the mesh's index.

// What a batch reads back, each into a buffer of its own. masks.comp and coverage.comp describe them.
const uint PLANE_IDS = 0u;
const uint PLANE_DEPTH = 1u;
const uint PLANE_NORMALS = 2u;
const uint PLANE_POSITIONS = 3u;
const uint PLANE_BARYCENTRICS = 4u;
const uint PLANE_ELEMENTS = 5u;
const uint PLANE_MESHES = 6u;
const uint PLANE_COVERAGE = 7u;
const uint PLANE_COLOR = 8u;
const uint PLANE_COUNT = 9u;
const uint COVERAGE_WORDS = 6u;
const uint COVERAGE_RUN = 16u; // How many pixels of a row one thread counts.

// RegionConstants.wanted
const uint FIND_TOUCHING = 1u;
const uint FIND_LEAVING = 2u;

// FlockConstants.stage
const uint FLOCK_ENTER_GRID = 0u;
const uint FLOCK_STEER = 1u;
const uint FLOCK_MOVE = 2u;

#endif
