//! A match as a review sees it: its queries and entries, with what the reviewers have decided and what
//! that has taught.

use crate::base::ids::{EntityId, RecordId};
use crate::base::numbers;
use crate::jobs::lookup::Queries;
use crate::jobs::lookup::matches::decisions::{self, Decisions, chosen};
use crate::resolve::labels::Label;
use crate::{Matches, Result};

pub(crate) struct Lookup<'a> {
    matches: &'a Matches,
    pub queries: Queries,
    pub decisions: Decisions,
    /// The match after learning from the decisions. It is `None` while they teach nothing new.
    taught: Option<Matches>,
}

impl<'a> Lookup<'a> {
    pub fn of(matches: &'a Matches) -> Result<Self> {
        let queries = matches.prepared_queries()?;
        Ok(Self { matches, queries, decisions: Decisions::default(), taught: None })
    }

    /// Takes in all the current labels, and learns from them if they have changed.
    pub fn follow(&mut self, labels: &[Label]) {
        let decisions = self.matches.decisions_of(labels);
        if decisions != self.decisions {
            self.decisions = decisions;
            let has_news = labels.iter().any(|&label| self.is_news(label));
            self.taught =
                has_news.then(|| self.matches.taught(&self.queries, &self.decisions)).flatten();
        }
    }

    /// Returns whether a label holds, and the match does not obey it yet.
    pub fn is_news(&self, label: Label) -> bool {
        self.matches.query_and_entry(label.rows).is_some_and(|(query, entry)| {
            self.decided(query, entry) == Some(label.is_same)
                && !self.matches.obeys(query, entry, label.is_same)
        })
    }

    /// Returns the match as of the latest lesson.
    pub fn current(&self) -> &Matches {
        self.taught.as_ref().unwrap_or(self.matches)
    }

    pub fn is_query(&self, row: RecordId) -> bool {
        row.index() < self.matches.query_rows().len()
    }

    /// Returns the entry that a decision matches a query with.
    pub fn chosen_for(&self, query: RecordId) -> Option<EntityId> {
        self.decisions.get(&query).and_then(chosen)
    }

    /// Returns what has been decided on a query and an entry. A "same" that a later one has replaced
    /// no longer counts.
    pub fn decided(&self, query: RecordId, entry: EntityId) -> Option<bool> {
        let is_same = *self.decisions.get(&query)?.get(&entry)?;
        (!is_same || self.chosen_for(query) == Some(entry)).then_some(is_same)
    }

    /// Returns the entry that a query is matched with, by a decision or else by the model.
    pub fn match_of(&self, query: RecordId) -> Option<EntityId> {
        let by_model = self.current().match_of(query);
        self.chosen_for(query).or(by_model.filter(|&entry| self.decided(query, entry).is_none()))
    }

    pub fn contradictions(&self) -> Result<Option<String>> {
        decisions::contradiction(&self.decisions, &self.matches.both)
    }

    /// Says how the lesson has changed the matches of the undecided queries.
    pub fn lesson(&self) -> Option<String> {
        let taught = self.taught.as_ref()?;
        let only_in = |a: &Matches, b: &Matches| {
            let differs = |query: &&RecordId| {
                a.match_of(**query).is_some_and(|entry| b.match_of(**query) != Some(entry))
            };
            a.query_rows().iter().filter(differs).count()
        };
        let [made, undone] = [only_in(taught, self.matches), only_in(self.matches, taught)];
        (made + undone > 0).then(|| {
            format!(
                "Beyond their own queries, the new answers add {} to the matches and take {} away.",
                numbers::count(made),
                numbers::count(undone)
            )
        })
    }
}
