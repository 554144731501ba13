//! A finished measurement, in the file's units: what it found, and where to draw it.

use glam::DVec3;

use super::angle::Angle;
use super::snap::{Anchor, AnchorKind};
use crate::measure::{Circle, Size};
use crate::viewer::inspector::numbers::rounded;

/// Features that are nearer than this share of the way between the clicks on them touch.
const TOUCHING: f64 = 1e-4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Figure {
    Distance {
        ends: [DVec3; 2],
        /// Where the clicks were. An end lies elsewhere if it is the foot of a perpendicular.
        clicked: [DVec3; 2],
    },
    Angle(Angle),
    Diameter {
        circle: Circle,
        ends: [DVec3; 2],
    },
    Thickness([DVec3; 2]),
    Size {
        at: DVec3,
        size: Size,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct Measurement {
    pub figure: Figure,
    /// What was measured, such as "edge to face" or a part's label.
    pub subject: String,
}

impl Measurement {
    pub(super) fn distance(from: &Anchor, to: &Anchor) -> Self {
        let clicked = [from.position, to.position];
        let nearest = match (from.kind, to.kind) {
            (AnchorKind::Rim(first), AnchorKind::Rim(second)) => {
                between_rims(from.position, first, second).unwrap_or(clicked)
            }
            _ => from.feature().nearest_points(&to.feature()),
        };
        // Two clicks on one face, or on edges that meet, can only mean the clicked points.
        let touch = length(nearest) <= length(clicked) * TOUCHING;
        let (ends, subject) = if touch {
            (clicked, "point to point".into())
        } else {
            (nearest, format!("{} to {}", from.name(), to.name()))
        };
        Self {
            figure: Figure::Distance { ends, clicked },
            subject,
        }
    }

    pub fn kind(&self) -> &'static str {
        match self.figure {
            Figure::Distance { .. } => "distance",
            Figure::Angle(_) => "angle",
            Figure::Diameter { .. } => "diameter",
            Figure::Thickness(_) => "thickness",
            Figure::Size { .. } => "area",
        }
    }

    /// A length, an angle in degrees, or an area.
    pub fn value(&self) -> f64 {
        match self.figure {
            Figure::Distance { ends, .. } | Figure::Thickness(ends) => length(ends),
            Figure::Angle(angle) => angle.degrees,
            Figure::Diameter { circle, .. } => 2.0 * circle.radius,
            Figure::Size { size, .. } => size.area,
        }
    }

    /// A line's two ends, an angle's three points with the corner in the middle, or where a part was clicked.
    pub fn points(&self) -> Vec<DVec3> {
        match self.figure {
            Figure::Distance { ends, .. }
            | Figure::Diameter { ends, .. }
            | Figure::Thickness(ends) => ends.to_vec(),
            Figure::Angle(Angle { corner, ends, .. }) => vec![ends[0], corner, ends[1]],
            Figure::Size { at, .. } => vec![at],
        }
    }

    /// The result as it is written in the scene and in the list.
    pub fn text(&self) -> String {
        let value = rounded(self.value(), self.value());
        match self.figure {
            Figure::Distance { .. } | Figure::Thickness(_) => value,
            Figure::Angle(angle) => format!("{}°", rounded(angle.degrees, 100.0)),
            Figure::Diameter { .. } => format!("Ø {value}"),
            Figure::Size { size, .. } => match size.volume {
                Some(volume) => {
                    let about = if size.is_closed { "" } else { "about " };
                    format!("Area {value}\nVolume {about}{}", rounded(volume, volume))
                }
                None => format!("Area {value}\nOpen, so no volume"),
            },
        }
    }
}

fn length([from, to]: [DVec3; 2]) -> f64 {
    from.distance(to)
}

/// Straight across from one circle to another around the same axis, on the side of a point. So a tube's two rims give
/// its wall, wherever they were clicked.
fn between_rims(point: DVec3, first: Circle, second: Circle) -> Option<[DVec3; 2]> {
    const COAXIAL: f64 = 1e-3;
    let beside_axis = |point: DVec3| (point - first.centre).reject_from_normalized(first.axis);
    let is_coaxial = first.axis.cross(second.axis).length() < COAXIAL
        && beside_axis(second.centre).length() < COAXIAL * first.radius;
    let outward = beside_axis(point).try_normalize().filter(|_| is_coaxial)?;
    Some([first, second].map(|circle| circle.centre + outward * circle.radius))
}
