//! The way from each format to its reader, which may have been left out of the build.

use std::path::Path;

use super::archive::Archive;
use super::error::Result;
use super::job::Job;
use super::kinds::Format;
use super::source::Span;
use super::{gltf, md2, obj, ply, step, stl};
use crate::scene::Scene;

/// The loader's options that only one format has.
#[derive(Clone, Copy)]
pub(super) struct Choices<'a> {
    pub scene: Option<usize>,
    pub skin: Option<&'a Path>,
}

pub(super) fn read(
    scene: &mut Scene,
    job: &Job,
    format: Format,
    file: Span,
    choices: Choices,
) -> Result<()> {
    match format {
        Format::Gltf => gltf::load(scene, job, file, choices.scene),
        Format::Md2 => md2::load(scene, job, &file.read()?, choices.skin),
        Format::Obj => obj::load(scene, job, file),
        Format::Stl => stl::load(scene, job, file),
        Format::Ply => ply::load(scene, job, file),
        Format::Step => step::load(scene, job, file),
        Format::ThreeMf => read_3mf(scene, job, Archive::open(file)?),
        Format::Ifc => cfg_select! {
            feature = "ifc" => { super::ifc::load(scene, job, file) }
            _ => { Err(missing("IFC", "ifc")) }
        },
        Format::Fbx => cfg_select! {
            feature = "fbx" => { super::fbx::load(scene, job, file) }
            _ => { Err(missing("FBX", "fbx")) }
        },
        #[cfg(feature = "scans")]
        Format::Las => super::scans::las::load(scene, job, file),
        #[cfg(feature = "scans")]
        Format::E57 => super::scans::e57::load(scene, job, file),
        #[cfg(feature = "scans")]
        Format::Pcd => super::scans::pcd::load(scene, job, file),
        #[cfg(feature = "scans")]
        Format::Xyz => super::scans::xyz::load(scene, job, file),
        #[cfg(not(feature = "scans"))]
        Format::Las | Format::E57 | Format::Pcd | Format::Xyz => Err(missing("scans", "scans")),
    }
}

#[cfg(feature = "3mf")]
pub(super) use super::three_mf::load as read_3mf;

#[cfg(not(feature = "3mf"))]
pub(super) fn read_3mf(_: &mut Scene, _: &Job, _: Archive) -> Result<()> {
    Err(missing("3MF", "3mf"))
}

#[cfg(not(all(feature = "fbx", feature = "3mf", feature = "scans", feature = "ifc")))]
fn missing(format: &str, feature: &str) -> super::error::Fault {
    super::error::Fault::Unsupported(format!(
        "this vkpick was built without its reader for {format}: add the feature, as in `cargo install --path . --features {feature}`"
    ))
}

/// The helper's part: runs an [isolated](super::isolated) reader, which writes to standard output.
#[cfg(feature = "cli")]
pub(crate) fn run_task(name: &str, file: &Path) -> std::result::Result<(), String> {
    const TASKS: &[&super::isolated::Task] = &[
        #[cfg(feature = "ifc")]
        &super::ifc::TASK,
        #[cfg(feature = "scans")]
        &super::scans::las::TASK,
    ];
    let task = TASKS.iter().find(|task| task.name == name);
    let task = task.ok_or_else(|| format!("the helper was built without its reader for {name}"))?;
    let mut out = std::io::stdout();
    super::error::contained(|| (task.run)(file, &mut out))
        .and_then(|()| Ok(std::io::Write::flush(&mut out)?))
        .map_err(|fault| fault.to_string())
}
