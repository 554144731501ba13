//! `vkpick render`: a picture and its masks, for one view or many.

mod masks;
mod outputs;
mod queue;
mod views;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use self::outputs::Files;
use self::queue::Queue;
use self::views::Views;
use super::bad_lines::{BadLine, BadLines};
use super::exit::usage;
use super::progress::{self, Bar};
use super::setup::Setup;
use crate::options::style::Style;
use crate::options::values::{self, At};
use crate::report::{Claims, Format, Writer, check_place, sentence, write_json_line};
use crate::review::Opened;
use crate::scene::Scene;
use crate::{Engine, Legend, Method, SelectMode};

const EXAMPLES: &str = "\
Examples:
  vkpick render -o gallery.png --select-at 640,360       The gallery, with a pick highlighted
  vkpick render model.glb --ids ids.npy --objects ids.json
  vkpick render model.glb --ids ids.png --depth depth.png --depth-scale 1000
  vkpick render model.glb --views views.jsonl -o {view}.png --depth {view}.npy";

/// Write a picture, and masks that match it pixel for pixel
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Render {
    #[command(flatten)]
    files: Files,
    /// Highlight what is at this pixel; may be repeated
    #[arg(long, value_name = "X,Y", value_parser = values::whole_numbers::<2>, allow_hyphen_values = true)]
    #[arg(requires = "output")]
    select_at: Vec<At>,
    /// What the colours of --color-by mean
    #[arg(long, value_name = "FILE.json", requires = "color_by")]
    legend: Option<PathBuf>,
    /// Render a view for each line of camera, pose and light options; {view} in a name is the line's number, from 0
    #[arg(long, value_name = "FILE.jsonl")]
    views: Option<PathBuf>,
    /// Answer a bad line of --views with an error, and go on
    #[arg(long, requires = "views")]
    keep_going: bool,
    #[command(flatten)]
    pub style: Style,
    #[command(flatten)]
    pub setup: Setup,
}

impl Render {
    pub fn run(self) -> Result<()> {
        self.style.light.check().map_err(usage)?;
        if let Some(path) = &self.legend {
            Format::Json.check_name(path)?;
            check_place(path)?;
        }
        match &self.views {
            Some(path) => self.render_many(path),
            None => self.render_one(),
        }
    }

    fn render_one(&self) -> Result<()> {
        self.setup.check()?;
        self.files.check(self.claims(&Scene::new()))?;
        let mut engine = self.setup.engine(Method::Ssbo)?;
        self.files.claim(&mut self.claims(engine.scene()), 0)?;
        progress::simulate_flock(&mut engine)?;
        let mut queue = self.queue(engine)?;
        queue.push(&self.setup.shot, &self.style.light, 0)?;
        queue.flush(None).map_err(|failure| failure.error)?;
        Ok(queue.engine.finish()?)
    }

    fn render_many(&self, path: &Path) -> Result<()> {
        // The command line may hold half a camera, for the lines to complete, so its shot is not checked.
        self.setup.source.check().map_err(usage)?;
        self.files.check(self.claims(&Scene::new()))?;
        let Opened {
            scene, selected, ..
        } = self.setup.open(self.setup.loader(Method::Ssbo))?;
        // A file can be read twice, so a mistake on its last line need not wait for all the others.
        let rereadable = path != "-" && path.is_file();
        let total = rereadable
            .then(|| self.check_views(&scene, path))
            .transpose()?;

        let mut engine = Engine::with_view(scene, self.setup.options(), None);
        engine.select(SelectMode::Replace, &selected);
        let mut queue = self.queue(engine)?;
        let mut bad_lines = BadLines::new(self.keep_going);
        self.render_lines(
            &mut queue,
            path,
            &Bar::new("Rendering", total),
            &mut bad_lines,
        )?;
        queue.engine.finish()?;
        bad_lines.finish()
    }

