//! `Pointer`, `vkpick::interact` and `vkpick::viewer`.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use raw_window_handle::{HasDisplayHandle, HasWindowHandle};
use vkpick::glam::DVec3;
use vkpick::interact::{
    Button, CameraControl, Event, EventKind, Input, Modifiers, Rotation, Target,
};
use vkpick::scene::{Bounds, Camera, Projection, Scene, View};
use vkpick::viewer::{self, Window};
use vkpick::{Engine, Method, Pixel, Pointer, Query};

use crate::{CORNER, MIDDLE, SIZE, Stage, assert_near, camera, stage};

/// The events that no handler took.
fn feed(pointer: &mut Pointer, engine: &mut Engine, inputs: &[Input]) -> Vec<Event> {
    let mut unhandled = Vec::new();
    for &input in inputs {
        pointer.input(engine, input).unwrap();
        unhandled.extend(pointer.dispatch(engine).unwrap());
        while pointer.is_waiting() {
            unhandled.extend(pointer.dispatch(engine).unwrap());
        }
    }
    unhandled
}

#[test]
fn a_click_reaches_its_handler() {
    let Stage {
        mut engine, front, ..
    } = stage();
    let node = engine.scene().object(front).unwrap().node.unwrap();
    let clicks: Rc<RefCell<Vec<Event>>> = Rc::default();
    let seen = clicks.clone();
    let mut pointer = Pointer::new();
    pointer
        .hover_with(|at: Pixel| Query::pixel(at).method(Method::Ray))
        .press_with(|at: Pixel| Query::pixel(at).method(Method::Ray))
        .on(Target::Object(front), EventKind::Click, |_, _| {
            panic!("it was removed")
        })
        .off(front)
        .on(
            Target::Node(node),
            EventKind::Click,
            move |event: &mut Event, _: &mut Engine| {
                seen.borrow_mut().push(event.clone());
                event.stop();
            },
        )
        .on(Target::Scene, EventKind::Click, |_, _| {
            panic!("it was stopped")
        });
    pointer.set_scale_factor(1.0);
    pointer.refresh();

    const SHIFT: Modifiers = Modifiers::new(true, false, false);
    let inputs = [
        Input::Modifiers(SHIFT),
        Input::Move(MIDDLE.into()),
        Input::Press(Button::Left),
        Input::Release(Button::Left),
        Input::Press(Button::Right),
        Input::Move(CORNER.into()),
        Input::Press(Button::Middle),
        Input::Cancel,
        Input::Leave,
    ];
    let unhandled = feed(&mut pointer, &mut engine, &inputs);
    for kind in [
        EventKind::Enter,
        EventKind::Press,
        EventKind::Release,
        EventKind::Drag,
        EventKind::Leave,
    ] {
        assert!(unhandled.iter().any(|event| event.kind == kind), "{kind:?}");
    }
    assert!(
        unhandled
            .iter()
            .all(|event| event.kind != EventKind::DoubleClick)
    );

    let [click] = &clicks.take()[..] else {
        panic!("there was one click")
    };
    assert_eq!(
        (click.object(), click.hit.as_ref().map(|hit| hit.id)),
        (Some(front), Some(front))
    );
    assert_eq!([click.at, click.from], [Pixel::from(MIDDLE); 2]);
    assert_eq!(click.button, Some(Button::Left));
    let Modifiers {
        shift,
        control,
        alt,
        ..
    } = click.modifiers;
    assert_eq!([shift, control, alt], [true, false, false]);
}

#[test]
fn drags_move_the_camera() {
    let view = View::new(camera(), SIZE).unwrap();
    let (from, to) = (Pixel::new(32, 24), Pixel::new(40, 24));
    let mut control = CameraControl::default();
    assert_eq!((control.up, control.pivot), (DVec3::Y, None::<DVec3>));
    assert_eq!(control.axes(), [DVec3::X, DVec3::Y, DVec3::Z]);
    for rotation in [Rotation::Turntable, Rotation::Arcball] {
        control.rotation = rotation;
        let turned: Camera = control.orbit(&view, from, to);
        assert!(turned.eye.x < 0.0);
        assert_near(turned.eye.length(), 5.0);
    }
    assert!(control.pan(&view, from, to).target.x < 0.0);
    assert!(control.zoom(&view, from, Some(DVec3::ZERO), 2.0).eye.z < 5.0);
    assert_near(control.look_from(&view, DVec3::X).eye.x, 5.0);

    let bounds = Bounds::of([DVec3::ZERO, DVec3::splat(2.0)]);
    let parallel = control.orthographic(&view, bounds).projection;
    assert!(matches!(parallel, Projection::Orthographic { .. }));
    let pinhole = control.perspective(&view, 30.0).projection;
    assert_eq!(pinhole, Projection::Perspective { fov_degrees: 30.0 });
    let framed: Camera = control.frame(&view, bounds, bounds);
    assert_near(framed.target.distance(DVec3::ONE), 0.0);
}

#[expect(dead_code, reason = "it needs a display, so it is only type-checked")]
fn open_windows<W>(own: Arc<W>, mut engine: Engine) -> Result<(), viewer::Error>
where
    W: HasWindowHandle + HasDisplayHandle + Send + Sync + 'static,
{
    engine.attach_window(own)?;
    engine.present([640_u32, 480])?;
    Window::with_engine(engine).run()?;
    Window::new(Scene::new())
        .title("a title")
        .pointer(Pointer::default())
        .on(
            Target::Scene,
            EventKind::Click,
            |_: &mut Event, _: &mut Engine| {},
        )
        .on_frame(|_: &mut Engine, _: f64| {})
        .run()
}
