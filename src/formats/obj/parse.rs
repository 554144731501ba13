//! Follows an OBJ file's statements in order. Their numbers are read beforehand, on all cores.

use std::collections::HashMap;

use glam::Vec3;

use super::model::{Corner, Model, Object, Part, Polygon, Shading, Style};
use super::scan::{Block, LEFT_OUT, Statement, Written, ends_statement, integer, scan};
use crate::formats::blocks::{in_rounds, text_blocks};
use crate::formats::error::{Result, Within, ensure};
use crate::formats::job::Job;
use crate::formats::memory::{check_memory, push, reserve};
use crate::formats::source::Span;
use crate::formats::text::{Numbers, Words, quoted};
use crate::scene::Topology;

pub(super) fn parse(job: &Job, text: Span) -> Result<Model> {
    let (mut parser, mut bytes_done) = (Parser::default(), 0);
    in_rounds(
        text_blocks(text, ends_statement),
        |block| Ok(scan(&block?.read()?)),
        |round| {
            for block in round {
                bytes_done += block.byte_count;
                parser
                    .block(job, block)
                    .within(|| format!("line {}", parser.line))?;
                job.progress(0.0..0.6, bytes_done, text.len())?;
            }
            Ok(())
        },
    )?;
    parser.finish(job)
}

/// The highest index into a pool, from 1, and its line. A face may come before its vertices, so it is checked last.
#[derive(Clone, Copy, Default)]
struct Reach {
    index: usize,
    line: usize,
}

/// Statements of one kind that were left out.
#[derive(Default)]
struct Skipped {
    first: Option<String>,
    count: usize,
}

impl Skipped {
    fn note(&mut self, line: usize, what: impl FnOnce() -> String) {
        self.first
            .get_or_insert_with(|| format!("line {line}: {}", what()));
        self.count += 1;
    }

    fn warning(&self) -> Option<String> {
        self.first
            .as_ref()
            .map(|first| format!("{first}; lines like it left out: {}", self.count))
    }
}

#[derive(Default)]
struct Parser {
    model: Model,
    line: usize,
    numbers: Numbers,
    /// From the last `o`.
    owner: Option<String>,
    /// From the last `o` or `g`. It becomes an object when something is put in it.
    name: String,
    material: Option<usize>,
    smoothing_group: u32,
    /// Where the last element went: the object, and the part within it.
    object: Option<usize>,
    part: Option<(Style, usize)>,
    /// By owner and name.
    objects_by_name: HashMap<(String, String), usize>,
    materials_by_name: HashMap<String, usize>,
    parts_by_style: HashMap<(usize, Style), usize>,
    /// The seventh number of each `v` line that has one, with the vertex's index.
    sevenths: Vec<(usize, f32)>,
    corners: Vec<Corner>,
    /// For positions, texture coordinates and normals.
    reach: [Reach; 3],
    unknown: Skipped,
    free_form: Skipped,
    too_short: Skipped,
}

impl Parser {
    /// On a fault, `self.line` is its line. Otherwise that is the block's last.
    fn block(&mut self, job: &Job, block: Block) -> Result<()> {
        let lines_before = self.line;
        let mut corners = &block.corners[..];
        for (line, statement) in block.statements {
            self.line = lines_before + line;
            self.statement(job, statement, &mut corners)?;
        }
        if let Some((line, fault)) = block.fault {
            self.line = lines_before + line;
            return Err(fault);
        }
        self.line = lines_before + block.line_count;
        self.numbers.append(block.numbers);
        Ok(())
    }

    /// An element takes its corners from the front of `corners`.
    fn statement(
        &mut self,
        job: &Job,
        statement: Statement,
        corners: &mut &[Written],
    ) -> Result<()> {
        let pools = &mut self.model.pools;
        match statement {
            Statement::Vertex {
                position,
                color,
                seventh,
            } => {
                let index = pools.positions.len();
                if color.is_some() {
                    let missing = index + 1 - pools.colors.len();
                    reserve(&mut pools.colors, missing)?;
                    pools.colors.resize(index, None);
                    pools.colors.push(color);
                }
                if let Some(seventh) = seventh {
                    push(&mut self.sevenths, (index, seventh))?;
                }
                push(&mut pools.positions, position)
            }
            Statement::Uv(uv) => push(&mut pools.uvs, uv),
            Statement::Normal(normal) => push(&mut pools.normals, normal),
            Statement::Element {
                topology,
                corner_count,
            } => {
                let own;
                (own, *corners) = corners.split_at(corner_count);
                self.element(topology, own)
            }
            Statement::Other(keyword, rest) => {
                self.other(job, &keyword, Words(&rest));
                Ok(())
            }
        }
    }

