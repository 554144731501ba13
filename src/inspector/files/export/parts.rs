//! The parts list as CSV and JSON.

use std::collections::{BTreeSet, HashSet};
use std::io::{self, Write};

use rayon::prelude::*;
use serde::Serialize;
use serde_json::{Map, Value};
use vkpick::scene::Scene;
use vkpick::{ObjectId, measure};

use super::lists::{BYTE_ORDER_MARK, csv_text, or_blank};
use crate::inspector::document::{parts, related};
use crate::report::{path_above, properties_json, write_json_line};

/// Between the values in one cell.
const SEPARATOR: &str = "; ";

#[derive(Serialize)]
pub struct Row<'a> {
    label: &'a str,
    quantity: usize,
    /// The distinct paths of its copies.
    paths: Vec<String>,
    file: Option<&'a str>,
    materials: BTreeSet<&'a str>,
    /// Of one copy.
    triangles: usize,
    area: Option<f64>,
    volume: Option<f64>,
    ids: Vec<u32>,
    /// Where the copies differ, a list of their values.
    properties: Map<String, Value>,
}

pub fn rows(scene: &Scene) -> Vec<Row<'_>> {
    parts::list(scene)
        .par_iter()
        .map(|copies| row(scene, copies))
        .collect()
}

fn row<'a>(scene: &'a Scene, copies: &[ObjectId]) -> Row<'a> {
    let first = copies[0];
    let size = measure::size(scene, first).filter(|size| size.area > 0.0);
    let mesh = scene
        .object(first)
        .and_then(|object| scene.mesh(object.mesh));
    let materials = related::materials(scene, &[first]).into_iter();
    // Instances of one node have all else in common.
    let mut nodes = HashSet::new();
    let distinct: Vec<_> = copies
        .iter()
        .copied()
        .filter(|&id| nodes.insert(scene.object(id).map(|object| object.node)))
        .collect();
    let paths: BTreeSet<_> = distinct
        .iter()
        .map(|&id| path_above(scene, id).join(" / "))
        .collect();
    Row {
        label: scene.label(first).unwrap_or_default(),
        quantity: copies.len(),
        paths: paths.into_iter().filter(|path| !path.is_empty()).collect(),
        file: scene
            .file(first)
            .and_then(|file| file.file_name()?.to_str()),
        materials: materials
            .filter_map(|id| scene.material(id)?.name.as_deref())
            .collect(),
        triangles: mesh.map_or(0, |mesh| mesh.triangle_count()),
        area: size.map(|size| size.area),
        volume: size.and_then(|size| size.volume),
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
    write!(
        out,
        "{BYTE_ORDER_MARK}label,quantity,path,file,material,triangles,area,volume,ids"
    )?;
    for key in &keys {
        write!(out, ",{}", csv_text(key))?;
    }
    for row in rows {
        let ids: Vec<_> = row.ids.iter().map(u32::to_string).collect();
        let mut cells = vec![
            csv_text(row.label),
            row.quantity.to_string(),
            csv_text(&row.paths.join(SEPARATOR)),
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
