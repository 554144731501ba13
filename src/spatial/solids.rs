//! A ray against the solids that proxies have.

use glam::DVec3;

use super::bvh::Inverse;
use crate::scene::{Bounds, Ray, Section, Solid};

/// A stretch of a line, by its parameter. It is empty when `from` exceeds `to`.
#[derive(Clone, Copy)]
struct Span {
    from: f64,
    to: f64,
}

impl Span {
    const ALL: Self = Self {
        from: f64::NEG_INFINITY,
        to: f64::INFINITY,
    };
    const EMPTY: Self = Self {
        from: f64::INFINITY,
        to: f64::NEG_INFINITY,
    };

    fn and(self, other: Self) -> Self {
        let both = Self {
            from: self.from.max(other.from),
            to: self.to.min(other.to),
        };
        if both.from <= both.to {
            both
        } else {
            Self::EMPTY
        }
    }

    fn hull(self, other: Self) -> Self {
        Self {
            from: self.from.min(other.from),
            to: self.to.max(other.to),
        }
    }

    /// Where `start + t * rate` is from `low` to `high`.
    fn between(start: f64, rate: f64, low: f64, high: f64) -> Self {
        if rate == 0.0 {
            return if (low..=high).contains(&start) {
                Self::ALL
            } else {
                Self::EMPTY
            };
        }
        let (a, b) = ((low - start) / rate, (high - start) / rate);
        Self {
            from: a.min(b),
            to: a.max(b),
        }
    }

    /// Where `start + t * rate` is no longer than `radius`.
    fn within(start: DVec3, rate: DVec3, radius: f64) -> Self {
        let speed_squared = rate.length_squared();
        let closest = if speed_squared > 0.0 {
            -start.dot(rate) / speed_squared
        } else {
            0.0
        };
        // Measured at the closest point, since the usual discriminant cancels for a small sphere far away.
        let room = radius * radius - (start + rate * closest).length_squared();
        if room < 0.0 {
            return Self::EMPTY;
        }
        let half = if speed_squared > 0.0 {
            (room / speed_squared).sqrt()
        } else {
            f64::INFINITY
        };
        Self {
            from: closest - half,
            to: closest + half,
        }
    }
}

/// Where a ray enters what the sections leave of a solid. One that starts inside hits where it leaves,
/// so that the large proxy of a floor or a room does not hide all that is in it.
pub(super) fn first_crossing(ray: &Ray, solid: &Solid, sections: &[Section]) -> Option<f64> {
    let whole = match solid {
        Solid::Round { ends, radius } => in_capsule(ray, *ends, *radius),
        Solid::Box { bounds, transform } => match Inverse::of(transform) {
            Some(inverse) => in_box(&inverse.ray(ray), bounds),
            None => {
                let flattened = solid.bounds();
                in_box(ray, &flattened.grown(flattened.size().max_element() * 1e-9))
            }
        },
    };
    let kept = |&Section { normal, distance }: &Section| {
        Span::between(
            normal.dot(ray.origin),
            normal.dot(ray.direction),
            f64::NEG_INFINITY,
            distance,
        )
    };
    let Span { from, to } = sections.iter().map(kept).fold(whole, Span::and);
    (from <= to && to >= 0.0).then_some(if from >= 0.0 { from } else { to })
}

fn in_box(ray: &Ray, bounds: &Bounds) -> Span {
    let slab = |axis: usize| {
        Span::between(
            ray.origin[axis],
            ray.direction[axis],
            bounds.min[axis],
            bounds.max[axis],
        )
    };
    (0..3).map(slab).fold(Span::ALL, Span::and)
}

fn in_capsule(ray: &Ray, [from, to]: [DVec3; 2], radius: f64) -> Span {
    let ball = |centre: DVec3| Span::within(ray.origin - centre, ray.direction, radius);
    let (Some(axis), start) = ((to - from).try_normalize(), ray.origin - from) else {
        return ball(from);
    };
    let tube = Span::within(
        start.reject_from_normalized(axis),
        ray.direction.reject_from_normalized(axis),
        radius,
    );
    let middle = Span::between(
        start.dot(axis),
        ray.direction.dot(axis),
        0.0,
        (to - from).dot(axis),
    );
    tube.and(middle).hull(ball(from)).hull(ball(to))
}
