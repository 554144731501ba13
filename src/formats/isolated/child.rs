//! A reader's process, and the limits that it is held to.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::process::{self, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use sysinfo::{Pid, ProcessRefreshKind, ProcessesToUpdate, System};

use crate::formats::error::{Fault, Result, ensure, invalid};
use crate::formats::memory::MIB;

/// The processor's time is limited, not the clock's, so that a busy machine refuses nothing more.
const LEAST_TIME: Duration = Duration::from_secs(3);
const SECONDS_PER_MIB: f64 = 100.0;
/// A reader that waits for ever uses no processor, so the clock has a limit too: this many times as long.
const CLOCK_FACTOR: u32 = 20;

const LEAST_MEMORY: usize = 1024 * MIB;
const MEMORY_PER_BYTE: usize = 200;

/// It is killed when it is dropped.
pub(super) struct Child {
    process: process::Child,
    /// Its standard error.
    messages: File,
    started: Instant,
    time_limit: Duration,
    memory_limit: usize,
    system: Option<System>,
}

impl Child {
    pub fn start(
        mut command: Command,
        input_bytes: usize,
        time_limit: Option<Duration>,
    ) -> Result<(Self, ChildStdout)> {
        let messages = tempfile::tempfile()?;
        command
            // A backtrace would bury its last words.
            .env("RUST_BACKTRACE", "0")
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(messages.try_clone()?);
        let mut process = command.spawn().map_err(|error| {
            Fault::Unsupported(format!(
                "its reader, {}, cannot be started: {error}",
                command.get_program().display()
            ))
        })?;
        let output = process.stdout.take().expect("it is piped");
        let for_size = Duration::from_secs_f64(SECONDS_PER_MIB * input_bytes as f64 / MIB as f64);
        let child = Self {
            process,
            messages,
            started: Instant::now(),
            time_limit: time_limit.unwrap_or(LEAST_TIME + for_size),
            memory_limit: LEAST_MEMORY.saturating_add(input_bytes.saturating_mul(MEMORY_PER_BYTE)),
            system: System::new().ok(),
        };
        Ok((child, output))
    }

    pub fn check_limits(&mut self) -> Result<()> {
        let (time, memory) = self.usage().unwrap_or_default();
        ensure!(
            time.max(self.started.elapsed() / CLOCK_FACTOR) <= self.time_limit,
            TooLarge: "its reader was stopped at its limit of {:.1} s; if the file is intricate and not damaged, raise --time-limit",
            self.time_limit.as_secs_f64()
        );
        ensure!(memory <= self.memory_limit as u64, TooLarge: "its reader was stopped at its limit of {} MiB", self.memory_limit / MIB);
        Ok(())
    }

    /// The processor's time so far, and the bytes in memory. `None` where the system does not tell.
    fn usage(&mut self) -> Option<(Duration, u64)> {
        let system = self.system.as_mut()?;
        let id = Pid::from_u32(self.process.id());
        let wanted = ProcessRefreshKind::nothing()
            .with_cpu()
            .with_memory()
            .without_tasks();
        _ = system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), true, wanted);
        let process = system.process(id)?;
        Some((
            Duration::from_millis(process.accumulated_cpu_time()),
            process.memory(),
        ))
    }

    /// Why it failed, once it has closed its output.
    pub fn failure(&mut self) -> Option<Fault> {
        let status = self
            .process
            .wait()
            .ok()
            .filter(|status| !status.success())?;
        let said = self.last_message().unwrap_or_default();
        Some(match said.strip_prefix("error: ") {
            Some(reason) => invalid!("{reason}"),
            None if said.is_empty() => {
                invalid!("its reader crashed ({status}), so the file may be damaged")
            }
            None => invalid!("its reader crashed ({said}), so the file may be damaged"),
        })
    }

    fn last_message(&mut self) -> Option<String> {
        const LONGEST: u64 = 4096;
        let length = self.messages.metadata().ok()?.len();
        self.messages
            .seek(SeekFrom::Start(length.saturating_sub(LONGEST)))
            .ok()?;
        let mut bytes = Vec::new();
        self.messages.read_to_end(&mut bytes).ok()?;
        let text = String::from_utf8_lossy(&bytes);
        // Rust follows its last words with advice on backtraces.
        let mut lines = text
            .lines()
            .filter(|line| !line.is_empty() && !line.starts_with("note: "));
        lines.next_back().map(String::from)
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        // It may have ended already.
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
