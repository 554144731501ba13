//! Decides which node holds each object, and gives the nodes their transforms.
//!
//! In a scene each object has a world transform, and nodes have none. In glTF a node holds one mesh, and hands its
//! transform and its switches down. So an object sits on its own node where that does the nodes below no harm, and
//! otherwise on a new child of the same name. What must not move is lifted out from under nodes that do.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;

use glam::DAffine3;

use super::container::Document;
use super::instancing::Run;
use super::meshes::Meshes;
use super::rigs::{Rigs, Role, Vacancies};
use super::source::Item;
use super::transform::{Factors, Local, Trs, is_close, is_sound_parent, relative};
use super::tree::{Label, Tree};
use crate::scene::{NodeId, Scene};

pub(super) struct Layout<'a, 'b> {
    scene: &'a Scene,
    items: &'b [Item<'a>],
    meshes: &'b Meshes<'a>,
    pub tree: Tree<'a>,
    pub rigs: Rigs<'a>,
    pub vacancies: Vacancies<'a>,
    /// By rank: the node that an object sits on, or below.
    homes: Vec<Option<usize>>,
    /// The world transforms of the nodes that never move.
    worlds: HashMap<usize, DAffine3>,
}

/// What is at and below a node.
#[derive(Clone, Default)]
struct Contents {
    /// The ranks of the objects whose home it is.
    objects: Vec<usize>,
    child_count: usize,
    /// The switches that are on for any object further down.
    on_below: [bool; 3],
}

