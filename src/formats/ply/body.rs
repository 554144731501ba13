//! Reads the rows after a PLY header, on all cores.
//!
//! Only the rows before it tell for sure where a row starts, as lists vary in length and text may be wrapped. So the
//! parse is *speculative*. Each thread guesses where the first row of its block starts, and parses from there. The
//! loading thread then goes through the blocks in order, and keeps each that began where the last one ended.
//!
//! It parses any other block again, from the right place. That is also how it meets the end of an element and every
//! fault, so the results and the messages are those of reading one row after another.

use std::sync::OnceLock;

use rayon::prelude::*;

use super::header::{Element, Encoding, Header};
use super::lists::Lists;
use super::values::{Binary, Oddities, Place, Row, Text, Values, cut_short, has_values};
use crate::formats::blocks::{
    BLOCK_BYTES, blocks_per_round, in_rounds, line_end, runs, text_blocks,
};
use crate::formats::error::{Result, Within, ensure, invalid};
use crate::formats::job::Job;
use crate::formats::source::Span;
use crate::formats::text::Lines;

/// How far past its end a block is read at first, for the sake of its last row.
const OVERLAP: usize = 4096;

/// A guess in binary data tries this many offsets, and takes the first at which so many faces in a row make sense.
const OFFSETS_TRIED: usize = 1024;
const FACES_TRIED: usize = 8;

/// How to read one element.
pub(super) struct Rows<'a, T> {
    pub element: &'a Element,
    /// Adds a row to the lists.
    pub take: T,
    /// The column of a face's corners. Its lists tell where a binary row starts.
    pub corners: Option<usize>,
}

pub(super) trait Take: Fn(&Row, &mut Lists) -> Result<()> + Sync {}

impl<T: Fn(&Row, &mut Lists) -> Result<()> + Sync> Take for T {}

/// The rows to parse: those from `start` on that begin before `limit`.
#[derive(Clone, Copy)]
struct Stretch {
    start: Place,
    limit: usize,
    /// The first row's number in its element.
    first_row: usize,
    /// If so, rows and lines are counted from 0, and the parse gives up at anything that would take long.
    is_guess: bool,
}

/// A stretch that has been parsed.
struct Parsed {
    start: usize,
    end: Place,
    rows: usize,
    oddities: Oddities,
}

/// The memory for one block, which the next round uses again.
#[derive(Default)]
struct Slot {
    bytes: Vec<u8>,
    lists: Lists,
}

/// What the threads share.
struct Data<'a> {
    file: Span<'a>,
    encoding: Encoding,
    header_size: usize,
    row_count: usize,
    /// Whether text has lines enough for each row to have its own. They are counted when that first matters.
    has_line_per_row: OnceLock<bool>,
}

pub(super) struct Body<'a> {
    job: &'a Job<'a>,
    data: Data<'a>,
    /// Of the next row.
    place: Place,
    oddities: Oddities,
    slots: Vec<Slot>,
}

impl<'a> Body<'a> {
    pub fn new(job: &'a Job<'a>, header: &Header, file: Span<'a>) -> Self {
        Self {
            job,
            data: Data {
                file,
                encoding: header.encoding,
                header_size: header.size,
                row_count: header.row_count(),
                has_line_per_row: OnceLock::new(),
            },
            place: Place {
                offset: header.size,
                lines: header.line_count,
                is_mid_line: false,
            },
            oddities: Oddities::default(),
            slots: Vec::new(),
        }
    }

    /// The most rows of an element that the rest of the file could hold.
    pub fn room_for(&self, element: &Element) -> usize {
        let Data { file, encoding, .. } = self.data;
        // The last value of a text needs no blank after it, and a line that is under way has lost its own.
        let spare = if encoding == Encoding::Text { 2 } else { 0 };
        (file.len() - self.place.offset + spare)
            .checked_div(encoding.least_row_size(element))
            .unwrap_or(usize::MAX)
    }

    pub fn check_count(&self, element: &Element) -> Result<()> {
        let Element { name, count, .. } = element;
        let room = self.room_for(element);
        ensure!(
            *count <= room,
            "the file is cut short: it declares {count} of \"{name}\", but has room for {room}"
        );
        Ok(())
    }

    /// Adds the next element's rows to `lists`.
    pub fn read(&mut self, rows: &Rows<impl Take>, lists: &mut Lists) -> Result<()> {
        let (element, size) = (rows.element, self.data.file.len());
        if element.properties.is_empty() {
            return Ok(());
        }
        let mut done = 0;
        // Guesses past the element's end are wasted, so the rounds start small.
        let mut blocks = 1;
        while done < element.count {
            self.job.progress(0.0..0.7, self.place.offset, size)?;
            if self.place.offset == size {
                return Err(cut_short()).within(|| format!("{} {done}", element.name));
            }
            done = self.read_round(rows, blocks, done, lists)?;
            blocks = (2 * blocks).min(blocks_per_round());
        }
        Ok(())
    }

