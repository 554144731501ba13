//! Puts right-to-left text in reading order, by the Unicode Bidirectional Algorithm.
//!
//! egui shapes each Hebrew or Arabic word from right to left, but sets the words from left to right. So the glyphs of
//! each finished row are moved to where they belong. The text itself stays as it is, for copying and searching.

use std::sync::Arc;

use egui::Shape;
use egui::epaint::text::{Glyph, Row};
use unicode_bidi::{BidiDataSource, HardcodedBidiData, ParagraphBidiInfo};

const VERTICES_OF_A_GLYPH: usize = 4;

/// `scale` is the pixels for each of egui's points.
pub fn set_in_reading_order(shape: &mut Shape, scale: f32) {
    let Shape::Text(text) = shape else {
        return;
    };
    if !text.galley.text().chars().any(is_shaped_reversed) {
        return;
    }
    let galley = Arc::make_mut(&mut text.galley);
    let level = ParagraphBidiInfo::new(galley.text(), None).paragraph_level;
    for placed in &mut galley.rows {
        reorder_row(Arc::make_mut(&mut placed.row), level, scale);
    }
}

/// Unicode's blocks of right-to-left scripts. The shaper reverses their digits too.
fn is_shaped_reversed(letter: char) -> bool {
    matches!(letter, '\u{590}'..='\u{8FF}' | '\u{FB1D}'..='\u{FDFF}' | '\u{FE70}'..='\u{FEFC}')
}

/// A glyph, and where the pen was before it. A mark is drawn off the pen, and does not advance it.
struct Set {
    glyph: Glyph,
    pen: f32,
}

fn reorder_row(row: &mut Row, paragraph_level: unicode_bidi::Level, scale: f32) {
    let glyphs = in_logical_order(row);
    let letters: String = glyphs.iter().map(|set| set.glyph.chr).collect();
    let levels = ParagraphBidiInfo::new(&letters, Some(paragraph_level))
        .reordered_levels_per_char(0..letters.len());
    let mut pen = 0.0;
    for index in ParagraphBidiInfo::reorder_visual(&levels) {
        let Set {
            glyph,
            pen: old_pen,
        } = &glyphs[index];
        // Glyphs are sharp only on whole pixels.
        let shift = ((pen - old_pen) * scale).round() / scale;
        pen += glyph.advance_width;
        if glyph.uv_rect.is_nothing() {
            continue;
        }
        let quad =
            &mut row.visuals.mesh.vertices[glyph.first_vertex as usize..][..VERTICES_OF_A_GLYPH];
        let is_bracket = HardcodedBidiData
            .bidi_matched_opening_bracket(glyph.chr)
            .is_some();
        let twice_middle = ((2.0 * glyph.pos.x + glyph.advance_width) * scale).round() / scale;
        for vertex in quad {
            if is_bracket && levels[index].is_rtl() {
                vertex.pos.x = twice_middle - vertex.pos.x;
            }
            vertex.pos.x += shift;
        }
    }
    row.visuals.mesh_bounds = row.visuals.mesh.calc_bounds();
}

/// Undoes the shaper's reversal of each word.
fn in_logical_order(row: &Row) -> Vec<Set> {
    let mut glyphs = Vec::new();
    let mut pen = 0.0;
    for &glyph in &row.glyphs {
        // egui pads a word with empty glyphs, for its cursor.
        if glyph.advance_width != 0.0 || !glyph.uv_rect.is_nothing() {
            glyphs.push(Set { glyph, pen });
            pen += glyph.advance_width;
        }
    }
    let is_reversed = |set: &Set| is_shaped_reversed(set.glyph.chr);
    for word in glyphs.chunk_by_mut(|a, b| is_reversed(a) && is_reversed(b)) {
        word.reverse();
    }
    glyphs
}
