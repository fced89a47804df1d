//! The versions of a store's tables, and the steps from each to the next.
//!
//! A command that only reads takes a store as it finds it. The first that writes upgrades it, in
//! its own transaction. The index has a version of its own, for which see [`migrate`](crate::store::migrate).

use super::Transaction;
use super::journal;
use crate::Result;
use crate::base::ids::ClusterId;
use crate::store::db::tables::{self, META};
use crate::store::db::{Action, row};
use crate::store::given::state::State;

#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(in crate::store) enum Format {
    /// A store of this format has no runs, golden records or overrides.
    First = 1,
    /// A store of this format has no sums in its golden records, and remembers nothing of what an
    /// undo took away.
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

/// Brings a store to the latest format. The tables that it gains start empty.
pub(in crate::store) fn upgrade(tx: &mut Transaction) -> Result<()> {
    if tx.format == Format::LATEST {
        return Ok(());
    }
    let dialect = tx.database.dialect();
    if tx.format < Format::Second {
        tx.database.execute(&tables::definitions(dialect, tables::SINCE_VERSION_2))?;
    }
    tx.database.execute(&tables::definitions(dialect, tables::SINCE_VERSION_3))?;
    // In the second format, an undo freed the ids that it took back. The feed still knows them, so
    // new ids start after its greatest.
    let last_shown = tx.database.integer("SELECT max(cluster_id) FROM onefold_feed")?;
    tx.state.last_cluster_id = tx.state.last_cluster_id.max(ClusterId(last_shown as u32));
    // In earlier formats, a config that set any gate was saved with `from_records = 1000`. The user
    // did not choose that, and it would turn a small store's gates off.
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
