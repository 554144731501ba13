//! Many views at once, each with its own poses.

use std::ops::Range;

use glam::DAffine3;

use super::rendered::Decoder;
use super::{Engine, Error, Rendered};
use crate::query::ObjectId;
use crate::render::{Background, BatchRequest, Lighting, Outputs, Planes, Surroundings};
use crate::scene::{SceneError, View};

/// A view for [`Engine::render_batch`], and how the scene differs in it. Make one with `from`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct BatchView {
    /// The camera and the image's size.
    pub view: View,
    /// The time to pose the scene at, in place of its own.
    pub time: Option<f64>,
    /// Stand in for some objects' own [transforms](crate::scene::Object::transform).
    pub transforms: Vec<(ObjectId, DAffine3)>,
    /// Objects to leave out.
    pub hidden: Vec<ObjectId>,
    /// The only object to show. That gives its *amodal* mask: all of it, as if nothing were in front.
    pub alone: Option<ObjectId>,
    /// Stands in for the look's lighting. Views that differ only in that still share their passes.
    pub lighting: Option<Lighting>,
    /// Likewise for its background.
    pub background: Option<Background>,
}

impl From<View> for BatchView {
    fn from(view: View) -> Self {
        Self {
            view,
            time: None,
            transforms: Vec::new(),
            hidden: Vec::new(),
            alone: None,
            lighting: None,
            background: None,
        }
    }
}

impl BatchView {
    fn has_poses_of(&self, other: &Self) -> bool {
        (self.time, &self.transforms, &self.hidden)
            == (other.time, &other.transforms, &other.hidden)
    }

    fn can_share_passes_with(&self, other: &Self) -> bool {
        let kind = |one: &Self| {
            (
                one.view.size(),
                one.view.is_orthographic(),
                one.alone.is_some(),
            )
        };
        kind(self) == kind(other) && self.has_poses_of(other)
    }
}

impl Engine {
    /// Draws views, and hands them to `take` in order, a few at a time. The GPU draws the next ones meanwhile, and
    /// their memory is reused, so copy what you keep. An error from `take` ends the batch.
    ///
    /// Neighbours with one size, one kind of projection and the same poses share every pass, which makes small views
    /// many times cheaper. The scene and the engine's own view end as they were.
    ///
    /// ```
    /// use vkpick::scene::{Camera, View};
    /// use vkpick::{BatchView, Engine, Error, Outputs, demo};
    ///
    /// let mut engine = Engine::new(demo::teapots(4)?);
    /// let mut views = Vec::new();
    /// for height in [5.0, 10.0, 15.0] {
    ///     let camera = Camera::look_at([0.0, height, 20.0], [0.0; 3]);
    ///     views.push(BatchView::from(View::new(camera, [64, 48])?));
    /// }
    /// let mut outputs = Outputs::default();
    /// outputs.ids = true;
    /// let mut masks = Vec::new();
    /// engine.render_batch(&views, outputs, |rendered| {
    ///     masks.extend(rendered.iter().map(|view| view.ids.to_vec()));
    ///     Ok::<_, Error>(())
    /// })?;
    /// assert_eq!(masks.len(), 3);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn render_batch<E: From<Error>>(
        &mut self,
        views: &[BatchView],
        outputs: Outputs,
        mut take: impl FnMut(&[Rendered]) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut batch = Batch {
            own_time: self.scene.time(),
            engine: self,
            views,
            outputs,
            posed_as: None,
            own_objects: Vec::new(),
            decoder: Decoder::default(),
        };
        let mut drawing: Option<(Range<usize>, Planes)> = None;
        loop {
            let first = drawing.as_ref().map_or(0, |(indices, _)| indices.end);
            let next = (first < views.len()).then(|| batch.submit(first));
            // A view that is refused takes nothing from those before it.
            let is_open = batch.engine.renderer.is_some();
            if let Some((indices, planes)) = drawing.take().filter(|_| is_open) {
                batch.deliver(indices, planes, &mut take)?;
            }
            match next {
                Some(next) => drawing = Some(next?),
                None => return Ok(()),
            }
        }
    }
}

/// A batch under way. It changes the scene for its views, and changes it back when it is dropped.
struct Batch<'a> {
    engine: &'a mut Engine,
    views: &'a [BatchView],
    outputs: Outputs,
    posed_as: Option<&'a BatchView>,
    own_time: Option<f64>,
    /// Each changed object's transform, and whether it was visible.
    own_objects: Vec<(ObjectId, DAffine3, bool)>,
    decoder: Decoder,
}

