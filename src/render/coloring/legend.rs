//! What the colours of a picture mean.

use super::palette;

const MOST_ENTRIES: usize = 1000;
const RAMP_STOPS: usize = 5;

/// What the colours mean, when the picture is [coloured by](crate::Engine::set_color_by) something.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Legend {
    /// Labels with their sRGB colours, before shading. Colours come round again after 255 classes.
    pub entries: Vec<(String, [u8; 3])>,
    /// Whether the entries are rising numbers, between which the colours run evenly. What lies beyond them has the
    /// nearest one's colour.
    pub is_ramp: bool,
    /// How many classes are left out, since only the first 1,000 are listed.
    pub omitted: usize,
    /// The colour of what has no value, if there is any such.
    pub missing: Option<[u8; 3]>,
}

impl Legend {
    /// Takes each class's number, and makes its label only if it is listed.
    pub(super) fn of_classes<T>(
        mut classes: impl Iterator<Item = (usize, T)>,
        label: impl Fn(T) -> String,
    ) -> Self {
        let listed = classes.by_ref().take(MOST_ENTRIES);
        let entries = listed
            .map(|(class, item)| (label(item), palette::class_color(class)))
            .collect();
        Self {
            entries,
            omitted: classes.count(),
            ..Self::default()
        }
    }

    pub(super) fn of_ramp([low, high]: [f64; 2]) -> Self {
        // Three digits of the span tell the stops apart.
        let decimals = (2.0 - (high - low).log10().floor()).clamp(0.0, 17.0) as usize;
        let stop = |number: usize| {
            let share = number as f64 / (RAMP_STOPS - 1) as f64;
            let value = low + (high - low) * share;
            (format!("{value:.decimals$}"), palette::ramp_color(share))
        };
        Self {
            entries: (0..RAMP_STOPS).map(stop).collect(),
            is_ramp: true,
            ..Self::default()
        }
    }
}
