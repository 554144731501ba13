//! Moves the camera: around the model, or through it in [walk](walk) mode.

mod walk;

use std::time::Instant;

use glam::{DVec2, DVec3};
use vkpick::interact::CameraControl;
use vkpick::scene::{Bounds, Camera, Projection};
use vkpick::{Hit, Pixel};

pub use self::walk::Stride;
use self::walk::Walk;
use super::document::Document;
use super::sight;
use crate::options::shot::Shot;

/// Wide enough to take in a room.
const STANDING_FOV: f64 = 65.0;

pub struct Navigator {
    pub control: CameraControl,
    walk: Option<Walk>,
    /// What a reset goes back to.
    first_camera: Camera,
    /// The field of view to go back to from an orthographic view.
    fov_degrees: f64,
    /// Set when the user moves the camera by hand, for the event loop to take.
    pub has_steered: bool,
}

impl Default for Navigator {
    fn default() -> Self {
        Self {
            control: CameraControl::default(),
            walk: None,
            first_camera: Camera::default(),
            fov_degrees: 45.0,
            has_steered: false,
        }
    }
}

/// A move that would make the camera degenerate is ignored.
fn set_camera(document: &mut Document, camera: Camera) {
    _ = document.engine.set_camera(camera);
}

impl Navigator {
    /// Gives a new scene its camera. The view must have its size.
    pub fn start(
        &mut self,
        document: &mut Document,
        shot: &Shot,
        window_size: [u32; 2],
    ) -> anyhow::Result<()> {
        let size = document.engine.view().size();
        let mut camera = shot.camera(document.scene(), size)?;
        if document
            .scene()
            .cameras()
            .iter()
            .any(|named| named.camera == camera)
        {
            camera = aimed_into(camera, document.facts().bounds);
            // The panels would otherwise cut off the sides of what the scene's author framed.
            let aspect = |[width, height]: [u32; 2]| f64::from(width) / f64::from(height);
            let widening = aspect(window_size) / aspect(size);
            match &mut camera.projection {
                Projection::Perspective { fov_degrees: fov } if widening > 1.0 => {
                    *fov = 2.0
                        * ((fov.to_radians() / 2.0).tan() * widening)
                            .atan()
                            .to_degrees();
                }
                Projection::Orthographic { height } => *height *= widening.max(1.0),
                _ => {}
            }
        }
        document.engine.set_camera(camera)?;
        self.first_camera = camera;
        self.control.pivot = None;
        self.walk = None;
        Ok(())
    }

    pub fn reset(&mut self, document: &mut Document) {
        self.go_to(document, self.first_camera);
    }

    /// Looks through one of the scene's own cameras.
    pub fn use_scene_camera(&mut self, document: &mut Document, camera: Camera) {
        self.go_to(document, aimed_into(camera, document.facts().bounds));
    }

    fn go_to(&mut self, document: &mut Document, camera: Camera) {
        self.control.pivot = None;
        self.walk = None;
        set_camera(document, camera);
    }

    pub fn frame(&mut self, document: &mut Document, part: Bounds) {
        if !part.is_empty() {
            let camera = self
                .control
                .frame(document.engine.view(), part, document.extent());
            self.go_to(document, camera);
        }
    }

    /// Slides the camera until a point is in the middle of the picture.
    pub fn centre_on(&mut self, document: &mut Document, point: DVec3) {
        let mut camera = *document.engine.view().camera();
        camera.eye += point - camera.target;
        camera.target = point;
        self.go_to(document, camera);
    }

    pub fn look_from(&mut self, document: &mut Document, side: DVec3) {
        self.walk = None;
        set_camera(
            document,
            self.control.look_from(document.engine.view(), side),
        );
    }

    pub fn toggle_orthographic(&mut self, document: &mut Document) {
        let view = *document.engine.view();
        if let Projection::Perspective { fov_degrees } = view.camera().projection {
            self.fov_degrees = fov_degrees;
        }
        self.walk = None;
        let camera = if sight::is_orthographic(&view) {
            self.control.perspective(&view, self.fov_degrees)
        } else {
            self.control.orthographic(&view, document.extent())
        };
        set_camera(document, camera);
    }

