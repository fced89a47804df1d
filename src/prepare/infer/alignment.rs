//! Works out which columns of different sources hold the same thing, such as `Supplier` in one file
//! and `vendor_name` in another, and renames them to match.
//!
//! The columns of each source are first judged alone. Its subject, the column of names to
//! deduplicate, then takes the name of the first source's subject. Each other column takes the name
//! of the likeliest column of its kind, judged by shared values and by headers. Columns that
//! already have the same name are left alone, and so are those that the user has renamed.

use foldhash::HashSet;
use indexmap::IndexMap;

use super::headers::Header;
use super::likeness::{is_name, likeness, overlap};
use super::{Columns, Guess, infers};
use crate::base::naming::first_free;
use crate::config::{Config, JOIN, Kind, RenamesBySource, same_column};
use crate::io::table::Table;
use crate::{Error, Result};

/// The name by which messages refer to a store, when it is one of the sources.
const STORE: &str = "store";

/// A store or register that exists already. New sources are aligned with it, rather than with the
/// first of them.
pub(crate) struct Stored<'a> {
    pub sample: &'a Table,
    pub config: &'a Config,
}

/// Returns the renamings that give all sources the same columns. `columns` has the column names of
/// each source. `tables` reads the sources, and is called only if they need aligning.
pub(crate) fn align(
    config: &Config,
    stored: Option<Stored>,
    columns: &[Vec<&str>],
    tables: &dyn Fn() -> Result<Vec<Table>>,
) -> Result<RenamesBySource> {
    let lowered = |names: &[&str]| HashSet::from_iter(names.iter().map(|name| name.to_lowercase()));
    let is_telling = |name: &&str| Header::new(name).is_telling();
    let are_alike = columns.len() < 2
        || columns.windows(2).all(|two| lowered(&two[0]) == lowered(&two[1]))
            && columns[0].iter().any(is_telling);
    let is_needed = match &stored {
        _ if infers(config) => !are_alike || stored.is_some(),
        // The config's comparisons name the store's columns, and a new source may have other names
        // for them.
        Some(_) => columns.iter().any(|names| lacks_compared_column(config, names)),
        None => false,
    };
    if !is_needed {
        return Ok(RenamesBySource::new());
    }
    let tables = tables()?;
    let has_store = stored.is_some();
    let mut sources = Vec::new();
    if let Some(Stored { sample, config: trained }) = stored {
        let mut known = Config::default();
        known.columns.clone_from(&trained.columns);
        known.input.subject =
            trained.comparisons.first().map(|first| trained.input_column(&first.columns[0]));
        sources.push(Source::of(STORE, sample, &known)?);
    }
    for table in tables.iter().filter(|table| table.len() > 0) {
        sources.push(Source::of(&table.sources[0].name, table, config)?);
    }
    // The source that has the subject which the user stated goes first, so that the others take its
    // column names.
    let has_subject = |source: &Source| config.input.subject.iter().any(|name| source.has(name));
    let Some(first) = sources.iter().position(has_subject).or((!sources.is_empty()).then_some(0))
    else {
        return Ok(RenamesBySource::new());
    };
    sources[..=first].rotate_right(1);

    let mut aligned = RenamesBySource::new();
    let mut targets = Vec::from_iter(sources[0].evidence_columns());
    for source in &sources[1..] {
        let stated = config.input.rename.get(source.name);
        let is_fixed = |guess: &Guess| {
            stated.is_some_and(|names| names.values().any(|new| same_column(new, &guess.name)))
        };
        if stated.is_none() && source.is_shuffled(&sources[0]) {
            aligned.insert(source.name.to_owned(), unshuffle(&sources[0], source));
            continue;
        }
        let mut names = IndexMap::new();
        for (renamed, renaming) in align_subjects(&sources[0], source, is_fixed)? {
            let is_new_source = std::ptr::eq(renamed, source);
            if has_store && !is_new_source {
                let error = Error::input(format!(
                    "`{}` has whole names in `{}`, and the store compares `{}`",
                    source.name, renaming.1, renaming.0
                ));
                return Err(error.mend(
                    "split them into those columns, or make the store again with whole names first",
                ));
            }
            if is_new_source {
                &mut names
            } else {
                aligned.entry(renamed.name.to_owned()).or_default()
            }
            .extend([renaming]);
        }
        let rest = source.evidence_columns().filter(|guess| {
            !is_fixed(guess)
                && !names.keys().any(|key: &String| key.split(JOIN).any(|part| part == guess.name))
        });
        let rest = Vec::from_iter(rest);
        align_others(source, &rest, &mut targets, &mut names);
        if !names.is_empty() {
            aligned.insert(source.name.to_owned(), names);
        }
    }
    Ok(aligned)
}

