//! Generates valid data from arbitrary bytes, for fuzzing your own loader. Requires the Cargo
//! feature `arbitrary`.
//!
//! [`Examples`] is a generated file together with its expected parse result. [`OwnedRow`],
//! [`Labels`] and the option enums also implement [`Arbitrary`].
//!
//! ```
//! use arbitrary::Unstructured;
//! use featline::{Input, arbitrary::Examples};
//!
//! let bytes: Vec<u8> = (0..=255).rev().collect();
//! let examples: Examples = Unstructured::new(&bytes).arbitrary()?;
//! let data = examples.options().load(Input::bytes(&examples.text))?;
//! assert_eq!(data.rows(), examples.rows.len());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod labels;
mod line;

use arbitrary::{Arbitrary, Error, Result, Unstructured};

use crate::choice::Choice;
use crate::format::{create_label_type, get_spec};
use crate::hash::HashMode;
use crate::label::Labels;
use crate::number::Float;
use crate::options::{
    Compression, Duplicates, Format, LabelKind, NonFinite, OnError, Options, Overflow, Side,
};
use crate::{LineParser, OwnedRow};

/// A valid file with arbitrary whitespace and line terminators, and its expected parse result.
///
/// The expected result is generated without a parser, so it can serve as a test oracle.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Examples {
    /// One of [`TEXT_FORMATS`](Self::TEXT_FORMATS).
    pub format: Format,
    /// The label type.
    pub label: LabelKind,
    /// The contents of the file.
    pub text: Vec<u8>,
    /// The expected label of each row.
    pub labels: Labels,
    /// The expected rows, without their labels. Never empty.
    pub rows: Vec<Example>,
}

/// One expected row of [`Examples`], without its label.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Example {
    /// The line number, starting at 1.
    pub line: u64,
    /// The byte offset of the line in [`Examples::text`].
    pub offset: usize,
    /// Whether the row belongs to the same event or query as the previous row.
    pub continues: bool,
    /// The row's weight, 1 by default.
    pub weight: f64,
    /// The SVMlight query id.
    pub qid: Option<u64>,
    /// The VW tag.
    pub tag: Option<String>,
    /// The SVMlight comment, without the leading `#`.
    pub comment: Option<String>,
    /// The features, in file order.
    pub entries: Vec<Entry>,
}

/// One feature of an [`Example`].
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Entry {
    /// The feature index. For VW, this is the low 18 bits of the hash.
    pub index: u64,
    /// The feature value, which is within the range of `f32`.
    pub value: f64,
    /// The libffm field, or the slot's index in the schema.
    pub field: Option<u32>,
    /// For VW, the namespace name and the feature name.
    pub names: Option<[String; 2]>,
}

impl Examples {
    /// The formats that can be generated.
    pub const TEXT_FORMATS: &[Format] = &[
        Format::Svmlight,
        Format::Vw,
        Format::Libffm,
        Format::Multislot,
        Format::Slots,
        Format::HashSlots,
    ];

