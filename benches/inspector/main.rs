//! Times the inspector's answers, which all run on the CPU.
//!
//!     cargo bench --bench inspector                       search, the tree and undo, with a million objects
//!     cargo bench --bench inspector -- MODEL [SEARCH]     "what touches this", for each object that a search finds
//!
//! It compiles the inspector's source outside the crate. So it builds only while the inspector uses nothing but the
//! public interface.

// Only the document is timed, and the source's own tests are left out.
#![allow(dead_code, unused_imports)]

#[path = "../../src/inspector/mod.rs"]
mod inspector;
#[path = "../../src/options/mod.rs"]
mod options;
#[path = "../../src/report/mod.rs"]
mod report;
#[path = "../../src/review/mod.rs"]
mod review;
#[path = "../../src/viewer"]
mod viewer {
    pub mod platform;
}

use std::time::Instant;

use anyhow::Result;
use glam::{DAffine3, DVec3, Vec3};
use vkpick::scene::{Node, Object, Primitive, Scene};
use vkpick::{Engine, SelectMode};

use crate::inspector::document::makeup::Makeup;
use crate::inspector::document::related::{self, Relation};
use crate::inspector::document::{Document, Prepared, State};
use crate::review::Review;

const GROUPS: usize = 10;
const OBJECTS_IN_GROUP: usize = 100_000;
const EARLIER_MOVES: usize = 100;
const OBJECTS_IN_MOVE: usize = 1000;
const MOST_SUBJECTS: usize = 200;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args()
        .skip(1)
        .filter(|word| word != "--bench")
        .collect();
    match arguments.as_slice() {
        [] => time_answers(),
        [model, search @ ..] => time_touching(model, &search.join(" ")),
    }
}

fn timed<T>(what: &str, work: impl FnOnce() -> T) -> T {
    let started = Instant::now();
    let result = work();
    println!("{what:44} {:8.1} ms", started.elapsed().as_secs_f64() * 1e3);
    result
}

fn open(scene: Scene) -> Result<Document> {
    let opened = review::open(Review::default(), scene)?;
    let prepared = timed("build the tree and its index, while loading", || {
        Prepared::new(opened)
    });
    let mut document = Document::new(Engine::new(Scene::new()));
    document.replace(prepared)?;
    // The first frame does this.
    document.engine.ray_caster()?;
    Ok(document)
}

/// Each object has a name and three properties of its own.
fn million_objects() -> Result<Scene> {
    let mut scene = Scene::new();
    let mesh = scene.add_mesh(Primitive::triangles(
        vec![Vec3::ZERO, Vec3::X, Vec3::Y],
        vec![0, 1, 2],
    ))?;
    for level in 0..GROUPS {
        let group = scene.add_node(Node::named(&format!("Level {level}")))?;
        for number in 0..OBJECTS_IN_GROUP {
            let class = ["Wall", "Door", "Pipe", "Beam"][number % 4];
            let mut node = Node::named(&format!("{class} {level}-{number}")).under(group);
            node.extras = Some(
                format!(
                    r#"{{"class":"Ifc{class}","guid":"{level}x{number}","Pset":{{"Width":{}}}}}"#,
                    number % 97
                )
                .into(),
            );
            let node = scene.add_node(node)?;
            let place = [number % 300, level, number / 300].map(|cell| 2.0 * cell as f64);
            scene.add(Object::new(mesh).with_node(node).at(place))?;
        }
    }
    Ok(scene)
}

