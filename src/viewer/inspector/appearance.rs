//! The parts of the look that have names: the environment, and what the scene is coloured by.

use crate::scene::{Environment, Scene};
use crate::{Background, ColorBy, Engine, EnvironmentId, Error, Lighting, Look};

#[derive(Default)]
pub(super) struct Appearance {
    color_by: Option<ColorBy>,
    /// Those that the engine has, by the name that `--environment` takes.
    environments: Vec<(String, EnvironmentId)>,
    /// The scene's, once they have been asked for.
    property_names: Option<Vec<String>>,
}

impl Appearance {
    /// The colouring begins with the first [scene](Self::follow_scene).
    pub fn new(
        engine: &mut Engine,
        environment: Option<(String, Environment)>,
        color_by: Option<ColorBy>,
    ) -> Self {
        let environment = environment.map(|(name, image)| (name, engine.add_environment(image)));
        engine.look_mut().lighting.environment = environment.as_ref().map(|&(_, id)| id);
        Self {
            color_by,
            environments: Vec::from_iter(environment),
            property_names: None,
        }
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

    /// The options that give another command this look, where it is not the default.
    pub fn arguments(&self, look: &Look) -> Vec<String> {
        let flags = [
            (look.debug_view, "--debug-view"),
            (look.wireframe, "--wireframe"),
            (look.ssao, "--ssao"),
            (look.edges, "--edges"),
            (look.x_ray, "--x-ray"),
            (!look.eye_dome, "--no-eye-dome"),
            (look.ghosting, "--ghosting"),
            (look.outline_only, "--outline-only"),
        ];
        let flags = flags
            .into_iter()
            .filter(|&(is_on, _)| is_on)
            .map(|(_, flag)| flag.into());
        let environment = self.environment(look);
        let changed = values(look).into_iter().zip(values(&Look::default()));
        // With an environment, the key light's strength has another default.
        let changed = changed.filter(|(own, usual)| {
            own != usual || (own.0 == "key-strength" && environment.is_some())
        });
        let named = [
            self.color_by
                .as_ref()
                .map(|by| ("color-by", by.to_string())),
            environment.map(|name| ("environment", name.into())),
        ];
        let valued = changed
            .map(|(own, _)| own)
            .chain(named.into_iter().flatten());
        flags
            .chain(valued.map(|(option, value)| format!("--{option}={value}")))
            .collect()
    }
}

fn values(look: &Look) -> [(&'static str, String); 9] {
    let hex = |[red, green, blue]: [u8; 3]| format!("{red:02x}{green:02x}{blue:02x}");
    let lighting = &look.lighting;
    let background = match look.background {
        Background::Gradient => "gradient".into(),
        Background::Transparent => "transparent".into(),
        Background::Environment => "environment".into(),
        Background::Color(color) => hex(color),
    };
    let direction = lighting
        .key_direction
        .map(|toward| format!("{},{},{}", toward.x, toward.y, toward.z));
    [
        ("selection-color", hex(look.selection_color)),
        ("hover-color", hex(look.hover_color)),
        ("background", background),
        ("environment-turn", lighting.environment_turn.to_string()),
        (
            "environment-strength",
            lighting.environment_strength.to_string(),
        ),
        ("key-direction", direction.unwrap_or_default()),
        ("key-color", hex(lighting.key_color)),
        ("key-strength", lighting.key_strength.to_string()),
        ("exposure", lighting.exposure.to_string()),
    ]
}
