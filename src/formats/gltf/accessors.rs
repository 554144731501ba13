//! Reads accessors: of any component type, normalised or not, interleaved or sparse.

use bytemuck::Pod;
use rayon::prelude::*;

use super::buffers::Buffers;
use super::schema::{Accessor, Document, Int, Sparse};
use crate::formats::blocks::BLOCK_BYTES;
use crate::formats::error::{Result, Within, ensure, invalid};
use crate::formats::job::Job;
use crate::formats::memory::zeroed;
use crate::formats::parallel::each_mut;
use crate::formats::source::Span;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Component {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    F32,
}

impl Component {
    pub fn from_code(code: Int) -> Result<Self> {
        let known = [
            Self::I8,
            Self::U8,
            Self::I16,
            Self::U16,
            Self::I32,
            Self::U32,
            Self::F32,
        ];
        known
            .get(code.0.wrapping_sub(5120))
            .copied()
            .ok_or_else(|| invalid!("{} is not a component type", code.0))
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
        }
    }

    /// Takes whole numbers of this type to the range from -1 or 0 to 1.
    pub fn normalize(self, values: &mut [f32]) {
        let largest = match self {
            Self::I8 => i8::MAX.into(),
            Self::U8 => u8::MAX.into(),
            Self::I16 => i16::MAX.into(),
            Self::U16 => u16::MAX.into(),
            Self::I32 => i32::MAX as f32,
            Self::U32 => u32::MAX as f32,
            Self::F32 => return,
        };
        each_mut(values).for_each(|value| *value = (*value / largest).max(-1.0));
    }
}

/// What components are read into.
trait Scalar: Pod + Send {
    fn from_whole(value: i64) -> Self;
    fn from_float(value: f32) -> Self;
}

impl Scalar for f32 {
    fn from_whole(value: i64) -> Self {
        value as f32
    }

    fn from_float(value: f32) -> Self {
        value
    }
}

impl Scalar for u32 {
    fn from_whole(value: i64) -> Self {
        value as u32
    }

    fn from_float(value: f32) -> Self {
        value as u32
    }
}

impl Accessor {
    /// How many components an element has.
    pub fn width(&self) -> Result<usize> {
        let shapes = [
            ("SCALAR", 1),
            ("VEC2", 2),
            ("VEC3", 3),
            ("VEC4", 4),
            ("MAT4", 16),
        ];
        let shape = shapes
            .into_iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(self.shape.trim()));
        shape
            .map(|(_, width)| width)
            .ok_or_else(|| invalid!("its type cannot be \"{}\"", self.shape))
    }

    /// Checks that an element is as many components as `T` holds.
    pub fn check_width<T>(&self) -> Result<()> {
        let wanted = size_of::<T>() / 4;
        ensure!(
            self.width()? == wanted,
            "it is a {}, where {wanted} components are needed",
            self.shape
        );
        Ok(())
    }
}

pub(super) struct Accessors<'a> {
    pub document: &'a Document,
    pub job: &'a Job<'a>,
    pub buffers: &'a Buffers<'a>,
}

impl<'a> Accessors<'a> {
    pub fn new(buffers: &'a Buffers<'a>) -> Self {
        Self {
            document: buffers.document,
            job: buffers.job,
            buffers,
        }
    }

    /// The elements, each as a `T` that is made of as many `f32`s.
    pub fn elements<T: Pod>(&self, index: Int) -> Result<Vec<T>> {
        self.with(index, |accessor| {
            accessor
                .check_width::<T>()
                .and_then(|()| self.read_floats(accessor))
        })
    }

    /// All components in a row, whatever the elements are.
    pub fn components(&self, index: Int) -> Result<Vec<f32>> {
        self.with(index, |accessor| self.read_floats(accessor))
    }

    pub fn indices(&self, index: Int) -> Result<Vec<u32>> {
        self.with(index, |accessor| {
            accessor
                .check_width::<u32>()
                .and_then(|()| self.read::<u32, u32>(accessor))
        })
    }

    /// Checks that the file has the bytes for an accessor's count, without reading them.
    pub fn check_present(&self, index: Int) -> Result<()> {
        self.with(index, |accessor| self.dense_rows(accessor).map(drop))
    }

    pub fn with<T>(&self, index: Int, read: impl FnOnce(&Accessor) -> Result<T>) -> Result<T> {
        read(index.of(&self.document.accessors, "accessor")?)
            .within(|| format!("accessor {}", index.0))
    }

    fn read_floats<T: Pod>(&self, accessor: &Accessor) -> Result<Vec<T>> {
        let mut values = self.read::<T, f32>(accessor)?;
        if accessor.normalized {
            Component::from_code(accessor.component_type)?
                .normalize(bytemuck::cast_slice_mut(&mut values));
        }
        Ok(values)
    }

    fn read<T: Pod, S: Scalar>(&self, accessor: &Accessor) -> Result<Vec<T>> {
        let (count, width) = (accessor.count.0, accessor.width()?);
        let component = Component::from_code(accessor.component_type)?;
        let rows = self.dense_rows(accessor)?;
        self.job.geometry.claim(count, width * size_of::<S>())?;
        let mut values = zeroed::<T>(count * width * size_of::<S>() / size_of::<T>())?;
        let scalars: &mut [S] = bytemuck::cast_slice_mut(&mut values);
        if let Some(rows) = rows {
            rows.read(scalars)?;
        }
        if let Some(sparse) = &accessor.sparse {
            self.substitute(sparse, width, component, scalars)
                .within(|| "sparse")?;
        }
        Ok(values)
    }

