//! A parallel sort that leaves most of the work to the standard library.

/// A slice shorter than this is sorted on one thread, since sharing it out would cost more.
const FEWEST_SHARED: usize = 1 << 15;

/// Sorts items on all threads, without keeping the order of equal keys.
///
/// The items are split at medians until each thread has a part, and the standard library sorts the
/// parts, because its sort is about twice as fast as rayon's.
pub(crate) fn sort_by_key<T: Send, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K + Sync) {
    sort_in_parts(items, &key, rayon::current_num_threads());
}

fn sort_in_parts<T: Send, K: Ord>(items: &mut [T], key: &(impl Fn(&T) -> K + Sync), parts: usize) {
    if parts <= 1 || items.len() < FEWEST_SHARED {
        return items.sort_unstable_by_key(key);
    }
    let (lower, _, higher) = items.select_nth_unstable_by_key(items.len() / 2, key);
    let sort = |half| sort_in_parts(half, key, parts.div_ceil(2));
    rayon::join(|| sort(lower), || sort(higher));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::seeded::mix;

    #[test]
    fn sorting_in_parts_equals_sorting_whole() {
        let mut items = Vec::from_iter((0..3 * FEWEST_SHARED as u64).map(|at| mix(at) % 1000));
        let mut expected = items.clone();
        expected.sort_unstable();
        sort_in_parts(&mut items, &|&item| item, 3);
        assert_eq!(items, expected);
    }
}
