//! All that the reading of one file needs, whatever its format: budgets, side files, warnings and progress.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::ffi::OsString;
use std::fmt::Display;
use std::ops::{ControlFlow, Range};
use std::path::Path;
use std::time::Duration;

use glam::DVec3;

use super::axes::Axes;
use super::budget::Budget;
use super::capacity::Capacity;
use super::encoding::Decoder;
use super::error::{Fault, Result, printable, shown};
use super::gzip;
use super::memory::{reserve, reserve_mesh};
use super::side_files::SideFiles;
use super::source::{Source, Span};
use crate::scene::{
    Material, MaterialId, Mesh, MeshId, Node, NodeId, Object, Scene, Texture, TextureMap,
};

const MAX_WARNINGS: usize = 100;

/// The least progress that is worth a call.
const PROGRESS_STEP: f32 = 1.0 / 512.0;

/// The loader's options for the readers that run in a child process.
#[derive(Clone, Default)]
pub(super) struct Isolation {
    /// A program, and its first arguments.
    pub helper: Vec<OsString>,
    pub time_limit: Option<Duration>,
}

pub(super) struct Job<'a> {
    pub path: &'a Path,
    /// The node that all of this file's nodes go under.
    pub root: Option<NodeId>,
    pub side_files: SideFiles,
    pub decoder: Decoder,
    /// Whether the user has been told that a code page was assumed.
    noted_code_page: Cell<bool>,
    pub geometry: Budget,
    pub textures: Budget,
    pub capacity: &'a Capacity,
    pub isolation: Isolation,
    /// The model's file on disk, and what has been opened of it.
    pub opened: Option<(&'a Path, &'a Source<'a>)>,
    /// Whether its files came out of an archive. Their bytes then earn no budget, or two layers of packing would multiply it.
    pub is_unpacked: bool,
    axes: Cell<Axes>,
    warnings: RefCell<Vec<String>>,
    /// The materials of surfaces that name none: without vertex colours, and with.
    plain_materials: [Cell<Option<MaterialId>>; 2],
    report: &'a dyn Fn(f32) -> ControlFlow<()>,
    reported: Cell<f32>,
}

impl<'a> Job<'a> {
    pub fn new(
        path: &'a Path,
        side_files: SideFiles,
        capacity: &'a Capacity,
        report: &'a dyn Fn(f32) -> ControlFlow<()>,
    ) -> Self {
        Self {
            path,
            root: None,
            side_files,
            decoder: Decoder::default(),
            noted_code_page: Cell::new(false),
            geometry: Budget::for_geometry(),
            textures: Budget::for_textures(),
            capacity,
            isolation: Isolation::default(),
            opened: None,
            is_unpacked: false,
            axes: Cell::default(),
            warnings: RefCell::default(),
            plain_materials: Default::default(),
            report,
            reported: Cell::new(-1.0),
        }
    }

    /// The model's name, whose ending tells its format.
    pub fn file_name(&self) -> &Path {
        gzip::inner_name(self.path)
    }

    /// Counts bytes that are really there towards what the file may unpack to.
    pub fn credit(&self, bytes: usize) {
        if self.is_unpacked {
            return;
        }
        self.geometry.credit(bytes);
        self.textures.credit(bytes);
    }

    /// The file on disk whose contents are exactly these bytes.
    pub fn file_holding(&self, bytes: Span) -> Option<&Path> {
        let (path, source) = self.opened?;
        bytes.is_all_of(source).then_some(path)
    }

    pub fn axes(&self) -> Axes {
        self.axes.get()
    }

    /// `unit` is in metres.
    pub fn set_axes(&self, unit: Option<f64>, up: Option<DVec3>) {
        self.axes.set(Axes { unit, up });
    }

