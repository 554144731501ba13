//! Runs a reader that a damaged file can hang or abort, so that it cannot take the program with it.
//!
//! The reader is a child process with limits on its time and memory, and writes its result to a pipe. A program that
//! has named no [helper](super::Loader::helper) gets a thread instead, which can be left behind but not stopped.

mod child;

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use tempfile::TempPath;

use self::child::Child;
use super::error::{Fault, Result, contained, invalid};
use super::job::Job;
use super::source::Span;

/// How often the limits are checked, and the load can be cancelled.
const PATIENCE: Duration = Duration::from_millis(50);

/// One of our own readers: its name on the helper's command line, and what it does with a file.
pub(super) struct Task {
    pub name: &'static str,
    pub run: fn(&Path, &mut (dyn Write + Send)) -> Result<()>,
}

/// A model as a file on disk, since that is how a child gets it.
pub(super) struct Input {
    pub path: PathBuf,
    bytes: usize,
    /// If the model is not its file as it stands, because it was unpacked or decoded, or never was a file.
    copy: Option<TempPath>,
}

impl Input {
    pub fn new(job: &Job, model: Span) -> Result<Self> {
        let bytes = model.len();
        if let Some(path) = job.file_holding(model) {
            return Ok(Self {
                path: std::path::absolute(path)?,
                bytes,
                copy: None,
            });
        }
        let mut copy = tempfile::Builder::new().prefix("vkpick-").tempfile()?;
        copy.write_all(&model.read()?)?;
        let copy = copy.into_temp_path();
        Ok(Self {
            path: copy.to_path_buf(),
            bytes,
            copy: Some(copy),
        })
    }

    pub fn is_copy(&self) -> bool {
        self.copy.is_some()
    }
}

enum Runner {
    Child(Box<Child>),
    Thread(Option<JoinHandle<Result<()>>>),
}

/// What a running reader writes. Dropping it stops the reader.
pub(super) struct Output<'a> {
    job: &'a Job<'a>,
    runner: Runner,
    chunks: Receiver<Vec<u8>>,
    chunk: io::Cursor<Vec<u8>>,
    checked: Instant,
    _input: Input,
}

impl<'a> Output<'a> {
    pub fn of_task(job: &'a Job, task: &'static Task, input: Input) -> Result<Self> {
        if let [program, arguments @ ..] = &job.isolation.helper[..] {
            let mut command = Command::new(program);
            command
                .args(arguments)
                .args([super::HELPER_COMMAND, task.name]);
            return Self::of_program(job, command, input);
        }
        let (pipe, mut writer) = io::pipe()?;
        let path = input.path.clone();
        let thread =
            thread::Builder::new().spawn(move || contained(|| (task.run)(&path, &mut writer)))?;
        Self::start(job, Runner::Thread(Some(thread)), pipe, input)
    }

    /// The file's name becomes the last argument.
    pub fn of_program(job: &'a Job, mut command: Command, input: Input) -> Result<Self> {
        command.arg(&input.path);
        let (child, pipe) = Child::start(command, input.bytes, job.isolation.time_limit)?;
        Self::start(job, Runner::Child(Box::new(child)), pipe, input)
    }

    fn start(
        job: &'a Job,
        runner: Runner,
        mut pipe: impl Read + Send + 'static,
        input: Input,
    ) -> Result<Self> {
        // Reading a pipe cannot time out, so a thread does that. It ends with the pipe, or with this.
        let (sender, chunks) = mpsc::sync_channel(64);
        thread::Builder::new().spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            loop {
                match pipe.read(&mut buffer) {
                    Ok(length @ 1..) if sender.send(buffer[..length].to_vec()).is_ok() => {}
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    _ => return,
                }
            }
        })?;
        Ok(Self {
            job,
            runner,
            chunks,
            chunk: io::Cursor::default(),
            checked: Instant::now(),
            _input: input,
        })
    }

    /// Fills `bytes`. If the reader ends before that, the error says why.
    pub fn read(&mut self, mut bytes: &mut [u8]) -> Result<()> {
        loop {
            let length = self.chunk.read(bytes)?;
            bytes = &mut bytes[length..];
            if bytes.is_empty() {
                return Ok(());
            }
            match self.chunks.recv_timeout(PATIENCE) {
                Ok(chunk) => self.chunk = io::Cursor::new(chunk),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Err(self.early_end()),
            }
            if self.checked.elapsed() >= PATIENCE {
                self.checked = Instant::now();
                self.job.check_cancelled()?;
                if let Runner::Child(child) = &mut self.runner {
                    child.check_limits()?;
                }
            }
        }
    }

    fn early_end(&mut self) -> Fault {
        let fault = match &mut self.runner {
            Runner::Child(child) => child.failure(),
            Runner::Thread(thread) => thread.take().and_then(|thread| thread.join().ok()?.err()),
        };
        fault.unwrap_or_else(|| invalid!("the reader ended early"))
    }
}
