//! A folder with a known scene in it, and ways to run the command there.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;

/// A square from -1 to 1 at z = 1, in front of a wall from (-3, -2) to (3, 2) at z = 0.
const SQUARES: &str = "\
o near\nv -1 -1 1\nv 1 -1 1\nv 1 1 1\nv -1 1 1\nf 1 2 3 4
o far\nv -3 -2 0\nv 3 -2 0\nv 3 2 0\nv -3 2 0\nf 5 6 7 8\n";

/// Shows the squares at ten pixels a unit: `near` covers pixels 30,20 to 49,39, and `far` 10,10 to 69,49.
pub const FRONT: &str = "squares.obj --size 80x60 --eye 0,0,5 --target 0,0,0 --ortho 6";

pub struct Folder(tempfile::TempDir);

impl Folder {
    /// Holds `squares.obj`.
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.write("squares.obj", SQUARES);
        folder
    }

    /// Also holds the project's assets.
    pub fn with_assets() -> Self {
        let folder = Self::new();
        for entry in Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("assets")
            .read_dir()
            .unwrap()
            .map(Result::unwrap)
        {
            std::fs::copy(entry.path(), folder.0.path().join(entry.file_name())).unwrap();
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// The names of all files, sorted.
    pub fn names(&self) -> Vec<String> {
        let entries = self.0.path().read_dir().unwrap();
        let mut names: Vec<_> = entries
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }

    /// A NumPy file's shape and values.
    pub fn array<T: npyz::Deserialize>(&self, name: &str) -> (Vec<u64>, Vec<T>) {
        let bytes = self.read(name);
        let file = npyz::NpyFile::new(&bytes[..]).unwrap();
        (file.shape().to_vec(), file.into_vec().unwrap())
    }

    pub fn picture(&self, name: &str) -> image::RgbImage {
        image::open(self.path(name)).unwrap().into_rgb8()
    }

    /// The command with these space-separated arguments, and no display.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_vkpick"));
        command
            .args(arguments.split_whitespace())
            .current_dir(self.0.path());
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command
    }

    /// The same where Vulkan finds no driver.
    pub fn without_driver(&self, arguments: &str) -> Command {
        let mut command = self.command(arguments);
        command
            .env("VK_ICD_FILENAMES", self.path("none.json"))
            .env("VK_DRIVER_FILES", self.path("none.json"));
        command
    }

    /// Runs under validation, expects success, and returns the JSON lines printed.
    pub fn run(&self, arguments: &str) -> Vec<Value> {
        json_lines(self.command(arguments).arg("--validate"))
    }

    /// Expects an exit status, and returns the error message.
    pub fn fail(&self, status: i32, arguments: &str) -> String {
        failure(status, &mut self.command(arguments))
    }
}

pub fn text(command: &mut Command) -> String {
    let Output {
        status,
        stdout,
        stderr,
    } = command.output().unwrap();
    assert!(
        status.success(),
        "{command:?}: {status}: {}",
        String::from_utf8_lossy(&stderr)
    );
    String::from_utf8(stdout).unwrap()
}

pub fn json_lines(command: &mut Command) -> Vec<Value> {
    text(command)
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}

pub fn failure(expected: i32, command: &mut Command) -> String {
    let Output {
        status,
        stdout,
        stderr,
    } = command.output().unwrap();
    let message = String::from_utf8(stderr).unwrap();
    assert_eq!(status.code(), Some(expected), "{command:?}: {message}");
    assert!(
        stdout.is_empty() && message.contains("error: ") && !message.contains("panicked"),
        "{message}"
    );
    message
}

/// The names in a list of hits or objects.
pub fn names(list: &Value) -> Vec<&str> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|item| item["name"].as_str().unwrap())
        .collect()
}

#[track_caller]
pub fn assert_near(found: &Value, expected: &[f64]) {
    let numbers = found
        .as_array()
        .cloned()
        .unwrap_or_else(|| vec![found.clone()]);
    let close = numbers
        .iter()
        .zip(expected)
        .all(|(a, b)| a.as_f64().is_some_and(|a| (a - b).abs() < 1e-3));
    assert!(
        close && numbers.len() == expected.len(),
        "{found} is not {expected:?}"
    );
}
