//! The file's nodes. They may be added and moved in any order, and are numbered at the end.

use std::ops::Range;

use glam::DMat4;
use serde::Serialize;
use serde_json::value::RawValue;
use serde_json::{Map, Value, json};

use super::transform::{Factors, Local, Trs};
use crate::scene::{self, Switch};

pub(super) const INSTANCING: &str = "EXT_mesh_gpu_instancing";

pub(super) fn switch_index(switch: Switch) -> usize {
    let index = SWITCHES.iter().position(|&(known, ..)| known == switch);
    index.expect("every switch is listed")
}

/// Each switch with its extension, and the property there. Arrays of switches are in this order.
pub(super) const SWITCHES: [(Switch, &str, &str); 3] = [
    (Switch::Visible, "KHR_node_visibility", "visible"),
    (Switch::Selectable, "KHR_node_selectability", "selectable"),
    (Switch::Hoverable, "KHR_node_hoverability", "hoverable"),
];

/// What the user calls a node.
#[derive(Clone, Copy, Default)]
pub(super) struct Label<'a> {
    pub name: Option<&'a str>,
    pub extras: Option<&'a str>,
}

impl<'a> Label<'a> {
    pub fn of(node: &'a scene::Node) -> Self {
        Self {
            name: node.name.as_deref(),
            extras: node.extras.as_deref(),
        }
    }
}

pub(super) struct Node<'a> {
    pub label: Label<'a>,
    pub parent: Option<usize>,
    pub local: Local,
    /// Those that are off or that a clip flips.
    pub switches: [Option<bool>; 3],
    /// Whether it is saved even if nothing below it is.
    pub is_wanted: bool,
    /// The objects that it holds, by their rank.
    pub objects: Range<usize>,
    pub mesh: Option<usize>,
    pub skin: Option<usize>,
    pub camera: Option<usize>,
    pub weights: Vec<f32>,
    /// The accessors of its instances.
    pub instances: Option<Box<Value>>,
}

#[derive(Default)]
pub(super) struct Tree<'a> {
    pub nodes: Vec<Node<'a>>,
}

impl<'a> Tree<'a> {
    pub fn add(&mut self, parent: Option<usize>, label: Label<'a>) -> usize {
        self.nodes.push(Node {
            label,
            parent,
            local: Local::IDENTITY,
            switches: [None; 3],
            is_wanted: true,
            objects: 0..0,
            mesh: None,
            skin: None,
            camera: None,
            weights: Vec::new(),
            instances: None,
        });
        self.nodes.len() - 1
    }

    /// Puts an unnamed node between a node and its parent.
    pub fn wrap(&mut self, node: usize, local: Local) {
        let wrapper = self.add(self.nodes[node].parent, Label::default());
        self.nodes[wrapper].local = local;
        self.nodes[wrapper].is_wanted = false;
        self.nodes[node].parent = Some(wrapper);
    }

    /// Gives a node any transform, with a wrapper if that shears.
    pub fn set_transform(&mut self, node: usize, transform: glam::DAffine3) {
        let Factors { outer, inner } = Factors::of(transform);
        self.nodes[node].local = inner;
        if let Some(outer) = outer {
            self.wrap(node, outer);
        }
    }

    /// A node, and then each one above it.
    pub fn upward(&self, node: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(node, |&node| self.nodes[node].parent)
    }

    /// Every node, parents before their children.
    pub fn top_down(&self) -> Vec<usize> {
        let mut order = Vec::with_capacity(self.nodes.len());
        let mut is_listed = vec![false; self.nodes.len()];
        for node in 0..self.nodes.len() {
            let start = order.len();
            order.extend(self.upward(Some(node)).take_while(|&n| !is_listed[n]));
            order[start..].reverse();
            for &listed in &order[start..] {
                is_listed[listed] = true;
            }
        }
        order
    }

    /// Drops the nodes that nothing wants, and numbers the rest depth first, which is how a loader gives out IDs.
    pub fn number(mut self) -> Numbered<'a> {
        let count = self.nodes.len();
        let held = |node: &Node| node.objects.clone().next();
        let mut first_objects: Vec<_> = self.nodes.iter().map(held).collect();
        for node in self.top_down().into_iter().rev() {
            if let Some(parent) = self.nodes[node].parent {
                let both = [first_objects[parent], first_objects[node]];
                first_objects[parent] = both.into_iter().flatten().min();
                self.nodes[parent].is_wanted |= self.nodes[node].is_wanted;
            }
        }

