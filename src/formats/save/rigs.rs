//! Puts rigs into the tree of nodes.
//!
//! A scene keeps what names its objects (nodes) apart from what moves them (rigs), and glTF has one tree for both.
//! Each *placement* of a rig, one for each transform that its objects have on top of it, needs nodes of its own.
//! It takes over the scene's nodes where these still have the rig's shape, as after loading. Elsewhere it gets new ones.

use std::cmp::Reverse;
use std::collections::{HashMap, VecDeque};
use std::iter::successors;
use std::rc::Rc;

use glam::DAffine3;

use super::source::{Item, SceneRig};
use super::tree::{Label, Tree, switch_index};
use crate::scene::{Picking, Property, Switches};

/// What a rig's clips do to one of its nodes.
#[derive(Clone, Copy, Default)]
pub(super) struct Motion {
    /// Whether they drive its own translation, rotation or scale.
    pub is_driven: bool,
    /// For each switch that they flip, its state at rest.
    pub flipped: [Option<bool>; 3],
    /// Whether they drive or flip it or a node above it.
    pub is_moving: bool,
    /// For each switch that they flip here or above: whether it is on at rest in all nodes where they do not.
    unflipped: [Option<bool>; 3],
}

fn motions(source: SceneRig) -> Vec<Motion> {
    let rig = source.rig;
    let at_rest = |node: usize| {
        let own = source.rest_switches.map_or(Switches::ON, |all| all[node]);
        [own.visible, own.selectable, own.hoverable]
    };
    let mut motions = vec![Motion::default(); rig.nodes.len()];
    for channel in rig.clips.iter().flat_map(|clip| &clip.channels) {
        let node = channel.node as usize;
        match channel.property {
            Property::Weights | Property::Weight(_) => {}
            Property::Switch(switch) => {
                let switch = switch_index(switch);
                motions[node].flipped[switch] = Some(at_rest(node)[switch]);
            }
            _ => motions[node].is_driven = true,
        }
    }
    let mut steady = vec![[true; 3]; rig.nodes.len()];
    for (node, parent) in rig.nodes.iter().map(|node| node.parent).enumerate() {
        let above = parent.map(|parent| (motions[parent as usize], steady[parent as usize]));
        let (above, steady_above) = above.unwrap_or((Motion::default(), [true; 3]));
        let motion = &mut motions[node];
        motion.is_moving = above.is_moving || motion.is_driven || motion.flipped != [None; 3];
        for switch in 0..3 {
            let is_flipped = motion.flipped[switch].is_some();
            steady[node][switch] = steady_above[switch] && (is_flipped || at_rest(node)[switch]);
            if is_flipped || above.unflipped[switch].is_some() {
                motion.unflipped[switch] = Some(steady[node][switch]);
            }
        }
    }
    motions
}

pub(super) struct Placement<'a> {
    pub source: SceneRig<'a>,
    /// From the rig's coordinates to the world's.
    pub base: DAffine3,
    /// For each of the rig's nodes.
    pub motions: Rc<[Motion]>,
    /// The tree's node for each of the rig's that is needed.
    pub nodes: HashMap<u32, usize>,
    /// The ranks of its objects.
    objects: Vec<usize>,
    /// Where the roots of the rig go in the tree.
    home: Option<usize>,
}

/// The part that a node of the tree plays in a rig.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Role {
    pub placement: usize,
    pub node: u32,
}

#[derive(Default)]
pub(super) struct Rigs<'a> {
    pub placements: Vec<Placement<'a>>,
    pub roles: HashMap<usize, Role>,
    /// The placement of each rigged object, by its rank.
    by_object: HashMap<usize, usize>,
    /// Each rig's placements, the last used first.
    recent: HashMap<usize, VecDeque<usize>>,
}

/// The nodes of the scene that a rig or a camera may take over, as a file made them and no still object needs them.
pub(super) struct Vacancies<'a> {
    /// For each node of the scene.
    pub is_from_file: Vec<bool>,
    /// By parent and name.
    pub by_name: HashMap<(Option<usize>, Option<&'a str>), VecDeque<usize>>,
}

impl<'a> Rigs<'a> {
    /// Finds the placement of a rig at `base`, or adds it.
    pub fn placement(&mut self, source: SceneRig<'a>, base: DAffine3) -> usize {
        /// The parts of a model follow each other, so a short memory finds them however large a crowd is.
        const REMEMBERED: usize = 32;
        let recent = self.recent.entry(source.index).or_default();
        let is_same = |&known: &usize| {
            let known = self.placements[known].base;
            // Each base was found by taking its object's anchor away, which leaves the rounding of that anchor.
            let slack = 1e-12 * known.translation.length().max(base.x_axis.length());
            known.matrix3 == base.matrix3 && known.translation.abs_diff_eq(base.translation, slack)
        };
        let found = recent.iter().position(is_same);
        let index = found.and_then(|at| recent.remove(at)).unwrap_or_else(|| {
            let shared = recent
                .front()
                .map(|&known| self.placements[known].motions.clone());
            self.placements.push(Placement {
                source,
                base,
                motions: shared.unwrap_or_else(|| motions(source).into()),
                nodes: HashMap::new(),
                objects: Vec::new(),
                home: None,
            });
            self.placements.len() - 1
        });
        recent.push_front(index);
        recent.truncate(REMEMBERED);
        index
    }

