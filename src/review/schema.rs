//! What a scene file holds. docs/reviews.md describes each key.
//!
//! Every record keeps the keys that this version does not know in `other`, and writes them back. So a later version may
//! add keys freely, and needs a new `VERSION` only if an older one would show its files wrongly.

use std::path::PathBuf;
use std::sync::Arc;

use glam::{DAffine3, DMat4, DVec3};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use vkpick::ObjectId;

use crate::options::light::Light;
use crate::options::only_given;
use crate::options::shot::Shot;
use crate::options::source::Source;
use crate::options::style::Style;

pub const VERSION: u64 = 1;
pub const MAX_EXPLODE: f64 = 10.0;

pub type Other = Map<String, Value>;

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "kebab-case")]
pub struct Review {
    /// The format's version.
    pub vkpick: Value,
    pub models: Vec<Model>,
    pub options: Options,
    pub view: ViewKeys,
    #[serde(skip_serializing_if = "is_default")]
    pub look: Option<Look>,
    /// Cuts that are set up, but switched off.
    #[serde(skip_serializing_if = "is_default")]
    pub sections_off: Vec<[f64; 4]>,
    #[serde(skip_serializing_if = "is_default")]
    pub section_box_off: Option<[f64; 6]>,
    #[serde(flatten)]
    pub visibility: Visibility,
    #[serde(skip_serializing_if = "is_default")]
    pub selected: Vec<Part>,
    #[serde(skip_serializing_if = "is_default")]
    pub moves: Vec<Move>,
    #[serde(skip_serializing_if = "is_default")]
    pub explode: f64,
    #[serde(skip_serializing_if = "is_default")]
    pub measurements: Vec<Measurement>,
    #[serde(skip_serializing_if = "is_default")]
    pub notes: Vec<Note>,
    #[serde(skip_serializing_if = "is_default")]
    pub views: Vec<SavedView>,
    #[serde(flatten)]
    pub other: Other,
}

impl Review {
    /// One that only names a scene.
    pub fn of(source: Source) -> Self {
        let mut review = Self::default();
        review.set_source(source);
        review
    }

    /// The options that load its models.
    pub fn source(&self) -> Source {
        let mut source = self.options.source.clone();
        source.files = self.models.iter().map(|model| model.file.clone()).collect();
        source
    }

    /// Models that it already has keep their places and transforms.
    pub fn set_source(&mut self, source: Source) {
        let new_files = source.files.iter().skip(self.models.len());
        self.models.extend(new_files.cloned().map(Model::new));
        self.options.source = source.explicit();
    }

    /// Its look and its light, if it has either.
    pub fn style(&self) -> Style {
        let mut style = self
            .look
            .as_ref()
            .map(|look| look.style.clone())
            .unwrap_or_default();
        style.light = self.view.light.clone();
        style
    }

    pub fn set_style(&mut self, style: Style) {
        self.view.light = style.light.clone();
        self.look.get_or_insert_default().style = style;
    }

    /// Makes a saved view the one that it opens with.
    pub fn use_saved_view(&mut self, name: &str) -> anyhow::Result<()> {
        let Some(saved) = self.views.iter().find(|saved| saved.name == name) else {
            let names: Vec<_> = self
                .views
                .iter()
                .map(|saved| format!("\"{}\"", saved.name))
                .collect();
            let own = if names.is_empty() {
                "none".into()
            } else {
                names.join(", ")
            };
            anyhow::bail!("there is no saved view \"{name}\": it has {own}");
        };
        self.view.shot = saved.view.shot.clone();
        self.view.light = saved.view.light.clone().or(&self.view.light);
        self.visibility = saved.visibility.clone();
        self.explode = saved.explode;
        Ok(())
    }

    /// Takes out a model, with all that is said of its parts.
    pub fn remove_model(&mut self, index: usize) {
        self.models.remove(index);
        let stays = |part: &mut Part| {
            let Part::Lasting(identity) = part else {
                return true;
            };
            let stays = identity.model != index;
            identity.model -= usize::from(identity.model > index);
            stays
        };
        let of_views = self.views.iter_mut().map(|view| &mut view.visibility);
        for visibility in of_views.chain([&mut self.visibility]) {
            visibility.hidden.retain_mut(stays);
            visibility.shown.retain_mut(stays);
        }
        self.selected.retain_mut(stays);
        for one in &mut self.moves {
            one.parts.retain_mut(stays);
        }
        self.notes
            .retain_mut(|note| note.pin.part.as_mut().is_none_or(stays));
        self.measurements
            .retain_mut(|one| one.pin.part.as_mut().is_none_or(stays));
    }
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Model {
    pub file: PathBuf,
    #[serde(default, skip_serializing_if = "is_default")]
    pub transform: Rows,
    #[serde(flatten)]
    pub other: Other,
}

impl Model {
    pub fn new(file: PathBuf) -> Self {
        Self {
            file,
            transform: Rows::default(),
            other: Other::new(),
        }
    }
}

/// A transform, written as four rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(try_from = "Value", into = "[[f64; 4]; 4]")]
pub struct Rows(pub DAffine3);

impl TryFrom<Value> for Rows {
    type Error = &'static str;

