//! STL, as text and binary. Stored normals are ignored: they are often wrong, and flat shading needs none.
//!
//! `stl_io` reads text in single precision and as one solid, and takes binary files that start with "solid" for text.

use glam::{DVec3, Vec3};

use super::error::{Result, Within, ensure, invalid};
use super::geometry::{origin_for, recentre, repair, vertex_color};
use super::job::Job;
use super::memory::{check_memory, reserve};
use super::polygon::Triangulator;
use super::source::{Span, u32_at};
use super::text::{Keyword, Lines, Numbers, Tokens, Words, quoted};
use crate::scene::{Mesh, Primitive, Scene};

const HEADER_SIZE: usize = 84;
const FACET_SIZE: usize = 50;

pub(super) fn load(scene: &mut Scene, job: &Job, file: Span) -> Result<()> {
    let head = file.head(1024)?;
    if Binary::fitting_exactly(&head, file.len()).is_none() && is_text(&job.decoder.peek(&head)?) {
        return Text::new(&job.decoder.text(&file.read()?)?).load(scene, job);
    }
    ensure!(
        head.len() >= HEADER_SIZE,
        "the file is cut short: a binary STL's header has {HEADER_SIZE} bytes"
    );
    let binary = Binary::fitting_exactly(&head, file.len())
        .map_or_else(|| Binary::declared(job, &head, file.len()), Ok)?;
    binary.load(scene, job, &head, file)
}

/// A binary file has zeros or control codes in its count or its first facets, whatever its header says.
fn is_text(head: &[u8]) -> bool {
    let end = head
        .iter()
        .rposition(|&byte| byte > b' ')
        .map_or(0, |last| last + 1);
    let mut words = Tokens::new(Lines::new(head)).map(Keyword::new);
    let is_plain = head[..end]
        .iter()
        .all(|&byte| byte >= b' ' || (b'\t'..=b'\r').contains(&byte));
    is_plain
        && words.any(|word| {
            matches!(&*word, b"facet" | b"endsolid")
                || (word.starts_with(b"solid") && !head.contains(&0))
        })
}

struct Binary {
    facets: usize,
    is_big_endian: bool,
}

impl Binary {
    fn fitting_exactly(head: &[u8], file_size: usize) -> Option<Self> {
        let count = u32_at(head.get(..HEADER_SIZE)?, 80);
        let readings = [(count, false), (count.swap_bytes(), true)].into_iter();
        let mut readings = readings.map(|(facets, is_big_endian)| Self {
            facets: facets as usize,
            is_big_endian,
        });
        readings
            .find(|reading| reading.facets.checked_mul(FACET_SIZE) == Some(file_size - HEADER_SIZE))
    }

    fn declared(job: &Job, head: &[u8], file_size: usize) -> Result<Self> {
        let (declared, data) = (u32_at(head, 80) as usize, file_size - HEADER_SIZE);
        let present = data / FACET_SIZE;
        ensure!(
            declared <= present,
            "the file is cut short: it declares {declared} triangles, but holds {present}"
        );
        // Writers that stream never go back to fill in the count.
        let facets = if declared == 0 && data.is_multiple_of(FACET_SIZE) {
            present
        } else {
            declared
        };
        if present > declared {
            job.warn(format_args!(
                "it declares {declared} triangles, but has room for {present}; {facets} were read"
            ));
        }
        Ok(Self {
            facets,
            is_big_endian: false,
        })
    }

