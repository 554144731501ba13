//! What leaves the window: screenshots, the selection, the measurements, and the view as a command.

mod geometry;
mod lists;

use std::io;
use std::path::{Path, PathBuf};

use glam::DVec3;

pub(super) use self::lists::MeasurementJson;
use super::drawing::{self, Marks, dimensions};
use super::session::Session;
use crate::formats::Saver;
use crate::report::{Claims, Contents, Format, Writer, printable};
use crate::scene::{Camera, Projection, Scene};

impl Session {
    /// Saves the scene's part of the window in the working directory, under a name that is free.
    pub fn save_screenshot(&mut self) {
        let mut names = (1..).map(|number| PathBuf::from(format!("vkpick-{number}.png")));
        let path = names
            .find(|path| path.symlink_metadata().is_err())
            .expect("the numbers never end");
        let samples = self.engine.look().samples;
        self.engine.look_mut().samples = samples.min(self.pacer.most_samples());
        let rendered = self.engine.render();
        self.engine.look_mut().samples = samples;
        let mut image = match rendered {
            Ok(image) => image,
            Err(error) => return self.fail(error),
        };
        let mut marks = Marks::default();
        marks.update(&mut self.engine, self.elements.set(), self.revision, false);
        let scale = self.mouse.gestures.scale_factor as f32;
        drawing::paint_onto(&mut image, *self.engine.view(), scale, |canvas| {
            marks.show(canvas);
            dimensions::measurements(canvas, &self.measurements, None);
            self.show_legend(canvas);
        });
        match self.save(&path, Format::Png, Box::new(|out| image.write_png(out))) {
            Ok(()) => self.tell(format!(
                "Saved {}",
                std::path::absolute(&path).unwrap_or(path).display()
            )),
            Err(error) => self.complain(format!("{error:#}")),
        }
    }

    /// Writes geometry if the name ends in `.glb`, CSV if in `.csv`, and otherwise JSON as `vkpick select` prints it.
    pub fn export_selection(&mut self, path: &Path) {
        let scene = self.scene();
        let objects = &*self.subjects();
        let measurements = &*self.measurements;
        let elements = self.elements.is_active().then(|| &**self.elements.set());
        let written = if ends_in(path, "glb") {
            self.save_geometry(path)
        } else if ends_in(path, "csv") {
            let contents: Contents = match elements {
                Some(set) => Box::new(|out| lists::elements_csv(out, scene, set)),
                None => Box::new(|out| lists::objects_csv(out, scene, objects)),
            };
            self.save(path, Format::Csv, contents)
        } else {
            let contents: Contents =
                Box::new(|out| lists::selection_json(out, scene, objects, elements, measurements));
            self.save(path, Format::Json, contents)
        };
        self.tell_of_export("selection", path, written);
    }

    /// Writes CSV if the name ends in `.csv`, and otherwise JSON.
    pub fn export_measurements(&mut self, path: &Path) {
        let list = &*self.measurements;
        let written = if ends_in(path, "csv") {
            self.save(
                path,
                Format::Csv,
                Box::new(|out| lists::measurements_csv(out, list)),
            )
        } else {
            self.save(
                path,
                Format::Json,
                Box::new(|out| lists::measurements_json(out, list)),
            )
        };
        self.tell_of_export("measurements", path, written);
    }

    fn tell_of_export(&mut self, what: &str, path: &Path, written: anyhow::Result<()>) {
        match written {
            Ok(()) => self.tell(format!("Exported the {what} to {}", path.display())),
            Err(error) => self.complain(format!("{error:#}")),
        }
    }

    fn save_geometry(&self, path: &Path) -> anyhow::Result<()> {
        let extracted;
        let (scene, saver) = if self.elements.is_active() {
            extracted = geometry::extract(self.scene(), self.elements.set())?;
            (&extracted, Saver::new())
        } else {
            (self.scene(), Saver::new().objects(&self.selection.objects))
        };
        let contents: Contents = Box::new(|out| {
            let saved = saver.write(scene, out).map_err(io::Error::other)?;
            for warning in saved.warnings {
                log::warn!("{}", printable(&warning));
            }
            Ok(())
        });
        self.write(path, contents)
    }

