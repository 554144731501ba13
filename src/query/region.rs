//! Regions of an image, and the pixels that they hold.

use glam::DVec2;

use super::{Pixel, Rect, fill_polygon};

/// A set of pixels. Points are in pixel coordinates, with pixel centres at whole numbers.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Region {
    /// A rectangle, corners included.
    Rect(Rect),
    /// The pixels whose centres are at most `radius` from `centre`.
    Circle {
        /// The circle's centre.
        centre: DVec2,
        /// Its radius, in pixels.
        radius: f64,
    },
    /// The pixels whose centres are inside a polygon, by the even-odd rule.
    Lasso(Vec<DVec2>),
    /// Any pixels, from the image's top left corner on.
    Mask {
        /// The mask's width and height.
        size: [u32; 2],
        /// Whether each pixel is in the region, row by row.
        inside: std::sync::Arc<[bool]>,
    },
}

impl From<Rect> for Region {
    fn from(rect: Rect) -> Self {
        Self::Rect(rect)
    }
}

impl Region {
    pub(crate) fn is_valid(&self) -> bool {
        match self {
            Self::Rect(_) => true,
            Self::Circle { centre, radius } => {
                centre.is_finite() && radius.is_finite() && *radius >= 0.0
            }
            Self::Lasso(points) => {
                points.len() >= 3 && points.iter().all(|point| point.is_finite())
            }
            Self::Mask { size, inside } => {
                inside.len() as u64 == u64::from(size[0]) * u64::from(size[1])
            }
        }
    }

    /// The region's pixels within `image`, or `None` if its bounds miss the image.
    pub(crate) fn pixels(&self, image: Rect) -> Option<PixelSet> {
        let clip = |min: DVec2, max: DVec2| {
            let (min, max) = (min.floor().as_ivec2(), max.ceil().as_ivec2());
            Rect::new((min.x, min.y), (max.x, max.y)).intersection(image)
        };
        let (bounds, inside) = match self {
            Self::Rect(rect) => (rect.intersection(image)?, None),
            Self::Circle { centre, radius } => {
                let bounds = clip(centre - radius, centre + radius)?;
                let within = |p: Pixel| {
                    centre.distance_squared(DVec2::new(p.x.into(), p.y.into())) <= radius * radius
                };
                (bounds, Some(bounds.pixels().map(within).collect()))
            }
            Self::Lasso(points) => {
                let corners = || points.iter().copied();
                let bounds = clip(corners().reduce(DVec2::min)?, corners().reduce(DVec2::max)?)?;
                let mut inside = vec![false; bounds.pixel_count()];
                fill_polygon(bytemuck::cast_slice(points), bounds, |run| {
                    inside[run].fill(true)
                });
                (bounds, Some(inside))
            }
            Self::Mask {
                size: [width, _],
                inside,
            } => {
                let width = *width as usize;
                let places = (0..inside.len()).filter(|&place| inside[place]);
                let pixels = places.map(|place| {
                    Rect::from(Pixel::new((place % width) as i32, (place / width) as i32))
                });
                let bounds = pixels.reduce(Rect::union)?.intersection(image)?;
                let is_in = |pixel: Pixel| inside[pixel.y as usize * width + pixel.x as usize];
                (bounds, Some(bounds.pixels().map(is_in).collect()))
            }
        };
        Some(PixelSet { bounds, inside })
    }
}

/// A region clipped to an image.
pub(crate) struct PixelSet {
    pub bounds: Rect,
    /// One flag for each pixel of `bounds`, row by row; `None` if all are in.
    pub inside: Option<Vec<bool>>,
}

impl PixelSet {
    /// For each row, and each column up to and including the width: how many pixels before it are in.
    /// `None` for a rectangle.
    pub fn row_sums(&self) -> Option<Vec<u32>> {
        let rows = self.inside.as_ref()?.chunks(self.bounds.width() as usize);
        let running = |sum: &mut u32, &inside: &bool| {
            *sum += u32::from(inside);
            Some(*sum)
        };
        Some(
            rows.flat_map(|row| [0].into_iter().chain(row.iter().scan(0, running)))
                .collect(),
        )
    }

    pub fn iter(&self) -> impl Iterator<Item = Pixel> {
        let is_in = |index: usize| self.inside.as_ref().is_none_or(|inside| inside[index]);
        self.bounds
            .pixels()
            .enumerate()
            .filter_map(move |(index, pixel)| is_in(index).then_some(pixel))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pixels(region: Region) -> Vec<Pixel> {
        region
            .pixels(Rect::new((0, 0), (99, 99)))
            .map_or(Vec::new(), |set| set.iter().collect())
    }

    #[test]
    fn a_circle_includes_its_rim() {
        assert_eq!(
            pixels(Region::Circle {
                centre: DVec2::splat(50.0),
                radius: 5.0
            })
            .len(),
            81
        );
        assert_eq!(
            pixels(Region::Circle {
                centre: DVec2::ZERO,
                radius: 0.0
            }),
            [Pixel::new(0, 0)]
        );
    }

    #[test]
    fn a_lasso_that_winds_twice_leaves_a_hole() {
        let ring = [
            (0, 0),
            (30, 0),
            (30, 30),
            (0, 30),
            (0, 0),
            (10, 10),
            (20, 10),
            (20, 20),
            (10, 20),
            (10, 10),
        ];
        let found = pixels(Region::Lasso(
            ring.map(|(x, y)| DVec2::new(x.into(), y.into()) - 0.5)
                .to_vec(),
        ));
        assert_eq!(found.len(), 30 * 30 - 10 * 10);
        assert!(!found.contains(&Pixel::new(15, 15)));
    }

    #[test]
    fn a_region_beside_the_image_is_empty() {
        assert!(pixels(Rect::new((-9, 0), (-1, 50)).into()).is_empty());
    }
}
