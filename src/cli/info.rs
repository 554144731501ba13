//! `vkpick info`: what a scene holds.

use std::io::{self, Write};

use anyhow::Result;
use serde_json::{Value, json};

use super::output;
use super::setup::Setup;
use crate::report::printable;
use crate::scene::Scene;

const EXAMPLES: &str = "\
Examples:
  vkpick info model.glb
  vkpick info model.glb --time 1.5 --json                The bounds of one pose
  vkpick info model.obj --strict                         Fail if a texture is missing";

/// Print a scene's counts, bounds, clips, cameras and warnings; needs no GPU
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Info {
    /// Print JSON instead of text
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    setup: Setup,
}

impl Info {
    pub fn run(self) -> Result<()> {
        let scene = self.setup.scene(self.setup.source.loader())?;
        if self.json {
            output::print_json(&summary(&scene))
        } else {
            output::print(|out| describe(out, &scene))
        }
    }
}

fn summary(scene: &Scene) -> Value {
    let bounds = Some(scene.bounds()).filter(|bounds| !bounds.is_empty());
    let clips = scene
        .clips()
        .iter()
        .map(|clip| json!({"name": clip.name, "duration": clip.duration}));
    json!({
        "objects": scene.object_count(),
        "triangles": scene.triangle_count(),
        "meshes": scene.meshes.len(),
        "textures": scene.textures.len(),
        "bounds": bounds.map(|bounds| json!({"min": bounds.min.to_array(), "max": bounds.max.to_array()})),
        "animations": clips.collect::<Value>(),
        "cameras": scene.cameras().iter().map(|camera| json!({"name": camera.name})).collect::<Value>(),
        "warnings": scene.warnings(),
    })
}

fn describe(out: &mut dyn Write, scene: &Scene) -> io::Result<()> {
    let mut line = |label: &str, text: String| writeln!(out, "{label:<13} {}", printable(&text));
    line("objects", scene.object_count().to_string())?;
    line("triangles", scene.triangle_count().to_string())?;
    line("meshes", scene.meshes.len().to_string())?;
    line("textures", scene.textures.len().to_string())?;
    let bounds = scene.bounds();
    if !bounds.is_empty() {
        for (label, corner) in [("bounds min", bounds.min), ("bounds max", bounds.max)] {
            line(label, format!("{},{},{}", corner.x, corner.y, corner.z))?;
        }
    }
    let named = |name: &str| {
        if name.is_empty() {
            "(no name)".to_owned()
        } else {
            name.to_owned()
        }
    };
    for (number, clip) in scene.clips().iter().enumerate() {
        line(
            &format!("animation {number}"),
            format!("{}, {:.2} s", named(&clip.name), clip.duration),
        )?;
    }
    for (number, camera) in scene.cameras().iter().enumerate() {
        line(
            &format!("camera {number}"),
            named(camera.name.as_deref().unwrap_or_default()),
        )?;
    }
    scene
        .warnings()
        .iter()
        .try_for_each(|warning| line("warning", warning.clone()))
}
