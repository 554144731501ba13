//! For tests: checks on the compiled shaders, above all that their structs are laid out as Rust's.

use std::collections::{BTreeMap, HashMap};

const OP_NAME: u32 = 5;
const OP_MEMBER_NAME: u32 = 6;
const OP_TYPE_ARRAY: u32 = 28;
const OP_TYPE_RUNTIME_ARRAY: u32 = 29;
const OP_DECORATE: u32 = 71;
const OP_MEMBER_DECORATE: u32 = 72;
const ARRAY_STRIDE: u32 = 6;
const OFFSET: u32 = 35;

/// Panics unless every shader that has a struct or block `name` gives it these fields at these offsets, and
/// strides arrays of it by `size`. Fields whose names start with `unused` only pad.
pub fn assert_layout(name: &str, fields: &[(&str, usize)], size: usize) {
    let ours: BTreeMap<String, usize> = fields
        .iter()
        .map(|&(field, offset)| (field.to_owned(), offset))
        .collect();
    let mut checked = 0;
    for (path, words) in modules() {
        for (mut theirs, strides) in layouts(&words, name) {
            let padding = ours.iter().filter(|(field, _)| field.starts_with("unused"));
            theirs.extend(padding.map(|(field, &offset)| (field.clone(), offset)));
            assert_eq!(ours, theirs, "{name} in {}", path.display());
            assert!(
                strides.iter().all(|&stride| stride == size),
                "{name} in {}: {strides:?}",
                path.display()
            );
            checked += 1;
        }
    }
    assert!(checked > 0, "no shader has {name}");
}

/// Each laid-out type of that name: its members' offsets, and the strides of arrays of it.
fn layouts(words: &[u32], name: &str) -> Vec<(BTreeMap<String, usize>, Vec<usize>)> {
    let text = |words: &[u32]| {
        std::ffi::CStr::from_bytes_until_nul(bytemuck::cast_slice(words))
            .unwrap()
            .to_string_lossy()
            .into_owned()
    };
    let (mut members, mut strides) = (HashMap::new(), HashMap::new());
    let mut found: HashMap<u32, (BTreeMap<String, usize>, Vec<usize>)> = HashMap::new();
    for instruction in instructions(words) {
        match instruction {
            (OP_NAME, [id, chars @ ..]) if text(chars) == name => {
                drop(found.insert(*id, Default::default()))
            }
            (OP_MEMBER_NAME, [id, member, chars @ ..]) => {
                drop(members.insert((*id, *member), text(chars)))
            }
            (OP_DECORATE, &[id, ARRAY_STRIDE, stride]) => drop(strides.insert(id, stride as usize)),
            (OP_MEMBER_DECORATE, &[id, member, OFFSET, offset]) if found.contains_key(&id) => {
                found
                    .entry(id)
                    .or_default()
                    .0
                    .insert(members[&(id, member)].clone(), offset as usize);
            }
            (OP_TYPE_ARRAY | OP_TYPE_RUNTIME_ARRAY, [id, element, ..])
                if found.contains_key(element) =>
            {
                found.entry(*element).or_default().1.extend(strides.get(id));
            }
            _ => {}
        }
    }
    found
        .into_values()
        .filter(|(offsets, _)| !offsets.is_empty())
        .collect()
}

fn modules() -> impl Iterator<Item = (std::path::PathBuf, Vec<u32>)> {
    let paths = std::fs::read_dir(env!("OUT_DIR"))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    paths
        .filter(|path| path.extension().is_some_and(|extension| extension == "spv"))
        .map(|path| {
            let words = ash::util::read_spv(&mut std::fs::File::open(&path).unwrap()).unwrap();
            (path, words)
        })
}

/// Each instruction's opcode and operands.
fn instructions(words: &[u32]) -> impl Iterator<Item = (u32, &[u32])> {
    let mut rest = &words[5..];
    std::iter::from_fn(move || {
        let instruction = rest.split_off(..(rest.first()? >> 16) as usize)?;
        Some((instruction[0] & 0xffff, &instruction[1..]))
    })
}
