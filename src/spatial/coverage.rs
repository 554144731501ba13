//! Tests elements against the squares of a region's pixels, as `region_through.comp` does for whole objects.

use glam::{DVec2, DVec3};

use super::shape::{Placed, Shape};
use super::volume::Polygon;
use crate::query::PixelSet;
use crate::scene::{Section, View};

/// An element that passes the eye is cut where it is this share of its depth in front of it.
const NEAREST_SHARE: f64 = 1e-9;

pub(super) struct Coverage<'a> {
    view: &'a View,
    /// The corner of the region's bounds, and their size.
    corner: DVec2,
    size: DVec2,
    /// As [`PixelSet::row_sums`].
    sums: Option<Vec<u32>>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Overlap {
    pub touches: bool,
    pub leaves: bool,
}

impl<'a> Coverage<'a> {
    pub fn new(view: &'a View, pixels: &PixelSet) -> Self {
        let bounds = pixels.bounds;
        Self {
            view,
            corner: DVec2::new(bounds.min().x.into(), bounds.min().y.into()),
            size: DVec2::new(bounds.width().into(), bounds.height().into()),
            sums: pixels.row_sums(),
        }
    }

    /// How many of a row's pixels from `first` to `last`, counted from the corner, are in the region.
    fn pixels_in(&self, row: usize, first: usize, last: usize) -> usize {
        let Some(sums) = &self.sums else {
            return last - first + 1;
        };
        let sums = &sums[row * (self.size.x as usize + 1)..];
        (sums[last + 1] - sums[first]) as usize
    }

    /// Whether a point lies in one of the region's pixels, and is not cut away.
    pub fn holds(&self, point: DVec3, planes: &[Section]) -> bool {
        let Some(at) = self.view.project(point).map(|at| at - self.corner) else {
            return false;
        };
        let is_in_bounds = at.cmpge(DVec2::ZERO).all() && at.cmplt(self.size).all();
        is_in_bounds
            && self.pixels_in(at.y as usize, at.x as usize, at.x as usize) > 0
            && planes.iter().all(|plane| plane.height(point) <= 0.0)
    }

    /// How what the sections leave of an element lies to the region. `polygon` is scratch space.
    pub fn overlap(&self, placed: &Placed, shape: &Shape, polygon: &mut Polygon) -> Overlap {
        if shape.count() == 1 {
            let touches = self.holds(shape.corners[0], placed.planes());
            return Overlap {
                touches,
                leaves: !touches,
            };
        }
        polygon.corners.clear();
        polygon.corners.extend(&shape.corners[..shape.count()]);
        if !polygon.clip(placed.planes()) {
            return Overlap::default();
        }
        let depths = || {
            polygon
                .corners
                .iter()
                .map(|&corner| self.view.depth_of(corner))
        };
        let nearest = depths().fold(f64::MIN_POSITIVE, f64::max) * NEAREST_SHARE;
        let passes_eye = depths().any(|depth| depth < nearest);
        if passes_eye {
            let normal = -self.view.forward;
            let distance = normal.dot(self.view.camera().eye) - nearest;
            polygon.clip(&[Section { normal, distance }]);
        }
        for corner in &mut polygon.corners {
            let at = self.view.homogeneous(*corner);
            *corner = (at.truncate() / at.z - self.corner).extend(0.0);
        }
        let overlap = self.scan_rows(&polygon.corners);
        Overlap {
            leaves: overlap.leaves || passes_eye,
            ..overlap
        }
    }

    /// Compares a convex polygon's span in each row with the region's pixels there.
    fn scan_rows(&self, corners: &[DVec3]) -> Overlap {
        let points = || corners.iter().map(|corner| corner.truncate());
        let low = points().fold(DVec2::INFINITY, DVec2::min);
        let high = points().fold(DVec2::NEG_INFINITY, DVec2::max);
        let leaves = !(low.cmpge(DVec2::ZERO).all() && high.cmple(self.size).all());
        let mut overlap = Overlap {
            touches: false,
            leaves,
        };
        if !(high.cmpge(DVec2::ZERO).all() && low.cmplt(self.size).all()) {
            return overlap;
        }
        if !leaves && self.sums.is_none() {
            return Overlap {
                touches: true,
                leaves,
            };
        }
        for row in low.y as usize..=high.y.min(self.size.y - 1.0) as usize {
            let (top, bottom) = (row as f64, row as f64 + 1.0);
            let (mut left, mut right) = (f64::INFINITY, f64::NEG_INFINITY);
            for (a, b) in points().zip(points().cycle().skip(1)) {
                if a.y.max(b.y) < top || a.y.min(b.y) > bottom {
                    continue;
                }
                let shares = if a.y == b.y {
                    [0.0, 1.0]
                } else {
                    [top, bottom].map(|y| ((y - a.y) / (b.y - a.y)).clamp(0.0, 1.0))
                };
                for x in shares.map(|share| a.x + (b.x - a.x) * share) {
                    left = left.min(x);
                    right = right.max(x);
                }
            }
            if right < 0.0 || left >= self.size.x {
                continue;
            }
            let (first, last) = (left as usize, right.min(self.size.x - 1.0) as usize);
            let inside = self.pixels_in(row, first, last);
            overlap.touches |= inside > 0;
            overlap.leaves |= inside <= last - first;
            if overlap.touches && overlap.leaves {
                break;
            }
        }
        overlap
    }
}
