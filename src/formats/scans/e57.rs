//! E57, through the `e57` crate. Each scan is an object, whose transform is the scan's pose.

use e57::{E57Reader, PointCloud, Record, RecordDataType, RecordName, RecordValue};
use glam::{DAffine3, DQuat, DVec3, DVec4};
use serde_json::{Map, Value};

use super::cloud::{BATCH_SIZE, Batch, Cloud, Layout};
use crate::formats::error::{Fault, Result, Within, contained, invalid};
use crate::formats::job::Job;
use crate::formats::source::{Span, Stream};
use crate::scene::{Node, Scene, Width};

fn damaged(error: e57::Error) -> Fault {
    match std::error::Error::source(&error) {
        Some(cause) => invalid!("{error}: {cause}"),
        None => invalid!("{error}"),
    }
}

pub(in crate::formats) fn load(scene: &mut Scene, job: &Job, file: Span) -> Result<()> {
    job.set_axes(Some(1.0), Some(DVec3::Z));
    contained(|| {
        let mut reader = E57Reader::new(file.stream()?).map_err(damaged)?;
        let scans = reader.pointclouds();
        if scans.is_empty() {
            job.warn("the file has no scans");
        }
        for (number, scan) in scans.iter().enumerate() {
            let stage =
                number as f32 / scans.len() as f32..(number + 1) as f32 / scans.len() as f32;
            add_scan(scene, job, &mut reader, scan, stage).within(|| format!("scan {number}"))?;
        }
        Ok(())
    })
}

fn add_scan(
    scene: &mut Scene,
    job: &Job,
    reader: &mut E57Reader<Box<dyn Stream>>,
    scan: &PointCloud,
    stage: std::ops::Range<f32>,
) -> Result<()> {
    let fields = Fields::of(scan)?;
    let mut cloud = Cloud::new(job, &fields.layout, scan.records)?;
    let mut records = reader.pointcloud_raw(scan).map_err(damaged)?;
    let mut values = Vec::new();
    loop {
        let mut batch = Batch::default();
        for record in records.by_ref().take(BATCH_SIZE) {
            values.clear();
            for (value, field) in record.map_err(damaged)?.iter().zip(&scan.prototype) {
                values.push(value.to_f64(&field.data_type).map_err(damaged)?);
            }
            fields.push(&values, &mut batch);
        }
        if batch.positions.is_empty() {
            break;
        }
        cloud.extend(&[batch])?;
        job.progress(stage.clone(), cloud.len(), scan.records as usize * 3 / 2)?;
    }
    let node = Node {
        name: scan
            .name
            .as_deref()
            .filter(|name| !name.is_empty())
            .map(Into::into),
        extras: properties(scan),
        ..Node::default()
    };
    cloud.add_to(scene, node, pose(scan))
}

fn pose(scan: &PointCloud) -> DAffine3 {
    let Some(e57::Transform {
        rotation,
        translation,
    }) = &scan.transform
    else {
        return DAffine3::IDENTITY;
    };
    let rotation =
        DVec4::new(rotation.x, rotation.y, rotation.z, rotation.w).normalize_or(DVec4::W);
    DAffine3::from_rotation_translation(
        DQuat::from_vec4(rotation),
        DVec3::new(translation.x, translation.y, translation.z),
    )
}

fn properties(scan: &PointCloud) -> Option<Box<str>> {
    let texts = [
        ("guid", &scan.guid),
        ("description", &scan.description),
        ("sensor_vendor", &scan.sensor_vendor),
        ("sensor_model", &scan.sensor_model),
        ("sensor_serial", &scan.sensor_serial),
    ];
    let given = texts.into_iter().filter_map(|(key, text)| {
        Some((
            key.into(),
            text.clone().filter(|text| !text.is_empty())?.into(),
        ))
    });
    let properties: Map<_, _> = given.collect();
    (!properties.is_empty()).then(|| Value::from(properties).to_string().into())
}

/// Where each part of a point is among a record's values.
struct Fields {
    position: [usize; 3],
    is_spherical: bool,
    /// Not 0 where the scanner measured no distance.
    invalid_state: Option<usize>,
    /// With the value of a channel at its brightest.
    color: Option<([usize; 3], f64)>,
    normal: Option<[usize; 3]>,
    others: Vec<usize>,
    layout: Layout,
}

