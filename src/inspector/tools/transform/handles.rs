//! The gizmo's handles: their shapes, and picking them.
//!
//! They are objects in a small scene of their own, which a second engine picks in with the same pass as the model. So
//! they lie over the model, no section cuts them, and no mask or list holds them. That scene never changes: the camera
//! is moved and scaled into it.

use glam::{DVec3, Vec3};
use vkpick::scene::{Camera, Material, Object, Primitive, Projection, Scene, View};
use vkpick::{Engine, Error, Highlight, ObjectId, Options, PickQueue, Pixel, Query};

use crate::inspector::sight;

/// How many logical pixels one unit of the handles' scene takes on screen.
const SIZE: f64 = 96.0;
/// A handle is picked within this many units of its line, which is wider than it is drawn.
const REACH: f64 = 0.08;

/// Each has the number of its axis. That of a square or an arc is its normal.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Handle {
    Arrow(usize),
    Square(usize),
    Arc(usize),
}

impl Handle {
    /// In the order of their IDs.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..3).flat_map(|axis| [Self::Arrow(axis), Self::Square(axis), Self::Arc(axis)])
    }

    pub fn axis(self) -> usize {
        let (Self::Arrow(axis) | Self::Square(axis) | Self::Arc(axis)) = self;
        axis
    }

    pub fn name(self) -> &'static str {
        let names = match self {
            Self::Arrow(_) => ["move along X", "move along Y", "move along Z"],
            Self::Square(_) => ["move in Y and Z", "move in X and Z", "move in X and Y"],
            Self::Arc(_) => ["turn about X", "turn about Y", "turn about Z"],
        };
        names[self.axis()]
    }

    /// Its line, in the handles' units.
    pub fn line(self) -> Vec<DVec3> {
        let [axis, across, along] = [0, 1, 2].map(|step| DVec3::AXES[(self.axis() + step) % 3]);
        match self {
            Self::Arrow(_) => vec![axis * 0.15, axis * 1.25],
            Self::Square(_) => [
                (0.25, 0.25),
                (0.42, 0.25),
                (0.42, 0.42),
                (0.25, 0.42),
                (0.25, 0.25),
            ]
            .map(|(u, v)| across * u + along * v)
            .into(),
            // From near one arrow to near the next, so that no two handles cross.
            Self::Arc(_) => (2..=16)
                .map(|step| f64::from(5 * step).to_radians())
                .map(|angle| (across * angle.cos() + along * angle.sin()) * 0.9)
                .collect(),
        }
    }
}

/// Where the gizmo is, as a view sees it.
#[derive(Clone, Copy, PartialEq)]
pub struct Placement {
    pub view: View,
    pub centre: DVec3,
    /// The world's units for each of the handles'.
    pub size: f64,
}

impl Placement {
    /// `None` if the centre is behind the eye.
    pub fn new(view: &View, centre: DVec3, scale: f64) -> Option<Self> {
        view.project(centre)?;
        let size = view.pixel_size(centre) * SIZE * scale;
        Some(Self {
            view: *view,
            centre,
            size,
        })
    }

    /// An arrow that is seen end on, or a plane edge on, could not be steered, and would cover the others.
    pub fn shows(&self, handle: Handle) -> bool {
        let facing = sight::line_to(&self.view, self.centre)[handle.axis()].abs();
        match handle {
            Handle::Arrow(_) => facing < 0.95,
            Handle::Square(_) | Handle::Arc(_) => facing > 0.25,
        }
    }

    fn camera_in_handles(&self) -> Camera {
        let mut camera = *self.view.camera();
        camera.eye = (camera.eye - self.centre) / self.size;
        camera.target = (camera.target - self.centre) / self.size;
        if let Projection::Orthographic { height } = &mut camera.projection {
            *height /= self.size;
        }
        camera
    }
}

pub struct HandlePicker {
    /// It opens its device at the first pick.
    engine: Engine,
    queue: PickQueue<()>,
    asked: Option<(Placement, Pixel)>,
    /// What the latest answer found.
    pub found: Option<Handle>,
}

impl HandlePicker {
    pub fn new(options: Options) -> Self {
        let scene = handles_scene().expect("the handles are valid");
        Self {
            engine: Engine::with_options(scene, options),
            queue: PickQueue::new(),
            asked: None,
            found: None,
        }
    }

    /// Looks under the pointer without waiting. Returns whether an answer is still to come.
    pub fn point_at(&mut self, wanted: Option<(Placement, Pixel)>) -> Result<bool, Error> {
        self.take_answers(PickQueue::poll)?;
        if self.queue.tags().next().is_none() {
            self.ask(wanted)?;
        }
        Ok(self.queue.tags().next().is_some())
    }

    /// Waits to learn what a press is on, as that decides what its drag does.
    pub fn press(&mut self, placement: Placement, at: Pixel) -> Result<Option<Handle>, Error> {
        self.ask(Some((placement, at)))?;
        self.take_answers(PickQueue::wait)?;
        Ok(self.found)
    }

    pub fn finish(&mut self) -> Result<(), Error> {
        std::mem::replace(&mut self.engine, Engine::new(Scene::new())).finish()
    }

    fn ask(&mut self, wanted: Option<(Placement, Pixel)>) -> Result<(), Error> {
        if std::mem::replace(&mut self.asked, wanted) == wanted {
            return Ok(());
        }
        let Some((placement, at)) = wanted else {
            self.found = None;
            return Ok(());
        };
        self.engine.set_view(View::new(
            placement.camera_in_handles(),
            placement.view.size(),
        )?);
        let left_out = (1..)
            .zip(Handle::all())
            .filter(|&(_, handle)| !placement.shows(handle));
        let query = Query::pixel(at).exclude(left_out.filter_map(|(id, _)| ObjectId::new(id)));
        self.queue
            .push(&mut self.engine, query, Highlight::None, ())
    }

    fn take_answers(&mut self, next: Next) -> Result<(), Error> {
        while let Some(answered) = next(&mut self.queue, &mut self.engine) {
            let ((), reply) = answered?;
            self.found = reply
                .answer
                .hit()
                .and_then(|hit| Handle::all().nth(hit.id.get() as usize - 1));
        }
        Ok(())
    }
}

type Next = fn(&mut PickQueue<()>, &mut Engine) -> Option<Result<((), vkpick::Reply), Error>>;

fn handles_scene() -> Result<Scene, Error> {
    let mut scene = Scene::new();
    let mut material = Material::colored([1.0; 3]);
    material.double_sided = true;
    let material = scene.add_material(material)?;
    for handle in Handle::all() {
        let mesh = scene.add_mesh(tube(&handle.line()).with_material(material))?;
        scene.add(Object::new(mesh))?;
    }
    Ok(scene)
}

/// Four walls around each piece of a line. They overlap at the joints, so that a bend has no gap.
fn tube(line: &[DVec3]) -> Primitive {
    let mut positions: Vec<Vec3> = Vec::new();
    let mut indices = Vec::new();
    for &[from, to] in line.array_windows() {
        let along = (to - from).normalize();
        let (across, up) = along.any_orthonormal_pair();
        let first = positions.len() as u32;
        for (side, outward) in (0..).zip([across, up, -across, -up]) {
            let ends = [from - along * REACH / 2.0, to + along * REACH / 2.0];
            positions.extend(ends.map(|end| (end + outward * REACH).as_vec3()));
            let [own, next] = [side, (side + 1) % 4].map(|side| first + 2 * side);
            indices.extend([own, own + 1, next + 1, own, next + 1, next]);
        }
    }
    Primitive::triangles(positions, indices)
}
