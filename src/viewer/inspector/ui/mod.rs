//! The panels and overlays, drawn with egui.

mod bars;
mod gizmo;
mod look;
mod measuring;
mod menu;
mod overlays;
mod popups;
mod properties;
mod sections;
mod sidebar;
mod tree;
mod widgets;

use std::time::{Duration, Instant};

use egui::epaint::{ImageDelta, TextureAtlas};
use egui::{
    ClippedPrimitive, Context, Order, Rect, TextureId, TexturesDelta, Ui, ViewportId, pos2, vec2,
};
use winit::dpi::PhysicalPosition;
use winit::event::{DeviceId, WindowEvent};
use winit::window::{CursorIcon, Window};

use super::bindings::Action;
use super::drawing::Marks;
use super::session::Session;
use super::theme;
use crate::gpu::UiFrame;
use crate::interact::{Button, Input};
use crate::render::Presentation;
use crate::viewer::{Error, platform};
use crate::{Engine, Pixel};

/// A window narrower than these, in points, has no room for the sidebar, or for the tree as well.
const WIDTH_FOR_SIDEBAR: f32 = 600.0;
const WIDTH_FOR_TREE: f32 = 800.0;
/// Below this size it shows only the scene.
const SMALLEST_WITH_BARS: egui::Vec2 = vec2(240.0, 160.0);

pub(super) struct Panels {
    context: Context,
    input: egui_winit::State,
    tree: tree::Tree,
    details: properties::Details,
    marks: Marks,
    /// The measurement whose row in the list the pointer is on.
    pointed_row: Option<usize>,
    primitives: Vec<ClippedPrimitive>,
    textures: TexturesDelta,
    repaint_at: Option<Instant>,
    /// Where egui was last told that the pointer is.
    pointer: Option<Pixel>,
    held: Option<Button>,
    /// The cursor that was last set for the scene; `None` while the pointer is on a panel.
    scene_cursor: Option<CursorIcon>,
    /// How long the last frame took to record and hand over.
    frame_cost: Duration,
}

impl Panels {
    pub fn new(window: &Window) -> Self {
        let context = Context::default();
        theme::apply(&context);
        let scale = Some(window.scale_factor() as f32);
        Self {
            input: egui_winit::State::new(
                context.clone(),
                ViewportId::ROOT,
                window,
                scale,
                None,
                None,
            ),
            context,
            tree: tree::Tree::default(),
            details: properties::Details::default(),
            marks: Marks::default(),
            pointed_row: None,
            primitives: Vec::new(),
            textures: TexturesDelta::default(),
            repaint_at: None,
            pointer: None,
            held: None,
            scene_cursor: None,
            frame_cost: Duration::ZERO,
        }
    }

    /// Returns whether the event calls for a frame.
    pub fn take_event(&mut self, window: &Window, event: &WindowEvent) -> bool {
        self.held = match platform::pointer_input(event) {
            Some(Input::Press(button)) => self.held.or(Some(button)),
            Some(Input::Release(button)) => self.held.filter(|&held| held != button),
            Some(Input::Cancel) => None,
            _ => self.held,
        };
        let repaint = self.input.on_window_event(window, event).repaint;
        let is_idle = matches!(
            event,
            WindowEvent::Moved(_) | WindowEvent::CursorEntered { .. }
        );
        repaint && !is_idle
    }

    /// Tells egui where the pointer is, or that it is not its own. Returns whether that is news.
    pub fn point_at(&mut self, window: &Window, at: Option<Pixel>) -> bool {
        let device_id = DeviceId::dummy();
        let event = at.map_or(WindowEvent::CursorLeft { device_id }, |at| {
            WindowEvent::CursorMoved {
                device_id,
                position: PhysicalPosition::new(at.x, at.y).cast(),
            }
        });
        std::mem::replace(&mut self.pointer, at).is_some() != at.is_some()
            && self.take_event(window, &event)
    }

    /// Whether the panels have yet to act on a button or a key, or on the last move of a drag that `next` ends.
    pub fn has_backlog(&self, session: &Session, next: Option<Input>) -> bool {
        let cannot_wait = |event: &_| match event {
            egui::Event::PointerButton { .. } | egui::Event::Key { .. } => true,
            egui::Event::PointerMoved(_) => matches!(next, Some(Input::Release(_))),
            _ => false,
        };
        session.wishes.focus_search || self.input.egui_input().events.iter().any(cannot_wait)
    }

    /// Whether a button that went down on a panel is still held.
    pub fn holds_button(&self) -> bool {
        self.held.is_some()
    }

    /// Whether something floats over the scene at a pixel of the window. An open menu takes every click.
    pub fn covers(&self, at: Pixel) -> bool {
        let point = pos2(at.x as f32, at.y as f32) / self.context.pixels_per_point();
        self.context.any_popup_open()
            || self
                .context
                .layer_id_at(point)
                .is_some_and(|layer| layer.order != Order::Background)
    }

    /// Whether a key belongs to a text field or a menu rather than to its binding.
    pub fn wants_key(&self, action: Action) -> bool {
        let works_anywhere = matches!(
            action,
            Action::Quit | Action::Open | Action::Screenshot | Action::Reload
        );
        (self.context.text_edit_focused() && !works_anywhere)
            || (self.context.any_popup_open() && action == Action::Cancel)
    }

    pub fn drop_focus(&mut self) {
        self.context.memory_mut(|memory| memory.stop_text_input());
    }

    pub fn repaint_at(&self) -> Option<Instant> {
        self.repaint_at
    }

