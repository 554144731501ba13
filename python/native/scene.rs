//! The native `Scene`.

use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::time::Duration;

use numpy::{PyArray1, PyReadonlyArray3};
use pyo3::exceptions::PyKeyError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use vkpick::ObjectId;
use vkpick::formats::{self, Loader};
use vkpick::glam::{DVec3, Vec4};
use vkpick::scene::{
    self, Alpha, Material, Node, Object, PreparedMesh, PropertyValue, Section, Texture, TextureMap,
};

use crate::camera::{Camera, Matrix4, affine, rows_of};
use crate::contents::Contents;
use crate::error::{Result, invalid};
use crate::mesh::Arrays;
use crate::threads::{Shared, run};

/// An object's ID, from any Python integer. One that no object can have is unknown, like any other.
#[derive(Clone, Copy)]
pub struct Id(pub ObjectId);

impl FromPyObject<'_, '_> for Id {
    type Error = PyErr;

    fn extract(value: Borrowed<PyAny>) -> PyResult<Self> {
        let number: i128 = value.extract()?;
        let id = u32::try_from(number).ok().and_then(ObjectId::new);
        id.map(Self)
            .ok_or_else(|| PyKeyError::new_err(format!("there is no object with ID {number}")))
    }
}

/// The fields of `MeshSource`, in `_sources.py`, that are not geometry.
#[derive(FromPyObject)]
struct Appearance<'py> {
    name: Option<String>,
    /// Linear RGBA.
    color: [f32; 4],
    texture: Option<PyReadonlyArray3<'py, u8>>,
}

/// The fields of `LoadOptions`, in `_sources.py`.
#[derive(FromPyObject)]
struct LoadOptions {
    strict: bool,
    encoding: Option<String>,
    align: bool,
    time_limit: Option<f64>,
    helper: Vec<OsString>,
}

/// An object of a pickle: the one that it is a copy of, and its own ID, transform, visibility and class.
type Restored = (Id, Id, Matrix4, bool, u32);

#[pyclass(frozen)]
pub struct Scene {
    pub contents: Shared<Contents>,
}

impl Scene {
    pub fn snapshot(&self, py: Python) -> Result<scene::Scene> {
        Ok(self.contents.lock(py)?.scene.clone())
    }

    /// For anything that may be long, or use other threads.
    fn work<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(&mut Contents) -> Result<T> + Send,
    ) -> Result<T> {
        let contents = &mut *self.contents.lock(py)?;
        run(py, |_| work(contents))
    }
}

#[pymethods]
impl Scene {
    #[new]
    fn new() -> Self {
        Self {
            contents: Shared::new(Contents::default()),
        }
    }

    #[staticmethod]
    fn load(py: Python, paths: Vec<PathBuf>, options: LoadOptions) -> Result<Self> {
        let scene = run(py, |stop| {
            let stop = stop.clone();
            let LoadOptions {
                strict,
                encoding,
                align,
                time_limit,
                helper,
            } = options;
            let mut loader = Loader::new()
                .strict(strict)
                .align(align)
                .helper(helper)
                .on_progress(move |_| match stop.check() {
                    Ok(()) => ControlFlow::Continue(()),
                    Err(_) => ControlFlow::Break(()),
                });
            if let Some(label) = encoding {
                loader = loader.encoding(label);
            }
            if let Some(seconds) = time_limit {
                loader = loader.time_limit(
                    Duration::try_from_secs_f64(seconds)
                        .map_err(|_| invalid("time_limit must be a number of seconds"))?,
                );
            }
            Ok(loader.load(&paths)?)
        })?;
        Ok(Self {
            contents: Shared::new(Contents::loaded(scene)),
        })
    }

    /// Returns the warnings.
    fn save(&self, py: Python, path: PathBuf) -> Result<Vec<String>> {
        self.work(py, |contents| {
            Ok(formats::save(&contents.scene, path)?.warnings)
        })
    }

    fn warnings(&self, py: Python) -> Result<Vec<String>> {
        Ok(self.contents.lock(py)?.scene.warnings().to_vec())
    }

    fn inputs(&self, py: Python) -> Result<Vec<PathBuf>> {
        Ok(self
            .contents
            .lock(py)?
            .scene
            .inputs()
            .map(PathBuf::from)
            .collect())
    }

