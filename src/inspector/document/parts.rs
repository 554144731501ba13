//! The parts list: each distinct part that is shown, with the objects that are copies of it.
//!
//! Copies have one label, mesh, material and scale. In a building each object has a label and often a mesh of its own, so
//! there they have one `class` and `type` instead.

use std::collections::HashMap;

use rayon::prelude::*;
use serde::Deserialize;
use vkpick::ObjectId;
use vkpick::scene::{MaterialId, MeshId, Object, Scene};

pub struct ListedPart {
    pub label: String,
    pub copies: Vec<ObjectId>,
}

/// What objects of one size and shape have in common.
pub type Shape = (MeshId, [i64; 3]);

pub fn shape(object: &Object) -> Shape {
    // In steps of a thousandth, since files round their rotations.
    let axes = object.transform.matrix3;
    let scale = [axes.x_axis, axes.y_axis, axes.z_axis]
        .map(|axis| (axis.length().ln() * 1e3).round() as i64);
    (object.mesh, scale)
}

#[derive(PartialEq, Eq, Hash)]
enum Kind<'a> {
    Typed(Typed),
    Shaped(&'a str, Shape, Option<MaterialId>),
}

#[derive(PartialEq, Eq, Hash, Deserialize)]
struct Typed {
    class: String,
    r#type: String,
}

fn kind<'a>(scene: &'a Scene, id: ObjectId, object: &Object) -> Kind<'a> {
    let extras = object
        .node
        .and_then(|node| scene.node(node)?.extras.as_deref());
    match extras.and_then(|extras| serde_json::from_str(extras).ok()) {
        Some(typed) => Kind::Typed(typed),
        None => Kind::Shaped(
            scene.label(id).unwrap_or("Unnamed"),
            shape(object),
            object.material,
        ),
    }
}

/// It is in the order of the labels.
pub fn list(scene: &Scene) -> Vec<ListedPart> {
    let mut places = HashMap::with_hasher(foldhash::fast::FixedState::default());
    let mut parts = Vec::new();
    for (id, object) in scene.objects().filter(|(_, object)| object.visible) {
        let place = *places
            .entry(kind(scene, id, object))
            .or_insert_with_key(|kind| {
                let label = match kind {
                    Kind::Typed(typed) => typed.r#type.clone(),
                    &Kind::Shaped(label, ..) => label.into(),
                };
                parts.push(ListedPart {
                    label,
                    copies: Vec::new(),
                });
                parts.len() - 1
            });
        parts[place].copies.push(id);
    }
    parts.par_sort_by_cached_key(|part| reading_order(&part.label));
    parts
}

/// Letter case does not count, and the number at a label's end counts as a number: "bolt 2" comes before "Bolt 10".
fn reading_order(label: &str) -> (String, Option<u64>) {
    let stem = label.trim_end_matches(|letter: char| letter.is_ascii_digit());
    (stem.to_lowercase(), label[stem.len()..].parse().ok())
}
