//! The engine's state, and how it reaches the GPU.

use std::sync::Arc;

use super::Error;
use super::selection::Selection;
use super::tickets::Requests;
use super::viewports::{OtherViewports, Viewport};
use crate::gpu::Validation;
use crate::query::{Filter, Method, Query};
use crate::render::{self, FrameInputs, Look, LookAssets, Options, Renderer};
use crate::scene::{Camera, Changes, MeshId, Scene, View};
use crate::spatial::Spatial;

const DEFAULT_SIZE: [u32; 2] = [1280, 720];

/// Draws a scene and picks in it. It opens Vulkan only when that is first needed, so the CPU methods need no driver.
///
/// ```
/// use vkpick::glam::Vec3;
/// use vkpick::scene::{Camera, Object, Primitive, Scene};
/// use vkpick::{Engine, Query};
///
/// let mut scene = Scene::new();
/// let mesh = scene.add_mesh(Primitive::triangles(vec![Vec3::NEG_X, Vec3::X, Vec3::Y], vec![0, 1, 2]))?;
/// let sail = scene.add_named("sail", Object::new(mesh))?;
///
/// let mut engine = Engine::new(scene);
/// engine.set_size([200, 200])?;
/// engine.set_camera(Camera::look_at([0.0, 0.3, 4.0], [0.0, 0.3, 0.0]))?;
/// let answer = engine.pick(&Query::pixel((100, 100)))?;
/// assert_eq!(answer.hit().map(|hit| hit.id), Some(sail));
/// assert_eq!(engine.ids()?[100 * 200 + 100], sail.get());
/// # Ok::<(), vkpick::Error>(())
/// ```
pub struct Engine {
    pub(super) renderer: Option<Renderer>,
    pub(super) requests: Requests,
    pub(super) selection: Selection,
    pub(super) scene: Scene,
    pub(super) spatial: Spatial,
    pub(super) look_assets: LookAssets,
    pub(super) viewport: Viewport,
    pub(super) other_viewports: OtherViewports,
    #[cfg(feature = "viewer")]
    pub(super) devices_lost: u32,
    /// Whether the last update of the GPU's scene ran out of memory.
    upload_has_failed: bool,
    options: Options,
    /// The scene that `spatial` and the selection belong to.
    identity: u64,
    /// What the renderer has not been told yet.
    unsent: Changes,
    validation: Option<Arc<Validation>>,
}

impl std::fmt::Debug for Engine {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Engine")
            .field("scene", &self.scene)
            .field("view", &self.viewport.view)
            .finish_non_exhaustive()
    }
}

/// What work on the GPU has at hand.
pub(super) struct Gpu<'a> {
    pub renderer: &'a mut Renderer,
    pub inputs: FrameInputs<'a>,
    pub requests: &'a mut Requests,
    pub selection: &'a mut Selection,
}

impl Engine {
    /// An engine with a 1280x720 image and the scene's [default camera](Scene::default_camera).
    pub fn new(scene: Scene) -> Self {
        Self::with_options(scene, Options::default())
    }

    /// As [`new`](Self::new), with a choice of device and checks.
    pub fn with_options(scene: Scene, options: Options) -> Self {
        let view = View::new(scene.default_camera(DEFAULT_SIZE), DEFAULT_SIZE).ok();
        Self::with_view(scene, options, view)
    }

    /// Spares the default camera's pass over the scene. Without a view, the camera takes no account of the scene.
    pub(crate) fn with_view(mut scene: Scene, options: Options, view: Option<View>) -> Self {
        let view = view.or_else(|| View::new(Camera::default(), DEFAULT_SIZE).ok());
        scene.changes = Changes::everything();
        Self {
            renderer: None,
            requests: Requests::default(),
            selection: Selection::default(),
            identity: scene.identity.0,
            scene,
            spatial: Spatial::default(),
            look_assets: LookAssets::default(),
            viewport: Viewport::new(view.expect("the default camera is valid"), Look::default()),
            other_viewports: OtherViewports::new(),
            #[cfg(feature = "viewer")]
            devices_lost: 0,
            upload_has_failed: false,
            validation: options.validate.then(Arc::default),
            options,
            unsent: Changes::default(),
        }
    }