    /// Reads up to `blocks` blocks, after the element's first `done` rows. Returns how many are done then.
    fn read_round(
        &mut self,
        rows: &Rows<impl Take>,
        blocks: usize,
        mut done: usize,
        lists: &mut Lists,
    ) -> Result<usize> {
        let cuts = self.data.cuts(rows.element, self.place.offset, blocks)?;
        if self.slots.len() < blocks {
            self.slots.resize_with(blocks, Slot::default);
        }
        let data = &self.data;
        let guesses: Vec<Option<Parsed>> = if blocks == 1 {
            vec![None]
        } else {
            let guess = |(cut, slot): (&[usize], _)| data.guess(rows, cut[0], cut[1], slot).ok();
            cuts.par_windows(2)
                .zip(&mut self.slots)
                .map(guess)
                .collect()
        };

        let mut kept = Vec::new();
        for ((guess, slot), &limit) in guesses.into_iter().zip(&mut self.slots).zip(&cuts[1..]) {
            if done == rows.element.count || self.place.offset >= limit {
                continue;
            }
            let start = self.place;
            let is_right = |guess: &Parsed| {
                guess.start == start.offset
                    && !start.is_mid_line
                    && done + guess.rows < rows.element.count
            };
            let parsed = match guess.filter(is_right) {
                Some(guess) => guess.after_lines(start.lines),
                None => {
                    let stretch = Stretch {
                        start,
                        limit,
                        first_row: done,
                        is_guess: false,
                    };
                    data.parse(rows, stretch, slot)?
                }
            };
            done += parsed.rows;
            self.place = parsed.end;
            self.oddities.append(parsed.oddities);
            kept.push(&mut slot.lists);
        }
        lists.append(&mut kept)?;
        Ok(done)
    }

    /// Warns of what was odd about the data, once every element is read.
    pub fn finish(self) -> Result<()> {
        const SURPLUS: &str = "there is more data than the header declares";
        if let Some(warning) = self.oddities.numbers.warning() {
            self.job.warn(warning);
        }
        if let Some(line) = self.oddities.overlong_line {
            self.job.warn(format_args!(
                "line {line}: {SURPLUS}; each row's surplus is left out"
            ));
        }
        let rest = self.data.file.after(self.place.offset)?;
        if self.data.encoding == Encoding::Text {
            if let Some(line) = first_line_with_values(rest, self.place.lines)? {
                self.job.warn(format_args!("line {line}: {SURPLUS}"));
            }
        } else if !is_blank(rest)? {
            let count = rest.len();
            self.job.warn(format_args!(
                "there are {count} bytes more than the header declares"
            ));
        }
        Ok(())
    }
}

impl Parsed {
    /// Numbers the lines of a guess as the file does.
    fn after_lines(mut self, lines: usize) -> Self {
        self.end.lines += lines;
        self.oddities.overlong_line = self.oddities.overlong_line.map(|line| line + lines);
        self
    }
}

