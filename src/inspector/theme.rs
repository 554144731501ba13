//! Colours, spacing and frames.

use egui::{
    Color32, Context, CornerRadius, FontId, Frame, Margin, Shadow, Stroke, TextStyle, Theme, vec2,
};

pub const PANEL: Color32 = Color32::from_rgb(31, 33, 38);
pub const WELL: Color32 = Color32::from_rgb(21, 22, 26);
pub const RAISED: Color32 = Color32::from_rgb(47, 50, 58);
pub const LINE: Color32 = Color32::from_rgb(56, 60, 69);
pub const TEXT: Color32 = Color32::from_rgb(226, 229, 235);
pub const FAINT: Color32 = Color32::from_rgb(150, 156, 168);
pub const CHOSEN: Color32 = Color32::from_rgb(48, 88, 148);
pub const ACCENT: Color32 = Color32::from_rgb(255, 176, 64);
pub const TOOL: Color32 = Color32::from_rgb(110, 214, 255);
pub const NOTE: Color32 = Color32::from_rgb(255, 224, 110);
pub const PROBLEM: Color32 = Color32::from_rgb(255, 128, 116);
pub const AXES: [Color32; 3] = [
    Color32::from_rgb(240, 88, 96),
    Color32::from_rgb(132, 204, 76),
    Color32::from_rgb(80, 150, 250),
];

pub fn apply(context: &Context) {
    context.set_theme(Theme::Dark);
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.all_styles_mut(|style| {
        // Fades and blinking would draw frames in which nothing happens.
        style.animation_time = 0.0;
        style.scroll_animation = egui::style::ScrollAnimation::none();
        style.visuals.text_cursor.blink = false;

        style.interaction.selectable_labels = false;
        style.interaction.resize_grab_radius_side = 5.0;
        style.spacing.item_spacing = vec2(8.0, 5.0);
        style.spacing.button_padding = vec2(8.0, 3.0);
        style.spacing.scroll.fade.strength = 0.0;
        style.spacing.interact_size.y = 20.0;
        style
            .text_styles
            .insert(TextStyle::Small, FontId::proportional(11.0));
        style
            .text_styles
            .insert(TextStyle::Heading, FontId::proportional(16.0));
        style
            .text_styles
            .insert(TextStyle::Monospace, FontId::monospace(11.5));

        let visuals = &mut style.visuals;
        (
            visuals.panel_fill,
            visuals.window_fill,
            visuals.extreme_bg_color,
        ) = (PANEL, PANEL, WELL);
        (visuals.weak_text_color, visuals.window_stroke) = (Some(FAINT), Stroke::new(1.0, LINE));
        (visuals.selection.bg_fill, visuals.selection.stroke) =
            (CHOSEN, Stroke::new(1.0, Color32::WHITE));
        visuals.popup_shadow = Shadow {
            offset: [0, 3],
            blur: 10,
            spread: 0,
            color: Color32::from_black_alpha(90),
        };
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.bg_stroke = Stroke::new(1.0, LINE);
        widgets.noninteractive.fg_stroke.color = TEXT;
        let lit = Color32::from_rgb(66, 71, 82);
        let states = [
            (&mut widgets.inactive, RAISED),
            (&mut widgets.open, RAISED),
            (&mut widgets.hovered, lit),
            (&mut widgets.active, lit),
        ];
        for (state, fill) in states {
            (state.bg_fill, state.weak_bg_fill, state.fg_stroke.color) = (fill, fill, TEXT);
            (state.corner_radius, state.expansion) = (CornerRadius::same(4), 0.0);
        }
        widgets.active.fg_stroke.color = Color32::WHITE;
    });
}

/// For a lesser text in a row, such as an ID.
pub fn aside(is_selected: bool) -> Color32 {
    if is_selected { TEXT } else { FAINT }
}

pub fn bar() -> Frame {
    Frame::new()
        .fill(PANEL)
        .inner_margin(Margin::symmetric(10, 5))
}

pub fn side() -> Frame {
    Frame::new()
        .fill(PANEL)
        .inner_margin(Margin::symmetric(10, 8))
}

/// For what floats over the scene.
pub fn card() -> Frame {
    let frame = Frame::new().fill(PANEL).stroke(Stroke::new(1.0, LINE));
    frame
        .corner_radius(6)
        .inner_margin(Margin::symmetric(12, 8))
}
