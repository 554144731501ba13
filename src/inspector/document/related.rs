//! Finds the objects that have something to do with the selection.

use std::collections::{BTreeSet, HashMap, HashSet};

use vkpick::scene::{MaterialId, Object, Scene};
use vkpick::{Error, Filter, ObjectId, SelectMode};

use super::Document;

/// The property that says what kind of thing an object is.
const CLASS: &str = "class";
/// Files round their coordinates, so surfaces touch if their gap is under this share of the scene's diagonal.
const TOUCHING: f64 = 1e-5;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Relation {
    Mesh,
    Material,
    Class,
    Touching,
    /// Within the clearance that the user has set.
    Near,
}

/// The shown objects that are related to the selected ones. A likeness includes those; nearness does not.
pub fn find(
    document: &mut Document,
    relation: Relation,
    clearance: f64,
) -> Result<Vec<ObjectId>, Error> {
    let subjects = document.state().subjects();
    let scene = document.scene();
    let objects = || subjects.iter().filter_map(|&id| scene.object(id));
    let alike = |is_alike: &dyn Fn(&Object) -> bool| {
        document
            .selectable()
            .filter(|&id| scene.object(id).is_some_and(is_alike))
            .collect()
    };
    Ok(match relation {
        Relation::Mesh => {
            let meshes: HashSet<_> = objects().map(|object| object.mesh).collect();
            alike(&|object| meshes.contains(&object.mesh))
        }
        Relation::Material => {
            let wanted = materials(scene, &subjects);
            let is_wanted = |material: MaterialId| wanted.contains(&material);
            let meshes: HashMap<_, _> = scene
                .meshes()
                .map(|(id, mesh)| {
                    (
                        id,
                        mesh.primitives
                            .iter()
                            .any(|primitive| is_wanted(primitive.material)),
                    )
                })
                .collect();
            alike(&|object| object.material.map_or(meshes[&object.mesh], is_wanted))
        }
        Relation::Class => {
            let classes: BTreeSet<_> = subjects.iter().filter_map(|&id| class(scene, id)).collect();
            let of_class = |class: &String| document.outline.objects_with(scene, CLASS, class);
            let mut found: Vec<_> = classes.iter().flat_map(of_class).collect();
            found.retain(|&id| class(scene, id).is_some_and(|own| classes.contains(&own)));
            found.sort_unstable();
            found.dedup();
            SelectMode::Remove.apply(&found, &document.state().arrangement.hidden)
        }
        Relation::Touching | Relation::Near => {
            let rounding = document.facts().bounds.size().length() * TOUCHING;
            let clearance = if relation == Relation::Near {
                clearance.max(rounding)
            } else {
                rounding
            };
            document
                .engine
                .ray_caster()?
                .objects_near(&subjects, clearance, &Filter::default())
        }
    })
}

pub fn class(scene: &Scene, id: ObjectId) -> Option<String> {
    let (_, value) = scene
        .object_properties(id)
        .into_iter()
        .find(|(key, _)| key == CLASS)?;
    Some(value.to_string())
}

/// Those that some objects are drawn in.
pub fn materials(scene: &Scene, objects: &[ObjectId]) -> BTreeSet<MaterialId> {
    let mut materials = BTreeSet::new();
    let mut meshes = BTreeSet::new();
    for object in objects.iter().filter_map(|&id| scene.object(id)) {
        match object.material {
            Some(material) => _ = materials.insert(material),
            None => _ = meshes.insert(object.mesh),
        }
    }
    for mesh in meshes.into_iter().filter_map(|mesh| scene.mesh(mesh)) {
        materials.extend(mesh.primitives.iter().map(|primitive| primitive.material));
    }
    materials
}
