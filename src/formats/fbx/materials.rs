//! FBX materials, which `ufbx` maps from each exporter's own kinds to one set of values.

use std::collections::HashMap;

use glam::{Affine2, DVec4, Vec2, Vec3, Vec4};
use ufbx::MaterialMap;

use crate::formats::error::Result;
use crate::formats::images::{Encoded, decode_all};
use crate::formats::job::Job;
use crate::scene::{Alpha, Material, MaterialId, Scene, TextureId, TextureMap, Wrap};

/// What has been made, by its number in the file.
#[derive(Default)]
pub(super) struct Materials {
    materials: HashMap<u32, MaterialId>,
    textures: HashMap<u32, Option<TextureId>>,
}

impl Materials {
    pub fn get(
        &mut self,
        scene: &mut Scene,
        job: &Job,
        material: &ufbx::Material,
    ) -> Result<MaterialId> {
        if let Some(&known) = self.materials.get(&material.element.typed_id) {
            return Ok(known);
        }
        let pbr = &material.pbr;
        let normal_map = self.map(scene, job, &material.fbx.normal_map)?;
        let color_map = self.map(scene, job, &pbr.base_color)?;
        let emissive_map = self.map(scene, job, &pbr.emission_color)?;
        // A texture replaces its colour, where glTF's multiplies it.
        let color_of = |map: &MaterialMap, texture: Option<TextureMap>| {
            texture
                .map(|_| Vec3::ONE)
                .or(value(map).map(Vec4::truncate))
        };
        let number = |map: &MaterialMap| value(map).map(|value| value.x);
        let base =
            color_of(&pbr.base_color, color_map).unwrap_or(Material::default().color.truncate());
        let emission = color_of(&pbr.emission_color, emissive_map).unwrap_or_default();
        let opacity = opacity(material);
        let holes = [
            &pbr.opacity,
            &material.fbx.transparency_color,
            &material.fbx.transparency_factor,
        ];
        let is_cutout = color_map.is_some() && holes.into_iter().any(|map| file_of(map).is_some());
        let id = scene.add_material(Material {
            name: Some(material.element.name.to_string()),
            color: (base
                * number(&pbr.base_factor)
                    .filter(|&factor| factor > 0.0)
                    .unwrap_or(1.0))
            .extend(opacity),
            metallic: number(&pbr.metalness).unwrap_or(0.0),
            roughness: number(&pbr.roughness).unwrap_or(0.6),
            emissive: emission * number(&pbr.emission_factor).unwrap_or(1.0),
            alpha: match (opacity < 1.0, is_cutout) {
                (true, _) => Alpha::Blend,
                (false, true) => Alpha::Mask(0.5),
                (false, false) => Alpha::Opaque,
            },
            double_sided: true,
            color_map,
            emissive_map,
            normal_map,
            ..Material::default()
        })?;
        self.materials.insert(material.element.typed_id, id);
        Ok(id)
    }

    fn map(
        &mut self,
        scene: &mut Scene,
        job: &Job,
        map: &MaterialMap,
    ) -> Result<Option<TextureMap>> {
        let Some(file) = file_of(map) else {
            return Ok(None);
        };
        let texture = match self.textures.get(&file.file_index) {
            Some(&known) => known,
            None => decode_all(job, 0.0..0.0, [encoded(job, file)].into_iter())?
                .pop()
                .flatten()
                .map(|texture| scene.add_texture(texture)),
        };
        self.textures.insert(file.file_index, texture);
        let wrap = |mode| {
            if mode == ufbx::WrapMode::Clamp {
                Wrap::Clamp
            } else {
                Wrap::Repeat
            }
        };
        Ok(texture.map(|texture| TextureMap {
            wrap: [file.wrap_u, file.wrap_v].map(wrap),
            transform: uv_transform(file),
            ..TextureMap::new(texture)
        }))
    }
}

/// From 0 to 1.
fn value(map: &MaterialMap) -> Option<Vec4> {
    let ufbx::Vec4 { x, y, z, w } = map.value_vec4;
    let value = DVec4::new(x, y, z, w).as_vec4();
    (map.has_value && value.is_finite()).then(|| value.clamp(Vec4::ZERO, Vec4::ONE))
}

/// Older materials give a transparency, as a colour times a factor. Exporters disagree about those, so a surface that
/// would vanish counts as opaque.
fn opacity(material: &ufbx::Material) -> f32 {
    let stated = value(&material.pbr.opacity).map(|value| value.x);
    let legacy = material
        .element
        .props
        .props
        .iter()
        .find(|property| property.name == "Opacity");
    let from_transparency = || {
        let color = value(&material.fbx.transparency_color)?.truncate();
        Some(1.0 - value(&material.fbx.transparency_factor)?.x * color.element_sum() / 3.0)
    };
    let opacity = stated
        .or(legacy.map(|property| property.value_vec4.x as f32))
        .or_else(from_transparency);
    opacity
        .filter(|opacity| (0.001..1.0).contains(opacity))
        .unwrap_or(1.0)
}

/// The image of a map, or the first of a layered one.
fn file_of(map: &MaterialMap) -> Option<&ufbx::Texture> {
    let files = &map.texture.as_deref()?.file_textures;
    files.iter().map(|file| &**file).find(|file| file.has_file)
}

fn encoded<'a>(job: &Job, file: &'a ufbx::Texture) -> Encoded<'a> {
    let names = [
        &file.raw_relative_filename,
        &file.raw_absolute_filename,
        &file.raw_filename,
    ]
    .map(|name| job.name(name));
    let named = || names.iter().filter(|name| !name.is_empty());
    let name = named().next().cloned().unwrap_or_default();
    if !file.content.is_empty() {
        return Encoded {
            label: format!("texture \"{name}\""),
            bytes: Ok((*file.content).into()),
        };
    }
    // Exporters unpack embedded images into a folder that is named after the model.
    let unpacked = format!(
        "{}.fbm/{}",
        job.file_name().file_stem().unwrap_or_default().display(),
        name.rsplit(['/', '\\']).next().unwrap_or_default()
    );
    let mut choices = named().map(|name| &**name).chain([&*unpacked]);
    Encoded::side_file(
        job,
        choices
            .find(|name| job.side_files.find(name).is_ok())
            .unwrap_or(&name),
    )
}

/// The file's transform is for a `v` that counts from the bottom, and meshes hold `1 - v`.
fn uv_transform(file: &ufbx::Texture) -> Affine2 {
    let m = &file.uv_to_texture;
    let own = Affine2::from_cols_array(
        &[m.m00, m.m10, m.m01, m.m11, m.m03, m.m13].map(|value| value as f32),
    );
    let flip = Affine2::from_scale_angle_translation(Vec2::new(1.0, -1.0), 0.0, Vec2::Y);
    if file.has_uv_transform && own.is_finite() {
        flip * own * flip
    } else {
        Affine2::IDENTITY
    }
}
