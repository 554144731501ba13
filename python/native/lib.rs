//! The native half of the Python package. It takes arrays whose shapes and types the Python half has settled.

mod camera;
mod contents;
mod drawer;
mod error;
mod hits;
mod light;
mod masks;
mod mesh;
mod renderer;
mod scene;
mod threads;

use std::ffi::OsString;

use pyo3::prelude::*;

use self::error::Result;
use self::scene::Scene;

/// Each device's number, name and kind, and what it lacks.
type Device = (usize, String, &'static str, Vec<String>);

#[pyfunction]
fn devices(py: Python) -> Result<Vec<Device>> {
    threads::claim_vulkan()?;
    let all = py.detach(vkpick::devices).map_err(vkpick::Error::from)?;
    Ok(all
        .into_iter()
        .map(|one| (one.index, one.name, one.kind, one.lacks))
        .collect())
}

/// Runs the `vkpick` command, and returns its exit status.
#[pyfunction]
fn command(
    py: Python,
    own_command: Vec<OsString>,
    arguments: Vec<OsString>,
    scene: Option<&Scene>,
) -> Result<u8> {
    let scene = scene.map(|scene| scene.snapshot(py)).transpose()?;
    Ok(py.detach(|| vkpick::cli::main_with(own_command, arguments, scene)))
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<Scene>()?;
    module.add_class::<light::Environment>()?;
    module.add_class::<renderer::Renderer>()?;
    module.add_function(wrap_pyfunction!(camera::check_view, module)?)?;
    module.add_function(wrap_pyfunction!(camera::from_opencv, module)?)?;
    module.add_function(wrap_pyfunction!(camera::to_opencv, module)?)?;
    module.add_function(wrap_pyfunction!(devices, module)?)?;
    module.add_function(wrap_pyfunction!(command, module)?)
}
