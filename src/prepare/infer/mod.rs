//! Fills in whatever a config leaves out, by looking at the data. This is how a run works with no
//! config at all.
//!
//! Inference judges each column alone ([`guess`]). It then picks the [`subject`], which is the
//! column of names to deduplicate. It sets aside columns about other [`parties`], and explains the
//! rest by their [`relations`]. Several sources are first brought to the same columns
//! ([`alignment`]).
//!
//! What the user has stated is kept. The result is an ordinary config, so nothing later knows that
//! it was inferred, and it does not depend on the order of the records.

mod alignment;
mod blocking;
mod column_types;
mod guess;
mod headers;
mod identifiers;
mod languages;
mod level;
mod likeness;
mod number_headers;
mod organisations;
mod parties;
mod people;
mod register;
mod relations;
mod roles;
mod sample;
mod semantic;
mod stand_ins;
mod subject;
mod things;
mod values;

pub(crate) use alignment::{Stored, align, require_names};
use guess::Guess;
pub(crate) use number_headers::{NumberHeader, number_header};
pub(crate) use register::{align_queries, column_of_names, for_register};
use relations::Relations;
pub(crate) use roles::Roles;
use sample::Namesakes;
use subject::Subject;

use crate::config::{Comparison, Config, Kind, MOST_COMPARISONS, Preset, same_column};
use crate::io::table::Table;
use crate::prepare::field::StandIns;
use crate::{Error, Result};

/// Fills in the comparisons and blocking rules of a config that has none.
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
    let mut guesses = if infers(config) { guess::columns(table, config)? } else { Vec::new() };
    Ok(subject::choose(&mut guesses, config)
        .map(|subject| guesses.swap_remove(subject.position).name))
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
    let has_rules = !config.blocking.is_empty();
    if infers(&config) {
        add_comparisons(&mut config, Samples { random, by_name }, records)?;
    } else {
        check_subject(&config)?;
    }
    level::settle(&mut config)?;
    config.keep_addresses_together();
    if !has_rules {
        config.blocking = blocking::rules(&config, records);
    }
    semantic::complete(&mut config, uses_embeddings, has_rules, records)?;
    column_types::fit(&mut config, random)?;
    config.model.classes = Some(config.classes());
    StandIns::hide_if_asked(&mut config);
    config.check().map(|()| config)
}

fn infers(config: &Config) -> bool {
    config.comparisons.is_empty() && !config.exact.alone
}

/// Returns an error if the user named a subject column that none of the listed comparisons reads.
/// The option would otherwise be ignored in silence.
fn check_subject(config: &Config) -> Result<()> {
    let compared = || config.comparisons.iter().flat_map(|comparison| &comparison.columns);
    match config
        .input
        .subject
        .as_ref()
        .filter(|subject| !compared().any(|column| same_column(column, subject)))
    {
        Some(subject) => Err(Error::config(format!(
            "the comparisons are given, and none reads the subject `{subject}`"
        ))
        .mend("leave out --subject, or leave out the config's comparisons")),
        None => Ok(()),
    }
}

#[derive(Clone, Copy)]
struct Samples<'a> {
    random: &'a Table,
    /// A sample that was drawn by name, so that it has every row of each name in it.
    by_name: &'a Table,
}

/// All that inference has learned about a table's columns, before it writes any comparison.
struct Columns {
    guesses: Vec<Guess>,
    subject: Option<Subject>,
    /// Pairs of rows with the same name. They are found here only if the records are organisations.
    namesakes: Option<Namesakes>,
}

impl Columns {
    fn of(config: &Config, samples: Samples) -> Result<Self> {
        let mut guesses = guess::columns(samples.random, config)?;
        let subject = subject::choose(&mut guesses, config);
        let mut namesakes = None;
        if let Some(subject) = subject
            .as_ref()
            .map(|subject| subject.position)
            .filter(|&position| guesses[position].is(Kind::OrganisationName))
        {
            let found =
                namesakes.insert(Namesakes::find(samples.by_name, &[&guesses[subject].name])?);
            parties::separate(&mut guesses, subject);
            Relations { guesses: &mut guesses, subject, table: samples.by_name, namesakes: found }
                .settle()?;
        }
        Ok(Self { guesses, subject, namesakes })
    }
}

fn add_comparisons(config: &mut Config, samples: Samples, records: usize) -> Result<()> {
    let Columns { guesses, subject, namesakes } = Columns::of(config, samples)?;
    let Some(Subject { position, warning }) = subject else {
        let has_vectors = config.semantic.as_ref().is_some_and(|options| options.vectors.is_some());
        let error = Error::input("no column tells one record from another");
        let error = error.mend("check the input's header, or list [[comparisons]] in a config");
        return if records < 2 || has_vectors { Ok(()) } else { Err(error) };
    };
    config.inferred.warnings.extend(warning);
    let unused = |guess: &Guess| {
        guess.ignored.clone().unwrap_or_else(|| match guess.kind {
            Kind::Number => "it is an amount".into(),
            Kind::Date => "it is a date".into(),
            _ => "it adds nothing to the columns that are compared".into(),
        })
    };
    config.inferred.reasons =
        guesses.iter().map(|guess| (guess.name.clone(), unused(guess))).collect();

    let lead = &guesses[position];
    let draft = &mut Draft { config, guesses: &guesses };
    match &namesakes {
        Some(namesakes) => organisations::compare(draft, lead, samples, namesakes),
        None if lead.is_person_name() => people::compare(draft, lead, samples.by_name),
        None => things::compare(draft, lead, samples.by_name),
    }?;
    config.inferred.reasons[&lead.name] = format!("the subject, {}", lead.reason());
    config.comparisons.truncate(MOST_COMPARISONS);
    Ok(())
}

/// A config that inference is writing, with the guesses about the columns that it draws on.
struct Draft<'a> {
    config: &'a mut Config,
    guesses: &'a [Guess],
}

impl<'a> Draft<'a> {
    fn usable(&self) -> impl Iterator<Item = &'a Guess> + use<'a> {
        self.guesses.iter().filter(|guess| guess.ignored.is_none())
    }

    fn of_kinds(&self, kinds: &[Kind]) -> Vec<&'a Guess> {
        self.usable().filter(|guess| kinds.contains(&guess.kind)).collect()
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
        self.config.inferred.reasons[&column.name] = why.into();
    }

    /// Makes merging take all these columns from one record, so that an entity's row does not mix
    /// the parts of two addresses.
    fn merge_together(&mut self, columns: &[&Guess]) {
        self.config.merge.keep_together(columns.iter().map(|column| column.name.clone()));
    }
}
