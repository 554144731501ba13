//! A running viewer, and the scene that the tests give it.

use std::process::Command;

use serde_json::Value;
use vkpick::Pixel;
use vkpick::glam::{DVec2, DVec3};
use vkpick::scene::{Camera, View};

use crate::desktop::{Desktop, Program};

/// Plates that face the camera, by name, centre and half size. Their IDs count from 1.
pub type Plates<'a> = &'a [(&'a str, [f64; 3], [f64; 2])];

pub const LEFT: [f64; 3] = [-1.5, 0.0, 0.0];
pub const RIGHT: [f64; 3] = [1.5, 0.0, 0.0];
pub const NOTHING: [f64; 3] = [0.0, -3.0, 0.0];
/// `left` hides `behind`. The diagonal of `right` is 2.5 long.
pub const PLATES: Plates = &[
    ("left", LEFT, [1.0, 1.0]),
    ("right", RIGHT, [0.75, 1.0]),
    ("behind", [-1.65, 0.0, -1.0], [0.5, 0.5]),
];
/// Fills every window.
pub const WALL: Plates = &[("wall", [0.0; 3], [500.0, 500.0])];

pub fn obj(plates: Plates) -> String {
    let plate = |&(name, [x, y, z], [w, h]): &(&str, [f64; 3], [f64; 2])| {
        let corners = [(-w, -h), (w, -h), (w, h), (-w, h)]
            .map(|(dx, dy)| format!("v {} {} {z}\n", x + dx, y + dy));
        format!("o {name}\n{}f -4 -3 -2 -1\n", corners.concat())
    };
    plates.iter().map(plate).collect()
}

/// Makes `command` open `plates.obj` in its folder, from 10 units in front.
pub fn show_plates<'a>(command: &'a mut Command, plates: Plates, options: &str) -> &'a mut Command {
    show_model(command, "plates.obj", &obj(plates), options)
}

fn show_model<'a>(
    command: &'a mut Command,
    name: &str,
    contents: &str,
    options: &str,
) -> &'a mut Command {
    std::fs::write(command.get_current_dir().unwrap().join(name), contents).unwrap();
    let fixed = "--eye 0,0,10 --target 0,0,0 --validate --print-events";
    command
        .arg(name)
        .args(fixed.split(' '))
        .args(options.split_whitespace())
        .env("VKPICK_TRACE_FRAMES", "1")
}

pub const VKPICK: &str = env!("CARGO_BIN_EXE_vkpick");

pub struct Viewer {
    pub program: Program,
    pub desktop: Desktop,
    pub window: String,
    /// The latest frame's trace, and how many there have been.
    pub frame: Value,
    pub frames: usize,
}

impl Viewer {
    pub fn open(plates: Plates, options: &str) -> Self {
        Self::open_with(plates, options, &[])
    }

    pub fn open_with(plates: Plates, options: &str, environment: &[(&str, &str)]) -> Self {
        let desktop = Desktop::new();
        let mut command = desktop.command(VKPICK);
        Self::start(
            desktop,
            show_plates(&mut command, plates, options).envs(environment.iter().copied()),
        )
    }

    /// Opens a file with the panels. With no programs to find, the viewer prompts for paths itself.
    pub fn open_model(name: &str, contents: &str, options: &str) -> Self {
        let desktop = Desktop::new();
        let mut command = desktop.command(VKPICK);
        show_model(&mut command, name, contents, options);
        Self::start(
            desktop,
            command.args(["--size", "1000x480"]).env("PATH", ""),
        )
    }

    /// Runs the viewer on files that are already in the desktop's folder. It prompts for paths itself.
    pub fn launch(desktop: Desktop, arguments: &str) -> Self {
        let mut command = desktop.command(VKPICK);
        command.args(arguments.split_whitespace()).args([
            "--samples",
            "1",
            "--validate",
            "--print-events",
        ]);
        Self::start(
            desktop,
            command.env("VKPICK_TRACE_FRAMES", "1").env("PATH", ""),
        )
    }

    pub fn start(desktop: Desktop, command: &mut Command) -> Self {
        let program = Program::start(command);
        let mut viewer = Self {
            program,
            desktop,
            window: String::new(),
            frame: Value::Null,
            frames: 0,
        };
        viewer.event("ready");
        viewer.event("frame");
        viewer.window = viewer.desktop.focus_window();
        viewer
    }

    /// The next event of a kind. Only frames may be skipped on the way.
    pub fn event(&mut self, kind: &str) -> Value {
        loop {
            let event: Value = serde_json::from_str(&self.program.line()).unwrap();
            if event["event"] == "frame" {
                (self.frame, self.frames) = (event.clone(), self.frames + 1);
            }
            if event["event"] == kind {
                return event;
            }
            assert_eq!(
                event["event"], "frame",
                "{event} came instead of a {kind} event"
            );
        }
    }

    /// Waits for a frame that passes a test; the latest one counts.
    pub fn until(&mut self, test: impl Fn(&Value) -> bool) {
        while !test(&self.frame) {
            self.event("frame");
        }
    }

    /// Waits until both the viewer and the engine have this selection.
    pub fn until_selected(&mut self, ids: &[u32]) {
        self.until(|frame| {
            frame["selected"] == Value::from(ids) && frame["highlighted"] == ids.len()
        });
    }

    pub fn expect_selected(&mut self, ids: &[u32]) -> Value {
        let event = self.event("select");
        assert_eq!(event["selected"], Value::from(ids), "{event}");
        event["hit"].clone()
    }

