//! The CPU methods: a ray against triangles or proxies.
//!
//! The trees are walked in single precision with a beam that cannot lose the ray. Hits are found in double precision.

use std::cmp::Reverse;
use std::sync::Arc;

use glam::{DVec3, Vec3};

use super::bvh::aside;
use super::bvh::{Beam, Inverse, UNLIMITED};
use super::objects::{Contents, ObjectTree};
use super::packet::Sieve;
use super::shape::Placed;
use super::solids::first_crossing;
use super::sprites;
use super::watertight::{Crossing, Sight, blend};
use super::{AreaCuller, Spatial};
use crate::query::{Filter, Hit, Method, Pixel};
use crate::scene::{Object, Picking, Posed, Ray, Scene, Topology, View, describe_surface};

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
    /// A line repeats its second corner, and a point its only one.
    Element {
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
            Part::Element {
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
        let cast = Cast::new(self, scene, ray, method, filter);
        cast.map_or(Vec::new(), |cast| cast.hits(all, Vec::new()))
    }

    /// As [`cast`](Self::cast) through a pixel's centre. Such a ray also hits points and lines, as wide as they are drawn.
    pub(crate) fn cast_at(
        &self,
        scene: &Scene,
        view: &View,
        pixel: Pixel,
        method: Method,
        all: bool,
        filter: &Filter,
    ) -> Vec<Hit> {
        let Some(cast) = Cast::new(self, scene, view.ray(pixel), method, filter) else {
            return Vec::new();
        };
        let sprites = if self.has_sprites && method == Method::Ray {
            cast.sprites(view, pixel)
        } else {
            Vec::new()
        };
        cast.hits(all, sprites)
    }

    /// How far a ray gets before a triangle stops it, a blocker's too.
    pub(super) fn distance_along(&self, scene: &Scene, ray: Ray, filter: &Filter) -> f64 {
        let cast = Cast::new(self, scene, ray, Method::Ray, filter);
        let nearest = cast.and_then(|cast| cast.nearest(&self.objects, None));
        nearest.map_or(f64::INFINITY, |contact| contact.distance)
    }

    /// How far a ray gets before it meets either side of one object's triangles, whatever is cut away.
    pub(crate) fn distance_within(&self, placed: &Placed, ray: Ray) -> Option<f64> {
        let sight = Sight::new(ray)?;
        let beam = Beam::new(
            Ray {
                origin: ray.origin - placed.posed.world_from_local.translation,
                ..sight.ray
            },
            DVec3::splat(ray.origin.abs().max_element() * ROUNDING),
            DVec3::splat(ROUNDING),
        );
        let meets = |boxes: &_| beam.meets_turned(boxes, placed.posed.world_from_local.matrix3);
        let mut distances = Vec::new();
        self.meshes[placed.object.mesh.index()].clusters_where(&placed.posed, meets, |cluster| {
            let triangles = placed
                .shapes_in(cluster)
                .filter(|shape| shape.is_triangle());
            distances.extend(
                triangles.filter_map(|shape| Some(sight.crosses(&shape.corners)?.distance)),
            );
        });
        distances.into_iter().reduce(f64::min)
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
    /// `None` if the ray is not finite or has no direction.
    fn new(
        spatial: &'a Spatial,
        scene: &'a Scene,
        ray: Ray,
        method: Method,
        filter: &'a Filter,
    ) -> Option<Self> {
        assert!(method.runs_on_cpu(), "{method} is not a CPU method");
        Some(Self {
            spatial,
            scene,
            method,
            filter,
            origin_reach: ray.origin.abs().max_element(),
            sight: Sight::new(ray)?,
        })
    }

    /// `sprites` are contacts that are already known.
    fn hits(&self, all: bool, sprites: Vec<Contact<'a>>) -> Vec<Hit> {
        let build = || ObjectTree::new(self.scene, Contents::Proxies);
        let objects = match self.method {
            Method::Ray => &self.spatial.objects,
            _ => self
                .spatial
                .proxies
                .get_or_init(|| aside(self.scene.object_count(), build)),
        };
        if all {
            return self.stack(objects, sprites);
        }
        let mut best = None;
        for contact in sprites {
            if self.beats(&contact, &best) {
                best = Some(contact);
            }
        }
        let nearest = self.nearest(objects, best);
        Vec::from_iter(nearest.and_then(|contact| self.report(&contact)))
    }

    /// The best point or line of each object at a pixel. Its distance is where the ray is as deep as it.
    fn sprites(&self, view: &View, pixel: Pixel) -> Vec<Contact<'a>> {
        let culler = AreaCuller::new(self.spatial, self.scene, view, pixel.into());
        let per_depth = 1.0 / self.sight.ray.direction.dot(view.forward);
        let mut contacts = Vec::new();
        culler.objects(Some(self.filter), |slot| {
            let placed = Placed::new(self.scene, slot);
            if !placed.posed.mesh.has_sprites {
                return;
            }
            let mut best = None;
            culler.clusters(slot, |cluster| {
                if placed.topology(cluster) == Topology::Triangles {
                    return;
                }
                for shape in placed.shapes_in(cluster) {
                    let Some((depth, barycentric)) =
                        sprites::covering(&placed, &shape, view, pixel)
                    else {
                        continue;
                    };
                    let part = Part::Element {
                        is_transparent: placed.material(&shape).is_transparent(),
                        element_index: shape.element_index,
                        barycentric,
                        corners: shape.corners,
                    };
                    let contact = Contact {
                        distance: depth * per_depth,
                        slot,
                        part,
                    };
                    if self.beats(&contact, &best) {
                        best = Some(contact);
                    }
                }
            });
            contacts.extend(best);
        });
        contacts
    }

    fn nearest(&self, objects: &ObjectTree, mut best: Option<Contact<'a>>) -> Option<Contact<'a>> {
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
        objects.tree().trace(
            &self.beam_from(objects.origin),
            self.limit_behind(&best),
            fetch,
            |slot| {
                self.improve_on(&mut best, slot);
                self.limit_behind(&best)
            },
        );
        best
    }

    fn stack(&self, objects: &ObjectTree, mut contacts: Vec<Contact<'a>>) -> Vec<Hit> {
        let beam = self.beam_from(objects.origin);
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
        // An object may be met again on its cap, or on a line or a point.
        let mut seen = std::collections::HashSet::new();
        let hits = contacts.iter().map_while(|contact| self.report(contact));
        hits.filter(|hit| seen.insert(hit.id)).collect()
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
            let distance = first_crossing(&self.sight.ray, &solid, self.scene.cutting_planes());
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
        let is_transparent = material.is_transparent();
        let contact = Contact {
            distance,
            slot,
            part: Part::Element {
                is_transparent,
                element_index,
                barycentric,
                corners,
            },
        };
        if (is_clockwise == posed.mirrored || material.double_sided)
            && self.beats(&contact, best)
            && !self.scene.is_cut(slot, blend(&corners, barycentric))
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
            Part::Element {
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
                if hit.normal.is_none() {
                    // A point or a line lies beside the ray.
                    hit.distance = hit.position.distance(ray.origin);
                }
            }
        }
        Some(hit)
    }
}
