//! The materials as the shaders read them.

use super::textures::Uses;
use crate::render::abi::{self, MapRecord, MaterialRecord, NONE, flags};
use crate::scene::{Alpha, Material, TextureId, TextureMap, Wrap};

pub(super) fn record(material: &Material) -> MaterialRecord {
    let cutoff = match material.alpha {
        Alpha::Mask(cutoff) => Some(cutoff),
        Alpha::Opaque | Alpha::Blend => None,
    };
    MaterialRecord {
        color: material.color.to_array(),
        emissive: material.emissive,
        cutoff: cutoff.unwrap_or(0.0),
        metallic: material.metallic,
        roughness: material.roughness,
        normal_scale: material.normal_scale,
        occlusion_strength: material.occlusion_strength,
        transmission: material.usable_transmission(),
        unused: 0,
        cluster_flags: flags([
            (abi::CLUSTER_DOUBLE_SIDED, material.double_sided),
            (abi::CLUSTER_CUTOUT, is_cutout(material)),
            (abi::CLUSTER_TRANSPARENT, material.is_transparent()),
        ]),
        flags: flags([
            (abi::MATERIAL_UNLIT, material.unlit),
            (abi::MATERIAL_BLENDS, material.alpha == Alpha::Blend),
        ]),
        maps: map_records(material),
    }
}

/// A transmissive one has its holes cut in the pass for glass.
fn is_cutout(material: &Material) -> bool {
    !material.is_opaque() && !material.is_transparent()
}

fn map_records(material: &Material) -> [MapRecord; 6] {
    let mut records = material.maps().map(map_record);
    for (number, is_in_rule) in in_rule(material).into_iter().enumerate() {
        if is_in_rule {
            records[number].flags |= abi::MAP_IN_RULE;
        }
    }
    // The rule takes its texture coordinates from the colour map, even if that has no texture.
    if let (None, Some(map)) = (
        material.color_map,
        material.maps_in_rule().into_iter().flatten().next(),
    ) {
        records[0] = MapRecord {
            texture: NONE,
            ..map_record(Some(map))
        };
    }
    records
}

/// For each of its maps, whether the rule reads it.
fn in_rule(material: &Material) -> [bool; 6] {
    let [color, metallic, transmission] = material.maps_in_rule().map(|map| map.is_some());
    [color, metallic, false, false, false, transmission]
}

fn map_record(map: Option<TextureMap>) -> MapRecord {
    let Some(map) = map else {
        return MapRecord {
            texture: NONE,
            ..MapRecord::default()
        };
    };
    let [wrap_u, wrap_v] = map.wrap.map(|wrap| match wrap {
        Wrap::Repeat => abi::WRAP_REPEAT,
        Wrap::Clamp => abi::WRAP_CLAMP,
        Wrap::Mirror => abi::WRAP_MIRROR,
    });
    let switches = flags([
        (abi::MAP_NEAREST, map.nearest),
        (abi::MAP_SECOND_UVS, map.second_uvs),
    ]);
    MapRecord {
        linear: map.transform.matrix2.to_cols_array(),
        offset: map.transform.translation,
        texture: map.texture.index() as u32,
        flags: wrap_u | wrap_v << 2 | switches,
    }
}

/// The textures that a material uses, and how.
pub(super) fn textures_of(material: &Material) -> impl Iterator<Item = (TextureId, Uses)> {
    const IS_COLOR: [bool; 6] = [true, false, false, false, true, false];
    let maps = material
        .maps()
        .into_iter()
        .zip(IS_COLOR)
        .zip(in_rule(material));
    maps.filter_map(|((map, as_color), in_rule)| {
        Some((
            map?.texture,
            Uses {
                as_color,
                as_data: !as_color,
                in_rule,
            },
        ))
    })
}

/// The parts of the shaders that a material needs.
pub(super) fn features_of(material: &Material) -> u32 {
    let [color_map, other_maps @ ..] = material.maps();

    let has_other_maps = other_maps.iter().any(Option::is_some);
    flags([
        (abi::FEATURE_CUTOUTS, is_cutout(material)),
        (abi::FEATURE_TRANSPARENCY, material.is_transparent()),
        (abi::FEATURE_TRANSMISSION, material.transmission > 0.0),
        (abi::FEATURE_COLOR_MAPS, color_map.is_some()),
        (abi::FEATURE_OTHER_MAPS, has_other_maps),
    ])
}
