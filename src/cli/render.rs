//! `vkpick render`: a picture and its masks, for one view or many.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::exit::usage;
use super::output::{self, Contents};
use super::setup::{Setup, Style};
use super::shot::Shot;
use super::values::{self, At};
use super::{masks, progress, views};
use crate::{Engine, Highlight, Image, Masks, Query, SelectMode};

const EXAMPLES: &str = "\
Examples:
  vkpick render -o gallery.png --select-at 640,360       The gallery, with a pick highlighted
  vkpick render model.glb --ids ids.npy --objects ids.json
  vkpick render model.glb --views views.jsonl -o {view}.png --depth {view}.npy";

const PLACEHOLDER: &str = "{view}";

/// Write a picture, and masks that match it pixel for pixel
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Render {
    #[command(flatten)]
    outputs: Outputs,
    /// Highlight what is at this pixel; may be repeated
    #[arg(long, value_name = "X,Y", value_parser = values::whole_numbers::<2>, allow_hyphen_values = true)]
    #[arg(requires = "output")]
    select_at: Vec<At>,
    /// Render a view for each line of camera and pose options; {view} in a name is the line's number, from 0
    #[arg(long, value_name = "FILE.jsonl")]
    views: Option<PathBuf>,
    #[command(flatten)]
    style: Style,
    #[command(flatten)]
    setup: Setup,
}

#[derive(clap::Args)]
#[group(required = true)]
struct Outputs {
    /// The shaded picture
    #[arg(short, long, value_name = "FILE.png")]
    output: Option<PathBuf>,
    /// The object ID at each pixel, or 0: uint32, height x width
    #[arg(long, value_name = "FILE.npy")]
    ids: Option<PathBuf>,
    /// The distance along the view axis, or inf: float32, height x width
    #[arg(long, value_name = "FILE.npy")]
    depth: Option<PathBuf>,
    /// The normal in world space, or zeros: float32, height x width x 3
    #[arg(long, value_name = "FILE.npy")]
    normals: Option<PathBuf>,
    /// Each visible object, with its pixel count and bounding box
    #[arg(long, value_name = "FILE.json")]
    objects: Option<PathBuf>,
}

impl Outputs {
    fn paths(&self) -> Vec<&Path> {
        let all = [
            &self.output,
            &self.ids,
            &self.depth,
            &self.normals,
            &self.objects,
        ];
        all.into_iter().filter_map(Option::as_deref).collect()
    }
}

fn is_numbered(path: &Path) -> bool {
    path.to_str().is_some_and(|name| name.contains(PLACEHOLDER))
}

