//! The switches on glTF nodes: whether a node and all below it can be seen, picked and hovered.

use super::rig::Moment;
use super::{Object, Picking, Property, Rig};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Switch {
    Visible,
    Selectable,
    Hoverable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Switches {
    pub visible: bool,
    pub selectable: bool,
    pub hoverable: bool,
}

impl Switches {
    pub const ON: Self = Self {
        visible: true,
        selectable: true,
        hoverable: true,
    };

    /// A switch that is off is off for all below it.
    pub fn under(self, parent: Self) -> Self {
        Self {
            visible: self.visible && parent.visible,
            selectable: self.selectable && parent.selectable,
            hoverable: self.hoverable && parent.hoverable,
        }
    }

    /// Sets on an object the switches that differ from `before`. The others stay as its user left them.
    pub fn apply(self, before: Self, object: &mut Object) {
        let response = |is_on| {
            if is_on {
                Picking::Pickable
            } else {
                Picking::PassThrough
            }
        };
        if self.visible != before.visible {
            object.visible = self.visible;
        }
        if self.selectable != before.selectable {
            object.picking = response(self.selectable);
        }
        if self.hoverable != before.hoverable {
            object.hovering = response(self.hoverable);
        }
    }
}

impl Rig {
    /// What holds for each node at a moment, given each node's own switches at rest.
    pub(super) fn switches(&self, rest: &[Switches], moment: Moment) -> Vec<Switches> {
        let mut all = rest.to_vec();
        let mut value = Vec::new();
        for (channel, time) in moment.channels() {
            let Property::Switch(switch) = channel.property else {
                continue;
            };
            channel.sample(time, &mut value);
            let node = &mut all[channel.node as usize];
            let is_on = value[0] != 0.0;
            match switch {
                Switch::Visible => node.visible = is_on,
                Switch::Selectable => node.selectable = is_on,
                Switch::Hoverable => node.hoverable = is_on,
            }
        }
        for (index, node) in self.nodes.iter().enumerate() {
            if let Some(parent) = node.parent {
                all[index] = all[index].under(all[parent as usize]);
            }
        }
        all
    }
}
