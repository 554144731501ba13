//! Gets the document out of a glTF or GLB file.

use std::borrow::Cow;

use serde::Deserialize;
use serde_json::Value;

use super::schema::{Asset, Document, Node};
use crate::formats::error::{Result, Within, ensure, invalid};
use crate::formats::job::Job;
use crate::formats::memory::check_memory;
use crate::formats::source::{Span, u32_at};

const GLB_HEADER_SIZE: usize = 12;
const CHUNK_HEADER_SIZE: usize = 8;

/// Returns too a GLB's binary chunk, which is not read yet.
pub(super) fn parse<'a>(job: &Job, file: Span<'a>) -> Result<(Document, Option<Span<'a>>)> {
    let header = file.head(GLB_HEADER_SIZE)?;
    if !header.starts_with(b"glTF") {
        return Ok((parse_json(job, &file.read()?)?, None));
    }
    ensure!(
        header.len() == GLB_HEADER_SIZE,
        "the file is cut short in its GLB header"
    );
    check_version(&u32_at(&header, 4).to_string())?;
    let (json, next) = chunk(file, GLB_HEADER_SIZE, "JSON")?
        .ok_or_else(|| invalid!("the GLB has no JSON chunk"))?;
    // Some writers leave the padding out of the chunk's length, and some leave it out of the file.
    let binary = match chunk(file, next, "BIN\0")? {
        None => chunk(file, next.next_multiple_of(4), "BIN\0")?,
        found => found,
    };
    Ok((
        parse_json(job, &json.read()?).within(|| "JSON chunk")?,
        binary.map(|(data, _)| data),
    ))
}

/// The data of the chunk at `offset` if it is of this kind, and where it ends.
fn chunk<'a>(file: Span<'a>, offset: usize, kind: &str) -> Result<Option<(Span<'a>, usize)>> {
    let Ok(header) = file.part(offset, CHUNK_HEADER_SIZE) else {
        return Ok(None);
    };
    let header = header.read()?;
    if &header[4..] != kind.as_bytes() {
        return Ok(None);
    }
    let (start, length) = (offset + CHUNK_HEADER_SIZE, u32_at(&header, 0) as usize);
    let data = file
        .part(start, length)
        .within(|| format!("the {} chunk is cut short", kind.trim_end_matches('\0')))?;
    Ok(Some((data, start + length)))
}

/// The JSON as text. Each string is decoded by itself, so that a stray byte in one leaves the others as they are.
fn decode_strings<'a>(job: &Job, json: &'a [u8]) -> Cow<'a, str> {
    let one_by_one = |_| {
        let pieces = json.split_inclusive(|&byte| byte == b'"');
        Cow::Owned(pieces.map(|piece| job.name(piece)).collect())
    };
    str::from_utf8(json).map_or_else(one_by_one, Cow::Borrowed)
}

fn parse_json(job: &Job, bytes: &[u8]) -> Result<Document> {
    /// All that every version of glTF has in common.
    #[derive(Deserialize)]
    struct AnyVersion {
        asset: Asset,
    }

    // glTF is UTF-8 by definition, whatever code page other files of the scene are in.
    let bytes = job.decoder.without_code_page().text(bytes)?;
    let text = decode_strings(job, &bytes);
    let text = text.trim_matches(|char: char| char.is_whitespace() || char.is_control());
    ensure!(
        text.starts_with('{'),
        "it is not glTF: it starts with neither a GLB header nor a JSON object"
    );
    // The largest thing that a JSON object can become is a node, in a list that may be half empty.
    let objects = text.bytes().filter(|&byte| byte == b'{').count();
    check_memory(text.len() + objects * 2 * size_of::<Node>())?;
    let document =
        serde_json::from_str::<Document>(text).or_else(|error| parse_sloppy(text, error));
    let asset = match &document {
        Ok(document) => document.asset.clone(),
        Err(_) => {
            serde_json::from_str::<AnyVersion>(text).map_or(Asset::default(), |any| any.asset)
        }
    };
    check_asset(&asset)?;
    let document = document.map_err(|error| match non_finite_number_at(text, &error) {
        Some(number) => invalid!(
            "line {} of the JSON has the number {number}, which JSON does not allow; mend the model and export it again",
            error.line()
        ),
        None => invalid!("the JSON is not valid glTF: {error}"),
    })?;
    ensure!(
        asset.version.is_some() || !document.meshes.is_empty(),
        "it is not glTF: the JSON has no asset version"
    );
    Ok(document)
}

/// The word at a syntax error, if it is how Python, JavaScript or C print a number that is not finite.
fn non_finite_number_at<'a>(text: &'a str, error: &serde_json::Error) -> Option<&'a str> {
    let line = text.lines().nth(error.line().checked_sub(1)?)?;
    let is_outside = |char: char| !char.is_ascii_alphabetic() && char != '-';
    let before = line.get(..error.column().checked_sub(1)?)?;
    let start = before.trim_end_matches(|char| !is_outside(char)).len();
    let word = line[start..].split(is_outside).next()?;
    let is_non_finite = word.parse::<f64>().is_ok_and(|number| !number.is_finite());
    (error.is_syntax() && is_non_finite).then_some(word)
}

/// Reads nulls as absent and lets the last of a repeated key win, as JavaScript viewers do. It takes more memory and
/// loses the places of faults, so it is only for files that need it.
fn parse_sloppy(text: &str, error: serde_json::Error) -> serde_json::Result<Document> {
    fn drop_nulls(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(drop_nulls),
            Value::Object(fields) => {
                fields.retain(|_, field| !field.is_null());
                fields
                    .iter_mut()
                    .filter(|(key, _)| *key != "extras")
                    .for_each(|(_, field)| drop_nulls(field));
            }
            _ => {}
        }
    }

    let message = error.to_string();
    if !message.starts_with("invalid type: null") && !message.starts_with("duplicate field") {
        return Err(error);
    }
    let mut value = serde_json::from_str(text)?;
    drop_nulls(&mut value);
    serde_json::from_value(value).map_err(|other| {
        if other.to_string().contains("null") {
            error
        } else {
            other
        }
    })
}

fn check_asset(asset: &Asset) -> Result<()> {
    if let Some(version) = &asset.version {
        check_version(&version.to_string())?;
    }
    if let Some(least) = &asset.min_version {
        let is_newer = least
            .to_string()
            .parse::<f64>()
            .is_ok_and(|least| least > 2.0);
        ensure!(!is_newer, Unsupported: "its minVersion asks for a reader of glTF {least}, and only 2.0 is supported");
    }
    Ok(())
}

fn check_version(version: &str) -> Result<()> {
    let is_supported = version.split('.').next() == Some("2");
    ensure!(is_supported, Unsupported: "glTF version {version} is not supported; convert the file to glTF 2.0");
    Ok(())
}
