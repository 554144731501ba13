//! The file of `--pixels`: an X and a Y on each line, as scripts, spreadsheets and NumPy write them.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use super::bad_lines::BadLine;
use super::lines::Lines;
use super::values::At;

pub(super) struct PixelList {
    lines: Lines,
    /// Until the first row has been read.
    may_have_header: bool,
}

/// Why a batch of pixels ended.
pub(super) enum Pause {
    /// The next line has not arrived yet.
    Waiting,
    Bad(BadLine),
    End,
}

impl PixelList {
    pub fn open(path: &Path) -> Result<Self> {
        Ok(Self {
            lines: Lines::open(path)?,
            may_have_header: true,
        })
    }

    /// Adds the pixels that have arrived, waiting only for the first line.
    pub fn read(&mut self, pixels: &mut Vec<At>) -> Result<Pause> {
        while let Some(line) = self.lines.read()? {
            match line.text.and_then(|text| self.parse(&text)) {
                Ok(pixel) => pixels.extend(pixel),
                Err(error) => return Ok(Pause::Bad(BadLine::new(&self.lines, line.number, error))),
            }
            if !self.lines.has_line() {
                return Ok(Pause::Waiting);
            }
        }
        Ok(Pause::End)
    }

    /// All of them. A bad line is an error.
    pub fn read_all(mut self) -> Result<Vec<At>> {
        let mut pixels = Vec::new();
        loop {
            match self.read(&mut pixels)? {
                Pause::Waiting => {}
                Pause::Bad(line) => return Err(line.error),
                Pause::End => return Ok(pixels),
            }
        }
    }

    /// `None` for a blank line, a comment or the header.
    fn parse(&mut self, line: &str) -> Result<Option<At>> {
        if line.is_empty() || line.starts_with('#') {
            return Ok(None);
        }
        let is_first = std::mem::take(&mut self.may_have_header);
        let expected = || {
            let start: String = line.chars().take(40).collect();
            format!("expected X,Y in whole pixels, not {start:?}")
        };
        let [x, y] = fields(line).try_into().ok().with_context(expected)?;
        if is_first && is_heading(x) && is_heading(y) {
            let is_swapped = ["y", "v", "row"]
                .iter()
                .any(|name| x.eq_ignore_ascii_case(name));
            ensure!(
                !is_swapped,
                "the header puts {x} before {y}, but X must come first"
            );
            return Ok(None);
        }
        let pixel = whole_number(x)
            .zip(whole_number(y))
            .with_context(expected)?;
        Ok(Some(pixel.into()))
    }
}

/// Without their quotes. No number holds a separator, so quotes need no more care.
fn fields(line: &str) -> Vec<&str> {
    const SEPARATORS: [char; 3] = [',', ';', '\t'];
    let mut fields: Vec<_> = line.split(SEPARATORS).map(str::trim).collect();
    if fields.len() != 2 && !line.contains([',', ';']) {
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
