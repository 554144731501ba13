//! Fuzzes the MTL reader.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| vkpick_fuzz::side_files(&[("m.mtl", data)]));
