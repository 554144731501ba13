//! What becomes of a line of `--pixels` or `--views` that cannot be used.

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::lines::Lines;
use crate::report::sentence;

pub(super) struct BadLine {
    number: usize,
    /// It names the file and the line.
    pub error: anyhow::Error,
}

impl BadLine {
    /// For the line that was read last.
    pub fn new(lines: &Lines, number: usize, error: anyhow::Error) -> Self {
        Self {
            number,
            error: error.context(lines.place()),
        }
    }
}

/// Ends the run at the first bad line, or with `--keep-going` counts them.
pub(super) struct BadLines {
    keep_going: bool,
    count: usize,
}

impl BadLines {
    pub fn new(keep_going: bool) -> Self {
        Self {
            keep_going,
            count: 0,
        }
    }

    /// Returns the line's answer if the run goes on, and otherwise its error.
    pub fn answer(&mut self, line: BadLine) -> Result<Value> {
        if !self.keep_going {
            return Err(line.error);
        }
        self.count += 1;
        Ok(json!({"line": line.number, "error": sentence(&line.error)}))
    }

    /// A run that skipped lines has not succeeded.
    pub fn finish(self) -> Result<()> {
        ensure!(
            self.count == 0,
            "lines that could not be used: {}",
            self.count
        );
        Ok(())
    }
}
