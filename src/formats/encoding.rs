//! The one place where a model's bytes become text.
//!
//! A file's encoding is that of its byte-order mark, else the one that the user chose, else UTF-8. Old exporters mix
//! names in their system's code page into such files, so a name that is not UTF-8 is read in a code page.
//! UTF-16 without a mark is read only if the user chose it, and is otherwise refused.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

use super::error::{Fault, Result};
use super::memory::check_memory;
use super::source::{Source, Span};

#[derive(Clone, Copy, Default)]
pub(super) struct Decoder {
    chosen: Option<&'static Encoding>,
}

impl Decoder {
    /// `label` is one of the WHATWG Encoding Standard's, such as `gbk`.
    pub fn for_label(label: &str) -> Result<Self> {
        match Encoding::for_label_no_replacement(label.as_bytes()) {
            None => Err(Fault::Unsupported(format!(
                "\"{label}\" is not a text encoding"
            ))),
            chosen => Ok(Self { chosen }),
        }
    }

    /// For a format whose text is never in a code page, even if its names are.
    pub fn without_code_page(self) -> Self {
        Self {
            chosen: self.chosen.filter(|&chosen| is_utf16(chosen)),
        }
    }

    fn code_page(self) -> Option<&'static Encoding> {
        self.chosen.filter(|&chosen| !is_utf16(chosen))
    }

    /// A text file in UTF-8, without its mark. One that is UTF-8 already keeps its stray bytes, for [`Self::name`].
    pub fn text(self, bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
        if let Some(seen) = unmarked_utf16(bytes)
            && self.chosen != Some(seen)
        {
            return Err(Fault::Unsupported(format!(
                "the text looks like UTF-16 without a byte-order mark; give --encoding {}, or save it as UTF-8",
                seen.name().to_lowercase()
            )));
        }
        self.peek(bytes)
    }

    /// Gives `read` a file as [`Self::text`] would. UTF-8 stays on disk, and other encodings are converted in memory.
    pub fn with_text<T>(self, file: Span, read: impl FnOnce(Span) -> Result<T>) -> Result<T> {
        let head = file.head(4096)?;
        match Encoding::for_bom(&head) {
            Some((encoding, mark_length)) if encoding == UTF_8 => read(file.after(mark_length)?),
            None if unmarked_utf16(&head).is_none()
                && self.code_page().unwrap_or(UTF_8) == UTF_8 =>
            {
                read(file)
            }
            _ => read(Source::Memory(self.text(&file.read()?)?).span()),
        }
    }

    /// As [`Self::text`], for telling the format of a file that may not be text at all. It refuses no encoding.
    pub fn peek(self, bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
        /// A byte becomes at most three.
        const MOST_GROWTH: usize = 3;
        let unmarked = unmarked_utf16(bytes).or(self.code_page()).unwrap_or(UTF_8);
        let (encoding, mark_length) = Encoding::for_bom(bytes).unwrap_or((unmarked, 0));
        let bytes = &bytes[mark_length..];
        if encoding == UTF_8 {
            return Ok(bytes.into());
        }
        check_memory(bytes.len().saturating_mul(MOST_GROWTH))?;
        Ok(match decode(encoding, bytes) {
            Cow::Borrowed(text) => text.as_bytes().into(),
            Cow::Owned(text) => text.into_bytes().into(),
        })
    }

    /// A name or a path. In the default code page, different bytes stay different names.
    pub fn name(self, bytes: &[u8]) -> Cow<'_, str> {
        let code_page = self.code_page().unwrap_or(WINDOWS_1252);
        str::from_utf8(bytes).map_or_else(|_| decode(code_page, bytes), Cow::Borrowed)
    }

    /// Whether [`Self::name`] would use a code page that nobody chose.
    pub fn assumes_code_page(self, name: &[u8]) -> bool {
        self.code_page().is_none() && str::from_utf8(name).is_err()
    }
}

fn is_utf16(encoding: &Encoding) -> bool {
    encoding == UTF_16LE || encoding == UTF_16BE
}

/// Every text format starts with an ASCII character, which only in UTF-16 has a zero byte beside it.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    match bytes {
        [1..=127, 0, ..] => Some(UTF_16LE),
        // The second zero tells it from 8-bit text with a stray one in front.
        [0, 1..=127, rest @ ..] if rest.contains(&0) => Some(UTF_16BE),
        _ => None,
    }
}

fn decode<'a>(encoding: &'static Encoding, bytes: &'a [u8]) -> Cow<'a, str> {
    encoding.decode_without_bom_handling(bytes).0
}
