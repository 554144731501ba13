//! Draws the selected edges and vertices, which the engine leaves to its caller.
//!
//! A frame's work is bounded, whatever is selected. An even sample of the selection is taken when that changes, and a
//! ray tells whether each mark is hidden when the view changes. Hidden ones are drawn faintly.

use std::sync::Arc;

use egui::{Mesh, Rect, Shape, Vec2};
use glam::DVec3;
use rayon::prelude::*;

use super::Canvas;
use crate::inspector::document::Document;
use crate::inspector::{sight, theme};
use vkpick::scene::{Element, Scene, View};
use vkpick::{ElementSet, Engine, ObjectId};

/// The most edges or vertices that are drawn, and about the most rays that a frame casts for them.
const MOST_MARKS: usize = 5000;
/// An edge may be partly hidden, so it is tested in pieces of about this many pixels.
const PIECE_PIXELS: f64 = 8.0;

/// An edge, a piece of one, or a vertex, whose ends are then equal.
#[derive(Clone, Copy)]
struct Mark {
    id: ObjectId,
    ends: [DVec3; 2],
}

impl Mark {
    /// `None` for a triangle, a line or a point, which the engine highlights.
    fn of((id, element): (ObjectId, Element)) -> Option<Self> {
        let ends = [*element.corners.first()?, *element.corners.last()?];
        element.index.is_none().then_some(Self { id, ends })
    }

    fn pieces(self, view: &View, most: usize) -> impl Iterator<Item = Self> {
        let [from, to] = self.ends;
        let pixels = match (view.project(from), view.project(to)) {
            (Some(from), Some(to)) => from.distance(to),
            _ => f64::INFINITY,
        };
        let count = ((pixels / PIECE_PIXELS) as usize).clamp(1, most);
        let stop = move |index: usize| from + (to - from) * (index as f64 / count as f64);
        (0..count).map(move |index| Self {
            ends: [stop(index), stop(index + 1)],
            ..self
        })
    }
}

/// The scene's time and clip, and the document's revision.
type Pose = (Option<f64>, Option<usize>, u64);

#[derive(Default)]
pub struct Marks {
    sample: Vec<Mark>,
    sampled: Option<(Arc<ElementSet>, Pose)>,
    is_thinned: bool,
    /// The pieces to draw, each with whether it is in plain sight.
    pieces: Vec<(Mark, bool)>,
    /// The view that they were tested in.
    outlook: Option<View>,
}

impl Marks {
    /// How many edges or vertices are drawn, if that is not all of them.
    pub fn thinned_to(&self) -> Option<usize> {
        self.is_thinned.then_some(self.sample.len())
    }

    pub fn update(&mut self, document: &mut Document, is_playing: bool) {
        let set = &document.state().elements.set().clone();
        let revision = document.revision();
        let engine = &mut document.engine;
        let scene = engine.scene();
        let pose = (scene.time(), scene.clip(), revision);
        let is_current = |(old, old_pose): &(_, Pose)| Arc::ptr_eq(old, set) && *old_pose == pose;
        if !self.sampled.as_ref().is_some_and(is_current) {
            self.take_sample(scene, set, is_playing && scene.is_animated());
            self.sampled = Some((set.clone(), pose));
            self.outlook = None;
        }
        let outlook = Some(*engine.view());
        if outlook != self.outlook {
            self.outlook = outlook;
            self.look(engine);
        }
    }

    /// An even sample walks the whole set, so one that is needed afresh for every frame takes only its start.
    fn take_sample(&mut self, scene: &Scene, set: &ElementSet, for_each_frame: bool) {
        let stride = if for_each_frame {
            1
        } else {
            set.len().div_ceil(MOST_MARKS).max(1)
        };
        let parts = scene.elements(set).step_by(stride).take(MOST_MARKS);
        self.sample = parts.filter_map(Mark::of).collect();
        self.is_thinned = set.len() > MOST_MARKS && !self.sample.is_empty();
    }

    fn look(&mut self, engine: &mut Engine) {
        self.pieces.clear();
        if self.sample.is_empty() {
            return;
        }
        let view = *engine.view();
        let Ok(caster) = engine.ray_caster() else {
            return;
        };
        let scene = caster.scene();
        let most_pieces = (MOST_MARKS / self.sample.len()).clamp(1, 128);
        let is_shown = |mark: &&Mark| scene.object(mark.id).is_some_and(|object| object.visible);
        let test = |piece: Mark| {
            let middle = piece.ends[0].midpoint(piece.ends[1]);
            let remains = !sight::is_cut_away(scene, middle, view.pixel_size(middle));
            remains.then(|| (piece, sight::is_unobstructed(&caster, &view, middle)))
        };
        let shown = self.sample.par_iter().with_min_len(256).filter(is_shown);
        let pieces = shown.flat_map_iter(|mark| mark.pieces(&view, most_pieces));
        self.pieces = pieces.filter_map(test).collect();
    }

    pub fn show(&self, canvas: &Canvas) {
        // All dark rims come first, or each would nick the piece before it.
        for (mark, is_seen) in &self.pieces {
            if *is_seen && mark.ends[0] != mark.ends[1] {
                canvas.line(&mark.ends, (4.0, theme::WELL));
            }
        }
        let mut dots = Mesh::default();
        for &(Mark { ends, .. }, is_seen) in &self.pieces {
            let color = theme::ACCENT.gamma_multiply(if is_seen { 1.0 } else { 0.3 });
            if ends[0] != ends[1] {
                canvas.line(&ends, (if is_seen { 2.2 } else { 1.2 }, color));
            } else if let Some(at) = canvas.project(ends[0]) {
                let square = |side| Rect::from_center_size(at, Vec2::splat(side));
                if is_seen {
                    dots.add_colored_rect(square(7.0), theme::WELL);
                }
                dots.add_colored_rect(square(if is_seen { 5.0 } else { 3.0 }), color);
            }
        }
        canvas.painter.add(Shape::mesh(dots));
    }

    /// Draws the edge, the vertex or the point that a click would select.
    pub fn show_hovered(canvas: &Canvas, scene: &Scene, hovered: &ElementSet) {
        for (_, element) in scene.elements(hovered) {
            match *element.corners {
                [point] => canvas.dot(point, 4.5, theme::TOOL),
                [from, to] => canvas.bold_line(&[from, to], 2.4, theme::TOOL),
                _ => {}
            }
        }
    }
}
