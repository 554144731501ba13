//! Decompresses the buffer views of EXT_meshopt_compression and KHR_meshopt_compression.

use bytemuck::cast_slice_mut;

use super::schema::Meshopt;
use crate::formats::budget::Budget;
use crate::formats::error::{Fault, Result, ensure, invalid};

pub(super) fn decode(view: &Meshopt, bytes: &[u8], budget: &Budget) -> Result<Vec<u8>> {
    let (count, stride, mode) = (
        view.count.0,
        view.byte_stride.0,
        view.mode.to_ascii_uppercase(),
    );
    // The decoders assert all of this, which would abort.
    let is_valid = match mode.as_str() {
        "ATTRIBUTES" => stride.is_multiple_of(4) && (4..=256).contains(&stride),
        "TRIANGLES" => matches!(stride, 2 | 4) && count.is_multiple_of(3),
        "INDICES" => matches!(stride, 2 | 4),
        _ => {
            return Err(Fault::Unsupported(format!(
                "the meshopt mode {mode} is not supported"
            )));
        }
    };
    ensure!(
        is_valid,
        "meshopt {mode} cannot be {count} items of {stride} bytes"
    );
    budget.claim(count, 2 * stride.max(4))?;
    let damaged = |_| invalid!("the meshopt data is damaged");
    if mode == "ATTRIBUTES" {
        let mut words = decode_vertices(bytes, count, stride / 4).map_err(damaged)?;
        unfilter(&mut words, stride, view.filter.as_deref().unwrap_or("NONE"))?;
        return Ok(bytemuck::cast_slice(&words).to_vec());
    }
    let decode = if mode == "TRIANGLES" {
        meshopt::decode_index_buffer
    } else {
        meshopt::decode_index_sequence
    };
    let indices: Vec<u32> = decode(bytes, count).map_err(damaged)?;
    Ok(indices
        .iter()
        .flat_map(|index| index.to_le_bytes().into_iter().take(stride))
        .collect())
}

/// The safe decoder takes the stride from a type, so there is one for each stride.
fn decode_vertices(bytes: &[u8], count: usize, words: usize) -> meshopt::Result<Vec<u32>> {
    #[derive(Clone)]
    #[repr(transparent)]
    struct Vertex<const WORDS: usize>([u32; WORDS]);

    impl<const WORDS: usize> Default for Vertex<WORDS> {
        fn default() -> Self {
            Self([0; WORDS])
        }
    }

    fn decode<const WORDS: usize>(bytes: &[u8], count: usize) -> meshopt::Result<Vec<u32>> {
        let vertices = meshopt::decode_vertex_buffer::<Vertex<WORDS>>(bytes, count)?;
        Ok(vertices
            .into_iter()
            .map(|vertex| vertex.0)
            .collect::<Vec<_>>()
            .into_flattened())
    }

    macro_rules! decoders {
        ($($words:literal)*) => { [$(decode::<$words>),*] };
    }
    let decoders = decoders!(
        1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
        33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64
    );
    decoders[words - 1](bytes, count)
}

fn unfilter(words: &mut [u32], stride: usize, filter: &str) -> Result<()> {
    match (filter.to_ascii_uppercase().as_str(), stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => meshopt::decode_filter_oct::<i8>(cast_slice_mut(words)),
        ("OCTAHEDRAL", 8) => meshopt::decode_filter_oct::<i16>(cast_slice_mut(words)),
        ("QUATERNION", 8) => meshopt::decode_filter_quat(cast_slice_mut(words)),
        ("EXPONENTIAL", _) => meshopt::decode_filter_exp::<1>(cast_slice_mut(words)),
        ("COLOR", 4) => meshopt::decode_filter_color::<u8>(cast_slice_mut(words)),
        ("COLOR", 8) => meshopt::decode_filter_color::<u16>(cast_slice_mut(words)),
        _ => {
            return Err(invalid!(
                "there is no meshopt filter {filter} for items of {stride} bytes"
            ));
        }
    }
    Ok(())
}
