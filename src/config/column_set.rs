//! The `columns` option.

use std::ops::Range;

use crate::error::{Error, Result};

/// Some columns, as ranges that rise and do not touch.
#[derive(Clone, Debug)]
pub(crate) struct ColumnSet {
    ranges: Vec<Range<u64>>,
    /// The value of the option, for error messages.
    pub text: String,
}

impl ColumnSet {
    /// `None` if all columns are kept.
    pub fn parse(list: &[String], width: Option<u64>) -> Result<Option<ColumnSet>> {
        let ranges = crate::options::split_items(list).map(|item| {
            range(item.trim(), width)
                .map_err(|why| Error::bad_option(why).with_text(item.as_bytes()))
        });
        let mut ranges = ranges.collect::<Result<Vec<_>>>()?;
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|next, kept| {
            let touches = next.start <= kept.end;
            kept.end = if touches { kept.end.max(next.end) } else { kept.end };
            touches
        });
        Ok((!ranges.is_empty()).then(|| ColumnSet { ranges, text: list.join(",") }))
    }

    #[inline]
    pub fn contains(&self, column: u64) -> bool {
        let after = self.ranges.partition_point(|range| range.start <= column);
        after > 0 && column < self.ranges[after - 1].end
    }
}

fn range(item: &str, width: Option<u64>) -> Result<Range<u64>, &'static str> {
    const OUTSIDE: &str = "this part of `columns` lies outside the matrix";
    let bound = |text: &str| match text.parse::<i128>() {
        Ok(back @ ..0) => {
            let width = width.ok_or("a negative bound in `columns` needs `n_features`")?;
            u64::try_from(i128::from(width) + back).map_err(|_| OUTSIDE)
        }
        Ok(column) => u64::try_from(column).map_err(|_| OUTSIDE),
        Err(_) => Err("`columns` takes numbers and START:END ranges"),
    };
    let bound_or = |text: &str, default| if text.is_empty() { Ok(default) } else { bound(text) };
    let last = width.unwrap_or(u64::MAX);
    let range = match item.split_once(':') {
        Some((start, end)) => bound_or(start, 0)?..bound_or(end, last)?,
        None => bound(item)?..bound(item)?.saturating_add(1),
    };
    if range.start < range.end && range.end <= last { Ok(range) } else { Err(OUTSIDE) }
}
