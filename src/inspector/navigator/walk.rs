//! Walking through a model. The eye keeps its height over floors and stairs, and passes through walls, as doors do not
//! open.

use std::time::Instant;

use glam::{DQuat, DVec3};
use vkpick::scene::{Camera, Ray, View};
use vkpick::{Filter, Hit, Method, Pixel};

use crate::inspector::document::Document;
use crate::inspector::sight;

/// In metres, and metres a second.
const EYE_HEIGHT: f64 = 1.6;
const HIGHEST_STEP: f64 = 0.28;
const DEEPEST_STEP: f64 = 0.7;
const FROM_WALL: f64 = 1.0;
const SPEED: f64 = 1.8;
const RUNNING: f64 = 3.0;
/// How far ahead the camera's target is, which orbiting turns about afterwards.
const TARGET_DISTANCE: f64 = 3.0;
/// A scene with a diagonal outside this range of metres is no place for a person, who is then scaled to it.
const PLACES: std::ops::RangeInclusive<f64> = 3.0..=5000.0;
const DIAGONAL_WHEN_SCALED: f64 = 30.0;
/// A slow frame does not carry the walker further than this many seconds would.
const LONGEST_TICK: f64 = 0.5;
/// The cosine of the steepest slope that is a floor.
const FLOOR_COSINE: f64 = 0.7;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stride {
    Forward,
    Back,
    Left,
    Right,
    Down,
    Up,
}

pub struct Walk {
    /// In the scene's units.
    metre: f64,
    up: DVec3,
    held: Vec<Stride>,
    last_tick: Instant,
}

impl Walk {
    pub fn new(document: &Document) -> Self {
        let diagonal = document.facts().bounds.size().length();
        let by_unit = 1.0 / document.scene().unit().unwrap_or(1.0);
        let is_place = PLACES.contains(&(diagonal / by_unit)) || !diagonal.is_normal();
        Self {
            metre: if is_place {
                by_unit
            } else {
                diagonal / DIAGONAL_WHEN_SCALED
            },
            up: document.engine.look().up,
            held: Vec::new(),
            last_tick: Instant::now(),
        }
    }

    pub fn set_stride(&mut self, stride: Stride, is_held: bool, now: Instant) {
        self.held.retain(|&other| other != stride);
        self.held.extend(is_held.then_some(stride));
        self.last_tick = now;
    }

    pub fn halt(&mut self) {
        self.held.clear();
    }

    pub fn is_striding(&self) -> bool {
        !self.held.is_empty()
    }

    /// Where the keys that are held have taken the camera since the last tick.
    pub fn tick(
        &mut self,
        document: &mut Document,
        is_running: bool,
        now: Instant,
    ) -> Option<Camera> {
        let seconds = (now - self.last_tick).as_secs_f64().min(LONGEST_TICK);
        self.last_tick = now;
        let ahead = self.heading(document.engine.view());
        let right = ahead.cross(self.up);
        let direction = |stride: &Stride| match stride {
            Stride::Forward => ahead,
            Stride::Back => -ahead,
            Stride::Left => -right,
            Stride::Right => right,
            Stride::Down => -self.up,
            Stride::Up => self.up,
        };
        let direction = self
            .held
            .iter()
            .map(direction)
            .sum::<DVec3>()
            .try_normalize()?;
        let speed = SPEED * if is_running { RUNNING } else { 1.0 };
        Some(self.moved(document, direction * speed * seconds * self.metre))
    }

    pub fn step_by_wheel(&self, document: &mut Document, zoom_factor: f64) -> Camera {
        /// A notch of the wheel magnifies by 1.15, which makes this about 0.4 m.
        const METRES_PER_E_FOLD: f64 = 3.0;
        let ahead = self.heading(document.engine.view());
        self.moved(
            document,
            ahead * zoom_factor.ln() * METRES_PER_E_FOLD * self.metre,
        )
    }

