//! Formats the results as Markdown tables, for the terminal and for the documentation.

use std::path::Path;
use std::{env, fs};

use crate::suite::BenchmarkSuite;

pub struct Table {
    headings: Vec<&'static str>,
    pub rows: Vec<Vec<String>>,
}

impl Table {
    pub fn new(headings: &[&'static str]) -> Table {
        Table { headings: headings.to_vec(), rows: Vec::new() }
    }

    /// Omits the columns that are empty in every row.
    fn to_markdown(&self) -> String {
        let has_values = |&column: &usize| self.rows.iter().any(|row| !row[column].is_empty());
        let columns: Vec<_> = (0..self.headings.len()).filter(has_values).collect();
        let format_row = |cells: Vec<&str>| format!("| {} |", cells.join(" | "));
        let mut lines = vec![
            format_row(columns.iter().map(|&column| self.headings[column]).collect()),
            "|---".repeat(columns.len()) + "|",
        ];
        for row in &self.rows {
            lines.push(format_row(columns.iter().map(|&column| &*row[column]).collect()));
        }
        lines.join("\n")
    }
}

/// One row of a speedup table.
#[derive(Clone)]
pub struct Comparison {
    pub title: &'static str,
    pub baseline_title: &'static str,
    pub group: &'static str,
    pub implementation: &'static str,
    /// Other implementations in `group`. The fastest on each input is the baseline.
    pub baselines: &'static [&'static str],
}

pub fn format_ratio(ratio: Option<f64>) -> String {
    ratio.map_or(String::new(), |ratio| format!("{ratio:.*}x", if ratio < 10.0 { 2 } else { 1 }))
}

/// Formats a throughput in MB/s, without the unit.
pub fn format_throughput(bytes: usize, seconds: Option<f64>) -> String {
    seconds.map_or(String::new(), |seconds| format!("{:.0}", bytes as f64 / seconds / 1e6))
}

/// Returns a row for each of `comparisons` that has run, with the geometric mean of its speedups.
pub fn build_speedup_table(suite: &BenchmarkSuite, comparisons: &[Comparison]) -> Table {
    let mut table = Table::new(&["Benchmark", "Baseline", "Speedup", "Lowest speedup (input)"]);
    for &Comparison { title, baseline_title, group, implementation, baselines } in comparisons {
        let speedups: Vec<_> = suite
            .list_inputs(group)
            .filter_map(|input| {
                Some((suite.compute_speedup([group, input, implementation], baselines)?, input))
            })
            .collect();
        let lowest = speedups.iter().min_by(|left, right| left.0.total_cmp(&right.0));
        let Some(&(min_speedup, input)) = lowest else { continue };
        let product: f64 = speedups.iter().map(|(speedup, _)| speedup).product();
        let mean = format_ratio(Some(product.powf(1.0 / speedups.len() as f64)));
        let lowest = match speedups.len() {
            1 => String::new(),
            _ => format!("{} (`{input}`)", format_ratio(Some(min_speedup))),
        };
        table.rows.push(vec![title.into(), baseline_title.into(), mean, lowest]);
    }
    table
}

/// Prints `table` unless it has no rows. If `FEATLINE_UPDATE_DOCS` is set, also replaces the
/// paragraph after the marker `<!-- name -->` in `page`, a path relative to the repository root.
pub fn publish_table(page: &str, name: &str, table: &Table) {
    if table.rows.is_empty() {
        return;
    }
    let markdown = table.to_markdown();
    println!("\n{markdown}");
    if env::var_os("FEATLINE_UPDATE_DOCS").is_some() {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(page);
        let text = fs::read_to_string(&path).expect("the page should be readable");
        let marker = format!("<!-- {name} -->\n");
        let (prefix, rest) =
            text.split_once(&marker).unwrap_or_else(|| panic!("{page} has no marker {marker}"));
        let suffix = rest.find("\n\n").map_or("\n", |table_end| &rest[table_end..]);
        fs::write(&path, [prefix, &marker, &markdown, suffix].concat())
            .expect("the page should be writable");
    }
}
