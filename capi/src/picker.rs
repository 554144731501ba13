//! What stands behind a picker's pointer, and behind a ticket's number.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, TryLockError};

use vkpick::pick::{Error, Hit, Picker, Ticket};

use crate::arguments::required;
use crate::error::VkpickResult::{VkpickErrorBusy, VkpickErrorInternal, VkpickSuccess};
use crate::error::{Failure, VkpickResult, guard};
use crate::memory::Source;

/// Picks in your command buffers. It never submits or waits.
pub struct VkpickPicker(pub Mutex<State>);

/// Shared, since a callback may call in again. The header does not call it `const`, as most calls change the picker.
/// cbindgen:ignore
pub type PickerPointer<'a> = Option<&'a VkpickPicker>;

/// Stands for one request until it is answered or cancelled. It is never 0, and never used again.
pub type VkpickTicket = u64;

pub struct State {
    pub picker: Picker<Source>,
    pub memory: Source,
    pub tickets: Numbers,
    /// Those of the last poll.
    pub hits: Vec<Hit>,
}

/// The open tickets and their numbers.
#[derive(Default)]
pub struct Numbers {
    tickets: HashMap<VkpickTicket, Ticket>,
    numbers: HashMap<Ticket, VkpickTicket>,
}

impl Numbers {
    pub fn add(&mut self, ticket: Ticket) -> VkpickTicket {
        // Shared by all pickers, so that none mistakes another's ticket for its own.
        static NEXT: AtomicU64 = AtomicU64::new(1);
        let number = NEXT.fetch_add(1, Ordering::Relaxed);
        self.tickets.insert(number, ticket);
        self.numbers.insert(ticket, number);
        number
    }

    pub fn ticket(&self, number: VkpickTicket) -> Result<Ticket, Error> {
        self.tickets
            .get(&number)
            .copied()
            .ok_or(Error::UnknownTicket)
    }

    pub fn number(&self, ticket: Ticket) -> VkpickTicket {
        self.numbers[&ticket]
    }

    pub fn remove(&mut self, ticket: Ticket) {
        if let Some(number) = self.numbers.remove(&ticket) {
            self.tickets.remove(&number);
        }
    }
}

/// Runs the body of a function on a picker, which returns its own code.
pub fn with_code(
    picker: PickerPointer,
    body: impl FnOnce(&mut State) -> Result<VkpickResult, Failure>,
) -> VkpickResult {
    guard(|| match required(picker, "picker")?.0.try_lock() {
        Ok(mut state) => body(&mut state),
        Err(TryLockError::WouldBlock) => Err(Failure::new(
            VkpickErrorBusy,
            "the picker was called from its own callback, or from two threads at once",
        )),
        Err(TryLockError::Poisoned(_)) => Err(Failure::new(
            VkpickErrorInternal,
            "the picker has met a bug of vkpick's, and can only be destroyed",
        )),
    })
}

/// The same for a body that simply succeeds or fails.
pub fn with(
    picker: PickerPointer,
    body: impl FnOnce(&mut State) -> Result<(), Failure>,
) -> VkpickResult {
    with_code(picker, |state| body(state).map(|()| VkpickSuccess))
}
