//! Fuzzes the MD2 reader.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| vkpick_fuzz::model("fuzz.md2", data));
