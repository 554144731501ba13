//! glTF 2.0 and GLB.
//!
//! The JSON is read into our own types. The `gltf` crate keeps transforms in single precision, which moves a node
//! at survey coordinates by decimetres, and it refuses most of the extensions that are read here.

mod accessors;
mod buffers;
mod cameras;
mod container;
mod draco;
mod extensions;
mod hierarchy;
mod materials;
mod meshes;
mod meshopt;
mod objects;
mod rig;
mod schema;
mod specular;
mod vertices;

use self::accessors::Accessors;
use self::buffers::Buffers;
use self::hierarchy::Hierarchy;
use super::error::Result;
use super::job::Job;
use super::memory::reserve;
use super::source::Span;
use crate::scene::Scene;

pub(super) fn load(
    scene: &mut Scene,
    job: &Job,
    file: Span,
    scene_index: Option<usize>,
) -> Result<()> {
    job.set_axes(Some(1.0), Some(glam::DVec3::Y));
    let (document, binary_chunk) = container::parse(job, file)?;
    extensions::check(&document, job)?;
    let hierarchy = Hierarchy::new(&document, job, scene_index)?;
    let buffers = Buffers::new(&document, job, binary_chunk);
    buffers.credit_side_files();
    buffers.mention_images();
    let accessors = Accessors::new(&buffers);

    // Whatever is too large is refused here, before any of it is allocated.
    let motion = rig::Motion::new(&document, job, &hierarchy)?;
    let plan = meshes::Plan::new(&document, &hierarchy, &motion);
    let object_count = objects::count(&document, &hierarchy)?;
    job.geometry.foresee(
        plan.bytes
            .saturating_add(object_count * objects::OBJECT_SIZE),
    )?;
    job.capacity.admit(plan.counts())?;

    let materials = materials::add(scene, &buffers, plan.materials())?;
    let meshes = plan.add(scene, &accessors, &materials)?;
    let first_object = scene.objects.entries.len();
    reserve(&mut scene.objects.entries, object_count)?;
    reserve(&mut scene.nodes.cells, hierarchy.shown(&document).len())?;
    let places = objects::add(scene, &accessors, &hierarchy, &motion, &meshes)?;
    cameras::add(scene, &document, job, &hierarchy, &places, first_object);
    if object_count == 0 {
        job.warn("the scene has no meshes");
    }
    Ok(())
}
