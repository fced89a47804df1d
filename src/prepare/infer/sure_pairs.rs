//! Finds **sure pairs**, rows whose names show that they are almost certainly one organisation, and
//! tries each column on them.
//!
//! A column is evidence to the degree that sure pairs agree in it and strangers do not. Rows with
//! the very same spelling may be two lines of one payment, which share its date and its number too.
//! So only **respelt** pairs, whose names were typed differently, can prove anything of a column.

use foldhash::HashMap;
use indexmap::IndexMap;
use rayon::prelude::*;

use super::sample::{Agreement, Codes, NAME_BYTES, Sample, count_distinct};
use super::{Guess, letters};
use crate::Result;
use crate::base::ids::{RecordId, RecordPair};
use crate::base::numbers::percent;
use crate::base::seeded::hash_text;
use crate::config::Kind;
use crate::io::table::{Table, Texts};
use crate::prepare::field::Cleaner;
use crate::prepare::field::clean::number;

/// About how many rows are searched for sure pairs.
const ROWS: usize = 20_000;
const MOST_PAIRS: usize = 1000;
/// One name gives at most this many pairs, so that a few large organisations do not decide.
const MOST_PAIRS_PER_NAME: usize = 8;
/// A respelt pair must share a word that at most this many different names have.
const MOST_BEARERS: usize = 5;
/// The least similarity of two different names that are taken for spellings of one.
const LEAST_SIMILARITY: f64 = 0.88;

pub(super) struct SurePairs<'a> {
    pub table: &'a Table,
    /// The sampled rows that have a name, each with the hash of that name, in canonical order.
    pub named: Vec<(u64, RecordId)>,
    /// The different main names in those rows, cleaned and sorted.
    pub names: Vec<String>,
    /// The characters that stand for other letters in those rows' names.
    pub misread_letters: IndexMap<char, char>,
    namesakes: Vec<RecordPair>,
    respelt: Vec<RecordPair>,
}

/// What one column does among sure pairs and among strangers.
#[derive(Default)]
pub(super) struct Trial {
    /// The agreement of rows whose names are equal after cleaning.
    pub namesakes: Agreement,
    /// Whether each respelt pair agrees, or `None` if one of its rows has no value.
    pub outcomes: Vec<Option<bool>>,
    /// The chance that two different names have the same value.
    pub strangers: f64,
}

impl Trial {
    pub fn respelt(&self) -> Agreement {
        self.outcomes.iter().flatten().copied().collect()
    }

    /// Describes the trial to the user, unless it had too few pairs to say anything.
    pub fn describe(&self) -> Option<String> {
        let Agreement { pairs, share } = self.respelt();
        let [sure, strangers] = [share, self.strangers].map(|share| percent(share, 1.0));
        (pairs >= 3)
            .then(|| format!("{sure} of {pairs} sure pairs agree, and {strangers} of strangers"))
    }
}

struct Named<'a> {
    cleaned: String,
    /// How many bytes of `cleaned` are the main name. Further names follow it.
    main_length: usize,
    raw: &'a str,
    row: RecordId,
}

impl<'a> SurePairs<'a> {
    /// Finds the sure pairs of a table whose names are in `columns`, such as a given name and a
    /// family name.
    pub fn find(table: &'a Table, columns: &[&str]) -> Result<Self> {
        let names: Vec<Texts> =
            columns.iter().map(|column| table.texts(column)).collect::<Result<_>>()?;
        let name_of = |row: RecordId| {
            let mut parts = Vec::new();
            for column in &names {
                Cleaner::Of(Kind::OrganisationName).clean(column.get(row.index())?, &mut parts);
            }
            let raw = names[0].get(row.index()).filter(|_| !parts.is_empty())?;
            Some(Named { cleaned: parts.join(" "), main_length: parts[0].len(), raw, row })
        };
        let rows = Sample::by_value(table, columns[0], NAME_BYTES, ROWS)?;
        let mut sorted: Vec<Named> = rows.into_par_iter().filter_map(name_of).collect();
        let named = sorted.iter().map(|name| (hash_text(&name.cleaned), name.row)).collect();
        sorted.par_sort_by(|a, b| (&a.cleaned, a.raw).cmp(&(&b.cleaned, b.raw)));
        let mut names = Vec::from_iter(sorted.iter().map(|name| &name.cleaned[..name.main_length]));
        names.sort();
        names.dedup();
        Ok(Self {
            table,
            named,
            names: names.into_iter().map(String::from).collect(),
            misread_letters: letters::misread(sorted.iter().map(|name| name.raw)),
            namesakes: thinned(namesakes(&sorted)),
            respelt: thinned(respelt(&sorted)),
        })
    }

