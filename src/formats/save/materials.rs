//! Materials and their textures.

use std::collections::HashMap;

use glam::{Affine2, Vec2, Vec3, Vec4};
use image::ImageEncoder;
use image::codecs::png::PngEncoder;
use rayon::prelude::*;
use serde_json::{Value, json};

use super::SaveError;
use super::container::{Document, named, push};
use crate::scene::{
    Alpha, Material, MaterialId, Scene, SceneError, Texture, TextureId, TextureMap, Wrap,
    linear_from_srgb, require,
};

const TRANSMISSION: &str = "KHR_materials_transmission";

pub(super) struct Materials<'a> {
    scene: &'a Scene,
    /// glTF has no tints, so each tint of a material is a material.
    materials: HashMap<(MaterialId, [u8; 3]), usize>,
    /// By image and sampler.
    textures: HashMap<(usize, usize), usize>,
    image_indices: HashMap<TextureId, usize>,
    images: Vec<&'a Texture>,
}

impl<'a> Materials<'a> {
    pub fn new(scene: &'a Scene) -> Self {
        Self {
            scene,
            materials: HashMap::new(),
            textures: HashMap::new(),
            image_indices: HashMap::new(),
            images: Vec::new(),
        }
    }

    pub fn get(&self, id: MaterialId) -> &'a Material {
        let material = self.scene.material(id);
        material.expect("a scene keeps the materials that are in use")
    }

    /// The index of a tinted material, which is added when it is first asked for.
    pub fn index(
        &mut self,
        document: &mut Document,
        id: MaterialId,
        tint: [u8; 3],
    ) -> Result<usize, SceneError> {
        if let Some(&index) = self.materials.get(&(id, tint)) {
            return Ok(index);
        }
        let material = self.get(id);
        check_finite(material)?;
        let clamped = within_range(material, document);
        let mut json = factors(document, &clamped, tint);
        self.add_maps(document, material, &mut json);
        let index = push(&mut document.materials, json);
        self.materials.insert((id, tint), index);
        Ok(index)
    }

    fn add_maps(&mut self, document: &mut Document, material: &Material, json: &mut Value) {
        let mut use_of = |map| self.texture_use(document, material, map);
        if let Some(map) = material.color_map {
            json["pbrMetallicRoughness"]["baseColorTexture"] = use_of(map);
        }
        if let Some(map) = material.metallic_roughness_map {
            json["pbrMetallicRoughness"]["metallicRoughnessTexture"] = use_of(map);
        }
        if let Some(map) = material.normal_map {
            json["normalTexture"] = use_of(map);
            json["normalTexture"]["scale"] = material.normal_scale.into();
        }
        if let Some(map) = material.occlusion_map {
            let strength = material.occlusion_strength.clamp(0.0, 1.0);
            json["occlusionTexture"] = use_of(map);
            json["occlusionTexture"]["strength"] = strength.into();
        }
        if let Some(map) = material.emissive_map {
            json["emissiveTexture"] = use_of(map);
        }
        if let Some(map) = material
            .transmission_map
            .filter(|_| material.transmission > 0.0)
        {
            json["extensions"][TRANSMISSION]["transmissionTexture"] = use_of(map);
        }
    }

    fn texture_use(
        &mut self,
        document: &mut Document,
        material: &Material,
        map: TextureMap,
    ) -> Value {
        let image = *self.image_indices.entry(map.texture).or_insert_with(|| {
            let texture = self.scene.texture(map.texture);
            self.images
                .push(texture.expect("a scene keeps the textures that are in use"));
            self.images.len() - 1
        });
        let sampler = sampler_index(document, map);
        let texture = self.textures.entry((image, sampler)).or_insert_with(|| {
            let json = json!({"source": image, "sampler": sampler});
            push(&mut document.textures, json)
        });
        let mut json = json!({"index": texture, "texCoord": u8::from(map.second_uvs)});
        if map.transform != Affine2::IDENTITY {
            const EXTENSION: &str = "KHR_texture_transform";
            document.extensions.insert(EXTENSION);
            json["extensions"][EXTENSION] = texture_transform(document, material, map.transform);
        }
        json
    }

    /// Encodes the images that the materials so far use. A PNG's size cannot be foreseen, so these are held in memory.
    pub fn add_images(&self, document: &mut Document) -> Result<(), SaveError> {
        let encode = |texture: &&Texture| {
            let [width, height] = texture.size();
            let mut png = Vec::new();
            let rgba = image::ExtendedColorType::Rgba8;
            let encoded =
                PngEncoder::new(&mut png).write_image(texture.rgba(), width, height, rgba);
            encoded.expect("a texture's size fits its pixels, and PNG");
            png
        };
        for batch in self.images.chunks(rayon::current_num_threads()) {
            // Checking as they come refuses a file that is too large before all the work is done.
            super::container::check_size(document.binary.length())?;
            for png in batch.par_iter().map(encode).collect::<Vec<_>>() {
                let view = document.binary.add_bytes(png);
                let json = json!({"bufferView": view, "mimeType": "image/png"});
                document.images.push(json);
            }
        }
        Ok(())
    }
}

