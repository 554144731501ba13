//! The window's size, and the picture's place in it.

use vkpick::Pixel;
use vkpick::scene::MAX_IMAGE_SIDE;
use winit::dpi::{LogicalSize, PhysicalSize, Size};
use winit::window::Window;

use super::launch::Launch;

/// In logical pixels.
const USUAL_WINDOW: [u32; 2] = [1280, 720];
/// The least that a window shrinks to for a scene file's picture. It still has all its panels.
const SMALLEST_WINDOW: [u32; 2] = [900, 400];

/// What the panels take of the window, in physical pixels.
#[derive(Clone, Copy, Default)]
pub struct Margins {
    /// Left and top.
    pub near: [u32; 2],
    /// Right and bottom.
    pub far: [u32; 2],
}

impl Margins {
    /// Shrinks them so that the picture starts inside a window.
    pub fn within(self, window: [u32; 2]) -> Self {
        Self {
            near: [0, 1].map(|axis| self.near[axis].min(window[axis] - 1)),
            ..self
        }
    }

    /// At least a pixel.
    pub fn picture_size(self, window: [u32; 2]) -> [u32; 2] {
        [0, 1].map(|axis| {
            window[axis]
                .saturating_sub(self.near[axis] + self.far[axis])
                .clamp(1, MAX_IMAGE_SIDE)
        })
    }

    /// From the window's pixels to the picture's.
    pub fn in_scene(self, at: Pixel) -> Pixel {
        let [left, top] = self.near;
        Pixel::new(
            at.x.saturating_sub_unsigned(left),
            at.y.saturating_sub_unsigned(top),
        )
    }
}

pub enum Sizing {
    Usual,
    /// The whole window, in physical pixels.
    Window([u32; 2]),
    /// A scene file's picture, around which the panels go.
    Picture([u32; 2]),
}

impl Sizing {
    pub fn of(launch: &Launch) -> Self {
        match (launch.window_size, launch.review.view.shot.size) {
            (Some(size), _) => Self::Window(size),
            (None, Some(size)) if launch.has_ui => Self::Picture(size),
            (None, Some(size)) => Self::Window(size),
            (None, None) => Self::Usual,
        }
    }

    pub fn first_size(&self) -> Size {
        match *self {
            Self::Window(size) => PhysicalSize::<u32>::from(size).into(),
            Self::Usual | Self::Picture(_) => LogicalSize::<u32>::from(USUAL_WINDOW).into(),
        }
    }

    /// Once, when the panels have been laid out around the first scene: makes room for the picture, as far as the
    /// screen has it.
    pub fn fit(&mut self, window: &Window, margins: Margins) {
        let Self::Picture(picture) = std::mem::replace(self, Self::Usual) else {
            return;
        };
        let least: [u32; 2] = LogicalSize::<u32>::from(SMALLEST_WINDOW)
            .to_physical::<u32>(window.scale_factor())
            .into();
        let screen = window
            .current_monitor()
            .map(|monitor| monitor.size().into());
        let most: [u32; 2] = screen
            .filter(|screen: &[u32; 2]| !screen.contains(&0))
            .unwrap_or([MAX_IMAGE_SIDE; 2]);
        let side = |axis: usize| {
            (picture[axis] + margins.near[axis] + margins.far[axis])
                .max(least[axis])
                .min(most[axis])
        };
        // Some window systems resize at once, and send no event.
        if window
            .request_inner_size(PhysicalSize::new(side(0), side(1)))
            .is_some()
        {
            window.request_redraw();
        }
    }
}
