//! Reads the numbers in one block of an OBJ file. It needs nothing from the blocks before it, so any thread can do it.

use glam::{DVec3, Vec2, Vec3};

use crate::formats::error::{Fault, Result, ensure, invalid};
use crate::formats::memory::push;
use crate::formats::text::{Keyword, Lines, Numbers, Words, quoted};
use crate::scene::Topology;

/// A corner's position, texture coordinates and normal, as the file numbers them.
pub(super) type Written = [i64; 3];

/// Stands for a number that a corner leaves out. It has too many digits to be read from a file.
pub(super) const LEFT_OUT: i64 = i64::MIN;

pub(super) enum Statement {
    Vertex {
        position: DVec3,
        /// The fourth to sixth numbers, and the seventh.
        color: Option<Vec3>,
        seventh: Option<f32>,
    },
    /// With v flipped.
    Uv(Vec2),
    Normal(Vec3),
    /// It has the next `corner_count` of the block's corners.
    Element {
        topology: Topology,
        corner_count: usize,
    },
    /// The keyword, and the rest of the line.
    Other(Keyword, Box<[u8]>),
}

#[derive(Default)]
pub(super) struct Block {
    /// Each with the number of its line in the block.
    pub statements: Vec<(usize, Statement)>,
    pub corners: Vec<Written>,
    /// What ended the block early, and on which of its lines.
    pub fault: Option<(usize, Fault)>,
    pub line_count: usize,
    pub byte_count: usize,
    pub numbers: Numbers,
}

/// Whether no statement goes on after this line, so that a block may end with it.
pub(super) fn ends_statement(line: Words) -> bool {
    continued(line).is_none()
}

pub(super) fn scan(text: &[u8]) -> Block {
    let (mut block, mut lines, mut joined) = (Block::default(), Lines::new(text), Vec::new());
    while let Some(mut words) = lines.next() {
        let line = lines.number;
        let Some(word) = words.next().filter(|word| word[0] != b'#') else {
            continue;
        };
        let keyword = Keyword::new(word);
        // A name or a path may end in a backslash of its own, so only lists of numbers are continued.
        if continued(words).is_some()
            && matches!(
                &*keyword,
                b"v" | b"vt" | b"vn" | b"f" | b"l" | b"p" | b"curv" | b"surf" | b"parm"
            )
        {
            joined.clear();
            while let Some(start) = continued(words) {
                joined.extend(start.iter().chain(b" "));
                words = lines.next().unwrap_or_default();
            }
            joined.extend(words.0);
            words = Words(&joined);
        }
        if let Err(fault) = block.add(line, keyword, words) {
            block.fault = Some((line, fault));
            break;
        }
    }
    block.line_count = lines.number;
    block.byte_count = text.len();
    block
}

/// The line without its final backslash, if it has one outside a comment.
fn continued(line: Words<'_>) -> Option<&[u8]> {
    line.0
        .trim_ascii_end()
        .strip_suffix(b"\\")
        .filter(|start| !start.contains(&b'#'))
}

impl Block {
    fn add(&mut self, line: usize, keyword: Keyword, words: Words) -> Result<()> {
        let statement = match &*keyword {
            b"v" => self.vertex(words)?,
            b"vt" => {
                let ([u, v], _) = self.numbers(words, 1)?;
                Statement::Uv(Vec2::new(u as f32, (1.0 - v) as f32))
            }
            b"vn" => Statement::Normal(DVec3::from(self.numbers(words, 3)?.0).as_vec3()),
            b"f" | b"fo" => self.element(Topology::Triangles, words)?,
            b"l" => self.element(Topology::Lines, words)?,
            b"p" => self.element(Topology::Points, words)?,
            _ => Statement::Other(keyword, words.0.into()),
        };
        push(&mut self.statements, (line, statement))
    }

    fn vertex(&mut self, words: Words) -> Result<Statement> {
        let ([x, y, z, red, green, blue], count) = self.numbers(words, 3)?;
        let color = (count == 6).then(|| DVec3::new(red, green, blue).as_vec3());
        let seventh = color.and_then(|_| words.before_comment().nth(6));
        let seventh = seventh.and_then(|word| self.numbers.parse(word).ok());
        Ok(Statement::Vertex {
            position: DVec3::new(x, y, z),
            color,
            seventh: seventh.map(|number| number as f32),
        })
    }

    /// Up to `N` numbers, and how many there were.
    fn numbers<const N: usize>(&mut self, words: Words, least: usize) -> Result<([f64; N], usize)> {
        let (mut values, mut count) = ([0.0; N], 0);
        for (value, word) in values.iter_mut().zip(words.before_comment()) {
            *value = self.numbers.parse(word)?;
            count += 1;
        }
        ensure!(count >= least, "it has {count} numbers, and needs {least}");
        Ok((values, count))
    }

    fn element(&mut self, topology: Topology, words: Words) -> Result<Statement> {
        let first = self.corners.len();
        for word in words.before_comment() {
            push(&mut self.corners, corner(word)?)?;
        }
        Ok(Statement::Element {
            topology,
            corner_count: self.corners.len() - first,
        })
    }
}

/// Reads `v`, `v/vt`, `v//vn` or `v/vt/vn`.
fn corner(word: &[u8]) -> Result<Written> {
    let mut written = [LEFT_OUT; 3];
    for (index, text) in written.iter_mut().zip(word.splitn(3, |&byte| byte == b'/')) {
        if !text.is_empty() {
            *index = integer(text)
                .ok_or_else(|| invalid!("{} is not a corner of whole numbers", quoted(word)))?;
        }
    }
    ensure!(
        written[0] != LEFT_OUT,
        "the corner {} has no vertex",
        quoted(word)
    );
    Ok(written)
}

pub(super) fn integer(text: &[u8]) -> Option<i64> {
    let (sign, digits) = match text {
        [b'-', digits @ ..] => (-1, digits),
        [b'+', digits @ ..] | digits => (1, digits),
    };
    let add_digit = |sum: i64, digit: &u8| {
        digit
            .is_ascii_digit()
            .then(|| sum * 10 + i64::from(digit - b'0'))
    };
    // More digits could overflow.
    Some(
        sign * (1..=18)
            .contains(&digits.len())
            .then_some(digits)?
            .iter()
            .try_fold(0, add_digit)?,
    )
}
