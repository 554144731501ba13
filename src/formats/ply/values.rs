//! The rows in a stretch of a PLY file's data, as text or binary.

use glam::DVec3;

use super::header::{Element, Type};
use crate::formats::error::{Fault, Result, Within, ensure, invalid};
use crate::formats::memory::push;
use crate::formats::text::{Keyword, Lines, Numbers, Tokens, Words};

/// Where a row starts.
#[derive(Clone, Copy, Default)]
pub(super) struct Place {
    pub offset: usize,
    /// How many lines of text have ended before it.
    pub lines: usize,
    /// Whether it shares its line with the row before.
    pub is_mid_line: bool,
}

/// What was odd about a stretch of text.
#[derive(Default)]
pub(super) struct Oddities {
    pub numbers: Numbers,
    /// The first line with values that the header does not declare.
    pub overlong_line: Option<usize>,
}

impl Oddities {
    /// Takes over those of a later stretch.
    pub fn append(&mut self, later: Self) {
        self.numbers.append(later.numbers);
        self.overlong_line = self.overlong_line.or(later.overlong_line);
    }
}

pub(super) trait Values {
    fn next(&mut self, kind: Type) -> Result<f64>;

    /// Follows the last declared value of each row.
    fn end_row(&mut self) -> Result<()> {
        Ok(())
    }

    /// Skips what lies between rows, and says whether the next one starts before this offset into the stretch.
    fn has_row_before(&mut self, limit: usize) -> bool;

    /// Where the next row starts, with an offset from the start of the stretch.
    fn place(&self) -> Place;

    /// Whether a value was missed because the stretch had ended.
    fn has_run_out(&self) -> bool;

    fn into_oddities(self) -> Oddities;
}

/// One row's values.
pub(super) struct Row {
    /// By column; a list's length stands in its place.
    pub scalars: Vec<f64>,
    pub lists: Vec<Vec<f64>>,
}

impl Row {
    pub fn of(element: &Element) -> Self {
        let columns = element.properties.len();
        Self {
            scalars: vec![0.0; columns],
            lists: vec![Vec::new(); columns],
        }
    }

    #[inline]
    pub fn fill(&mut self, element: &Element, values: &mut impl Values) -> Result<()> {
        let columns = self.scalars.iter_mut().zip(&mut self.lists);
        for (property, (scalar, list)) in element.properties.iter().zip(columns) {
            *scalar = values.next(property.length.unwrap_or(property.value))?;
            if property.length.is_some() {
                let length = *scalar as i64;
                ensure!(
                    length >= 0 && length as f64 == *scalar,
                    "{scalar} is not the length of a list"
                );
                list.clear();
                for _ in 0..length {
                    push(list, values.next(property.value)?)?;
                }
            }
        }
        values.end_row()
    }

    #[inline]
    pub fn vector(&self, [x, y, z]: [usize; 3]) -> DVec3 {
        DVec3::new(self.scalars[x], self.scalars[y], self.scalars[z])
    }
}

#[cold]
pub(super) fn cut_short() -> Fault {
    invalid!("the file is cut short")
}

/// Whether the word starts a comment, which runs to the end of its line.
fn starts_comment(word: &[u8]) -> bool {
    match word[0] {
        b'#' => true,
        b'A'.. => matches!(&*Keyword::new(word), b"comment" | b"obj_info"),
        _ => false,
    }
}

/// Whether what is left of a line is more than blanks and a comment.
pub(super) fn has_values(mut line: Words) -> bool {
    line.next().is_some_and(|word| !starts_comment(word))
}

/// Rows usually have a line each, but some writers wrap them or put several on one line.
pub(super) struct Text<'a> {
    tokens: Tokens<'a>,
    bytes: &'a [u8],
    /// Whether the file has lines enough for each row to have its own.
    has_line_per_row: &'a dyn Fn() -> Result<bool>,
    /// The line that the current row starts on.
    row_line: Option<usize>,
    /// The line that the last row ended on.
    last_row_line: usize,
    has_run_out: bool,
    oddities: Oddities,
}

