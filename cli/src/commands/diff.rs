//! `featline diff`.

use std::io::{self, Write};
use std::ops::ControlFlow;

use clap::{Arg, ArgMatches, Command, value_parser};
use featline::{Difference, Escaped, Options};
use serde_json::json;

use super::counted;
use crate::terminal::Terminal;
use crate::{BAD_DATA, Failure, SUCCESS, arguments};

pub fn command(name: &'static str) -> Command {
    let tolerance = Arg::new("tolerance")
        .long("tolerance")
        .value_name("NUMBER")
        .default_value("0")
        .value_parser(value_parser!(f64));
    let most = Arg::new("max-differences")
        .long("max-differences")
        .value_name("N")
        .default_value("100")
        .value_parser(value_parser!(u64));
    let flags = [
        arguments::inputs().num_args(2).value_names(["A", "B"]),
        tolerance.help("How far apart numbers may be; above 1 it is relative"),
        most.help("Print at most this many differences, and count the rest"),
        arguments::switch("json", "Print a JSON object for each difference"),
    ];
    let examples = ["train.vw train.parquet", "--tolerance 1e-6 old.svm new.svm.gz"];
    arguments::reading_command(name, "Show where two data sets differ in meaning", &examples, flags)
}

pub fn run(
    matches: &ArgMatches,
    options: &Options,
    terminal: &mut Terminal,
) -> Result<u8, Failure> {
    let mut inputs = arguments::each_input(matches);
    let inputs = [(); 2].map(|()| inputs.next().expect("clap requires two"));
    let tolerance = *matches.get_one("tolerance").expect("it has a default");
    let most: u64 = *matches.get_one("max-differences").expect("it has a default");
    let names_files = arguments::input_paths(matches).any(|path| path.is_dir());
    let (mut count, mut written) = (0, Ok(()));
    let report = |difference| {
        count += 1;
        written = match matches.get_flag("json") {
            _ if count > most => Ok(()),
            true => write_json(&difference, terminal),
            false => write_line(&difference, names_files, terminal),
        };
        if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let tallies = match arguments::is_f32(matches) {
        None => options.diff(inputs, tolerance, report),
        Some(true) => options.diff_as::<f32>(inputs, tolerance, report),
        Some(false) => options.diff_as::<f64>(inputs, tolerance, report),
    }?;
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return Ok(BAD_DATA),
        written => written?,
    }
    tallies.iter().for_each(|tally| terminal.tell_tally(tally));
    if count > most {
        terminal.tell(&format!("{} ({most} shown)", counted(count, "difference")));
    }
    Ok(if count == 0 { SUCCESS } else { BAD_DATA })
}

fn files(difference: &Difference) -> [Option<String>; 2] {
    difference.paths.each_ref().map(|path| Some(Escaped::path(path.as_ref()?).to_string()))
}

fn write_json(difference: &Difference, out: &mut impl Write) -> io::Result<()> {
    let Difference { access_path, values: [a, b], lines: [a_line, b_line], .. } = difference;
    let [a_path, b_path] = files(difference);
    let object = json!({
        "access_path": access_path,
        "a": a,
        "b": b,
        "a_path": a_path,
        "b_path": b_path,
        "a_line": a_line,
        "b_line": b_line,
    });
    writeln!(out, "{object}")
}

fn write_line(difference: &Difference, names_files: bool, out: &mut impl Write) -> io::Result<()> {
    let sides = files(difference).into_iter().zip(difference.lines);
    let places = sides.filter_map(|(file, line)| match (file.filter(|_| names_files), line) {
        (Some(file), Some(line)) => Some(format!("{file}:{line}")),
        (file, line) => file.or(line.map(|line| format!("line {line}"))),
    });
    let mut places: Vec<_> = places.collect();
    places.dedup();
    match &places[..] {
        [] => writeln!(out, "{difference}")?,
        _ => writeln!(out, "{difference}  ({})", places.join(", "))?,
    }
    // The next one may be minutes away.
    out.flush()
}
