//! Fills in whatever a config leaves out, by looking at the data. This is how a run works with no
//! config at all.
//!
//! Values and headers first propose a kind for each column ([`guess`]), and a [`subject`], which is
//! the column of names to deduplicate. Columns about other [`parties`] are set aside. What each
//! other column does among [`sure_pairs`] then decides whether it is compared, and how. Several
//! sources are first brought to the same columns ([`alignment`]).
//!
//! What the user has stated is kept. The result is an ordinary config, so nothing later knows that
//! it was inferred, and it does not depend on the order of the records.

mod additions;
mod alignment;
mod attributes;
mod blocking;
mod column_model;
mod column_types;
mod guess;
mod headers;
mod identifiers;
mod languages;
mod letters;
mod level;
mod likeness;
mod number_headers;
mod organisations;
mod parties;
mod people;
mod places;
mod register;
mod roles;
mod rules;
mod sample;
mod semantic;
mod stand_ins;
mod subject;
mod sure_pairs;
mod things;
mod values;
mod wording;

pub(crate) use alignment::{Stored, align, align_layouts, require_names};
pub(crate) use column_types::derive;
use guess::Guess;
pub(crate) use guess::column_features;
pub(crate) use number_headers::{NumberHeader, number_header};
pub(crate) use register::{align_queries, column_of_names, columns_of_queries, for_register};
pub(crate) use roles::Roles;
use sample::Codes;
use subject::Subject;
use sure_pairs::{SurePairs, Trial};

use crate::config::{Comparison, Config, Inferred, Kind, MOST_COMPARISONS, Preset, same_column};
use crate::io::table::Table;
use crate::prepare::field::StandIns;
use crate::{Error, Result};

/// Fills in the comparisons and blocking rules of a config that has none, or that asks for them in
/// `[infer]`. The table must have been through [`derive`].
pub(crate) fn complete(config: Config, table: &Table) -> Result<Config> {
    complete_from_samples(config, table, table, table.len())
}

/// Fills in a config for linking two inputs. Blocking is chosen as for a dedupe whose two halves
/// have as many pairs between them, so that a short list is not searched narrowly just because the
/// other list is long.
pub(crate) fn complete_for_link(config: Config, table: &Table) -> Result<Config> {
    let pairs: usize = table.sources.iter().map(|source| source.rows.len()).product();
    complete_from_samples(config, table, table, (2 * pairs.isqrt()).max(table.len().min(2)))
}

/// Returns the column that [`complete`] would take for the records' names, or `None` if the config
/// needs no inference.
pub(crate) fn subject_column(config: &Config, table: &Table) -> Result<Option<String>> {
    config.check_columns(&table.column_names())?;
    let mut guesses = if infers(config) {
        guess::columns(table, config, &config.infer.ignore)?
    } else {
        Vec::new()
    };
    Ok(subject::choose(&guesses, config).map(|subject| guesses.swap_remove(subject.position).name))
}

/// Fills in a config for an input of `records` rows, from two samples of it. `random` is a random
/// sample. `by_name` holds all the rows of a few names from the [`subject_column`].
pub(crate) fn complete_from_samples(
    mut config: Config,
    random: &Table,
    by_name: &Table,
    records: usize,
) -> Result<Config> {
    config.check_columns(&random.column_names())?;
    let uses_embeddings = config.uses_embeddings();
    let has_rules = !config.infers_blocking();
    column_types::fit(&mut config, random)?;
    if infers(&config) {
        let listed = std::mem::take(&mut config.comparisons);
        add_comparisons(&mut config, &listed, random, by_name, records)?;
        additions::add_comparisons(&mut config, listed);
    } else {
        check_subject(&config)?;
    }
    level::settle(&mut config)?;
    config.keep_addresses_together();
    if !has_rules {
        let inferred = blocking::rules(&config, records);
        additions::add_rules(&mut config, inferred);
    }
    semantic::complete(&mut config, uses_embeddings, has_rules, records)?;
    config.infer = Default::default();
    rules::complete(&mut config, random)?;
    config.model.classes = Some(config.classes());
    StandIns::hide_if_asked(&mut config);
    config.check().map(|()| config)
}

fn infers(config: &Config) -> bool {
    config.infers_comparisons()
}

/// Returns an error if the user named a subject column that none of the listed comparisons reads.
/// The option would otherwise be ignored in silence.
fn check_subject(config: &Config) -> Result<()> {
    let compared = config.compared_columns();
    match config
        .input
        .subject
        .as_ref()
        .filter(|subject| !compared.iter().any(|column| same_column(column, subject)))
    {
        Some(subject) => Err(Error::config(format!(
            "the comparisons are given, and none reads the subject `{subject}`"
        ))
        .mend("leave out --subject, or leave out the config's comparisons")),
        None => Ok(()),
    }
}

/// All that inference has learned about a table's columns, before it writes any comparison.
struct Columns {
    guesses: Vec<Guess>,
    subject: Option<Subject>,
}

impl Columns {
    fn of(config: &Config, table: &Table) -> Result<Self> {
        Self::without(&[], config, table)
    }

    /// Judges a table as if it lacked the `ignored` columns.
    fn without(ignored: &[String], config: &Config, table: &Table) -> Result<Self> {
        let mut guesses = guess::columns(table, config, ignored)?;
        let subject = subject::choose(&guesses, config);
        if let Some(Subject { position, .. }) = subject
            && guesses[position].is(Kind::OrganisationName)
        {
            parties::separate(&mut guesses, position);
        }
        Ok(Self { guesses, subject })
    }
}

