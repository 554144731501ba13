//! The scene's hierarchy as a flat list in tree order, and the rows of it that are open or match a search.
//! It is built once a scene, and drawing touches only the rows on screen, so a million objects stay fast.

use std::collections::HashSet;
use std::ops::Range;

use vkpick::ObjectId;
use vkpick::scene::{Node, NodeId, Scene};

use super::search::{Index, Searchable};
use super::state::Selection;

/// Groups start open for as long as the rows stay under this many.
const FIRST_ROWS: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Item {
    Group(NodeId),
    /// A node that holds just one object shows as that object.
    Object(ObjectId),
}

/// A node whose only content is another node is folded into that one's entry.
#[derive(Clone, Copy, Debug)]
pub struct Entry {
    pub item: Item,
    /// The highest of the nodes that are folded into it.
    pub top: Option<NodeId>,
    pub depth: u32,
    pub open: bool,
    parent: Option<u32>,
    /// The entries up to this one lie below it.
    end: u32,
}

#[derive(Default)]
pub struct Outline {
    pub entries: Vec<Entry>,
    /// Indices into `entries`, ascending.
    pub rows: Vec<u32>,
    index: Index,
    search: String,
}

/// The nodes from `bottom` up to `top`.
fn chain(scene: &Scene, top: NodeId, bottom: NodeId) -> impl Iterator<Item = &Node> {
    let above = move |&node: &NodeId| scene.node(node)?.parent.filter(|_| node != top);
    std::iter::successors(Some(bottom), above).filter_map(|node| scene.node(node))
}

fn name_of(node: &Node) -> Option<&str> {
    node.name.as_deref().filter(|name| !name.is_empty())
}

/// It leaves out nodes with no object below them, such as joints.
fn entries_of(scene: &Scene) -> Vec<Entry> {
    let mut holds_objects = HashSet::with_hasher(foldhash::fast::FixedState::default());
    let mut entries = Vec::with_capacity(scene.object_count());
    let mut add = |item, top, parent: Option<u32>| {
        let index = entries.len() as u32;
        let depth = parent.map_or(0, |parent| {
            let above: &Entry = &entries[parent as usize];
            above.depth + 1
        });
        entries.push(Entry {
            item,
            top,
            depth,
            open: false,
            parent,
            end: index + 1,
        });
        index
    };
    for (id, object) in scene.objects() {
        let mut above = object.node;
        if above.is_none() {
            add(Item::Object(id), None, None);
        }
        while let Some(node) = above.filter(|&node| holds_objects.insert(node)) {
            above = scene.node(node).and_then(|node| node.parent);
        }
    }
    let children = |node| {
        Vec::from_iter(
            scene
                .children(node)
                .filter(|child| holds_objects.contains(child)),
        )
    };
    let mut waiting: Vec<_> = children(None)
        .into_iter()
        .rev()
        .map(|node| (node, node, None))
        .collect();
    while let Some((top, node, parent)) = waiting.pop() {
        let mut objects: Vec<_> = scene.objects_at(node).collect();
        objects.sort_unstable();
        match (objects.as_slice(), children(Some(node)).as_slice()) {
            ([], &[only]) => waiting.push((top, only, parent)),
            (&[only], []) => _ = add(Item::Object(only), Some(top), parent),
            (_, below) => {
                let group = Some(add(Item::Group(node), Some(top), parent));
                for id in objects {
                    add(Item::Object(id), None, group);
                }
                waiting.extend(below.iter().rev().map(|&child| (child, child, group)));
            }
        }
    }
    for index in (0..entries.len()).rev() {
        if let Entry {
            parent: Some(parent),
            end,
            ..
        } = entries[index]
        {
            let above = &mut entries[parent as usize];
            above.end = above.end.max(end);
        }
    }
    entries
}

fn searchable<'a>(scene: &'a Scene, entry: &Entry) -> Searchable<'a> {
    let (object, node) = match entry.item {
        Item::Object(id) => (Some(id), scene.object(id).and_then(|object| object.node)),
        Item::Group(node) => (None, Some(node)),
    };
    // The objects of one node share its properties, which its group's entry has.
    let ends = entry.top.zip(node);
    let nodes: Vec<_> = ends
        .into_iter()
        .flat_map(|(top, node)| chain(scene, top, node))
        .collect();
    let mut names = Vec::from_iter(object.and_then(|id| scene.label(id)));
    names.extend(nodes.iter().copied().filter_map(name_of));
    names.dedup();
    Searchable { names, nodes }
}

impl Outline {
    pub fn new(scene: &Scene) -> Self {
        let mut entries = entries_of(scene);
        let rows_down_to = |depth| entries.iter().filter(|entry| entry.depth <= depth).count();
        let has_one_root = entries
            .first()
            .is_some_and(|first| first.end as usize == entries.len());
        let fits = |&depth: &u32| (depth == 1 && has_one_root) || rows_down_to(depth) <= FIRST_ROWS;
        let open_levels = (1..8).take_while(fits).count() as u32;
        for entry in &mut entries {
            entry.open = entry.depth < open_levels;
        }
        let mut outline = Self {
            index: Index::new(entries.len(), |entry| searchable(scene, &entries[entry])),
            entries,
            ..Self::default()
        };
        outline.list_open_rows();
        outline
    }

