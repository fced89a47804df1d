//! Reconciles a run's config with the one that the store has kept.
//!
//! Some differences are simply adopted, and some call for matching everything again. One that would
//! score pairs differently is refused unless the run retrains.

use crate::config::{
    Config, DateOrder, InputOptions, Kind, NameModelChoice, Training, same_column,
};
use crate::prepare::field::StandIns;
use crate::prepare::field::clean::date;
use crate::resolve::merge::{Curation, Totals, weight};
use crate::score::matcher::MatchPlan;
use crate::score::model::Model;

use crate::io::table::{Batch, Table, USUAL_SOURCE};
use crate::store::given::state::State;
use crate::store::rematch::Basis;
use crate::store::transaction::Transaction;
use crate::{Error, Job, Result};

/// Returns the part of a config that a store keeps from run to run. Options for reading or writing
/// one file are left out, but a wish to hide values is kept.
pub(crate) fn lasting(config: &Config) -> Config {
    let mut lasting = config.clone();
    let InputOptions { rename, date_order, subject, .. } = std::mem::take(&mut lasting.input);
    lasting.input = InputOptions { rename, date_order, subject, ..Default::default() };
    (lasting.output, lasting.sync.repeats) = Default::default();
    lasting.output.hide_values = config.output.hide_values;
    lasting
}

/// Refuses another id column or another treatment of letter case in ids. With either, the store
/// would not recognise the records that it has.
pub(crate) fn check_ids(
    state: &mut State,
    batch: &Batch,
    config: &Config,
    force: bool,
) -> Result<()> {
    if state.records > 0 && config.sync.fold_id_case != state.asked.sync.fold_id_case {
        let (has, wish) =
            if config.sync.fold_id_case { ("keeps", "leave out") } else { ("folds", "pass") };
        let error = Error::call(format!("this store {has} the case of ids, and always will"));
        return Err(error.mend(format!("{wish} --fold-id-case, or start a new store")));
    }
    for (source, columns) in &batch.id_columns {
        let is_same = |known: &Vec<String>| {
            known.len() == columns.len()
                && known.iter().zip(columns).all(|(a, b)| same_column(a, b))
        };
        match state.id_columns.get(source) {
            Some(known) if is_same(known) => {}
            Some(known) if !force => {
                let error = Error::call(format!(
                    "the ids of source `{source}` have come from `{}` so far",
                    known.join("` + `")
                ));
                return Err(error.mend(
                    "leave out --id, name another --source, \
                     or pass --force if the column was only renamed",
                ));
            }
            _ => drop(state.id_columns.insert(source.clone(), columns.clone())),
        }
    }
    Ok(())
}

/// Warns of a new source whose name looks like a slip in `--source`, which would bring every record
/// in twice.
pub(crate) fn mistyped_sources(state: &State, batch: &Batch) -> Vec<String> {
    let known: Vec<&str> = state.id_columns.keys().map(String::as_str).collect();
    let is_suspect = |name: &&String| {
        let resembles = |other: &&str| {
            *name == USUAL_SOURCE || *other == USUAL_SOURCE || other.eq_ignore_ascii_case(name)
        };
        !known.contains(&name.as_str()) && known.iter().any(resembles)
    };
    let warn = |name| {
        format!(
            "source `{name}` is new to this store, which has `{}`; \
             if it is one of those, check --source",
            known.join("`, `")
        )
    };
    batch.id_columns.keys().filter(is_suspect).map(warn).collect()
}

/// Refuses a batch whose weight cannot be read, while the error can still name a file and a row.
/// Warnings about the weight are added to the batch's.
pub(crate) fn check_weight(state: &State, batch: &mut Table, config: &Config) -> Result<()> {
    let Some(name) = &config.merge.weight else { return Ok(()) };
    let has_weight = batch.column(name).is_ok();
    // A weight that the store has never had is likelier misspelt than left out of this batch, and
    // is refused later with the names that could be meant.
    if !has_weight && !state.schema.filled_columns().any(|(known, _)| same_column(known, name)) {
        return Ok(());
    }
    let mut curation = Curation { totals: Totals::found_in(batch, config)?, ..Default::default() };
    let warnings = weight::check_coverage(batch, config, &curation)?;
    batch.notes.warnings.extend(warnings);
    if has_weight {
        curation.notation = state.notation.clone().or_as_weight_in(batch, name)?;
        weight::worth(batch, config, &curation)?;
    }
    Ok(())
}

