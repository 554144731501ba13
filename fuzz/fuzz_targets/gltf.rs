//! Fuzzes the glTF and GLB reader.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| vkpick_fuzz::model("fuzz.gltf", data));
