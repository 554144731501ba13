//! Joins a review to a scene: finds the parts that it names, and names those that it should hold.

use std::collections::BTreeSet;
use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use glam::DAffine3;
use vkpick::scene::{NodeId, Scene, SceneError};
use vkpick::{ObjectId, SelectMode};

use super::arrangement::{Arrangement, Rest};
use super::identity::Identities;
use super::schema::{Part, Review, Rows, Visibility};

const MOST_MISSING_NAMED: usize = 20;

/// A scene as a review has left it.
pub struct Opened {
    pub scene: Scene,
    pub baseline: Baseline,
    pub arrangement: Arrangement,
    /// Sorted.
    pub selected: Arc<[ObjectId]>,
    /// Its notes and measurements are pinned to objects. Its lists of parts hold only those that were not found.
    pub review: Review,
    /// What those are called.
    pub missing: Vec<String>,
}

/// Places the models of a scene that was just loaded, applies the review's options, and hides and moves its parts.
/// The view is left to the caller.
pub fn open(mut review: Review, mut scene: Scene) -> Result<Opened> {
    // The loader puts each of several files below a node of its own.
    let has_roots = review.models.len() > 1;
    let model_roots: Vec<_> = scene.children(None).filter(|_| has_roots).collect();
    place_models(&review, &model_roots, &mut scene)?;
    let source = review.source();
    let mut scene = source.complete(scene)?;
    let mut baseline = Baseline::new(&scene, model_roots);

    let mut missing = BTreeSet::new();
    let hidden = baseline.find_hidden(&mut scene, &mut review.visibility);
    let selected = baseline.take_found(&mut scene, &mut review.selected);
    let mut moves = std::mem::take(&mut review.moves);
    for one in &mut moves {
        one.objects = baseline.take_found(&mut scene, &mut one.parts).into();
        missing.extend(one.parts.iter().map(Part::to_string));
    }
    let of_notes = review.notes.iter_mut().map(|note| &mut note.pin);
    for pin in of_notes.chain(review.measurements.iter_mut().map(|one| &mut one.pin)) {
        let mut parts = Vec::from_iter(pin.part.clone());
        pin.object = baseline.take_found(&mut scene, &mut parts).first().copied();
        missing.extend(parts.iter().map(Part::to_string));
    }
    let mut of_views: Vec<_> = review
        .views
        .iter()
        .map(|saved| saved.visibility.clone())
        .collect();
    for visibility in &mut of_views {
        baseline.find_hidden(&mut scene, visibility);
    }
    for visibility in of_views.iter().chain([&review.visibility]) {
        missing.extend(
            visibility
                .hidden
                .iter()
                .chain(&visibility.shown)
                .map(Part::to_string),
        );
    }
    missing.extend(review.selected.drain(..).map(|part| part.to_string()));

    let missing = Vec::from_iter(missing);
    if !missing.is_empty() {
        let message = missing_message(&missing);
        ensure!(!source.strict, "{message}");
        log::warn!("{message}");
    }
    let arrangement = Arrangement {
        hidden,
        moves,
        explode: review.explode,
    };
    ensure!(
        !(scene.has_flock() && arrangement.is_taken_apart()),
        "a flock walks by itself, so it cannot be moved or exploded"
    );
    let as_loaded = Arrangement {
        hidden: baseline.hidden.clone(),
        ..Arrangement::default()
    };
    baseline.rearrange(&mut scene, &as_loaded, &arrangement)?;
    Ok(Opened {
        scene,
        baseline,
        arrangement,
        selected: selected.into(),
        review,
        missing,
    })
}

fn place_models(review: &Review, model_roots: &[NodeId], scene: &mut Scene) -> Result<()> {
    for (index, model) in review.models.iter().enumerate() {
        if model.transform == Rows::default() {
            continue;
        }
        // They would look at where the model was.
        scene.remove_cameras();
        let objects = match model_roots.get(index) {
            Some(&root) => scene.objects_under(root),
            None => scene.objects().map(|(id, _)| id).collect(),
        };
        for id in objects {
            let moved = scene.update(id, |object| {
                object.transform = model.transform.0 * object.transform
            });
            moved.with_context(|| format!("cannot place {}", model.file.display()))?;
        }
    }
    Ok(())
}

fn missing_message(missing: &[String]) -> String {
    let named = &missing[..missing.len().min(MOST_MISSING_NAMED)];
    let more = match missing.len() - named.len() {
        0 => String::new(),
        count => format!(", and {count} more"),
    };
    format!(
        "these parts of the review were not found in its models: {}{more}",
        named.join(", ")
    )
}

