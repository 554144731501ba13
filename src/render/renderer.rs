//! The renderer: what it owns, and how each piece of work begins.

use std::mem::ManuallyDrop;
use std::sync::Arc;

use ash::vk;
use gpu_allocator::vulkan::Allocator;

use super::color_key::KeyTargets;
use super::cpu_contest::CpuContest;
use super::flock::FlockPass;
use super::highlight::HighlightPass;
use super::main_pass::Contents;
use super::mirror::Mirror;
use super::records::FrameRecord;
use super::shaders::{Shader, Shaders};
use super::sieve::Sieve;
use super::targets::{self, Targets};
use super::uniforms::{self, Uniforms};
use super::{Look, Result};
use crate::gpu::{
    Buffer, Commands, Device, DeviceOptions, Instance, PipelineLayout, Queue, SetLayout, Timer,
    Validation,
};
use crate::pick::{Config, Picker};
use crate::query::Filter;
use crate::scene::{Bounds, Changes, Scene, View};
use crate::spatial::Spatial;

/// How many picks can be open at once.
pub(crate) const MAX_TICKETS: usize = 4096;

/// What is drawn, and from where.
#[derive(Clone, Copy)]
pub(crate) struct Stage<'a> {
    pub scene: &'a Scene,
    pub spatial: &'a Spatial,
    pub view: &'a View,
    pub look: &'a Look,
}

pub(crate) struct Settings<'a> {
    pub device: Option<&'a str>,
    pub validation: Option<Arc<Validation>>,
    pub atomics64: bool,
    pub frame_culling: bool,
    pub cpu_culling: Option<bool>,
    pub timestamps: bool,
}

pub(crate) struct Renderer {
    pub(super) queue: Queue,
    pub(super) picker: ManuallyDrop<Picker<Allocator>>,
    pub(super) shaders: Shaders,
    pub(super) mirror: Mirror,
    pub(super) flock: Option<FlockPass>,
    pub(super) highlight: HighlightPass,
    /// Whether frames drop triangles before they are drawn.
    pub(super) frame_culling: bool,
    /// `None` if that is never done on the CPU.
    pub(super) cpu_contest: Option<CpuContest>,
    pub(super) sieve: Option<Arc<Sieve>>,
    /// The contest's record of each pixel.
    pub(super) standings: Option<Arc<Buffer>>,
    pub(super) key_targets: Option<Arc<KeyTargets>>,
    /// What the targets hold that is still true.
    pub(super) contents: Contents,
    pub(super) timer: Option<Timer>,
    #[cfg(feature = "viewer")]
    pub(super) window: Option<super::window::WindowOutput>,
    targets: Option<Arc<Targets>>,
    targets_layout: SetLayout,
    uniforms: Uniforms,
    scene_identity: u64,
    pub(super) device: Arc<Device>,
}

impl Renderer {
    pub fn headless(settings: &Settings) -> Result<Self> {
        let instance = Arc::new(Instance::new(&[], settings.validation.clone())?);
        let options = DeviceOptions {
            wanted: settings.device,
            allow_atomics64: settings.atomics64,
            can_present: None,
        };
        Self::new(Device::new(instance, &options)?, settings)
    }

    pub(super) fn new(device: Arc<Device>, settings: &Settings) -> Result<Self> {
        let uniforms = Uniforms::new(&device)?;
        let targets_layout =
            SetLayout::new(&device, &targets::BINDINGS, vk::ShaderStageFlags::COMPUTE)?;
        let timer = (settings.timestamps && device.physical.has_timestamps)
            .then(|| Timer::new(&device))
            .transpose()?;

        let config = Config::new(&device.features)
            .atomics64(device.atomics64)
            .dynamic_rendering(true)
            .reversed_depth(true);
        let config = config
            .descriptor_set(1)
            .buffer_bytes(6 << 20)
            .max_tickets(2 * MAX_TICKETS as u32);
        // SAFETY: the device has the features claimed, and `drop` destroys the picker before it.
        let picker = unsafe {
            Picker::new(
                &device.instance.raw,
                device.physical.raw,
                &device.raw,
                &mut *device.allocator(),
                &config,
            )
        }?;
        let layout = match PipelineLayout::new(
            &device,
            &[uniforms.layout.raw, picker.set_layout(), targets_layout.raw],
        ) {
            Ok(layout) => layout,
            Err(error) => {
                // SAFETY: it has recorded nothing.
                unsafe { picker.destroy(&mut device.allocator()) };
                return Err(error.into());
            }
        };
        Ok(Self {
            queue: Queue::new(&device, &layout),
            picker: ManuallyDrop::new(picker),
            shaders: Shaders::new(layout, device.atomics64),
            mirror: Mirror::default(),
            flock: None,
            highlight: HighlightPass::default(),
            frame_culling: settings.frame_culling,
            cpu_contest: settings
                .cpu_culling
                .unwrap_or(device.is_software())
                .then(CpuContest::default),
            sieve: None,
            standings: None,
            key_targets: None,
            contents: Contents::default(),
            timer,
            #[cfg(feature = "viewer")]
            window: None,
            targets: None,
            targets_layout,
            uniforms,
            scene_identity: 0,
            device,
        })
    }

    pub fn device(&self) -> &Device {
        &self.device
    }

