//! The review of a match against a register. For each query whose status is `review`, a person is
//! asked about its likeliest entry, and then about the next for as long as the answer is
//! "different".

use std::path::Path;

use foldhash::{HashMap, HashSet};
use polars::prelude::DataFrame;

use super::aliases::DecidedNames;
use super::{Draw, Grounds, Question, Queue, Review, Reviewed, Selection};
use crate::assess::findings::Detail;
use crate::base::ids::{EntityId, RecordId, RecordPair};
use crate::base::numbers;
use crate::config::Alias;
use crate::io::table::Table;
use crate::jobs::lookup::Queries;
use crate::prepare::field::clean::alias::spelling_of;
use crate::present::pages::WaterfallChart;
use crate::resolve::labels::{DecisionStorage, Label};
use crate::{Error, Matches, Result};

/// The review asks about an entry only if the entry's probability is at least this share of the
/// probability of the query's best entry.
const LEAST_SHARE_OF_BEST: f64 = 0.2;
/// The review asks about at most this many entries for one query.
const MOST_ASKED: usize = 5;
/// A question names at most this many of the query's other candidates.
const MOST_RIVALS_NAMED: usize = 3;
/// A question names another candidate only if that candidate has at least this probability.
const LEAST_RIVAL_PROBABILITY: f64 = 0.05;

impl Matches {
    /// Starts a review of the queries whose status is `review`. Decisions go to `decisions.csv` in
    /// the folder that the matches were opened from, unless [`Review::decisions`] names another
    /// file.
    pub fn review(&self, reviewer: impl Into<String>) -> Review<'_> {
        Review::of(self, reviewer.into())
    }

    /// Returns the pairs that wait for review, each with an empty `label`.
    pub fn review_queue(&self) -> Result<DataFrame> {
        let queue = self.queue()?;
        queue.questions(&queue.pairs)
    }

    fn queue(&self) -> Result<MatchQueue<'_>> {
        let pairs = self.queries_in_review().into_iter().flat_map(|query| {
            let best = self.candidates_of(query).next().map_or(0.0, |(_, probability)| probability);
            self.candidates_of(query)
                .take_while(move |&(_, probability)| probability >= LEAST_SHARE_OF_BEST * best)
                .take(MOST_ASKED)
                .map(move |(entry, _)| (query, self.row_of(entry)))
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

    fn decided_names(&self, _: Selection, decisions: &[Label]) -> Result<DecidedNames> {
        let queries = self.prepared_queries()?;
        let latest =
            HashMap::from_iter(decisions.iter().map(|label| (label.pair(), label.is_same)));
        let same = latest
            .into_iter()
            .filter_map(|(rows, is_same)| self.query_and_entry(rows).filter(|_| is_same));
        let alias = |(query, entry)| {
            let name = self.query_name(&queries, query)?.trim().into();
            Ok((entry, Alias { name, entity: self.entry_name(entry).trim().into() }))
        };
        let spelt = |entry| Some((spelling_of(self.entry_name(entry))?, entry));
        Ok(DecidedNames {
            decided: same.map(alias).collect::<Result<_>>()?,
            known: EntityId::all(self.register().entries()).filter_map(spelt).collect(),
            earlier: self.aliases().cloned(),
        })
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
    /// Every pair to ask about, as a query's row and an entry's row in the table of both.
    pairs: Vec<RecordPair>,
    /// The pairs that no decision has settled yet.
    open: Vec<RecordPair>,
}

impl MatchQueue<'_> {
    fn ends(&self, rows: RecordPair) -> (RecordId, EntityId) {
        self.matches.query_and_entry(rows).expect("the queue pairs queries with entries")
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
            && self.matches.query_and_entry(rows).is_some()
    }

    fn captions(&self, rows: RecordPair) -> Result<Vec<String>> {
        let Some((query, entry)) = self.matches.query_and_entry(rows) else {
            return Ok(vec![String::new(); 2]);
        };
        let query_name = self.matches.query_name(&self.queries, query)?;
        let names = [&query_name, self.matches.entry_name(entry)];
        let mut captions = Vec::from(names.map(|name| Detail::LABEL.show(name)));
        if rows.0 != query {
            captions.reverse();
        }
        Ok(captions)
    }

    /// Closes each decided pair. Once a query is decided to be some entry, all its other pairs
    /// close too.
    fn follow(&mut self, decisions: &[Label]) {
        let holding: HashMap<_, _> =
            decisions.iter().map(|label| (label.pair(), label.is_same)).collect();
        let matched: HashSet<_> =
            holding.iter().filter(|(_, is_same)| **is_same).map(|(rows, _)| rows.0).collect();
        let is_open = |rows: &RecordPair| !matched.contains(&rows.0) && !holding.contains_key(rows);
        self.open = self.pairs.iter().copied().filter(is_open).collect();
    }

    fn question(&self, rows: RecordPair) -> Result<Question> {
        let (query, entry) = self.ends(rows);
        let rivals = self.matches.candidates_of(query).filter(|&(rival, probability)| {
            rival != entry && probability >= LEAST_RIVAL_PROBABILITY
        });
        let rivals = rivals.take(MOST_RIVALS_NAMED).map(|(rival, probability)| {
            let name = Detail::LABEL.show(self.matches.entry_name(rival));
            format!("{name} ({})", numbers::probability(probability))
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
        let pairs = Vec::from_iter(pairs.iter().map(|&rows| self.ends(rows)));
        self.matches.table_to_label(&self.queries, &pairs)
    }
}
