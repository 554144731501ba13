//! Text as exporters and editors write it: any line ending, letter case and white space.

use super::error::{Result, invalid};

/// A word for a message: quoted, and short.
pub(super) fn quoted(word: &[u8]) -> String {
    const LONGEST: usize = 40;
    format!(
        "\"{}{}\"",
        String::from_utf8_lossy(&word[..word.len().min(LONGEST)]),
        if word.len() > LONGEST { "…" } else { "" }
    )
}

/// A word in lower case, to match on. One that is too long to be a keyword is cut short.
pub(super) struct Keyword {
    letters: [u8; 24],
    len: usize,
}

impl Keyword {
    pub fn new(word: &[u8]) -> Self {
        let mut letters = [0; 24];
        letters
            .iter_mut()
            .zip(word)
            .for_each(|(letter, byte)| *letter = byte.to_ascii_lowercase());
        Self {
            letters,
            len: word.len().min(letters.len()),
        }
    }
}

impl std::ops::Deref for Keyword {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.letters[..self.len]
    }
}

/// The lines of a text, which end in LF, CR LF or CR.
pub(super) struct Lines<'a> {
    pub rest: &'a [u8],
    /// The number of the last line that was given out, from 1.
    pub number: usize,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self {
            rest: text,
            number: 0,
        }
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Words<'a>;

    fn next(&mut self) -> Option<Words<'a>> {
        if self.rest.is_empty() {
            return None;
        }
        let end = self
            .rest
            .iter()
            .position(|byte| matches!(byte, b'\n' | b'\r'))
            .unwrap_or(self.rest.len());
        let (line, ending) = self.rest.split_at(end);
        self.rest = ending
            .strip_prefix(b"\r\n")
            .or(ending.get(1..))
            .unwrap_or_default();
        self.number += 1;
        Some(Words(line))
    }
}

/// The words of a line.
#[derive(Clone, Copy, Default)]
pub(super) struct Words<'a>(pub &'a [u8]);

/// No-break spaces, and the byte-order marks that joining files leaves inside them.
const WIDE_BLANKS: [&[u8]; 2] = ["\u{A0}".as_bytes(), "\u{FEFF}".as_bytes()];

/// The length of the blank that `bytes` starts with, or 0.
fn blank_len(bytes: &[u8]) -> usize {
    match bytes {
        [0..=b' ', ..] => 1,
        [0x80..=0xFF, ..] => WIDE_BLANKS
            .iter()
            .find(|blank| bytes.starts_with(blank))
            .map_or(0, |blank| blank.len()),
        _ => 0,
    }
}

impl<'a> Words<'a> {
    /// All that is left, without blanks at its ends.
    pub fn rest(mut self) -> &'a [u8] {
        self.skip_blanks();
        let line = self.0;
        let mut end = 0;
        while self.next().is_some() {
            end = line.len() - self.0.len();
        }
        &line[..end]
    }

    /// The words up to a `#`, unless that is within a number such as `1.#INF`.
    pub fn before_comment(self) -> Self {
        let start =
            (0..self.0.len()).find(|&at| self.0[at] == b'#' && !self.0[..at].ends_with(b"1."));
        Self(&self.0[..start.unwrap_or(self.0.len())])
    }

    fn skip_blanks(&mut self) {
        while let len @ 1.. = blank_len(self.0) {
            self.0 = &self.0[len..];
        }
    }
}

impl<'a> Iterator for Words<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        self.skip_blanks();
        let end = (0..self.0.len())
            .find(|&at| blank_len(&self.0[at..]) > 0)
            .unwrap_or(self.0.len());
        let word;
        (word, self.0) = self.0.split_at(end);
        (end > 0).then_some(word)
    }
}

/// The words of a whole text, for formats in which lines mean little.
pub(super) struct Tokens<'a> {
    pub lines: Lines<'a>,
    /// What is left of the current line.
    pub line: Words<'a>,
}

impl<'a> Tokens<'a> {
    pub fn new(lines: Lines<'a>) -> Self {
        Self {
            lines,
            line: Words::default(),
        }
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        loop {
            match self.line.next() {
                None => self.line = self.lines.next()?,
                word => return word,
            }
        }
    }
}

/// Reads numbers, and remembers whether any had a decimal comma.
#[derive(Default)]
pub(super) struct Numbers {
    first_with_comma: Option<String>,
}

impl Numbers {
    pub fn parse(&mut self, word: &[u8]) -> Result<f64> {
        match str::from_utf8(word).map(str::parse) {
            Ok(Ok(number)) => Ok(number),
            _ => self
                .parse_unusual(word)
                .ok_or_else(|| invalid!("{} is not a number", quoted(word))),
        }
    }

    /// The spellings of other C libraries, of Fortran, and of programs that obey the user's locale.
    #[cold]
    fn parse_unusual(&mut self, word: &[u8]) -> Option<f64> {
        let text = str::from_utf8(word).ok()?.to_ascii_lowercase();
        let unsigned = text.trim_start_matches(['-', '+']);
        if ["1.#inf", "1.#ind", "1.#qnan", "1.#snan", "nan("]
            .iter()
            .any(|start| unsigned.starts_with(start))
        {
            return Some(f64::NAN);
        }
        let number = text
            .replace(',', ".")
            .replace('d', "e")
            .replace('\u{2212}', "-")
            .parse()
            .ok()?;
        if text.contains(',') {
            self.first_with_comma
                .get_or_insert_with(|| format!("{} was read as {number}", quoted(word)));
        }
        Some(number)
    }

    /// Takes over what the reader of a later part of the text remembers.
    pub fn append(&mut self, later: Self) {
        self.first_with_comma = self.first_with_comma.take().or(later.first_with_comma);
    }

    /// A comma could also group thousands, so the reading is not taken silently.
    pub fn warning(&self) -> Option<String> {
        self.first_with_comma
            .as_ref()
            .map(|example| format!("commas were taken for decimal points: {example}"))
    }
}
