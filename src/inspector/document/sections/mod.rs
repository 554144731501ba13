//! The section planes and the section box as the user has set them up. The scene holds only those that are on.

mod handle;

use glam::DVec3;

pub use self::handle::{Grab, Handle, Held};
use crate::review::Review;
use vkpick::Hit;
use vkpick::scene::{Bounds, MAX_SECTIONS, Scene, SceneError, Section};

/// A plane that is aligned to a face stays this share of the scene's diagonal in front of it. Right on the face,
/// rounding would cut away half of its pixels.
const FACE_CLEARANCE: f64 = 1e-5;
/// A new box is this share of its diagonal larger on every side than what it is fitted to.
const BOX_MARGIN: f64 = 0.01;

/// Cuts away the side that its normal points at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    /// Of unit length.
    pub normal: DVec3,
    pub distance: f64,
    pub is_on: bool,
    /// Whether it was on when all were last switched off together.
    resumes: bool,
}

impl Plane {
    pub fn through(point: DVec3, normal: DVec3) -> Self {
        Self {
            // Adding zero turns -0 into 0, which reads better in a copied command.
            normal: normal + 0.0,
            distance: normal.dot(point) + 0.0,
            is_on: true,
            resumes: true,
        }
    }

    /// The same plane, keeping the other side.
    pub fn flipped(self) -> Self {
        Self::through(self.normal * self.distance, -self.normal)
    }

