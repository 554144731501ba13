//! Loads files in the background, and puts the result on screen. A load that fails leaves the scene as it was.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, mpsc};

use super::bindings::Action;
use super::history::{History, Selection};
use super::pace::Pace;
use super::session::Session;
use super::watch::Watch;
use super::{AnyError, ChooseCamera, Prepare, ViewerOptions, Wake};
use glam::DVec3;

use crate::formats::{Loader, load_environment};
use crate::report::printable;
use crate::scene::{Bounds, Camera, Projection, Scene};
use crate::viewer::effort::Pacer;
use crate::{Level, Method, ObjectId, Options, SelectMode};

/// Where a scene comes from. The command line's options apply only to the files that it names.
#[derive(Clone, Default)]
pub(super) struct Source {
    pub paths: Vec<PathBuf>,
    pub args: Vec<String>,
    loader: Loader,
    prepare: Option<Arc<Prepare>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Occasion {
    Start,
    Open,
    Reload,
}

#[derive(Default)]
struct Progress {
    done: f32,
    side_files: Vec<PathBuf>,
}

struct Load {
    source: Source,
    occasion: Occasion,
    progress: Arc<Mutex<Progress>>,
    result: mpsc::Receiver<Result<Scene, AnyError>>,
}

pub(super) struct Files {
    /// Of the scene on screen.
    pub source: Source,
    /// How many scenes have been put on screen.
    pub generation: u32,
    /// Files dropped since the event loop last woke, which open together.
    pub dropped: Vec<PathBuf>,
    load: Option<Load>,
    first_camera: Box<ChooseCamera>,
    /// Set from when a scene arrives until the panels have been laid out around it.
    awaits_camera: Option<Occasion>,
    side_files: HashSet<PathBuf>,
    watch: Option<Watch>,
    /// They choose the device, whose memory limits every load.
    engine_options: Options,
    plain_loader: Loader,
    up: Option<DVec3>,
    wake: Wake,
}

impl Files {
    pub fn new(options: ViewerOptions, wake: Wake) -> Result<Self, AnyError> {
        let cannot_watch = |error| format!("cannot watch the files ({error}): run without --watch");
        let ViewerOptions {
            scene,
            files: paths,
            loader,
            prepare,
            scene_args: args,
            ..
        } = options;
        let mut files = Self {
            source: Source::default(),
            generation: 0,
            dropped: Vec::new(),
            load: None,
            first_camera: options.camera,
            awaits_camera: None,
            side_files: HashSet::new(),
            engine_options: options.engine,
            plain_loader: options.plain_loader,
            up: options.up,
            watch: options
                .watch
                .then(|| Watch::new(wake.clone()))
                .transpose()
                .map_err(cannot_watch)?,
            wake,
        };
        let source = Source {
            paths,
            args,
            loader,
            prepare: Some(prepare.into()),
        };
        files.start(source, Occasion::Start, scene);
        Ok(files)
    }

    pub fn open(&mut self, paths: Vec<PathBuf>) {
        self.start(
            Source {
                paths,
                loader: self.plain_loader.clone(),
                ..Source::default()
            },
            Occasion::Open,
            None,
        );
    }

    pub fn reload(&mut self) {
        if !self.source.paths.is_empty() {
            self.start(self.source.clone(), Occasion::Reload, None);
        }
    }

    pub fn cancel(&mut self) {
        self.load = None;
    }

    /// What is being loaded, and the share of it that is done.
    pub fn progress(&self) -> Option<(String, f32)> {
        let load = self.load.as_ref()?;
        Some((
            name_of(&load.source.paths).unwrap_or("the demo".into()),
            load.progress.lock().unwrap().done,
        ))
    }

    pub fn name(&self) -> Option<String> {
        name_of(&self.source.paths)
    }

    pub fn folder(&self) -> Option<PathBuf> {
        Some(
            std::path::absolute(self.source.paths.first()?)
                .ok()?
                .parent()?
                .to_owned(),
        )
    }

