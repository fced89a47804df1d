//! Takes several sources, and gives the renamings under which they have the same columns.
//!
//! Each source is understood alone. Its subject then takes the first source's name for it, and each
//! other column that of the likeliest column of its kind, by the values that they share and by
//! their headers. Columns of one name are left as they are, and so are those that the user has
//! renamed.

use foldhash::HashSet;
use indexmap::IndexMap;

use super::{Columns, Guess, Samples, infers, subject};
use crate::config::{Config, Kind, RenamesBySource, same_column};
use crate::naming::first_free;
use crate::table::{JOIN, Table};
use crate::{Error, Result};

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
    let are_alike = columns.windows(2).all(|two| lowered(&two[0]) == lowered(&two[1]));
    if !infers(config) || are_alike && stored.is_none() {
        return Ok(RenamesBySource::new());
    }
    let tables = tables()?;
    let mut sources = Vec::new();
    if let Some(Stored { sample, config: trained }) = stored {
        let mut known = Config::default();
        known.columns.clone_from(&trained.columns);
        known.input.subject = trained.comparisons.first().map(|first| first.columns[0].clone());
        sources.push(Source::of("the store", sample, &known)?);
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
        let mut names = IndexMap::new();
        for (of, renaming) in align_subjects(&sources[0], source, is_fixed)? {
            let is_own = std::ptr::eq(of, source);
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
            let aside = first_free(&target.name, |name| source.has(name) || first.has(name));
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

/// Whether a source's subject can hold the same names as the first source's.
fn is_name(own: &Guess, target: &Guess) -> bool {
    let is_party = |guess: &Guess| guess.is(Kind::OrganisationName) || guess.is_person_name();
    match (is_party(own), is_party(target)) {
        (true, true) => true,
        _ => {
            let text = if is_party(own) { target } else { own };
            let is_titled = text.header.is_title()
                || text.looks.organisation > 0.2 && subject::may_name_a_party(text);
            text.is(Kind::Text) && is_titled
                || overlap(own, target) > 0.0
                || share_words(own, target)
        }
    }
}

fn share_words(a: &Guess, b: &Guess) -> bool {
    let words = |guess: &Guess| {
        HashSet::from_iter(
            guess.sample.values().flat_map(str::split_whitespace).map(str::to_lowercase),
        )
    };
    a.is_wordy() && b.is_wordy() && share_in_both(&words(a), &words(b)) > 0.15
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
    let free = targets.iter().filter(|target| !source.has(&target.name));
    let mut likely = Vec::from_iter(free.flat_map(|&target| {
        open.iter().filter_map(move |&own| Some((likeness(own, target)?, own, target)))
    }));
    // The sort is stable, so lines of an address that are equally alike pair in order.
    likely.sort_by(|a, b| b.0.total_cmp(&a.0));
    for (_, own, target) in likely {
        if !names.contains_key(&own.name) && !names.values().any(|taken| *taken == target.name) {
            names.insert(own.name.clone(), target.name.clone());
        }
    }
    open.retain(|own| !names.contains_key(&own.name));
    targets.extend(open);
}

/// None for two columns that do not hold the same thing.
fn likeness(own: &Guess, target: &Guess) -> Option<f64> {
    let is_vague = |guess: &Guess| {
        guess.is_unlabelled() && matches!(guess.kind, Kind::Text | Kind::Identifier)
    };
    if own.kind != target.kind && !is_vague(own) && !is_vague(target) {
        return None;
    }
    let shared = overlap(own, target);
    let [own_words, target_words] =
        [own, target].map(|guess| HashSet::from_iter(guess.header.words()));
    let alike = share_in_both(&own_words, &target_words);
    let is_varied = own.looks.distinct.min(target.looks.distinct) >= 3;
    let is_same = match own.kind {
        _ if own.kind != target.kind => is_varied && shared >= 0.5,
        Kind::Street | Kind::Postcode | Kind::Town | Kind::Email | Kind::Phone | Kind::Url => true,
        Kind::OrganisationName | Kind::NameList | Kind::NameContinuation => true,
        Kind::Identifier => {
            let are_official = [own, target]
                .iter()
                .all(|guess| guess.header.is_official_number() || guess.check_digits.is_some());
            let is_same_scheme =
                own.check_digits.is_some() && own.check_digits == target.check_digits;
            // Two systems' own keys overlap too, since both count upwards.
            is_same_scheme
                || are_official && (shared > 0.0 || alike == 1.0)
                || shared >= 0.05 && own.looks.length >= 7.0
        }
        Kind::Date => own.header.is_birth() && target.header.is_birth() || alike == 1.0,
        Kind::Number => alike == 1.0,
        _ => is_varied && own.is_wordy() && shared >= 0.5 || alike == 1.0 && shared > 0.0,
    };
    is_same.then_some(2.0 * shared + 0.2 * alike + own.looks.filled.min(target.looks.filled))
}

/// The share of the fewer sampled values that the other column has too.
fn overlap(own: &Guess, target: &Guess) -> f64 {
    let [own, target] = [own, target]
        .map(|guess| HashSet::from_iter(guess.sample.codes(target.kind).into_iter().flatten()));
    share_in_both(&own, &target)
}

fn share_in_both<T: std::hash::Hash + Eq>(a: &HashSet<T>, b: &HashSet<T>) -> f64 {
    a.intersection(b).count() as f64 / a.len().min(b.len()).max(1) as f64
}

/// Refuses a source without any name where organisations are compared, since none of its records
/// could match.
pub(crate) fn require_names(config: &Config, table: &Table) -> Result<()> {
    let needs_names = table.sources.len() > 1 && config.exact.keys.is_empty();
    let Some(columns) = config.organisation_columns().filter(|_| needs_names) else {
        return Ok(());
    };
    let names: Vec<_> = columns.iter().map(|column| table.texts(column)).collect::<Result<_>>()?;
    let is_named = |source: &&crate::table::Source| {
        source.rows.clone().any(|row| names.iter().any(|names| names.get(row).is_some()))
    };
    let nameless = table.sources.iter().find(|source| !source.rows.is_empty() && !is_named(source));
    match nameless.zip(table.sources.iter().find(is_named)) {
        Some((source, first)) => Err(no_name_in_common(&first.name, &columns[0], &source.name)),
        None => Ok(()),
    }
}
