//! The native `Renderer`.

use numpy::{PyArray1, PyReadonlyArray2, PyReadonlyArrayDyn};
use pyo3::prelude::*;
use pyo3::types::PyDict;
use rayon::prelude::*;
use vkpick::glam::DVec2;
use vkpick::scene::{self, Ray};
use vkpick::{
    Background, BatchView, ColorBy, Engine, Filter, Level, Method, Options, Query, Rect, Region,
    Snap,
};

use crate::camera::{Camera, Matrix4, affine};
use crate::drawer::{Drawer, Loan};
use crate::error::exceptions::GpuError;
use crate::error::{Result, invalid};
use crate::hits::HitArrays;
use crate::light::Light;
use crate::masks::MaskArrays;
use crate::scene::{Id, Scene};
use crate::threads::{Shared, Stop, run};

/// How many picks or rays are answered at once. That bounds their memory, and the wait after Ctrl-C.
const HITS_AT_ONCE: usize = 1 << 15;

/// A camera with its time, its poses, its hidden objects, and its own light and background. With a list of objects,
/// it is a view of each alone.
type View = (
    Camera,
    Option<f64>,
    Vec<(Id, Matrix4)>,
    Vec<Id>,
    Option<Vec<Id>>,
    Option<Light>,
    Option<Plain>,
);

/// A tuple, since an array of bytes would become `bytes`.
type Rgb = (u8, u8, u8);

/// A background that the engine draws.
#[derive(FromPyObject)]
enum Plain {
    Named(String),
    Color([u8; 3]),
}

impl Plain {
    fn background(&self) -> Background {
        match self {
            Self::Named(name) if name == "transparent" => Background::Transparent,
            Self::Named(name) if name == "environment" => Background::Environment,
            Self::Named(_) => Background::Gradient,
            Self::Color(color) => Background::Color(*color),
        }
    }
}

/// How a call's pictures look.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Style<'py> {
    backdrop: Backdrop<'py>,
    light: Light,
    samples: u32,
    edges: bool,
    color_by: Option<String>,
}

#[derive(FromPyObject)]
enum Backdrop<'py> {
    Images(PyReadonlyArrayDyn<'py, u8>),
    Plain(Plain),
}

#[derive(FromPyObject)]
enum Shape<'py> {
    Rect {
        #[pyo3(item)]
        rect: [i32; 4],
    },
    Circle {
        #[pyo3(item)]
        circle: [f64; 3],
    },
    Lasso {
        #[pyo3(item)]
        lasso: Vec<[f64; 2]>,
    },
    Mask {
        #[pyo3(item)]
        mask: PyReadonlyArray2<'py, bool>,
    },
}

impl Shape<'_> {
    fn region(self) -> Result<Region> {
        Ok(match self {
            Self::Rect {
                rect: [x0, y0, x1, y1],
            } => Rect::new((x0, y0), (x1, y1)).into(),
            Self::Circle {
                circle: [x, y, radius],
            } => Region::Circle {
                centre: DVec2::new(x, y),
                radius,
            },
            Self::Lasso { lasso } => Region::Lasso(lasso.into_iter().map(DVec2::from).collect()),
            Self::Mask { mask } => {
                let (height, width) = mask.as_array().dim();
                Region::Mask {
                    size: [width as u32, height as u32],
                    inside: mask.as_slice()?.into(),
                }
            }
        })
    }
}

#[pyclass(frozen)]
pub struct Renderer {
    scene: Py<Scene>,
    drawer: Shared<Drawer>,
    point_size: u32,
}

impl Renderer {
    fn work<T: Send>(
        &self,
        py: Python,
        method: Method,
        work: impl FnOnce(&mut Loan, &Stop) -> Result<T> + Send,
    ) -> Result<T> {
        let drawer = &mut *self.drawer.lock(py)?;
        if !method.runs_on_cpu() {
            drawer.claim_vulkan()?;
        }
        let contents = &mut *self.scene.get().contents.lock(py)?;
        run(py, |stop| {
            let mut loan = drawer.borrow(contents);
            let sized = loan.engine.scene_mut().set_point_size(self.point_size);
            let result = sized
                .map_err(Into::into)
                .and_then(|()| work(&mut loan, stop));
            loan.take_changes();
            // The engine would go on without such a mesh, but a mask with a part missing is a wrong label.
            if result.is_ok() && !method.runs_on_cpu() && !loan.engine.refused_meshes().is_empty() {
                let message = "a mesh does not fit on the device: remove its object, or choose another device";
                return Err(GpuError::new_err(message).into());
            }
            result
        })
    }
}

