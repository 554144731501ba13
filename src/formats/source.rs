//! The bytes of a file, which stay on disk if there are many, so that a large model is not held in memory twice.
//!
//! Every read names its own position, so any number of threads can read one file at once.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Cursor, Seek};
use std::ops::Range;
use std::path::Path;

use super::error::{Result, ensure};
use super::memory::{check_memory, reserve, zeroed};

const LARGEST_READ_AT_ONCE: usize = 1 << 20;

pub(super) enum Source<'a> {
    Memory(Cow<'a, [u8]>),
    Disk(File, usize),
}

impl<'a> Source<'a> {
    /// Refuses all but regular files: a pipe or a device could block, or never end.
    pub fn open(path: &Path) -> Result<Self> {
        let metadata = std::fs::metadata(path)?;
        if !metadata.is_file() {
            let reason = if metadata.is_dir() {
                "it is a folder"
            } else {
                "it is not a regular file"
            };
            return Err(io::Error::new(io::ErrorKind::InvalidInput, reason).into());
        }
        let source = Self::Disk(
            File::open(path)?,
            usize::try_from(metadata.len()).unwrap_or(usize::MAX),
        );
        if source.span().len() > LARGEST_READ_AT_ONCE {
            return Ok(source);
        }
        source.into_bytes().map(Self::Memory)
    }

    pub fn into_bytes(self) -> Result<Cow<'a, [u8]>> {
        match self {
            Self::Memory(bytes) => Ok(bytes),
            Self::Disk(..) => Ok(self.span().read()?.into_owned().into()),
        }
    }

    pub fn span(&self) -> Span<'_> {
        let len = match self {
            Self::Memory(bytes) => bytes.len(),
            Self::Disk(_, len) => *len,
        };
        Span {
            source: self,
            start: 0,
            len,
        }
    }
}

/// How other crates' readers take a file.
pub(super) trait Stream: BufRead + Seek + Send + Sync {}

impl<T: BufRead + Seek + Send + Sync> Stream for T {}

/// A run of bytes that are known to be present in a source.
#[derive(Clone, Copy)]
pub(super) struct Span<'a> {
    source: &'a Source<'a>,
    start: usize,
    len: usize,
}

impl<'a> Span<'a> {
    pub fn len(self) -> usize {
        self.len
    }

    /// Whether it is all of a source.
    pub fn is_all_of(self, source: &Source) -> bool {
        std::ptr::addr_eq(self.source, source) && self.len == source.span().len
    }

    /// All of a file on disk stays there, and anything else is copied. The streams of one file share its position, so use one at a time.
    pub fn stream(self) -> Result<Box<dyn Stream>> {
        if let Source::Disk(file, _) = self.source
            && self.is_all_of(self.source)
        {
            let mut stream = BufReader::with_capacity(1 << 16, file.try_clone()?);
            stream.rewind()?;
            return Ok(Box::new(stream));
        }
        check_memory(self.len)?;
        Ok(Box::new(Cursor::new(self.read()?.into_owned())))
    }

    pub fn part(self, offset: usize, len: usize) -> Result<Self> {
        let fits = offset.checked_add(len).is_some_and(|end| end <= self.len);
        ensure!(
            fits,
            "it needs {len} bytes from offset {offset}, but the data ends at {}",
            self.len
        );
        Ok(Self {
            start: self.start + offset,
            len,
            ..self
        })
    }

    /// All that follows the first `offset` bytes.
    pub fn after(self, offset: usize) -> Result<Self> {
        self.part(offset, self.len.saturating_sub(offset))
    }

    /// Up to `len` bytes from the start.
    pub fn head(self, len: usize) -> Result<Cow<'a, [u8]>> {
        Self {
            len: len.min(self.len),
            ..self
        }
        .read()
    }

    pub fn read(self) -> Result<Cow<'a, [u8]>> {
        match self.source {
            Source::Memory(bytes) => Ok(bytes[self.start..][..self.len].into()),
            Source::Disk(file, _) => {
                let mut bytes = zeroed(self.len)?;
                read_at(file, self.start, &mut bytes)?;
                Ok(bytes.into())
            }
        }
    }

    /// The bytes in `range`, which must lie within the span. Those of a file on disk are read into `buffer`.
    pub fn read_with<'b>(self, range: Range<usize>, buffer: &'b mut Vec<u8>) -> Result<&'b [u8]>
    where
        'a: 'b,
    {
        let Self { start, len, .. } = self.part(range.start, range.len())?;
        match self.source {
            Source::Memory(bytes) => Ok(&bytes[start..][..len]),
            Source::Disk(file, _) => {
                if buffer.len() < len {
                    reserve(buffer, len - buffer.len())?;
                    buffer.resize(len, 0);
                }
                read_at(file, start, &mut buffer[..len])?;
                Ok(&buffer[..len])
            }
        }
    }
}

#[cfg(unix)]
fn read_at(file: &File, offset: usize, bytes: &mut [u8]) -> io::Result<()> {
    std::os::unix::fs::FileExt::read_exact_at(file, bytes, offset as u64)
}

#[cfg(windows)]
fn read_at(file: &File, offset: usize, bytes: &mut [u8]) -> io::Result<()> {
    use std::os::windows::fs::FileExt;
    let mut done = 0;
    while done < bytes.len() {
        match file.seek_read(&mut bytes[done..], (offset + done) as u64)? {
            0 => return Err(io::ErrorKind::UnexpectedEof.into()),
            length => done += length,
        }
    }
    Ok(())
}

/// The little-endian number at `offset`, which the caller has checked.
pub(super) fn u32_at(bytes: &[u8], offset: usize) -> u32 {
    u32::from_le_bytes(bytemuck::pod_read_unaligned(&bytes[offset..offset + 4]))
}
