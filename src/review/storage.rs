//! Reads and writes scene files. In memory their paths count from the working directory, and on disk from the file.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::schema::{MAX_EXPLODE, MeasurementKind, Review, VERSION, ViewKeys};
use crate::report::{Claims, Writer, folder_of, resolved, write_json_line};

pub const EXTENSION: &str = "vkpick";
const MOST_MEBIBYTES: u64 = 512;

pub fn is_review(path: &Path) -> bool {
    path.extension()
        .is_some_and(|own| own.eq_ignore_ascii_case(EXTENSION))
}

pub fn read(path: &Path) -> Result<Review> {
    let read = || {
        let mut review = parse(&contents(path)?)?;
        let file = if path.is_symlink() {
            resolved(path)
        } else {
            path.into()
        };
        let folder = file.parent().unwrap_or(Path::new(""));
        for named in paths_mut(&mut review) {
            *named = beside(folder, named);
        }
        check(&review)?;
        anyhow::Ok(review)
    };
    let review = read().with_context(|| format!("cannot read {}", path.display()))?;
    // Most likely it is a slip of the keyboard, which would otherwise go unnoticed.
    for key in review.other.keys().chain(review.view.other.keys()) {
        log::info!(target: "vkpick::note", "{}: the key \"{key}\" is unknown, so it has no effect", path.display());
    }
    Ok(review)
}

/// Writes the file whole or not at all. It replaces none of `inputs`, and nothing but a scene file that this version reads.
pub fn write<'a>(
    mut review: Review,
    path: &Path,
    inputs: impl Iterator<Item = &'a Path>,
) -> Result<()> {
    // An empty file holds nothing to lose, and some file dialogs make one.
    if fs::metadata(path).is_ok_and(|old| old.is_file() && old.len() > 0) {
        let old = contents(path).and_then(|bytes| parse(&bytes));
        old.with_context(|| {
            format!(
                "{} is left as it is, so choose another name",
                path.display()
            )
        })?;
    }
    review.vkpick = VERSION.into();
    for named in paths_mut(&mut review) {
        *named = relative(named, path);
    }
    let json =
        serde_json::to_value(review).with_context(|| format!("cannot write {}", path.display()))?;
    let contents = Box::new(|out: &mut dyn Write| lay_out(out, &json));
    Writer::new(Claims::reading(inputs)).write(vec![(path.into(), contents)])
}

fn contents(path: &Path) -> Result<Vec<u8>> {
    let limit = MOST_MEBIBYTES << 20;
    let file = File::open(path)?;
    let mut bytes = Vec::new();
    let fits = file.metadata()?.len() <= limit
        && file.take(limit + 1).read_to_end(&mut bytes)? as u64 <= limit;
    ensure!(fits, "a scene file has at most {MOST_MEBIBYTES} MiB");
    Ok(bytes)
}

fn parse(bytes: &[u8]) -> Result<Review> {
    #[derive(Deserialize)]
    struct Header {
        vkpick: Option<Value>,
    }
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    ensure!(!is_malformed, "it is not text in UTF-8");
    ensure!(
        text.trim_start().starts_with('{'),
        "it is not a JSON object, as a scene file is"
    );
    // The version comes first, as a newer file may differ in any other way.
    let header: Header = serde_json::from_str(&text).context("it is damaged")?;
    // Some programs write every number with a point.
    match header.vkpick.as_ref().and_then(Value::as_f64) {
        Some(own) if own == VERSION as f64 => Ok(serde_json::from_str(&text)?),
        Some(newer) if newer > VERSION as f64 => {
            bail!("it is of version {newer}, from a newer vkpick; this one reads version {VERSION}")
        }
        _ => bail!("it lacks \"vkpick\": {VERSION}, the number that marks a scene file"),
    }
}

