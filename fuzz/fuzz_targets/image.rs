//! Fuzzes the way from an image file to a texture.
#![no_main]

libfuzzer_sys::fuzz_target!(|data: &[u8]| vkpick_fuzz::side_files(&[
    ("m.mtl", b"newmtl m\nmap_Kd image"),
    ("image", data)
]));
