//! The gates on a batch's names: records that have none, and ids that now name strangers.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::columns::filled;
use super::{Gatekeeper, SourceBatch, clearly_exceeds, exceeds};
use crate::base::numbers;
use crate::config::{Config, Gates};
use crate::prepare::field::clean::organisation;
use crate::prepare::field::clean::vocabulary::Vocabulary;
use crate::store::ingest::changes::Tracked;
use crate::store::runs::changes::Change;

/// Two spellings of one name have at least this share of their letters in common.
const RESPELT: f64 = 0.6;
/// A word that over this share of the changed names have, such as "services", does not show that
/// two names are related.
const COMMON_SHARE: f64 = 0.02;

impl Gatekeeper {
    /// Stops a source whose new records could never match, because it has no column of names. This
    /// needs the config in force, which a first sync or a retraining has only once it has matched.
    pub fn check_names(&mut self, config: &Config, tracked: &Tracked) {
        let needs_names = self.gates.is_some() && config.exact.keys.is_empty();
        let Some(columns) = config.organisation_columns().filter(|_| needs_names) else { return };
        let subject = config.input_column(&columns[0]);
        let table = &tracked.batch.table;
        let are_filled = Vec::from_iter(columns.iter().map(|column| filled(table, column)));
        for source in &table.sources {
            let new = Vec::from_iter(tracked.rows_of(source, Change::New));
            let nameless = new.iter().filter(|&&row| {
                !are_filled.iter().any(|is_filled| is_filled[row])
                    && tracked.absent_columns.has(&subject, row)
            });
            let nameless = nameless.count();
            if nameless > 0 {
                let cause = format!(
                    "the input has no column `{subject}`, so {} of source `{}` would have no name",
                    numbers::counted(nameless, "new record"),
                    source.name
                );
                let mend = format!("map its column of names under [input.rename.{}]", source.name);
                self.stop(None, cause, mend);
            }
        }
    }

    /// Two unrelated files that both number their rows from 1 look like one source whose records
    /// have all changed. Firms do take wholly new names, but only a few at a time.
    pub(super) fn check_replaced(&mut self, batch: &SourceBatch, config: &Config, gates: &Gates) {
        let SourceBatch { tracked, source, changed, before } = batch;
        let Some(subject) = config.comparisons.first().map(|first| &first.columns[0]) else {
            return;
        };
        let (Ok(old), Ok(new)) = (before.texts(subject), tracked.batch.table.texts(subject)) else {
            return;
        };
        let renamed = old.iter().zip(changed).filter_map(|(old, row)| {
            Some([old?, new.get(row.index())?]).filter(|[old, new]| old != new)
        });
        let unrelated = count_unrelated(&Vec::from_iter(renamed), &Vocabulary::new(&config.words));
        let known = changed.len() + tracked.rows_of(source, Change::Unchanged).count();
        // If the ids have slipped in one part of a whole snapshot, the affected records may be few
        // among all. They are then still most of the changed ones.
        if clearly_exceeds(unrelated, known, gates.replaced)
            || exceeds(unrelated, changed.len(), gates.replaced)
        {
            let cause = format!(
                "{} ids of source `{}` now have a `{subject}` that has nothing to do with their last",
                numbers::count(unrelated),
                source.name
            );
            let mend = "if these are other records, give the file its own --source; \
                        if not, check that its ids are as before";
            self.stop("replaced", cause, mend);
        }
    }
}

/// Counts the pairs of an old and a new name that share no rare word and are not spelt alike.
fn count_unrelated(renamed: &[[&str; 2]], vocabulary: &Vocabulary) -> usize {
    let clean = |name: &str| organisation::parse(name, vocabulary).names.into_iter().next();
    let cleaned = renamed.par_iter().filter_map(|[old, new]| Some([clean(old)?, clean(new)?]));
    let cleaned: Vec<[String; 2]> = cleaned.collect();
    let mut holders = HashMap::<&str, usize>::default();
    for pair in &cleaned {
        for word in HashSet::from_iter(pair.iter().flat_map(|name| name.split(' '))) {
            *holders.entry(word).or_default() += 1;
        }
    }
    let most_holders = (COMMON_SHARE * cleaned.len() as f64).max(2.0) as usize;
    let is_unrelated = |[old, new]: &&[String; 2]| {
        let [old_words, new_words] = [old, new].map(|name| Vec::from_iter(name.split(' ')));
        let is_within = |a: &[&str], b: &[&str]| a.iter().all(|word| b.contains(word));
        if is_within(&old_words, &new_words) || is_within(&new_words, &old_words) {
            return false;
        }
        let is_shared = |word: &&str| old_words.contains(word) && new_words.contains(word);
        let shares_telling_word =
            old_words.iter().any(|word| is_shared(word) && holders[word] <= most_holders);
        let [old_rest, new_rest] = [&old_words, &new_words]
            .map(|words| String::from_iter(words.iter().copied().filter(|word| !is_shared(word))));
        !shares_telling_word
            && strsim::normalized_levenshtein(&old_rest, &new_rest) < RESPELT
            && !old_rest.starts_with(&new_rest)
            && !new_rest.starts_with(&old_rest)
    };
    cleaned.par_iter().filter(is_unrelated).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prepare::field::clean::vocabulary::GENERAL;

    #[test]
    fn a_respelling_an_addition_or_a_cut_is_related() {
        let renamed = [
            ["Orr Tapley & Sons Ltd", "TAPLEY GROUP"],
            ["Brook Dental Care", "Brooke Dentalcare"],
            ["Alderney Valves", "Alderney Valves (North) Limited"],
            ["Международный аэропорт", "Mezhdunarodnyi aeroport"],
            ["Northumberland", "Northum"],
        ];
        assert_eq!(count_unrelated(&renamed, &GENERAL), 0);
    }

    #[test]
    fn a_word_that_many_names_have_relates_none() {
        let renamed = [
            ["Avocet Services Ltd", "Quill Services Ltd"],
            ["Bittern Services Ltd", "Marsh Services Ltd"],
            ["Curlew Services Ltd", "Tapley Services Ltd"],
        ];
        assert_eq!(count_unrelated(&renamed, &GENERAL), 3);
    }
}
