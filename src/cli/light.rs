//! The options for light and background, which are also keys of a line of `--views`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};

use super::values;
use crate::formats::load_environment;
use crate::scene::Environment;
use crate::{Background, Engine, EnvironmentId, Lighting};

const STUDIO: &str = "studio";
/// Each takes up to 40 MiB.
const MOST_KEPT_ENVIRONMENTS: usize = 16;

#[derive(Clone, Default, clap::Args, Deserialize)]
#[command(next_help_heading = "Light")]
#[serde(default, rename_all = "kebab-case")]
pub(super) struct Light {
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
    #[serde(alias = "key_color", deserialize_with = "color")]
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
    #[serde(deserialize_with = "background")]
    background: Option<Background>,
}

/// Reads an option's text, or three bytes in its place.
fn parsed<'de, D: Deserializer<'de>, T>(
    from: D,
    parse: fn(&str) -> Result<T, String>,
) -> Result<Option<T>, D::Error> {
    #[derive(Deserialize)]
    #[serde(
        untagged,
        expecting = "a colour must be text, or three numbers from 0 to 255"
    )]
    enum Given {
        Text(String),
        Bytes([u8; 3]),
    }
    let text = Option::deserialize(from)?.map(|given| match given {
        Given::Text(text) => text,
        Given::Bytes([red, green, blue]) => format!("{red},{green},{blue}"),
    });
    text.map(|text| parse(&text).map_err(D::Error::custom))
        .transpose()
}

fn color<'de, D: Deserializer<'de>>(from: D) -> Result<Option<[u8; 3]>, D::Error> {
    parsed(from, values::color)
}

fn background<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Background>, D::Error> {
    parsed(from, values::background)
}

impl Light {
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
        Lighting {
            environment,
            environment_turn: or(self.environment_turn, usual.environment_turn),
            environment_strength: or(self.environment_strength, usual.environment_strength),
            key_direction: self.key_direction.map(Into::into),
            key_color: self.key_color.unwrap_or(usual.key_color),
            key_strength: or(
                self.key_strength,
                if wants_key { usual.key_strength } else { 0.0 },
            ),
            exposure: or(self.exposure, usual.exposure),
        }
    }

    pub fn background(&self) -> Background {
        self.background.unwrap_or_default()
    }
}

fn is_built_in(name: &Path) -> bool {
    Environment::BUILT_IN.iter().any(|&own| name == own)
}

/// A built-in one, or else the file.
pub(super) fn environment(name: &Path) -> Result<Environment> {
    match name.to_str().and_then(Environment::built_in) {
        Some(built_in) => Ok(built_in),
        None => Ok(load_environment(name)?),
    }
}

/// The environments that an engine has been given, by name.
#[derive(Default)]
pub(super) struct Environments(HashMap<PathBuf, EnvironmentId>);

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
