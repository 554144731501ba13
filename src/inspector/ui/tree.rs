//! The scene tree and its search field.

use egui::{
    Align, Align2, Color32, FontId, Key, Layout, Rect, ScrollArea, Sense, Shape, Stroke, TextEdit,
    Ui, pos2, vec2,
};

use crate::inspector::actions;
use crate::inspector::document::Selection;
use crate::inspector::document::outline::Item;
use crate::inspector::input::Action;
use crate::inspector::numbers::counted;
use crate::inspector::theme;
use crate::inspector::workspace::Workspace;
use crate::report::printable;
use vkpick::scene::NodeId;
use vkpick::{ObjectId, SelectMode};

const ROW_HEIGHT: f32 = 22.0;
const INDENT: f32 = 12.0;
const SEARCH_HELP: &str = "bolt: a name that holds it\n\"Bolt 1\": exactly that name\n42: that ID\nclass=IfcWall: a property\nclass=IfcWall*: a star stands for any text";

#[derive(Default)]
pub struct Tree {
    search: String,
    /// The selection that the tree last scrolled to, or made itself.
    followed: Selection,
    /// The row that a Shift-click extends from.
    anchor: Option<u32>,
    on_screen: std::ops::Range<usize>,
}

impl Tree {
    pub fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let was_searching = workspace.document.outline.is_searching();
        self.search_field(ui, workspace);
        let mut area = ScrollArea::vertical().auto_shrink(false);
        if workspace.document.state().selection != self.followed
            || was_searching != workspace.document.outline.is_searching()
        {
            self.followed = workspace.document.state().selection.clone();
            let row = workspace.document.outline.reveal(&self.followed);
            if let Some(row) =
                row.filter(|&row| row <= self.on_screen.start || row + 2 >= self.on_screen.end)
            {
                area = area.vertical_scroll_offset(
                    (row as f32 * ROW_HEIGHT - ui.available_height() / 2.0).max(0.0),
                );
            }
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        area.show_rows(
            ui,
            ROW_HEIGHT,
            workspace.document.outline.rows.len(),
            |ui, rows| {
                self.on_screen = rows.clone();
                // A click can fold rows away while they are being drawn.
                let entries: Vec<_> = workspace
                    .document
                    .outline
                    .rows
                    .iter()
                    .copied()
                    .skip(rows.start)
                    .take(rows.len())
                    .collect();
                entries
                    .into_iter()
                    .for_each(|entry| self.row(ui, workspace, entry));
            },
        );
    }

