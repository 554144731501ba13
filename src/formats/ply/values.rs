//! The numbers after a PLY header, one at a time, from text or binary.

use super::header::Type;
use crate::formats::error::{Fault, Result, Within, invalid};
use crate::formats::text::{Lines, Numbers, Tokens};

pub(super) trait Values {
    fn next(&mut self, kind: Type) -> Result<f64>;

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

pub(super) struct Text<'a> {
    tokens: Tokens<'a>,
    numbers: Numbers,
}

impl<'a> Text<'a> {
    pub fn new(lines: Lines<'a>) -> Self {
        Self {
            tokens: Tokens::new(lines),
            numbers: Numbers::default(),
        }
    }
}

impl Values for Text<'_> {
    fn next(&mut self, _: Type) -> Result<f64> {
        let word = self.tokens.next().ok_or_else(cut_short)?;
        self.numbers
            .parse(word)
            .within(|| format!("line {}", self.tokens.lines.number))
    }

    fn bytes_left(&self) -> usize {
        // The last value needs no blank after it, and a line that is under way has lost its own.
        self.tokens.lines.rest.len() + self.tokens.line.0.len() + 2
    }

    fn least_size(_: Type) -> usize {
        2
    }

    fn warnings(mut self) -> impl Iterator<Item = String> {
        let surplus = self.tokens.next().map(|_| self.tokens.lines.number);
        let surplus =
            surplus.map(|line| format!("line {line}: there is more data than the header declares"));
        self.numbers.warning().into_iter().chain(surplus)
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
