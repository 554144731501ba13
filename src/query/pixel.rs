//! Places in an image.

/// A physical pixel, counted from the top left and sampled at its centre. It may lie outside the image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pixel {
    /// The column.
    pub x: i32,
    /// The row.
    pub y: i32,
}

impl Pixel {
    /// The pixel in column `x` and row `y`.
    pub const fn new(x: i32, y: i32) -> Self {
        Self { x, y }
    }

    /// The pixel under a cursor that the window system reports in logical units.
    ///
    /// ```
    /// use vkpick::Pixel;
    /// assert_eq!(Pixel::from_logical(100.5, -0.2, 1.5), Pixel::new(150, -1));
    /// ```
    pub fn from_logical(x: f64, y: f64, scale_factor: f64) -> Self {
        // A physical position that was divided by the scale factor can come back a hair short of its pixel.
        let physical = |logical: f64| (logical * scale_factor + 1e-6).floor() as i32;
        Self::new(physical(x), physical(y))
    }
}

impl From<(i32, i32)> for Pixel {
    fn from((x, y): (i32, i32)) -> Self {
        Self::new(x, y)
    }
}

/// A rectangle of whole pixels that includes its corners, so it is never empty.
///
/// ```
/// use vkpick::{Pixel, Rect};
/// let rect = Rect::new((9, 0), (0, 4));
/// assert_eq!((rect.width(), rect.height()), (10, 5));
/// assert!(rect.contains(Pixel::new(9, 4)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Rect {
    min: Pixel,
    max: Pixel,
}

impl Rect {
    /// The rectangle between two opposite corners, given in any order.
    pub fn new(a: impl Into<Pixel>, b: impl Into<Pixel>) -> Self {
        let (a, b) = (a.into(), b.into());
        Self {
            min: Pixel::new(a.x.min(b.x), a.y.min(b.y)),
            max: Pixel::new(a.x.max(b.x), a.y.max(b.y)),
        }
    }

    /// The square that reaches `reach` pixels to each side of `centre`.
    pub fn around(centre: Pixel, reach: u32) -> Self {
        Self::new(
            (
                centre.x.saturating_sub_unsigned(reach),
                centre.y.saturating_sub_unsigned(reach),
            ),
            (
                centre.x.saturating_add_unsigned(reach),
                centre.y.saturating_add_unsigned(reach),
            ),
        )
    }

    /// The top left pixel.
    pub fn min(self) -> Pixel {
        self.min
    }

    /// The bottom right pixel.
    pub fn max(self) -> Pixel {
        self.max
    }

    /// The number of columns.
    pub fn width(self) -> u32 {
        self.max.x.abs_diff(self.min.x).saturating_add(1)
    }

    /// The number of rows.
    pub fn height(self) -> u32 {
        self.max.y.abs_diff(self.min.y).saturating_add(1)
    }

    /// Whether `pixel` is one of the rectangle's.
    pub fn contains(self, pixel: Pixel) -> bool {
        (self.min.x..=self.max.x).contains(&pixel.x) && (self.min.y..=self.max.y).contains(&pixel.y)
    }

    /// The pixels that are in both rectangles, if there are any.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let min = Pixel::new(self.min.x.max(other.min.x), self.min.y.max(other.min.y));
        let max = Pixel::new(self.max.x.min(other.max.x), self.max.y.min(other.max.y));
        (min.x <= max.x && min.y <= max.y).then_some(Self { min, max })
    }

    /// Every pixel, row by row from the top.
    pub fn pixels(self) -> impl Iterator<Item = Pixel> {
        (self.min.y..=self.max.y)
            .flat_map(move |y| (self.min.x..=self.max.x).map(move |x| Pixel::new(x, y)))
    }

    /// The smallest rectangle that holds both.
    pub(crate) fn union(self, other: Self) -> Self {
        let min = Pixel::new(self.min.x.min(other.min.x), self.min.y.min(other.min.y));
        Self {
            min,
            max: Pixel::new(self.max.x.max(other.max.x), self.max.y.max(other.max.y)),
        }
    }

    pub(crate) fn pixel_count(self) -> usize {
        (self.width() as usize).saturating_mul(self.height() as usize)
    }
}

impl From<Pixel> for Rect {
    fn from(pixel: Pixel) -> Self {
        Self {
            min: pixel,
            max: pixel,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_physical_position_survives_the_trip_through_logical_units() {
        for scale in [1.0, 1.1, 1.25, 1.5, 1.75, 2.0] {
            for x in 0..4000 {
                assert_eq!(Pixel::from_logical(f64::from(x) / scale, 0.0, scale).x, x);
            }
        }
    }

    #[test]
    fn extreme_corners_do_not_overflow() {
        let everything = Rect::new((i32::MIN, i32::MIN), (i32::MAX, i32::MAX));
        assert_eq!(everything.width(), u32::MAX);
        assert_eq!(Rect::around(Pixel::new(0, 0), u32::MAX), everything);
    }
}
