//! A scene's triangles in a plain list, from which the right answers follow by trying every one.

use vkpick::ObjectId;
use vkpick::glam::{DVec2, DVec3};
use vkpick::scene::{Scene, View};

pub struct Triangle {
    pub id: ObjectId,
    pub number: u32,
    pub vertices: [u32; 3],
    pub corners: [DVec3; 3],
    /// Whether the side that the eye sees is drawn.
    pub is_shown: bool,
}

pub struct Brute {
    pub triangles: Vec<Triangle>,
    pub view: View,
    scene: Scene,
}

impl Brute {
    /// The scene's meshes must be small, opaque and of one primitive.
    pub fn new(scene: &Scene, view: View) -> Self {
        let mut triangles = Vec::new();
        for (id, object) in scene.objects() {
            let primitive = &scene.mesh(object.mesh).unwrap().primitives[0];
            let is_double_sided = scene.material(primitive.material).unwrap().double_sided;
            for (number, &vertices) in (0..).zip(primitive.indices.as_chunks::<3>().0) {
                let place = |vertex: u32| {
                    object
                        .transform
                        .transform_point3(primitive.positions[vertex as usize].as_dvec3())
                };
                let corners @ [a, b, c] = vertices.map(place);
                let sight = sight_to(&view, a);
                let facing =
                    (b - a).cross(c - a).dot(sight) * object.transform.matrix3.determinant();
                let is_shown = is_double_sided || facing < 0.0;
                triangles.push(Triangle {
                    id,
                    number,
                    vertices,
                    corners,
                    is_shown,
                });
            }
        }
        Self {
            triangles,
            view,
            scene: scene.clone(),
        }
    }

    pub fn is_cut(&self, point: DVec3) -> bool {
        let mut sections = self.scene.sections().iter();
        sections.any(|section| section.normal.dot(point) > section.distance + 1e-9)
    }

    /// Where a point is on screen, if that is in the image.
    pub fn project(&self, point: DVec3) -> Option<DVec2> {
        let size = vkpick::glam::UVec2::from(self.view.size()).as_dvec2();
        self.view
            .project(point)
            .filter(|at| at.min_element() >= 0.0 && at.cmple(size).all())
    }

    pub fn is_visible(&self, point: DVec3) -> bool {
        let sight = sight_to(&self.view, point);
        let hides = |triangle: &Triangle| {
            let [a, b, c] = triangle.corners.map(|corner| corner - point);
            let weights = DVec3::new(
                b.cross(c).dot(sight),
                c.cross(a).dot(sight),
                a.cross(b).dot(sight),
            );
            let weights = weights / weights.element_sum();
            let offset = a * weights.x + b * weights.y + c * weights.z;
            let is_in_front = offset.dot(sight) < 0.0 && offset.length() > 2e-4;
            triangle.is_shown
                && weights.min_element() >= -1e-9
                && is_in_front
                && !self.is_cut(point + offset)
        };
        !self.is_cut(point) && !self.triangles.iter().any(hides)
    }

    /// Whether an edge of a triangle is a border, or a crease of over 20 degrees.
    pub fn is_sharp(&self, triangle: &Triangle, ends: [DVec3; 2]) -> bool {
        let normal = |triangle: &Triangle| {
            let [a, b, c] = triangle.corners;
            (b - a).cross(c - a).try_normalize()
        };
        let others = self
            .triangles
            .iter()
            .filter(|other| other.id == triangle.id && other.number != triangle.number);
        let mut neighbours = others
            .filter(|other| ends.iter().all(|end| other.corners.contains(end)))
            .filter_map(normal);
        normal(triangle).is_some_and(|own| {
            !neighbours.any(|other| own.angle_between(other) <= 20_f64.to_radians())
        })
    }
}

/// From where the ray through a point starts, to the point.
fn sight_to(view: &View, point: DVec3) -> DVec3 {
    let camera = view.camera();
    match camera.projection {
        vkpick::scene::Projection::Orthographic { .. } => camera.target - camera.eye,
        _ => point - camera.eye,
    }
}
