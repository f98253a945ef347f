//! The result of a read, in a comparable form. `Debug` prints a float in its shortest round-trip
//! form, so equal strings imply equal bits.

use std::fmt::Debug;
use std::path::PathBuf;

use featline::number::Float;
use featline::{Dataset, Error, Input, Namespace, Options, Row, Tally, Texts};

/// An owned copy of a row's location and content.
#[derive(Clone, Debug, PartialEq)]
pub struct RowSnapshot {
    pub path: Option<PathBuf>,
    pub line: Option<u64>,
    pub offset: u64,
    pub position: u64,
    pub event: Option<u64>,
    pub qid: Option<u64>,
    /// The output of [`format_row_content`].
    pub content: String,
}

/// The rows that a read delivered before it finished or failed, and its return value.
pub struct ReadOutcome {
    pub rows: Vec<RowSnapshot>,
    pub result: Result<Tally, Error>,
}

impl ReadOutcome {
    pub fn read(options: &Options, input: Input) -> ReadOutcome {
        let mut rows = Vec::new();
        let result = options.for_each_row::<f64>(input, |row| {
            rows.push(RowSnapshot {
                path: row.path().map(PathBuf::from),
                line: row.line(),
                offset: row.offset(),
                position: row.position(),
                event: row.event(),
                qid: row.qid(),
                content: format_row_content(row),
            });
        });
        ReadOutcome { rows, result }
    }

    pub fn row_contents(&self) -> Vec<&str> {
        self.rows.iter().map(|row| &*row.content).collect()
    }

    pub fn format_result(&self) -> String {
        match &self.result {
            Ok(tally) => format_tally(tally),
            Err(error) => format_error(error),
        }
    }
}

/// Formats the data of `row`, without its syntax, its location or its empty namespaces.
pub fn format_row_content<V: Float>(row: Row<V>) -> String {
    let entries: Vec<_> =
        row.features().map(|feature| (feature.field, feature.index, feature.value)).collect();
    let format_names = |namespace: Namespace<V>| -> Vec<_> {
        namespace
            .features()
            .map(|feature| format!("{:?}", (namespace.name(), feature.name, feature.string)))
            .collect()
    };
    let names: Vec<_> = row.namespaces().flat_map(format_names).collect();
    let (weight, ids, texts) = (row.weight(), [row.qid(), row.sid()], [row.tag(), row.comment()]);
    format!("{:?} {weight} {ids:?} {texts:?} {entries:?} {names:?}", row.label())
}

pub fn format_error(error: &Error) -> String {
    format!("{error} {:?}", error.access_path())
}

pub fn format_tally(tally: &Tally) -> String {
    let errors: Vec<_> = tally.faults.iter().map(format_error).collect();
    format!("{:?} {errors:?}", [tally.skipped_rows, tally.repaired_rows, tally.unknown_names])
}

/// Formats each row of `data`. The first row of an event also includes the event's metadata.
pub fn format_dataset_rows(data: &Dataset<f64>) -> Vec<String> {
    let format_row = |row: usize| {
        let get_text = |column: &Option<Texts>| {
            let text = column.as_ref().and_then(|texts| texts.iter().nth(row));
            text.map(|text| text.to_string()).unwrap_or_default()
        };
        let texts = [get_text(&data.tags), get_text(&data.comments)];
        let weight = data.weights.as_ref().map_or(1.0, |weights| weights[row]);
        let qid = data.qids.as_ref().and_then(|qids| qids[row]);
        let origin = data.origins.as_ref().map(|origins| origins[row]);
        let event = data.events.iter().flatten().find(|event| event.rows.start == row);
        let event = event.map(|event| (event.rows.len(), event.line, event.outcome));
        let entries: Vec<_> = data.matrix.row(row).collect();
        let label = data.labels.get(row);
        format!("{label:?} {weight} {qid:?} {texts:?} {origin:?} {event:?} {entries:?}")
    };
    (0..data.rows()).map(format_row).collect()
}

/// Like `assert_eq!` on slices, but prints only the first pair of items that differ.
#[track_caller]
pub fn assert_items_eq<T: PartialEq + Debug>(actual: &[T], expected: &[T], context: &dyn Debug) {
    for index in 0..actual.len().max(expected.len()) {
        assert_eq!(actual.get(index), expected.get(index), "item {index} of {context:?}");
    }
}

/// Escapes `bytes` for an assertion message, and abbreviates runs of 100 or more equal bytes.
pub fn format_bytes(bytes: &[u8]) -> String {
    let runs = bytes.chunk_by(|left, right| left == right);
    runs.map(|run| match run.len() {
        0..100 => run.escape_ascii().to_string(),
        length => format!("<'{}' repeated {length} times>", run[0].escape_ascii()),
    })
    .collect()
}

/// Formats the options that differ from their defaults.
pub fn format_options(options: &Options) -> String {
    let pairs = options.describe().into_iter().zip(Options::new().describe());
    let changed = pairs.filter(|(option, default)| option.values != default.values);
    changed.map(|(option, _)| format!("{}={} ", option.name, option.values.join(","))).collect()
}
