//! What needs no picker: culling, the cursor's pixel, and the shader includes.

use std::ffi::{CString, c_char};
use std::sync::LazyLock;

use ash::vk;
use vkpick::Pixel;
use vkpick::pick::{Frustum, GLSL, HLSL};

use crate::arguments::{rect, required};
use crate::error::VkpickResult::VkpickSuccess;
use crate::error::{VkpickResult, guard};

/// Four planes around the rays of some pixels. A scissor saves no vertex work, so cull with it before drawing.
#[repr(C)]
pub struct VkpickFrustum {
    /// Each is x, y, z and d, with a unit normal that points inward.
    pub planes: [[f32; 4]; 4],
}

/// Finds the frustum of `area`. `clip_from_world` is 16 floats, column by column, as in GLSL and glm.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vkpick_frustum(
    area: vk::Rect2D,
    viewport: Option<&vk::Viewport>,
    clip_from_world: *const f32,
    frustum: Option<&mut VkpickFrustum>,
) -> VkpickResult {
    guard(|| {
        // SAFETY: as the comment asks of the caller.
        let matrix = unsafe { clip_from_world.cast::<[[f32; 4]; 4]>().as_ref() };
        let found = Frustum::new(
            rect(area)?,
            required(viewport, "viewport")?,
            required(matrix, "clip_from_world")?,
        );
        required(frustum, "frustum")?.planes = found.planes();
        Ok(VkpickSuccess)
    })
}

/// False only if the sphere is certainly outside, and so true for a null pointer. `centre` is 3 floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vkpick_touches_sphere(
    frustum: Option<&VkpickFrustum>,
    centre: *const f32,
    radius: f32,
) -> bool {
    // SAFETY: as the comment asks of the caller.
    let centre = unsafe { centre.cast::<[f32; 3]>().as_ref() };
    frustum.zip(centre).is_none_or(|(frustum, &centre)| {
        Frustum::from_planes(frustum.planes).touches_sphere(centre, radius)
    })
}

/// The same for an axis-aligned box. Each corner is 3 floats.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn vkpick_touches_box(
    frustum: Option<&VkpickFrustum>,
    lowest: *const f32,
    highest: *const f32,
) -> bool {
    // SAFETY: as the comment asks of the caller.
    let [min, max] = [lowest, highest].map(|corner| unsafe { corner.cast::<[f32; 3]>().as_ref() });
    frustum
        .zip(min.zip(max))
        .is_none_or(|(frustum, (&min, &max))| {
            Frustum::from_planes(frustum.planes).touches_box(min, max)
        })
}

/// The pixel under a cursor that the window system reports in logical units.
#[unsafe(no_mangle)]
pub extern "C" fn vkpick_pixel_from_logical(x: f64, y: f64, scale_factor: f64) -> vk::Offset2D {
    let Pixel { x, y } = Pixel::from_logical(x, y, scale_factor);
    vk::Offset2D { x, y }
}

/// The text of vkpick.glsl, for a shader compiler's include callback. It lasts as long as the library is loaded.
#[unsafe(no_mangle)]
pub extern "C" fn vkpick_glsl() -> *const c_char {
    static TEXT: LazyLock<CString> = LazyLock::new(|| CString::new(GLSL).unwrap_or_default());
    TEXT.as_ptr()
}

/// The same for vkpick.hlsl, which serves HLSL and Slang.
#[unsafe(no_mangle)]
pub extern "C" fn vkpick_hlsl() -> *const c_char {
    static TEXT: LazyLock<CString> = LazyLock::new(|| CString::new(HLSL).unwrap_or_default());
    TEXT.as_ptr()
}
