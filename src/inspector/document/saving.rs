//! Turns a document into a review, and keeps track of where it is saved.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use vkpick::SelectMode;
use vkpick::scene::Scene;

use super::sections::Sections;
use super::{Document, State};
use crate::options::shot::Shot;
use crate::options::style::Style;
use crate::report::printable;
use crate::review::{Review, SavedView};

/// A `.vkpick` file, as it was when it was read or written.
#[derive(Clone)]
pub struct SceneFile {
    pub path: PathBuf,
    stamp: Option<(SystemTime, u64)>,
}

impl SceneFile {
    pub fn as_now(path: PathBuf) -> Self {
        let found = path.metadata().ok();
        let stamp = found.and_then(|found| Some((found.modified().ok()?, found.len())));
        Self { path, stamp }
    }

    /// Whether something else has written it since. One that is gone holds nothing new.
    pub fn has_changed(&self) -> bool {
        let now = Self::as_now(self.path.clone()).stamp;
        now.is_some() && now != self.stamp
    }
}

/// Where a document came from.
#[derive(Default)]
pub struct Origin {
    /// What its review holds beside the state: the models, unknown keys, and parts that were not found.
    pub review: Review,
    /// What those parts are called.
    pub missing: Vec<String>,
    /// The scene file that it was last read from or saved to.
    pub file: Option<SceneFile>,
    /// Whether another program handed the scene over, so that no file could name it.
    pub is_given: bool,
    /// As it was then. `None` if there has been a change that the state does not show, such as another model.
    pub saved: Option<State>,
}

impl Origin {
    pub fn has_unsaved_work(&self, document: &Document) -> bool {
        let is_saved = self
            .saved
            .as_ref()
            .is_some_and(|saved| saved.has_work_of(document.state()));
        !is_saved && !self.is_given
    }

    /// Drops what the review says of the parts that were not found. Their notes and measurements stay where they are.
    pub fn forget_missing(&mut self, document: &mut Document) {
        self.missing.clear();
        self.review.visibility = Default::default();
        self.saved = None;
        let mut views = document.state().views.clone();
        let (baseline, scene) = document.baseline();
        for view in &mut views {
            let visibility = &mut Arc::make_mut(view).visibility;
            let hidden = baseline.find_hidden(scene, visibility);
            *visibility = baseline.describe_hidden(scene, &hidden, true);
        }
        document.edit(|state| {
            state.views = views;
            for one in &mut state.arrangement.moves {
                one.parts.clear();
            }
            let of_notes = state.notes.iter_mut().map(|note| &mut note.pin);
            for pin in of_notes.chain(state.measurements.iter_mut().map(|one| &mut one.pin)) {
                pin.part = None;
            }
        });
    }

    pub fn path(&self) -> Option<&PathBuf> {
        self.file.as_ref().map(|file| &file.path)
    }

    /// What to call it; `None` for a demo that was never saved.
    pub fn name(&self) -> Option<String> {
        let models = self.review.models.iter().map(|model| model.file.clone());
        name_of(
            &self
                .path()
                .map_or_else(|| models.collect(), |path| vec![path.clone()]),
        )
    }

    /// Where its scene file is, or else its first model.
    pub fn place(&self) -> Option<PathBuf> {
        let model = self.review.models.first().map(|model| &model.file);
        std::path::absolute(self.path().or(model)?).ok()
    }
}

pub fn name_of(paths: &[PathBuf]) -> Option<String> {
    let first = paths.first()?;
    let name = printable(
        &first
            .file_name()
            .unwrap_or(first.as_os_str())
            .to_string_lossy(),
    );
    Some(match paths.len() {
        1 => name,
        count => format!("{name} and {} more", count - 1),
    })
}

pub fn shot(document: &Document) -> Shot {
    Shot::of(
        document.engine.view(),
        document.scene(),
        document.engine.look().up,
    )
}

/// All that opens the document again as it is now, in the look of `style`. Only if it `may_isolate` can it hide parts
/// that the models gain later.
pub fn review(
    document: &mut Document,
    origin: &Origin,
    mut style: Style,
    may_isolate: bool,
) -> Review {
    let mut review = origin.review.clone();
    let state = document.state().clone();
    review.view.shot = shot(document);
    let sky = document.engine.look().up;
    style.sky = Some(sky).filter(|&sky| review.view.shot.given_up() != Some(sky));
    review.set_style(style);
    review.options.source.point_size =
        Some(document.scene().point_size()).filter(|&own| own != Scene::new().point_size());
    state.sections.describe_spares(&mut review);

    let (baseline, scene) = document.baseline();
    let not_found = std::mem::replace(
        &mut review.visibility,
        baseline.describe_hidden(scene, &state.arrangement.hidden, may_isolate),
    );
    review.visibility.hidden.extend(not_found.hidden);
    review.visibility.shown.extend(not_found.shown);
    review.selected = baseline.describe(scene, &state.selection.objects);
    review.moves = state.arrangement.moves;
    for one in &mut review.moves {
        one.parts.extend(baseline.describe(scene, &one.objects));
    }
    review.explode = state.arrangement.explode;
    review.measurements = state.measurements;
    review.notes = state.notes;
    let of_notes = review.notes.iter_mut().map(|note| &mut note.pin);
    for pin in of_notes.chain(review.measurements.iter_mut().map(|one| &mut one.pin)) {
        if let Some(id) = pin.object.take() {
            pin.part = baseline.describe(scene, &[id]).pop();
        }
    }
    review.views = state.views.into_iter().map(Arc::unwrap_or_clone).collect();
    review
}

/// Keeps the camera, the pose, the cuts, what is hidden and the explosion, in place of any view of that name.
pub fn save_view(document: &mut Document, name: &str) {
    let views = &document.state().views;
    let place = views.iter().position(|view| view.name == name);
    let mut saved = place
        .map(|place| SavedView::clone(&views[place]))
        .unwrap_or_default();
    let arrangement = document.state().arrangement.clone();
    saved.name = name.into();
    saved.view.shot = shot(document);
    saved.explode = arrangement.explode;
    let (baseline, scene) = document.baseline();
    saved.visibility = baseline.describe_hidden(scene, &arrangement.hidden, true);
    document.edit(|state| match place {
        Some(place) => state.views[place] = saved.into(),
        None => state.views.push(saved.into()),
    });
}

pub fn restore_view(document: &mut Document, saved: &SavedView) -> anyhow::Result<()> {
    let shot = &saved.view.shot;
    let extent = document.facts().bounds;
    let (baseline, scene) = document.baseline();
    shot.check_against(scene)?;
    shot.pose(scene)?;
    let mut only_view = Review::default();
    only_view.view.shot = shot.clone();
    let sections = Sections::of(scene, &only_view, extent);
    let hidden = baseline.find_hidden(scene, &mut saved.visibility.clone());
    document.edit(|state| {
        state.change_hidden(SelectMode::Replace, hidden.to_vec());
        state.forget_clicks();
        state.arrangement.explode = saved.explode;
        state.sections = sections;
    });
    let camera = shot.camera(document.scene(), document.engine.view().size())?;
    Ok(document.engine.set_camera(camera)?)
}
