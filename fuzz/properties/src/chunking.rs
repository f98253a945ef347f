//! The result is independent of how the input is stored, read, split into chunks and sharded.

use std::fmt;
use std::ops::ControlFlow;

use arbitrary::{Result, Unstructured};
use featline::arbitrary::Examples;
use featline::options::{LabelKind, OnError};
use featline::{Error, ErrorKind, Format, Input, Options, text};

use crate::generate::mutate_bytes;
use crate::outcome::{
    ReadOutcome, RowSnapshot, assert_items_eq, format_bytes, format_dataset_rows, format_error,
    format_options, format_tally,
};
use crate::storage::{SourceKind, Storage, convert_bytes};

/// A set of files, with the storage and the options to read them with.
#[derive(Clone)]
struct Case {
    options: Options,
    files: Vec<Vec<u8>>,
    /// One per file, or empty if all files are read unchanged from memory.
    storages: Vec<Storage>,
    encoded_files: Vec<Vec<u8>>,
}

impl fmt::Debug for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}{:?}", format_options(&self.options), self.storages)?;
        self.files.iter().try_for_each(|file| writeln!(f, "{}", format_bytes(file)))
    }
}

impl Case {
    /// Creates the reference case: one thread reads each file from memory as a single block.
    fn new_reference(options: &Options, files: Vec<Vec<u8>>) -> Case {
        let options = options.clone().threads(1).block_bytes(1 << 20);
        Case { options, encoded_files: files.clone(), files, storages: Vec::new() }
    }

    /// Returns the same files with an arbitrary thread count, block size and storage.
    fn generate_variant(&self, u: &mut Unstructured, is_text: bool) -> Result<Case> {
        let options = self.options.clone().threads(u.int_in_range(1..=4)?);
        let options = options.block_bytes(*u.choose(&[1, 2, 19, 64, 200, 1000, 1 << 17])?);
        let storages =
            self.files.iter().map(|_| u.arbitrary()).collect::<Result<Vec<Storage>>>()?;
        let encoded_files = std::iter::zip(&self.files, &storages)
            .map(|(file, storage)| storage.encode_file(file, is_text))
            .collect();
        Ok(Case { options, files: self.files.clone(), encoded_files, storages })
    }

    fn open_input(&self) -> Input<'_> {
        Input::all(self.encoded_files.iter().enumerate().map(|(index, file)| {
            let storage = self.storages.get(index);
            let source = storage.map_or(SourceKind::Memory, |storage| storage.source);
            source.open_input(file).named(index.to_string())
        }))
    }

    fn read_rows(&self) -> ReadOutcome {
        ReadOutcome::read(&self.options, self.open_input())
    }

    /// Returns the formatted results of `load_as` and `stats`.
    fn run_load_and_stats(&self) -> Vec<String> {
        let data = self
            .options
            .load_as::<f64>(self.open_input())
            .map(|mut data| (format_tally(&std::mem::take(&mut data.tally)), data));
        let stats = self
            .options
            .clone()
            .origins(false)
            .comments(false)
            .stats(self.open_input())
            .map(|mut stats| (format_tally(&std::mem::take(&mut stats.tally)), stats));
        vec![
            format!("{:?}", data.as_ref().map_err(format_error)),
            format!("{:?}", stats.as_ref().map_err(format_error)),
        ]
    }

    /// Returns the formatted diagnostics of `check`, followed by its totals.
    fn run_check(&self) -> Vec<String> {
        let mut output = Vec::new();
        let totals = self.options.check::<f64>(self.open_input(), u64::MAX, |diagnostic| {
            output.push(format_error(&diagnostic));
            ControlFlow::Continue(())
        });
        output.push(format!("{totals:?}"));
        output
    }
}

