//! Reads the text files that scripts hand in, a line at a time, whichever system wrote them.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};

use super::values::{self, At};

const LONGEST_LINE: usize = 1 << 16;

pub(super) struct Lines {
    name: String,
    reader: BufReader<Box<dyn Read>>,
    bytes: Vec<u8>,
    count: usize,
}

impl Lines {
    /// `-` is standard input.
    pub fn open(path: &Path) -> Result<Self> {
        let (name, input): (_, Box<dyn Read>) = if path == "-" {
            ("standard input".to_owned(), Box::new(io::stdin()))
        } else {
            let file =
                File::open(path).with_context(|| format!("cannot read {}", path.display()))?;
            (path.display().to_string(), Box::new(file))
        };
        Ok(Self {
            name,
            reader: BufReader::with_capacity(LONGEST_LINE, input),
            bytes: Vec::new(),
            count: 0,
        })
    }

    /// The next line without the white space around it, so it may be empty.
    pub fn read(&mut self) -> Result<Option<&str>> {
        self.bytes.clear();
        let read = self
            .reader
            .by_ref()
            .take(LONGEST_LINE as u64)
            .read_until(b'\n', &mut self.bytes);
        let length = read.with_context(|| format!("cannot read {}", self.name))?;
        if length == 0 {
            return Ok(None);
        }
        self.count += 1;
        ensure!(
            length < LONGEST_LINE,
            "{} is longer than {LONGEST_LINE} bytes",
            self.place()
        );
        let text = str::from_utf8(&self.bytes)
            .map_err(|_| anyhow!("{} is not UTF-8 text", self.place()))?;
        Ok(Some(text.trim_start_matches('\u{feff}').trim()))
    }

    /// The number of the last line read, from 0.
    pub fn index(&self) -> usize {
        self.count - 1
    }

    /// Names the last line read, counting from 1 as editors do.
    pub fn place(&self) -> String {
        format!("{}, line {}", self.name, self.count)
    }

    /// Adds the pixels that have arrived, waiting only for the first line. Returns whether more may follow.
    /// On a bad line, `pixels` has those before it.
    pub fn read_pixels(&mut self, pixels: &mut Vec<At>) -> Result<bool> {
        loop {
            let Some(line) = self.read()? else {
                return Ok(false);
            };
            if !line.is_empty() {
                let pixel = values::whole_numbers(line)
                    .map_err(|_| line.chars().take(40).collect::<String>());
                pixels.push(pixel.map_err(|line| {
                    anyhow!(
                        "{}: expected X,Y in whole pixels, not {line:?}",
                        self.place()
                    )
                })?);
            }
            if !self.reader.buffer().contains(&b'\n') {
                return Ok(true);
            }
        }
    }
}
