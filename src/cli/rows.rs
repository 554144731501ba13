//! The text files of `--pixels` and `--rays`: a few numbers on each line, as scripts, spreadsheets and NumPy write them.

use std::marker::PhantomData;
use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::bad_lines::BadLine;
use super::lines::Lines;
use crate::options::values::At;

/// What a line holds.
pub(super) trait Row: Sized {
    const FIELD_COUNT: usize;
    /// Ends the sentence "expected ...".
    const EXPECTED: &str;

    /// `None` if the fields are not numbers of the right kind.
    fn parse(fields: &[&str]) -> Option<Self>;

    /// Refuses a header which shows that the columns are in another order.
    fn check_header(names: &[&str]) -> Result<()>;
}

impl Row for At {
    const FIELD_COUNT: usize = 2;
    const EXPECTED: &str = "X,Y in whole pixels";

    fn parse(fields: &[&str]) -> Option<Self> {
        Some([whole_number(fields[0])?, whole_number(fields[1])?])
    }

    fn check_header(names: &[&str]) -> Result<()> {
        let (first, second) = (names[0], names[1]);
        let is_swapped = ["y", "v", "row"]
            .iter()
            .any(|name| first.eq_ignore_ascii_case(name));
        ensure!(
            !is_swapped,
            "the header puts {first} before {second}, but X must come first"
        );
        Ok(())
    }
}

pub(super) struct Rows<T> {
    lines: Lines,
    /// Until the first row has been read.
    may_have_header: bool,
    row: PhantomData<T>,
}

/// Why a batch of rows ended.
pub(super) enum Pause {
    /// The next line has not arrived yet.
    Waiting,
    Bad(BadLine),
    End,
}

impl<T: Row> Rows<T> {
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self {
            lines: Lines::open(path)?,
            may_have_header: true,
            row: PhantomData,
        })
    }

    /// Adds the rows that have arrived, waiting only for the first line.
    pub fn read(&mut self, rows: &mut Vec<T>) -> Result<Pause> {
        while let Some(line) = self.lines.read()? {
            match line.text.and_then(|text| self.parse(&text)) {
                Ok(row) => rows.extend(row),
                Err(error) => return Ok(Pause::Bad(BadLine::new(&self.lines, line.number, error))),
            }
            if !self.lines.has_line() {
                return Ok(Pause::Waiting);
            }
        }
        Ok(Pause::End)
    }

    /// All of them. A bad line is an error.
    pub fn read_all(mut self) -> Result<Vec<T>> {
        let mut rows = Vec::new();
        loop {
            match self.read(&mut rows)? {
                Pause::Waiting => {}
                Pause::Bad(line) => return Err(line.error),
                Pause::End => return Ok(rows),
            }
        }
    }

    /// `None` for a blank line, a comment or the header.
    fn parse(&mut self, line: &str) -> Result<Option<T>> {
        if line.is_empty() || line.starts_with('#') {
            return Ok(None);
        }
        let is_first = std::mem::take(&mut self.may_have_header);
        let expected = || {
            let start: String = line.chars().take(40).collect();
            format!("expected {}, not {start:?}", T::EXPECTED)
        };
        let fields = fields(line, T::FIELD_COUNT);
        ensure!(fields.len() == T::FIELD_COUNT, expected());
        if is_first && fields.iter().all(|field| is_heading(field)) {
            return T::check_header(&fields).map(|()| None);
        }
        T::parse(&fields).with_context(expected).map(Some)
    }
}

/// Without their quotes. No number holds a separator, so quotes need no more care.
fn fields(line: &str, count: usize) -> Vec<&str> {
    const SEPARATORS: [char; 3] = [',', ';', '\t'];
    let mut fields: Vec<_> = line.split(SEPARATORS).map(str::trim).collect();
    if fields.len() != count && !line.contains([',', ';']) {
        fields = line.split_whitespace().collect();
    }
    fields
        .iter()
        .map(|field| field.trim_matches(['"', '\'']))
        .collect()
}

fn is_heading(field: &str) -> bool {
    field.starts_with(char::is_alphabetic) && field.parse::<f64>().is_err()
}

/// NumPy writes 16 as `1.600000000000000000e+01`.
fn whole_number(field: &str) -> Option<i64> {
    field.parse().ok().or_else(|| {
        let number: f64 = field.parse().ok()?;
        (number.fract() == 0.0).then_some(number as i64)
    })
}
