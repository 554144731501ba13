//! The queries that run on the CPU.

use rayon::prelude::*;

use super::decode::nearby;
use super::error::check;
use super::jobs::pixels_of;
use super::{Engine, Error};
use crate::measure::{self, Circle, Curve};
use crate::query::{
    Answer, ElementSet, Filter, Hit, Level, Method, ObjectId, Part, Pixel, PixelSet, Query,
};
use crate::scene::{Ray, Scene, View};
use crate::spatial::{self, Patch, Spatial, Volume};

impl Engine {
    /// Casts any ray through the world by a CPU method. Returns the nearest hit, or with `all` every object once,
    /// near to far. [`View::ray`] turns a pixel into a ray.
    ///
    /// ```
    /// use vkpick::glam::{DVec3, Vec3};
    /// use vkpick::scene::{Object, Primitive, Ray, Scene};
    /// use vkpick::{Engine, Filter, Method};
    /// let mut scene = Scene::new();
    /// let mesh = scene.add_mesh(Primitive::triangles(vec![Vec3::NEG_X, Vec3::X, Vec3::Y], vec![0, 1, 2]))?;
    /// scene.add(Object::new(mesh))?;
    /// let ray = Ray { origin: DVec3::new(0.0, 0.5, 3.0), direction: DVec3::NEG_Z };
    /// let hits = Engine::new(scene).cast_ray(ray, Method::Ray, false, &Filter::default())?;
    /// assert_eq!(hits[0].distance, 3.0);
    /// # Ok::<(), vkpick::Error>(())
    /// ```
    pub fn cast_ray(
        &mut self,
        ray: Ray,
        method: Method,
        all: bool,
        filter: &Filter,
    ) -> Result<Vec<Hit>, Error> {
        self.ray_caster()?.cast_ray(ray, method, all, filter)
    }

    /// The objects whose triangles overlap a volume, or with `wholly` lie inside it, sorted by ID.
    pub fn objects_in(
        &mut self,
        volume: &Volume,
        wholly: bool,
        filter: &Filter,
    ) -> Result<Vec<ObjectId>, Error> {
        Ok(self.ray_caster()?.objects_in(volume, wholly, filter))
    }

    /// Brings the trees up to date, and lends them out for queries on the CPU from any number of threads at once.
    ///
    /// ```
    /// use vkpick::glam::{DVec3, Vec3};
    /// use vkpick::scene::{Object, Primitive, Ray, Scene};
    /// use vkpick::{Engine, Filter, Method};
    /// let mut scene = Scene::new();
    /// let mesh = scene.add_mesh(Primitive::triangles(vec![Vec3::NEG_X, Vec3::X, Vec3::Y], vec![0, 1, 2]))?;
    /// scene.add(Object::new(mesh))?;
    /// let mut engine = Engine::new(scene);
    /// let caster = engine.ray_caster()?;
    /// std::thread::scope(|scope| {
    ///     for z in [1.0, 2.0] {
    ///         scope.spawn(move || {
    ///             let ray = Ray { origin: DVec3::new(0.0, 0.5, z), direction: DVec3::NEG_Z };
    ///             let hits = caster.cast_ray(ray, Method::Ray, false, &Filter::default()).unwrap();
    ///             assert_eq!(hits[0].distance, z);
    ///         });
    ///     }
    /// });
    /// # Ok::<(), vkpick::Error>(())
    /// ```
    pub fn ray_caster(&mut self) -> Result<RayCaster<'_>, Error> {
        if self.scene.flock.is_some() {
            let reason = "a flock's positions live on the GPU, where no CPU method can see them: use ssbo, mrt or color";
            return Err(Error::Unsupported(reason.into()));
        }
        self.sync()?;
        self.spatial
            .check_lazy_trees(|bytes| Error::check_room("the trees of the CPU's methods", bytes))?;
        Ok(RayCaster {
            scene: &self.scene,
            spatial: &self.spatial,
            view: &self.viewport.view,
        })
    }
}

/// Answers queries by the CPU's methods. It can be copied to other threads, and the engine waits until all have done.
#[derive(Clone, Copy)]
pub struct RayCaster<'a> {
    scene: &'a Scene,
    spatial: &'a Spatial,
    view: &'a View,
}

impl std::fmt::Debug for RayCaster<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("RayCaster")
            .field("scene", self.scene)
            .finish_non_exhaustive()
    }
}

