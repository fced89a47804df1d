//! The review of a match against a register. For each query whose status is `review`, a person is
//! asked about its likeliest entry, and then about the next for as long as the answer is
//! "different". Any other query and entry can be decided on too. The queue learns from the answers as
//! the next run will.

use std::path::Path;

use polars::prelude::DataFrame;

use super::aliases::DecidedNames;
use super::lookup::Lookup;
use super::queue::{Choice, Rival};
use super::{Draw, Grounds, Question, Queue, Review, Reviewed, Selection};
use crate::assess::findings::Detail;
use crate::base::ids::{EntityId, RecordId, RecordPair};
use crate::base::numbers;
use crate::config::Alias;
use crate::io::table::Table;
use crate::jobs::lookup::matches::decisions::{Decisions, chosen};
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
        queue.questions(&queue.open)
    }

    fn queue(&self) -> Result<MatchQueue<'_>> {
        let open = self.open_pairs(&Decisions::default());
        Ok(MatchQueue { matches: self, lookup: Lookup::of(self)?, open })
    }

    /// Returns the pairs to ask about, less those that are decided. Once a query is decided to be
    /// some entry, all its other pairs close too.
    fn open_pairs(&self, decisions: &Decisions) -> Vec<RecordPair> {
        let pairs = self.queries_in_review().into_iter().flat_map(|query| {
            let best = self.candidates_of(query).next().map_or(0.0, |(_, probability)| probability);
            self.candidates_of(query)
                .take_while(move |&(_, probability)| probability >= LEAST_SHARE_OF_BEST * best)
                .take(MOST_ASKED)
                .map(move |(entry, _)| (query, entry))
        });
        let is_open = |(query, entry): &(RecordId, EntityId)| {
            let decided = decisions.get(query);
            decided.is_none_or(|decided| chosen(decided).is_none() && !decided.contains_key(entry))
        };
        pairs.filter(is_open).map(|(query, entry)| (query, self.row_of(entry))).collect()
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
        let mut same = Vec::from_iter(
            self.decisions_of(decisions)
                .iter()
                .filter_map(|(&query, decided)| Some((query, chosen(decided)?))),
        );
        same.sort_unstable();
        let alias = |(query, entry)| {
            let name = self.query_name(&queries, query)?.trim().into();
            Ok((entry, Alias { name, entity: self.entry_name(entry).trim().into() }))
        };
        let spelt = |entry| Some((spelling_of(self.entry_name(entry))?, entry));
        Ok(DecidedNames {
            decided: same.into_iter().map(alias).collect::<Result<_>>()?,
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
    lookup: Lookup<'a>,
    /// The pairs still to ask about, as a query's row and an entry's row in the table of both.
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

    fn news(&self) -> Box<dyn Fn(Label) -> bool + '_> {
        Box::new(|label| self.lookup.is_news(label))
    }

    fn excludes(&self, later: Label, earlier: Label) -> bool {
        later.is_same && earlier.is_same && later.pair().0 == earlier.pair().0
    }

    fn lesson(&self) -> Option<String> {
        self.lookup.lesson()
    }

    fn lookup(&self) -> Option<&Lookup<'_>> {
        Some(&self.lookup)
    }

    fn admits(&self, rows: RecordPair) -> bool {
        rows.0.max(rows.1).index() < self.matches.both.len()
            && self.matches.query_and_entry(rows).is_some()
    }

    fn captions(&self, rows: RecordPair) -> Result<Vec<String>> {
        let Some((query, entry)) = self.matches.query_and_entry(rows) else {
            return Ok(vec![String::new(); 2]);
        };
        let query_name = self.matches.query_name(&self.lookup.queries, query)?;
        let names = [&query_name, self.matches.entry_name(entry)];
        let mut captions = Vec::from(names.map(|name| Detail::LABEL.show(name)));
        if rows.0 != query {
            captions.reverse();
        }
        Ok(captions)
    }

    fn follow(&mut self, labels: &[Label]) {
        self.lookup.follow(labels);
        self.open = self.lookup.current().open_pairs(&self.lookup.decisions);
    }

    fn question(&self, rows: RecordPair) -> Result<Question> {
        let matches = self.lookup.current();
        let (query, entry) = self.ends(rows);
        let name = |entry| Detail::LABEL.show(matches.entry_name(entry));
        let rivals = matches.candidates_of(query).filter(|&(rival, probability)| {
            rival != entry && probability >= LEAST_RIVAL_PROBABILITY
        });
        let rivals = rivals.take(MOST_RIVALS_NAMED).map(|(rival, probability)| Rival {
            row: matches.row_of(rival).0,
            name: name(rival),
            probability: numbers::probability(probability),
        });
        let replaced = self.lookup.match_of(query).filter(|&other| other != entry);
        let stake = format!(
            "If they are the same, the query is matched with this entry{}.",
            replaced.map_or(String::new(), |other| format!(", in place of {}", name(other)))
        );
        let choice = Some(Choice { query: query.0, rivals: rivals.collect() });
        let waterfall =
            WaterfallChart::of(&matches.waterfall(&self.lookup.queries, query, entry)?.0);
        Ok(Question {
            sheet: matches.sheet(query, entry, Detail::FULL)?,
            grounds: Some(Grounds { stake, companies: None, choice, waterfall }),
        })
    }

    fn questions(&self, pairs: &[RecordPair]) -> Result<DataFrame> {
        let pairs = Vec::from_iter(pairs.iter().map(|&rows| self.ends(rows)));
        self.lookup.current().table_to_label(&self.lookup.queries, &pairs)
    }
}