        let mut roots = Vec::new();
        let mut children = vec![Vec::new(); count];
        for (index, node) in self.nodes.iter().enumerate() {
            if node.is_wanted {
                let siblings = node.parent.map_or(&mut roots, |p| &mut children[p]);
                siblings.push(index);
            }
        }
        for siblings in children.iter_mut().chain([&mut roots]) {
            // A node without objects stays behind the sibling that it followed.
            for pair in siblings.windows(2) {
                first_objects[pair[1]] = first_objects[pair[1]].or(first_objects[pair[0]]);
            }
            siblings.sort_by_key(|&node| first_objects[node]);
        }

        let mut order = Vec::new();
        let mut numbers = vec![usize::MAX; count];
        let mut stack: Vec<_> = roots.iter().rev().copied().collect();
        while let Some(node) = stack.pop() {
            numbers[node] = order.len();
            order.push(node);
            stack.extend(children[node].iter().rev());
        }
        Numbered {
            nodes: self.nodes,
            roots,
            children,
            order,
            numbers,
        }
    }
}

/// A finished tree.
pub(super) struct Numbered<'a> {
    nodes: Vec<Node<'a>>,
    roots: Vec<usize>,
    children: Vec<Vec<usize>>,
    /// The nodes that are saved.
    order: Vec<usize>,
    /// Each node's place in `order`.
    numbers: Vec<usize>,
}

impl<'a> Numbered<'a> {
    /// A node's index in the file.
    pub fn number(&self, node: usize) -> usize {
        self.numbers[node]
    }

    /// The ranks of the objects, in the file's order.
    pub fn objects(&self) -> impl Iterator<Item = usize> {
        let held = |&node: &usize| self.nodes[node].objects.clone();
        self.order.iter().flat_map(held)
    }

    pub fn switch_extensions(&self) -> impl Iterator<Item = &'static str> {
        let is_used = |&switch: &usize| {
            let mut nodes = self.order.iter().map(|&node| &self.nodes[node]);
            nodes.any(|node| node.switches[switch].is_some())
        };
        (0..3).filter(is_used).map(|switch| SWITCHES[switch].1)
    }

    pub fn scene_json(&self) -> Value {
        if self.roots.is_empty() {
            return json!({});
        }
        json!({"nodes": self.numbers_of(&self.roots)})
    }

    pub fn json(&self) -> impl Iterator<Item = impl Serialize> {
        self.order.iter().map(|&node| self.node_json(node))
    }

    fn numbers_of(&self, nodes: &[usize]) -> Vec<usize> {
        nodes.iter().map(|&node| self.numbers[node]).collect()
    }

    fn node_json(&self, index: usize) -> NodeJson<'_> {
        let node = &self.nodes[index];
        let (trs, matrix) = match node.local {
            Local::Trs(trs) => (trs, None),
            Local::Matrix(matrix) => (Trs::IDENTITY, Some(DMat4::from(matrix).to_cols_array())),
        };
        let mut extensions = Map::new();
        for ((_, extension, property), is_on) in SWITCHES.into_iter().zip(node.switches) {
            if let Some(is_on) = is_on {
                extensions.insert(extension.into(), json!({property: is_on}));
            }
        }
        if let Some(attributes) = &node.instances {
            let extension = INSTANCING.into();
            extensions.insert(extension, json!({"attributes": attributes}));
        }
        let plain = Trs::IDENTITY;
        NodeJson {
            name: node.label.name,
            children: self.numbers_of(&self.children[index]),
            matrix,
            translation: (trs.translation != plain.translation).then(|| trs.translation.into()),
            rotation: (trs.rotation != plain.rotation).then(|| trs.rotation.into()),
            scale: (trs.scale != plain.scale).then(|| trs.scale.into()),
            mesh: node.mesh,
            skin: node.skin,
            camera: node.camera,
            weights: &node.weights,
            extensions,
            extras: node.label.extras.map(Extras::of),
        }
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum Extras<'a> {
    Json(&'a RawValue),
    /// What is not JSON is saved as a string, so it is neither lost nor able to damage the file.
    Text(&'a str),
}

impl<'a> Extras<'a> {
    fn of(text: &'a str) -> Self {
        serde_json::from_str(text).map_or(Self::Text(text), Self::Json)
    }
}

#[derive(Serialize)]
struct NodeJson<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    name: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    children: Vec<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    matrix: Option<[f64; 16]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    translation: Option<[f64; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rotation: Option<[f64; 4]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scale: Option<[f64; 3]>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mesh: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    skin: Option<usize>,
    #[serde(skip_serializing_if = "Option::is_none")]
    camera: Option<usize>,
    #[serde(skip_serializing_if = "<[f32]>::is_empty")]
    weights: &'a [f32],
    #[serde(skip_serializing_if = "Map::is_empty")]
    extensions: Map<String, Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    extras: Option<Extras<'a>>,
}
