//! Carries out a sync: it reads the batch, checks the gates, matches, and commits.
//!
//! Result files are written aside before the store commits, and moved into place only after. So a
//! failure to write them leaves the store as it was.

use std::sync::Arc;

use indexmap::IndexSet;

use super::db::{Access, Address, views};
use super::given::decisions::StoredDecisions;
use super::given::records::RecordList;
use super::given::waiting;
use super::incremental::update;
use super::ingest::changes::Tracked;
use super::ingest::gates::Gatekeeper;
use super::ingest::{alignment, config};
use super::judging::{self, Heard, Rehearsal};
use super::query::run::load_run;
use super::rematch::{Basis, rematch};
use super::runs::changes::{self, Change};
use super::runs::{Command, Run};
use super::transaction::Transaction;
use super::{SyncJob, Synced, learning};
use crate::base::clock;
use crate::config::{Config, Understood};
use crate::io::table::{Align, Batch, Remembered, Table, USUAL_SOURCE};
use crate::io::warehouse::Server;
use crate::jobs::pipeline::{Stages, Summary, changed_headers, sparing_weight};
use crate::prepare::field::{StandIns, meaning_recipe};
use crate::prepare::semantic::{self, Work};
use crate::resolve::labels;
use crate::{Error, Input, Outcome, Result};

impl SyncJob {
    /// Runs the sync as one transaction.
    pub fn run(&self) -> Result<Synced> {
        let pool = self.job.pool()?;
        pool.install(|| run(self, &pool))
    }
}

fn run(sync: &SyncJob, pool: &Arc<rayon::ThreadPool>) -> Result<Synced> {
    let job = &sync.job;
    let store = &sync.store;
    let as_of = check(sync)?;
    let mut stages = Stages::new(&job.listener);
    // The inputs are read before the store is locked, so that a bad input neither makes a store nor
    // holds up other runs.
    let known = Transaction::find(store, Access::Read)?.map(|tx| tx.state).unwrap_or_default();
    let config = job.config_with_aliases(known.asked.clone())?;
    semantic::check(&config)?;
    let wanted = [("lineage", config.output.lineage), ("members", config.output.members)];
    if let Some((table, _)) =
        wanted.iter().find(|(_, is_wanted)| *is_wanted && !sync.gives_tables())
    {
        let error = Error::call(format!("the {table} would be written nowhere"));
        return Err(error.mend("name a folder with -o"));
    }
    let headers = |layouts: &[Table]| changed_headers(&config, layouts);
    let align = |columns: &[Vec<&str>], tables: &dyn Fn() -> _| {
        sparing_weight(alignment::for_batch(sync, &config, columns, tables)?, &config, tables)
    };
    let has_new_source = job
        .inputs
        .iter()
        .any(|input| !known.id_columns.contains_key(input.name().unwrap_or(USUAL_SOURCE)));
    let align = has_new_source.then_some(&align as Align);
    let remembered =
        Remembered { id_columns: &known.id_columns, renames: &known.asked.input.rename };
    let mut batch =
        stages.run("read", || Batch::load(&job.inputs, &config, remembered, &headers, align))?;
    stages.run("read", || config::check_weight(&known, &mut batch.table, &config))?;
    let sources = known.id_columns.keys().chain(batch.id_columns.keys());
    let sources = IndexSet::<&str>::from_iter(sources.map(String::as_str));
    config.rules.check_sources(sources.iter().copied())?;
    batch.table.files.extend(config.rules.aliases.clone().filter(|file| file.exists()));

    sync.warehouse
        .iter()
        .filter(|_| !sync.is_dry_run)
        .try_for_each(|url| Server::at(url).prepare())?;
    let hear = |judge| {
        let mut rehearsed = apply(sync, batch.clone(), as_of, None, &mut stages)?;
        let rehearsal = Rehearsal::read(&mut rehearsed.tx)?;
        drop(rehearsed);
        rehearsal.hear(judge, &mut stages)
    };
    let heard = job.judge.as_ref().map(hear).transpose()?;
    let applied = apply(sync, batch, as_of, heard.as_ref(), &mut stages)?;
    let Applied { mut tx, config, tracked, mut gates, mut synced } = applied;

    if sync.gives_tables() || job.is_strict {
        let outcome = outcome(sync, &mut tx, tracked, config, &synced, pool, &mut stages)?;
        synced.give_verdict(outcome.summary().checks.clone());
        if job.is_strict {
            synced.checks.refuse_if_poor()?;
        }
        synced.outcome = Some(outcome);
    } else if let (None, Some(checks)) = (synced.verdict, &tx.trained()?.checks) {
        synced.give_verdict(checks.clone());
        synced.is_verdict_earlier = true;
    }
    gates.check_verdict(&synced);
    refuse_if_stopped(sync, &gates)?;
    match &synced.outcome {
        Some(outcome) => stages.run("write", || deliver(sync, outcome, &mut tx)),
        None if sync.is_dry_run => Ok(()),
        None => stages.run("store", || tx.commit()),
    }?;
    Ok(synced)
}

