//! What leaves the window: screenshots, the selection as JSON or CSV, and the view as a command.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use glam::DVec3;

use super::session::Session;
use crate::ObjectId;
use crate::report::{Claims, Contents, Format, ObjectJson, Writer, write_json_line};
use crate::scene::{Camera, Projection, Scene};

impl Session {
    /// Saves the scene's part of the window in the working directory, under a name that is free.
    pub fn save_screenshot(&mut self) {
        let mut names = (1..).map(|number| PathBuf::from(format!("vkpick-{number}.png")));
        let path = names
            .find(|path| path.symlink_metadata().is_err())
            .expect("the numbers never end");
        let image = match self.engine.render() {
            Ok(image) => image,
            Err(error) => return self.fail(error),
        };
        match self.save(&path, Format::Png, Box::new(|out| image.write_png(out))) {
            Ok(()) => self.tell(format!(
                "Saved {}",
                std::path::absolute(&path).unwrap_or(path).display()
            )),
            Err(error) => self.complain(format!("{error:#}")),
        }
    }

    /// Writes CSV if the name ends in `.csv`, and otherwise JSON as `vkpick select` prints it.
    pub fn export_selection(&mut self, path: &Path) {
        let is_csv = path
            .extension()
            .is_some_and(|extension| extension.eq_ignore_ascii_case("csv"));
        let scene = self.scene();
        let objects = &self.selection.objects[..];
        let written = if is_csv {
            self.save(
                path,
                Format::Csv,
                Box::new(|out| write_csv(out, scene, objects)),
            )
        } else {
            self.save(
                path,
                Format::Json,
                Box::new(|out| write_json(out, scene, objects)),
            )
        };
        match written {
            Ok(()) => self.tell(format!("Exported the selection to {}", path.display())),
            Err(error) => self.complain(format!("{error:#}")),
        }
    }

    fn save(&self, path: &Path, format: Format, contents: Contents) -> anyhow::Result<()> {
        format.check_name(path)?;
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
        args
    }

    pub fn view_command(&self) -> String {
        let look = self.engine.look();
        let flags = [
            (look.debug_view, "--debug-view"),
            (look.wireframe, "--wireframe"),
            (look.ssao, "--ssao"),
        ];
        let flags = flags
            .into_iter()
            .filter(|&(on, _)| on)
            .map(|(_, flag)| flag.to_owned());
        let words = self
            .view_args()
            .into_iter()
            .chain(flags)
            .map(|word| shell_quoted(&word));
        words.fold("vkpick".into(), |line, word| line + " " + &word)
    }
}

fn write_json(out: &mut dyn Write, scene: &Scene, objects: &[ObjectId]) -> io::Result<()> {
    #[derive(serde::Serialize)]
    struct Listing<'a> {
        objects: Vec<ObjectJson<'a>>,
    }
    write_json_line(
        out,
        &Listing {
            objects: objects
                .iter()
                .map(|&id| ObjectJson::new(scene, id))
                .collect(),
        },
    )
}

fn write_csv(out: &mut dyn Write, scene: &Scene, objects: &[ObjectId]) -> io::Result<()> {
    // The byte-order mark tells spreadsheets that this is UTF-8.
    out.write_all("\u{feff}id,name,node,instance,label,file\r\n".as_bytes())?;
    let number = |number: Option<u32>| number.map_or(String::new(), |number| number.to_string());
    let text = |text: Option<&str>| text.map_or(String::new(), csv_text);
    for &id in objects {
        let object = ObjectJson::new(scene, id);
        let fields = [
            object.id.to_string(),
            text(object.name),
            number(object.node),
            number(object.instance),
            csv_text(&object.label),
            text(object.file.as_deref()),
        ];
        write!(out, "{}\r\n", fields.join(","))?;
    }
    Ok(())
}

/// Quotes a name. One that a spreadsheet might take for a formula, a number or a date gets an apostrophe first.
fn csv_text(name: &str) -> String {
    let is_plain = name
        .chars()
        .next()
        .is_none_or(|first| first.is_alphabetic() || first == '_');
    format!(
        "\"{}{}\"",
        if is_plain { "" } else { "'" },
        name.replace('"', "\"\"")
    )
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
    fn names_stay_text_in_a_spreadsheet() {
        assert_eq!(csv_text("Bolt, 1\""), "\"Bolt, 1\"\"\"");
        for name in [
            "=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", " =1", "007", "1e5",
        ] {
            assert_eq!(csv_text(name), format!("\"'{name}\""));
        }
    }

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
