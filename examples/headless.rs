//! Loads a model, picks the middle of the image, and writes a mask of the object found there. Needs no display.
//!
//! `cargo run --example headless -- [MODEL [MASK.png]]`

use vkpick::demo::{self, Demo};
use vkpick::{Engine, Query, formats};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args_os().skip(1);
    let scene = match arguments.next() {
        Some(path) => formats::load(path)?,
        None => demo::build(Demo::Gallery),
    };
    let mask_path = arguments.next().unwrap_or("mask.png".into());

    let mut engine = Engine::new(scene);
    let [width, height] = engine.view().size();
    let answer = engine.pick(&Query::pixel((width as i32 / 2, height as i32 / 2)))?;
    match answer.hit() {
        Some(hit) => println!(
            "hit {:?}, ID {}, at {}",
            hit.name.as_deref().unwrap_or_default(),
            hit.id,
            hit.position
        ),
        None => println!("nothing is in the middle of the image"),
    }

    // White for the object that was hit, grey for the others, black for nothing.
    let picked = answer.hit().map(|hit| hit.id.get());
    let shade = |id: u32| match id {
        0 => 0,
        id if Some(id) == picked => 255,
        _ => 80,
    };
    let mask: Vec<u8> = engine.ids()?.into_iter().map(shade).collect();
    image::save_buffer(&mask_path, &mask, width, height, image::ColorType::L8)?;
    println!("wrote {}", mask_path.display());
    Ok(engine.finish()?)
}
