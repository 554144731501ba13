//! The CPU methods: a ray against triangles or proxies.
//!
//! The trees are walked in single precision with a beam that cannot lose the ray. Hits are found in double precision.

use std::cmp::Reverse;
use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::Spatial;
use super::beam::{Beam, Inverse, UNLIMITED};
use super::bvh::aside;
use super::objects::{Contents, ObjectTree};
use super::packet::Sieve;
use super::solids::first_crossing;
use super::watertight::{Crossing, Sight, blend};
use crate::query::{Filter, Hit, Method};
use crate::scene::{Alpha, Object, Picking, Posed, Ray, Scene, describe_surface};

/// Bounds the relative error of a distance or a world position. Surfaces no further apart are at one depth.
const ROUNDING: f64 = 1e-13;
/// Bounds the relative error of going through an [`Inverse`].
const INVERSE_ROUNDING: f64 = 1e-9;

/// Where the ray meets an object.
struct Contact<'a> {
    distance: f64,
    slot: u32,
    part: Part<'a>,
}

enum Part<'a> {
    Triangle {
        is_transparent: bool,
        element_index: u32,
        barycentric: DVec3,
        corners: [DVec3; 3],
    },
    Proxy(Option<&'a Arc<str>>),
}

impl Contact<'_> {
    /// Of surfaces at one depth, the GPU shows the one that it draws last.
    fn draw_rank(&self) -> (bool, u32, u32) {
        match self.part {
            Part::Triangle {
                is_transparent,
                element_index,
                ..
            } => (is_transparent, self.slot, element_index),
            Part::Proxy(_) => (false, self.slot, 0),
        }
    }
}

impl Spatial {
    /// The nearest hit, or with `all` one for each object, near to far, up to the first blocker.
    /// A ray that is not finite or has no direction hits nothing.
    pub(crate) fn cast(
        &self,
        scene: &Scene,
        ray: Ray,
        method: Method,
        all: bool,
        filter: &Filter,
    ) -> Vec<Hit> {
        assert!(method.runs_on_cpu(), "{method} is not a CPU method");
        let Some(sight) = Sight::new(ray) else {
            return Vec::new();
        };
        let objects = match method {
            Method::Ray => &self.objects,
            _ => self.proxies.get_or_init(|| {
                aside(scene.object_count(), || {
                    ObjectTree::new(scene, Contents::Proxies)
                })
            }),
        };
        let cast = Cast {
            spatial: self,
            scene,
            method,
            filter,
            origin_reach: ray.origin.abs().max_element(),
            sight,
        };
        if all {
            cast.stack(objects)
        } else {
            cast.nearest(objects)
        }
    }
}

struct Cast<'a> {
    spatial: &'a Spatial,
    scene: &'a Scene,
    method: Method,
    filter: &'a Filter,
    sight: Sight,
    origin_reach: f64,
}

impl<'a> Cast<'a> {
    fn nearest(&self, objects: &ObjectTree) -> Vec<Hit> {
        let mut best = None;
        let fetch = |slot: u32| {
            let entry = &self.scene.objects.entries[slot as usize];
            let transform = &entry.object.transform;
            std::hint::black_box((
                entry.id,
                entry.object.mesh,
                transform.matrix3.x_axis.x,
                transform.translation.x,
            ));
        };
        objects
            .tree()
            .trace(&self.beam_from(objects.origin), UNLIMITED, fetch, |slot| {
                self.improve_on(&mut best, slot);
                self.limit_behind(&best)
            });
        best.and_then(|contact| self.report(&contact))
            .into_iter()
            .collect()
    }

    fn stack(&self, objects: &ObjectTree) -> Vec<Hit> {
        let (beam, mut contacts) = (self.beam_from(objects.origin), Vec::new());
        let visit = |slot: u32| {
            let mut best = None;
            self.improve_on(&mut best, slot);
            contacts.extend(best);
        };
        objects.tree().search(|boxes| beam.meets(boxes), visit);
        contacts.sort_unstable_by(|a, b| a.distance.total_cmp(&b.distance));
        for tied in
            contacts.chunk_by_mut(|near, far| far.distance <= self.just_behind(near.distance))
        {
            let distance = tied[0].distance;
            tied.iter_mut()
                .for_each(|contact| contact.distance = distance);
            tied.sort_unstable_by_key(|contact| Reverse(contact.draw_rank()));
        }
        contacts
            .iter()
            .map_while(|contact| self.report(contact))
            .collect()
    }

    /// In world coordinates measured from `origin`.
    fn beam_from(&self, origin: DVec3) -> Beam {
        let ray = Ray {
            origin: self.sight.ray.origin - origin,
            ..self.sight.ray
        };
        Beam::new(
            ray,
            DVec3::splat(self.origin_reach * ROUNDING),
            DVec3::splat(ROUNDING),
        )
    }

    /// The greatest distance that ties with this one.
    fn just_behind(&self, distance: f64) -> f64 {
        distance + (distance + self.origin_reach) * ROUNDING
    }

