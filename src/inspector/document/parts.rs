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
    /// A class, a type and a label.
    Typed([String; 3]),
    Shaped(&'a str, Shape, Option<MaterialId>),
}

#[derive(Deserialize)]
struct Typed {
    class: String,
    r#type: String,
    tag: Option<String>,
}

impl Typed {
    /// A type's name may be just a size, which several families share. Revit names an object by both, and then its tag.
    fn kind(self, name: &str) -> Kind<'static> {
        let untagged = self
            .tag
            .and_then(|tag| name.strip_suffix(&tag)?.strip_suffix(':'));
        let label = untagged.map_or_else(|| format!("{}: {}", self.class, self.r#type), Into::into);
        Kind::Typed([self.class, self.r#type, label])
    }
}

fn kind<'a>(scene: &'a Scene, id: ObjectId, object: &Object) -> Kind<'a> {
    let extras = object
        .node
        .and_then(|node| scene.node(node)?.extras.as_deref());
    let label = scene.label(id).unwrap_or("Unnamed");
    match extras.and_then(|extras| serde_json::from_str::<Typed>(extras).ok()) {
        Some(typed) => typed.kind(label),
        None => Kind::Shaped(label, shape(object), object.material),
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
                    Kind::Typed([.., label]) => label.clone(),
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

#[cfg(test)]
mod tests {
    use vkpick::scene::{Node, Primitive};

    use super::*;

    #[test]
    fn a_buildings_parts_are_counted_by_family_and_type() {
        let mut scene = Scene::new();
        for (name, kind, tag) in [
            ("Shelf:1000mm:7", "1000mm", 7),
            ("Sink:1000mm:8", "1000mm", 8),
            ("Shelf:1000mm:9", "1000mm", 9),
            ("Desk-001", "D10", 1),
            ("Desk-002", "D10", 2),
            ("Desk-003", "D2", 3),
        ] {
            let mut node = Node::named(name);
            node.extras = Some(
                format!(r#"{{"class": "IfcFurniture", "type": "{kind}", "tag": "{tag}"}}"#).into(),
            );
            let node = scene.add_node(node).unwrap();
            let mesh = scene.add_mesh(Primitive::default()).unwrap();
            scene.add(Object::new(mesh).with_node(node)).unwrap();
        }
        let parts = list(&scene);
        let counted: Vec<_> = parts
            .iter()
            .map(|part| (part.label.as_str(), part.copies.len()))
            .collect();
        assert_eq!(
            counted,
            [
                ("IfcFurniture: D2", 1),
                ("IfcFurniture: D10", 2),
                ("Shelf:1000mm", 2),
                ("Sink:1000mm", 1)
            ]
        );
    }
}
