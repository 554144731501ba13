//! Borrows the system's fonts for the letters that the built-in ones lack. They are looked for only when such a letter
//! comes on screen.

use std::collections::BTreeSet;

use egui::{Context, FontData, FontDefinitions, FontId};
use fontdb::{Database, FaceInfo, Style};
use skrifa::{FontRef, MetadataProvider};

#[derive(Default)]
pub struct Fonts {
    system: Option<Database>,
    /// The letters that have been looked for.
    tried: BTreeSet<char>,
    /// Those of them that no font has.
    pub missing: BTreeSet<char>,
}

impl Fonts {
    /// Adds fonts for the letters of some texts. Returns whether it found any, which take effect in the next pass.
    pub fn cover<'a>(
        &mut self,
        texts: impl Iterator<Item = &'a str>,
        context: &Context,
        definitions: &mut FontDefinitions,
    ) -> bool {
        let letters = texts.filter(|text| !text.is_ascii()).flat_map(str::chars);
        let is_shown =
            |letter| context.fonts_mut(|fonts| fonts.has_glyph(&FontId::default(), letter));
        let mut lacking: Vec<_> = letters
            .filter(|&letter| !letter.is_ascii() && self.tried.insert(letter) && !is_shown(letter))
            .collect();
        if lacking.is_empty() {
            return false;
        }
        let font_count = definitions.font_data.len();
        let system = self.system.get_or_insert_with(|| {
            let mut system = Database::new();
            system.load_system_fonts();
            system
        });
        let mut faces: Vec<_> = system.faces().collect();
        faces.sort_by_cached_key(|face| unlikeness(face));
        for face in faces {
            if lacking.is_empty() {
                break;
            }
            if let Some(font) = system
                .with_face_data(face.id, |bytes, index| {
                    take_covered(bytes, index, &mut lacking)
                })
                .flatten()
            {
                let name = face.post_script_name.clone();
                definitions.font_data.insert(name.clone(), font.into());
                for family in definitions.families.values_mut() {
                    family.push(name.clone());
                }
                context.set_fonts(definitions.clone());
            }
        }
        self.missing.extend(lacking);
        definitions.font_data.len() > font_count
    }
}

/// The panels' own font is upright, regular and without serifs.
fn unlikeness(face: &FaceInfo) -> (bool, u16, bool, String) {
    let name = &face.post_script_name;
    let is_special = face.style != Style::Normal || face.monospaced;
    (
        is_special,
        face.weight.0.abs_diff(400),
        !name.contains("Sans"),
        name.clone(),
    )
}

/// If a font can draw any of the letters, takes those from the list and returns it. Colour emoji have no outlines.
fn take_covered(bytes: &[u8], index: u32, letters: &mut Vec<char>) -> Option<FontData> {
    let font = FontRef::from_index(bytes, index).ok()?;
    let (glyphs, outlines) = (font.charmap(), font.outline_glyphs());
    let count = letters.len();
    letters.retain(|&letter| {
        glyphs
            .map(letter)
            .and_then(|glyph| outlines.get(glyph))
            .is_none()
    });
    (letters.len() < count).then(|| FontData {
        index,
        ..FontData::from_owned(bytes.to_vec())
    })
}

#[cfg(test)]
mod tests {
    use egui::{Color32, Pos2, RawInput, Shape};

    use super::*;
    use crate::inspector::drawing;

    /// The letters as they stand on screen, from left to right. `~` follows one that is drawn mirrored.
    fn as_seen(text: &str) -> String {
        let context = Context::default();
        let pass = || {
            context
                .run_ui(RawInput::default(), |_| {})
                .textures_delta
                .clear()
        };
        pass();
        let mut fonts = Fonts::default();
        fonts.cover(
            [text].into_iter(),
            &context,
            &mut FontDefinitions::default(),
        );
        assert!(fonts.missing.is_empty(), "no font has {:?}", fonts.missing);
        pass();
        let galley = context.fonts_mut(|fonts| {
            fonts.layout_no_wrap(text.into(), FontId::default(), Color32::WHITE)
        });
        let mut shape = Shape::galley(Pos2::ZERO, galley, Color32::WHITE);
        drawing::set_in_reading_order(&mut shape, 1.0);
        let Shape::Text(shape) = shape else {
            unreachable!()
        };
        let row = &shape.galley.rows[0];
        let mut seen = Vec::new();
        for glyph in row
            .glyphs
            .iter()
            .filter(|glyph| !glyph.uv_rect.is_nothing())
        {
            let quad = &row.visuals.mesh.vertices[glyph.first_vertex as usize..];
            let (left, right) = (quad[0].pos.x, quad[1].pos.x);
            seen.push((
                left + right,
                format!("{}{}", glyph.chr, if right < left { "~" } else { "" }),
            ));
        }
        seen.sort_by(|a, b| a.0.total_cmp(&b.0));
        seen.into_iter().map(|(_, letter)| letter).collect()
    }

    #[test]
    fn right_to_left_names_read_from_the_right_and_their_numbers_from_the_left() {
        let from_right = |word: &str| word.chars().rev().collect::<String>();
        let (wall, outer, door) = ("קיר", "חיצוני", "باب");
        assert_eq!(
            as_seen(&format!("{wall} {outer} 12")),
            format!("12{}{}", from_right(outer), from_right(wall))
        );
        assert_eq!(
            as_seen(&format!("In {wall} {outer} B")),
            format!("In{}{}B", from_right(outer), from_right(wall))
        );
        assert_eq!(
            as_seen(&format!("{wall} (A1)")),
            format!(")~A1(~{}", from_right(wall))
        );
        assert_eq!(
            as_seen(&format!("{door} \u{661}\u{662}")),
            format!("\u{661}\u{662}{}", from_right(door))
        );
        assert_eq!(as_seen("Tür (1)"), "Tür(1)");
    }
}
