//! `featline stats`.

use std::io::{self, Write};

use clap::{ArgMatches, Command};
use featline::{Choice, Escaped, Options, Stats};
use serde_json::{Map, Value, json};

use crate::terminal::Terminal;
use crate::{Failure, SUCCESS, arguments};

/// The table leaves out later ones.
const MOST_NAMESPACES: usize = 30;

pub fn command(name: &'static str) -> Command {
    let examples = ["train.svm", "--json --bits 24 train.vw.gz", "--label cb_adf parts/"];
    arguments::reading_command(
        name,
        "Show what is in the data",
        &examples,
        [arguments::inputs(), arguments::switch("json", "Print one JSON object")],
    )
}

pub fn run(
    matches: &ArgMatches,
    options: &Options,
    terminal: &mut Terminal,
) -> Result<u8, Failure> {
    let stats = match arguments::is_f32(matches) {
        Some(true) => options.stats_as::<f32>(arguments::input(matches))?,
        _ => options.stats(arguments::input(matches))?,
    };
    terminal.end_bar();
    match matches.get_flag("json") {
        true => writeln!(terminal, "{}", to_json(&stats))?,
        false => write_table(&stats, terminal)?,
    }
    terminal.tell_tally(&stats.tally);
    Ok(SUCCESS)
}

/// The object that `featline stats --json` prints.
pub fn to_json(stats: &Stats) -> Value {
    let detected = &stats.detected;
    let (min_index, max_index) = stats.index_range.unzip();
    let (min_label, max_label) = stats.label_range.unzip();
    let (min_row_length, max_row_length) = stats.row_length_range.unzip();
    let classes = stats.classes.as_ref().map(|classes| {
        classes
            .iter()
            .map(|(class, count)| (class.to_string(), json!(count)))
            .collect::<Map<_, _>>()
    });
    let histogram = stats
        .histogram
        .iter()
        .map(|bin| json!({"start": float(bin.start), "end": float(bin.end), "count": bin.count}));
    let files = detected.files.iter().map(|path| Escaped::path(path).to_string());
    let namespaces =
        stats.namespaces.iter().map(|(name, count)| (Escaped(name).to_string(), json!(count)));
    json!({
        "format": detected.format.name(),
        "label": detected.label,
        "schema": detected.schema,
        "files": files.collect::<Vec<_>>(),
        "rows": stats.rows,
        "examples": stats.examples,
        "events": detected.has_events.then_some(stats.examples),
        "queries": Some(stats.queries).filter(|&queries| queries > 0),
        "unlabelled": stats.unlabelled,
        "weighted_example_sum": float(stats.weighted_example_sum),
        "label_sum": float(stats.label_sum),
        "weighted_label_sum": float(stats.weighted_label_sum),
        "min_label": min_label.map(float),
        "max_label": max_label.map(float),
        "binary": stats.is_binary(),
        "entries": stats.entries,
        "total_features": stats.total_features,
        "min_index": min_index,
        "max_index": max_index,
        "min_row_length": min_row_length,
        "mean_row_length": (stats.rows > 0).then(|| stats.entries as f64 / stats.rows as f64),
        "max_row_length": max_row_length,
        "value_sum": float(stats.value_sum),
        "nan_values": stats.nan_values,
        "infinite_values": stats.infinite_values,
        "unsorted_rows": stats.unsorted_rows,
        "rows_with_repeats": stats.rows_with_repeats,
        "skipped": stats.tally.skipped_rows,
        "repaired": stats.tally.repaired_rows,
        "unknown_names": stats.tally.unknown_names,
        "classes": classes,
        "histogram": histogram.collect::<Vec<_>>(),
        "namespaces": namespaces.collect::<Map<_, _>>(),
    })
}

/// JSON has no NaN or infinity, so these are strings that Python's `float` reads.
fn float(number: f64) -> Value {
    if number.is_finite() { number.into() } else { number.to_string().into() }
}

fn write_table(stats: &Stats, out: &mut impl Write) -> io::Result<()> {
    const ONLY_IF_ANY: [&str; 8] = [
        "unlabelled",
        "nan_values",
        "infinite_values",
        "unsorted_rows",
        "rows_with_repeats",
        "skipped",
        "repaired",
        "unknown_names",
    ];
    const OF_NUMERIC_LABELS: [&str; 3] = ["label_sum", "weighted_label_sum", "binary"];
    let mut report = to_json(stats);
    report["files"] = stats.detected.files.len().into();
    report["mean_row_length"] =
        report["mean_row_length"].as_f64().map(|mean| (mean * 100.0).round() / 100.0).into();
    for (key, value) in report.as_object().into_iter().flatten() {
        let cell = match value {
            _ if key == "examples" || *value == 0 && ONLY_IF_ANY.contains(&&**key) => continue,
            _ if stats.label_range.is_none() && OF_NUMERIC_LABELS.contains(&&**key) => continue,
            Value::String(text) => Escaped(text.as_bytes()).to_string(),
            Value::Bool(flag) => if *flag { "yes" } else { "no" }.into(),
            Value::Number(number) if number.is_f64() => short(number.as_f64().unwrap_or_default()),
            Value::Number(number) => number.to_string(),
            _ => continue,
        };
        writeln!(out, "{:<22}{cell}", key.replace('_', " "))?;
    }
    let bins = stats.histogram.iter().map(|bin| match bin.start == bin.end {
        true => (short(bin.start), bin.count),
        false => (format!("{} to {}", short(bin.start), short(bin.end)), bin.count),
    });
    write_bars("labels", bins.collect(), out)?;
    let namespaces = stats
        .namespaces
        .iter()
        .take(MOST_NAMESPACES)
        .map(|(name, count)| (format!("|{}", Escaped(name)), *count));
    write_bars("entries by namespace", namespaces.collect(), out)?;
    match stats.namespaces.len().saturating_sub(MOST_NAMESPACES) {
        0 => Ok(()),
        more => writeln!(out, "  and {more} more, which --json lists"),
    }
}

fn write_bars(title: &str, bars: Vec<(String, u64)>, out: &mut impl Write) -> io::Result<()> {
    const WIDTH: u128 = 30;
    let Some(most) = bars.iter().map(|bar| bar.1.max(1)).max() else { return Ok(()) };
    let names = bars.iter().map(|bar| bar.0.chars().count().min(40)).max().unwrap_or(0).max(19);
    let digits = most.to_string().len();
    writeln!(out, "\n{title}")?;
    for (name, count) in bars {
        let bar = "█".repeat((u128::from(count) * WIDTH).div_ceil(most.into()) as usize);
        writeln!(out, "{}", format!("  {name:<names$} {count:>digits$} {bar}").trim_end())?;
    }
    Ok(())
}

/// Twelve digits hide the rounding errors of a long sum.
fn short(number: f64) -> String {
    let shortest = format!("{:?}", format!("{number:.11e}").parse::<f64>().unwrap_or(number));
    shortest.strip_suffix(".0").unwrap_or(&shortest).into()
}
