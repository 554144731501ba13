//! LAS and LAZ, through the `las` crate. A LAZ file's sizes can ask for any memory, so it is unpacked
//! [isolated](crate::formats::isolated).

use std::io::Write;
use std::path::Path;

use glam::{DAffine3, DVec3};
use las::point::ScanDirection;
use las::{Header, Point, PointDataBuilder, Reader};

use super::cloud::{BATCH_SIZE, Batch, Cloud, Layout};
use super::las_records::{self, Extra};
use crate::formats::blocks::{in_rounds, runs};
use crate::formats::error::{Fault, Result, Within, contained, ensure, invalid};
use crate::formats::isolated::{Input, Output, Task};
use crate::formats::job::Job;
use crate::formats::memory::zeroed;
use crate::formats::source::Span;
use crate::scene::{Node, Scene, Width};

pub(in crate::formats) static TASK: Task = Task {
    name: "laz",
    run: unpack,
};

type Field = (&'static str, Width, fn(&Point) -> f64);

const FIELDS: [Field; 13] = [
    ("intensity", Width::Single, |point| point.intensity.into()),
    ("classification", Width::Byte, |point| {
        u8::from(point.classification).into()
    }),
    ("return_number", Width::Byte, |point| {
        point.return_number.into()
    }),
    ("number_of_returns", Width::Byte, |point| {
        point.number_of_returns.into()
    }),
    ("scan_angle", Width::Single, |point| point.scan_angle.into()),
    ("scan_direction", Width::Byte, |point| {
        (point.scan_direction == ScanDirection::LeftToRight).into()
    }),
    ("edge_of_flight_line", Width::Byte, |point| {
        point.is_edge_of_flight_line.into()
    }),
    ("synthetic", Width::Byte, |point| point.is_synthetic.into()),
    ("key_point", Width::Byte, |point| point.is_key_point.into()),
    ("withheld", Width::Byte, |point| point.is_withheld.into()),
    ("overlap", Width::Byte, |point| point.is_overlap.into()),
    ("user_data", Width::Byte, |point| point.user_data.into()),
    ("point_source_id", Width::Single, |point| {
        point.point_source_id.into()
    }),
];
const CHANNEL: Field = ("scanner_channel", Width::Byte, |point| {
    point.scanner_channel.into()
});
const TIME: Field = ("gps_time", Width::Double, |point| {
    point.gps_time.unwrap_or_default()
});
const INFRARED: Field = ("nir", Width::Single, |point| {
    point.nir.unwrap_or_default().into()
});

fn damaged(error: las::Error) -> Fault {
    invalid!("{error}")
}

pub(in crate::formats) fn load(scene: &mut Scene, job: &Job, file: Span) -> Result<()> {
    let (header, first_point) = contained(|| read_header(file)).within(|| "the header")?;
    job.set_axes(las_records::unit(&header), Some(DVec3::Z));
    let format = header.point_format();
    let (count, record_bytes) = (header.number_of_points(), usize::from(format.len()));
    let plain = match format.is_compressed {
        true => None,
        false => Some(
            file.part(first_point, (count as usize).saturating_mul(record_bytes))
                .within(|| format!("its {count} points"))?,
        ),
    };
    let decoder = Decoder::new(job, &header);
    let mut cloud = Cloud::new(job, &decoder.layout, count)?;
    let mut unpacked = match plain {
        None => Some(Output::of_task(job, &TASK, Input::new(job, file)?)?),
        Some(_) => None,
    };

    let count = count as usize;
    // A record may take 64 KiB.
    let blocks = runs(count, BATCH_SIZE.min((1 << 20) / record_bytes)).map(|points| {
        let length = points.len() * record_bytes;
        if let Some(plain) = plain {
            return Ok(plain
                .part(points.start * record_bytes, length)?
                .read()?
                .into_owned());
        }
        let mut bytes = zeroed(length)?;
        unpacked
            .as_mut()
            .expect("the file is compressed")
            .read(&mut bytes)?;
        Ok(bytes)
    });
    let decode = |bytes: Result<Vec<u8>>| contained(|| decoder.decode(bytes?));
    in_rounds(until_error(blocks), decode, |batches| {
        cloud.extend(&batches)?;
        job.progress(0.0..0.6, cloud.len(), count)
    })?;
    cloud.add_to(scene, Node::default(), DAffine3::IDENTITY)
}

/// A reader that has failed is not asked again.
fn until_error<T>(results: impl Iterator<Item = Result<T>>) -> impl Iterator<Item = Result<T>> {
    let mut results = Some(results);
    std::iter::from_fn(move || {
        let result = results.as_mut()?.next()?;
        if result.is_err() {
            results = None;
        }
        Some(result)
    })
}

/// Returns where the points start too.
fn read_header(file: Span) -> Result<(Header, usize)> {
    /// An extended record's own header, and where in that its length is.
    const RECORD_HEADER: usize = 60;
    const LENGTH_AT: usize = 20;
    let raw = las::raw::Header::read_from(file.stream()?).map_err(damaged)?;
    // The crate allocates whatever length an extended record declares.
    if let Some(extended) = raw.evlr {
        let mut rest = file.after(extended.start_of_first_evlr as usize)?;
        for _ in 0..extended.number_of_evlrs.max(1) {
            let length = u64::from_le_bytes(bytemuck::pod_read_unaligned(
                &rest.part(LENGTH_AT, 8)?.read()?,
            ));
            rest = rest.after(RECORD_HEADER.saturating_add(length as usize))?;
        }
    }
    let header = Header::new(file.stream()?).map_err(damaged)?;
    let transforms = header.transforms();
    let is_finite = [transforms.x, transforms.y, transforms.z]
        .iter()
        .all(|one| one.scale.is_finite() && one.offset.is_finite());
    ensure!(is_finite, "its scale or offset is not finite");
    Ok((header, raw.offset_to_point_data as usize))
}

/// Writes a LAZ file's points as a LAS file has them.
fn unpack(path: &Path, out: &mut (dyn Write + Send)) -> Result<()> {
    /// Enough of the usual chunks of 50,000 for every core.
    const BYTES_AT_ONCE: u64 = 32 << 20;
    let unpacking = |error| invalid!("the compressed points are damaged or cut short ({error})");
    let mut reader = Reader::from_path(path).map_err(unpacking)?;
    let mut points = PointDataBuilder::new().for_header(reader.header()).build();
    while reader
        .fill_points(BYTES_AT_ONCE / points.record_len() as u64, &mut points)
        .map_err(unpacking)?
        > 0
    {
        out.write_all(points.raw_bytes())?;
    }
    Ok(())
}

/// Turns a file's records into batches.
struct Decoder<'a> {
    header: &'a Header,
    fields: Vec<Field>,
    extras: Vec<Extra>,
    layout: Layout,
}

