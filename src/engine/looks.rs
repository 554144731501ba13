//! The parts of a look that are too large for [`Look`](crate::Look) itself: environments, and colours by property.

use std::sync::Arc;

use super::{Engine, Error};
use crate::render::{ColorBy, Coloring, EnvironmentId, Legend, Lighting, MAX_SAMPLES};
use crate::scene::{Environment, Stamp};

impl Engine {
    /// Keeps an environment, for any look's [`Lighting`] to name.
    pub fn add_environment(&mut self, environment: Environment) -> EnvironmentId {
        let id = EnvironmentId(Stamp::fresh());
        self.look_assets.environments.insert(id, environment);
        self.look_assets.revision += 1;
        id
    }

    /// Frees an environment. A picture whose look still names it fails.
    pub fn remove_environment(&mut self, id: EnvironmentId) -> Option<Environment> {
        self.look_assets.revision += 1;
        self.look_assets.environments.remove(&id)
    }

    /// Colours the surfaces in every viewport by something else than their materials, or with `None`, by those again.
    ///
    /// It goes by the scene as it is now, so call it again after an edit that adds objects, changes their properties or
    /// replaces their meshes. Another scene starts without it.
    ///
    /// ```
    /// use vkpick::{ColorBy, Engine, demo};
    ///
    /// let mut engine = Engine::new(demo::teapots(4)?);
    /// engine.set_color_by(Some(&ColorBy::Height))?;
    /// assert!(engine.legend().is_some_and(|legend| legend.is_ramp));
    /// # Ok::<(), vkpick::Error>(())
    /// ```
    pub fn set_color_by(&mut self, by: Option<&ColorBy>) -> Result<(), Error> {
        self.notice_new_scene();
        let [up, _] = self.viewport.look.axes();
        let coloring = by
            .map(|by| Coloring::new(&self.scene, by, up))
            .transpose()?;
        self.look_assets.set_coloring(coloring.map(Arc::new));
        Ok(())
    }

    /// What the colours of [`set_color_by`](Self::set_color_by) mean.
    pub fn legend(&self) -> Option<&Legend> {
        let coloring = self.look_assets.coloring.as_ref();
        coloring.map(|coloring| &coloring.legend)
    }

    /// Refuses a look that cannot be drawn.
    pub(super) fn check_look(&self) -> Result<(), Error> {
        let look = &self.viewport.look;
        if !(1..=MAX_SAMPLES).contains(&look.samples) {
            return Err(Error::Unsupported(format!(
                "a pixel has from 1 to {MAX_SAMPLES} samples"
            )));
        }
        self.check_lighting(&look.lighting)
    }

    pub(super) fn check_lighting(&self, lighting: &Lighting) -> Result<(), Error> {
        let is_unknown = |id| !self.look_assets.environments.contains_key(&id);
        let unknown = lighting
            .environment
            .is_some_and(is_unknown)
            .then_some("the environment is another engine's, or was removed");
        let fault = lighting.fault().or(unknown);
        fault.map_or(Ok(()), |reason| Err(Error::Unsupported(reason.into())))
    }
}