    fn load(&self, scene: &mut Scene, job: &Job, head: &[u8], file: Span) -> Result<()> {
        const FACETS_AT_ONCE: usize = 1 << 14;
        ensure!(self.facets > 0, "it has no triangles");
        job.geometry
            .claim(self.facets, 3 * (size_of::<Vec3>() + size_of::<u32>()))?;
        let (mut positions, mut tags) = (
            Vec::with_capacity(self.facets * 3),
            Vec::with_capacity(self.facets),
        );
        let float = |bytes| {
            if self.is_big_endian {
                f32::from_be_bytes(bytes)
            } else {
                f32::from_le_bytes(bytes)
            }
        };
        for first in (0..self.facets).step_by(FACETS_AT_ONCE) {
            job.progress(0.0..0.5, first, self.facets)?;
            let count = FACETS_AT_ONCE.min(self.facets - first);
            for facet in file
                .part(HEADER_SIZE + first * FACET_SIZE, count * FACET_SIZE)?
                .read()?
                .chunks(FACET_SIZE)
            {
                let corners = facet[12..48].as_chunks::<4>().0.as_chunks::<3>().0;
                positions.extend(corners.iter().map(|corner| Vec3::from(corner.map(float))));
                let tag = u16::from_le_bytes([facet[48], facet[49]]);
                tags.push(if self.is_big_endian {
                    tag.swap_bytes()
                } else {
                    tag
                });
            }
        }
        let colors = facet_colors(&head[..80], &tags)?;
        let material = job.plain_material(scene, !colors.is_empty())?;
        let indices = (0..positions.len() as u32).collect();
        let mut primitive = Primitive {
            colors,
            material,
            ..Primitive::triangles(positions, indices)
        };
        repair(&mut primitive, job, |vertex| {
            format!("triangle {}", vertex / 3)
        });
        let mut mesh = Mesh::from(primitive);
        mesh.origin = recentre(&mut mesh.primitives);
        job.add_object(scene, None, mesh)
    }
}

/// Vertex colours from the 15-bit colours that two conventions put after each facet; none if no facet has one.
///
/// Magics announces a default in the header, puts red in the low bits, and sets the top bit where the default holds.
/// VisCAM puts blue in the low bits, and sets the top bit where there is a colour.
fn facet_colors(header: &[u8], tags: &[u16]) -> Result<Vec<[u16; 4]>> {
    let magics_default =
        header
            .windows(9)
            .find_map(|window| match window.strip_prefix(b"COLOR=")? {
                &[red, green, blue] => {
                    Some(Vec3::new(red.into(), green.into(), blue.into()) / 255.0)
                }
                _ => None,
            });
    let own_color = |tag: u16| {
        let shifts = if magics_default.is_some() {
            [0, 5, 10]
        } else {
            [10, 5, 0]
        };
        // All zeros is what a writer without colours leaves.
        let has_color = tag != 0 && (tag >> 15 == 1) != magics_default.is_some();
        has_color.then(|| Vec3::from(shifts.map(|shift| f32::from(tag >> shift & 31) / 31.0)))
    };
    if tags.iter().all(|&tag| own_color(tag).is_none()) {
        return Ok(Vec::new());
    }
    let mut colors = Vec::new();
    reserve(&mut colors, tags.len() * 3)?;
    colors.extend(tags.iter().flat_map(|&tag| {
        [vertex_color(
            own_color(tag)
                .or(magics_default)
                .unwrap_or(Vec3::splat(0.8)),
        ); 3]
    }));
    Ok(colors)
}

struct Text<'a> {
    tokens: Tokens<'a>,
    size: usize,
    numbers: Numbers,
    triangulator: Triangulator,
}

#[derive(Default)]
struct Solid {
    name: Option<String>,
    /// Three for each triangle.
    corners: Vec<DVec3>,
}

impl<'a> Text<'a> {
    fn new(text: &'a [u8]) -> Self {
        let tokens = Tokens::new(Lines::new(text));
        Self {
            tokens,
            size: text.len(),
            numbers: Numbers::default(),
            triangulator: Triangulator::default(),
        }
    }