    fn search_field(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let field = TextEdit::singleline(&mut self.search)
            .hint_text("Search: name or key=value")
            .margin(vec2(8.0, 4.0));
        let field = ui
            .add(field.desired_width(ui.available_width()))
            .on_hover_text(SEARCH_HELP);
        if workspace.requests.focus_search {
            field.request_focus();
        }
        let ended_by = |key| field.lost_focus() && ui.input(|input| input.key_pressed(key));
        if ended_by(Key::Escape) {
            self.search.clear();
        }
        let mut wants_all = ended_by(Key::Enter);
        workspace.document.outline.search(&self.search);
        if !workspace.document.outline.is_searching() {
            return;
        }
        let found = workspace.document.outline.rows.len();
        ui.horizontal(|ui| {
            ui.weak(counted(found as u64, "result"));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                wants_all |= ui
                    .add_enabled(found > 0, egui::Button::new("Select all").small())
                    .clicked();
            });
        });
        if wants_all {
            let objects = workspace.document.outline.objects_in_rows(0..found);
            select(workspace, SelectMode::Replace, objects, None);
        }
    }

    fn row(&mut self, ui: &mut Ui, workspace: &mut Workspace, index: u32) {
        let entry = workspace.document.outline.entries[index as usize];
        let is_flat = workspace.document.outline.is_searching();
        let (_, rect) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT));
        let indent = if is_flat {
            0.0
        } else {
            (entry.depth as f32 * INDENT).min(rect.width() / 2.0)
        };
        let square =
            |left: f32| Rect::from_min_size(pos2(left, rect.top()), vec2(18.0, ROW_HEIGHT));
        let (fold, eye) = (square(rect.left() + indent), square(rect.right() - 30.0));
        let sense = |rect, part| ui.interact(rect, ui.id().with((index, part)), Sense::CLICK);
        let (row, eye_button) = (sense(rect, "row"), sense(eye, "eye"));

        let (name, node, is_selected) = match entry.item {
            Item::Object(id) => (
                workspace.document.label(id),
                None,
                workspace.document.state().selection.contains(id),
            ),
            Item::Group(node) => (
                printable(
                    &workspace
                        .document
                        .outline
                        .group_label(workspace.document.scene(), index),
                ),
                Some(node),
                workspace.document.state().selection.node == Some(node),
            ),
        };
        let is_shown = |id| {
            workspace
                .document
                .scene()
                .object(id)
                .is_some_and(|object| object.visible)
        };
        let is_visible = workspace.document.outline.objects(index).any(is_shown);
        let is_hovered = row.contains_pointer();
        if is_selected || is_hovered {
            ui.painter().rect_filled(
                rect,
                4.0,
                if is_selected {
                    theme::CHOSEN
                } else {
                    theme::RAISED
                },
            );
        }
        let color = if is_visible {
            theme::TEXT
        } else {
            theme::FAINT.gamma_multiply(0.7)
        };
        let mut text =
            egui::text::LayoutJob::simple_singleline(name, FontId::proportional(13.0), color);
        text.wrap = egui::text::TextWrapping::truncate_at_width(eye.left() - fold.right());
        let text = ui.painter().layout_job(text);
        let row = if text.elided {
            row.on_hover_text(text.text())
        } else {
            row
        };
        ui.painter().galley(
            pos2(fold.right(), rect.center().y - text.size().y / 2.0),
            text,
            color,
        );
        if is_hovered || !is_visible {
            draw_eye(
                ui,
                eye,
                is_visible,
                if eye_button.hovered() {
                    Color32::WHITE
                } else {
                    theme::FAINT
                },
            );
        } else if let Item::Object(id) = entry.item {
            // Parts often share a name.
            let (at, faint) = (
                pos2(rect.right() - 6.0, rect.center().y),
                theme::aside(is_selected),
            );
            ui.painter().text(
                at,
                Align2::RIGHT_CENTER,
                id,
                FontId::proportional(11.0),
                faint,
            );
        }
        if node.is_some() {
            draw_fold(ui, fold, entry.open && !is_flat);
            if !is_flat && sense(fold, "fold").clicked() {
                workspace.document.outline.toggle(index);
            }
        } else {
            ui.painter().circle_filled(fold.center(), 1.5, theme::FAINT);
        }

        if eye_button
            .on_hover_text(if is_visible { "Hide" } else { "Show" })
            .clicked()
        {
            let objects = workspace.document.outline.objects(index).collect();
            let mode = if is_visible {
                SelectMode::Add
            } else {
                SelectMode::Remove
            };
            workspace.settle();
            workspace
                .document
                .edit(|state| state.change_hidden(mode, objects));
        } else if row.double_clicked() {
            actions::perform(workspace, Action::FrameSelection);
        } else if row.clicked() {
            let (modifiers, outline) = (
                ui.input(|input| input.modifiers),
                &workspace.document.outline,
            );
            let place = |entry| outline.rows.binary_search(&entry).ok();
            match self
                .anchor
                .filter(|_| modifiers.shift)
                .and_then(place)
                .zip(place(index))
            {
                Some((from, to)) => {
                    let objects = outline.objects_in_rows(from.min(to)..from.max(to) + 1);
                    select(workspace, SelectMode::Replace, objects, None);
                }
                None => {
                    let mode = if modifiers.command || modifiers.shift {
                        SelectMode::Toggle
                    } else {
                        SelectMode::Replace
                    };
                    let objects = outline.objects(index).collect();
                    select(workspace, mode, objects, node);
                    self.anchor = Some(index);
                }
            }

            self.followed = workspace.document.state().selection.clone();
        }
    }
}

/// Selects from a list. `node` is the group that `objects` make up.
pub fn select(
    workspace: &mut Workspace,
    mode: SelectMode,
    objects: Vec<ObjectId>,
    node: Option<NodeId>,
) {
    workspace.settle();
    workspace.picks.stack.clear();
    workspace.document.edit(|state| {
        state.select(mode, objects, None);
        state.selection.node = node.filter(|_| mode == SelectMode::Replace);
    });
}

fn draw_fold(ui: &Ui, rect: Rect, open: bool) {
    let corners = [vec2(-2.0, -4.0), vec2(3.0, 0.0), vec2(-2.0, 4.0)];
    let corners = corners.map(|corner| {
        rect.center()
            + if open {
                vec2(-corner.y, corner.x)
            } else {
                corner
            }
    });
    ui.painter().add(Shape::convex_polygon(
        corners.to_vec(),
        theme::FAINT,
        Stroke::NONE,
    ));
}

fn draw_eye(ui: &Ui, rect: Rect, open: bool, color: Color32) {
    ui.painter().text(
        rect.center(),
        Align2::CENTER_CENTER,
        "👁",
        FontId::proportional(14.0),
        color,
    );
    if !open {
        ui.painter().line_segment(
            [
                rect.center() + vec2(-6.0, 6.0),
                rect.center() + vec2(6.0, -6.0),
            ],
            (1.2, color),
        );
    }
}
