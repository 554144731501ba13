//! PLY, as text and binary: meshes, edges and point clouds.
//!
//! `ply-rs` builds a value of its own for every property of every row, and allocates on the counts that a file claims.

mod build;
mod elements;
mod header;
mod values;

use self::elements::Model;
use self::header::{Encoding, Header};
use self::values::{Binary, Text};
use super::error::Result;
use super::job::Job;
use super::source::Span;
use crate::scene::Scene;

pub(super) fn load(scene: &mut Scene, job: &Job, file: Span) -> Result<()> {
    // The data may be binary, so a code page applies only to the names in the header.
    let model = read(job, &job.decoder.without_code_page().text(&file.read()?)?)?;
    build::add(scene, job, model)
}

fn read(job: &Job, bytes: &[u8]) -> Result<Model> {
    let (header, body) = Header::parse(job, bytes)?;
    match header.encoding {
        Encoding::Text => {
            let values = Text::new(body, header.row_count());
            Model::read(job, header, values)
        }
        Encoding::LittleEndian => Model::read(job, header, Binary::<false>(body.rest)),
        Encoding::BigEndian => Model::read(job, header, Binary::<true>(body.rest)),
    }
}
