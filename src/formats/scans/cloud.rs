//! Gathers a scan's points, whatever its format, and makes an object of them.

use glam::{DAffine3, DVec3, Vec3};
use rayon::prelude::*;

use crate::formats::capacity::Counts;
use crate::formats::error::{Result, ensure};
use crate::formats::geometry::{
    color_channel, drop_unusable_elements, first_unusable, is_usable, repair,
};
use crate::formats::job::Job;
use crate::formats::memory::{check_memory, reserve};
use crate::formats::parallel::{append_all, counting, each, each_mut};
use crate::scene::{
    Mesh, Node, Object, Primitive, Properties, Scene, Topology, Width, linear_from_srgb,
};

/// How many points a reader gathers before it hands them over.
pub(super) const BATCH_SIZE: usize = 1 << 14;

/// What each point has beside its position.
#[derive(Clone, Default)]
pub(super) struct Layout {
    pub has_colors: bool,
    pub has_normals: bool,
    pub columns: Vec<(String, Width)>,
}

impl Layout {
    pub fn add(&mut self, name: impl Into<String>, width: Width) {
        self.columns.push((name.into(), width));
    }

    fn count(&self, width: Width) -> usize {
        self.columns.iter().filter(|(_, own)| *own == width).count()
    }

    fn bytes_per_point(&self) -> usize {
        let values =
            self.count(Width::Byte) + 4 * self.count(Width::Single) + 8 * self.count(Width::Double);
        16 + 8 * usize::from(self.has_colors) + 12 * usize::from(self.has_normals) + values
    }
}

/// Points in the file's order. One that the scanner missed keeps its place, with a position that is not finite.
#[derive(Default)]
pub(super) struct Batch {
    pub positions: Vec<DVec3>,
    /// sRGB as in the file, up to 255 or up to 65535. The fourth is not used.
    pub colors: Vec<[u16; 4]>,
    pub normals: Vec<Vec3>,
    values: Properties,
}

impl Batch {
    /// Adds a point's value for each of the layout's columns.
    pub fn push_values(&mut self, layout: &Layout, values: impl IntoIterator<Item = f64>) {
        for ((_, width), value) in layout.columns.iter().zip(values) {
            match width {
                Width::Byte => self.values.bytes.push(value as u8),
                Width::Single => self.values.singles.push(value as f32),
                Width::Double => self.values.doubles.push(value),
            }
        }
    }
}

pub(super) struct Cloud<'a> {
    job: &'a Job<'a>,
    layout: &'a Layout,
    origin: Option<DVec3>,
    points: Primitive,
    values: Properties,
    /// How many points the budget has been asked for.
    claimed: usize,
}

impl<'a> Cloud<'a> {
    /// Refuses at once a `declared` number of points that cannot fit.
    pub fn new(job: &'a Job, layout: &'a Layout, declared: u64) -> Result<Self> {
        const MOST_POINTS: u64 = 1 << 31;
        ensure!(declared <= MOST_POINTS, TooLarge: "it declares {declared} points, and the limit for one scan is {MOST_POINTS}");
        let count = declared as usize;
        job.capacity.admit([Counts {
            vertices: count,
            indices: count,
            has_colors: layout.has_colors,
            has_normals: layout.has_normals,
            ..Counts::default()
        }])?;
        job.geometry.claim(count, layout.bytes_per_point())?;
        let mut points = Primitive {
            topology: Topology::Points,
            is_numbered_by_vertex: true,
            ..Primitive::default()
        };
        let mut values = Properties {
            columns: layout.columns.clone(),
            ..Properties::default()
        };
        reserve(&mut points.positions, count)?;
        reserve(&mut points.colors, count * usize::from(layout.has_colors))?;
        reserve(&mut points.normals, count * usize::from(layout.has_normals))?;
        reserve(&mut values.bytes, count * layout.count(Width::Byte))?;
        reserve(&mut values.singles, count * layout.count(Width::Single))?;
        reserve(&mut values.doubles, count * layout.count(Width::Double))?;
        Ok(Self {
            job,
            layout,
            origin: None,
            points,
            values,
            claimed: count,
        })
    }

