//! What each class of pair is assumed to look like. EM starts here and is pulled back here, which
//! keeps a class from drifting into another's place and lets ten rows work too.

use super::em::{Assumptions, Belief};
use crate::compare::{ContactLevel, Level, MeaningLevel, NameLevel, PlaceLevel, SpecificationLevel};
use crate::config::{Class, Comparison, Config, Kind, Preset};

/// For a match, a sister, a look-alike and a neighbour.
type Row = [f64; 4];

/// Stands in for zero, so that no evidence is infinite.
const NEVER: f64 = 1e-6;

#[rustfmt::skip]
fn name(level: NameLevel) -> Row {
    match level {
        NameLevel::Equal           => [0.55,  NEVER, 0.0005, NEVER],
        NameLevel::Spelling        => [0.07,  0.002, 0.001, NEVER],
        NameLevel::Abbreviated     => [0.03,  0.004, 0.002, NEVER],
        NameLevel::Located         => [0.02,  0.005, 0.002, NEVER],
        NameLevel::Reworded        => [0.008, 0.015, 0.001, NEVER],
        NameLevel::Alias           => [0.03,  0.005, 0.001, NEVER],
        NameLevel::Acronym         => [0.005, 0.001, 0.001, NEVER],
        NameLevel::Rebranded       => [0.015, 0.004, 0.01,  NEVER],
        NameLevel::Shortened       => [0.05,  0.03,  0.02,  NEVER],
        NameLevel::Contained       => [0.04,  0.007, 0.02,  NEVER],
        NameLevel::Extended        => [0.04,  0.13,  0.01,  NEVER],
        NameLevel::ExtendedRare    => [0.02,  0.07,  0.01,  NEVER],
        NameLevel::ContainedCommon => [0.01,  0.01,  0.02,  0.001],
        NameLevel::MostlyShared    => [0.02,  0.03,  0.01,  NEVER],
        NameLevel::SameStart       => [0.035, 0.12,  0.07,  NEVER],
        NameLevel::Siblings        => [0.01,  0.40,  0.03,  NEVER],
        NameLevel::Overlap         => [0.01,  0.07,  0.10,  0.001],
        NameLevel::NumbersConflict => [0.0002, 0.05, 0.005, NEVER],
        NameLevel::FaintOverlap    => [0.008, 0.07,  0.50,  0.05],
        NameLevel::Nothing         => [0.003, 0.01,  0.20,  0.948],
    }
}

/// The levels with two streets to compare sum to 1, and so do those without.
#[rustfmt::skip]
fn place(level: PlaceLevel) -> Row {
    match level {
        PlaceLevel::OwnAddress     => [0.63, 0.52, 0.0003, 0.25],
        PlaceLevel::SharedAddress  => [0.04, 0.08, 0.0003, 0.20],
        PlaceLevel::CrowdedAddress => [0.02, 0.04, 0.0003, 0.20],
        PlaceLevel::Nearby         => [0.04, 0.06, 0.01,   0.30],
        PlaceLevel::Town           => [0.07, 0.07, 0.04,   0.03],
        PlaceLevel::Other          => [0.20, 0.23, 0.949,  0.02],

        PlaceLevel::RarePostcode   => [0.25, 0.25, 0.002,  0.20],
        PlaceLevel::CommonPostcode => [0.45, 0.42, 0.02,   0.75],
        PlaceLevel::TownAlone      => [0.10, 0.10, 0.04,   0.03],
        PlaceLevel::OtherArea      => [0.20, 0.23, 0.938,  0.02],
    }
}

#[rustfmt::skip]
fn contact(level: ContactLevel) -> Row {
    match level {
        ContactLevel::Own         => [0.60, 0.35, 0.0003, 0.03],
        ContactLevel::OwnDomain   => [0.17, 0.20, 0.0003, 0.01],
        ContactLevel::Shared      => [0.05, 0.10, 0.005,  0.16],
        ContactLevel::Other       => [0.12, 0.20, 0.40,   0.35],
        ContactLevel::OtherDomain => [0.06, 0.15, 0.594,  0.45],
    }
}

