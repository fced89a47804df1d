//! Decides which of an organisation's remaining columns are evidence, such as its sector or its
//! founding year. No list of such columns is needed: one counts if sure pairs agree in it far more
//! often than strangers do, and if it does not repeat a column that counts already.

use super::sample::{Agreement, Codes, RowPairs};
use super::{Draft, Guess};
use crate::config::lexicon::LEXICON;
use crate::config::{Kind, Level, Preset, Test};

/// Each attribute costs time, and the weaker ones tend to say the same thing in other ways.
const MOST_ATTRIBUTES: usize = 4;
/// The fewest respelt pairs that can show a column to be evidence.
const FEWEST_PAIRS: usize = 6;
/// The least [lift](Agreement::lift) of sure pairs over strangers.
const LEAST_LIFT: f64 = 0.45;

pub(super) fn compare<'a>(draft: &mut Draft<'a>, name: &Guess) {
    use Kind::*;
    let kinds = [Text, Verbatim, Number, Date, Identifier, IdentifierScheme, Region, PersonName];
    let mut open = draft.of_kinds(&kinds);
    // A code that is no identifier may still be an attribute, as the code of an industry is.
    let is_refused =
        |column: &Guess| draft.refused.contains(&column.position) && !column.is(Identifier);
    open.retain(|column| !draft.is_compared(column) && !is_refused(column));
    // The finest column comes first, so that a sector gives way to the trade that determines it.
    let rank = |column: &Guess| (!column.is_stated(), draft.trial(column).strangers.to_bits());
    open.sort_by_key(|column| rank(column));
    let mut counted = draft.of_kinds(&[Street, Postcode, Town, Region, Country]);
    counted.retain(|column| draft.is_compared(column));
    let first_words = name.sample.first_words();
    let mut room = MOST_ATTRIBUTES;
    for column in open {
        let repeated = counted.iter().find(|other| repeats(column, other, &first_words, draft));
        let refusal = refusal(column, name, draft).map(String::from).or_else(|| match repeated {
            _ if column.is_stated() => None,
            Some(other) => Some(format!("it repeats `{}`", other.name)),
            None => (room == 0).then(|| "stronger columns are compared".into()),
        });
        if let Some(why) = refusal {
            // A code keeps the reason for which it is no identifier.
            if !column.is(Identifier) {
                draft.ignore(column, &why);
            }
            continue;
        }
        room = room.saturating_sub(1);
        counted.push(column);
        // As text, a code needs no blocking rule, and a date of unclear order cannot stop the run.
        if matches!(column.kind, Identifier | IdentifierScheme | Date) {
            draft.config.columns.entry(column.name.clone()).or_insert(Text);
        }
        let comparison = draft.compare(None, Preset::Attribute, &[column], !column.is_coordinate());
        if let Some(comparison) = comparison.filter(|_| column.is_coordinate()) {
            // These are about 200 metres and 5 kilometres.
            comparison.levels =
                [0.002, 0.05].map(|at_most| Level::Test(Test::NumberDistance { at_most })).into();
            comparison.preset = None;
        }
    }
}

/// Returns the reason why a column is no evidence, whatever other columns there are.
fn refusal(column: &Guess, name: &Guess, draft: &Draft) -> Option<&'static str> {
    let trial = draft.trial(column);
    let (respelt, looks) = (trial.respelt(), &column.looks);
    let lift = respelt.lift(trial.strangers);
    let is_amount = column.is(Kind::Number)
        && (looks.fraction > 0.2 && !column.is_coordinate()
            || column.header.has(&LEXICON.headers.additive));
    // A register has no sure pairs. Its weights are learned from the queries that have the column.
    let is_category = column.is(Kind::Text) && looks.variety < 0.6 || looks.year > 0.9;
    Some(match () {
        () if column.is_stated() && (respelt.pairs < 4 * FEWEST_PAIRS || lift > 0.1) => {
            return None;
        }
        () if is_amount => "it is an amount",
        () if column.header.is_of_transaction() => "it belongs to a transaction",
        () if looks.distinct < 2 || trial.strangers > 0.8 => "nearly all its values are the same",
        () if column.sample.abbreviates(&name.sample) => "it repeats the name",
        () if draft.config.inferred.is_of_register && is_category => return None,
        () if respelt.pairs < FEWEST_PAIRS => "too few sure pairs show what it is worth",
        () if lift < LEAST_LIFT => "it tells too little",
        () => return None,
    })
}

/// Returns whether two columns say the same thing, so that comparing both would count it twice.
fn repeats(column: &Guess, counted: &Guess, first_words: &Codes, draft: &Draft) -> bool {
    const DETERMINED: f64 = 0.75;
    let determines = |a: &Guess, b: &Guess| {
        RowPairs::sharing(&a.codes).differing_in(first_words).lift(&b.codes) > DETERMINED
    };
    // Sure pairs that differ in one of two such columns differ in the other too.
    let move_together = || {
        let (trial, other) = (draft.trial(column), draft.trial(counted));
        let both = trial.outcomes.iter().zip(&other.outcomes);
        let moved = both.filter(|(_, other)| **other == Some(false));
        Agreement::from_iter(moved.filter_map(|(&agrees, _)| agrees))
            .is_below(2 * FEWEST_PAIRS, 0.05)
    };
    match counted.kind {
        // Those who share a street address are too often one organisation under two names.
        Kind::Street => determines(column, counted),
        // A county still adds to its state.
        Kind::Region | Kind::Country => determines(counted, column),
        Kind::Postcode | Kind::Town => determines(counted, column) || determines(column, counted),
        _ => {
            determines(counted, column)
                || column.is_coordinate() && counted.is_coordinate()
                || move_together()
        }
    }
}
