//! Adds the chosen scene's nodes, and an object for each mesh or instance on them.

use std::collections::HashMap;

use glam::{DAffine3, DQuat, DVec3, Vec3, Vec4};

use super::accessors::Accessors;
use super::hierarchy::{Hierarchy, unit_rotation};
use super::rig::Motion;
use super::schema::{self, Attributes, Document};
use crate::formats::error::{Result, Within, ensure};
use crate::scene::{Binding, Entry, MAX_OBJECTS, MeshId, Node, NodeId, Object, Scene, Switches};

pub(super) const OBJECT_SIZE: usize = size_of::<Entry>();

/// How many objects the scene has, from the counts that it declares.
pub(super) fn count(document: &Document, hierarchy: &Hierarchy) -> Result<usize> {
    let mut total = 0usize;
    for (index, node) in hierarchy
        .shown(document)
        .filter(|(_, node)| node.mesh.is_some())
    {
        let instances = instance_count(document, node).within(|| format!("node {index}"))?;
        total = total.saturating_add(instances.unwrap_or(1));
    }
    ensure!(total <= MAX_OBJECTS, TooLarge: "it has {total} objects and instances, and the limit is {MAX_OBJECTS}");
    Ok(total)
}

fn instance_attributes(node: &schema::Node) -> Option<&Attributes> {
    node.extensions
        .instancing
        .as_ref()
        .map(|instancing| &instancing.attributes)
        .filter(|all| !all.is_empty())
}

fn instance_count(document: &Document, node: &schema::Node) -> Result<Option<usize>> {
    let mut agreed = None;
    for (name, accessor) in instance_attributes(node).into_iter().flatten() {
        let count = accessor.of(&document.accessors, "accessor")?.count.0;
        let others = *agreed.get_or_insert(count);
        ensure!(
            count == others,
            "{name} has {count} instances, but other attributes have {others}"
        );
    }
    Ok(agreed)
}

/// A node's instances. A node without any counts as one that has no number.
#[derive(Default)]
struct Instances {
    count: Option<usize>,
    translations: Vec<Vec3>,
    rotations: Vec<Vec4>,
    scales: Vec<Vec3>,
}

impl Instances {
    fn read(accessors: &Accessors, node: &schema::Node) -> Result<Self> {
        fn attribute<T: bytemuck::Pod>(
            accessors: &Accessors,
            all: &Attributes,
            name: &str,
        ) -> Result<Vec<T>> {
            let values = all
                .get(name)
                .map_or(Ok(Vec::new()), |&index| accessors.elements(index))
                .within(|| name)?;
            let is_finite = |value: &T| {
                bytemuck::cast_slice::<T, f32>(&[*value])
                    .iter()
                    .all(|part| part.is_finite())
            };
            let finite = values.iter().take_while(|value| is_finite(value)).count();
            ensure!(
                finite == values.len(),
                "the {name} of instance {finite} is not finite"
            );
            Ok(values)
        }
        let Some(all) = instance_attributes(node) else {
            return Ok(Self::default());
        };
        Ok(Self {
            count: instance_count(accessors.document, node)?,
            translations: attribute(accessors, all, "TRANSLATION")?,
            rotations: attribute(accessors, all, "ROTATION")?,
            scales: attribute(accessors, all, "SCALE")?,
        })
    }

    fn len(&self) -> usize {
        self.count.unwrap_or(1)
    }

    fn transform(&self, instance: usize) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(
            self.scales
                .get(instance)
                .map_or(DVec3::ONE, |scale| scale.as_dvec3()),
            self.rotations
                .get(instance)
                .map_or(DQuat::IDENTITY, |xyzw| unit_rotation(xyzw.as_dvec4())),
            self.translations
                .get(instance)
                .map_or(DVec3::ZERO, |translation| translation.as_dvec3()),
        )
    }
}

/// What a node hands down to those below it.
#[derive(Clone, Copy)]
struct Inherited {
    node: Option<NodeId>,
    switches: Switches,
}

