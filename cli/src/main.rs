//! The `featline` command.

fn main() -> std::process::ExitCode {
    featline_cli::run(std::env::args_os()).into()
}
