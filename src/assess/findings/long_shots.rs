//! Finds the pairs of valuable entities that the model thinks unlikely, but that are worth a
//! question all the same.
//!
//! One chance in twenty that two of the largest suppliers are one matters more than an even chance
//! for two small ones. Such pairs fall below the threshold for review, and many are never compared,
//! as "HMRC" is not with "HM Revenue & Customs". So the main names of the most valuable entities are
//! searched again among themselves, for shared words and for initials.

use foldhash::HashMap;
use indexmap::IndexMap;

use super::{Findings, Worth};
use crate::base::ids::{EntityId, Pair, ProfileId, ValueId, ordered};
use crate::prepare::field::{Field, Word, Words};
use crate::resolve::cluster::{Members, weight_for_chance};
use crate::score::model::{Edge, probability};

/// How many of the most valuable entities are searched.
const MOST_ENTITIES: usize = 1000;
/// How many of each entity's names are searched, the most valuable first.
const MOST_NAMES: usize = 4;
/// A word that more of the searched names have does not bring two of them together.
const MOST_HOLDERS: usize = 60;
/// The chance of a match that is assumed if all the words of one name are in the other, or if one
/// is the other's initials.
const CHANCE_IF_CONTAINED: f64 = 0.15;
/// Names that are less alike than this are not asked about, whatever they are worth.
const LEAST_LIKENESS: f64 = 0.5;
/// Names that are less alike than this are asked about only if the model gives the pair at least
/// [`LEAST_PROBABILITY`].
const CLOSE_LIKENESS: f64 = 0.7;
const LEAST_PROBABILITY: f64 = 0.01;

/// The likeness of a name that goes on after another's initials. It may be an office of that body,
/// but three letters often agree by chance.
const LIKENESS_OF_LEADING_INITIALS: f64 = CLOSE_LIKENESS;

/// One of the main names of a valuable entity.
struct Name<'a> {
    entity: EntityId,
    /// The most valuable profile that has this name.
    profile: ProfileId,
    words: &'a [Word],
    /// The ways in which the name's initials may be written.
    initials: Vec<String>,
}

impl Findings<'_> {
    /// Returns the plausible pairs across valuable entities. An edge's weight is the model's, unless
    /// the likeness of the two names suggests more.
    pub(super) fn long_shots(&self, worth: &Worth) -> Vec<Edge> {
        let Some((_, field)) = self.profiles.fields().next() else { return Vec::new() };
        let words = field.words();
        let entities = worth.weightiest(MOST_ENTITIES).into_iter();
        let valuable = entities.filter(|&entity| worth.of_entity(entity) != 0.0);
        let names = Vec::from_iter(valuable.flat_map(|entity| self.main_names(entity, field)));

        let mut holders = HashMap::<&str, Vec<usize>>::default();
        for (position, name) in names.iter().enumerate() {
            let keys = name.words.iter().map(|word| words.text(word));
            for key in keys.chain(name.initials.iter().map(String::as_str)) {
                holders.entry(key).or_default().push(position);
            }
        }
        let mut met = Vec::new();
        for holders in holders.values().filter(|holders| holders.len() <= MOST_HOLDERS) {
            for (count, &later) in holders.iter().enumerate() {
                met.extend(holders[..count].iter().map(|&earlier| (earlier, later)));
            }
        }
        met.sort_unstable();
        met.dedup();

        let alike = |&(a, b): &(usize, usize)| {
            let [a, b] = [&names[a], &names[b]];
            let is_open = a.entity != b.entity && self.population.holds(a.profile, b.profile);
            let likeness = is_open.then(|| likeness(a, b, words))?;
            (likeness >= LEAST_LIKENESS).then(|| (ordered(a.profile, b.profile), likeness))
        };
        let (pairs, likenesses): (Vec<Pair>, Vec<f64>) = met.iter().filter_map(alike).unzip();
        let edge = |((&(left, right), likeness), scored): ((&Pair, f64), f64)| {
            let weight = weight_for_chance(CHANCE_IF_CONTAINED * likeness.powi(3));
            let is_plausible =
                likeness >= CLOSE_LIKENESS || probability(scored) >= LEAST_PROBABILITY;
            is_plausible.then_some(Edge { left, right, weight: weight.max(scored as f32) })
        };
        pairs.iter().zip(likenesses).zip(self.scorer.weigh_all(&pairs)).filter_map(edge).collect()
    }

    fn main_names<'a>(&self, entity: EntityId, field: &'a Field) -> Vec<Name<'a>> {
        let size = |profile: ProfileId| self.worth_of(profile).map_or(0.0, f64::abs);
        let mut profiles = self.profiles_in(entity);
        profiles.sort_by(|&a, &b| size(b).total_cmp(&size(a)));
        let mut by_name = IndexMap::<ValueId, (ProfileId, f64)>::new();
        for profile in profiles {
            for &value in field.values_of(profile) {
                by_name.entry(value).or_insert((profile, 0.0)).1 += size(profile);
            }
        }
        let name = |(value, (profile, _)): (ValueId, (ProfileId, f64))| {
            let words = &field.words().of_value[value];
            Name { entity, profile, words, initials: initials(words, field.words()) }
        };
        by_name.sorted_by(|_, a, _, b| b.1.total_cmp(&a.1)).take(MOST_NAMES).map(name).collect()
    }
}

/// Returns a name's initials. A word of two letters may be initials already, so "hm revenue customs"
/// gives both "hrc" and "hmrc". Fewer than three letters would fit too many names.
fn initials(name: &[Word], words: &Words) -> Vec<String> {
    let keeping = |longest: u8| {
        let letters = |word: &Word| {
            words.text(word).chars().take(if word.length <= longest { usize::MAX } else { 1 })
        };
        String::from_iter(name.iter().flat_map(letters))
    };
    let mut forms = vec![keeping(1), keeping(2)];
    forms.dedup();
    forms.retain(|form| name.len() > 1 && form.chars().count() >= 3);
    forms
}

/// Returns the share of the shorter name that is in the other, with rare words counting most. A
/// name's initials count as the whole of it.
fn likeness(a: &Name, b: &Name, words: &Words) -> f64 {
    let rarity = |word: &Word| f64::from(word.rarity);
    let share = |name: &Name, other: &Name| {
        let is_initials = |word: &Word| other.initials.iter().any(|it| it == words.text(word));
        match name.words {
            [only] if is_initials(only) => return 1.0,
            [first, ..] if is_initials(first) => return LIKENESS_OF_LEADING_INITIALS,
            _ => {}
        }
        let is_shared = |word: &&Word| other.words.iter().any(|it| it.number == word.number);
        let shared: f64 = name.words.iter().filter(is_shared).map(rarity).sum();
        shared / name.words.iter().map(rarity).sum::<f64>().max(f64::MIN_POSITIVE)
    };
    share(a, b).max(share(b, a))
}
