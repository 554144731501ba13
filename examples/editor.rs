//! A small level editor. It loads two files side by side. Drag a part to move it, or with Shift its whole file.
//! Double click to pull out the nearest vertex. Each edit is saved.
//!
//! `cargo run --example editor -- [FIRST SECOND [SAVED.glb]]`

use std::path::{Path, PathBuf};

use vkpick::glam::{DAffine3, DVec3};
use vkpick::interact::{Button, Event, EventKind, Target};
use vkpick::scene::{NodeId, Scene};
use vkpick::viewer::Window;
use vkpick::{Engine, Hit, Pixel, SelectMode, formats};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> Result {
    let mut arguments = std::env::args_os().skip(1).map(PathBuf::from);
    let assets = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets");
    let mut scene = Scene::new();
    let mut roots = Vec::new();
    for (default, x) in [("astronaut.glb", -0.6), ("toadstool.md2", 0.6)] {
        let model = formats::load(arguments.next().unwrap_or(assets.join(default)))?;
        // Whatever its units, each model becomes one unit large.
        let bounds = model.bounds();
        let placement = DAffine3::from_translation(DVec3::X * x)
            * DAffine3::from_scale(DVec3::splat(1.0 / bounds.size().max_element()))
            * DAffine3::from_translation(-bounds.centre());
        roots.push(scene.append(model, placement)?.root);
    }
    let saved = arguments.next().unwrap_or("edited.glb".into());

    let mut window = Window::new(scene).title("vkpick: editor");
    for root in roots {
        let (after_drag, after_pull) = (saved.clone(), saved.clone());
        window = window
            .on(root, EventKind::Drag, move |event, engine| {
                report(drag(event, engine, root))
            })
            .on(root, EventKind::Release, move |_, engine| {
                report(save(engine, &after_drag))
            })
            .on(root, EventKind::DoubleClick, move |event, engine| {
                let Some(hit) = &event.hit else { return };
                let pulled = pull_vertex(engine.scene_mut(), hit);
                report(pulled.and_then(|()| save(engine, &after_pull)));
            });
    }
    // The window plays animations by itself, but an editor wants its models to stand still.
    let window = window.on_frame(|engine, _| engine.scene_mut().set_time(None));
    let window = window.on(Target::Scene, EventKind::Press, |event, engine| {
        engine.select(SelectMode::Replace, event.object().as_slice());
    });
    Ok(window.run()?)
}

/// Keeps the point that was pressed under the pointer, at the same depth.
fn drag(event: &Event, engine: &mut Engine, root: NodeId) -> Result {
    let (Some(hit), Some(Button::Left)) = (&event.hit, event.button) else {
        return Ok(());
    };
    let camera = *engine.view().camera();
    let forward = (camera.target - camera.eye).normalize();
    let depth = (hit.position - camera.eye).dot(forward);
    let under = |pixel: Pixel| {
        let ray = engine.view().ray(pixel);
        ray.origin + ray.direction * depth / ray.direction.dot(forward)
    };
    let step = DAffine3::from_translation(under(event.at) - under(event.from));
    let scene = engine.scene_mut();
    if event.modifiers.shift {
        scene.transform_subtree(root, step)?;
    } else {
        scene.update(hit.id, |part| part.transform = step * part.transform)?;
    }
    Ok(())
}

/// Moves the corner of the hit's triangle that is nearest to it, away from the middle of its mesh.
fn pull_vertex(scene: &mut Scene, hit: &Hit) -> Result {
    let element = scene.element(hit).ok_or("the part has changed")?;
    let distance = |corner: usize| element.corners[corner].distance(hit.position);
    let nearest = (0..element.corners.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
    let vertex = element.vertices[nearest.unwrap_or(0)];

    let mut mesh = scene.mesh(element.mesh).ok_or("the mesh has gone")?.clone();
    let positions = &mut mesh.primitives[element.primitive].positions;
    let middle = positions.iter().sum::<vkpick::glam::Vec3>() / positions.len() as f32;
    let old = positions[vertex as usize];
    // A seam has several vertices in one place. All of them move, or it would tear.
    for position in positions.iter_mut().filter(|position| **position == old) {
        *position = middle + (old - middle) * 1.5;
    }
    scene.replace_mesh(element.mesh, mesh)?;
    println!("pulled vertex {vertex}");
    Ok(())
}

fn save(engine: &Engine, path: &Path) -> Result {
    formats::save(engine.scene(), path)?;
    println!("saved {}", path.display());
    Ok(())
}

fn report(result: Result) {
    if let Err(error) = result {
        eprintln!("{error}");
    }
}
