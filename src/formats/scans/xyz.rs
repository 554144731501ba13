//! XYZ and PTS: a point on each line, as scanners, spreadsheets and scripts write them.
//!
//! A line with one whole number is a PTS file's count of the points that follow, and starts a scan.

use std::cmp::Ordering;
use std::mem::take;

use glam::{DAffine3, DVec3};

use super::cloud::{Batch, Cloud};
use super::xyz_columns::Columns;
use crate::formats::blocks::{in_rounds, text_blocks};
use crate::formats::error::{Fault, Result, Within, ensure, invalid};
use crate::formats::job::Job;
use crate::formats::source::Span;
use crate::formats::text::{Lines, Numbers, Words, quoted};
use crate::scene::{Node, Scene};

pub(in crate::formats) fn load(scene: &mut Scene, job: &Job, file: Span) -> Result<()> {
    job.set_axes(None, Some(DVec3::Z));
    job.decoder
        .without_code_page()
        .with_text(file, |text| read(scene, job, text))
}

fn read(scene: &mut Scene, job: &Job, text: Span) -> Result<()> {
    let start = Start::of(job, text)?;
    let columns = &start.columns;
    if let Some(column) = columns.is_text.iter().position(|&is_text| is_text) {
        job.warn(format_args!(
            "columns of text are left out, such as column {}",
            column + 1
        ));
    }
    let mut scan = Scan {
        cloud: Cloud::new(job, &columns.layout, 0)?,
        declared: start.declared,
    };
    let mut numbers = Numbers::default();
    let mut line_count = start.line_count;
    let mut done = 0;
    let blocks = text_blocks(text.after(start.length)?, |_| true);
    in_rounds(
        blocks,
        |block| Ok(Block::parse(&block?.read()?, columns)),
        |blocks| {
            for block in blocks {
                line_count += block.line_count;
                done += block.length;
                if let Some(fault) = block.fault {
                    return Err(fault).within(|| format!("line {line_count}"));
                }
                if let Some(line) = block.first_unusable {
                    job.warn(format_args!(
                        "points that are not finite are left out, such as that of line {}",
                        line_count - block.line_count + line
                    ));
                }
                numbers.append(block.numbers);
                for (batch, next_count) in block.runs {
                    scan.cloud.extend(&[batch])?;
                    if next_count.is_some() {
                        let next = Scan {
                            cloud: Cloud::new(job, &columns.layout, 0)?,
                            declared: next_count,
                        };
                        std::mem::replace(&mut scan, next).add_to(scene)?;
                    }
                }
            }
            job.progress(0.0..0.8, done, text.len())
        },
    )?;
    numbers.warning().inspect(|warning| job.warn(warning));
    scan.add_to(scene)
}

struct Scan<'a> {
    cloud: Cloud<'a>,
    declared: Option<u64>,
}

impl Scan<'_> {
    fn add_to(self, scene: &mut Scene) -> Result<()> {
        let found = self.cloud.len() as u64;
        let declared = self.declared.unwrap_or(found);
        ensure!(
            found >= declared,
            "a scan is cut short: it declares {declared} points, and has {found}"
        );
        self.cloud
            .add_to(scene, Node::default(), DAffine3::IDENTITY)
    }
}

/// What comes before the first point, and what the first points look like.
struct Start {
    columns: Columns,
    declared: Option<u64>,
    length: usize,
    line_count: usize,
}

impl Start {
    fn of(job: &Job, text: Span) -> Result<Self> {
        const SAMPLE_BYTES: usize = 1 << 19;
        let head = text.head(SAMPLE_BYTES)?;
        let mut lines = Lines::new(&head);
        let mut names: Vec<String> = Vec::new();
        let mut declared = None;
        let mut fields = Vec::new();
        // The first line that has numbers, but is no point.
        let mut damaged: Option<Fault> = None;
        let (length, line_count, first) = loop {
            let before = (head.len() - lines.rest.len(), lines.number);
            let Some(line) = lines.next().map(Words::rest) else {
                return Err(damaged
                    .unwrap_or_else(|| invalid!("there is no line of three or more numbers")));
            };
            split(comment(line).unwrap_or(line), &mut fields);
            let row = values_of(&fields);
            let is_number = |column: usize| row.get(column).is_some_and(Option::is_some);
            if comment(line).is_none()
                && Columns::position_for(&names, row.len())
                    .into_iter()
                    .all(is_number)
            {
                break (before.0, before.1, row);
            }
            if comment(line).is_none() && looks_like_a_point(&fields) {
                damaged = damaged.or(Some(invalid!(
                    "line {}: {} is not a point",
                    lines.number,
                    quoted(line)
                )));
            } else if fields.len() >= 3 {
                names = fields
                    .iter()
                    .map(|field| job.name(field).into_owned())
                    .collect();
            } else if comment(line).is_none() {
                declared = count_of(&fields).or(declared);
            }
        };
        if let Some(fault) = damaged {
            return Err(fault);
        }
        let is_text: Vec<_> = first.iter().map(Option::is_none).collect();
        let filled = |row: Vec<Option<f64>>| {
            row.into_iter()
                .map(|value| value.unwrap_or(f64::NAN))
                .collect::<Vec<_>>()
        };
        let mut sample = vec![filled(first)];
        while let Some(line) = lines
            .next()
            .filter(|_| !lines.rest.is_empty() || head.len() == text.len())
        {
            split(line.rest(), &mut fields);
            if fields.len() == is_text.len() {
                sample.push(filled(values_of(&fields)));
            }
        }
        let columns = Columns::of(&names, &sample, is_text);
        Ok(Self {
            columns,
            declared,
            length,
            line_count,
        })
    }
}