    /// Runs the panels. `place` gets the margins that they leave around the scene, before the overlays are drawn.
    pub fn lay_out(
        &mut self,
        window: &Window,
        size: [u32; 2],
        session: &mut Session,
        mut place: impl FnMut(&mut Session, [[u32; 2]; 2]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut placed = Ok(());
        let mut input = self.input.take_egui_input(window);
        // The window may already have been resized again.
        let points = vec2(size[0] as f32, size[1] as f32) / window.scale_factor() as f32;
        input.screen_rect = Some(Rect::from_min_size(pos2(0.0, 0.0), points));
        let output = self.context.clone().run_ui(input, |ui| {
            let (whole, scale) = (ui.max_rect(), ui.pixels_per_point());
            let free = self.frame_panels(ui, session);
            let margins =
                [free.min - whole.min, whole.max - free.max].map(|margin| (margin * scale).round());
            placed = place(
                session,
                margins.map(|margin| [margin.x as u32, margin.y as u32]),
            );
            let [width, height] = session.engine.view().size();
            let scene = Rect::from_min_size(
                (margins[0] / scale).to_pos2(),
                vec2(width as f32, height as f32) / scale,
            );
            let is_playing = session.player.is_playing();
            self.marks.update(
                &mut session.engine,
                session.elements.set(),
                session.revision,
                is_playing,
            );
            overlays::show(
                ui,
                session,
                scene,
                &self.marks,
                self.pointed_row.take(),
                self.frame_cost,
            );
            if scene.size().min_elem() >= SMALLEST_WITH_BARS.y {
                gizmo::show(ui, session, scene);
            }
            popups::show(ui, session, scene);
            if let Some(text) = session.wishes.clipboard.take() {
                ui.copy_text(text);
            }
        });
        session.wishes.focus_search = false;
        self.set_scene_cursor(window, output.platform_output.cursor_icon);
        self.input
            .handle_platform_output(window, output.platform_output);
        self.primitives = self
            .context
            .tessellate(output.shapes, output.pixels_per_point);
        self.textures.append(output.textures_delta);
        // A failure that the event loop has yet to see may have closed the device too.
        if std::mem::take(&mut session.wishes.resend_textures)
            || !session.wishes.failures.is_empty()
        {
            let atlas = self.context.fonts(|fonts| fonts.image());
            self.textures.push(
                TextureId::default(),
                ImageDelta::full(atlas, TextureAtlas::texture_options()),
            );
        }
        let delay = output
            .viewport_output
            .get(&ViewportId::ROOT)
            .map(|viewport| viewport.repaint_delay);
        self.repaint_at = delay.and_then(|delay| Instant::now().checked_add(delay));
        placed
    }

    /// egui-winit sets the cursor only while the pointer is egui's own, which it is not over the scene.
    fn set_scene_cursor(&mut self, window: &Window, wanted: egui::CursorIcon) {
        let icon = self.pointer.is_none().then_some(match wanted {
            egui::CursorIcon::Crosshair => CursorIcon::Crosshair,
            _ => CursorIcon::Default,
        });
        if icon != self.scene_cursor && (icon.is_some() || wanted == egui::CursorIcon::Default) {
            window.set_cursor(icon.unwrap_or_default());
        }
        self.scene_cursor = icon;
    }

    /// Shows the panels around the edges, and returns what is left.
    fn frame_panels(&mut self, ui: &mut Ui, session: &mut Session) -> Rect {
        let size = ui.max_rect().size();
        if size.x >= SMALLEST_WITH_BARS.x && size.y >= SMALLEST_WITH_BARS.y {
            egui::Panel::top("menu")
                .frame(theme::bar())
                .show(ui, |ui| menu::show(ui, session));
            egui::Panel::bottom("status")
                .frame(theme::bar())
                .show(ui, |ui| bars::status(ui, session));
            let side = |panel: egui::Panel, width| {
                panel
                    .frame(theme::side())
                    .default_size(width)
                    .size_range(180.0..=(size.x * 0.4).max(180.0))
            };
            if session.shown.tree
                && size.x
                    >= if session.shown.sidebar {
                        WIDTH_FOR_TREE
                    } else {
                        WIDTH_FOR_SIDEBAR
                    }
            {
                side(egui::Panel::left("tree"), 230.0).show(ui, |ui| self.tree.show(ui, session));
            }
            if session.shown.sidebar && size.x >= WIDTH_FOR_SIDEBAR {
                side(egui::Panel::right("sidebar"), 290.0).show(ui, |ui| {
                    self.pointed_row = sidebar::show(ui, session, &mut self.details, &self.marks)
                });
            }
            if session.scene().is_animated() {
                egui::Panel::bottom("animation")
                    .frame(theme::bar())
                    .show(ui, |ui| bars::animation(ui, session));
            }
        }
        ui.available_rect_before_wrap()
    }

    /// Draws the scene with the panels that were last laid out.
    pub fn present(
        &mut self,
        engine: &mut Engine,
        presentation: Presentation,
    ) -> Result<bool, crate::Error> {
        let (started, pixels_per_point) = (Instant::now(), self.context.pixels_per_point());
        let frame = UiFrame {
            primitives: &self.primitives,
            textures: &self.textures,
            pixels_per_point,
        };
        let presented = engine.present_as(Presentation {
            ui: Some(frame),
            ..presentation
        });
        self.textures.clear();
        self.frame_cost = started.elapsed();
        presented
    }
}

impl Drop for Panels {
    /// egui insists that no texture update is dropped unseen.
    fn drop(&mut self) {
        self.textures.clear();
    }
}
