//! The parts list: each distinct part that is shown, with how many there are of it.

use std::sync::Arc;

use egui::{Align, Button, Layout, RichText, ScrollArea, Ui};
use vkpick::{ObjectId, SelectMode};

use super::tree;
use super::widgets::action_button;
use crate::inspector::document::parts::{self, ListedPart};
use crate::inspector::input::Action;
use crate::inspector::numbers::{counted, thousands};
use crate::inspector::theme;
use crate::inspector::workspace::Workspace;
use crate::report::printable;

const ROW_HEIGHT: f32 = 22.0;

#[derive(Default)]
pub struct PartsList {
    rows: Vec<ListedPart>,
    /// The scene that they are of, and what was hidden in it.
    listed: Option<(u32, Arc<[ObjectId]>)>,
}

impl PartsList {
    pub fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace) {
        let document = &workspace.document;
        let now = Some((
            workspace.files.generation,
            document.state().arrangement.hidden.clone(),
        ));
        if self.listed != now {
            self.rows = parts::list(document.scene());
            self.listed = now;
        }
        ui.horizontal(|ui| {
            ui.weak(counted(self.rows.len() as u64, "distinct part"));
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
                action_button(ui, workspace, "Export…", Action::ExportParts);
            });
        });
        ui.spacing_mut().item_spacing.y = 0.0;
        let area = ScrollArea::vertical().id_salt("parts").auto_shrink(false);
        area.show_rows(ui, ROW_HEIGHT, self.rows.len(), |ui, rows| {
            for part in &self.rows[rows] {
                row(ui, workspace, part);
            }
        });
    }
}

fn row(ui: &mut Ui, workspace: &mut Workspace, ListedPart { label, copies }: &ListedPart) {
    let document = &workspace.document;
    let is_selected = copies
        .iter()
        .all(|&id| document.state().selection.contains(id));

    let quantity = RichText::new(format!("× {}", thousands(copies.len() as u64)))
        .color(theme::aside(is_selected));
    let button = Button::selectable(is_selected, printable(label))
        .right_text(quantity)
        .truncate();
    let response = ui.add_sized([ui.available_width(), ROW_HEIGHT], button);
    if response.on_hover_text(printable(label)).clicked() {
        let adds = ui.input(|input| input.modifiers.command || input.modifiers.shift);
        let mode = if adds {
            SelectMode::Toggle
        } else {
            SelectMode::Replace
        };
        tree::select(workspace, mode, copies.to_vec(), None);
    }
}
