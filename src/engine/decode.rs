//! Turns a finished job into an answer.

use std::collections::HashMap;

use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::jobs::PendingQuery;
use crate::pick::{self, Status};
use crate::query::{Answer, ElementSet, Hit, ObjectId, Part, Pixel, PixelSet, Query, Rect};
use crate::render::{FrameInputs, HitRecord, KeyWindows, Renderer, ShownElement};
use crate::scene::{Scene, View, describe_surface};

/// How things stood when a query was made. The scene may have changed since.
#[derive(Clone, Copy)]
pub(super) struct QuerySnapshot {
    pub view: View,
    pub time: Option<f64>,
    pub scene_identity: u64,
    pub removals: u32,
    /// The last one that has any of the query's work.
    pub submission: u64,
}

impl QuerySnapshot {
    /// Taken once the query is submitted.
    pub fn now(renderer: &Renderer, inputs: FrameInputs) -> Self {
        let scene = inputs.scene;
        Self {
            submission: renderer.submitted(),
            view: *inputs.view,
            time: scene.time(),
            scene_identity: scene.identity.0,
            removals: scene.objects.removals,
        }
    }

    pub fn answer(
        &self,
        renderer: &mut Renderer,
        scene: &Scene,
        query: &Query,
        job: &PendingQuery,
    ) -> Result<Answer, pick::Error> {
        let at = match (job, query.at()) {
            (PendingQuery::Known(answer), _) => return Ok(answer.clone()),
            (PendingQuery::Region(bits), _) => {
                return Ok(Answer::of_region(self.objects(scene, bits.values())));
            }
            (
                PendingQuery::Elements {
                    shown,
                    pixels,
                    only,
                },
                _,
            ) => return Ok(self.elements(renderer, shown.values(), pixels, only.as_ref())),
            (_, None) => return Ok(Answer::default()),
            (_, Some(at)) => at,
        };
        let hits = match job {
            PendingQuery::Nothing
            | PendingQuery::Known(_)
            | PendingQuery::Region(_)
            | PendingQuery::Elements { .. } => Vec::new(),
            PendingQuery::Pick { ticket, .. } => {
                let found = match renderer.pick_result(*ticket) {
                    Status::Hit(hit) => vec![hit],
                    Status::Hits(hits) => hits,
                    Status::Miss => Vec::new(),
                    Status::Failed(error) => return Err(error),
                    Status::Pending => unreachable!("the job's submission has finished"),
                };
                let wanted = found.iter().take(if query.all { usize::MAX } else { 1 });
                // A blocker has no ID, and ends the list.
                wanted
                    .map_while(|found| self.hit(renderer, scene, &bytemuck::cast(found.payload)))
                    .collect()
            }
            PendingQuery::Hits {
                records,
                first,
                area,
            } => {
                let records = area.pixels().zip(&records.values()[*first..]);
                match query.radius {
                    None => records
                        .filter_map(|(_, record)| self.hit(renderer, scene, record))
                        .collect(),
                    Some(radius) => {
                        let seen = records.map(|(pixel, record)| {
                            (pixel, record.id, record.position.length().into(), record)
                        });
                        nearby(at, radius, seen, |record| self.hit(renderer, scene, record))
                    }
                }
            }
            PendingQuery::Keys {
                windows,
                first,
                window,
                centre,
            } => self
                .key_hit(scene, query, windows, *first, *window, *centre)
                .into_iter()
                .collect(),
        };
        Ok(Answer::of_pixel(at, hits).at_level(query.level))
    }

    /// The elements that show at a region's pixels. An object that shows only its cut face is found without any.
    fn elements(
        &self,
        renderer: &Renderer,
        shown: &[ShownElement],
        pixels: &PixelSet,
        only: Option<&ElementSet>,
    ) -> Answer {
        let is_in = |place: usize| pixels.inside.as_ref().is_none_or(|inside| inside[place]);
        let places = (0..shown.len()).filter(|&place| shown[place].id != 0 && is_in(place));
        let mut found: Vec<_> = places.map(|place| shown[place]).collect();
        found.dedup();
        found.par_sort_unstable_by_key(|one| (one.id, one.mesh, one.element_index));
        let mut objects = Vec::new();
        let mut elements = ElementSet::default();
        for of_mesh in found.chunk_by(|a, b| (a.id, a.mesh) == (b.id, b.mesh)) {
            let id = ObjectId::new(of_mesh[0].id).expect("empty pixels are left out");
            let mesh = renderer.mesh_as_submitted(of_mesh[0].mesh, self.submission);
            objects.push(id);
            if !mesh.mesh.is_cap() {
                let parts = of_mesh.iter().map(|one| Part::Element(one.element_index));
                elements.insert(id, mesh.revision.get(), parts.collect());
            }
        }
        objects.dedup();
        if let Some(only) = only {
            elements.intersect(only);
            return Answer::of_elements(elements);
        }
        Answer {
            elements,
            ..Answer::of_region(objects)
        }
    }

