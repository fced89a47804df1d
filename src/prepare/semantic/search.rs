//! Takes vectors, and gives each one's nearest others: exactly among few, and through a graph among
//! many.

use rayon::prelude::*;

use super::Graph;
use crate::Result;
use crate::prepare::field::embeddings::cosine;

/// Up to this many vectors, comparing all with all takes less than embedding them does.
pub(crate) const MOST_EXACT: usize = 10_000;

#[derive(Clone, Copy)]
pub(crate) struct Query {
    pub count: usize,
    /// The lowest cosine.
    pub least: f32,
}

/// For each of the `wanted`, the keys of its nearest `among` some others, nearest first and never
/// its own.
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

pub(crate) fn exact(
    wanted: &[(u64, &[i16])],
    among: &[(u64, &[i16])],
    query: Query,
) -> Vec<Vec<u64>> {
    // So many are searched for together, which reads each of the others once for all of them.
    const AT_ONCE: usize = 32;
    let search = |wanted: &[(u64, &[i16])]| {
        let mut found = vec![Vec::<(f32, u64)>::new(); wanted.len()];
        for &(key, other) in among {
            for (&(own_key, own), best) in wanted.iter().zip(&mut found) {
                let near = (cosine(own, other), key);
                if near.0 >= query.least
                    && key != own_key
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
