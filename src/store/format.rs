//! The versions of a store's tables, and the steps from each to the next.
//!
//! A command that only reads takes a store as it finds it. The first that writes upgrades it, in
//! its own transaction. The index has a version of its own, for which see [`migrate`](super::migrate).

use super::db::tables::{self, META};
use super::db::{Action, row};
use super::given::state::State;
use super::runs::journal;
use super::transaction::Transaction;
use crate::Result;
use crate::base::ids::ClusterId;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Format {
    /// It has no runs, golden records or overrides.
    First = 1,
    /// It has no sums in its golden records, and remembers nothing of what an undo took away.
    Second = 2,
    Third = 3,
}

impl Format {
    pub const LATEST: Self = Self::Third;

    pub fn parse(version: &str) -> Option<Self> {
        [Self::First, Self::Second, Self::Third]
            .into_iter()
            .find(|format| format.version() == version)
    }

    pub fn version(self) -> String {
        (self as u8).to_string()
    }
}

/// Gives a store the tables that it lacks, empty.
pub(super) fn upgrade(tx: &mut Transaction) -> Result<()> {
    if tx.format == Format::LATEST {
        return Ok(());
    }
    let dialect = tx.database.dialect();
    if tx.format < Format::Second {
        tx.database.execute(&tables::definitions(dialect, tables::SINCE_VERSION_2))?;
    }
    tx.database.execute(&tables::definitions(dialect, tables::SINCE_VERSION_3))?;
    // An undo used to free the ids that it took back. The feed still knows them.
    let last_shown = tx.database.integer("SELECT max(cluster_id) FROM onefold_feed")?;
    tx.state.last_cluster_id = tx.state.last_cluster_id.max(ClusterId(last_shown as u32));
    // A config that set any gate was saved with the others' defaults, and this one has changed.
    let forget_default = |state: &mut State| {
        state.asked.sync.gates.from_records.take_if(|records| *records == 1000);
    };
    forget_default(&mut tx.state);
    journal::amend_states(tx, forget_default)?;
    tx.write_state()?;

    tx.format = Format::LATEST;
    let version = Format::LATEST.version();
    tx.database.write(&META, Action::Update(&["value"]), [row!["format_version", &*version]])
}
