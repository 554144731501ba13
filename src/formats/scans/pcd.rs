//! The Point Cloud Library's PCD, through `pcd-rs`.

use std::io::BufRead;

use glam::{DAffine3, DVec3};
use pcd_rs::{DataKind, DynReader, Field, PcdMeta, ValueKind};

use super::cloud::{BATCH_SIZE, Batch, Cloud, Layout};
use crate::formats::error::{Fault, Result, Within, contained, ensure, invalid};
use crate::formats::job::Job;
use crate::formats::source::{Span, u32_at};
use crate::scene::{Node, Scene, Width};

/// Descriptors such as SHOT have over a thousand.
const MOST_VALUES: u64 = 4096;

fn damaged(error: pcd_rs::Error) -> Fault {
    invalid!("{error}")
}

pub(in crate::formats) fn load(scene: &mut Scene, job: &Job, file: Span) -> Result<()> {
    job.decoder
        .without_code_page()
        .with_text(file, |file| contained(|| read(scene, job, file)))
}

fn read(scene: &mut Scene, job: &Job, file: Span) -> Result<()> {
    let mut stream = file.stream()?;
    let header = PcdMeta::from_reader(&mut stream)
        .map_err(damaged)
        .within(|| "the header")?;
    let fields = Fields::of(&header)?;
    let mut cloud = Cloud::new(job, &fields.layout, header.num_points)?;
    if header.data == DataKind::BinaryCompressed {
        check_compressed_sizes(
            job,
            &header,
            file.after(stream.stream_position()? as usize)?,
        )?;
    }
    stream.rewind()?;
    let mut records = DynReader::from_reader(stream as Box<dyn BufRead>).map_err(damaged)?;
    let count = header.num_points as usize;
    let mut values = Vec::new();
    let mut is_all_ahead = true;
    while cloud.len() < count {
        let mut batch = Batch::default();
        for number in cloud.len()..count.min(cloud.len() + BATCH_SIZE) {
            let record = records
                .next()
                .ok_or_else(|| invalid!("it is missing"))
                .and_then(|record| record.map_err(damaged));
            let record = record.within(|| format!("point {number}"))?;
            values.clear();
            record.0.iter().for_each(|field| widen(field, &mut values));
            ensure!(
                values.len() == fields.count,
                "point {number} has {} values, not {}",
                values.len(),
                fields.count
            );
            fields.push(&values, &mut batch);
        }
        is_all_ahead &= !batch.positions.iter().any(|position| position.z < 0.0);
        cloud.extend(&[batch])?;
        job.progress(0.0..0.7, cloud.len(), count)?;
    }
    // A grid of points that are all along +Z is a depth camera's image, whose Y points down.
    if header.height > 1 && is_all_ahead {
        job.set_axes(None, Some(DVec3::NEG_Y));
    }
    cloud.add_to(scene, Node::default(), DAffine3::IDENTITY)
}

/// The crate allocates whatever sizes the data declares, and the unpacked one twice.
fn check_compressed_sizes(job: &Job, header: &PcdMeta, data: Span) -> Result<()> {
    let sizes = data.part(0, 8)?.read()?;
    let (packed, unpacked) = (u32_at(&sizes, 0) as usize, u32_at(&sizes, 4) as usize);
    data.part(8, packed).within(|| "the compressed points")?;
    let point_bytes: u64 = header
        .field_defs
        .iter()
        .map(|field| field.kind.byte_size() as u64 * field.count)
        .sum();
    ensure!(
        unpacked as u64 >= point_bytes * header.num_points,
        "the compressed data is too short for its {} points",
        header.num_points
    );
    job.geometry.foresee(packed + 2 * unpacked)
}

/// A value, and its bits, which is how a colour is packed.
type Value = (f64, u32);

fn widen(field: &Field, values: &mut Vec<Value>) {
    fn whole<T: Copy + Into<i128>>(numbers: &[T]) -> impl Iterator<Item = Value> {
        numbers
            .iter()
            .map(|&number| (number.into() as f64, number.into() as u32))
    }
    match field {
        Field::I8(numbers) => values.extend(whole(numbers)),
        Field::I16(numbers) => values.extend(whole(numbers)),
        Field::I32(numbers) => values.extend(whole(numbers)),
        Field::I64(numbers) => values.extend(whole(numbers)),
        Field::U8(numbers) => values.extend(whole(numbers)),
        Field::U16(numbers) => values.extend(whole(numbers)),
        Field::U32(numbers) => values.extend(whole(numbers)),
        Field::U64(numbers) => values.extend(whole(numbers)),
        Field::F32(numbers) => values.extend(
            numbers
                .iter()
                .map(|&number| (number.into(), number.to_bits())),
        ),
        Field::F64(numbers) => values.extend(numbers.iter().map(|&number| (number, number as u32))),
    }
}

/// Where each part of a point is among a record's values.
struct Fields {
    count: usize,
    position: [usize; 3],
    color: Option<usize>,
    normal: Option<[usize; 3]>,
    others: Vec<usize>,
    layout: Layout,
}

impl Fields {
    fn of(header: &PcdMeta) -> Result<Self> {
        let total = header
            .field_defs
            .iter()
            .fold(0u64, |sum, field| sum.saturating_add(field.count));
        ensure!(total <= MOST_VALUES, TooLarge: "each point has {total} values, and the limit is {MOST_VALUES}");
        let mut columns = Vec::new();
        for field in header.field_defs.iter().filter(|field| !field.is_padding()) {
            let width = match field.kind {
                ValueKind::U8 => Width::Byte,
                ValueKind::I8 | ValueKind::I16 | ValueKind::U16 | ValueKind::F32 => Width::Single,
                _ => Width::Double,
            };
            let name = |part| {
                if field.count == 1 {
                    field.name.clone()
                } else {
                    format!("{}[{part}]", field.name)
                }
            };
            columns.extend((0..field.count).map(|part| (name(part), width)));
        }
        let find = |name: &str| {
            columns
                .iter()
                .position(|(own, _)| own.eq_ignore_ascii_case(name))
        };
        let three = |[x, y, z]: [&str; 3]| Some([find(x)?, find(y)?, find(z)?]);
        let position =
            three(["x", "y", "z"]).ok_or_else(|| invalid!("its points have no x, y and z"))?;
        let color = find("rgb").or(find("rgba"));
        let normal = three(["normal_x", "normal_y", "normal_z"]);

        let taken: Vec<_> = position
            .into_iter()
            .chain(color)
            .chain(normal.into_iter().flatten())
            .collect();
        let others: Vec<_> = (0..columns.len())
            .filter(|column| !taken.contains(column))
            .collect();
        let layout = Layout {
            has_colors: color.is_some(),
            has_normals: normal.is_some(),
            columns: others
                .iter()
                .map(|&column| columns[column].clone())
                .collect(),
        };
        Ok(Self {
            count: columns.len(),
            position,
            color,
            normal,
            others,
            layout,
        })
    }

    fn push(&self, values: &[Value], batch: &mut Batch) {
        let three = |columns: [usize; 3]| DVec3::from(columns.map(|column| values[column].0));
        batch.positions.push(three(self.position));
        batch
            .normals
            .extend(self.normal.map(|columns| three(columns).as_vec3()));
        if let Some(column) = self.color {
            let [blue, green, red, _] = values[column].1.to_le_bytes();
            batch.colors.push([red, green, blue, 0].map(u16::from));
        }
        batch.push_values(
            &self.layout,
            self.others.iter().map(|&column| values[column].0),
        );
    }
}
