//! The facts about the selection, and about the point that was clicked.

use std::collections::BTreeSet;

use super::widgets::Field;
use crate::inspector::document::makeup::Makeup;
use crate::inspector::numbers::{counted, thousands};
use crate::inspector::workspace::Workspace;
use crate::report::printable;
use vkpick::scene::{Element, Node, Scene};
use vkpick::{Hit, Snap};

/// While an animation plays, a selection of more triangles than this has no size, which each frame would work out afresh.
const MOST_TRIANGLES_FOLLOWED: u64 = 100_000;

/// Worked out once for each selection and pose, as bounds can take millions of vertices.
#[derive(Default)]
pub struct Details {
    key: Option<(u64, Option<f64>, Option<usize>)>,
    pub title: String,
    pub object: Vec<Field>,
    pub point: Vec<Field>,
    /// What the file says of it. Each group has the start that its names share, which may be empty.
    pub properties: Vec<(String, Vec<Field>)>,
    pub has_parent: bool,
    /// Whether the selection is small enough to be measured in every frame.
    is_light: bool,
    makeup: Makeup,
}

impl Details {
    pub fn refresh(&mut self, workspace: &Workspace) {
        let document = &workspace.document;
        let is_playing = workspace.player.due(document.scene()).is_some();
        let time = document
            .scene()
            .time()
            .filter(|_| self.is_light || !is_playing);
        let key = Some((document.revision(), time, document.scene().clip()));
        if self.key == key
            || (document.history().is_in_gesture() && !self.is_light && self.key.is_some())
        {
            return;
        }
        self.key = key;
        if workspace.document.state().elements.is_active() {
            return self.describe_elements(workspace);
        }
        let selection = workspace.document.state().selection.clone();
        self.has_parent = workspace.document.outline.group_above(&selection).is_some();
        let scene = workspace.document.scene();
        let single = if let [id] = *selection.objects {
            Some(id).filter(|_| selection.node.is_none())
        } else {
            None
        };
        let node = selection
            .node
            .or(single.and_then(|id| scene.object(id)?.node));
        let entry = document
            .outline
            .entry_of(&selection)
            .filter(|_| single.is_some() || selection.node.is_some());

        self.title = match (single, entry) {
            (Some(id), _) => workspace.document.label(id),
            (_, Some(group)) => printable(&document.outline.group_label(scene, group)),
            _ => counted(selection.objects.len() as u64, "object"),
        };

        self.makeup.follow(scene, &selection.objects);
        let triangles = self.makeup.triangles;
        self.is_light = triangles <= MOST_TRIANGLES_FOLLOWED;
        let materials = &self.makeup.materials;
        let names: BTreeSet<_> = materials
            .iter()
            .filter_map(|&id| scene.material(id)?.name.as_deref())
            .collect();
        let materials = match names.len() {
            0 => None,
            1..5 => Some(printable(&Vec::from_iter(names).join(", "))),
            _ => Some(counted(materials.len() as u64, "material")),
        };

        // Only the GPU knows where an agent is.
        let walks = scene.has_flock() && selection.objects.iter().any(|&id| scene.is_in_flock(id));
        let bounds = (self.is_light || !is_playing)
            .then(|| scene.bounds_of(&selection.objects))
            .filter(|bounds| !bounds.is_empty());
        let scale = bounds.map_or(1.0, |bounds| bounds.size().max_element());
        let placed = bounds.filter(|_| !walks);
        let object = [
            entry
                .map(|entry| document.outline.path(scene, entry))
                .filter(|path| !path.is_empty())
                .map(|path| Field::text("In", printable(&path))),
            single.map(|id| Field::text("ID", id)),
            node.and_then(|node| scene.node(node)?.source_index)
                .map(|index| Field::text("Node", index)),
            selection
                .node
                .map(|_| Field::count("Objects", selection.objects.len() as u64)),
            materials.map(|names| Field::text("Material", names)),
            Some(Field::count("Triangles", triangles)),
            placed
                .or(bounds.filter(|_| single.is_some()))
                .map(|bounds| Field::vector("Size", bounds.size(), scale)),
            placed.map(|bounds| Field::vector("Min", bounds.min, scale)),
            placed.map(|bounds| Field::vector("Max", bounds.max, scale)),
        ];
        self.object = object.into_iter().flatten().collect();
        self.properties = node
            .and_then(|node| scene.node(node))
            .map(grouped_properties)
            .unwrap_or_default();
        let scale = if single.is_some() {
            scale
        } else {
            scale.min(workspace.document.facts().bounds.size().max_element())
        };
        self.point = selection
            .hit
            .as_ref()
            .map_or(Vec::new(), |hit| point(scene, hit, scale));
    }

    /// It looks at no more than one part, as millions may be selected.
    fn describe_elements(&mut self, workspace: &Workspace) {
        self.properties.clear();
        let scene = workspace.document.scene();
        let set = workspace.document.state().elements.set();
        let first = scene.elements(set).next().map(|(_, element)| element);
        let [one, many] = first.as_ref().map_or(["part", "parts"], nouns);
        self.title = format!(
            "{} {}",
            thousands(set.len() as u64),
            if set.len() == 1 { one } else { many }
        );
        let owners = match *workspace.document.state().subjects() {
            [id] => format!("{} (ID {id})", workspace.document.label(id)),
            ref several => counted(several.len() as u64, "object"),
        };
        self.object = vec![Field::text("In", owners)];
        let scale = workspace.document.facts().bounds.size().max_element();
        self.point = workspace
            .document
            .state()
            .clicked()
            .map_or(Vec::new(), |hit| point(scene, hit, scale));
        if let Some(hit) = workspace
            .document
            .state()
            .clicked()
            .filter(|hit| *workspace.document.state().subjects() != [hit.id])
        {
            self.point
                .insert(0, Field::text("Object", workspace.document.label(hit.id)));
        }
    }

