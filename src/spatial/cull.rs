//! Finds the clusters that the pick pass must draw: those whose boxes meet the frustum of a few pixels.
//!
//! The frustum is widened by more than the GPU's rounding can move a vertex, so culling never changes a pick.

use std::ops::Range;

use glam::{DMat3, DVec2, DVec3};

use super::Spatial;
use super::bvh::{Beam, Inverse};
use crate::query::{Filter, Rect};
use crate::scene::{Ray, Scene, View};

/// Bounds the relative error of a vertex's whole way through single precision.
pub(super) const GPU_ROUNDING: f64 = 2e-6;
/// Bounds the relative error of a position that is split into two single-precision numbers.
const SPLIT_ROUNDING: f64 = 2e-14;
/// Covers the rule's snapping, in pixels.
const MARGIN: f64 = 0.25;

/// A run of one object's clusters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Candidate {
    pub slot: u32,
    /// Indices into the mesh's clusters.
    pub clusters: Range<u32>,
}

impl Spatial {
    /// Replaces `out` with all that may cover a pixel centre of `area`, in draw order.
    /// Leaves out objects that move on the GPU, hidden ones, and any that the query with this filter passes through.
    pub(crate) fn cull(
        &self,
        scene: &Scene,
        view: &View,
        area: Rect,
        filter: Option<&Filter>,
        out: &mut Vec<Candidate>,
    ) {
        out.clear();
        let culler = AreaCuller::new(self, scene, view, area);
        culler.objects(filter, |slot| {
            culler.clusters(slot, |cluster| {
                out.push(Candidate {
                    slot,
                    clusters: cluster..cluster + 1,
                })
            });
        });
        out.sort_unstable_by_key(|candidate| {
            u64::from(candidate.slot) << 32 | u64::from(candidate.clusters.start)
        });
        out.dedup_by(|next, run| {
            let follows = next.slot == run.slot && next.clusters.start == run.clusters.end;
            if follows {
                run.clusters.end = next.clusters.end;
            }
            follows
        });
    }
}

/// The two steps of [`Spatial::cull`], for a caller that has more to test between them.
pub(crate) struct AreaCuller<'a> {
    spatial: &'a Spatial,
    scene: &'a Scene,
    narrow: Shaft,
    /// For lines and points, if the scene has any.
    wide: Option<Shaft>,
}

impl<'a> AreaCuller<'a> {
    pub fn new(spatial: &'a Spatial, scene: &'a Scene, view: &View, area: Rect) -> Self {
        let narrow = Shaft::new(view, area, MARGIN);
        let wide = spatial
            .has_sprites
            .then(|| Shaft::new(view, area, MARGIN + scene.sprite_reach()));
        Self {
            spatial,
            scene,
            narrow,
            wide,
        }
    }

    /// Visits the slots of the objects that may cover the area, in no order.
    pub fn objects(&self, filter: Option<&Filter>, mut visit: impl FnMut(u32)) {
        let (scene, objects) = (self.scene, &self.spatial.objects);
        let beam = self
            .wide
            .as_ref()
            .unwrap_or(&self.narrow)
            .beam_from(objects.origin, 0.0);
        objects.tree().search(
            |boxes| beam.meets(boxes),
            |slot| {
                let is_drawn = match filter {
                    Some(filter) => super::respond(scene, slot, filter).is_some(),
                    None => scene.objects.entries[slot as usize].object.visible,
                };
                if is_drawn && !scene.is_agent(slot) {
                    visit(slot);
                }
            },
        );
    }

    /// Visits the clusters of one object that may cover the area, in no order.
    pub fn clusters(&self, slot: u32, keep: impl FnMut(u32)) {
        let object = &self.scene.objects.entries[slot as usize].object;
        let posed = &self.scene.posed(object);
        let index = &self.spatial.meshes[object.mesh.index()];
        let shaft = self
            .wide
            .as_ref()
            .filter(|_| posed.mesh.has_sprites)
            .unwrap_or(&self.narrow);
        let transform = &posed.world_from_local;
        let reach = transform.matrix3.abs() * posed.local_bounds.reach()
            + (transform.translation - shaft.eye).abs();
        let rounding = reach.max_element() * GPU_ROUNDING;
        match Inverse::of(transform) {
            Some(inverse) => {
                let beam = shaft.beam_within(&inverse, rounding);
                index.clusters_where(posed, |boxes| beam.meets(boxes), keep);
            }
            None => {
                let beam = shaft.beam_from(transform.translation, rounding);
                index.clusters_where(
                    posed,
                    |boxes| beam.meets_turned(boxes, transform.matrix3),
                    keep,
                );
            }
        }
    }
}

/// The frustum of a rectangle in the image.
struct Shaft {
    eye: DVec3,
    /// Through the rectangle's middle, with depth as its parameter.
    axis: Ray,
    /// From the axis to the middles of two sides: at depth 1 in perspective, else everywhere.
    half_sides: [DVec3; 2],
    is_parallel: bool,
    /// What the GPU's rounding adds to the width and to the spread, along every world axis.
    rounding: (f64, f64),
}

impl Shaft {
    /// Around the pixel centres of `area`, and `margin` pixels more.
    fn new(view: &View, area: Rect, margin: f64) -> Self {
        let [first, last] =
            [area.min(), area.max()].map(|pixel| DVec2::new(pixel.x.into(), pixel.y.into()) + 0.5);
        let (eye, axis) = (view.camera().eye, view.ray_through((first + last) / 2.0));
        let half = ((last - first) / 2.0 + margin) / view.focal;
        let is_parallel = view.is_orthographic();
        let (half_width, half_spread) = if is_parallel {
            (half.length(), 0.0)
        } else {
            (0.0, half.length())
        };
        let rounding = (
            ((axis.origin - eye).abs().max_element() + half_width) * GPU_ROUNDING
                + eye.abs().max_element() * SPLIT_ROUNDING,
            (axis.direction.abs().max_element() + half_spread) * GPU_ROUNDING,
        );
        Self {
            eye,
            axis,
            half_sides: [view.right * half.x, view.down * half.y],
            is_parallel,
            rounding,
        }
    }

    /// In world coordinates measured from `origin`, `extra` wider.
    fn beam_from(&self, origin: DVec3, extra: f64) -> Beam {
        self.beam(
            Ray {
                origin: self.axis.origin - origin,
                ..self.axis
            },
            &DMat3::IDENTITY,
            DVec3::ONE,
            extra,
        )
    }

    /// In an object's coordinates, `extra` world units wider.
    fn beam_within(&self, inverse: &Inverse, extra: f64) -> Beam {
        self.beam(
            inverse.ray(&self.axis),
            &inverse.matrix,
            inverse.gain,
            extra,
        )
    }

    #[inline]
    fn beam(&self, axis: Ray, from_world: &DMat3, gain: DVec3, extra: f64) -> Beam {
        let across =
            (*from_world * self.half_sides[0]).abs() + (*from_world * self.half_sides[1]).abs();
        let (width, spread) = (gain * (self.rounding.0 + extra), gain * self.rounding.1);
        if self.is_parallel {
            Beam::new(axis, width + across, spread)
        } else {
            Beam::new(axis, width, spread + across)
        }
    }
}
