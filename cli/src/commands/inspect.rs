//! `featline inspect`.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::iter;

use clap::{Arg, ArgMatches, Command};
use featline::number::Float;
use featline::{Escaped, Options, OwnedRow, Row};
use serde_json::json;

use crate::terminal::Terminal;
use crate::{Failure, SUCCESS, arguments};

/// Positions as in a Python slice.
#[derive(Clone, Copy)]
struct Slice {
    start: i64,
    end: i64,
}

const FIRST_FEW: Slice = Slice { start: 0, end: 5 };
const ALL: Slice = Slice { start: 0, end: i64::MAX };

pub fn command(name: &'static str) -> Command {
    let rows = Arg::new("rows")
        .long("rows")
        .value_name("A:B")
        .allow_hyphen_values(true)
        .value_parser(slice);
    let flags = [
        arguments::inputs(),
        rows.help(
            "The rows from A up to B, counting from 0; a negative bound counts from the end \
             [default: 0:5]",
        ),
        arguments::switch("all", "Show every row").conflicts_with("rows"),
        arguments::switch("json", "Print a JSON object for each row"),
    ];
    arguments::reading_command(
        name,
        "Show examples as indented trees",
        &["train.vw", "--rows -3: train.svm", "--all --json train.vw"],
        flags,
    )
}

fn slice(text: &str) -> Result<Slice, String> {
    let bound = |text: &str, default| {
        if text.is_empty() {
            Ok(default)
        } else {
            text.parse().map_err(|_| "expected A:B, such as 10:20 or -5:".to_owned())
        }
    };
    match text.split_once(':') {
        Some((start, end)) => {
            Ok(Slice { start: bound(start, ALL.start)?, end: bound(end, ALL.end)? })
        }
        None => bound(text, 0).map(|start: i64| Slice {
            start,
            end: if start == -1 { ALL.end } else { start.saturating_add(1) },
        }),
    }
}

pub fn run(
    matches: &ArgMatches,
    options: &Options,
    terminal: &mut Terminal,
) -> Result<u8, Failure> {
    match arguments::is_f32(matches) {
        Some(true) => inspect::<f32>(matches, options, terminal),
        _ => inspect::<f64>(matches, options, terminal),
    }
}

fn inspect<V: Float>(
    matches: &ArgMatches,
    options: &Options,
    terminal: &mut Terminal,
) -> Result<u8, Failure> {
    let Slice { start, end } = matches
        .get_one("rows")
        .copied()
        .unwrap_or(if matches.get_flag("all") { ALL } else { FIRST_FEW });
    let mut rows = options.rows::<V>(arguments::input(matches))?;
    let (is_json, names_files) = (matches.get_flag("json"), rows.detected().files.len() > 1);
    let is_stream = rows.detected().files.iter().any(|path| !path.is_file());
    let mut gaps = iter::once("").chain(iter::repeat("\n"));
    let mut show = |row: Row<V>| -> io::Result<()> {
        let path = row.path().filter(|_| names_files).map(|path| Escaped::path(path).to_string());
        let gap = gaps.next().unwrap_or_default();
        match (is_json, path) {
            (true, None) => terminal.write_all(row.to_json().as_bytes()),
            (true, Some(path)) => {
                write!(terminal, "{{\"path\":{},{}", json!(path), &row.to_json()[1..])
            }
            (false, None) => writeln!(terminal, "{gap}{row}"),
            (false, Some(path)) => writeln!(terminal, "{gap}path: {path}\n{row}"),
        }?;
        if is_stream { terminal.flush() } else { Ok(()) }
    };

    // A row waits until so many have followed it that its distance from the end cannot matter.
    let delay = start.min(end).min(0).unsigned_abs();
    let (mut waiting, mut count) = (VecDeque::<OwnedRow<V>>::new(), 0);
    while (delay > 0 || count < end)
        && let Some(row) = rows.next_row()?
    {
        count += 1;
        let is_wanted = start >= 0 && count.saturating_sub_unsigned(delay) > start;
        if delay == 0 && is_wanted {
            show(row)?;
        } else if delay > 0 {
            waiting.push_back(row.into_owned());
            if waiting.len() as u64 > delay
                && let Some(oldest) = waiting.pop_front().filter(|_| is_wanted)
            {
                show(oldest.row())?;
            }
        }
    }
    let [start, end] = [start, end].map(|bound| if bound < 0 { count + bound } else { bound });
    let positions = count - waiting.len() as i64..;
    positions
        .zip(&waiting)
        .filter(|(position, _)| (start..end).contains(position))
        .try_for_each(|(_, kept)| show(kept.row()))?;
    terminal.tell_tally(rows.tally());
    Ok(SUCCESS)
}