    /// The point of the plane that is nearest to another.
    pub fn nearest(&self, point: DVec3) -> DVec3 {
        point - self.normal * (self.normal.dot(point) - self.distance)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SectionBox {
    pub bounds: Bounds,
    pub is_on: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sections {
    /// At most [`MAX_SECTIONS`].
    pub planes: Vec<Plane>,
    pub section_box: Option<SectionBox>,
    pub has_caps: bool,
    pub shows_handles: bool,
    /// The whole scene, which planes start in the middle of and move within.
    extent: Bounds,
}

impl Default for Sections {
    fn default() -> Self {
        Self {
            planes: Vec::new(),
            section_box: None,
            has_caps: true,
            shows_handles: true,
            extent: Bounds::of([DVec3::NEG_ONE, DVec3::ONE]),
        }
    }
}

impl Sections {
    /// The cuts that a review has given its scene, and those that it has switched off.
    pub fn of(scene: &Scene, review: &Review, extent: Bounds) -> Self {
        let plane = |normal: DVec3, distance: f64, is_on| {
            // A normal that this wrote comes back to the last bit, so that the picture does.
            let length = if (normal.length() - 1.0).abs() < 1e-12 {
                1.0
            } else {
                normal.length()
            };
            Plane {
                distance: distance / length,
                is_on,
                ..Plane::through(DVec3::ZERO, normal / length)
            }
        };
        let on = scene
            .sections()
            .iter()
            .map(|cut| plane(cut.normal, cut.distance, true));
        let off = review
            .sections_off
            .iter()
            .map(|&[x, y, z, distance]| plane(DVec3::new(x, y, z), distance, false));
        let spare_box = review
            .section_box_off
            .map(|numbers| Bounds::of(numbers.chunks(3).map(DVec3::from_slice)));
        let is_on = scene.section_box().is_some();
        let usual = Self::default();
        Self {
            planes: on.chain(off).take(MAX_SECTIONS).collect(),
            section_box: scene
                .section_box()
                .or(spare_box)
                .map(|bounds| SectionBox { bounds, is_on }),
            has_caps: review.view.shot.cap.unwrap_or(true),
            extent: if extent.is_empty() {
                usual.extent
            } else {
                extent
            },
            ..usual
        }
    }

    /// Writes the cuts that are off into a review. Its view has those that are on.
    pub fn describe_spares(&self, review: &mut Review) {
        let off = self.planes.iter().filter(|plane| !plane.is_on);
        review.sections_off = off
            .map(|plane| plane.normal.extend(plane.distance).into())
            .collect();
        let spare_box = self
            .section_box
            .filter(|own| !own.is_on)
            .map(|own| own.bounds);
        review.section_box_off =
            spare_box.map(|Bounds { min, max }| [min.x, min.y, min.z, max.x, max.y, max.z]);
    }

    pub fn extent(&self) -> Bounds {
        self.extent
    }

    pub fn apply(&self, scene: &mut Scene) -> Result<(), SceneError> {
        let on = self.planes.iter().filter(|plane| plane.is_on);
        let section = |plane: &Plane| Section {
            normal: plane.normal,
            distance: plane.distance,
        };
        scene.set_sections(&on.map(section).collect::<Vec<_>>())?;
        scene.set_section_box(self.cutting_box())?;
        scene.set_caps(self.has_caps && (self.has_plane_on() || self.cutting_box().is_some()));
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.planes.is_empty() && self.section_box.is_none()
    }

    pub fn has_plane_on(&self) -> bool {
        self.planes.iter().any(|plane| plane.is_on)
    }

    pub fn cutting_box(&self) -> Option<Bounds> {
        let on = self.section_box.filter(|section_box| section_box.is_on);
        on.map(|section_box| section_box.bounds)
    }

    pub fn can_add_plane(&self) -> bool {
        self.planes.len() < MAX_SECTIONS
    }

    /// Switches all planes off, or those on again that were. With none, it adds one.
    pub fn toggle_planes(&mut self, toward_eye: DVec3) {
        if self.planes.is_empty() {
            return self.add_plane(toward_eye);
        }
        let were_on = self.has_plane_on();
        let none_resumes = !self.planes.iter().any(|plane| plane.resumes);
        for plane in &mut self.planes {
            if were_on {
                plane.resumes = std::mem::take(&mut plane.is_on);
            } else {
                plane.is_on = plane.resumes || none_resumes;
            }
        }
    }

    /// Adds a plane across the axis that most nearly faces the eye, of those that have none yet.
    pub fn add_plane(&mut self, toward_eye: DVec3) {
        let is_taken = |axis: DVec3| self.planes.iter().any(|plane| plane.normal.abs() == axis);
        let merit = |axis: DVec3| axis.dot(toward_eye).abs() - f64::from(is_taken(axis)) * 2.0;
        let axes = DVec3::AXES.into_iter();
        let best = axes.max_by(|&a, &b| merit(a).total_cmp(&merit(b)));
        if self.can_add_plane() {
            let axis = best.expect("there are three axes");
            self.planes.push(self.through_middle(axis, toward_eye));
        }
    }

    /// The plane across a direction that cuts away the eye's half of the scene.
    pub fn through_middle(&self, direction: DVec3, toward_eye: DVec3) -> Plane {
        let side = if direction.dot(toward_eye) < 0.0 {
            -1.0
        } else {
            1.0
        };
        Plane::through(self.extent.centre(), direction * side)
    }

    /// Lays a plane on a clicked face, to cut away what is in front of it. An index past the last plane adds one.
    pub fn align(&mut self, index: usize, hit: &Hit) {
        let Some(normal) = hit.normal.and_then(DVec3::try_normalize) else {
            return;
        };
        // A face that is square to an axis is so only as far as the file's rounding goes.
        let axis = normal.round();
        let normal = if normal.abs_diff_eq(axis, 1e-5) {
            axis
        } else {
            normal
        };
        let clearance = self.extent.size().length() * FACE_CLEARANCE;
        let plane = Plane::through(hit.position + normal * clearance, normal);
        if index < self.planes.len() {
            self.planes[index] = plane;
        } else if self.can_add_plane() {
            self.planes.push(plane);
        }
    }

    /// Switches the box off or on. The first time, it is fitted around `part`.
    pub fn toggle_box(&mut self, part: Bounds) {
        match &mut self.section_box {
            Some(section_box) => section_box.is_on = !section_box.is_on,
            None => self.fit_box(part),
        }
    }

    /// Puts the box around a part of the scene, or around all of it if that is empty.
    pub fn fit_box(&mut self, part: Bounds) {
        let has_size = !part.is_empty() && part.size() != DVec3::ZERO;
        let part = if has_size { part } else { self.extent };
        let margin = part.size().length() * BOX_MARGIN;
        let bounds = Bounds {
            min: part.min - margin,
            max: part.max + margin,
        };
        self.section_box = Some(SectionBox {
            bounds,
            is_on: true,
        });
    }

    /// The least and the greatest distance at which a plane across a direction meets the scene.
    pub fn travel(&self, direction: DVec3) -> [f64; 2] {
        let middle = direction.dot(self.extent.centre());
        let reach = direction.abs().dot(self.extent.size()) / 2.0;
        [middle - reach, middle + reach]
    }

    /// One in the middle of each plane that is on, and of each side of the box.
    pub fn handles(&self) -> Vec<Handle> {
        let mut handles = Vec::new();
        if !self.shows_handles {
            return handles;
        }
        for (index, plane) in self.planes.iter().enumerate() {
            handles.extend(plane.is_on.then(|| Handle {
                held: Held::Plane(index),
                position: plane.nearest(self.extent.centre()),
                direction: plane.normal,
            }));
        }
        if let Some(bounds) = self.cutting_box() {
            for (axis, unit) in DVec3::AXES.into_iter().enumerate() {
                for (is_max, direction) in [(false, -unit), (true, unit)] {
                    handles.push(Handle {
                        held: Held::BoxSide { axis, is_max },
                        position: bounds.centre() + direction * bounds.size() / 2.0,
                        direction,
                    });
                }
            }
        }
        handles
    }

    /// Moves a plane, or a side of the box, so that it goes through a point. It stops just outside the scene, and a
    /// side stops at the opposite one.
    pub fn move_to(&mut self, held: Held, point: DVec3) {
        let margin = self.extent.size().length() * BOX_MARGIN;
        let within_scene = |direction: DVec3| {
            let [least, most] = self.travel(direction);
            direction.dot(point).max(least - margin).min(most + margin)
        };
        match held {
            Held::Plane(index) => {
                if let Some(plane) = self.planes.get(index) {
                    self.planes[index].distance = within_scene(plane.normal);
                }
            }
            Held::BoxSide { axis, is_max } => {
                let place = within_scene(DVec3::AXES[axis]);
                match &mut self.section_box {
                    Some(SectionBox { bounds, .. }) if is_max => {
                        bounds.max[axis] = place.max(bounds.min[axis]);
                    }
                    Some(SectionBox { bounds, .. }) => {
                        bounds.min[axis] = place.min(bounds.max[axis])
                    }
                    None => {}
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn switching_all_planes_on_again_leaves_out_one_that_was_off() {
        let mut sections = Sections::default();
        let toward_eye = DVec3::new(-0.5, 0.2, 0.8);
        for _ in 0..3 {
            sections.add_plane(toward_eye);
        }
        sections.planes[1].is_on = false;
        let mut scene = Scene::new();
        let mut toggled = || {
            sections.toggle_planes(toward_eye);
            sections.apply(&mut scene).unwrap();
            Vec::from_iter(scene.sections().iter().map(|section| section.normal))
        };
        assert_eq!(toggled(), []);
        assert_eq!(toggled(), [DVec3::Z, DVec3::Y]);
    }
}