    /// Stands the model upright on another axis.
    pub fn set_up(&mut self, document: &mut Document, up: DVec3) {
        self.control.up = up;
        document.engine.look_mut().up = up;
        self.first_camera =
            Camera::overview(document.scene().bounds(), up, document.engine.view().size());
        self.reset(document);
    }

    /// For a drag between two pixels. Walking, it turns the head.
    pub fn orbit(&mut self, document: &mut Document, from: Pixel, to: Pixel) {
        let view = document.engine.view();
        let camera = match self.walk {
            Some(_) => walk::look_round(view, self.control.up, from, to),
            None => self.control.orbit(view, from, to),
        };
        self.steer(document, camera);
    }

    pub fn pan(&mut self, document: &mut Document, from: Pixel, to: Pixel) {
        self.steer(document, self.control.pan(document.engine.view(), from, to));
    }

    /// `hovered` is the point that the pointer was last found on. Walking, the wheel takes steps.
    pub fn zoom(
        &mut self,
        document: &mut Document,
        at: Pixel,
        hovered: Option<DVec3>,
        factor: f64,
    ) {
        if let Some(walk) = &self.walk {
            let camera = walk.step_by_wheel(document, factor);
            return self.steer(document, camera);
        }
        // A hover from before the camera moved, or of something beside the pointer, would pull the view aside.
        let view = document.engine.view();
        let is_under_pointer = |seen: DVec2| seen.distance(sight::centre_of(at)) < 2.0;
        let surface = hovered.filter(|&point| view.project(point).is_some_and(is_under_pointer));
        self.steer(document, self.control.zoom(view, at, surface, factor));
    }

    fn steer(&mut self, document: &mut Document, camera: Camera) {
        set_camera(document, camera);
        self.has_steered = true;
    }

    pub fn double_click(&mut self, document: &mut Document, hit: &Hit) {
        match self.walk {
            Some(_) => self.stand_at(document, hit),
            None => self.control.pivot = Some(hit.position),
        }
    }

    pub fn is_walking(&self) -> bool {
        self.walk.is_some()
    }

    pub fn toggle_walk(&mut self, document: &mut Document) {
        if self.walk.take().is_none() {
            if sight::is_orthographic(document.engine.view()) {
                self.toggle_orthographic(document);
            }
            self.control.pivot = None;
            self.walk = Some(Walk::new(document));
        }
    }

    /// Starts walking on the floor at a point, or in front of a wall.
    pub fn stand_at(&mut self, document: &mut Document, hit: &Hit) {
        let walk = self.walk.take().unwrap_or_else(|| Walk::new(document));
        let mut camera = walk.standing_at(document, hit);
        camera.projection = Projection::Perspective {
            fov_degrees: STANDING_FOV,
        };
        self.go_to(document, camera);
        self.walk = Some(walk);
    }

    /// Notes that a walking key went down or came up.
    pub fn set_stride(
        &mut self,
        document: &mut Document,
        stride: Stride,
        is_held: bool,
        is_running: bool,
    ) {
        self.tick(document, is_running);
        if let Some(walk) = &mut self.walk {
            walk.set_stride(stride, is_held, Instant::now());
        }
    }

    /// Lets go of the walking keys, whose releases will not come.
    pub fn halt(&mut self) {
        if let Some(walk) = &mut self.walk {
            walk.halt();
        }
    }

    pub fn is_striding(&self) -> bool {
        self.walk.as_ref().is_some_and(Walk::is_striding)
    }

    /// Walks on, for the time that has passed.
    pub fn tick(&mut self, document: &mut Document, is_running: bool) {
        let stepped = self
            .walk
            .as_mut()
            .and_then(|walk| walk.tick(document, is_running, Instant::now()));
        if let Some(camera) = stepped {
            self.steer(document, camera);
        }
    }
}

/// A file's camera has only a direction. This puts its target, which it orbits, at the depth of the scene's middle.
fn aimed_into(mut camera: Camera, scene: Bounds) -> Camera {
    let [.., back] = camera.axes();
    let depth = (camera.eye - scene.centre()).dot(back);
    if depth > scene.size().length() * 1e-3 {
        camera.target = camera.eye - back * depth;
    }
    camera
}
