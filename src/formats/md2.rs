//! MD2, the keyframed models of Quake II.

use std::path::{Path, PathBuf};

use glam::{Vec2, Vec3};

use super::error::{Result, Within, ensure};
use super::geometry::{Renumbering, is_usable, smooth_normals};
use super::images::{Encoded, decode_all};
use super::job::Job;
use super::source::{Source, u32_at};
use crate::scene::{KeyframeClip, MaterialId, Mesh, MeshId, Primitive, Scene, Shape};

const HEADER_SIZE: usize = 68;
/// A frame's scale, offset and name.
const FRAME_HEADER_SIZE: usize = 40;
const SKIN_EXTENSIONS: [&str; 6] = ["pcx", "png", "tga", "jpg", "jpeg", "bmp"];

pub(super) fn load(
    scene: &mut Scene,
    job: &Job,
    bytes: &[u8],
    chosen_skin: Option<&Path>,
) -> Result<()> {
    job.set_axes(None, Some(glam::DVec3::Y));
    let file = File::parse(bytes)?;
    for name in file.skin_names(job) {
        job.side_files.mention(&name);
    }
    let image_at = |path: &Path| Encoded {
        label: format!("skin \"{}\"", path.display()),
        bytes: job.open(path).and_then(Source::into_bytes),
    };
    let skin = chosen_skin.map(image_at).or_else(|| {
        find_skin(job, &file.skin_names(job))
            .as_deref()
            .map(image_at)
    });
    let material = add_material(scene, job, skin)?;
    job.add_object(scene, None, file.mesh(job, material)?)
}

pub(super) fn add_mesh(scene: &mut Scene, job: &Job, bytes: &[u8], skin: &[u8]) -> Result<MeshId> {
    job.credit(bytes.len() + skin.len());
    let material = add_material(
        scene,
        job,
        Some(Encoded {
            label: "skin".into(),
            bytes: Ok(skin.into()),
        }),
    )?;
    Ok(scene.add_mesh(File::parse(bytes)?.mesh(job, material)?)?)
}

fn add_material(scene: &mut Scene, job: &Job, skin: Option<Encoded>) -> Result<MaterialId> {
    match decode_all(job, 0.0..0.2, skin.into_iter())?.pop().flatten() {
        Some(texture) => job.textured_material(scene, texture),
        None => job.plain_material(scene, false),
    }
}

/// Looks for a stored skin, in any image format, and then for an image that is named after the model.
fn find_skin(job: &Job, stored: &[String]) -> Option<PathBuf> {
    let in_any_format = |folder: &Path, name: &str| {
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let names = SKIN_EXTENSIONS.map(|extension| format!("{stem}.{extension}"));
        [name.to_owned()]
            .iter()
            .chain(&names)
            .find_map(|name| job.side_files.find_from(folder, name))
    };
    let found = job.side_files.folder().and_then(|folder| {
        // A stored path starts at the game's folder, which is some way above the model's.
        let from_game_folder = |name: &String| {
            let path = folder
                .ancestors()
                .nth(name.matches(['/', '\\']).count())?
                .join(name.replace('\\', "/"));
            (!name.starts_with(['/', '\\']) && path.is_file()).then_some(path)
        };
        let model = job
            .file_name()
            .file_stem()
            .unwrap_or_default()
            .to_string_lossy();
        let guesses = ["", "0", "1", "2"].map(|number| format!("{model}{number}.pcx"));
        let by_stored_name = stored
            .iter()
            .find_map(|name| from_game_folder(name).or_else(|| in_any_format(folder, name)));
        by_stored_name.or_else(|| {
            guesses
                .iter()
                .map(String::as_str)
                .chain(["skin.pcx"])
                .find_map(|name| in_any_format(folder, name))
        })
    });
    if let (None, Some(name)) = (&found, stored.first()) {
        job.warn(format_args!("skin \"{name}\": the file was not found"));
    }
    found
}

