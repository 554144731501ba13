//! Builds the materials that are used, and decodes their images.

use std::collections::{BTreeSet, HashMap};

use glam::{Affine2, Vec2, Vec3, Vec4};

use super::buffers::{Buffers, label};
use super::schema::{self, Document, Int, TextureUse};
use super::specular::Converter;
use crate::formats::error::{Result, Within, ensure, invalid};
use crate::formats::images::{Encoded, decode_all};
use crate::formats::job::Job;
use crate::scene::{Alpha, Material, MaterialId, Scene, TextureId, TextureMap, Wrap};

const NEAREST: Int = Int(9728);
const CLAMP_TO_EDGE: Int = Int(33071);
const MIRRORED_REPEAT: Int = Int(33648);

pub(super) struct Materials<'a> {
    document: &'a Document,
    /// With each, the set of texture coordinates that it uses besides set 0.
    built: HashMap<usize, (MaterialId, Option<usize>)>,
    /// For vertex colours without a material.
    white: MaterialId,
}

impl Materials<'_> {
    pub fn has_normal_map(&self, index: Option<Int>) -> bool {
        let material = index.and_then(|index| self.document.materials.get(index.0));
        material.is_some_and(|material| material.normal_texture.is_some())
    }

    pub fn get(&self, index: Option<Int>, has_colors: bool) -> Result<(MaterialId, Option<usize>)> {
        match index {
            Some(index) => index
                .of(&self.document.materials, "material")
                .map(|_| self.built[&index.0]),
            None => Ok((
                if has_colors {
                    self.white
                } else {
                    MaterialId::default()
                },
                None,
            )),
        }
    }
}

pub(super) fn add<'a>(
    scene: &mut Scene,
    buffers: &Buffers<'a>,
    used: BTreeSet<usize>,
) -> Result<Materials<'a>> {
    let (document, job) = (buffers.document, buffers.job);
    let used = || {
        used.iter()
            .filter_map(|&index| Some((index, document.materials.get(index)?)))
    };
    let uses = used()
        .flat_map(|(_, material)| texture_uses(material))
        .flatten();
    let choices: Vec<_> = uses
        .filter_map(|texture| images_of(document, texture).ok())
        .collect();
    let textures = add_textures(scene, buffers, &choices)?;

    let mut built = HashMap::new();
    let mut converter = Converter::default();
    for (index, material) in used() {
        let mut builder = Builder {
            document,
            job,
            textures: &textures,
            index,
            second_set: None,
        };
        let mut converted = builder.material(material);
        if let Some(old) = &material.extensions.specular_glossiness {
            converter.convert(scene, job, &mut converted, old)?;
        }
        built.insert(index, (scene.add_material(converted)?, builder.second_set));
    }
    converter.remove_replaced_textures(scene);
    Ok(Materials {
        document,
        built,
        white: scene.add_material(Material::colored([1.0; 3]))?,
    })
}

/// In the order of [`Material::maps`]. The older model's maps stand in for the first two.
fn texture_uses(material: &schema::Material) -> [Option<&TextureUse>; 6] {
    let pbr = &material.pbr_metallic_roughness;
    let (color, metal) = match &material.extensions.specular_glossiness {
        Some(old) => (&old.diffuse_texture, &old.specular_glossiness_texture),
        None => (&pbr.base_color_texture, &pbr.metallic_roughness_texture),
    };
    [
        color,
        metal,
        &material.normal_texture,
        &material.occlusion_texture,
        &material.emissive_texture,
        &material.extensions.transmission.transmission_texture,
    ]
    .map(Option::as_deref)
}

fn texture_of<'a>(document: &'a Document, texture: &TextureUse) -> Result<&'a schema::Texture> {
    texture
        .index
        .ok_or_else(|| invalid!("a texture has no index"))?
        .of(&document.textures, "texture")
}

/// A texture's images, the preferred one first. The others are for readers that cannot use it.
fn images_of(document: &Document, texture: &TextureUse) -> Result<Vec<usize>> {
    let texture = texture_of(document, texture)?;
    let extensions = &texture.extensions;
    let sources = [
        extensions.webp.source,
        extensions.basis.source,
        texture.source,
    ];
    let mut images: Vec<_> = sources.into_iter().flatten().map(|image| image.0).collect();
    ensure!(
        !images.is_empty(),
        "a texture has no image in a supported format"
    );
    Int(images[0]).of(&document.images, "image")?;
    images.retain(|&image| image < document.images.len());
    Ok(images)
}

/// Decodes the first image of each list that can be read. Returns the textures by image index.
fn add_textures(
    scene: &mut Scene,
    buffers: &Buffers,
    choices: &[Vec<usize>],
) -> Result<HashMap<usize, TextureId>> {
    let mut textures = HashMap::new();
    let mut failed = BTreeSet::new();
    loop {
        let wanted: BTreeSet<usize> = choices
            .iter()
            .filter_map(|images| images.iter().copied().find(|image| !failed.contains(image)))
            .filter(|image| !textures.contains_key(image))
            .collect();
        if wanted.is_empty() {
            return Ok(textures);
        }
        let files = wanted.iter().map(|&image| encoded(buffers, Int(image)));
        let decoded = decode_all(buffers.job, 0.05..0.4, files)?;
        for (image, texture) in wanted.into_iter().zip(decoded) {
            match texture {
                Some(texture) => _ = textures.insert(image, scene.add_texture(texture)),
                None => _ = failed.insert(image),
            }
        }
    }
}

