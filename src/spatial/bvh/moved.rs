//! Searches a tree whose items have moved since it was built, without refitting it.

use super::{Lanes, Tree, as_item, set_bits};
use crate::scene::Aabb;

#[derive(Clone, Copy)]
pub(in crate::spatial) enum Child {
    /// An index into what [`Tree::summarise`] returns.
    Node(usize),
    Item(u32),
}

impl Child {
    fn of(child: u32) -> Self {
        as_item(child).map_or(Self::Node(child as usize), Self::Item)
    }
}

impl Tree {
    /// For each node, the sum of the values of all the items below it.
    pub fn summarise<T: Default + Clone>(&self, items: &[T], add: fn(&mut T, &T)) -> Vec<T> {
        let mut sums = vec![T::default(); self.nodes.len()];
        self.summarise_node(self.root as usize, items, add, &mut sums);
        sums
    }

    fn summarise_node<T: Default>(
        &self,
        index: usize,
        items: &[T],
        add: fn(&mut T, &T),
        sums: &mut [T],
    ) {
        let node = &self.nodes[index];
        let mut sum = T::default();
        for lane in node.used_lanes() {
            match Child::of(node.children[lane]) {
                Child::Item(item) => add(&mut sum, &items[item as usize]),
                Child::Node(child) => {
                    self.summarise_node(child, items, add, sums);
                    add(&mut sum, &sums[child]);
                }
            }
        }
        sums[index] = sum;
    }

    /// As [`search`](Self::search), but tests the box that `moved` makes of each child's stored one.
    pub fn search_moved(
        &self,
        moved: &impl Fn(Child, Aabb) -> Aabb,
        test: &impl Fn(&Lanes) -> u32,
        visit: &mut impl FnMut(u32),
    ) {
        let mut waiting = vec![self.root as usize];
        while let Some(index) = waiting.pop() {
            let node = &self.nodes[index];
            let mut boxes = Lanes::EMPTY;
            for lane in node.used_lanes() {
                let stored = node.boxes.get(lane);
                let stored = Aabb {
                    min: stored.min.into(),
                    max: stored.max.into(),
                };
                boxes.set(lane, moved(Child::of(node.children[lane]), stored).into());
            }
            for lane in set_bits(test(&boxes)) {
                match Child::of(node.children[lane]) {
                    Child::Item(item) => visit(item),
                    Child::Node(child) => waiting.push(child),
                }
            }
        }
    }
}
