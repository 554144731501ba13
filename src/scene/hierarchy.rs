//! The tree of nodes. Nodes name and group objects, and have no transforms: each object has its own.

use glam::DAffine3;

use super::{Node, NodeId, Scene, SceneError, require};
use crate::query::ObjectId;

/// Where a node's children are listed. The top of the hierarchy comes first.
fn list_of(parent: Option<NodeId>) -> usize {
    parent.map_or(0, |node| node.index() + 1)
}

impl Scene {
    /// Adds a node to the hierarchy.
    pub fn add_node(&mut self, node: Node) -> Result<NodeId, SceneError> {
        let parent = node.parent;
        if let Some(parent) = parent {
            self.nodes.require(parent)?;
        }
        let id = self.nodes.insert(node);
        self.children.add(list_of(parent), id.index() as u32);
        Ok(id)
    }

    /// Edits a node: renames it, or gives it another parent. No object moves.
    ///
    /// ```
    /// use vkpick::scene::{Node, Scene};
    ///
    /// let mut scene = Scene::new();
    /// let sail = scene.add_node(Node::named("sheet"))?;
    /// let ship = scene.add_node(Node::named("ship"))?;
    /// scene.update_node(sail, |node| {
    ///     node.name = Some("sail".into());
    ///     node.parent = Some(ship);
    /// })?;
    /// assert!(scene.children(Some(ship)).eq([sail]));
    /// # Ok::<(), vkpick::scene::SceneError>(())
    /// ```
    pub fn update_node(
        &mut self,
        id: NodeId,
        edit: impl FnOnce(&mut Node),
    ) -> Result<(), SceneError> {
        let mut node = self.nodes.require(id)?.clone();
        let old_list = list_of(node.parent);
        edit(&mut node);
        if let Some(parent) = node.parent {
            self.nodes.require(parent)?;
            let is_loop = self.upward_from(parent).any(|above| above == id);
            require!(!is_loop, "a node cannot go below itself");
        }
        let new_list = list_of(node.parent);
        self.children
            .change(id.index() as u32, Some(old_list), Some(new_list));
        self.nodes[id] = node;
        Ok(())
    }

    /// Takes out a node, the nodes below it, and all their objects, whose IDs it returns.
    /// Their meshes stay until [`remove_mesh`](Self::remove_mesh) or [`remove_unused`](Self::remove_unused).
    pub fn remove_node(&mut self, id: NodeId) -> Result<Vec<ObjectId>, SceneError> {
        self.nodes.require(id)?;
        let objects = self.objects_under(id);
        for &object in &objects {
            self.remove(object)?;
        }
        for below in self.subtree(id) {
            let node = self.nodes.remove(below);
            self.children
                .remove(list_of(node.parent), below.index() as u32);
        }
        Ok(objects)
    }

    /// Applies a transform, given in the world's coordinates, to every object at or below a node.
    pub fn transform_subtree(&mut self, id: NodeId, transform: DAffine3) -> Result<(), SceneError> {
        self.nodes.require(id)?;
        let objects = self.objects_under(id);
        // All are checked first, so that a refusal moves none.
        for object in objects.iter().filter_map(|&object| self.object(object)) {
            let moved = object.clone().with_transform(transform * object.transform);
            moved.check_placement(&self.meshes[object.mesh].mesh)?;
        }
        for object in objects {
            self.update(object, |object| {
                object.transform = transform * object.transform
            })?;
        }
        Ok(())
    }

    /// A node; `None` if it was removed, or the handle is another scene's.
    pub fn node(&self, id: NodeId) -> Option<&Node> {
        self.nodes.get(id)
    }

    /// Every node, parents before their children.
    pub fn nodes(&self) -> impl Iterator<Item = (NodeId, &Node)> {
        let mut is_listed = vec![false; self.nodes.index_limit()];
        let mut order = Vec::with_capacity(self.nodes.len());
        for (id, _) in self.nodes.iter() {
            // After edits, a parent may be stored later than its child.
            let start = order.len();
            let upward = self.upward_from(id);
            order.extend(upward.take_while(|node| !is_listed[node.index()]));
            order[start..].reverse();
            for node in &order[start..] {
                is_listed[node.index()] = true;
            }
        }
        order.into_iter().map(|id| (id, &self.nodes[id]))
    }

    /// The nodes right below one, or with `None` those at the top, in the order in which they came there.
    pub fn children(&self, parent: Option<NodeId>) -> impl Iterator<Item = NodeId> {
        let is_known = parent.is_none_or(|parent| self.node(parent).is_some());
        let indices = is_known.then(|| self.children.of(list_of(parent)));
        indices
            .into_iter()
            .flatten()
            .filter_map(|index| Some(self.nodes.at(index as usize)?.0))
    }

    /// A node's own objects.
    pub fn objects_at(&self, id: NodeId) -> impl Iterator<Item = ObjectId> {
        let slots = self.node(id).map(|_| self.objects.by_node.of(id.index()));
        slots
            .into_iter()
            .flatten()
            .filter_map(|slot| self.objects.entries[slot as usize].id)
    }

    /// The objects of a node and of all the nodes below it.
    pub fn objects_under(&self, id: NodeId) -> Vec<ObjectId> {
        let nodes = self.subtree(id).into_iter();
        nodes.flat_map(|node| self.objects_at(node)).collect()
    }

    /// A node and all below it, level by level.
    fn subtree(&self, id: NodeId) -> Vec<NodeId> {
        let mut nodes = vec![id];
        let mut next = 0;
        while let Some(&node) = nodes.get(next) {
            nodes.extend(self.children(Some(node)));
            next += 1;
        }
        nodes
    }

    /// A node, its parent, and so on to the top.
    pub(crate) fn upward_from(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), |&node| self.node(node)?.parent)
    }
}
