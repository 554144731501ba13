//! Finds what the pointer means to measure from: a vertex, a midpoint, a circle's centre, an edge or a face.
//!
//! The engine snaps to vertices and edges. Midpoints and centres follow from the whole curve that the snapped edge is a
//! piece of. A centre has no geometry to point at, so, as in CAD programs, it is offered once its rim has been touched.

use std::collections::VecDeque;

use glam::DVec3;

use crate::inspector::sight;
use vkpick::measure::{Circle, Curve, Feature};
use vkpick::scene::{Scene, View};
use vkpick::{Hit, Method, ObjectId, Pixel, Query, RayCaster, Snap};

/// How far the pointer snaps, in logical pixels.
pub const REACH: f64 = 10.0;
/// A point wins over an edge that is up to this much nearer. With no limit, a corner on the far side of a thin wall
/// would win over the edge under the pointer.
const POINT_ADVANTAGE: f64 = 5.0;
const REMEMBERED_CIRCLES: usize = 4;
/// The cosine of one degree. A triangle whose shading normals differ by more stands for a curved surface.
const LEAST_FLAT: f32 = 0.999_85;

/// A place of the pointer, and the means to look around it.
pub struct Probe<'a> {
    /// `None` for a flock, whose geometry only the GPU knows.
    pub caster: Option<RayCaster<'a>>,
    pub view: View,
    pub at: Pixel,
    /// The surface right under the pointer, by an exact method.
    pub hit: Option<Hit>,
    /// Physical pixels for each logical one.
    pub scale: f64,
}

