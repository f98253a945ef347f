//! Parsing one line at a time.

use crate::block::{Block, Diagnostic, OwnedRow, Row};
use crate::config::{
    Operation, Projection, ReadConfig, WILDCARD, check_operation, get_prefix_byte,
};
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::format::{ParseRequest, get_spec};
use crate::kernel::Kernel;
use crate::number::Float;
use crate::options::{Format, Options};
use crate::parse::{ResolvedOptions, Sample};
use crate::read::create_error;
use crate::text;
use crate::transform::{ChunkInput, Pipeline};

/// For shorter text, setting up the SIMD kernel costs more than it saves.
const MIN_SIMD_BYTES: usize = 128;

/// Parses one line at a time, and allocates nothing once its buffers have grown.
///
/// It applies the options that a load does to a line, such as hashing, interactions and a
/// vocabulary. It is `Send` and `Sync`: a server's threads can share one through
/// [`parse_owned`](Self::parse_owned), or each keep a clone.
///
/// ```
/// use featline::{Format, LineParser};
///
/// let mut parser = LineParser::<f32>::new(Format::Vw)?;
/// let row = parser.parse(b"1 'first |a x:0.5")?.expect("the line is not blank");
/// assert_eq!((row.label().value(), row.tag().unwrap()), (1.0, "first".into()));
/// let feature = row.features().next().unwrap();
/// assert_eq!((feature.name, feature.index, feature.value), ("x".into(), 55432, 0.5));
/// # Ok::<(), featline::Error>(())
/// ```
pub struct LineParser<V = f32> {
    resolved: ResolvedOptions,
    pipeline: Pipeline<V>,
    block: Block<V>,
}

impl<V: Float> LineParser<V> {
    /// A parser with the default options.
    pub fn new(format: Format) -> Result<Self> {
        Self::with_options(&Options::new().format(format))
    }

    /// A parser with these options, which must name a text format.
    pub fn with_options(options: &Options) -> Result<Self> {
        ensure!(options.format.is_some(), "a line parser needs `format`");
        ensure!(
            options.schema.is_some()
                || !options.format.is_some_and(|format| get_spec(format).has_slots()),
            "a line parser needs `schema`"
        );
        Self::for_lines_like(options, b"")
    }

    /// A parser that detects from `sample` what the options leave open.
    pub fn for_lines_like(options: &Options, sample: &[u8]) -> Result<Self> {
        ensure!(
            !options.build_vocabulary,
            "a line parser takes a `vocabulary`, but cannot build one"
        );
        let sample = Sample { prefix: sample.into(), ..Sample::default() };
        let resolved = ResolvedOptions::new(options, &sample, Operation::Line)?;
        check_operation(&resolved.config, options, Projection::Rows)?;
        Ok(Self::from_resolved(resolved))
    }

    fn from_resolved(resolved: ResolvedOptions) -> Self {
        let mut block = resolved.config.syntax.create_block();
        block.position.lines = Some(0);
        LineParser { pipeline: Pipeline::new(&resolved.config, Projection::Rows), block, resolved }
    }

    /// The row of `line`, or `None` for a blank line or a comment. The line may have its end.
    /// A line that `on_error` would skip is an error here, and one that it repairs
    /// [says so](Row::is_repaired). If the line's interactions involve another line of its event,
    /// that is an error too: use [`parse_event`](Self::parse_event).
    pub fn parse<'a>(&'a mut self, line: &'a [u8]) -> Result<Option<Row<'a, V>>> {
        if line.len() > self.resolved.config.limits.max_line_bytes.saturating_add(2) {
            return Err(Error::new(ErrorKind::LineTooLong).with_excerpt(line, line).with_line(1));
        }
        let result = self.process(line, false);
        // Parsing stops at an invalid first line, whose error then takes precedence.
        if self.block.counts.lines > 1 {
            let second = text::lines(line).nth(1).unwrap_or(line);
            return Err(Error::new(ErrorKind::SeveralLines)
                .with_excerpt(second, second)
                .with_line(2));
        }
        let row =
            result.map(|()| (self.block.row_count() == 1).then(|| self.block.row(line, 0)))?;
        match row {
            Some(row)
                if self.resolved.config.syntax.has_events
                    && depends_on_event(&self.resolved.config, row) =>
            {
                Err(Error::new(ErrorKind::IncompleteEvent)
                    .with_excerpt(line, row.text())
                    .with_line(1))
            }
            _ => Ok(row),
        }
    }

