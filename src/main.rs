//! The `vkpick` command.

fn main() -> std::process::ExitCode {
    vkpick::cli::main()
}
