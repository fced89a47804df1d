//! Chooses the comparisons for products, papers and anything else that is neither an organisation
//! nor a person. Each column that adds evidence gets one comparison.

use super::sample::Agreement;
use super::sure_pairs::SurePairs;
use super::{Draft, Guess};
use crate::Result;
use crate::config::lexicon::LEXICON;
use crate::config::{Class, Kind, MOST_COMPARISONS, Preset};
use crate::io::table::Table;

pub(super) fn compare<'a>(draft: &mut Draft<'a>, title: &'a Guess, table: &Table) -> Result<()> {
    let preset = if title.is(Kind::Text) { Some(Preset::Text) } else { preset_for(title) };
    draft.compare(None, preset.unwrap_or(Preset::Text), &[title], false);
    if title.is(Kind::Text) && title.looks.has_digit > 0.3 {
        if let Some(options) = &mut draft.config.semantic {
            if options.replacements.is_empty() && options.vectors.is_none() {
                options.replacements = LEXICON.products.abbreviations.clone();
            }
            // Embeddings cannot tell a product from its other sizes. Comparing specifications can,
            // and the class `Sister` gives the model a place for such pairs.
            draft.compare(Some("specifications"), Preset::Specifications, &[title], false);
            draft.config.model.classes.get_or_insert(vec![Class::Sister, Class::LookAlike]);
        } else {
            draft.compare(Some("model_codes"), Preset::ModelCodes, &[title], false);
        }
    }
    // Different things often have similar titles. Without a class for such pairs, the model would
    // take them for matches.
    draft.config.model.classes.get_or_insert(vec![Class::LookAlike]);
    compare_the_rest(draft, vec![title], &SurePairs::find(table, &[&title.name])?)
}

/// Adds a comparison for each usable column that is not among those already `used`, and is not a
/// copy of one.
pub(super) fn compare_the_rest<'a>(
    draft: &mut Draft<'a>,
    mut used: Vec<&'a Guess>,
    sure_pairs: &SurePairs,
) -> Result<()> {
    let mut streets = draft.of_kinds(&[Kind::Street]);
    streets.retain(|street| used.iter().all(|other| other.name != street.name));
    draft.compare(None, Preset::Street, &streets, false);
    used.extend(streets);
    for guess in draft.usable() {
        let Some(preset) = preset_for(guess) else { continue };
        let is_copy = |other: &&Guess| {
            guess.sample.repeats(&other.sample) || other.sample.repeats(&guess.sample)
        };
        if used.len() >= MOST_COMPARISONS || guess.looks.distinct < 2 || used.iter().any(is_copy) {
            continue;
        }
        // Skip columns such as row numbers and order dates. They differ even between rows with the
        // same name, and values that are near each other mean nothing.
        if matches!(guess.kind, Kind::Identifier | Kind::Date)
            || guess.is(Kind::Postcode) && guess.is_unlabelled()
            || guess.is(Kind::Text) && guess.looks.number > 0.9
        {
            let Agreement { pairs, share: agreeing } = sure_pairs.agreement(guess)?;
            let is_vouched_for = guess.header.is_birth() || guess.header.is_official_number();
            if !is_vouched_for && (agreeing < 0.05 && (pairs >= 20 || guess.looks.variety == 1.0)) {
                continue;
            }
        }
        draft.compare(None, preset, &[guess], !matches!(preset, Preset::Text | Preset::Number));
        used.push(guess);
    }
    Ok(())
}

fn preset_for(guess: &Guess) -> Option<Preset> {
    Some(match guess.kind {
        Kind::PersonName | Kind::GivenName | Kind::FamilyName => Preset::PersonName,
        Kind::Street => Preset::Street,
        Kind::Postcode => Preset::Postcode,
        Kind::Email => Preset::Email,
        Kind::Phone => Preset::Phone,
        Kind::Identifier => Preset::Code,
        // Years, such as a paper's year of publication, are few, and are better compared as a
        // category than as dates.
        Kind::Date if guess.looks.length <= 4.0 && !guess.header.is_birth() => Preset::Category,
        Kind::Date => Preset::Date,
        Kind::Number => Preset::Number,
        Kind::IdentifierScheme => return None,
        _ if guess.looks.words > 3.0 && guess.looks.variety > 0.2 => Preset::Text,
        _ => Preset::Category,
    })
}
