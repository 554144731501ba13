//! Loads scenes in the background.

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::{Arc, Mutex, mpsc};

use anyhow::{Context, Result, anyhow};
use vkpick::Options;
use vkpick::formats::Loader;
use vkpick::scene::{Environment, Scene};

use super::Wake;
use super::watch::Watch;
use crate::inspector::document::Prepared;
use crate::inspector::document::saving::{SceneFile, name_of};
use crate::options::light;
use crate::review::{self, Model, Review};

/// A change to the models of the review that is open. All of them are then read again, so that the objects have the IDs
/// that they will have whenever the review is opened.
#[derive(Clone, PartialEq)]
pub enum Change {
    Reload,
    Add(Vec<PathBuf>),
    Remove(usize),
    Align(bool),
}

impl Change {
    pub fn apply(&self, review: &mut Review) {
        match self {
            Self::Reload => {}
            Self::Add(files) => {
                // A second model is expected to fit the first. Later ones leave the user's choice alone.
                review.options.source.align |= review.models.len() == 1;
                review.models.extend(files.iter().cloned().map(Model::new));
            }
            &Self::Remove(index) => review.remove_model(index),
            &Self::Align(align) => review.options.source.align = align,
        }
    }
}

#[derive(Clone, PartialEq)]
pub enum Occasion {
    Start,
    Open,
    /// It undoes a change of models.
    Revert,
    Change(Change),
}

pub struct Loaded {
    pub occasion: Occasion,
    /// The file of a review that is opened.
    pub file: Option<SceneFile>,
    pub product: Result<Product>,
}

pub enum Product {
    /// With the image of the environment that the review names.
    Review(Box<Prepared>, Option<Environment>),
    /// Only the models of a change. The user may have gone on working, so the review is applied when they arrive.
    Models(Box<Scene>),
}

#[derive(Default)]
struct Progress {
    done: f32,
    side_files: Vec<PathBuf>,
}

struct Load {
    name: String,
    occasion: Occasion,
    file: Option<SceneFile>,
    progress: Arc<Mutex<Progress>>,
    result: mpsc::Receiver<Result<Product>>,
}

pub struct Loading {
    load: Option<Load>,
    /// Those that the last load read or missed.
    side_files: Vec<PathBuf>,
    watched: HashSet<PathBuf>,
    watch: Option<Watch>,
    /// Apart from the models, as the viewer writes this file itself.
    scene_file_watch: Option<Watch>,
    /// They choose the device, whose memory limits every load.
    engine_options: Options,
    wake: Wake,
}

impl Loading {
    pub fn new(engine_options: Options, watches: bool, wake: Wake) -> Result<Self> {
        let watch = || {
            let watch = watches.then(|| Watch::new(wake.clone())).transpose();
            watch.context("cannot watch the files, so run without --watch")
        };
        Ok(Self {
            load: None,
            side_files: Vec::new(),
            watched: HashSet::new(),
            watch: watch()?,
            scene_file_watch: watch()?,
            engine_options,
            wake,
        })
    }

    /// Replaces the load under way. A `given` scene stands in for the review's models.
    pub fn start(
        &mut self,
        occasion: Occasion,
        review: Review,
        file: Option<SceneFile>,
        given: Option<Scene>,
    ) {
        let (sender, result) = mpsc::channel();
        let progress = Arc::<Mutex<Progress>>::default();
        let source = review.source();
        let loader = reporting(source.loader().for_device(&self.engine_options), &progress);
        self.load = Some(Load {
            name: name_of(&source.files).unwrap_or("the demo".into()),
            occasion: occasion.clone(),
            file,
            progress,
            result,
        });
        let load = move || {
            let scene = given.map_or_else(|| source.load(loader), Ok)?;
            if let Occasion::Change(_) = occasion {
                return Ok(Product::Models(scene.into()));
            }
            let environment = review
                .view
                .light
                .environment_name()
                .map(light::environment)
                .transpose()?;
            Ok(Product::Review(
                prepare(review, scene, occasion != Occasion::Start)?.into(),
                environment,
            ))
        };
        let wake = self.wake.clone();
        std::thread::spawn(move || {
            // Nobody listens once the load has been cancelled.
            _ = sender.send(load());
            wake();
        });
    }