    /// It goes in short steps, so that it climbs stairs however long the frame was.
    fn moved(&self, document: &mut Document, shift: DVec3) -> Camera {
        const STEP_LENGTH: f64 = 0.2;
        let view = *document.engine.view();
        let mut eye = view.camera().eye;
        let steps = (shift.length() / self.metre / STEP_LENGTH)
            .ceil()
            .clamp(1.0, 32.0);
        let is_level = shift.dot(self.up).abs() <= shift.length() * 1e-6;
        for _ in 0..steps as u32 {
            eye += shift / steps;
            // From just above the feet, so that a sofa is walked through and not onto.
            let knee = eye - self.up * (EYE_HEIGHT - HIGHEST_STEP) * self.metre;
            let floor = self.floor_below(document, knee).filter(|_| is_level);
            if let Some(floor) = floor
                .filter(|floor| floor.distance(knee) <= (HIGHEST_STEP + DEEPEST_STEP) * self.metre)
            {
                eye = floor + self.up * EYE_HEIGHT * self.metre;
            }
        }
        self.camera(*view.camera(), eye, sight::forward(&view))
    }

    /// A level camera over the floor at a hit. If that is on a wall or a ceiling, it is over the floor in front of it.
    pub fn standing_at(&self, document: &mut Document, hit: &Hit) -> Camera {
        let view = *document.engine.view();
        let normal = hit.normal.unwrap_or(self.up);
        let (eye, ahead) = if normal.dot(self.up) > FLOOR_COSINE {
            (
                hit.position + self.up * EYE_HEIGHT * self.metre,
                self.heading(&view),
            )
        } else {
            let before = hit.position + normal * FROM_WALL * self.metre;
            let floor = self.floor_below(document, before);
            let eye = floor.map_or(before, |floor| floor + self.up * EYE_HEIGHT * self.metre);
            let facing = (-normal).reject_from_normalized(self.up).try_normalize();
            (eye, facing.unwrap_or(self.heading(&view)))
        };
        self.camera(*view.camera(), eye, ahead)
    }

    fn camera(&self, mut camera: Camera, eye: DVec3, ahead: DVec3) -> Camera {
        camera.eye = eye;
        camera.target = eye + ahead * TARGET_DISTANCE * self.metre;
        camera.up = self.up;
        camera
    }

    /// The level direction that a view faces. Looking straight down, that is toward the top of the picture.
    fn heading(&self, view: &View) -> DVec3 {
        let [right, ..] = view.camera().axes();
        self.up
            .cross(right)
            .normalize_or(self.up.any_orthonormal_vector())
    }

    fn floor_below(&self, document: &mut Document, point: DVec3) -> Option<DVec3> {
        let ray = Ray {
            origin: point,
            direction: -self.up,
        };
        let hits = document
            .engine
            .cast_ray(ray, Method::Ray, false, &Filter::default())
            .ok()?;
        hits.first().map(|hit| hit.position)
    }
}

/// Turns the head for a drag between two pixels, toward where the pointer goes. The image's height is a quarter turn.
pub fn look_round(view: &View, up: DVec3, from: Pixel, to: Pixel) -> Camera {
    /// Just short of straight up, where a camera has no right or left.
    const STEEPEST: f64 = 1.55;
    let angles = (sight::centre_of(to) - sight::centre_of(from)) * std::f64::consts::FRAC_PI_2
        / f64::from(view.size()[1]);
    let mut camera = *view.camera();
    let [right, _, back] = camera.axes();
    let level = DQuat::from_axis_angle(up, -angles.x) * up.cross(right).normalize_or(-back);
    let elevation = (-back.dot(up)).clamp(-1.0, 1.0).asin();
    let (rise, run) = (elevation - angles.y).clamp(-STEEPEST, STEEPEST).sin_cos();
    camera.target = camera.eye + (level * run + up * rise) * camera.eye.distance(camera.target);
    camera.up = up;
    camera
}