    /// The scene.
    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    /// The scene, to change its objects, time or cuts. Queries that are under way are not disturbed.
    pub fn scene_mut(&mut self) -> &mut Scene {
        &mut self.scene
    }

    /// Shows another scene from the same view, with nothing selected, and returns the old one.
    /// Queries that are under way are first answered in the old one.
    pub fn set_scene(&mut self, scene: Scene) -> Scene {
        self.settle();
        let old = std::mem::replace(&mut self.scene, scene);
        self.notice_new_scene();
        old
    }

    /// The camera and the image's size.
    pub fn view(&self) -> &View {
        &self.viewport.view
    }

    /// Sets the camera and the image's size.
    pub fn set_view(&mut self, view: View) {
        self.viewport.view = view;
    }

    /// Moves the camera. It costs nothing for each object.
    pub fn set_camera(&mut self, camera: Camera) -> Result<(), Error> {
        self.viewport.view = View::new(camera, self.viewport.view.size())?;
        Ok(())
    }

    /// Sets the image's width and height, keeping the camera.
    pub fn set_size(&mut self, size: [u32; 2]) -> Result<(), Error> {
        self.viewport.view = View::new(*self.viewport.view.camera(), size)?;
        Ok(())
    }

    /// How the picture looks.
    pub fn look(&self) -> &Look {
        &self.viewport.look
    }

    /// How the picture looks, to change it.
    pub fn look_mut(&mut self) -> &mut Look {
        &mut self.viewport.look
    }

    /// Does now what the first query by `method` would otherwise wait for: opening the device, building trees,
    /// uploading the scene, compiling shaders and stepping a flock.
    pub fn prepare(&mut self, method: Method) -> Result<(), Error> {
        let [x, y] = self.viewport.view.size().map(|side| side as i32 / 2);
        if method.runs_on_cpu() {
            let ray = self.viewport.view.ray((x, y));
            return self
                .cast_ray(ray, method, true, &Filter::default())
                .map(drop);
        }
        // Beside the image there is nothing to draw, so only the set-up is left.
        self.pick(&Query::pixel((-1, -1)).method(method))?;
        self.on_gpu(|gpu| gpu.renderer.wait(gpu.renderer.submitted()))
    }

    /// The name of the Vulkan device, once it is open.
    pub fn device_name(&self) -> Option<&str> {
        self.renderer
            .as_ref()
            .map(|renderer| renderer.device().physical.info.name.as_str())
    }

    /// Whether the device that is open is the CPU.
    pub fn is_software(&self) -> bool {
        self.renderer
            .as_ref()
            .is_some_and(|renderer| renderer.device().is_software())
    }

    /// How many bytes of GPU memory the engine holds.
    pub fn gpu_memory(&self) -> u64 {
        self.renderer
            .as_ref()
            .map_or(0, |renderer| renderer.device().allocated_bytes())
    }

    /// The meshes for which the GPU had no room. The call that finds this out fails with [`GpuError::TooLarge`], and
    /// later ones work as if those meshes' objects were hidden, but for the CPU's methods. Each is tried again when
    /// other meshes or textures are freed.
    ///
    /// [`GpuError::TooLarge`]: crate::GpuError::TooLarge
    pub fn refused_meshes(&self) -> Vec<MeshId> {
        let indices = self.renderer.iter().flat_map(Renderer::refused_meshes);
        indices
            .filter_map(|index| Some(self.scene.meshes.at(index)?.0))
            .collect()
    }

    /// Closes the device. Under [validation](Options::validate), it fails on any error or leak.
    pub fn finish(self) -> Result<(), Error> {
        let validation = self.validation.clone();
        drop(self);
        Ok(validation.map_or(Ok(()), |validation| validation.check())?)
    }

    #[cfg(feature = "cli")]
    pub(crate) fn empty_submit(&mut self) -> Result<(), Error> {
        self.on_gpu(|gpu| gpu.renderer.empty_submit())
    }

    /// Milliseconds for each pass of the last frame, with [`Options::timestamps`]. The passes' names may change.
    pub fn pass_times(&self) -> Vec<(&'static str, f64)> {
        self.renderer
            .as_ref()
            .map(Renderer::pass_times)
            .unwrap_or_default()
    }