/// Returns the renamings under which all the layouts of one source have their names in the same
/// column. A layout is the rows of the files that have the same headers, and the largest comes
/// first. A layout whose names are not found is left as it is.
pub(crate) fn align_layouts(config: &Config, layouts: &[Table]) -> Result<Vec<Renaming>> {
    if !infers(config) {
        return Ok(Vec::new());
    }
    let sources = layouts.iter().map(|layout| Source::of(&layout.sources[0].name, layout, config));
    let sources: Vec<Source> = sources.collect::<Result<_>>()?;
    let has_subject = |source: &&Source| {
        config.input.subject.iter().all(|name| source.has(&config.input_column(name)))
    };
    let Some(first) = sources.iter().find(has_subject) else { return Ok(Vec::new()) };
    let others = sources.iter().filter(|source| !std::ptr::eq(*source, first));
    let found = others.filter_map(|source| align_subjects(first, source, |_| false).ok());
    Ok(found.flatten().map(|(_, renaming)| renaming).collect())
}

fn lacks_compared_column(config: &Config, names: &[&str]) -> bool {
    let compared = config.input_columns(config.compared_columns());
    compared.iter().any(|column| !names.iter().any(|name| same_column(name, column)))
}

struct Source<'a> {
    name: &'a str,
    table: &'a Table,
    columns: Columns,
}

impl<'a> Source<'a> {
    fn of(name: &'a str, table: &'a Table, config: &Config) -> Result<Self> {
        Ok(Self { name, table, columns: Columns::of(config, table)? })
    }

    fn has(&self, column: &str) -> bool {
        self.table.column(column).is_ok()
    }

    /// Returns an unused name for a column, so that it is not merged with an unrelated column of
    /// the same name in the `first` source.
    fn aside(&self, column: &str, first: &Self) -> String {
        first_free(&format!("{}_{column}", self.name), |name| self.has(name) || first.has(name))
    }

    fn subject(&self) -> Option<&Guess> {
        self.columns.subject.as_ref().map(|subject| &self.columns.guesses[subject.position])
    }

    /// Returns the columns, other than the subject, that may be evidence and can be renamed. A
    /// member of a list of structs cannot be renamed.
    fn evidence_columns(&self) -> impl Iterator<Item = &Guess> {
        let subject = self.subject().map(|subject| subject.position);
        let is_evidence = move |guess: &&Guess| {
            guess.ignored.is_none()
                && Some(guess.position) != subject
                && self.table.frame.column(&guess.name).is_ok()
        };
        self.columns.guesses.iter().filter(is_evidence)
    }

    /// Returns whether this source has the same meaningless headers as the `first`, such as `c1`
    /// and `c2`, but holds different things under them.
    fn is_shuffled(&self, first: &Self) -> bool {
        let is_definite = |guess: &Guess| !matches!(guess.kind, Kind::Text | Kind::Identifier);
        let clashes = |column: &Guess, other: &Guess| {
            same_column(&column.name, &other.name)
                && !column.header.is_telling()
                && column.kind != other.kind
                && is_definite(column)
                && is_definite(other)
                && overlap(column, other) == 0.0
        };
        let subjects_differ =
            self.subject().zip(first.subject()).is_some_and(|(subject, target)| {
                let namesake = self.columns.guesses.iter().find(|guess| guess.name == target.name);
                namesake.is_some_and(|other| {
                    !other.header.is_telling()
                        && !subject.header.is_telling()
                        && overlap(subject, target) > 2.0 * overlap(other, target)
                })
            });
        subjects_differ
            || self
                .evidence_columns()
                .any(|column| first.evidence_columns().any(|other| clashes(column, other)))
    }

    fn first(&self, kind: Kind) -> Option<&Guess> {
        self.columns.guesses.iter().find(|guess| guess.is(kind) && !guess.header.is_about_another())
    }

    /// Returns the columns of given names and of family names, if the subject is one of the two.
    fn name_parts(&self) -> Option<[&Guess; 2]> {
        self.subject()
            .filter(|subject| subject.is(Kind::GivenName) || subject.is(Kind::FamilyName))?;
        Some([self.first(Kind::GivenName)?, self.first(Kind::FamilyName)?])
    }
}

type Renaming = (String, String);

/// Pairs the columns of two sources by their values, where the headers mean nothing. A column
/// without a partner is renamed if its name would clash with one in the `first` source.
fn unshuffle(first: &Source, source: &Source) -> IndexMap<String, String> {
    let subjects = source.subject().zip(first.subject());
    let mut names = IndexMap::from_iter(
        subjects.map(|(subject, target)| (subject.name.clone(), target.name.clone())),
    );
    pair_likeliest(
        &Vec::from_iter(source.evidence_columns()),
        first.evidence_columns(),
        &mut names,
    );
    for column in source.columns.guesses.iter().filter(|column| first.has(&column.name)) {
        names.entry(column.name.clone()).or_insert_with(|| source.aside(&column.name, first));
    }
    names.retain(|old, new| old != new);
    names
}

