//! `vkpick [SCENE]`: opens the viewer.

use anyhow::Result;

use super::exit::usage;
use super::setup::Setup;
use crate::demo::Demo;
use crate::inspector::{self, Launch};
use crate::options::style::Style;
use crate::options::values;
use crate::scene::Scene;
use crate::{Method, Query};

const RESTING_SAMPLES: u32 = 16;

#[derive(clap::Args)]
pub(super) struct View {
    /// Show only the scene, without panels
    #[arg(long)]
    no_ui: bool,
    /// Print a line of JSON when the window is ready, and for each selection
    #[arg(long)]
    print_events: bool,
    /// Load the files again when they change, keeping the camera
    #[arg(long, requires = "files")]
    watch: bool,
    /// How clicks pick, at first
    #[arg(long, value_name = "M", value_parser = values::method(), default_value_t)]
    method: Method,
    /// Let a click find the closest object within this many pixels
    #[arg(long, value_name = "PX", value_parser = values::number, allow_negative_numbers = true)]
    radius: Option<f64>,
    #[command(flatten)]
    pub style: Style,
    #[command(flatten)]
    pub setup: Setup,
}

impl View {
    /// A scene that is `given` stands in for the gallery.
    pub fn run(self, given: Option<Scene>) -> Result<()> {
        let Self {
            no_ui,
            method,
            radius,
            mut style,
            setup,
            ..
        } = self;
        setup.check()?;
        style.light.check().map_err(usage)?;
        setup.check_query(&Query {
            method,
            radius,
            ..Query::pixel((0, 0))
        })?;
        let mut review = setup.review();
        // The demos bring their own ground, and colours that tell their objects apart.
        if !no_ui && !review.models.is_empty() && review.look.is_none() {
            (style.grid, style.edges) = (true, true);
        }
        // Without the panels, a still scene gives identical frames.
        let samples = style
            .samples
            .unwrap_or(if no_ui { 1 } else { RESTING_SAMPLES });
        review.set_style(style);
        Ok(inspector::run(Launch {
            review,
            given,
            window_size: setup.shot.size.filter(|_| !setup.has_size_from_file),
            engine: setup.options(),
            samples,
            method,
            radius,
            has_ui: !no_ui,
            print_events: self.print_events,
            watch: self.watch,
            show_proxies: setup.source.demo() == Some(Demo::Teapots) && !no_ui,
            autoplay: setup.shot.time.is_none() && (!no_ui || setup.source.is_crowd()),
            path: setup.scene_file.map(|(path, _)| path),
        })?)
    }
}
