//! Images of the light around a scene.

use image::{Rgb, Rgb32FImage};
use vkpick::formats::load_environment;
use vkpick::scene::Scene;
use vkpick::{Background, Engine, Options};

use crate::support::Folder;
use crate::writers::png;

fn write(folder: &Folder, name: &str, [width, height]: [u32; 2]) -> std::path::PathBuf {
    let path = folder.path(name);
    Rgb32FImage::from_pixel(width, height, Rgb([8.0, 4.0, 0.0]))
        .save(&path)
        .unwrap();
    path
}

#[test]
fn hdr_and_exr_keep_light_above_white() {
    let folder = Folder::new();
    let mut options = Options::default();
    options.validate = true;
    let mut engine = Engine::with_options(Scene::new(), options);
    engine.set_size([1, 1]).unwrap();
    for name in ["sky.hdr", "sky.exr"] {
        let environment =
            engine.add_environment(load_environment(write(&folder, name, [16, 8])).unwrap());
        let look = engine.look_mut();
        look.lighting.environment = Some(environment);
        look.lighting.exposure = -4.0;
        look.background = Background::Environment;
        assert_eq!(engine.render().unwrap().rgba, [188, 137, 0, 255], "{name}");
    }
    engine.finish().unwrap();
}

#[test]
fn what_is_no_environment_is_refused_by_name() {
    let folder = Folder::new();
    let whole = std::fs::read(write(&folder, "whole.exr", [16, 8])).unwrap();
    let cases = [
        (folder.path("absent.hdr"), "cannot read"),
        (
            folder.write("photo.hdr", png(&[[0; 4]; 2])),
            "must be a Radiance HDR or OpenEXR",
        ),
        (write(&folder, "square.hdr", [8, 8]), "twice as wide"),
        (
            folder.write("cut.exr", &whole[..whole.len() - 9]),
            "damaged",
        ),
        (
            folder.write(
                "huge.hdr",
                "#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 20000 +X 40000\n",
            ),
            "the limit is 16384",
        ),
    ];
    for (path, words) in cases {
        let message = load_environment(&path).unwrap_err().to_string();
        assert!(
            message.contains(words) && message.contains(path.to_str().unwrap()),
            "{message}"
        );
    }
}