    /// `None` if the elements are zeros.
    fn dense_rows(&self, accessor: &Accessor) -> Result<Option<Rows<'_>>> {
        let (width, component) = (
            accessor.width()?,
            Component::from_code(accessor.component_type)?,
        );
        accessor
            .buffer_view
            .map(|view| {
                self.rows(
                    view,
                    accessor.byte_offset,
                    accessor.count.0,
                    width,
                    component,
                )
            })
            .transpose()
    }

    fn substitute<S: Scalar>(
        &self,
        sparse: &Sparse,
        width: usize,
        component: Component,
        all: &mut [S],
    ) -> Result<()> {
        let (
            Sparse {
                count: Int(count),
                indices,
                values,
            },
            elements,
        ) = (sparse, all.len() / width);
        ensure!(
            *count <= elements,
            "it replaces {count} elements, but there are {elements}"
        );
        let (mut places, mut replacements) = (vec![0u32; *count], vec![S::zeroed(); count * width]);
        let index_type = Component::from_code(indices.component_type)?;
        self.rows(
            indices.buffer_view,
            indices.byte_offset,
            *count,
            1,
            index_type,
        )?
        .read(&mut places)?;
        self.rows(
            values.buffer_view,
            values.byte_offset,
            *count,
            width,
            component,
        )?
        .read(&mut replacements)?;
        for (place, replacement) in places.into_iter().zip(replacements.chunks_exact(width)) {
            ensure!(
                (place as usize) < elements,
                "index {place} is out of range: there are {elements} elements"
            );
            all[place as usize * width..][..width].copy_from_slice(replacement);
        }
        Ok(())
    }

    fn rows(
        &self,
        view: Int,
        offset: Int,
        count: usize,
        width: usize,
        component: Component,
    ) -> Result<Rows<'_>> {
        let (bytes, size) = (self.buffers.view(view)?, width * component.size());
        let stride = Some(self.document.buffer_views[view.0].byte_stride.0)
            .filter(|&stride| stride > 0)
            .unwrap_or(size);
        ensure!(
            stride >= size,
            "its elements have {size} bytes, but buffer view {} has a stride of {stride}",
            view.0
        );
        let length = count
            .checked_sub(1)
            .map_or(0, |gaps| gaps.saturating_mul(stride).saturating_add(size));
        let bytes = bytes
            .part(offset.0, length)
            .within(|| format!("{count} elements in buffer view {}", view.0))?;
        Ok(Rows {
            bytes,
            stride,
            width,
            component,
        })
    }
}

/// Elements that are known to be present.
struct Rows<'a> {
    bytes: Span<'a>,
    stride: usize,
    width: usize,
    component: Component,
}

impl Rows<'_> {
    fn read<S: Scalar>(&self, out: &mut [S]) -> Result<()> {
        match self.component {
            Component::I8 => {
                self.convert(out, |bytes| S::from_whole(i8::from_le_bytes(bytes).into()))
            }
            Component::U8 => {
                self.convert(out, |bytes| S::from_whole(u8::from_le_bytes(bytes).into()))
            }
            Component::I16 => {
                self.convert(out, |bytes| S::from_whole(i16::from_le_bytes(bytes).into()))
            }
            Component::U16 => {
                self.convert(out, |bytes| S::from_whole(u16::from_le_bytes(bytes).into()))
            }
            Component::I32 => {
                self.convert(out, |bytes| S::from_whole(i32::from_le_bytes(bytes).into()))
            }
            Component::U32 => {
                self.convert(out, |bytes| S::from_whole(u32::from_le_bytes(bytes).into()))
            }
            Component::F32 => self.convert(out, |bytes| S::from_float(f32::from_le_bytes(bytes))),
        }
    }

    fn convert<S: Send, const SIZE: usize>(
        &self,
        out: &mut [S],
        value: impl Fn([u8; SIZE]) -> S + Sync,
    ) -> Result<()> {
        let fill = |out: &mut [S], bytes: &[u8]| {
            out.iter_mut()
                .zip(bytes.as_chunks().0)
                .for_each(|(out, &bytes)| *out = value(bytes));
        };
        let rows_at_once = (BLOCK_BYTES / self.stride).max(1);
        let block_size = rows_at_once * self.stride;
        let blocks = out.par_chunks_mut(rows_at_once * self.width).enumerate();
        blocks.try_for_each_init(Vec::new, |buffer, (block, out)| {
            let start = block * block_size;
            let end = self.bytes.len().min(start.saturating_add(block_size));
            let bytes = self.bytes.read_with(start..end, buffer)?;
            if self.stride == self.width * SIZE {
                fill(out, bytes);
            } else {
                out.chunks_mut(self.width)
                    .zip(bytes.chunks(self.stride))
                    .for_each(|(out, row)| fill(out, row));
            }
            Ok(())
        })
    }
}