    fn add_mesh(
        &self,
        py: Python,
        source: &Bound<PyAny>,
        transform: Matrix4,
        class: u32,
    ) -> Result<u32> {
        let mut mesh = source.extract::<Arrays>()?.mesh()?;
        let Appearance {
            name,
            color,
            texture,
        } = source.extract()?;
        let texture = match texture {
            Some(image) => {
                let (height, width, _) = image.as_array().dim();
                Some(Texture::new(
                    [width as u32, height as u32],
                    image.as_slice()?.to_vec(),
                )?)
            }
            None => None,
        };
        let mut material = Material::default();
        material.color = Vec4::from(color);
        material.double_sided = true;
        if material.color.w < 1.0 {
            material.alpha = Alpha::Blend;
        }
        self.work(py, |contents| {
            // Should a step be refused, what the earlier ones added is freed with the next removal.
            let scene = contents.edit();
            material.color_map = texture.map(|texture| TextureMap::new(scene.add_texture(texture)));
            mesh.primitives[0].material = scene.add_material(material)?;
            let mesh = scene.add_prepared_mesh(PreparedMesh::new(mesh)?)?;
            let mut object = Object::new(mesh).with_transform(affine(transform));
            object.node = name
                .map(|name| scene.add_node(Node::named(&name)))
                .transpose()?;
            contents.add(object, class)
        })
    }

    fn add_instance(
        &self,
        py: Python,
        id: Id,
        transform: Matrix4,
        class: Option<u32>,
    ) -> Result<u32> {
        let mut contents = self.contents.lock(py)?;
        let mut object = contents
            .object(id.0)?
            .clone()
            .with_transform(affine(transform));
        object.visible = true;
        let class = class.unwrap_or_else(|| contents.class(id.0.get()));
        contents.add(object, class)
    }

    /// Returns the objects' IDs in `other`, and their new ones.
    fn append(
        &self,
        py: Python,
        other: &Self,
        transform: Matrix4,
        class: Option<u32>,
    ) -> Result<(Vec<u32>, Vec<u32>)> {
        let other = other.contents.lock(py)?.clone();
        let old = other.scene.objects().map(|(id, _)| id.get()).collect();
        let new = self.work(py, |contents| {
            contents.append(other, affine(transform), class)
        })?;
        Ok((old, new))
    }

    fn remove(&self, py: Python, id: Id) -> Result<()> {
        self.contents.lock(py)?.remove(id.0)
    }

    /// Replaces all objects by copies of some of them.
    fn restore(&self, py: Python, objects: Vec<Restored>, last_id: u32) -> Result<()> {
        self.work(py, |contents| {
            let originals = objects
                .iter()
                .map(|(original, ..)| contents.object(original.0).cloned());
            let originals: Vec<_> = originals.collect::<Result<_>>()?;
            let all: Vec<_> = contents.scene.objects().map(|(id, _)| id).collect();
            contents.take_out(&all)?;
            for (mut object, (_, id, transform, visible, class)) in
                originals.into_iter().zip(objects)
            {
                object.transform = affine(transform);
                object.visible = visible;
                contents.scene.add_with_id(id.0, object)?;
                contents.set_class(id.0, class);
            }
            contents.scene.remove_unused();
            contents.last_id = last_id;
            Ok(())
        })
    }

    fn last_id(&self, py: Python) -> Result<u32> {
        Ok(self.contents.lock(py)?.last_id)
    }

    /// In draw order.
    fn ids<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyArray1<u32>>> {
        let ids = self
            .contents
            .lock(py)?
            .scene
            .objects()
            .map(|(id, _)| id.get())
            .collect();
        Ok(PyArray1::from_vec(py, ids))
    }

    /// The object's name, its label and its file.
    fn names(
        &self,
        py: Python,
        id: Id,
    ) -> Result<(Option<String>, Option<String>, Option<PathBuf>)> {
        let contents = self.contents.lock(py)?;
        contents.object(id.0)?;
        let scene = &contents.scene;
        Ok((
            scene.name(id.0).map(String::from),
            scene.label(id.0).map(String::from),
            scene.file(id.0).map(PathBuf::from),
        ))
    }

