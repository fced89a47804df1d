//! The column model, which judges from a column's values how likely it is to be the table's
//! subject, and to be of each kind.
//!
//! It is two small networks, fitted by `training/columns.py` on the columns of public sets with
//! their headers hidden. They read a column's [`Looks`] and how it goes with the other columns. For
//! example, five digits are a postcode if the strangers who share them also share a town.

use std::sync::LazyLock;

use serde::Deserialize;

use super::sample::{Codes, RowPairs, Sample};
use super::values::Looks;
use crate::base::seeded::hash_text;
use crate::config::Kind;

/// In a wide table, a column is compared with this many columns on each side of it.
const REACH: usize = 20;

/// The numbers that the model reads, each with its name.
pub(super) type Features = Vec<(&'static str, f64)>;

#[derive(Deserialize)]
pub(super) struct ColumnModel {
    subject: Vec<Layer>,
    /// The kind that each output of `kind_layers` scores.
    kinds: Vec<Kind>,
    kind_layers: Vec<Layer>,
}

/// A row for each output, which holds a weight for each input and then a constant.
type Layer = Vec<Vec<f64>>;

pub(super) static MODEL: LazyLock<ColumnModel> = LazyLock::new(|| {
    serde_json::from_str(include_str!("column_model.json")).expect("the tests read it too")
});

impl ColumnModel {
    /// Returns the log odds that a column is the subject, give or take a constant.
    pub fn subject_score(&self, alone: &Features) -> f64 {
        apply(&self.subject, alone)[0]
    }

    /// Returns each kind with its log odds, give or take a constant.
    pub fn kind_scores(&self, in_table: &Features) -> impl Iterator<Item = (Kind, f64)> {
        self.kinds.iter().copied().zip(apply(&self.kind_layers, in_table))
    }
}

fn apply(layers: &[Layer], features: &Features) -> Vec<f64> {
    let mut values = Vec::from_iter(features.iter().map(|&(_, value)| value));
    for (position, layer) in layers.iter().enumerate() {
        let activate = |value: f64| if position == 0 { value } else { value.tanh() };
        let inputs = Vec::from_iter(values.into_iter().map(activate).chain([1.0]));
        let output = |weights: &Vec<f64>| weights.iter().zip(&inputs).map(|(a, b)| a * b).sum();
        values = layer.iter().map(output).collect();
    }
    values
}

/// One column's sample, and all that is measured of it alone.
pub(super) struct Measured {
    pub sample: Sample,
    pub looks: Looks,
    /// A hash of each sampled value, cleaned as plain text.
    pub codes: Codes,
}

impl Measured {
    pub fn new(sample: Sample) -> Self {
        Self { looks: Looks::of(&sample), codes: sample.codes(Kind::Text), sample }
    }
}

/// Returns the features from which a column's chance of being the subject is judged.
pub(super) fn alone(columns: &[Measured], position: usize) -> Features {
    let Measured { looks, sample, .. } = &columns[position];
    let log = |count: usize| (count as f64).ln_1p();
    let is_wordy = |other: &&Measured| other.looks.has_digit < 0.5;
    let most_words = columns.iter().filter(is_wordy).map(|other| other.looks.distinct).max();
    let most = log(most_words.unwrap_or(0).max(looks.distinct).max(1));
    // People are the contacts of a table's firms, unless those are as few as payers are.
    let others = columns.iter().enumerate().filter(|&(other, _)| other != position);
    let with_forms = |(_, other): (usize, &Measured)| {
        other.looks.legal_form.sqrt() * (log(other.looks.distinct) / most).min(1.0)
    };
    // A few legal forms among many names say much, so small shares are stretched.
    let mut features =
        Features::from_iter(looks.shares().map(|(name, share)| (name, share.sqrt())));
    features.extend([
        ("words", looks.words.ln_1p() / 2.0),
        ("length", looks.length.ln_1p() / 3.0),
        ("one_length", looks.one_length),
        ("recurring", looks.recurring),
        ("variety", looks.variety),
        ("distinct", log(looks.distinct) / 8.0),
        ("rows", log(sample.rows.len()) / 8.0),
        ("filled", looks.filled),
        ("distinct_beside_others", log(looks.distinct) / most),
        ("others_with_forms", others.map(with_forms).fold(0.0, f64::max)),
    ]);
    features
}

/// The columns of a table, with the pairs of rows that show how they go with each other.
pub(super) struct Together<'a> {
    columns: &'a [Measured],
    subject: usize,
    namesakes: RowPairs,
    /// For each column, pairs of rows that share a value in it and have different names.
    neighbours: Vec<RowPairs>,
}

