//! Matching the items of two sorted lists.

/// Pairs the items of two lists that are sorted by `key`. One that has no match stands alone.
pub(super) fn pairs<'l, T, K: Ord>(
    [mut left, mut right]: [&'l [T]; 2],
    key: impl Fn(&'l T) -> K,
) -> impl Iterator<Item = [Option<&'l T>; 2]> {
    std::iter::from_fn(move || {
        let order = match (left.first(), right.first()) {
            (None, None) => return None,
            (Some(one), Some(other)) => key(one).cmp(&key(other)),
            (one, other) => one.is_none().cmp(&other.is_none()),
        };
        Some([
            order.is_le().then(|| left.split_off_first()).flatten(),
            order.is_ge().then(|| right.split_off_first()).flatten(),
        ])
    })
}
