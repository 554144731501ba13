//! The renderer's front door: it owns the context, the scene, the views and the passes, and starts each piece of work.

use std::collections::HashMap;
use std::slice;
use std::sync::Arc;

use super::batch::{BatchPass, BatchRequest, Planes};

use super::context::Context;
use super::crowd::{self, FlockSimulation};
use super::encoder::Encoder;
use super::frame::{Frame, Refinement};
use super::gpu_scene::{GpuScene, LookAssets};
use super::passes::HighlightPass;
use super::queries::{self, Detail, PickPass};
use super::view::{FrameCache, RenderView};
use super::visibility::{History, Visibility};
use super::{Extent, FrameInputs, Highlights, KeyWindows, Options, Readback, Result};
use crate::gpu::{Device, DeviceOptions, GpuError, Instance, Validation};
use crate::pick::{Request, Status, Ticket};
use crate::query::{Filter, PixelSet, Query, Rect};
use crate::scene::{Changes, ClusteredMesh, Scene, Stamp, View};

pub(crate) struct Renderer {
    /// First, so that it waits for the GPU before the rest goes.
    context: Context,
    scene: GpuScene,
    scene_identity: u64,
    flock: Option<FlockSimulation>,
    main_view: RenderView,
    /// For drafts, further samples and queries in other views, which leave the main view as it is.
    side_view: RenderView,
    visibility: Visibility,
    highlights: HighlightPass,
    picks: PickPass,
    batches: BatchPass,
    #[cfg(feature = "viewer")]
    window: Option<super::window::WindowOutput>,
    /// The fields above are the current viewport's.
    other_viewports: HashMap<Stamp, Viewport>,
}

/// What a viewport keeps while another is the current one.
#[derive(Default)]
struct Viewport {
    view: RenderView,
    history: History,
    #[cfg(feature = "viewer")]
    window: Option<super::window::WindowOutput>,
}

impl Renderer {
    pub fn headless(options: &Options, validation: Option<Arc<Validation>>) -> Result<Self> {
        let instance = Arc::new(Instance::new(&[], validation)?);
        let wanted = DeviceOptions {
            wanted: options.device.as_deref(),
            allow_atomics64: options.atomics64,
            allow_texture_table: options.samplers,
            can_present: None,
        };
        Self::new(Device::new(instance, &wanted)?, options)
    }

    #[cfg(feature = "viewer")]
    pub fn for_window(
        options: &Options,
        validation: Option<Arc<Validation>>,
        window: &Arc<dyn crate::gpu::Window>,
    ) -> Result<Self> {
        let (device, output) = super::window::WindowOutput::open(options, validation, window)?;
        Ok(Self {
            window: Some(output),
            ..Self::new(device, options)?
        })
    }

    /// Gets ready to draw the current viewport into its window. The device must have been opened for a window.
    #[cfg(feature = "viewer")]
    pub fn ensure_window(&mut self, window: &Arc<dyn crate::gpu::Window>) -> Result<()> {
        if self.window.is_none() {
            self.window = Some(super::window::WindowOutput::on_device(
                &self.context.device,
                window,
            )?);
        }
        Ok(())
    }

    #[cfg(feature = "viewer")]
    pub fn forget_window(&mut self) {
        self.window = None;
    }

    fn new(device: Arc<Device>, options: &Options) -> Result<Self> {
        let context = Context::new(device.clone(), options)?;
        Ok(Self {
            visibility: Visibility::new(&device, options),
            scene: GpuScene::new(&device, context.texture_table.clone(), options.memory_limit),
            context,
            scene_identity: 0,
            flock: None,
            main_view: RenderView::default(),
            side_view: RenderView::default(),
            highlights: HighlightPass::default(),
            picks: PickPass::default(),
            batches: BatchPass::default(),
            #[cfg(feature = "viewer")]
            window: None,
            other_viewports: HashMap::new(),
        })
    }

