//! What the columns of an XYZ or PTS file mean: by their names if it has a header, and else by their values.

use glam::DVec3;

use super::cloud::{Batch, Layout};
use crate::formats::geometry::is_usable;
use crate::scene::Width;

type Triple = [usize; 3];

const POSITION_NAMES: &[[&str; 3]] = &[
    ["x", "y", "z"],
    ["easting", "northing", "elevation"],
    ["easting", "northing", "height"],
    ["e", "n", "z"],
    ["e", "n", "h"],
];
const COLOR_NAMES: &[[&str; 3]] = &[
    ["r", "g", "b"],
    ["red", "green", "blue"],
    ["rf", "gf", "bf"],
];
const NORMAL_NAMES: &[[&str; 3]] = &[["nx", "ny", "nz"], ["normal_x", "normal_y", "normal_z"]];

pub(super) struct Columns {
    /// For each column, whether it holds text, which is skipped.
    pub is_text: Vec<bool>,
    pub layout: Layout,
    position: Triple,
    /// With what to multiply them by for whole numbers.
    color: Option<(Triple, f64)>,
    normal: Option<Triple>,
    others: Vec<usize>,
}

impl Columns {
    /// Where the position is in a row of `count` fields.
    pub fn position_for(names: &[String], count: usize) -> Triple {
        named_position(names, count).unwrap_or([0, 1, 2])
    }

    /// `sample` holds the first rows, of three or more values each.
    pub fn of(names: &[String], sample: &[Vec<f64>], is_text: Vec<bool>) -> Self {
        let count = is_text.len();
        let has_header = named_position(names, count).is_some();
        let are_numbers = |columns: &Triple| columns.iter().all(|&column| !is_text[column]);
        let (color, normal) = match has_header {
            true => (
                named(names, COLOR_NAMES).filter(are_numbers),
                named(names, NORMAL_NAMES).filter(are_numbers),
            ),
            false => guess(
                sample,
                is_text.iter().take_while(|&&is_text| !is_text).count(),
            ),
        };
        let position = Self::position_for(names, count);

        let taken: Vec<_> = [Some(position), color, normal]
            .into_iter()
            .flatten()
            .flatten()
            .collect();
        let others: Vec<_> = (0..count)
            .filter(|column| !taken.contains(column) && !is_text[*column])
            .collect();
        let mut layout = Layout {
            has_colors: color.is_some(),
            has_normals: normal.is_some(),
            ..Layout::default()
        };
        for &column in &others {
            let name = match (has_header, &others[..]) {
                (true, _) => names[column].clone(),
                (false, [_]) => "intensity".into(),
                (false, _) => format!("column {}", column + 1),
            };
            layout.add(name, Width::Double);
        }
        let scale = |columns| {
            if values(sample, columns).all(|color| color.max_element() <= 1.0)
                && !are_whole(sample, columns)
            {
                65535.0
            } else {
                1.0
            }
        };
        Self {
            is_text,
            layout,
            position,
            color: color.map(|columns| (columns, scale(columns))),
            normal,
            others,
        }
    }

    /// Returns whether the point is finite.
    pub fn push(&self, row: &[f64], batch: &mut Batch) -> bool {
        let position = three(row, self.position);
        batch.positions.push(position);
        batch
            .normals
            .extend(self.normal.map(|columns| three(row, columns).as_vec3()));
        if let Some((columns, scale)) = self.color {
            let color = (three(row, columns) * scale).round();
            batch
                .colors
                .push(color.extend(0.0).to_array().map(|channel| channel as u16));
        }
        batch.push_values(&self.layout, self.others.iter().map(|&column| row[column]));
        is_usable(position)
    }
}

fn named(names: &[String], choices: &[[&str; 3]]) -> Option<Triple> {
    let find = |name: &str| names.iter().position(|own| own.eq_ignore_ascii_case(name));
    choices
        .iter()
        .find_map(|&[x, y, z]| Some([find(x)?, find(y)?, find(z)?]))
}

/// Names count only if each column has one.
fn named_position(names: &[String], count: usize) -> Option<Triple> {
    named(names, POSITION_NAMES).filter(|_| names.len() == count)
}

fn three(row: &[f64], columns: Triple) -> DVec3 {
    columns.map(|column| row[column]).into()
}

fn values(sample: &[Vec<f64>], columns: Triple) -> impl Iterator<Item = DVec3> {
    sample
        .iter()
        .map(move |row| three(row, columns))
        .filter(|value| value.is_finite())
}

fn are_whole(sample: &[Vec<f64>], columns: Triple) -> bool {
    values(sample, columns).all(|value| value == value.round())
}

/// The colour and the normal. Both are three neighbouring columns after the position, among the first `count`.
fn guess(sample: &[Vec<f64>], count: usize) -> (Option<Triple>, Option<Triple>) {
    let triples = || (3..count.saturating_sub(2)).map(|first| [first, first + 1, first + 2]);
    let is_normal = |&columns: &Triple| {
        let mut lengths = values(sample, columns)
            .map(DVec3::length)
            .filter(|&length| length != 0.0)
            .peekable();
        lengths.peek().is_some() && lengths.all(|length| (length - 1.0).abs() < 0.02)
    };
    let normal = triples().rev().find(is_normal);
    let is_color = |columns: &Triple| {
        let is_free =
            normal.is_none_or(|normal| columns.iter().all(|column| !normal.contains(column)));
        let most = if are_whole(sample, *columns) {
            255.0
        } else {
            1.0
        };
        is_free
            && values(sample, *columns)
                .all(|color| color.min_element() >= 0.0 && color.max_element() <= most)
    };
    // Of seven columns, PTS puts the intensity before the colour.
    let color = match count - 3 * usize::from(normal.is_some()) {
        7 => triples().rev().find(is_color),
        _ => triples().find(is_color),
    };
    (color, normal)
}
