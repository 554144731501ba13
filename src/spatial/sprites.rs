//! Points and lines on the CPU. They have a width only on screen, so only a pixel's ray can hit them.
//! This follows `visibility/set_up.glsl` and `line.glsl`, in double precision and without their snapping.

use glam::{DVec2, DVec3, IVec2};

use super::shape::{Placed, Shape};
use crate::query::{Pixel, Rect};
use crate::scene::{Topology, View};

/// Half of the width at which lines are drawn, in pixels.
const LINE_REACH: f64 = 0.75;
/// A line that passes the eye is cut where it is this share of its length in front of it.
const NEAREST_SHARE: f64 = 1e-9;

/// The depth at which a point or a line covers a pixel, and its barycentric weights there.
pub(super) fn covering(
    placed: &Placed,
    shape: &Shape,
    view: &View,
    pixel: Pixel,
) -> Option<(f64, DVec3)> {
    let [a, b, _] = shape.corners;
    let pixel = IVec2::new(pixel.x, pixel.y);
    let share = match shape.primitive.topology {
        Topology::Points => {
            let square = point_square(view.project(a)?, placed.scene.point_size());
            square
                .contains(Pixel::new(pixel.x, pixel.y))
                .then_some(0.0)?
        }
        _ => share_of_line([a, b], view, pixel.as_dvec2() + 0.5)?,
    };
    let position = a.lerp(b, share);
    let barycentric = DVec3::new(1.0 - share, share, 0.0);
    let is_kept = placed
        .planes()
        .iter()
        .all(|plane| plane.height(position) <= 0.0);
    (is_kept && placed.is_covered(shape, barycentric))
        .then(|| (view.depth_of(position), barycentric))
}

/// The pixels of a point that falls `at` a place in the image.
fn point_square(at: DVec2, size: u32) -> Rect {
    let reach = f64::from(size - 1) / 2.0;
    let [first, last] = [at - reach, at + reach].map(|corner| corner.floor().as_ivec2());
    Rect::new((first.x, first.y), (last.x, last.y))
}

/// How far along a line the point is that covers a pixel's centre.
fn share_of_line(ends: [DVec3; 2], view: &View, centre: DVec2) -> Option<f64> {
    let [first, last] = ends.map(|end| view.depth_of(end));
    let nearest = ends[0].distance(ends[1]) * NEAREST_SHARE;
    let at_nearest = (nearest - first) / (last - first);
    let shares = [
        if first < nearest { at_nearest } else { 0.0 },
        if last < nearest { at_nearest } else { 1.0 },
    ];
    if first.max(last) < nearest {
        return None;
    }
    let kept = shares.map(|share| ends[0].lerp(ends[1], share));
    let (a, b) = (view.project(kept[0])?, view.project(kept[1])?);
    let is_in_box =
        centre.cmpge(a.min(b) - LINE_REACH).all() && centre.cmple(a.max(b) + LINE_REACH).all();
    let along = b - a;
    if !is_in_box || along.perp_dot(centre - a).abs() > LINE_REACH * along.length() {
        return None;
    }
    let major = along.abs().max_position();
    let on_screen = if along[major].abs() < 1.0 {
        0.0
    } else {
        (centre - a)[major] / along[major]
    };
    let within = view.share_in_space(kept, on_screen.clamp(0.0, 1.0));
    Some(shares[0] + (shares[1] - shares[0]) * within)
}

/// A depth buffer of points alone, which tells which of them show.
pub(super) struct PointDepths {
    area: Rect,
    point_size: u32,
    depths: Vec<f64>,
}

impl PointDepths {
    pub fn new(area: Rect, point_size: u32) -> Self {
        Self {
            area,
            point_size,
            depths: Vec::new(),
        }
    }

    /// The places of the pixels that a point covers, as far as they are in the area.
    fn covered(&self, at: DVec2) -> impl Iterator<Item = usize> + use<> {
        let pixels = point_square(at, self.point_size).intersection(self.area);
        let (first, width) = (self.area.min(), self.area.width() as usize);
        let place =
            move |pixel: Pixel| (pixel.y - first.y) as usize * width + (pixel.x - first.x) as usize;
        pixels.into_iter().flat_map(Rect::pixels).map(place)
    }

    pub fn draw(&mut self, at: DVec2, depth: f64) {
        self.depths.resize(self.area.pixel_count(), f64::INFINITY);
        for place in self.covered(at) {
            self.depths[place] = self.depths[place].min(depth);
        }
    }

    /// Whether a point there would show at any pixel. The area must hold all of its pixels that the image does.
    pub fn shows(&self, at: DVec2, depth: f64) -> bool {
        self.depths.is_empty() || self.covered(at).any(|place| depth <= self.depths[place])
    }
}
