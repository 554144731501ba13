//! The twin of `shaders/visibility/unsnapped.glsl`, which explains it.

use glam::{IVec2, Vec2, Vec3A};

use super::camera::Camera;
use super::rule::{Edge, Footprint, NearnessPlane, PixelBox, ScreenVertex};
use crate::render::abi::SUBPIXELS;
use crate::scene::exact::{self, rescaled};

const FAR_OUT: f32 = 8_388_608.0;

/// One corner of a triangle, in all the forms that the rule uses.
#[derive(Clone, Copy)]
pub(super) struct Corner {
    pub from_eye: Vec3A,
    /// In homogeneous screen coordinates.
    pub screen: Vec3A,
    pub snapped: ScreenVertex,
}

/// `None` if it covers nothing of `area`, or has an area with the sign `culled`.
pub(super) fn footprint(
    camera: &Camera,
    corners: [Corner; 3],
    area: PixelBox,
    culled: i32,
) -> Option<Footprint> {
    let pixels = pixels(camera, &corners, area);
    if pixels.is_empty() {
        return None;
    }

    // Each edge lies opposite the corner with its number.
    let edges = [1, 2, 0].map(|start| edge(camera, corners[start], corners[(start + 1) % 3]));
    let orientation = match corners
        .iter()
        .position(|corner| corner.snapped.is_snapped())
    {
        Some(snapped) => {
            let [incoming, outgoing] =
                [1, 2].map(|step| edges[(snapped + step) % 3].normal.as_i64vec2());
            incoming.perp_dot(outgoing).signum() as i32
        }
        None => {
            let [a, b, c] = corners.map(|corner| homogeneous(camera, corner));
            sign(exact::dot(line_through(a, b), rescaled(c)))
        }
    };
    let is_drawn = orientation != 0 && orientation != culled;
    is_drawn.then(|| Footprint {
        edges: edges.map(|edge| edge.oriented(orientation)),
        pixels,
        nearness: nearness(camera, &corners),
        by_edges: false,
    })
}

fn sign(value: f32) -> i32 {
    i32::from(value > 0.0) - i32::from(value < 0.0)
}

fn integer_normal(normal: Vec2) -> IVec2 {
    (rescaled(normal.extend(0.0).into()).truncate() * 268_435_456.0).as_ivec2()
}

fn homogeneous(camera: &Camera, corner: Corner) -> Vec3A {
    if camera.is_orthographic {
        corner.screen.with_z(1.0)
    } else {
        corner.screen
    }
}

fn line_through(start: Vec3A, end: Vec3A) -> Vec3A {
    let [a, b] = [start, end].map(rescaled);
    rescaled(exact::cross(a + b, b - a))
}

fn edge(camera: &Camera, start: Corner, end: Corner) -> Edge {
    let homogeneous = |corner| homogeneous(camera, corner);
    match (start.snapped.is_snapped(), end.snapped.is_snapped()) {
        (true, true) => Edge::between(start.snapped.at, end.snapped.at),
        (true, false) => edge_from_snapped(camera, start.snapped.at, homogeneous(end)),
        (false, true) => edge_from_snapped(camera, end.snapped.at, homogeneous(start)).oriented(-1),
        (false, false) => edge_between_unsnapped(camera, homogeneous(start), homogeneous(end)),
    }
}

fn edge_from_snapped(camera: &Camera, start: IVec2, end: Vec3A) -> Edge {
    let toward = rescaled(end);
    let along = toward.truncate() - (start - camera.middle).as_vec2() * toward.z;
    Edge {
        normal: integer_normal(along.perp()),
        origin: start,
    }
}

fn edge_between_unsnapped(camera: &Camera, start: Vec3A, end: Vec3A) -> Edge {
    let line = line_through(start, end);
    let (major, axis) = if line.x.abs() >= line.y.abs() {
        (line.x, IVec2::X)
    } else {
        (line.y, IVec2::Y)
    };
    if major.abs() * FAR_OUT <= line.z.abs() {
        return Edge {
            normal: IVec2::X * sign(line.z),
            origin: IVec2::NEG_X * FAR_OUT as i32,
        };
    }
    let crossing = (-line.z * exact::reciprocal(major)) as i32;
    Edge {
        normal: integer_normal(line.truncate()),
        origin: camera.middle + axis * crossing,
    }
}

fn pixels(camera: &Camera, corners: &[Corner; 3], area: PixelBox) -> PixelBox {
    let far_out = Vec2::splat(FAR_OUT);
    let (mut low, mut high) = (far_out, -far_out);
    for corner in corners
        .iter()
        .filter(|corner| camera.is_in_front(corner.screen))
    {
        let at = corner.screen.truncate()
            * if camera.is_orthographic {
                1.0
            } else {
                corner.snapped.nearness
            };
        low = low.min(at);
        high = high.max(at);
        for other in corners
            .iter()
            .filter(|other| !camera.is_in_front(other.screen))
        {
            let [front, behind] = [corner.screen, other.screen].map(rescaled);
            let away = behind.truncate() * front.z - front.truncate() * behind.z;
            low = Vec2::select(away.cmple(Vec2::ZERO), -far_out, low);
            high = Vec2::select(away.cmpge(Vec2::ZERO), far_out, high);
        }
    }
    let first = low.max(-far_out).as_ivec2() + camera.middle - SUBPIXELS as i32;
    let last = high.min(far_out).as_ivec2() + camera.middle + SUBPIXELS as i32;
    area.between(first, last)
}

fn nearness(camera: &Camera, corners: &[Corner; 3]) -> NearnessPlane {
    let record = &camera.record;
    let mut from_eye = corners.map(|corner| corner.from_eye);
    let [first, second, third] = from_eye.map(exact::largest);
    from_eye.rotate_left(if third < first.min(second) {
        2
    } else {
        usize::from(second < first)
    });
    let [a, b, c] = from_eye;
    let normal = rescaled(exact::cross(rescaled(b - a), rescaled(c - a)));
    let offset = exact::dot(normal, a);
    let [right, down, facing] =
        [record.right, record.down, record.forward].map(|axis| exact::dot(normal, axis.into()));

    let per_pixel = Vec2::new(right, down) * record.pixel_size;
    let to_middle = per_pixel * ((camera.middle / SUBPIXELS as i32).as_vec2() - record.centre);
    let (constant, divisor) = if camera.is_orthographic {
        (-offset, facing)
    } else {
        (facing, offset)
    };
    let at_middle = (to_middle.x + to_middle.y) + constant;
    let scale = if divisor.abs() > 1e-30 {
        exact::reciprocal(divisor)
    } else {
        0.0
    };
    let slopes = Vec3A::from((per_pixel / SUBPIXELS as f32).extend(at_middle)) * scale;

    let of_corner = |corner: Corner| {
        if camera.is_in_front(corner.screen) {
            corner.snapped.nearness
        } else {
            1e30
        }
    };
    let range = Vec3A::from(corners.map(of_corner));
    NearnessPlane {
        slopes,
        base: 0.0,
        least: range.min_element(),
        most: range.max_element(),
    }
}
