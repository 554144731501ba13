//! Unpacks a model that is compressed with gzip, such as `scan.ply.gz`.

use std::io::Read;
use std::path::Path;

use flate2::bufread::MultiGzDecoder;

use super::budget::Budget;
use super::error::{Result, invalid};
use super::memory::reserve;

pub(super) const SIGNATURE: &[u8] = b"\x1f\x8b\x08";

/// The stated size may lie, so the budget is checked as the data grows.
pub(super) fn unpack(packed: &[u8], budget: &Budget) -> Result<Vec<u8>> {
    let mut decoder = MultiGzDecoder::new(packed);
    let mut chunk = vec![0; 1 << 16];
    let mut unpacked = Vec::new();
    loop {
        let length = decoder
            .read(&mut chunk)
            .map_err(|error| invalid!("the gzip data is damaged or cut short ({error})"))?;
        if length == 0 {
            return Ok(unpacked);
        }
        budget.claim(length, 1)?;
        reserve(&mut unpacked, length)?;
        unpacked.extend_from_slice(&chunk[..length]);
    }
}

/// A file's name without `.gz`.
pub(super) fn inner_name(path: &Path) -> &Path {
    let is_packed = path
        .extension()
        .is_some_and(|ending| ending.eq_ignore_ascii_case("gz"));
    let name = if is_packed {
        path.file_stem()
    } else {
        path.file_name()
    };
    Path::new(name.unwrap_or_default())
}
