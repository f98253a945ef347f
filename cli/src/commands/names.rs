//! `featline names`.

use std::io::Write;

use clap::{ArgMatches, Command};
use featline::{Escaped, Options};
use serde_json::json;

use crate::terminal::Terminal;
use crate::{Failure, SUCCESS, arguments};

pub fn command(name: &'static str) -> Command {
    let flags = [
        arguments::inputs(),
        arguments::switch("collisions", "Show only the indices that several names share"),
        arguments::switch("json", "Print a JSON object for each index"),
    ];
    arguments::untyped_reading_command(
        name,
        "Show the names that VW hashes to each index",
        &["train.vw", "--collisions --bits 20 train.vw"],
        flags,
    )
}

pub fn run(
    matches: &ArgMatches,
    options: &Options,
    terminal: &mut Terminal,
) -> Result<u8, Failure> {
    let names = options.hashed_names(arguments::input(matches))?;
    terminal.end_bar();
    let least = if matches.get_flag("collisions") { 2 } else { 1 };
    for (index, names) in names.iter().filter(|(_, names)| names.len() >= least) {
        let names: Vec<_> = names.iter().map(|name| Escaped(name).to_string()).collect();
        match matches.get_flag("json") {
            true => writeln!(terminal, "{}", json!({"index": index, "names": names}))?,
            false => writeln!(terminal, "{index}\t{}", names.join("\t"))?,
        }
    }
    terminal.tell_tally(&names.tally);
    Ok(SUCCESS)
}
