//! `featline completions`.

use std::io::Write;

use clap::{Arg, ArgMatches, Command, value_parser};
use clap_complete::Shell;

use crate::terminal::Terminal;
use crate::{Failure, SUCCESS};

const EXAMPLE: &str = "\
Example:
  featline completions bash > ~/.local/share/bash-completion/completions/featline";

pub fn command() -> Command {
    let shell = Arg::new("shell").value_name("SHELL").value_parser(value_parser!(Shell));
    Command::new("completions")
        .about("Print a script that completes featline's flags in a shell")
        .after_help(EXAMPLE)
        .arg(shell.required(true))
}

pub fn run(matches: &ArgMatches, terminal: &mut Terminal) -> Result<u8, Failure> {
    let shell = *matches.get_one::<Shell>("shell").expect("it is required");
    // The generator would panic on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut super::all()?, "featline", &mut script);
    terminal.write_all(&script)?;
    Ok(SUCCESS)
}