impl<'a> Decoder<'a> {
    fn new(job: &Job, header: &'a Header) -> Self {
        let format = header.point_format();
        let mut fields = FIELDS.to_vec();
        fields.extend(format.is_extended.then_some(CHANNEL));
        fields.extend(format.has_gps_time.then_some(TIME));
        fields.extend(format.has_nir.then_some(INFRARED));
        let extras = las_records::extras(job, header);
        let mut layout = Layout {
            has_colors: format.has_color,
            ..Layout::default()
        };
        for &(name, width, _) in &fields {
            layout.add(name, width);
        }
        for extra in &extras {
            layout.add(&extra.name, extra.width());
        }
        Self {
            header,
            fields,
            extras,
            layout,
        }
    }

    fn decode(&self, records: Vec<u8>) -> Result<Batch> {
        let points = PointDataBuilder::new()
            .for_header(self.header)
            .build_from_bytes(records)
            .map_err(damaged)?;
        let mut batch = Batch::default();
        for point in points.points() {
            let point = point.map_err(damaged)?;
            batch.positions.push(DVec3::new(point.x, point.y, point.z));
            batch.colors.extend(
                point
                    .color
                    .map(|color| [color.red, color.green, color.blue, 0]),
            );
            let fields = self.fields.iter().map(|(.., value)| value(&point));
            let extras = self
                .extras
                .iter()
                .map(|extra| extra.value(&point.extra_bytes));
            batch.push_values(&self.layout, fields.chain(extras));
        }
        Ok(batch)
    }
}