#[pymethods]
impl Renderer {
    #[new]
    fn new(
        py: Python,
        scene: Py<Scene>,
        device: Option<String>,
        validate: bool,
        up: [f64; 3],
        point_size: u32,
    ) -> Result<Self> {
        scene::Scene::new().set_point_size(point_size)?;
        let mut options = Options::default();
        options.device = device;
        options.validate = validate;
        let mut engine = run(py, |_| {
            Ok(Engine::with_options(scene::Scene::new(), options))
        })?;
        engine.look_mut().up = up.into();
        let drawer = Shared::new(Drawer::new(engine));
        Ok(Self {
            scene,
            drawer,
            point_size,
        })
    }

    fn device(&self, py: Python) -> Result<String> {
        self.work(py, Method::Ssbo, |loan, _| {
            loan.engine.prepare(Method::Ssbo)?;
            Ok(loan.engine.device_name().unwrap_or_default().into())
        })
    }

    /// Fills `arrays`. With `coverage`, it returns seven numbers for each object that shows in each view: the view's
    /// index, the ID, the count of pixels, and the box.
    fn render<'py>(
        &self,
        py: Python<'py>,
        views: Vec<View>,
        size: [u32; 2],
        arrays: &Bound<'py, PyDict>,
        style: Option<Style>,
        coverage: bool,
    ) -> Result<Bound<'py, PyArray1<i64>>> {
        let mut arrays = MaskArrays::of(arrays)?;
        let mut unwritten = arrays.unwritten()?;
        let mut outputs = unwritten.outputs();
        outputs.coverage = coverage;
        let (background, images) = match style.as_ref().map(|style| &style.backdrop) {
            Some(Backdrop::Images(images)) => {
                (Background::Transparent, images.as_slice()?.as_chunks().0)
            }
            Some(Backdrop::Plain(plain)) => (plain.background(), &[][..]),
            None => (Background::Gradient, &[][..]),
        };
        let style = style.as_ref().map(|style| {
            (
                &style.light,
                style.samples,
                style.edges,
                style.color_by.as_deref(),
            )
        });
        let mut table = Vec::new();
        self.work(py, Method::Ssbo, |loan, stop| {
            let views = batch_views(loan, &views, size)?;
            let Loan {
                engine,
                environments,
                contents,
            } = loan;
            if let Some((light, samples, edges, color_by)) = style {
                let lighting = environments.lighting(engine, light);
                let look = engine.look_mut();
                look.background = background;
                look.lighting = lighting;
                look.samples = samples;
                look.edges = edges;
                engine.set_color_by(color_by.map(ColorBy::from).as_ref())?;
            }

            engine.render_batch(&views, outputs, |rendered| {
                unwritten.write(rendered, &contents.classes, images);
                for view in rendered {
                    for one in view.coverage {
                        let (min, max) = (one.bounds.min(), one.bounds.max());
                        table.extend([view.index as i64, one.id.get().into(), one.pixels.into()]);
                        table.extend([min.x, min.y, max.x, max.y].map(i64::from));
                    }
                }
                stop.check()
            })
        })?;
        Ok(PyArray1::from_vec(py, table))
    }

    /// Each label with its colour.
    fn legend(&self, py: Python, color_by: &str) -> Result<Vec<(String, Rgb)>> {
        self.work(py, Method::Ray, |loan, _| {
            loan.engine.set_color_by(Some(&color_by.into()))?;
            let entries = loan
                .engine
                .legend()
                .into_iter()
                .flat_map(|legend| &legend.entries);
            Ok(entries
                .map(|(label, color)| (label.clone(), (*color).into()))
                .collect())
        })
    }

    fn pick(
        &self,
        py: Python,
        view: (Camera, [u32; 2]),
        pixels: PyReadonlyArray2<i32>,
        method: &str,
        snap: (Vec<String>, f64),
        mut arrays: HitArrays,
    ) -> Result<()> {
        let (view, method) = (view.0.view(view.1)?, method_named(method)?);
        let (kinds, within) = snap;
        let kinds: Vec<_> = kinds
            .iter()
            .map(|name| snap_named(name))
            .collect::<Result<_>>()?;
        let query = |&[x, y]: &[i32; 2]| {
            let query = Query::pixel((x, y)).method(method);
            if kinds.is_empty() {
                query
            } else {
                query.snap(&kinds, within)
            }
        };
        let pixels = pixels.as_slice()?.as_chunks().0;
        let mut rows = arrays.rows()?;
        self.work(py, method, |loan, stop| {
            loan.engine.set_view(view);

            for (first, batch) in (0..).step_by(HITS_AT_ONCE).zip(pixels.chunks(HITS_AT_ONCE)) {
                stop.check()?;
                let queries: Vec<_> = batch.iter().map(query).collect();
                for (row, answer) in (first..).zip(loan.engine.pick_many(&queries)?) {
                    if let Some(hit) = answer.hit() {
                        rows.write(row, hit);
                    }
                }
            }
            Ok(())
        })
    }

    fn cast(
        &self,
        py: Python,
        origins: PyReadonlyArray2<f64>,
        directions: PyReadonlyArray2<f64>,
        mut arrays: HitArrays,
    ) -> Result<()> {
        let origins = origins.as_slice()?.as_chunks::<3>().0;
        let directions = directions.as_slice()?.as_chunks::<3>().0;
        let mut rows = arrays.rows()?;
        self.work(py, Method::Ray, |loan, stop| {
            let caster = loan.engine.ray_caster()?;
            let cast = |row: usize| {
                let ray = Ray {
                    origin: origins[row].into(),
                    direction: directions[row].into(),
                };
                Ok(caster
                    .cast_ray(ray, Method::Ray, false, &Filter::default())?
                    .pop())
            };
            for first in (0..origins.len()).step_by(HITS_AT_ONCE) {
                stop.check()?;
                let batch = first..origins.len().min(first + HITS_AT_ONCE);
                let hits: Vec<_> = batch
                    .clone()
                    .into_par_iter()
                    .map(cast)
                    .collect::<Result<_>>()?;
                for (row, hit) in batch.zip(hits) {
                    if let Some(hit) = hit {
                        rows.write(row, &hit);
                    }
                }
            }
            Ok(())
        })
    }

    /// Returns the IDs, or with `elements` three numbers for each element: its object, its primitive and its own.
    fn select<'py>(
        &self,
        py: Python<'py>,
        view: (Camera, [u32; 2]),
        shape: Shape,
        method: &str,
        reach: (bool, bool),
        elements: bool,
    ) -> Result<Bound<'py, PyArray1<u32>>> {
        let (view, method) = (view.0.view(view.1)?, method_named(method)?);
        let mut query = Query::region(shape.region()?).method(method);
        let (through, enclosed) = reach;
        if through {
            query = query.through();
        }
        if enclosed {
            query = query.enclosed();
        }
        if elements {
            query = query.level(Level::Element);
        }
        let numbers = self.work(py, method, |loan, _| {
            loan.engine.set_view(view);
            let answer = loan.engine.pick(&query)?;
            if !elements {
                return Ok(answer.objects.iter().map(|id| id.get()).collect());
            }
            let mut rows = Vec::new();
            for part in loan.engine.scene().numbers(&answer.elements) {
                for &element in &part.elements {
                    rows.extend([part.id.get(), part.primitive.unwrap_or(0), element]);
                }
            }
            Ok(rows)
        })?;
        Ok(PyArray1::from_vec(py, numbers))
    }
}