    fn list_open_rows(&mut self) {
        self.rows.clear();
        let mut index = 0;
        while let Some(entry) = self.entries.get(index as usize) {
            self.rows.push(index);
            index = if entry.open { index + 1 } else { entry.end };
        }
    }

    pub fn is_searching(&self) -> bool {
        !self.search.is_empty()
    }

    /// Lists the entries that match a [search](super::search), or whose ID it is. An empty text ends the search.
    pub fn search(&mut self, text: &str) {
        let text = text.trim();
        if text == self.search {
            return;
        }
        self.search = text.into();
        if text.is_empty() {
            return self.list_open_rows();
        }
        let id = text
            .strip_prefix("id=")
            .unwrap_or(text)
            .parse()
            .ok()
            .and_then(ObjectId::new);
        self.rows = self.index.find(text);
        self.rows
            .extend(id.and_then(|id| self.entry_for(Item::Object(id))));
        self.rows.sort();
        self.rows.dedup();
    }

    /// The objects that have exactly this property, and some whose entries have it from a node above.
    pub fn objects_with(&self, scene: &Scene, key: &str, value: &str) -> Vec<ObjectId> {
        let mut objects = Vec::new();
        for entry in self.index.with_property(key, value) {
            match self.entries[entry as usize].item {
                Item::Object(id) => objects.push(id),
                Item::Group(node) => objects.extend(scene.objects_at(node)),
            }
        }
        objects
    }

    /// The names of a group's nodes. One that has none goes by its file if it holds everything, and else by its first part.
    pub fn group_label(&self, scene: &Scene, group: u32) -> String {
        let Entry {
            item: Item::Group(bottom),
            top: Some(top),
            end,
            ..
        } = self.entries[group as usize]
        else {
            return String::new();
        };
        let mut names: Vec<_> = chain(scene, top, bottom).filter_map(name_of).collect();
        names.dedup();
        names.reverse();
        if !names.is_empty() {
            return names.join(" / ");
        }
        let first = self.objects(group).next();
        let holds_all = group == 0 && end as usize == self.entries.len();
        let file = first
            .and_then(|id| scene.file(id)?.file_name()?.to_str())
            .filter(|_| holds_all);
        match (file, first.and_then(|id| scene.label(id))) {
            (Some(file), _) => file.into(),
            (None, Some(first)) => format!("{first} and others"),
            (None, None) => "Group".into(),
        }
    }

    /// The groups that an entry is in, from the top down.
    pub fn path(&self, scene: &Scene, entry: u32) -> String {
        let mut names: Vec<_> = self
            .ancestors(entry)
            .map(|group| self.group_label(scene, group))
            .collect();
        names.reverse();
        names.join(" / ")
    }

    pub fn toggle(&mut self, entry: u32) {
        self.entries[entry as usize].open ^= true;
        if !self.is_searching() {
            self.list_open_rows();
        }
    }

    /// The objects at and below an entry.
    pub fn objects(&self, entry: u32) -> impl Iterator<Item = ObjectId> {
        let entries = &self.entries[entry as usize..self.entries[entry as usize].end as usize];
        entries.iter().filter_map(|entry| match entry.item {
            Item::Object(id) => Some(id),
            Item::Group(_) => None,
        })
    }

    /// The objects at and below some rows, each once.
    pub fn objects_in_rows(&self, rows: Range<usize>) -> Vec<ObjectId> {
        let (mut objects, mut covered) = (Vec::new(), 0);
        for &entry in &self.rows[rows] {
            if entry >= covered {
                objects.extend(self.objects(entry));
                covered = self.entries[entry as usize].end;
            }
        }
        objects
    }

    fn entry_for(&self, item: Item) -> Option<u32> {
        let index = self.entries.iter().position(|entry| entry.item == item)?;
        Some(index as u32)
    }

    /// The entry that stands for a selection: its group, its clicked object, or else its first.
    pub fn entry_of(&self, selection: &Selection) -> Option<u32> {
        let clicked = selection.hit.as_ref().map(|hit| hit.id);
        let object = clicked.or(selection.objects.first().copied());
        self.entry_for(
            selection
                .node
                .map(Item::Group)
                .or(object.map(Item::Object))?,
        )
    }

    /// The groups above an entry, the nearest first.
    fn ancestors(&self, entry: u32) -> impl Iterator<Item = u32> {
        std::iter::successors(self.entries[entry as usize].parent, |&above| {
            self.entries[above as usize].parent
        })
    }

    /// Opens the groups above the selection, and returns its row.
    pub fn reveal(&mut self, selection: &Selection) -> Option<usize> {
        let entry = self.entry_of(selection)?;
        let closed: Vec<_> = self
            .ancestors(entry)
            .filter(|&above| !self.entries[above as usize].open)
            .collect();
        for &above in &closed {
            self.entries[above as usize].open = true;
        }
        if !closed.is_empty() && !self.is_searching() {
            self.list_open_rows();
        }
        self.rows.binary_search(&entry).ok()
    }

