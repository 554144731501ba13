//! glTF materials and their images.

use image::ImageFormat;
use serde_json::json;
use vkpick::formats::LoadError;
use vkpick::glam::{Vec2, Vec3, Vec4};
use vkpick::scene::{Alpha, Wrap};

use crate::support::*;
use crate::writers::*;

const ORANGE: [u8; 4] = [250, 120, 10, 255];

/// A triangle whose base colour is this image file.
pub fn textured(file: &[u8]) -> Gltf {
    let mut gltf = Gltf::triangle();
    gltf.texture(file);
    gltf.material(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}));
    gltf
}

#[test]
fn every_factor_and_map_is_read() {
    let mut gltf = Gltf::triangle();
    let [color, metal, normal, occlusion, glow] =
        [1, 2, 3, 4, 5].map(|red| gltf.texture(&png(&[[red, 0, 0, 255]])));
    gltf.material(json!({
        "name": "brass", "doubleSided": true, "alphaMode": "MASK", "alphaCutoff": 0.25, "emissiveFactor": [1, 0.5, 0],
        "pbrMetallicRoughness": {
            "baseColorFactor": [0.1, 0.2, 0.3, 0.4], "metallicFactor": 0.5, "roughnessFactor": 0.75,
            "baseColorTexture": {"index": color}, "metallicRoughnessTexture": {"index": metal},
        },
        "normalTexture": {"index": normal, "scale": 2}, "occlusionTexture": {"index": occlusion, "strength": 0.5},
        "emissiveTexture": {"index": glow},
        "extensions": {"KHR_materials_unlit": {}, "KHR_materials_emissive_strength": {"emissiveStrength": 4}},
    }));
    let scene = load("a.glb", gltf.glb());
    let m = material(&scene);
    assert_eq!(
        (m.name.as_deref(), m.double_sided, m.unlit, m.alpha),
        (Some("brass"), true, true, Alpha::Mask(0.25))
    );
    assert_eq!(
        (m.color, m.emissive),
        (Vec4::new(0.1, 0.2, 0.3, 0.4), Vec3::new(4.0, 2.0, 0.0))
    );
    assert_eq!(
        [
            m.metallic,
            m.roughness,
            m.normal_scale,
            m.occlusion_strength
        ],
        [0.5, 0.75, 2.0, 0.5]
    );
    let maps = [
        m.color_map,
        m.metallic_roughness_map,
        m.normal_map,
        m.occlusion_map,
        m.emissive_map,
    ];
    assert_eq!(maps.map(|map| texels(&scene, map)[0][0]), [1, 2, 3, 4, 5]);
}