    fn try_from(rows: Value) -> Result<Self, Self::Error> {
        match serde_json::from_value::<[[f64; 4]; 4]>(rows) {
            Ok(rows) if rows[3] == [0.0, 0.0, 0.0, 1.0] => Ok(Self(DAffine3::from_mat4(
                DMat4::from_cols_array_2d(&rows).transpose(),
            ))),
            _ => {
                Err("a \"transform\" is four rows of four numbers, and its last row is 0, 0, 0, 1")
            }
        }
    }
}

impl From<Rows> for [[f64; 4]; 4] {
    fn from(rows: Rows) -> Self {
        DMat4::from(rows.0).transpose().to_cols_array_2d()
    }
}

/// How the models are loaded.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Options {
    #[serde(flatten, serialize_with = "only_given")]
    pub source: Source,
    #[serde(flatten)]
    pub other: Other,
}

/// The keys of a line of `--views`.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct ViewKeys {
    #[serde(flatten, serialize_with = "only_given")]
    pub shot: Shot,
    #[serde(flatten, serialize_with = "only_given")]
    pub light: Light,
    #[serde(flatten)]
    pub other: Other,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Look {
    #[serde(flatten, serialize_with = "only_given")]
    pub style: Style,
    #[serde(flatten)]
    pub other: Other,
}

/// How the parts' visibility differs from what the models say.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default)]
pub struct Visibility {
    /// Whether all are hidden but those in `shown`.
    #[serde(skip_serializing_if = "is_default")]
    pub isolated: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub hidden: Vec<Part>,
    #[serde(skip_serializing_if = "is_default")]
    pub shown: Vec<Part>,
}

#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
#[serde(
    untagged,
    expecting = "a part is an ID, a label, or an object with a \"path\""
)]
pub enum Part {
    Id(u32),
    /// Every object that has it.
    Label(String),
    /// What the inspector writes.
    Lasting(Box<Identity>),
}

/// What tells a part from the others in its model, whatever their order.
#[derive(Clone, Debug, PartialEq, Deserialize, Serialize)]
pub struct Identity {
    #[serde(default, skip_serializing_if = "is_default")]
    pub model: usize,
    /// The names from the top of the model down to the part.
    pub path: Vec<String>,
    /// Its `guid` property, which counts in place of the path.
    #[serde(default, skip_serializing_if = "is_default")]
    pub guid: Option<String>,
    /// Its place among the parts that have the same path or GUID, from 0, and how many those are.
    #[serde(default, skip_serializing_if = "is_default")]
    pub among: Option<[usize; 2]>,
    /// The middle of its box, before any move.
    #[serde(default, skip_serializing_if = "is_default")]
    pub centre: Option<DVec3>,
    #[serde(flatten)]
    pub other: Other,
}

/// One step of taking the scene apart.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Move {
    /// Once the review is open, only those that were not found.
    pub parts: Vec<Part>,
    /// Those that were, sorted.
    #[serde(skip)]
    pub objects: Arc<[ObjectId]>,
    pub transform: Rows,
    #[serde(flatten)]
    pub other: Other,
}

/// The part that a note or a measurement moves with. Their points are where they would be if it had not moved.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Pin {
    #[serde(default, skip_serializing_if = "is_default")]
    pub part: Option<Part>,
    /// The part in the scene that is open.
    #[serde(skip)]
    pub object: Option<ObjectId>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Note {
    pub text: String,
    pub at: DVec3,
    #[serde(flatten)]
    pub pin: Pin,
    #[serde(flatten)]
    pub other: Other,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum MeasurementKind {
    #[default]
    Distance,
    Angle,
    Diameter,
    Thickness,
    Area,
}

impl MeasurementKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Distance => "distance",
            Self::Angle => "angle",
            Self::Diameter => "diameter",
            Self::Thickness => "thickness",
            Self::Area => "area",
        }
    }
}

/// In the file's units.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Measurement {
    pub kind: MeasurementKind,
    /// A length, an angle in degrees, or an area.
    pub value: f64,
    /// What was measured, such as "edge to face" or a part's label.
    #[serde(default)]
    pub subject: String,
    /// A line's two ends, an angle's three points with the corner in the middle, or where a part was clicked.
    pub points: Vec<DVec3>,
    /// Where a distance was clicked. An end lies elsewhere if it is the foot of a perpendicular.
    #[serde(default, skip_serializing_if = "is_default")]
    pub clicked: Vec<DVec3>,
    /// Of a diameter's circle.
    #[serde(default, skip_serializing_if = "is_default")]
    pub axis: Option<DVec3>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub volume: Option<f64>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub closed: Option<bool>,
    #[serde(flatten)]
    pub pin: Pin,
    #[serde(flatten)]
    pub other: Other,
}

impl Measurement {
    pub fn transformed(mut self, transform: DAffine3) -> Self {
        for point in self.points.iter_mut().chain(&mut self.clicked) {
            *point = transform.transform_point3(*point);
        }
        self.axis = self.axis.map(|axis| transform.transform_vector3(axis));
        self
    }
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct SavedView {
    pub name: String,
    #[serde(default)]
    pub view: ViewKeys,
    #[serde(flatten)]
    pub visibility: Visibility,
    #[serde(default, skip_serializing_if = "is_default")]
    pub explode: f64,
    #[serde(flatten)]
    pub other: Other,
}
