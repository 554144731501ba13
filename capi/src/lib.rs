//! vkpick's picking core for C and C++, on the crate's public interface. cbindgen makes `include/vkpick.h` from this.

// The header's opening comment has the rules for all pointers, and each function's comment has its own.
#![allow(clippy::missing_safety_doc)]
// C has no namespaces, so an enum's variants carry the prefix.
#![allow(clippy::enum_variant_names)]

mod answers;
mod arguments;
mod error;
mod helpers;
mod memory;
mod picker;
mod record;
mod requests;
mod setup;
