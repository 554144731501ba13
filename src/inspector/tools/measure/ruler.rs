//! The measurement that is being made: it takes clicks until it has enough.

use super::angle::Angle;
use super::figures;
use super::snap::{self, Anchor, Probe, Snapper, Targets};
use crate::report::printable;
use crate::review::Measurement;
use vkpick::ObjectId;
use vkpick::measure::{self, Circle, Curve};

/// What is being measured.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Gauge {
    #[default]
    Distance,
    Angle,
    Diameter,
    Thickness,
    Size,
}

impl Gauge {
    pub const ALL: [(Self, &str); 5] = [
        (Self::Distance, "Distance"),
        (Self::Angle, "Angle"),
        (Self::Diameter, "Diameter"),
        (Self::Thickness, "Wall"),
        (Self::Size, "Volume"),
    ];

    /// Whether its clicks snap to anchors. The others take one click on a surface.
    pub fn snaps(self) -> bool {
        matches!(self, Self::Distance | Self::Angle)
    }
}

/// Why a click measured nothing, in words for the user.
type Refusal = &'static str;

#[derive(Default)]
pub struct Ruler {
    pub targets: Targets,
    snapper: Snapper,
    /// The clicks so far.
    anchors: Vec<Anchor>,
    /// The part that they are all on, if there is one.
    part: Option<ObjectId>,
    /// What a click would add now.
    pointed_at: Option<Anchor>,
}

impl Ruler {
    pub fn anchors(&self) -> &[Anchor] {
        &self.anchors
    }

    pub fn pointed_at(&self) -> Option<&Anchor> {
        self.pointed_at.as_ref()
    }

    /// The circles whose centres can be snapped to.
    pub fn circles(&self) -> impl Iterator<Item = &Circle> {
        self.snapper.circles().filter(|_| self.targets.centres)
    }

    /// Drops the clicks so far.
    pub fn start_over(&mut self) {
        self.anchors.clear();
    }

    /// Drops the clicks so far, and all that the pointer has touched.
    pub fn reset(&mut self) {
        *self = Self {
            targets: self.targets,
            ..Self::default()
        };
    }

    pub fn point_away(&mut self) {
        self.pointed_at = None;
    }

    pub fn point_at(&mut self, gauge: Gauge, probe: &Probe) {
        if !gauge.snaps() {
            return;
        }
        let point_reach = match (gauge, self.anchors.first()) {
            // Most angles are between edges, so it takes a closer aim to start one at a point.
            (Gauge::Angle, None) => snap::REACH / 3.0,
            // An angle from an edge or a face can only end on another.
            (Gauge::Angle, Some(first)) if !first.is_point() => 0.0,
            _ => snap::REACH,
        };
        self.pointed_at = self.snapper.anchor(probe, self.targets, point_reach);
    }

    /// What a click would finish now.
    pub fn preview(&self, gauge: Gauge) -> Option<Measurement> {
        self.finished_by(gauge, self.pointed_at.as_ref()?).ok()?
    }

    /// What the next click should be on.
    pub fn prompt(&self, gauge: Gauge) -> &'static str {
        match (gauge, self.anchors.as_slice()) {
            (Gauge::Distance, []) => "Click a point, an edge or a face",
            (Gauge::Distance, _) => "Click the point, edge or face to measure to",
            (Gauge::Angle, []) => "Click two edges or faces, or three points",
            (Gauge::Angle, [first]) if first.is_point() => "Click the angle's corner",
            (Gauge::Angle, [_]) => "Click the second edge or face",
            (Gauge::Angle, _) => "Click the third point",
            (Gauge::Diameter, _) => "Click a bore, a shaft or a round edge",
            (Gauge::Thickness, _) => "Click a wall, or its cut face",
            (Gauge::Size, _) => "Click a part",
        }
    }

    /// Takes a click, and returns the measurement if that finishes one. A click on nothing is ignored.
    pub fn click(&mut self, gauge: Gauge, probe: &Probe) -> Result<Option<Measurement>, Refusal> {
        if !gauge.snaps() {
            return from_one_click(gauge, probe);
        }
        self.point_at(gauge, probe);
        let Some(anchor) = self.pointed_at else {
            return Ok(None);
        };
        let mut finished = self.finished_by(gauge, &anchor)?;
        self.part = probe
            .part()
            .filter(|&part| self.anchors.is_empty() || self.part == Some(part));
        match &mut finished {
            Some(measurement) => {
                measurement.pin.object = self.part;
                self.anchors.clear();
            }
            None => self.anchors.push(anchor),
        }
        Ok(finished)
    }

    fn finished_by(&self, gauge: Gauge, last: &Anchor) -> Result<Option<Measurement>, Refusal> {
        if self.anchors.iter().any(|old| old.position == last.position) {
            return Err("That point is already taken: click another");
        }
        let (angle, subject) = match (gauge, self.anchors.as_slice()) {
            (Gauge::Distance, [first]) => return Ok(Some(figures::distance(first, last))),
            (Gauge::Angle, [first]) if !first.is_point() => (
                Angle::between(first, last),
                format!("{} to {}", first.name(), last.name()),
            ),
            (Gauge::Angle, [first, corner]) => (
                Angle::at(corner.position, [first.position, last.position]),
                "three points".into(),
            ),
            _ => return Ok(None),
        };
        let angle = angle.ok_or("An angle needs a straight edge or a flat face here")?;
        Ok(Some(figures::angle(angle, subject)))
    }
}

fn from_one_click(gauge: Gauge, probe: &Probe) -> Result<Option<Measurement>, Refusal> {
    let no_geometry = "A flock's shapes are known only to the GPU, so only points can be measured";
    let caster = probe.caster.ok_or(no_geometry)?;
    let Some(hit) = &probe.hit else {
        // A rim can be clicked from inside its hole.
        let figure = rim(probe).filter(|_| gauge == Gauge::Diameter);
        return Ok(figure.map(|mut figure| {
            figure.subject = "round edge".into();
            figure.pin.object = probe.part();
            figure
        }));
    };
    let mut figure = match gauge {
        Gauge::Diameter => caster
            .bore(hit)
            .map(|circle| figures::diameter(circle, hit.position))
            .or_else(|| rim(probe))
            .ok_or("Nothing round is there: click a bore, a shaft or a round edge")?,
        Gauge::Thickness => {
            let sides = caster.wall(hit);
            figures::thickness(sides.ok_or("The part has no other side there")?)
        }
        _ => {
            let size = measure::size(caster.scene(), hit.id).filter(|size| size.area > 0.0);
            figures::size(size.ok_or("Points and lines have no area")?, hit.position)
        }
    };
    let label = caster.scene().label(hit.id);
    figure.subject = label.map_or(format!("Object {}", hit.id), printable);
    figure.pin.object = Some(hit.id);
    Ok(Some(figure))
}

fn rim(probe: &Probe) -> Option<Measurement> {
    match probe.edge()? {
        (point, Some(Curve::Round(circle))) => Some(figures::diameter(circle, point)),
        _ => None,
    }
}
