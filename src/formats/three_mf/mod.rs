//! 3MF, through `lib3mf-core`. Each mesh that a build item places, itself or through components, is an object.

mod meshes;
mod package;

use std::collections::HashMap;
use std::rc::Rc;

use glam::{DAffine3, DMat4, DVec3};
use lib3mf_core::model::{Geometry, ResourceId};
use serde_json::json;

use self::meshes::Meshes;
use self::package::{Package, Part};
use super::archive::Archive;
use super::error::{Result, Within, contained, ensure, invalid};
use super::job::Job;
use crate::scene::{MeshId, Node, NodeId, Object, Scene};

/// Components that hold each other would go on for ever.
const MOST_LEVELS: usize = 64;

pub(super) fn load(scene: &mut Scene, job: &Job, archive: Archive) -> Result<()> {
    let mut package = Package::new(job, archive);
    let root = contained(|| package.root())?;
    job.set_axes(Some(root.model.unit.scale_factor()), Some(DVec3::Z));
    let slicer_names = package.slicer_names();
    let mut builder = Builder {
        job,
        scene,
        package,
        meshes: Meshes::default(),
        made: HashMap::new(),
    };
    let items = &root.model.build.items;
    for (number, item) in items.iter().enumerate() {
        let place = Place {
            parent: job.root,
            transform: affine(item.transform.to_cols_array()),
            level: 0,
        };
        let name = slicer_names.get(&item.object_id.0).map(String::as_str);
        let part = builder.part(&root, item.path.as_deref())?;
        builder
            .add(&part, item.object_id, place, name)
            .within(|| format!("build item {number}"))?;
        job.progress(0.5..1.0, number + 1, items.len())?;
    }
    if items.is_empty() {
        job.warn("the build has no items");
    }
    Ok(())
}

fn affine(columns: [f32; 16]) -> DAffine3 {
    DAffine3::from_mat4(DMat4::from_cols_array(&columns.map(f64::from)))
}

#[derive(Clone, Copy)]
struct Place {
    parent: Option<NodeId>,
    transform: DAffine3,
    level: usize,
}

struct Builder<'a> {
    job: &'a Job<'a>,
    scene: &'a mut Scene,
    package: Package<'a>,
    meshes: Meshes,
    /// By part and ID.
    made: HashMap<(usize, u32), MeshId>,
}

impl Builder<'_> {
    /// The part that a reference leads to: the one that it names, else the one that it is in.
    fn part(&mut self, own: &Rc<Part>, path: Option<&str>) -> Result<Rc<Part>> {
        path.map_or(Ok(own.clone()), |path| {
            contained(|| self.package.part(path))
        })
    }

    /// `slicer_name` stands in for a group's own.
    fn add(
        &mut self,
        part: &Rc<Part>,
        id: ResourceId,
        place: Place,
        slicer_name: Option<&str>,
    ) -> Result<()> {
        ensure!(
            place.level < MOST_LEVELS,
            "its components form a cycle, or are over {MOST_LEVELS} levels deep"
        );
        let object = part
            .model
            .resources
            .get_object(id)
            .ok_or_else(|| invalid!("there is no object {}", id.0))?;
        let mut node = Node {
            name: object
                .name
                .as_deref()
                .filter(|name| !name.is_empty())
                .map(Into::into),
            parent: place.parent,
            extras: object
                .part_number
                .as_ref()
                .map(|number| json!({"part_number": number}).to_string().into()),
            ..Node::default()
        };
        match &object.geometry {
            Geometry::Mesh(mesh) => {
                let key = (part.number, id.0);
                if !self.made.contains_key(&key) {
                    let made = self.meshes.make(
                        self.scene,
                        self.job,
                        &mut self.package,
                        (part, object, mesh),
                    );
                    let made = made.within(|| format!("object {}", id.0))?;
                    self.made.insert(key, self.job.add_mesh(self.scene, made)?);
                }
                let placed = Object::new(self.made[&key]).with_transform(place.transform);
                self.job.add_node(self.scene, node, Some(placed))?;
            }
            Geometry::Components(components) => {
                node.name = node.name.or(slicer_name.map(Into::into));
                let parent = Some(self.job.add_node(self.scene, node, None)?);
                for component in &components.components {
                    let transform = place.transform * affine(component.transform.to_cols_array());
                    let part = self.part(part, component.path.as_deref())?;
                    self.add(
                        &part,
                        component.object_id,
                        Place {
                            parent,
                            transform,
                            level: place.level + 1,
                        },
                        None,
                    )?;
                }
            }
            _ => self.job.warn(format_args!(
                "object {} is left out: slices, volumes, booleans and displacements are not read",
                id.0
            )),
        }
        Ok(())
    }
}
