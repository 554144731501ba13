//! The `vkpick` command.

#[global_allocator]
static ALLOCATOR: vkpick::cli::Allocator = vkpick::cli::Allocator;

fn main() -> std::process::ExitCode {
    vkpick::cli::main()
}
