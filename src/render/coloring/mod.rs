//! Colours that stand in for the materials', to tell things apart: what is elsewhere called false colour.

mod legend;
mod palette;
mod property;
mod scale;

use glam::{DVec3, DVec4};

pub use self::legend::Legend;
use super::abi;
use crate::scene::{Scene, SceneError};

/// What gives each surface its colour, in place of its material.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ColorBy {
    /// The object's ID.
    Object,
    /// Which material it has.
    Material,
    /// How far it is along the look's `up`.
    Height,
    /// One of the [properties](Scene::property_names) of objects or of points. Text, and up to 32 whole numbers, get a
    /// colour each. Other numbers get a ramp.
    Property(String),
}

/// Takes `object`, `material`, `height` or a property's name. `property:height` is the property of that name.
impl From<&str> for ColorBy {
    fn from(name: &str) -> Self {
        match name {
            "object" => Self::Object,
            "material" => Self::Material,
            "height" => Self::Height,
            _ => Self::Property(name.strip_prefix("property:").unwrap_or(name).into()),
        }
    }
}

/// The name that `from` takes.
impl std::fmt::Display for ColorBy {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Object => f.write_str("object"),
            Self::Material => f.write_str("material"),
            Self::Height => f.write_str("height"),
            Self::Property(name) if Self::from(name.as_str()) == *self => f.write_str(name),
            Self::Property(name) => write!(f, "property:{name}"),
        }
    }
}

/// The colours for a scene as it was when they were made.
pub(crate) struct Coloring {
    pub legend: Legend,
    /// One of the shaders' `BY_` constants.
    pub(super) kind: u32,
    /// As `passes/coloring.glsl` describes them.
    pub(super) words: Vec<u32>,
    /// Takes a point to its place on the ramp of heights.
    pub(super) height: DVec4,
}

impl Coloring {
    pub fn new(scene: &Scene, by: &ColorBy, up: DVec3) -> Result<Self, SceneError> {
        let plain = |kind, legend: Legend| Self {
            words: palette::words(legend.is_ramp),
            legend,
            kind,
            height: DVec4::ZERO,
        };
        Ok(match by {
            ColorBy::Object => {
                let classes = scene.objects().map(|(id, _)| (id.get() as usize - 1, id));
                let label = |id| {
                    scene
                        .label(id)
                        .map_or_else(|| format!("Object {id}"), str::to_owned)
                };
                plain(abi::BY_OBJECT, Legend::of_classes(classes, label))
            }
            ColorBy::Material => plain(abi::BY_MATERIAL, materials(scene)),
            ColorBy::Height => {
                let bounds = scene.bounds();
                let (middle, reach) = match bounds.is_empty() {
                    true => (0.0, 0.0),
                    false => (bounds.centre().dot(up), bounds.size().dot(up.abs()) / 2.0),
                };
                let [low, high] = scale::widened([middle - reach, middle + reach]);
                Self {
                    height: up.extend(-low) / (high - low),
                    ..plain(abi::BY_HEIGHT, Legend::of_ramp([low, high]))
                }
            }
            ColorBy::Property(name) => {
                let (words, legend) = property::table(scene, name)?;
                Self {
                    words,
                    ..plain(abi::BY_TABLE, legend)
                }
            }
        })
    }
}

/// Lists those that are drawn.
fn materials(scene: &Scene) -> Legend {
    let mut is_used = vec![false; scene.materials.index_limit()];
    for (_, object) in scene.objects() {
        let of_mesh = &scene.meshes[object.mesh].materials[..];
        for material in object
            .material
            .as_ref()
            .map_or(of_mesh, std::slice::from_ref)
        {
            is_used[material.index()] = true;
        }
    }
    let used = scene.materials().filter(|(id, _)| is_used[id.index()]);
    let classes = used.map(|(id, material)| (id.index(), (id.index(), &material.name)));
    Legend::of_classes(classes, |(index, name)| {
        name.clone().unwrap_or_else(|| format!("Material {index}"))
    })
}
