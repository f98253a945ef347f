//! The faults of whole events, and what any fault does to a block's rows.

use crate::block::{Block, Diagnostic, Location};
use crate::config::ReadConfig;
use crate::error::ErrorKind;
use crate::label::EventLabels;
use crate::number::Float;

/// Notes the events that are misshapen or too long, unless a bad line has spoilt them already.
pub(super) fn check_events<V: Float>(config: &ReadConfig, block: &mut Block<V>) {
    let spoilt: Vec<_> = block
        .diagnostics
        .iter()
        .filter(|diagnostic| diagnostic.invalidates_example())
        .map(|diagnostic| diagnostic.line.event)
        .collect();
    let mut diagnostics = std::mem::take(&mut block.diagnostics);
    for rows in block.iter_events(0..block.row_count()) {
        let lines = &block.lines[rows.clone()];
        let (first, last) = (lines[0], lines[lines.len() - 1]);
        if lines.len() > config.limits.max_event_rows {
            diagnostics.push(Diagnostic::new(ErrorKind::TooManyRows, first, Location::Line));
            continue;
        } else if spoilt.binary_search(&first.event).is_ok() {
            continue;
        }
        if (last.span.end - first.span.start) as usize > config.limits.max_unit_bytes {
            diagnostics.push(Diagnostic::new(ErrorKind::UnitTooLong, first, Location::Line));
        } else if let Err(fault) =
            config.syntax.label_type.event(EventLabels::new(&block.labels, rows))
        {
            diagnostics.push(Diagnostic::new(
                fault.kind,
                *lines.get(fault.line).unwrap_or(&last),
                Location::Line,
            ));
        }
    }
    block.diagnostics = diagnostics;
}

pub(super) fn remove_invalid_rows<V: Float>(
    config: &ReadConfig,
    goes_on: bool,
    block: &mut Block<V>,
    spare: &mut Block<V>,
) {
    block.diagnostics.sort_by_key(|diagnostic| diagnostic.line.number);
    let bad = block.diagnostics.iter().filter(|diagnostic| diagnostic.invalidates_example());
    let spoilt: Vec<_> =
        bad.clone().map(|diagnostic| config.syntax.get_example_index(&diagnostic.line)).collect();
    if let Some(stop) =
        bad.clone().find(|diagnostic| !goes_on && config.errors.stops_at(diagnostic))
    {
        let example = config.syntax.get_example_index(&stop.line);
        block.truncate(
            block.lines.partition_point(|line| config.syntax.get_example_index(line) < example),
        );
    }
    if !spoilt.is_empty() {
        block.retain_rows(spare, |block, row| {
            spoilt.binary_search(&config.syntax.get_example_index(&block.lines[row])).is_err()
        });
    }
}