    /// How far a search must still look.
    fn limit_behind(&self, best: &Option<Contact>) -> f32 {
        let rounded_up =
            |distance: f64| distance as f32 * (1.0 + 2.0 * f32::EPSILON) + f32::MIN_POSITIVE;
        best.as_ref().map_or(UNLIMITED, |best| {
            rounded_up(self.just_behind(best.distance)).min(UNLIMITED)
        })
    }

    fn beats(&self, contact: &Contact, best: &Option<Contact>) -> bool {
        best.as_ref().is_none_or(|best| {
            self.just_behind(contact.distance) < best.distance
                || (contact.distance <= self.just_behind(best.distance)
                    && contact.draw_rank() > best.draw_rank())
        })
    }

    /// Replaces `best` if the object in a slot has something better.
    fn improve_on(&self, best: &mut Option<Contact<'a>>, slot: u32) {
        let Some((_, object, _)) = super::respond(self.scene, slot, self.filter) else {
            return;
        };
        if self.method == Method::Ray {
            return self.try_triangles(best, slot, object);
        }
        self.scene.visit_proxies(slot, self.method, |solid, name| {
            let distance = first_crossing(&self.sight.ray, &solid, self.scene.sections());
            let contact = distance.map(|distance| Contact {
                distance,
                slot,
                part: Part::Proxy(name),
            });
            if contact
                .as_ref()
                .is_some_and(|contact| self.beats(contact, best))
            {
                *best = contact;
            }
        });
    }

    fn try_triangles(&self, best: &mut Option<Contact<'a>>, slot: u32, object: &Object) {
        let posed = self.scene.posed(object);
        let (triangles, transform) = (
            self.spatial.triangles.of(object, &posed),
            &posed.world_from_local,
        );
        let limit = self.limit_behind(best);
        let mut try_item = |item: u32, sieve: &Sieve| {
            triangles.visit(item, &posed, sieve, |element_index, [a, b, c]| {
                let world = |corner: Vec3| transform.transform_point3(corner.as_dvec3());
                self.try_triangle(
                    best,
                    slot,
                    &posed,
                    element_index,
                    [world(a), world(b), world(c)],
                );
            });
            self.limit_behind(best)
        };
        if let Some(inverse) = Inverse::of(transform) {
            let away = (self.sight.ray.origin - transform.translation)
                .abs()
                .max_element();
            let width = inverse.gain * (self.origin_reach * ROUNDING + away * INVERSE_ROUNDING);
            let (ray, spread) = (
                inverse.ray(&self.sight.ray),
                inverse.gain * INVERSE_ROUNDING,
            );
            let sieve = Sieve::new(
                &ray,
                width,
                spread,
                posed.local_bounds.reach().max_element(),
            );
            triangles.tree.trace(
                &Beam::new(ray, width, spread),
                limit,
                |_| (),
                |item| try_item(item, &sieve),
            );
        } else {
            let beam = self.beam_from(transform.translation);
            let meets = |boxes: &_| beam.meets_turned(boxes, transform.matrix3);
            triangles
                .tree
                .search(meets, |item| _ = try_item(item, &Sieve::OPEN));
        }
    }

    #[inline]
    fn try_triangle(
        &self,
        best: &mut Option<Contact>,
        slot: u32,
        posed: &Posed,
        element_index: u32,
        corners: [DVec3; 3],
    ) {
        let Some(Crossing {
            distance,
            barycentric,
            is_clockwise,
        }) = self.sight.crosses(&corners)
        else {
            return;
        };
        let (primitive, element) = posed.mesh.element_at(element_index);
        let object = &self.scene.objects.entries[slot as usize].object;
        let material = self.scene.material_of(object, primitive);
        let is_transparent = material.alpha == Alpha::Blend;
        let contact = Contact {
            distance,
            slot,
            part: Part::Triangle {
                is_transparent,
                element_index,
                barycentric,
                corners,
            },
        };
        if (is_clockwise == posed.mirrored || material.double_sided)
            && self.beats(&contact, best)
            && !self.scene.is_cut(blend(&corners, barycentric))
            && self
                .scene
                .is_covered(material, primitive, element, barycentric.as_vec3())
        {
            *best = Some(contact);
        }
    }

    /// The hit that a contact is, unless its object blocks.
    fn report(&self, contact: &Contact) -> Option<Hit> {
        let (scene, ray) = (self.scene, &self.sight.ray);
        let (id, object, Picking::Pickable) = super::respond(scene, contact.slot, self.filter)?
        else {
            return None;
        };
        let along_ray = ray.origin + ray.direction * contact.distance;
        let mut hit = scene.hit_on(id, scene.objects.removals, along_ray, contact.distance);
        match contact.part {
            Part::Proxy(name) => hit.proxy = name.cloned(),
            Part::Triangle {
                element_index,
                barycentric,
                corners: corners @ [a, b, c],
                ..
            } => {
                let normal = (b - a).cross(c - a).normalize_or(-ray.direction);
                let facing = if normal.dot(ray.direction) > 0.0 {
                    -normal
                } else {
                    normal
                };
                hit.position = blend(&corners, barycentric);
                describe_surface(
                    &mut hit,
                    &scene.meshes[object.mesh],
                    element_index,
                    barycentric,
                    facing,
                );
            }
        }
        Some(hit)
    }
}
