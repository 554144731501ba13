//! The blocks of pixels that have a transparent fragment. Most pictures have few.

use super::VisibilityRequest;
use crate::gpu::Buffer;
use crate::render::Result;
use crate::render::abi::{DrawListRecord, TransparentConstants};
use crate::render::encoder::Encoder;
use crate::render::pipelines::Shader;

pub(in crate::render) struct TransparentBlocks<'a> {
    buffer: &'a Buffer,
    constants: TransparentConstants,
}

impl<'a> TransparentBlocks<'a> {
    /// Empties the list, for fragments with the ranks of `list`. A barrier must come before they are drawn.
    pub(super) fn empty(
        encoder: &Encoder,
        buffer: &'a Buffer,
        request: &VisibilityRequest,
        list: DrawListRecord,
    ) -> Self {
        let no_workgroups_and_no_entries: [u32; 4] = [0, 1, 1, 0];
        encoder
            .commands
            .update(buffer, 0, bytemuck::bytes_of(&no_workgroups_and_no_entries));
        let [_, height] = request.size();
        Self {
            buffer,
            constants: TransparentConstants {
                list,
                row_count: height * request.view_count(),
                unused: 0,
            },
        }
    }

    /// Runs a shader that takes a listed block in each workgroup.
    pub fn dispatch(&self, encoder: &mut Encoder, shader: &Shader) -> Result<()> {
        encoder.dispatch_indirect(shader, &self.constants, self.buffer, 0)
    }
}