fn title(material: &Material) -> String {
    match &material.name {
        Some(name) => format!("the material {name:?}"),
        None => "an unnamed material".into(),
    }
}

fn check_finite(material: &Material) -> Result<(), SceneError> {
    let cutoff = match material.alpha {
        Alpha::Mask(cutoff) => cutoff,
        Alpha::Opaque | Alpha::Blend => 0.0,
    };
    let numbers = [
        material.metallic,
        material.roughness,
        material.normal_scale,
        material.occlusion_strength,
        material.transmission,
        cutoff,
    ];
    let mut maps = material.maps().into_iter().flatten();
    require!(
        material.color.is_finite()
            && material.emissive.is_finite()
            && numbers.into_iter().all(f32::is_finite)
            && maps.all(|map| map.transform.is_finite()),
        "{} has a number that is not finite",
        title(material)
    );
    Ok(())
}

fn within_range(material: &Material, document: &mut Document) -> Material {
    let clamped = Material {
        color: material.color.clamp(Vec4::ZERO, Vec4::ONE),
        metallic: material.metallic.clamp(0.0, 1.0),
        roughness: material.roughness.clamp(0.0, 1.0),
        emissive: material.emissive.max(Vec3::ZERO),
        occlusion_strength: material.occlusion_strength.clamp(0.0, 1.0),
        transmission: material.usable_transmission(),
        ..material.clone()
    };
    if clamped != *material {
        let title = title(material);
        document.warn(format!("{title} is clamped to the ranges of glTF"));
    }
    clamped
}

/// All of a material but its maps.
fn factors(document: &mut Document, material: &Material, tint: [u8; 3]) -> Value {
    let tint = tint.map(|channel| linear_from_srgb(f32::from(channel) / 255.0).min(1.0));
    let color = material.color * Vec3::from(tint).extend(1.0);
    let mut json = json!({
        "pbrMetallicRoughness": {
            "baseColorFactor": color.to_array(),
            "metallicFactor": material.metallic,
            "roughnessFactor": material.roughness,
        },
        "doubleSided": material.double_sided,
    });
    match material.alpha {
        Alpha::Opaque => {}
        Alpha::Blend => json["alphaMode"] = "BLEND".into(),
        Alpha::Mask(cutoff) => {
            json["alphaMode"] = "MASK".into();
            json["alphaCutoff"] = cutoff.max(0.0).into();
        }
    }
    let mut extend = |name: &'static str, value| {
        document.extensions.insert(name);
        json["extensions"][name] = value;
    };
    if material.unlit {
        extend("KHR_materials_unlit", json!({}));
    }
    if material.transmission > 0.0 {
        extend(
            TRANSMISSION,
            json!({"transmissionFactor": material.transmission}),
        );
    }
    // The factor may be at most 1.
    let strength = material.emissive.max_element().max(1.0);
    if strength > 1.0 {
        let value = json!({"emissiveStrength": strength});
        extend("KHR_materials_emissive_strength", value);
    }
    if material.emissive != Vec3::ZERO {
        json["emissiveFactor"] = json!((material.emissive / strength).to_array());
    }
    named(material.name.as_deref(), json)
}

fn sampler_index(document: &mut Document, map: TextureMap) -> usize {
    const NEAREST: u32 = 9728;
    const LINEAR: u32 = 9729;
    const REPEAT: u32 = 10497;
    const CLAMP_TO_EDGE: u32 = 33071;
    const MIRRORED_REPEAT: u32 = 33648;
    let [along_u, along_v] = map.wrap.map(|wrap| match wrap {
        Wrap::Repeat => REPEAT,
        Wrap::Clamp => CLAMP_TO_EDGE,
        Wrap::Mirror => MIRRORED_REPEAT,
    });
    let filter = if map.nearest { NEAREST } else { LINEAR };
    let json = json!({"magFilter": filter, "wrapS": along_u, "wrapT": along_v});
    let known = document.samplers.iter().position(|known| *known == json);
    known.unwrap_or_else(|| push(&mut document.samplers, json))
}

fn texture_transform(document: &mut Document, material: &Material, transform: Affine2) -> Value {
    let u = transform.matrix2.x_axis.as_dvec2();
    let v = transform.matrix2.y_axis.as_dvec2();
    let direction = u.try_normalize().or((-v.perp()).try_normalize());
    let direction = direction.unwrap_or(glam::DVec2::X);
    if direction.dot(v).abs() > v.length() * 1e-5 {
        let title = title(material);
        document.warn(format!("{title} loses the shear of a texture's transform"));
    }
    let scale = Vec2::new(u.length() as f32, direction.perp_dot(v) as f32);
    json!({
        "offset": transform.translation.to_array(),
        // The extension's angle runs the other way, as v points down.
        "rotation": -direction.to_angle(),
        "scale": scale.to_array(),
    })
}