    fn hit(&self, renderer: &Renderer, scene: &Scene, record: &HitRecord) -> Option<Hit> {
        let from_eye = record.position.as_dvec3();
        let mut hit = scene.hit_on(
            ObjectId::new(record.id)?,
            self.removals,
            self.view.camera().eye + from_eye,
            from_eye.length(),
        );
        let DVec2 {
            x: second,
            y: third,
        } = record.barycentric.as_dvec2();
        let barycentric = DVec3::new((1.0 - second - third).max(0.0), second, third);
        // Adding zero turns -0 into 0.
        let normal = record.normal.as_dvec3().normalize_or_zero() + 0.0;
        describe_surface(
            &mut hit,
            renderer.mesh_as_submitted(record.mesh, self.submission),
            record.element_index,
            barycentric,
            normal,
        );
        Some(hit)
    }

    /// The objects that were in these slots, and still are.
    fn objects(&self, scene: &Scene, bits: &[u32]) -> Vec<ObjectId> {
        let words = scene
            .objects
            .entries
            .chunks(32)
            .zip(bits)
            .filter(|&(_, &word)| word != 0);
        let marked = words.flat_map(|(entries, word)| {
            entries
                .iter()
                .enumerate()
                .filter(move |(bit, _)| word >> bit & 1 == 1)
        });
        marked
            .filter(|(_, entry)| entry.born <= self.removals)
            .filter_map(|(_, entry)| entry.id)
            .collect()
    }

    /// The window's commonest object, at its pixel closest to the centre. That pixel also settles a tie.
    fn key_hit(
        &self,
        scene: &Scene,
        query: &Query,
        windows: &KeyWindows,
        first: usize,
        window: Rect,
        centre: Pixel,
    ) -> Option<Hit> {
        let keyed = || {
            window
                .pixels()
                .zip(first..)
                .map(|(pixel, index)| (pixel, windows.pixel(index)))
                .filter(|(_, (id, _))| *id != 0)
        };
        let mut counts = HashMap::new();
        keyed().for_each(|(_, (id, _))| *counts.entry(id).or_insert(0) -= 1);
        let (pixel, (id, depth)) = keyed()
            .min_by_key(|&(pixel, (id, _))| (counts[&id], squared_distance(pixel, centre)))?;
        let ray = self
            .view
            .scaled(query.scale)
            .ray_through(DVec2::new(pixel.x.into(), pixel.y.into()) + 0.5);
        let position = ray.origin + ray.direction * depth;
        Some(scene.hit_on(
            ObjectId::new(id)?,
            self.removals,
            position,
            position.distance(self.view.camera().eye),
        ))
    }
}

fn squared_distance(a: Pixel, b: Pixel) -> u128 {
    u128::from(a.x.abs_diff(b.x)).pow(2) + u128::from(a.y.abs_diff(b.y)).pow(2)
}

/// Each object within `radius` once, where it is closest to `at` and then nearest, and in that order.
/// `seen` gives pixels with their ID or 0, their distance from the eye, and what `hit` needs.
pub(super) fn nearby<T>(
    at: Pixel,
    radius: f64,
    seen: impl Iterator<Item = (Pixel, u32, f64, T)>,
    hit: impl Fn(T) -> Option<Hit>,
) -> Vec<Hit> {
    let mut best: HashMap<u32, ((u128, u64), T)> = HashMap::new();
    for (pixel, id, distance, surface) in seen {
        // Distances are not negative, so their bits sort as they do.
        let rank = (squared_distance(pixel, at), distance.to_bits());
        if id != 0
            && rank.0 as f64 <= radius * radius
            && best.get(&id).is_none_or(|(known, _)| rank < *known)
        {
            best.insert(id, (rank, surface));
        }
    }
    let mut best: Vec<_> = best.into_iter().collect();
    best.sort_unstable_by_key(|&(id, (rank, _))| (rank, id));
    let placed = best
        .into_iter()
        .map(|(_, ((squared, _), surface))| ((squared as f64).sqrt(), surface));
    placed
        .filter_map(|(pixels, surface)| {
            Some(Hit {
                pixel_distance: Some(pixels),
                ..hit(surface)?
            })
        })
        .collect()
}
