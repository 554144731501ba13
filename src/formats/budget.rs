//! Keeps a small file from unpacking into a huge scene.
//!
//! Compression, sparse data and shared references let a few bytes ask for any amount of memory and time. So what a
//! file may unpack to grows with the bytes that it really has, and is claimed before it is allocated.

use std::cell::Cell;

use super::error::{Result, ensure};
use super::memory::{MIB, check_memory};

pub(super) struct Budget {
    what: &'static str,
    per_input_byte: usize,
    limit: Cell<usize>,
    spent: Cell<usize>,
}

impl Budget {
    pub fn for_geometry() -> Self {
        Self {
            what: "geometry",
            per_input_byte: 256,
            limit: Cell::new(192 * MIB),
            spent: Cell::new(0),
        }
    }

    /// Real images of one flat colour compress far better than any real geometry.
    pub fn for_textures() -> Self {
        Self {
            what: "textures",
            per_input_byte: 1024,
            limit: Cell::new(512 * MIB),
            spent: Cell::new(0),
        }
    }

    /// Raises the limit for bytes that are present in a file.
    pub fn credit(&self, input_bytes: usize) {
        self.limit.set(
            self.limit
                .get()
                .saturating_add(input_bytes.saturating_mul(self.per_input_byte)),
        );
    }

    pub fn remaining(&self) -> usize {
        self.limit.get() - self.spent.get()
    }

    /// Fails if a claim of `bytes` would.
    pub fn foresee(&self, bytes: usize) -> Result<()> {
        self.check_limit(bytes)?;
        check_memory(bytes)
    }

    /// The same for bytes that go to disk.
    pub fn check_limit(&self, bytes: usize) -> Result<()> {
        let (total, limit) = (
            self.spent.get().saturating_add(bytes) / MIB,
            self.limit.get() / MIB,
        );
        ensure!(
                    bytes <= self.remaining(),
                    TooLarge: "the {} would unpack to {total} MiB, and the limit for a file of this size is {limit} MiB",
                    self.what
        );
        Ok(())
    }

    /// Takes `count` items of `size` bytes.
    pub fn claim(&self, count: usize, size: usize) -> Result<()> {
        let bytes = count.saturating_mul(size);
        self.foresee(bytes)?;
        self.spent.set(self.spent.get() + bytes);
        Ok(())
    }
}