/// The text of a fixed-size field that may end early with a zero.
fn decode_field(job: &Job, field: &[u8]) -> String {
    let bytes = field.split(|&byte| byte == 0).next().unwrap_or_default();
    job.name(bytes).trim().to_owned()
}

/// The sections of a file, each known to be whole.
struct File<'a> {
    skin_size: Vec2,
    vertex_count: usize,
    skins: &'a [[u8; 64]],
    uvs: &'a [[u8; 4]],
    triangles: &'a [[u8; 12]],
    frames: std::slice::ChunksExact<'a, u8>,
}

impl<'a> File<'a> {
    fn parse(bytes: &'a [u8]) -> Result<Self> {
        ensure!(
            bytes.len() >= HEADER_SIZE,
            "the file is cut short: an MD2 header has {HEADER_SIZE} bytes"
        );
        ensure!(
            bytes.starts_with(b"IDP2"),
            "it is not an MD2 file: it does not start with IDP2"
        );
        let field = |index: usize| u32_at(bytes, 4 * index) as usize;
        let [version, skin_width, skin_height, frame_size] = [1, 2, 3, 4].map(field);
        let [skins, vertex_count, uvs, triangles, frames] = [5, 6, 7, 8, 10].map(field);
        let [skins_at, uvs_at, triangles_at, frames_at] = [11, 12, 13, 14].map(field);
        ensure!(version == 8, Unsupported: "MD2 version {version} is not supported, only 8");
        ensure!(
            frames > 0 && triangles > 0,
            "it has {frames} frames and {triangles} triangles, and needs one of each"
        );
        let holds_vertices = frame_size
            >= vertex_count
                .saturating_mul(4)
                .saturating_add(FRAME_HEADER_SIZE);
        ensure!(
            holds_vertices,
            "a frame of {frame_size} bytes cannot hold {vertex_count} vertices"
        );

        let section = |what: &str, offset: usize, count: usize, size: usize| {
            let (start, length) = (if count == 0 { 0 } else { offset }, bytes.len());
            let end = start.saturating_add(count.saturating_mul(size));
            ensure!(
                end <= length,
                "the file is cut short: its {count} {what} end at byte {end} of {length}"
            );
            Ok(&bytes[start..end])
        };
        let file = Self {
            skin_size: Vec2::new(skin_width.max(1) as f32, skin_height.max(1) as f32),
            vertex_count,
            skins: section("skins", skins_at, skins, 64)?.as_chunks().0,
            uvs: section("texture coordinates", uvs_at, uvs, 4)?
                .as_chunks()
                .0,
            triangles: section("triangles", triangles_at, triangles, 12)?
                .as_chunks()
                .0,
            frames: section("frames", frames_at, frames, frame_size)?.chunks_exact(frame_size),
        };
        ensure!(frames <= u16::MAX.into(), TooLarge: "it has {frames} frames, and the limit is {}", u16::MAX);
        Ok(file)
    }

    fn skin_names(&self, job: &Job) -> Vec<String> {
        /// The most that the game allows.
        const MAX_SKINS: usize = 32;
        self.skins
            .iter()
            .take(MAX_SKINS)
            .map(|name| decode_field(job, name))
            .filter(|name| !name.is_empty())
            .collect()
    }

