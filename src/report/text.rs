//! Text from files, made safe for a terminal or a window title.

/// Whether a terminal would act on the character rather than show it, or reorder the text around it.
pub(super) fn is_command(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// An error followed by those of its causes that it does not already quote.
pub(crate) fn sentence(error: &anyhow::Error) -> String {
    let causes = error.chain().skip(1).map(ToString::to_string);
    causes.fold(error.to_string(), |said, cause| {
        if said.contains(&cause) {
            said
        } else {
            format!("{said}: {cause}")
        }
    })
}

/// The text with its control characters spelled out as escapes.
pub(crate) fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for character in text.chars() {
        if is_command(character) {
            shown.extend(character.escape_default());
        } else {
            shown.push(character);
        }
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_control_characters_are_escaped() {
        assert_eq!(printable("Tür \"左\" a\\b"), "Tür \"左\" a\\b");
        assert_eq!(
            printable("a\x1b[2J\n\u{9b}\u{202e}"),
            r"a\u{1b}[2J\n\u{9b}\u{202e}"
        );
    }
}
