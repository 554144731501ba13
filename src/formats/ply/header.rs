//! Reads a PLY header.

use crate::formats::error::{Fault, Result, Within, ensure, invalid};
use crate::formats::job::Job;
use crate::formats::source::Span;
use crate::formats::text::{Keyword, Lines, Words, quoted};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Text,
    LittleEndian,
    BigEndian,
}

impl Encoding {
    /// The fewest bytes that one of an element's rows takes. In text, a value is at least a digit and a blank.
    pub fn least_row_size(self, element: &Element) -> usize {
        let least = |property: &Property| match self {
            Self::Text => 2,
            _ => property.length.unwrap_or(property.value).size(),
        };
        element.properties.iter().map(least).sum()
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Type {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F32,
    F64,
}

impl Type {
    fn parse(word: &[u8]) -> Result<Self> {
        Ok(match &*Keyword::new(word) {
            b"char" | b"int8" => Self::I8,
            b"uchar" | b"uint8" => Self::U8,
            b"short" | b"int16" => Self::I16,
            b"ushort" | b"uint16" => Self::U16,
            b"int" | b"int32" => Self::I32,
            b"uint" | b"uint32" => Self::U32,
            b"int64" => Self::I64,
            b"uint64" => Self::U64,
            b"float" | b"float32" => Self::F32,
            b"double" | b"float64" => Self::F64,
            _ => return Err(invalid!("{} is not a property type", quoted(word))),
        })
    }

    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }
}

/// Names are in lower case.
pub(super) struct Property {
    pub name: String,
    pub value: Type,
    /// The type of its length, if it is a list.
    pub length: Option<Type>,
}

pub(super) struct Element {
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

impl Element {
    /// The first property that has one of the names, and is or is not a list.
    pub fn column(&self, names: &[&str], is_list: bool) -> Option<usize> {
        let named = |name: &&str| {
            self.properties
                .iter()
                .position(|p| p.name == *name && p.length.is_some() == is_list)
        };
        names.iter().find_map(named)
    }

    /// The columns of the first of these groups of scalars that it has in full.
    pub fn group<const N: usize>(&self, groups: &[[&str; N]]) -> Option<[usize; N]> {
        groups.iter().find_map(|names| {
            let columns = names.map(|name| self.column(&[name], false));
            columns
                .iter()
                .all(Option::is_some)
                .then(|| columns.map(Option::unwrap_or_default))
        })
    }

    pub fn corner_list(&self) -> Result<usize> {
        let named = self.column(&["vertex_indices", "vertex_index"], true);
        let first = self
            .properties
            .iter()
            .position(|property| property.length.is_some());
        named
            .or(first)
            .ok_or_else(|| invalid!("the {} element has no list of vertex indices", self.name))
    }
}

pub(super) struct Header {
    pub encoding: Encoding,
    pub elements: Vec<Element>,
    /// The images that MeshLab's `TextureFile` comments name.
    pub textures: Vec<String>,
    /// In bytes, up to the first of the data.
    pub size: usize,
    pub line_count: usize,
}

impl Header {
    /// Reads as much of the file's start as holds the header.
    pub fn read(job: &Job, file: Span) -> Result<Self> {
        let is_last = |mut line: Words| line.next().is_some_and(is_end);
        let mut length = 4096;
        loop {
            let head = file.head(length)?;
            let mut lines = Lines::new(&head);
            let is_whole = lines.any(is_last) && !lines.rest.is_empty();
            if is_whole || head.len() == file.len() {
                return Self::parse(job, &head);
            }
            length *= 4;
        }
    }

    fn parse(job: &Job, bytes: &[u8]) -> Result<Self> {
        let mut lines = Lines::new(bytes);
        let signature = lines.by_ref().find_map(|mut line| line.next());
        ensure!(
            signature.is_some_and(|word| word.eq_ignore_ascii_case(b"ply")),
            "it does not start with \"ply\""
        );
        let ends_lines_with_cr = bytes[..bytes.len() - lines.rest.len()].ends_with(b"\r")
            && !lines.rest.starts_with(b"\r");

        let mut header = Self {
            encoding: Encoding::Text,
            elements: Vec::new(),
            textures: Vec::new(),
            size: 0,
            line_count: 0,
        };
        loop {
            let from_here = lines.rest;
            let mut words = lines
                .next()
                .ok_or_else(|| invalid!("the file is cut short: there is no end_header"))?;
            let length = words.0.len();
            let Some(keyword) = words.next() else {
                continue;
            };
            if is_end(keyword) {
                // After a lone CR, a line feed is data.
                if ends_lines_with_cr {
                    lines.rest = from_here.get(length + 1..).unwrap_or_default();
                }
                header.size = bytes.len() - lines.rest.len();
                header.line_count = lines.number;
                return Ok(header);
            }
            header
                .statement(job, keyword, words)
                .within(|| format!("line {}", lines.number))?;
        }
    }

    /// Of all elements together.
    pub fn row_count(&self) -> usize {
        let with_values = self
            .elements
            .iter()
            .filter(|element| !element.properties.is_empty());
        with_values.fold(0, |sum, element| sum.saturating_add(element.count))
    }

    fn statement(&mut self, job: &Job, keyword: &[u8], mut words: Words) -> Result<()> {
        let mut word = || {
            words
                .next()
                .ok_or_else(|| invalid!("the {} line is incomplete", quoted(keyword)))
        };
        let name = |word| job.name(word).to_lowercase();
        match &*Keyword::new(keyword) {
            b"format" => {
                self.encoding = match &*Keyword::new(word()?) {
                    b"ascii" => Encoding::Text,
                    b"binary_little_endian" => Encoding::LittleEndian,
                    b"binary_big_endian" => Encoding::BigEndian,
                    other => {
                        return Err(Fault::Unsupported(format!(
                            "the encoding {} is not supported",
                            quoted(other)
                        )));
                    }
                }
            }
            b"element" => {
                let (name, count) = (name(word()?), word()?);
                let count = job
                    .name(count)
                    .parse()
                    .map_err(|_| invalid!("{} is not a count", quoted(count)))?;
                self.elements.push(Element {
                    name,
                    count,
                    properties: Vec::new(),
                });
            }
            b"property" => {
                let first = word()?;
                let is_list = first.eq_ignore_ascii_case(b"list");
                let (length, value) = if is_list {
                    (Some(Type::parse(word()?)?), word()?)
                } else {
                    (None, first)
                };
                let property = Property {
                    length,
                    value: Type::parse(value)?,
                    name: name(word()?),
                };
                let element = self
                    .elements
                    .last_mut()
                    .ok_or_else(|| invalid!("a property comes before any element"))?;
                element.properties.push(property);
            }
            b"comment" if word().is_ok_and(|word| word.eq_ignore_ascii_case(b"TextureFile")) => {
                self.textures.push(job.name(words.rest()).into_owned());
            }
            // Comments, which some writers do not mark as such.
            _ => {}
        }
        Ok(())
    }
}

fn is_end(keyword: &[u8]) -> bool {
    keyword.eq_ignore_ascii_case(b"end_header")
}
