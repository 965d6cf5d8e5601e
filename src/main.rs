//! The `trajc` command.

fn main() -> std::process::ExitCode {
    trajc::cli::main(std::env::args_os()).into()
}
