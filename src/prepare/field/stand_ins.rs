//! The names that a config lists as standing in for many organisations, such as a clearing account.

use super::Listed;
use super::clean::fold::fold;
use super::clean::organisation;
use super::clean::vocabulary::Vocabulary;
use crate::config::Config;

#[derive(Default)]
pub(crate) struct StandIns(Listed);

impl StandIns {
    pub fn of(config: &Config, vocabulary: &Vocabulary) -> Self {
        let of_comparison =
            config.organisation_names().into_iter().flat_map(|names| &names.stand_ins);
        let entries = of_comparison.chain(&config.words.stand_ins);
        Self(Listed::new(entries, |entry| cleaned(entry, vocabulary)))
    }

    /// Returns whether a cleaned name is one of the stand-ins.
    pub fn contains(&self, name: &str) -> bool {
        self.0.contains(name)
    }

    /// Replaces each stand-in in the config with its digest, if `is_secret` accepts its cleaned
    /// name. So it does with the cheap and dear words, which come from the records too.
    pub fn hide(config: &mut Config, is_secret: impl Fn(&str) -> bool) {
        let vocabulary = Vocabulary::new(&config.words);
        let words = &mut config.words;
        let of_comparisons = config.comparisons.iter_mut().flat_map(|names| &mut names.stand_ins);
        for entry in of_comparisons.chain(&mut words.stand_ins) {
            Listed::hide(entry, |entry| cleaned(entry, &vocabulary).filter(|name| is_secret(name)));
        }
        for entry in [&mut words.cheap, &mut words.dear].into_iter().flatten().flatten() {
            Listed::hide(entry, |entry| Some(fold(entry)).filter(|word| is_secret(word)));
        }
    }

    /// Replaces every stand-in with its digest, if the config asks for values to be hidden.
    pub fn hide_if_asked(config: &mut Config) {
        if config.output.hide_values {
            Self::hide(config, |_| true);
        }
    }
}

fn cleaned(name: &str, vocabulary: &Vocabulary) -> Option<String> {
    organisation::parse(name, vocabulary).names.into_iter().next()
}
