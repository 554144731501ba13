//! The `vkpick` command: a file for each subcommand, and the options and file handling that they share.

mod bad_lines;
mod bench;
mod cast;
mod devices;
mod exit;
mod info;
mod lines;

mod output;
mod pick;

mod progress;
mod render;
mod rows;
mod select;
mod setup;
mod verify;
mod view;

use std::error::Error;
use std::ffi::OsString;
use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Context;
use clap::{CommandFactory, Parser, Subcommand};

use crate::formats::{self, HELPER_COMMAND};
use crate::report::printable;
use crate::scene::Scene;

const EXAMPLES: &str = "\
Examples:
  vkpick                                     Open the built-in gallery
  vkpick model.glb                           Inspect a model
  vkpick review.vkpick                       Go on with a saved review
  vkpick --demo crowd --flock                Click among 50,000 walking creatures
  vkpick pick model.glb --at 640,360         Print what is at a pixel
  vkpick render model.glb --ids ids.npy      Write an exact object mask

Exit status: 0 for success (a miss too), 1 for failure, 2 for wrong usage.";

/// Pick exactly what you see in a 3D scene. Without a command, opens the viewer.
#[derive(Parser)]
#[command(name = "vkpick", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    view: view::View,
}

#[derive(Subcommand)]
enum Command {
    Pick(pick::Pick),
    Select(select::Select),
    Render(render::Render),
    Cast(cast::Cast),
    Info(info::Info),
    Devices(devices::Devices),
    Bench(bench::Bench),
    Verify(verify::Verify),
    /// Runs a reader for a loader in another process
    #[command(name = HELPER_COMMAND, hide = true)]
    Helper {
        reader: String,
        file: PathBuf,
    },
    /// Print a completion script for a shell
    #[command(after_help = "Example:\n  source <(vkpick completions bash)")]
    Completions {
        /// The shell that will read the script
        shell: clap_complete::Shell,
    },
}

/// Runs the command with the process's arguments.
pub fn main() -> ExitCode {
    let own_command = std::env::current_exe().into_iter().map(Into::into);
    main_with(own_command.collect(), std::env::args_os(), None).into()
}

/// Runs the command for a program that wraps it, and returns the exit status. `own_command` starts that program
/// again. The first argument is its name. If the viewer opens, it shows `scene`, where there is one.
///
/// It takes over the process as `main` would: it sets the logger and signal handlers, and may exit. Call it once.
pub fn main_with(
    own_command: Vec<OsString>,
    arguments: impl IntoIterator<Item = OsString>,
    scene: Option<Scene>,
) -> u8 {
    let cli = Cli::parse_from(arguments);
    crate::options::source::OWN_COMMAND.get_or_init(|| own_command);
    start_logging();
    exit::status(start_threads().and_then(|()| run(cli, scene)))
}

/// Rayon would otherwise start its threads when they are first needed, and panic if the system has none to give.
fn start_threads() -> anyhow::Result<()> {
    match rayon::ThreadPoolBuilder::new().build_global() {
        // An error without a cause says that the program which called us has started them already.
        Err(error) if error.source().is_some() => Err(error).context(
            "there is not enough memory to start threads, or a limit on their number is reached",
        ),
        _ => Ok(()),
    }
}

/// If the command's scene is a scene file, fills in from it what the command line leaves open.
fn read_scene_file(cli: &mut Cli) -> anyhow::Result<()> {
    let (setup, style) = match &mut cli.command {
        None => (&mut cli.view.setup, Some(&mut cli.view.style)),
        Some(Command::Pick(pick)) => (&mut pick.setup, None),
        Some(Command::Select(select)) => (&mut select.setup, None),
        Some(Command::Render(render)) => (&mut render.setup, Some(&mut render.style)),
        Some(Command::Cast(cast)) => (&mut cast.setup, None),
        Some(Command::Info(info)) => (&mut info.setup, None),
        Some(Command::Bench(bench)) => (&mut bench.setup, Some(&mut bench.style)),
        Some(Command::Verify(verify)) => (&mut verify.setup, None),
        Some(Command::Devices(_) | Command::Helper { .. } | Command::Completions { .. }) => {
            return Ok(());
        }
    };
    setup.read_scene_file(style)
}

fn run(mut cli: Cli, scene: Option<Scene>) -> anyhow::Result<()> {
    read_scene_file(&mut cli)?;
    match cli.command {
        None => cli.view.run(scene),
        Some(Command::Pick(pick)) => pick.run(),
        Some(Command::Select(select)) => select.run(),
        Some(Command::Render(render)) => render.run(),
        Some(Command::Cast(cast)) => cast.run(),
        Some(Command::Info(info)) => info.run(),
        Some(Command::Devices(devices)) => devices.run(),
        Some(Command::Bench(bench)) => bench.run(),
        Some(Command::Verify(verify)) => verify.run(),
        Some(Command::Helper { reader, file }) => {
            formats::run_task(&reader, &file).map_err(anyhow::Error::msg)
        }
        Some(Command::Completions { shell }) => print_completions(shell),
    }
}

fn start_logging() {
    const SHOWN: &str = "vkpick=warn,vkpick::note=info";
    env_logger::Builder::from_env(env_logger::Env::new().filter_or("VKPICK_LOG", SHOWN))
        .format(|out, record| {
            let level = match record.level() {
                log::Level::Error => "error",
                log::Level::Warn => "warning",
                _ => "note",
            };
            writeln!(out, "{level}: {}", printable(&record.args().to_string()))
        })
        .init();
}

fn print_completions(shell: clap_complete::Shell) -> anyhow::Result<()> {
    // The generator panics if it cannot write, as on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "vkpick", &mut script);
    output::print(|out| out.write_all(&script))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_example_in_the_help_parses() {
        Cli::command().debug_assert();
        let root = Cli::command();
        for command in root
            .get_subcommands()
            .chain([&root])
            .filter(|command| command.get_name() != "completions" && !command.is_hide_set())
        {
            let help = command
                .get_after_help()
                .expect("every command has examples")
                .to_string();
            for example in help.lines().filter(|line| line.starts_with("  vkpick")) {
                let words = example.trim().split("  ").next().unwrap().split(' ');
                assert!(Cli::try_parse_from(words).is_ok(), "{example}");
            }
        }
    }
}
