//! What files say beside geometry: the scene's unit and up axis, and each object's properties.

use std::collections::BTreeSet;

use glam::DVec3;
use serde_json::Value;

use super::{Scene, SceneError, require};
use crate::query::ObjectId;

/// The value of an object's property.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum PropertyValue {
    /// Text.
    Text(String),
    /// A number.
    Number(f64),
    /// True or false.
    Bool(bool),
}

impl std::fmt::Display for PropertyValue {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Text(text) => text.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Bool(truth) => truth.fmt(f),
        }
    }
}

impl Scene {
    /// How many metres one unit of its coordinates is, if that is known.
    pub fn unit(&self) -> Option<f64> {
        self.unit
    }

    /// Says what the coordinates mean, and changes none.
    pub fn set_unit(&mut self, metres: Option<f64>) -> Result<(), SceneError> {
        require!(
            metres.is_none_or(|metres| metres.is_finite() && metres > 0.0),
            "a unit must be finite and above 0"
        );
        self.unit = metres;
        Ok(())
    }

    /// Which way is up, if that is known. The [default camera](Self::default_camera) follows it.
    pub fn up(&self) -> Option<DVec3> {
        self.up
    }

    /// Says which way is up, and turns nothing.
    pub fn set_up(&mut self, up: Option<DVec3>) -> Result<(), SceneError> {
        require!(
            up.is_none_or(|up| up.try_normalize().is_some()),
            "the up axis must be finite, and not zero"
        );
        self.up = up.map(DVec3::normalize);
        Ok(())
    }

    /// An object's properties, in one form whatever its file's format. They are the values in its node's
    /// [`extras`](super::Node::extras), each under its path: `Pset_WallCommon.IsExternal`, or `tags.0` in a list.
    ///
    /// ```
    /// use vkpick::scene::{Node, Object, Primitive, PropertyValue, Scene};
    ///
    /// let mut scene = Scene::new();
    /// let mut node = Node::named("door");
    /// node.extras = Some(r#"{"fire": {"minutes": 30}}"#.into());
    /// let (mesh, node) = (scene.add_mesh(Primitive::default())?, scene.add_node(node)?);
    /// let door = scene.add(Object::new(mesh).with_node(node))?;
    /// assert_eq!(scene.object_properties(door), [("fire.minutes".into(), PropertyValue::Number(30.0))]);
    /// # Ok::<(), vkpick::scene::SceneError>(())
    /// ```
    pub fn object_properties(&self, id: ObjectId) -> Vec<(String, PropertyValue)> {
        let node = self.object(id).and_then(|object| self.node(object.node?));
        node.map(super::Node::properties).unwrap_or_default()
    }

    /// The names of all properties that an object or a point has, sorted. The picture can be
    /// [coloured by](crate::ColorBy::Property) each.
    pub fn property_names(&self) -> Vec<String> {
        let nodes: BTreeSet<_> = self
            .objects()
            .filter_map(|(_, object)| object.node)
            .collect();
        let of_objects = nodes
            .into_iter()
            .flat_map(|node| self.nodes[node].properties());
        let mut names: BTreeSet<_> = of_objects.map(|(name, _)| name).collect();
        for properties in self
            .meshes()
            .filter_map(|(_, mesh)| mesh.properties.as_ref())
        {
            names.extend(properties.columns.iter().map(|(name, _)| name.clone()));
        }
        names.into_iter().collect()
    }
}

impl super::Node {
    /// As [`Scene::object_properties`], for any node, such as a storey.
    pub fn properties(&self) -> Vec<(String, PropertyValue)> {
        let mut properties = Vec::new();
        if let Some(extras) = self.extras.as_deref() {
            let value = serde_json::from_str(extras).unwrap_or_else(|_| Value::from(extras));
            let path = if value.is_object() { "" } else { "extras" };
            flatten(path.into(), value, &mut properties);
        }
        properties
    }
}

fn flatten(path: String, value: Value, properties: &mut Vec<(String, PropertyValue)>) {
    let below = |key: &str| {
        if path.is_empty() {
            key.to_owned()
        } else {
            format!("{path}.{key}")
        }
    };
    match value {
        Value::Null => {}
        Value::Bool(truth) => properties.push((path, PropertyValue::Bool(truth))),
        Value::String(text) => properties.push((path, PropertyValue::Text(text))),
        Value::Number(number) => properties.push((path, number_of(&number))),
        Value::Array(items) => {
            for (index, item) in items.into_iter().enumerate() {
                flatten(below(&index.to_string()), item, properties);
            }
        }
        Value::Object(entries) => {
            for (key, entry) in entries {
                flatten(below(&key), entry, properties);
            }
        }
    }
}

/// A whole number past 2⁵³ is most likely an ID, whose last digits matter. It is given as text.
fn number_of(number: &serde_json::Number) -> PropertyValue {
    match (number.as_i128(), number.as_f64()) {
        (whole, Some(number)) if whole.is_none_or(|whole| whole.abs() <= 1 << 53) => {
            PropertyValue::Number(number)
        }
        _ => PropertyValue::Text(number.to_string()),
    }
}
