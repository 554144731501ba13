//! Tells a file's format: by its signature if it has one, else by its extension, else by its first words.

use std::path::Path;

use super::EXTENSIONS;
use super::encoding::Decoder;
use super::error::{Fault, Result, ensure};
use super::source::Span;
use super::text::{Keyword, Lines};

pub(super) enum Format {
    Gltf,
    Obj,
    Stl,
    Ply,
    Md2,
}

/// What people are often left with in place of a model.
const IMPOSTORS: [(&[u8], &str); 4] = [
    (
        b"version https://git-lfs",
        "a Git LFS pointer, not the model; fetch the model with `git lfs pull`",
    ),
    (
        b"<!doctype html",
        "a web page, not a model; download the raw file",
    ),
    (b"<html", "a web page, not a model; download the raw file"),
    (b"PK\x03\x04", "a ZIP archive; unpack it first"),
];

pub(super) fn detect(path: &Path, decoder: Decoder, file: Span) -> Result<Format> {
    ensure!(file.len() > 0, "the file is empty");
    let head = file.head(4096)?;
    let text = decoder.peek(&head)?;
    let text = text.trim_ascii_start();
    for (start, what) in IMPOSTORS {
        let is_impostor = text
            .get(..start.len())
            .is_some_and(|head| head.eq_ignore_ascii_case(start));
        ensure!(!is_impostor, Unsupported: "the file is {what}");
    }
    let first_words = || {
        Lines::new(text)
            .filter_map(|mut line| line.next())
            .map(Keyword::new)
    };
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    Ok(
        match (extension.to_str(), first_words().next().as_deref()) {
            _ if head.starts_with(b"glTF\x02\0\0\0") => Format::Gltf,
            _ if head.starts_with(b"IDP2\x08\0\0\0") => Format::Md2,
            (_, Some(b"ply")) if first_words().any(|word| &*word == b"format") => Format::Ply,
            (Some("gltf" | "glb"), _) => Format::Gltf,
            (Some("obj"), _) => Format::Obj,
            (Some("stl"), _) => Format::Stl,
            (Some("ply"), _) => Format::Ply,
            (Some("md2"), _) => Format::Md2,
            _ if text.starts_with(b"{") => Format::Gltf,
            (_, Some(b"solid")) => Format::Stl,
            _ if first_words().any(|word| &*word == b"v") && !text.contains(&0) => Format::Obj,
            _ => {
                return Err(Fault::Unsupported(format!(
                    "the format is not one of {}",
                    EXTENSIONS.join(", ")
                )));
            }
        },
    )
}