    pub fn send(&self, script: &str) {
        self.desktop.xdotool(script);
    }

    fn pair(&self, key: &str) -> [u32; 2] {
        serde_json::from_value(self.frame[key].clone()).unwrap()
    }

    /// The latest frame's camera, in the scene's part of the window.
    pub fn view(&self) -> View {
        let args = || {
            self.frame["view"]
                .as_array()
                .unwrap()
                .iter()
                .filter_map(Value::as_str)
        };
        let numbers = |option| {
            let text = args().find_map(|arg: &str| arg.strip_prefix(option))?;
            Some(
                text.split(',')
                    .map(|number| number.parse().unwrap())
                    .collect::<Vec<f64>>(),
            )
        };
        let vector = |option| DVec3::from_slice(&numbers(option).unwrap());
        let mut camera = Camera::look_at(vector("--eye="), vector("--target="));
        camera.up = vector("--up=");
        if let Some(height) = numbers("--ortho=") {
            camera.projection = vkpick::scene::Projection::Orthographic { height: height[0] };
        }
        View::new(camera, self.pair("size")).unwrap()
    }

    /// From the scene's pixels to the window's.
    pub fn in_window(&self, pixel: Pixel) -> Pixel {
        let [x, y] = self.pair("corner");
        Pixel::new(pixel.x + x as i32, pixel.y + y as i32)
    }

    /// The window's pixel that shows a point.
    pub fn pixel_of(&self, point: [f64; 3]) -> Pixel {
        let at = self.view().project(point.into()).unwrap();
        self.in_window(Pixel::new(at.x as i32, at.y as i32))
    }

    /// xdotool's words for moving to a point.
    pub fn to(&self, point: [f64; 3]) -> String {
        move_to(self.pixel_of(point))
    }

    pub fn click(&self, point: [f64; 3]) {
        self.send(&format!("{} click --delay 0 1", self.to(point)));
    }

    /// Waits until a text is on screen, and returns the middle of the one that is drawn last.
    pub fn find_text(&mut self, text: &str) -> Pixel {
        self.until(|frame| shows(frame, text));
        let found = texts(&self.frame).filter(|&(own, _)| own == text).last();
        found.unwrap().1
    }

    pub fn click_text(&mut self, text: &str) {
        let at = self.find_text(text);
        self.send(&format!("{} click --delay 0 1", move_to(at)));
    }

    pub fn type_text(&self, text: &str) {
        let typed = self
            .desktop
            .command("xdotool")
            .args(["type", "--delay", "0", text])
            .status();
        assert!(typed.unwrap().success());
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.desktop.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.desktop.path(name), contents).unwrap();
    }

    pub fn drag(&self, button: u8, path: &[[f64; 3]]) {
        let moves: Vec<_> = path.iter().map(|&point| self.to(point)).collect();
        self.send(&format!(
            "{} mousedown {button} {} mouseup {button}",
            moves[0],
            moves[1..].join(" ")
        ));
    }

    pub fn resize(&mut self, [width, height]: [u32; 2]) {
        self.send(&format!("windowsize {} {width} {height}", self.window));
        self.until(|frame| frame["window"] == Value::from([width, height]));
    }

    /// Clicks the corner pixels of a view of [`WALL`], and checks that each hit lies on that very pixel's ray.
    pub fn check_corner_picks(&mut self) {
        let (view, rect) = (self.view(), self.view().rect());
        let (min, max) = (rect.min(), rect.max());
        for corner in [min, Pixel::new(max.x, min.y), Pixel::new(min.x, max.y), max] {
            self.send(&format!(
                "{} click --delay 0 1",
                move_to(self.in_window(corner))
            ));
            let position = vector(&self.expect_selected(&[1])["position"]);
            let off = view.project(position).unwrap()
                - DVec2::new(corner.x.into(), corner.y.into())
                - 0.5;
            assert!(
                off.length() < 0.1,
                "the pick at {corner:?} in {:?} is off by {off}",
                view.size()
            );
        }
    }

    /// Quits without saving, which fails on any validation error or leak, and checks that no click is unaccounted for.
    pub fn close(self) -> Desktop {
        self.send("key ctrl+q ctrl+d");
        self.expect_exit()
    }

    pub fn expect_exit(mut self) -> Desktop {
        let (status, lines) = self.program.finish();
        assert_eq!(status, Some(0), "{}", self.program.errors());
        assert_eq!(
            lines
                .iter()
                .find(|line| !line.starts_with(r#"{"event":"frame""#)),
            None
        );
        self.desktop
    }
}

/// The texts on screen in a frame, each with its middle.
pub fn texts(frame: &Value) -> impl Iterator<Item = (&str, Pixel)> {
    frame["texts"]
        .as_array()
        .into_iter()
        .flatten()
        .map(|entry| {
            let [x, y] = serde_json::from_value(entry[1].clone()).unwrap();
            (entry[0].as_str().unwrap(), Pixel::new(x, y))
        })
}

pub fn shows(frame: &Value, text: &str) -> bool {
    texts(frame).any(|(own, _)| own == text)
}

/// Whether some text on screen holds these words.
pub fn mentions(frame: &Value, words: &str) -> bool {
    texts(frame).any(|(own, _)| own.contains(words))
}

pub fn move_to(pixel: Pixel) -> String {
    format!("mousemove {} {}", pixel.x, pixel.y)
}

pub fn vector(json: &Value) -> DVec3 {
    DVec3::from_array(serde_json::from_value(json.clone()).unwrap())
}
