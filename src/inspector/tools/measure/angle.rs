//! The corner and the arms of an angle. Two lines make two angles; the one that holds the clicked points is meant.

use glam::DVec3;

use super::snap::{Anchor, AnchorKind};

/// Directions that differ by less than this sine have no corner worth drawing.
const PARALLEL: f64 = 1e-4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Angle {
    pub corner: DVec3,
    /// The far ends of its arms.
    pub ends: [DVec3; 2],
    pub degrees: f64,
}

impl Angle {
    /// At a corner, between the lines to two points. `None` if one of them is the corner.
    pub fn at(corner: DVec3, ends: [DVec3; 2]) -> Option<Self> {
        let first = (ends[0] - corner).try_normalize()?;
        let second = (ends[1] - corner).try_normalize()?;
        let radians = first.cross(second).length().atan2(first.dot(second));
        Some(Self {
            corner,
            ends,
            degrees: radians.to_degrees(),
        })
    }

    /// Between two edges or faces. `None` if an anchor is a point.
    pub fn between(first: &Anchor, second: &Anchor) -> Option<Self> {
        let acute = first.feature().angle_to(&second.feature())?;
        let ends = [first.position, second.position];
        let drawn = match (first.kind, second.kind) {
            _ if acute.to_radians() < PARALLEL => None,
            (AnchorKind::Edge(a), AnchorKind::Edge(b)) => {
                of_edges(ends, [a[1] - a[0], b[1] - b[0]])
            }
            (AnchorKind::Face(a), AnchorKind::Face(b)) => of_faces(ends, [a, b]),
            (AnchorKind::Edge([a, b]), AnchorKind::Face(normal)) => {
                of_edge_on_face(ends, b - a, normal)
            }
            _ => return Self::between(second, first),
        };
        Some(drawn.unwrap_or(Self {
            corner: ends[0].midpoint(ends[1]),
            ends,
            degrees: acute,
        }))
    }
}

/// Where the line through a point meets a plane.
fn meeting(point: DVec3, along: DVec3, on_plane: DVec3, normal: DVec3) -> DVec3 {
    point + along * (normal.dot(on_plane - point) / normal.dot(along))
}

/// Edges that pass each other are drawn as if the second were moved onto the first.
fn of_edges([first, second]: [DVec3; 2], [along, other]: [DVec3; 2]) -> Option<Angle> {
    let across = along.cross(other).try_normalize()?;
    let corner = meeting(first, along, second, other.cross(across));
    Angle::at(
        corner,
        [first, second - across * across.dot(second - corner)],
    )
}

/// It is drawn square to the line where the faces' planes meet, through the first point.
fn of_faces([first, second]: [DVec3; 2], [normal, other]: [DVec3; 2]) -> Option<Angle> {
    let hinge = normal.cross(other).try_normalize()?;
    let corner = meeting(first, hinge.cross(normal), second, other);
    Angle::at(corner, [first, second - hinge * hinge.dot(second - corner)])
}

/// The second arm is the edge's shadow on the face. An edge that stands square casts none.
fn of_edge_on_face([on_edge, on_face]: [DVec3; 2], along: DVec3, normal: DVec3) -> Option<Angle> {
    let corner = meeting(on_edge, along, on_face, normal);
    let shadow = on_edge - normal * normal.dot(on_edge - corner);
    let is_square = along.normalize().cross(normal).length() < PARALLEL;
    Angle::at(corner, [on_edge, if is_square { on_face } else { shadow }])
}

#[cfg(test)]
mod tests {
    use glam::dvec3;

    use super::*;

    #[test]
    fn the_angle_is_the_one_that_holds_the_clicks() {
        let anchor = |position, kind| Anchor { position, kind };
        let edge = |to: DVec3| anchor(to, AnchorKind::Edge([to * 2.0, DVec3::ZERO]));
        let floor = anchor(dvec3(3.0, 0.0, 7.0), AnchorKind::Face(DVec3::Y));
        let slope = AnchorKind::Face(dvec3(1.0, 1.0, 0.0).normalize());
        for (first, second, degrees) in [
            (edge(DVec3::X), edge(dvec3(-1.0, 1.0, 0.0)), 135.0),
            (edge(DVec3::X), edge(dvec3(1.0, 1.0, 0.0)), 45.0),
            (floor, anchor(dvec3(-2.0, 2.0, 1.0), slope), 135.0),
            (floor, anchor(dvec3(2.0, -2.0, 1.0), slope), 45.0),
            (floor, edge(dvec3(-1.0, 1.0, 0.0)), 45.0),
            (floor, edge(DVec3::Y), 90.0),
            (floor, edge(DVec3::Z), 0.0),
        ] {
            for (first, second) in [(first, second), (second, first)] {
                let angle = Angle::between(&first, &second).unwrap();
                assert!((angle.degrees - degrees).abs() < 1e-9, "{angle:?}");
            }
        }
    }
}
