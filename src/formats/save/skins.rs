//! Skins.

use std::collections::{HashMap, HashSet};

use glam::{DAffine3, DMat4};
use serde_json::json;

use super::container::Document;
use super::rigs::Placement;
use super::tree::{Label, Numbered, Tree};
use crate::scene::Skin;

/// A skin, and the bits of a transform that comes before it.
type Key = (*const Skin, [u64; 12]);

struct PlacedSkin {
    joints: Vec<usize>,
    inverse_binds: usize,
}

#[derive(Default)]
pub(super) struct Skins {
    skins: Vec<PlacedSkin>,
    /// By the node of the first joint, which tells placements apart, and the node of the spare joint.
    known: HashMap<(Key, usize, Option<usize>), usize>,
    /// Accessors, which all placements share. A spare joint's matrix is always at the end.
    inverse_binds: HashMap<Key, usize>,
}

/// A skin as one object uses it.
pub(super) struct Use<'a> {
    pub skin: &'a Skin,
    pub placement: &'a Placement<'a>,
    /// Applied to the saved positions first. glTF ignores a skinned node's transform, so the skin must hold it.
    pub local: DAffine3,
    /// The object's node, if some of its primitives have no joints. glTF skins all or none, so it becomes their joint.
    pub spare_joint: Option<usize>,
}

impl Skins {
    /// The index of a skin, which is added when it is first asked for.
    pub fn index(&mut self, document: &mut Document, tree: &mut Tree, used: Use) -> usize {
        let Use {
            skin,
            placement,
            local,
            spare_joint,
        } = used;
        let key = (&raw const *skin, local.to_cols_array().map(f64::to_bits));
        let inverse_binds = *self.inverse_binds.entry(key).or_insert_with(|| {
            let own = skin.inverse_binds.iter().map(|&matrix| matrix * local);
            let all = own.chain([DAffine3::IDENTITY]);
            let columns = all.map(|matrix| DMat4::from(matrix).as_mat4().to_cols_array());
            document.binary.add_owned(columns.collect())
        });
        let nodes = skin.joints.iter().map(|joint| placement.nodes[joint]);
        let first = placement.nodes[&skin.joints[0]];
        *self
            .known
            .entry((key, first, spare_joint))
            .or_insert_with(|| {
                let mut joints = Vec::new();
                let mut seen = HashSet::new();
                for node in nodes.chain(spare_joint) {
                    // glTF lists a joint only once, so a child that moves alike stands in for a repeat.
                    let is_first = seen.insert(node);
                    joints.push(if is_first {
                        node
                    } else {
                        tree.add(Some(node), Label::default())
                    });
                }
                self.skins.push(PlacedSkin {
                    joints,
                    inverse_binds,
                });
                self.skins.len() - 1
            })
    }

    /// glTF demands that the joints of a skin have a common root. If any do not, all nodes get one.
    pub fn join_roots(&self, tree: &mut Tree) {
        let root = |&joint: &usize| tree.upward(Some(joint)).last();
        let is_split = |skin: &PlacedSkin| {
            let first = root(&skin.joints[0]);
            skin.joints.iter().any(|joint| root(joint) != first)
        };
        if self.skins.iter().any(is_split) {
            let root = tree.add(None, Label::default());
            for node in &mut tree.nodes[..root] {
                node.parent.get_or_insert(root);
            }
        }
    }

    pub fn add_to(&self, document: &mut Document, nodes: &Numbered) {
        for skin in &self.skins {
            let joints: Vec<_> = skin.joints.iter().map(|&node| nodes.number(node)).collect();
            let json = json!({"joints": joints, "inverseBindMatrices": skin.inverse_binds});
            document.skins.push(json);
        }
    }
}
