//! Totals over a whole input.

use super::histogram::{Bin, Histogram};
use super::namespace_counts::NamespaceCounts;
use super::sum::Sum;
use crate::block::Block;
use crate::config::{Operation, Projection, ReadConfig, SlotKind};
use crate::error::Result;
use crate::number::{self, Float};
use crate::options::{LabelKind, Options};
use crate::read::{BlockReader, Detected, Input, OpenedInput, Tally};

/// What is in an input, as it is written: repeated indices are counted, and not refused or summed.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Stats {
    /// What the input is.
    pub detected: Detected,
    /// What was left out or repaired.
    pub tally: Tally,
    /// The lines that hold an example.
    pub rows: u64,
    /// The events if there are any, and otherwise the rows: VW's "number of examples".
    pub examples: u64,
    /// The runs of equal qids.
    pub queries: u64,
    /// The examples that a learner could not learn from.
    pub unlabelled: u64,
    /// The sum of the examples' weights. An event's weight is that of its first line.
    pub weighted_example_sum: f64,

    /// The sum of the labels that are numbers, or lists of them.
    pub label_sum: f64,
    /// The sum of label times weight. It is 0 for classes and structured labels, as in VW.
    pub weighted_label_sum: f64,
    /// The least and the greatest label.
    pub label_range: Option<(f64, f64)>,
    /// Each distinct label with its count, if they are whole numbers and at most about 4,000.
    pub classes: Option<Vec<(f64, u64)>>,
    /// The finite labels in a few bins.
    pub histogram: Vec<Bin>,

    /// The features of all rows. For VW, those whose value is 0 do not count.
    pub entries: u64,
    /// For VW, its "total feature number": the entries, with a constant for each row.
    pub total_features: Option<u64>,
    /// The least and the greatest index. Slots have none.
    pub index_range: Option<(u64, u64)>,
    /// The least and the greatest number of entries in a row.
    pub row_length_range: Option<(u64, u64)>,
    /// The sum of the values. A slot's id counts as a value, since it is written as one.
    pub value_sum: f64,
    /// The values that are NaN.
    pub nan_values: u64,
    /// The values that are infinite.
    pub infinite_values: u64,
    /// The rows whose indices fall somewhere. It is not counted for hashes, which have no order.
    pub unsorted_rows: Option<u64>,
    /// The rows that have an index twice. It is not counted for hashes.
    pub rows_with_repeats: Option<u64>,
    /// The entries of each of the first thousand namespaces, in order of first appearance.
    pub namespaces: Vec<(Vec<u8>, u64)>,
}

impl Stats {
    /// Whether each row has one label, and those are 0 and 1, or -1 and 1.
    pub fn is_binary(&self) -> bool {
        let within = |pair: [f64; 2]| {
            self.classes.as_ref().is_some_and(|all| all.iter().all(|class| pair.contains(&class.0)))
        };
        self.detected.label != "multilabel" && (within([0.0, 1.0]) || within([-1.0, 1.0]))
    }
}

pub(crate) fn compute_stats<V: Float>(options: &Options, input: Input) -> Result<Stats> {
    let mut reader = BlockReader::<V>::open(
        OpenedInput::open(input, options, Operation::Summary)?,
        Projection::Entries,
    )?;
    let (config, mut labels, mut entries) =
        (reader.config().clone(), LabelTotals::default(), EntryTotals::default());
    reader.for_each_block(|view| {
        labels.add(&config, view.block);
        entries.add(&config, view.block, view.text);
        Ok(())
    })?;
    let (classes, histogram) = labels.histogram.finish();
    let constants = if config.columns.has_constant() { 0 } else { labels.rows };
    Ok(Stats {
        detected: (*reader.detected).clone(),
        tally: reader.tally.clone(),
        rows: labels.rows,
        examples: labels.examples,
        queries: labels.queries,
        unlabelled: labels.unlabelled,
        weighted_example_sum: labels.weights,
        label_sum: labels.sum,
        weighted_label_sum: labels.weighted_sum,
        label_range: labels.range,
        classes,
        histogram,
        entries: entries.count,
        total_features: (config.syntax.dialect.has_namespaces())
            .then_some(entries.count + constants),
        index_range: entries.index_range.filter(|_| config.get_raw_schema().is_none()),
        row_length_range: entries.length_range,
        value_sum: entries.values.total(),
        nan_values: entries.nans,
        infinite_values: entries.infinities,
        unsorted_rows: has_order(&config).then_some(entries.unsorted_rows),
        rows_with_repeats: has_order(&config).then_some(entries.rows_with_repeats),
        namespaces: entries.namespaces.counts,
    })
}

fn has_order(config: &ReadConfig) -> bool {
    !config.syntax.dialect.has_namespaces()
        && config.syntax.schema.is_none()
        && config.columns.bits.is_none()
        && !config.columns.has_vocabulary()
}

