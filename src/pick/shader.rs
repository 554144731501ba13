//! The shader includes, and the ready fragment shader.

use super::Config;

/// The text of `vkpick.glsl`, for your shader compiler's include callback or your build script to write out.
/// It opens with its own manual.
pub const GLSL: &str = include_str!("../../shaders/include/vkpick.glsl");

/// The text of `vkpick.hlsl`, which is the same for HLSL and Slang.
pub const HLSL: &str = include_str!("../../shaders/include/vkpick.hlsl");

const OP_DECORATE: u32 = 71;
const OP_VARIABLE: u32 = 59;
const INPUT_STORAGE: u32 = 1;
const LOCATION: u32 = 30;
const DESCRIPTOR_SET: u32 = 34;
const HEADER_WORDS: usize = 5;

/// The ready shader's SPIR-V, with the configured set and input location written in.
pub(super) fn ready_fragment(config: &Config, debug: bool) -> Vec<u32> {
    macro_rules! module {
        ($variant:literal) => {
            include_bytes!(concat!(env!("OUT_DIR"), "/ready.frag", $variant, ".spv"))
        };
    }
    let bytes: &[u8] = match (config.atomics64, debug) {
        (false, false) => module!(""),
        (false, true) => module!(".debug"),
        (true, false) => module!(".atomic64"),
        (true, true) => module!(".atomic64.debug"),
    };
    let mut words =
        ash::util::read_spv(&mut std::io::Cursor::new(bytes)).expect("the build made valid SPIR-V");
    let starts: Vec<usize> = instruction_starts(&words).collect();
    let opcode = |words: &[u32], at: usize| words[at] & 0xffff;
    let is_input =
        |at: &&usize| opcode(&words, **at) == OP_VARIABLE && words[**at + 3] == INPUT_STORAGE;
    let inputs: Vec<u32> = starts
        .iter()
        .filter(is_input)
        .map(|at| words[at + 2])
        .collect();
    for at in starts {
        match (opcode(&words, at), words.get(at + 2)) {
            (OP_DECORATE, Some(&DESCRIPTOR_SET)) => words[at + 3] = config.set,
            (OP_DECORATE, Some(&LOCATION)) if inputs.contains(&words[at + 1]) => {
                words[at + 3] = config.id_location
            }
            _ => {}
        }
    }
    words
}

fn instruction_starts(words: &[u32]) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(HEADER_WORDS), |at| {
        Some(at + (words[*at] >> 16) as usize).filter(|&next| next < words.len())
    })
}
