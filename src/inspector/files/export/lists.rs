//! The selection and the measurements as JSON and CSV.

use std::io::{self, Write};

use glam::DVec3;
use serde::Serialize;

use crate::inspector::document::Document;
use crate::report::{ObjectJson, PartsJson, write_json_line};
use crate::review::{Measurement, MeasurementKind};
use vkpick::scene::{Element, Scene};
use vkpick::{ElementSet, ObjectId};

/// Tells spreadsheets that a file is UTF-8.
pub const BYTE_ORDER_MARK: &str = "\u{feff}";

#[derive(Serialize)]
pub struct MeasurementJson<'a> {
    kind: MeasurementKind,
    value: f64,
    subject: &'a str,
    points: Vec<DVec3>,
    #[serde(skip_serializing_if = "Option::is_none")]
    volume: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    closed: Option<bool>,
}

impl<'a> MeasurementJson<'a> {
    /// Their points are where they are shown.
    pub fn list(document: &'a Document) -> Vec<Self> {
        let row = |measurement: &'a Measurement| Self {
            kind: measurement.kind,
            value: measurement.value,
            subject: &measurement.subject,
            points: measurement
                .clone()
                .transformed(document.displacement(&measurement.pin))
                .points,
            volume: measurement.volume,
            closed: measurement.closed,
        };
        document.state().measurements.iter().map(row).collect()
    }
}

/// As `vkpick select` prints objects, with their `elements` if those are given, and then any measurements.
pub fn selection_json(
    out: &mut dyn Write,
    scene: &Scene,
    objects: &[ObjectId],
    elements: Option<&ElementSet>,
    measurements: Vec<MeasurementJson>,
) -> io::Result<()> {
    #[derive(Serialize)]
    struct Listing<'a> {
        objects: Vec<PartsJson<'a>>,
        #[serde(skip_serializing_if = "Vec::is_empty")]
        measurements: Vec<MeasurementJson<'a>>,
    }
    let numbers = elements.map(|set| scene.numbers(set));
    let object = |&id| PartsJson::new(scene, id, numbers.as_deref());
    let listing = Listing {
        objects: objects.iter().map(object).collect(),
        measurements,
    };
    write_json_line(out, &listing)
}

pub fn objects_csv(out: &mut dyn Write, scene: &Scene, objects: &[ObjectId]) -> io::Result<()> {
    write!(out, "{BYTE_ORDER_MARK}id,name,node,instance,label,file\r\n")?;
    let text = |text: Option<&str>| text.map_or(String::new(), csv_text);
    for &id in objects {
        let object = ObjectJson::new(scene, id);
        let fields = [
            object.id.to_string(),
            text(object.name),
            or_blank(object.node),
            or_blank(object.instance),
            csv_text(&object.label),
            text(object.file.as_deref()),
        ];
        write!(out, "{}\r\n", fields.join(","))?;
    }
    Ok(())
}

/// A row for each corner of each part, with its numbers in the file, its place in the world and its properties.
pub fn elements_csv(out: &mut dyn Write, scene: &Scene, set: &ElementSet) -> io::Result<()> {
    let columns = property_names(scene, set);
    write!(
        out,
        "{BYTE_ORDER_MARK}id,primitive,element,corner,vertex,x,y,z"
    )?;
    for name in &columns {
        write!(out, ",{}", csv_text(name))?;
    }
    out.write_all(b"\r\n")?;
    for (id, element) in scene.elements(set) {
        let Element {
            mesh,
            primitive,
            index,
            ..
        } = element;
        let mesh = scene.mesh(mesh).expect("an element's mesh is in the scene");
        let stored = &mesh.primitives[primitive];
        let primitive_number = or_blank(mesh.primitive_number(primitive));
        let element_number = or_blank(index.map(|index| stored.number(index)));
        for (corner, &vertex) in element.vertices.iter().enumerate() {
            let DVec3 { x, y, z } = element.corners[corner];
            let number = stored.vertex_number(vertex);
            write!(
                out,
                "{id},{primitive_number},{element_number},{corner},{number},{x},{y},{z}"
            )?;
            let properties = mesh.properties(primitive, vertex);
            for column in &columns {
                let found = properties.iter().find(|(name, _)| name == column);
                write!(out, ",{}", or_blank(found.map(|(_, value)| value)))?;
            }
            out.write_all(b"\r\n")?;
        }
    }
    Ok(())
}

/// Those that any of the objects has, each once.
fn property_names<'a>(scene: &'a Scene, set: &ElementSet) -> Vec<&'a str> {
    let mut names = Vec::new();
    for mesh in set
        .objects()
        .filter_map(|id| scene.mesh(scene.object(id)?.mesh))
    {
        for (name, _) in
            (0..mesh.primitives.len()).flat_map(|primitive| mesh.properties(primitive, 0))
        {
            if !names.contains(&name) {
                names.push(name);
            }
        }
    }
    names
}

pub fn measurements_json(out: &mut dyn Write, measurements: &[MeasurementJson]) -> io::Result<()> {
    write_json_line(out, &serde_json::json!({ "measurements": measurements }))
}

pub fn measurements_csv(out: &mut dyn Write, measurements: &[MeasurementJson]) -> io::Result<()> {
    const MOST_POINTS: usize = 3;
    write!(
        out,
        "{BYTE_ORDER_MARK}kind,value,volume,closed,subject,x1,y1,z1,x2,y2,z2,x3,y3,z3\r\n"
    )?;
    for row in measurements {
        let mut fields = vec![
            row.kind.name().into(),
            row.value.to_string(),
            or_blank(row.volume),
            or_blank(row.closed),
            csv_text(row.subject),
        ];
        let coordinates: Vec<_> = row.points.iter().flat_map(DVec3::to_array).collect();
        fields.extend((0..3 * MOST_POINTS).map(|place| or_blank(coordinates.get(place))));
        write!(out, "{}\r\n", fields.join(","))?;
    }
    Ok(())
}

pub fn or_blank(value: Option<impl ToString>) -> String {
    value.map_or(String::new(), |value| value.to_string())
}

/// Quotes a name. One that a spreadsheet might take for a formula, a number or a date gets an apostrophe first.
pub fn csv_text(name: &str) -> String {
    let is_plain = name
        .chars()
        .next()
        .is_none_or(|first| first.is_alphabetic() || first == '_');
    format!(
        "\"{}{}\"",
        if is_plain { "" } else { "'" },
        name.replace('"', "\"\"")
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text_in_a_spreadsheet() {
        assert_eq!(csv_text("Bolt, 1\""), "\"Bolt, 1\"\"\"");
        for name in [
            "=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", " =1", "007", "1e5",
        ] {
            assert_eq!(csv_text(name), format!("\"'{name}\""));
        }
    }
}
