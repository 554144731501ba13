//! How a command ends: its last words and its exit status.

use std::io::{self, Write};

use crate::report::{Refusal, is_closed_pipe, printable, sentence};

/// Options that are wrong whatever the files hold, beyond what the argument parser checks.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct Usage(String);

pub(super) fn usage(message: impl ToString) -> anyhow::Error {
    Usage(message.to_string()).into()
}

pub(super) fn status(result: anyhow::Result<()>) -> u8 {
    let Err(error) = result else {
        return 0;
    };
    if is_closed_pipe(&error) {
        return 0;
    }
    // With standard error closed too, there is nobody left to tell.
    let _ = writeln!(io::stderr(), "error: {}", printable(&sentence(&error)));
    let refused = matches!(error.downcast_ref(), Some(crate::Error::Unsupported(_)));
    let is_usage = refused || error.is::<Usage>() || error.is::<Refusal>();
    if is_usage { 2 } else { 1 }
}
