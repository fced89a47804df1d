//! Finds each vector's nearest neighbours by cosine. The search is exact among few vectors, and
//! goes through an approximate graph among many.

use rayon::prelude::*;

use super::Graph;
use super::query::Query;
use crate::Result;
use crate::prepare::field::embeddings::cosine;

/// The search is exact up to this many vectors, where comparing all pairs still takes less time
/// than embedding the texts does.
pub(crate) const MOST_EXACT: usize = 10_000;

/// Returns, for each `wanted` vector, the keys of its nearest neighbours in `among`, nearest first.
/// A vector's own key is never among its neighbours.
pub(crate) fn nearest(
    wanted: &[(u64, &[i16])],
    among: &[(u64, &[i16])],
    query: Query,
) -> Result<Vec<Vec<u64>>> {
    if among.len() <= MOST_EXACT {
        return Ok(exact(wanted, among, query));
    }
    let mut graph = Graph::new(among[0].1.len(), &[])?;
    graph.add(among)?;
    graph.nearest(wanted, query)
}

/// Finds nearest neighbours as [`nearest`] does, but always by comparing every pair.
pub(crate) fn exact(
    wanted: &[(u64, &[i16])],
    among: &[(u64, &[i16])],
    query: Query,
) -> Vec<Vec<u64>> {
    // This many vectors are searched for together, so that each candidate is read from memory once
    // for all of them.
    const AT_ONCE: usize = 32;
    let search = |wanted: &[(u64, &[i16])]| {
        let mut found = vec![Vec::<(f32, u64)>::new(); wanted.len()];
        for &(key, other) in among {
            for (&(wanted_key, vector), best) in wanted.iter().zip(&mut found) {
                let near = (cosine(vector, other), key);
                if near.0 >= query.least
                    && key != wanted_key
                    && best.get(query.count - 1).is_none_or(|&last| near > last)
                {
                    best.insert(best.partition_point(|&better| better > near), near);
                    best.truncate(query.count);
                }
            }
        }
        found.into_iter().map(|best| best.into_iter().map(|(_, key)| key).collect())
    };
    wanted.par_chunks(AT_ONCE).flat_map_iter(search).collect()
}
