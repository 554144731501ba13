//! Checks that the nodes form trees, orders them, and places them at rest.

use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};

use super::schema::{Document, Int, Node};
use crate::formats::error::{Result, Within, ensure, invalid};
use crate::formats::job::Job;
use crate::formats::memory::check_memory;
use crate::scene::Switches;

const MAX_DEPTH: usize = 10_000;

impl Node {
    pub fn matrix(&self) -> Option<DAffine3> {
        self.matrix
            .as_deref()
            .map(|columns| DAffine3::from_mat4(DMat4::from_cols_array(columns)))
    }

    pub fn scale_rotation_translation(&self) -> (DVec3, DQuat, DVec3) {
        let rotation = self
            .rotation
            .map_or(DQuat::IDENTITY, |xyzw| unit_rotation(xyzw.into()));
        (
            self.scale.map_or(DVec3::ONE, DVec3::from),
            rotation,
            self.translation.into(),
        )
    }

    /// Its own, whatever those above it say.
    pub fn switches(&self) -> Switches {
        Switches {
            visible: self.extensions.visibility.on != Some(false),
            selectable: self.extensions.selectability.on != Some(false),
            hoverable: self.extensions.hoverability.on != Some(false),
        }
    }

    fn transform(&self) -> DAffine3 {
        let (scale, rotation, translation) = self.scale_rotation_translation();
        self.matrix().unwrap_or_else(|| {
            DAffine3::from_scale_rotation_translation(scale, rotation, translation)
        })
    }
}

pub(super) fn unit_rotation(xyzw: DVec4) -> DQuat {
    DQuat::from_vec4(xyzw.normalize_or(DVec4::W))
}

#[derive(Clone, Copy, PartialEq)]
enum Visit {
    NotYet,
    /// The walk is below this node.
    Open,
    Done,
}

pub(super) struct Hierarchy {
    /// Every node, depth first. Those of the chosen scene come first; the others may still be joints.
    pub order: Vec<usize>,
    shown_count: usize,
    pub parents: Vec<Option<usize>>,
    pub world: Vec<DAffine3>,
}

impl Hierarchy {
    /// Also checks the nodes' references to meshes, skins and cameras.
    pub fn new(document: &Document, job: &Job, scene: Option<usize>) -> Result<Self> {
        let count = document.nodes.len();
        /// A world transform, and the few numbers that the walks keep.
        const PER_NODE: usize = 192;
        check_memory(count * PER_NODE)?;
        let mut is_child = vec![false; count];
        for (index, node) in document.nodes.iter().enumerate() {
            check_references(document, node).within(|| format!("node {index}"))?;
            node.children
                .iter()
                .for_each(|child| is_child[child.0] = true);
        }
        let parentless = || (0..count).filter(|&node| !is_child[node]);
        let mut roots: Vec<_> = match scene.map(Int).or(document.scene).unwrap_or_default() {
            Int(0) if document.scenes.is_empty() => parentless().collect(),
            scene => {
                let roots = scene.of(&document.scenes, "scene")?.nodes.iter();
                let roots = roots.map(|root| root.of(&document.nodes, "node").map(|_| root.0));
                roots
                    .collect::<Result<_>>()
                    .within(|| format!("scene {}", scene.0))?
            }
        };
        // Some exporters list children as roots too. They belong under their parents.
        roots.sort_by_key(|&root| is_child[root]);

        let (parents, world) = (vec![None; count], vec![DAffine3::IDENTITY; count]);
        let mut hierarchy = Self {
            order: Vec::with_capacity(count),
            shown_count: 0,
            parents,
            world,
        };
        let mut visits = vec![Visit::NotYet; count];
        for root in roots {
            hierarchy.walk(document, root, &mut visits, Some(job))?;
        }
        hierarchy.shown_count = hierarchy.order.len();
        // What no parentless node leads to is in a cycle or below one, which the walk finds.
        for root in parentless().chain(0..count) {
            hierarchy.walk(document, root, &mut visits, None)?;
        }
        Ok(hierarchy)
    }

    /// Warns through `job`, if there is one.
    fn walk(
        &mut self,
        document: &Document,
        root: usize,
        visits: &mut [Visit],
        job: Option<&Job>,
    ) -> Result<()> {
        let mut path: Vec<(usize, std::slice::Iter<Int>)> = Vec::new();
        let mut next = Some(root);
        loop {
            let parent = path.last().map(|&(parent, _)| parent);
            match next.map(|node| (node, visits[node])) {
                Some((node, Visit::NotYet)) => {
                    ensure!(
                        path.len() < MAX_DEPTH,
                        TooLarge: "node {node} is past the limit of {MAX_DEPTH} levels deep"
                    );
                    let local = document.nodes[node].transform();
                    self.world[node] = parent.map_or(local, |parent| self.world[parent] * local);
                    self.parents[node] = parent;
                    self.order.push(node);
                    visits[node] = Visit::Open;
                    path.push((node, document.nodes[node].children.iter()));
                }
                Some((node, Visit::Open)) => {
                    return Err(invalid!(
                        "node {node} is its own ancestor: the nodes form a cycle"
                    ));
                }
                Some((node, Visit::Done)) => {
                    if let (Some(job), Some(parent)) = (job, parent) {
                        job.warn(format_args!(
                            "node {node} already has a place, so it is not repeated under node {parent}"
                        ));
                    }
                }
                None => path
                    .pop()
                    .into_iter()
                    .for_each(|(node, _)| visits[node] = Visit::Done),
            }
            let Some((_, children)) = path.last_mut() else {
                return Ok(());
            };
            next = children.next().map(|child| child.0);
        }
    }

    /// The nodes of the chosen scene with their indices, parents first.
    pub fn shown<'a>(
        &'a self,
        document: &'a Document,
    ) -> impl ExactSizeIterator<Item = (usize, &'a Node)> {
        self.order[..self.shown_count]
            .iter()
            .map(|&index| (index, &document.nodes[index]))
    }
}

fn check_references(document: &Document, node: &Node) -> Result<()> {
    node.children
        .iter()
        .try_for_each(|child| child.of(&document.nodes, "child node").map(drop))?;
    node.mesh
        .map(|mesh| mesh.of(&document.meshes, "mesh"))
        .transpose()?;
    node.skin
        .map(|skin| skin.of(&document.skins, "skin"))
        .transpose()?;
    node.camera
        .map(|camera| camera.of(&document.cameras, "camera"))
        .transpose()?;
    Ok(())
}
