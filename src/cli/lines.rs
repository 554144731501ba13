//! Reads the text files that scripts hand in, a line at a time, whichever system wrote them.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow};

const LONGEST_LINE: usize = 1 << 16;

pub(super) struct Line {
    /// From 1, as editors count.
    pub number: usize,
    /// Without the white space around it, so it may be empty. An error concerns only this line.
    pub text: Result<String>,
}

/// Lines end in LF, CR LF or CR. The text is UTF-8, unless a byte-order mark says UTF-16.
pub(super) struct Lines {
    name: String,
    input: BufReader<Box<dyn Read>>,
    /// `None` once the input has ended.
    decoder: Option<encoding_rs::Decoder>,
    /// What has arrived. The part before `start` has been given out.
    text: String,
    start: usize,
    /// Whether the last line ended in CR, so that an LF may be the rest of its ending.
    follows_cr: bool,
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
            input: BufReader::with_capacity(LONGEST_LINE, input),
            decoder: Some(encoding_rs::UTF_8.new_decoder()),
            text: String::new(),
            start: 0,
            follows_cr: false,
            count: 0,
        })
    }

    /// Waits for the next line.
    pub fn read(&mut self) -> Result<Option<Line>> {
        let mut is_too_long = false;
        while !self.has_line() && self.decoder.is_some() {
            if self.rest().len() > LONGEST_LINE {
                is_too_long = true;
                self.start = self.text.len();
                self.follows_cr = false;
            }
            self.receive()?;
        }
        let rest = self.rest();
        if rest.is_empty() && !is_too_long {
            return Ok(None);
        }
        let (line, ending) = rest.split_at(rest.find(['\r', '\n']).unwrap_or(rest.len()));
        let text = if is_too_long || line.len() > LONGEST_LINE {
            Err(anyhow!("the line is longer than {LONGEST_LINE} bytes"))
        } else if line.contains('\0') {
            Err(anyhow!(
                "the line has zero bytes, like UTF-16 without a byte-order mark; save it as UTF-8"
            ))
        } else {
            // Joining files leaves their byte-order marks at the starts of lines.
            Ok(line.trim_start_matches('\u{feff}').trim().to_owned())
        };
        let left = ending.len().saturating_sub(1);
        self.follows_cr = ending.starts_with('\r');
        self.start = self.text.len() - left;
        self.count += 1;
        Ok(Some(Line {
            number: self.count,
            text,
        }))
    }

    /// Whether a whole line has arrived, so that [`Self::read`] will not wait.
    pub fn has_line(&self) -> bool {
        self.rest().contains(['\r', '\n'])
    }

    /// The same for a line that is not blank.
    pub fn has_line_with_text(&self) -> bool {
        let whole_lines = self
            .rest()
            .rsplit_once(['\r', '\n'])
            .map_or("", |(lines, _)| lines);
        whole_lines.contains(|letter: char| !letter.is_whitespace() && letter != '\u{feff}')
    }

    /// Names the last line read.
    pub fn place(&self) -> String {
        self.place_of(self.count)
    }

    pub fn place_of(&self, number: usize) -> String {
        format!("{}, line {number}", self.name)
    }

    fn rest(&self) -> &str {
        let rest = &self.text[self.start..];
        rest.strip_prefix('\n')
            .filter(|_| self.follows_cr)
            .unwrap_or(rest)
    }

    /// Waits for more bytes, or for their end.
    fn receive(&mut self) -> Result<()> {
        let Some(decoder) = &mut self.decoder else {
            return Ok(());
        };
        let bytes = match self.input.fill_buf() {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => return Ok(()),
            read => read.with_context(|| format!("cannot read {}", self.name))?,
        };
        let is_last = bytes.is_empty();
        self.text.drain(..self.start);
        self.start = 0;
        let room = decoder.max_utf8_buffer_length(bytes.len());
        self.text.reserve(room.expect("the buffer is small"));
        let (_, consumed, _) = decoder.decode_to_string(bytes, &mut self.text, is_last);
        self.input.consume(consumed);
        if is_last {
            self.decoder = None;
        }
        Ok(())
    }
}
