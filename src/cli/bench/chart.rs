//! Draws a sweep: frame time and pick time against the size of the crowd, on logarithmic axes.

use anyhow::Result;
use plotters::prelude::*;

use super::figures::Figures;

const FONT: &str = "sans-serif";

/// An SVG document. There must be at least one point.
pub(super) fn draw(points: &[(u32, Figures)], [width, height]: [u32; 2]) -> Result<String> {
    let series = |milliseconds: fn(&Figures) -> Option<f64>| -> Vec<_> {
        points
            .iter()
            .filter_map(|(count, figures)| Some((f64::from(*count), milliseconds(figures)?)))
            .collect()
    };
    let lines = [
        (
            "frame",
            RGBColor(213, 94, 0),
            series(|figures| figures.frame_ms.map(|spread| spread.median)),
        ),
        ("pick", RGBColor(0, 114, 178), series(Figures::pick_ms)),
    ];
    let all = || lines.iter().flat_map(|(_, _, line)| line);
    let (counts, times) = (
        decades(all().map(|point| point.0)),
        decades(all().map(|point| point.1)),
    );
    let title = format!(
        "{} at {width}x{height} on {}",
        points[0].1.method, points[0].1.device
    );

    let mut svg = String::new();
    {
        let canvas = SVGBackend::with_string(&mut svg, (800, 480)).into_drawing_area();
        canvas.fill(&WHITE)?;
        let mut layout = ChartBuilder::on(&canvas);
        layout
            .caption(title, (FONT, 20))
            .margin(16)
            .margin_right(40)
            .x_label_area_size(48)
            .y_label_area_size(72);
        let mut chart = layout.build_cartesian_2d(counts.log_scale(), times.log_scale())?;
        let plain = |value: &f64| ((value * 1e9).round() / 1e9).to_string();
        let mut axes = chart.configure_mesh();
        axes.x_desc("instances")
            .y_desc("median time, ms")
            .label_style((FONT, 16))
            .light_line_style(TRANSPARENT);
        axes.x_label_formatter(&plain)
            .y_label_formatter(&plain)
            .draw()?;
        for (name, color, line) in lines.into_iter().filter(|(_, _, line)| !line.is_empty()) {
            let style = color.filled().stroke_width(2);
            let drawn = chart.draw_series(LineSeries::new(line, style).point_size(3))?;
            drawn
                .label(name)
                .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
        }
        let mut legend = chart.configure_series_labels();
        legend
            .position(SeriesLabelPosition::UpperLeft)
            .background_style(WHITE)
            .label_font((FONT, 18))
            .draw()?;
        canvas.present()?;
    }
    Ok(svg)
}

/// The narrowest range between two powers of ten that holds the values.
fn decades(values: impl Iterator<Item = f64> + Clone) -> std::ops::Range<f64> {
    let powers = values.map(|value| value.max(1e-6).log10());
    let low = powers.clone().fold(f64::INFINITY, f64::min).floor();
    10_f64.powf(low)..10_f64.powf(powers.fold(low + 1.0, f64::max).ceil())
}
