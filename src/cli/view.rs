//! `vkpick [SCENE]`: opens the viewer.

use std::path::Path;

use anyhow::Result;

use super::setup::Setup;
use super::style::Style;
use super::{light, values};
use crate::demo::Demo;
use crate::scene::Scene;
use crate::viewer::{self, ViewerOptions};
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
    style: Style,
    #[command(flatten)]
    setup: Setup,
}

impl View {
    /// A scene that is `given` stands in for the gallery.
    pub fn run(self, given: Option<Scene>) -> Result<()> {
        let Self {
            no_ui,
            print_events,
            watch,
            method,
            radius,
            style,
            setup,
        } = self;
        setup.check()?;
        style.check()?;
        setup.check_query(&Query {
            method,
            radius,
            ..Query::pixel((0, 0))
        })?;
        let (source, shot) = (&setup.source, setup.shot.clone());
        // The viewer shows an error without its causes, so they are joined to it.
        let flattened = |error: anyhow::Error| super::exit::sentence(&error).into();
        let scene_args = if given.is_some() {
            Vec::new()
        } else {
            source.arguments()
        };
        let scene = match given {
            None if source.demo().is_some() => Some(source.load(source.loader())?),
            given => given,
        };
        let mut look = style.look(&shot, &Scene::new());
        // Without the panels, a still scene gives identical frames.
        look.samples = style
            .samples
            .unwrap_or(if no_ui { 1 } else { RESTING_SAMPLES });
        let named =
            |name: &Path| anyhow::Ok((name.display().to_string(), light::environment(name)?));
        let environment = style.light.environment_name().map(named).transpose()?;
        Ok(viewer::run(ViewerOptions {
            scene,
            files: source.files.clone(),
            loader: source.loader(),
            plain_loader: super::source::plain_loader(),
            scene_args,
            size: shot.size(),
            is_size_chosen: shot.has_size(),
            engine: setup.options(),
            look,
            environment,
            color_by: style.color_by,
            up: shot.given_up(),
            show_proxies: source.demo() == Some(Demo::Teapots) && !no_ui,
            play: shot.time.is_none() && (!no_ui || source.is_crowd()),
            camera: Box::new(move |scene, size| shot.camera(scene, size).map_err(flattened)),
            prepare: Box::new(move |scene| setup.prepare(scene).map_err(flattened)),
            method,
            radius,
            no_ui,
            print_events,
            watch,
        })?)
    }
}