    pub fn as_text(&self) -> String {
        let lines = self
            .object
            .iter()
            .chain(&self.point)
            .map(|field| format!("{}\t{}\n", field.key, field.copied));
        let mut text = format!("Name\t{}\n{}", self.title, lines.collect::<String>());
        for (group, fields) in &self.properties {
            let dot = if group.is_empty() { "" } else { "." };
            text.extend(
                fields
                    .iter()
                    .map(|field| format!("{group}{dot}{}\t{}\n", field.key, field.copied)),
            );
        }
        text
    }
}

fn grouped_properties(node: &Node) -> Vec<(String, Vec<Field>)> {
    let mut groups: Vec<(String, Vec<Field>)> = Vec::new();
    for (path, value) in node.properties() {
        let path = printable(&path);
        let (group, key) = path.split_once('.').unwrap_or(("", &path));
        let field = Field::text(key, printable(&value.to_string()));
        match groups.last_mut().filter(|(last, _)| last == group) {
            Some((_, fields)) => fields.push(field),
            None => groups.push((group.into(), vec![field])),
        }
    }
    groups
}

/// What one part, and several, are called.
fn nouns(element: &Element) -> [&'static str; 2] {
    match (element.corners.len(), element.index) {
        (3, _) => ["triangle", "triangles"],
        (2, Some(_)) => ["line", "lines"],
        (2, None) => ["edge", "edges"],
        (_, Some(_)) => ["point", "points"],
        (_, None) => ["vertex", "vertices"],
    }
}

/// The kind and the number in the file of what a hit is on, or has snapped to.
fn part(hit: &Hit) -> Option<(&'static str, String)> {
    let (kind, number) = match (hit.snap, &*hit.vertices) {
        (Some(Snap::Vertex), [vertex]) if hit.normal.is_some() => ("Vertex", vertex.to_string()),
        (Some(Snap::Edge), [first, second]) => ("Edge", format!("{first} to {second}")),
        (_, [_]) => ("Point", hit.element?.to_string()),
        (_, [_, _]) => ("Line", hit.element?.to_string()),
        _ => ("Triangle", hit.triangle?.to_string()),
    };
    Some(match hit.primitive.filter(|&primitive| primitive > 0) {
        Some(primitive) => (kind, format!("{number} of primitive {primitive}")),
        None => (kind, number),
    })
}

pub fn part_name(hit: &Hit) -> Option<String> {
    part(hit).map(|(kind, number)| format!("{kind} {number}"))
}

fn point(scene: &Scene, hit: &Hit, scale: f64) -> Vec<Field> {
    let is_plain = hit.snap.is_none() && hit.vertices.len() > 1;
    let vertices: Vec<_> = hit.vertices.iter().map(u32::to_string).collect();
    let fields = [
        Some(Field::vector("Position", hit.position, scale)),
        hit.normal
            .map(|normal| Field::vector("Normal", normal, 10.0)),
        hit.uv.map(|uv| Field::numbers("UV", &uv.to_array(), 1.0)),
        hit.cap.then(|| Field::text("On", "a cut face")),
        part(hit).map(|(kind, number)| Field::text(kind, number)),
        is_plain.then(|| Field::text("Vertices", vertices.join(", "))),
        hit.face
            .filter(|_| is_plain)
            .map(|face| Field::text("Face", face)),
        hit.proxy
            .as_deref()
            .map(|proxy| Field::text("Proxy", printable(proxy))),
        Some(Field::numbers("Distance", &[hit.distance], hit.distance)),
    ];
    let mut fields: Vec<_> = fields.into_iter().flatten().collect();
    for (name, value) in values_at(scene, hit) {
        fields.push(Field::numbers(
            &printable(name),
            &[value],
            significant(value),
        ));
    }
    fields
}

/// The scale at which a property shows about seven digits, as single precision holds.
fn significant(value: f64) -> f64 {
    value.abs() / 100.0
}

/// A point's or a vertex's own properties, or inside a triangle, the colour that its corners blend to.
fn values_at<'a>(scene: &'a Scene, hit: &Hit) -> Vec<(&'a str, f64)> {
    if hit.vertices.len() == 1 {
        return scene.properties(hit);
    }
    let blended = |channel| {
        let element = scene.element(hit)?;
        let mesh = scene.mesh(element.mesh)?;
        let mut sum = 0.0;
        for (&vertex, weight) in element.vertices.iter().zip(hit.barycentric?.to_array()) {
            let values = mesh.properties(element.primitive, vertex);
            sum += weight * values.iter().find(|&&(name, _)| name == channel)?.1;
        }
        Some((channel, f64::round(sum)))
    };
    ["red", "green", "blue"]
        .into_iter()
        .filter_map(blended)
        .collect()
}
