//! Converts glTF's older specular-glossiness materials to metallic-roughness ones, texel by texel.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use glam::{Affine2, UVec2, Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::schema::SpecularGlossiness;
use crate::formats::error::Result;
use crate::formats::job::Job;
use crate::formats::memory::check_memory;
use crate::scene::{Alpha, Material, Scene, Texture, TextureId, TextureMap, byte_from_linear};

/// What plastic reflects head on.
const DIELECTRIC: f32 = 0.04;

/// The diffuse and the specular texture, the size, and the bits of the factors.
type Recipe = (Option<TextureId>, TextureId, [u32; 2], [u32; 7]);

#[derive(Default)]
pub(super) struct Converter {
    /// The colour and the metallic-roughness texture that each has given.
    baked: HashMap<Recipe, [TextureId; 2]>,
}

#[derive(Clone, Copy)]
struct Factors {
    diffuse: Vec3,
    specular: Vec3,
    glossiness: f32,
}

impl Converter {
    /// `material` comes with the diffuse colour and map, and has the specular map in place of the metallic one.
    pub fn convert(
        &mut self,
        scene: &mut Scene,
        job: &Job,
        material: &mut Material,
        old: &SpecularGlossiness,
    ) -> Result<()> {
        let mut factors = Factors {
            diffuse: material.color.truncate(),
            specular: old
                .specular_factor
                .map_or(Vec3::ONE, Vec3::from)
                .clamp(Vec3::ZERO, Vec3::ONE),
            glossiness: old.glossiness_factor.unwrap_or(1.0).clamp(0.0, 1.0),
        };
        let specular_map = material.metallic_roughness_map.take();
        let fits = |map: &TextureMap| material.color_map.is_none_or(|color| color.lies_like(map));
        if let Some(map) = specular_map.filter(fits) {
            return self.bake(scene, job, material, map, factors);
        }
        if old.specular_glossiness_texture.is_some() {
            // Without their map, the factors would mostly make a white mirror.
            factors.specular = factors.specular.min(Vec3::splat(DIELECTRIC));
            factors.glossiness *= 0.4;
        }
        // The default is a white mirror too, which would hide the one colour that the file gives.
        let specular = old.specular_factor.map_or(Vec3::ZERO, |_| factors.specular);
        let (color, metallic) = metal_from(factors.diffuse, specular);
        material.color = color.extend(material.color.w);
        material.metallic = metallic;
        material.roughness = 1.0 - factors.glossiness;
        Ok(())
    }

    fn bake(
        &mut self,
        scene: &mut Scene,
        job: &Job,
        material: &mut Material,
        specular: TextureMap,
        factors: Factors,
    ) -> Result<()> {
        let diffuse = material.color_map;
        let size_of = |map: TextureMap| UVec2::from(scene.textures[map.texture].size());
        let size = match diffuse {
            // Its alpha must stay as it is, or its holes would move.
            Some(map) if material.alpha != Alpha::Opaque => size_of(map),
            Some(map) => size_of(map).max(size_of(specular)),
            None => size_of(specular),
        };
        let (d, s) = (factors.diffuse, factors.specular);
        let bits = [d.x, d.y, d.z, s.x, s.y, s.z, factors.glossiness].map(f32::to_bits);
        let recipe = (
            diffuse.map(|map| map.texture),
            specular.texture,
            size.to_array(),
            bits,
        );
        let [color, metal] = match self.baked.entry(recipe) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(vacant) => {
                let bytes = size.x as usize * size.y as usize * 4;
                check_memory(2 * bytes)?;
                job.textures.claim(bytes, 2)?;
                let textures = baked(scene, [diffuse, Some(specular)], factors, size)?;
                *vacant.insert(textures.map(|texture| scene.add_texture(texture)))
            }
        };
        material.color_map = Some(TextureMap {
            texture: color,
            ..diffuse.unwrap_or(specular)
        });
        material.metallic_roughness_map = Some(TextureMap {
            texture: metal,
            ..specular
        });
        material.color = Vec3::ONE.extend(material.color.w);
        material.metallic = 1.0;
        material.roughness = 1.0;
        Ok(())
    }

    pub fn remove_replaced_textures(self, scene: &mut Scene) {
        for (diffuse, specular, ..) in self.baked.into_keys() {
            for texture in diffuse.into_iter().chain([specular]) {
                // It stays if another material uses it.
                _ = scene.remove_texture(texture);
            }
        }
    }
}

/// The colour and the metallic-roughness texture, from the diffuse and the specular map.
fn baked(
    scene: &Scene,
    maps: [Option<TextureMap>; 2],
    factors: Factors,
    size: UVec2,
) -> Result<[Texture; 2]> {
    let texel = |index: usize| {
        let place = Vec2::new(
            (index % size.x as usize) as f32,
            (index / size.x as usize) as f32,
        );
        let uv = (place + 0.5) / size.as_vec2();
        let read = |map: TextureMap| {
            let map = TextureMap {
                transform: Affine2::IDENTITY,
                nearest: true,
                ..map
            };
            let image = &scene.textures[map.texture];
            map.rough_color(image, uv).extend(map.channel(image, uv, 3))
        };
        let [diffuse, specular] = maps.map(|map| map.map_or(Vec4::ONE, read));
        let (color, metallic) = metal_from(
            diffuse.truncate() * factors.diffuse,
            specular.truncate() * factors.specular,
        );
        let byte = |value: f32| (value * 255.0).round() as u8;
        let [red, green, blue] = color.to_array().map(byte_from_linear);
        let roughness = 1.0 - specular.w * factors.glossiness;
        (
            [red, green, blue, byte(diffuse.w)],
            [255, byte(roughness), byte(metallic), 255],
        )
    };
    let (mut color, mut metal) = (Vec::new(), Vec::new());
    let texels = (0..size.x as usize * size.y as usize).into_par_iter();
    texels.map(texel).unzip_into_vecs(&mut color, &mut metal);
    let texture = |texels: Vec<[u8; 4]>| Texture::new(size.to_array(), texels.into_flattened());
    Ok([texture(color)?, texture(metal)?])
}

/// The base colour and the metalness that reflect as much as these two, both diffusely and as a mirror.
fn metal_from(diffuse: Vec3, specular: Vec3) -> (Vec3, f32) {
    // In the newer model, diffuse = base * (1 - DIELECTRIC) * (1 - metallic), and specular runs from DIELECTRIC to
    // the base with the metalness. Taking the base out leaves a quadratic equation.
    let scattered = diffuse * (1.0 - specular.max_element()) / (1.0 - DIELECTRIC);
    let mean = |color: Vec3| color.element_sum() / 3.0;
    let linear = mean(scattered) + mean(specular) - 2.0 * DIELECTRIC;
    let constant = DIELECTRIC - mean(specular);
    if constant >= 0.0 {
        return (diffuse, 0.0);
    }
    let root = (linear * linear - 4.0 * DIELECTRIC * constant).sqrt();
    let metallic = ((root - linear) / (2.0 * DIELECTRIC)).clamp(0.0, 1.0);
    // The two equations' sum gives the base without dividing by what may be 0.
    let base = scattered + specular - DIELECTRIC * (1.0 - metallic);
    (base.clamp(Vec3::ZERO, Vec3::ONE), metallic)
}