    /// Replaces the load under way. A `ready` scene is only prepared.
    fn start(&mut self, source: Source, occasion: Occasion, ready: Option<Scene>) {
        self.cancel();
        let ((sender, result), progress) = (mpsc::channel(), Arc::<Mutex<Progress>>::default());
        // The load is cancelled by dropping its progress.
        let [for_share, for_files] = [(); 2].map(|()| Arc::downgrade(&progress));
        let loader = source
            .loader
            .clone()
            .for_device(&self.engine_options)
            .on_progress(move |done| match for_share.upgrade() {
                Some(progress) => {
                    progress.lock().unwrap().done = done;
                    ControlFlow::Continue(())
                }
                None => ControlFlow::Break(()),
            });
        let loader = loader.on_side_file(move |path| {
            for_files
                .upgrade()
                .inspect(|progress| progress.lock().unwrap().side_files.push(path.to_owned()));
        });
        let (paths, prepare, wake) = (
            source.paths.clone(),
            source.prepare.clone(),
            self.wake.clone(),
        );
        self.load = Some(Load {
            source,
            occasion,
            progress,
            result,
        });
        std::thread::spawn(move || {
            let loaded = ready
                .map_or_else(|| loader.load(&paths), Ok)
                .map_err(AnyError::from);
            // Nobody listens once the load has been cancelled.
            _ = sender.send(
                loaded.and_then(|scene| prepare.iter().try_fold(scene, |scene, step| step(scene))),
            );
            wake();
        });
    }
}

fn is_environment(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    extension.eq_ignore_ascii_case("hdr") || extension.eq_ignore_ascii_case("exr")
}

fn name_of(paths: &[PathBuf]) -> Option<String> {
    let first = printable(
        &paths
            .first()
            .map(|path| path.file_name().map_or(path.as_path(), Path::new))?
            .to_string_lossy(),
    );
    Some(if paths.len() > 1 {
        format!("{first} and {} more", paths.len() - 1)
    } else {
        first
    })
}

impl Session {
    /// Starts the loads that are due, and shows one that has ended. Only a failure of the very first is an error.
    pub fn poll_files(&mut self) -> Result<(), AnyError> {
        if !self.files.dropped.is_empty() {
            let dropped = std::mem::take(&mut self.files.dropped);
            let (environments, models): (Vec<_>, Vec<_>) =
                dropped.into_iter().partition(|path| is_environment(path));
            if let Some(path) = environments.last() {
                self.light_by(path);
            }
            if !models.is_empty() {
                self.files.open(models);
            }
            self.wishes.redraw |= self.has_ui;
        }
        let is_opening = self
            .files
            .load
            .as_ref()
            .is_some_and(|load| load.occasion != Occasion::Reload);
        if !is_opening && self.files.watch.as_ref().is_some_and(Watch::take_change) {
            self.files.reload();
        }
        let loaded = match self.files.load.as_ref().map(|load| load.result.try_recv()) {
            None | Some(Err(mpsc::TryRecvError::Empty)) => return Ok(()),
            Some(Err(mpsc::TryRecvError::Disconnected)) => {
                Err("the loader stopped without a result".into())
            }
            Some(Ok(loaded)) => loaded,
        };
        let Load {
            source,
            occasion,
            progress,
            ..
        } = self.files.load.take().expect("a load has just ended");
        let shown = loaded.and_then(|scene| self.show(scene, occasion));
        if shown.is_ok() {
            (self.files.source, self.files.side_files) = (source, HashSet::new());
        }
        // A reload that failed may have named a side file that is still to be written.
        if shown.is_ok() || occasion == Occasion::Reload {
            self.files
                .side_files
                .extend(progress.lock().unwrap().side_files.drain(..));
            self.watch();
        }
        match shown {
            Err(error) if occasion == Occasion::Start => return Err(error),
            Err(error) => self.complain(error),
            Ok(()) => {}
        }
        Ok(())
    }

    fn light_by(&mut self, path: &Path) {
        let image = match load_environment(path) {
            Ok(image) => image,
            Err(error) => return self.complain(error),
        };
        let name = path.display().to_string();
        self.appearance
            .add_environment(&mut self.engine, &name, image);
        self.appearance
            .use_environment(&mut self.engine, Some(&name));
        self.wishes.redraw = true;
    }

    fn watch(&mut self) {
        let paths = self
            .files
            .source
            .paths
            .iter()
            .chain(&self.files.side_files)
            .cloned();
        if let Some(Err(error)) = self
            .files
            .watch
            .as_mut()
            .map(|watch| watch.set_files(paths))
        {
            self.complain(format!("changes to the files will go unnoticed: {error}"));
        }
    }