    fn mesh(&self, job: &Job, material: MaterialId) -> Result<Mesh> {
        // A corner pairs a position with texture coordinates, and each distinct pair is a vertex.
        let mut vertices = Renumbering::new();
        vertices.restart(self.vertex_count);
        let mut indices = Vec::with_capacity(self.triangles.len() * 3);
        for (number, triangle) in self.triangles.iter().enumerate() {
            let fields = bytemuck::cast::<_, [u16; 6]>(*triangle)
                .map(|field| usize::from(u16::from_le(field)));
            // MD2's front faces are clockwise.
            for corner in [0, 2, 1] {
                let (position, uv) = (
                    fields[corner],
                    if self.uvs.is_empty() {
                        0
                    } else {
                        fields[corner + 3]
                    },
                );
                let (positions, uvs) = (self.vertex_count, self.uvs.len());
                ensure!(
                    position < positions,
                    "triangle {number} uses vertex {position}, but there are {positions}"
                );
                ensure!(
                    uv < uvs.max(1),
                    "triangle {number} uses texture coordinate {uv}, but there are {uvs}"
                );
                indices.push(vertices.number(position as u32, uv));
            }
        }
        let vertices = vertices.keys;
        // The triangles count too: each frame's normals take a pass over them.
        job.geometry.claim(
            self.frames.len(),
            vertices.len() * 2 * size_of::<Vec3>() + indices.len(),
        )?;

        let mut keyframes = Vec::with_capacity(self.frames.len());
        for (number, frame) in self.frames.clone().enumerate() {
            job.progress(0.2..1.0, number, self.frames.len())?;
            let positions = self.positions(frame).within(|| format!("frame {number}"))?;
            // Taken before the split, so that texture seams do not show in the shading.
            let normals = smooth_normals(
                &positions,
                indices.iter().map(|&index| vertices[index as usize].0),
            );
            let split = |values: &[Vec3]| {
                vertices
                    .iter()
                    .map(|&(position, _)| values[position as usize])
                    .collect()
            };
            keyframes.push(Shape {
                positions: split(&positions),
                normals: split(&normals),
            });
        }
        let uv_of = |&(_, uv): &(u32, usize)| {
            let texel = bytemuck::cast::<_, [i16; 2]>(*self.uvs.get(uv)?)
                .map(|texel| f32::from(i16::from_le(texel)));
            Some(Vec2::from(texel) / self.skin_size)
        };
        let Shape { positions, normals } = keyframes[0].clone();
        let primitive = Primitive {
            normals,
            uvs: vertices.iter().filter_map(uv_of).collect(),
            material,
            corners_swapped: true,
            vertex_numbers: vertices.iter().map(|&(position, _)| position).collect(),
            keyframes,
            ..Primitive::triangles(positions, indices)
        };
        Ok(Mesh {
            clips: self.clips(job),
            ..primitive.into()
        })
    }

    /// A frame's vertices, turned to Y-up.
    fn positions(&self, frame: &[u8]) -> Result<Vec<Vec3>> {
        let vector =
            |at: usize| Vec3::from([0, 4, 8].map(|part| f32::from_bits(u32_at(frame, at + part))));
        let (scale, offset) = (vector(0), vector(12));
        let is_finite = [offset, offset + scale * 255.0]
            .iter()
            .all(|corner| is_usable(corner.as_dvec3()));
        ensure!(
            is_finite,
            "its scale or offset is not finite, or is beyond 1e29"
        );
        let packed = &frame[FRAME_HEADER_SIZE..].as_chunks::<4>().0[..self.vertex_count];
        let unpacked = packed
            .iter()
            .map(|&[x, y, z, _]| Vec3::new(x.into(), y.into(), z.into()) * scale + offset);
        Ok(unpacked
            .map(|point| Vec3::new(point.x, point.z, -point.y))
            .collect())
    }

    /// Runs of frames that have the same name but for up to two final digits.
    fn clips(&self, job: &Job) -> Vec<KeyframeClip> {
        let mut clips: Vec<KeyframeClip> = Vec::new();
        for (first, frame) in self.frames.clone().enumerate() {
            let mut name = decode_field(job, &frame[24..FRAME_HEADER_SIZE]);
            name.truncate(
                name.len()
                    - name
                        .bytes()
                        .rev()
                        .take(2)
                        .take_while(u8::is_ascii_digit)
                        .count(),
            );
            match clips.last_mut() {
                Some(clip) if clip.name == name => clip.count += 1,
                _ => clips.push(KeyframeClip {
                    name,
                    first: first as u16,
                    count: 1,
                }),
            }
        }
        clips
    }
}
