//! Opens files, changes the models of a review, and puts what has been loaded on screen.
//! A load that fails leaves the scene as it was.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use vkpick::formats::load_environment;
use vkpick::scene::Environment;

use super::status::{can_use, obstacle};
use crate::inspector::document::Prepared;
use crate::inspector::document::saving::SceneFile;
use crate::inspector::files::dialog::{Leaving, Wanted};
use crate::inspector::files::loading::{self, Change, Loaded, Occasion, Product};
use crate::inspector::files::recent;
use crate::inspector::input::Action;
use crate::inspector::numbers::{counted, round_length};
use crate::inspector::pace::Pace;
use crate::inspector::tools::ToolKind;
use crate::inspector::workspace::{Files, Workspace};
use crate::options::source::Source;
use crate::report::sentence;
use crate::review::{self, Review};

/// Asks first if there is work to lose. Without the panels there is no way to.
pub fn ask_to_leave(workspace: &mut Workspace, leaving: Leaving) {
    if workspace.shown.has_ui && workspace.has_unsaved_work() {
        workspace.dialogs.prompt = None;
        workspace.dialogs.question = Some(leaving);
        workspace.requests.redraw = true;
    } else {
        leave(workspace, leaving);
    }
}

pub fn leave(workspace: &mut Workspace, leaving: Leaving) {
    match leaving {
        Leaving::Quit => workspace.requests.quit = true,
        Leaving::Open(paths) => {
            if let Err(error) = open(workspace, paths) {
                workspace.notices.complain(sentence(&error));
            }
        }
    }
}

fn open(workspace: &mut Workspace, paths: Vec<PathBuf>) -> Result<()> {
    let scene_file = paths.iter().find(|path| review::is_review(path));
    let scene_file = scene_file.cloned().map(SceneFile::as_now);
    let review = match &scene_file {
        Some(file) => {
            ensure!(
                paths.len() == 1,
                "a .vkpick file names its own models, so open it alone"
            );
            review::read(&file.path)?
        }
        None => {
            let mut source = Source::default();
            source.files = paths;
            source.point_size = Some(workspace.document.scene().point_size());
            let mut review = Review::of(source);
            review.view.shot.up = workspace.files.up.map(Into::into);
            review
        }
    };
    workspace
        .files
        .loading
        .start(Occasion::Open, review, scene_file, None);
    Ok(())
}

pub fn change(workspace: &mut Workspace, change: Change) {
    let mut review = workspace.files.origin.review.clone();
    change.apply(&mut review);
    workspace
        .files
        .loading
        .start(Occasion::Change(change), review, None, None);
}

/// Undoes the last change of models.
pub fn revert(workspace: &mut Workspace) {
    let files = &mut workspace.files;
    if let Some(review) = files.earlier.last() {
        files
            .loading
            .start(Occasion::Revert, review.clone(), None, None);
    }
}

/// Starts the loads that are due, and shows one that has ended. Only a failure of the very first is an error.
pub fn poll(workspace: &mut Workspace) -> Result<()> {
    open_dropped(workspace);
    if workspace.files.loading.take_change() {
        change(workspace, Change::Reload);
    }
    if workspace.files.loading.take_scene_file_change() {
        follow_scene_file(workspace);
    }
    let Some(loaded) = workspace.files.loading.poll() else {
        return Ok(());
    };
    let occasion = loaded.occasion.clone();
    let shown = show(workspace, loaded);
    // A reload that failed may have named a side file that is still to be written.
    let watched = match &shown {
        Ok(()) => {
            let Files {
                loading, origin, ..
            } = &mut workspace.files;
            let models = loading.watch(Some(origin.review.source().files));
            models.and(loading.watch_scene_file(origin.path().cloned()))
        }
        Err(_) if occasion == Occasion::Change(Change::Reload) => {
            workspace.files.loading.watch(None)
        }
        Err(_) => Ok(()),
    };
    workspace.requests.redraw = true;
    match shown {
        Err(error) if occasion == Occasion::Start => return Err(error),
        shown => {
            if let Err(error) = shown.and(watched) {
                workspace.notices.complain(sentence(&error));
            }
        }
    }
    Ok(())
}

/// Opens the review again if something else has written it, unless that would lose work.
fn follow_scene_file(workspace: &mut Workspace) {
    let file = workspace.files.origin.file.clone();
    let Some(SceneFile { path, .. }) = file.filter(SceneFile::has_changed) else {
        return;
    };
    workspace.requests.redraw = true;
    if workspace.has_unsaved_work() {
        workspace.notices.complain(format!(
            "{} has changed, but there is unsaved work here, so it was not opened again",
            path.display()
        ));
    } else {
        leave(workspace, Leaving::Open(vec![path]));
    }
}

fn open_dropped(workspace: &mut Workspace) {
    let is_environment = |path: &PathBuf| {
        let ending = path.extension().unwrap_or_default();
        ending.eq_ignore_ascii_case("hdr") || ending.eq_ignore_ascii_case("exr")
    };
    let (environments, models): (Vec<_>, Vec<_>) =
        workspace.files.dropped.drain(..).partition(is_environment);
    if let Some(path) = environments.last() {
        light_by(workspace, path);
    }
    if !models.is_empty() {
        ask_to_leave(workspace, Leaving::Open(models));
        workspace.requests.redraw = true;
    }
}

fn light_by(workspace: &mut Workspace, path: &Path) {
    let image = match load_environment(path) {
        Ok(image) => image,
        Err(error) => return workspace.notices.complain(error),
    };
    let name = path.display().to_string();
    let engine = &mut workspace.document.engine;
    workspace.appearance.add_environment(engine, &name, image);
    workspace.appearance.use_environment(engine, Some(&name));
}

