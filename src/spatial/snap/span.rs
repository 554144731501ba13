//! A part of a segment, as shares of its length.

/// What is left beside a hidden part starts this far from it, so that it is not found hidden again.
const CLEARANCE: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Span {
    pub from: f64,
    pub to: f64,
}

impl Span {
    pub const WHOLE: Self = Self { from: 0.0, to: 1.0 };

    pub fn is_empty(self) -> bool {
        self.from > self.to
    }

    /// The part where a linear function is not negative, given its values at the segment's two ends.
    #[inline]
    pub fn where_positive(self, [start, end]: [f64; 2]) -> Self {
        let crossing = || start / (start - end);
        match (start < 0.0, end < 0.0) {
            (false, false) => self,
            (true, false) => Self {
                from: self.from.max(crossing()),
                ..self
            },
            (false, true) => Self {
                to: self.to.min(crossing()),
                ..self
            },
            (true, true) => Self { from: 1.0, to: 0.0 },
        }
    }

    pub fn contains(self, share: f64) -> bool {
        (self.from..=self.to).contains(&share)
    }

    /// What is left before a part that overlaps it, and after.
    pub fn without(self, part: Self) -> [Option<Self>; 2] {
        let before = Self {
            to: part.from - CLEARANCE,
            ..self
        };
        let after = Self {
            from: part.to + CLEARANCE,
            ..self
        };
        [before, after].map(|rest| (!rest.is_empty()).then_some(rest))
    }
}
