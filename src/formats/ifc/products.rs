//! The products' tree, from the project down through sites, buildings and storeys, and their properties.

use std::collections::{HashMap, HashSet};
use std::io;

use ifc_lite_processing::data_model::{DataModel, EntityMetadata, Property};
use serde_json::{Map, Value};

use super::writer::{Placed, Writer};

/// Everything is by its number in the file.
#[derive(Default)]
pub(super) struct Products<'a> {
    entities: HashMap<u32, &'a EntityMetadata>,
    parents: HashMap<u32, u32>,
    types: HashMap<u32, u32>,
    /// The property sets and quantity sets of each product or type.
    sets_of: HashMap<u32, Vec<u32>>,
    sets: HashMap<u32, (&'a str, Map<String, Value>)>,
    materials: HashMap<u32, Vec<&'a str>>,
    placed: HashMap<u32, Placed>,
    /// The nodes that have been written.
    nodes: HashMap<u32, u32>,
}

impl<'a> Products<'a> {
    pub fn new(model: &'a DataModel) -> Self {
        let mut products = Self::default();
        let named = model
            .entities
            .iter()
            .filter(|entity| entity.global_id.is_some());
        products.entities = named.map(|entity| (entity.entity_id, entity)).collect();
        for relation in &model.relationships {
            let (from, to) = (relation.related_id, relation.relating_id);
            match relation.rel_type.to_ascii_uppercase().as_str() {
                // A part belongs under its whole, even if a storey lists it too.
                "IFCRELAGGREGATES" | "IFCRELNESTS" => _ = products.parents.insert(from, to),
                "IFCRELCONTAINEDINSPATIALSTRUCTURE" => {
                    _ = products.parents.entry(from).or_insert(to)
                }
                "IFCRELDEFINESBYTYPE" => _ = products.types.insert(from, to),
                "IFCRELDEFINESBYPROPERTIES" | "TYPEHASPROPERTYSETS" => {
                    products.sets_of.entry(from).or_default().push(to)
                }
                _ => {}
            }
        }
        for set in &model.property_sets {
            let values = set
                .properties
                .iter()
                .map(|one| (one.property_name.clone(), typed(one)));
            products
                .sets
                .insert(set.pset_id, (&set.pset_name, values.collect()));
        }
        for set in &model.quantity_sets {
            let values = set
                .quantities
                .iter()
                .map(|one| (one.quantity_name.clone(), one.quantity_value.into()));
            products
                .sets
                .insert(set.qset_id, (&set.qset_name, values.collect()));
        }
        for material in model
            .materials
            .iter()
            .filter(|material| material.material_name_present)
        {
            products
                .materials
                .entry(material.element_id)
                .or_default()
                .push(&material.material_name);
        }
        products
    }

    /// Gives a product its shape. That comes before any node is written, since one product may be part of another.
    pub fn place(&mut self, id: u32, placed: Placed) {
        self.placed.insert(id, placed);
    }

    /// Writes a product's node, after those above it that are still missing.
    pub fn write(&mut self, id: u32, writer: &mut Writer) -> io::Result<()> {
        // A damaged file's parents may form a cycle.
        let mut seen = HashSet::new();
        let upward = std::iter::successors(Some(id), |id| self.parents.get(id).copied());
        let missing: Vec<_> = upward
            .take_while(|&id| !self.nodes.contains_key(&id) && seen.insert(id))
            .collect();
        for id in missing.into_iter().rev() {
            let parent = self
                .parents
                .get(&id)
                .and_then(|parent| self.nodes.get(parent));
            let name = self.name(id).unwrap_or_default();
            let node = writer.node(
                parent.copied(),
                self.placed.get(&id).copied(),
                name,
                &self.properties(id).to_string(),
            )?;
            self.nodes.insert(id, node);
        }
        Ok(())
    }

    fn name(&self, id: u32) -> Option<&'a str> {
        self.entities.get(&id)?.name.as_deref()
    }

    fn properties(&self, id: u32) -> Value {
        let mut properties = Map::new();
        let own_type = self.types.get(&id).copied();
        let owners = || own_type.into_iter().chain([id]);
        if let Some(entity) = self.entities.get(&id) {
            let materials = owners().rev().find_map(|owner| self.materials.get(&owner));
            let texts = [
                (
                    "class",
                    Some(
                        ifc_lite_core::IfcType::from_str(&entity.type_name)
                            .name()
                            .to_owned(),
                    ),
                ),
                ("guid", entity.global_id.clone()),
                (
                    "type",
                    own_type
                        .and_then(|id| self.name(id))
                        .map(String::from)
                        .or(entity.object_type.clone()),
                ),
                ("predefined_type", entity.predefined_type.clone()),
                ("description", entity.description.clone()),
                ("tag", entity.tag.clone()),
                ("material", materials.map(|names| names.join(", "))),
            ];
            for (key, text) in texts {
                properties.extend(
                    text.filter(|text| !text.is_empty())
                        .map(|text| (key.into(), text.into())),
                );
            }
        }
        // The type's sets come first, so that the product's own values replace theirs.
        let sets = owners()
            .filter_map(|owner| self.sets_of.get(&owner))
            .flatten();
        for (name, values) in sets.filter_map(|set| self.sets.get(set)) {
            if let Value::Object(known) =
                properties.entry(*name).or_insert_with(|| Map::new().into())
            {
                known.extend(values.clone());
            }
        }
        properties.into()
    }
}

/// The reader gives each value as text, beside its kind.
fn typed(property: &Property) -> Value {
    let text = &property.property_value;
    let parsed = match property.property_type.as_str() {
        "boolean" | "logical" | "integer" | "real" => serde_json::from_str(text).ok(),
        "null" => Some(Value::Null),
        _ => None,
    };
    parsed.unwrap_or_else(|| text.as_str().into())
}