impl Inherited {
    fn descend(self, scene: &mut Scene, index: usize, node: &schema::Node) -> Result<Self> {
        let id = scene.add_node(Node {
            name: node.name.as_deref().map(Into::into),
            parent: self.node,
            source_index: Some(index as u32),
            extras: node.extras.as_ref().map(|extras| extras.get().into()),
        })?;
        Ok(Self {
            node: Some(id),
            switches: node.switches().under(self.switches),
        })
    }

    fn apply(self, mut object: Object, instance: Option<u32>) -> Object {
        self.switches.apply(Switches::ON, &mut object);
        Object {
            node: self.node,
            instance,
            ..object
        }
    }
}

/// Where a file's nodes are in its rig, if it has one.
#[derive(Default)]
pub(super) struct RigPlaces {
    pub rig: usize,
    pub nodes: Vec<Option<u32>>,
}

pub(super) fn add(
    scene: &mut Scene,
    accessors: &Accessors,
    hierarchy: &Hierarchy,
    motion: &Motion,
    meshes: &HashMap<usize, MeshId>,
) -> Result<RigPlaces> {
    let (document, job) = (accessors.document, accessors.job);
    let (rigged, places) = add_rig(scene, accessors, hierarchy, motion, meshes)?;
    let mut rigged = rigged.into_iter();
    let top = Inherited {
        node: job.root,
        switches: Switches::ON,
    };
    let mut states = vec![top; document.nodes.len()];
    let (total, mut done) = (count(document, hierarchy)?, 0);
    job.geometry.claim(total, OBJECT_SIZE)?;
    for (index, node) in hierarchy.shown(document) {
        states[index] = hierarchy.parents[index]
            .map_or(top, |parent| states[parent])
            .descend(scene, index, node)?;
        let Some(mesh) = node.mesh.map(|mesh| meshes[&mesh.0]) else {
            continue;
        };
        let place = || format!("node {index}");
        let (instances, is_bound) = (
            Instances::read(accessors, node).within(place)?,
            motion.needs_binding(document, index),
        );
        for instance in 0..instances.len() {
            job.progress(0.85..1.0, done + instance, total)?;
            let object = if is_bound {
                rigged
                    .next()
                    .expect("each instance of a bound node has a binding")
            } else {
                Object::new(mesh)
                    .with_transform(hierarchy.world[index] * instances.transform(instance))
            };
            scene
                .add(states[index].apply(object, instances.count.map(|_| instance as u32)))
                .within(place)?;
        }
        done += instances.len();
    }
    Ok(places)
}

/// Returns the objects that need a rig, in the order of their nodes and instances.
fn add_rig(
    scene: &mut Scene,
    accessors: &Accessors,
    hierarchy: &Hierarchy,
    motion: &Motion,
    meshes: &HashMap<usize, MeshId>,
) -> Result<(Vec<Object>, RigPlaces)> {
    let (document, mut bindings) = (accessors.document, Vec::new());
    for (index, node) in hierarchy
        .shown(document)
        .filter(|&(index, _)| motion.needs_binding(document, index))
    {
        let Some(mesh) = node.mesh.map(|mesh| meshes[&mesh.0]) else {
            continue;
        };
        let instances = Instances::read(accessors, node).within(|| format!("node {index}"))?;
        accessors
            .job
            .geometry
            .claim(instances.len(), motion.pose_size(document, index))?;
        let (node, skin) = (index as u32, node.skin.map(|skin| skin.0 as u32));
        bindings.extend((0..instances.len()).map(|i| Binding {
            mesh,
            node,
            local: instances.transform(i),
            skin,
        }));
    }
    if bindings.is_empty() && document.animations.is_empty() {
        return Ok(Default::default());
    }
    let rigging = motion.rig(accessors, hierarchy, bindings)?;
    let (rig, objects) = scene.add_rig(rigging.rig, rigging.switches)?;
    let nodes = rigging.places;
    Ok((objects, RigPlaces { rig, nodes }))
}
