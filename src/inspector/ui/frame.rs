//! Where each panel goes.

use egui::{Panel, Rect, Ui, vec2};

use super::parts::PartsList;
use super::properties::Details;
use super::tree::Tree;
use super::{axes, bars, context_menu, menu, overlays, popups, prompts, sidebar};
use crate::inspector::drawing::{Canvas, Marks};
use crate::inspector::theme;
use crate::inspector::workspace::Workspace;

/// A window narrower than these, in points, has no room for the sidebar, or for the tree as well.
const WIDTH_FOR_SIDEBAR: f32 = 600.0;
const WIDTH_FOR_TREE: f32 = 800.0;
/// Below this size it shows only the scene.
const SMALLEST_WITH_BARS: egui::Vec2 = vec2(240.0, 160.0);

/// What the panels remember from one frame to the next.
#[derive(Default)]
pub struct Contents {
    tree: Tree,
    parts: PartsList,
    shows_parts: bool,
    details: Details,
    marks: Marks,
    /// The measurement whose row in the list the pointer is on.
    pointed_row: Option<usize>,
}

impl Contents {
    /// Shows the panels around the edges, and returns what is left.
    pub fn around_scene(&mut self, ui: &mut Ui, workspace: &mut Workspace) -> Rect {
        let size = ui.max_rect().size();
        if size.x < SMALLEST_WITH_BARS.x || size.y < SMALLEST_WITH_BARS.y {
            return ui.available_rect_before_wrap();
        }
        Panel::top("menu")
            .frame(theme::bar())
            .show(ui, |ui| menu::show(ui, workspace));
        Panel::bottom("status")
            .frame(theme::bar())
            .show(ui, |ui| bars::status(ui, workspace));
        let side = |panel: Panel, width| {
            panel
                .frame(theme::side())
                .default_size(width)
                .size_range(180.0..=(size.x * 0.4).max(180.0))
        };
        let width_for_tree = if workspace.shown.sidebar {
            WIDTH_FOR_TREE
        } else {
            WIDTH_FOR_SIDEBAR
        };
        if workspace.shown.tree && size.x >= width_for_tree {
            side(Panel::left("tree"), 230.0).show(ui, |ui| self.lists(ui, workspace));
        }
        if workspace.shown.sidebar && size.x >= WIDTH_FOR_SIDEBAR {
            side(Panel::right("sidebar"), 290.0).show(ui, |ui| {
                self.pointed_row = sidebar::show(ui, workspace, &mut self.details, &self.marks);
            });
        }
        if workspace.document.scene().is_animated() {
            Panel::bottom("animation")
                .frame(theme::bar())
                .show(ui, |ui| bars::animation(ui, workspace));
        }
        ui.available_rect_before_wrap()
    }

    fn lists(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        self.shows_parts &= !workspace.requests.focus_search;
        ui.horizontal(|ui| {
            ui.spacing_mut().item_spacing.x = 2.0;
            ui.selectable_value(&mut self.shows_parts, false, "Tree");
            ui.selectable_value(&mut self.shows_parts, true, "Parts list");
        });
        if self.shows_parts {
            self.parts.show(ui, workspace);
        } else {
            self.tree.show(ui, workspace);
        }
    }

    /// Shows what lies over the scene's picture, which is at `scene`.
    pub fn over_scene(&mut self, ui: &Ui, workspace: &mut Workspace, scene: Rect) {
        self.marks
            .update(&mut workspace.document, workspace.player.is_playing());
        let canvas = Canvas {
            painter: ui.painter().with_clip_rect(scene),
            view: *workspace.document.engine.view(),
            corner: scene.min,
        };
        overlays::show(ui, workspace, &canvas, &self.marks, self.pointed_row.take());
        if scene.size().min_elem() >= SMALLEST_WITH_BARS.y {
            axes::show(ui, workspace, scene);
        }
        context_menu::show(ui, workspace, &canvas);
        popups::show(ui, workspace, scene);
        prompts::show(ui, workspace);
    }
}
