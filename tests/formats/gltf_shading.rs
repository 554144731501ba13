//! Parts of glTF that change how a surface is shaded: transmission, the older material model, tangents and
//! compressed textures.

use serde_json::json;
use vkpick::formats::Saver;
use vkpick::glam::{DVec3, Vec3};
use vkpick::scene::{Camera, Scene};
use vkpick::{Engine, Options};

use crate::support::*;
use crate::writers::*;

fn saved_and_loaded(scene: &Scene) -> Scene {
    let mut glb = Vec::new();
    Saver::new().write(scene, &mut glb).unwrap();
    load("saved.glb", glb)
}

/// The colour near the first triangle's right angle, under a key light alone.
fn color_under(scene: Scene, light: DVec3) -> [u8; 3] {
    let mut options = Options::default();
    options.validate = true;
    let mut engine = Engine::with_options(scene, options);
    engine.set_size([15, 15]).unwrap();
    engine
        .set_camera(Camera::look_at([0.3, 0.3, 1.0], [0.3, 0.3, 0.0]))
        .unwrap();
    engine.look_mut().lighting.environment_strength = 0.0;
    engine.look_mut().lighting.key_direction = Some(light);
    let picture = engine.render().unwrap();
    engine.finish().unwrap();
    picture.rgba[4 * (7 * 15 + 7)..][..3].try_into().unwrap()
}

#[test]
fn transmission_is_read_and_saved() {
    let mut gltf = Gltf::triangle();
    let texture = gltf.texture(&png(&[[7, 0, 0, 255]]));
    let glass = json!({"transmissionFactor": 0.75, "transmissionTexture": {"index": texture}});
    gltf.material(json!({"extensions": {"KHR_materials_transmission": glass}}));
    gltf.json["extensionsUsed"] = json!(["KHR_materials_transmission"]);
    let scene = saved_and_loaded(&load("a.glb", gltf.glb()));
    assert_eq!(material(&scene).transmission, 0.75);
    assert_eq!(
        texels(&scene, material(&scene).transmission_map),
        [[7, 0, 0, 255]]
    );
}

#[test]
fn a_coloured_specular_is_metal_in_factors_and_in_maps() {
    let with = |mut gltf: Gltf, old| {
        gltf.material(json!({"extensions": {"KHR_materials_pbrSpecularGlossiness": old}}));
        load("a.glb", gltf.glb())
    };
    let gold = with(
        Gltf::triangle(),
        json!({"diffuseFactor": [0, 0, 0, 1], "specularFactor": [1, 0.75, 0.25]}),
    );
    assert!(
        material(&gold)
            .color
            .truncate()
            .abs_diff_eq(Vec3::new(1.0, 0.75, 0.25), 1e-3)
    );
    assert!(material(&gold).metallic > 0.999);

    // A texel of gold, and one of blue plastic, whose specular is 4%.
    let mut gltf = Gltf::triangle();
    let diffuse = gltf.texture(&png(&[[0, 0, 0, 255], [20, 60, 200, 90]]));
    let specular = gltf.texture(&png(&[[255, 200, 100, 204], [56, 56, 56, 51]]));
    let scene = with(
        gltf,
        json!({"diffuseTexture": {"index": diffuse}, "specularGlossinessTexture": {"index": specular}}),
    );
    assert_eq!(
        texels(&scene, material(&scene).color_map),
        [[255, 200, 100, 255], [20, 60, 200, 90]]
    );
    assert_eq!(
        texels(&scene, material(&scene).metallic_roughness_map),
        [[255, 51, 255, 255], [255, 204, 0, 255]]
    );
    assert_eq!(scene.textures().count(), 2);
}

#[test]
fn stored_tangents_turn_a_normal_map_and_are_saved() {
    let bumpy = |tangent: Option<[f32; 4]>, texel| {
        let mut gltf = Gltf::triangle();
        gltf.attribute("NORMAL", FLOAT, &[[0_f32, 0.0, 1.0]; 3]);
        gltf.attribute("TEXCOORD_0", FLOAT, &[[0_f32, 1.0], [1.0, 1.0], [0.0, 0.0]]);
        if let Some(tangent) = tangent {
            gltf.attribute("TANGENT", FLOAT, &[tangent; 3]);
        }
        let texture = gltf.texture(&png(&[texel]));
        gltf.material(json!({"normalTexture": {"index": texture}, "pbrMetallicRoughness": {"metallicFactor": 0}}));
        saved_and_loaded(&load("a.glb", gltf.glb()))
    };
    // The normal leans by 45 degrees along the map's x or its y. Light from the side reaches it only if it leans that way.
    let (along_x, along_y) = ([218, 128, 218, 255], [128, 218, 218, 255]);
    let cases = [
        (None, along_x, DVec3::X),
        (None, along_y, DVec3::Y),
        (Some([1.0, 0.0, 0.0, 1.0]), along_y, DVec3::Y),
        (Some([0.0, 1.0, 0.0, 1.0]), along_x, DVec3::Y),
        (Some([1.0, 0.0, 0.0, -1.0]), along_y, DVec3::NEG_Y),
    ];
    for (tangent, texel, lean) in cases {
        let [red, ..] = color_under(bumpy(tangent, texel), lean);
        assert!(red.abs_diff(196) <= 3, "{red} with {tangent:?}");
    }
}

#[test]
fn a_compressed_texture_shows_its_colour() {
    const ORANGE: [u8; 4] = [250, 120, 10, 255];
    let mut gltf = Gltf::triangle();
    gltf.texture(&ktx2(&[ORANGE; 3]));
    gltf.json["textures"][0] = json!({"extensions": {"KHR_texture_basisu": {"source": 0}}});
    gltf.material(json!({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}, "extensions": {"KHR_materials_unlit": {}}}));
    let color = color_under(load("a.glb", gltf.glb()), DVec3::Z);
    assert!(
        color
            .iter()
            .zip(ORANGE)
            .all(|(found, wanted)| found.abs_diff(wanted) <= 1),
        "{color:?}"
    );
}