impl Fields {
    fn of(scan: &PointCloud) -> Result<Self> {
        use RecordName::*;
        let find = |name: RecordName| scan.prototype.iter().position(|field| field.name == name);
        let three = |[x, y, z]: [RecordName; 3]| Some([find(x)?, find(y)?, find(z)?]);
        let cartesian = three([CartesianX, CartesianY, CartesianZ]);
        let position = cartesian.or(three([
            SphericalRange,
            SphericalAzimuth,
            SphericalElevation,
        ]));
        let position = position.ok_or_else(|| invalid!("its points have no coordinates"))?;
        let invalid_state = find(if cartesian.is_some() {
            CartesianInvalidState
        } else {
            SphericalInvalidState
        });
        let color = three([ColorRed, ColorGreen, ColorBlue]);
        let normal = three(["normalX", "normalY", "normalZ"].map(|name| Unknown {
            namespace: "nor".into(),
            name: name.into(),
        }));

        let taken: Vec<_> = [Some(position), color, normal]
            .into_iter()
            .flatten()
            .flatten()
            .chain(invalid_state)
            .collect();
        let others: Vec<_> = (0..scan.prototype.len())
            .filter(|field| !taken.contains(field))
            .collect();
        let mut layout = Layout {
            has_colors: color.is_some(),
            has_normals: normal.is_some(),
            ..Layout::default()
        };
        for field in others.iter().map(|&field| &scan.prototype[field]) {
            layout.add(name_of(&field.name), width_of(&field.data_type));
        }
        Ok(Self {
            position,
            is_spherical: cartesian.is_none(),
            invalid_state,
            color: color.map(|fields| (fields, full_channel(scan, &scan.prototype[fields[0]]))),
            normal,
            others,
            layout,
        })
    }

    fn push(&self, values: &[f64], batch: &mut Batch) {
        let three = |fields: [usize; 3]| DVec3::from(fields.map(|field| values[field]));
        let stored = three(self.position);
        batch.positions.push(
            if self.invalid_state.is_some_and(|field| values[field] != 0.0) {
                DVec3::NAN
            } else if self.is_spherical {
                let [range, azimuth, elevation] = stored.to_array();
                range * (glam::DVec2::from_angle(azimuth) * elevation.cos()).extend(elevation.sin())
            } else {
                stored
            },
        );
        if let Some((fields, full)) = self.color {
            let scaled = (three(fields) * (65535.0 / full)).round();
            batch
                .colors
                .push(scaled.extend(0.0).to_array().map(|channel| channel as u16));
        }
        batch
            .normals
            .extend(self.normal.map(|fields| three(fields).as_vec3()));
        batch.push_values(&self.layout, self.others.iter().map(|&field| values[field]));
    }
}

fn full_channel(scan: &PointCloud, red: &Record) -> f64 {
    let declared = scan
        .color_limits
        .as_ref()
        .and_then(|limits| limits.red_max.clone());
    let of_type = match red.data_type {
        RecordDataType::Integer { max, .. } => RecordValue::Integer(max),
        RecordDataType::ScaledInteger { max, .. } => RecordValue::ScaledInteger(max),
        RecordDataType::Single { max, .. } => RecordValue::Single(max.unwrap_or(1.0)),
        RecordDataType::Double { max, .. } => RecordValue::Double(max.unwrap_or(1.0)),
    };
    let mut limits = declared
        .into_iter()
        .chain([of_type])
        .filter_map(|limit| limit.to_f64(&red.data_type).ok());
    limits.find(|&limit| limit > 0.0).unwrap_or(255.0)
}

/// The standard's own fields are named as in the other formats, with underscores.
fn name_of(name: &RecordName) -> String {
    if let RecordName::Unknown { name, .. } = name {
        return name.clone();
    }
    let mut words = String::new();
    for letter in format!("{name:?}").chars() {
        if letter.is_ascii_uppercase() && !words.is_empty() {
            words.push('_');
        }
        words.push(letter.to_ascii_lowercase());
    }
    words
}

fn width_of(kind: &RecordDataType) -> Width {
    /// Single precision holds every whole number up to this.
    const WHOLE: i64 = 1 << 24;
    match *kind {
        RecordDataType::Integer {
            min: 0..,
            max: ..=255,
        } => Width::Byte,
        RecordDataType::Integer { min, max } if -WHOLE <= min && max <= WHOLE => Width::Single,
        RecordDataType::Single { .. } => Width::Single,
        _ => Width::Double,
    }
}
