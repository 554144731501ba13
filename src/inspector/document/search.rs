//! Searches names and properties. Letter case never counts.
//!
//! | Text | Finds |
//! |---|---|
//! | `bolt` | Names that hold it |
//! | `"bolt 1"`, `name=bolt 1` | Exactly that name |
//! | `class=IfcWall` | Exactly that value. The key may leave out its set: `IsExternal` finds `Pset_WallCommon.IsExternal`. |
//! | `class=IfcWall*` | A star stands for any text, and so does an empty value. |
//!
//! Properties are stored as JSON, which is too slow to parse at each keystroke. So they are copied once into a column for
//! each key, and a search reads only the columns that it names.

use std::collections::HashMap;

use rayon::prelude::*;
use vkpick::scene::Node;

const ENTRIES_PER_BLOCK: usize = 1 << 14;

/// What one entry can be found by.
pub struct Searchable<'a> {
    pub names: Vec<&'a str>,
    pub nodes: Vec<&'a Node>,
}

/// Values in lower case, end to end.
#[derive(Default)]
struct Column {
    text: String,
    /// Each value's entry, and where it ends in `text`.
    rows: Vec<(u32, usize)>,
}

impl Column {
    fn push(&mut self, entry: u32, value: &str) {
        self.text += &value.to_lowercase();
        self.rows.push((entry, self.text.len()));
    }

    fn find(&self, matches: impl Fn(&str) -> bool, found: &mut Vec<u32>) {
        let mut start = 0;
        for &(entry, end) in &self.rows {
            found.extend(matches(&self.text[start..end]).then_some(entry));
            start = end;
        }
    }
}

/// The columns of a run of entries, which one thread builds and searches.
#[derive(Default)]
struct Block {
    names: Column,
    properties: HashMap<String, Column>,
}

#[derive(Default)]
pub struct Index {
    blocks: Vec<Block>,
}

impl Index {
    pub fn new<'a>(count: usize, describe: impl Fn(usize) -> Searchable<'a> + Sync) -> Self {
        let block = |number: usize| {
            let mut block = Block::default();
            for entry in (number * ENTRIES_PER_BLOCK..count).take(ENTRIES_PER_BLOCK) {
                let Searchable { names, nodes } = describe(entry);
                for name in names {
                    block.names.push(entry as u32, name);
                }
                for (key, value) in nodes.into_iter().flat_map(Node::properties) {
                    let column = block.properties.entry(key.to_lowercase()).or_default();
                    column.push(entry as u32, &value.to_string());
                }
            }
            block
        };
        let numbers = 0..count.div_ceil(ENTRIES_PER_BLOCK);
        Self {
            blocks: numbers.into_par_iter().map(block).collect(),
        }
    }

    /// The entries that match, in no order and perhaps repeated.
    pub fn find(&self, text: &str) -> Vec<u32> {
        let text = text.to_lowercase();
        let exact_name = unquoted(&text);
        let pair = text.split_once('=').filter(|_| exact_name.is_none());
        self.in_blocks(|block, found| {
            // A name may hold an equals sign too.
            match exact_name {
                Some(exact) => block.names.find(|name| name == exact, found),
                None => block.names.find(|name| name.contains(&text), found),
            }
            let Some((key, value)) = pair else {
                return;
            };
            let (key, pattern) = (key.trim(), Pattern::new(value.trim()));
            let is_meant = |own: &str| {
                own.strip_suffix(key)
                    .is_some_and(|set| set.is_empty() || set.ends_with('.'))
            };
            let properties = block
                .properties
                .iter()
                .map(|(own, column)| (own.as_str(), column));
            for (_, column) in properties
                .chain([("name", &block.names)])
                .filter(|(own, _)| is_meant(own))
            {
                column.find(|value| pattern.matches(value), found);
            }
        })
    }

    pub fn with_property(&self, key: &str, value: &str) -> Vec<u32> {
        let (key, value) = (key.to_lowercase(), value.to_lowercase());
        self.in_blocks(|block, found| {
            if let Some(column) = block.properties.get(&key) {
                column.find(|own| own == value, found);
            }
        })
    }

    fn in_blocks(&self, search: impl Fn(&Block, &mut Vec<u32>) + Sync) -> Vec<u32> {
        let in_block = |block| {
            let mut found = Vec::new();
            search(block, &mut found);
            found
        };
        self.blocks.par_iter().flat_map_iter(in_block).collect()
    }
}

fn unquoted(text: &str) -> Option<&str> {
    text.strip_prefix('"')?.strip_suffix('"')
}

/// The pieces of a value between its stars.
struct Pattern(Vec<String>);

impl Pattern {
    fn new(value: &str) -> Self {
        Self(match unquoted(value) {
            Some(exact) => vec![exact.into()],
            None if value.is_empty() => vec![String::new(); 2],
            None => value.split('*').map(Into::into).collect(),
        })
    }

    fn matches(&self, value: &str) -> bool {
        let [first, middle @ .., last] = self.0.as_slice() else {
            return self.0[0] == value;
        };
        let between = value
            .strip_prefix(first)
            .and_then(|rest| rest.strip_suffix(last));
        let after =
            |rest, piece: &String| str::split_once(rest, piece.as_str()).map(|(_, after)| after);
        between.is_some_and(|between| middle.iter().try_fold(between, after).is_some())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_finds_what_the_table_says() {
        let nodes = [
            (
                "Wall 1",
                r#"{"class": "IfcWall", "Pset": {"IsExternal": true, "Width": 2.5}}"#,
            ),
            (
                "Wall 10",
                r#"{"class": "IfcWallStandardCase", "Pset": {"NotIsExternal": true}, "rev": "1.10"}"#,
            ),
            ("a=b", r#"{"class": "Tür*", "rev": "1.1"}"#),
        ];
        let nodes = nodes.map(|(name, extras)| {
            let mut node = Node::named(name);
            node.extras = Some(extras.into());
            node
        });
        let index = Index::new(nodes.len(), |entry| Searchable {
            names: Vec::from_iter(nodes[entry].name.as_deref()),
            nodes: vec![&nodes[entry]],
        });
        for (text, expected) in [
            ("wall 1", &[0, 1][..]),
            ("\"WALL 1\"", &[0]),
            ("name=wall 1", &[0]),
            ("class=ifcwall", &[0]),
            ("class = IfcWall*", &[0, 1]),
            ("class=*wall*case", &[1]),
            ("class=\"TÜR*\"", &[2]),
            ("class=", &[0, 1, 2]),
            ("isexternal=true", &[0]),
            ("pset.width=2.5", &[0]),
            ("rev=1.10", &[1]),
            ("width=2", &[]),
            ("a=b", &[2]),
        ] {
            assert_eq!(index.find(text), expected, "{text}");
        }
    }
}