impl<'a> Text<'a> {
    /// `bytes` run from `start` to the end of a line.
    pub fn new(
        bytes: &'a [u8],
        start: Place,
        has_line_per_row: &'a dyn Fn() -> Result<bool>,
    ) -> Self {
        let lines = Lines {
            rest: bytes,
            number: start.lines,
        };
        Self {
            tokens: Tokens::new(lines),
            bytes,
            has_line_per_row,
            row_line: None,
            last_row_line: start.lines + usize::from(start.is_mid_line),
            has_run_out: false,
            oddities: Oddities::default(),
        }
    }

    /// The next word that is not in a comment.
    fn word(&mut self) -> Option<&'a [u8]> {
        loop {
            let word = self.tokens.next()?;
            if !starts_comment(word) {
                return Some(word);
            }
            self.tokens.line = Default::default();
        }
    }
}

impl Values for Text<'_> {
    fn next(&mut self, _: Type) -> Result<f64> {
        let Some(word) = self.word() else {
            self.has_run_out = true;
            return Err(cut_short());
        };
        let line = self.tokens.lines.number;
        self.row_line.get_or_insert(line);
        let number = self.oddities.numbers.parse(word);
        number.within(|| format!("line {line}"))
    }

    /// What follows a row on a line of its own is left out. Taken for the next row, it would shift all the rest.
    fn end_row(&mut self) -> Result<()> {
        let line = self.tokens.lines.number;
        let has_own_line = self.row_line.take() == Some(line) && self.last_row_line != line;
        self.last_row_line = line;
        if has_own_line && has_values(self.tokens.line) && (self.has_line_per_row)()? {
            self.oddities.overlong_line.get_or_insert(line);
            self.tokens.line = Words::default();
        }
        Ok(())
    }

    fn has_row_before(&mut self, limit: usize) -> bool {
        while !has_values(self.tokens.line) {
            if self.bytes.len() - self.tokens.lines.rest.len() >= limit {
                return false;
            }
            self.tokens.line = self.tokens.lines.next().unwrap_or_default();
        }
        true
    }

    fn place(&self) -> Place {
        let is_mid_line = has_values(self.tokens.line);
        let offset = if is_mid_line {
            self.tokens.line.0.as_ptr().addr() - self.bytes.as_ptr().addr()
        } else {
            self.bytes.len() - self.tokens.lines.rest.len()
        };
        Place {
            offset,
            lines: self.tokens.lines.number - usize::from(is_mid_line),
            is_mid_line,
        }
    }

    fn has_run_out(&self) -> bool {
        self.has_run_out
    }

    fn into_oddities(self) -> Oddities {
        self.oddities
    }
}

pub(super) struct Binary<'a, const BIG_ENDIAN: bool> {
    rest: &'a [u8],
    size: usize,
    has_run_out: bool,
}

impl<'a, const BIG_ENDIAN: bool> Binary<'a, BIG_ENDIAN> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self {
            rest: bytes,
            size: bytes.len(),
            has_run_out: false,
        }
    }

    /// In little-endian order.
    #[inline]
    fn take<const SIZE: usize>(&mut self) -> Result<[u8; SIZE]> {
        let Some((&(mut bytes), rest)) = self.rest.split_first_chunk::<SIZE>() else {
            self.has_run_out = true;
            return Err(cut_short());
        };
        self.rest = rest;
        if BIG_ENDIAN {
            bytes.reverse();
        }
        Ok(bytes)
    }
}

impl<const BIG_ENDIAN: bool> Values for Binary<'_, BIG_ENDIAN> {
    #[inline(always)]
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

    fn has_row_before(&mut self, limit: usize) -> bool {
        self.size - self.rest.len() < limit
    }

    fn place(&self) -> Place {
        Place {
            offset: self.size - self.rest.len(),
            ..Place::default()
        }
    }

    fn has_run_out(&self) -> bool {
        self.has_run_out
    }

    fn into_oddities(self) -> Oddities {
        Oddities::default()
    }
}
