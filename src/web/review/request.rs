//! Parses the URLs and forms of the review page into requests, and builds the URL of each view.

use std::str::FromStr;

use super::session::Action;
use crate::base::ids::{RecordId, RecordPair};

#[derive(Clone)]
pub(super) enum View {
    /// The question on the given pair, or on the next open pair if none is given.
    Pair(Option<RecordPair>),
    /// The list of decisions, skipping this many of the most recent.
    Decisions(usize),
    Search(String),
    /// The cluster that this record is in.
    Cluster(RecordId),
    /// A match's queries that have this text or id.
    Queries(String),
    /// One query of a match with its candidates, or with the entries that a search for a text finds.
    Query(RecordId, String),
}

#[derive(Clone)]
pub(super) enum Request {
    /// Shows a page. A URL that names rows also carries the edition of the run that it was made
    /// for, because a newer run may number its rows differently.
    Show(View, Option<u64>),
    /// Performs an action. It has the turn of the page that sent the form, the action, and the page
    /// to show afterwards.
    Act(u64, Action, View),
    /// Asks for the current edition, from which an open page learns that its run has been replaced.
    Edition,
}

/// The URL-encoded fields of a query string or a form.
struct Fields<'a>(&'a [u8]);

impl Fields<'_> {
    fn every<T: FromStr>(&self, name: &str) -> Vec<T> {
        let named = form_urlencoded::parse(self.0).filter(|(key, _)| key == name);
        named.filter_map(|(_, value)| value.parse().ok()).collect()
    }

    fn get<T: FromStr>(&self, name: &str) -> Option<T> {
        self.every(name).pop()
    }

    fn pair(&self) -> Option<RecordPair> {
        self.get("left").map(RecordId).zip(self.get("right").map(RecordId))
    }
}

impl Request {
    pub fn of_address(path: &str, query: &str) -> Option<Self> {
        let fields = Fields(query.as_bytes());
        let view = match path {
            "/" => View::Pair(fields.pair()),
            "/decisions" => View::Decisions(fields.get("from").unwrap_or(0)),
            "/clusters" => View::Search(fields.get("q").unwrap_or_default()),
            "/cluster" => View::Cluster(RecordId(fields.get("row")?)),
            "/queries" => View::Queries(fields.get("q").unwrap_or_default()),
            "/query" => {
                View::Query(RecordId(fields.get("row")?), fields.get("q").unwrap_or_default())
            }
            "/edition" => return Some(Self::Edition),
            _ => return None,
        };
        Some(Self::Show(view, fields.get("edition")))
    }

    pub fn of_form(body: &[u8]) -> Option<Self> {
        let fields = Fields(body);
        let part = |one_by_one| Action::Part {
            rows: fields.every("member").into_iter().map(RecordId).collect(),
            one_by_one,
        };
        let action = match &*fields.get::<String>("answer")? {
            "same" => Action::Decide(fields.pair(), true),
            "different" => Action::Decide(fields.pair(), false),
            "skip" => Action::Skip(fields.pair()),
            "undo" => Action::Undo,
            "withdraw" => Action::Withdraw(fields.pair()?),
            "withdraw_split" => Action::WithdrawSplit(fields.get("time")?),
            "split" => part(false),
            "take_out" => part(true),
            _ => return None,
        };
        let next = match (&action, fields.get("row")) {
            (_, Some(row)) => View::Cluster(RecordId(row)),
            (Action::Withdraw(_) | Action::WithdrawSplit(_), _) => View::Decisions(0),
            _ => View::Pair(None),
        };
        Some(Self::Act(fields.get("turn")?, action, next))
    }
}

impl View {
    /// Returns the URL of this view. The URL is relative, so that the browser keeps the token at
    /// the start of the path.
    pub fn address(&self, edition: u64) -> String {
        let encoded =
            |text: &str| String::from_iter(form_urlencoded::byte_serialize(text.as_bytes()));
        match self {
            Self::Pair(None) => "./".into(),
            Self::Pair(Some((a, b))) => format!("./?left={}&right={}&edition={edition}", a.0, b.0),
            Self::Decisions(from) => format!("./decisions?from={from}"),
            Self::Search(text) => format!("./clusters?q={}", encoded(text)),
            Self::Queries(text) => format!("./queries?q={}", encoded(text)),
            Self::Query(row, text) => {
                format!("./query?row={}&q={}&edition={edition}", row.0, encoded(text))
            }
            Self::Cluster(row) => format!("./cluster?row={}&edition={edition}", row.0),
        }
    }
}
