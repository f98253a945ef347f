//! The options of writing.

use super::{Format, options};
use crate::choice::choices;
use crate::io::compression::Compression;

choices! {
    /// A part of a row that a conversion can be told to leave out.
    pub enum Part {
        /// The labels.
        Labels = "labels",
        /// The weights.
        Weights = "weights",
        /// The initial predictions of VW's simple labels.
        Initial = "initial",
        /// The qids and sids.
        Qids = "qids",
        /// The tags.
        Tags = "tags",
        /// The comments.
        Comments = "comments",
        /// The fields or slots of the features.
        Fields = "fields",
        /// The grouping of lines into events.
        Events = "events",
        /// The names of VW's features. Their indices stay.
        Names = "names",
    }
}

choices! {
    /// How a weight is written in SVMlight.
    pub enum WeightStyle {
        /// `1 cost:2`, which SVMlight reads.
        Cost = "cost",
        /// `1:2`, which XGBoost reads.
        Label = "label",
    }
}

options! {
    /// How to write. Each option has the same name here, on the command line and in Python.
    /// [`Options::convert`](crate::Options::convert) has an example.
    pub struct WriteOptions {}

    "Writing" {
        /// The format to write. By default the output's name tells.
        to(Format): Option<Format> = None,
        /// The compression. By default the output's name tells, and Parquet uses Snappy.
        compression(Compression): Option<Compression> = None,
        /// Replace the output if it exists.
        force(bool): bool = false,
        /// A part of the rows to leave out. Without this, a part that the target cannot hold is an
        /// error.
        drop(Part): Vec<Part> = Vec::new(),
        /// Round the values in text to this many significant digits. By default each is the
        /// shortest text that reads back to the same bits.
        precision(u32): Option<u32> = None,
        /// In a name, tag or comment, write `%XX` for each `%` and each byte that would change
        /// the line's meaning.
        escape(bool): bool = false,
        /// The index that column 0 gets in SVMlight, libffm and MultiSlot. LIBSVM and Spark need 1.
        /// If the input's features are numbered, `index_base` must be given too.
        output_base(u32): u32 = 0,
        /// How SVMlight holds weights. By default they stay as an SVMlight input has them, and
        /// those of other inputs are an error, since scikit-learn reads neither style.
        weights_as(WeightStyle): Option<WeightStyle> = None,
        /// In SVMlight, write an index alone where its value is 1.
        omit_ones(bool): bool = false,
        /// Start SVMlight with an Extreme Classification header. This reads the input twice.
        header(bool): bool = false,
        /// The version of VW that will read a cache: 9.0.0 or later. By default 9.11.9.
        cache_version(&str): Option<String> = None,
        /// In Arrow and Parquet, store texts as bytes, which need not be UTF-8.
        binary_text(bool): bool = false,
        /// Write the test side of the holdout split to this file, and the other to the output.
        /// This reads the input twice.
        holdout_output(&str): Option<String> = None,
        /// Build a vocabulary, unless one is given, and write it to this file.
        save_vocabulary(&str): Option<String> = None,
    }
}

impl WriteOptions {
    pub(crate) fn drops(&self, part: Part) -> bool {
        self.drop.contains(&part)
    }
}