fn batch_views(loan: &mut Loan, views: &[View], size: [u32; 2]) -> Result<Vec<BatchView>> {
    let mut batch = Vec::with_capacity(views.len());
    for (camera, time, poses, hidden, each_alone, light, background) in views {
        let mut view = BatchView::from(camera.view(size)?);
        view.time = *time;
        view.transforms = poses
            .iter()
            .map(|(id, rows)| (id.0, affine(*rows)))
            .collect();
        view.hidden = hidden.iter().map(|id| id.0).collect();
        view.lighting = light
            .as_ref()
            .map(|light| loan.environments.lighting(loan.engine, light));
        view.background = background.as_ref().map(Plain::background);
        let Some(ids) = each_alone else {
            batch.push(view);
            continue;
        };
        for id in ids {
            view.alone = Some(id.0);
            batch.push(view.clone());
        }
    }
    Ok(batch)
}

fn method_named(name: &str) -> Result<Method> {
    let found = Method::ALL.iter().find(|method| method.name() == name);
    found.copied().ok_or_else(|| {
        let names: Vec<_> = Method::ALL.iter().map(|method| method.name()).collect();
        invalid(format!(
            "there is no method {name:?}: choose from {}",
            names.join(", ")
        ))
    })
}

fn snap_named(name: &str) -> Result<Snap> {
    match name {
        "vertex" => Ok(Snap::Vertex),
        "edge" => Ok(Snap::Edge),
        _ => Err(invalid(format!(
            "a snap is to a \"vertex\" or an \"edge\", not {name:?}"
        ))),
    }
}
