//! PLY, as text and binary: meshes, edges and point clouds.
//!
//! `ply-rs` builds a value of its own for every property of every row, and allocates on the counts that a file claims.

mod body;
mod build;
mod colors;
mod elements;
mod header;
mod lists;
mod triangles;
mod values;

use self::elements::Model;
use self::header::Header;
use super::error::Result;
use super::job::Job;
use super::source::Span;
use crate::scene::Scene;

pub(super) fn load(scene: &mut Scene, job: &Job, file: Span) -> Result<()> {
    // The data may be binary, so a code page applies only to the names in the header.
    let decoder = job.decoder.without_code_page();
    let model = decoder.with_text(file, |file| {
        Model::read(job, Header::read(job, file)?, file)
    })?;
    build::add(scene, job, model)
}
