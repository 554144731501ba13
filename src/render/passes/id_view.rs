//! The pick pass's R32 debug attachment, and its picture.

use ash::vk;

use crate::pick::{DEBUG_DEPTH_FORMAT, DEBUG_FORMAT, DebugAttachment};
use crate::render::Result;
use crate::render::abi::{COVERAGE_FEATURES, IdViewConstants};
use crate::render::encoder::Encoder;
use crate::render::pipelines::{Graphics, Shader, module};
use crate::render::view::Targets;

static DEBUG_IDS: Shader = Shader::graphics(
    Graphics {
        vertex: module!("debug.vert"),
        topology: vk::PrimitiveTopology::TRIANGLE_LIST,
        attachments: Some((DEBUG_FORMAT, DEBUG_DEPTH_FORMAT)),
    },
    module!("debug.frag", atomic64),
    COVERAGE_FEATURES,
);
static ID_VIEW: Shader = Shader::compute(module!("id_view.comp"), 0);

/// How many times smaller the inset is.
const INSET_SHRINK: u32 = 4;

/// Runs the pick pass over the whole image. The visibility buffer must show what the bound query sees.
pub(in crate::render) fn draw_debug_ids(encoder: &mut Encoder, targets: &Targets) -> Result<()> {
    let (ids, depth) = targets
        .debug
        .as_ref()
        .expect("the targets were made with the attachment");
    encoder.pass(c"ID view", |encoder| {
        encoder.bind_graphics(&DEBUG_IDS)?;
        let attachment = DebugAttachment::new(ids.view, depth.view);
        encoder.record_picks(ids.size, Some(attachment), |commands, _| {
            commands.draw(0..3, 0..1)
        })
    })
}

/// Paints the debug attachment over the whole picture, or over its bottom right.
pub(in crate::render) fn show_ids(
    encoder: &mut Encoder,
    size: [u32; 2],
    as_inset: bool,
) -> Result<()> {
    let (shrink, margin) = if as_inset {
        (INSET_SHRINK, size[0].min(size[1]) / 60)
    } else {
        (1, 0)
    };
    let constants = IdViewConstants {
        corner: size.map(|side| side - side / shrink - margin),
        shrink,
    };
    let [x, y] = size.map(|side| (side / shrink).div_ceil(8));
    encoder.pass(c"ID view", |encoder| {
        encoder.dispatch(&ID_VIEW, &constants, [x, y, 1])
    })
}