/// A batch that has been matched and recorded in a transaction which is still open.
struct Applied<'a> {
    tx: Transaction<'a>,
    config: Config,
    tracked: Tracked,
    gates: Gatekeeper,
    synced: Synced,
}

fn refuse_if_stopped(sync: &SyncJob, gates: &Gatekeeper) -> Result<()> {
    match sync.is_dry_run {
        true => Ok(()),
        false => gates.refuse_if_stopped().map_err(|error| error.at(&sync.store.address)),
    }
}

fn apply<'a>(
    sync: &'a SyncJob,
    mut batch: Batch,
    as_of: Option<i64>,
    heard: Option<&Heard>,
    stages: &mut Stages,
) -> Result<Applied<'a>> {
    let SyncJob { job, store, .. } = sync;
    let access = match job.inputs[..] {
        [] => Access::Write,
        _ if sync.is_dry_run => Access::DryRun,
        _ => Access::Create,
    };
    if access == Access::Create {
        store.prepare_file(&batch.table.files)?;
    }
    let mut tx = Transaction::open(store, access)?;
    tx.now = as_of.unwrap_or(tx.now);
    tx.listener = Some(&job.listener);
    let mut run = Run::begin(&mut tx, Command::Sync)?;
    // Retraining rebuilds the index anyway, so it needs no migration first.
    if !sync.retrain {
        run.migrate(&mut tx, stages)?;
    }

    // Another run may have changed the store's config while the inputs were being read.
    let mut config = job.config_with_aliases(tx.state.asked.clone())?;
    config.input.adopt(&batch.table.notes.renames, &tx.state.asked.input.rename);
    config.keep_alignment(&batch.table.notes.aligned);
    config.check_derived_names(&batch.table.input_names())?;
    batch.table.derive(&config.derived);
    config.sync.gates.check()?;
    let mut gates = Gatekeeper::new(&config.sync.gates, &tx.state, sync.force);
    let source_warnings = config::mistyped_sources(&tx.state, &batch);
    config::check_ids(&mut tx.state, &batch, &config, sync.force)
        .map_err(|error| error.at(&store.address))?;
    let mut tracked = stages.run("track", || Tracked::of(batch, &mut tx, &config, sync))?;
    tracked.warnings.extend(source_warnings);
    gates.check_batch(&mut tx, &tracked, sync.retrain)?;
    refuse_if_stopped(sync, &gates)?;
    let basis = config::settle(&mut tx, job, &config, sync.retrain, sync.rematch)?;
    config::learn_date_order(&mut tx.state, &tracked.batch.table)?;
    let mut stored_decisions = stored_decisions(sync, &mut tx, &mut tracked)?;
    judging::update_decisions(&mut tx, &mut stored_decisions, &tracked, heard)?;
    let was_asked_to_rematch = basis.is_some();
    if !config.rules.distinct.is_empty() {
        tx.arriving =
            tracked.new_records().map(|(new, source, _)| (new.record, source.into())).collect();
    }
    let basis =
        stages.run("track", || learning::learn(&mut tx, basis, &tracked, &stored_decisions))?;
    let matched = match basis.or_else(|| Basis::for_large_batch(&tx.state, &tracked)) {
        Some(basis) => {
            rematch(&mut tx, basis, was_asked_to_rematch, &tracked, &stored_decisions, stages)
        }
        None => update(&mut tx, &tracked, &stored_decisions, &[], stages),
    };

    let mut synced = summarise(&mut tx, &tracked, matched?)?;
    gates.check_names(tx.trained()?.config(), &tracked);
    if !was_asked_to_rematch {
        gates.check_entities(&synced);
    }
    refuse_if_stopped(sync, &gates)?;
    record(sync, &mut tx, run, &tracked, &mut synced, stages)?;
    synced.warnings.extend(gates.warnings());
    synced.warnings.extend(heard.iter().flat_map(|heard| heard.warnings.clone()));
    synced.judge = heard.map(|heard| heard.summary.clone());
    Ok(Applied { tx, config, tracked, gates, synced })
}