/// What a scene was like as it was loaded, for all that counts from there. The costly parts are made when first needed,
/// which is before anything moves.
#[derive(Default)]
pub struct Baseline {
    model_roots: Vec<NodeId>,
    /// What the models themselves hide, sorted.
    hidden: Arc<[ObjectId]>,
    rest: Option<Rest>,
    identities: Option<Identities>,
}

impl Baseline {
    fn new(scene: &Scene, model_roots: Vec<NodeId>) -> Self {
        let hidden = scene.objects().filter(|(_, object)| !object.visible);
        let mut hidden: Vec<_> = hidden.map(|(id, _)| id).collect();
        hidden.sort_unstable();
        Self {
            model_roots,
            hidden: hidden.into(),
            ..Self::default()
        }
    }

    pub fn rest(&mut self, scene: &mut Scene) -> &Rest {
        self.rest.get_or_insert_with(|| Rest::of(scene))
    }

    /// From where an object was loaded to where an arrangement has put it.
    pub fn displacement(&self, id: ObjectId, arrangement: &Arrangement) -> DAffine3 {
        let rest = self.rest.as_ref();
        rest.map_or(DAffine3::IDENTITY, |rest| {
            rest.displacement(id, arrangement)
        })
    }

    /// Takes a scene from one arrangement to another.
    pub fn rearrange(
        &mut self,
        scene: &mut Scene,
        from: &Arrangement,
        to: &Arrangement,
    ) -> Result<(), SceneError> {
        if from.hidden != to.hidden {
            for (ids, others, visible) in [
                (&from.hidden, &to.hidden, true),
                (&to.hidden, &from.hidden, false),
            ] {
                for id in SelectMode::Remove.apply(ids, others) {
                    scene.update(id, |object| object.visible = visible)?;
                }
            }
        }
        if from.moves != to.moves || from.explode != to.explode {
            self.rest(scene).rearrange(scene, from, to)?;
        }
        Ok(())
    }

    fn identities(&mut self, scene: &mut Scene) -> (&mut Identities, &Rest) {
        let rest = self.rest.get_or_insert_with(|| Rest::of(scene));
        let identities = self
            .identities
            .get_or_insert_with(|| Identities::new(scene, &self.model_roots));
        (identities, rest)
    }

    pub fn describe(&mut self, scene: &mut Scene, objects: &[ObjectId]) -> Vec<Part> {
        let mut parts = Vec::with_capacity(objects.len());
        for &id in objects {
            let (identities, rest) = self.identities(scene);
            parts.push(identities.describe(scene, rest, id));
        }
        parts
    }

    /// Lists what is hidden, or if that is most and it `may_isolate`, what is shown. `hidden` is sorted.
    pub fn describe_hidden(
        &mut self,
        scene: &mut Scene,
        hidden: &[ObjectId],
        may_isolate: bool,
    ) -> Visibility {
        let isolated = may_isolate && hidden.len() > scene.object_count() / 2;
        let at_first = self.hidden_at_first(scene, isolated);
        Visibility {
            isolated,
            hidden: self.describe(scene, &SelectMode::Remove.apply(hidden, &at_first)),
            shown: self.describe(scene, &SelectMode::Remove.apply(&at_first, hidden)),
        }
    }

    /// The objects that are hidden, sorted. It leaves in `visibility` the parts that were not found.
    pub fn find_hidden(
        &mut self,
        scene: &mut Scene,
        visibility: &mut Visibility,
    ) -> Arc<[ObjectId]> {
        let at_first = self.hidden_at_first(scene, visibility.isolated);
        let hidden =
            SelectMode::Add.apply(&at_first, &self.take_found(scene, &mut visibility.hidden));
        SelectMode::Remove
            .apply(&hidden, &self.take_found(scene, &mut visibility.shown))
            .into()
    }

    fn hidden_at_first(&self, scene: &Scene, isolated: bool) -> Arc<[ObjectId]> {
        if !isolated {
            return self.hidden.clone();
        }
        let mut all: Vec<_> = scene.objects().map(|(id, _)| id).collect();
        all.sort_unstable();
        all.into()
    }

    /// The objects that some parts stand for, sorted. It leaves in the list those that were not found.
    fn take_found(&mut self, scene: &mut Scene, parts: &mut Vec<Part>) -> Vec<ObjectId> {
        let mut objects = Vec::new();
        parts.retain(|part| {
            let (identities, rest) = self.identities(scene);
            let found = identities.find(scene, rest, part);
            objects.extend(&found);
            found.is_empty()
        });
        objects.sort_unstable();
        objects.dedup();
        objects
    }
}
