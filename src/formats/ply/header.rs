//! Reads a PLY header.

use crate::formats::error::{Fault, Result, Within, ensure, invalid};
use crate::formats::job::Job;
use crate::formats::text::{Keyword, Lines, Words, quoted};

#[derive(Clone, Copy)]
pub(super) enum Encoding {
    Text,
    LittleEndian,
    BigEndian,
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

pub(super) struct Header {
    pub encoding: Encoding,
    pub elements: Vec<Element>,
    /// The images that MeshLab's `TextureFile` comments name.
    pub textures: Vec<String>,
}

impl Header {
    /// Returns too the lines after the header, whose `rest` starts at the first byte of the data.
    pub fn parse<'a>(job: &Job, bytes: &'a [u8]) -> Result<(Self, Lines<'a>)> {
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
            if keyword.eq_ignore_ascii_case(b"end_header") {
                // After a lone CR, a line feed is data.
                if ends_lines_with_cr {
                    lines.rest = from_here.get(length + 1..).unwrap_or_default();
                }
                return Ok((header, lines));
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