/// A product's other sizes mean all but the same as it does. Meaning largely repeats what spelling has
/// said, so matches and look-alikes are set closer than they are.
#[rustfmt::skip]
fn meaning(level: MeaningLevel) -> Row {
    match level {
        MeaningLevel::Equal  => [0.10, 0.02, 0.02, NEVER],
        MeaningLevel::From95 => [0.10, 0.12, 0.03, NEVER],
        MeaningLevel::From90 => [0.12, 0.14, 0.04, NEVER],
        MeaningLevel::From85 => [0.12, 0.14, 0.05, NEVER],
        MeaningLevel::From80 => [0.12, 0.13, 0.07, NEVER],
        MeaningLevel::From70 => [0.17, 0.18, 0.15, 0.001],
        MeaningLevel::From60 => [0.13, 0.13, 0.18, 0.004],
        MeaningLevel::From50 => [0.08, 0.08, 0.17, 0.02],
        MeaningLevel::From35 => [0.05, 0.05, 0.17, 0.10],
        MeaningLevel::Other  => [0.01, 0.01, 0.12, 0.875],
    }
}

/// The same where nothing else compares the text.
#[rustfmt::skip]
fn meaning_alone(level: MeaningLevel) -> Row {
    match level {
        MeaningLevel::Equal  => [0.20,  0.005, 0.001, NEVER],
        MeaningLevel::From95 => [0.12,  0.15,  0.004, NEVER],
        MeaningLevel::From90 => [0.15,  0.20,  0.01,  NEVER],
        MeaningLevel::From85 => [0.14,  0.18,  0.015, NEVER],
        MeaningLevel::From80 => [0.12,  0.15,  0.03,  NEVER],
        MeaningLevel::From70 => [0.15,  0.17,  0.10,  0.001],
        MeaningLevel::From60 => [0.07,  0.09,  0.20,  0.004],
        MeaningLevel::From50 => [0.03,  0.04,  0.24,  0.02],
        MeaningLevel::From35 => [0.015, 0.01,  0.25,  0.10],
        MeaningLevel::Other  => [0.005, 0.005, 0.15,  0.875],
    }
}

#[rustfmt::skip]
fn specification(level: SpecificationLevel) -> Row {
    match level {
        SpecificationLevel::SameCode      => [0.35,  0.01,  0.001, 0.001],
        SpecificationLevel::SimilarCode   => [0.15,  0.06,  0.01,  0.001],
        SpecificationLevel::SameNumber    => [0.30,  0.015, 0.009, 0.005],
        SpecificationLevel::SameQuantity  => [0.08,  0.06,  0.06,  0.04],
        SpecificationLevel::RelatedCode   => [0.04,  0.10,  0.03,  0.005],
        SpecificationLevel::OtherVariant  => [0.015, 0.17,  0.04,  0.02],
        SpecificationLevel::OtherQuantity => [0.015, 0.24,  0.20,  0.10],
        SpecificationLevel::OtherNumber   => [0.015, 0.195, 0.35,  0.428],
        SpecificationLevel::OtherCode     => [0.035, 0.15,  0.30,  0.40],
    }
}

/// From equal titles down to those with nothing in common. Sisters are a product's other sizes.
#[rustfmt::skip]
const TITLE: [Row; 11] = [
    [0.30, 0.01, 0.001, NEVER],
    [0.10, 0.10, 0.003, NEVER],
    [0.10, 0.15, 0.006, NEVER],
    [0.10, 0.15, 0.015, NEVER],
    [0.10, 0.15, 0.035, NEVER],
    [0.10, 0.15, 0.07,  NEVER],
    [0.08, 0.12, 0.15,  NEVER],
    [0.06, 0.08, 0.25,  0.001],
    [0.03, 0.05, 0.25,  0.009],
    [0.02, 0.03, 0.12,  0.04],
    [0.01, 0.01, 0.10,  0.95],
];

