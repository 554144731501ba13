//! Fuzzes the OBJ reader.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| vkpick_fuzz::model("fuzz.obj", data));
