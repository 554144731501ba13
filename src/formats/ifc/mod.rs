//! IFC 2x3 and 4, through `ifc-lite`. That runs [isolated](super::isolated), and hands over an [assembly](super::assembly).

mod products;
mod shapes;
mod writer;

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use glam::DVec3;
use ifc_lite_processing::data_model::extract_data_model;
use ifc_lite_processing::{
    Batching, MeshData, OnBatch, ProcessingRequest, ProcessingResult, process,
};

use self::products::Products;
use self::shapes::Shapes;
use self::writer::Writer;
use super::assembly;
use super::error::{Result, invalid};
use super::isolated::{Input, Output, Task};
use super::job::Job;
use super::source::{Source, Span};
use crate::scene::Scene;

pub(super) static TASK: Task = Task {
    name: "ifc",
    run: convert,
};

/// Openings are already cut out of their hosts, and spaces would fill the rooms.
const NOT_DRAWN: [&str; 3] = ["IfcOpeningElement", "IfcOpeningStandardCase", "IfcSpace"];
/// The reader's classes for the shapes of types, which their products repeat.
const TYPE_SHAPES: [u8; 2] = [1, 2];

pub(super) fn load(scene: &mut Scene, job: &Job, file: Span) -> Result<()> {
    job.set_axes(Some(1.0), Some(DVec3::Z));
    job.decoder.with_text(file, |text| {
        assembly::check_ending(text)?;
        // Names should be escaped, but some exporters write their system's code page.
        let bytes = text.read()?;
        let input = match str::from_utf8(&bytes) {
            Ok(_) => Input::new(job, text),
            Err(_) => Input::new(
                job,
                Source::Memory(job.name(&bytes).as_bytes().into()).span(),
            ),
        }?;
        drop(bytes);
        assembly::load(scene, job, Output::of_task(job, &TASK, input)?)
    })
}

fn convert(path: &Path, out: &mut (dyn Write + Send)) -> Result<()> {
    /// Shapes that are cut from each other are read by recursion.
    const STACK_BYTES: usize = 64 << 20;
    /// Their stacks count against a limit on memory.
    const MOST_THREADS: usize = 8;
    let text = std::fs::read(path)?;
    let threads = std::thread::available_parallelism()
        .map_or(1, usize::from)
        .min(MOST_THREADS);
    let pool = rayon::ThreadPoolBuilder::new()
        .num_threads(threads)
        .stack_size(STACK_BYTES)
        .build();
    let pool = pool.map_err(|error| invalid!("its reader cannot start its threads: {error}"))?;
    Ok(pool.install(|| write_assembly(&text, Writer::new(out)?))?)
}

fn write_assembly(text: &[u8], mut writer: Writer) -> io::Result<()> {
    let result = mesh(text, &mut writer)?;
    let mut meshes_by_product = BTreeMap::<_, Vec<_>>::new();
    for mesh in result.meshes.iter().filter(|mesh| is_drawn(mesh)) {
        meshes_by_product
            .entry(mesh.express_id)
            .or_default()
            .push(mesh);
    }
    let model = extract_data_model(text);
    let mut products = Products::new(&model);
    let mut shapes = Shapes::new(result.frame);
    let count = meshes_by_product.len();
    for (done, (&id, meshes)) in meshes_by_product.iter().enumerate() {
        products.place(id, shapes.write(meshes, &mut writer)?);
        writer.progress(0.8 + 0.15 * done as f32 / count as f32)?;
    }
    for &id in meshes_by_product.keys() {
        products.write(id, &mut writer)?;
    }
    let stats = &result.stats;
    if stats.products_with_failures > 0 {
        writer.warning(&format!(
            "products in which an opening or another cut may have failed: {}",
            stats.products_with_failures
        ))?;
    }
    if stats.refused_input_elements + stats.refused_prepass_records > 0 {
        writer.warning(&format!(
            "records that were left out as damaged or too large: {}",
            stats.refused_input_elements + stats.refused_prepass_records
        ))?;
    }
    if count == 0 {
        writer.warning("no product has a shape")?;
    }
    writer.end()
}

fn mesh(text: &[u8], writer: &mut Writer) -> io::Result<ProcessingResult> {
    const PRODUCTS_AT_ONCE: usize = 256;
    // Otherwise vertices are single precision numbers up to 10 km, where a step is a millimetre.
    ifc_lite_geometry::local_frame_set_enabled_override(Some(true));
    let is_abandoned = Arc::new(AtomicBool::new(false));
    let request = ProcessingRequest::full_pass()
        .batching(Batching::new(PRODUCTS_AT_ONCE, PRODUCTS_AT_ONCE))
        .cancel(is_abandoned.clone());
    let report = |_: &[MeshData], done: usize, total: usize| {
        let is_heard = writer
            .progress(0.8 * done as f32 / total.max(1) as f32)
            .is_ok();
        is_abandoned.fetch_or(!is_heard, Relaxed);
    };
    let result = process(text, &request, &mut OnBatch::new(report));
    if is_abandoned.load(Relaxed) {
        return Err(io::ErrorKind::BrokenPipe.into());
    }
    Ok(result)
}

fn is_drawn(mesh: &MeshData) -> bool {
    let is_void = NOT_DRAWN
        .iter()
        .any(|class| class.eq_ignore_ascii_case(&mesh.ifc_type));
    !is_void && !TYPE_SHAPES.contains(&mesh.geometry_class) && !mesh.indices.is_empty()
}
