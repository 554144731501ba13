//! One primitive's indices and attributes, wherever they are stored.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use bytemuck::Pod;
use rayon::prelude::*;

use super::accessors::{Accessors, Component};
use super::draco::Decoded;
use super::schema::{Attributes, Int, Primitive};
use crate::formats::error::{Result, Within, ensure};
use crate::formats::geometry::Renumbering;
use crate::formats::parallel::{counting, each};

/// Some exporters put a whole file's vertices in one set of accessors, of which each primitive uses a few.
/// Those accessors are read once, and each primitive keeps only its own vertices.
pub(super) struct SharedVertices {
    components: HashMap<usize, Vec<f32>>,
    kept: Renumbering<()>,
}

impl SharedVertices {
    pub fn new() -> Self {
        Self {
            components: HashMap::new(),
            kept: Renumbering::new(),
        }
    }
}

pub(super) struct Vertices<'a> {
    accessors: &'a Accessors<'a>,
    attributes: &'a Attributes,
    /// How many vertices each of its accessors has.
    stored_count: usize,
    draco: Option<Decoded<'a>>,
    shared: Option<&'a mut SharedVertices>,
}

impl<'a> Vertices<'a> {
    /// Returns too the indices, which are in range.
    pub fn new(
        accessors: &'a Accessors<'a>,
        primitive: &'a Primitive,
        positions: Int,
        shared: Option<&'a mut SharedVertices>,
    ) -> Result<(Self, Vec<u32>)> {
        let draco = primitive
            .extensions
            .draco
            .as_ref()
            .map(|draco| Decoded::new(draco, accessors))
            .transpose()?;
        let declared_count = accessors.with(positions, |accessor| Ok(accessor.count.0))?;
        let stored_count = draco.as_ref().map_or(declared_count, Decoded::vertex_count);
        let mut shared = shared.filter(|_| draco.is_none() && primitive.indices.is_some());
        let mut indices = match (&draco, primitive.indices) {
            (Some(draco), _) => draco.indices(),
            (None, Some(indices)) => accessors.indices(indices).within(|| "indices")?,
            (None, None) => {
                accessors.check_present(positions).within(|| "POSITION")?;
                accessors
                    .job
                    .geometry
                    .claim(stored_count, size_of::<u32>())?;
                counting(stored_count)
            }
        };
        let highest = each(&indices)
            .copied()
            .max()
            .map_or(0, |index| index as usize + 1);
        ensure!(
            highest <= stored_count,
            "index {} is out of range: there are {stored_count} vertices",
            highest - 1
        );
        if let Some(shared) = &mut shared {
            accessors.check_present(positions).within(|| "POSITION")?;
            accessors.job.geometry.foresee(highest * size_of::<u32>())?;
            shared.kept.restart(highest);
            indices
                .iter_mut()
                .for_each(|index| *index = shared.kept.number(*index, ()));
        }
        Ok((
            Self {
                accessors,
                attributes: &primitive.attributes,
                stored_count,
                draco,
                shared,
            },
            indices,
        ))
    }

    /// Each vertex's number in the file; empty if that is its index.
    pub fn source_numbers(&self) -> Vec<u32> {
        let keys = self.shared.iter().flat_map(|shared| &shared.kept.keys);
        keys.map(|&(number, ())| number).collect()
    }

    /// A vertex's number in the file.
    pub fn source_number(&self, vertex: usize) -> usize {
        self.shared
            .as_ref()
            .map_or(vertex, |shared| shared.kept.keys[vertex].0 as usize)
    }

    /// How many components an attribute has, if the primitive has it.
    pub fn width(&self, name: &str) -> Result<Option<usize>> {
        self.attributes
            .get(name)
            .map(|&index| self.accessors.with(index, |accessor| accessor.width()))
            .transpose()
    }

    /// An attribute's values, each as a `T` that is made of `f32`s; none if the primitive lacks it.
    pub fn attribute<T: Pod>(&mut self, name: &str) -> Result<Vec<T>> {
        let Some(&index) = self.attributes.get(name) else {
            return Ok(Vec::new());
        };
        let Some(draco) = self.draco.as_ref().filter(|draco| draco.has(name)) else {
            return self.read(index).within(|| name);
        };
        let decode = |accessor: &super::schema::Accessor| {
            accessor.check_width::<T>()?;
            Ok(bytemuck::cast_slice(&draco.components(name, accessor, self.accessors)?).to_vec())
        };
        self.accessors.with(index, decode).within(|| name)
    }

    /// An attribute that is a fraction, even if the file forgets to say that its whole numbers are normalised.
    pub fn fractions<T: Pod>(&mut self, name: &str) -> Result<Vec<T>> {
        let mut values = self.attribute(name)?;
        let accessor = self
            .attributes
            .get(name)
            .map(|index| &self.accessors.document.accessors[index.0]);
        if let Some(accessor) = accessor.filter(|accessor| !accessor.normalized) {
            Component::from_code(accessor.component_type)?
                .normalize(bytemuck::cast_slice_mut(&mut values));
        }
        Ok(values)
    }

    /// Reads an accessor that has an element for each vertex.
    pub fn read<T: Pod>(&mut self, index: Int) -> Result<Vec<T>> {
        self.accessors.with(index, |accessor| {
            let (count, vertices) = (accessor.count.0, self.stored_count);
            ensure!(
                count == vertices,
                "it has {count} elements for {vertices} vertices"
            );
            accessor.check_width::<T>()
        })?;
        let Some(shared) = &mut self.shared else {
            return self.accessors.elements(index);
        };
        let components = match shared.components.entry(index.0) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => slot.insert(self.accessors.components(index)?),
        };
        self.accessors
            .job
            .geometry
            .claim(shared.kept.keys.len(), size_of::<T>())?;
        let elements: &[T] = bytemuck::cast_slice(components);
        Ok(shared
            .kept
            .keys
            .iter()
            .map(|&(vertex, ())| elements[vertex as usize])
            .collect())
    }
}
