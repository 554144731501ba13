//! The table that colours objects and points by a property. `passes/coloring.glsl` describes it.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::Legend;
use super::palette::{self, NO_VALUE};
use super::scale::Scale;
use crate::memory::has_room;
use crate::scene::{
    CLUSTER_SIZE, Cluster, ClusteredMesh, Column, NodeId, PropertyValue, Scene, SceneError, require,
};

/// How many names an error lists.
const MOST_NAMES: usize = 20;
/// Some drivers turn an index into a 32-bit byte offset.
const MOST_BYTES: usize = u32::MAX as usize;

/// A mesh whose vertices have the property.
struct Scan<'a> {
    mesh: &'a ClusteredMesh,
    column: Column<'a>,
}

impl Scan<'_> {
    /// A triangle or a line takes the value of its first corner.
    fn values_in(&self, cluster: &Cluster) -> impl Iterator<Item = f64> {
        let primitive = &self.mesh.mesh.primitives[cluster.primitive as usize];
        let firsts = cluster
            .indices(&self.mesh.mesh)
            .iter()
            .step_by(primitive.topology.corners());
        let value = |&vertex: &u32| self.column.get(primitive.vertex_number(vertex) as usize);
        firsts.map(value).map(|value| value.unwrap_or(f64::NAN))
    }

    fn values(&self) -> impl Iterator<Item = f64> {
        self.mesh
            .clusters
            .iter()
            .flat_map(|cluster| self.values_in(cluster))
    }

    fn element_limit(&self) -> usize {
        self.mesh.clusters.len() * CLUSTER_SIZE as usize
    }

    fn write_entries(&self, scale: &Scale, entries: &mut [u8]) {
        let clusters = entries
            .par_chunks_mut(CLUSTER_SIZE as usize)
            .zip(&self.mesh.clusters);
        clusters.for_each(|(entries, cluster)| {
            for (entry, value) in entries.iter_mut().zip(self.values_in(cluster)) {
                *entry = scale.entry_of_number(value);
            }
        });
    }
}

/// Returns the palette with the table after it.
pub(super) fn table(scene: &Scene, name: &str) -> Result<(Vec<u32>, Legend), SceneError> {
    let nodes = node_values(scene, name);
    let mut scans = BTreeMap::new();
    for (id, mesh) in scene.meshes.iter() {
        if let Some(column) = mesh
            .mesh
            .properties
            .as_ref()
            .and_then(|all| all.column(name))
        {
            scans.insert(id, Scan { mesh, column });
        }
    }
    require!(
        !nodes.is_empty() || !scans.is_empty(),
        "nothing has the property {name:?}: {}",
        choices(scene)
    );
    let elements: usize = scans.values().map(Scan::element_limit).sum();
    let bytes = elements + 12 * scene.objects.entries.len() + 4096;
    require!(
        bytes <= MOST_BYTES && has_room(bytes),
        "there is no room for the {} MiB that the colours need",
        bytes >> 20
    );
    let scale = Scale::fitting(
        nodes.values(),
        || scans.values().flat_map(Scan::values),
        elements,
    );
    let mut legend = scale.legend();

    let mut words = palette::words(legend.is_ramp);
    words.push(scene.objects.entries.len() as u32);
    let first_row = words.len();
    let mut next = first_row + 3 * scene.objects.entries.len();
    words.resize(next + elements / 4, 0);
    let mut places = BTreeMap::new();
    for (&id, scan) in &scans {
        let length = scan.element_limit() / 4;
        scan.write_entries(
            &scale,
            bytemuck::cast_slice_mut(&mut words[next..][..length]),
        );
        places.insert(id, [next as u32, scan.element_limit() as u32]);
        next += length;
    }
    for (row, entry) in words[first_row..]
        .as_chunks_mut()
        .0
        .iter_mut()
        .zip(&scene.objects.entries)
    {
        let Some((id, _)) = entry.listed() else {
            continue;
        };
        let own = entry
            .object
            .node
            .and_then(|node| nodes.get(&node))
            .map_or(NO_VALUE, |value| scale.entry(value));
        let place = places
            .get(&entry.object.mesh)
            .filter(|[_, count]| *count > 0);
        let [value, count] = place.copied().unwrap_or([own.into(), 0]);
        if place.is_none() && own == NO_VALUE {
            legend.missing = Some(palette::GREY);
        }
        *row = [id.get(), value, count];
    }
    Ok((words, legend))
}

/// For each node that has objects and the property.
fn node_values(scene: &Scene, name: &str) -> BTreeMap<NodeId, PropertyValue> {
    let mut nodes: Vec<_> = scene
        .objects()
        .filter_map(|(_, object)| object.node)
        .collect();
    nodes.sort_unstable();
    nodes.dedup();
    let value = |node: NodeId| {
        let mut properties = scene.nodes[node].properties().into_iter();
        properties.find_map(|(own, value)| (own == name).then_some((node, value)))
    };
    nodes.into_par_iter().filter_map(value).collect()
}

fn choices(scene: &Scene) -> String {
    let names = scene.property_names();
    let listed: Vec<_> = names
        .iter()
        .take(MOST_NAMES)
        .map(|name| format!("{name:?}"))
        .collect();
    match names.len() - listed.len() {
        0 if listed.is_empty() => "the scene has no properties".into(),
        0 => format!("the scene has {}", listed.join(", ")),
        more => format!("the scene has {} and {more} more", listed.join(", ")),
    }
}