/// The path of one view's file. A folder that is named after the view is created.
fn path_for(pattern: &Path, view: usize) -> Result<PathBuf> {
    let Some(text) = pattern.to_str() else {
        return Ok(pattern.into());
    };
    let path = PathBuf::from(text.replace(PLACEHOLDER, &view.to_string()));
    if let Some(folder) = path
        .parent()
        .filter(|_| pattern.parent().is_some_and(is_numbered))
    {
        std::fs::create_dir_all(folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
    }
    Ok(path)
}

impl Render {
    pub fn run(self) -> Result<()> {
        self.check()?;
        let mut engine = match &self.views {
            // The command line may hold half a camera, for the lines to complete.
            Some(_) => Engine::with_options(
                self.setup.prepare(self.setup.source.load()?)?,
                self.setup.options(),
            ),
            None => self.setup.engine()?,
        };
        match &self.views {
            Some(views) => self.render_views(&mut engine, views)?,
            None => self.render_view(&mut engine, &self.setup.shot, 0)?,
        }
        Ok(engine.finish()?)
    }

    fn check(&self) -> Result<()> {
        if self.views.is_some() {
            self.setup.source.check()
        } else {
            self.setup.check()
        }?;
        let extension = self.outputs.output.as_deref().and_then(Path::extension);
        if let Some(other) = extension.filter(|extension| !extension.eq_ignore_ascii_case("png")) {
            return Err(usage(format!(
                "-o writes a PNG file, so its name cannot end in .{}",
                other.display()
            )));
        }
        let paths = self.outputs.paths();
        output::check_distinct(&paths, self.setup.source.files.iter().chain(&self.views))?;
        paths
            .into_iter()
            .filter(|path| !path.parent().is_some_and(is_numbered))
            .try_for_each(output::check_place)
    }

    fn render_views(&self, engine: &mut Engine, path: &Path) -> Result<()> {
        let base = &self.setup.shot;
        // A file can be read twice, so a mistake on its last line need not wait for all the others.
        let mut total = 0;
        let rereadable = path != "-" && path.is_file();
        if rereadable {
            views::for_each(path, base, |_, shot| {
                total += 1;
                self.check_names(total)?;
                shot.check_against(engine.scene())
            })?;
        }
        let bar = progress::Bar::new("Rendering", rereadable.then_some(total));
        let mut done = 0;
        views::for_each(path, base, |number, shot| {
            done += 1;
            self.check_names(done)?;
            shot.pose(engine.scene_mut())?;
            engine.set_view(shot.view(engine.scene())?);
            self.render_view(engine, shot, number)?;
            bar.set(done);
            Ok(())
        })?;
        anyhow::ensure!(done > 0, "{} holds no views", path.display());
        Ok(())
    }

    /// Refuses to let a second view overwrite the first.
    fn check_names(&self, views: u64) -> Result<()> {
        let overwritten =
            |path: &&Path| views == 2 && !is_numbered(path) && !output::is_stream(path);
        match self.outputs.paths().into_iter().find(overwritten) {
            Some(path) => Err(usage(format!(
                "each view would overwrite {}: put {{view}} in its name",
                path.display()
            ))),
            None => Ok(()),
        }
    }

    fn render_view(&self, engine: &mut Engine, shot: &Shot, number: usize) -> Result<()> {
        let Outputs {
            output,
            ids,
            depth,
            normals,
            objects,
        } = &self.outputs;
        *engine.look_mut() = self.style.look(shot);
        let size = engine.view().size();
        let picture = output.is_some().then(|| self.picture(engine)).transpose()?;
        let found = if depth.is_some() || normals.is_some() {
            engine.masks()?
        } else {
            let ids = if ids.is_some() || objects.is_some() {
                engine.ids()?
            } else {
                Vec::new()
            };
            Masks {
                size,
                ids,
                depth: Vec::new(),
                normals: Vec::new(),
            }
        };

        let (scene, found) = (engine.scene(), &found);
        let candidates: [(_, Contents); 5] = [
            (
                output,
                Box::new(|out| {
                    picture
                        .iter()
                        .try_for_each(|picture| picture.write_png(&mut *out))
                }),
            ),
            (ids, Box::new(|out| masks::write_npy(out, size, &found.ids))),
            (
                depth,
                Box::new(|out| masks::write_npy(out, size, &found.depth)),
            ),
            (
                normals,
                Box::new(|out| masks::write_npy(out, size, found.normals.as_flattened())),
            ),
            (
                objects,
                Box::new(|out| masks::write_objects(out, scene, size[0], &found.ids)),
            ),
        ];
        let wanted = candidates
            .into_iter()
            .filter_map(|(path, contents)| Some((path.as_ref()?, contents)));
        output::write_files(
            wanted
                .map(|(path, contents)| Ok((path_for(path, number)?, contents)))
                .collect::<Result<_>>()?,
        )
    }

    /// As in the viewer, the frame highlights from the GPU's result before the CPU has seen it.
    fn picture(&self, engine: &mut Engine) -> Result<Image> {
        let mut tickets = Vec::new();
        for &at in &self.select_at {
            let mode = if tickets.is_empty() {
                SelectMode::Replace
            } else {
                SelectMode::Add
            };
            tickets
                .push(engine.request(&Query::pixel(values::pixel(at)), Highlight::Select(mode))?);
        }
        let picture = engine.render()?;
        for ticket in tickets {
            engine.wait(ticket)?;
        }
        Ok(picture)
    }
}
