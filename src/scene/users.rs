//! Who uses what, by index, so that an edit finds all that it affects without a search of the scene.

use std::collections::BTreeSet;

const NONE: u32 = u32::MAX;

/// For users that each use one thing at most, as an object does a mesh. There may be millions, so each takes only two
/// words: a thing's users form a doubly linked ring, in the order in which they came.
#[derive(Clone, Debug, Default)]
pub(super) struct Users {
    firsts: Vec<u32>,
    links: Vec<Link>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Link {
    previous: u32,
    next: u32,
}

impl Users {
    pub fn add(&mut self, thing: usize, user: u32) {
        if self.firsts.len() <= thing {
            self.firsts.resize(thing + 1, NONE);
        }
        if self.links.len() <= user as usize {
            self.links.resize(user as usize + 1, Link::default());
        }
        if self.firsts[thing] == NONE {
            self.firsts[thing] = user;
            self.join(user, user);
        } else {
            let first = self.firsts[thing];
            self.join(self.links[first as usize].previous, user);
            self.join(user, first);
        }
    }

    pub fn remove(&mut self, thing: usize, user: u32) {
        let Link { previous, next } = self.links[user as usize];
        self.join(previous, next);
        if self.firsts[thing] == user {
            self.firsts[thing] = if next == user { NONE } else { next };
        }
    }

    /// Follows a user from one thing to another.
    pub fn change(&mut self, user: u32, from: Option<usize>, to: Option<usize>) {
        if from == to {
            return;
        }
        if let Some(thing) = from {
            self.remove(thing, user);
        }
        if let Some(thing) = to {
            self.add(thing, user);
        }
    }

    fn join(&mut self, earlier: u32, later: u32) {
        self.links[earlier as usize].next = later;
        self.links[later as usize].previous = earlier;
    }

    pub fn of(&self, thing: usize) -> impl Iterator<Item = u32> {
        let first = self.firsts.get(thing).copied().unwrap_or(NONE);
        std::iter::successors((first != NONE).then_some(first), move |&user| {
            Some(self.links[user as usize].next).filter(|&next| next != first)
        })
    }
}

/// For users that each use any number of things, as a mesh does materials.
#[derive(Clone, Debug, Default)]
pub(super) struct Uses(BTreeSet<(u32, u32)>);

impl Uses {
    pub fn add(&mut self, user: usize, things: impl IntoIterator<Item = usize>) {
        for thing in things {
            self.0.insert((thing as u32, user as u32));
        }
    }

    pub fn remove(&mut self, user: usize, things: impl IntoIterator<Item = usize>) {
        for thing in things {
            self.0.remove(&(thing as u32, user as u32));
        }
    }

    pub fn of(&self, thing: usize) -> impl Iterator<Item = usize> {
        let pairs = self.0.range((thing as u32, 0)..=(thing as u32, u32::MAX));
        pairs.map(|&(_, user)| user as usize)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn users_keep_their_order_as_they_come_and_go() {
        let mut rng = fastrand::Rng::with_seed(1);
        let mut users = Users::default();
        let mut expected = vec![Vec::new(); 4];
        let mut used = [None; 12];
        for _ in 0..2000 {
            let user = rng.u32(..12);
            let to = rng.bool().then(|| rng.usize(..4));
            let from = std::mem::replace(&mut used[user as usize], to);
            users.change(user, from, to);
            for (thing, list) in expected.iter_mut().enumerate() {
                if to != Some(thing) {
                    list.retain(|&other| other != user);
                } else if from != to {
                    list.push(user);
                }
                assert_eq!(users.of(thing).collect::<Vec<_>>(), *list);
            }
        }
    }
}
