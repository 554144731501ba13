//! STL, as text and binary. Stored normals are ignored: they are often wrong, and flat shading needs none.
//!
//! Each facet has its own three corners, so equal corners are welded into one vertex. That leaves about a sixth.
//!
//! `stl_io` reads text in single precision and as one solid, and takes binary files that start with "solid" for text.

mod binary;
mod scan;
mod solids;

use std::fmt::Display;

use self::binary::{Binary, HEADER_SIZE};
use super::error::{Result, ensure};
use super::geometry::{first_unusable, repair};
use super::job::Job;
use super::parallel::first_where;
use super::source::Span;
use super::text::{Keyword, Lines, Tokens};
use crate::scene::{Primitive, Scene};

pub(super) fn load(scene: &mut Scene, job: &Job, file: Span) -> Result<()> {
    let head = file.head(1024)?;
    if Binary::fitting_exactly(&head, file.len()).is_none() && is_text(&job.decoder.peek(&head)?) {
        return job
            .decoder
            .with_text(file, |text| solids::load(scene, job, text));
    }
    ensure!(
        head.len() >= HEADER_SIZE,
        "the file is cut short: a binary STL's header has {HEADER_SIZE} bytes"
    );
    let binary = Binary::fitting_exactly(&head, file.len())
        .map_or_else(|| Binary::declared(job, &head, file.len()), Ok)?;
    binary.load(scene, job, &head, file)
}

/// A binary file has zeros or control codes in its count or its first facets, whatever its header says.
fn is_text(head: &[u8]) -> bool {
    let end = head
        .iter()
        .rposition(|&byte| byte > b' ')
        .map_or(0, |last| last + 1);
    let mut words = Tokens::new(Lines::new(head)).map(Keyword::new);
    let is_plain = head[..end]
        .iter()
        .all(|&byte| byte >= b' ' || (b'\t'..=b'\r').contains(&byte));
    is_plain
        && words.any(|word| {
            matches!(&*word, b"facet" | b"endsolid")
                || (word.starts_with(b"solid") && !head.contains(&0))
        })
}

/// Drops the triangles that have an unusable corner. A file has no vertex numbers, so the warning names a triangle.
fn repair_facets<P: Display>(
    primitive: &mut Primitive,
    job: &Job,
    name_triangle: impl Fn(usize) -> P,
) {
    let Some(vertex) = first_unusable(&primitive.positions) else {
        return;
    };
    let corner = first_where(&primitive.indices, |&index| index as usize == vertex);
    let triangle = corner.expect("every vertex is some corner's") / 3;
    repair(primitive, job, |_| name_triangle(triangle));
}