impl Data<'_> {
    /// The borders of the blocks from `start` on. They fall between lines, or between rows that have no lists.
    fn cuts(&self, element: &Element, start: usize, blocks: usize) -> Result<Vec<usize>> {
        let step = BLOCK_BYTES.next_multiple_of(self.encoding.least_row_size(element));
        let mut cuts = vec![start];
        let mut cut = start;
        while cuts.len() <= blocks && cut < self.file.len() {
            cut = self.border_after(cut + step)?;
            cuts.push(cut);
        }
        Ok(cuts)
    }

    /// Where a read may end, at `offset` or soon after: not within a line, nor past the file's end.
    fn border_after(&self, offset: usize) -> Result<usize> {
        match self.encoding {
            Encoding::Text => line_end(self.file, offset, |_| true),
            _ => Ok(offset.min(self.file.len())),
        }
    }

    /// Parses a block without knowing what came before it.
    fn guess(
        &self,
        rows: &Rows<impl Take>,
        cut: usize,
        limit: usize,
        slot: &mut Slot,
    ) -> Result<Parsed> {
        let mut offset = cut;
        if rows.corners.is_some() && self.encoding != Encoding::Text {
            let window = cut..self.border_after(cut + OVERLAP)?;
            let bytes = self.file.read_with(window, &mut slot.bytes)?;
            let starts_faces = |&skipped: &usize| match self.encoding {
                Encoding::BigEndian => rows.are_faces(Binary::<true>::new(&bytes[skipped..])),
                _ => rows.are_faces(Binary::<false>::new(&bytes[skipped..])),
            };
            let skipped = (0..OFFSETS_TRIED.min(bytes.len())).find(starts_faces);
            offset += skipped.ok_or_else(|| invalid!("no face starts here"))?;
        }
        let stretch = Stretch {
            start: Place {
                offset,
                ..Place::default()
            },
            limit,
            first_row: 0,
            is_guess: true,
        };
        self.parse(rows, stretch, slot)
    }

    /// Reads the bytes of a stretch, and more until they hold its last row, and parses them into the slot.
    fn parse(&self, rows: &Rows<impl Take>, stretch: Stretch, slot: &mut Slot) -> Result<Parsed> {
        let has_line_per_row = || match self.has_line_per_row.get() {
            Some(&known) => Ok(known),
            None if stretch.is_guess => Err(invalid!("the lines are not counted yet")),
            None => self.count_lines(),
        };
        let mut overlap = OVERLAP;
        loop {
            let end = self.border_after(stretch.limit + overlap)?;
            let bytes = self
                .file
                .read_with(stretch.start.offset..end, &mut slot.bytes)?;
            let may_read_on = !stretch.is_guess && end < self.file.len();
            let lists = &mut slot.lists;
            let parsed = match self.encoding {
                Encoding::Text => {
                    let values = Text::new(bytes, stretch.start, &has_line_per_row);
                    rows.parse(values, stretch, may_read_on, lists)
                }
                Encoding::LittleEndian => {
                    rows.parse(Binary::<false>::new(bytes), stretch, may_read_on, lists)
                }
                Encoding::BigEndian => {
                    rows.parse(Binary::<true>::new(bytes), stretch, may_read_on, lists)
                }
            };
            if let Some(parsed) = parsed? {
                return Ok(parsed);
            }
            overlap *= 8;
        }
    }

    /// Finds and remembers [`Self::has_line_per_row`].
    fn count_lines(&self) -> Result<bool> {
        let mut count = 0;
        in_rounds(
            text_blocks(self.file.after(self.header_size)?, |_| true),
            |block| {
                Ok(Lines::new(&block?.read()?)
                    .filter(|&line| has_values(line))
                    .count())
            },
            |counts| {
                count += counts.iter().sum::<usize>();
                Ok(())
            },
        )?;
        Ok(*self
            .has_line_per_row
            .get_or_init(|| count >= self.row_count))
    }
}

impl<T: Take> Rows<'_, T> {
    /// `None` if the values end within a row, and the caller may read on.
    fn parse(
        &self,
        mut values: impl Values,
        stretch: Stretch,
        may_read_on: bool,
        lists: &mut Lists,
    ) -> Result<Option<Parsed>> {
        let (element, start) = (self.element, stretch.start.offset);
        let limit = stretch.limit.saturating_sub(start);
        let mut row = Row::of(element);
        let mut number = stretch.first_row;
        lists.clear();
        while number < element.count && values.has_row_before(limit) {
            let taken = row
                .fill(element, &mut values)
                .and_then(|()| (self.take)(&row, lists));
            match taken {
                Ok(()) => number += 1,
                Err(_) if may_read_on && values.has_run_out() => return Ok(None),
                Err(fault) => return Err(fault).within(|| format!("{} {number}", element.name)),
            }
        }
        let mut end = values.place();
        end.offset += start;
        Ok(Some(Parsed {
            start,
            end,
            rows: number - stretch.first_row,
            oddities: values.into_oddities(),
        }))
    }

    /// Whether the values start with several faces of at least three corners, all in range.
    fn are_faces(&self, mut values: impl Values) -> bool {
        let (mut row, mut lists) = (Row::of(self.element), Lists::default());
        (0..FACES_TRIED).all(|_| {
            row.fill(self.element, &mut values).is_ok()
                && self
                    .corners
                    .is_some_and(|column| row.lists[column].len() >= 3)
                && (self.take)(&row, &mut lists).is_ok()
        })
    }
}

/// Its number in the file, in which `lines_before` come before this text.
fn first_line_with_values(text: Span, mut lines_before: usize) -> Result<Option<usize>> {
    for block in text_blocks(text, |_| true) {
        let bytes = block?.read()?;
        let mut lines = Lines::new(&bytes);
        if lines.any(has_values) {
            return Ok(Some(lines_before + lines.number));
        }
        lines_before += lines.number;
    }
    Ok(None)
}

fn is_blank(bytes: Span) -> Result<bool> {
    let mut buffer = Vec::new();
    for run in runs(bytes.len(), BLOCK_BYTES) {
        if !bytes.read_with(run, &mut buffer)?.trim_ascii().is_empty() {
            return Ok(false);
        }
    }
    Ok(true)
}