impl<'a, 'b> Layout<'a, 'b> {
    /// Starts with a node for each of the scene's. Unless it is saved whole, only those that get a use are kept.
    pub fn new(
        scene: &'a Scene,
        items: &'b [Item<'a>],
        meshes: &'b Meshes<'a>,
        is_whole: bool,
    ) -> Self {
        let mut tree = Tree::default();
        let mut indices = HashMap::<NodeId, usize>::new();
        let mut is_from_file = Vec::new();
        for (id, node) in scene.nodes() {
            let parent = node.parent.map(|parent| indices[&parent]);
            let index = tree.add(parent, Label::of(node));
            tree.nodes[index].is_wanted = is_whole;
            indices.insert(id, index);
            is_from_file.push(node.source_index.is_some());
        }
        let home = |item: &Item| item.object.node.map(|node| indices[&node]);
        let homes: Vec<_> = items.iter().map(home).collect();

        let mut rigs = Rigs::default();
        let mut is_vacant = is_from_file.clone();
        let mut is_seen = vec![false; tree.nodes.len()];
        for (rank, item) in items.iter().enumerate() {
            if let Some((rig, _)) = item.rigged {
                rigs.add_object(rank, rig, item.base(scene));
                continue;
            }
            for node in tree.upward(homes[rank]) {
                if std::mem::replace(&mut is_seen[node], true) {
                    break;
                }
                is_vacant[node] = false;
            }
        }
        let mut by_name = HashMap::<_, VecDeque<_>>::new();
        for (index, node) in tree.nodes.iter().enumerate() {
            if is_vacant[index] {
                let namesakes = by_name.entry((node.parent, node.label.name));
                namesakes.or_default().push_back(index);
            }
        }
        Self {
            scene,
            items,
            meshes,
            tree,
            rigs,
            vacancies: Vacancies {
                is_from_file,
                by_name,
            },
            homes,
            worlds: HashMap::new(),
        }
    }

    /// The node that plays a part in a rig.
    pub fn rig_node(&mut self, role: Role) -> usize {
        self.rigs.node(&mut self.tree, role, &mut self.vacancies)
    }

    /// Adds the nodes that move the objects: those that they hang on, and their joints.
    pub fn add_rigs(&mut self) {
        self.rigs
            .adopt(&self.tree, self.items, &self.homes, &self.vacancies);
        for (rank, item) in self.items.iter().enumerate() {
            let Some((placement, (_, binding))) = self.rigs.of_object(rank).zip(item.rigged) else {
                continue;
            };
            let node = binding.node;
            self.homes[rank] = Some(self.rig_node(Role { placement, node }));
            for &node in item.skin(self.scene).map_or(&[][..], |skin| &skin.joints) {
                self.rig_node(Role { placement, node });
            }
        }
    }

    /// Gives every node its transform, and every object its node.
    pub fn place(&mut self, document: &mut Document) {
        let order = self.tree.top_down();
        let mut contents = self.contents(&order);
        for &node in &order {
            match self.rigs.roles.get(&node) {
                Some(&role) => self.place_rig_node(node, role, &mut contents),
                None => self.place_still_node(node, &mut contents),
            }
        }
        for &node in &order {
            self.seat_objects(Some(node), &contents[node], document);
        }
        let homeless = (0..self.items.len()).filter(|&rank| self.homes[rank].is_none());
        let top = Contents {
            objects: homeless.collect(),
            ..Contents::default()
        };
        self.seat_objects(None, &top, document);
    }

    fn contents(&self, top_down: &[usize]) -> Vec<Contents> {
        let mut contents = vec![Contents::default(); self.tree.nodes.len()];
        for (rank, &home) in self.homes.iter().enumerate() {
            if let Some(home) = home {
                contents[home].objects.push(rank);
            }
        }
        let either = |a: [bool; 3], b: [bool; 3]| [0, 1, 2].map(|switch| a[switch] || b[switch]);
        for &node in top_down.iter().rev() {
            if let Some(parent) = self.tree.nodes[node].parent {
                let own = contents[node]
                    .objects
                    .iter()
                    .map(|&rank| self.switches(rank));
                let on = own.fold(contents[node].on_below, either);
                contents[parent].on_below = either(contents[parent].on_below, on);
                contents[parent].child_count += 1;
            }
        }
        contents
    }

    fn switches(&self, rank: usize) -> [bool; 3] {
        self.rigs.switches(rank, &self.items[rank])
    }

    /// From an object's saved positions to its rig node's coordinates, or to the world's if it has no rig.
    pub fn transform(&self, rank: usize) -> DAffine3 {
        let Item { object, rigged, .. } = self.items[rank];
        let placed = rigged.map_or(object.transform, |(_, binding)| binding.local);
        placed * DAffine3::from_translation(self.meshes.origin(object.mesh))
    }

    /// The nearest node, from this one up, that still things can hang on, and its world transform.
    pub fn ground(&self, node: Option<usize>) -> (Option<usize>, DAffine3) {
        let sound = |node| {
            let world = *self.worlds.get(&node)?;
            is_sound_parent(world).then_some((Some(node), world))
        };
        let found = self.tree.upward(node).find_map(sound);
        found.unwrap_or((None, DAffine3::IDENTITY))
    }

    /// Hangs a node on the ground above it, and returns that ground's world transform.
    fn lift(&mut self, node: usize, contents: &mut [Contents]) -> DAffine3 {
        let parent = self.tree.nodes[node].parent;
        let (ground, world) = self.ground(parent);
        if let Some(ground) = ground.filter(|_| ground != parent) {
            contents[ground].child_count += 1;
        }
        self.tree.nodes[node].parent = ground;
        world
    }

    /// Applies a transform between a node and its parent.
    fn put_above(&mut self, node: usize, local: Local, contents: &[Contents]) {
        // A parent with no other use can carry it, so a file gains no nodes however often it is loaded and saved.
        let is_spare = |&parent: &usize| {
            let has_one_child = |at: &Contents| at.child_count == 1 && at.objects.is_empty();
            contents.get(parent).is_some_and(has_one_child)
                && self.tree.nodes[parent].objects.is_empty()
                && self.tree.nodes[parent].local == Local::IDENTITY
                && !self.rigs.roles.contains_key(&parent)
        };
        match self.tree.nodes[node].parent.filter(is_spare) {
            Some(parent) => {
                self.tree.nodes[parent].local = local;
                self.worlds
                    .entry(parent)
                    .and_modify(|world| *world *= local.to_affine());
            }
            None => self.tree.wrap(node, local),
        }
    }

    fn place_still_node(&mut self, node: usize, contents: &mut [Contents]) {
        if contents[node].objects.is_empty() {
            let parent = self.tree.nodes[node].parent;
            let world = parent.map_or(Some(&DAffine3::IDENTITY), |parent| self.worlds.get(&parent));
            self.worlds
                .extend(world.copied().map(|world| (node, world)));
            return;
        }
        let mut world = self.lift(node, contents);
        if let [only] = contents[node].objects[..] {
            let wanted = self.transform(only);
            let is_leaf = contents[node].child_count == 0;
            if self.may_sit(node, only, &contents[node]) && (is_leaf || is_sound_parent(wanted)) {
                let Factors { outer, inner } = Factors::of(relative(world, wanted));
                self.tree.nodes[node].local = inner;
                if let Some(outer) = outer {
                    self.put_above(node, outer, contents);
                }
                self.seat(node, only..only + 1);
                contents[node].objects.clear();
                world = self.world_by_parents(node);
            }
        }
        self.worlds.insert(node, world);
    }

    /// The world transform of a still node that is not yet in `worlds`.
    fn world_by_parents(&self, node: usize) -> DAffine3 {
        let mut local = DAffine3::IDENTITY;
        for node in self.tree.upward(Some(node)) {
            if let Some(&world) = self.worlds.get(&node) {
                return world * local;
            }
            local = self.tree.nodes[node].local.to_affine() * local;
        }
        local
    }

    fn place_rig_node(&mut self, node: usize, role: Role, contents: &mut [Contents]) {
        let placement = &self.rigs.placements[role.placement];
        let base = placement.base;
        let source = &placement.source.rig.nodes[role.node as usize];
        let motion = self.rigs.motion(role);
        let trs = Trs {
            translation: source.translation,
            rotation: source.rotation,
            scale: source.scale,
        };
        // A clip can drive only a node without a matrix.
        let mut matrix = source.matrix.filter(|_| !motion.is_driven);
        self.tree.nodes[node].switches = motion.flipped;
        self.tree.nodes[node].local = Local::Trs(trs);

        if source.parent.is_none() {
            let ground = self.lift(node, contents);
            let offset = relative(ground, base);
            let is_moved = offset != DAffine3::IDENTITY;
            if is_moved && motion.is_driven {
                let Factors { outer, inner } = Factors::of(offset);
                for local in outer.into_iter().chain([inner]) {
                    self.put_above(node, local, contents);
                }
            } else if is_moved {
                matrix = Some(offset * matrix.unwrap_or(trs.to_affine()));
            }
        }
        if let Some(matrix) = matrix {
            self.tree.set_transform(node, matrix);
        }
        if !motion.is_moving {
            self.worlds.insert(node, self.world_by_parents(node));
        }
    }

    /// Whether a node can take an object's name and switches.
    fn may_sit(&self, node: usize, rank: usize, contents: &Contents) -> bool {
        let is_new = node >= self.vacancies.is_from_file.len();
        let own = self.label(rank);
        let label = self.tree.nodes[node].label;
        let flipped = self.tree.nodes[node].switches;
        let switches = self.switches(rank);
        let is_harmless = |switch: usize| {
            switches[switch] || !(contents.on_below[switch] || flipped[switch].is_some())
        };
        (is_new || (own.name == label.name && own.extras == label.extras))
            && (0..3).all(is_harmless)
    }

    fn label(&self, rank: usize) -> Label<'a> {
        let node = self.items[rank].object.node;
        let node = node.and_then(|node| self.scene.node(node));
        node.map(Label::of).unwrap_or_default()
    }

    fn seat(&mut self, node: usize, objects: Range<usize>) {
        let label = self.label(objects.start);
        let switches = self.switches(objects.start);
        let node = &mut self.tree.nodes[node];
        for (own, is_on) in node.switches.iter_mut().zip(switches) {
            if !is_on {
                *own = Some(false);
            }
        }
        node.label = label;
        node.objects = objects;
        node.is_wanted = true;
    }

    /// Seats the objects of one home, as instances where they can be.
    fn seat_objects(&mut self, home: Option<usize>, contents: &Contents, document: &mut Document) {
        if contents.objects.is_empty() {
            return;
        }
        let (ground, ground_world) = self.ground(home);
        let home_world = home.and_then(|home| self.worlds.get(&home)).copied();
        let mut ranks = &contents.objects[..];
        while let Some(&first) = ranks.first() {
            let is_rigged = self.items[first].rigged.is_some();
            let parent = if is_rigged { home } else { ground };
            let local = |rank| match is_rigged {
                true => self.transform(rank),
                false => relative(ground_world, self.transform(rank)),
            };
            let alike = (first..).zip(ranks).take_while(|&(next, &rank)| {
                rank == next && (rank == first || self.can_share_node(first, rank))
            });
            let run = Run::starting(alike.map(|(rank, _)| local(rank)));
            let (count, local) = match &run {
                Some(run) => (run.len(), DAffine3::from_translation(run.origin)),
                None => (1, local(first)),
            };

            let is_at_home = if run.is_some() || is_rigged {
                parent == home && local == DAffine3::IDENTITY
            } else {
                home_world.is_some_and(|world| is_close(self.transform(first), world))
            };
            let is_alone = count == contents.objects.len();
            let own =
                home.filter(|&home| is_alone && is_at_home && self.may_sit(home, first, contents));
            let node = own.unwrap_or_else(|| {
                let child = self.tree.add(parent, Label::default());
                self.tree.set_transform(child, local);
                child
            });
            self.seat(node, first..first + count);
            self.tree.nodes[node].instances = run.map(|run| Box::new(run.add_to(document)));
            ranks = &ranks[count..];
        }
    }

    /// Whether two objects of one home differ only in their transforms.
    fn can_share_node(&self, a: usize, b: usize) -> bool {
        let variant = |rank: usize| self.meshes.variant(&self.items[rank]);
        let node = |rank: usize| self.items[rank].object.node;
        // Few readers can instance a skin.
        self.items[a].skin(self.scene).is_none()
            && self.items[a].rigged.is_some() == self.items[b].rigged.is_some()
            && node(a) == node(b)
            && variant(a) == variant(b)
            && self.switches(a) == self.switches(b)
    }
}
