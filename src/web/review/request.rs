//! Takes an address or a form of the review page, and gives what is asked for.

use std::str::FromStr;

use super::session::Action;
use crate::base::ids::{RecordId, RecordPair};

#[derive(Clone)]
pub(super) enum View {
    /// The next pair, unless one is named.
    Pair(Option<RecordPair>),
    /// With how many of the latest to pass over.
    Decisions(usize),
    Search(String),
    /// That of a record.
    Cluster(RecordId),
}

#[derive(Clone)]
pub(super) enum Request {
    /// An address that holds rows has the edition that they are of.
    Show(View, Option<u64>),
    /// With the turn of the page that it came from, and what to show next.
    Act(u64, Action, View),
    /// An open page asks whether its run has been replaced.
    Edition,
}

struct Fields<'a>(&'a [u8]);

impl Fields<'_> {
    fn all<T: FromStr>(&self, name: &str) -> Vec<T> {
        let named = form_urlencoded::parse(self.0).filter(|(key, _)| key == name);
        named.filter_map(|(_, value)| value.parse().ok()).collect()
    }

    fn get<T: FromStr>(&self, name: &str) -> Option<T> {
        self.all(name).pop()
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
            "/edition" => return Some(Self::Edition),
            _ => return None,
        };
        Some(Self::Show(view, fields.get("edition")))
    }

    pub fn of_form(body: &[u8]) -> Option<Self> {
        let fields = Fields(body);
        let part = |one_by_one| Action::Part {
            rows: fields.all("member").into_iter().map(RecordId).collect(),
            one_by_one,
        };
        let action = match &*fields.get::<String>("answer")? {
            "same" => Action::Decide(fields.pair(), true),
            "different" => Action::Decide(fields.pair(), false),
            "skip" => Action::Skip(fields.pair()),
            "undo" => Action::Undo,
            "withdraw" => Action::Withdraw(fields.pair()?),
            "split" => part(false),
            "take_out" => part(true),
            _ => return None,
        };
        let next = match (&action, fields.get("row")) {
            (_, Some(row)) => View::Cluster(RecordId(row)),
            (Action::Withdraw(_), _) => View::Decisions(0),
            _ => View::Pair(None),
        };
        Some(Self::Act(fields.get("turn")?, action, next))
    }
}

impl View {
    /// It is relative, so that it keeps the token that is in the path.
    pub fn address(&self, edition: u64) -> String {
        match self {
            Self::Pair(None) => "./".into(),
            Self::Pair(Some((a, b))) => format!("./?left={}&right={}&edition={edition}", a.0, b.0),
            Self::Decisions(from) => format!("./decisions?from={from}"),
            Self::Search(text) => format!(
                "./clusters?q={}",
                String::from_iter(form_urlencoded::byte_serialize(text.as_bytes()))
            ),
            Self::Cluster(row) => format!("./cluster?row={}&edition={edition}", row.0),
        }
    }
}