    /// Puts the current viewport's images away under one key, and takes out those under another, if it has any yet.
    pub fn switch_viewport(&mut self, from: Stamp, to: Stamp) {
        let mut viewport = self.other_viewports.remove(&to).unwrap_or_default();
        std::mem::swap(&mut viewport.view, &mut self.main_view);
        std::mem::swap(&mut viewport.history, &mut self.visibility.history);
        #[cfg(feature = "viewer")]
        std::mem::swap(&mut viewport.window, &mut self.window);
        self.other_viewports.insert(from, viewport);
    }

    pub fn remove_viewport(&mut self, key: Stamp) {
        self.other_viewports.remove(&key);
    }

    pub fn device(&self) -> &Device {
        &self.context.device
    }

    /// Brings the GPU's copy of the scene up to date, and the flock up to the scene's time. It waits only while a
    /// large scene goes up or the flock catches up on many steps. Returns what [`GpuScene::update`] does.
    pub fn update(
        &mut self,
        scene: &Scene,
        changes: &Changes,
        is_last_try: bool,
    ) -> Result<Option<GpuError>> {
        if self.scene_identity != scene.identity.0 {
            self.scene_identity = scene.identity.0;
            self.scene.forget_objects();
            self.flock = None;
            return self.update(scene, &Changes::everything(), is_last_try);
        }
        if !changes.any {
            return Ok(None);
        }
        self.forget_all_frames();
        let refusal = self
            .scene
            .update(&mut self.context.queue, scene, changes, is_last_try)?;
        self.update_flock(scene, changes)?;
        Ok(refusal)
    }

    /// Brings the environments and the colouring up to date.
    pub fn update_looks(&mut self, assets: &LookAssets) -> Result<()> {
        if self.scene.looks.update(&mut self.context.queue, assets)? {
            self.forget_all_frames();
        }
        Ok(())
    }

    fn forget_all_frames(&mut self) {
        let others = self
            .other_viewports
            .values_mut()
            .map(|other| &mut other.view);
        for view in others.chain([&mut self.main_view, &mut self.side_view]) {
            view.cache = FrameCache::default();
        }
    }

    /// How many samples beside each pixel's centre the main view has of this picture.
    #[cfg(feature = "viewer")]
    pub fn further_samples(&self, view: &View, look: &super::Look) -> u32 {
        self.main_view.cache.further_samples(view, look)
    }

    /// The indices of the meshes for which the device had no room.
    pub fn refused_meshes(&self) -> impl Iterator<Item = usize> {
        self.scene.refused_meshes()
    }

    /// The mesh that had this index when a submission was made.
    pub fn mesh_as_submitted(&self, index: u32, submission: u64) -> &ClusteredMesh {
        self.scene.mesh_as_submitted(index as usize, submission)
    }

    /// Lets go of replaced meshes, given the oldest submission whose hits are still to be read.
    pub fn forget_meshes_before(&mut self, submission: u64) {
        self.scene.forget_meshes_before(submission);
    }

    fn update_flock(&mut self, scene: &Scene, changes: &Changes) -> Result<()> {
        let Some(flock) = &scene.flock else {
            return Ok(());
        };
        let transforms = self
            .scene
            .gpu_transforms
            .get_or_insert_with(|| crowd::transforms_for(flock));
        transforms.measure(scene, changes);
        let simulation = match self.flock.take() {
            Some(simulation) => simulation,
            None => FlockSimulation::new(&self.context, flock)?,
        };
        self.flock.insert(simulation).advance(
            &mut self.context,
            flock,
            transforms,
            scene.time().unwrap_or(0.0),
        )
    }

    /// The last submission. What has been asked so far is answered once it has finished.
    pub fn submitted(&self) -> u64 {
        self.context.queue.submitted()
    }

    /// The last submission that has finished, without waiting.
    pub fn poll(&mut self) -> Result<u64> {
        self.context.poll()
    }

    pub fn wait(&mut self, serial: u64) -> Result<()> {
        self.context.queue.spin(serial)?;
        self.context.wait(serial)
    }

