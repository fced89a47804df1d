//! Canopy blocking, which groups values that have most of their words in common, such as "red oak
//! farm" and "oak farm red". A canopy is a cluster that DBSCAN finds by the cosine of those words.
//!
//! DBSCAN follows chains of similar values, and would make one block of most of a registry. So the
//! values that join no cluster (its "noise") never make a block together, and a canopy of too many
//! values is clustered again at a tighter radius. That ends, because the radius shrinks by a fixed
//! factor until it reaches a floor.

use std::sync::Arc;

use linfa::traits::Transformer;
use linfa::{Float, ParamGuard};
use linfa_clustering::Dbscan;
use linfa_nn::distance::{Distance, L2Dist};
use linfa_nn::{BuildError, NearestNeighbour, NearestNeighbourIndex, NnError};
use ndarray::{Array2, ArrayBase, ArrayView1, ArrayView2, Data, Ix2};

use super::blocks::{Proposal, pairs_among};
use super::long_lists;
use super::search::{Near, SearchPlan, memory};
use crate::base::ids::{ProfileId, ValueId};
use crate::base::packed::Lists;
use crate::config::{CanopyRule, Config};
use crate::prepare::field::{Field, Vectors};

/// A canopy that has too many values is clustered again, with its radius multiplied by this.
const NARROWING: f32 = 0.6;
/// A canopy is not split again once its radius is this small, however many values it has.
const SMALLEST_RADIUS: f32 = 0.02;

/// Makes a block of the profiles in each canopy.
pub(super) fn propose(rule: &CanopyRule, config: &Config, field: &Field) -> Proposal {
    let vectors = Vectors::of_words(field.words(), rule.max_features);
    let plan = SearchPlan::for_canopies(rule, vectors.len(), config.scale);
    let mut near = memory::graph(&vectors, &plan, |_, _| true);
    if long_lists::is_name(&rule.column, config) {
        long_lists::narrow(field, &mut near, long_lists::REORDERED);
    }
    let graph = Graph(Arc::new(near));
    let profiles = field.profiles_by_value();
    let members_of = |canopy: &[ValueId]| {
        let mut members: Vec<ProfileId> =
            canopy.iter().flat_map(|&value| &profiles[value]).copied().collect();
        members.sort_unstable();
        members.dedup();
        members
    };

    let mut members = Lists::default();
    let mut splits = 0;
    let mut wanted = None;
    let mut kept = 0;
    let mut pending = ValueId::all(vectors.len()).collect::<Vec<_>>();
    let mut radius = rule.eps as f32;
    while !pending.is_empty() {
        let canopies = graph.dbscan(&std::mem::take(&mut pending), radius, rule.min_samples);
        let mut pairs = 0;
        for canopy in canopies.iter() {
            let block = members_of(canopy);
            pairs += pairs_among(block.len());
            if canopy.len() > rule.max_values && radius > SMALLEST_RADIUS {
                splits += 1;
                pending.extend(canopy);
            } else if block.len() > 1 {
                kept += pairs_among(block.len());
                members.push(block);
            }
        }
        wanted.get_or_insert(pairs);
        pending.sort_unstable();
        radius *= NARROWING;
    }
    let lost = wanted.unwrap_or(0).saturating_sub(kept);
    Proposal { splits, lost, ..Proposal::new(members, plan.cap) }
}

/// Each value's nearest values, offered to linfa's DBSCAN as a spatial index. A "point" has one
/// coordinate, which is the value's id.
#[derive(Debug, Clone)]
struct Graph(Arc<Lists<Near<ValueId>>>);

impl Graph {
    /// Clusters some sorted values into canopies. A value that joins no cluster is returned alone.
    fn dbscan(&self, values: &[ValueId], radius: f32, min_samples: usize) -> Lists<ValueId> {
        let points = Array2::from_shape_fn((values.len(), 1), |(row, _)| f64::from(values[row].0));
        let dbscan =
            Dbscan::params_with(min_samples, L2Dist, self.clone()).tolerance(radius.into());
        let labels = dbscan.check().expect("the config is checked").transform(&points);
        let mut count = labels.iter().flatten().max().map_or(0, |last| last + 1);
        let mut new_label = || {
            count += 1;
            count - 1
        };
        let labels: Vec<u32> =
            labels.iter().map(|label| label.unwrap_or_else(&mut new_label) as u32).collect();
        Lists::grouped(count, labels.into_iter().zip(values.iter().copied()))
    }
}

