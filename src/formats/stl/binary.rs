//! Binary STL: a header, and 50 bytes for each facet.

use std::ops::Range;

use glam::Vec3;
use rayon::prelude::*;

use super::repair_facets;
use crate::formats::capacity::Counts;
use crate::formats::error::{Result, ensure};
use crate::formats::geometry::{recentre, vertex_color};
use crate::formats::job::Job;
use crate::formats::memory::check_memory;
use crate::formats::parallel::{each, mapped};
use crate::formats::source::{Span, u32_at};
use crate::formats::weld::{Welded, weld};
use crate::scene::{Mesh, Primitive, Scene};

pub(super) const HEADER_SIZE: usize = 84;
const FACET_SIZE: usize = 50;

/// Corners become one vertex if they agree in all of this.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Corner {
    position_bits: [u32; 3],
    /// The facet's tag if that is a colour, else 0.
    color_tag: u16,
}

pub(super) struct Binary {
    facets: usize,
    is_big_endian: bool,
}

impl Binary {
    pub fn fitting_exactly(head: &[u8], file_size: usize) -> Option<Self> {
        let count = u32_at(head.get(..HEADER_SIZE)?, 80);
        let readings = [(count, false), (count.swap_bytes(), true)].into_iter();
        let mut readings = readings.map(|(facets, is_big_endian)| Self {
            facets: facets as usize,
            is_big_endian,
        });
        readings
            .find(|reading| reading.facets.checked_mul(FACET_SIZE) == Some(file_size - HEADER_SIZE))
    }

    pub fn declared(job: &Job, head: &[u8], file_size: usize) -> Result<Self> {
        let (declared, data) = (u32_at(head, 80) as usize, file_size - HEADER_SIZE);
        let present = data / FACET_SIZE;
        ensure!(
            declared <= present,
            "the file is cut short: it declares {declared} triangles, but holds {present}"
        );
        // Writers that stream never go back to fill in the count.
        let facets = if declared == 0 && data.is_multiple_of(FACET_SIZE) {
            present
        } else {
            declared
        };
        if present > declared {
            job.warn(format_args!(
                "it declares {declared} triangles, but has room for {present}; {facets} were read"
            ));
        }
        Ok(Self {
            facets,
            is_big_endian: false,
        })
    }

    pub fn load(&self, scene: &mut Scene, job: &Job, head: &[u8], file: Span) -> Result<()> {
        ensure!(self.facets > 0, "it has no triangles");
        let corner_count = 3 * self.facets;
        job.capacity.admit([Counts {
            // A closed surface has the fewest vertices: one for every two triangles.
            vertices: self.facets / 2,
            triangles: self.facets,
            indices: corner_count,
            ..Counts::default()
        }])?;
        job.geometry.claim(corner_count, size_of::<u32>())?;
        let palette = Palette::of(&head[..80]);
        let Welded { keys, indices } = weld(
            corner_count,
            |corners| self.read(file, palette, corners.start / 3..corners.end / 3),
            |done| job.progress(0.0..0.5, done, corner_count),
        )?;

        check_memory(keys.len() * (size_of::<Vec3>() + size_of::<[u16; 4]>()))?;
        let positions = mapped(&keys, |key| {
            Vec3::from(key.position_bits.map(f32::from_bits))
        });
        let mut primitive = Primitive::triangles(positions, indices);
        let is_colored = each(&keys).any(|key| key.color_tag != 0);
        if is_colored {
            primitive.colors = mapped(&keys, |key| vertex_color(palette.color(key.color_tag)));
        }
        drop(keys);
        primitive.material = job.plain_material(scene, is_colored)?;
        repair_facets(&mut primitive, job, |triangle| {
            format!("triangle {triangle}")
        });
        let mut mesh = Mesh::from(primitive);
        mesh.origin = recentre(&mut mesh.primitives);
        job.add_object(scene, None, mesh)
    }

    fn read(&self, file: Span, palette: Palette, facets: Range<usize>) -> Result<Vec<Corner>> {
        let start = HEADER_SIZE + facets.start * FACET_SIZE;
        let mut buffer = Vec::new();
        let bytes = file.read_with(start..start + facets.len() * FACET_SIZE, &mut buffer)?;
        let mut corners = Vec::with_capacity(3 * facets.len());
        for facet in bytes.as_chunks::<FACET_SIZE>().0 {
            let mut tag = u16::from_le_bytes([facet[48], facet[49]]);
            // The facet's normal comes first.
            let mut positions: [[u32; 3]; 3] = std::array::from_fn(|corner| {
                std::array::from_fn(|axis| u32_at(facet, 12 + 12 * corner + 4 * axis))
            });
            if self.is_big_endian {
                tag = tag.swap_bytes();
                positions = positions.map(|position| position.map(u32::swap_bytes));
            }
            let color_tag = if palette.is_color(tag) { tag } else { 0 };
            corners.extend(positions.map(|position_bits| Corner {
                position_bits,
                color_tag,
            }));
        }
        Ok(corners)
    }
}

/// The two conventions that put a 15-bit colour in the tag after each facet.
#[derive(Clone, Copy)]
enum Palette {
    /// Announces a default in the header, puts red in the low bits, and sets the top bit where the default holds.
    Magics { default: Vec3 },
    /// Puts blue in the low bits, and sets the top bit where there is a colour.
    VisCam,
}

impl Palette {
    fn of(header: &[u8]) -> Self {
        let announced = |window: &[u8]| match *window.strip_prefix(b"COLOR=")? {
            [red, green, blue] => Some(Vec3::new(red.into(), green.into(), blue.into()) / 255.0),
            _ => None,
        };
        let default = header.windows(9).find_map(announced);
        default.map_or(Self::VisCam, |default| Self::Magics { default })
    }

    fn is_color(self, tag: u16) -> bool {
        // All zeros is what a writer without colours leaves.
        tag != 0 && (tag >> 15 == 1) == matches!(self, Self::VisCam)
    }

    /// In sRGB.
    fn color(self, tag: u16) -> Vec3 {
        let (shifts, default) = match self {
            Self::Magics { default } => ([0, 5, 10], default),
            Self::VisCam => ([10, 5, 0], Vec3::splat(0.8)),
        };
        if !self.is_color(tag) {
            return default;
        }
        Vec3::from(shifts.map(|shift| f32::from(tag >> shift & 31) / 31.0))
    }
}