    /// The nearest group above the selection that holds all of it, with that group's objects.
    pub fn group_above(&self, selection: &Selection) -> Option<(NodeId, Vec<ObjectId>)> {
        let count = selection.objects.len();
        let holds_all = |&group: &u32| {
            let has_room = (self.entries[group as usize].end - group) as usize > count;
            has_room
                && self
                    .objects(group)
                    .filter(|&id| selection.contains(id))
                    .take(count)
                    .count()
                    == count
        };
        let group = self.ancestors(self.entry_of(selection)?).find(holds_all)?;
        let Item::Group(node) = self.entries[group as usize].item else {
            return None;
        };
        Some((node, self.objects(group).collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use vkpick::SelectMode;
    use vkpick::scene::{Object, Primitive};

    /// car { body, wheel { 100 bolts }, an empty joint }, and an object with no node.
    fn car() -> Scene {
        let mut scene = Scene::new();
        let mesh = scene.add_mesh(Primitive::default()).unwrap();
        let car = scene.add_node(Node::named("car")).unwrap();
        scene.add_node(Node::named("joint").under(car)).unwrap();
        scene
            .add_named("Körper", Object::new(mesh).with_node(car))
            .unwrap();
        let wheel = scene.add_node(Node::named("wheel").under(car)).unwrap();
        for number in 0..100 {
            scene
                .add_named(
                    &format!("Bolt {number}"),
                    Object::new(mesh).with_node(wheel),
                )
                .unwrap();
        }
        scene.add(Object::new(mesh)).unwrap();
        scene
    }

    fn rows(scene: &Scene, outline: &Outline) -> Vec<String> {
        let entries = outline
            .rows
            .iter()
            .map(|&row| &outline.entries[row as usize]);
        let name = |item| match item {
            Item::Group(node) => scene.node(node).unwrap().name.as_deref(),
            Item::Object(id) => scene.name(id),
        };
        entries
            .map(|entry| "-".repeat(entry.depth as usize) + name(entry.item).unwrap_or("?"))
            .collect()
    }

    fn select(scene: &Scene, names: &[&str]) -> Selection {
        let objects = names.iter().map(|name| scene.find(name).unwrap()).collect();
        Selection::default().changed(SelectMode::Replace, objects, None)
    }

    #[test]
    fn a_large_group_starts_closed_and_opens_for_the_selection() {
        let scene = car();
        let mut outline = Outline::new(&scene);
        assert_eq!(rows(&scene, &outline), ["?", "car", "-Körper", "-wheel"]);
        let row = outline.reveal(&select(&scene, &["Bolt 42"])).unwrap();
        assert_eq!(rows(&scene, &outline)[row], "--Bolt 42");
    }

    #[test]
    fn a_search_finds_names_in_any_case_and_ids() {
        let scene = car();
        let mut outline = Outline::new(&scene);
        for (text, found) in [
            ("bolt 99", "--Bolt 99"),
            (" KÖR", "-Körper"),
            ("102", "?"),
            ("WHEEL", "-wheel"),
        ] {
            outline.search(text);
            assert_eq!(rows(&scene, &outline), [found]);
        }
        outline.search("");
        assert_eq!(outline.rows.len(), 4);
    }

    #[test]
    fn the_parent_holds_the_whole_selection() {
        let scene = car();
        let outline = Outline::new(&scene);
        let (wheel, bolts) = outline
            .group_above(&select(&scene, &["Bolt 1", "Bolt 7"]))
            .unwrap();
        assert_eq!(bolts.len(), 100);
        let (car, parts) = outline
            .group_above(&Selection {
                objects: bolts.into(),
                node: Some(wheel),
                hit: None,
            })
            .unwrap();
        assert_eq!(parts.len(), 101);
        assert_eq!(
            outline
                .group_above(&select(&scene, &["Bolt 1", "Körper"]))
                .unwrap()
                .0,
            car
        );
        assert_eq!(
            outline.group_above(&Selection {
                objects: parts.into(),
                node: Some(car),
                hit: None
            }),
            None
        );
    }

    #[test]
    fn a_chain_of_only_children_is_one_row_and_is_found_by_each_name() {
        let mut scene = Scene::new();
        let mesh = scene.add_mesh(Primitive::default()).unwrap();
        let project = scene.add_node(Node::named("project")).unwrap();
        let site = scene.add_node(Node::default().under(project)).unwrap();
        let house = scene.add_node(Node::named("house").under(site)).unwrap();
        let roof = scene.add_node(Node::named("roof").under(house)).unwrap();
        scene
            .add_named("tile", Object::new(mesh).with_node(roof))
            .unwrap();
        scene
            .add_named("door", Object::new(mesh).with_node(house))
            .unwrap();
        let mut outline = Outline::new(&scene);
        assert_eq!(rows(&scene, &outline), ["house", "-tile", "-door"]);
        assert_eq!(outline.group_label(&scene, 0), "project / house");
        assert_eq!(outline.path(&scene, 1), "project / house");
        for (text, found) in [("project", "house"), ("roof", "-tile")] {
            outline.search(text);
            assert_eq!(rows(&scene, &outline), [found]);
        }
    }
}