fn time_answers() -> Result<()> {
    let mut document = open(million_objects()?)?;
    for text in [
        "w",
        "door 7-991",
        "\"Pipe 3-50002\"",
        "class=IfcWall",
        "width=4*",
        "999999",
        "",
    ] {
        timed(&format!("search for '{text}'"), || {
            document.outline.search(text)
        });
    }
    timed("open every group", || {
        for row in document.outline.rows.clone() {
            document.outline.toggle(row);
        }
    });
    let all = document
        .outline
        .objects_in_rows(0..document.outline.rows.len());
    let last = all[all.len() - 1];
    document.edit(|state| state.select(SelectMode::Replace, vec![last], None));
    let selection = document.state().selection.clone();
    timed("find the last object's row and its group", || {
        (
            document.outline.reveal(&selection),
            document.outline.group_above(&selection),
        )
    });

    let shift = DAffine3::from_translation(DVec3::X);
    time_undo(&mut document, "selecting all", |state| {
        state.select(SelectMode::Replace, all.clone(), None)
    })?;
    time_undo(&mut document, "hiding one", |state| {
        state.change_hidden(SelectMode::Add, vec![last])
    })?;
    time_undo(&mut document, "hiding all", |state| {
        state.change_hidden(SelectMode::Add, all.clone())
    })?;
    time_undo(&mut document, "moving one", |state| {
        state.arrangement.add_move([last].into(), shift)
    })?;
    let move_all = |state: &mut State| state.arrangement.add_move(all.as_slice().into(), shift);
    time_undo(&mut document, "moving all", move_all)?;
    let explode = |state: &mut State| state.arrangement.explode = 1.0;
    time_undo(&mut document, "exploding", explode)?;

    // A long review has many moves behind it, and they all have a say in where an object is.
    for moved in all.chunks(OBJECTS_IN_MOVE).take(EARLIER_MOVES) {
        document.edit(|state| state.arrangement.add_move(moved.into(), shift));
    }
    let after_moves = format!("after {EARLIER_MOVES} moves");
    time_undo(
        &mut document,
        &format!("moving all, {after_moves}"),
        move_all,
    )?;
    time_undo(&mut document, &format!("exploding, {after_moves}"), explode)?;

    // The properties panel measures after each edit, and counts when the selection is another.
    document.edit(|state| state.select(SelectMode::Replace, all, None));
    timed("measure a selection of all", || document.selection_bounds());
    timed("count its triangles and materials", || {
        Makeup::default().follow(document.scene(), &document.state().selection.objects)
    });
    Ok(())
}

/// The engine catches up with the scene before its next frame or pick, so that is timed too.
fn time_undo(document: &mut Document, what: &str, change: impl FnOnce(&mut State)) -> Result<()> {
    document.edit(change);
    document.engine.ray_caster()?;
    timed(&format!("undo {what}"), || document.undo());
    timed("    and the engine catches up", || {
        document.engine.ray_caster().map(drop)
    })?;
    Ok(())
}

fn time_touching(model: &str, search: &str) -> Result<()> {
    let mut document = open(vkpick::formats::load(model)?)?;
    document.outline.search(search);
    let subjects = document
        .outline
        .objects_in_rows(0..document.outline.rows.len());
    anyhow::ensure!(!subjects.is_empty(), "no object matches '{search}'");
    let clearance = document.facts().bounds.size().length() / 100.0;
    for (relation, what) in [
        (Relation::Touching, "touching".into()),
        (Relation::Near, format!("within {clearance:.2}")),
    ] {
        let (mut times, mut most_found) = (Vec::new(), 0);
        for &id in subjects
            .iter()
            .step_by(subjects.len().div_ceil(MOST_SUBJECTS))
        {
            document.edit(|state| state.select(SelectMode::Replace, vec![id], None));
            let started = Instant::now();
            most_found = related::find(&mut document, relation, clearance)?
                .len()
                .max(most_found);
            times.push(started.elapsed().as_secs_f64() * 1e3);
        }
        times.sort_by(f64::total_cmp);
        let (count, median, longest) =
            (times.len(), times[times.len() / 2], times[times.len() - 1]);
        println!(
            "{what}: {count} objects, median {median:.2} ms, longest {longest:.2} ms, up to {most_found} found"
        );
    }
    Ok(())
}
