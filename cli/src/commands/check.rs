//! `featline check`.

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;

use clap::{Arg, ArgMatches, Command, value_parser};
use featline::{Error, ErrorKind, Escaped, Findings, Options, Severity};
use serde_json::json;

use super::counted;
use crate::terminal::{self, Terminal};
use crate::{BAD_DATA, Failure, SUCCESS, arguments, status_of};

const SHOWN: u64 = 10;

pub fn command(name: &'static str) -> Command {
    let most = Arg::new("max-findings")
        .long("max-findings")
        .value_name("N")
        .value_parser(value_parser!(u64));
    let flags = [
        arguments::inputs(),
        arguments::switch("json", "Print a JSON object for each finding"),
        arguments::switch("deny-warnings", "Exit with status 1 if there are warnings"),
        most.help(format!(
            "Print at most this many findings of each code [default: {SHOWN}, or with --json all]"
        )),
    ];
    let examples =
        ["train.svm", "--exclude '*.md' data/", "--allow save-command --deny-warnings train.vw"];
    arguments::reading_command(name, "Find every fault and doubtful line", &examples, flags)
}

pub fn run(
    matches: &ArgMatches,
    options: &Options,
    terminal: &mut Terminal,
) -> Result<u8, Failure> {
    let is_json = matches.get_flag("json");
    let most =
        matches.get_one("max-findings").copied().unwrap_or(if is_json { u64::MAX } else { SHOWN });
    let (colour, mut file, mut written) = (terminal::has_colour(&io::stdout()), None, Ok(()));
    let report = |finding: Error| {
        written = match is_json {
            true => write_json(&finding, terminal),
            false => write_drawn(&finding, colour, &mut file, terminal),
        };
        if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    let findings = match arguments::is_f32(matches) {
        Some(false) => options.check::<f64>(arguments::input(matches), most, report)?,
        _ => options.check::<f32>(arguments::input(matches), most, report)?,
    };
    terminal.end_bar();
    match written {
        // A check that was cut short has not passed.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return Ok(BAD_DATA),
        Err(error) => return Err(error.into()),
        Ok(()) if is_json && findings.counts.is_empty() => {}
        Ok(()) if is_json => terminal.tell(&totals(&findings, most)),
        // The status stands even if nobody reads this, and any other failure is met again at the end.
        Ok(()) => _ = writeln!(terminal, "{}", totals(&findings, most)),
    }
    let failures = findings
        .counts
        .into_keys()
        .filter(|kind| kind.severity() != Severity::Warning || matches.get_flag("deny-warnings"));
    Ok(failures.map(status_of).max().unwrap_or(SUCCESS))
}

fn severity(kind: ErrorKind) -> &'static str {
    if kind.severity() == Severity::Warning { "warning" } else { "error" }
}

fn write_json(finding: &Error, out: &mut impl Write) -> io::Result<()> {
    let object = json!({
        "path": finding.path().map(|path| Escaped::path(path).to_string()),
        "line": finding.line(),
        "column": finding.column(),
        "severity": severity(finding.kind()),
        "code": finding.kind().code(),
        "message": finding.message(),
        "access_path": finding.access_path(),
        "hint": finding.hint(),
    });
    writeln!(out, "{object}")
}

/// `file` is the one whose heading was written last.
fn write_drawn(
    finding: &Error,
    colour: bool,
    file: &mut Option<PathBuf>,
    out: &mut impl Write,
) -> io::Result<()> {
    if let Some(path) = finding.path().filter(|&path| file.as_deref() != Some(path)) {
        writeln!(out, "── {} ──\n", Escaped::path(file.insert(path.into())))?;
    }
    writeln!(out, "{}\n", finding.render(colour))?;
    // The next one may be minutes away.
    out.flush()
}

fn totals(findings: &Findings, most: u64) -> String {
    let mut text = String::new();
    for (&kind, &count) in &findings.counts {
        let shown = if count > most { format!(" ({most} shown)") } else { String::new() };
        text += &format!("{count:>9} {}[{}]{shown}\n", severity(kind), kind.code());
    }
    text += &format!(
        "{}, {}",
        counted(findings.errors(), "error"),
        counted(findings.warnings(), "warning")
    );
    if let Some(detected) = &findings.detected {
        let (rows, files) =
            (counted(findings.rows, "row"), counted(detected.files.len() as u64, "file"));
        text += &format!(
            " in {rows} of {files} (format {}, label {})",
            detected.format, detected.label
        );
    }
    text
}