/// What the types alone do not ensure.
fn check(review: &Review) -> Result<()> {
    let source = review.source();
    ensure!(
        review.models.is_empty() == source.names_demo(),
        "it needs either \"models\", or a \"demo\" among its \"options\""
    );
    source.check()?;
    let check_view = |view: &ViewKeys, explode: f64| {
        ensure!(
            (0.0..=MAX_EXPLODE).contains(&explode),
            "\"explode\" goes from 0 to {MAX_EXPLODE}"
        );
        view.shot.check().and(view.light.check())
    };
    check_view(&review.view, review.explode).context("in its view")?;
    for saved in &review.views {
        check_view(&saved.view, saved.explode)
            .with_context(|| format!("in the view \"{}\"", saved.name))?;
    }
    for (number, measurement) in (1..).zip(&review.measurements) {
        let wanted = match measurement.kind {
            MeasurementKind::Area => 1,
            MeasurementKind::Angle => 3,
            _ => 2,
        };
        ensure!(
            measurement.points.len() == wanted,
            "measurement {number} needs {wanted} \"points\""
        );
    }
    for plane in &review.sections_off {
        ensure!(
            plane[..3] != [0.0; 3],
            "a plane of \"sections-off\" has no normal"
        );
    }
    Ok(())
}

fn paths_mut(review: &mut Review) -> impl Iterator<Item = &mut PathBuf> {
    let models = review.models.iter_mut().map(|model| &mut model.file);
    let views = review.views.iter_mut().map(|saved| &mut saved.view);
    let environments = views
        .chain([&mut review.view])
        .filter_map(|view| view.light.file_mut());
    models
        .chain(&mut review.options.source.skin)
        .chain(environments)
}

/// The file that a path in a scene file leads to.
fn beside(folder: &Path, named: &Path) -> PathBuf {
    let mut path = folder.join(named);
    if !path.exists() {
        // A script on Windows may have written it.
        path = folder.join(named.to_string_lossy().replace('\\', "/"));
    }
    if named.starts_with("..") {
        in_real_folder(&path)
    } else {
        path
    }
}

/// The same file, without the detours and links on the way to its folder.
fn in_real_folder(file: &Path) -> PathBuf {
    match file.file_name() {
        Some(name) => resolved(folder_of(file)).join(name),
        None => resolved(file),
    }
}

/// The way from a scene file's folder to a file, with slashes. On another drive, it is the whole path.
fn relative(file: &Path, review: &Path) -> PathBuf {
    // Links below the folder are kept, so that it can be moved with them.
    let as_named = |path| {
        std::path::absolute(path)
            .ok()
            .filter(|_| !review.is_symlink())
    };
    let below = as_named(file)
        .zip(as_named(folder_of(review)))
        .and_then(|(file, folder)| Some(file.strip_prefix(folder).ok()?.to_owned()));
    let path = below
        .filter(|path| path.file_name().is_some())
        .unwrap_or_else(|| {
            let real = in_real_folder(file);
            pathdiff::diff_paths(&real, folder_of(&resolved(review))).unwrap_or(real)
        });
    match path.to_str() {
        Some(text) => text.replace(std::path::MAIN_SEPARATOR, "/").into(),
        None => path,
    }
}

/// A line for each key, and for each record of a list. That suits both readers and version control.
fn lay_out(out: &mut dyn Write, review: &Value) -> io::Result<()> {
    let line = |value: &Value| {
        let mut line = Vec::new();
        write_json_line(&mut line, value)?;
        io::Result::Ok(String::from_utf8_lossy(&line).trim_end().to_owned())
    };
    let mut entries = Vec::new();
    for (key, value) in review.as_object().into_iter().flatten() {
        let text = match value {
            Value::Array(records) if records.iter().any(Value::is_object) => {
                let lines: Vec<_> = records.iter().map(line).collect::<io::Result<_>>()?;
                format!("[\n    {}\n  ]", lines.join(",\n    "))
            }
            _ => line(value)?,
        };
        entries.push(format!("  {}: {text}", line(&key.as_str().into())?));
    }
    writeln!(out, "{{\n{}\n}}", entries.join(",\n"))
}
