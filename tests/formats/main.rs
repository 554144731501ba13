//! The loaders, on files that each test writes itself.

mod capacity;
mod encodings;
mod environments;
mod gltf_animation;
mod gltf_compression;
mod gltf_faults;
mod gltf_geometry;
mod gltf_materials;
mod gltf_nodes;
mod gltf_shading;
mod hits;
mod large;
mod loader;
mod md2;
mod mutation;
mod obj;
mod obj_materials;
mod ply;
mod stl;
mod support;
mod writers;
