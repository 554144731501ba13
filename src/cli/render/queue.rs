//! Gathers views, so that the engine can draw many at once.

use anyhow::Result;

use super::outputs::Files;
use crate::cli::progress::Bar;
use crate::options::light::{Environments, Light};
use crate::options::shot::Shot;
use crate::options::style::Style;
use crate::options::values::{self, At};
use crate::report::Writer;
use crate::{BatchView, Engine, Highlight, Image, Query, Rendered, SelectMode};

/// Views that wait to be drawn. They all share the pose and the look that the engine has now.
pub(super) struct Queue<'a> {
    pub engine: Engine,
    pub writer: Writer,
    files: &'a Files,
    style: &'a Style,
    select_at: &'a [At],
    environments: Environments,
    posed_as: Option<Shot>,
    views: Vec<BatchView>,
    /// For each view, what `{view}` stands for.
    numbers: Vec<usize>,
}

/// Why the views from one on were not written.
pub(super) struct Failure {
    pub number: usize,
    pub error: anyhow::Error,
}

impl<'a> Queue<'a> {
    pub fn new(
        engine: Engine,
        writer: Writer,
        files: &'a Files,
        style: &'a Style,
        select_at: &'a [At],
        environments: Environments,
    ) -> Self {
        Self {
            engine,
            writer,
            files,
            style,
            select_at,
            environments,
            posed_as: None,
            views: Vec::new(),
            numbers: Vec::new(),
        }
    }

    /// Whether a shot can be drawn along with those that wait.
    pub fn has_room_for(&self, shot: &Shot) -> bool {
        self.is_posed_for(shot) && !self.needs_own_frame() && !self.environments.is_full()
    }

    /// The queue must be empty, or have room for the shot.
    pub fn push(&mut self, shot: &Shot, light: &Light, number: usize) -> Result<()> {
        if self.environments.is_full() {
            self.environments.clear(&mut self.engine);
        }
        if !self.is_posed_for(shot) {
            self.posed_as = None;
            shot.pose(self.engine.scene_mut())?;
            *self.engine.look_mut() = self.style.look(shot, self.engine.scene());
            self.posed_as = Some(shot.clone());
        }
        let mut view = BatchView::from(shot.view(self.engine.scene())?);
        if self.files.output.is_some() {
            view.lighting = Some(self.environments.lighting(&mut self.engine, light)?);
            view.background = Some(light.background());
        }
        self.views.push(view);
        self.numbers.push(number);
        Ok(())
    }

    /// Draws and writes the views, which empties the queue.
    pub fn flush(&mut self, bar: Option<&Bar>) -> Result<(), Failure> {
        let views = std::mem::take(&mut self.views);
        let numbers = std::mem::take(&mut self.numbers);
        let mut written = 0;
        let drawn = self.draw(&views, &numbers, || {
            written += 1;
            if let Some(bar) = bar {
                bar.step();
            }
        });
        drawn.map_err(|error| Failure {
            number: numbers[written.min(numbers.len() - 1)],
            error,
        })
    }

    fn is_posed_for(&self, shot: &Shot) -> bool {
        self.posed_as
            .as_ref()
            .is_some_and(|last| last.has_pose_and_sky_of(shot))
    }

    /// A batch's pictures have no pick pass, so they can show neither a highlight nor its attachment.
    fn needs_own_frame(&self) -> bool {
        let has_highlights = !self.select_at.is_empty() || self.engine.selection_len() > 0;
        self.files.output.is_some() && (has_highlights || self.engine.look().debug_view)
    }

    fn draw(
        &mut self,
        views: &[BatchView],
        numbers: &[usize],
        mut on_written: impl FnMut(),
    ) -> Result<()> {
        let Some(first) = views.first() else {
            return Ok(());
        };
        let mut outputs = self.files.outputs();
        let mut own_frame = None;
        if self.needs_own_frame() {
            outputs.color = false;
            self.engine.set_view(first.view);
            let look = self.engine.look_mut();
            look.lighting = first.lighting.unwrap_or_default();
            look.background = first.background.unwrap_or_default();
            own_frame = Some(self.highlighted_picture()?);
        }
        self.engine.render_batch(views, outputs, |rendered| {
            let groups = rendered.iter().map(|&view| {
                let color = own_frame
                    .as_ref()
                    .map_or(view.color, |picture| picture.rgba.as_chunks().0);
                self.files
                    .group(Rendered { color, ..view }, numbers[view.index])
            });
            self.writer.write_each(groups, &mut on_written)
        })
    }

    /// As in the viewer, the frame highlights from the GPU's result before the CPU has seen it.
    fn highlighted_picture(&mut self) -> Result<Image> {
        let mut tickets = Vec::new();
        for &at in self.select_at {
            let mode = if tickets.is_empty() {
                SelectMode::Replace
            } else {
                SelectMode::Add
            };
            let query = Query::pixel(values::pixel(at));
            tickets.push(self.engine.request(&query, Highlight::Select(mode))?);
        }
        let picture = self.engine.render()?;
        for ticket in tickets {
            self.engine.wait(ticket)?;
        }
        Ok(picture)
    }
}
