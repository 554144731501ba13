//! What exists: meshes, materials, objects, animation and cameras. No Vulkan.
//!
//! ```
//! use vkpick::glam::Vec3;
//! use vkpick::scene::{Material, Object, Primitive, Scene};
//!
//! let mut scene = Scene::new();
//! let red = scene.add_material(Material::colored([0.8, 0.1, 0.1]))?;
//! let sail = Primitive::triangles(vec![Vec3::ZERO, Vec3::X, Vec3::Y], vec![0, 1, 2]).with_material(red);
//! let mesh = scene.add_mesh(sail)?;
//! let id = scene.add_named("sail", Object::new(mesh).at([2.0, 0.0, 0.0]))?;
//! scene.update(id, |object| object.transform.translation.y += 1.0)?;
//! assert_eq!(scene.bounds().max.to_array(), [3.0, 2.0, 0.0]);
//! # Ok::<(), vkpick::scene::SceneError>(())
//! ```

mod animation;
mod append;
mod assets;
mod bounds;
mod camera;
mod changes;
mod clips;
mod clock;
mod cluster;
mod contents;
mod deformation;
mod element;
mod element_order;
mod error;
pub(crate) mod exact;
mod extent;
mod fit;
mod flock;
mod handle;
mod hierarchy;
mod keyframes;
mod material;
mod mesh;
mod mount;
mod object;
mod point_tree;
mod pose;
mod posed;
mod prepared;
mod proxy;
mod rig;
mod solid;
mod sources;
mod switches;
mod table;
mod texture;
mod users;

pub(crate) use animation::PoseId;
pub use append::Appended;
pub(crate) use bounds::Aabb;
pub use bounds::Bounds;
pub use camera::{Camera, MAX_IMAGE_SIDE, Projection, Ray, View};
pub(crate) use changes::Changes;
pub use clips::Clip;
pub(crate) use cluster::{CLUSTER_SIZE, Cluster, ClusteredMesh};
pub use contents::{MAX_SECTIONS, NamedCamera, Scene, Section};
pub(crate) use deformation::Deformation;
pub use element::Element;
pub(crate) use element::describe_surface;
pub use error::SceneError;
pub(crate) use error::require;
pub(crate) use flock::{FLOCK_STEP, Flock, HeightMap, Start};
pub(crate) use handle::Stamp;
pub use handle::{MaterialId, MeshId, NodeId, TextureId};
pub(crate) use keyframes::keyframe_time;
pub use material::{Alpha, Material, TextureMap, Wrap};
pub(crate) use mesh::{Influence, KEYFRAMES_PER_SECOND, KeyframeClip, Shape};
pub use mesh::{Mesh, Primitive, Topology};
pub(crate) use mount::Mount;
pub use object::{Node, Object, Picking, Playback};
pub(crate) use pose::Pose;
pub(crate) use posed::Posed;
pub use prepared::PreparedMesh;
pub use proxy::Proxy;
pub(crate) use rig::{Binding, Channel, Interpolation, Property, Rig, RigClip, RigNode, Skin};
pub(crate) use solid::Solid;
pub(crate) use switches::{Switch, Switches};
pub use table::MAX_OBJECTS;
pub(crate) use table::{Entry, ObjectTable};
pub use texture::Texture;
