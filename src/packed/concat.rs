//! Takes the parts that threads have made, and joins them on all threads.

use rayon::prelude::*;

/// Most of the time goes to the first touch of new memory, which threads can share.
pub(crate) fn concat<T: Copy + Default + Send + Sync>(parts: Vec<Vec<T>>) -> Vec<T> {
    let length = parts.iter().map(Vec::len).sum();
    let mut whole: Vec<T> = rayon::iter::repeat_n(T::default(), length).collect();
    let mut rest = &mut whole[..];
    let places = Vec::from_iter(parts.iter().filter_map(|part| rest.split_off_mut(..part.len())));
    places.into_par_iter().zip(parts).for_each(|(place, part)| place.copy_from_slice(&part));
    whole
}

#[cfg(test)]
mod tests {
    #[test]
    fn parts_keep_their_order() {
        assert_eq!(super::concat(vec![vec![3, 1], vec![], vec![2]]), [3, 1, 2]);
    }
}