    fn other(&mut self, job: &Job, keyword: &[u8], mut words: Words) {
        let rest = || job.name(words.rest()).into_owned();
        match keyword {
            b"o" | b"g" => {
                self.name = rest();
                if keyword == b"o" {
                    self.owner = Some(self.name.clone());
                }
                self.object = None;
                self.part = None;
            }
            b"s" => {
                let group = words
                    .next()
                    .filter(|word| !word.eq_ignore_ascii_case(b"off"));
                self.smoothing_group =
                    group.map_or(0, |group| integer(group).map_or(1, |group| group as u32));
            }
            b"usemtl" => {
                let materials = &mut self.model.materials;
                self.material = Some(*self.materials_by_name.entry(rest()).or_insert_with_key(
                    |name| {
                        materials.push(name.clone());
                        materials.len() - 1
                    },
                ));
            }
            b"mtllib" => self.model.libraries.push(rest()),
            b"curv" | b"curv2" | b"surf" => {
                self.free_form.note(self.line, || {
                    "free-form curves and surfaces are not supported".into()
                });
            }
            // These go with free-form geometry, or are hints for other renderers.
            b"vp" | b"cstype" | b"deg" | b"bmat" | b"step" | b"parm" | b"trim" | b"hole"
            | b"scrv" | b"sp" | b"end" | b"con" | b"mg" | b"bevel" | b"c_interp" | b"d_interp"
            | b"lod" | b"usemap" | b"maplib" | b"shadow_obj" | b"trace_obj" | b"ctech"
            | b"stech" => {}
            _ => self.unknown.note(self.line, || {
                format!("{} is not an OBJ statement", quoted(keyword))
            }),
        }
    }

    fn element(&mut self, topology: Topology, corners: &[Written]) -> Result<()> {
        self.corners.clear();
        for &written in corners {
            let corner = self.corner(written)?;
            push(&mut self.corners, corner)?;
        }
        let count = self.corners.len();
        if count < topology.corners() {
            self.too_short
                .note(self.line, || format!("{count} corners are too few"));
            if topology == Topology::Triangles {
                let object = self.current_object()?;
                self.model.objects[object].face_count += 1;
            }
            return Ok(());
        }
        let shading = if self
            .corners
            .iter()
            .any(|corner| corner.normal != Corner::ABSENT)
        {
            Shading::Given
        } else if self.smoothing_group != 0 && topology == Topology::Triangles {
            self.corners
                .iter_mut()
                .for_each(|corner| corner.normal = self.smoothing_group);
            Shading::Smoothed
        } else {
            Shading::Flat
        };
        let has_uvs = self
            .corners
            .iter()
            .any(|corner| corner.uv != Corner::ABSENT);
        self.store(Style {
            topology,
            material: self.material,
            has_uvs,
            shading,
        })
    }

    /// Counts a corner's indices from 0. Negative ones are relative to the end of their pool so far.
    fn corner(&mut self, corner: Written) -> Result<Corner> {
        let pools = &self.model.pools;
        let sizes = [pools.positions.len(), pools.uvs.len(), pools.normals.len()];
        let mut indices = [Corner::ABSENT; 3];
        for (pool, written) in corner.into_iter().enumerate() {
            if written == LEFT_OUT {
                continue;
            }
            let index = if written < 0 {
                sizes[pool] as i64 + 1 + written
            } else {
                written
            };
            if index > 0 {
                if index as usize > self.reach[pool].index {
                    self.reach[pool] = Reach {
                        index: index as usize,
                        line: self.line,
                    };
                }
                indices[pool] = (index - 1).min(i64::from(Corner::ABSENT - 1)) as u32;
            } else {
                // Some writers put 0 or -1 for texture coordinates and normals that they do not have.
                let means_none = pool > 0 && (written == 0 || sizes[pool] == 0);
                let size = sizes[pool];
                ensure!(
                    means_none,
                    "index {written} is out of range: indices count from 1, and there are {size} so far"
                );
            }
        }
        let [position, uv, normal] = indices;
        Ok(Corner {
            position,
            uv,
            normal,
        })
    }

