//! How a property's values become entries of the palette: each its own class, or along a ramp.

use std::collections::BTreeSet;

use super::Legend;
use super::palette::{NO_VALUE, class_entry, ramp_entry};
use crate::scene::PropertyValue;

/// Whole numbers are classes if there are at most so many, as with a scan's classification.
const MOST_NUMBERED_CLASSES: usize = 32;
/// The ends of a ramp for points are found among about so many.
const SAMPLE_SIZE: usize = 1 << 16;

pub(super) enum Scale {
    /// Sorted.
    Texts(Vec<String>),
    Numbers(Vec<f64>),
    Ramp([f64; 2]),
}

impl Scale {
    /// `points` gives their values each time that it is called, and there are about `point_count`.
    pub fn fitting<'a, I: Iterator<Item = f64>>(
        objects: impl Iterator<Item = &'a PropertyValue> + Clone,
        points: impl Fn() -> I,
        point_count: usize,
    ) -> Self {
        let as_number = |value: &PropertyValue| match value {
            PropertyValue::Number(number) => Some(*number),
            _ => None,
        };
        if point_count == 0 && objects.clone().any(|value| as_number(value).is_none()) {
            let texts: BTreeSet<_> = objects.map(PropertyValue::to_string).collect();
            return Self::Texts(texts.into_iter().collect());
        }
        let objects = objects.filter_map(as_number);
        let points = || points().filter(|value| value.is_finite());
        if let Some(classes) = few_whole_numbers(objects.clone().chain(points())) {
            return Self::Numbers(classes);
        }
        // A scan's few wild values would squeeze all the others into one colour, so a hundredth goes at each end.
        let mut sample: Vec<_> = points().step_by(point_count / SAMPLE_SIZE + 1).collect();
        sample.sort_unstable_by(f64::total_cmp);
        let kept = &sample[sample.len() / 100..sample.len() - sample.len() / 100];
        let values = objects.chain(kept.iter().copied());
        let low = values.clone().fold(f64::MAX, f64::min);
        Self::Ramp(widened([low, values.fold(f64::MIN, f64::max)]))
    }

    pub fn entry(&self, value: &PropertyValue) -> u8 {
        match (self, value) {
            (Self::Texts(texts), value) => texts
                .binary_search(&value.to_string())
                .map_or(NO_VALUE, class_entry),
            (_, PropertyValue::Number(number)) => self.entry_of_number(*number),
            _ => NO_VALUE,
        }
    }

    #[inline]
    pub fn entry_of_number(&self, number: f64) -> u8 {
        match self {
            Self::Numbers(classes) => classes
                .iter()
                .position(|&class| class == number)
                .map_or(NO_VALUE, class_entry),
            Self::Ramp([low, high]) if number.is_finite() => {
                ramp_entry((number - low) / (high - low))
            }
            _ => NO_VALUE,
        }
    }

    pub fn legend(&self) -> Legend {
        match self {
            Self::Texts(texts) => Legend::of_classes(texts.iter().enumerate(), String::clone),
            Self::Numbers(classes) => {
                Legend::of_classes(classes.iter().enumerate(), f64::to_string)
            }
            Self::Ramp(ends) => Legend::of_ramp(*ends),
        }
    }
}

/// A range that is not empty.
pub(super) fn widened([low, high]: [f64; 2]) -> [f64; 2] {
    if low < high {
        return [low, high];
    }
    let middle = if low == high { low } else { 0.0 };
    let reach = (middle.abs() * 1e-6).max(0.5);
    [middle - reach, middle + reach]
}

/// The distinct values, sorted, unless they are many or have fractions.
fn few_whole_numbers(values: impl Iterator<Item = f64>) -> Option<Vec<f64>> {
    let mut found = Vec::new();
    for value in values {
        if found.contains(&value) {
            continue;
        }
        if value.fract() != 0.0 || found.len() == MOST_NUMBERED_CLASSES {
            return None;
        }
        found.push(value);
    }
    found.sort_unstable_by(f64::total_cmp);
    Some(found)
}