impl<'a> Together<'a> {
    pub fn new(columns: &'a [Measured], subject: usize) -> Self {
        let names = columns[subject].sample.codes(Kind::OrganisationName);
        let neighbours = |column: &Measured| RowPairs::sharing(&column.codes).differing_in(&names);
        let neighbours = columns.iter().map(neighbours).collect();
        Self { columns, subject, namesakes: RowPairs::sharing(&names), neighbours }
    }

    /// Returns the features from which a column's kind is judged.
    pub fn features(&self, position: usize) -> Features {
        let Measured { codes, sample, .. } = &self.columns[position];
        let within = |reach: usize| {
            let around =
                position.saturating_sub(reach)..self.columns.len().min(position + reach + 1);
            around.filter(move |&other| other != position && other != self.subject)
        };
        let highest =
            |reach, measure: &dyn Fn(usize) -> f64| within(reach).map(measure).fold(0.0, f64::max);
        let looks = |other: usize| &self.columns[other].looks;
        let follows_others =
            |codes: &Codes| highest(REACH, &|other| self.neighbours[other].lift(codes));
        let sharing = RowPairs::sharing(codes).len() as f64;
        let of_strangers = self.neighbours[position].len() as f64 / (sharing + 1.0);
        let is_place_name = |other| looks(other).capitalised * (1.0 - looks(other).has_digit);

        let mut features = alone(self.columns, position);
        features.extend([
            ("is_subject", f64::from(position == self.subject)),
            ("follows_name", self.namesakes.lift(codes)),
            ("shared_by_strangers", of_strangers),
            ("follows_another", follows_others(codes)),
            ("first_digits_follow_another", follows_others(&first_digits(sample))),
            (
                "leads_another",
                highest(REACH, &|other| self.neighbours[position].lift(&self.columns[other].codes)),
            ),
            ("beside_street", highest(1, &|other| looks(other).street)),
            ("beside_postcode", highest(1, &|other| looks(other).postcode)),
            ("beside_words", highest(1, &is_place_name)),
            ("near_street", highest(3, &|other| looks(other).street.max(looks(other).numbered))),
            ("table_has_postcode", highest(REACH, &|other| looks(other).postcode)),
            ("table_has_money", highest(REACH, &|other| looks(other).money)),
            ("table_has_given_name", highest(REACH, &|other| looks(other).given_name)),
            ("subject_has_given_name", looks(self.subject).given_name),
            ("subject_has_one_word", looks(self.subject).one_word),
        ]);
        features
    }
}

/// Hashes the first three digits of each value. In phone numbers, they go with the area.
fn first_digits(sample: &Sample) -> Codes {
    let start = |value: &Option<String>| {
        let digits = value.as_ref()?.chars().filter(char::is_ascii_digit);
        let digits = String::from_iter(digits.skip_while(|&digit| digit == '0'));
        Some(hash_text(digits.get(..3)?))
    };
    sample.rows.iter().map(start).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shipped_model_was_fitted_on_these_features() {
        let columns = [Measured::new(Sample { rows: vec![Some("Orr Ltd".into())] })];
        let names = |features: Features| Vec::from_iter(features.into_iter().map(|(name, _)| name));
        let file: serde_json::Value =
            serde_json::from_str(include_str!("column_model.json")).unwrap();
        let in_table = names(Together::new(&columns, 0).features(0));
        assert_eq!(file["features"], serde_json::json!(in_table));
        assert_eq!(MODEL.subject[0][0].len(), alone(&columns, 0).len() + 1);
    }
}
