//! What leaves the window: screenshots, lists, geometry, and the view as a command.

pub mod command;
mod geometry;
mod lists;
mod parts;

use std::io;
use std::path::{Path, PathBuf};

use anyhow::Result;
use vkpick::Image;
use vkpick::formats::Saver;
use vkpick::scene::Scene;

pub use self::lists::MeasurementJson;
use crate::inspector::document::Document;
use crate::inspector::document::saving::Origin;
use crate::report::{Claims, Contents, Format, Writer, printable};

/// Writes files of a document. None replaces a file that it was read from.
pub struct Exporter<'a> {
    pub document: &'a Document,
    pub origin: &'a Origin,
}

impl Exporter<'_> {
    /// Saves a picture in the working directory, under a name that is free.
    pub fn screenshot(&self, image: &Image) -> Result<PathBuf> {
        let mut names = (1..).map(|number| PathBuf::from(format!("vkpick-{number}.png")));
        let path = names
            .find(|path| path.symlink_metadata().is_err())
            .expect("the numbers never end");
        self.write(&path, Box::new(|out| image.write_png(out)))?;
        Ok(std::path::absolute(&path).unwrap_or(path))
    }

    /// Writes geometry if the name ends in `.glb`, and otherwise a list.
    pub fn selection(&self, path: &Path) -> Result<()> {
        let scene = self.document.scene();
        let state = self.document.state();
        let objects = &*state.subjects();
        let elements = state.elements.is_active().then(|| &**state.elements.set());
        match (ends_in(path, "glb"), elements) {
            (true, Some(set)) => {
                return self.geometry(path, &geometry::extract(scene, set)?, Saver::new());
            }
            (true, None) => return self.geometry(path, scene, Saver::new().objects(objects)),
            (false, _) => {}
        }
        let csv: Contents = match elements {
            Some(set) => Box::new(|out| lists::elements_csv(out, scene, set)),
            None => Box::new(|out| lists::objects_csv(out, scene, objects)),
        };
        let measurements = MeasurementJson::list(self.document);
        self.list(
            path,
            csv,
            Box::new(|out| lists::selection_json(out, scene, objects, elements, measurements)),
        )
    }

    pub fn measurements(&self, path: &Path) -> Result<()> {
        let rows = &MeasurementJson::list(self.document);
        self.list(
            path,
            Box::new(|out| lists::measurements_csv(out, rows)),
            Box::new(|out| lists::measurements_json(out, rows)),
        )
    }

    /// Lists the parts that are shown.
    pub fn parts(&self, path: &Path) -> Result<()> {
        let rows = &parts::rows(self.document);
        self.list(
            path,
            Box::new(|out| parts::csv(out, rows)),
            Box::new(|out| parts::json(out, rows)),
        )
    }

    /// Saves the parts that are shown, where they are now.
    pub fn scene(&self, path: &Path) -> Result<()> {
        anyhow::ensure!(
            ends_in(path, "glb"),
            "{} would hold GLB, which its name does not say: end it in .glb",
            path.display()
        );
        let scene = self.document.scene();
        let shown: Vec<_> = scene
            .objects()
            .filter(|(_, object)| object.visible)
            .map(|(id, _)| id)
            .collect();
        self.geometry(path, scene, Saver::new().objects(&shown))
    }

    /// Writes CSV if the name ends in `.csv`, and otherwise JSON.
    fn list<'a>(&self, path: &Path, csv: Contents<'a>, json: Contents<'a>) -> Result<()> {
        let (format, contents) = if ends_in(path, "csv") {
            (Format::Csv, csv)
        } else {
            (Format::Json, json)
        };
        format.check_name(path)?;
        self.write(path, contents)
    }

    fn geometry(&self, path: &Path, scene: &Scene, saver: Saver) -> Result<()> {
        let contents: Contents = Box::new(|out| {
            let saved = saver.write(scene, out).map_err(io::Error::other)?;
            for warning in saved.warnings {
                log::warn!("{}", printable(&warning));
            }
            Ok(())
        });
        self.write(path, contents)
    }

    fn write(&self, path: &Path, contents: Contents) -> Result<()> {
        let claims = Claims::reading(
            self.document
                .scene()
                .inputs()
                .chain(self.origin.path().map(PathBuf::as_path)),
        );
        Writer::new(claims).write(vec![(path.into(), contents)])
    }
}

fn ends_in(path: &Path, ending: &str) -> bool {
    path.extension()
        .is_some_and(|own| own.eq_ignore_ascii_case(ending))
}
