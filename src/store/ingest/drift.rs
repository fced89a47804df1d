//! Warns when a store's records have come to differ from those that its model was trained on.

use indexmap::IndexMap;

use crate::base::ids::ProfileId;
use crate::prepare::field::{Counted, Field, Profiles, is_of_marks};
use crate::store::given::state::Trained;

/// A share, such as that of records with an email, has drifted if it has moved by this much more
/// than chance would explain.
const TOLERANCE: f64 = 0.2;
/// A word is in common use if this many names have it.
const COMMON: u32 = 5;

/// Measures the share of profiles that have each compared column, and the share with a common word
/// in their name. The keys are phrases for the warning.
pub(crate) fn statistics(profiles: &Profiles) -> IndexMap<String, f64> {
    let share = |holds: &dyn Fn(ProfileId) -> bool| {
        profiles.ids().filter(|&profile| holds(profile)).count() as f64
            / profiles.len().max(1) as f64
    };
    let mut statistics = IndexMap::new();
    for (recipe, field) in profiles.fields().filter(|(recipe, _)| !is_of_marks(recipe)) {
        let Some(column) = recipe.first().map(|reading| &reading.columns[0]) else { continue };
        if !statistics.contains_key(&filled(column)) {
            statistics.insert(filled(column), share(&|profile| field.cell(profile).is_some()));
        }
    }
    if let Some((recipe, field)) = profiles
        .fields()
        .next()
        .filter(|(_, field)| field.count_table(Counted::ValuesPerWord).is_some())
    {
        statistics.insert(
            format!("a common word in `{}`", recipe[0].columns[0]),
            share(&|profile| has_common_word(field, profile)),
        );
    }
    statistics
}

fn filled(column: &str) -> String {
    format!("a usable `{column}`")
}

/// Returns the share of the training records that had a value in a column. It is known only for a
/// column that is the first of a cleaned field.
pub(crate) fn usual_share(trained: &Trained, column: &str) -> Option<f64> {
    trained.statistics.get(&filled(column)).copied()
}

/// Whether more records have been added or changed than the model was trained on.
pub(crate) fn is_outgrown(trained: &Trained) -> bool {
    trained.arrivals > trained.records
}

/// Whether matches are now a far greater share of all pairs than they were. The prior is then too
/// low, as after a first load without duplicates, and the less obvious matches are missed.
fn is_prior_too_low(trained: &Trained) -> bool {
    /// Matches must have become this many times as common, which is worth two bits of every pair's
    /// weight.
    const TIMES: f64 = 4.0;
    /// This many more likely pairs may come by chance, and are not counted.
    const FEW: f64 = 20.0;
    let growth = 1.0 + trained.arrivals as f64 / trained.records.max(1) as f64;
    trained.likely_pairs.is_some_and(|then| {
        trained.scores.histogram.likely() as f64 > TIMES * then as f64 * growth.powi(2) + FEW
    })
}

fn has_common_word(field: &Field, profile: ProfileId) -> bool {
    let words = field.words();
    field
        .first(profile)
        .is_some_and(|value| words.of_value[value].iter().any(|word| words.holders(word) >= COMMON))
}

/// Returns a warning if there is any sign of drift. `arrivals` has the run's new and changed
/// records, if they were cleaned apart from the rest.
pub(crate) fn warning(trained: &Trained, arrivals: Option<&Profiles>) -> Option<String> {
    let mut signs = Vec::new();
    if is_outgrown(trained) {
        signs.push(format!(
            "the store has outgrown it, as {} records have been added or changed, against {} that it saw",
            trained.arrivals, trained.records
        ));
    }
    if is_prior_too_low(trained) {
        signs.push(format!(
            "duplicates have become far commoner, with {} likely pairs against {}, so it may miss some",
            trained.scores.histogram.likely(),
            trained.likely_pairs.unwrap_or_default()
        ));
    }
    let chance = (1.0 / arrivals.map_or(1, Profiles::len).max(1) as f64
        + 1.0 / trained.records.max(1) as f64)
        .sqrt();
    for (what, now) in arrivals.map(statistics).unwrap_or_default() {
        if let Some(then) =
            trained.statistics.get(&what).filter(|&then| (now - then).abs() > TOLERANCE + chance)
        {
            signs.push(format!(
                "{:.0}% of this run's records have {what}, against {:.0}%",
                100.0 * now,
                100.0 * then
            ));
        }
    }
    (!signs.is_empty()).then(|| {
        format!(
            "the data has drifted since the model was trained: {}; \
             pass --retrain to train it again",
            signs.join("; ")
        )
    })
}
