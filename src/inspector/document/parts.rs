//! The parts list: each distinct part once, with the objects that are copies of it.

use std::collections::HashMap;

use vkpick::ObjectId;
use vkpick::scene::Scene;

/// It lists what is shown. Copies have one label, mesh, material and scale. The list is in the order of the labels.
pub fn list(scene: &Scene) -> Vec<Vec<ObjectId>> {
    let mut places = HashMap::with_hasher(foldhash::fast::FixedState::default());
    let mut parts: Vec<Vec<ObjectId>> = Vec::new();
    for (id, object) in scene.objects().filter(|(_, object)| object.visible) {
        // In steps of a thousandth, since files round their rotations.
        let axes = object.transform.matrix3;
        let scale = [axes.x_axis, axes.y_axis, axes.z_axis]
            .map(|axis| (axis.length().ln() * 1e3).round() as i64);
        let key = (scene.label(id), object.mesh, object.material, scale);
        let place = *places.entry(key).or_insert(parts.len());
        if place == parts.len() {
            parts.push(Vec::new());
        }
        parts[place].push(id);
    }
    parts.sort_by_cached_key(|copies| scene.label(copies[0]));
    parts
}
