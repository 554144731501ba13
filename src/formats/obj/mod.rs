//! Wavefront OBJ, with its MTL files.
//!
//! `tobj` needs UTF-8, fans concave polygons, and does not tell which polygon a triangle came from.

mod build;
mod cutout;
mod materials;
mod model;
mod mtl;
mod parse;
mod scan;

use super::error::{Result, ensure};
use super::job::Job;
use super::source::Span;
use crate::scene::Scene;

pub(super) fn load(scene: &mut Scene, job: &Job, file: Span) -> Result<()> {
    let model = job
        .decoder
        .with_text(file, |text| parse::parse(job, text))?;
    ensure!(
        !model.objects.is_empty(),
        "it has no vertices, so it is empty or not an OBJ model"
    );
    let materials = materials::add(scene, job, &model)?;
    build::add(scene, job, model, &materials)
}
