//! Tells a file's format: by its signature if it has one, else by its extension, else by its first words.

use std::path::Path;

use super::encoding::Decoder;
use super::error::{Fault, Result, ensure};
use super::kinds::{EXTENSIONS, Format, foreign_format};
use super::source::Span;
use super::text::{Keyword, Lines};

/// What people are often left with in place of a model.
const IMPOSTORS: [(&[u8], &str); 3] = [
    (
        b"version https://git-lfs",
        "a Git LFS pointer, not the model; fetch the model with `git lfs pull`",
    ),
    (
        b"<!doctype html",
        "a web page, not a model; download the raw file",
    ),
    (b"<html", "a web page, not a model; download the raw file"),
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
    let signatures = [
        (&b"glTF\x02\0\0\0"[..], Format::Gltf),
        (b"IDP2\x08\0\0\0", Format::Md2),
        (b"Kaydara FBX Binary", Format::Fbx),
        (b"LASF", Format::Las),
        (b"ASTM-E57", Format::E57),
    ];
    if let Some(&(_, format)) = signatures.iter().find(|(start, _)| head.starts_with(start)) {
        return Ok(format);
    }
    let first_word = first_words().next();
    if first_word.as_deref() == Some(b"ply") && first_words().any(|word| &*word == b"format") {
        return Ok(Format::Ply);
    }
    let named = Format::of_name(path);
    if text.starts_with(b"ISO-10303-21") {
        return Ok(exchange_format(text)
            .or(named.filter(|&named| named == Format::Ifc))
            .unwrap_or(Format::Step));
    }
    if let Some(format) = named {
        return Ok(format);
    }
    if text.starts_with(b"{") {
        Ok(Format::Gltf)
    } else if first_word.as_deref() == Some(b"solid") {
        Ok(Format::Stl)
    } else if text.starts_with(b"; FBX") {
        Ok(Format::Fbx)
    } else if text.starts_with(b"# .PCD") {
        Ok(Format::Pcd)
    } else if first_words().any(|word| &*word == b"v") && !text.contains(&0) {
        Ok(Format::Obj)
    } else {
        Err(Fault::Unsupported(match foreign_format(path) {
            Some(advice) => format!("it is {advice}"),
            None => format!("the format is not one of {}", EXTENSIONS.join(", ")),
        }))
    }
}

/// IFC and STEP share their syntax, and the schema in the header tells them apart.
fn exchange_format(head: &[u8]) -> Option<Format> {
    let head = String::from_utf8_lossy(head);
    let (_, schemas) = head.split_once("FILE_SCHEMA")?;
    let schema = schemas.split('\'').nth(1)?.to_ascii_uppercase();
    Some(if schema.starts_with("IFC") {
        Format::Ifc
    } else {
        Format::Step
    })
}
