//! How an engine uses Vulkan.

/// How an [`Engine`](crate::Engine) uses Vulkan.
///
/// ```
/// let mut options = vkpick::Options::default();
/// options.validate = true;
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// A device's number, or part of its name. By default, the fastest kind that fits.
    pub device: Option<String>,
    /// Runs under the validation layer with synchronisation checks, and makes calls fail on any error.
    pub validate: bool,
    /// Whether to use 64-bit atomics where the device has them. The answers are the same without.
    pub atomics64: bool,
    /// Whether frames drop the triangles that no pixel shows before drawing. Each pixel shows the same
    /// triangle without.
    pub frame_culling: bool,
    /// Whether a dense scene's frames are culled on the CPU rather than in compute, where the scene allows it.
    /// By default they are on a software device.
    pub cpu_culling: Option<bool>,
    /// Whether to time each pass of a frame on the GPU, for `vkpick bench`.
    pub(crate) timestamps: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            device: None,
            validate: false,
            atomics64: true,
            frame_culling: true,
            cpu_culling: None,
            timestamps: false,
        }
    }
}
