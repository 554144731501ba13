//! The axes at the picture's top right. A click on an axis looks along it.

use egui::{Align2, Area, Color32, FontId, Id, Rect, Sense, Stroke, Ui, Vec2, vec2};
use glam::DVec3;

use crate::inspector::theme;
use crate::inspector::workspace::Workspace;

const ARM: f32 = 28.0;
const TIP: f32 = 8.0;

pub fn show(ui: &Ui, workspace: &mut Workspace, scene: Rect) {
    let side = 2.0 * (ARM + TIP);
    let corner = scene.right_top() + vec2(-side - 12.0, 12.0);
    Area::new(Id::new("axes")).fixed_pos(corner).show(ui, |ui| {
        let (rect, response) = ui.allocate_exact_size(Vec2::splat(side), Sense::CLICK);
        let [right, top, back] = workspace.document.engine.view().camera().axes();
        let tip =
            |side: DVec3| rect.center() + vec2(side.dot(right) as f32, -side.dot(top) as f32) * ARM;
        let mut ends: Vec<_> = (0..3)
            .flat_map(|axis| [(axis, DVec3::AXES[axis]), (axis, -DVec3::AXES[axis])])
            .collect();
        ends.sort_by(|(_, a), (_, b)| a.dot(back).total_cmp(&b.dot(back)));
        let is_pointed_at = |side| {
            response
                .hover_pos()
                .is_some_and(|at| at.distance(tip(side)) <= TIP + 2.0)
        };
        let pointed_at = ends
            .iter()
            .rev()
            .map(|&(_, side)| side)
            .find(|&side| is_pointed_at(side));

        let painter = ui.painter().with_clip_rect(scene);
        painter.circle_filled(
            rect.center(),
            ARM + TIP + 3.0,
            Color32::from_black_alpha(if response.hovered() { 90 } else { 40 }),
        );
        for (axis, side) in ends {
            let color = theme::AXES[axis];
            let rim = Stroke::new(
                1.5,
                if pointed_at == Some(side) {
                    Color32::WHITE
                } else {
                    color
                },
            );
            if side[axis] > 0.0 {
                painter.line_segment([rect.center(), tip(side)], (2.0, color));
                painter.circle(tip(side), TIP - 1.0, color, rim);
                painter.text(
                    tip(side),
                    Align2::CENTER_CENTER,
                    &"XYZ"[axis..=axis],
                    FontId::monospace(11.0),
                    Color32::BLACK,
                );
            } else {
                painter.circle(tip(side), TIP - 3.0, color.gamma_multiply(0.3), rim);
            }
        }
        if let Some(side) = pointed_at.filter(|_| response.clicked()) {
            // A second click goes to the opposite side, which is hidden behind this one.
            workspace.navigator.look_from(
                &mut workspace.document,
                if side.dot(back) > 0.9999 { -side } else { side },
            );
        }
    });
}