    /// Begins commands that draw or read the main view.
    fn begin<'a>(
        &'a mut self,
        inputs: FrameInputs<'a>,
    ) -> Result<(Encoder<'a>, Frame<'a>, &'a mut HighlightPass)> {
        let frame = Frame {
            inputs,
            scene: &self.scene,
            view: &mut self.main_view,
            spare: &mut self.side_view,
            visibility: &mut self.visibility,
        };
        Ok((
            Encoder::begin(&mut self.context)?,
            frame,
            &mut self.highlights,
        ))
    }

    /// Submits a frame that is drawn from scratch, whatever the images hold.
    pub fn draw(&mut self, inputs: FrameInputs, highlights: &Highlights) -> Result<u64> {
        self.forget_frame();
        let (mut encoder, mut frame, pass) = self.begin(inputs)?;
        frame.record(&mut encoder, pass, highlights, Refinement::Whole)?;
        encoder.submit()
    }

    #[cfg(feature = "viewer")]
    pub fn has_finished_a_frame(&self) -> bool {
        self.window
            .as_ref()
            .is_some_and(|window| window.has_finished_a_frame(&self.context))
    }

    /// Draws the view into the window, and says whether the window took it.
    #[cfg(feature = "viewer")]
    pub fn present(
        &mut self,
        inputs: FrameInputs,
        highlights: &Highlights,
        presentation: super::Presentation,
    ) -> Result<bool> {
        let window = self
            .window
            .as_mut()
            .expect("the engine checks for a window");
        let (main, side) = (&mut self.main_view, &mut self.side_view);
        let (drawn, view, spare, refinement) = match presentation.effort {
            super::Effort::Draft(scale) => {
                (inputs.view.scaled(scale), side, main, Refinement::None)
            }
            super::Effort::Plain => (*inputs.view, main, side, Refinement::None),
            super::Effort::Refine => (*inputs.view, main, side, Refinement::Step),
        };
        let mut frame = Frame {
            inputs: FrameInputs {
                view: &drawn,
                ..inputs
            },
            scene: &self.scene,
            view,
            spare,
            visibility: &mut self.visibility,
        };
        window.present(
            &mut self.context,
            presentation,
            inputs.view.size(),
            |encoder| frame.record(encoder, &mut self.highlights, highlights, refinement),
        )
    }

    /// Submits a frame, and a read of its picture.
    pub fn read_picture(
        &mut self,
        inputs: FrameInputs,
        highlights: &Highlights,
    ) -> Result<Readback<[u8; 4]>> {
        let (mut encoder, mut frame, pass) = self.begin(inputs)?;
        let targets = frame.record(&mut encoder, pass, highlights, Refinement::Whole)?;
        queries::read_image(encoder, &targets.picture, inputs.view.rect())
    }

    /// Submits the pick pass with its debug attachment, and a read of that.
    pub fn read_debug_ids(&mut self, inputs: FrameInputs) -> Result<Readback<u32>> {
        let (mut encoder, mut frame, _) = self.begin(inputs)?;
        let targets = frame.bind_targets(&mut encoder, false, Some(true))?;
        frame.ensure_debug_ids(&mut encoder, &targets)?;
        let (ids, _) = targets.debug.as_ref().expect("it was asked for");
        queries::read_image(encoder, ids, inputs.view.rect())
    }

    /// Submits picks, each of one pixel, and returns the ticket and the submission of each.
    pub fn pick(
        &mut self,
        inputs: FrameInputs,
        filter: &Filter,
        culled: bool,
        requests: &[Request],
    ) -> Result<Vec<(Ticket, u64)>> {
        self.picks.submit(
            &mut self.context,
            &self.scene,
            inputs,
            filter,
            culled,
            requests,
        )
    }

    /// Ends a ticket whose submission has finished.
    pub fn pick_result(&mut self, ticket: Ticket) -> Status {
        self.context.picker.poll(ticket)
    }

    /// Whether drawing the whole image would answer this many picks sooner than the pick pass.
    pub fn prefers_frame(&self, view: &View, picks: usize) -> bool {
        queries::picks_per_frame(
            self.device(),
            view.rect(),
            self.scene.cluster_instance_count(),
        ) < picks as u64
    }

    /// Submits a read of what a default pick sees at every pixel.
    pub fn read_all<T: Detail>(&mut self, inputs: FrameInputs) -> Result<Readback<T>> {
        let image = inputs.view.rect();
        let (mut encoder, mut frame, _) = self.begin(inputs)?;
        frame.show(&mut encoder, &Filter::default(), image, Extent::Image)?;
        queries::read_pixels(encoder, &[image])
    }

    /// Submits a read of what some areas of the image show, each row by row.
    pub fn read_areas<T: Detail>(
        &mut self,
        inputs: FrameInputs,
        filter: &Filter,
        areas: &[Rect],
        extent: Extent,
    ) -> Result<Readback<T>> {
        let (mut encoder, mut frame, _) = self.begin(inputs)?;
        frame.show(&mut encoder, filter, union(areas), extent)?;
        queries::read_pixels(encoder, areas)
    }

    /// Submits the drawing and copying of windows that lie inside the image of a view of its own.
    pub fn read_keys(
        &mut self,
        inputs: FrameInputs,
        filter: &Filter,
        windows: &[Rect],
    ) -> Result<KeyWindows> {
        let mut frame = Frame {
            inputs,
            scene: &self.scene,
            view: &mut self.side_view,
            spare: &mut self.main_view,
            visibility: &mut self.visibility,
        };
        let mut encoder = Encoder::begin(&mut self.context)?;
        frame.show(&mut encoder, filter, union(windows), Extent::Area)?;
        let keys = queries::read_pixels(encoder, windows)?;
        Ok(KeyWindows {
            keys,
            is_orthographic: inputs.view.is_orthographic(),
        })
    }

    /// How many views of this size [`submit_batch`](Self::submit_batch) can take at once.
    pub fn views_at_once(&self, size: [u32; 2]) -> usize {
        match self.visibility.is_native() {
            true => 1,
            false => BatchPass::views_at_once(self.device(), size),
        }
    }

    /// Submits the drawing and the reading of several views, which share every dispatch.
    pub fn submit_batch(&mut self, inputs: FrameInputs, request: BatchRequest) -> Result<Planes> {
        let encoder = Encoder::begin(&mut self.context)?;
        self.batches
            .submit(encoder, &mut self.visibility, &self.scene, inputs, request)
    }

    /// Takes back planes that have been read, for a later batch.
    pub fn recycle(&mut self, planes: Planes) {
        self.batches.recycle(planes);
    }

    /// Submits a region query.
    pub fn find_in_region(
        &mut self,
        inputs: FrameInputs,
        query: &Query,
        pixels: &PixelSet,
        extent: Extent,
    ) -> Result<Readback<u32>> {
        let (mut encoder, mut frame, _) = self.begin(inputs)?;
        if query.through {
            let uniforms = frame.scene.uniforms(
                encoder.device(),
                inputs,
                slice::from_ref(inputs.view),
                Some(&query.filter),
            )?;
            encoder.bind_uniforms(uniforms)?;
        } else {
            frame.show(&mut encoder, &query.filter, pixels.bounds, extent)?;
        }
        queries::find_in_region(
            encoder,
            frame.scene,
            inputs.scene.objects.entries.len(),
            query,
            pixels,
        )
    }

    /// Makes the next query draw the main view afresh.
    pub fn forget_frame(&mut self) {
        self.main_view.cache = FrameCache::default();
    }

    #[cfg(feature = "cli")]
    pub fn empty_submit(&mut self) -> Result<()> {
        let serial = Encoder::begin(&mut self.context)?.submit()?;
        self.wait(serial)
    }

    pub fn pass_times(&self) -> Vec<(&'static str, f64)> {
        self.context
            .timer
            .as_ref()
            .map(crate::gpu::Timer::results)
            .unwrap_or_default()
    }

    #[cfg(feature = "cli")]
    pub fn counters(&mut self) -> Result<super::Counters> {
        self.visibility.counters.read(&mut self.context)
    }
}

/// Around all the areas, or one pixel if there are none.
fn union(areas: &[Rect]) -> Rect {
    areas
        .iter()
        .copied()
        .reduce(Rect::union)
        .unwrap_or(Rect::new((0, 0), (0, 0)))
}
