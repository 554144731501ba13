//! The queries that run on the CPU.

use rayon::prelude::*;

use super::decode::nearby;
use super::jobs::pixels_of;
use super::{Engine, Error};
use crate::query::{Answer, Filter, Hit, Method, ObjectId, Pixel, Query};
use crate::scene::{Ray, Scene, View};
use crate::spatial::{Spatial, Volume};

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
        self.sync_for_cpu()?;
        Ok(self.spatial.cast(&self.scene, ray, method, all, filter))
    }

    /// The objects whose triangles overlap a volume, or with `wholly` lie inside it, sorted by ID.
    pub fn objects_in(
        &mut self,
        volume: &Volume,
        wholly: bool,
        filter: &Filter,
    ) -> Result<Vec<ObjectId>, Error> {
        self.sync_for_cpu()?;
        Ok(self.spatial.objects_in(&self.scene, volume, wholly, filter))
    }

    pub(super) fn refuse_cpu_on_flock(&self) -> Result<(), Error> {
        let reason = "a flock's positions live on the GPU, where no CPU method can see them: use ssbo, mrt or color";
        self.scene
            .flock
            .as_ref()
            .map_or(Ok(()), |_| Err(Error::Unsupported(reason.into())))
    }

    /// As [`sync`](Self::sync), with room for the trees that the first query on the CPU builds.
    pub(super) fn sync_for_cpu(&mut self) -> Result<(), Error> {
        self.refuse_cpu_on_flock()?;
        self.sync()?;
        Error::check_room(
            "the trees of the CPU's methods",
            self.spatial.bytes_for_lazy_trees,
        )?;
        self.spatial.bytes_for_lazy_trees = 0;
        Ok(())
    }

    pub(super) fn caster(&mut self) -> Result<Caster<'_>, Error> {
        self.sync_for_cpu()?;
        Ok(Caster {
            scene: &self.scene,
            spatial: &self.spatial,
            view: &self.view,
        })
    }
}

/// Answers pixel and region queries by casting rays.
pub(super) struct Caster<'a> {
    scene: &'a Scene,
    spatial: &'a Spatial,
    view: &'a View,
}

impl Caster<'_> {
    pub fn answer_all(&self, queries: &[Query], answers: &mut Vec<Answer>) {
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

    pub fn answer(&self, query: &Query) -> Answer {
        if let (Some(at), None) = (query.at(), query.radius) {
            return Answer::of_pixel(
                at,
                if self.view.rect().contains(at) {
                    self.cast(query, at)
                } else {
                    Vec::new()
                },
            );
        }
        let pixels: Vec<Pixel> =
            pixels_of(query, self.view.rect()).map_or(Vec::new(), |pixels| pixels.iter().collect());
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

    fn cast(&self, query: &Query, pixel: Pixel) -> Vec<Hit> {
        let mut hits = self.spatial.cast(
            self.scene,
            self.view.ray(pixel),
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