pub fn check_determinism(u: &mut Unstructured) -> Result<()> {
    // Reserved first, because `Examples` can exhaust `u`.
    let reserved_bytes = u.bytes(100)?;
    let examples: Examples = u.arbitrary()?;
    let u = &mut Unstructured::new(reserved_bytes);
    let mut options = examples.options().origins(true).comments(true);
    let mut files = split_into_files(u, &examples)?;
    let single_file = Case::new_reference(&options, vec![examples.text.clone()]);
    let multiple_files = Case::new_reference(&options, files.clone());
    assert_items_eq(
        &multiple_files.read_rows().row_contents(),
        &single_file.read_rows().row_contents(),
        &multiple_files,
    );

    let mut format = examples.format;
    let mut has_size_limits = false;
    match u.int_in_range(0..=11)? {
        0..=2 => {
            let is_cacheable = format == Format::Vw && examples.label != LabelKind::Word;
            let cache_format = if is_cacheable { Format::VwCache } else { Format::Arrow };
            format = *u.choose(&[cache_format, cache_format, Format::Parquet])?;
            let convert_options = options.clone().origins(false).block_bytes(300);
            for file in &mut files {
                *file = convert_bytes(&convert_options, file, format)
                    .expect("the target format should represent every generated row");
            }
        }
        // Padding that exceeds the prefix sampled for detection, and any probe for a chunk boundary.
        3 | 4 => {
            let last_index = files.len() - 1;
            let offset = if last_index > 0 { 0 } else { examples.rows[0].offset };
            let padding = vec![b' '; *u.choose(&[3000, 9000, 70_000])?];
            files[last_index].splice(offset..offset, padding);
            has_size_limits = u.arbitrary()?;
        }
        // These formats can be detected without any option.
        5 if matches!(format, Format::Svmlight | Format::Vw | Format::Libffm) => {
            options = Options::new().origins(true);
        }
        _ => {}
    }
    let is_text = format == examples.format;
    if has_size_limits {
        options = options.max_line_bytes(2500).max_unit_bytes(60_000);
    } else if (is_text || format == Format::VwCache) && u.ratio(2, 3)? {
        let file_index = u.choose_index(files.len())?;
        mutate_bytes(u, &mut files[file_index], 6)?;
    }
    let on_error = u.arbitrary()?;
    options = options.on_error(on_error);
    if on_error != OnError::Fail && u.ratio(1, 4)? {
        options = options.max_errors(2.0);
    }
    let builds_vocabulary = u.ratio(1, 10)?;
    options = options.build_vocabulary(builds_vocabulary);
    if u.ratio(1, 5)? {
        options = options.holdout(u.arbitrary()?).holdout_period(3);
    }

    let reference = Case::new_reference(&options, files);
    let variant = reference.generate_variant(u, is_text)?;
    let (expected, actual) = (reference.read_rows(), variant.read_rows());
    assert_eq!(actual.format_result(), expected.format_result(), "{variant:?}");
    assert_items_eq(&actual.rows, &expected.rows, &variant);
    match u.int_in_range(0..=5)? {
        0 => assert_items_eq(
            &variant.run_load_and_stats(),
            &reference.run_load_and_stats(),
            &variant,
        ),
        // After a fatal error, `check` reports only on the input that it has already read.
        1 if is_text && !has_size_limits => {
            // `check` warns about UTF-16, so the reference must use the same storage.
            let single_block = Case { options: reference.options, ..variant.clone() };
            assert_items_eq(&variant.run_check(), &single_block.run_check(), &variant);
        }
        2 => assert_batches_match_load(&variant, u.int_in_range(1..=9)?),
        3 if is_text => assert_newline_invariance(&reference, u.choose(&["\n", "\r\n", "\r"])?),
        _ if builds_vocabulary => {}
        _ => assert_shards_match_full_read(&generate_shards(u, &variant)?, &expected, is_text),
    }
    Ok(())
}

/// Splits the text into at most three files, without splitting an event or a query.
fn split_into_files(u: &mut Unstructured, examples: &Examples) -> Result<Vec<Vec<u8>>> {
    let first_rows: Vec<_> = examples.rows.iter().filter(|row| !row.continues).collect();
    let mut boundaries = vec![0, examples.text.len()];
    for _ in 0..*u.choose(&[0, 0, 1, 2])? {
        boundaries.push(u.choose(&first_rows)?.offset);
    }
    boundaries.sort();
    Ok(boundaries.windows(2).map(|pair| examples.text[pair[0]..pair[1]].to_vec()).collect())
}

/// Asserts that replacing every line terminator with `newline` changes only byte offsets.
fn assert_newline_invariance(reference: &Case, newline: &str) {
    let replace_newlines = |file: &Vec<u8>| -> Vec<u8> {
        text::lines(file).flat_map(|line| [line, newline.as_bytes()].concat()).collect()
    };
    let files = reference.files.iter().map(replace_newlines).collect();
    let variant = Case::new_reference(&reference.options, files);
    let [actual, expected] = [&variant, reference].map(|case| {
        let mut outcome = case.read_rows();
        outcome.rows.iter_mut().for_each(|row| row.offset = 0);
        outcome
    });
    assert_eq!(actual.format_result(), expected.format_result(), "{reference:?}{newline:?}");
    assert_items_eq(&actual.rows, &expected.rows, &variant);
}

fn assert_batches_match_load(case: &Case, batch_size: usize) {
    let batches = case.options.batches::<f64>(case.open_input(), batch_size);
    let batches = batches.and_then(|batches| batches.collect::<featline::Result<Vec<_>>>());
    let (batches, data) = match (batches, case.options.load_as::<f64>(case.open_input())) {
        (Ok(batches), Ok(data)) => (batches, data),
        (batches, data) => {
            let errors = [batches.err(), data.err()].map(|error| error.as_ref().map(format_error));
            return assert_eq!(errors[0], errors[1], "{case:?}");
        }
    };
    let rows: Vec<_> = batches.iter().flat_map(format_dataset_rows).collect();
    assert_items_eq(&rows, &format_dataset_rows(&data), case);

    // A batch exceeds `batch_size` only to complete its last event or query.
    let get_file = |row: usize| data.origins.as_ref().map(|origins| origins[row].file);
    let get_query = |row: usize| data.qids.as_ref().and_then(|qids| qids[row]).zip(get_file(row));
    let continues_group = |&row: &usize| match &data.events {
        Some(events) => events.iter().all(|event| event.rows.start != row),
        None => get_query(row).is_some() && get_query(row) == get_query(row - 1),
    };
    let mut start = 0;
    for batch in &batches {
        let min_end = data.rows().min(start + batch_size);
        let end = min_end + (min_end..data.rows()).take_while(continues_group).count();
        assert_eq!(batch.rows(), end - start, "batch_size={batch_size} {case:?}");
        start = end;
    }
}

