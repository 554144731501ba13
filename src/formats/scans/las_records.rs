//! What a LAS file's variable-length records say: the unit, and what the extra bytes of a point mean.

use bytemuck::pod_read_unaligned;
use las::Header;

use crate::formats::job::Job;
use crate::scene::Width;

fn record<'a>(header: &'a Header, user: &str, id: u16) -> Option<&'a [u8]> {
    let found = header
        .all_vlrs()
        .find(|record| record.user_id == user && record.record_id == id);
    Some(&found?.data)
}

/// In metres, if the file's coordinate system is a projected one that names its unit.
pub(super) fn unit(header: &Header) -> Option<f64> {
    let unit = unit_of_text(header).or_else(|| unit_of_keys(header));
    unit.filter(|unit| unit.is_normal() && *unit > 0.0)
}

/// In well-known text, a projected system's own unit comes after that of its angles, and before any for heights.
fn unit_of_text(header: &Header) -> Option<f64> {
    let text = String::from_utf8_lossy(record(header, "LASF_Projection", 2112)?);
    let projected = &text[text.find("PROJCS[").or_else(|| text.find("PROJCRS["))?..];
    let level = projected.split("VERT").next()?;
    let (_, unit) = level.rsplit_once("UNIT[")?;
    unit.split([',', ']']).nth(1)?.trim().parse().ok()
}

/// GeoTIFF's keys are four numbers each: the key, where its value is, a count, and the value.
fn unit_of_keys(header: &Header) -> Option<f64> {
    const LINEAR_UNITS: u16 = 3076;
    let entries = record(header, "LASF_Projection", 34735)?
        .as_chunks::<8>()
        .0
        .iter();
    let mut entries = entries.map(|entry| pod_read_unaligned::<[u16; 4]>(entry).map(u16::from_le));
    match entries.find(|entry| entry[0] == LINEAR_UNITS)?[3] {
        9001 => Some(1.0),
        9002 => Some(0.3048),
        9003 => Some(1200.0 / 3937.0),
        _ => None,
    }
}

type Parse = fn(&[u8]) -> f64;

/// The size of each type of value, in the order of their numbers from 1.
const TYPES: [(usize, Parse); 10] = [
    (1, |bytes| bytes[0].into()),
    (1, |bytes| (bytes[0] as i8).into()),
    (2, |bytes| u16::from_le(pod_read_unaligned(bytes)).into()),
    (2, |bytes| i16::from_le(pod_read_unaligned(bytes)).into()),
    (4, |bytes| u32::from_le(pod_read_unaligned(bytes)).into()),
    (4, |bytes| i32::from_le(pod_read_unaligned(bytes)).into()),
    (8, |bytes| u64::from_le(pod_read_unaligned(bytes)) as f64),
    (8, |bytes| i64::from_le(pod_read_unaligned(bytes)) as f64),
    (4, |bytes| {
        f32::from_le_bytes(pod_read_unaligned(bytes)).into()
    }),
    (8, |bytes| f64::from_le_bytes(pod_read_unaligned(bytes))),
];

/// A value among a point's extra bytes.
pub(super) struct Extra {
    pub name: String,
    start: usize,
    size: usize,
    parse: Parse,
    scale: f64,
    offset: f64,
}

impl Extra {
    pub fn width(&self) -> Width {
        let is_plain = self.scale == 1.0 && self.offset == 0.0;
        if is_plain && self.size <= 2 {
            Width::Single
        } else {
            Width::Double
        }
    }

    pub fn value(&self, extra_bytes: &[u8]) -> f64 {
        (self.parse)(&extra_bytes[self.start..][..self.size]) * self.scale + self.offset
    }
}

/// Those that are described, and lie within a point's extra bytes.
pub(super) fn extras(job: &Job, header: &Header) -> Vec<Extra> {
    const HAS_SCALE: u8 = 1 << 3;
    const HAS_OFFSET: u8 = 1 << 4;
    let mut extras = Vec::new();
    let mut start = 0;
    for description in record(header, "LASF_Spec", 4)
        .unwrap_or_default()
        .as_chunks::<192>()
        .0
    {
        let (kind, options) = (usize::from(description[2]), description[3]);
        // Type 0 has no meaning, only a size. The types past 10 are pairs and triples of those before.
        if kind == 0 {
            start += usize::from(options);
            continue;
        }
        let (size, parse) = TYPES[(kind - 1) % 10];
        let count = kind.div_ceil(10).min(3);
        let name = job.name(
            description[4..36]
                .split(|&byte| byte == 0)
                .next()
                .unwrap_or_default(),
        );
        for part in 0..count {
            let number = |flag, at: usize| {
                (options & flag != 0).then(|| TYPES[9].1(&description[at + 8 * part..][..8]))
            };
            extras.push(Extra {
                name: if count == 1 {
                    name.to_string()
                } else {
                    format!("{name}[{part}]")
                },
                start,
                size,
                parse,
                scale: number(HAS_SCALE, 112).unwrap_or(1.0),
                offset: number(HAS_OFFSET, 136).unwrap_or(0.0),
            });
            start += size;
        }
    }
    extras
        .retain(|extra| extra.start + extra.size <= usize::from(header.point_format().extra_bytes));
    extras
}
