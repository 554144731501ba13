//! The facts about the selection, and about the point that was clicked.

use std::collections::BTreeSet;

use super::widgets::{Field, counted};
use crate::Hit;
use crate::report::printable;
use crate::scene::{Material, NodeId};
use crate::viewer::inspector::session::Session;

/// Worked out once for each selection and pose, as bounds can take millions of vertices.
#[derive(Default)]
pub struct Details {
    key: Option<(u64, Option<f64>, Option<usize>)>,
    pub title: String,
    pub object: Vec<Field>,
    pub point: Vec<Field>,
    pub has_parent: bool,
}

impl Details {
    pub fn refresh(&mut self, session: &mut Session) {
        let (time, clip) = (
            session
                .scene()
                .time()
                .filter(|_| !session.player.is_playing()),
            session.scene().clip(),
        );
        let key = Some((session.revision, time, clip));
        if std::mem::replace(&mut self.key, key) == key {
            return;
        }
        let selection = session.selection.clone();
        self.has_parent = session.outline().group_above(&selection).is_some();
        let scene = session.scene();
        let single = if let [id] = *selection.objects {
            Some(id).filter(|_| selection.node.is_none())
        } else {
            None
        };
        let node = selection
            .node
            .or(single.and_then(|id| scene.object(id)?.node));
        self.title = match (single, selection.node) {
            (Some(id), _) => session.label(id),
            (_, Some(node)) => session.group_label(node),
            _ => counted(selection.objects.len() as u64, "object"),
        };

        let mut meshes = BTreeSet::new();
        let mut triangles = 0;
        for object in selection.objects.iter().filter_map(|&id| scene.object(id)) {
            meshes.insert(object.mesh);
            triangles += scene
                .mesh(object.mesh)
                .map_or(0, |mesh| mesh.triangle_count() as u64);
        }
        let primitives = meshes
            .iter()
            .filter_map(|&mesh| scene.mesh(mesh))
            .flat_map(|mesh| &mesh.primitives);
        let materials: BTreeSet<_> = primitives.map(|primitive| primitive.material).collect();
        let name = |material: Option<&Material>| {
            material
                .and_then(|m| m.name.as_deref())
                .map_or("unnamed".into(), printable)
        };
        let materials = match materials.len() {
            count @ 5.. => counted(count as u64, "material"),
            _ => materials
                .iter()
                .map(|&material| name(scene.material(material)))
                .collect::<Vec<_>>()
                .join(", "),
        };

        // Only the GPU knows where an agent is.
        let walks = selection.objects.iter().any(|&id| session.walks(id));
        let bounds = Some(scene.bounds_of(&selection.objects)).filter(|bounds| !bounds.is_empty());
        let scale = bounds.map_or(1.0, |bounds| bounds.size().max_element());
        let placed = bounds.filter(|_| !walks);
        let object = [
            node.and_then(|node| path(session, node, &self.title))
                .map(|path| Field::text("Path", path)),
            single.map(|id| Field::text("ID", id)),
            node.and_then(|node| scene.node(node)?.source_index)
                .map(|index| Field::text("Node", index)),
            selection
                .node
                .map(|_| Field::count("Objects", selection.objects.len() as u64)),
            Some(Field::text("Material", materials)),
            Some(Field::count("Triangles", triangles)),
            placed
                .or(bounds.filter(|_| single.is_some()))
                .map(|bounds| Field::vector("Size", bounds.size(), scale)),
            placed.map(|bounds| Field::vector("Min", bounds.min, scale)),
            placed.map(|bounds| Field::vector("Max", bounds.max, scale)),
            node.and_then(|node| scene.node(node)?.extras.as_deref())
                .map(|json| Field::text("Extras", extras(json))),
        ];
        self.object = object.into_iter().flatten().collect();
        let scale = if single.is_some() {
            scale
        } else {
            scale.min(session.bounds.size().max_element())
        };
        self.point = selection
            .hit
            .as_ref()
            .map_or(Vec::new(), |hit| point(hit, scale));
    }

    pub fn as_text(&self) -> String {
        let lines = self
            .object
            .iter()
            .chain(&self.point)
            .map(|field| format!("{}\t{}\n", field.key, field.copied));
        format!("Name\t{}\n{}", self.title, lines.collect::<String>())
    }
}

/// The names from the top down to a node that is called `title`; `None` if it is at the top itself.
fn path(session: &Session, node: NodeId, title: &str) -> Option<String> {
    let upward = std::iter::successors(Some(node), |&node| session.scene().node(node)?.parent);
    let mut names: Vec<_> = [title.into()]
        .into_iter()
        .chain(upward.skip(1).map(|node| session.group_label(node)))
        .collect();
    names.reverse();
    (names.len() > 1).then(|| names.join(" / "))
}

/// A line for each key of a JSON object.
fn extras(json: &str) -> String {
    let Ok(serde_json::Value::Object(entries)) = serde_json::from_str(json) else {
        return printable(json);
    };
    let line = |(key, value): (&String, &serde_json::Value)| {
        printable(&format!(
            "{key}: {}",
            value
                .as_str()
                .map_or_else(|| value.to_string(), str::to_owned)
        ))
    };
    entries.iter().map(line).collect::<Vec<_>>().join("\n")
}

fn point(hit: &Hit, scale: f64) -> Vec<Field> {
    let triangle =
        hit.triangle.map(
            |triangle| match hit.primitive.filter(|&primitive| primitive > 0) {
                Some(primitive) => format!("{triangle} of primitive {primitive}"),
                None => triangle.to_string(),
            },
        );
    let fields = [
        Some(Field::vector("Position", hit.position, scale)),
        hit.normal
            .map(|normal| Field::vector("Normal", normal, 10.0)),
        hit.uv.map(|uv| Field::numbers("UV", &uv.to_array(), 1.0)),
        triangle.map(|triangle| Field::text("Triangle", triangle)),
        hit.face.map(|face| Field::text("Face", face)),
        hit.proxy
            .as_deref()
            .map(|proxy| Field::text("Proxy", printable(proxy))),
        Some(Field::numbers("Distance", &[hit.distance], hit.distance)),
    ];
    fields.into_iter().flatten().collect()
}
