//! The one place where a model's bytes become text.
//!
//! A file's encoding is that of its byte-order mark, else the one that the user chose, else UTF-8. Old exporters mix
//! names in their system's code page into such files, so a name that is not UTF-8 is read in a code page.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, WINDOWS_1252};

use super::error::{Fault, Result};
use super::memory::check_memory;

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

    /// A text file in UTF-8, without its mark. One that is UTF-8 already keeps its stray bytes, for [`Self::name`].
    pub fn text(self, bytes: &[u8]) -> Result<Cow<'_, [u8]>> {
        /// A byte becomes at most three.
        const MOST_GROWTH: usize = 3;
        let unmarked = (self.chosen.unwrap_or(UTF_8), 0);
        let (encoding, mark_length) = Encoding::for_bom(bytes).unwrap_or(unmarked);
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
        let code_page = self.chosen.unwrap_or(WINDOWS_1252);
        str::from_utf8(bytes).map_or_else(|_| decode(code_page, bytes), Cow::Borrowed)
    }

    /// Whether [`Self::name`] would use a code page that nobody chose.
    pub fn assumes_code_page(self, name: &[u8]) -> bool {
        self.chosen.is_none() && str::from_utf8(name).is_err()
    }
}

fn decode<'a>(encoding: &'static Encoding, bytes: &'a [u8]) -> Cow<'a, str> {
    encoding.decode_without_bom_handling(bytes).0
}
