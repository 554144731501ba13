//! Options of the picture.

use glam::DVec3;

use crate::scene::Stamp;

/// How many samples a pixel can have.
pub const MAX_SAMPLES: u32 = 256;

/// What the picture shows where there is nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Background {
    /// Shades of grey.
    #[default]
    Gradient,
    /// One sRGB colour.
    Color([u8; 3]),
    /// Nothing. Smoothed edges and glass get their own colour and an alpha, so they fit on any image.
    Transparent,
    /// The environment that lights the scene.
    Environment,
}

/// An environment that an engine [holds](crate::Engine::add_environment).
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EnvironmentId(pub(crate) Stamp);

/// What lights the scene: an environment, and one key light from far away. Neither casts shadows.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Lighting {
    /// By default, a studio that follows the camera.
    pub environment: Option<EnvironmentId>,
    /// Turns the environment counter-clockwise about the look's `up`, in degrees. The studio does not turn.
    pub environment_turn: f32,
    /// Multiplies the environment's light.
    pub environment_strength: f32,
    /// From the scene toward the key light. By default it is above the camera's left shoulder.
    pub key_direction: Option<DVec3>,
    /// The key light's colour; sRGB.
    pub key_color: [u8; 3],
    /// At 1, a white surface that faces the key light shows about white from that alone.
    pub key_strength: f32,
    /// In stops: each doubles all light. Unlit materials and plain backgrounds stay as they are.
    pub exposure: f32,
}

impl Default for Lighting {
    fn default() -> Self {
        Self {
            environment: None,
            environment_turn: 0.0,
            environment_strength: 1.0,
            key_direction: None,
            key_color: [255, 250, 240],
            key_strength: 0.8,
            exposure: 0.0,
        }
    }
}

impl Lighting {
    /// Why it cannot be drawn, if it cannot.
    pub fn fault(&self) -> Option<&'static str> {
        let strengths = [self.environment_strength, self.key_strength];
        if !strengths
            .iter()
            .all(|strength| (0.0..=1e6).contains(strength))
        {
            return Some("a light's strength must be from 0 to a million");
        }
        if !(-30.0..=30.0).contains(&self.exposure) {
            return Some("the exposure must be from -30 to 30 stops");
        }
        if self
            .key_direction
            .is_some_and(|toward| toward.try_normalize().is_none())
        {
            return Some("the key light's direction must be finite, and not zero");
        }
        (!self.environment_turn.is_finite()).then_some("the environment's turn must be finite")
    }
}

/// What can differ between views that are drawn together.
#[derive(Clone, Copy)]
pub(crate) struct Surroundings {
    pub lighting: Lighting,
    pub background: Background,
}

/// How the picture looks. None of it changes a pick or a mask.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Look {
    /// Shows the pick pass's R32 ID attachment instead, one flat colour for each ID.
    pub debug_view: bool,
    /// Shows that attachment as an inset at the bottom right.
    pub id_inset: bool,
    /// Draws the triangles' edges on top.
    pub wireframe: bool,
    /// Darkens creases by screen-space ambient occlusion.
    pub ssao: bool,
    /// Draws a grid on the ground below the scene.
    pub grid: bool,
    /// Where the sky is, for the light and the grid.
    pub up: DVec3,
    /// What is behind the scene.
    pub background: Background,
    /// What lights it.
    pub lighting: Lighting,
    /// Draws lines where objects meet, and where a surface creases or steps.
    pub edges: bool,
    /// Shows the contours of all that is hidden. That costs as much as drawing it.
    pub x_ray: bool,
    /// Darkens points that lie behind their neighbours, which shows a cloud's shape. It is on by default.
    pub eye_dome: bool,
    /// How many samples each pixel averages, from 1 to [`MAX_SAMPLES`]. Each costs a frame. A window adds one each
    /// time that it presents the same view; see `Engine::is_refining`.
    pub samples: u32,
    /// While any object is selected, fades all the others, and shows the selected ones through them.
    pub ghosting: bool,
    /// Highlights objects without tinting them.
    pub outline_only: bool,
    /// The colour of what is selected; sRGB.
    pub selection_color: [u8; 3],
    /// The colour of what is hovered; sRGB.
    pub hover_color: [u8; 3],
}

impl Default for Look {
    fn default() -> Self {
        Self {
            debug_view: false,
            id_inset: false,
            wireframe: false,
            ssao: false,
            grid: false,
            up: DVec3::Y,
            background: Background::Gradient,
            lighting: Lighting::default(),
            edges: false,
            x_ray: false,
            eye_dome: true,
            samples: 1,
            ghosting: false,
            outline_only: false,
            selection_color: [255, 153, 26],
            hover_color: [110, 200, 255],
        }
    }
}

impl Look {
    /// How many samples the picture has beside each pixel's centre.
    pub(crate) fn further_samples(&self) -> u32 {
        if self.debug_view {
            0
        } else {
            self.samples.saturating_sub(1)
        }
    }

    pub(crate) fn surroundings(&self) -> Surroundings {
        Surroundings {
            lighting: self.lighting,
            background: self.background,
        }
    }

    /// Two unit vectors: up, and a level one from which the grid and the environment are laid out.
    pub(crate) fn axes(&self) -> [DVec3; 2] {
        let up = self.up.normalize_or(DVec3::Y);
        let across = if up.x.abs() > 0.7 { DVec3::Y } else { DVec3::X };
        [up, across.reject_from(up).normalize()]
    }
}