    fn show(&mut self, mut scene: Scene, occasion: Occasion) -> Result<(), AnyError> {
        self.drain_picks();
        let bounds = scene.bounds();
        let mut selected = Vec::new();
        if occasion == Occasion::Reload {
            selected = self.carry_over(&mut scene)?;
        }
        if occasion != Occasion::Start {
            scene.set_point_size(self.scene().point_size())?;
        }
        let old = self.engine.set_scene(scene);
        // Only uploading tells whether the device has room. The first scene has no other to fall back on.
        if occasion != Occasion::Start
            && let Err(error) = self.engine.prepare(Method::Ssbo)
        {
            self.engine.set_scene(old);
            self.send_selection();
            self.appearance.follow_scene(&mut self.engine)?;
            self.wishes.resend_textures = true;
            return Err(error.into());
        }
        self.scene()
            .warnings()
            .iter()
            .for_each(|warning| log::warn!("{}", printable(warning)));
        self.bounds = bounds;
        self.triangles = self.scene().triangle_count();
        self.points = self.scene().point_count();
        self.hidden = self
            .scene()
            .objects()
            .filter(|(_, object)| !object.visible)
            .count();
        self.elements.clear();
        if !self.is_available(Action::Mode(self.elements.level())) {
            self.elements.set_level(Level::Object);
        }
        self.selection = Selection::default().changed(SelectMode::Replace, selected, None);
        self.send_selection();
        (self.history, self.outline, self.notice) = (History::default(), None, None);
        self.stack.clear();
        self.pace = Pace::default();
        self.pacer = Pacer::default();
        self.ruler.reset();
        self.sections.set_extent(bounds);
        self.files.generation += 1;
        self.revision += 1;
        if occasion == Occasion::Reload {
            self.tell(if self.measurements.is_empty() {
                "Reloaded"
            } else {
                "Reloaded. The measurements are from before"
            });
        } else {
            let up = self
                .files
                .up
                .or(self.scene().up())
                .map_or(DVec3::Y, DVec3::normalize);
            self.control.up = up;
            self.engine.look_mut().up = up;
            self.measurements = Arc::default();
            self.sections.adopt(self.engine.scene());
            self.sections.apply(self.engine.scene_mut())?;
            self.files.awaits_camera = Some(occasion);
            self.player.restart();
        }
        if occasion == Occasion::Open && !self.can_use(self.method) {
            self.method = Method::default();
        }
        self.show_x_ray();
        match self.appearance.follow_scene(&mut self.engine) {
            Err(error) if occasion == Occasion::Start => return Err(error.into()),
            Err(error) => self.complain(error),
            Ok(()) => {}
        }
        Ok(())
    }

    /// Gives a reloaded scene the old one's pose and cuts. Objects that kept both ID and name stay hidden or
    /// selected; returns the selected ones.
    fn carry_over(&self, scene: &mut Scene) -> Result<Vec<ObjectId>, AnyError> {
        let old = self.scene();
        self.sections.apply(scene)?;
        let clip = old.clip().and_then(|clip| {
            scene
                .clips()
                .iter()
                .position(|new| new.name == old.clips()[clip].name)
        });
        scene.set_clip(clip)?;
        if old.plays_all_clips() {
            scene.play_all_clips();
        }
        scene.set_time(old.time());
        let is_same =
            |scene: &Scene, id| scene.object(id).is_some() && scene.name(id) == old.name(id);
        for (id, _) in old.objects().filter(|(_, object)| !object.visible) {
            if is_same(scene, id) {
                scene.update(id, |object| object.visible = false)?;
            }
        }
        Ok(self
            .selection
            .objects
            .iter()
            .copied()
            .filter(|&id| is_same(scene, id))
            .collect())
    }

    /// Gives a new scene its camera, now that the size of its part of the window is known.
    pub fn aim_at_new_scene(&mut self, window_size: [u32; 2]) -> Result<(), AnyError> {
        let Some(occasion) = self.files.awaits_camera.take() else {
            return Ok(());
        };
        let (scene, size) = (self.scene(), self.engine.view().size());
        let mut camera = match (occasion, scene.cameras().first()) {
            (Occasion::Start, _) => (self.files.first_camera)(scene, size)?,
            (_, Some(named)) => named.camera,
            (_, None) => Camera::overview(self.bounds, self.control.up, size),
        };
        if scene.cameras().iter().any(|named| named.camera == camera) {
            camera = aimed_into(camera, self.bounds);
            // The panels would otherwise cut off the sides of what the scene's author framed.
            let aspect = |[width, height]: [u32; 2]| f64::from(width) / f64::from(height);
            let widening = aspect(window_size) / aspect(size);
            match &mut camera.projection {
                Projection::Perspective { fov_degrees: fov } if widening > 1.0 => {
                    *fov = 2.0
                        * ((fov.to_radians() / 2.0).tan() * widening)
                            .atan()
                            .to_degrees();
                }
                Projection::Orthographic { height } => *height *= widening.max(1.0),
                _ => {}
            }
        }
        self.engine.set_camera(camera)?;
        (self.first_camera, self.control.pivot) = (camera, None);
        Ok(())
    }
}

/// A file's camera has only a direction. This puts its target, which it orbits, at the depth of the scene's middle.
pub(super) fn aimed_into(mut camera: Camera, scene: Bounds) -> Camera {
    let forward = -camera.axes()[2];
    let depth = (scene.centre() - camera.eye).dot(forward);
    if depth > scene.size().length() * 1e-3 {
        camera.target = camera.eye + forward * depth;
    }
    camera
}
