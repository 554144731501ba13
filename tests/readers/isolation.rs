//! A reader that hangs or crashes is stopped, and every reader can be cancelled.

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use vkpick::formats::{LoadError, Loader};

use crate::samples::ifc::house;
use crate::support::*;

/// Loads an IFC file with a shell script in place of its reader.
fn error_with(loader: Loader, script: &str) -> LoadError {
    let loader = loader.helper(["sh", "-c", script, "sh"]);
    loader
        .load_bytes("a.ifc", house([0.0; 3], [0.0; 3]).as_bytes())
        .unwrap_err()
}

#[cfg(unix)]
#[test]
fn a_reader_that_fails_ends_as_an_error_that_says_how() {
    for (script, words) in [
        ("kill -SEGV $$", "its reader crashed (signal: 11"),
        (
            "echo 'memory allocation failed' >&2; kill -ABRT $$",
            "its reader crashed (memory allocation failed)",
        ),
        (
            "echo 'error: record 7 is wrong' >&2; exit 1",
            "a.ifc: record 7 is wrong",
        ),
        ("echo 'vkpick assembly 1'", "ended early"),
        ("echo 'vkpick assembly 2'", "install it again"),
        ("while :; do :; done", "stopped at its limit of 0.2 s"),
        ("exec sleep 600", "--time-limit"),
    ] {
        let message =
            error_with(Loader::new().time_limit(Duration::from_millis(200)), script).to_string();
        assert!(message.contains(words), "{script}: {message}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn cancelling_ends_a_reader_that_reports_nothing() {
    let folder = Folder::new();
    let id_file = folder.path("id");
    let script = format!(
        "echo $$ > {0}.new; mv {0}.new {0}; exec sleep 600",
        id_file.display()
    );
    let watched = id_file.clone();
    let loader = Loader::new().on_progress(move |_| {
        if watched.exists() {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    });
    assert!(matches!(error_with(loader, &script), LoadError::Cancelled));
    let id = std::fs::read_to_string(id_file).unwrap();
    assert!(!std::path::Path::new("/proc").join(id.trim()).exists());
}

#[test]
fn every_format_reports_rising_progress_and_can_be_cancelled_on_the_way() {
    for (name, bytes) in crate::damage::samples() {
        let reports = Arc::new(Mutex::new(Vec::new()));
        let noted = reports.clone();
        let noting = loader().on_progress(move |done| {
            noted.lock().unwrap().push(done);
            ControlFlow::Continue(())
        });
        noting.load_bytes(name, &bytes).unwrap();
        let reports = reports.lock().unwrap();
        assert!(
            reports.is_sorted() && reports.last() == Some(&1.0),
            "{name}: {reports:?}"
        );
        assert!(
            reports.iter().any(|done| (0.01..0.99).contains(done)),
            "{name}: {reports:?}"
        );

        let cancelling = loader().on_progress(|done| {
            if done > 0.01 {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        assert!(
            matches!(
                cancelling.load_bytes(name, &bytes),
                Err(LoadError::Cancelled)
            ),
            "{name}"
        );
    }
}