    fn load(mut self, scene: &mut Scene, job: &Job) -> Result<()> {
        let mut count = 0;
        while let Some(solid) = self
            .solid(job)
            .within(|| format!("line {}", self.tokens.lines.number))?
        {
            if solid.corners.is_empty() {
                continue;
            }
            check_memory(solid.corners.len() * (size_of::<Vec3>() + size_of::<u32>()))?;
            let origin = origin_for(solid.corners.iter().copied());
            let positions = solid
                .corners
                .iter()
                .map(|&corner| (corner - origin).as_vec3())
                .collect();
            let primitive =
                Primitive::triangles(positions, (0..solid.corners.len() as u32).collect());
            let mut primitive = primitive.with_material(job.plain_material(scene, false)?);
            repair(&mut primitive, job, |vertex| {
                format!("solid {count}, triangle {}", vertex / 3)
            });
            job.add_object(
                scene,
                solid.name.as_deref(),
                Mesh {
                    origin,
                    ..primitive.into()
                },
            )?;
            count += 1;
        }
        ensure!(count > 0, "it has no triangles");
        [self.numbers.warning(), self.triangulator.warning()]
            .into_iter()
            .flatten()
            .for_each(|warning| job.warn(warning));
        Ok(())
    }

    fn solid(&mut self, job: &Job) -> Result<Option<Solid>> {
        let (mut solid, mut facet) = (None::<Solid>, Vec::new());
        while let Some(word) = self.tokens.next() {
            match &*self.keyword(word) {
                b"vertex" => facet.push(DVec3::new(self.number()?, self.number()?, self.number()?)),
                b"outer" | b"loop" | b"normal" | b"color" => {}
                b"facet" | b"endloop" | b"endfacet" => {
                    ensure!(
                        !matches!(facet.len(), 1 | 2),
                        "a facet has only {} vertices",
                        facet.len()
                    );
                    let triangles = self.triangulator.triangulate(facet.iter().copied());
                    let corners = &mut solid.get_or_insert_default().corners;
                    reserve(corners, triangles.len())?;
                    corners.extend(triangles.iter().map(|&corner| facet[corner as usize]));
                    facet.clear();
                    job.progress(
                        0.0..0.9,
                        self.size - self.tokens.lines.rest.len(),
                        self.size,
                    )?;
                }
                b"solid" if solid.is_none() => {
                    solid = Some(Solid {
                        name: self.name(job),
                        corners: Vec::new(),
                    })
                }
                b"solid" => return Err(invalid!("a solid starts before the last one has ended")),
                closing if closing.starts_with(b"endsolid") => {
                    ensure!(facet.is_empty(), "the solid ends within a facet");
                    self.name(job);
                    return Ok(Some(solid.unwrap_or_default()));
                }
                [b'#' | b';', ..] => self.tokens.line = Default::default(),
                // A part of a normal or a colour.
                [b'0'..=b'9' | b'-' | b'+' | b'.', ..]
                | [b'n', b'a', b'n', ..]
                | [b'i', b'n', b'f', ..]
                    if facet.is_empty() => {}
                _ => {
                    return Err(invalid!(
                        "{} does not belong in an STL file here",
                        quoted(word)
                    ));
                }
            }
        }
        if solid.is_some() {
            job.warn(format_args!(
                "line {}: there is no endsolid, so the file may be cut short",
                self.tokens.lines.number
            ));
        }
        Ok(solid)
    }

    /// Some writers put a space in the closing words.
    fn keyword(&mut self, word: &[u8]) -> Keyword {
        if word.eq_ignore_ascii_case(b"end") {
            return Keyword::new(&[word, self.tokens.next().unwrap_or(b"solid")].concat());
        }
        Keyword::new(word)
    }

    fn number(&mut self) -> Result<f64> {
        self.numbers.parse(
            self.tokens
                .next()
                .ok_or_else(|| invalid!("the file is cut short in a vertex"))?,
        )
    }

    /// The rest of the line, or of it what comes before a facet.
    fn name(&mut self, job: &Job) -> Option<String> {
        let (line, mut words) = (self.tokens.line.0, self.tokens.line);
        while let Some(word) = words.next() {
            if word.eq_ignore_ascii_case(b"facet") && { words }
                .next()
                .is_some_and(|next| next.eq_ignore_ascii_case(b"normal"))
            {
                break;
            }
            self.tokens.line = words;
        }
        let name = Words(&line[..line.len() - self.tokens.line.0.len()]).rest();
        (!name.is_empty()).then(|| job.name(name).into_owned())
    }
}