#[inline(always)]
fn widen<T: Copy + PartialOrd>(range: &mut Option<(T, T)>, (least, most): (T, T)) {
    let (min, max) = range.get_or_insert((least, most));
    (*min, *max) = (if least < *min { least } else { *min }, if most > *max { most } else { *max });
}

#[derive(Default)]
struct LabelTotals {
    rows: u64,
    examples: u64,
    queries: u64,
    /// With the position of its file.
    last_query: Option<(usize, u64)>,
    unlabelled: u64,
    weights: f64,
    sum: f64,
    weighted_sum: f64,
    range: Option<(f64, f64)>,
    histogram: Histogram,
}

impl LabelTotals {
    fn add<V: Float>(&mut self, config: &ReadConfig, block: &Block<V>) {
        let (labels, weight) = (&block.labels, |row| block.weights.get(row).unwrap_or(1.0));
        let values = labels.values();
        let is_labelled = |row: usize| {
            values.map_or_else(
                || config.syntax.label_type.is_labelled(labels.get(row)),
                |values| !values[row].is_nan(),
            )
        };
        self.rows += block.row_count() as u64;
        let mut add_example = |first: usize, is_labelled: bool| {
            self.examples += 1;
            self.unlabelled += u64::from(!is_labelled);
            self.weights += weight(first);
        };
        match config.syntax.has_events {
            true => block
                .iter_events(0..block.row_count())
                .for_each(|mut rows| add_example(rows.start, rows.any(is_labelled))),
            false => (0..block.row_count()).for_each(|row| add_example(row, is_labelled(row))),
        }
        if self.last_query.is_some() || block.qids.find_first_in(0..block.row_count()).is_some() {
            for query in (0..block.row_count())
                .map(|row| block.qids.get(row).map(|qid| (block.position.source, qid)))
            {
                self.queries += u64::from(
                    std::mem::replace(&mut self.last_query, query) != query && query.is_some(),
                );
            }
        }

        let is_target = values.is_some() && config.syntax.label_kind != Some(LabelKind::Multiclass);
        let numbers = values.or_else(|| labels.numbers("classes.item")).unwrap_or_default();
        for (row, &label) in numbers.iter().enumerate().filter(|(_, label)| !label.is_nan()) {
            self.sum += label;
            self.weighted_sum += if is_target { label * weight(row) } else { 0.0 };
            widen(&mut self.range, (label, label));
            self.histogram.add(label);
        }
    }
}

#[derive(Default)]
struct EntryTotals {
    count: u64,
    index_range: Option<(u64, u64)>,
    length_range: Option<(u64, u64)>,
    values: Sum,
    nans: u64,
    infinities: u64,
    unsorted_rows: u64,
    rows_with_repeats: u64,
    namespaces: NamespaceCounts,
    sorted: Vec<u64>,
}

impl EntryTotals {
    fn add<V: Float>(&mut self, config: &ReadConfig, block: &Block<V>, text: &[u8]) {
        let entries = &block.entries;
        self.count += entries.len() as u64;
        config.runtime.kernel.vectorize(
            #[inline(always)]
            || {
                if config.get_raw_schema().is_none() {
                    self.values.add_all(&entries.values);
                }
                entries
                    .indices
                    .range()
                    .into_iter()
                    .for_each(|range| widen(&mut self.index_range, range));
                let lengths =
                    block.offsets.iter().zip(&block.offsets[1..]).map(|(start, end)| end - start);
                let (least, most) = lengths.fold((u32::MAX, 0), |(least, most), length| {
                    (least.min(length), most.max(length))
                });
                if least <= most {
                    widen(&mut self.length_range, (least.into(), most.into()));
                }
            },
        );
        if let Some(schema) = config.get_raw_schema() {
            for ((index, &value), &field) in
                entries.indices.iter().zip(&entries.values).zip(&entries.fields)
            {
                self.values.add(if schema.slots[field as usize].kind == SlotKind::Ids {
                    index as f64
                } else {
                    value.into()
                });
            }
        }
        if !self.values.total().is_finite() {
            self.nans +=
                entries.values.iter().filter(|&&value| number::is_nan_pattern(value)).count()
                    as u64;
            self.infinities +=
                entries.values.iter().filter(|&&value| number::is_inf_pattern(value)).count()
                    as u64;
        }
        self.namespaces.add(block, text);
        if has_order(config) && !block.has_ascending_rows(config.runtime.kernel) {
            for row in 0..block.row_count() {
                self.sorted.clear();
                self.sorted.extend(
                    block.get_entry_range(row..row + 1).map(|entry| entries.indices.at(entry)),
                );
                self.unsorted_rows += u64::from(!self.sorted.is_sorted());
                self.sorted.sort_unstable();
                self.rows_with_repeats +=
                    u64::from(self.sorted.windows(2).any(|pair| pair[0] == pair[1]));
            }
        }
    }
}