    fn queue(&self, mut engine: Engine) -> Result<Queue<'_>> {
        let environments = self.style.apply(&self.setup.shot, &mut engine)?;
        let mut writer = Writer::new(self.claims(engine.scene()));
        if let Some((path, legend)) = self.legend.as_ref().zip(engine.legend()) {
            let json = legend_json(legend);
            writer.write(vec![(
                path.clone(),
                Box::new(|out| write_json_line(out, &json)),
            )])?;
        }
        Ok(Queue::new(
            engine,
            writer,
            &self.files,
            &self.style,
            &self.select_at,
            environments,
        ))
    }

    /// Every file that this run reads.
    fn claims(&self, scene: &Scene) -> Claims {
        Claims::reading(
            self.setup
                .inputs(scene)
                .chain(self.views.as_deref())
                .chain(self.style.light.environment_name()),
        )
    }

    fn render_lines(
        &self,
        queue: &mut Queue,
        path: &Path,
        bar: &Bar,
        bad_lines: &mut BadLines,
    ) -> Result<()> {
        let flush = |queue: &mut Queue, views: &Views| {
            let flushed = queue.flush(Some(bar));
            flushed.map_err(|failure| failure.error.context(views.place_of(failure.number)))
        };
        let mut views = Views::open(path, (&self.setup.shot, &self.style.light))?;
        let mut count = 0;
        while let Some(line) = views.read(queue.engine.scene())? {
            count += 1;
            let has_own_names = self.files.check_count(count);
            // Answers keep the order of the lines, and an error takes nothing from the lines before it.
            if has_own_names.is_err()
                || !line
                    .as_ref()
                    .is_ok_and(|view| queue.has_room_for(&view.shot))
            {
                flush(queue, &views)?;
            }
            has_own_names.with_context(|| views.place())?;
            let queued = line.and_then(|view| {
                let pushed = queue.push(&view.shot, &view.light, view.number);
                pushed.map_err(|error| views.reject(view.number, error))
            });
            // Whoever feeds a pipe may be waiting for these views before it writes the next line.
            if queued.is_err() || !views.has_line() {
                flush(queue, &views)?;
            }
            if let Err(line) = queued {
                self.answer_bad_line(&mut queue.writer, line, bad_lines)?;
                bar.step();
            }
            if self
                .files
                .patterns()
                .all(|path| queue.writer.is_closed(path))
            {
                break;
            }
        }
        ensure!(count > 0, "{} holds no views", path.display());
        Ok(())
    }

    fn answer_bad_line(
        &self,
        writer: &mut Writer,
        line: BadLine,
        bad_lines: &mut BadLines,
    ) -> Result<()> {
        let message = sentence(&line.error);
        let answer = bad_lines.answer(line)?;
        log::error!("{message}");
        let Some(stream) = self.files.answer_stream() else {
            return Ok(());
        };
        writer.write(vec![(
            stream.into(),
            Box::new(|out| write_json_line(out, &answer)),
        )])
    }

    /// Checks each view and the names of its files. Returns how many there are.
    fn check_views(&self, scene: &Scene, path: &Path) -> Result<u64> {
        let mut claims = self.claims(scene);
        let mut views = Views::open(path, (&self.setup.shot, &self.style.light))?;
        let mut total = 0;
        while let Some(line) = views.read(scene)? {
            total += 1;
            let view = match line {
                Ok(view) => view,
                Err(_) if self.keep_going => continue,
                Err(line) => return Err(line.error),
            };
            self.files
                .check_count(total)
                .and_then(|()| self.files.claim(&mut claims, view.number))
                .with_context(|| views.place())?;
        }
        Ok(total)
    }
}

fn legend_json(legend: &Legend) -> Value {
    let entry = |(label, color): &(String, [u8; 3])| json!({"label": label, "color": color});
    let entries: Vec<_> = legend.entries.iter().map(entry).collect();
    json!({"entries": entries, "ramp": legend.is_ramp, "omitted": legend.omitted, "missing": legend.missing})
}
