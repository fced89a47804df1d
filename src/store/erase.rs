//! Removes all that a store has of some records, down to the bytes in its files.
//!
//! Earlier syncs can still be undone afterwards. For that, the journal keeps each erased record as
//! a blank, with no id and no values. An undo puts the blank back in the record's place, and then
//! removes it again.

use foldhash::HashSet;

use super::db::tables::{DECISIONS, MOVES, RECORDS, VERSIONS};
use super::db::{Access, Action, row};
use super::given::decisions::StoredDecisions;
use super::given::state::State;
use super::given::{answers, departed, overrides, waiting};
use super::golden::{Touched, feed};
use super::index::vectors;
use super::query::run::load_run;
use super::runs::{Command, Run};
use super::transaction::{Transaction, journal};
use super::{Store, incremental};
use crate::base::ids::{ClusterId, RecordId};
use crate::io::table::ITEM_SEPARATOR;
use crate::jobs::pipeline::Stages;
use crate::prepare::field::StandIns;
use crate::prepare::field::clean::organisation;
use crate::prepare::field::clean::vocabulary::Vocabulary;
use crate::{Error, Job, Result};

pub(super) fn erase(store: &Store, names: &[&str]) -> Result<()> {
    let mut tx = Transaction::open(store, Access::Write)?;
    let job = Job::dedupe([]);
    let mut stages = Stages::new(&job.listener);
    let mut run = Run::begin(&mut tx, Command::Erase)?;
    let mut erased = Vec::new();
    for name in names.iter().map(|name| name.trim()) {
        // An undo or an unfinished erasure may have taken the record out already. Its values are
        // then still in the files, and decisions or overrides may still name its id.
        let is_named = |source: &str, id: &str| name == id || name == format!("{source}:{id}");
        match tx.record(name) {
            Ok(record) => erased.push(record),
            // Several sources have this id, and the user must say which record is meant.
            Err(error) if tx.has_record(name)? => return Err(error),
            Err(error) => {
                let was_named = forget(&mut tx, is_named)?;
                if !was_named && !departed::is_lingering(&mut tx, name)? {
                    return Err(error);
                }
            }
        }
    }
    erased.sort_unstable();
    erased.dedup();
    run.migrate(&mut tx, &mut stages)?;
    let names = tx.names(&erased)?;
    let secrets = organisation_names(&mut tx, &erased)?;
    departed::note_lingering(&mut tx, names.iter().map(|name| (&*name.source, &*name.id)))?;
    let mut touched = Touched::default();
    remove(&mut tx, &erased, &mut touched, &mut stages)?;
    forget(&mut tx, |source, id| names.iter().any(|name| name.source == source && name.id == id))?;
    hide_stand_ins(&mut tx.state, &secrets);
    run.finish(&mut tx, touched, &mut stages)?;
    journal::amend_states(&mut tx, |state| hide_stand_ins(state, &secrets))?;
    tx.commit()?;
    tx.database.scrub().map_err(|error| {
        let problem = error.problem();
        Error::database(format!(
            "the records are erased, but their values remain in the database's files: {problem}"
        ))
        .at(&store.address)
        .mend("once that is mended, finish with `onefold erase --store STORE`, naming no record")
    })?;

    let finished_run = tx.journal.run;
    drop(tx);
    // The store can now forget the erased ids. If another run is in the way it keeps their digests,
    // and the only effect is that erasing them again succeeds.
    let Ok(mut tx) = Transaction::open(store, Access::Write) else { return Ok(()) };
    departed::forget_lingering(&mut tx, finished_run)?;
    tx.commit()
}

