//! Environments and lights.

use std::path::PathBuf;
use std::sync::{Arc, Weak};

use numpy::PyReadonlyArray3;
use pyo3::prelude::*;
use vkpick::formats::load_environment;
use vkpick::{Engine, EnvironmentId, Lighting, scene};

use crate::error::{Result, invalid};
use crate::threads::run;

#[pyclass(frozen)]
pub struct Environment(Arc<scene::Environment>);

#[pymethods]
impl Environment {
    /// A built-in one, or else the file.
    #[staticmethod]
    fn load(py: Python, name: PathBuf) -> Result<Self> {
        run(py, |_| {
            let built_in = name.to_str().and_then(scene::Environment::built_in);
            Ok(Self(Arc::new(
                built_in.map_or_else(|| load_environment(&name), Ok)?,
            )))
        })
    }

    #[staticmethod]
    fn of_image(py: Python, image: PyReadonlyArray3<f32>) -> Result<Self> {
        let (height, width, _) = image.as_array().dim();
        let side =
            |length| u32::try_from(length).map_err(|_| invalid("the environment is too large"));
        let (size, rgb) = (
            [side(width)?, side(height)?],
            image.as_slice()?.as_chunks().0,
        );
        run(py, |_| {
            Ok(Self(Arc::new(scene::Environment::new(size, rgb)?)))
        })
    }
}

/// What the Python half makes of a `Light`. `None` is the engine's default.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Light {
    environment: Option<Py<Environment>>,
    environment_turn: f32,
    environment_strength: f32,
    key_direction: Option<[f64; 3]>,
    key_color: Option<[u8; 3]>,
    key_strength: Option<f32>,
    exposure: f32,
}

/// Those that an engine has been given.
#[derive(Default)]
pub struct Environments(Vec<(Weak<scene::Environment>, EnvironmentId)>);

impl Environments {
    /// Frees those that Python has let go of.
    pub fn forget_dropped(&mut self, engine: &mut Engine) {
        for (_, id) in self
            .0
            .extract_if(.., |(source, _)| source.strong_count() == 0)
        {
            engine.remove_environment(id);
        }
    }

    pub fn lighting(&mut self, engine: &mut Engine, light: &Light) -> Lighting {
        let mut lighting = Lighting::default();
        lighting.environment = light
            .environment
            .as_ref()
            .map(|own| self.id_of(engine, &own.get().0));
        lighting.environment_turn = light.environment_turn;
        lighting.environment_strength = light.environment_strength;
        lighting.key_direction = light.key_direction.map(Into::into);
        lighting.key_color = light.key_color.unwrap_or(lighting.key_color);
        lighting.key_strength = light.key_strength.unwrap_or(lighting.key_strength);
        lighting.exposure = light.exposure;
        lighting
    }

    fn id_of(
        &mut self,
        engine: &mut Engine,
        environment: &Arc<scene::Environment>,
    ) -> EnvironmentId {
        let source = Arc::downgrade(environment);
        if let Some(&(_, id)) = self.0.iter().find(|(known, _)| known.ptr_eq(&source)) {
            return id;
        }
        let id = engine.add_environment(scene::Environment::clone(environment));
        self.0.push((source, id));
        id
    }
}
