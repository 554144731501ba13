//! Makes a cap's mesh: fills loops even-odd, and cuts the result by the other planes.

use glam::{DVec2, DVec3};
use lyon_tessellation::geometry_builder::{BuffersBuilder, Positions, VertexBuffers};
use lyon_tessellation::math::Point;
use lyon_tessellation::path::Polygon as Path;
use lyon_tessellation::{FillOptions, FillTessellator};

use super::loops::Outline;
use super::slice::Cut;
use crate::scene::{Bounds, ClusteredMesh, Mesh, Primitive, Section, Topology};
use crate::spatial::volume::Polygon;

/// Elements of one kind, in the world.
#[derive(Default)]
struct Pieces {
    points: Vec<DVec3>,
    indices: Vec<u32>,
}

#[derive(Default)]
pub(super) struct CapBuilder {
    triangles: Pieces,
    lines: Pieces,
    color: Option<[u16; 4]>,
}

impl CapBuilder {
    /// Adds one plane's face, less what the other planes cut away.
    pub fn add(&mut self, cut: &Cut, outline: &Outline, others: &[Section]) {
        let color = cut.color.extend(1.0).to_array();
        self.color
            .get_or_insert(color.map(|channel| (channel * 65535.0 + 0.5) as u16));
        let (points, indices) = triangulate(&outline.loops);
        // A sheet that is modelled with both of its sides closes, but around nothing.
        let open = if indices.is_empty() {
            &cut.segments
        } else {
            &outline.open
        };

        let mut polygon = Polygon::default();
        let mut add_clipped = |pieces: &mut Pieces, corners: &[DVec2]| {
            polygon.corners.clear();
            polygon
                .corners
                .extend(corners.iter().map(|&corner| cut.to_world(corner)));
            if polygon.clip(others) {
                pieces.add(&mut polygon.corners, corners.len());
            }
        };
        for ends in open {
            add_clipped(&mut self.lines, ends);
        }
        let first = self.triangles.points.len() as u32;
        self.triangles
            .points
            .extend(points.iter().map(|&point| cut.to_world(point)));
        for triangle in indices.as_chunks::<3>().0 {
            let is_kept = |index: &u32| {
                let point = self.triangles.points[(first + index) as usize];
                others.iter().all(|plane| plane.height(point) <= 0.0)
            };
            if triangle.iter().all(is_kept) {
                self.triangles
                    .indices
                    .extend(triangle.map(|index| first + index));
            } else {
                add_clipped(
                    &mut self.triangles,
                    &triangle.map(|index| points[index as usize]),
                );
            }
        }
    }

    pub fn finish(self) -> Option<ClusteredMesh> {
        let color = self.color?;
        let points = self.triangles.points.iter().chain(&self.lines.points);
        let origin = Bounds::of(points.copied()).centre();
        let mut primitives = Vec::new();
        for (pieces, topology) in [
            (self.triangles, Topology::Triangles),
            (self.lines, Topology::Lines),
        ] {
            if pieces.indices.is_empty() {
                continue;
            }
            let positions = pieces.points.iter().map(|point| (point - origin).as_vec3());
            primitives.push(Primitive {
                topology,
                positions: positions.collect(),
                colors: vec![color; pieces.points.len()],
                indices: pieces.indices,
                is_cap: true,
                ..Primitive::default()
            });
        }
        if primitives.is_empty() {
            return None;
        }
        let mesh = Mesh {
            origin,
            ..Mesh::new(primitives)
        };
        Some(ClusteredMesh::new(mesh, |_| true))
    }
}

impl Pieces {
    /// Adds what is left of an element that had two corners, or three.
    fn add(&mut self, corners: &mut [DVec3], had: usize) {
        let first = self.points.len() as u32;
        if had == 2 {
            // A segment is clipped as a polygon that goes there and back, so its ends are the two farthest corners.
            let along = corners
                .iter()
                .map(|corner| corner - corners[0])
                .max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
            let along = along.unwrap_or_default();
            corners.sort_by(|a, b| a.dot(along).total_cmp(&b.dot(along)));
            self.points.extend([corners[0], corners[corners.len() - 1]]);
            self.indices.extend([first, first + 1]);
            return;
        }
        self.points.extend(corners.iter());
        for corner in 2..corners.len() as u32 {
            self.indices
                .extend([first, first + corner - 1, first + corner]);
        }
    }
}

/// Points, and three indices for each triangle. The loops may hold, touch and cross each other.
fn triangulate(loops: &[Vec<DVec2>]) -> (Vec<DVec2>, Vec<u32>) {
    if let [only] = loops
        && let Some(fan) = fan_from_middle(only)
    {
        return fan;
    }
    let corners = || loops.iter().flatten().copied();
    let Some((low, high)) = corners()
        .reduce(DVec2::min)
        .zip(corners().reduce(DVec2::max))
    else {
        return Default::default();
    };
    // The tessellator works in single precision, with thresholds that suit a picture's pixels.
    let centre = (low + high) / 2.0;
    let scale = 4096.0 / (high - low).max_element();
    let mut buffers = VertexBuffers::<Point, u32>::new();
    let mut output = BuffersBuilder::new(&mut buffers, Positions);
    let mut tessellator = FillTessellator::new();
    let options = FillOptions::even_odd().with_tolerance(1e-4);
    let mut builder = tessellator.builder(&options, &mut output);
    for corners in loops {
        let scaled = corners
            .iter()
            .map(|corner| ((corner - centre) * scale).as_vec2().to_array().into());
        let points: Vec<Point> = scaled.collect();
        builder.add_polygon(Path {
            points: &points,
            closed: true,
        });
    }
    if builder.build().is_err() {
        return Default::default();
    }
    let unscaled = |point: &Point| centre + DVec2::new(point.x.into(), point.y.into()) / scale;
    (
        buffers.vertices.iter().map(unscaled).collect(),
        buffers.indices,
    )
}

/// Most cuts are one loop that goes round its middle once, and need no sweep.
fn fan_from_middle(corners: &[DVec2]) -> Option<(Vec<DVec2>, Vec<u32>)> {
    let count = corners.len();
    let middle = corners.iter().sum::<DVec2>() / count as f64;
    let spokes = |corner: usize| [corner, (corner + 1) % count].map(|end| corners[end] - middle);
    let turns = || (0..count).map(spokes).map(|[from, to]| from.perp_dot(to));
    let is_one_way = turns().all(|turn| turn > 0.0) || turns().all(|turn| turn < 0.0);
    let crossings = (0..count)
        .map(spokes)
        .filter(|[from, to]| (from.y > 0.0) != (to.y > 0.0));
    if !is_one_way || crossings.count() != 2 {
        return None;
    }
    let count = count as u32;
    let indices = (0..count).flat_map(|corner| [corner, (corner + 1) % count, count]);
    Some(([corners, &[middle]].concat(), indices.collect()))
}
