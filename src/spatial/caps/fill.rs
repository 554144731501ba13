//! Makes a cap's mesh: fills loops even-odd, and cuts the result by the other planes.

use earcut::Earcut;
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
    if let Some(islands) = clip_ears(loops) {
        return islands;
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

/// Most cuts are a few loops that lie apart. Clipping their ears is several times quicker than a sweep.
fn clip_ears(loops: &[Vec<DVec2>]) -> Option<(Vec<DVec2>, Vec<u32>)> {
    const MOST_LOOPS: usize = 8;
    // Ear clipping is cubic on a loop that crosses itself.
    const MOST_CORNERS: usize = 256;
    let bounds = |corners: &Vec<DVec2>| {
        let grow =
            |(low, high): (DVec2, DVec2), corner: &DVec2| (low.min(*corner), high.max(*corner));
        corners
            .iter()
            .fold((DVec2::INFINITY, DVec2::NEG_INFINITY), grow)
    };
    let boxes: Vec<_> = loops.iter().map(bounds).collect();
    let meets_earlier = |(index, (low, high)): (usize, &(DVec2, DVec2))| {
        let mut earlier = boxes[..index].iter();
        earlier.any(|other| low.cmple(other.1).all() && high.cmpge(other.0).all())
    };
    let is_small =
        loops.len() <= MOST_LOOPS && loops.iter().all(|corners| corners.len() <= MOST_CORNERS);
    if !is_small || boxes.iter().enumerate().any(meets_earlier) {
        return None;
    }
    let (mut indices, mut first) = (Vec::new(), 0);
    let (mut earcut, mut own) = (Earcut::new(), Vec::<u32>::new());
    for corners in loops {
        earcut.earcut(corners.iter().map(DVec2::to_array), &[], &mut own);
        let area = |[a, b, c]: [u32; 3]| {
            let [a, b, c] = [
                corners[a as usize],
                corners[b as usize],
                corners[c as usize],
            ];
            (b - a).perp_dot(c - a)
        };
        let enclosed: f64 = (2..corners.len() as u32)
            .map(|last| area([0, last - 1, last]))
            .sum();
        let filled: f64 = own
            .as_chunks()
            .0
            .iter()
            .map(|&triangle| area(triangle).abs())
            .sum();
        // A loop that crosses itself is filled wrongly, which shows in its area.
        if (filled - enclosed.abs()).abs() >= 1e-9 * filled {
            return None;
        }
        indices.extend(own.iter().map(|corner| first + corner));
        first += corners.len() as u32;
    }
    Some((loops.concat(), indices))
}
