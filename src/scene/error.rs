//! What a scene refuses.

use crate::query::ObjectId;

/// Why a scene refused a change. The scene is left as it was.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum SceneError {
    /// A mesh, texture, object, camera or setting is malformed. The text names the fault.
    #[error("{0}")]
    Invalid(String),
    /// No object has this ID.
    #[error("there is no object with ID {0}")]
    NoSuchObject(ObjectId),
    /// Another object already has this ID.
    #[error("ID {0} is already in use")]
    DuplicateId(ObjectId),
    /// The scene has no such animation clip.
    #[error("there is no animation \"{wanted}\": {}", list_clips(available))]
    NoSuchClip {
        /// The name or number that was asked for.
        wanted: String,
        /// The names of the scene's clips.
        available: Vec<String>,
    },
}

fn list_clips(names: &[String]) -> String {
    if names.is_empty() {
        return "the scene has none".into();
    }
    let numbered: Vec<_> = names
        .iter()
        .enumerate()
        .map(|(index, name)| format!("{index} {name:?}"))
        .collect();
    format!("the clips are {}", numbered.join(", "))
}

/// Returns [`SceneError::Invalid`] with the message unless the condition holds.
macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::scene::SceneError::Invalid(format!($($message)+)));
        }
    };
}
pub(crate) use require;
