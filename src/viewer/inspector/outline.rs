//! The scene's hierarchy as a flat list in tree order, and the rows of it that are open or match a search.
//! It is built once a scene, and drawing touches only the rows on screen, so a million objects stay fast.

use std::ops::Range;

use super::history::Selection;
use super::session::Session;
use crate::ObjectId;
use crate::scene::{NodeId, Scene};

/// Groups start open for as long as the rows stay under this many.
const FIRST_ROWS: usize = 40;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Item {
    Group(NodeId),
    /// A node that holds just one object shows as that object.
    Object(ObjectId),
}

#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub item: Item,
    pub depth: u32,
    pub open: bool,
    parent: Option<u32>,
    /// The entries up to this one lie below it.
    end: u32,
}

#[derive(Default)]
pub(super) struct Outline {
    pub entries: Vec<Entry>,
    /// Indices into `entries`, ascending.
    pub rows: Vec<u32>,
    search: String,
}

impl Session {
    pub fn outline(&mut self) -> &mut Outline {
        self.outline
            .get_or_insert_with(|| Outline::new(self.engine.scene()))
    }

    pub fn search(&mut self, text: &str) {
        if let Some(outline) = &mut self.outline {
            outline.search(self.engine.scene(), text);
        }
    }
}

impl Outline {
    /// Leaves out nodes with no object below them, such as joints.
    fn new(scene: &Scene) -> Self {
        // Index 0 stands for the root. `sizes` counts the entries at and below each node.
        let place = |node: Option<NodeId>| node.map_or(0, |node| node.index() + 1);
        let mut sizes = vec![0u32; scene.nodes.index_limit() + 1];
        let mut own = sizes.clone();
        scene
            .objects()
            .for_each(|(_, object)| own[place(object.node)] += 1);
        let mut is_group = vec![false; sizes.len()];
        let nodes: Vec<_> = scene.nodes().collect();
        for &(id, node) in nodes.iter().rev() {
            let index = id.index();
            is_group[index + 1] = sizes[index + 1] > 0 || own[index + 1] > 1;
            sizes[index + 1] += own[index + 1] + u32::from(is_group[index + 1]);
            sizes[place(node.parent)] += sizes[index + 1];
        }

        // For each node: where its own objects go, where its next child goes, and the group and depth of both.
        let mut spots = vec![(0, own[0], None, 0); sizes.len()];
        let mut entries = vec![None; (sizes[0] + own[0]) as usize];
        for (id, node) in nodes {
            let (index, above) = (place(Some(id)), &mut spots[place(node.parent)]);
            let (_, start, parent, depth) = *above;
            above.1 += sizes[index];
            spots[index] = (start, start, parent, depth);
            if is_group[index] {
                let end = start + sizes[index];
                entries[start as usize] = Some(Entry {
                    item: Item::Group(id),
                    depth,
                    open: false,
                    parent,
                    end,
                });
                spots[index] = (start + 1, start + 1 + own[index], Some(start), depth + 1);
            }
        }
        for (id, object) in scene.objects() {
            let (next, _, parent, depth) = &mut spots[place(object.node)];
            let entry = Entry {
                item: Item::Object(id),
                depth: *depth,
                open: false,
                parent: *parent,
                end: *next + 1,
            };
            entries[*next as usize] = Some(entry);
            *next += 1;
        }

        let mut outline = Self {
            entries: entries.into_iter().flatten().collect(),
            ..Self::default()
        };
        let rows_down_to = |depth| {
            outline
                .entries
                .iter()
                .filter(|entry| entry.depth <= depth)
                .count()
        };
        let open_levels = (1..8)
            .take_while(|&depth| depth == 1 || rows_down_to(depth) <= FIRST_ROWS)
            .count() as u32;
        let has_one_root = outline
            .entries
            .first()
            .is_some_and(|first| first.end as usize == outline.entries.len());
        let open_levels = if has_one_root || rows_down_to(1) <= FIRST_ROWS {
            open_levels
        } else {
            0
        };
        outline
            .entries
            .iter_mut()
            .for_each(|entry| entry.open = entry.depth < open_levels);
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

    /// Lists the entries whose name holds `text` in any letter case, or whose ID it is. An empty text ends the search.
    fn search(&mut self, scene: &Scene, text: &str) {
        let text = text.trim().to_lowercase();
        if text == self.search {
            return;
        }
        self.search = text;
        if self.search.is_empty() {
            return self.list_open_rows();
        }
        let (wanted, wanted_id) = (
            self.search.as_str(),
            self.search.parse().ok().and_then(ObjectId::new),
        );
        let holds = |name: &str| match name.is_ascii() {
            true => name
                .as_bytes()
                .windows(wanted.len())
                .any(|part| part.eq_ignore_ascii_case(wanted.as_bytes())),
            false => name.to_lowercase().contains(wanted),
        };
        let matches = |entry: &Entry| match entry.item {
            Item::Group(node) => scene
                .node(node)
                .and_then(|node| node.name.as_deref())
                .is_some_and(holds),
            Item::Object(id) => Some(id) == wanted_id || scene.label(id).is_some_and(holds),
        };
        self.rows = (0..)
            .zip(&self.entries)
            .filter(|(_, entry)| matches(entry))
            .map(|(index, _)| index)
            .collect();
    }

    pub fn toggle(&mut self, entry: u32) {
        self.entries[entry as usize].open ^= true;
        if !self.is_searching() {
            self.list_open_rows();
        }
    }

    /// The objects at and below an entry.
    pub fn objects(&self, entry: u32) -> impl Iterator<Item = ObjectId> {
        let entries =
            self.entries[entry as usize..self.entries[entry as usize].end as usize].iter();
        entries.filter_map(|entry| {
            if let Item::Object(id) = entry.item {
                Some(id)
            } else {
                None
            }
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

    /// The entry that stands for a selection: its group, its clicked object, or else its first.
    fn entry_of(&self, selection: &Selection) -> Option<u32> {
        let object = selection
            .hit
            .as_ref()
            .map(|hit| hit.id)
            .or(selection.objects.first().copied());
        let item = selection
            .node
            .map(Item::Group)
            .or(object.map(Item::Object))?;
        self.entries
            .iter()
            .position(|entry| entry.item == item)
            .map(|index| index as u32)
    }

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
        closed
            .iter()
            .for_each(|&above| self.entries[above as usize].open = true);
        if !closed.is_empty() && !self.is_searching() {
            self.list_open_rows();
        }
        self.rows.binary_search(&entry).ok()
    }

    /// The nearest group above the selection that holds all of it, with that group's objects.
    pub fn group_above(&self, selection: &Selection) -> Option<(NodeId, Vec<ObjectId>)> {
        let selected_below = |group| {
            self.objects(group)
                .filter(|&id| selection.contains(id))
                .count()
        };
        let mut groups = self.ancestors(self.entry_of(selection)?);
        let group = groups.find(|&group| selected_below(group) == selection.objects.len())?;
        let Item::Group(node) = self.entries[group as usize].item else {
            return None;
        };
        Some((node, self.objects(group).collect()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::SelectMode;
    use crate::scene::{Node, Object, Primitive};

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
            outline.search(&scene, text);
            assert_eq!(rows(&scene, &outline), [found]);
        }
        outline.search(&scene, "");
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
}
