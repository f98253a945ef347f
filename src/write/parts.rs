//! Leaving out the parts of rows that are to be dropped, and refusing those that would be lost.

use crate::block::{Block, DiagnosticText};
use crate::config::{FormatSpec, ReadConfig};
use crate::format::{FormatWriter, WriteError, with_format};
use crate::number::Float;
use crate::options::{Part, WeightStyle, WriteOptions};

/// The first row that has a part which `target` cannot store.
pub(super) fn find_lost_part<V: Float>(
    config: &ReadConfig,
    options: &WriteOptions,
    target: &FormatSpec,
    block: &Block<V>,
) -> Option<(usize, WriteError)> {
    let rows = || 0..block.row_count();
    let first_rows = [
        (
            Part::Weights,
            block.weights.find_first_in(rows()).and_then(|_| {
                rows().find(|&row| block.weights.get(row).is_some_and(|weight| weight != 1.0))
            }),
        ),
        (
            Part::Qids,
            [&block.qids, &block.sids]
                .into_iter()
                .filter_map(|ids| ids.find_first_in(rows()))
                .min(),
        ),
        (
            Part::Tags,
            block.tags.find_first_in(rows()).and_then(|_| {
                rows().find(|&row| block.tags.get(row).is_some_and(|tag| tag.start < tag.end))
            }),
        ),
        (Part::Comments, block.comments.find_first_in(rows())),
        (Part::Fields, block.entries.fields.first().map(|_| block.find_row(0))),
        (
            Part::Events,
            rows().next().filter(|_| config.syntax.has_events && !options.drops(Part::Events)),
        ),
    ];
    let lost = first_rows
        .into_iter()
        .filter(|&(part, _)| !with_format!(target.id, |F| F::can_store(part, config)));
    lost.filter_map(|(part, row)| Some((row?, WriteError::for_part(part))))
        .min_by_key(|lost| lost.0)
}

pub(super) fn drop_parts<V: Float>(options: &WriteOptions, block: &mut Block<V>) {
    options.drop.iter().for_each(|&part| leave_out(part, block));
}

/// The message and the hint for `parts`, which `target` cannot hold.
pub(super) fn describe_rejected_parts(
    parts: &[Part],
    options: &WriteOptions,
    target: &FormatSpec,
) -> DiagnosticText {
    let join = |parts: &[Part], separator| {
        parts.iter().map(ToString::to_string).collect::<Vec<_>>().join(separator)
    };
    let mut hint = format!("set `drop={}` to omit them", join(parts, ","));
    let with_cost = options.clone().weights_as(WeightStyle::Cost);
    let supports_cost = target.write_options.contains(&"weights_as")
        && with_format!(target.id, |F| F::check_options(&with_cost)).is_ok();
    if supports_cost && options.weights_as.is_none() && parts.contains(&Part::Weights) {
        let others: Vec<_> = parts.iter().copied().filter(|&part| part != Part::Weights).collect();
        let drop =
            if others.is_empty() { String::new() } else { format!("drop={} ", join(&others, ",")) };
        hint += &format!("; set `{drop}weights_as=cost` to keep the weights");
    }
    DiagnosticText {
        detail: format!("the rows have {}", join(parts, ", ")),
        hint: Some(hint + "; Parquet holds everything"),
    }
}

fn leave_out<V: Float>(part: Part, block: &mut Block<V>) {
    match part {
        Part::Labels => {
            block.labels.truncate(0);
            (0..block.row_count()).for_each(|_| block.labels.push_default());
        }
        Part::Weights => {
            block.weights.truncate(0);
            block.labels.reset("weight");
        }
        Part::Initial => block.labels.reset("initial"),
        Part::Qids => {
            [&mut block.qids, &mut block.sids].into_iter().for_each(|ids| ids.truncate(0))
        }
        Part::Tags => block.tags.truncate(0),
        Part::Comments => block.comments.truncate(0),
        Part::Fields => block.entries.fields.clear(),
        Part::Names => {
            block.entries.names.clear();
            block.entries.strings.truncate(0);
        }
        Part::Events => {}
    }
}
