//! The file of `render --views`: a shot and its light on each line.

use std::path::Path;

use anyhow::{Result, anyhow, ensure};
use serde::Deserialize;
use serde_json::{Map, Value};

use crate::cli::bad_lines::BadLine;
use crate::cli::lines::Lines;
use crate::options::light::Light;
use crate::options::shot::Shot;
use crate::scene::Scene;

pub(super) struct View {
    /// Its line's, from 0.
    pub number: usize,
    pub shot: Shot,
    pub light: Light,
}

/// Holds one line at a time.
pub(super) struct Views<'a> {
    lines: Lines,
    /// Fills the gaps in each line.
    base: (&'a Shot, &'a Light),
}

impl<'a> Views<'a> {
    pub fn open(path: &Path, base: (&'a Shot, &'a Light)) -> Result<Self> {
        let lines = Lines::open(path)?;
        Ok(Self { lines, base })
    }

    /// The next line that is not blank, checked against the scene.
    pub fn read(&mut self, scene: &Scene) -> Result<Option<Result<View, BadLine>>> {
        while let Some(line) = self.lines.read()? {
            if line.text.as_ref().is_ok_and(String::is_empty) {
                continue;
            }
            let shot = line.text.and_then(|text| parse(&text, self.base, scene));
            return Ok(Some(match shot {
                Ok((shot, light)) => Ok(View {
                    number: line.number - 1,
                    shot,
                    light,
                }),
                Err(error) => Err(self.reject(line.number - 1, error)),
            }));
        }
        Ok(None)
    }

    /// Blames the view that was read last.
    pub fn reject(&self, number: usize, error: anyhow::Error) -> BadLine {
        BadLine::new(&self.lines, number + 1, error)
    }

    /// Whether the next view has arrived, so that [`Self::read`] will not wait.
    pub fn has_line(&self) -> bool {
        self.lines.has_line_with_text()
    }

    /// Names a view's line.
    pub fn place_of(&self, number: usize) -> String {
        self.lines.place_of(number + 1)
    }

    /// Names the line that was read last.
    pub fn place(&self) -> String {
        self.lines.place()
    }
}

#[derive(Deserialize)]
struct Line {
    #[serde(flatten)]
    light: Light,
    /// A flattened [`Shot`] could not refuse unknown keys.
    #[serde(flatten)]
    shot: Map<String, Value>,
}

fn parse(line: &str, base: (&Shot, &Light), scene: &Scene) -> Result<(Shot, Light)> {
    ensure!(
        line.starts_with('{'),
        "expected a JSON object such as {{\"eye\":[0,1,5],\"target\":[0,0,0]}}"
    );
    let line: Line = serde_json::from_str(line)
        .map_err(|error| anyhow!(error.to_string().replace("line 1 ", "")))?;
    let (base_shot, base_light) = base;
    let shot = Shot::deserialize(line.shot)?.or(base_shot);
    let light = line.light.or(base_light);
    light.check()?;
    shot.check()?;
    shot.check_against(scene)?;
    Ok((shot, light))
}
