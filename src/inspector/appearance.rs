//! The parts of the look that have names: the environment, and what the scene is coloured by.

use crate::options::style::Style;
use vkpick::scene::{Environment, Scene};
use vkpick::{ColorBy, Engine, EnvironmentId, Error, Lighting, Look};

#[derive(Default)]
pub struct Appearance {
    color_by: Option<ColorBy>,
    /// Those that the engine has, by the name that `--environment` takes.
    environments: Vec<(String, EnvironmentId)>,
    /// The scene's, once they have been asked for.
    property_names: Option<Vec<String>>,
}

impl Appearance {
    /// Gives the engine a look, with the image of the environment that it names. The colouring begins with the next
    /// [scene](Self::follow_scene).
    pub fn set_look(
        &mut self,
        engine: &mut Engine,
        mut look: Look,
        style: &Style,
        image: Option<Environment>,
    ) {
        look.samples = engine.look().samples;
        let environment = style.light.environment_name().zip(image);
        look.lighting.environment = environment
            .map(|(name, image)| self.add_environment(engine, &name.to_string_lossy(), image));
        *engine.look_mut() = look;
        self.color_by = style.color_by.clone();
    }

    /// Colours a new scene as the last one was. If it lacks the property, it keeps its own colours.
    pub fn follow_scene(&mut self, engine: &mut Engine) -> Result<(), Error> {
        self.property_names = None;
        let wanted = self.color_by.take();
        self.set_color_by(engine, wanted)
    }

    pub fn color_by(&self) -> Option<&ColorBy> {
        self.color_by.as_ref()
    }

    pub fn set_color_by(&mut self, engine: &mut Engine, by: Option<ColorBy>) -> Result<(), Error> {
        engine.set_color_by(by.as_ref())?;
        self.color_by = by;
        Ok(())
    }

    pub fn property_names(&mut self, scene: &Scene) -> &[String] {
        self.property_names
            .get_or_insert_with(|| scene.property_names())
    }

    /// `None` for the studio.
    pub fn environment(&self, look: &Look) -> Option<&str> {
        let is_used = |(_, id): &&(String, EnvironmentId)| Some(*id) == look.lighting.environment;
        self.environments
            .iter()
            .find(is_used)
            .map(|(name, _)| name.as_str())
    }

    /// The built-in ones, then the user's.
    pub fn environment_names(&self) -> Vec<String> {
        let own = self.environments.iter().map(|(name, _)| name.as_str());
        let own = own.filter(|name| !Environment::BUILT_IN.contains(name));
        Environment::BUILT_IN
            .iter()
            .copied()
            .chain(own)
            .map(Into::into)
            .collect()
    }

    /// Lights the scene by one of [`environment_names`](Self::environment_names), or by the studio.
    pub fn use_environment(&mut self, engine: &mut Engine, name: Option<&str>) {
        let id = name.and_then(|name| {
            let known = self.environments.iter().find(|(own, _)| own == name);
            known
                .map(|&(_, id)| id)
                .or_else(|| Some(self.add_environment(engine, name, Environment::built_in(name)?)))
        });
        let lighting = &mut engine.look_mut().lighting;
        // An environment brings its own sun.
        if lighting.environment.is_some() != id.is_some() && lighting.key_direction.is_none() {
            lighting.key_strength = if id.is_some() {
                0.0
            } else {
                Lighting::default().key_strength
            };
        }
        lighting.environment = id;
    }

    /// It replaces one of the same name, so that one must not be in use.
    pub fn add_environment(
        &mut self,
        engine: &mut Engine,
        name: &str,
        image: Environment,
    ) -> EnvironmentId {
        for (_, old) in self.environments.extract_if(.., |(own, _)| own == name) {
            engine.remove_environment(old);
        }
        let id = engine.add_environment(image);
        self.environments.push((name.into(), id));
        id
    }

    /// The options that give this look.
    pub fn style(&self, look: &Look) -> Style {
        Style::of(look, self.environment(look), self.color_by())
    }
}