fn values_of(fields: &[&[u8]]) -> Vec<Option<f64>> {
    fields
        .iter()
        .map(|field| Numbers::default().parse(field).ok())
        .collect()
}

/// A title or a header is mostly words. Taking a damaged first point for one would lose it in silence.
fn looks_like_a_point(fields: &[&[u8]]) -> bool {
    let starts_with_digit = |field: &&&[u8]| {
        String::from_utf8_lossy(field)
            .trim_start_matches(['-', '+', '.'])
            .starts_with(char::is_numeric)
    };
    fields.len() >= 3 && 3 * fields.iter().filter(starts_with_digit).count() >= 2 * fields.len()
}

/// The text of a line that is a comment.
fn comment(line: &[u8]) -> Option<&[u8]> {
    line.strip_prefix(b"#").or_else(|| line.strip_prefix(b"//"))
}

fn count_of(fields: &[&[u8]]) -> Option<u64> {
    let [only] = fields else {
        return None;
    };
    str::from_utf8(only).ok()?.parse().ok()
}

/// Commas part the fields only if nothing else does, since they may be decimal points.
fn split<'a>(line: &'a [u8], fields: &mut Vec<&'a [u8]>) {
    fn bare(field: &[u8]) -> &[u8] {
        let field = Words(field).rest();
        let field = field.strip_prefix(b"\"").unwrap_or(field);
        field.strip_suffix(b"\"").unwrap_or(field)
    }
    fields.clear();
    fields.extend(Words(line).map(bare));
    let is_no_decimal = |word: &&[u8]| {
        let commas = word.iter().filter(|&&byte| byte == b',').count();
        commas > 1
            || (commas == 1
                && (word.contains(&b'.') || word.starts_with(b",") || word.ends_with(b",")))
    };
    let separator = if line.contains(&b';') {
        Some(b';')
    } else {
        (line.contains(&b',') && (fields.len() < 3 || fields.iter().any(is_no_decimal)))
            .then_some(b',')
    };
    if let Some(separator) = separator {
        let mut is_quoted = false;
        let parts = line.split(|&byte| {
            is_quoted ^= byte == b'"';
            byte == separator && !is_quoted
        });
        fields.clear();
        fields.extend(parts.map(bare));
    }
    // Spreadsheets pad their rows.
    while fields.last().is_some_and(|field| field.is_empty()) {
        fields.pop();
    }
}

/// A block's points, up to its first fault.
#[derive(Default)]
struct Block {
    /// Points, and the count that follows them if another scan does.
    runs: Vec<(Batch, Option<u64>)>,
    length: usize,
    line_count: usize,
    numbers: Numbers,
    first_unusable: Option<usize>,
    fault: Option<Fault>,
}

impl Block {
    fn parse(text: &[u8], columns: &Columns) -> Self {
        let mut block = Self {
            length: text.len(),
            ..Self::default()
        };
        block.fault = block.read_lines(text, columns).err();
        block
    }

    fn read_lines(&mut self, text: &[u8], columns: &Columns) -> Result<()> {
        let mut batch = Batch::default();
        let mut fields = Vec::new();
        let mut row = Vec::new();
        for line in Lines::new(text).map(Words::rest) {
            self.line_count += 1;
            split(line, &mut fields);
            if fields.is_empty() || comment(line).is_some() {
                continue;
            }
            if let Some(count) = count_of(&fields) {
                self.runs.push((take(&mut batch), Some(count)));
                continue;
            }
            row.clear();
            let count = columns.is_text.len();
            // A row may end before its text, and text may have spaces in it.
            let is_whole = match fields.len().cmp(&count) {
                Ordering::Less => columns.is_text[fields.len()..]
                    .iter()
                    .all(|&is_text| is_text),
                Ordering::Equal => true,
                Ordering::Greater => columns.is_text[count - 1],
            };
            ensure!(
                is_whole,
                "it has {} numbers, but the first point has {count}",
                fields.len()
            );
            for (column, &is_text) in columns.is_text.iter().enumerate() {
                row.push(if is_text {
                    f64::NAN
                } else {
                    self.numbers.parse(fields[column])?
                });
            }
            if !columns.push(&row, &mut batch) {
                self.first_unusable.get_or_insert(self.line_count);
            }
        }
        self.runs.push((batch, None));
        Ok(())
    }
}
