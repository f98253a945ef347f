//! The commands, each with its flags and its work.

mod check;
mod completions;
mod convert;
mod diff;
mod inspect;
mod names;
pub mod stats;

use clap::{ArgMatches, Command};
use featline::Options;
use featline::kernel::Kernel;

use crate::terminal::Terminal;
use crate::{Failure, arguments};

type Flags = fn(&'static str) -> Command;
type Run = fn(&ArgMatches, &Options, &mut Terminal) -> Result<u8, Failure>;

const COMMANDS: [(&str, Flags, Run); 6] = [
    ("stats", stats::command, stats::run),
    ("check", check::command, check::run),
    ("inspect", inspect::command, inspect::run),
    ("diff", diff::command, diff::run),
    ("convert", convert::command, convert::run),
    ("names", names::command, names::run),
];

const ABOUT: &str = "\
Read, check and convert sparse machine-learning data: SVMlight/LIBSVM, Vowpal Wabbit, libffm and \
MultiSlot";

const EXAMPLES: &str = "\
Examples:
  featline stats train.svm
  featline check data/
  featline convert train.vw -o train.parquet

The exit status is 0 for success, 1 for bad or differing data, and 2 for wrong usage or a file that \
cannot be opened.";

pub fn all() -> featline::Result<Command> {
    let kernel = Kernel::select(None)?.backend();
    Ok(Command::new("featline")
        .bin_name("featline")
        .about(ABOUT)
        .after_help(EXAMPLES)
        .version(format!("{} (kernel: {kernel})", env!("CARGO_PKG_VERSION")))
        .subcommand_required(true)
        .arg_required_else_help(true)
        .subcommands(COMMANDS.map(|(name, command, _)| command(name)))
        .subcommand(completions::command()))
}

pub fn run(matches: &ArgMatches, terminal: &mut Terminal) -> Result<u8, Failure> {
    let (name, matches) = matches.subcommand().expect("clap requires a command");
    match COMMANDS.iter().find(|command| command.0 == name) {
        Some((.., run)) => run(matches, &terminal.watch(arguments::options(matches)?), terminal),
        None => completions::run(matches, terminal),
    }
}

/// `count` and `noun`, in the plural if need be.
fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
