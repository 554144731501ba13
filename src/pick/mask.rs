//! Any set of pixels, as a request takes it.

use std::ops::Range;

use super::Error;
use crate::query::{Pixel, Rect, fill_polygon};

/// That of the largest framebuffers, of 32,768 pixels a side.
const MAX_PIXELS: usize = 1 << 30;

/// Any set of pixels, for [`Picker::request_mask`](super::Picker::request_mask).
///
/// ```
/// use vkpick::{Rect, pick::Mask};
/// let window = Rect::new((0, 0), (1919, 1079));
/// let lasso = Mask::lasso(window, &[[-50.0, 10.0], [300.0, 20.0], [100.0, 200.0]])?;
/// assert_eq!(lasso.area(), Rect::new((0, 10), (300, 200)));
/// let stripes = Mask::new(window, |pixel| pixel.y % 2 == 0)?;
/// # Ok::<(), vkpick::pick::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mask {
    area: Rect,
    /// One for each pixel of the area, row by row, from each word's lowest bit on.
    pub(super) bits: Vec<u32>,
}

impl Mask {
    /// The pixels of `area` for which `inside` is true.
    pub fn new(area: Rect, mut inside: impl FnMut(Pixel) -> bool) -> Result<Self, Error> {
        let mut mask = Self::empty(area)?;
        for (index, pixel) in area.pixels().enumerate() {
            mask.bits[index / 32] |= u32::from(inside(pixel)) << (index % 32);
        }
        Ok(mask)
    }

    /// The pixels of `window` whose centres are inside a polygon, by the even-odd rule. Pixel centres are at whole
    /// numbers. Fewer than three points hold no pixel.
    pub fn lasso(window: Rect, points: &[[f64; 2]]) -> Result<Self, Error> {
        if !points.as_flattened().iter().all(|value| value.is_finite()) {
            return Err(Error::BadMask(
                "a point of the lasso is not a finite number",
            ));
        }
        let around = |&[x, y]: &[f64; 2]| {
            Rect::new(
                (x.floor() as i32, y.floor() as i32),
                (x.ceil() as i32, y.ceil() as i32),
            )
        };
        let bounds = points.iter().map(around).reduce(Rect::union);
        let Some(area) = bounds.and_then(|bounds| bounds.intersection(window)) else {
            return Self::empty(window.min().into());
        };
        let mut mask = Self::empty(area)?;
        fill_polygon(points, area, |run| mask.fill(run));
        Ok(mask)
    }

    /// A rectangle that holds all of its pixels.
    pub fn area(&self) -> Rect {
        self.area
    }

    fn empty(area: Rect) -> Result<Self, Error> {
        if area.pixel_count() > MAX_PIXELS {
            return Err(Error::BadMask("it has more than 32,768 by 32,768 pixels"));
        }
        let bits = vec![0; area.pixel_count().div_ceil(32)];
        Ok(Self { area, bits })
    }

    fn fill(&mut self, mut run: Range<usize>) {
        while !run.is_empty() {
            let shift = run.start % 32;
            let count = run.len().min(32 - shift);
            self.bits[run.start / 32] |= u32::MAX >> (32 - count) << shift;
            run.start += count;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lasso_holds_the_pixels_under_its_slope() {
        let window = Rect::new((0, 0), (99, 49));
        let lasso = Mask::lasso(window, &[[-0.5, -0.5], [121.0, -0.5], [-0.5, 121.0]]);
        assert_eq!(lasso, Mask::new(window, |at| at.x + at.y <= 120));
    }

    #[test]
    fn bad_masks_are_refused() {
        let everything = Rect::around(Pixel::new(0, 0), u32::MAX);
        assert!(matches!(
            Mask::new(everything, |_| true),
            Err(Error::BadMask(_))
        ));
        assert!(matches!(
            Mask::lasso(everything, &[[f64::NAN, 0.0]]),
            Err(Error::BadMask(_))
        ));
    }
}