    /// The rows of one multi-line event, as a load has them: the event is validated, and its shared
    /// features take part in the interactions of each later line. `text` holds the event's lines,
    /// and may have blank lines before and after them.
    ///
    /// ```
    /// use featline::{Format, LineParser, Options, options::LabelKind};
    ///
    /// let options = Options::new().format(Format::Vw).label(LabelKind::CbAdf).interactions("ua");
    /// let mut parser = LineParser::<f32>::with_options(&options)?;
    /// let rows = parser.parse_event(b"shared |user x\n|action y\n|action z\n")?;
    /// assert!(rows.map(|row| row.features().len()).eq([1, 2, 2]));
    /// # Ok::<(), featline::Error>(())
    /// ```
    pub fn parse_event<'a>(
        &'a mut self,
        text: &'a [u8],
    ) -> Result<impl ExactSizeIterator<Item = Row<'a, V>> + use<'a, V>> {
        ensure!(
            self.resolved.config.syntax.has_events,
            "`parse_event` needs `multiline`, or a `label` type with events such as `cb_adf`"
        );
        // Newlines and blank lines around the event do not count towards the limit.
        if text.len() > self.resolved.config.limits.max_unit_bytes.saturating_add(4096) {
            return Err(Error::new(ErrorKind::UnitTooLong).with_line(1));
        }
        self.process(text, true)?;
        let block = &self.block;
        if let Some(second) =
            block.iter_events(0..block.row_count()).nth(1).map(|rows| block.row(text, rows.start))
        {
            let error =
                Error::new(ErrorKind::SeveralLines).with_excerpt(second.text(), second.text());
            return Err(error
                .with_note("a second event starts here")
                .with_line(second.line().unwrap_or(1)));
        }
        Ok((0..block.row_count()).map(move |row| block.row(text, row)))
    }

    /// Fills the block from `text`, and returns its first error.
    #[inline]
    fn process(&mut self, text: &[u8], is_event: bool) -> Result<()> {
        let LineParser { resolved, pipeline, block } = self;
        let mut request = ParseRequest::new(&resolved.config, Projection::Rows, text);
        if text.len() < MIN_SIMD_BYTES {
            request.kernel = Kernel::PORTABLE;
        }
        pipeline.process_chunk(
            ChunkInput { request, table: None, has_whole_events: is_event },
            block,
            &mut (),
        )?;
        match block.diagnostics.iter().copied().find(Diagnostic::invalidates_example) {
            Some(diagnostic) => {
                Err(create_error(resolved, Projection::Rows, diagnostic, block, text, 0))
            }
            None => Ok(()),
        }
    }

    /// How many features of the last line or event were left out because the vocabulary lacks their names.
    pub fn unknown_names(&self) -> u64 {
        self.block.unknown_names
    }

    /// As [`parse`](Self::parse), through a shared reference and in buffers of its own.
    pub fn parse_owned(&self, line: &[u8]) -> Result<Option<OwnedRow<V>>> {
        Ok(self.clone().parse(line)?.map(Row::into_owned))
    }
}

/// Whether a load could give `row` other interactions than it has on its own: it is the shared line,
/// or a term has a letter that only the shared line could supply.
fn depends_on_event<V: Float>(config: &ReadConfig, row: Row<V>) -> bool {
    let terms =
        config.columns.expansion.as_ref().map_or(&[][..], |expansion| &expansion.interactions);
    let has_letter = |&letter: &u8| {
        letter != WILDCARD
            && row.namespaces().any(|namespace| {
                !namespace.is_made() && get_prefix_byte(namespace.name()) == letter
            })
    };
    !terms.is_empty()
        && config.syntax.label_type.has_events()
        && (config.syntax.label_type.is_shared(row.label())
            || !terms.iter().flatten().all(has_letter))
}

/// A clone shares the options, and has its own buffers.
impl<V: Float> Clone for LineParser<V> {
    fn clone(&self) -> Self {
        Self::from_resolved(self.resolved.clone())
    }
}
