//! Every option, with its one name and its one default.

mod choices;
mod hooks;
mod setting;
mod writing;

use std::ops::Range;
use std::sync::Arc;

pub use choices::{
    Duplicates, FieldColumns, Format, LabelKind, NonFinite, OnError, Overflow, Side, ValueType,
};
pub use hooks::Progress;
pub(crate) use hooks::{Hooks, ProgressCallback};
pub(crate) use setting::{Argument, Store, options, unknown_option};
pub use setting::{Description, Takes};
pub use writing::{Part, WeightStyle, WriteOptions};

use crate::error::{Error, ErrorKind, Result, ensure};
use crate::hash::HashMode;
pub use crate::io::compression::Compression;
use crate::kernel::Backend;
use crate::vocabulary::Vocabulary;

options! {
    /// How to read. Each option has the same name here, on the command line and in Python. One
    /// that can be repeated adds to a list each time.
    ///
    /// ```
    /// let data = featline::Options::new().threads(1).index_base(1).load("samples/flowers.svm")?;
    /// assert_eq!(data.matrix.width(), 4);
    /// # Ok::<(), featline::Error>(())
    /// ```
    pub struct Options { hooks: Hooks, }

    "Format" {
        /// The format. By default it is detected from the first lines.
        format(Format): Option<Format> = None,
        /// The label type. By default it is detected from the first lines.
        label(LabelKind): Option<LabelKind> = None,
        /// The names of the classes, between commas. A class is its place in the list, from 1.
        named_labels(&str): Vec<String> = Vec::new(),
        /// Take VW lines between blank lines as one event, whatever the label type.
        multiline(bool): bool = false,
        /// The slots, as `NAME:KIND` between commas. A kind is `label`, `u64`, `f32`, `f32:WIDTH`,
        /// `tag`, `comment` or `skip`, and a name may be a range like `1..26`. MultiSlot needs
        /// it; for `slots` and `hash-slots` it is inferred from the first lines.
        schema(&str): Option<String> = None,
        /// In SVMlight, take an index without a value as having the value 1.
        bare_indices(bool): bool = false,
        /// In SVMlight, let a qid be any word. The word becomes the tag, and its hash the qid.
        named_queries(bool): bool = false,
        /// In SVMlight, let a qid be negative. It is kept as the bits of an `i64`.
        signed_qids(bool): bool = false,
        /// Give each run of equal qids in each file a new qid, counting from 1, so that files or
        /// folds that reuse qids keep separate queries.
        renumber_qids(bool): bool = false,
        /// Take queries, weights and initial scores from each file's `.query` (or `.event`),
        /// `.weight` and `.init` files. By default they are applied to SVMlight where they exist.
        /// With `true` every file must have one; with `false` they are ignored.
        side_files(bool): Option<bool> = None,
    }

    "Values" {
        /// What a matrix does with an index that a row has twice. By default it is an error in
        /// SVMlight, and the values are summed in other formats.
        duplicates(Duplicates): Option<Duplicates> = None,
        /// Refuse a row of a matrix whose indices are not in rising order, as LIBSVM does.
        require_sorted(bool): bool = false,
        /// What becomes of a finite value that is too large for its type.
        overflow(Overflow): Overflow = Overflow::Error,
        /// What becomes of NaN and infinite values. By default they are kept, except that NaN is
        /// an error in VW.
        non_finite(NonFinite): Option<NonFinite> = None,
        /// The comma-separated words or numbers, such as `NA` or `-999`, that mark a missing
        /// value. They are read as NaN, to which `non_finite` then applies.
        missing_values(&str): Vec<String> = Vec::new(),
        /// Keep the zeros that the format's own reader drops: VW's features whose value is 0, and
        /// MultiSlot's padding `1 0`.
        keep_zeros(bool): bool = false,
        /// Keep each row's comment in a loaded data set.
        comments(bool): bool = false,
        /// Keep each row's file, line and byte offset in a loaded data set.
        origins(bool): bool = false,
    }

    "Columns" {
        /// The first index in the file: 0, the default, or 1. With 1, index j becomes column j - 1.
        index_base(u32): Option<u32> = None,
        /// Whether equal indices of different slots or libffm fields share a column. By default
        /// slots are `separate` and libffm fields are `shared`.
        field_columns(FieldColumns): Option<FieldColumns> = None,
        /// The width of the matrix. By default it is the largest column plus one. For hashed
        /// names it must be a power of two, and sets `bits`.
        n_features(u64): Option<u64> = None,
        /// The columns to keep, as numbers and `START:END` ranges between commas. A range leaves
        /// out its end, and a negative bound counts from the width. Columns keep their numbers.
        columns(&str): Vec<String> = Vec::new(),
        /// How many bits of a hash make an index, from 1 to 32. For VW it is 18 by default; in
        /// other formats, giving it hashes the indices.
        bits(u32): Option<u32> = None,
        /// Which VW names are hashed: with `strings`, a name of digits stands for its number.
        hash(HashMode): HashMode = HashMode::Strings,
        /// The seed of the hash.
        hash_seed(u32): u32 = 0,
        /// Give each distinct name a column of its own, in order of first appearance.
        build_vocabulary(bool): bool = false,
        /// The vocabulary that gives each name its column. Names that it lacks are counted and
        /// left out.
        vocabulary(Arc<Vocabulary>): Option<Arc<Vocabulary>> = None,
    }

    "Vowpal Wabbit's features" {
        /// Add VW's constant feature to every row.
        constant(bool): bool = false,
        /// Keep only the namespaces with these full names, between commas. The default
        /// namespace's name is empty.
        namespaces(&str): Vec<String> = Vec::new(),
        /// Leave out the namespaces that start with one of these letters.
        ignore(&str): Vec<String> = Vec::new(),
        /// Keep only the namespaces that start with one of these letters.
        keep(&str): Vec<String> = Vec::new(),
        /// Sort the features of each letter by index and value, and keep the first of each index.
        sort_features(bool): bool = false,
        /// Add n-grams up to length `N`, or with `aN` only for the letter a.
        ngram(&str): Vec<String> = Vec::new(),
        /// Let n-grams skip up to `K` places, or with `aK` only for the letter a.
        skips(&str): Vec<String> = Vec::new(),
        /// Add the products of the features of two or more letters, such as `ab`. A `:` stands
        /// for each letter of the row.
        interactions(&str): Vec<String> = Vec::new(),
        /// Where a letter interacts with itself, make both orders of each pair.
        permutations(bool): bool = false,
        /// Keep interactions that have the same letters in another order.
        leave_duplicate_interactions(bool): bool = false,
    }

    "Which rows" {
        /// Skip the files whose name, or path within an input directory, matches this glob.
        exclude(&str): Vec<String> = Vec::new(),
        /// Read only part `I` of `N`, written `I/N`, counting from 0.
        shard((u64, u64)): Option<(u64, u64)> = None,
        /// Read only the rows that start in the bytes `START:END` of the files laid end to end.
        byte_range(Range<u64>): Option<Range<u64>> = None,
        /// Read only one side of a holdout split.
        holdout(Side): Option<Side> = None,
        /// Hold out every Nth line, event or query.
        holdout_period(u64): u64 = DEFAULT_HOLDOUT_PERIOD,
        /// Hold out everything after this many lines, events or queries, instead of every Nth.
        holdout_after(u64): Option<u64> = None,
    }

    "Faults and limits" {
        /// The comma-separated codes of ambiguities to resolve as the format's own reader does, and
        /// of warnings to suppress.
        allow(&str): Vec<String> = Vec::new(),
        /// What to do with a bad example.
        on_error(OnError): OnError = OnError::Fail,
        /// How many rows may be skipped or repaired: a count, or below 1 a share, which applies
        /// once more than a hundred are bad.
        max_errors(f64): f64 = DEFAULT_MAX_ERRORS,
        /// The longest line that is accepted, in bytes; at most 1 GiB.
        max_line_bytes(usize): usize = 128 << 20,
        /// The longest event that is accepted, and in batches and shards the longest query, in
        /// bytes; at most 1 GiB.
        max_unit_bytes(usize): usize = 128 << 20,
        /// The most rows that one event may have.
        max_event_rows(usize): usize = 1 << 20,
        /// The most features that n-grams and interactions may expand a row, or all rows of one
        /// event, to.
        max_row_features(usize): usize = 1 << 24,
        /// The largest zstd window or xz dictionary that is accepted, in bytes.
        max_window_bytes(u64): u64 = 192 << 20,
    }

    "Speed" {
        /// How many threads parse, the calling one included. With 0, one for each core.
        threads(usize): usize = 0,
        /// The instruction set to use. By default it is the one that the environment variable
        /// FEATLINE_KERNEL names, or else the fastest.
        kernel(Backend): Option<Backend> = None,
        /// How many bytes a thread parses at a time. All shards of one input need the same.
        block_bytes(usize): usize = 128 << 10,
    }
}

