//! Takes several sources, and gives the renamings under which they have the same columns.
//!
//! Each source is understood alone. Its subject then takes the first source's name for it, and each
//! other column that of the likeliest column of its kind, by the values that they share and by
//! their headers. Columns of one name are left as they are, and so are those that the user has
//! renamed.

use foldhash::HashSet;
use indexmap::IndexMap;

use super::headers::Header;
use super::likeness::{is_name, likeness, overlap};
use super::{Columns, Guess, Samples, infers};
use crate::base::naming::first_free;
use crate::config::{Config, JOIN, Kind, RenamesBySource, same_column};
use crate::io::table::Table;
use crate::{Error, Result};

/// What a store is called among the sources.
const STORE: &str = "store";

/// What new sources are to be aligned with, in place of the first of them.
pub(crate) struct Stored<'a> {
    pub sample: &'a Table,
    pub config: &'a Config,
}

/// `columns` are each source's, and `tables` reads them if that is needed.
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
        // Listed comparisons name the store's columns, which a new source may call otherwise.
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
        known.input.subject = trained.comparisons.first().map(|first| first.columns[0].clone());
        sources.push(Source::of(STORE, sample, &known)?);
    }
    for table in tables.iter().filter(|table| table.len() > 0) {
        sources.push(Source::of(&table.sources[0].name, table, config)?);
    }
    // The source that has the stated subject gives the names.
    let has_subject = |source: &Source| config.input.subject.iter().any(|name| source.has(name));
    let Some(first) = sources.iter().position(has_subject).or((!sources.is_empty()).then_some(0))
    else {
        return Ok(RenamesBySource::new());
    };
    sources[..=first].rotate_right(1);

    let mut aligned = RenamesBySource::new();
    let mut targets = Vec::from_iter(sources[0].own_columns());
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
        for (of, renaming) in align_subjects(&sources[0], source, is_fixed)? {
            let is_own = std::ptr::eq(of, source);
            if has_store && !is_own {
                let error = Error::input(format!(
                    "`{}` has whole names in `{}`, and the store compares `{}`",
                    source.name, renaming.1, renaming.0
                ));
                return Err(error.mend(
                    "split them into those columns, or make the store again with whole names first",
                ));
            }
            if is_own { &mut names } else { aligned.entry(of.name.to_owned()).or_default() }
                .extend([renaming]);
        }
        let rest = source.own_columns().filter(|guess| {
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

fn lacks_compared_column(config: &Config, names: &[&str]) -> bool {
    let mut compared = config.comparisons.iter().flat_map(|comparison| &comparison.columns);
    compared.any(|column| !names.iter().any(|name| same_column(name, column)))
}

struct Source<'a> {
    name: &'a str,
    table: &'a Table,
    columns: Columns,
}

impl<'a> Source<'a> {
    fn of(name: &'a str, table: &'a Table, config: &Config) -> Result<Self> {
        Ok(Self {
            name,
            table,
            columns: Columns::of(config, Samples { random: table, by_name: table })?,
        })
    }

    fn has(&self, column: &str) -> bool {
        self.table.column(column).is_ok()
    }

    /// A name for a column that is not what the `first` source has under its name.
    fn aside(&self, column: &str, first: &Self) -> String {
        first_free(&format!("{}_{column}", self.name), |name| self.has(name) || first.has(name))
    }

    fn subject(&self) -> Option<&Guess> {
        self.columns.subject.as_ref().map(|subject| &self.columns.guesses[subject.position])
    }

    /// Those that may be evidence and can be renamed, which a member of a list of structs cannot.
    fn own_columns(&self) -> impl Iterator<Item = &Guess> {
        let subject = self.subject().map(|subject| subject.position);
        let is_own = move |guess: &&Guess| {
            guess.ignored.is_none()
                && Some(guess.position) != subject
                && self.table.frame.column(&guess.name).is_ok()
        };
        self.columns.guesses.iter().filter(is_own)
    }

    /// Whether it has the `first` source's headers, such as `c1` and `c2`, over other things.
    fn is_shuffled(&self, first: &Self) -> bool {
        let is_definite = |guess: &Guess| !matches!(guess.kind, Kind::Text | Kind::Identifier);
        let clashes = |own: &Guess, other: &Guess| {
            same_column(&own.name, &other.name)
                && !own.header.is_telling()
                && own.kind != other.kind
                && is_definite(own)
                && is_definite(other)
                && overlap(own, other) == 0.0
        };
        let subjects_differ = self.subject().zip(first.subject()).is_some_and(|(own, target)| {
            let namesake = self.columns.guesses.iter().find(|guess| guess.name == target.name);
            namesake.is_some_and(|other| {
                !other.header.is_telling()
                    && !own.header.is_telling()
                    && overlap(own, target) > 2.0 * overlap(other, target)
            })
        });
        subjects_differ
            || self.own_columns().any(|own| first.own_columns().any(|other| clashes(own, other)))
    }

    fn first(&self, kind: Kind) -> Option<&Guess> {
        self.columns.guesses.iter().find(|guess| guess.is(kind) && !guess.header.is_about_another())
    }

    /// Its given and family name as a key of `[input.rename]`, if its subject is one of them.
    fn name_parts(&self) -> Option<[&Guess; 2]> {
        self.subject()
            .filter(|subject| subject.is(Kind::GivenName) || subject.is(Kind::FamilyName))?;
        Some([self.first(Kind::GivenName)?, self.first(Kind::FamilyName)?])
    }
}

type Renaming = (String, String);

/// Pairs the columns of a source whose headers mean nothing, and sets those that are left aside.
fn unshuffle(first: &Source, source: &Source) -> IndexMap<String, String> {
    let subjects = source.subject().zip(first.subject());
    let mut names =
        IndexMap::from_iter(subjects.map(|(own, target)| (own.name.clone(), target.name.clone())));
    pair_likeliest(&Vec::from_iter(source.own_columns()), first.own_columns(), &mut names);
    for own in source.columns.guesses.iter().filter(|own| first.has(&own.name)) {
        names.entry(own.name.clone()).or_insert_with(|| source.aside(&own.name, first));
    }
    names.retain(|own, new| own != new);
    names
}

/// The renamings of either source that give both one column of names.
fn align_subjects<'s, 'a>(
    first: &'s Source<'a>,
    source: &'s Source<'a>,
    is_fixed: impl Fn(&Guess) -> bool,
) -> Result<Vec<(&'s Source<'a>, Renaming)>> {
    let Some(target) = first.subject() else { return Ok(Vec::new()) };
    let rename = |own: &Guess, target: &Guess| (source, (own.name.clone(), target.name.clone()));
    let join = |of: &'s Source<'a>, [given, family]: [&Guess; 2], whole: &Guess| {
        (of, ([given.name.as_str(), &family.name].join(JOIN), whole.name.clone()))
    };
    let namesake =
        source.columns.guesses.iter().find(|guess| same_column(&guess.name, &target.name));
    let own = source.subject().filter(|own| is_name(own, target));

    let renamings = match (first.name_parts(), source.name_parts(), own) {
        (Some(targets), Some(parts), _) => parts
            .into_iter()
            .zip(targets)
            .filter(|(own, target)| !source.has(&target.name) && !is_fixed(own))
            .map(|(own, target)| rename(own, target))
            .collect(),
        (Some(parts), None, Some(own)) if !first.has(&own.name) && namesake.is_none() => {
            vec![join(first, parts, own)]
        }
        (None, Some(parts), _) if namesake.is_none() => vec![join(source, parts, target)],
        (_, _, Some(own)) if namesake.is_none() && !is_fixed(own) => vec![rename(own, target)],
        // The same header over a contact's name, say, must give way.
        (_, _, Some(own))
            if namesake.is_some_and(|other| {
                other.position != own.position
                    && !is_fixed(other)
                    && overlap(own, target) > 2.0 * overlap(other, target) + 0.02
            }) =>
        {
            let aside = source.aside(&target.name, first);
            Vec::from_iter(
                namesake
                    .map(|other| (source, (other.name.clone(), aside)))
                    .into_iter()
                    .chain([rename(own, target)]),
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

/// Gives each of a source's other columns the likeliest free target. One that has none becomes a
/// target for later sources.
fn align_others<'g>(
    source: &Source,
    columns: &[&'g Guess],
    targets: &mut Vec<&'g Guess>,
    names: &mut IndexMap<String, String>,
) {
    let is_target = |own: &Guess| targets.iter().any(|target| same_column(&target.name, &own.name));
    let mut open = Vec::from_iter(columns.iter().copied().filter(|own| !is_target(own)));
    pair_likeliest(
        &open,
        targets.iter().copied().filter(|target| !source.has(&target.name)),
        names,
    );
    open.retain(|own| !names.contains_key(&own.name));
    targets.extend(open);
}

fn pair_likeliest<'g>(
    columns: &[&Guess],
    targets: impl Iterator<Item = &'g Guess>,
    names: &mut IndexMap<String, String>,
) {
    let mut likely = Vec::from_iter(targets.flat_map(|target| {
        columns.iter().filter_map(move |&own| Some((likeness(own, target)?, own, target)))
    }));
    // The sort is stable, so lines of an address that are equally alike pair in order.
    likely.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (_, own, target) in likely {
        if !names.contains_key(&own.name) && !names.values().any(|taken| *taken == target.name) {
            names.insert(own.name.clone(), target.name.clone());
        }
    }
}

/// Refuses a source without any name where organisations are compared, since none of its records
/// could match.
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