    /// Brings the GPU's copy of the scene up to date, and the flock up to the scene's time. It waits only while a
    /// large scene goes up or the flock catches up on many steps.
    pub fn update(&mut self, scene: &Scene, changes: &Changes) -> Result<()> {
        if std::mem::replace(&mut self.scene_identity, scene.identity.0) != scene.identity.0 {
            self.queue
                .retire((std::mem::take(&mut self.mirror), self.flock.take()));
            return self.update(scene, &Changes::everything());
        }
        if changes.any {
            self.contents = Contents::default();
            self.mirror.update(&mut self.queue, scene, changes)?;
            self.shaders.features = self.mirror.features(scene);
            self.update_flock(scene, changes)?;
        }
        Ok(())
    }

    /// The last submission. What has been asked so far is answered once it has finished.
    pub fn submitted(&self) -> u64 {
        self.queue.submitted()
    }

    /// The last submission that has finished, without waiting.
    pub fn poll(&mut self) -> Result<u64> {
        let finished = self.queue.poll()?;
        // SAFETY: the queue has seen that submission's fence.
        unsafe { self.picker.frame_finished(finished) };
        Ok(finished)
    }

    pub fn wait(&mut self, serial: u64) -> Result<()> {
        self.queue.wait(serial)?;
        // SAFETY: the queue has seen that submission's fence.
        unsafe { self.picker.frame_finished(self.queue.finished()) };
        Ok(())
    }

    /// Keeps something alive for the submissions made so far.
    pub fn retire(&mut self, thing: impl std::any::Any + Send) {
        self.queue.retire(thing);
    }

    #[cfg(feature = "cli")]
    pub fn empty_submit(&mut self) -> Result<()> {
        let commands = self.queue.begin()?;
        let serial = self.queue.submit(commands)?;
        self.wait(serial)
    }

    #[cfg(feature = "cli")]
    pub fn pass_times(&self) -> Vec<(&'static str, f64)> {
        self.timer.as_ref().map(Timer::results).unwrap_or_default()
    }

    /// Holds all that is drawn.
    pub(super) fn bounds(&self, stage: Stage) -> Bounds {
        self.flock
            .iter()
            .fold(stage.spatial.bounds(), |bounds, flock| {
                bounds.union(flock.bounds)
            })
    }

    /// The uniforms of the picture, or with a filter, those of a query.
    pub(super) fn frame_record(
        &mut self,
        stage: Stage,
        filter: Option<&Filter>,
    ) -> Result<FrameRecord> {
        let mut record = uniforms::camera_record(stage.scene, stage.view, self.bounds(stage));
        self.mirror.write_addresses(&mut record);
        self.flock
            .iter()
            .for_each(|flock| flock.write_addresses(&mut record));
        record.selection = self.highlight.selection_address();
        record.up = stage.look.up.normalize_or(glam::DVec3::Y).as_vec3();
        record.anisotropy = if self.device.is_software() { 1 } else { 8 };
        let Some(filter) = filter else {
            return Ok(record);
        };

        record.flags |= uniforms::QUERY | if filter.hover { uniforms::HOVER } else { 0 };
        record.layers = filter.layers;
        let mut excluded: Vec<u32> = filter
            .exclude
            .iter()
            .filter_map(|&id| stage.scene.objects.slot(id))
            .collect();
        if !excluded.is_empty() {
            excluded.sort_unstable();
            (record.excluded, record.excluded_count) =
                (self.transient(&excluded)?, excluded.len() as u32);
        }
        Ok(record)
    }

    /// Puts values where the commands that are being recorded can read them, and returns the address.
    pub(super) fn transient(&mut self, values: &[u32]) -> Result<u64> {
        let buffer = Buffer::with(&self.device, "a query", values)?;
        let address = buffer.address;
        self.queue.retire(buffer);
        Ok(address)
    }

    pub(super) fn bind_frame(&mut self, commands: &Commands, record: &FrameRecord) -> Result<()> {
        Ok(self.uniforms.bind(&mut self.queue, commands, record)?)
    }

    /// Begins commands that use the frame's images. `with_debug` says whether the debug attachment must exist or
    /// must not; `None` leaves it as it is.
    pub(super) fn begin_with_targets(
        &mut self,
        size: [u32; 2],
        with_debug: Option<bool>,
    ) -> Result<(Commands, Arc<Targets>)> {
        let commands = self.queue.begin()?;
        commands.barrier();
        let fits = |targets: &Targets| {
            targets.picture.size == size
                && with_debug.is_none_or(|wanted| wanted == targets.debug.is_some())
        };
        let targets = self.queue.renew(&mut self.targets, fits, || {
            self.contents = Contents::default();
            self.highlight.forget_silhouettes();
            Targets::new(
                &commands,
                &self.targets_layout,
                size,
                with_debug == Some(true),
            )
        })?;
        commands.bind_set(2, &targets.set, &[]);
        Ok((commands, targets))
    }

    /// Runs a compute shader to its end, and charges its time to a pass.
    pub(super) fn step<T: bytemuck::Pod>(
        &mut self,
        commands: &Commands,
        shader: Shader,
        constants: &T,
        groups: [u32; 2],
        pass: &'static str,
    ) -> Result<()> {
        commands.compute(&*self.shaders.get(shader)?, constants, groups);
        commands.barrier();
        self.mark(commands, pass);
        Ok(())
    }

    /// Charges the GPU time since the last mark to a pass, while a frame is being timed.
    pub(super) fn mark(&self, commands: &Commands, pass: &'static str) {
        self.timer
            .iter()
            .for_each(|timer| timer.mark(commands, pass));
    }
}

impl Drop for Renderer {
    fn drop(&mut self) {
        self.device.wait_idle();
        // SAFETY: the GPU is idle, the allocator is the picker's own, and the picker is not used again.
        unsafe { ManuallyDrop::take(&mut self.picker).destroy(&mut self.device.allocator()) };
    }
}