    fn current_object(&mut self) -> Result<usize> {
        if let Some(object) = self.object {
            return Ok(object);
        }
        /// For the object's names and first part, and its share of the tables that find them.
        const OBJECT_SIZE: usize = 1024;
        check_memory(OBJECT_SIZE)?;
        reserve(&mut self.model.objects, 1)?;
        let owner = self.owner.as_ref().unwrap_or(&self.name);
        let key = (owner.clone(), self.name.clone());
        let objects = &mut self.model.objects;
        let object = *self.objects_by_name.entry(key).or_insert_with(|| {
            let is_group = *owner != self.name && !owner.is_empty();
            objects.push(Object {
                name: (!self.name.is_empty()).then(|| self.name.clone()),
                owner: is_group.then(|| owner.clone()),
                ..Object::default()
            });
            objects.len() - 1
        });
        self.object = Some(object);
        Ok(object)
    }

    /// Puts `corners` in the current object.
    fn store(&mut self, style: Style) -> Result<()> {
        let index = self.current_object()?;
        let object = &mut self.model.objects[index];
        let part = self
            .part
            .filter(|&(last, _)| last == style)
            .map(|(_, part)| part)
            .unwrap_or_else(|| {
                *self
                    .parts_by_style
                    .entry((index, style))
                    .or_insert_with(|| {
                        object.parts.push(Part {
                            style,
                            corners: Vec::new(),
                            polygons: Vec::new(),
                        });
                        object.parts.len() - 1
                    })
            });
        self.part = Some((style, part));
        let part = &mut object.parts[part];
        if style.topology == Topology::Lines {
            reserve(&mut part.corners, 2 * self.corners.len())?;
            part.corners.extend(self.corners.windows(2).flatten());
            return Ok(());
        }
        reserve(&mut part.corners, self.corners.len())?;
        part.corners.extend(&self.corners);
        if style.topology == Topology::Triangles {
            let corner_count = self.corners.len() as u32;
            reserve(&mut part.polygons, 1)?;
            part.polygons.push(Polygon {
                corner_count,
                face: object.face_count,
                first_triangle: object.triangle_count,
            });
            object.face_count += 1;
            object.triangle_count += corner_count - 2;
        }
        Ok(())
    }

    /// Seven numbers are `x y z r g b a` or `x y z w r g b`, and were stored as the first. A mesh's weights are all 1,
    /// so it is the second if the fourth number always is 1 and the last is not.
    fn drop_weights(&mut self) {
        let colors = &mut self.model.pools.colors;
        let has_weight =
            |&(vertex, _): &(usize, f32)| colors[vertex].is_some_and(|color| color.x == 1.0);
        let is_opaque = |&(_, seventh): &(usize, f32)| seventh == 1.0;
        if self.sevenths.iter().all(has_weight) && !self.sevenths.iter().all(is_opaque) {
            for &(vertex, blue) in &self.sevenths {
                colors[vertex] = colors[vertex].map(|stored| Vec3::new(stored.y, stored.z, blue));
            }
        }
    }

    fn finish(mut self, job: &Job) -> Result<Model> {
        self.drop_weights();
        let pools = &self.model.pools;
        let sizes = [
            ("vertex", pools.positions.len()),
            ("texture coordinate", pools.uvs.len()),
            ("normal", pools.normals.len()),
        ];
        for (pool, (Reach { index, line }, (what, size))) in
            self.reach.into_iter().zip(sizes).enumerate()
        {
            if index > size {
                let fault =
                    format!("line {line}: {what} {index} is out of range: there are {size}");
                ensure!(pool > 0, "{fault}");
                job.warn(fault);
            }
        }
        let warnings = [
            self.numbers.warning(),
            self.unknown.warning(),
            self.free_form.warning(),
            self.too_short.warning(),
        ];
        warnings
            .into_iter()
            .flatten()
            .for_each(|warning| job.warn(warning));
        if self.parts_by_style.is_empty() && !pools.positions.is_empty() {
            self.store_point_cloud()?;
        }
        self.model.objects.retain(|object| !object.parts.is_empty());
        Ok(self.model)
    }

    /// A file of nothing but vertices is a point cloud.
    fn store_point_cloud(&mut self) -> Result<()> {
        let count = self.model.pools.positions.len();
        check_memory(count * size_of::<Corner>())?;
        let shading = if self.model.pools.normals.len() == count {
            Shading::Given
        } else {
            Shading::Flat
        };
        self.corners = (0..count as u32)
            .map(|index| Corner {
                position: index,
                uv: Corner::ABSENT,
                normal: index,
            })
            .collect();
        self.store(Style {
            topology: Topology::Points,
            material: self.material,
            has_uvs: false,
            shading,
        })
    }
}