/// Refuses options that do not go together. Returns the time that `--as-of` gives, if any.
fn check(sync: &SyncJob) -> Result<Option<i64>> {
    if sync.job.is_link || sync.job.one_to_one {
        return Err(Error::call("a store finds duplicates within and across all its sources")
            .mend("sync a dedupe, not a link"));
    } else if sync.snapshot && sync.job.inputs.is_empty() {
        return Err(
            Error::call("a snapshot needs an input").mend("name one, or leave out --snapshot")
        );
    } else if sync.job.keep_pairs && !sync.gives_tables() {
        return Err(Error::call("the pairs would be written nowhere").mend("name a folder with -o"));
    }
    if let Some(judge) = &sync.job.judge {
        judge.check()?;
        if sync.is_dry_run {
            return Err(Error::call("a dry run could not keep a judge's answers")
                .mend("leave out --judge or --dry-run"));
        } else if judge.answers.is_some() {
            return Err(Error::call("a sync keeps a judge's answers in its store")
                .mend("leave out --judge-answers"));
        }
    }
    let parse = |text: &String| {
        let error = || Error::call(format!("{text:?} is not a date for the run"));
        clock::parse(text).ok_or_else(|| error().mend("write 2026-01-31 or 2026-01-31T02:00:00Z"))
    };
    sync.as_of.as_ref().map(parse).transpose()
}

/// Adds the decisions of any file to the store, and returns all the store's decisions.
fn stored_decisions(
    sync: &SyncJob,
    tx: &mut Transaction,
    tracked: &mut Tracked,
) -> Result<StoredDecisions> {
    waiting::restore(tx, tracked)?;
    let mut stored_decisions = StoredDecisions::read(tx)?;
    let usual = labels::decisions_in(sync.job.earlier.as_ref().or(sync.folder.as_ref()))?;
    if let Some(input) = sync.job.decisions.clone().or(usual.map(Input::path)) {
        let directory = RecordList::read(tx, Some(tracked))?.directory(tx);
        tracked.warnings.extend(stored_decisions.import(tx, &input, &directory)?);
        tracked.batch.table.files.extend(input.file().map(Into::into));
    }
    Ok(stored_decisions)
}

fn summarise(tx: &mut Transaction, tracked: &Tracked, matched: Synced) -> Result<Synced> {
    let table = &tracked.batch.table;
    let mut warnings = [&table.notes.warnings[..], &tracked.warnings].concat();
    warnings.extend(table.notes.rejects.first().map(|_| {
        format!(
            "broken lines left out: {}; -o lists them in rejects.csv",
            table.notes.rejects.len()
        )
    }));
    warnings.extend(table.renamed.iter().map(ToString::to_string));
    warnings.extend(config::lacking_columns(&tx.state, table));
    // A first run knows which columns are dates only now that its config has been inferred.
    config::learn_date_order(&mut tx.state, table)?;
    let [new, changed, unchanged, missing] = Change::ALL.map(|change| tracked.count(change));
    Ok(Synced {
        new,
        changed,
        unchanged,
        missing,
        records: tx.state.records,
        clusters: tx.state.clusters,
        review_queue: tx.database.integer(views::COUNT_OF_OPEN_QUEUE)? as usize,
        warnings: [warnings, matched.warnings].concat(),
        embedded: tx.embedded,
        understood: Understood {
            aligned: table.notes.aligned.clone(),
            ..tx.trained()?.config().understood(table.value_names())
        },

        ..matched
    })
}

