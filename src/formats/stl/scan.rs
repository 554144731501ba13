//! Reads one block of a text STL. It needs nothing from the blocks before it, so any thread can do it.

use glam::DVec3;

use crate::formats::error::{Fault, Result, ensure, invalid};
use crate::formats::memory::{push, reserve};
use crate::formats::polygon::Triangulator;
use crate::formats::text::{Keyword, Lines, Numbers, Tokens, Words, quoted};

pub(super) enum Item {
    /// With the number of its line in the block.
    Solid {
        name: Vec<u8>,
        line: usize,
    },
    /// Three corners each.
    Triangles(Vec<DVec3>),
    /// A facet that is left to the file's own triangulator.
    LargePolygon(Vec<DVec3>),
    EndSolid,
}

pub(super) struct Block {
    pub items: Vec<Item>,
    /// What ended the block early, on its last line.
    pub fault: Option<Fault>,
    pub line_count: usize,
    pub byte_count: usize,
    pub numbers: Numbers,
}

/// Whether no facet is under way after this line, so that a block may end with it.
pub(super) fn ends_facet(mut line: Words) -> bool {
    let first = line.next().unwrap_or_default();
    first.eq_ignore_ascii_case(b"endfacet") && line.next().is_none()
}

pub(super) fn scan(text: &[u8]) -> Block {
    let mut scanner = Scanner {
        tokens: Tokens::new(Lines::new(text)),
        numbers: Numbers::default(),
        triangulator: Triangulator::default(),
        items: Vec::new(),
    };
    Block {
        fault: scanner.run().err(),
        items: scanner.items,
        line_count: scanner.tokens.lines.number,
        byte_count: text.len(),
        numbers: scanner.numbers,
    }
}

struct Scanner<'a> {
    tokens: Tokens<'a>,
    numbers: Numbers,
    triangulator: Triangulator,
    items: Vec<Item>,
}

impl Scanner<'_> {
    fn run(&mut self) -> Result<()> {
        let mut facet = Vec::new();
        while let Some(word) = self.tokens.next() {
            match &*self.keyword(word) {
                b"vertex" => facet.push(DVec3::new(self.number()?, self.number()?, self.number()?)),
                b"outer" | b"loop" | b"normal" | b"color" => {}
                b"facet" | b"endloop" | b"endfacet" => {
                    self.add_facet(&facet)?;
                    facet.clear();
                }
                b"solid" => {
                    let (name, line) = (self.name(), self.tokens.lines.number);
                    push(&mut self.items, Item::Solid { name, line })?;
                }
                closing if closing.starts_with(b"endsolid") => {
                    ensure!(facet.is_empty(), "the solid ends within a facet");
                    self.name();
                    push(&mut self.items, Item::EndSolid)?;
                }
                [b'#' | b';', ..] => self.tokens.line = Default::default(),
                // A part of a normal or a colour.
                [b'0'..=b'9' | b'-' | b'+' | b'.', ..]
                | [b'n', b'a', b'n', ..]
                | [b'i', b'n', b'f', ..]
                    if facet.is_empty() => {}
                _ => {
                    return Err(invalid!(
                        "{} does not belong in an STL file here",
                        quoted(word)
                    ));
                }
            }
        }
        Ok(())
    }

    fn add_facet(&mut self, facet: &[DVec3]) -> Result<()> {
        ensure!(
            !matches!(facet.len(), 1 | 2),
            "a facet has only {} vertices",
            facet.len()
        );
        if Triangulator::is_large(facet.len()) {
            return push(&mut self.items, Item::LargePolygon(facet.to_vec()));
        }
        match self.items.last_mut() {
            Some(Item::Triangles(corners)) => triangulate(&mut self.triangulator, facet, corners),
            _ => {
                push(&mut self.items, Item::Triangles(Vec::new()))?;
                self.add_facet(facet)
            }
        }
    }

    /// Some writers put a space in the closing words.
    fn keyword(&mut self, word: &[u8]) -> Keyword {
        if word.eq_ignore_ascii_case(b"end") {
            return Keyword::new(&[word, self.tokens.next().unwrap_or(b"solid")].concat());
        }
        Keyword::new(word)
    }

    fn number(&mut self) -> Result<f64> {
        self.numbers.parse(
            self.tokens
                .next()
                .ok_or_else(|| invalid!("the file is cut short in a vertex"))?,
        )
    }

    /// The rest of the line, or of it what comes before a facet.
    fn name(&mut self) -> Vec<u8> {
        let (line, mut words) = (self.tokens.line.0, self.tokens.line);
        while let Some(word) = words.next() {
            if word.eq_ignore_ascii_case(b"facet") && { words }
                .next()
                .is_some_and(|next| next.eq_ignore_ascii_case(b"normal"))
            {
                break;
            }
            self.tokens.line = words;
        }
        Words(&line[..line.len() - self.tokens.line.0.len()])
            .rest()
            .to_vec()
    }
}

/// Adds the corners of a facet's triangles to a list.
pub(super) fn triangulate(
    triangulator: &mut Triangulator,
    facet: &[DVec3],
    corners: &mut Vec<DVec3>,
) -> Result<()> {
    let triangles = triangulator.triangulate(facet.iter().copied());
    reserve(corners, triangles.len())?;
    corners.extend(triangles.iter().map(|&corner| facet[corner as usize]));
    Ok(())
}
