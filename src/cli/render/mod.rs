//! `vkpick render`: a picture and its masks, for one view or many.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::bad_lines::BadLines;
use super::exit::{sentence, usage};
use super::setup::{Setup, Style};
use super::shot::Shot;
use super::values::{self, At};
use super::views::{View, Views};
use super::{masks, progress};
use crate::report::{Claims, Contents, Format, Writer, check_place, is_stream, write_json_line};
use crate::scene::Scene;
use crate::{Engine, Highlight, Image, Masks, Method, Query, SelectMode};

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
    /// Answer a bad line of --views with an error, and go on
    #[arg(long, requires = "views")]
    keep_going: bool,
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
    /// Those that are asked for, each with its format.
    fn wanted(&self) -> impl Iterator<Item = (&Path, Format)> {
        let all = [
            (&self.output, Format::Png),
            (&self.ids, Format::Npy),
            (&self.depth, Format::Npy),
            (&self.normals, Format::Npy),
            (&self.objects, Format::Json),
        ];
        all.into_iter()
            .filter_map(|(path, format)| Some((path.as_deref()?, format)))
    }

    /// Their names, which may hold `{view}`.
    fn patterns(&self) -> impl Iterator<Item = &Path> {
        self.wanted().map(|(pattern, _)| pattern)
    }

    /// Where a script reads its lines of JSON: the stream of `--objects`, else standard output if that is free.
    fn answer_stream(&self) -> Option<&Path> {
        let objects = self.objects.as_deref().filter(|path| is_stream(path));
        let is_free = !self.patterns().any(is_stream);
        objects.or(is_free.then_some(Path::new("-")))
    }

    fn claim(&self, claims: &mut Claims, view: usize) -> Result<()> {
        for pattern in self.patterns() {
            claims.claim(&path_for(pattern, view))?;
        }
        Ok(())
    }
}

fn is_numbered(path: &Path) -> bool {
    path.to_str().is_some_and(|name| name.contains(PLACEHOLDER))
}

fn has_numbered_folder(pattern: &Path) -> bool {
    pattern.parent().is_some_and(is_numbered)
}

/// The path of one view's file.
fn path_for(pattern: &Path, view: usize) -> PathBuf {
    match pattern.to_str() {
        Some(text) => text.replace(PLACEHOLDER, &view.to_string()).into(),
        None => pattern.into(),
    }
}

/// The same, after creating its folder if that is named after the view.
fn prepared_path_for(pattern: &Path, view: usize) -> Result<PathBuf> {
    let path = path_for(pattern, view);
    if has_numbered_folder(pattern)
        && let Some(folder) = path.parent()
    {
        std::fs::create_dir_all(folder)
            .with_context(|| format!("cannot create {}", folder.display()))?;
    }
    Ok(path)
}

fn aim(engine: &mut Engine, shot: &Shot) -> Result<()> {
    shot.pose(engine.scene_mut())?;
    engine.set_view(shot.view(engine.scene())?);
    Ok(())
}

impl Render {
    pub fn run(self) -> Result<()> {
        self.check()?;
        let mut engine = match &self.views {
            // The command line may hold half a camera, for the lines to complete.
            Some(_) => Engine::with_view(
                self.setup
                    .prepare(self.setup.source.load(self.setup.loader(Method::Ssbo))?)?,
                self.setup.options(),
                None,
            ),
            None => self.setup.engine(Method::Ssbo)?,
        };
        let mut writer = Writer::new(self.claims(engine.scene()));
        let mut bad_lines = BadLines::new(self.keep_going);
        match &self.views {
            Some(views) => self.render_views(&mut engine, &mut writer, views, &mut bad_lines)?,
            None => {
                self.outputs.claim(&mut self.claims(engine.scene()), 0)?;
                progress::simulate_flock(&mut engine)?;
                self.render_view(&mut engine, &mut writer, &self.setup.shot, 0)?;
            }
        }
        engine.finish()?;
        bad_lines.finish()
    }

    /// Every file that this run reads.
    fn claims(&self, scene: &Scene) -> Claims {
        Claims::reading(self.setup.source.inputs(scene).chain(&self.views))
    }

    /// Checks all that can be known before the scene is loaded.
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
        let mut claims = self.claims(&Scene::new());
        for (pattern, format) in self.outputs.wanted() {
            claims.claim(pattern)?;
            format.check_name(pattern)?;
            if !has_numbered_folder(pattern) {
                check_place(pattern)?;
            }
        }
        Ok(())
    }

    fn render_views(
        &self,
        engine: &mut Engine,
        writer: &mut Writer,
        path: &Path,
        bad_lines: &mut BadLines,
    ) -> Result<()> {
        // A file can be read twice, so a mistake on its last line need not wait for all the others.
        let rereadable = path != "-" && path.is_file();
        let total = rereadable.then(|| self.check_views(engine.scene(), path));
        let bar = progress::Bar::new("Rendering", total.transpose()?);
        let mut views = Views::open(path, &self.setup.shot)?;
        let mut done = 0;
        while let Some(line) = views.read(engine.scene())? {
            done += 1;
            self.check_names(done).with_context(|| views.place())?;
            let aimed = line.and_then(|view| match aim(engine, &view.shot) {
                Ok(()) => Ok(view),
                Err(error) => Err(views.reject(view.number, error)),
            });
            match aimed {
                Ok(View { number, shot }) => self
                    .render_view(engine, writer, &shot, number)
                    .with_context(|| views.place())?,
                Err(line) => {
                    let message = sentence(&line.error);
                    let answer = bad_lines.answer(line)?;
                    log::error!("{message}");
                    if let Some(stream) = self.outputs.answer_stream() {
                        writer.write(vec![(
                            stream.into(),
                            Box::new(|out| write_json_line(out, &answer)),
                        )])?;
                    }
                }
            }
            bar.set(done);
            if self.outputs.patterns().all(|path| writer.is_closed(path)) {
                break;
            }
        }
        anyhow::ensure!(done > 0, "{} holds no views", path.display());
        Ok(())
    }

    /// Checks each view and the names of its files. Returns how many there are.
    fn check_views(&self, scene: &Scene, path: &Path) -> Result<u64> {
        let mut claims = self.claims(scene);
        let mut views = Views::open(path, &self.setup.shot)?;
        let mut total = 0;
        while let Some(line) = views.read(scene)? {
            total += 1;
            let view = match line {
                Ok(view) => view,
                Err(_) if self.keep_going => continue,
                Err(line) => return Err(line.error),
            };
            self.check_names(total)
                .and_then(|()| self.outputs.claim(&mut claims, view.number))
                .with_context(|| views.place())?;
        }
        Ok(total)
    }

    /// Refuses to let a second view overwrite the first.
    fn check_names(&self, views: u64) -> Result<()> {
        let overwritten = |path: &&Path| views == 2 && !is_numbered(path) && !is_stream(path);
        match self.outputs.patterns().find(overwritten) {
            Some(path) => Err(usage(format!(
                "each view would overwrite {}: put {{view}} in its name",
                path.display()
            ))),
            None => Ok(()),
        }
    }

    fn render_view(
        &self,
        engine: &mut Engine,
        writer: &mut Writer,
        shot: &Shot,
        number: usize,
    ) -> Result<()> {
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
        writer.write(
            wanted
                .map(|(path, contents)| Ok((prepared_path_for(path, number)?, contents)))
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
