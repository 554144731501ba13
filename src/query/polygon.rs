//! The pixels inside a polygon.

use std::ops::Range;

use super::Rect;

/// Calls `fill` with each run of pixels whose centres are inside, by the even-odd rule. Pixel centres are at whole
/// numbers. A run counts the pixels of `bounds` row by row.
pub(crate) fn fill_polygon(points: &[[f64; 2]], bounds: Rect, mut fill: impl FnMut(Range<usize>)) {
    let width = bounds.width() as usize;
    let column = |x: f64| ((x.ceil() - f64::from(bounds.min().x)) as usize).min(width);
    let mut crossings = Vec::new();
    for (row, y) in (bounds.min().y..=bounds.max().y).map(f64::from).enumerate() {
        let edges = points.iter().zip(points.iter().cycle().skip(1));
        let crossing = edges.filter(|(a, b)| (a[1] > y) != (b[1] > y));
        crossings.clear();
        crossings.extend(
            crossing.map(|(a, b)| column(a[0] + (y - a[1]) * (b[0] - a[0]) / (b[1] - a[1]))),
        );
        crossings.sort_unstable();
        for pair in crossings.chunks_exact(2) {
            fill(row * width + pair[0]..row * width + pair[1]);
        }
    }
}
