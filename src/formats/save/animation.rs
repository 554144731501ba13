//! A clip as the file holds it.

use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::{Value, json};

use super::keys::Sampler;
use super::tree::{SWITCHES, switch_index};
use crate::scene::Property;

pub(super) const POINTER_EXTENSION: &str = "KHR_animation_pointer";

/// A clip as it is in the file.
pub(super) struct Animation<'a> {
    pub name: &'a str,
    pub samplers: Vec<Sampler>,
    pub targets: Vec<Target>,
}

pub(super) struct Target {
    pub sampler: usize,
    pub node: usize,
    pub property: Property,
}

impl Target {
    fn json(&self) -> Value {
        let node = self.node;
        let pointer = |path: String| {
            let pointer = format!("/nodes/{node}/{path}");
            json!({"path": "pointer", "extensions": {POINTER_EXTENSION: {"pointer": pointer}}})
        };
        match self.property {
            Property::Translation => json!({"node": node, "path": "translation"}),
            Property::Rotation => json!({"node": node, "path": "rotation"}),
            Property::Scale => json!({"node": node, "path": "scale"}),
            Property::Weights => json!({"node": node, "path": "weights"}),
            Property::Weight(target) => pointer(format!("weights/{target}")),
            Property::Switch(switch) => {
                let (_, extension, property) = SWITCHES[switch_index(switch)];
                pointer(format!("extensions/{extension}/{property}"))
            }
        }
    }
}

impl Serialize for Target {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        json!({"sampler": self.sampler, "target": self.json()}).serialize(serializer)
    }
}

impl Serialize for Animation<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        if !self.name.is_empty() {
            map.serialize_entry("name", self.name)?;
        }
        map.serialize_entry("samplers", &self.samplers)?;
        map.serialize_entry("channels", &self.targets)?;
        map.end()
    }
}
