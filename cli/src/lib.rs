//! The `featline` command, as a library so that the Python package can hold it too.

mod arguments;
mod commands;
mod signals;
mod terminal;

use std::ffi::OsString;
use std::io::{self, Write};

pub use commands::stats::to_json as stats_json;
use featline::ErrorKind;
use terminal::Terminal;

const SUCCESS: u8 = 0;
const BAD_DATA: u8 = 1;
const BAD_USAGE: u8 = 2;

/// Why a command stopped.
enum Failure {
    Library(featline::Error),
    Output(io::Error),
}

impl From<featline::Error> for Failure {
    fn from(error: featline::Error) -> Self {
        Failure::Library(error)
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Failure::Output(error)
    }
}

/// Runs the command line `arguments`, of which the first is the program's name, and gives the exit
/// status.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let mut terminal = Terminal::new();
    let outcome = dispatch(arguments, &mut terminal);
    let flushed = terminal.flush();
    let (message, status) = match (outcome, flushed) {
        (Err(Failure::Library(error)), _) => {
            (error.render(terminal::has_colour(&io::stderr())), status_of(error.kind()))
        }
        (Err(Failure::Output(error)), _) | (_, Err(error)) if !is_broken_pipe(&error) => {
            (format!("error: cannot write the output: {error}"), BAD_USAGE)
        }
        (outcome, _) => return outcome.unwrap_or(SUCCESS),
    };
    terminal.tell(&message);
    status
}

fn is_broken_pipe(error: &io::Error) -> bool {
    error.kind() == io::ErrorKind::BrokenPipe
}

fn status_of(kind: ErrorKind) -> u8 {
    use ErrorKind::*;
    match kind {
        BadOption | Open | NotRepeatable | NotBuilt | Write | OutputExists => BAD_USAGE,
        _ => BAD_DATA,
    }
}

fn dispatch(
    arguments: impl IntoIterator<Item = OsString>,
    terminal: &mut Terminal,
) -> Result<u8, Failure> {
    let parsed = commands::all()?.try_get_matches_from(arguments);
    let matches = match parsed.and_then(arguments::refuse_second_dash) {
        Ok(matches) => matches,
        Err(message) => return Ok(message.print().map(|()| message.exit_code() as u8)?),
    };
    commands::run(&matches, terminal)
}