#[test]
fn a_map_has_its_sampler_transform_and_set_of_coordinates() {
    let mut gltf = textured(&png(&[ORANGE]));
    gltf.json["textures"][0]["sampler"] = json!(gltf.add(
        "samplers",
        json!({"magFilter": 9728, "wrapS": 33071, "wrapT": 33648})
    ));
    let transform = json!({"offset": [5, 0], "rotation": std::f32::consts::FRAC_PI_2, "scale": [2, 1], "texCoord": 2});
    gltf.json["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]["extensions"] =
        json!({"KHR_texture_transform": transform});
    gltf.attribute("TEXCOORD_2", FLOAT, &[[0.5f32; 2]; 3]);
    let scene = load("a.glb", gltf.glb());
    let map = material(&scene).color_map.unwrap();
    assert_eq!(
        (map.wrap, map.nearest, map.second_uvs),
        ([Wrap::Clamp, Wrap::Mirror], true, true)
    );
    assert!(
        map.transform
            .transform_point2(Vec2::X)
            .abs_diff_eq(Vec2::new(5.0, -2.0), 1e-5)
    );
    assert_eq!(primitives(&scene)[0].second_uvs, [Vec2::splat(0.5); 3]);
}

#[test]
fn webp_and_ktx2_images_are_found_through_their_extensions() {
    for (extension, file) in [
        ("EXT_texture_webp", image(ImageFormat::WebP, &[ORANGE])),
        ("KHR_texture_basisu", ktx2(&[ORANGE])),
    ] {
        let mut gltf = textured(&file);
        gltf.json["textures"][0] = json!({"extensions": {extension: {"source": 0}}});
        gltf.json["extensionsRequired"] = json!([extension]);
        let scene = load("a.glb", gltf.glb());
        assert_eq!(texels(&scene, material(&scene).color_map)[0], ORANGE);
    }
}

#[test]
fn specular_glossiness_gives_its_diffuse_colour() {
    let mut gltf = Gltf::triangle();
    let old = json!({"diffuseFactor": [1, 0, 0, 0.5], "glossinessFactor": 0.25});
    gltf.material(
        json!({"alphaMode": "BLEND", "extensions": {"KHR_materials_pbrSpecularGlossiness": old}}),
    );
    let scene = load("a.glb", gltf.glb());
    let m = material(&scene);
    assert_eq!(
        (m.color, m.alpha, m.metallic, m.roughness),
        (Vec4::new(1.0, 0.0, 0.0, 0.5), Alpha::Blend, 0.0, 0.75)
    );
}

#[test]
fn an_image_that_cannot_be_used_only_warns() {
    let whole = png(&[ORANGE]);
    let huge_tga = patched(image(ImageFormat::Tga, &[ORANGE]), 12, 0x7000_7000);
    let files = [
        (&whole[..whole.len() - 25], "image 0: the image is damaged"),
        (b"not an image", "not a PNG"),
        (&huge_tga, "28672x28672, and the limit is 16384"),
        (
            &patched(huge_tga.clone(), 12, 0x4000_4000),
            "would unpack to 1024 MiB",
        ),
        (
            &patched(ktx2(&[ORANGE]), 100, 1),
            "more than its pixels can fill",
        ),
    ];
    for (file, words) in files {
        assert_eq!(
            material(&load_warning("a.glb", textured(file).glb(), words)).color_map,
            None
        );
    }
    let mut gltf = textured(&whole);
    gltf.json["images"][0] = json!({"uri": "lost%20wood.png"});
    assert_warns(
        &Folder::new().load("a.glb", gltf.glb()),
        "a.glb",
        "\"lost wood.png\": the file was not found",
    );
    gltf.json["textures"][0]["source"] = json!(4);
    load_warning("a.glb", gltf.glb(), "material 0: image 4 is out of range");
}

#[test]
fn only_a_required_extension_that_may_change_geometry_stops_a_load() {
    for name in [
        "KHR_materials_sheen",
        "KHR_lights_punctual",
        "EXT_texture_avif",
    ] {
        load_warning(
            "a.glb",
            Gltf::with(json!({"extensionsRequired": [name]})).glb(),
            name,
        );
    }
    load_warning(
        "a.glb",
        Gltf::with(json!({"extensionsUsed": ["ACME_mesh_nurbs"]})).glb(),
        "ACME_mesh_nurbs",
    );
    let error = refused(
        "a.glb",
        Gltf::with(json!({"extensionsRequired": ["ACME_mesh_nurbs"]})).glb(),
        "ACME_mesh_nurbs",
    );
    assert!(matches!(error, LoadError::Unsupported { .. }));
}

/// A triangle whose colour map is this file.
fn with_color_image(file: &[u8]) -> Gltf {
    let mut gltf = Gltf::triangle();
    let texture = gltf.texture(file);
    gltf.material(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": texture}}}));
    gltf
}

#[test]
fn a_missing_webp_falls_back_to_its_png() {
    let mut gltf = with_color_image(&png(&[[1, 2, 3, 4]]));
    let webp = gltf.add("images", json!({"uri": "oak.webp"}));
    gltf.json["textures"][0]["extensions"] = json!({"EXT_texture_webp": {"source": webp}});
    let scene = load_warning("a.glb", gltf.glb(), "oak.webp");
    assert_eq!(texels(&scene, material(&scene).color_map), [[1, 2, 3, 4]]);
}

#[test]
fn tiff_gif_and_a_pcx_without_its_palette_marker_are_read() {
    let orange = [255, 128, 0, 255];
    let marked = pcx([255, 128, 0]);
    let marker = marked.len() - 769;
    for file in [
        image(image::ImageFormat::Tiff, &[orange; 2]),
        image(image::ImageFormat::Gif, &[orange; 2]),
        [&marked[..marker], &marked[marker + 1..]].concat(),
        [&marked[..marker], &[0], &marked[marker + 1..]].concat(),
    ] {
        let scene = load("a.glb", with_color_image(&file).glb());
        assert_eq!(texels(&scene, material(&scene).color_map), [orange; 2]);
    }
}