impl<'a> Batch<'a> {
    /// Submits as many views from the `first` on as can share their passes.
    fn submit(&mut self, first: usize) -> Result<(Range<usize>, Planes), Error> {
        let rest = &self.views[first..];
        self.pose(&rest[0])?;
        let outputs = self.outputs;
        // The grid is laid out for one camera.
        let most = match outputs.color && self.engine.look().grid {
            true => 1,
            false => self
                .engine
                .on_gpu(|gpu| Ok(gpu.renderer.views_at_once(rest[0].view.size())))?,
        };
        let alike = rest[1..]
            .iter()
            .take(most - 1)
            .take_while(|view| view.can_share_passes_with(&rest[0]));
        let together = rest[..=alike.count()].iter();
        let views: Vec<_> = together.clone().map(|one| one.view).collect();
        let slot_of = |id| {
            self.engine
                .scene
                .objects
                .slot(id)
                .ok_or(SceneError::NoSuchObject(id))
        };
        let alone: Vec<_> = together
            .clone()
            .filter_map(|view| view.alone)
            .map(slot_of)
            .collect::<Result<_, _>>()?;
        let surroundings = match outputs.color {
            true => self.surroundings(together)?,
            false => Vec::new(),
        };
        let request = BatchRequest {
            surroundings: &surroundings,
            views: &views,
            alone: &alone,
            outputs,
        };
        let planes = self
            .engine
            .on_gpu(|gpu| gpu.renderer.submit_batch(gpu.inputs, request))?;
        Ok((first..first + views.len(), planes))
    }

    fn surroundings(
        &self,
        views: impl Iterator<Item = &'a BatchView>,
    ) -> Result<Vec<Surroundings>, Error> {
        self.engine.check_look()?;
        let look = self.engine.look();
        let of_view = |view: &BatchView| {
            let lighting = view.lighting.unwrap_or(look.lighting);
            self.engine.check_lighting(&lighting)?;
            Ok(Surroundings {
                lighting,
                background: view.background.unwrap_or(look.background),
            })
        };
        views.map(of_view).collect()
    }

    fn deliver<E: From<Error>>(
        &mut self,
        indices: Range<usize>,
        mut planes: Planes,
        take: impl FnOnce(&[Rendered]) -> Result<(), E>,
    ) -> Result<(), E> {
        self.engine.on_gpu(|gpu| {
            gpu.renderer.wait(planes.submission)?;
            gpu.requests
                .collect(gpu.renderer, gpu.inputs.scene, gpu.selection)
        })?;
        let (scene, size) = (&self.engine.scene, self.views[indices.start].view.size());
        if self.outputs.uvs {
            Error::check_room(
                "an image",
                size_of::<[f32; 2]>() * planes.values().meshes.len(),
            )?;
        }
        take(
            &self
                .decoder
                .decode(planes.values(), scene, self.outputs, indices, size),
        )?;
        if let Some(renderer) = &mut self.engine.renderer {
            renderer.recycle(planes);
        }
        Ok(())
    }

    fn pose(&mut self, view: &'a BatchView) -> Result<(), Error> {
        if self
            .posed_as
            .replace(view)
            .is_some_and(|last| last.has_poses_of(view))
        {
            return Ok(());
        }
        if view.time.is_some_and(|time| !time.is_finite()) {
            return Err(SceneError::Invalid("a view's time must be finite".into()).into());
        }
        self.restore_objects();
        self.set_time(view.time.or(self.own_time));
        let moved = view.transforms.iter().map(|&(id, to)| (id, Some(to)));
        for (id, transform) in moved.chain(view.hidden.iter().map(|&id| (id, None))) {
            self.engine.scene.update(id, |object| {
                self.own_objects
                    .push((id, object.transform, object.visible));
                match transform {
                    Some(transform) => object.transform = transform,
                    None => object.visible = false,
                }
            })?;
        }
        Ok(())
    }

    fn set_time(&mut self, time: Option<f64>) {
        if self.engine.scene.time() != time {
            self.engine.scene.set_time(time);
        }
    }

    fn restore_objects(&mut self) {
        while let Some((id, transform, visible)) = self.own_objects.pop() {
            let restored = self.engine.scene.update(id, |object| {
                (object.transform, object.visible) = (transform, visible)
            });
            restored.expect("the scene has held this object before");
        }
    }
}

impl Drop for Batch<'_> {
    fn drop(&mut self) {
        self.restore_objects();
        self.set_time(self.own_time);
    }
}
