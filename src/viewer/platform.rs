//! What the ready window and the inspector need from winit: opening, and input in our own terms.
//! It uses only the public interface, as the inspector does.

use std::sync::Arc;
use std::time::Duration;

use winit::dpi::{PhysicalPosition, Size};
use winit::event::{ElementState, MouseButton, MouseScrollDelta, WindowEvent};
use winit::event_loop::{ActiveEventLoop, EventLoop};
use winit::window::Window;

use vkpick::interact::{Button, Input, Modifiers};
use vkpick::viewer::{Error, Presenter};
use vkpick::{Engine, Pixel};

/// How long the event loop sleeps between looks at a pick in flight.
pub(crate) const POLL_INTERVAL: Duration = Duration::from_millis(2);

pub(crate) fn event_loop() -> Result<EventLoop<()>, Error> {
    EventLoop::new().map_err(|error| {
        let set = |name| {
            Some(format!(
                "{name}={}",
                std::env::var(name).ok().filter(|value| !value.is_empty())?
            ))
        };
        match error {
            winit::error::EventLoopError::Os(_) | winit::error::EventLoopError::NotSupported(_) => {
                log::debug!("{error}");
                Error::NoDisplay(match set("WAYLAND_DISPLAY").or_else(|| set("DISPLAY")) {
                    Some(display) => format!(
                        "the display ({display}) does not answer or its libraries are missing"
                    ),
                    None => {
                        "there is no display (neither DISPLAY nor WAYLAND_DISPLAY is set)".into()
                    }
                })
            }
            other => Error::WindowSystem(other.to_string()),
        }
    })
}

/// Opens a window, and lets the engine draw to it.
pub(crate) fn open(
    event_loop: &ActiveEventLoop,
    title: &str,
    size: Size,
    engine: &mut Engine,
    presenter: &mut Presenter,
) -> Result<Arc<Window>, Error> {
    let attributes = Window::default_attributes()
        .with_title(title)
        .with_inner_size(size);
    let window = Arc::new(
        event_loop
            .create_window(attributes)
            .map_err(|e| Error::WindowSystem(e.to_string()))?,
    );
    // The first frame tries again after a failure that may pass.
    engine
        .attach_window(window.clone())
        .or_else(|error| presenter.tolerate(error, engine))?;
    Ok(window)
}

/// The size to draw at; `None` while there is nothing to draw to.
pub(crate) fn drawable_size(window: &Window) -> Option<[u32; 2]> {
    let size: [u32; 2] = window.inner_size().into();
    (!size.contains(&0)).then_some(size)
}

/// The pointer input in a window event, with pixels counted from the window's corner.
pub(crate) fn pointer_input(event: &WindowEvent) -> Option<Input> {
    Some(match *event {
        WindowEvent::CursorMoved {
            position: PhysicalPosition { x, y },
            ..
        } => Input::Move(Pixel::from_logical(x, y, 1.0)),
        WindowEvent::MouseInput { state, button, .. } => {
            let button = match button {
                MouseButton::Left => Button::Left,
                MouseButton::Right => Button::Right,
                MouseButton::Middle => Button::Middle,
                _ => return None,
            };
            if state == ElementState::Pressed {
                Input::Press(button)
            } else {
                Input::Release(button)
            }
        }
        WindowEvent::ModifiersChanged(modifiers) => {
            let keys = modifiers.state();
            let control = if cfg!(target_os = "macos") {
                keys.super_key()
            } else {
                keys.control_key()
            };
            Input::Modifiers(Modifiers::new(keys.shift_key(), control, keys.alt_key()))
        }
        WindowEvent::CursorLeft { .. } => Input::Leave,
        WindowEvent::Focused(false) => Input::Cancel,
        _ => return None,
    })
}

/// How much a turn of the wheel or a pinch magnifies.
pub(crate) fn zoom_factor(event: &WindowEvent) -> Option<f64> {
    const PER_NOTCH: f64 = 1.15;
    const PIXELS_PER_NOTCH: f64 = 50.0;
    match *event {
        WindowEvent::MouseWheel {
            delta: MouseScrollDelta::LineDelta(_, y),
            ..
        } => Some(PER_NOTCH.powf(y.into())),
        WindowEvent::MouseWheel {
            delta: MouseScrollDelta::PixelDelta(delta),
            ..
        } => Some(PER_NOTCH.powf(delta.y / PIXELS_PER_NOTCH)),
        WindowEvent::PinchGesture { delta, .. } => Some(delta.exp()),
        _ => None,
    }
}
