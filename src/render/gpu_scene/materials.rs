//! The materials and textures on the GPU. `texture.glsl` describes a texture's layout.

use rayon::prelude::*;

use super::upload::{Pool, Uploader};
use crate::gpu::Result;
use crate::render::abi::{self, MapRecord, MaterialRecord, NONE, flags};
use crate::scene::{Alpha, Material, Scene, Texture, TextureMap, Wrap};

pub(super) struct Materials {
    pub records: Pool,
    pub texels: Pool,
    /// Each texture's place in `texels`, once a material has used it.
    places: Vec<Option<u32>>,
}

impl Default for Materials {
    fn default() -> Self {
        Self {
            records: Pool::new("materials"),
            texels: Pool::new("the scene's textures"),
            places: Vec::new(),
        }
    }
}

impl Materials {
    /// Appends the materials that are new, and the textures that they are the first to use.
    pub fn update(&mut self, uploader: &mut Uploader, scene: &Scene) -> Result<()> {
        let new = &scene.materials[self.records.len::<MaterialRecord>() as usize..];
        self.places.resize(scene.textures.len(), None);
        let mut textures = Vec::new();
        let (start, mut words) = (self.texels.len::<u32>(), 0_usize);
        for material in new {
            for map in material.maps().into_iter().flatten() {
                let texture = &scene.textures[map.texture.index()];
                self.places[map.texture.index()].get_or_insert_with(|| {
                    textures.push((
                        texture,
                        [material.color_map, material.emissive_map].contains(&Some(map)),
                    ));
                    let place = start.wrapping_add(words as u32);
                    words += 2 + level_sizes(texture).map(|[w, h]| 1 + w * h).sum::<usize>();
                    place
                });
            }
        }
        uploader.reserve_more(&mut self.texels, words * 4)?;
        textures
            .into_iter()
            .try_for_each(|(texture, srgb)| self.append_texture(uploader, texture, srgb))?;
        let records: Vec<_> = new.iter().map(|material| self.record(material)).collect();
        uploader.append(&mut self.records, &records).map(drop)
    }

    fn append_texture(
        &mut self,
        uploader: &mut Uploader,
        texture: &Texture,
        srgb: bool,
    ) -> Result<()> {
        let sizes: Vec<_> = level_sizes(texture).collect();
        let mut header = texture.size().to_vec();
        let mut place = self.texels.len::<u32>() + 2 + sizes.len() as u32;
        for [width, height] in &sizes {
            header.push(place);
            place += (width * height) as u32;
        }
        uploader.append(&mut self.texels, &header)?;
        uploader.append(&mut self.texels, texture.rgba())?;
        let mut level = std::borrow::Cow::Borrowed(texture.rgba());
        for pair in sizes.windows(2) {
            level = halved(&level, pair[0], pair[1], srgb).into();
            uploader.append(&mut self.texels, &level)?;
        }
        Ok(())
    }

    fn record(&self, material: &Material) -> MaterialRecord {
        MaterialRecord {
            color: material.color.to_array(),
            emissive: material.emissive,
            cutoff: if let Alpha::Mask(cutoff) = material.alpha {
                cutoff
            } else {
                0.0
            },
            metallic: material.metallic,
            roughness: material.roughness,
            normal_scale: material.normal_scale,
            occlusion_strength: material.occlusion_strength,
            unused: [0; 3],
            unlit: material.unlit.into(),
            maps: material.maps().map(|map| {
                map.map_or(
                    MapRecord {
                        texture: NONE,
                        ..Default::default()
                    },
                    |map| self.map(map),
                )
            }),
        }
    }

    fn map(&self, map: TextureMap) -> MapRecord {
        let [wrap_u, wrap_v] = map.wrap.map(|wrap| match wrap {
            Wrap::Repeat => abi::WRAP_REPEAT,
            Wrap::Clamp => abi::WRAP_CLAMP,
            Wrap::Mirror => abi::WRAP_MIRROR,
        });
        MapRecord {
            linear: map.transform.matrix2.to_cols_array(),
            offset: map.transform.translation,
            texture: self.places[map.texture.index()].expect("its texture was just uploaded"),
            flags: wrap_u
                | wrap_v << 2
                | flags([
                    (abi::MAP_NEAREST, map.nearest),
                    (abi::MAP_SECOND_UVS, map.second_uvs),
                ]),
        }
    }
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