    fn save(&self, path: &Path, format: Format, contents: Contents) -> anyhow::Result<()> {
        format.check_name(path)?;
        self.write(path, contents)
    }

    fn write(&self, path: &Path, contents: Contents) -> anyhow::Result<()> {
        let claims = Claims::reading(self.scene().inputs());
        Writer::new(claims).write(vec![(path.into(), contents)])
    }

    /// The arguments that give this scene, camera and pose to any `vkpick` command.
    pub fn view_args(&self) -> Vec<String> {
        let (scene, view, source) = (self.scene(), self.engine.view(), &self.files.source);
        let (camera, [width, height]) = (view.camera(), view.size());
        let vector = |DVec3 { x, y, z }| format!("{x},{y},{z}");
        let paths = source
            .paths
            .iter()
            .map(|path| std::path::absolute(path).unwrap_or(path.clone()));
        let mut args: Vec<_> = paths
            .map(|path| path.display().to_string())
            .chain(source.args.iter().cloned())
            .collect();
        args.push(format!("--size={width}x{height}"));
        // `--up` also sets the light and the grid, so a level camera gives the world's axis rather than its own.
        let level = Camera {
            up: self.control.up,
            ..*camera
        };
        let up = if level.axes()[0].abs_diff_eq(camera.axes()[0], 1e-6) {
            level.up
        } else {
            camera.up
        };
        let points = [("eye", camera.eye), ("target", camera.target), ("up", up)];
        args.extend(points.map(|(name, point)| format!("--{name}={}", vector(point))));
        args.push(match camera.projection {
            Projection::Perspective { fov_degrees } => format!("--fov={fov_degrees}"),
            Projection::Orthographic { height } => format!("--ortho={height}"),
            Projection::Intrinsics {
                focal: f,
                centre: c,
            } => format!("--intrinsics={},{},{},{}", f.x, f.y, c.x, c.y),
        });
        if let Some(time) = scene.time() {
            args.push(format!("--time={time}"));
            args.extend(scene.plays_all_clips().then(|| "--animation=all".into()));
            args.extend(scene.clip().map(|clip| {
                let name = &scene.clips()[clip].name;
                let is_unique = !name.is_empty() && scene.find_clip(name) == Ok(clip);
                format!(
                    "--animation={}",
                    if is_unique {
                        name.clone()
                    } else {
                        clip.to_string()
                    }
                )
            }));
        }
        args.extend(
            scene
                .sections()
                .iter()
                .map(|cut| format!("--section={},{}", vector(cut.normal), cut.distance)),
        );
        if let Some(bounds) = scene.section_box() {
            args.push(format!(
                "--section-box={},{}",
                vector(bounds.min),
                vector(bounds.max)
            ));
        }
        if scene.point_size() != Scene::new().point_size() {
            args.push(format!("--point-size={}", scene.point_size()));
        }
        args.extend(scene.has_caps().then(|| "--cap".into()));
        args
    }

    pub fn view_command(&self) -> String {
        let mut look = self.appearance.arguments(self.engine.look());
        // The viewer gives files their edges by itself, and `pick` would refuse the option.
        look.retain(|option| option != "--edges" || self.files.source.paths.is_empty());
        let words = self
            .view_args()
            .into_iter()
            .chain(look)
            .map(|word| shell_quoted(&word));
        words.fold("vkpick".into(), |line, word| line + " " + &word)
    }
}

fn ends_in(path: &Path, ending: &str) -> bool {
    path.extension()
        .is_some_and(|own| own.eq_ignore_ascii_case(ending))
}

fn shell_quoted(word: &str) -> String {
    if !word.is_empty()
        && word
            .chars()
            .all(|character| character.is_alphanumeric() || "-_=.,/:+".contains(character))
    {
        word.into()
    } else if cfg!(windows) {
        format!("\"{word}\"")
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[cfg(unix)]
    fn a_shell_reads_a_quoted_word_back() {
        for word in ["--eye=-1,2.5,3", "it's a $HOME `model`.glb", "*", ""] {
            let echo = format!("printf '[%s]' {}", shell_quoted(word));
            let printed = std::process::Command::new("sh")
                .args(["-c", &echo])
                .output()
                .unwrap()
                .stdout;
            assert_eq!(String::from_utf8(printed).unwrap(), format!("[{word}]"));
        }
    }
}
