//! The materials as the shaders read them.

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
        unused: [0; 2],
        cluster_flags: flags([
            (abi::CLUSTER_DOUBLE_SIDED, material.double_sided),
            (abi::CLUSTER_CUTOUT, cutoff.is_some()),
            (abi::CLUSTER_TRANSPARENT, material.alpha == Alpha::Blend),
        ]),
        unlit: material.unlit.into(),
        maps: material.maps().map(map_record),
    }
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

/// The textures that a material uses, and whether each holds sRGB colours.
pub(super) fn textures_of(material: &Material) -> impl Iterator<Item = (TextureId, bool)> {
    let colored = [material.color_map, material.emissive_map];
    let maps = material.maps().into_iter().flatten();
    maps.map(move |map| (map.texture, colored.contains(&Some(map))))
}

/// The parts of the shaders that a material needs.
pub(super) fn features_of(material: &Material) -> u32 {
    let [color_map, other_maps @ ..] = material.maps();
    let is_cutout = matches!(material.alpha, Alpha::Mask(_));
    let has_other_maps = other_maps.iter().any(Option::is_some);
    flags([
        (abi::FEATURE_CUTOUTS, is_cutout),
        (abi::FEATURE_TRANSPARENCY, material.alpha == Alpha::Blend),
        (abi::FEATURE_COLOR_MAPS, color_map.is_some()),
        (abi::FEATURE_OTHER_MAPS, has_other_maps),
    ])
}