/// Whoever asks for embeddings expects matches that are worded quite otherwise.
#[rustfmt::skip]
const REWORDED_TITLE: [Row; 11] = [
    [0.15, 0.01, 0.001, NEVER],
    [0.07, 0.10, 0.003, NEVER],
    [0.07, 0.13, 0.006, NEVER],
    [0.08, 0.13, 0.015, NEVER],
    [0.09, 0.13, 0.035, NEVER],
    [0.10, 0.12, 0.07,  NEVER],
    [0.10, 0.11, 0.14,  NEVER],
    [0.09, 0.09, 0.22,  0.001],
    [0.08, 0.07, 0.22,  0.009],
    [0.07, 0.05, 0.15,  0.04],
    [0.10, 0.06, 0.14,  0.95],
];

/// One comparison's assumed levels in each class, and how hard each class is pulled to them.
struct Stated {
    shares: [Vec<f64>; 4],
    pulls: Row,
}

impl Stated {
    fn from_rows<L: Level>(row: fn(L) -> Row, pulls: Row) -> Self {
        Self::from_table(&L::ALL.iter().map(|&level| row(level)).collect::<Vec<_>>(), pulls)
    }

    fn from_table(rows: &[Row], pulls: Row) -> Self {
        Self { shares: std::array::from_fn(|class| rows.iter().map(|row| row[class]).collect()), pulls }
    }

    /// For two levels: how often each class has the first.
    fn from_sameness(same: Row, pulls: Row) -> Self {
        Self { shares: same.map(|same| vec![same, 1.0 - same]), pulls }
    }

    /// For a ladder: how often each class agrees beyond chance, mostly on the first level.
    fn from_agreement(agreement: Row, pulls: Row, chance: &[f64]) -> Self {
        let between = chance.len() - 2;
        let agreeing = |level: usize| match level {
            0 if between == 0 => 1.0,
            0 => 0.7,
            _ if level > between => 0.0,
            _ => 0.3 / between as f64,
        };
        let blend = |agreement: f64| {
            let share = |(level, chance)| agreement * agreeing(level) + (1.0 - agreement) * chance;
            chance.iter().enumerate().map(share).collect()
        };
        Self { shares: agreement.map(blend), pulls }
    }

    /// Whether streets are filled in depends on the data, not on the class.
    fn with_streets_as_in(mut self, chance: &[f64]) -> Self {
        let first_without = usize::from(PlaceLevel::RarePostcode.position());
        let with_streets = chance[..first_without].iter().sum::<f64>().clamp(0.05, 0.95);
        for (level, share) in self.shares.iter_mut().flat_map(|shares| shares.iter_mut().enumerate()) {
            *share *= if level < first_without { with_streets } else { 1.0 - with_streets };
        }
        self
    }

    fn of(comparison: &Comparison, config: &Config, chance: &[f64]) -> Self {
        let organisations = config.organisation_columns().is_some();
        let ladder = |agreement, pulls| Self::from_agreement(agreement, pulls, chance);
        let is_location = matches!(
            config.kind_of(&comparison.columns[0]),
            Kind::Street
                | Kind::Postcode
                | Kind::Town
                | Kind::Phone
                | Kind::Email
                | Kind::Url
                | Kind::FamilyName
        );
        match comparison.preset {
            Some(Preset::OrganisationName) => Self::from_rows(name, [0.35, 0.85, 0.25, 0.9]),
            Some(Preset::Place) => Self::from_rows(place, [0.2, 0.3, 0.3, 0.1]).with_streets_as_in(chance),
            Some(Preset::Contact) => Self::from_rows(contact, [0.2, 0.3, 0.3, 0.1]),
            Some(Preset::Identifier) => {
                Self::from_sameness([0.98, 0.001, NEVER, NEVER], [0.9, 1.0, 1.0, 1.0])
            }
            Some(Preset::LegalForm) => Self::from_sameness([0.95, 0.75, 0.6, 0.6], [0.5, 0.2, 0.05, 0.05]),
            Some(Preset::Text) if *comparison == config.comparisons[0] => Self::from_table(
                if config.semantic.is_some() { &REWORDED_TITLE } else { &TITLE },
                [0.5, 0.7, 0.5, 0.9],
            ),
            // The name's own levels tell these three classes apart far better.
            Some(Preset::Semantic) if organisations && is_spelling_compared(comparison, config) => {
                let level_for_all = |level| [0, 0, 0, 3].map(|class| meaning(level)[class]);
                Self::from_rows(level_for_all, [1.0, 1.0, 1.0, 0.5])
            }
            Some(Preset::Semantic) if is_spelling_compared(comparison, config) => {
                Self::from_rows(meaning, [0.9, 0.9, 0.9, 0.5])
            }
            Some(Preset::Semantic) => Self::from_rows(meaning_alone, [0.3, 0.5, 0.3, 0.5]),
            Some(Preset::Specifications) => Self::from_rows(specification, [0.6, 0.7, 0.5, 0.9]),
            _ if organisations && is_location => ladder([0.7, 0.6, 0.0, 0.4], [0.2, 0.3, 0.3, 0.1]),
            _ if organisations => ladder([0.5, 0.2, 0.0, 0.01], [0.1, 0.3, 0.5, 0.3]),
            _ if is_location => ladder([0.8, 0.6, 0.0, 0.7], [0.5, 0.3, 0.3, 0.3]),
            _ => ladder([0.9, 0.2, 0.0, 0.0], [0.5, 0.7, 0.5, 0.9]),
        }
    }
}

