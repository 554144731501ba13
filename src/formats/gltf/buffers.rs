//! The bytes behind buffers, buffer views and URIs. Each is opened or decompressed when it is first needed.

use std::borrow::Cow;
use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::PathBuf;
use std::rc::Rc;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use percent_encoding::percent_decode_str;

use super::meshopt;
use super::schema::{Document, Int};
use crate::formats::error::{Result, Within, invalid};
use crate::formats::job::Job;
use crate::formats::source::{Source, Span};

type Slot = OnceCell<Rc<Source<'static>>>;

pub(super) struct Buffers<'a> {
    pub document: &'a Document,
    pub job: &'a Job<'a>,
    binary_chunk: Option<Span<'a>>,
    files: RefCell<HashMap<PathBuf, Rc<Source<'static>>>>,
    opened: Vec<Slot>,
    decompressed_views: Vec<Slot>,
}

impl<'a> Buffers<'a> {
    pub fn new(document: &'a Document, job: &'a Job<'a>, binary_chunk: Option<Span<'a>>) -> Self {
        let slots = |count| vec![Slot::new(); count];
        let (opened, decompressed_views) = (
            slots(document.buffers.len()),
            slots(document.buffer_views.len()),
        );
        Self {
            document,
            job,
            binary_chunk,
            files: RefCell::default(),
            opened,
            decompressed_views,
        }
    }

    /// Opens the buffers that are side files, so that their sizes count towards the budget from the start.
    pub fn credit_side_files(&self) {
        for (index, buffer) in self.document.buffers.iter().enumerate() {
            if buffer.uri.as_deref().is_some_and(|uri| !is_data_uri(uri)) {
                // One that is missing is an error only if something needs it.
                self.buffer(Int(index)).ok();
            }
        }
    }

    /// Notes the image files of all materials, also of those that are not used.
    pub fn mention_images(&self) {
        let uris = self
            .document
            .images
            .iter()
            .filter_map(|image| image.uri.as_deref());
        for uri in uris.filter(|uri| !is_data_uri(uri)) {
            self.job.side_files.mention(&unescaped(self.job, uri));
            self.job.side_files.mention(uri);
        }
    }

    pub fn view(&self, index: Int) -> Result<Span<'_>> {
        let view = index.of(&self.document.buffer_views, "buffer view")?;
        let place = || format!("buffer view {}", index.0);
        let Some(packed) = view
            .extensions
            .meshopt
            .as_ref()
            .or(view.extensions.khr_meshopt.as_ref())
        else {
            return self
                .buffer(view.buffer)?
                .part(view.byte_offset.0, view.byte_length.0)
                .within(place);
        };
        let decompress = || {
            let bytes = self
                .buffer(packed.buffer)?
                .part(packed.byte_offset.0, packed.byte_length.0)?
                .read()?;
            Ok(Rc::new(Source::Memory(
                meshopt::decode(packed, &bytes, &self.job.geometry)?.into(),
            )))
        };
        filled(&self.decompressed_views[index.0], decompress).within(place)
    }

    fn buffer(&self, index: Int) -> Result<Span<'_>> {
        match &index.of(&self.document.buffers, "buffer")?.uri {
            Some(uri) => filled(&self.opened[index.0], || self.open(uri))
                .within(|| label("buffer", index, Some(uri))),
            None => self.binary_chunk.ok_or_else(|| {
                invalid!("buffer {} has no URI, and there is no BIN chunk", index.0)
            }),
        }
    }

    /// Opens each file once, however many buffers name it.
    fn open(&self, uri: &str) -> Result<Rc<Source<'static>>> {
        /// Far below what systems allow a process. Further files are read at once.
        const MOST_FILES_OPEN: usize = 64;
        if is_data_uri(uri) {
            return Ok(Rc::new(Source::Memory(self.read(uri)?)));
        }
        let (path, mut files) = (self.find(uri)?, self.files.borrow_mut());
        if let Some(file) = files.get(&path) {
            return Ok(file.clone());
        }
        let file = self.job.open(&path)?;
        let file = if files.len() < MOST_FILES_OPEN {
            file
        } else {
            Source::Memory(file.into_bytes()?)
        };
        Ok(files.entry(path).or_insert(Rc::new(file)).clone())
    }

    pub fn read(&self, uri: &str) -> Result<Cow<'static, [u8]>> {
        if is_data_uri(uri) {
            Ok(decode_data_uri(uri)?.into())
        } else {
            self.job.open(&self.find(uri)?)?.into_bytes()
        }
    }

    fn find(&self, uri: &str) -> Result<PathBuf> {
        // Some writers do not escape, so a percent sign may be part of the name.
        self.job
            .side_files
            .find(&unescaped(self.job, uri))
            .or_else(|_| self.job.side_files.find(uri))
    }
}

fn unescaped(job: &Job, uri: &str) -> String {
    let bytes: Vec<u8> = percent_decode_str(uri).collect();
    job.name(&bytes).into_owned()
}

/// Names a buffer or an image, with its file if it has one.
pub(super) fn label(what: &str, index: Int, uri: Option<&str>) -> String {
    match uri.filter(|uri| !is_data_uri(uri)) {
        Some(uri) => format!(
            "{what} {} \"{}\"",
            index.0,
            percent_decode_str(uri).decode_utf8_lossy()
        ),
        None => format!("{what} {}", index.0),
    }
}

fn filled(slot: &Slot, fill: impl FnOnce() -> Result<Rc<Source<'static>>>) -> Result<Span<'_>> {
    if let Some(source) = slot.get() {
        return Ok(source.span());
    }
    let source = fill()?;
    Ok(slot.get_or_init(|| source).span())
}

fn is_data_uri(uri: &str) -> bool {
    uri.get(..5)
        .is_some_and(|scheme| scheme.eq_ignore_ascii_case("data:"))
}

fn decode_data_uri(uri: &str) -> Result<Vec<u8>> {
    let (header, payload) = uri
        .split_once(',')
        .ok_or_else(|| invalid!("the data URI has no comma"))?;
    let mut payload: Vec<u8> = percent_decode_str(payload).collect();
    if !header.to_ascii_lowercase().ends_with(";base64") {
        return Ok(payload);
    }
    payload.retain(|byte| !byte.is_ascii_whitespace());
    let lenient = GeneralPurposeConfig::new()
        .with_decode_padding_mode(DecodePaddingMode::Indifferent)
        .with_decode_allow_trailing_bits(true);
    let decode = |alphabet| GeneralPurpose::new(alphabet, lenient).decode(&payload);
    decode(&base64::alphabet::STANDARD).or_else(|error| {
        decode(&base64::alphabet::URL_SAFE)
            .map_err(|_| invalid!("the data URI is not base64: {error}"))
    })
}
