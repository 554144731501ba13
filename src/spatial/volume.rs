//! Convex regions of the world, and how boxes and polygons lie to them.

use glam::{DVec2, DVec3};

use crate::query::Rect;
use crate::scene::{Bounds, Section, View};

/// A region of world space, its boundary included.
///
/// ```
/// use vkpick::glam::DVec3;
/// use vkpick::scene::{Camera, View};
/// use vkpick::{Rect, Volume};
///
/// let blast = Volume::Sphere { centre: DVec3::ZERO, radius: 2.5 };
/// let view = View::new(Camera::default(), [640, 480])?;
/// let left_half = Volume::frustum(&view, Rect::new((0, 0), (319, 479)));
/// # Ok::<(), vkpick::scene::SceneError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Volume {
    /// An axis-aligned box.
    Box(Bounds),
    /// A ball.
    Sphere {
        /// Its centre.
        centre: DVec3,
        /// Its radius.
        radius: f64,
    },
    /// What is left when each plane has cut its side away: a frustum, a turned box or any other convex region.
    Frustum(Vec<Section>),
}

impl Volume {
    /// All that lies in front of the eye and behind the squares of the pixels in `area`.
    pub fn frustum(view: &View, area: Rect) -> Self {
        let [first, last] =
            [area.min(), area.max()].map(|pixel| DVec2::new(pixel.x.into(), pixel.y.into()));
        let side = |corner: DVec2, outward: DVec3| {
            let edge = view.ray_through(corner);
            let normal = outward - view.forward * edge.direction.dot(outward);
            Section {
                normal,
                distance: normal.dot(edge.origin),
            }
        };
        Self::Frustum(vec![
            side(first, -view.right),
            side(first, -view.down),
            side(last + 1.0, view.right),
            side(last + 1.0, view.down),
            Section {
                normal: -view.forward,
                distance: -view.forward.dot(view.camera().eye),
            },
        ])
    }
}

/// A [`Volume`] in the form that the tests need.
pub(super) enum Convex {
    Ball { centre: DVec3, radius: f64 },
    Planes(Vec<Section>),
}

impl From<&Volume> for Convex {
    fn from(volume: &Volume) -> Self {
        match volume {
            &Volume::Sphere { centre, radius } => Self::Ball { centre, radius },
            Volume::Frustum(planes) => Self::Planes(planes.clone()),
            Volume::Box(Bounds { min, max }) => {
                let sides = |axis: usize| {
                    [
                        (DVec3::AXES[axis], max[axis]),
                        (-DVec3::AXES[axis], -min[axis]),
                    ]
                };
                Self::Planes(
                    (0..3)
                        .flat_map(sides)
                        .map(|(normal, distance)| Section { normal, distance })
                        .collect(),
                )
            }
        }
    }
}

impl Convex {
    /// False only if the box is wholly outside.
    pub fn may_touch(&self, bounds: Bounds) -> bool {
        match self {
            Self::Ball { centre, radius } => {
                centre.max(bounds.min).min(bounds.max).distance(*centre) <= *radius
            }
            Self::Planes(planes) => planes
                .iter()
                .all(|plane| plane.height(corner(bounds, -plane.normal)) <= 0.0),
        }
    }

    pub fn holds(&self, bounds: Bounds) -> bool {
        match self {
            Self::Ball { centre, radius } => {
                corner(bounds, bounds.centre() - centre).distance(*centre) <= *radius
            }
            Self::Planes(planes) => planes
                .iter()
                .all(|plane| plane.height(corner(bounds, plane.normal)) <= 0.0),
        }
    }

    pub fn holds_all(&self, points: &[DVec3]) -> bool {
        points.iter().all(|&point| {
            self.holds(Bounds {
                min: point,
                max: point,
            })
        })
    }

    /// Whether any of a polygon is inside. It may be clipped in the process.
    pub fn touches(&self, polygon: &mut Polygon) -> bool {
        match self {
            Self::Ball { centre, radius } => polygon.distance(*centre) <= *radius,
            Self::Planes(planes) => polygon.clip(planes),
        }
    }
}

/// The corner that lies furthest in a direction.
fn corner(bounds: Bounds, direction: DVec3) -> DVec3 {
    DVec3::select(direction.cmpgt(DVec3::ZERO), bounds.max, bounds.min)
}

/// A flat convex polygon, a segment or a point.
#[derive(Default)]
pub(super) struct Polygon {
    pub corners: Vec<DVec3>,
    spare: Vec<DVec3>,
}

impl Polygon {
    pub fn new(corners: Vec<DVec3>) -> Self {
        Self {
            corners,
            spare: Vec::new(),
        }
    }

    /// Cuts by each plane, and returns whether anything is left.
    pub fn clip(&mut self, planes: &[Section]) -> bool {
        for plane in planes {
            self.spare.clear();
            for (from, to) in edges(&self.corners) {
                let (from_height, to_height) = (plane.height(from), plane.height(to));
                self.spare.extend((from_height <= 0.0).then_some(from));
                if from_height * to_height < 0.0 {
                    self.spare
                        .push(from.lerp(to, from_height / (from_height - to_height)));
                }
            }
            std::mem::swap(&mut self.corners, &mut self.spare);
        }
        !self.corners.is_empty()
    }

    fn distance(&self, point: DVec3) -> f64 {
        let (first, edges) = (self.corners[0], || edges(&self.corners));
        let normal = edges()
            .map(|(from, to)| (from - first).cross(to - first))
            .sum::<DVec3>()
            .try_normalize();
        let is_over_face = |normal: &DVec3| {
            edges().all(|(from, to)| (to - from).cross(point - from).dot(*normal) >= 0.0)
        };
        if let Some(normal) = normal.filter(is_over_face) {
            return normal.dot(point - first).abs();
        }
        let to_edge = |(from, to): (DVec3, DVec3)| {
            let along =
                (point - from).dot(to - from) / from.distance_squared(to).max(f64::MIN_POSITIVE);
            from.lerp(to, along.clamp(0.0, 1.0)).distance(point)
        };
        edges().map(to_edge).fold(f64::INFINITY, f64::min)
    }
}

fn edges(corners: &[DVec3]) -> impl Iterator<Item = (DVec3, DVec3)> {
    corners
        .iter()
        .copied()
        .zip(corners.iter().copied().cycle().skip(1))
}
