//! Turns the crate's errors into Python's exceptions.

use std::io;
use std::path::PathBuf;

use pyo3::exceptions::{PyKeyError, PyOSError, PyValueError};
use pyo3::prelude::*;
use vkpick::formats::{LoadError, SaveError};
use vkpick::scene::SceneError;

/// The classes are written in Python, so that they have docstrings and can be pickled.
pub mod exceptions {
    pyo3::import_exception!(vkpick._errors, ForkError);
    pyo3::import_exception!(vkpick._errors, GpuError);
    pyo3::import_exception!(vkpick._errors, InternalError);
    pyo3::import_exception!(vkpick._errors, LoadError);
    pyo3::import_exception!(vkpick._errors, TooLargeError);
}

pub type Result<T> = std::result::Result<T, Failure>;

/// An exception that is ready to be raised. Making one needs no GIL.
pub struct Failure(PyErr);

pub fn invalid(message: impl Into<String>) -> Failure {
    Failure(PyValueError::new_err(message.into()))
}

impl From<Failure> for PyErr {
    fn from(failure: Failure) -> Self {
        failure.0
    }
}

impl From<PyErr> for Failure {
    fn from(error: PyErr) -> Self {
        Self(error)
    }
}

impl From<numpy::AsSliceError> for Failure {
    fn from(error: numpy::AsSliceError) -> Self {
        invalid(error.to_string())
    }
}

impl From<SceneError> for Failure {
    fn from(error: SceneError) -> Self {
        match error {
            SceneError::NoSuchObject(_) => Self(PyKeyError::new_err(error.to_string())),
            _ => invalid(error.to_string()),
        }
    }
}

impl From<LoadError> for Failure {
    fn from(error: LoadError) -> Self {
        let message = error.to_string();
        Self(match error {
            LoadError::Unreadable { path, error, .. } if error.raw_os_error().is_some() => {
                os_error(&error, path)
            }
            LoadError::TooLarge { .. } => exceptions::TooLargeError::new_err(message),
            _ => exceptions::LoadError::new_err(message),
        })
    }
}

impl From<SaveError> for Failure {
    fn from(error: SaveError) -> Self {
        match error {
            SaveError::Write { path, cause, .. } => Self(os_error(&cause, path)),
            SaveError::TooLarge { .. } => {
                Self(exceptions::TooLargeError::new_err(error.to_string()))
            }
            _ => invalid(error.to_string()),
        }
    }
}

impl From<vkpick::Error> for Failure {
    fn from(error: vkpick::Error) -> Self {
        use vkpick::Error;
        match error {
            Error::Scene(error) => error.into(),
            Error::Unsupported(reason) => invalid(reason),
            Error::HostMemory { .. } => Self(exceptions::TooLargeError::new_err(error.to_string())),
            _ => Self(exceptions::GpuError::new_err(error.to_string())),
        }
    }
}

/// Given the system's number for it, `OSError` becomes the right subclass, such as `FileNotFoundError`.
fn os_error(error: &io::Error, path: PathBuf) -> PyErr {
    PyOSError::new_err((
        error.raw_os_error(),
        error.to_string(),
        path.into_os_string(),
    ))
}
