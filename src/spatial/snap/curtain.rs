//! The opaque triangles that a search has met, behind which whole objects and clusters are passed over.

use std::cell::OnceCell;

use glam::{DVec2, DVec3};

use super::Search;
use super::occluder::{DEPTH_TOLERANCE, Occluder};
use super::screen_box::ScreenBox;
use crate::scene::{Section, View};

use crate::spatial::volume::Polygon;

/// A box is cut into only so many pieces, which bounds the work.
const MOST_PIECES: usize = 48;

/// What a triangle hides is under all four planes.
type Shadow = [Section; 4];

/// A triangle that is opaque and whole.
pub(super) struct Triangle {
    pub corners: [DVec3; 3],
    /// Its box and its area on screen.
    pub low: DVec2,
    pub high: DVec2,
    pub area: f64,
    /// That of its nearest corner.
    pub depth: f64,
}

pub(super) struct Curtain<'a> {
    view: &'a View,
    square: [DVec2; 2],
    /// The largest first. Most never fall on a box, and so need no occluder.
    triangles: Vec<(Triangle, OnceCell<Option<Occluder>>)>,
    is_sorted: bool,
    /// From this depth on, the whole square is known to be hidden.
    closed_from: f64,
    /// Those that fall on the box that was last tested.
    shadows: Vec<Shadow>,
}

impl<'a> Curtain<'a> {
    pub fn new(search: Search<'a>) -> Self {
        Self {
            view: search.view,
            square: search.square(),
            triangles: Vec::new(),
            is_sorted: true,
            closed_from: f64::INFINITY,
            shadows: Vec::new(),
        }
    }

    pub fn add(&mut self, triangle: Triangle) {
        // An orthographic view does not draw the part behind the eye, though that has a shadow too.
        if triangle.depth > 0.0 || !self.view.is_orthographic() {
            self.triangles.push((triangle, OnceCell::new()));
            self.is_sorted = false;
        }
    }

    /// Whether it is sure that nothing in a box can be seen. If `only_by_one`, several triangles are not pieced together.
    pub fn hides(&mut self, bounds: &ScreenBox, only_by_one: bool) -> bool {
        self.shadows.clear();
        if bounds.depth >= self.closed_from {
            return true;
        }
        let is_hidden = bounds.depth > 0.0 && self.covers(bounds, only_by_one);
        if is_hidden && [bounds.low, bounds.high] == self.square {
            self.closed_from = bounds.depth;
        }
        is_hidden
    }

    /// Whether one of the shadows on the box that was last tested holds a whole triangle.
    pub fn hides_within_last_box(&self, corners: [DVec3; 3]) -> bool {
        let from_eye = corners.map(|corner| corner - self.view.camera().eye);
        self.shadows.iter().any(|shadow @ [.., back]| {
            // The corners may be much farther off than the box's front, for which the shadow allowed.
            let is_well_behind =
                |corner: &DVec3| back.height(*corner) < -DEPTH_TOLERANCE * corner.length();
            !shadow.iter().any(|side| sticks_out(side, &from_eye))
                && from_eye.iter().all(is_well_behind)
        })
    }

    fn covers(&mut self, bounds: &ScreenBox, only_by_one: bool) -> bool {
        if !only_by_one && !std::mem::replace(&mut self.is_sorted, true) {
            self.triangles
                .sort_by(|(a, _), (b, _)| b.area.total_cmp(&a.area));
        }
        let front = rectangle(self.view, bounds.low, bounds.high, bounds.depth);
        let distance = front[0].length() + front[0].distance(front[2]);
        // A triangle's box must hold all of the other, or else meet it.
        let (low, high) = if only_by_one {
            (bounds.low, bounds.high)
        } else {
            (bounds.high, bounds.low)
        };
        for (triangle, occluder) in &self.triangles {
            if triangle.depth >= bounds.depth
                || triangle.low.cmpgt(low).any()
                || triangle.high.cmplt(high).any()
            {
                continue;
            }
            let Some(occluder) =
                occluder.get_or_init(|| Occluder::new(triangle.corners, self.view))
            else {
                continue;
            };
            let shadow = occluder.shadow(self.view, distance);
            if !shadow.iter().any(|side| sticks_out(side, &front)) {
                return true;
            }
            if !only_by_one && !misses(&shadow, &front) {
                self.shadows.push(shadow);
            }
        }
        // Most boxes that show do so at a corner, which is quicker to test.
        let is_shaded = |corner: &DVec3| {
            let mut shadows = self.shadows.iter();
            shadows.any(|shadow| shadow.iter().all(|side| side.height(*corner) <= 0.0))
        };
        let mut pieces_left = MOST_PIECES;
        front.iter().all(is_shaded)
            && are_covering(
                &self.shadows,
                Polygon::new(front.to_vec()),
                &mut pieces_left,
            )
    }
}

/// The corners of a rectangle on screen, at a depth, measured from the eye.
fn rectangle(view: &View, low: DVec2, high: DVec2, depth: f64) -> [DVec3; 4] {
    [low, low.with_x(high.x), high, low.with_y(high.y)].map(|at| {
        let ray = view.ray_through(at);
        (ray.origin - view.camera().eye) + ray.direction * depth
    })
}

fn misses(sides: &[Section], corners: &[DVec3]) -> bool {
    let is_beyond = |side: &Section| corners.iter().all(|&corner| side.height(corner) > 0.0);
    sides.iter().any(is_beyond)
}

fn sticks_out(side: &Section, corners: &[DVec3]) -> bool {
    corners.iter().any(|&corner| side.height(corner) > 0.0)
}

/// Takes the first shadow off a polygon, and leaves each piece beside it to the later ones.
fn are_covering(shadows: &[Shadow], mut polygon: Polygon, pieces_left: &mut usize) -> bool {
    let falls_on_it = |shadow: &Shadow| !misses(shadow, &polygon.corners);
    let Some(first) = shadows.iter().position(falls_on_it) else {
        return false;
    };
    for side in shadows[first] {
        if !sticks_out(&side, &polygon.corners) {
            continue;
        }
        if *pieces_left == 0 {
            return false;
        }
        *pieces_left -= 1;
        let mut beside = Polygon::new(polygon.corners.clone());
        beside.clip(&[Section {
            normal: -side.normal,
            distance: -side.distance,
        }]);
        if !are_covering(&shadows[first + 1..], beside, pieces_left) {
            return false;
        }
        polygon.clip(&[side]);
    }
    true
}
