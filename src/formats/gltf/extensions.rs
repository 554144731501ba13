//! Decides what to do about the extensions that a file declares.

use super::schema::Document;
use crate::formats::error::{Result, ensure};
use crate::formats::job::Job;

const SUPPORTED: &[&str] = &[
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_node_visibility",
    "KHR_texture_basisu",
    "KHR_texture_transform",
];

/// Extensions are named `VENDOR_scope_feature`. Those of these scopes leave the geometry alone.
const HARMLESS_SCOPES: &[&str] = &[
    "audio",
    "blend",
    "environment",
    "image",
    "interactivity",
    "light",
    "lights",
    "material",
    "materials",
    "packing",
    "physics",
    "technique",
    "techniques",
    "texture",
    "textures",
    "xmp",
];

/// These change nothing that is shown or picked, so nothing is lost without them.
const METADATA: &[&str] = &[
    "EXT_feature_metadata",
    "EXT_instance_features",
    "EXT_mesh_features",
    "EXT_structural_metadata",
    "KHR_xmp",
    "KHR_xmp_json_ld",
];

pub(super) fn check(document: &Document, job: &Job) -> Result<()> {
    let is_ignored =
        |name: &&String| !SUPPORTED.contains(&name.as_str()) && !METADATA.contains(&name.as_str());
    for name in document.extensions_required.iter().filter(is_ignored) {
        let is_harmless = name
            .split('_')
            .nth(1)
            .is_some_and(|scope| HARMLESS_SCOPES.contains(&scope));
        ensure!(
            is_harmless,
            Unsupported: "it requires the extension {name}, which is not supported; export it without"
        );
    }
    for name in document
        .extensions_required
        .iter()
        .chain(&document.extensions_used)
        .filter(is_ignored)
    {
        job.warn(format_args!(
            "the extension {name} is not supported, and is ignored"
        ));
    }
    Ok(())
}
