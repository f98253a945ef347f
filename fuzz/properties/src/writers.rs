//! In-memory arrays are either rejected or written losslessly, whatever bytes their strings contain.

use arbitrary::{Result, Unstructured};
use featline::ErrorKind::{CannotHold, NotUtf8, UnsafeText};
use featline::Format::{Arrow, Libffm, Parquet, Svmlight, Vw, VwCache};
use featline::options::{LabelKind, WeightStyle};
use featline::{Arrays, Floats, Input, Integers, Options, Output, Texts, WriteOptions, text};

use crate::generate::generate_bytes;

const COLUMN_COUNT: usize = 6;

pub fn check_written_arrays(u: &mut Unstructured) -> Result<()> {
    let target = *u.choose(&[Svmlight, Libffm, Vw, Vw, VwCache, Arrow, Parquet])?;
    let is_text = matches!(target, Svmlight | Libffm | Vw);
    let escapes = u.arbitrary()? && is_text;
    let mut write_options = WriteOptions::new().to(target).escape(escapes);
    if target == Svmlight {
        write_options = write_options.weights_as(WeightStyle::Cost);
    }
    if is_text && u.arbitrary()? {
        // Every generated value has fewer than 6 significant digits.
        write_options = write_options.precision(u.int_in_range(6..=17)?);
    }
    let row_count = u.int_in_range(1..=5)?;
    let (mut offsets, mut indices) = (vec![0], Vec::new());
    for _ in 0..row_count {
        let column_mask: u8 = u.arbitrary()?;
        indices.extend((0..COLUMN_COUNT as u32).filter(|column| column_mask >> column & 1 == 1));
        offsets.push(indices.len() as u32);
    }
    let values = generate_exact_values(u, indices.len())?;
    let labels = generate_exact_values(u, row_count)?;
    let weights = u.ratio(1, 4)?.then_some(generate_exact_values(u, row_count)?);
    let qids = u.ratio(1, 6)?.then_some(vec![u.arbitrary::<u64>()?; row_count]);
    let tags = generate_texts(u, row_count)?;
    let comments = generate_texts(u, row_count)?;
    let names = generate_texts(u, COLUMN_COUNT)?;
    let namespaces = generate_texts(u, COLUMN_COUNT)?.filter(|_| names.is_some());
    let arrays = Arrays {
        fields: (target == Libffm && names.is_none()).then_some(&indices),
        width: Some(COLUMN_COUNT as u64),
        labels: Some(&labels),
        weights: weights.as_deref(),
        qids: qids.as_deref(),
        tags: tags.as_ref(),
        comments: comments.as_ref(),
        names: names.as_ref(),
        namespaces: namespaces.as_ref(),
        ..Arrays::new(Integers::U32(&offsets), Integers::U32(&indices), Floats::F64(&values))
    };

    let mut file = Vec::new();
    let write_result =
        Options::new().convert(Input::arrays(&arrays), Output::writer(&mut file), &write_options);
    let context = format!("{arrays:?} {write_options:?} {}", file.escape_ascii());
    if let Err(error) = write_result {
        let is_expected_error =
            matches!((error.kind(), escapes), (CannotHold | NotUtf8, _) | (UnsafeText, false));
        assert!(is_expected_error, "{error}: {context}");
        return Ok(());
    }

    let mut row_index = 0;
    let read_result = Options::new().format(target).label(LabelKind::Simple).for_each_row::<f64>(
        Input::bytes(&file),
        |row| {
            let weight = weights.as_ref().map_or(1.0, |weights| weights[row_index]);
            let expected = (labels[row_index], weight, qids.as_ref().map(|qids| qids[row_index]));
            assert_eq!((row.label().value(), row.weight(), row.qid()), expected, "{context}");
            // Features may be reordered, and those with equal hashes may be summed.
            let row_values = &values[offsets[row_index] as usize..offsets[row_index + 1] as usize];
            assert_eq!(row.values().iter().sum::<f64>(), row_values.iter().sum(), "{context}");
            for (actual, column) in [(row.tag(), &tags), (row.comment(), &comments)] {
                let actual = actual.unwrap_or_default().to_vec();
                let expected = column
                    .iter()
                    .flat_map(|texts| texts.at(row_index).to_vec())
                    .collect::<Vec<_>>();
                assert_eq!(
                    if escapes { text::unescape(&actual) } else { actual },
                    expected,
                    "{context}"
                );
            }
            row_index += 1;
        },
    );
    assert_eq!(
        read_result.map(|_| row_index).map_err(|error| error.to_string()),
        Ok(row_count),
        "{context}"
    );
    Ok(())
}

/// Returns multiples of 0.25. Every format represents them and their sums exactly.
fn generate_exact_values(u: &mut Unstructured, count: usize) -> Result<Vec<f64>> {
    (0..count).map(|_| Ok(f64::from(u.int_in_range(1..=99u8)?) / 4.0)).collect()
}

fn generate_texts(u: &mut Unstructured, count: usize) -> Result<Option<Texts>> {
    let alphabets: [&[u8]; 3] = [b"save01", b"ab%2 |:#'", b"aaaa \t\r\n\0\x0b\xff"];
    let (is_present, alphabet) = (u.ratio(1, 3)?, *u.choose(&alphabets)?);
    is_present.then(|| (0..count).map(|_| generate_bytes(u, alphabet, 5)).collect()).transpose()
}
