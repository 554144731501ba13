//! The options that describe a scene and its picture. The command line, the lines of `--views` and scene files all
//! give them, under the same names.

mod as_text;
pub mod light;
pub mod shot;
pub mod source;
pub mod style;
pub mod values;

use serde::{Serialize, Serializer};
use serde_json::{Map, Value};

/// The options that are set, by name.
fn given(options: &impl Serialize) -> serde_json::Result<Map<String, Value>> {
    let mut given: Map<_, _> = serde_json::from_value(serde_json::to_value(options)?)?;
    given.retain(|_, value| !value.is_null());
    Ok(given)
}

/// For `serialize_with`: leaves out the options that are not set.
pub fn only_given<S: Serializer>(
    options: &impl Serialize,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    given(options)
        .map_err(serde::ser::Error::custom)?
        .serialize(serializer)
}

/// The words that give these options on a command line.
pub fn arguments(options: &impl Serialize) -> Vec<String> {
    let mut words = Vec::new();
    for (name, value) in given(options).unwrap_or_default() {
        let separator = if name == "size" { "x" } else { "," };
        let word = |value| format!("--{name}={}", text(value, separator));
        match &value {
            Value::Bool(is_on) => words.extend(is_on.then(|| format!("--{name}"))),
            Value::Array(uses) if uses.iter().all(Value::is_array) => {
                words.extend(uses.iter().map(word))
            }
            value => words.push(word(value)),
        }
    }
    words
}

fn text(value: &Value, separator: &str) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => {
            let items: Vec<_> = items.iter().map(|item| text(item, separator)).collect();
            items.join(separator)
        }
        // Rust writes a whole number without a point.
        other => other.as_f64().unwrap_or_default().to_string(),
    }
}