    /// Opens a side file, and counts its size once however often it is named.
    pub fn open(&self, path: &Path) -> Result<Source<'static>> {
        let is_new = self.side_files.note(path);
        let source = Source::open(path)?;
        self.credit(if is_new { source.span().len() } else { 0 });
        Ok(source)
    }

    /// The whole of the side file that a model names.
    pub fn read(&self, name: &str) -> Result<Cow<'static, [u8]>> {
        self.open(&self.side_files.find(name)?)?.into_bytes()
    }

    pub fn set_decoder(&mut self, decoder: Decoder) {
        self.decoder = decoder;
        self.side_files.decoder = decoder;
    }

    /// Decodes a name or a path from the file.
    pub fn name<'b>(&self, bytes: &'b [u8]) -> Cow<'b, str> {
        if self.decoder.assumes_code_page(bytes) && !self.noted_code_page.replace(true) {
            log::info!(
                target: "vkpick::note",
                "{}: names that are not UTF-8 were read as Windows-1252; --encoding chooses another code page",
                shown(self.path)
            );
        }
        self.decoder.name(bytes)
    }

    pub fn warn(&self, warning: impl Display) {
        let mut warnings = self.warnings.borrow_mut();
        if warnings.len() == MAX_WARNINGS {
            warnings.push(format!("there are more warnings than these {MAX_WARNINGS}"));
        } else if warnings.len() < MAX_WARNINGS {
            let warning = printable(&warning.to_string());
            if !warnings.contains(&warning) {
                warnings.push(warning);
            }
        }
    }

    /// Turns the failure of something that the model can do without into a warning.
    pub fn optional<T>(&self, result: Result<T>) -> Option<T> {
        result.map_err(|fault| self.warn(fault)).ok()
    }

    pub fn into_warnings(self) -> Vec<String> {
        self.warnings.into_inner()
    }

    /// Reports that `done` of `total` steps are done, in a stage that spans a share of the file's whole load.
    pub fn progress(&self, stage: Range<f32>, done: usize, total: usize) -> Result<()> {
        let fraction =
            stage.start + (stage.end - stage.start) * (done as f32 / total.max(1) as f32).min(1.0);
        if fraction >= self.reported.get() + PROGRESS_STEP {
            self.report(fraction)
        } else {
            Ok(())
        }
    }

    /// Lets the load be cancelled during a step that shows no progress.
    pub fn check_cancelled(&self) -> Result<()> {
        self.report(self.reported.get().max(0.0))
    }

    pub fn finish(&self) -> Result<()> {
        self.capacity.wait_for_gpu()?;
        self.report(1.0)
    }

    fn report(&self, fraction: f32) -> Result<()> {
        self.capacity.check_gpu()?;
        self.reported.set(fraction);
        (self.report)(fraction)
            .continue_value()
            .ok_or(Fault::Cancelled)
    }

    /// The double-sided material of a surface that names none. It is white under vertex colours.
    pub fn plain_material(&self, scene: &mut Scene, colored: bool) -> Result<MaterialId> {
        let known = &self.plain_materials[usize::from(colored)];
        let material = || {
            if colored {
                Material::colored([1.0; 3])
            } else {
                Material::default()
            }
        };
        let id = known.get().map_or_else(
            || {
                scene.add_material(Material {
                    double_sided: true,
                    ..material()
                })
            },
            Ok,
        )?;
        known.set(Some(id));
        Ok(id)
    }

    /// The double-sided material of a surface that has only an image.
    pub fn textured_material(&self, scene: &mut Scene, texture: Texture) -> Result<MaterialId> {
        let color_map = Some(TextureMap::new(scene.add_texture(texture)));
        Ok(scene.add_material(Material {
            color_map,
            roughness: 0.8,
            double_sided: true,
            ..Material::colored([1.0; 3])
        })?)
    }

    /// Adds a mesh from a format that has no primitives of its own.
    pub fn add_mesh(&self, scene: &mut Scene, mesh: Mesh) -> Result<MeshId> {
        reserve_mesh(scene, &mesh)?;
        Ok(scene.add_mesh(Mesh {
            lacks_primitive_numbers: true,
            ..mesh
        })?)
    }

    /// Adds a node, with its object if it has one. Instances let a small file ask for any number, so they are claimed.
    pub fn add_node(
        &self,
        scene: &mut Scene,
        node: Node,
        object: Option<Object>,
    ) -> Result<NodeId> {
        /// A node, an object, and their entries in the scene's lists.
        const PER_NODE: usize = 512;
        let texts = [node.name.as_deref(), node.extras.as_deref()];
        self.geometry.claim(
            1,
            PER_NODE + texts.into_iter().flatten().map(str::len).sum::<usize>(),
        )?;
        self.insert_node(scene, node, object)
    }

    fn insert_node(&self, scene: &mut Scene, node: Node, object: Option<Object>) -> Result<NodeId> {
        reserve(&mut scene.nodes.cells, 1)?;
        reserve(&mut scene.objects.entries, 1)?;
        let node = scene.add_node(node)?;
        if let Some(object) = object {
            scene.add(object.with_node(node))?;
        }
        Ok(node)
    }

    /// Adds a mesh with one object.
    pub fn add_object(&self, scene: &mut Scene, name: Option<&str>, mesh: Mesh) -> Result<()> {
        self.add_object_under(scene, self.root, name, mesh)
    }

    pub fn add_object_under(
        &self,
        scene: &mut Scene,
        parent: Option<NodeId>,
        name: Option<&str>,
        mesh: Mesh,
    ) -> Result<()> {
        let mesh_name = name
            .map(str::to_owned)
            .or_else(|| mesh.name.clone())
            .or_else(|| Some(self.file_name().file_stem()?.to_string_lossy().into_owned()));
        let mesh = self.add_mesh(
            scene,
            Mesh {
                name: mesh_name,
                ..mesh
            },
        )?;
        let node = Node {
            name: name.map(Into::into),
            parent,
            ..Node::default()
        };
        self.insert_node(scene, node, Some(Object::new(mesh)))
            .map(drop)
    }
}
