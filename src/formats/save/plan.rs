//! The steps from a scene to a file that is ready to be written.

use super::clips::{self, Morphed};
use super::container::{Document, Glb};
use super::layout::Layout;
use super::meshes::{self, Meshes};
use super::skins::{self, Skins};
use super::source::{self, Item};
use super::{SaveError, Saved, cameras};
use crate::query::ObjectId;
use crate::scene::Scene;

pub(super) fn plan<'a>(
    scene: &'a Scene,
    chosen: Option<&[ObjectId]>,
) -> Result<(Glb<'a>, Saved), SaveError> {
    let mut document = Document::default();
    let is_whole = chosen.is_none();
    let items = source::items(scene, chosen, &mut document)?;
    let mut meshes = Meshes::new(scene, &items, &mut document);

    let mut layout = Layout::new(scene, &items, &meshes, is_whole);
    layout.add_rigs();
    let mounts = is_whole.then(|| cameras::mount(scene, &mut layout));
    layout.place(&mut document);
    if let Some(mounts) = mounts {
        cameras::add(scene, &mounts, &mut layout, &mut document);
    }
    let skins = add_skins(scene, &items, &mut layout, &mut document);
    let morphed = add_weights(scene, &items, &mut layout);

    let Layout { mut tree, rigs, .. } = layout;
    for node in &mut tree.nodes {
        if let Some(rank) = node.objects.clone().next() {
            let variant = meshes.variant(&items[rank]);
            node.mesh = Some(meshes.index(&mut document, variant)?);
        }
    }
    let nodes = tree.number();
    document.extensions.extend(nodes.switch_extensions());
    skins.add_to(&mut document, &nodes);
    clips::add(scene, &rigs, &morphed, &nodes, &mut document);
    meshes.materials.add_images(&mut document)?;

    let objects = nodes.objects().map(|rank| items[rank].id).collect();
    let warnings = std::mem::take(&mut document.warnings);
    let glb = Glb::new(document, nodes)?;
    let saved = Saved {
        objects,
        warnings: warnings.into_iter().collect(),
        bytes: glb.length(),
    };
    Ok((glb, saved))
}

fn add_skins(scene: &Scene, items: &[Item], layout: &mut Layout, document: &mut Document) -> Skins {
    let mut skins = Skins::default();
    for node in 0..layout.tree.nodes.len() {
        let Some(rank) = layout.tree.nodes[node].objects.clone().next() else {
            continue;
        };
        let Some((skin, placement)) = items[rank].skin(scene).zip(layout.rigs.of_object(rank))
        else {
            continue;
        };
        let mut primitives = source::drawn(source::mesh(scene, items[rank].object.mesh));
        let needs_spare = primitives.any(|primitive| primitive.influences.is_empty());
        let used = skins::Use {
            skin,
            placement: &layout.rigs.placements[placement],
            local: layout.transform(rank),
            spare_joint: needs_spare.then_some(node),
        };
        layout.tree.nodes[node].skin = Some(skins.index(document, &mut layout.tree, used));
    }
    skins.join_roots(&mut layout.tree);
    skins
}

/// Gives nodes their morph weights at rest, and returns those that have morph targets.
fn add_weights<'a>(scene: &'a Scene, items: &[Item], layout: &mut Layout) -> Vec<Morphed<'a>> {
    let mut morphed = Vec::new();
    for (index, node) in layout.tree.nodes.iter_mut().enumerate() {
        let Some(rank) = node.objects.clone().next() else {
            continue;
        };
        let mesh = source::mesh(scene, items[rank].object.mesh);
        let target_count = meshes::target_count(mesh);
        if target_count == 0 {
            continue;
        }
        let mut driver = None;
        if let Some((source, binding)) = items[rank].rigged {
            node.weights = source.rig.nodes[binding.node as usize].weights.clone();
            node.weights.resize(target_count, 0.0);
            driver = layout.rigs.of_object(rank).zip(Some(binding.node));
        }
        morphed.push(Morphed {
            node: index,
            mesh,
            target_count,
            driver,
        });
    }
    morphed
}
