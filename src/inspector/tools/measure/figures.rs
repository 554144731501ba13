//! Makes each kind of measurement from what was clicked. Their points are in the world.

use glam::DVec3;
use vkpick::measure::{Circle, Size};

use super::angle::Angle;
use super::snap::{Anchor, AnchorKind};
use crate::review::{Measurement, MeasurementKind};

/// Features that are nearer than this share of the way between the clicks on them touch.
const TOUCHING: f64 = 1e-4;

fn figure(kind: MeasurementKind, value: f64, points: &[DVec3]) -> Measurement {
    Measurement {
        kind,
        value,
        points: points.to_vec(),
        ..Measurement::default()
    }
}

pub fn distance(from: &Anchor, to: &Anchor) -> Measurement {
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
    Measurement {
        subject,
        clicked: clicked.into(),
        ..figure(MeasurementKind::Distance, length(ends), &ends)
    }
}

pub fn angle(angle: Angle, subject: String) -> Measurement {
    let [first, second] = angle.ends;
    Measurement {
        subject,
        ..figure(
            MeasurementKind::Angle,
            angle.degrees,
            &[first, angle.corner, second],
        )
    }
}

/// The diameter that starts on the side of a point.
pub fn diameter(circle: Circle, point: DVec3) -> Measurement {
    let spoke = (point - circle.centre).reject_from_normalized(circle.axis);
    let spoke = spoke.normalize_or(circle.axis.any_orthonormal_vector()) * circle.radius;
    let ends = [circle.centre + spoke, circle.centre - spoke];
    Measurement {
        axis: Some(circle.axis),
        ..figure(MeasurementKind::Diameter, 2.0 * circle.radius, &ends)
    }
}

pub fn thickness(sides: [DVec3; 2]) -> Measurement {
    figure(MeasurementKind::Thickness, length(sides), &sides)
}

pub fn size(size: Size, at: DVec3) -> Measurement {
    Measurement {
        volume: size.volume,
        closed: Some(size.is_closed),
        ..figure(MeasurementKind::Area, size.area, &[at])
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
