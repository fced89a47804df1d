//! Takes matches, and gives the pairs that a person is asked about: each query in review with its
//! likeliest entry, and with the next while the answer is "different".

use std::path::Path;

use foldhash::{HashMap, HashSet};
use polars::prelude::*;

use super::{Matches, query_and_entry};
use crate::assess::findings::Detail;
use crate::base::ids::{EntityId, RecordId, RecordPair, ordered};
use crate::base::numbers;
use crate::io::table::{ITEM_SEPARATOR, Table, Texts};
use crate::jobs::lookup::Status;
use crate::jobs::lookup::queries::Queries;
use crate::present::pages::WaterfallChart;
use crate::resolve::labels::{DecisionStorage, Label};
use crate::web::review::{Draw, Grounds, Question, Queue, Reviewed, Selection};
use crate::{Error, Result, Review};

/// An entry is asked about if it has this share of the best one's probability.
const LEAST_SHARE_OF_BEST: f64 = 0.2;
const MOST_ASKED: usize = 5;

impl Matches {
    /// Starts a review of the queries that have that status. Decisions go to `decisions.csv` in the
    /// folder that these were opened from, unless the review names a file.
    pub fn review(&self, reviewer: impl Into<String>) -> Review<'_> {
        Review::of(self, reviewer.into())
    }

    /// The pairs that wait for review, each with an empty `label`.
    pub fn review_queue(&self) -> Result<DataFrame> {
        let queue = self.queue()?;
        queue.questions(&queue.pairs)
    }

    fn queue(&self) -> Result<MatchQueue<'_>> {
        let mut open = self.queries.order.clone();
        open.retain(|&query| self.status(query) == Status::Review);
        open.sort_by(|&a, &b| self.best_probability(b).total_cmp(&self.best_probability(a)));
        let pairs = open.into_iter().flat_map(|query| {
            let least = LEAST_SHARE_OF_BEST * self.best_probability(query);
            let likely =
                self.ranked[query].iter().take_while(move |own| own.probability() >= least);
            likely.take(MOST_ASKED).map(move |own| (query, self.row_of(own.entry)))
        });
        let pairs = Vec::from_iter(pairs);
        Ok(MatchQueue {
            matches: self,
            queries: self.prepared_queries()?,
            open: pairs.clone(),
            pairs,
        })
    }
}

impl Reviewed for Matches {
    fn storage(&self) -> Option<&dyn DecisionStorage> {
        self.folder.as_ref().map(|(_, file)| file as &dyn DecisionStorage)
    }

    fn folder(&self) -> Option<&Path> {
        self.folder.as_ref().map(|(folder, _)| &*folder.path)
    }

    fn newer(&self) -> Result<Option<Box<dyn Reviewed>>> {
        let replaced = self.folder.as_ref().filter(|(folder, _)| folder.has_another_run());
        replaced.map(|(folder, _)| Ok(Box::new(Self::open(&folder.path)?) as _)).transpose()
    }

    fn table(&self) -> &Table {
        &self.both
    }

    fn with_queue(
        &self,
        selection: Selection,
        work: &mut dyn FnMut(&mut dyn Queue) -> Result<()>,
    ) -> Result<()> {
        match selection.draw {
            Draw::Queue => work(&mut self.queue()?),
            _ => Err(Error::call("a match has no sample to draw").mend(
                "leave out --calibrate and --audit; to measure it, label some of matches.parquet",
            )),
        }
    }
}

struct MatchQueue<'a> {
    matches: &'a Matches,
    queries: Queries,
    pairs: Vec<RecordPair>,
    open: Vec<RecordPair>,
}

impl MatchQueue<'_> {
    fn ends(&self, rows: RecordPair) -> (RecordId, EntityId) {
        query_and_entry(rows, self.matches.queries.len())
            .expect("the queue pairs queries with entries")
    }
}

