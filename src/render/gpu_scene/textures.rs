//! The textures on the GPU. `texture.glsl` describes their layout.

use std::borrow::Cow;
use std::sync::Arc;

use rayon::prelude::*;

use super::heap::{Block, Heap};
use super::storage::Storage;
use super::upload::{Place, Pool};
use crate::gpu::Result;
use crate::render::abi::TextureRecord;
use crate::scene::{Scene, Texture, TextureId};

struct GpuTexture {
    id: TextureId,
    source: Arc<Texture>,
    is_srgb: bool,
    /// `None` if there was no room.
    block: Option<Block>,
}

/// Its indices are those of the scene's textures. One goes up when a material first uses it.
pub(super) struct Textures {
    pub records: Pool,
    stored: Vec<Option<GpuTexture>>,
    /// One white texel, which stands in for a texture that did not fit.
    blank: Pool,
}

impl Default for Textures {
    fn default() -> Self {
        Self {
            records: Pool::new("textures"),
            stored: Vec::new(),
            blank: Pool::new("textures"),
        }
    }
}

impl Textures {
    pub fn index_limit(&self) -> usize {
        self.stored.len()
    }

    /// Frees what the scene no longer has at these indices. Returns those that were replaced, and whether each is sRGB.
    pub fn free(
        &mut self,
        heap: &mut Heap,
        scene: &Scene,
        changed: &[usize],
    ) -> Vec<(TextureId, bool)> {
        let limit = self.stored.len().max(scene.textures.index_limit());
        self.stored.resize_with(limit, || None);
        let mut replaced = Vec::new();
        for &index in changed {
            let is_stale = |old: &mut GpuTexture| {
                let current = scene.textures.get(old.id);
                old.block.is_none() || current.is_none_or(|new| !Arc::ptr_eq(new, &old.source))
            };
            let Some(old) = self.stored[index].take_if(is_stale) else {
                continue;
            };
            if let Some(block) = old.block {
                heap.free(block);
            }
            if scene.texture(old.id).is_some() {
                replaced.push((old.id, old.is_srgb));
            }
        }
        replaced
    }

    /// Uploads a texture, unless it is there.
    pub fn upload(
        &mut self,
        storage: &mut Storage,
        scene: &Scene,
        id: TextureId,
        is_srgb: bool,
    ) -> Result<()> {
        if self.stored[id.index()].is_some() {
            return Ok(());
        }
        let source = &scene.textures[id];
        let words: usize = level_sizes(source).map(|[w, h]| 1 + w * h).sum();
        let block = storage.allocate(words * 4)?;
        let record = match &block {
            Some(block) => {
                let place = storage.heap.place(block);
                write_levels(storage, &place, source, is_srgb)?;
                TextureRecord {
                    words: place.address(),
                    size: source.size(),
                }
            }
            None => {
                let [width, height] = source.size();
                storage.note_refusal(&format!("a {width}x{height} texture"), words as u64 * 4);
                if self.blank.address() == 0 {
                    storage.uploader.write(&mut self.blank, 0, &[1, u32::MAX])?;
                }
                TextureRecord {
                    words: self.blank.address(),
                    size: [1, 1],
                }
            }
        };
        self.stored[id.index()] = Some(GpuTexture {
            id,
            source: source.clone(),
            is_srgb,
            block,
        });
        storage
            .uploader
            .write(&mut self.records, id.index(), &[record])
    }
}

fn write_levels(
    storage: &mut Storage,
    place: &Place,
    texture: &Texture,
    is_srgb: bool,
) -> Result<()> {
    let sizes: Vec<_> = level_sizes(texture).collect();
    let mut starts = Vec::with_capacity(sizes.len());
    let mut next = sizes.len() as u32;
    for [width, height] in &sizes {
        starts.push(next);
        next += (width * height) as u32;
    }
    storage
        .uploader
        .write_at(place.clone(), bytemuck::cast_slice(&starts))?;
    let mut texels = Cow::Borrowed(texture.rgba());
    for (level, &start) in starts.iter().enumerate() {
        if level > 0 {
            texels = halved(&texels, sizes[level - 1], sizes[level], is_srgb).into();
        }
        storage
            .uploader
            .write_at(place.after(start as usize * 4), &texels)?;
    }
    Ok(())
}

fn level_sizes(texture: &Texture) -> impl Iterator<Item = [usize; 2]> {
    let full = texture.size().map(|side| side as usize);
    std::iter::successors(Some(full), |&size| {
        (size != [1, 1]).then(|| size.map(|side| (side / 2).max(1)))
    })
}

/// The next mip level. Squares stand in for the sRGB curve, which keeps fine patterns from darkening.
fn halved(
    rgba: &[u8],
    [width, height]: [usize; 2],
    [new_width, new_height]: [usize; 2],
    srgb: bool,
) -> Vec<u8> {
    let mut smaller = vec![0; new_width * new_height * 4];
    smaller
        .par_chunks_mut(new_width * 4)
        .with_min_len(64)
        .enumerate()
        .for_each(|(y, row)| {
            let above =
                [0, 1].map(|dy| &rgba[(2 * y + dy).min(height - 1) * width * 4..][..width * 4]);
            for (index, value) in row.iter_mut().enumerate() {
                let [left, right] =
                    [0, 1].map(|dx| (index / 4 * 2 + dx).min(width - 1) * 4 + index % 4);
                let four = [
                    above[0][left],
                    above[0][right],
                    above[1][left],
                    above[1][right],
                ]
                .map(f32::from);
                let mean = if srgb && index % 4 < 3 {
                    four.map(|v| v * v).iter().sum::<f32>().sqrt() / 2.0
                } else {
                    four.iter().sum::<f32>() / 4.0
                };
                *value = (mean + 0.5) as u8;
            }
        });
    smaller
}