impl<'a> RayCaster<'a> {
    /// The engine's scene.
    pub fn scene(&self) -> &'a Scene {
        self.scene
    }

    /// As [`Engine::cast_ray`].
    pub fn cast_ray(
        &self,
        ray: Ray,
        method: Method,
        all: bool,
        filter: &Filter,
    ) -> Result<Vec<Hit>, Error> {
        if !method.runs_on_cpu() {
            return Err(Error::Unsupported(format!(
                "{method} picks pixels; a world ray needs ray, sphere, box or capsule"
            )));
        }
        if !ray.origin.is_finite() || ray.direction.try_normalize().is_none() {
            return Err(Error::Unsupported(
                "a ray needs a finite origin, and a finite direction that is not zero".into(),
            ));
        }
        Ok(self.spatial.cast(self.scene, ray, method, all, filter))
    }

    /// As [`Engine::objects_in`].
    pub fn objects_in(&self, volume: &Volume, wholly: bool, filter: &Filter) -> Vec<ObjectId> {
        self.spatial.objects_in(self.scene, volume, wholly, filter)
    }

    /// The objects whose surfaces come within `clearance` of those of `subjects`, without the subjects, sorted by ID.
    /// Objects count whole, whatever the sections cut away. One that lies loose inside another does not touch it.
    ///
    /// Files round their coordinates, so to find what touches, give a small clearance and not 0.
    pub fn objects_near(
        &self,
        subjects: &[ObjectId],
        clearance: f64,
        filter: &Filter,
    ) -> Vec<ObjectId> {
        spatial::objects_near(self.spatial, self.scene, subjects, clearance, filter)
    }

    /// As [`Engine::pick`], for a query by `ray`, `sphere`, `box` or `capsule`.
    pub fn pick(&self, query: &Query) -> Result<Answer, Error> {
        check(query)?;
        if !query.method.runs_on_cpu() {
            return Err(Error::Unsupported(format!(
                "{} runs on the GPU, so only the engine can answer it",
                query.method
            )));
        }
        Ok(self.answer(query))
    }

    /// A set with each of its triangles grown over its flat or smooth patch. Triangles that meet at equal positions
    /// are neighbours, whether or not they share vertices.
    pub fn grow(&self, set: &ElementSet, patch: Patch) -> ElementSet {
        self.spatial.grow(self.scene, set, patch)
    }

    /// The whole straight edge, or the circle, that a hit was [snapped](Query::snap) to a piece of.
    pub fn curve(&self, hit: &Hit) -> Option<Curve> {
        measure::curve(self.spatial, self.scene, hit)
    }

    /// If a hit is on a bore or a shaft: the circle through its vertices, at the height of the hit.
    pub fn bore(&self, hit: &Hit) -> Option<Circle> {
        measure::bore(self.spatial, self.scene, hit)
    }

    /// The two sides of the wall under a hit. From a surface it goes straight in, and on a cut face straight across
    /// from the nearest border. `None` if the object has no other side there.
    pub fn wall(&self, hit: &Hit) -> Option<[glam::DVec3; 2]> {
        measure::wall(self.spatial, self.scene, hit)
    }

    pub(super) fn answer_all(&self, queries: &[Query], answers: &mut Vec<Answer>) {
        // Waking other threads costs as much as about a hundred rays.
        if queries.len() < 256 {
            answers.extend(queries.iter().map(|query| self.answer(query)));
        } else {
            answers.par_extend(
                queries
                    .par_iter()
                    .with_min_len(64)
                    .map(|query| self.answer(query)),
            );
        }
    }

    pub(super) fn answer(&self, query: &Query) -> Answer {
        if let (Some(at), None) = (query.at(), query.radius) {
            let snapped = query.snapping().and_then(|snapping| {
                self.spatial
                    .snap(self.scene, self.view, at, &snapping, &query.filter)
            });
            let hits = match snapped {
                Some(hit) => vec![hit],
                None if self.view.rect().contains(at) => self.cast(query, at),
                None => Vec::new(),
            };
            return Answer::of_pixel(at, hits).at_level(query.level);
        }
        let pixels = pixels_of(query, self.view.rect());
        if query.level != Level::Object {
            return pixels.map_or_else(Answer::default, |pixels| self.parts(query, &pixels));
        }
        let pixels: Vec<Pixel> = pixels.iter().flat_map(PixelSet::iter).collect();
        let see = |&pixel: &Pixel| {
            self.cast(query, pixel)
                .first()
                .map(|hit| (pixel, hit.id.get(), hit.distance, pixel))
        };
        let seen: Vec<_> = pixels
            .par_iter()
            .with_min_len(256)
            .filter_map(see)
            .collect();
        if let Some((at, radius)) = query.at().zip(query.radius) {
            return Answer::of_pixel(
                at,
                nearby(at, radius, seen.into_iter(), |pixel| {
                    self.cast(query, pixel).pop()
                }),
            );
        }
        let mut answer = Answer::of_region(
            seen.into_iter()
                .filter_map(|(_, id, ..)| ObjectId::new(id))
                .collect(),
        );
        answer.objects.dedup();
        answer
    }

    /// A region's elements, edges or vertices.
    fn parts(&self, query: &Query, pixels: &PixelSet) -> Answer {
        let by_geometry = || self.spatial.parts_in(self.scene, self.view, pixels, query);
        if query.level != Level::Element || query.through {
            return Answer::of_elements(by_geometry());
        }
        let see = |pixel: Pixel| {
            let hit = self.cast(query, pixel).pop()?;
            hit.source
                .map(|source| (hit.id, hit.cap, source.revision, source.element_index))
        };
        let all: Vec<_> = pixels.iter().collect();
        let mut seen: Vec<_> = all
            .into_par_iter()
            .with_min_len(256)
            .filter_map(see)
            .collect();
        seen.par_sort_unstable();
        let mut answer = Answer::default();
        for of_object in seen.chunk_by(|a, b| a.0 == b.0) {
            let (id, _, revision, _) = of_object[0];
            let own = of_object.iter().filter(|&&(_, is_cap, ..)| !is_cap);
            answer.objects.push(id);
            answer.elements.insert(
                id,
                revision,
                own.map(|&(.., element)| Part::Element(element)).collect(),
            );
        }
        if query.enclosed {
            answer.elements.intersect(&by_geometry());
            return Answer::of_elements(answer.elements);
        }
        answer
    }

    fn cast(&self, query: &Query, pixel: Pixel) -> Vec<Hit> {
        let mut hits = self.spatial.cast_at(
            self.scene,
            self.view,
            pixel,
            query.method,
            query.all,
            &query.filter,
        );
        if self.view.is_orthographic() {
            hits.iter_mut()
                .for_each(|hit| hit.distance = hit.position.distance(self.view.camera().eye));
        }
        hits
    }
}
