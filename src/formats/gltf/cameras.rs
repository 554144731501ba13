//! Places the file's cameras.

use super::hierarchy::Hierarchy;
use super::objects::RigPlaces;
use super::schema::Document;
use crate::formats::error::Within;
use crate::formats::job::Job;
use crate::scene::{Bounds, Camera, Mount, NamedCamera, Projection, Scene, View};

/// The cameras keep the file's order. Where several nodes hold one camera, the repeats come last.
pub(super) fn add(
    scene: &mut Scene,
    document: &Document,
    job: &Job,
    hierarchy: &Hierarchy,
    places: &RigPlaces,
    first_object: usize,
) {
    let mut seen = vec![false; document.cameras.len()];
    let holders = hierarchy
        .shown(document)
        .filter_map(|(index, node)| Some((node.camera?.0, index)));
    let mut holders: Vec<_> = holders
        .map(|(camera, node)| (std::mem::replace(&mut seen[camera], true), camera, node))
        .collect();
    holders.sort_unstable();

    let bounds = rough_bounds(scene, first_object);
    for (_, index, node) in holders {
        let (camera, world) = (&document.cameras[index], hierarchy.world[node]);
        let projection = match (&camera.perspective, &camera.orthographic) {
            (None, Some(lens)) => Projection::Orthographic {
                height: 2.0 * lens.ymag.abs(),
            },
            (lens, _) => Projection::Perspective {
                fov_degrees: lens.as_ref().map_or(0.0, |lens| lens.yfov.to_degrees()),
            },
        };
        let (eye, forward) = (world.translation, -world.matrix3.z_axis.normalize_or_zero());
        // A glTF camera has no target. One among the objects gives the viewer something to orbit.
        let depth = (bounds.centre() - eye)
            .dot(forward)
            .max(bounds.size().length() / 10.0);
        let depth = if depth.is_normal() { depth } else { 1.0 };
        let placed = Camera::on_node(world, depth, projection);
        let rig_node = places.nodes.get(node).copied().flatten();
        let mount = rig_node.map(|node| Mount {
            rig: places.rig,
            node,
            depth,
        });
        if job
            .optional(View::new(placed, [1, 1]).within(|| format!("camera {index} is left out")))
            .is_some()
        {
            let name = camera
                .name
                .clone()
                .or_else(|| document.nodes[node].name.clone());
            scene.add_camera(NamedCamera {
                name,
                camera: placed,
                mount,
            });
        }
    }
}

/// The bounds of a sample of the objects from a slot on.
fn rough_bounds(scene: &Scene, first_object: usize) -> Bounds {
    let entries = &scene.objects.entries[first_object..];
    let sample = entries.iter().step_by(entries.len() / 1000 + 1);
    sample
        .map(|entry| scene.lasting_bounds(&entry.object))
        .fold(Bounds::EMPTY, Bounds::union)
}