fn show(
    workspace: &mut Workspace,
    Loaded {
        occasion,
        file,
        product,
    }: Loaded,
) -> Result<()> {
    let product = product?;
    workspace.settle();
    let was_unsaved = workspace.has_unsaved_work();
    let was_demo = workspace.files.origin.review.models.is_empty();
    let mut before = None;
    let (prepared, environment) = match product {
        Product::Review(prepared, environment) => (*prepared, environment),
        Product::Models(scene) => {
            let mut review = before.insert(workspace.review_for_change()).clone();
            if let Occasion::Change(change) = &occasion {
                change.apply(&mut review);
            }
            (loading::prepare(review, *scene, true)?, None)
        }
    };
    replace_document(workspace, prepared)?;
    let files = &mut workspace.files;
    match &occasion {
        Occasion::Start | Occasion::Open => {
            files.earlier.clear();
            files.origin.file = file;
            files.origin.is_given &= occasion == Occasion::Start;
            begin_review(workspace, environment, was_demo);
        }
        Occasion::Change(Change::Reload) => {
            files.origin.saved.take_if(|_| was_unsaved);
            let has_measurements = !workspace.document.state().measurements.is_empty();
            workspace.notices.tell(if has_measurements {
                "Reloaded. The measurements are from before"
            } else {
                "Reloaded"
            });
        }
        Occasion::Change(change) => {
            files.origin.saved = None;
            files.earlier.extend(before);
            if let Change::Add(_) = change {
                let all = workspace.document.scene().bounds();
                workspace.navigator.frame(&mut workspace.document, all);
            }
        }
        Occasion::Revert => {
            files.origin.saved = None;
            files.earlier.pop();
        }
    }
    show_x_ray(workspace);
    let missing = workspace.files.origin.missing.len() as u64;
    if missing > 0 && workspace.shown.has_ui {
        workspace.notices.tell(format!(
            "The sidebar lists {} of the review that the models no longer have",
            counted(missing, "part")
        ));
    }
    match workspace
        .appearance
        .follow_scene(&mut workspace.document.engine)
    {
        Err(error) if occasion == Occasion::Start && workspace.files.origin.file.is_none() => {
            return Err(error.into());
        }
        Err(error) => workspace.notices.complain(error),
        Ok(()) => {}
    }
    Ok(())
}

fn replace_document(workspace: &mut Workspace, mut prepared: Prepared) -> Result<()> {
    // Putting the tool down drops all that it remembers of the old scene.
    let tool = workspace.tools.kind();
    workspace.use_tool(ToolKind::Select);
    workspace.picks.clear(&mut workspace.document);
    let missing = std::mem::take(&mut prepared.opened.missing);
    let review = match workspace.document.replace(prepared) {
        Ok(review) => review,
        Err(error) => {
            workspace
                .appearance
                .follow_scene(&mut workspace.document.engine)?;
            return Err(error.into());
        }
    };
    let origin = &mut workspace.files.origin;
    origin.review = review;
    origin.missing = missing;
    origin.saved = Some(workspace.document.state().clone());
    workspace.files.generation += 1;
    workspace.notices.current = None;
    workspace.shown.menu = None;
    // A note that was being written belongs to a part of the old scene.
    workspace
        .dialogs
        .prompt
        .take_if(|prompt| matches!(prompt.wanted, Wanted::NoteText(_)));
    workspace.pace = Pace::default();
    if obstacle(workspace, Action::Use(tool)).is_none() {
        workspace.use_tool(tool);
    }
    if !can_use(workspace, workspace.picks.method) {
        workspace.picks.method = Default::default();
    }
    Ok(())
}

/// Gives a scene that is new, and not a changed one, its look, its clock and soon its camera.
fn begin_review(workspace: &mut Workspace, environment: Option<Environment>, was_demo: bool) {
    let Workspace {
        document, files, ..
    } = workspace;
    let review = &files.origin.review;
    let style = review.style();
    let look = style.look(&review.view.shot, document.scene());
    if review.look.is_some() || files.origin.file.is_some() {
        workspace
            .appearance
            .set_look(&mut document.engine, look, &style, environment);
        workspace.picks.through = look.x_ray;
    }
    let own = document.engine.look_mut();
    own.up = look.up;
    // A model gets a ground and edges, as it does from the command line. Between models, the user's choice stays.
    if review.look.is_none() && workspace.shown.has_ui && (was_demo || files.origin.file.is_some())
    {
        (own.grid, own.edges) = (true, true);
    }
    workspace.navigator.control.up = look.up;
    workspace.player.restart(document.scene());
    workspace.shown.clearance = round_length(document.facts().bounds);
    files.awaited_shot = Some(review.view.shot.clone());
    let only_model = review
        .models
        .first()
        .filter(|_| review.models.len() == 1)
        .map(|model| &model.file);
    if let Some(path) = files
        .origin
        .path()
        .or(only_model)
        .filter(|_| workspace.shown.has_ui)
    {
        files.recent = recent::add(path);
    }
}

/// X-ray draws all that is hidden, so a scene can be too large for it.
pub fn show_x_ray(workspace: &mut Workspace) {
    let document = &mut workspace.document;
    let most = if document.engine.is_software() {
        4_000_000
    } else {
        1_000_000_000
    };
    let fits = document.facts().triangles + document.facts().points <= most;
    document.engine.look_mut().x_ray = workspace.picks.through && fits;
    if workspace.picks.through && !fits {
        workspace
            .notices
            .tell("Regions reach through, but the scene is too large to draw what is hidden");
    }
}