    /// The object's transform, whether it is visible, and its class.
    fn state(&self, py: Python, id: Id) -> Result<(Matrix4, bool, u32)> {
        let contents = self.contents.lock(py)?;
        let object = contents.object(id.0)?;
        Ok((
            rows_of(object.transform),
            object.visible,
            contents.class(id.0.get()),
        ))
    }

    fn properties<'py>(&self, py: Python<'py>, id: Id) -> Result<Bound<'py, PyDict>> {
        let contents = self.contents.lock(py)?;
        contents.object(id.0)?;
        let properties = PyDict::new(py);
        for (key, value) in contents.scene.object_properties(id.0) {
            match value {
                PropertyValue::Number(number) => properties.set_item(key, number),
                PropertyValue::Bool(truth) => properties.set_item(key, truth),
                text => properties.set_item(key, text.to_string()),
            }?;
        }
        Ok(properties)
    }

    /// The unit in metres, and the up axis.
    fn axes(&self, py: Python) -> Result<(Option<f64>, Option<[f64; 3]>)> {
        let scene = &self.contents.lock(py)?.scene;
        Ok((scene.unit(), scene.up().map(Into::into)))
    }

    fn set_axes(&self, py: Python, unit: Option<f64>, up: Option<[f64; 3]>) -> Result<()> {
        let scene = &mut self.contents.lock(py)?.scene;
        scene.set_unit(unit)?;
        Ok(scene.set_up(up.map(Into::into))?)
    }

    fn set_transform(&self, py: Python, id: Id, transform: Matrix4) -> Result<()> {
        let mut contents = self.contents.lock(py)?;
        Ok(contents
            .edit()
            .update(id.0, |object| object.transform = affine(transform))?)
    }

    fn set_visible(&self, py: Python, id: Id, visible: bool) -> Result<()> {
        let mut contents = self.contents.lock(py)?;
        Ok(contents
            .edit()
            .update(id.0, |object| object.visible = visible)?)
    }

    fn set_class(&self, py: Python, id: Id, class: u32) -> Result<()> {
        let mut contents = self.contents.lock(py)?;
        contents.object(id.0)?;
        contents.set_class(id.0, class);
        Ok(())
    }

    fn bounds(&self, py: Python, ids: Option<Vec<Id>>) -> Result<Option<[[f64; 3]; 2]>> {
        self.work(py, |contents| {
            let bounds = match ids {
                Some(ids) => {
                    let known = ids.iter().map(|id| contents.object(id.0).map(|_| id.0));
                    contents
                        .scene
                        .bounds_of(&known.collect::<Result<Vec<_>>>()?)
                }
                None => contents.scene.bounds(),
            };
            Ok((!bounds.is_empty()).then(|| [bounds.min.into(), bounds.max.into()]))
        })
    }

    fn overview(&self, py: Python, up: [f64; 3], size: [u32; 2]) -> Result<Camera> {
        self.work(py, |contents| {
            Ok(scene::Camera::overview(contents.scene.bounds(), up.into(), size).into())
        })
    }

    fn clips(&self, py: Python) -> Result<Vec<String>> {
        Ok(self
            .contents
            .lock(py)?
            .scene
            .clips()
            .iter()
            .map(|clip| clip.name.clone())
            .collect())
    }

    fn set_time(&self, py: Python, time: Option<f64>, clip: Option<&str>) -> Result<()> {
        self.work(py, |contents| {
            let scene = contents.edit();
            scene.set_clip(clip.map(|clip| scene.find_clip(clip)).transpose()?)?;
            scene.set_time(time);
            Ok(())
        })
    }

    fn set_sections(&self, py: Python, planes: Vec<[f64; 4]>, cap: bool) -> Result<()> {
        let section = |[x, y, z, distance]: [f64; 4]| Section {
            normal: DVec3::new(x, y, z),
            distance,
        };
        let sections: Vec<_> = planes.into_iter().map(section).collect();
        self.work(py, |contents| {
            let scene = contents.edit();
            scene.set_sections(&sections)?;
            scene.set_caps(cap);
            Ok(())
        })
    }
}