fn encoded<'a>(buffers: &'a Buffers, index: Int) -> Encoded<'a> {
    let image = &buffers.document.images[index.0];
    let bytes = match (image.buffer_view, &image.uri) {
        (Some(view), _) => buffers.view(view).and_then(|view| view.read()),
        (None, Some(uri)) => buffers.read(uri),
        (None, None) => Err(invalid!("it has neither a URI nor a buffer view")),
    };
    Encoded {
        label: label("image", index, image.uri.as_deref()),
        bytes,
    }
}

struct Builder<'a> {
    document: &'a Document,
    job: &'a Job<'a>,
    /// By image index; those that failed are left out.
    textures: &'a HashMap<usize, TextureId>,
    index: usize,
    second_set: Option<usize>,
}

impl Builder<'_> {
    fn material(&mut self, material: &schema::Material) -> Material {
        let (job, index, uses) = (self.job, self.index, texture_uses(material));
        let [
            color_map,
            metallic_roughness_map,
            normal_map,
            occlusion_map,
            emissive_map,
            transmission_map,
        ] = uses.map(|texture| {
            job.optional(self.map(texture?).within(|| format!("material {index}")))?
        });
        let [_, _, normal_scale, occlusion_strength, ..] =
            uses.map(|texture| texture.and_then(|t| t.amount).unwrap_or(1.0));
        let pbr = &material.pbr_metallic_roughness;
        let (color, metallic, roughness) = match &material.extensions.specular_glossiness {
            Some(old) => (old.diffuse_factor, 0.0, 1.0),
            None => (
                pbr.base_color_factor,
                pbr.metallic_factor.unwrap_or(1.0),
                pbr.roughness_factor.unwrap_or(1.0),
            ),
        };
        let bounded = |value: f32| value.clamp(-1e6, 1e6);
        let emissive = Vec3::from(material.emissive_factor).map(bounded)
            * bounded(
                material
                    .extensions
                    .emission
                    .emissive_strength
                    .unwrap_or(1.0),
            );
        // Without its map, a lamp's glow would cover the whole surface.
        let lost_emission = material.emissive_texture.is_some() && emissive_map.is_none();
        Material {
            name: material.name.clone(),
            color: color
                .map_or(Vec4::ONE, Vec4::from)
                .clamp(Vec4::ZERO, Vec4::ONE),
            metallic: metallic.clamp(0.0, 1.0),
            roughness: roughness.clamp(0.0, 1.0),
            emissive: if lost_emission {
                Vec3::ZERO
            } else {
                emissive.max(Vec3::ZERO)
            },
            alpha: self.alpha(material),
            double_sided: material.double_sided,
            unlit: material.extensions.unlit.is_some(),
            color_map,
            metallic_roughness_map,
            normal_map,
            normal_scale: bounded(normal_scale),
            occlusion_map,
            occlusion_strength: occlusion_strength.clamp(0.0, 1.0),
            emissive_map,
            transmission: material
                .extensions
                .transmission
                .transmission_factor
                .clamp(0.0, 1.0),
            transmission_map,
        }
    }

    fn alpha(&self, material: &schema::Material) -> Alpha {
        match material
            .alpha_mode
            .as_ref()
            .map(|mode| mode.trim().to_ascii_uppercase())
            .as_deref()
        {
            None | Some("OPAQUE") => Alpha::Opaque,
            Some("MASK") => Alpha::Mask(material.alpha_cutoff.unwrap_or(0.5).clamp(0.0, 2.0)),
            Some("BLEND") => Alpha::Blend,
            Some(mode) => {
                self.job.warn(format_args!(
                    "material {}: \"{mode}\" is not an alpha mode, so it is opaque",
                    self.index
                ));
                Alpha::Opaque
            }
        }
    }

    /// `None` if the image failed, which has had its warning.
    fn map(&mut self, texture: &TextureUse) -> Result<Option<TextureMap>> {
        let images = images_of(self.document, texture)?;
        let Some(&id) = images.iter().find_map(|image| self.textures.get(image)) else {
            return Ok(None);
        };
        let sampler = texture_of(self.document, texture)?.sampler;
        let sampler = sampler
            .map(|sampler| sampler.of(&self.document.samplers, "sampler"))
            .transpose()?;
        let wrap = |code| match code {
            CLAMP_TO_EDGE => Wrap::Clamp,
            MIRRORED_REPEAT => Wrap::Mirror,
            _ => Wrap::Repeat,
        };
        let moved = &texture.extensions.transform;
        let scale = moved.scale.map_or(Vec2::ONE, Vec2::from);
        let transform =
            Affine2::from_scale_angle_translation(scale, -moved.rotation, moved.offset.into());
        ensure!(transform.is_finite(), "a texture's transform is not finite");
        let Int(set) = moved.tex_coord.unwrap_or(texture.tex_coord);
        let is_available = set == 0 || *self.second_set.get_or_insert(set) == set;
        ensure!(
            is_available,
            "a texture is left out, as only one set of coordinates besides TEXCOORD_0 is supported"
        );
        Ok(Some(TextureMap {
            texture: id,
            wrap: sampler.map_or([Wrap::Repeat; 2], |sampler| {
                [sampler.wrap_s, sampler.wrap_t].map(wrap)
            }),
            nearest: sampler.is_some_and(|sampler| sampler.mag_filter == NEAREST),
            second_uvs: set != 0,
            transform,
        }))
    }
}