/// Makes the run's config the store's. If all records must be matched again, it returns what to
/// start from.
pub(crate) fn settle(
    tx: &mut Transaction,
    job: &Job,
    config: &Config,
    retrain: bool,
    rematch: bool,
) -> Result<Option<Basis>> {
    let state = &mut tx.state;
    let asked = std::mem::replace(&mut state.asked, lasting(config));
    // A store that began with one record or none has no comparisons yet, so it trains now.
    let has_learned = |config: &Config| !config.comparisons.is_empty() || config.exact.alone;
    let Some(trained) =
        state.trained.as_mut().filter(|trained| !retrain && has_learned(trained.config()))
    else {
        return Ok(Some(Basis {
            config: state.asked.clone(),
            model: job.model.clone().map(Model::handed_on),
            recount: true,
        }));
    };
    let model = &trained.scores.model;
    let current = trained.config();
    let evidence = |config: &Config| {
        // A stand-in name and its digest match the same records, so both are compared as digests.
        let mut config = config.clone();
        StandIns::hide(&mut config, |_| true);
        let Config {
            derived, infer, columns, words, exact, semantic, blocking, comparisons, ..
        } = config;
        (derived, infer, columns, words, exact, semantic, blocking, comparisons)
    };
    let is_known = [&asked, current].iter().any(|known| {
        // Stating the level that inference chose for the store is no change of config.
        let is_stores_level = config.model.level == Some(current.level());
        let level = if is_stores_level { known.model.level } else { config.model.level };
        let mut model = Training { level, ..config.model.clone() };
        // A config that would train with the store's name model asks for nothing new, whether it
        // names that model or gets it as the latest.
        if model.name_model.clone().or(Some(NameModelChoice::LATEST)) == current.model.name_model {
            model.name_model.clone_from(&known.model.name_model);
        }
        evidence(known) == evidence(config) && (known.model == model || job.model.is_some())
    });
    let lead = current.comparisons.first().map(|comparison| &comparison.columns[0]);
    if let Some((asked, lead)) =
        config.input.subject.as_ref().zip(lead).filter(|(asked, lead)| !same_column(asked, lead))
    {
        let error = Error::config(format!("this store matches `{lead}`, and not `{asked}`"))
            .at(&tx.store.address);
        return Err(error.mend("pass --retrain to change its subject, or leave out --subject"));
    }
    if !is_known || job.model.as_ref().is_some_and(|given| !model.grew_from(given)) {
        let what = if job.model.is_some() { "model" } else { "config" };
        let error = Error::config(format!(
            "this {what} would match records otherwise than the store's does"
        ))
        .at(&tx.store.address);
        return Err(error.mend(format!("pass --retrain to change to it, or leave the {what} out")));
    }

    let mut next = current.clone();
    next.input = state.asked.input.clone();
    next.sync = state.asked.sync.clone();
    next.scale = state.asked.scale;
    next.output = state.asked.output.clone();
    next.cluster = config.cluster.clone();
    next.rules = config.rules.clone();
    if config.merge != asked.merge {
        let inferred = std::mem::replace(&mut next.merge, config.merge.clone()).together;
        if config.infers_comparisons()
            && config.merge.together.is_empty()
            && asked.merge.together.is_empty()
        {
            inferred.into_iter().for_each(|group| next.merge.keep_together(group));
        }
    }
    next.keep_addresses_together();
    next.check_columns(&state.schema.decode(&[], |_| true)?.column_names())?;
    let changes_entities = (&next.cluster, next.merge.keep, next.input.date_order)
        != (&current.cluster, current.merge.keep, current.input.date_order)
        || !next.rules.says_the_same_as(&current.rules);
    trained.scores.model = model.clone().with_config(&next);
    Ok((rematch || changes_entities).then(|| Basis {
        config: next,
        model: Some(trained.scores.model.clone()),
        recount: false,
    }))
}

/// Remembers whether dates have the day or the month first, since a later batch may be too small to
/// show it. A batch that shows the opposite order is refused.
pub(crate) fn learn_date_order(state: &mut State, table: &Table) -> Result<()> {
    let Some(config) = state
        .trained
        .as_ref()
        .map(|trained| trained.config())
        .filter(|config| config.input.date_order.is_none())
    else {
        return Ok(());
    };
    let plan = MatchPlan::new(config.clone());
    let cleaned = plan.readings().filter(|reading| reading.steps.is_none());
    let columns = cleaned.flat_map(|reading| &reading.columns);
    for column in columns.filter(|column| config.kind_of(column) == Kind::Date) {
        let Ok(texts) = table.texts(column) else { continue };
        let in_column = |error: Error| error.at(format!("column `{column}`"));
        match (date::proven_order(texts.filled()), state.date_order) {
            (Ok(Some(order)), Some(known)) if order != known => {
                let (now, before) =
                    if order == DateOrder::Dmy { ("day", "month") } else { ("month", "day") };
                let error = Error::input(format!(
                    "its dates have the {now} first, and the store's have the {before} first"
                ));
                return Err(in_column(error.mend("export them as before, or as 2026-01-31")));
            }
            (Ok(order), None) => state.date_order = order,
            (Err(error), None) => return Err(in_column(error)),
            _ => {}
        }
    }
    Ok(())
}

/// Warns of compared columns that a batch lacks, as after a renaming upstream.
pub(crate) fn lacking_columns(state: &State, table: &Table) -> Option<String> {
    let config = state.trained.as_ref().filter(|_| table.len() > 0)?.config();
    let mut lacking = MatchPlan::new(config.clone()).columns();
    lacking.retain(|column| table.column(column).is_err());
    let source = &table.sources.first()?.name;
    (!lacking.is_empty()).then(|| {
        format!("the input has no column `{}`, which the store matches by; if one was renamed, map it under [input.rename.{source}]", lacking.join("`, `"))
    })
}
