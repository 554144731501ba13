//! Which request holds which part of the pick buffer, and until when. No Vulkan.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};

use super::Error;
use super::plan::Plan;

/// Shared by all pickers, so that none mistakes another's ticket for its own.
static ISSUED: AtomicU64 = AtomicU64::new(0);

/// Stands for one request until it is answered or cancelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ticket {
    index: u32,
    serial: u64,
}

impl Ticket {
    pub(super) fn index(self) -> usize {
        self.index as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stage {
    Waiting,
    Recorded {
        frame: u64,
    },
    Lost,
    /// It is a region of more pixels than are reserved, and was not drawn.
    TooLarge {
        pixels: usize,
    },
}

#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub plan: Plan,
    pub words: Range<usize>,
    pub stage: Stage,
    /// The last frame that touches the words.
    pub busy_until: Option<u64>,
    /// `None` once the ticket has ended.
    serial: Option<u64>,
}

#[derive(Debug, Default)]
pub(super) struct Tickets {
    entries: Vec<Entry>,
    free_entries: Vec<u32>,
    /// Sorted, and never adjacent.
    free_words: Vec<Range<usize>>,
    /// Entries whose tickets have ended while the GPU may still use their words.
    lingering: Vec<u32>,
    finished: Option<u64>,
    limit: u32,
}

impl Tickets {
    pub fn new(limit: u32, words: usize) -> Self {
        let mut tickets = Self {
            limit,
            ..Self::default()
        };
        tickets.add_words(0..words);
        tickets
    }

    pub fn open(&mut self, plan: Plan) -> Result<Ticket, Error> {
        if self.free_entries.is_empty() && self.entries.len() >= self.limit as usize {
            return Err(Error::TooManyTickets(self.limit));
        }
        let (needed, _) = plan.words();
        let fitting = self.free_words.iter().position(|gap| gap.len() >= needed);
        let gap = fitting.ok_or(Error::BufferFull {
            bytes: needed.saturating_mul(4),
        })?;
        let start = self.free_words[gap].start;
        self.free_words[gap].start += needed;
        if self.free_words[gap].is_empty() {
            self.free_words.remove(gap);
        }

        let (words, serial) = (
            start..start + needed,
            ISSUED.fetch_add(1, Ordering::Relaxed),
        );
        let entry = Entry {
            plan,
            words,
            stage: Stage::Waiting,
            busy_until: None,
            serial: Some(serial),
        };
        let index = self.free_entries.pop().unwrap_or(self.entries.len() as u32);
        match self.entries.get_mut(index as usize) {
            Some(free) => *free = entry,
            None => self.entries.push(entry),
        }
        Ok(Ticket { index, serial })
    }

    pub fn get(&mut self, ticket: Ticket) -> Option<&mut Entry> {
        self.entries
            .get_mut(ticket.index())
            .filter(|entry| entry.serial == Some(ticket.serial))
    }

    pub fn end(&mut self, ticket: Ticket) {
        if let Some(entry) = self.get(ticket) {
            entry.serial = None;
            if !self.free_if_idle(ticket.index) {
                self.lingering.push(ticket.index);
            }
        }
    }

    pub fn is_finished(&self, frame: u64) -> bool {
        Some(frame) <= self.finished
    }

    pub fn finish(&mut self, frame: u64) {
        self.finished = self.finished.max(Some(frame));
        self.free_lingering();
    }

    /// Frames from `first` on will never run.
    pub fn lose(&mut self, first: u64) {
        for entry in &mut self.entries {
            let unfinished = |frame: u64| frame >= first && Some(frame) > self.finished;
            if matches!(entry.stage, Stage::Recorded { frame } if unfinished(frame)) {
                (entry.stage, entry.busy_until) = (Stage::Lost, None);
            }
            entry.busy_until = entry.busy_until.min(first.checked_sub(1));
        }
        self.free_lingering();
    }

    fn free_lingering(&mut self) {
        let mut lingering = std::mem::take(&mut self.lingering);
        lingering.retain(|&index| !self.free_if_idle(index));
        self.lingering = lingering;
    }

    fn free_if_idle(&mut self, index: u32) -> bool {
        let entry = &self.entries[index as usize];
        let idle = entry.busy_until <= self.finished;
        if idle {
            self.add_words(entry.words.clone());
            self.free_entries.push(index);
        }
        idle
    }

    pub fn add_words(&mut self, mut words: Range<usize>) {
        let next = self
            .free_words
            .partition_point(|gap| gap.start < words.start);
        if self
            .free_words
            .get(next)
            .is_some_and(|gap| gap.start == words.end)
        {
            words.end = self.free_words.remove(next).end;
        }
        match next
            .checked_sub(1)
            .map(|previous| &mut self.free_words[previous])
        {
            Some(gap) if gap.end == words.start => gap.end = words.end,
            _ => self.free_words.insert(next, words),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pick::Request;

    fn nearest() -> Plan {
        Plan::new(Request::nearest((0, 0)), false).unwrap()
    }

    #[test]
    fn words_are_held_until_their_last_frame_has_finished() {
        let mut tickets = Tickets::new(8, 16);
        let ticket = tickets.open(nearest()).unwrap();
        tickets.get(ticket).unwrap().busy_until = Some(5);
        tickets.end(ticket);
        tickets.finish(4);
        assert_eq!(
            tickets.open(nearest()),
            Err(Error::BufferFull { bytes: 64 })
        );
        tickets.finish(5);
        let next = tickets.open(nearest()).unwrap();
        assert!(tickets.get(next).is_some() && tickets.get(ticket).is_none());
    }

    #[test]
    fn gaps_merge_in_any_order() {
        let mut tickets = Tickets::new(5, 16 * 5);
        let open: Vec<_> = (0..5).map(|_| tickets.open(nearest()).unwrap()).collect();
        assert_eq!(tickets.open(nearest()), Err(Error::TooManyTickets(5)));
        [3, 0, 4, 1, 2]
            .into_iter()
            .for_each(|index| tickets.end(open[index]));
        assert!(
            tickets
                .open(Plan::new(Request::all((0, 0), 4), false).unwrap())
                .is_ok()
        );
    }

    #[test]
    fn losing_frames_spares_earlier_ones() {
        let mut tickets = Tickets::new(8, 64);
        let [early, late] = [1, 2].map(|frame| {
            let ticket = tickets.open(nearest()).unwrap();
            tickets.get(ticket).unwrap().stage = Stage::Recorded { frame };
            ticket
        });
        tickets.lose(2);
        assert_eq!(
            tickets.get(early).unwrap().stage,
            Stage::Recorded { frame: 1 }
        );
        assert_eq!(tickets.get(late).unwrap().stage, Stage::Lost);
    }
}
