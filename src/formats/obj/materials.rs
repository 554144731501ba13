//! Finds an OBJ file's materials in its MTL files, and translates them to metallic-roughness.

use std::collections::{BTreeSet, HashMap, HashSet};

use glam::{Affine2, Vec2, Vec3};

use super::cutout::{Cutouts, texels};
use super::model::Model;
use super::mtl::{self, Census, Definition, Map};
use crate::formats::error::{Result, Within};
use crate::formats::images::{Encoded, decode_all};
use crate::formats::job::Job;
use crate::scene::{
    Alpha, Material, MaterialId, Scene, TextureId, TextureMap, Wrap, linear_from_srgb,
};

/// Returns an entry for each of the model's material names.
pub(super) fn add(scene: &mut Scene, job: &Job, model: &Model) -> Result<Vec<Option<MaterialId>>> {
    let mut definitions: HashMap<_, _> = model
        .materials
        .iter()
        .map(|name| (name.as_str(), None))
        .collect();
    let mut census = Census::default();
    let found_all = read_libraries(job, model, &mut definitions, &mut census);
    let maps = definitions
        .values()
        .flatten()
        .flat_map(|d| [&d.diffuse_map, &d.opacity_map, &d.emissive_map, &d.bump_map]);
    let files: BTreeSet<_> = maps.flatten().map(|map| map.file.as_str()).collect();
    let images = decode_all(
        job,
        0.6..0.7,
        files.iter().map(|file| Encoded::side_file(job, file)),
    )?;
    let textures = files
        .into_iter()
        .zip(images)
        .filter_map(|(file, image)| Some((file, scene.add_texture(image?))));
    let textures = textures.collect();
    let mut builder = Builder {
        scene,
        job,
        textures,
        cutouts: Cutouts::new(&model.pools.uvs),
        // Some exporters mean "not dissolved" by `d 0`, and nobody exports a model that is wholly invisible.
        ignores_opacity: census.are_all_dissolved(),
        normal_maps: HashMap::new(),
    };

    let material = |name: &String| {
        let definition = definitions[name.as_str()].as_ref();
        // Exporters write these two for "no material".
        if definition.is_none() && found_all && !matches!(name.as_str(), "" | "(null)") {
            job.warn(format_args!(
                "material \"{name}\" is in none of the MTL files"
            ));
        }
        definition
            .map(|definition| builder.add(name, definition))
            .transpose()
    };
    model.materials.iter().map(material).collect()
}

/// Returns whether there are libraries, and all could be read.
fn read_libraries(
    job: &Job,
    model: &Model,
    definitions: &mut HashMap<&str, Option<Definition>>,
    census: &mut Census,
) -> bool {
    let (mut done, mut found_all) = (HashSet::new(), !model.libraries.is_empty());
    for name in model.libraries.iter().flat_map(|line| library_names(line)) {
        let read = job.side_files.find(name).and_then(|path| {
            if done.insert(path.clone()) {
                mtl::parse(
                    job,
                    name,
                    &job.decoder.text(&job.open(&path)?.into_bytes()?)?,
                    definitions,
                    census,
                );
            }
            Ok(())
        });
        found_all &= job
            .optional(read.within(|| format!("material library \"{name}\"")))
            .is_some();
    }
    found_all
}

/// A line may list several files, whose names may hold spaces. So a name ends only after ".mtl".
fn library_names(line: &str) -> Vec<&str> {
    let lower = line.to_ascii_lowercase();
    let ends = lower
        .match_indices(".mtl")
        .map(|(at, found)| at + found.len());
    let ends = ends
        .filter(|&end| line[end..].starts_with([' ', '\t', '"']))
        .chain([line.len()]);
    let names = ends.scan(0, |start, end| {
        Some(line[std::mem::replace(start, end)..end].trim_matches([' ', '\t', '"']))
    });
    names
        .filter(|name| !name.is_empty())
        .take_while(|name| !name.starts_with('#'))
        .collect()
}