/// Returns the renamings that bring the names in both sources into the same column, each with the
/// source that it applies to. If one source has whole names and the other has given and family
/// names, those two columns are joined.
fn align_subjects<'s, 'a>(
    first: &'s Source<'a>,
    source: &'s Source<'a>,
    is_fixed: impl Fn(&Guess) -> bool,
) -> Result<Vec<(&'s Source<'a>, Renaming)>> {
    let Some(target) = first.subject() else { return Ok(Vec::new()) };
    let rename =
        |column: &Guess, target: &Guess| (source, (column.name.clone(), target.name.clone()));
    let join = |renamed: &'s Source<'a>, [given, family]: [&Guess; 2], whole: &Guess| {
        (renamed, ([given.name.as_str(), &family.name].join(JOIN), whole.name.clone()))
    };
    let namesake =
        source.columns.guesses.iter().find(|guess| same_column(&guess.name, &target.name));
    let subject = source.subject().filter(|subject| is_name(subject, target));

    let renamings = match (first.name_parts(), source.name_parts(), subject) {
        (Some(targets), Some(parts), _) => parts
            .into_iter()
            .zip(targets)
            .filter(|(part, target)| !source.has(&target.name) && !is_fixed(part))
            .map(|(part, target)| rename(part, target))
            .collect(),
        (Some(parts), None, Some(subject)) if !first.has(&subject.name) && namesake.is_none() => {
            vec![join(first, parts, subject)]
        }
        (None, Some(parts), _) if namesake.is_none() => vec![join(source, parts, target)],
        (_, _, Some(subject)) if namesake.is_none() && !is_fixed(subject) => {
            vec![rename(subject, target)]
        }
        // This source uses the header of the first source's subject for something else, such as a
        // contact's name. That column is renamed to make way for the real subject.
        (_, _, Some(subject))
            if namesake.is_some_and(|other| {
                other.position != subject.position
                    && !is_fixed(other)
                    && overlap(subject, target) > 2.0 * overlap(other, target) + 0.02
            }) =>
        {
            let aside = source.aside(&target.name, first);
            Vec::from_iter(
                namesake
                    .map(|other| (source, (other.name.clone(), aside)))
                    .into_iter()
                    .chain([rename(subject, target)]),
            )
        }
        _ if source.has(&target.name) => Vec::new(),
        _ => return Err(no_name_in_common(first.name, &target.name, source.name)),
    };
    Ok(renamings)
}

fn no_name_in_common(first: &str, column: &str, source: &str) -> Error {
    let error = Error::input(format!(
        "`{source}` has no column of names that could match `{column}` of `{first}`"
    ));
    error.mend(format!(
        "if it has one, map it to `{column}` under [input.rename.{source}] in a config"
    ))
}

/// Pairs each of a source's `columns` with the likeliest of the `targets` that is still free, and
/// adds the renaming to `names`. A column without a partner becomes a target for later sources.
fn align_others<'g>(
    source: &Source,
    columns: &[&'g Guess],
    targets: &mut Vec<&'g Guess>,
    names: &mut IndexMap<String, String>,
) {
    let is_target =
        |column: &Guess| targets.iter().any(|target| same_column(&target.name, &column.name));
    let mut open = Vec::from_iter(columns.iter().copied().filter(|column| !is_target(column)));
    pair_likeliest(
        &open,
        targets.iter().copied().filter(|target| !source.has(&target.name)),
        names,
    );
    open.retain(|column| !names.contains_key(&column.name));
    targets.extend(open);
}

fn pair_likeliest<'g>(
    columns: &[&Guess],
    targets: impl Iterator<Item = &'g Guess>,
    names: &mut IndexMap<String, String>,
) {
    let mut likely = Vec::from_iter(targets.flat_map(|target| {
        columns.iter().filter_map(move |&column| Some((likeness(column, target)?, column, target)))
    }));
    // The sort is stable, so lines of an address that are equally alike pair in order.
    likely.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (_, column, target) in likely {
        if !names.contains_key(&column.name) && !names.values().any(|taken| *taken == target.name) {
            names.insert(column.name.clone(), target.name.clone());
        }
    }
}

/// Returns an error if organisations are compared across sources and one source has no names at
/// all, since none of its records could match.
pub(crate) fn require_names(config: &Config, table: &Table) -> Result<()> {
    let needs_names = table.sources.len() > 1 && config.exact.keys.is_empty();
    let Some(columns) = config.organisation_columns().filter(|_| needs_names) else {
        return Ok(());
    };
    let names: Vec<_> = columns.iter().map(|column| table.texts(column)).collect::<Result<_>>()?;
    let is_named = |source: &&crate::io::table::Source| {
        source.rows.clone().any(|row| names.iter().any(|names| names.get(row).is_some()))
    };
    let nameless = table.sources.iter().find(|source| !source.rows.is_empty() && !is_named(source));
    match nameless.zip(table.sources.iter().find(is_named)) {
        Some((source, first)) => Err(no_name_in_common(&first.name, &columns[0], &source.name)),
        None => Ok(()),
    }
}