    /// Tries every column that may be compared, and corrects those that only their values made part
    /// of an address or a contact. `names` has a hash of each sampled row's name.
    pub fn try_all(&self, columns: &mut [Guess], names: &Codes) -> Result<Vec<Trial>> {
        const FEWEST_NAMES: usize = 15;
        let has_many_names = count_distinct(names.iter().copied()) >= FEWEST_NAMES;
        let try_one = |column: &mut Guess| {
            if column.ignored.is_some() || column.is(Kind::OrganisationName) {
                return Ok(Trial::default());
            }
            let trial = self.trial(column, names)?;
            let pairs = [trial.respelt(), trial.namesakes];
            // In a list without duplicates, the few sure pairs are false and agree in nothing. So
            // it takes many to refute a column of words.
            let fewest_pairs = if column.is_wordy() { 200 } else { 8 };
            let is_idle = pairs[0].pairs + pairs[1].pairs >= fewest_pairs
                && pairs.iter().all(|pairs| pairs.lift(trial.strangers) < 0.05);
            match column.kind {
                _ if !column.is_unlabelled() || !column.kind.goes_with_a_place() => {}
                // Five digits that change from row to row are a batch's number, and no postcode.
                _ if is_idle => column.ignored = Some("it does not go with the name".into()),
                Kind::Street | Kind::Town | Kind::Postcode
                    if has_many_names && trial.strangers > 0.15 =>
                {
                    column.relate(Kind::Text, "it has too few values for an address")
                }
                _ => {}
            }
            Ok(trial)
        };
        columns.par_iter_mut().map(try_one).collect()
    }

    fn trial(&self, column: &Guess, names: &Codes) -> Result<Trial> {
        let mut by_name = HashMap::default();
        for (value, name) in codes(&column.sample, column).into_iter().zip(names) {
            by_name.extend(name.zip(value));
        }
        let mut bearers = HashMap::<u64, usize>::default();
        by_name.values().for_each(|&value| *bearers.entry(value).or_default() += 1);
        let pairs = |count: usize| count * count.saturating_sub(1);
        let agreeing: usize = bearers.into_values().map(pairs).sum();
        Ok(Trial {
            namesakes: self.agreement(column)?,
            outcomes: self.outcomes(&self.respelt, column)?,
            strangers: agreeing as f64 / pairs(by_name.len()).max(1) as f64,
        })
    }

    /// Measures how often rows with the same name agree in a column.
    pub fn agreement(&self, column: &Guess) -> Result<Agreement> {
        Ok(self.outcomes(&self.namesakes, column)?.into_iter().flatten().collect())
    }

    fn outcomes(&self, pairs: &[RecordPair], column: &Guess) -> Result<Vec<Option<bool>>> {
        let rows = Vec::from_iter(pairs.iter().flat_map(|&(a, b)| [a, b]));
        let codes = codes(&Sample::of(self.table, &column.name, &rows)?, column);
        Ok(codes.chunks(2).map(|pair| Some(pair[0]? == pair[1]?)).collect())
    }
}

/// Hashes some of a column's values. Coordinates agree if they lie within about a kilometre.
fn codes(sample: &Sample, column: &Guess) -> Codes {
    let rounded = |value: &Option<String>| {
        let degrees = number::parse(value.as_ref()?)?;
        Some((100.0 * degrees).round().to_bits())
    };
    if column.is_coordinate() {
        sample.rows.iter().map(rounded).collect()
    } else {
        sample.codes(column.kind)
    }
}

/// Pairs rows of each name that lie far apart among that name's rows.
fn namesakes(sorted: &[Named]) -> Vec<RecordPair> {
    let of_name = |rows: &[Named]| {
        let far_apart = rows.iter().zip(&rows[(rows.len() / 2).max(1)..]);
        let step = far_apart.len().div_ceil(MOST_PAIRS_PER_NAME).max(1);
        Vec::from_iter(far_apart.step_by(step).map(|(a, b)| (a.row, b.row)))
    };
    sorted.chunk_by(|a, b| a.cleaned == b.cleaned).flat_map(of_name).collect()
}

/// Pairs each spelling of a distinctive name with the next spelling in alphabetical order.
fn respelt(sorted: &[Named]) -> Vec<RecordPair> {
    let mut bearers = HashMap::<&str, usize>::default();
    for rows in sorted.chunk_by(|a, b| a.cleaned == b.cleaned) {
        rows[0].cleaned.split(' ').for_each(|word| *bearers.entry(word).or_default() += 1);
    }
    let is_sure = |a: &str, b: &str| {
        let is_rare =
            |word: &str| bearers[word] <= MOST_BEARERS && b.split(' ').any(|other| other == word);
        let digits = |name| str::bytes(name).filter(u8::is_ascii_digit);
        a.split(' ').any(is_rare)
            && digits(a).eq(digits(b))
            && (a == b || rapidfuzz::fuzz::ratio(a.bytes(), b.bytes()) >= LEAST_SIMILARITY)
    };
    let spellings = sorted.windows(2).filter(|pair| pair[0].raw != pair[1].raw);
    let sure = Vec::from_iter(spellings.filter(|pair| is_sure(&pair[0].cleaned, &pair[1].cleaned)));
    let by_name = sure.chunk_by(|a, b| a[0].cleaned == b[0].cleaned);
    by_name
        .flat_map(|pairs| pairs.iter().take(MOST_PAIRS_PER_NAME))
        .map(|pair| (pair[0].row, pair[1].row))
        .collect()
}

fn thinned(pairs: Vec<RecordPair>) -> Vec<RecordPair> {
    let step = pairs.len().div_ceil(MOST_PAIRS).max(1);
    pairs.into_iter().step_by(step).collect()
}