const DEFAULT_HOLDOUT_PERIOD: u64 = 10;
const DEFAULT_MAX_ERRORS: f64 = 0.1;
/// Offsets within a block are 31 bits wide, and a block may end in a line of any allowed length.
const MOST_BYTES: usize = 1 << 30;

impl Options {
    /// Refuses values that are out of range, or that contradict each other in any format.
    pub(crate) fn validate(&self) -> Result<()> {
        let has_vocabulary = self.has_vocabulary();
        let is_allowable = |code: &&str| {
            ErrorKind::ALL.iter().any(|kind| kind.code() == *code && kind.is_allowable())
        };
        if let Some(code) = split_items(&self.allow).find(|code| !is_allowable(code)) {
            let allowable = ErrorKind::ALL.iter().filter(|kind| kind.is_allowable());
            let codes: Vec<_> = allowable.map(|kind| kind.code()).collect();
            let message = format!("`allow` takes {}", codes.join(", "));
            return Err(Error::bad_option(message).with_text(code.as_bytes()));
        }
        ensure!(self.index_base.is_none_or(|base| base <= 1), "`index_base` is 0 or 1");
        ensure!(self.bits.is_none_or(|bits| (1..=32).contains(&bits)), "`bits` runs from 1 to 32");
        ensure!(
            self.shard.is_none_or(|(index, count)| index < count),
            "in `shard` I/N, I runs from 0 to N - 1"
        );
        ensure!(
            self.byte_range.as_ref().is_none_or(|range| range.start <= range.end),
            "`byte_range` ends before it starts"
        );
        ensure!(
            self.shard.is_none() || self.byte_range.is_none(),
            "give `shard` or `byte_range`, not both"
        );
        ensure!(
            !(self.is_part() && self.build_vocabulary),
            "`build_vocabulary` would number the names differently in each shard; build it once and pass it as `vocabulary`"
        );
        ensure!(
            !self.build_vocabulary || self.vocabulary.is_none(),
            "give `vocabulary` or `build_vocabulary`, not both"
        );
        ensure!(
            !has_vocabulary || self.bits.or(self.n_features.map(|_| 0)).is_none(),
            "a vocabulary sets the width, so leave out `bits` and `n_features`"
        );
        ensure!(
            !(has_vocabulary && self.sort_features),
            "`sort_features` merges equal hashes, so it cannot be used with a vocabulary"
        );
        ensure!(self.holdout_period > 0, "`holdout_period` is 1 or more");
        ensure!(
            self.holdout_after.is_none() || self.holdout.is_some(),
            "`holdout_after` needs `holdout` to say which side to read"
        );
        ensure!(
            self.holdout_period == DEFAULT_HOLDOUT_PERIOD || self.holdout.is_some(),
            "`holdout_period` needs `holdout` to say which side to read"
        );
        ensure!(
            self.holdout_period == DEFAULT_HOLDOUT_PERIOD || self.holdout_after.is_none(),
            "give `holdout_period` or `holdout_after`, not both"
        );
        ensure!(
            self.ignore.is_empty() || self.keep.is_empty(),
            "give `ignore` or `keep`, not both"
        );
        ensure!(
            !self.interactions.is_empty()
                || !(self.permutations || self.leave_duplicate_interactions),
            "`permutations` and `leave_duplicate_interactions` need `interactions`"
        );
        ensure!(
            !self.has_max_errors() || self.on_error != OnError::Fail,
            "`max_errors` needs `on_error` to be `skip` or `repair`"
        );
        ensure!(self.max_errors >= 0.0, "`max_errors` is 0 or more");
        ensure!(
            (1..=MOST_BYTES / 2).contains(&self.block_bytes),
            "`block_bytes` runs from 1 to 2^29"
        );
        ensure!(
            self.max_line_bytes.max(self.max_unit_bytes) <= MOST_BYTES,
            "`max_line_bytes` and `max_unit_bytes` are at most 2^30"
        );
        Ok(())
    }

    pub(crate) fn has_max_errors(&self) -> bool {
        self.max_errors != DEFAULT_MAX_ERRORS
    }

    /// These options for both sides of the holdout split.
    pub(crate) fn without_holdout(&self) -> Options {
        let holdout_period = DEFAULT_HOLDOUT_PERIOD;
        Options { holdout: None, holdout_after: None, holdout_period, ..self.clone() }
    }

    pub(crate) fn is_part(&self) -> bool {
        self.shard.is_some() || self.byte_range.is_some()
    }

    pub(crate) fn has_vocabulary(&self) -> bool {
        self.build_vocabulary || self.vocabulary.is_some()
    }
}

/// The items of a list option, each of which may hold several between commas.
pub(crate) fn split_items(list: &[String]) -> impl Iterator<Item = &str> {
    list.iter().flat_map(|items| items.split(','))
}
