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