/// Returns every name that these records have had in any version, cleaned as matching cleans it.
fn organisation_names(tx: &mut Transaction, records: &[RecordId]) -> Result<HashSet<String>> {
    let mut versions = Vec::new();
    let keys = records.iter().map(|&record| row![record]);
    tx.database
        .find(&VERSIONS, &["record"], keys, &["version"], |row| versions.push(row[0].id()))?;
    let table = tx.table(&versions, |_| true)?;
    let config = tx.trained()?.config();
    let vocabulary = Vocabulary::new(&config.words);
    let mut names = HashSet::default();
    for column in config.organisation_columns().unwrap_or_default() {
        let texts = table.texts(column)?;
        let spellings = texts.filled().flat_map(|text| text.split(ITEM_SEPARATOR));
        names.extend(spellings.flat_map(|name| organisation::parse(name, &vocabulary).names));
    }
    Ok(names)
}

/// Replaces these names by digests where the config lists them as stand-ins. A digest matches the
/// same records, and shows nothing.
fn hide_stand_ins(state: &mut State, names: &HashSet<String>) {
    StandIns::hide(&mut state.asked, |name| names.contains(name));
    if let Some(trained) = &mut state.trained {
        let mut config = trained.config().clone();
        StandIns::hide(&mut config, |name| names.contains(name));
        trained.scores.model = trained.scores.model.clone().with_config(&config);
    }
}

/// Removes erased records' ids from the waiting decisions, a judge's answers and the overrides.
/// Returns whether any of those named one.
fn forget(tx: &mut Transaction, is_erased: impl Fn(&str, &str) -> bool) -> Result<bool> {
    let answers = answers::forget(tx, &is_erased)?;
    Ok(answers + waiting::forget(tx, &is_erased)? + overrides::forget(tx, &is_erased)? > 0)
}

/// Returns the erased records that rewinding the journal has put back as blanks.
pub(super) fn blanks(tx: &mut Transaction) -> Result<Vec<RecordId>> {
    tx.database.collect("SELECT record FROM onefold_records WHERE id = '' ORDER BY record", |row| {
        row[0].id()
    })
}

/// Deletes records, and clusters the remaining records of their entities again.
pub(super) fn remove(
    tx: &mut Transaction,
    erased: &[RecordId],
    touched: &mut Touched,
    stages: &mut Stages,
) -> Result<()> {
    let keys = || erased.iter().map(|&record| row![record]);
    let mut homes = Vec::<ClusterId>::new();
    let mut versions = Vec::new();
    tx.database
        .find(&RECORDS, &["record"], keys(), &["cluster_id"], |row| homes.push(row[0].id()))?;
    tx.database
        .find(&MOVES, &["record"], keys(), &["from_cluster_id"], |row| homes.push(row[0].id()))?;
    tx.database.find(&VERSIONS, &["record"], keys(), &["version"], |row| {
        versions.push(row![row[0].integer(), "[]"])
    })?;
    feed::withdraw_values(tx, &homes, touched)?;
    for (table, column) in [(&DECISIONS, "earlier"), (&DECISIONS, "later"), (&MOVES, "record")] {
        tx.database.write(table, Action::Delete(column), keys())?;
    }
    let blanks = erased.iter().map(|&record| row![record, "", 0_i64]);
    tx.database.write(&RECORDS, Action::Update(&["id", "digest"]), blanks)?;
    tx.database.write(&VERSIONS, Action::Update(&["data"]), versions)?;
    tx.write_undoably(&RECORDS, Action::Delete("record"), keys())?;
    tx.write_undoably(&VERSIONS, Action::Delete("record"), keys())?;

    let stored_decisions = StoredDecisions::read(tx)?;
    let reshaped =
        incremental::update(tx, &Default::default(), &stored_decisions, erased, stages)?.touched;
    touched.ids.extend(reshaped.ids);
    touched.split_from = reshaped.split_from;
    let config = tx.trained()?.config().clone();
    if config.semantic.is_some() {
        // Another record may have the same text as an erased one, so all must be read to learn
        // which embeddings can go.
        let left = load_run(tx, config.clone())?.profiles;
        vectors::replace(tx, &config, &left)?;
    }
    Ok(())
}