    pub fn add_object(&mut self, rank: usize, source: SceneRig<'a>, base: DAffine3) {
        let placement = self.placement(source, base);
        self.placements[placement].objects.push(rank);
        self.by_object.insert(rank, placement);
    }

    pub fn of_object(&self, rank: usize) -> Option<usize> {
        self.by_object.get(&rank).copied()
    }

    pub fn motion(&self, role: Role) -> Motion {
        self.placements[role.placement].motions[role.node as usize]
    }

    /// The switches that an object's own node must have. Where a clip flips one, the object only shows that moment.
    pub fn switches(&self, rank: usize, item: &Item) -> [bool; 3] {
        let object = item.object;
        let own = [
            object.visible,
            object.picking == Picking::Pickable,
            object.hovering == Picking::Pickable,
        ];
        let Some((placement, (_, binding))) = self.of_object(rank).zip(item.rigged) else {
            return own;
        };
        let motion = self.placements[placement].motions[binding.node as usize];
        [0, 1, 2].map(|switch| motion.unflipped[switch].unwrap_or(own[switch]))
    }

    /// Lets each placement take over its objects' nodes and those above them. `homes` has each object's node.
    pub fn adopt(
        &mut self,
        tree: &Tree,
        items: &[Item],
        homes: &[Option<usize>],
        free: &Vacancies,
    ) {
        // If one part of a model was moved, the rest keep their nodes.
        let mut order: Vec<_> = (0..self.placements.len()).collect();
        order.sort_by_key(|&placement| Reverse(self.placements[placement].objects.len()));
        for &placement in &order {
            for rank in self.placements[placement].objects.clone() {
                if let Some(((_, binding), home)) = items[rank].rigged.zip(homes[rank]) {
                    let node = binding.node;
                    self.adopt_chain(tree, Role { placement, node }, home, free);
                }
            }
        }
        for placement in &mut self.placements {
            if placement.nodes.is_empty() {
                let first = placement.objects.first().and_then(|&rank| homes[rank]);
                placement.home = tree
                    .upward(first)
                    .find(|node| !self.roles.contains_key(node));
            }
        }
    }

    /// Pairs a rig's node and its ancestors with a node of the tree and its ancestors: all of them, or none.
    fn adopt_chain(&mut self, tree: &Tree, role: Role, node: usize, free: &Vacancies) {
        let placement = &mut self.placements[role.placement];
        let rig = placement.source.rig;
        let mut in_tree = tree.upward(Some(node));
        let mut pairs = Vec::new();
        let mut reaches_root = true;
        for in_rig in successors(Some(role.node), |&node| rig.nodes[node as usize].parent) {
            let Some(node) = in_tree.next() else {
                return;
            };
            match placement.nodes.get(&in_rig) {
                Some(&known) if known == node => {
                    reaches_root = false;
                    break;
                }
                None if free.is_from_file[node] && !self.roles.contains_key(&node) => {
                    pairs.push((in_rig, node));
                }
                _ => return,
            }
        }
        if reaches_root {
            placement.home = in_tree.next();
        }
        for (in_rig, node) in pairs {
            placement.nodes.insert(in_rig, node);
            self.roles.insert(
                node,
                Role {
                    node: in_rig,
                    ..role
                },
            );
        }
    }

    /// The node that plays a role. Where it or its ancestors have none yet, they take a vacant namesake or a new node.
    pub fn node(&mut self, tree: &mut Tree<'a>, role: Role, free: &mut Vacancies<'a>) -> usize {
        let placement = &mut self.placements[role.placement];
        let rig = placement.source.rig;
        let upward = successors(Some(role.node), |&node| rig.nodes[node as usize].parent);
        let missing: Vec<_> = upward
            .take_while(|node| !placement.nodes.contains_key(node))
            .collect();
        for in_rig in missing.into_iter().rev() {
            let source = &rig.nodes[in_rig as usize];
            let parent = source.parent.map(|parent| placement.nodes[&parent]);
            let parent = parent.or(placement.home);
            let name = source.name.as_deref();
            let namesakes = free.by_name.get_mut(&(parent, name));
            let vacant = namesakes.and_then(|namesakes| {
                std::iter::from_fn(|| namesakes.pop_front())
                    .find(|node| !self.roles.contains_key(node))
            });
            let node = vacant.unwrap_or_else(|| tree.add(parent, Label { name, extras: None }));
            placement.nodes.insert(in_rig, node);
            self.roles.insert(
                node,
                Role {
                    node: in_rig,
                    ..role
                },
            );
        }
        let node = placement.nodes[&role.node];
        tree.nodes[node].is_wanted = true;
        node
    }
}
