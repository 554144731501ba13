//! Names parts so that they are found again in a model that has changed.
//!
//! An ID shifts when a part is added before it. So a part goes by its GUID if it has one, and else by its path of names.
//! *Namesakes*, such as the bolts of an engine, share that. One of them is found by where it is; if it has moved and
//! there are as many as before, by its place among them.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use glam::DVec3;
use rayon::prelude::*;
use vkpick::ObjectId;
use vkpick::scene::{NodeId, Scene};

use super::arrangement::Rest;
use super::schema::{Identity, Other, Part};

/// A part is in the same place if its centre is within this share of the scene's size.
const SAME_PLACE: f64 = 1e-5;

pub struct Identities {
    /// The model whose objects are below each node. A scene of one model has no such nodes.
    models: HashMap<NodeId, usize>,
    /// Each object by the hash of its model and its GUID or path. It is sorted, so namesakes lie together.
    keys: Vec<(u64, ObjectId)>,
    /// The namesakes that had to be searched by place, sorted along X.
    by_place: HashMap<u64, Vec<ObjectId>>,
    by_label: Option<HashMap<String, Vec<ObjectId>>>,
    /// The unknown keys that parts came with.
    others: HashMap<ObjectId, Other>,
}

impl Identities {
    pub fn new(scene: &Scene, model_roots: &[NodeId]) -> Self {
        let models = model_roots.iter().copied().zip(0..).collect();
        let ids: Vec<_> = scene.objects().map(|(id, _)| id).collect();
        let key_of = |id| (key(&names(scene, &models, id)), id);
        let mut keys: Vec<_> = ids.into_par_iter().map(key_of).collect();
        keys.par_sort_unstable();
        Self {
            models,
            keys,
            by_place: HashMap::new(),
            by_label: None,
            others: HashMap::new(),
        }
    }

    pub fn describe(&self, scene: &Scene, rest: &Rest, id: ObjectId) -> Part {
        let mut identity = names(scene, &self.models, id);
        let namesakes = with_key(&self.keys, key(&identity));
        let place = namesakes.partition_point(|&(_, other)| other < id);
        identity.among = (namesakes.len() > 1).then_some([place, namesakes.len()]);
        identity.centre = Some(rest.centre(id));
        identity.other = self.others.get(&id).cloned().unwrap_or_default();
        Part::Lasting(identity.into())
    }

    /// The objects that a part stands for; none if it has gone.
    pub fn find(&mut self, scene: &Scene, rest: &Rest, part: &Part) -> Vec<ObjectId> {
        match part {
            Part::Id(number) => {
                Vec::from_iter(ObjectId::new(*number).filter(|&id| scene.object(id).is_some()))
            }
            Part::Label(label) => {
                let by_label = self.by_label.get_or_insert_with(|| by_label(scene));
                by_label.get(label).cloned().unwrap_or_default()
            }
            Part::Lasting(identity) => {
                let found = self.find_lasting(rest, identity);
                if let Some(id) = found.filter(|_| !identity.other.is_empty()) {
                    self.others
                        .entry(id)
                        .or_default()
                        .extend(identity.other.clone());
                }
                Vec::from_iter(found)
            }
        }
    }

    fn find_lasting(&mut self, rest: &Rest, identity: &Identity) -> Option<ObjectId> {
        let key = key(identity);
        let namesakes = with_key(&self.keys, key);
        let [place, count] = identity.among.unwrap_or([0, 1]);
        let in_order = namesakes
            .get(place)
            .filter(|_| count == namesakes.len())
            .map(|&(_, id)| id);
        let Some(centre) = identity.centre else {
            return in_order;
        };
        let tolerance = rest.extent.size().length() * SAME_PLACE + centre.length() * 1e-12;
        let is_there = |id: &ObjectId| rest.centre(*id).distance(centre) <= tolerance;
        if in_order.as_ref().is_some_and(is_there) {
            return in_order;
        }
        let along_x = self.by_place.entry(key).or_insert_with(|| {
            let mut ids: Vec<_> = namesakes.iter().map(|&(_, id)| id).collect();
            ids.sort_by(|&a, &b| rest.centre(a).x.total_cmp(&rest.centre(b).x));
            ids
        });
        let offset = |id: &ObjectId| -> DVec3 { rest.centre(*id) - centre };
        let first = along_x.partition_point(|id| offset(id).x < -tolerance);
        let nearby = along_x[first..]
            .iter()
            .take_while(|id| offset(id).x <= tolerance);
        nearby.copied().find(is_there).or(in_order)
    }
}

/// The part of an object's identity that does not depend on the other objects.
fn names(scene: &Scene, models: &HashMap<NodeId, usize>, id: ObjectId) -> Identity {
    let object = scene
        .object(id)
        .expect("only the scene's objects are described");
    let mesh_name = scene
        .mesh(object.mesh)
        .and_then(|mesh| mesh.name.as_deref());
    let mut path = Vec::from_iter(
        mesh_name
            .filter(|_| scene.name(id).is_none_or(str::is_empty))
            .map(String::from),
    );
    let mut model = 0;
    for node in std::iter::successors(object.node, |&node| scene.node(node)?.parent) {
        match models.get(&node) {
            Some(&index) => model = index,
            None => path.extend(
                scene
                    .node(node)
                    .and_then(|node| node.name.as_deref())
                    .map(String::from),
            ),
        }
    }
    path.retain(|name| !name.is_empty());
    path.reverse();
    Identity {
        model,
        path,
        guid: guid(scene, object.node),
        among: None,
        centre: None,
        other: Other::new(),
    }
}

fn guid(scene: &Scene, node: Option<NodeId>) -> Option<String> {
    #[derive(serde::Deserialize)]
    struct Extras {
        guid: Option<String>,
    }
    let extras = scene.node(node?)?.extras.as_deref()?;
    serde_json::from_str::<Extras>(extras).ok()?.guid
}

fn key(identity: &Identity) -> u64 {
    let mut hasher = DefaultHasher::new();
    let path = identity.guid.is_none().then_some(&identity.path);
    (identity.model, &identity.guid, path).hash(&mut hasher);
    hasher.finish()
}

fn with_key(keys: &[(u64, ObjectId)], key: u64) -> &[(u64, ObjectId)] {
    let first = keys.partition_point(|&(other, _)| other < key);
    &keys[first..keys.partition_point(|&(other, _)| other <= key)]
}

fn by_label(scene: &Scene) -> HashMap<String, Vec<ObjectId>> {
    let mut objects: HashMap<String, Vec<_>> = HashMap::new();
    for (id, _) in scene.objects() {
        objects
            .entry(scene.label(id).unwrap_or_default().into())
            .or_default()
            .push(id);
    }
    objects
}

impl std::fmt::Display for Part {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Id(id) => write!(f, "ID {id}"),
            Self::Label(label) => f.write_str(label),
            Self::Lasting(identity) => {
                f.write_str(
                    identity
                        .path
                        .last()
                        .map_or("an unnamed part", String::as_str),
                )?;
                identity.among.map_or(Ok(()), |[place, count]| {
                    write!(f, " ({} of {count})", place.saturating_add(1))
                })
            }
        }
    }
}