impl Probe<'_> {
    fn snapped(&self, kind: Snap) -> Option<Hit> {
        let query = Query::pixel(self.at).snap(&[kind], REACH * self.scale);
        let answer = self.caster?.pick(&query.method(Method::Ray)).ok()?;
        answer.hits.into_iter().find(|hit| hit.snap.is_some())
    }

    /// The nearest point on an edge in reach, and that edge's whole curve.
    pub fn edge(&self) -> Option<(DVec3, Option<Curve>)> {
        let hit = self.snapped(Snap::Edge)?;
        Some((hit.position, self.caster?.curve(&hit)))
    }

    /// The object of an edge in reach, or else the one under the pointer.
    pub fn part(&self) -> Option<ObjectId> {
        let under = self.hit.as_ref().map(|hit| hit.id);
        self.snapped(Snap::Edge).map(|hit| hit.id).or(under)
    }

    /// How far a point is from the pointer on screen, in logical pixels.
    fn gap_to(&self, point: DVec3) -> f64 {
        let pointer = sight::centre_of(self.at);
        let seen = self.view.project(point);
        seen.map_or(f64::INFINITY, |seen| seen.distance(pointer) / self.scale)
    }

    fn sees(&self, point: DVec3) -> bool {
        let tolerance = self.view.pixel_size(point) / 2.0;
        self.caster.is_some_and(|caster| {
            !sight::is_cut_away(caster.scene(), point, tolerance)
                && sight::is_unobstructed(&caster, &self.view, point)
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum AnchorKind {
    /// A point of a curved surface, a cut face or an edge that has no direction.
    Point,
    Vertex,
    Midpoint,
    Centre(Circle),
    /// A straight edge, with its ends.
    Edge([DVec3; 2]),
    /// A point on a round edge.
    Rim(Circle),
    /// A flat face, with its normal.
    Face(DVec3),
}

/// One end of a measurement.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Anchor {
    pub position: DVec3,
    pub kind: AnchorKind,
}

impl Anchor {
    pub fn name(&self) -> &'static str {
        match self.kind {
            AnchorKind::Point => "point",
            AnchorKind::Vertex => "vertex",
            AnchorKind::Midpoint => "midpoint",
            AnchorKind::Centre(_) => "centre",
            AnchorKind::Edge(_) => "edge",
            AnchorKind::Rim(_) => "round edge",
            AnchorKind::Face(_) => "face",
        }
    }

    pub fn feature(&self) -> Feature {
        match self.kind {
            AnchorKind::Edge(ends) => Feature::Edge(ends),
            AnchorKind::Face(normal) => Feature::Face {
                point: self.position,
                normal,
            },
            _ => Feature::Point(self.position),
        }
    }

    pub fn is_point(&self) -> bool {
        matches!(self.feature(), Feature::Point(_))
    }
}

/// What the pointer snaps to.
#[derive(Clone, Copy)]
pub struct Targets {
    pub vertices: bool,
    pub midpoints: bool,
    pub centres: bool,
    pub edges: bool,
    pub faces: bool,
}

impl Default for Targets {
    fn default() -> Self {
        Self {
            vertices: true,
            midpoints: true,
            centres: true,
            edges: true,
            faces: true,
        }
    }
}

#[derive(Default)]
pub struct Snapper {
    /// Those whose rims were touched, the latest last.
    circles: VecDeque<Circle>,
}

impl Snapper {
    pub fn circles(&self) -> impl Iterator<Item = &Circle> {
        self.circles.iter()
    }

    /// Vertices, midpoints and centres count only if they are nearer than `point_reach`, in logical pixels.
    pub fn anchor(&mut self, probe: &Probe, targets: Targets, point_reach: f64) -> Option<Anchor> {
        let edge = probe.edge();
        let curve = edge.and_then(|(_, curve)| curve);
        if let Some(Curve::Round(circle)) = curve {
            self.remember(circle);
        }
        let on_edge = edge.filter(|_| targets.edges).map(|(position, _)| Anchor {
            position,
            kind: match curve {
                Some(Curve::Straight(ends)) => AnchorKind::Edge(ends),
                Some(Curve::Round(circle)) => AnchorKind::Rim(circle),
                _ => AnchorKind::Point,
            },
        });
        let edge_gap = on_edge.map_or(f64::INFINITY, |edge| probe.gap_to(edge.position));
        let reach = point_reach.min(edge_gap + POINT_ADVANTAGE);
        let gap = |anchor: &Anchor| probe.gap_to(anchor.position);
        let points = self.points(probe, curve, targets).into_iter();
        points
            .filter(|point| gap(point) < reach)
            .min_by(|a, b| gap(a).total_cmp(&gap(b)))
            .or(on_edge)
            .or_else(|| on_surface(probe, targets))
    }

    fn points(&self, probe: &Probe, curve: Option<Curve>, targets: Targets) -> Vec<Anchor> {
        let mut points = Vec::new();
        let mut add = |position, kind| points.push(Anchor { position, kind });
        if targets.vertices
            && let Some(hit) = probe.snapped(Snap::Vertex)
        {
            add(hit.position, AnchorKind::Vertex);
        }
        if targets.midpoints
            && let Some(Curve::Straight([a, b])) = curve
            && probe.sees(a.midpoint(b))
        {
            add(a.midpoint(b), AnchorKind::Midpoint);
        }
        if targets.centres {
            for &circle in &self.circles {
                add(circle.centre, AnchorKind::Centre(circle));
            }
        }
        points
    }

    fn remember(&mut self, circle: Circle) {
        let is_elsewhere = |old: &Circle| old.centre.distance(circle.centre) > circle.radius * 1e-3;
        self.circles.retain(is_elsewhere);
        self.circles.push_back(circle);
        if self.circles.len() > REMEMBERED_CIRCLES {
            self.circles.pop_front();
        }
    }
}

fn on_surface(probe: &Probe, targets: Targets) -> Option<Anchor> {
    let hit = probe.hit.as_ref()?;
    let caster = probe.caster.filter(|_| targets.faces);
    let face = caster.and_then(|caster| flat_face(caster.scene(), hit));
    Some(face.unwrap_or(Anchor {
        position: hit.position,
        kind: AnchorKind::Point,
    }))
}

/// The face under a hit, unless it is curved or a cut. Its plane comes from the corners, in double precision.
fn flat_face(scene: &Scene, hit: &Hit) -> Option<Anchor> {
    let element = scene.element(hit)?;
    let &[a, b, c] = element.corners.as_slice() else {
        return None;
    };
    let primitive = &scene.mesh(element.mesh)?.primitives[element.primitive];
    let shading = |corner: usize| {
        let normal = primitive.normals.get(element.vertices[corner] as usize)?;
        normal.try_normalize()
    };
    let bends = |corner| {
        let pair = shading(0).zip(shading(corner));
        pair.is_some_and(|(first, other)| first.dot(other) < LEAST_FLAT)
    };
    if bends(1) || bends(2) {
        return None;
    }
    let normal = (b - a).cross(c - a).try_normalize()?;
    Some(Anchor {
        position: hit.position - normal * normal.dot(hit.position - a),
        kind: AnchorKind::Face(normal),
    })
}
