//! A private X server with a mouse, a keyboard and a screen to look at.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc;
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(60);

/// Tries until there is an answer, for what announces no event.
pub fn eventually<T>(what: &str, mut attempt: impl FnMut() -> Option<T>) -> T {
    let started = Instant::now();
    loop {
        if let Some(answer) = attempt() {
            return answer;
        }
        assert!(started.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

/// A program that ends with the test. Its standard error goes to a file.
pub struct Program {
    child: Child,
    lines: mpsc::Receiver<String>,
    errors: tempfile::NamedTempFile,
}

impl Program {
    pub fn start(command: &mut Command) -> Self {
        let errors = tempfile::NamedTempFile::new().unwrap();
        let started = command
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(errors.reopen().unwrap())
            .spawn();
        let mut child = started
            .unwrap_or_else(|error| panic!("cannot start {:?}: {error}", command.get_program()));
        let (output, (sender, lines)) = (
            BufReader::new(child.stdout.take().unwrap()),
            mpsc::channel(),
        );
        std::thread::spawn(move || {
            output
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| sender.send(line))
        });
        Self {
            child,
            lines,
            errors,
        }
    }

    pub fn line(&self) -> String {
        self.lines
            .recv_timeout(PATIENCE)
            .unwrap_or_else(|why| panic!("no more output ({why}): {}", self.errors()))
    }

    /// Those that have not been read, without waiting for more.
    pub fn lines_so_far(&self) -> Vec<String> {
        self.lines.try_iter().collect()
    }

    pub fn errors(&self) -> String {
        std::fs::read_to_string(self.errors.path()).unwrap()
    }

    pub fn status(&mut self) -> Option<ExitStatus> {
        self.child.try_wait().unwrap()
    }

    /// Waits for the end, and returns the exit status and the lines that have not been read.
    pub fn finish(&mut self) -> (Option<i32>, Vec<String>) {
        (
            eventually("the program to end", || self.status()).code(),
            self.lines.iter().collect(),
        )
    }
}

impl Drop for Program {
    /// Asks rather than kills, so that a server removes its socket.
    fn drop(&mut self) {
        if self.status().is_none() {
            _ = Command::new("kill")
                .arg(self.child.id().to_string())
                .status();
            _ = self.child.wait();
        }
    }
}

/// A command that can reach no display, compositor, session bus or files of the user's.
pub fn isolated(program: impl AsRef<std::ffi::OsStr>, folder: &TempDir) -> Command {
    let mut command = Command::new(program);
    command
        .current_dir(folder)
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .env_remove("WAYLAND_SOCKET");
    command.env(
        "DBUS_SESSION_BUS_ADDRESS",
        format!("unix:path={}/no-bus", folder.path().display()),
    );
    command
        .env("XDG_RUNTIME_DIR", folder.path())
        .env("HOME", folder.path())
        .env_remove("XDG_DATA_HOME")
        .env("WINIT_X11_SCALE_FACTOR", "1")
        .env_remove("RUST_LOG");
    command
}

pub struct Desktop {
    _server: Program,
    display: String,
    pub folder: TempDir,
}

impl Desktop {
    /// There is no window manager, so a window's corner is the screen's.
    pub fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let options =
            "-displayfd 1 -screen 0 1800x1000x24 -nolisten tcp -noreset -nocursor -fbdir .";
        let server = Program::start(isolated("Xvfb", &folder).args(options.split(' ')));
        Self {
            display: format!(":{}", server.line()),
            _server: server,
            folder,
        }
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn command(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = isolated(program, &self.folder);
        command.env("DISPLAY", &self.display);
        command
    }

    /// Runs a chain of xdotool commands, and returns what they print.
    pub fn xdotool(&self, script: &str) -> String {
        let output = self
            .command("xdotool")
            .args(script.split_whitespace())
            .output()
            .expect("xdotool is installed");
        assert!(
            output.status.success(),
            "xdotool {script}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    /// Waits for our window, gives it the keyboard, and returns its number.
    pub fn focus_window(&self) -> String {
        let search = || {
            self.command("xdotool")
                .args(["search", "--onlyvisible", "--name", "^vkpick"])
                .output()
                .unwrap()
        };
        let window = eventually("the window", || {
            Some(
                String::from_utf8(search().stdout)
                    .ok()?
                    .lines()
                    .next()?
                    .to_owned(),
            )
        });
        self.xdotool(&format!("windowfocus --sync {window}"));
        window
    }

    /// The top left of the screen. A frame shows a moment after it is presented, so this waits for one that is `ready`.
    pub fn screenshot(&self, size: [u32; 2], ready: impl Fn(&Screenshot) -> bool) -> Screenshot {
        let grab = || {
            // An XWD file: a big-endian header, a colour table, then rows of BGRX.
            let file = std::fs::read(self.path("Xvfb_screen0")).unwrap();
            let header = |field: usize| {
                u32::from_be_bytes(file[4 * field..][..4].try_into().unwrap()) as usize
            };
            let rows = file[header(0) + 12 * header(19)..]
                .chunks(header(12))
                .take(size[1] as usize);
            let pixels = rows.flat_map(|row| {
                row.chunks(4)
                    .take(size[0] as usize)
                    .map(|bgr| [bgr[2], bgr[1], bgr[0]])
            });
            Screenshot {
                width: size[0] as i32,
                pixels: pixels.collect(),
            }
        };
        eventually("the screen to show it", || {
            Some(grab()).filter(|shot| ready(shot) && shot.pixels == grab().pixels)
        })
    }
}

pub struct Screenshot {
    pub width: i32,
    pub pixels: Vec<[u8; 3]>,
}

impl Screenshot {
    pub fn at(&self, pixel: vkpick::Pixel) -> [u8; 3] {
        self.pixels[(pixel.y * self.width + pixel.x) as usize]
    }
}
