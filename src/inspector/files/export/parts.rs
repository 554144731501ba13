//! The parts list as CSV and JSON.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io::{self, Write};

use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Map, Value};
use vkpick::scene::Scene;
use vkpick::{ObjectId, measure};

use super::lists::{BYTE_ORDER_MARK, csv_text, or_blank};
use crate::inspector::document::outline::Item;
use crate::inspector::document::parts::{self, ListedPart};
use crate::inspector::document::{Document, related};
use crate::report::{properties_json, write_json_line};

/// Between the values in one cell.
const SEPARATOR: &str = "; ";

#[derive(Serialize)]
pub struct Row<'a> {
    label: String,
    quantity: usize,
    /// The distinct paths of its copies.
    paths: BTreeSet<String>,
    file: Option<&'a str>,
    materials: BTreeSet<&'a str>,
    /// Of all its copies together.
    triangles: usize,
    area: Option<f64>,
    volume: Option<f64>,
    ids: Vec<u32>,
    /// Where the copies differ, a list of their values.
    properties: Map<String, Value>,
}

pub fn rows(document: &Document) -> Vec<Row<'_>> {
    let (scene, outline) = (document.scene(), &document.outline);
    let mut entries = HashMap::new();
    for (index, entry) in (0..).zip(&outline.entries) {
        if let Item::Object(id) = entry.item {
            entries.insert(id, index);
        }
    }
    let path = |id| outline.path(scene, entries[&id]);
    parts::list(scene)
        .into_par_iter()
        .map(|part| row(scene, part, path))
        .collect()
}

fn row(
    scene: &Scene,
    ListedPart { label, copies }: ListedPart,
    path: impl Fn(ObjectId) -> String,
) -> Row<'_> {
    let mut sizes = HashMap::new();
    let (mut triangles, mut area, mut volume) = (0, 0.0, Some(0.0));
    // Instances of one node have their path and properties in common.
    let mut nodes = HashSet::new();
    let mut distinct = Vec::new();
    for (id, object) in copies
        .iter()
        .filter_map(|&id| Some((id, scene.object(id)?)))
    {
        let size = *sizes
            .entry(parts::shape(object))
            .or_insert_with(|| measure::size(scene, id));
        triangles += scene
            .mesh(object.mesh)
            .map_or(0, |mesh| mesh.triangle_count());
        area += size.map_or(0.0, |size| size.area);
        volume = volume
            .zip(size.and_then(|size| size.volume))
            .map(|(sum, own)| sum + own);
        distinct.extend(nodes.insert(object.node).then_some(id));
    }
    let materials = related::materials(scene, &copies).into_iter();
    Row {
        label,
        quantity: copies.len(),
        paths: distinct
            .iter()
            .copied()
            .map(path)
            .filter(|path| !path.is_empty())
            .collect(),
        file: scene
            .file(copies[0])
            .and_then(|file| file.file_name()?.to_str()),
        materials: materials
            .filter_map(|id| scene.material(id)?.name.as_deref())
            .collect(),
        triangles,
        area: Some(area).filter(|&area| area > 0.0),
        volume,
        ids: copies.iter().map(|id| id.get()).collect(),
        properties: merged_properties(scene, &distinct),
    }
}

fn merged_properties(scene: &Scene, objects: &[ObjectId]) -> Map<String, Value> {
    let mut merged = Map::new();
    let mut seen = HashSet::new();
    for (key, value) in objects.iter().flat_map(|&id| properties_json(scene, id)) {
        if !seen.insert((key.clone(), value.clone())) {
            continue;
        }
        match merged.entry(key).or_insert(Value::Null) {
            none @ Value::Null => *none = value,
            Value::Array(values) => values.push(value),
            one => *one = Value::Array(vec![one.take(), value]),
        }
    }
    merged
}

pub fn json(out: &mut dyn Write, rows: &[Row]) -> io::Result<()> {
    write_json_line(out, &std::collections::BTreeMap::from([("parts", rows)]))
}

pub fn csv(out: &mut dyn Write, rows: &[Row]) -> io::Result<()> {
    let keys: BTreeSet<_> = rows.iter().flat_map(|row| row.properties.keys()).collect();
    // Those in no set, such as the class, say most.
    let (in_sets, mut keys): (Vec<_>, Vec<_>) = keys.into_iter().partition(|key| key.contains('.'));
    keys.extend(in_sets);
    write!(
        out,
        "{BYTE_ORDER_MARK}label,quantity,paths,file,materials,triangles,area,volume,ids"
    )?;
    for key in &keys {
        write!(out, ",{}", csv_text(key))?;
    }
    for row in rows {
        let ids: Vec<_> = row.ids.iter().map(u32::to_string).collect();
        let mut cells = vec![
            csv_text(&row.label),
            row.quantity.to_string(),
            csv_text(&Vec::from_iter(row.paths.iter().cloned()).join(SEPARATOR)),
            csv_text(row.file.unwrap_or_default()),
            csv_text(&Vec::from_iter(row.materials.iter().copied()).join(SEPARATOR)),
            row.triangles.to_string(),
            or_blank(row.area),
            or_blank(row.volume),
            format!("\"{}\"", ids.join(SEPARATOR)),
        ];
        cells.extend(
            keys.iter()
                .map(|&key| row.properties.get(key).map_or(String::new(), cell)),
        );
        write!(out, "\r\n{}", cells.join(","))?;
    }
    out.write_all(b"\r\n")
}

fn cell(value: &Value) -> String {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
    match value {
        Value::String(text) => csv_text(text),
        Value::Array(values) => {
            csv_text(&values.iter().map(text).collect::<Vec<_>>().join(SEPARATOR))
        }
        number_or_truth => number_or_truth.to_string(),
    }
}
