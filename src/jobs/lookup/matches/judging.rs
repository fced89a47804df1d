//! Brings a match before a judge. The judge is asked about the most doubtful queries' likeliest
//! entries, and about the next entry for as long as it says "different".

use super::decisions::Decisions;
use super::query_and_entry;
use crate::Result;
use crate::assess::judge::{Case, Exhibits, SURE_PAIRS};
use crate::base::ids::{EntityId, RecordId, RecordPair};
use crate::base::packed::Lists;
use crate::base::seeded;
use crate::io::table::Table;
use crate::jobs::lookup::index::Index;
use crate::jobs::lookup::queries::Queries;
use crate::jobs::lookup::rank::Ranked;
use crate::resolve::labels::Judged;

/// The probabilities at which an entry is worth a question. From the end of the range it is sure.
const DOUBTFUL: std::ops::Range<f64> = 0.03..0.98;

pub(super) struct MatchCase<'a> {
    pub index: &'a Index,
    pub queries: &'a Queries,
    /// The queries in canonical order.
    pub order: &'a [RecordId],
    /// Each query's entries, as people's decisions leave them.
    pub ranked: &'a Lists<Ranked>,
    pub people: &'a Decisions,
    /// Tells whether a query and an entry have identifiers that differ.
    pub has_conflict: &'a dyn Fn(RecordId, EntityId) -> bool,
    /// Ranks the queries as they are after learning from some decisions.
    pub revised: &'a dyn Fn(&Decisions) -> Lists<Ranked>,
}

/// Gathers the compared values for the rows of `both`, which has the queries and then the entries.
pub(super) fn exhibits<'a>(
    both: &'a Table,
    queries: &Queries,
    index: &Index,
) -> Result<Exhibits<'a>> {
    let with_values = |column: String| {
        let of_queries = queries.table.texts(&column)?;
        let of_entries = index.entries.records.texts_at(&column, &index.entries.shown)?;
        Ok((column, of_queries.iter().chain(of_entries.iter()).collect()))
    };
    let columns =
        index.columns().into_iter().filter(|column| queries.are_matched_on(column, index));
    Ok(Exhibits::new(both, columns.map(with_values).collect::<Result<_>>()?, &index.config))
}

impl MatchCase<'_> {
    /// Returns people's decisions together with a judge's answers, and the answers among them. An
    /// answer is left out if a decision, a rule, an identifier or an earlier answer settles its pair.
    pub fn admit(&self, mut judged: Vec<Judged>) -> (Decisions, Vec<Judged>) {
        let mut decisions = self.people.clone();
        judged.retain(|answer| {
            let Some((query, entry)) = query_and_entry(answer.rows, self.order.len()) else {
                return false;
            };
            let is_open = self.is_open(query, entry, &decisions)
                && !(answer.is_same && (self.has_conflict)(query, entry));
            if is_open {
                decisions.entry(query).or_default().insert(entry, answer.is_same);
            }
            is_open
        });
        (decisions, judged)
    }

    fn is_open(&self, query: RecordId, entry: EntityId, decisions: &Decisions) -> bool {
        let (marks, of_entries) = (&self.queries.marks, &self.index.marks);
        let is_decided = decisions.get(&query).is_some_and(|decided| {
            decided.contains_key(&entry) || decided.values().any(|&is_same| is_same)
        });
        !is_decided
            && marks.aliased(query, of_entries).is_empty()
            && marks.ruling(query, entry, of_entries).is_none()
    }

    fn rows(&self, query: RecordId, entry: EntityId) -> RecordPair {
        (query, RecordId::new(self.order.len() + entry.index()))
    }

    /// Returns the queries that have a sure entry, each with that entry, in a random order.
    fn sure_matches(&self, seed: u64) -> Vec<(RecordId, EntityId)> {
        let sure = self.order.iter().zip(0..).filter_map(|(&query, position)| {
            let best = self.ranked[query].first()?;
            let is_sure =
                best.probability() >= DOUBTFUL.end && self.is_open(query, best.entry, self.people);
            is_sure.then_some((seeded::mix(seed ^ position), query, best.entry))
        });
        let mut sure = Vec::from_iter(sure);
        sure.sort_unstable();
        sure.into_iter().take(SURE_PAIRS).map(|(_, query, entry)| (query, entry)).collect()
    }
}

impl Case for MatchCase<'_> {
    fn questions(&self, judged: Vec<Judged>) -> Vec<RecordPair> {
        let (decisions, _) = self.admit(judged);
        let revised = (self.revised)(&decisions);
        let question = |&query: &RecordId| {
            let mut rest = 1.0;
            for ranked in &revised[query] {
                if self.is_open(query, ranked.entry, &decisions) {
                    let chance = ranked.probability() / rest;
                    let rows = self.rows(query, ranked.entry);
                    // An entry that is left alone by a "different" may be certain only by default.
                    let is_doubtful =
                        chance >= DOUBTFUL.start && (chance < DOUBTFUL.end || rest < 1.0);
                    return is_doubtful.then_some(((chance - 0.5).abs(), rows));
                }
                rest -= ranked.probability();
            }
            None
        };
        let mut questions = Vec::from_iter(self.order.iter().filter_map(question));
        questions.sort_by(|a, b| a.0.total_cmp(&b.0));
        questions.into_iter().map(|(_, rows)| rows).collect()
    }

    fn sure_pairs(&self, seed: u64) -> [Vec<RecordPair>; 2] {
        let same =
            self.sure_matches(seed).into_iter().map(|(query, entry)| self.rows(query, entry));
        let entries = &self.index.entries;
        let draws = (0..10 * SURE_PAIRS as u64).take_while(|_| !self.order.is_empty());
        let drawn = draws.map(|index| {
            let query = self.order[seeded::draw(seed, 2 * index, self.order.len())];
            let record =
                entries.records.order[seeded::draw(seed, 2 * index + 1, entries.records.len())];
            (query, entries.of_row[record])
        });
        let different = drawn.filter(|&(query, entry)| {
            let mut candidates = self.ranked[query].iter();
            !candidates
                .any(|ranked| ranked.entry == entry && ranked.probability() >= DOUBTFUL.start)
        });
        let different = different.take(SURE_PAIRS).map(|(query, entry)| self.rows(query, entry));
        [same.collect(), different.collect()]
    }
}
