//! Several views of one scene, on one device.

use std::collections::BTreeMap;

use super::{Engine, Error};
use crate::render::Look;
use crate::scene::{Stamp, View};

/// One of an engine's viewports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ViewportId(pub(super) Stamp);

pub(super) struct Viewport {
    pub id: ViewportId,
    pub view: View,
    pub look: Look,
    #[cfg(feature = "viewer")]
    pub window: Option<std::sync::Arc<dyn crate::gpu::Window>>,
}

impl Viewport {
    pub fn new(view: View, look: Look) -> Self {
        Self {
            id: ViewportId(Stamp::fresh()),
            view,
            look,
            #[cfg(feature = "viewer")]
            window: None,
        }
    }
}

/// The viewports that are not the current one.
pub(super) type OtherViewports = BTreeMap<ViewportId, Viewport>;

fn unknown_viewport() -> Error {
    Error::Unsupported("the viewport is of another engine, or was removed".into())
}

impl Engine {
    /// Adds a viewport, with the current look. Each has its own view, look, images and window. All share the scene,
    /// its copy on the GPU, the selection and the hover.
    ///
    /// ```
    /// use vkpick::scene::{Camera, View};
    /// use vkpick::{Engine, Query};
    /// # use vkpick::{glam::Vec3, scene::{Object, Primitive, Scene}};
    /// # let mut scene = Scene::new();
    /// # let mesh = scene.add_mesh(Primitive::triangles(vec![Vec3::NEG_X, Vec3::X, Vec3::Y], vec![0, 1, 2]))?;
    /// # scene.add(Object::new(mesh))?;
    /// let mut engine = Engine::new(scene);
    /// let main = engine.viewport();
    /// let front = engine.add_viewport(View::new(Camera::look_at([0.0, 0.3, 4.0], [0.0, 0.3, 0.0]), [64, 64])?);
    ///
    /// engine.set_viewport(front)?;
    /// assert!(engine.pick(&Query::pixel((32, 32)))?.hit().is_some());
    /// engine.set_viewport(main)?;
    /// assert_eq!(engine.view().size(), [1280, 720]);
    /// # Ok::<(), vkpick::Error>(())
    /// ```
    pub fn add_viewport(&mut self, view: View) -> ViewportId {
        let viewport = Viewport::new(view, self.viewport.look);
        let id = viewport.id;
        self.other_viewports.insert(id, viewport);
        id
    }

    /// The current viewport, which every call that has to do with the camera, the picture or a pixel acts on.
    pub fn viewport(&self) -> ViewportId {
        self.viewport.id
    }

    /// Makes a viewport the current one. That costs nothing, and disturbs no query that is under way.
    pub fn set_viewport(&mut self, id: ViewportId) -> Result<(), Error> {
        if id == self.viewport.id {
            return Ok(());
        }
        let new = self
            .other_viewports
            .remove(&id)
            .ok_or_else(unknown_viewport)?;
        let old = std::mem::replace(&mut self.viewport, new);
        if let Some(renderer) = &mut self.renderer {
            renderer.switch_viewport(old.id.0, id.0);
        }
        self.other_viewports.insert(old.id, old);
        Ok(())
    }

    /// Frees a viewport's images, and lets go of its window. The current one cannot be removed.
    pub fn remove_viewport(&mut self, id: ViewportId) -> Result<(), Error> {
        if id == self.viewport.id {
            let reason = "the current viewport cannot be removed: make another one current first";
            return Err(Error::Unsupported(reason.into()));
        }
        self.other_viewports
            .remove(&id)
            .ok_or_else(unknown_viewport)?;
        if let Some(renderer) = &mut self.renderer {
            renderer.remove_viewport(id.0);
        }
        Ok(())
    }
}
