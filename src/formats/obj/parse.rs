//! Reads an OBJ file's statements.

use std::collections::HashMap;

use glam::{DVec3, Vec2, Vec3};

use super::model::{Corner, Model, Object, Part, Polygon, Shading, Style};
use crate::formats::error::{Result, Within, ensure, invalid};
use crate::formats::job::Job;
use crate::formats::memory::{check_memory, reserve};
use crate::formats::text::{Keyword, Lines, Numbers, Words, quoted};
use crate::scene::Topology;

pub(super) fn parse(job: &Job, text: &[u8]) -> Result<Model> {
    let (mut parser, mut lines, mut joined) = (Parser::default(), Lines::new(text), Vec::new());
    while let Some(mut words) = lines.next() {
        parser.line = lines.number;
        if lines.number.is_multiple_of(256) {
            job.progress(0.0..0.6, text.len() - lines.rest.len(), text.len())?;
        }
        let Some(word) = words.next().filter(|word| word[0] != b'#') else {
            continue;
        };
        let keyword = Keyword::new(word);
        // A name or a path may end in a backslash of its own, so only lists of numbers are continued.
        if continued(words).is_some()
            && matches!(
                &*keyword,
                b"v" | b"vt" | b"vn" | b"f" | b"l" | b"p" | b"curv" | b"surf" | b"parm"
            )
        {
            joined.clear();
            while let Some(start) = continued(words) {
                joined.extend(start.iter().chain(b" "));
                words = lines.next().unwrap_or_default();
            }
            joined.extend(words.0);
            words = Words(&joined);
        }
        parser
            .statement(job, &keyword, words)
            .within(|| format!("line {}", parser.line))?;
    }
    parser.finish(job)
}

/// The line without its final backslash, if it has one outside a comment.
fn continued(line: Words<'_>) -> Option<&[u8]> {
    line.0
        .trim_ascii_end()
        .strip_suffix(b"\\")
        .filter(|start| !start.contains(&b'#'))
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
    fn statement(&mut self, job: &Job, keyword: &[u8], mut words: Words) -> Result<()> {
        let rest = || job.name(words.rest()).into_owned();
        match keyword {
            b"v" => {
                let ([x, y, z, red, green, blue], count) = self.numbers(words, 3)?;
                let pools = &mut self.model.pools;
                reserve(&mut pools.positions, 1)?;
                if count == 6 {
                    let missing = pools.positions.len() + 1 - pools.colors.len();
                    reserve(&mut pools.colors, missing)?;
                    pools.colors.resize(pools.positions.len(), None);
                    pools
                        .colors
                        .push(Some(DVec3::new(red, green, blue).as_vec3()));
                }
                if count == 6
                    && let Some(word) = words.before_comment().nth(6)
                    && let Ok(seventh) = self.numbers.parse(word)
                {
                    reserve(&mut self.sevenths, 1)?;
                    self.sevenths.push((pools.positions.len(), seventh as f32));
                }
                pools.positions.push(DVec3::new(x, y, z));
            }
            b"vt" => {
                let ([u, v], _) = self.numbers(words, 1)?;
                reserve(&mut self.model.pools.uvs, 1)?;
                self.model
                    .pools
                    .uvs
                    .push(Vec2::new(u as f32, (1.0 - v) as f32));
            }
            b"vn" => {
                let (normal, _) = self.numbers(words, 3)?;
                reserve(&mut self.model.pools.normals, 1)?;
                self.model
                    .pools
                    .normals
                    .push(Vec3::from(normal.map(|part| part as f32)));
            }
            b"f" | b"fo" => self.element(Topology::Triangles, words)?,
            b"l" => self.element(Topology::Lines, words)?,
            b"p" => self.element(Topology::Points, words)?,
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
        Ok(())
    }

    /// Up to `N` numbers, and how many there were.
    fn numbers<const N: usize>(&mut self, words: Words, least: usize) -> Result<([f64; N], usize)> {
        let (mut values, mut count) = ([0.0; N], 0);
        for (value, word) in values.iter_mut().zip(words.before_comment()) {
            *value = self.numbers.parse(word)?;
            count += 1;
        }
        ensure!(count >= least, "it has {count} numbers, and needs {least}");
        Ok((values, count))
    }

    fn element(&mut self, topology: Topology, words: Words) -> Result<()> {
        self.corners.clear();
        for word in words.before_comment() {
            let corner = self.corner(word)?;
            reserve(&mut self.corners, 1)?;
            self.corners.push(corner);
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

    /// Reads `v`, `v/vt`, `v//vn` or `v/vt/vn`.
    fn corner(&mut self, word: &[u8]) -> Result<Corner> {
        let pools = &self.model.pools;
        let sizes = [pools.positions.len(), pools.uvs.len(), pools.normals.len()];
        let mut indices = [Corner::ABSENT; 3];
        for (pool, text) in word
            .splitn(3, |&byte| byte == b'/')
            .enumerate()
            .filter(|(_, text)| !text.is_empty())
        {
            let written = integer(text)
                .ok_or_else(|| invalid!("{} is not a corner of whole numbers", quoted(word)))?;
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
        ensure!(
            position != Corner::ABSENT,
            "the corner {} has no vertex",
            quoted(word)
        );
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

fn integer(text: &[u8]) -> Option<i64> {
    let (sign, digits) = match text {
        [b'-', digits @ ..] => (-1, digits),
        [b'+', digits @ ..] | digits => (1, digits),
    };
    let add_digit = |sum: i64, digit: &u8| {
        digit
            .is_ascii_digit()
            .then(|| sum * 10 + i64::from(digit - b'0'))
    };
    // More digits could overflow.
    Some(
        sign * (1..=18)
            .contains(&digits.len())
            .then_some(digits)?
            .iter()
            .try_fold(0, add_digit)?,
    )
}