/// Whether the text that a comparison judges by meaning is also judged by its characters.
fn is_spelling_compared(comparison: &Comparison, config: &Config) -> bool {
    let by_spelling =
        |other: &&Comparison| !matches!(other.preset, Some(Preset::Semantic | Preset::Specifications));
    config
        .comparisons
        .iter()
        .filter(by_spelling)
        .flat_map(|other| &other.columns)
        .any(|column| comparison.columns.contains(column))
}

/// The match class, then `classes`, then the unrelated. `totals` count all pairs by level.
pub(super) fn assumptions(config: &Config, classes: &[Class], totals: &[Vec<f64>]) -> Vec<Assumptions> {
    let chance: Vec<Vec<f64>> = totals.iter().map(|counts| chance_shares(counts)).collect();
    let stated = config.comparisons.iter().zip(&chance).map(|(c, chance)| Stated::of(c, config, chance));
    let stated: Vec<Stated> = stated.collect();
    let from_column = |column: usize, start, by_chance| {
        let belief = |stated: &Stated| Belief {
            shares: stated.shares[column].clone(),
            pull: stated.pulls[column],
            pairs: 10.0,
            pins: Vec::new(),
        };
        Assumptions { start, least_per_match: 0.0, by_chance, beliefs: stated.iter().map(belief).collect() }
    };

    let mut all = vec![from_column(0, 0.2, false)];
    all.extend(classes.iter().map(|class| match class {
        // Left to itself this class can vanish, and then any related name at one address matches.
        Class::Sister => Assumptions { least_per_match: 0.2, ..from_column(1, 0.1, false) },
        Class::LookAlike => from_column(2, 0.4, true),
        Class::Neighbour => from_column(3, 0.2, false),
    }));
    let unrelated = config.comparisons.iter().zip(chance).map(|(comparison, mut shares)| {
        // Similar names and close meanings are the look-alikes' to explain. This many levels are theirs.
        let alike = match comparison.preset.filter(|_| classes.contains(&Class::LookAlike)) {
            Some(Preset::OrganisationName) => NameLevel::Nothing.position(),
            Some(Preset::Semantic) if !is_spelling_compared(comparison, config) => {
                MeaningLevel::From60.position()
            }
            _ => 0,
        };
        if alike > 0 {
            let (theirs, own) = shares.split_at_mut(alike.into());
            let total: f64 = own.iter().sum();
            theirs.fill(1e-15);
            own.iter_mut().for_each(|share| *share /= total);
        }
        Belief { shares, pull: f64::from(u8::from(alike > 0)), pairs: 1.0, pins: Vec::new() }
    });
    all.push(Assumptions { start: 0.0, least_per_match: 0.0, by_chance: true, beliefs: unrelated.collect() });
    all
}

/// The levels' shares of all pairs. Where there are few pairs, agreement is taken to be rare.
fn chance_shares(counts: &[f64]) -> Vec<f64> {
    let last = counts.len() - 1;
    let smoothed =
        counts.iter().enumerate().map(|(level, count)| count + if level == last { 100.0 } else { 0.1 });
    let total: f64 = smoothed.clone().sum();
    smoothed.map(|count| count / total).collect()
}
