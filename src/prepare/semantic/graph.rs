//! Finds approximate nearest neighbours among many vectors, with the HNSW graph of `usearch`.

use rayon::prelude::*;
use usearch::{Index, IndexOptions, MetricKind, ScalarKind};

use super::query::Query;
use crate::{Error, Result};

pub(crate) struct Graph(Index);

impl Graph {
    /// Makes a graph for vectors of this many `dimensions`. Unless `saved` is empty, the graph is
    /// loaded from those bytes.
    pub fn new(dimensions: usize, saved: &[u8]) -> Result<Self> {
        let options = IndexOptions {
            dimensions,
            metric: MetricKind::IP,
            quantization: ScalarKind::BF16,
            connectivity: 16,
            expansion_add: 128,
            expansion_search: 320,
            multi: false,
        };
        let index = Index::new(&options).map_err(Error::internal)?;
        if !saved.is_empty() {
            index.load_from_buffer(saved).map_err(Error::internal)?;
            index.change_expansion_add(options.expansion_add);
            index.change_expansion_search(options.expansion_search);
        }
        Ok(Self(index))
    }

    /// Adds vectors to the graph. The graph depends on the order of insertion, so they go in on one
    /// thread, in an order shuffled by their keys.
    pub fn add(&mut self, vectors: &[(u64, &[i16])]) -> Result<()> {
        let mut fresh: Vec<_> = vectors.iter().collect();
        fresh.sort_unstable_by_key(|(key, _)| crate::base::seeded::mix(*key));
        self.0
            .reserve_capacity_and_threads(self.0.size() + fresh.len(), 1)
            .map_err(Error::internal)?;
        fresh
            .iter()
            .try_for_each(|(key, vector)| self.0.add(*key, &floats(vector)))
            .map_err(Error::internal)
    }

    pub fn nearest(&self, wanted: &[(u64, &[i16])], query: Query) -> Result<Vec<Vec<u64>>> {
        self.0
            .reserve_capacity_and_threads(self.0.size(), rayon::current_num_threads())
            .map_err(Error::internal)?;
        let search = |&(wanted_key, vector): &(u64, &[i16])| {
            let found = self.0.search(&floats(vector), query.count + 1).map_err(Error::internal)?;
            let near = found
                .keys
                .into_iter()
                .zip(found.distances)
                .filter(|&(key, distance)| key != wanted_key && 1.0 - distance >= query.least);
            Ok(near.map(|(key, _)| key).take(query.count).collect())
        };
        wanted.par_iter().map(search).collect()
    }

    pub fn to_bytes(&self) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.0.serialized_length()];
        self.0.save_to_buffer(&mut bytes).map_err(Error::internal).map(|()| bytes)
    }
}

fn floats(vector: &[i16]) -> Vec<f32> {
    vector.iter().map(|&number| f32::from(number) / f32::from(i16::MAX)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::seeded::draw;
    use crate::prepare::field::embeddings::normalised;

    #[test]
    fn it_finds_what_an_exact_search_does_on_any_number_of_threads_and_after_saving() {
        let number = |seed: u64, at: u64| draw(seed, at, 2001) as f32 - 1000.0;
        let vector = |key: u64| {
            normalised(&Vec::from_iter(
                (0..48).map(|at| number(key % 200, at) + number(key + 200, at) / 2.0),
            ))
        };
        let vectors: Vec<Vec<i16>> = (0..4000).filter_map(vector).collect();
        let keyed = Vec::from_iter((0..).zip(vectors.iter().map(Vec::as_slice)));
        let query = Query { count: 10, least: 0.5 };
        let search = |threads| {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                let mut first = Graph::new(48, &[]).unwrap();
                first.add(&keyed[..3000]).unwrap();
                let mut graph = Graph::new(48, &first.to_bytes().unwrap()).unwrap();
                graph.add(&keyed[3000..]).unwrap();
                graph.nearest(&keyed, query).unwrap()
            })
        };
        let found = search(1);
        let exact = crate::prepare::semantic::exact(&keyed, &keyed, query);
        assert_eq!(found, search(7));
        let hits = exact
            .iter()
            .zip(&found)
            .flat_map(|(exact, found)| exact.iter().filter(|key| found.contains(key)));
        assert!(hits.count() as f64 >= 0.98 * exact.concat().len() as f64);
    }
}
