//! The numbers after a PLY header, one at a time, from text or binary.

use super::header::Type;
use crate::formats::error::{Fault, Result, Within, invalid};
use crate::formats::text::{Keyword, Lines, Numbers, Tokens};

pub(super) trait Values {
    fn next(&mut self, kind: Type) -> Result<f64>;

    /// Follows the last declared value of each row.
    fn end_row(&mut self) {}

    fn bytes_left(&self) -> usize;

    /// The fewest bytes that a value takes.
    fn least_size(kind: Type) -> usize;

    /// What was odd about the data, once every element is read.
    fn warnings(self) -> impl Iterator<Item = String>;
}

#[cold]
fn cut_short() -> Fault {
    invalid!("the file is cut short")
}

/// Whether the word starts a comment, which runs to the end of its line.
fn starts_comment(word: &[u8]) -> bool {
    word.starts_with(b"#") || matches!(&*Keyword::new(word), b"comment" | b"obj_info")
}

/// Rows usually have a line each, but some writers wrap them or put several on one line.
pub(super) struct Text<'a> {
    tokens: Tokens<'a>,
    numbers: Numbers,
    body: &'a [u8],
    row_count: usize,
    /// Whether there are lines enough for each row to have its own. They are counted when that first matters.
    has_line_per_row: Option<bool>,
    /// The line that the current row starts on.
    row_line: Option<usize>,
    /// The line that the last row ended on.
    last_row_line: usize,
    /// The first line with values that the header does not declare.
    overlong_line: Option<usize>,
}

impl<'a> Text<'a> {
    pub fn new(lines: Lines<'a>, row_count: usize) -> Self {
        Self {
            body: lines.rest,
            last_row_line: lines.number,
            tokens: Tokens::new(lines),
            numbers: Numbers::default(),
            row_count,
            has_line_per_row: None,
            row_line: None,
            overlong_line: None,
        }
    }

    /// The next word that is not in a comment.
    fn word(&mut self) -> Option<&'a [u8]> {
        loop {
            let word = self.tokens.next()?;
            let may_be_comment = matches!(word[0], b'#' | b'A'..);
            if !(may_be_comment && starts_comment(word)) {
                return Some(word);
            }
            self.tokens.line = Default::default();
        }
    }

    fn has_line_per_row(&mut self) -> bool {
        *self.has_line_per_row.get_or_insert_with(|| {
            let first_words = Lines::new(self.body).filter_map(|mut line| line.next());
            first_words.filter(|word| !starts_comment(word)).count() >= self.row_count
        })
    }
}

impl Values for Text<'_> {
    fn next(&mut self, _: Type) -> Result<f64> {
        let word = self.word().ok_or_else(cut_short)?;
        let line = self.tokens.lines.number;
        self.row_line.get_or_insert(line);
        self.numbers.parse(word).within(|| format!("line {line}"))
    }

    /// What follows a row on a line of its own is left out. Taken for the next row, it would shift all the rest.
    fn end_row(&mut self) {
        let line = self.tokens.lines.number;
        let has_own_line = self.row_line.take() == Some(line) && self.last_row_line != line;
        self.last_row_line = line;
        let has_more = { self.tokens.line }
            .next()
            .is_some_and(|word| !starts_comment(word));
        if has_more && has_own_line && self.has_line_per_row() {
            self.overlong_line.get_or_insert(line);
            self.tokens.line = Default::default();
        }
    }

    fn bytes_left(&self) -> usize {
        // The last value needs no blank after it, and a line that is under way has lost its own.
        self.tokens.lines.rest.len() + self.tokens.line.0.len() + 2
    }

    fn least_size(_: Type) -> usize {
        2
    }

    fn warnings(mut self) -> impl Iterator<Item = String> {
        let surplus = self.word().map(|_| self.tokens.lines.number);
        let surplus =
            surplus.map(|line| format!("line {line}: there is more data than the header declares"));
        let overlong = self.overlong_line.map(|line| {
            format!("line {line}: there is more data than the header declares; each row's surplus is left out")
        });
        [self.numbers.warning(), overlong, surplus]
            .into_iter()
            .flatten()
    }
}

pub(super) struct Binary<'a, const BIG_ENDIAN: bool>(pub &'a [u8]);

impl<const BIG_ENDIAN: bool> Binary<'_, BIG_ENDIAN> {
    /// In little-endian order.
    fn take<const SIZE: usize>(&mut self) -> Result<[u8; SIZE]> {
        let (&(mut bytes), rest) = self.0.split_first_chunk::<SIZE>().ok_or_else(cut_short)?;
        self.0 = rest;
        if BIG_ENDIAN {
            bytes.reverse();
        }
        Ok(bytes)
    }
}

impl<const BIG_ENDIAN: bool> Values for Binary<'_, BIG_ENDIAN> {
    fn next(&mut self, kind: Type) -> Result<f64> {
        Ok(match kind {
            Type::I8 => i8::from_le_bytes(self.take()?).into(),
            Type::U8 => u8::from_le_bytes(self.take()?).into(),
            Type::I16 => i16::from_le_bytes(self.take()?).into(),
            Type::U16 => u16::from_le_bytes(self.take()?).into(),
            Type::I32 => i32::from_le_bytes(self.take()?).into(),
            Type::U32 => u32::from_le_bytes(self.take()?).into(),
            Type::I64 => i64::from_le_bytes(self.take()?) as f64,
            Type::U64 => u64::from_le_bytes(self.take()?) as f64,
            Type::F32 => f32::from_le_bytes(self.take()?).into(),
            Type::F64 => f64::from_le_bytes(self.take()?),
        })
    }

    fn bytes_left(&self) -> usize {
        self.0.len()
    }

    fn least_size(kind: Type) -> usize {
        kind.size()
    }

    fn warnings(self) -> impl Iterator<Item = String> {
        let has_surplus = !self.0.trim_ascii().is_empty();
        has_surplus
            .then(|| {
                format!(
                    "there are {} bytes more than the header declares",
                    self.0.len()
                )
            })
            .into_iter()
    }
}
