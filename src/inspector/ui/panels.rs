//! Runs egui: it takes the window's events, and makes the overlay that the engine draws.

use std::time::Instant;

use egui::epaint::{ClippedShape, Primitive};
use egui::{Context, Order, Rect, Shape, ViewportId, pos2, vec2};
use vkpick::Pixel;
use vkpick::interact::{Button, Input};
use vkpick::viewer::{Error, Overlay, OverlayVertex};
use winit::dpi::PhysicalPosition;
use winit::event::{DeviceId, WindowEvent};
use winit::window::{CursorIcon, Window};

use super::fonts::Fonts;
use super::frame::Contents;
use crate::inspector::input::Action;
use crate::inspector::layout::Margins;
use crate::inspector::workspace::Workspace;
use crate::inspector::{drawing, theme};
use crate::viewer::platform;

pub struct Panels {
    context: Context,
    input: egui_winit::State,
    contents: Contents,
    fonts: Fonts,
    overlay: Overlay,
    /// Each text on screen, with the pixel at its middle.
    texts: Vec<(String, [i32; 2])>,
    repaint_at: Option<Instant>,
    /// Where egui was last told that the pointer is.
    pointer: Option<Pixel>,
    held: Option<Button>,
    /// The cursor that was last set for the scene; `None` while the pointer is on a panel.
    scene_cursor: Option<CursorIcon>,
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
            contents: Contents::default(),
            fonts: Fonts::default(),
            overlay: Overlay::default(),
            texts: Vec::new(),
            repaint_at: None,
            pointer: None,
            held: None,
            scene_cursor: None,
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
    pub fn has_backlog(&self, workspace: &Workspace, next: Option<Input>) -> bool {
        let cannot_wait = |event: &_| match event {
            egui::Event::PointerButton { .. } | egui::Event::Key { .. } => true,
            egui::Event::PointerMoved(_) => matches!(next, Some(Input::Release(_))),
            _ => false,
        };
        workspace.requests.focus_search || self.input.egui_input().events.iter().any(cannot_wait)
    }

    /// Whether a button that went down on a panel is still held.
    pub fn holds_button(&self) -> bool {
        self.held.is_some()
    }

    /// Whether something floats over the scene at a pixel of the window. An open menu or question takes every click.
    pub fn covers(&self, workspace: &Workspace, at: Pixel) -> bool {
        let point = pos2(at.x as f32, at.y as f32) / self.context.pixels_per_point();
        let floats = self
            .context
            .layer_id_at(point)
            .is_some_and(|layer| layer.order != Order::Background);
        floats || self.context.any_popup_open() || workspace.dialogs.is_modal()
    }

    /// Whether a key belongs to a question, a text field or a menu, rather than to the action that it is bound to.
    pub fn wants_key(&self, workspace: &Workspace, action: Option<Action>) -> bool {
        use Action::*;
        match action {
            Some(Quit) => false,
            _ if workspace.dialogs.is_modal() => true,
            Some(Open | Save | SaveAs | Screenshot | Reload) => false,
            Some(Cancel) if self.context.any_popup_open() => true,
            _ => self.context.text_edit_focused(),
        }
    }

    pub fn drop_focus(&mut self) {
        self.context.memory_mut(|memory| memory.stop_text_input());
    }

    pub fn repaint_at(&self) -> Option<Instant> {
        self.repaint_at
    }

    /// The panels as they were last laid out.
    pub fn overlay(&self) -> &Overlay {
        &self.overlay
    }

    pub fn texts(&self) -> &[(String, [i32; 2])] {
        &self.texts
    }

    /// Those that no font on this system has.
    pub fn missing_letters(&self) -> String {
        self.fonts.missing.iter().collect()
    }

