//! The options for light and background, which are also keys of a line of `--views`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use serde::{Deserialize, Serialize};

use super::{as_text, values};
use vkpick::formats::load_environment;
use vkpick::scene::Environment;
use vkpick::{Background, Engine, EnvironmentId, Lighting, Look};

const STUDIO: &str = "studio";
/// Each takes up to 40 MiB.
const MOST_KEPT_ENVIRONMENTS: usize = 16;

#[derive(Clone, Debug, Default, PartialEq, clap::Args, Deserialize, Serialize)]
#[command(next_help_heading = "Light")]
#[serde(default, rename_all = "kebab-case")]
pub struct Light {
    /// An equirectangular .hdr or .exr file, or studio, daylight, overcast or sunset [default: studio]
    #[arg(long, value_name = "FILE|NAME")]
    environment: Option<PathBuf>,
    /// Turn the environment about the up axis
    #[arg(long, value_name = "DEG", value_parser = values::number, allow_negative_numbers = true)]
    #[serde(alias = "environment_turn")]
    environment_turn: Option<f64>,
    /// Multiply the environment's light [default: 1]
    #[arg(long, value_name = "S", value_parser = values::number, allow_negative_numbers = true)]
    #[serde(alias = "environment_strength")]
    environment_strength: Option<f64>,
    /// From the scene toward the key light [default: over the camera's left shoulder]
    #[arg(long, value_name = "X,Y,Z", value_parser = values::numbers::<3>, allow_hyphen_values = true)]
    #[serde(alias = "key_direction")]
    key_direction: Option<[f64; 3]>,
    /// The key light's colour, such as ff8000 or 255,128,0
    #[arg(long, value_name = "COLOR", value_parser = values::color)]
    #[serde(alias = "key_color", with = "as_text")]
    key_color: Option<[u8; 3]>,
    /// The key light's strength [default: 0.8; with an environment and no key option, 0]
    #[arg(long, value_name = "S", value_parser = values::number, allow_negative_numbers = true)]
    #[serde(alias = "key_strength")]
    key_strength: Option<f64>,
    /// Double all light this many times [default: 0]
    #[arg(long, value_name = "STOPS", value_parser = values::number, allow_negative_numbers = true)]
    exposure: Option<f64>,
    /// A colour, or gradient, transparent or environment [default: gradient]
    #[arg(long, value_name = "COLOR|NAME", value_parser = values::background)]
    #[serde(with = "as_text")]
    background: Option<Background>,
}

impl Light {
    /// The options that give a look its light, where that is not the default. `environment` is the name of the look's.
    pub fn of(look: &Look, environment: Option<&str>) -> Self {
        let (own, usual) = (look.lighting, Lighting::default());
        // By way of its text, so that 0.8 does not become 0.800000011920929.
        let widened = |value: f32| value.to_string().parse().ok();
        let changed = |own: f32, usual: f32| widened(own).filter(|_| own != usual);
        // With an environment, the key light's strength has another default.
        let has_strength = environment.is_some() || own.key_strength != usual.key_strength;
        Self {
            environment: environment.map(Into::into),
            environment_turn: changed(own.environment_turn, usual.environment_turn),
            environment_strength: changed(own.environment_strength, usual.environment_strength),
            key_direction: own.key_direction.map(Into::into),
            key_color: Some(own.key_color).filter(|&color| color != usual.key_color),
            key_strength: widened(own.key_strength).filter(|_| has_strength),
            exposure: changed(own.exposure, usual.exposure),
            background: Some(look.background).filter(|&own| own != Background::default()),
        }
    }

    /// The environment's file, unless it is built in.
    pub fn file_mut(&mut self) -> Option<&mut PathBuf> {
        self.environment
            .as_mut()
            .filter(|name| name.as_path() != STUDIO && !is_built_in(name))
    }

    /// This light, with what it leaves open taken from `base`.
    pub fn or(self, base: &Self) -> Self {
        Self {
            environment: self.environment.or_else(|| base.environment.clone()),
            environment_turn: self.environment_turn.or(base.environment_turn),
            environment_strength: self.environment_strength.or(base.environment_strength),
            key_direction: self.key_direction.or(base.key_direction),
            key_color: self.key_color.or(base.key_color),
            key_strength: self.key_strength.or(base.key_strength),
            exposure: self.exposure.or(base.exposure),
            background: self.background.or(base.background),
        }
    }

    /// Checks all but the contents of the environment's file.
    pub fn check(&self) -> Result<()> {
        if let Some(path) = self
            .environment_name()
            .filter(|path| !is_built_in(path) && !path.exists())
        {
            let names = Environment::BUILT_IN.join(", ");
            return Err(anyhow!(
                "there is no environment {}: give a file, or one of {STUDIO}, {names}",
                path.display()
            ));
        }
        let fault = self.lighting(None).fault();
        fault.map_or(Ok(()), |reason| Err(anyhow!(reason)))
    }

    /// `None` for the studio.
    pub fn environment_name(&self) -> Option<&Path> {
        self.environment.as_deref().filter(|&name| name != STUDIO)
    }

    /// `environment` is what the engine calls this light's.
    pub fn lighting(&self, environment: Option<EnvironmentId>) -> Lighting {
        let usual = Lighting::default();
        let wants_key = self.environment_name().is_none()
            || self.key_direction.is_some()
            || self.key_color.is_some();
        let or = |given: Option<f64>, default| given.map_or(default, |value| value as f32);
        let mut lighting = usual;
        lighting.environment = environment;
        lighting.environment_turn = or(self.environment_turn, usual.environment_turn);
        lighting.environment_strength = or(self.environment_strength, usual.environment_strength);
        lighting.key_direction = self.key_direction.map(Into::into);
        lighting.key_color = self.key_color.unwrap_or(usual.key_color);
        lighting.key_strength = or(
            self.key_strength,
            if wants_key { usual.key_strength } else { 0.0 },
        );
        lighting.exposure = or(self.exposure, usual.exposure);
        lighting
    }

    pub fn background(&self) -> Background {
        self.background.unwrap_or_default()
    }
}

fn is_built_in(name: &Path) -> bool {
    Environment::BUILT_IN.iter().any(|&own| name == own)
}

/// A built-in one, or else the file.
pub fn environment(name: &Path) -> Result<Environment> {
    match name.to_str().and_then(Environment::built_in) {
        Some(built_in) => Ok(built_in),
        None => Ok(load_environment(name)?),
    }
}

/// The environments that an engine has been given, by name.
#[derive(Default)]
pub struct Environments(HashMap<PathBuf, EnvironmentId>);

impl Environments {
    /// Loads the light's environment if it is new.
    pub fn lighting(&mut self, engine: &mut Engine, light: &Light) -> Result<Lighting> {
        let Some(name) = light.environment_name() else {
            return Ok(light.lighting(None));
        };
        if !self.0.contains_key(name) {
            self.0
                .insert(name.into(), engine.add_environment(environment(name)?));
        }
        Ok(light.lighting(Some(self.0[name])))
    }

    pub fn is_full(&self) -> bool {
        self.0.len() > MOST_KEPT_ENVIRONMENTS
    }

    pub fn clear(&mut self, engine: &mut Engine) {
        for (_, id) in self.0.drain() {
            engine.remove_environment(id);
        }
    }
}