struct Builder<'a> {
    scene: &'a mut Scene,
    job: &'a Job<'a>,
    /// By file name; those that failed are left out.
    textures: HashMap<&'a str, TextureId>,
    cutouts: Cutouts<'a>,
    /// Whether `d 0` means opaque.
    ignores_opacity: bool,
    /// Whether each bump image holds normals.
    normal_maps: HashMap<TextureId, bool>,
}

impl Builder<'_> {
    fn add(&mut self, name: &str, definition: &Definition) -> Result<MaterialId> {
        let mut color_map = self.map(&definition.diffuse_map);
        let emissive_map = self.map(&definition.emissive_map);
        // Some exporters write black where a map gives the colour.
        let factor = |color: Option<Vec3>, map: Option<TextureMap>, default: f32| {
            let color = color.filter(|&color| map.is_none() || color != Vec3::ZERO);
            let color = color.unwrap_or(Vec3::splat(if map.is_some() { 1.0 } else { default }));
            color.clamp(Vec3::ZERO, Vec3::ONE).map(linear_from_srgb)
        };
        let color = factor(definition.diffuse, color_map, 0.8);
        // Exporters disagree on whether "Tr 1" is clear or opaque, and nobody exports a material to be invisible.
        let from_transparency = definition
            .transparency
            .filter(|&clear| clear < 1.0)
            .map(|clear| 1.0 - clear);
        let opacity = definition
            .opacity
            .filter(|_| !self.ignores_opacity)
            .or(from_transparency)
            .unwrap_or(1.0)
            .clamp(0.0, 1.0);
        let mut alpha = Alpha::Opaque;
        if let Some(opacity_map) = self.map(&definition.opacity_map) {
            let channel = definition.opacity_map.as_ref().and_then(|map| map.channel);
            let cutout = self
                .cutouts
                .get(self.scene, self.job, color_map, opacity_map, channel)?;
            color_map = Some(cutout.map);
            alpha = cutout.alpha;
        }
        let from_shininess = definition
            .shininess
            .map(|exponent| (2.0 / (exponent.max(0.0) + 2.0)).powf(0.25));
        let material = Material {
            name: Some(name.to_owned()),
            color: color.extend(opacity),
            metallic: definition.metallic.unwrap_or(0.0).clamp(0.0, 1.0),
            roughness: definition
                .roughness
                .or(from_shininess)
                .unwrap_or(0.6)
                .clamp(0.0, 1.0),
            emissive: factor(definition.emissive, emissive_map, 0.0),
            alpha: if opacity < 1.0 { Alpha::Blend } else { alpha },
            double_sided: true,
            color_map,
            emissive_map,
            normal_map: self
                .map(&definition.bump_map)
                .filter(|map| self.holds_normals(map.texture)),
            normal_scale: definition
                .bump_map
                .as_ref()
                .map_or(1.0, |map| map.bump_scale),
            ..Material::default()
        };
        Ok(self.scene.add_material(material)?)
    }

    fn map(&self, map: &Option<Map>) -> Option<TextureMap> {
        let map = map.as_ref()?;
        // The options apply to the file's coordinates, whose v runs the other way.
        let offset = Vec2::new(map.offset.x, 1.0 - map.scale.y - map.offset.y);
        Some(TextureMap {
            wrap: [if map.is_clamped {
                Wrap::Clamp
            } else {
                Wrap::Repeat
            }; 2],
            transform: Affine2::from_scale_angle_translation(map.scale, 0.0, offset),
            ..TextureMap::new(*self.textures.get(map.file.as_str())?)
        })
    }

    /// A bump map may hold heights, which are grey and not supported, or normals, which are mostly blue.
    fn holds_normals(&mut self, texture: TextureId) -> bool {
        *self.normal_maps.entry(texture).or_insert_with(|| {
            let texels = texels(&self.scene.textures[texture]);
            let is_blue = |[red, green, blue, _]: &&[u8; 4]| blue > red && blue > green;
            texels.iter().filter(is_blue).count() > texels.len() / 2
        })
    }
}