    pub fn len(&self) -> usize {
        self.points.positions.len()
    }

    pub fn extend(&mut self, batches: &[Batch]) -> Result<()> {
        let count = self.len()
            + batches
                .iter()
                .map(|batch| batch.positions.len())
                .sum::<usize>();
        self.job.geometry.claim(
            count.saturating_sub(self.claimed),
            self.layout.bytes_per_point(),
        )?;
        self.claimed = self.claimed.max(count);
        if self.origin.is_none() {
            let mut positions = batches.iter().flat_map(|batch| &batch.positions);
            self.origin = positions
                .find(|&&position| is_usable(position))
                .map(|&first| origin_near(first));
        }
        let origin = self.origin.unwrap_or_default();
        let near = |batch: &Batch| {
            batch
                .positions
                .iter()
                .map(|&position| (position - origin).as_vec3())
                .collect()
        };
        let positions: Vec<Vec<_>> = batches.par_iter().map(near).collect();
        append_all(&mut self.points.positions, positions.iter())?;
        append_all(
            &mut self.points.colors,
            batches.iter().map(|batch| &batch.colors),
        )?;
        append_all(
            &mut self.points.normals,
            batches.iter().map(|batch| &batch.normals),
        )?;
        append_all(
            &mut self.values.bytes,
            batches.iter().map(|batch| &batch.values.bytes),
        )?;
        append_all(
            &mut self.values.singles,
            batches.iter().map(|batch| &batch.values.singles),
        )?;
        append_all(
            &mut self.values.doubles,
            batches.iter().map(|batch| &batch.values.doubles),
        )
    }

    /// Adds the cloud as an object. Points that the scanner missed are left out, and the rest keep their numbers.
    pub fn add_to(self, scene: &mut Scene, node: Node, transform: DAffine3) -> Result<()> {
        let Self {
            job,
            mut points,
            values,
            ..
        } = self;
        check_memory(points.positions.len() * size_of::<u32>())?;
        points.indices = counting(points.positions.len());
        if first_unusable(&points.positions).is_some() {
            drop_unusable_elements(&mut points);
            points.numbers = Vec::new();
        }
        if points.indices.is_empty() {
            job.warn("a scan has no points");
            return Ok(());
        }
        repair(&mut points, job, |point| format!("point {point}"));
        decode_colors(&mut points.colors);
        points.material = job.plain_material(scene, !points.colors.is_empty())?;
        let mesh = Mesh {
            origin: self.origin.unwrap_or_default(),
            properties: (!values.columns.is_empty()).then(|| values.into()),
            ..Mesh::new(vec![points])
        };
        let object = Object::new(job.add_mesh(scene, mesh)?).with_transform(transform);
        job.add_node(
            scene,
            Node {
                parent: job.root,
                ..node
            },
            Some(object),
        )
        .map(drop)
    }
}

/// What to subtract, so that single precision keeps a survey's millimetres. A header's bounds may be wrong, so it
/// comes from a point.
fn origin_near(point: DVec3) -> DVec3 {
    DVec3::select(
        point.abs().cmpgt(DVec3::splat(64.0)),
        point.round(),
        DVec3::ZERO,
    )
}

/// Many files put bytes into fields of 16 bits, and many without colours fill them with black.
fn decode_colors(colors: &mut Vec<[u16; 4]>) {
    let brightest = each(colors)
        .map(|&[red, green, blue, _]| red.max(green).max(blue))
        .max();
    let full = match brightest {
        None | Some(0) => return *colors = Vec::new(),
        Some(..=255) => 255,
        Some(_) => u16::MAX,
    };
    let linear: Vec<_> = (0..=full)
        .map(|level| color_channel(linear_from_srgb(f32::from(level) / f32::from(full))))
        .collect();
    each_mut(colors).for_each(|color| {
        let [red, green, blue] = [0, 1, 2].map(|channel| linear[usize::from(color[channel])]);
        *color = [red, green, blue, u16::MAX];
    });
}