impl Queue for MatchQueue<'_> {
    fn open(&self) -> &[RecordPair] {
        &self.open
    }

    fn answered(&self) -> usize {
        self.pairs.len() - self.open.len()
    }

    fn admits(&self, rows: RecordPair) -> bool {
        rows.0.max(rows.1).index() < self.matches.both.len()
            && query_and_entry(rows, self.matches.queries.len()).is_some()
    }

    fn captions(&self, rows: RecordPair) -> Result<Vec<String>> {
        let Some((query, entry)) = query_and_entry(rows, self.matches.queries.len()) else {
            return Ok(vec![String::new(); 2]);
        };
        let index = &*self.matches.register.index;
        let name = self.queries.table.texts_at(&index.name_columns[0], &[query])?;
        let mut captions = Vec::from(
            [name.get(0).unwrap_or(""), index.caption(entry)].map(|own| Detail::LABEL.show(own)),
        );
        if rows.0 != query {
            captions.reverse();
        }
        Ok(captions)
    }

    /// "Same" settles all of a query's pairs.
    fn follow(&mut self, decisions: &[Label]) {
        let holding: HashMap<_, _> =
            decisions.iter().map(|own| (ordered(own.rows.0, own.rows.1), own.is_same)).collect();
        let matched: HashSet<_> =
            holding.iter().filter(|(_, is_same)| **is_same).map(|(rows, _)| rows.0).collect();
        let is_open = |rows: &RecordPair| !matched.contains(&rows.0) && !holding.contains_key(rows);
        self.open = self.pairs.iter().copied().filter(is_open).collect();
    }

    fn question(&self, rows: RecordPair) -> Result<Question> {
        let (query, entry) = self.ends(rows);
        let index = &*self.matches.register.index;
        let rivals = self.matches.ranked[query]
            .iter()
            .filter(|own| own.entry != entry && own.probability() >= 0.05);
        let rivals = rivals.take(3).map(|own| {
            format!(
                "{} ({})",
                Detail::LABEL.show(index.caption(own.entry)),
                numbers::probability(own.probability())
            )
        });
        let mut stake = "If they are the same, the query is matched with this entry.".to_owned();
        let rivals = Vec::from_iter(rivals).join("; ");
        stake.extend((!rivals.is_empty()).then(|| format!(" Its other candidates: {rivals}.")));
        let waterfall = WaterfallChart::of(&self.matches.waterfall(&self.queries, query, entry)?.0);
        Ok(Question {
            sheet: self.matches.sheet(query, entry, Detail::FULL)?,
            grounds: Some(Grounds { stake, companies: None, waterfall }),
        })
    }

    fn questions(&self, pairs: &[RecordPair]) -> Result<DataFrame> {
        let Matches { both, ranked, register, .. } = self.matches;
        let entries = &register.index.entries;
        let ends = Vec::from_iter(pairs.iter().map(|&rows| self.ends(rows)));
        let lefts = Vec::from_iter(pairs.iter().map(|rows| rows.0));
        let rights = Vec::from_iter(ends.iter().map(|&(_, entry)| entries.shown[entry]));
        let mut columns = Vec::from(both.record_columns(
            ["source_l", "id_l"],
            &Vec::from_iter(lefts.iter().copied().map(Some)),
        )?);
        columns.extend(both.record_columns(
            ["source_r", "id_r"],
            &Vec::from_iter(pairs.iter().map(|rows| Some(rows.1))),
        )?);
        columns.push(Column::full_null("label".into(), pairs.len(), &DataType::String));
        let chance = |&(query, entry): &(RecordId, EntityId)| {
            ranked[query].iter().find(|own| own.entry == entry).map_or(0.0, |own| own.probability())
        };
        columns
            .push(Column::new("match_probability".into(), Vec::from_iter(ends.iter().map(chance))));
        for column in register.index.columns() {
            for (table, rows, side) in
                [(&self.queries.table, &lefts, "l"), (&entries.records, &rights, "r")]
            {
                let texts = table.texts_at(&column, rows)?;
                let shown: Texts =
                    texts.iter().map(|text| Some(text?.replace(ITEM_SEPARATOR, "; "))).collect();
                let is_taken = |name: &str| {
                    columns.iter().any(|own| crate::config::same_column(own.name(), name))
                };
                let name = crate::base::naming::first_free(&format!("{column}_{side}"), is_taken);
                columns.extend(
                    table.has_values(&column).then(|| shown.into_series(name.into()).into_column()),
                );
            }
        }
        columns.extend(both.row_hash_columns(pairs)?);
        Ok(DataFrame::new(pairs.len(), columns)?)
    }
}
