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
    /// Whether frames cull the clusters that no pixel shows. Each pixel shows the same triangle without.
    pub frame_culling: bool,
    /// Whether the CPU culls and rasterises a frame's opaque triangles, rather than compute shaders.
    /// By default it does on a software device. The answers are the same either way.
    pub cpu_culling: Option<bool>,
    /// Whether large triangles go through the hardware rasteriser, rather than compute shaders. By default they do,
    /// except on datacentre cards, where that is slow. The answers are the same either way.
    pub hardware_raster: Option<bool>,
    /// Whether shading uses the hardware's samplers and compressed textures, where the device has descriptor indexing.
    /// The answers are the same without, and the picture nearly.
    pub samplers: bool,
    /// The most bytes of GPU memory that meshes and textures may take. By default, the device's less some room for the
    /// images. What does not fit is [refused](crate::Engine::refused_meshes).
    pub memory_limit: Option<u64>,
    /// Whether to time each pass of a frame on the GPU, for [`Engine::pass_times`](crate::Engine::pass_times).
    pub timestamps: bool,
    /// Whether shaders count what they cull and draw, for `vkpick verify`.
    pub(crate) counters: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            device: None,
            validate: false,
            atomics64: true,
            frame_culling: true,
            cpu_culling: None,
            hardware_raster: None,
            samplers: true,
            memory_limit: None,
            timestamps: false,
            counters: false,
        }
    }
}