impl NearestNeighbour for Graph {
    fn from_batch_with_leaf_size<'a, F: Float, DT: Data<Elem = F>, D: 'a + Distance<F>>(
        &self,
        points: &'a ArrayBase<DT, Ix2>,
        _leaf_size: usize,
        _distance: D,
    ) -> Result<Box<dyn 'a + Send + Sync + NearestNeighbourIndex<F>>, BuildError> {
        let mut rows = vec![None; self.0.len()];
        points.iter().zip(0..).for_each(|(&point, row)| rows[value_of(point)] = Some(row));
        Ok(Box::new(Index { graph: self.clone(), points: points.view(), rows }))
    }
}

struct Index<'a, F> {
    graph: Graph,
    points: ArrayView2<'a, F>,
    /// The row of each value in `points`, or `None` for a value that is not being clustered.
    rows: Vec<Option<u32>>,
}

fn value_of<F: Float>(point: F) -> ValueId {
    ValueId::new(point.to_usize().unwrap_or_default())
}

impl<F: Float> Index<'_, F> {
    /// Lists a point's neighbours, each with its distance. The point itself is included, because
    /// DBSCAN counts it.
    fn around(
        &self,
        point: ArrayView1<F>,
    ) -> impl Iterator<Item = (F, (ArrayView1<'_, F>, usize))> {
        let value = value_of(point[0]);
        let near =
            [Near { value, cosine: 1.0 }].into_iter().chain(self.graph.0[value].iter().copied());
        near.filter_map(|near| {
            let row = self.rows[near.value]? as usize;
            Some((F::cast(1.0 - near.cosine), (self.points.row(row), row)))
        })
    }
}

impl<F: Float> NearestNeighbourIndex<F> for Index<'_, F> {
    fn k_nearest(
        &self,
        point: ArrayView1<F>,
        k: usize,
    ) -> Result<Vec<(ArrayView1<'_, F>, usize)>, NnError> {
        let mut around: Vec<_> = self.around(point).collect();
        around.sort_by(|a, b| a.0.partial_cmp(&b.0).unwrap_or(std::cmp::Ordering::Equal));
        Ok(around.into_iter().take(k).map(|(_, found)| found).collect())
    }

    fn within_range(
        &self,
        point: ArrayView1<F>,
        range: F,
    ) -> Result<Vec<(ArrayView1<'_, F>, usize)>, NnError> {
        Ok(self
            .around(point)
            .filter(|(distance, _)| *distance <= range)
            .map(|(_, found)| found)
            .collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Kind;
    use crate::prepare::field::Cleaner;

    fn canopies(texts: &[&str], rule: &CanopyRule) -> Proposal {
        propose(rule, &Config::default(), &Field::sample(Cleaner::Of(Kind::Text), texts))
    }

    #[test]
    fn noise_is_never_a_block() {
        let found =
            canopies(&["red oak farm", "oak farm red", "blue", "green"], &CanopyRule::default());
        assert_eq!(found.members.map(|member| member.0), Lists::from_iter([[0, 1]]));
    }

    #[test]
    fn a_chain_past_the_cap_is_split_at_a_tighter_radius() {
        let chain = ["a b c d e f", "f e d c b a", "b c d e f g", "c d e f g h", "h g f e d c"];
        let loose = CanopyRule { eps: 0.4, ..Default::default() };
        assert_eq!(
            canopies(&chain, &loose).members.map(|member| member.0),
            Lists::from_iter([[0, 1, 2, 3, 4]])
        );
        let split = canopies(&chain, &CanopyRule { max_values: 2, ..loose });
        assert_eq!(split.members.map(|member| member.0), Lists::from_iter([[0, 1], [3, 4]]));
        assert_eq!(split.lost, 8);
    }
}
