//! The options that change the picture, but no pick or mask.

use anyhow::Result;
use glam::DVec3;
use serde::{Deserialize, Serialize};

use super::light::{Environments, Light};
use super::shot::Shot;
use super::{as_text, values};
use vkpick::scene::Scene;
use vkpick::{ColorBy, Engine, Look, MAX_SAMPLES};

#[derive(Clone, Debug, Default, PartialEq, clap::Args, Deserialize, Serialize)]
#[serde(default, rename_all = "kebab-case")]
#[command(next_help_heading = "Look")]
pub struct Style {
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
    pub grid: bool,
    /// Draw lines where objects meet and where surfaces crease
    #[arg(long)]
    pub edges: bool,
    /// Show the contours of what is hidden
    #[arg(long)]
    x_ray: bool,
    /// Colour by object, material, height, or a property's name
    #[arg(long, value_name = "WHAT")]
    #[serde(with = "as_text")]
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
    #[serde(with = "as_text")]
    selection_color: Option<[u8; 3]>,
    /// The colour of what is hovered
    #[arg(long, value_name = "COLOR", value_parser = values::color)]
    #[serde(with = "as_text")]
    hover_color: Option<[u8; 3]>,
    /// The world's up axis, where the camera's is another. Only a scene file has it.
    #[arg(skip)]
    pub sky: Option<DVec3>,
    #[command(flatten)]
    #[serde(skip)]
    pub light: Light,
}

impl Style {
    /// The options that give this look, but for its samples and its up axis.
    pub fn of(look: &Look, environment: Option<&str>, color_by: Option<&ColorBy>) -> Self {
        let usual = Look::default();
        Self {
            debug_view: look.debug_view,
            wireframe: look.wireframe,
            ssao: look.ssao,
            grid: look.grid,
            edges: look.edges,
            x_ray: look.x_ray,
            color_by: color_by.cloned(),
            no_eye_dome: !look.eye_dome,
            samples: None,
            ghosting: look.ghosting,
            outline_only: look.outline_only,
            selection_color: Some(look.selection_color).filter(|&own| own != usual.selection_color),
            hover_color: Some(look.hover_color).filter(|&own| own != usual.hover_color),
            sky: None,
            light: Light::of(look, environment),
        }
    }

    /// This style, with what it leaves off or open taken from `base`.
    pub fn or(self, base: &Self) -> Self {
        Self {
            debug_view: self.debug_view || base.debug_view,
            wireframe: self.wireframe || base.wireframe,
            ssao: self.ssao || base.ssao,
            grid: self.grid || base.grid,
            edges: self.edges || base.edges,
            x_ray: self.x_ray || base.x_ray,
            color_by: self.color_by.or_else(|| base.color_by.clone()),
            no_eye_dome: self.no_eye_dome || base.no_eye_dome,
            samples: self.samples.or(base.samples),
            ghosting: self.ghosting || base.ghosting,
            outline_only: self.outline_only || base.outline_only,
            selection_color: self.selection_color.or(base.selection_color),
            hover_color: self.hover_color.or(base.hover_color),
            sky: self.sky.or(base.sky),
            light: self.light.or(&base.light),
        }
    }

    /// Its lighting has no environment yet.
    pub fn look(&self, shot: &Shot, scene: &Scene) -> Look {
        let mut look = Look::default();
        look.debug_view = self.debug_view;
        look.wireframe = self.wireframe;
        look.ssao = self.ssao;
        look.grid = self.grid;
        look.up = self.sky.unwrap_or(shot.up(scene)).normalize_or(DVec3::Y);
        look.background = self.light.background();
        look.lighting = self.light.lighting(None);
        look.edges = self.edges;
        look.x_ray = self.x_ray;
        look.eye_dome = !self.no_eye_dome;
        look.samples = self.samples.unwrap_or(look.samples);
        look.ghosting = self.ghosting;
        look.outline_only = self.outline_only;
        look.selection_color = self.selection_color.unwrap_or(look.selection_color);
        look.hover_color = self.hover_color.unwrap_or(look.hover_color);
        look
    }

    /// Gives an engine the whole look. Returns the environments that it then has.
    pub fn apply(&self, shot: &Shot, engine: &mut Engine) -> Result<Environments> {
        let mut environments = Environments::default();
        let lighting = environments.lighting(engine, &self.light)?;
        *engine.look_mut() = self.look(shot, engine.scene());
        engine.look_mut().lighting = lighting;
        engine.set_color_by(self.color_by.as_ref())?;
        Ok(environments)
    }
}
