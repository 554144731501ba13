//! `vkpick info`: what a scene holds.

use std::io::{self, Write};

use anyhow::Result;
use serde::Serialize;
use serde_json::{Map, Value, json};

use super::output::{self, List, Objects};
use super::setup::Setup;
use crate::ObjectId;
use crate::report::{ObjectJson, printable, properties_json};
use crate::scene::Scene;

const EXAMPLES: &str = "\
Examples:
  vkpick info model.glb
  vkpick info model.glb --time 1.5 --json                The bounds of one pose
  vkpick info house.ifc --objects                        Every part, with its properties
  vkpick info model.obj --strict                         Fail if a texture is missing";

/// Print a scene's counts, bounds, clips, cameras and warnings; needs no GPU
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Info {
    /// Print JSON instead of text
    #[arg(long)]
    json: bool,
    /// List the objects and their properties instead
    #[arg(long)]
    objects: bool,
    #[command(flatten)]
    pub setup: Setup,
}

impl Info {
    pub fn run(self) -> Result<()> {
        let scene = self.setup.scene(self.setup.source.loader())?;
        match (self.objects, self.json) {
            (false, true) => output::print_json(&summary(&scene)),
            (false, false) => output::print(|out| describe(out, &scene)),
            (true, true) => {
                let ids: Vec<_> = scene.objects().map(|(id, _)| id).collect();
                let objects = List(ids.iter().map(|&id| Row::of(&scene, id)));
                output::print_json(&Objects { objects })
            }
            (true, false) => output::print(|out| list_objects(out, &scene)),
        }
    }
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(flatten)]
    object: ObjectJson<'a>,
    path: Vec<&'a str>,
    properties: Map<String, Value>,
}

impl<'a> Row<'a> {
    fn of(scene: &'a Scene, id: ObjectId) -> Self {
        Self {
            object: ObjectJson::new(scene, id),
            path: path(scene, id),
            properties: properties_json(scene, id),
        }
    }
}

/// The names of the nodes above an object's own, from the top down.
fn path(scene: &Scene, id: ObjectId) -> Vec<&str> {
    let own = scene.object(id).and_then(|object| scene.node(object.node?));
    let upward = std::iter::successors(own, |node| scene.node(node.parent?)).skip(1);
    let mut names: Vec<_> = upward.filter_map(|node| node.name.as_deref()).collect();
    names.reverse();
    names
}

fn list_objects(out: &mut dyn Write, scene: &Scene) -> io::Result<()> {
    for (id, _) in scene.objects() {
        let mut names = path(scene, id);
        names.extend(scene.label(id));
        writeln!(out, "{id} {}", printable(&names.join(" / ")))?;
        for (key, value) in scene.object_properties(id) {
            writeln!(out, "    {}", printable(&format!("{key}: {value}")))?;
        }
    }
    Ok(())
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
        "points": scene.point_count(),
        "unit": scene.unit(),
        "up": scene.up().map(|up| up.to_array()),
    })
}

fn describe(out: &mut dyn Write, scene: &Scene) -> io::Result<()> {
    let mut line = |label: &str, text: String| writeln!(out, "{label:<13} {}", printable(&text));
    line("objects", scene.object_count().to_string())?;
    line("triangles", scene.triangle_count().to_string())?;
    line("points", scene.point_count().to_string())?;
    line("meshes", scene.meshes.len().to_string())?;
    line("textures", scene.textures.len().to_string())?;
    if let Some(metres) = scene.unit() {
        line("unit", format!("{metres} m"))?;
    }
    if let Some(up) = scene.up() {
        line("up", format!("{},{},{}", up.x, up.y, up.z))?;
    }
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
