//! The colour-key method: small windows of an ID image with a scale of its own, copied back with their depths.

use super::{Readback, SurfaceKey};

/// Windows that are being copied back, one after another.
pub(crate) struct KeyWindows {
    pub(in crate::render) keys: Readback<SurfaceKey>,
    pub(in crate::render) is_orthographic: bool,
}

impl KeyWindows {
    /// The ID, and the depth along the view axis, of a pixel counted through all the windows.
    pub fn pixel(&self, index: usize) -> (u32, f64) {
        let SurfaceKey { id, depth, .. } = self.keys.values()[index];
        // As `distance_of` in `visibility/rule.glsl`.
        let distance = match self.is_orthographic {
            true => f64::from(f32::from_bits(0x7f00_0000 - depth)),
            false => f64::from(f32::from_bits(depth)).recip(),
        };
        (id, distance)
    }
}