    /// A scene can also be swapped through `scene_mut`.
    pub(super) fn notice_new_scene(&mut self) {
        if std::mem::replace(&mut self.identity, self.scene.identity.0) != self.identity {
            self.scene.changes = Changes::everything();
            self.spatial = Spatial::default();
            self.selection.clear();
            self.look_assets.set_coloring(None);
        }
    }

    /// Hands the scene's changes to all that follows it.
    pub(super) fn sync(&mut self) -> Result<(), Error> {
        self.notice_new_scene();
        if !self.scene.changes.any {
            return Ok(());
        }
        let changes = self.pass_on_changes()?;
        // Caps are found through the trees, and then go into them.
        for (owner, cap) in self.spatial.stale_caps(&self.scene, &changes) {
            self.scene.set_cap(owner, cap);
        }
        if self.scene.changes.any {
            self.pass_on_changes()?;
        }
        self.selection.forget_removed(&self.scene);
        Ok(())
    }

    fn pass_on_changes(&mut self) -> Result<Changes, Error> {
        let bytes = self
            .spatial
            .bytes_to_update(&self.scene, &self.scene.changes);
        Error::check_room("the scene's bounding boxes", bytes)?;
        let changes = std::mem::take(&mut self.scene.changes);
        self.spatial.update(&self.scene, &changes);
        self.unsent
            .merge(&changes, self.scene.objects.entries.len());
        Ok(changes)
    }

    /// Runs work on a renderer that is open and up to date. After a failure its state is unknown, so it is closed.
    pub(super) fn on_gpu<T>(
        &mut self,
        work: impl FnOnce(Gpu) -> render::Result<T>,
    ) -> Result<T, Error> {
        self.sync()?;
        if self.renderer.is_none() {
            self.renderer = Some(self.open()?);
        }
        let renderer = self.renderer.as_mut().expect("it was just opened");
        let inputs = FrameInputs {
            scene: &self.scene,
            spatial: &self.spatial,
            view: &self.viewport.view,
            look: &self.viewport.look,
        };
        // Memory may run out for a moment, so only a second failure refuses a mesh.
        let updated = renderer.update(
            &self.scene,
            &std::mem::take(&mut self.unsent),
            self.upload_has_failed,
        );
        self.upload_has_failed = matches!(
            updated,
            Err(render::Failure::Gpu(crate::GpuError::OutOfMemory(_)))
        );
        renderer.forget_meshes_before(self.requests.oldest_submission());
        if let Ok(Some(refusal)) = updated {
            return Err(refusal.into());
        }
        let result = updated.and_then(|_| {
            renderer.update_looks(&self.look_assets)?;
            work(Gpu {
                renderer,
                inputs,
                requests: &mut self.requests,
                selection: &mut self.selection,
            })
        });
        // Before closing, since the validation layer complains of all that is destroyed on a lost device.
        let validated = self
            .validation
            .as_ref()
            .map_or(Ok(()), |validation| validation.check());
        if let Err(failure) = &result {
            self.close(failure);
        }
        validated?;
        Ok(result?)
    }

    pub(super) fn close(&mut self, failure: &render::Failure) {
        #[cfg(feature = "viewer")]
        if matches!(failure, render::Failure::Gpu(crate::GpuError::DeviceLost)) {
            self.devices_lost += 1;
        }
        self.renderer = None;
        self.requests.fail_all(failure, &mut self.selection);
    }

    fn open(&self) -> render::Result<Renderer> {
        let validation = self.validation.clone();
        #[cfg(feature = "viewer")]
        for viewport in [&self.viewport]
            .into_iter()
            .chain(self.other_viewports.values())
        {
            let Some(window) = &viewport.window else {
                continue;
            };
            let mut renderer = Renderer::for_window(&self.options, validation, window)?;
            if viewport.id != self.viewport.id {
                renderer.switch_viewport(viewport.id.0, self.viewport.id.0);
            }
            return Ok(renderer);
        }
        Renderer::headless(&self.options, validation)
    }
}
