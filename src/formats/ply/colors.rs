//! The colours of vertices or faces. Writers put 0 to 255 in types of any size, so mostly their scale is known only
//! when all are read.

use std::sync::LazyLock;

use glam::Vec3;
use rayon::prelude::*;

use super::header::{Element, Encoding, Type};
use super::lists::Lists;
use super::values::Row;
use crate::formats::error::Result;
use crate::formats::geometry::{full_channel, vertex_color};
use crate::formats::memory::{check_memory, push};
use crate::formats::parallel::{each, mapped};

/// The spherical harmonic of degree 0: 1 / (2 sqrt(pi)).
const Y00: f32 = std::f32::consts::FRAC_2_SQRT_PI / 4.0;

/// A vertex's channel for each sRGB byte.
static FROM_BYTE: LazyLock<[u16; 256]> =
    LazyLock::new(|| std::array::from_fn(|byte| vertex_color(Vec3::splat(byte as f32 / 255.0))[0]));

#[derive(Clone, Copy)]
enum Scale {
    /// Binary bytes, which can only count to 255.
    Bytes,
    /// The constant term of a Gaussian splat's spherical harmonics.
    Harmonics,
    /// To 255 or 65535.
    Whole,
    /// To 1, 255 or 65535.
    Float,
}

#[derive(Clone, Copy)]
pub(super) struct Colors {
    pub columns: [usize; 3],
    scale: Scale,
}

impl Colors {
    pub fn of(element: &Element, encoding: Encoding) -> Option<Self> {
        let names = [
            ["red", "green", "blue"],
            ["r", "g", "b"],
            ["diffuse_red", "diffuse_green", "diffuse_blue"],
        ];
        let Some(columns) = element.group(&names) else {
            let columns = element.group(&[["f_dc_0", "f_dc_1", "f_dc_2"]])?;
            let scale = Scale::Harmonics;
            return Some(Self { columns, scale });
        };
        let scale = match columns.map(|column| element.properties[column].value) {
            [Type::U8, Type::U8, Type::U8] if encoding != Encoding::Text => Scale::Bytes,
            [Type::F32 | Type::F64, ..] => Scale::Float,
            _ => Scale::Whole,
        };
        Some(Self { columns, scale })
    }

    #[inline]
    pub fn add(self, row: &Row, lists: &mut Lists) -> Result<()> {
        let level = row.vector(self.columns);
        match self.scale {
            Scale::Bytes => {
                let table = &*FROM_BYTE;
                let channel = |byte: f64| table[usize::from(byte as u8)];
                let color = [
                    channel(level.x),
                    channel(level.y),
                    channel(level.z),
                    u16::MAX,
                ];
                push(&mut lists.colors, color)
            }
            Scale::Harmonics => push(&mut lists.colors, vertex_color(level.as_vec3() * Y00 + 0.5)),
            Scale::Whole | Scale::Float => push(&mut lists.levels, level.as_vec3()),
        }
    }

    /// Turns the levels of the whole element into colours.
    pub fn finish(self, lists: &mut Lists) -> Result<()> {
        let levels = std::mem::take(&mut lists.levels);
        let full = match self.scale {
            Scale::Bytes | Scale::Harmonics => return Ok(()),
            Scale::Float => full_channel(each(&levels).copied()),
            Scale::Whole if each(&levels).any(|level| level.max_element() > 255.0) => 65535.0,
            Scale::Whole => 255.0,
        };
        check_memory(levels.len() * size_of::<[u16; 4]>())?;
        lists.colors = mapped(&levels, |&level| vertex_color(level / full));
        Ok(())
    }
}
