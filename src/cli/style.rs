//! The options that change the picture, but no pick or mask.

use anyhow::Result;

use super::exit::usage;
use super::light::{Environments, Light};
use super::shot::Shot;
use super::values;
use crate::scene::Scene;
use crate::{ColorBy, Engine, Look, MAX_SAMPLES};

#[derive(Clone, clap::Args)]
#[command(next_help_heading = "Look")]
pub(super) struct Style {
    /// Show the pick pass's ID attachment, a colour for each ID
    #[arg(long)]
    debug_view: bool,
    /// Draw the triangles' edges over the picture
    #[arg(long)]
    wireframe: bool,
    /// Darken creases with screen-space ambient occlusion
    #[arg(long)]
    ssao: bool,
    /// Draw a grid on the ground
    #[arg(long)]
    grid: bool,
    /// Draw lines where objects meet and where surfaces crease
    #[arg(long)]
    edges: bool,
    /// Show the contours of what is hidden
    #[arg(long)]
    x_ray: bool,
    /// Colour by object, material, height, or a property's name
    #[arg(long, value_name = "WHAT")]
    pub color_by: Option<ColorBy>,
    /// Leave out the eye-dome lighting of points
    #[arg(long)]
    no_eye_dome: bool,
    /// How many samples each pixel averages [default: 1; in the viewer with its panels, 16 once the camera rests]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_SAMPLES)))]
    pub samples: Option<u32>,
    /// Fade all that is not selected
    #[arg(long)]
    ghosting: bool,
    /// Highlight objects without tinting them
    #[arg(long)]
    outline_only: bool,
    /// The colour of what is selected, such as ff8000 or 255,128,0
    #[arg(long, value_name = "COLOR", value_parser = values::color)]
    selection_color: Option<[u8; 3]>,
    /// The colour of what is hovered
    #[arg(long, value_name = "COLOR", value_parser = values::color)]
    hover_color: Option<[u8; 3]>,
    #[command(flatten)]
    pub light: Light,
}

impl Style {
    pub fn check(&self) -> Result<()> {
        self.light.check().map_err(usage)
    }

    /// Its lighting has no environment yet.
    pub fn look(&self, shot: &Shot, scene: &Scene) -> Look {
        let usual = Look::default();
        Look {
            debug_view: self.debug_view,
            wireframe: self.wireframe,
            ssao: self.ssao,
            grid: self.grid,
            up: shot.up(scene).normalize(),
            background: self.light.background(),
            lighting: self.light.lighting(None),
            edges: self.edges,
            x_ray: self.x_ray,
            eye_dome: !self.no_eye_dome,
            samples: self.samples.unwrap_or(usual.samples),
            ghosting: self.ghosting,
            outline_only: self.outline_only,
            selection_color: self.selection_color.unwrap_or(usual.selection_color),
            hover_color: self.hover_color.unwrap_or(usual.hover_color),
            ..usual
        }
    }

    /// Gives an engine the whole look. Returns the environments that it then has.
    pub fn apply(&self, shot: &Shot, engine: &mut Engine) -> Result<Environments> {
        let mut environments = Environments::default();
        let lighting = environments.lighting(engine, &self.light)?;
        *engine.look_mut() = Look {
            lighting,
            ..self.look(shot, engine.scene())
        };
        engine.set_color_by(self.color_by.as_ref())?;
        Ok(environments)
    }
}