    /// Runs the panels. `place` gets the margins that they leave around the scene, before the overlays are drawn.
    pub fn lay_out(
        &mut self,
        window: &Window,
        size: [u32; 2],
        workspace: &mut Workspace,
        mut place: impl FnMut(&mut Workspace, Margins) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut placed = Ok(());
        let mut input = self.input.take_egui_input(window);
        // The window may already have been resized again.
        let points = vec2(size[0] as f32, size[1] as f32) / window.scale_factor() as f32;
        input.screen_rect = Some(Rect::from_min_size(pos2(0.0, 0.0), points));
        let revision = workspace.document.revision();
        let mut output = self.context.run_ui(input, |ui| {
            let (whole, scale) = (ui.max_rect(), ui.pixels_per_point());
            let free = self.contents.around_scene(ui, workspace);
            let [near, far] =
                [free.min - whole.min, whole.max - free.max].map(|margin| (margin * scale).round());
            let pixels = |margin: egui::Vec2| [margin.x as u32, margin.y as u32];
            placed = place(
                workspace,
                Margins {
                    near: pixels(near),
                    far: pixels(far),
                },
            );
            let [width, height] = workspace.document.engine.view().size();
            let scene = Rect::from_min_size(
                (near / scale).to_pos2(),
                vec2(width as f32, height as f32) / scale,
            );
            self.contents.over_scene(ui, workspace, scene);
            if let Some(text) = workspace.requests.clipboard.take() {
                ui.copy_text(text);
            }
            if self.held.is_none() && !workspace.mouse.is_held() && !ui.text_edit_focused() {
                workspace.document.end_gesture();
            }
            // The panels that came first have not seen what a later one changed.
            if workspace.document.revision() != revision {
                ui.request_repaint();
            }
        });
        workspace.requests.focus_search = false;
        self.set_scene_cursor(window, output.platform_output.cursor_icon);
        self.input
            .handle_platform_output(window, output.platform_output);
        self.texts = texts_in(&output.shapes, output.pixels_per_point);
        let has_new_glyphs = !output.textures_delta.is_empty();
        // The only texture is the font atlas, which is read whole. egui insists that no update is dropped unseen.
        output.textures_delta.clear();
        self.fill_overlay(output.shapes, has_new_glyphs)?;
        let viewport = output.viewport_output.get(&ViewportId::ROOT);
        self.repaint_at =
            viewport.and_then(|viewport| Instant::now().checked_add(viewport.repaint_delay));
        let texts = self.texts.iter().map(|(text, _)| text.as_str());
        if self
            .fonts
            .cover(texts, &self.context, &mut workspace.shown.fonts)
        {
            self.repaint_at = Some(Instant::now());
        }
        placed
    }

    fn fill_overlay(
        &mut self,
        mut shapes: Vec<ClippedShape>,
        has_new_glyphs: bool,
    ) -> Result<(), vkpick::Error> {
        let scale = self.context.pixels_per_point();
        if has_new_glyphs {
            let atlas = self.context.fonts(|fonts| fonts.image());
            let rgba: Vec<_> = atlas
                .pixels
                .iter()
                .flat_map(|color| color.to_array())
                .collect();
            self.overlay
                .set_atlas(atlas.size.map(|side| side as u32), &rgba)?;
        }
        for clipped in &mut shapes {
            drawing::set_in_reading_order(&mut clipped.shape, scale);
        }
        self.overlay.clear();
        for clipped in self.context.tessellate(shapes, scale) {
            let Primitive::Mesh(mesh) = clipped.primitive else {
                continue;
            };
            let pixel =
                |corner: egui::Pos2| Pixel::new(corner.x.round() as i32, corner.y.round() as i32);
            let clip = clipped.clip_rect * scale;
            let vertices = mesh.vertices.iter().map(|vertex| OverlayVertex {
                position: (vertex.pos * scale).into(),
                uv: vertex.uv.into(),
                color: vertex.color.to_array(),
            });
            if clip.size().min_elem() >= 1.0 {
                let clip = vkpick::Rect::new(pixel(clip.min), pixel(clip.max - vec2(1.0, 1.0)));
                self.overlay.add(clip, vertices, &mesh.indices)?;
            }
        }
        Ok(())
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
}

fn texts_in(shapes: &[ClippedShape], scale: f32) -> Vec<(String, [i32; 2])> {
    let text_of = |clipped: &ClippedShape| {
        let Shape::Text(text) = &clipped.shape else {
            return None;
        };
        let shown = text.visual_bounding_rect().intersect(clipped.clip_rect);
        let middle = shown.center() * scale;
        shown.is_positive().then(|| {
            (
                text.galley.text().into(),
                [middle.x as i32, middle.y as i32],
            )
        })
    };
    shapes.iter().filter_map(text_of).collect()
}