    /// Generates a file in `format`, with any label type that the format supports. Generation stops
    /// when `u` is exhausted, or after at most 60 examples (rows or multiline events).
    ///
    /// Returns [`Error::IncorrectFormat`] unless `format` is in [`TEXT_FORMATS`](Self::TEXT_FORMATS).
    pub fn in_format(u: &mut Unstructured, format: Format) -> Result<Examples> {
        if !Self::TEXT_FORMATS.contains(&format) {
            return Err(Error::IncorrectFormat);
        }
        let is_supported =
            |kind: &LabelKind| !get_spec(format).has_slots() || *kind == LabelKind::Simple;
        let kinds = LabelKind::ALL.iter().copied().filter(is_supported);
        let label_types: Vec<_> = kinds
            .filter_map(|kind| Some((kind, create_label_type(kind, get_spec(format), &[]).ok()?)))
            .collect();
        let (label, label_type) = u.choose(&label_types)?;
        let mut labels = Labels::new(label_type.columns());

        let newline = *u.choose(&["\n", "\r\n", "\r"])?;
        let has_queries = format == Format::Svmlight && u.arbitrary()?;
        let (mut text, mut rows) = (String::new(), Vec::<Example>::new());
        let (mut line_number, mut qid) = (0, 0);
        for _ in 0..u.int_in_range(1..=60)? {
            let needs_separator = label_type.has_events() && !rows.is_empty();
            for _ in 0..usize::from(needs_separator) + usize::from(choose_rarely(u)?) {
                let comment = if format == Format::Svmlight { "# qid:1" } else { "" };
                text.extend([*u.choose(&["", " \t", comment])?, newline]);
                line_number += 1;
            }
            let continues_query = has_queries && !rows.is_empty() && u.ratio(2, 3)?;
            qid += u64::from(!continues_query);
            let lines = labels::generate_labels(u, format, *label, &mut labels)?;
            for (index, label_tokens) in lines.iter().enumerate() {
                line_number += 1;
                let mut row = Example {
                    line: line_number,
                    offset: text.len(),
                    continues: continues_query || index > 0,
                    weight: labels.numbers("weight").map_or(1.0, |weights| weights[rows.len()]),
                    qid: has_queries.then_some(qid),
                    ..Example::default()
                };
                text += &line::generate_line(u, format, label_tokens, &mut row)?;
                text += newline;
                rows.push(row);
            }
            if u.is_empty() {
                break;
            }
        }
        if choose_rarely(u)? {
            text.truncate(text.len() - newline.len());
        }
        Ok(Examples { format, label: *label, text: text.into(), labels, rows })
    }

    /// Returns the options for reading the file: its format, its label type and, for a slot format,
    /// its schema.
    pub fn options(&self) -> Options {
        let options = Options::new().format(self.format).label(self.label);
        if get_spec(self.format).has_slots() { options.schema(line::SCHEMA) } else { options }
    }
}

impl Arbitrary<'_> for Examples {
    fn arbitrary(u: &mut Unstructured) -> Result<Self> {
        use Format::{Libffm, Svmlight, Vw};
        // Formats with a more complex grammar are chosen more often.
        let formats = [&[Svmlight, Svmlight, Vw, Vw, Vw, Vw, Vw, Libffm], Self::TEXT_FORMATS];
        let format = *u.choose(&formats.concat())?;
        Examples::in_format(u, format)
    }
}

/// Generates valid labels of any built-in type.
impl Arbitrary<'_> for Labels {
    fn arbitrary(u: &mut Unstructured) -> Result<Self> {
        Ok(Examples::arbitrary(u)?.labels)
    }
}

/// Generates a valid row of any text format and label type.
impl<V: Float> Arbitrary<'_> for OwnedRow<V> {
    fn arbitrary(u: &mut Unstructured) -> Result<Self> {
        let bytes = u.bytes(u.len().min(256))?;
        let examples = Examples::arbitrary(&mut Unstructured::new(bytes))?;
        let rest = &examples.text[u.choose(&examples.rows)?.offset..];
        let row = LineParser::with_options(&examples.options())
            .and_then(|parser| parser.parse_owned(&rest[..crate::text::get_line_length(rest)]));
        Ok(row.ok().flatten().expect("a generated line should be valid"))
    }
}

macro_rules! impl_arbitrary_for_choices {
    ($($choice:ty),+) => {$(
        impl Arbitrary<'_> for $choice {
            fn arbitrary(u: &mut Unstructured) -> Result<Self> {
                u.choose(Self::ALL).copied()
            }
        }
    )+};
}
impl_arbitrary_for_choices!(Format, LabelKind, Compression, HashMode, Side);
impl_arbitrary_for_choices!(OnError, Duplicates, NonFinite, Overflow);

/// Returns true with probability 1/8, and always false once `u` is exhausted.
fn choose_rarely(u: &mut Unstructured) -> Result<bool> {
    Ok(u.int_in_range(0..=7)? == 7)
}

/// Returns a word that is never a keyword, but may consist only of digits.
fn generate_word(u: &mut Unstructured) -> Result<String> {
    let length = u.int_in_range(1..=5)?;
    (0..length).map(|_| u.choose(&['x', 'y', 'Z', '0', '7', '_', '=', 'é']).copied()).collect()
}
