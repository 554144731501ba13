//! Decompresses the primitives of KHR_draco_mesh_compression.

use draco_core::{DataType, DecodeLimits, DecoderBuffer, ErrorKind, MeshDecoder};

use super::accessors::{Accessors, Component};
use super::schema::{Accessor, Draco};
use crate::formats::error::{Fault, Result, contained, ensure, invalid};

/// About what the decoder holds for each face while it works.
const WORKING_BYTES_PER_FACE: u64 = 128;

pub(super) struct Decoded<'a> {
    extension: &'a Draco,
    mesh: draco_core::Mesh,
}

impl<'a> Decoded<'a> {
    pub fn new(extension: &'a Draco, accessors: &Accessors) -> Result<Self> {
        let bytes = accessors.buffers.view(extension.buffer_view)?.read()?;
        let budget = &accessors.job.geometry;
        let room = budget.remaining() as u64;
        let limits = DecodeLimits::default()
            .with_max_faces(room / WORKING_BYTES_PER_FACE)
            .with_max_decoded_bytes(room);
        let mut mesh = draco_core::Mesh::new();
        contained(|| {
            let decoded = MeshDecoder::new().decode(
                &mut DecoderBuffer::new(&bytes).with_limits(limits),
                &mut mesh,
            );
            decoded.map_err(|error| match error.kind() {
                ErrorKind::LimitExceeded => {
                    Fault::TooLarge(format!("the Draco data is past the limit ({error})"))
                }
                _ => invalid!("the Draco data is damaged ({error})"),
            })
        })?;
        budget.claim(mesh.num_faces(), 3 * size_of::<u32>())?;
        Ok(Self { extension, mesh })
    }

    pub fn vertex_count(&self) -> usize {
        self.mesh.num_points()
    }

    pub fn indices(&self) -> Vec<u32> {
        self.mesh
            .faces()
            .iter()
            .flatten()
            .map(|point| point.0)
            .collect()
    }

    pub fn has(&self, name: &str) -> bool {
        self.extension.attributes.contains_key(name)
    }

    /// All components of an attribute that it [has](Self::has), in a row.
    pub fn components(
        &self,
        name: &str,
        accessor: &Accessor,
        accessors: &Accessors,
    ) -> Result<Vec<f32>> {
        let (id, width) = (self.extension.attributes[name].0, accessor.width()?);
        let attribute = id
            .try_into()
            .ok()
            .and_then(|id| self.mesh.attribute_by_unique_id(id));
        let attribute =
            attribute.ok_or_else(|| invalid!("the Draco data has no attribute {id}"))?;
        let stored = usize::from(attribute.num_components());
        ensure!(
            stored == width,
            "it is a {}, but the Draco data has {stored} components",
            accessor.shape
        );
        accessors
            .job
            .geometry
            .claim(self.vertex_count(), width * size_of::<f32>())?;
        let mut values = attribute.read_f32s(self.vertex_count(), width);
        if accessor.normalized && attribute.data_type() != DataType::Float32 {
            Component::from_code(accessor.component_type)?.normalize(&mut values);
        }
        Ok(values)
    }
}