/// Writes the inferred comparisons, leaving room for those that the user has `listed`.
fn add_comparisons(
    config: &mut Config,
    listed: &[Comparison],
    random: &Table,
    by_name: &Table,
    records: usize,
) -> Result<()> {
    let Columns { mut guesses, subject } = Columns::without(&config.infer.ignore, config, random)?;
    let Some(Subject { position, warning }) = subject else {
        let has_vectors = config.semantic.as_ref().is_some_and(|options| options.vectors.is_some());
        let error = Error::input("no column tells one record from another");
        let error = error.mend("check the input's header, or list [[comparisons]] in a config");
        return if records < 2 || has_vectors { Ok(()) } else { Err(error) };
    };
    config.inferred.warnings.extend(warning);
    let names = &guesses[position].sample.codes(Kind::OrganisationName);
    let are_organisations = guesses[position].is(Kind::OrganisationName);
    let sure_pairs = are_organisations
        .then(|| SurePairs::find(by_name, &[&guesses[position].name]))
        .transpose()?;
    let trials =
        sure_pairs.as_ref().map_or(Ok(Vec::new()), |pairs| pairs.try_all(&mut guesses, names))?;
    let unused = |guess: &Guess| {
        let reason =
            guess.ignored.as_deref().unwrap_or("it adds nothing to the columns that are compared");
        (guess.name.clone(), reason.into())
    };
    config.inferred.reasons = guesses.iter().map(unused).collect();

    let lead = &guesses[position];
    let draft = &mut Draft { config, guesses: &guesses, names, trials, refused: Vec::new() };
    if let Some(sure_pairs) = &sure_pairs {
        organisations::compare(draft, lead, random, sure_pairs)?;
    } else if lead.is_person_name() {
        people::compare(draft, lead, by_name)?;
    } else {
        things::compare(draft, lead, by_name)?;
    }
    draft.config.comparisons.truncate(MOST_COMPARISONS.saturating_sub(listed.len()).max(1));
    draft.finish(lead, listed);
    additions::explain(config, listed, random);
    Ok(())
}

/// A config that inference is writing, with what is known of the columns that it draws on.
struct Draft<'a> {
    config: &'a mut Config,
    guesses: &'a [Guess],
    /// A hash of the subject's name in each sampled row.
    names: &'a Codes,
    /// The trial of each column. There are none unless the records are organisations.
    trials: Vec<Trial>,
    /// The positions of the columns that some comparison has refused.
    refused: Vec<usize>,
}

impl<'a> Draft<'a> {
    fn usable(&self) -> impl Iterator<Item = &'a Guess> + use<'a> {
        self.guesses.iter().filter(|guess| guess.ignored.is_none())
    }

    fn of_kinds(&self, kinds: &[Kind]) -> Vec<&'a Guess> {
        self.usable().filter(|guess| kinds.contains(&guess.kind)).collect()
    }

    fn trial(&self, column: &Guess) -> &Trial {
        &self.trials[column.position]
    }

    fn is_compared(&self, column: &Guess) -> bool {
        self.config.comparisons.iter().any(|comparison| comparison.columns.contains(&column.name))
    }

    /// Adds what was measured to each column's reason, and warns of each column whose kind the user
    /// stated in vain.
    fn finish(&mut self, subject: &Guess, listed: &[Comparison]) {
        self.config.inferred.reasons[&subject.name] = format!("the subject, {}", subject.reason());
        for column in self.guesses {
            let mut unmixed = self.config.rules.never_across.iter();
            let is_in_vain = column.is_stated()
                && !self.is_compared(column)
                && !additions::reads(listed, &column.name)
                && !unmixed.any(|name| same_column(name, &column.name));
            let Inferred { reasons, warnings, .. } = &mut self.config.inferred;
            let reason = &mut reasons[&column.name];
            if let Some(measured) = self.trials.get(column.position).and_then(Trial::describe) {
                *reason += &format!("; {measured}");
            }
            if is_in_vain {
                warnings.push(format!(
                    "`{}` is listed under [columns] but is not compared: {reason}; to compare it anyway, list it under [[comparisons]] and set `infer.comparisons`",
                    column.name
                ));
            }
        }
    }

    /// Adds a comparison of `columns`, unless there are none. The comparison is called `name`, or
    /// else after its first column. If another column is already called `name`, the first column's
    /// name is put in front.
    fn compare(
        &mut self,
        name: Option<&str>,
        preset: Preset,
        columns: &[&Guess],
        term_frequency: bool,
    ) -> Option<&mut Comparison> {
        let first = columns.first()?;
        for column in columns {
            self.config.columns.entry(column.name.clone()).or_insert(column.kind);
            self.config.inferred.reasons[&column.name] = column.reason();
        }
        let is_free = |name: &str| {
            !self.guesses.iter().any(|guess| guess.name == name && guess.name != first.name)
        };
        self.config.comparisons.push(Comparison {
            name: name.map(|name| {
                if is_free(name) { name.into() } else { format!("{}_{name}", first.name) }
            }),
            columns: columns.iter().map(|column| column.name.clone()).collect(),
            preset: Some(preset),
            term_frequency,
            ..Default::default()
        });
        self.config.comparisons.last_mut()
    }

    fn ignore(&mut self, column: &Guess, why: &str) {
        self.refused.push(column.position);
        self.config.inferred.reasons[&column.name] = why.into();
    }

    /// Makes merging take all these columns from one record, so that an entity's row does not mix
    /// the parts of two addresses.
    fn merge_together(&mut self, columns: &[&Guess]) {
        self.config.merge.keep_together(columns.iter().map(|column| column.name.clone()));
    }
}
