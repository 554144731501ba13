//! Built-in scenes, and crowds of any model.
//!
//! ```
//! use vkpick::demo::{self, Demo};
//!
//! let gallery = demo::build(Demo::Gallery);
//! assert!(gallery.find("Teapot").is_some());
//! assert_eq!(demo::crowd(1000, false)?.object_count(), 1000);
//! # Ok::<(), vkpick::scene::SceneError>(())
//! ```

mod creatures;
mod crowd;
mod gallery;
mod ground;
mod patterns;
mod shapes;
mod surface;
mod teapots;

pub use crowd::{crowd, crowd_of};
pub use teapots::teapots;

use crate::scene::{Camera, NamedCamera, Scene, SceneError};

/// How many creatures [`Demo::Crowd`] has.
pub const CROWD_COUNT: u32 = 50_000;
/// How many teapots [`Demo::Teapots`] has.
const TEAPOT_COUNT: u32 = 16;

/// A built-in scene. Each has its own camera, and is the same on every run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Demo {
    /// Metal, plastic, glass, a cutout and animated creatures, on a stage.
    #[default]
    Gallery,
    /// A ring of 16 teapots, whose bounding volumes overlap.
    Teapots,
    /// 50,000 animated creatures.
    Crowd,
}

impl Demo {
    /// Every demo.
    pub const ALL: &[Self] = &[Self::Gallery, Self::Teapots, Self::Crowd];

    /// The name that the command line uses.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gallery => "gallery",
            Self::Teapots => "teapots",
            Self::Crowd => "crowd",
        }
    }
}

/// A built-in scene at its usual size.
///
/// # Panics
/// If memory runs out.
pub fn build(demo: Demo) -> Scene {
    try_build(demo).expect("the built-in scenes are valid, and fit in memory")
}

/// As [`build`], with an error if memory runs out.
pub fn try_build(demo: Demo) -> Result<Scene, SceneError> {
    match demo {
        Demo::Gallery => gallery::gallery(),
        Demo::Teapots => teapots(TEAPOT_COUNT),
        Demo::Crowd => crowd(CROWD_COUNT, false),
    }
}

fn set_camera(scene: &mut Scene, name: &str, camera: Camera) {
    *scene.cameras_mut() = vec![NamedCamera {
        mount: None,
        name: Some(name.into()),
        camera,
    }];
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_demo_loads_cleanly_and_has_a_camera() {
        for &demo in Demo::ALL {
            let scene = build(demo);
            assert!(
                scene.warnings().is_empty() && scene.cameras().len() == 1,
                "{demo:?}"
            );
        }
    }
}
