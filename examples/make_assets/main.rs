//! Writes the creatures in `assets/`: `cargo run --example make_assets [FOLDER]`.
//!
//! Each is a skeleton dressed in tubes (`figure`), described in `creatures` and moved by `motion`. Four are baked
//! into MD2 frames with a painted skin, and one keeps its skeleton as a glTF.

mod container;
mod creatures;
mod figure;
mod glb;
mod md2;
mod motion;
mod skin;

use std::path::{Path, PathBuf};

fn assets_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("assets")
}

/// Every file's name and contents.
fn assets() -> Vec<(String, Vec<u8>)> {
    let mut files = vec![(
        "astronaut.glb".to_owned(),
        glb::encode(&creatures::astronaut()),
    )];
    for figure in [
        creatures::dino(),
        creatures::fox(),
        creatures::penguin(),
        creatures::toadstool(),
    ] {
        let skin_name = format!("{}.png", figure.name);
        files.push((
            format!("{}.md2", figure.name),
            md2::encode(&figure, &skin_name),
        ));
        files.push((skin_name, skin::paint_png(&figure)));
    }
    files
}

fn main() -> std::io::Result<()> {
    let folder = std::env::args_os()
        .nth(1)
        .map_or_else(assets_folder, PathBuf::from);
    std::fs::create_dir_all(&folder)?;
    for (name, bytes) in assets() {
        let path = folder.join(name);
        std::fs::write(&path, &bytes)?;
        println!("{} ({} bytes)", path.display(), bytes.len());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Sines differ in their last bit between platforms, which can move a float a little or a byte by one.
    fn equal_within_rounding(a: &[u8], b: &[u8]) -> bool {
        let close = |(a, b): (&[u8], &[u8])| {
            let float = |word: &[u8]| word.try_into().map_or(f32::NAN, f32::from_le_bytes);
            a.iter().zip(b).all(|(a, b)| a.abs_diff(*b) <= 1) || (float(a) - float(b)).abs() < 1e-5
        };
        a.len() == b.len() && a.chunks(4).zip(b.chunks(4)).all(close)
    }

    #[test]
    fn the_committed_assets_are_what_this_writes() {
        let assets = assets();
        assert_eq!(
            std::fs::read_dir(assets_folder()).unwrap().count(),
            assets.len()
        );
        for (name, fresh) in assets {
            let contents = |bytes: Vec<u8>| {
                if name.ends_with(".png") {
                    image::load_from_memory(&bytes).unwrap().into_bytes()
                } else {
                    bytes
                }
            };
            let committed = std::fs::read(assets_folder().join(&name)).unwrap();
            let current = equal_within_rounding(&contents(committed), &contents(fresh));
            assert!(
                current,
                "{name} is stale: run `cargo run --example make_assets`"
            );
        }
    }
}
