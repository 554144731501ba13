//! A texture's mip levels: each is half the size of the one before.

use std::borrow::Cow;
use std::sync::LazyLock;

use rayon::prelude::*;

use crate::scene::{Texture, byte_from_linear, linear_from_byte};

/// Encoding goes by the square root of a linear value, in this many steps. That is finer than any byte of sRGB.
const ROOT_STEPS: usize = 4095;
static DECODED: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| linear_from_byte(byte as u8)));
static ENCODED: LazyLock<[u8; ROOT_STEPS + 1]> = LazyLock::new(|| {
    std::array::from_fn(|step| byte_from_linear((step as f32 / ROOT_STEPS as f32).powi(2)))
});

pub(super) fn sizes(texture: &Texture) -> impl Iterator<Item = [usize; 2]> + use<> {
    let full = texture.size().map(|side| side as usize);
    std::iter::successors(Some(full), |&size| {
        (size != [1, 1]).then(|| halved_size(size))
    })
}

/// The texels of every level, from the largest.
pub(super) fn levels(texture: &Texture, is_srgb: bool) -> Vec<Cow<'_, [u8]>> {
    let mut levels = vec![Cow::Borrowed(texture.rgba())];
    for (number, size) in sizes(texture)
        .take_while(|&size| size != [1, 1])
        .enumerate()
    {
        levels.push(halved(&levels[number], size, is_srgb).into());
    }
    levels
}

fn halved_size(size: [usize; 2]) -> [usize; 2] {
    size.map(|side| (side / 2).max(1))
}

/// Colours are averaged as light, or fine patterns would darken.
fn halved(rgba: &[u8], [width, height]: [usize; 2], is_srgb: bool) -> Vec<u8> {
    let [new_width, new_height] = halved_size([width, height]);
    let (decoded, encoded) = (&*DECODED, &*ENCODED);
    let mut smaller = vec![0; new_width * new_height * 4];
    let rows = smaller.par_chunks_mut(new_width * 4).with_min_len(64);
    rows.enumerate().for_each(|(y, row)| {
        let above = [0, 1].map(|dy| &rgba[(2 * y + dy).min(height - 1) * width * 4..][..width * 4]);
        for (index, value) in row.iter_mut().enumerate() {
            let [left, right] =
                [0, 1].map(|dx| (index / 4 * 2 + dx).min(width - 1) * 4 + index % 4);
            let four = [
                above[0][left],
                above[0][right],
                above[1][left],
                above[1][right],
            ]
            .map(usize::from);
            *value = if is_srgb && index % 4 < 3 {
                let mean = four.iter().map(|&byte| decoded[byte]).sum::<f32>() / 4.0;
                encoded[(mean.sqrt() * ROOT_STEPS as f32 + 0.5) as usize]
            } else {
                ((four.iter().sum::<usize>() + 2) / 4) as u8
            };
        }
    });
    smaller
}
