//! The textures on the GPU.
//!
//! Shading samples images, where the device has a table of textures. The rule always reads from a buffer, as
//! `texture.glsl` describes, so that holes are the same on every device. Without the table, shading does so too.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::heap::{Block, Heap};
use super::mips;
use super::storage::Storage;
use super::upload::Pool;
use crate::gpu::{Result, TableEntry, TexelFormat, TextureTable};
use crate::render::abi::{NONE, TextureRecord};
use crate::scene::{Scene, Texture, TextureId};

/// What materials need of a texture.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Uses {
    /// As sRGB.
    pub as_color: bool,
    pub as_data: bool,
    pub in_rule: bool,
}

impl Uses {
    pub fn add(&mut self, more: Self) {
        self.as_color |= more.as_color;
        self.as_data |= more.as_data;
        self.in_rule |= more.in_rule;
    }
}

struct GpuTexture {
    id: TextureId,
    source: Arc<Texture>,
    uses: Uses,
    block: Option<Block>,
    /// Each with the bytes that the heap counts for it.
    images: Vec<(TableEntry, u64)>,
    is_refused: bool,
}

impl GpuTexture {
    fn free(self, heap: &mut Heap) {
        if let Some(block) = self.block {
            heap.free(block);
        }
        heap.release(self.images.iter().map(|(_, bytes)| bytes).sum());
    }
}

/// Its indices are those of the scene's textures. One goes up when a material first uses it.
pub(super) struct Textures {
    pub records: Pool,
    /// Whether shading has had to read a texture from its buffer, although there is a table.
    pub has_maps_in_buffers: bool,
    stored: Vec<Option<GpuTexture>>,
    table: Option<Arc<TextureTable>>,
    /// One white texel, which stands in for a texture that did not fit.
    blank: Pool,
}

impl Textures {
    pub fn new(table: Option<Arc<TextureTable>>) -> Self {
        Self {
            records: Pool::new("textures"),
            has_maps_in_buffers: false,
            stored: Vec::new(),
            table,
            blank: Pool::new("textures"),
        }
    }

    pub fn index_limit(&self) -> usize {
        self.stored.len()
    }

    /// Frees what the scene no longer has at these indices. Returns those that were replaced.
    pub fn free(
        &mut self,
        heap: &mut Heap,
        scene: &Scene,
        changed: &[usize],
    ) -> BTreeMap<TextureId, Uses> {
        let limit = self.stored.len().max(scene.textures.index_limit());
        self.stored.resize_with(limit, || None);
        let mut replaced = BTreeMap::new();
        for &index in changed {
            let is_stale = |old: &mut GpuTexture| {
                let current = scene.textures.get(old.id);
                old.is_refused || current.is_none_or(|new| !Arc::ptr_eq(new, &old.source))
            };
            let Some(old) = self.stored[index].take_if(is_stale) else {
                continue;
            };
            if scene.texture(old.id).is_some() {
                replaced.insert(old.id, old.uses);
            }
            old.free(heap);
        }
        replaced
    }

    /// Uploads a texture, unless it is there for these uses. One update may call this only once for each.
    pub fn upload(
        &mut self,
        storage: &mut Storage,
        scene: &Scene,
        id: TextureId,
        mut uses: Uses,
    ) -> Result<()> {
        let place = &mut self.stored[id.index()];
        uses.add(place.as_ref().map_or(uses, |old| old.uses));
        if let Some(old) = place.take_if(|old| old.uses != uses) {
            old.free(storage.heap);
        }
        if place.is_some() {
            return Ok(());
        }
        let source = scene.textures[id].clone();
        let mut record = TextureRecord {
            size: source.size(),
            ..TextureRecord::default()
        };
        let mut texture = GpuTexture {
            id,
            source,
            uses,
            block: None,
            images: Vec::new(),
            is_refused: false,
        };
        record.color_image = self.add_image(storage, &mut texture, true)?;
        record.data_image = self.add_image(storage, &mut texture, false)?;
        let lacks_image = (uses.as_color && record.color_image == NONE)
            || (uses.as_data && record.data_image == NONE);
        self.has_maps_in_buffers |= lacks_image && self.table.is_some();
        if lacks_image || uses.in_rule {
            match add_words(storage, &mut texture, lacks_image)? {
                Some(address) => record.words = address,
                None => (record.words, record.size) = (self.blank(storage)?, [1, 1]),
            }
        }
        self.stored[id.index()] = Some(texture);
        storage
            .uploader
            .write(&mut self.records, id.index(), &[record])
    }

    /// Returns its index in the table; `NONE` if it is not needed, or there is no room for it.
    fn add_image(
        &self,
        storage: &mut Storage,
        texture: &mut GpuTexture,
        is_srgb: bool,
    ) -> Result<u32> {
        let is_needed = if is_srgb {
            texture.uses.as_color
        } else {
            texture.uses.as_data
        };
        let Some(table) = self
            .table
            .as_ref()
            .filter(|table| is_needed && table.has_room())
        else {
            return Ok(NONE);
        };
        let source = &texture.source;
        let is_compressed =
            !source.compressed_levels.is_empty() && storage.heap.device().physical.has_bc;
        let levels: Vec<_> = match is_compressed {
            true => source.compressed_levels.iter().map(Cow::from).collect(),
            false => mips::levels(source, is_srgb),
        };
        let bytes = levels.iter().map(|level| level.len() as u64).sum();
        let Some(image) = storage.new_image(
            source.size(),
            TexelFormat {
                is_srgb,
                is_compressed,
            },
            bytes,
        )?
        else {
            return Ok(NONE);
        };
        storage.uploader.write_image(&image, &levels)?;
        let entry = table.insert(image);
        let index = entry.index;
        texture.images.push((entry, bytes));
        Ok(index)
    }

    fn blank(&mut self, storage: &mut Storage) -> Result<u64> {
        if self.blank.address() == 0 {
            storage.uploader.write(&mut self.blank, 0, &[1, u32::MAX])?;
        }
        Ok(self.blank.address())
    }
}

/// Puts the texture into a buffer, and returns its address; `None` if there is no room.
fn add_words(
    storage: &mut Storage,
    texture: &mut GpuTexture,
    with_mips: bool,
) -> Result<Option<u64>> {
    let source = &texture.source;
    let sizes: Vec<_> = mips::sizes(source)
        .take(if with_mips { usize::MAX } else { 1 })
        .collect();
    let mut starts = Vec::with_capacity(sizes.len());
    let mut words = sizes.len();
    for [width, height] in sizes {
        starts.push(words as u32);
        words += width * height;
    }
    let Some(block) = storage.allocate(words * 4)? else {
        let [width, height] = source.size();
        storage.note_refusal(&format!("a {width}x{height} texture"), words as u64 * 4);
        texture.is_refused = true;
        return Ok(None);
    };
    let place = storage.heap.place(&block);
    texture.block = Some(block);
    let levels = match with_mips {
        true => mips::levels(source, texture.uses.as_color),
        false => vec![source.rgba().into()],
    };
    storage
        .uploader
        .write_at(place.clone(), bytemuck::cast_slice(&starts))?;
    for (start, texels) in starts.into_iter().zip(levels) {
        storage
            .uploader
            .write_at(place.after(start as usize * 4), &texels)?;
    }
    Ok(Some(place.address()))
}
