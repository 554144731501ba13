//! A window with three pyramids that answer to the pointer: click to select, double click to remove, drag to move.
//!
//! `cargo run --example click_handlers`

use vkpick::glam::Vec3;
use vkpick::interact::{EventKind, Target};
use vkpick::scene::{Material, Node, Object, Primitive, Scene};
use vkpick::viewer::Window;
use vkpick::{Pixel, SelectMode};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut scene = Scene::new();
    let pyramids = scene.add_node(Node::named("pyramids"))?;
    let mut add = |name, color: [f32; 3], x| {
        let material = scene.add_material(Material::colored(color))?;
        let corners = vec![Vec3::X, Vec3::NEG_Z, Vec3::NEG_X, Vec3::Z, Vec3::Y * 1.4];
        let faces = vec![0, 1, 4, 1, 2, 4, 2, 3, 4, 3, 0, 4, 0, 2, 1, 0, 3, 2];
        let mesh = scene.add_mesh(Primitive::triangles(corners, faces).with_material(material))?;
        scene.add_named(
            name,
            Object::new(mesh).at([x, 0.0, 0.0]).with_node(pyramids),
        )
    };
    add("red", [0.8, 0.05, 0.05], -2.5)?;
    add("green", [0.05, 0.6, 0.05], 0.0)?;
    let blue = add("blue", [0.05, 0.1, 0.8], 2.5)?;

    Window::new(scene)
        .title("vkpick: click handlers")
        // An event goes to its object first, then up the hierarchy, unless it is stopped.
        .on(blue, EventKind::DoubleClick, |event, _| {
            println!("blue stays");
            event.stop();
        })
        .on(pyramids, EventKind::DoubleClick, |event, engine| {
            if let Some(id) = event
                .object()
                .filter(|&id| engine.scene_mut().remove(id).is_ok())
            {
                println!("removed {id}");
            }
        })
        .on(pyramids, EventKind::Drag, |event, engine| {
            let Some(hit) = &event.hit else { return };
            let under = |pixel: Pixel| engine.view().ray(pixel).direction * hit.distance;
            let step = under(event.at) - under(event.from);
            if let Err(error) = engine
                .scene_mut()
                .update(hit.id, |object| object.transform.translation += step)
            {
                eprintln!("{error}");
            }
        })
        .on(Target::Scene, EventKind::Click, |event, engine| {
            println!(
                "clicked {}",
                event
                    .hit
                    .as_ref()
                    .and_then(|hit| hit.name.as_deref())
                    .unwrap_or("nothing")
            );
            engine.select(SelectMode::Replace, event.object().as_slice());
        })
        .run()?;
    Ok(())
}