    pub fn cancel(&mut self) {
        self.load = None;
    }

    /// What is being loaded, and the share of it that is done.
    pub fn progress(&self) -> Option<(&str, f32)> {
        let load = self.load.as_ref()?;
        Some((&load.name, load.progress.lock().unwrap().done))
    }

    /// The load, once it has ended.
    pub fn poll(&mut self) -> Option<Loaded> {
        let product = match self.load.as_ref()?.result.try_recv() {
            Err(mpsc::TryRecvError::Empty) => return None,
            Err(mpsc::TryRecvError::Disconnected) => {
                Err(anyhow!("the loader stopped without a result"))
            }
            Ok(product) => product,
        };
        let load = self.load.take()?;
        self.side_files = std::mem::take(&mut load.progress.lock().unwrap().side_files);
        Some(Loaded {
            occasion: load.occasion,
            file: load.file,
            product,
        })
    }

    /// Watches the side files of the last load too, and if `models` are given, only those beside them.
    pub fn watch(&mut self, models: Option<Vec<PathBuf>>) -> Result<()> {
        if let Some(models) = models {
            self.watched = models.into_iter().collect();
        }
        self.watched.extend(self.side_files.drain(..));
        let Some(watch) = &mut self.watch else {
            return Ok(());
        };
        watch
            .set_files(self.watched.iter().cloned())
            .context("changes to the files will go unnoticed")
    }

    pub fn watch_scene_file(&mut self, path: Option<PathBuf>) -> Result<()> {
        let Some(watch) = &mut self.scene_file_watch else {
            return Ok(());
        };
        watch
            .set_files(path.into_iter())
            .context("changes to the review's file will go unnoticed")
    }

    /// Whether the scene file was written, by anything. That waits while something is being loaded.
    pub fn take_scene_file_change(&self) -> bool {
        self.load.is_none()
            && self
                .scene_file_watch
                .as_ref()
                .is_some_and(Watch::take_change)
    }

    /// Whether a model or a side file has changed. That waits while something else is being loaded.
    pub fn take_change(&self) -> bool {
        let is_free = self
            .load
            .as_ref()
            .is_none_or(|load| load.occasion == Occasion::Change(Change::Reload));
        is_free && self.watch.as_ref().is_some_and(Watch::take_change)
    }
}

/// The load is cancelled by dropping its progress.
fn reporting(loader: Loader, progress: &Arc<Mutex<Progress>>) -> Loader {
    let for_share = Arc::downgrade(progress);
    let for_files = Arc::downgrade(progress);
    let loader = loader.on_progress(move |done| match for_share.upgrade() {
        Some(progress) => {
            progress.lock().unwrap().done = done;
            ControlFlow::Continue(())
        }
        None => ControlFlow::Break(()),
    });
    loader.on_side_file(move |path| {
        if let Some(progress) = for_files.upgrade() {
            progress.lock().unwrap().side_files.push(path.to_owned());
        }
    })
}

/// Applies a review to its models. If it `forgives`, a clip that they no longer have is no error.
pub fn prepare(review: Review, scene: Scene, forgives: bool) -> Result<Prepared> {
    let name = review.source().name();
    let mut opened = review::open(review, scene).with_context(|| name.clone())?;
    let shot = &mut opened.review.view.shot;
    if forgives && shot.check_against(&opened.scene).is_err() {
        shot.animation = None;
    }
    shot.check_against(&opened.scene)
        .and_then(|()| shot.pose(&mut opened.scene))
        .context(name)?;
    Ok(Prepared::new(opened))
}