/// Returns shards or byte ranges that partition the input of `case`.
fn generate_shards(u: &mut Unstructured, case: &Case) -> Result<Vec<Case>> {
    let shard_count = *u.choose(&[1, 2, 3, 4, 7])?;
    let has_stream =
        case.storages.iter().any(|storage| matches!(storage.source, SourceKind::Stream(_)));
    // Each shard applies `max_errors` to its own rows, so shards are comparable with a full read
    // only under a limit that none of them reaches.
    let fails_on_error = case.options.describe().iter().any(|option| option.values == ["fail"]);
    let options =
        if fails_on_error { case.options.clone() } else { case.options.clone().max_errors(1000.0) };
    let shard_options: Vec<_> = if has_stream || u.arbitrary()? {
        (0..shard_count).map(|index| options.clone().shard((index, shard_count))).collect()
    } else {
        let total_size = case.encoded_files.iter().map(|file| file.len() as u64).sum();
        let mut boundaries = vec![0, total_size];
        for _ in 1..shard_count {
            boundaries.push(u.int_in_range(0..=total_size)?);
        }
        boundaries.sort();
        boundaries.windows(2).map(|pair| options.clone().byte_range(pair[0]..pair[1])).collect()
    };
    Ok(shard_options.into_iter().map(|options| Case { options, ..case.clone() }).collect())
}

/// Whether `error` depends on a count over the entire input, which a single shard does not see.
fn requires_full_input(error: &Error) -> bool {
    matches!(error.kind(), ErrorKind::TooManyErrors | ErrorKind::HeaderMismatch)
}

fn assert_shards_match_full_read(shards: &[Case], full_read: &ReadOutcome, is_text: bool) {
    let case = &shards[0];
    let outcomes: Vec<_> = shards.iter().map(Case::read_rows).collect();
    let errors: Vec<_> = outcomes.iter().filter_map(|shard| shard.result.as_ref().err()).collect();
    let expected_tally = match &full_read.result {
        Ok(tally) => tally,
        Err(expected) => {
            let is_reported = errors.iter().any(|error| error.to_string() == expected.to_string());
            let is_acceptable = is_reported || requires_full_input(expected);
            return assert!(is_acceptable, "{expected} {errors:?} {case:?}");
        }
    };
    assert!(errors.is_empty(), "{errors:?} {case:?}");
    let tallies: Vec<_> = outcomes.iter().flat_map(|shard| &shard.result).collect();
    let skipped_rows: u64 = tallies.iter().map(|tally| tally.skipped_rows).sum();
    assert_eq!(skipped_rows, expected_tally.skipped_rows, "{case:?}");
    let mut actual_errors: Vec<_> =
        tallies.iter().flat_map(|tally| &tally.faults).map(Error::to_string).collect();
    let mut expected_errors: Vec<_> = expected_tally.faults.iter().map(Error::to_string).collect();
    actual_errors.sort();
    expected_errors.sort();
    assert_items_eq(&actual_errors, &expected_errors, case);

    let get_location =
        |row: &RowSnapshot| (row.path.clone(), if is_text { Some(row.offset) } else { row.line });
    let mut shard_rows: Vec<_> = outcomes
        .iter()
        .enumerate()
        .flat_map(|(shard_index, shard)| shard.rows.iter().map(move |row| (shard_index, row)))
        .collect();
    shard_rows.sort_by_key(|(_, row)| get_location(row));
    let actual_rows: Vec<_> =
        shard_rows.iter().map(|(_, row)| (get_location(row), &row.content)).collect();
    let expected_rows: Vec<_> =
        full_read.rows.iter().map(|row| (get_location(row), &row.content)).collect();
    assert_items_eq(&actual_rows, &expected_rows, case);

    let has_events =
        case.options.detect(case.open_input()).is_ok_and(|detected| detected.has_events);
    for (index, row) in full_read.rows.iter().enumerate() {
        let (shard_index, actual) = shard_rows[index];
        assert!(actual.line.is_none() || actual.line == row.line, "{actual:?} {row:?} {case:?}");
        let Some(previous_index) = index.checked_sub(1) else { continue };
        let previous = &full_read.rows[previous_index];
        // Shard boundaries are chosen before parsing, so an invalid line can split its query.
        let is_adjacent = previous.path == row.path && previous.position + 1 == row.position;
        let is_same_group = match has_events {
            true => previous.event == row.event,
            false => is_adjacent && row.qid.is_some() && previous.qid == row.qid,
        };
        assert!(
            !is_same_group || shard_rows[previous_index].0 == shard_index,
            "a shard boundary splits the event or query of {row:?} in {case:?}"
        );
    }
}