/// Finishes the run, and stores what it did with each record.
fn record(
    sync: &SyncJob,
    tx: &mut Transaction,
    mut run: Run,
    tracked: &Tracked,
    synced: &mut Synced,
    stages: &mut Stages,
) -> Result<()> {
    let record_changes = tracked.record_changes(&synced.moved);
    synced.changes = changes::frame(&tx.state.schema, &record_changes, tracked.names())?;
    run.changes =
        (!sync.job.inputs.is_empty()).then(|| changes::pack(&record_changes)).transpose()?;
    run.figures.extend(Change::ALL.map(|change| (change.name(), tracked.count(change))));
    run.figures.extend([("merges", synced.merges), ("splits", synced.splits)]);

    let mut touched = std::mem::take(&mut synced.touched);
    touched.ids.extend(tracked.affected_clusters());
    touched.are_all |= synced.trained;
    let number = run.finish(tx, touched, stages)?;
    synced.run = number.filter(|_| !sync.is_dry_run).map(|number| number as u64);
    synced.warnings.extend(run.warnings);
    Ok(())
}

fn outcome(
    sync: &SyncJob,
    tx: &mut Transaction,
    tracked: Tracked,
    stated: Config,
    synced: &Synced,
    pool: &Arc<rayon::ThreadPool>,
    stages: &mut Stages,
) -> Result<Outcome> {
    let mut config = tx.trained()?.config().clone();
    config.input = stated.input;
    config.output = stated.output;
    config.sync = stated.sync;
    StandIns::hide_if_asked(&mut config);
    let mut run = stages.run("report", || load_run(tx, config))?;
    let texts =
        meaning_recipe(&run.data.manifest.config).map(|recipe| run.profiles[&recipe].values.len());
    let amend = {
        let changes = Change::ALL.map(|change| (change.name(), tracked.count(change))).into();
        move |summary: &mut Summary| {
            summary.embeddings = texts.map(|texts| Work { texts, embedded: synced.embedded });
            summary.changes = changes;
            summary.dry_run = sync.is_dry_run;
            summary.run = synced.run;
            summary.judge = synced.judge.clone();
            summary.entity_changes = [("merges", synced.merges), ("splits", synced.splits)].into();
            summary.warnings = synced.warnings.clone();
            summary.understood.aligned = synced.understood.aligned.clone();
            summary.pairs_compared = synced.pairs_compared;
            summary.review_queue = synced.review_queue;
        }
    };
    let given = tracked.batch.table;
    run.table.files = given.files;
    run.table.notes.rejects = given.notes.rejects;
    run.table.renamed = given.renamed;
    if let Address::File(store) = &sync.store.address {
        run.table.files.push(store.clone());
    }
    run.into_outcome(&sync.job, synced.changes.clone(), pool.clone(), stages, amend)
}

/// Writes the results aside, commits the store, and only then moves the results into place.
fn deliver(sync: &SyncJob, outcome: &Outcome, tx: &mut Transaction) -> Result<()> {
    let update = sync.folder.as_ref().map(|folder| outcome.stage(folder)).transpose()?;
    update.iter().try_for_each(|update| update.check())?;
    match &sync.warehouse {
        _ if sync.is_dry_run => Ok(()),
        Some(url) => outcome.write_tables_and(url, || tx.commit()),
        None => tx.commit(),
    }?;
    let shown = update.map_or(Ok(()), |update| update.commit());
    shown.map_err(|error| match sync.is_dry_run {
        true => error,
        false => error.mend(
            "the store has this sync. Once that is mended, `onefold sync` without an input writes \
             the results, and `onefold changes` gives the changes",
        ),
    })
}
