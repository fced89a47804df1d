//! The `group` preset, which finds the organisations of one corporate group by keys that its
//! members share.
//!
//! One key is the parent's name. That is the first words of a name, if they are also a whole name
//! in the file or are followed by a commoner word: "Kestrel" in "Kestrel Valves". The other keys
//! join the name's first distinctive word to an address or a contact. A shared first word alone is
//! no key, since most are as general as "Royal".

use smallvec::SmallVec;

use super::{Definition, Stated, contact};
use crate::base::ids::ProfileId;
use crate::base::seeded::{hash_text, mix};
use crate::config::lexicon::LEXICON;
use crate::config::{Comparison, Config, Preset};
use crate::prepare::field::{Field, Owners, Profiles, Recipe, Start, Starts, Word};
use crate::score::compare::{Comparer, LevelName, Memo, Prior};

/// A name is a parent's only if at most this many names start with it for each time that it occurs
/// whole. Past that, it is a general word that happens to be one organisation's name.
const MOST_PER_PARENT: u32 = 100;

pub(super) struct Group;

impl Definition for Group {
    fn recipes(&self, stated: Stated) -> Vec<Recipe> {
        let streets = stated.fields_of(Preset::Place).into_iter().take(1);
        let contacts = stated.fields_of(Preset::Contact).into_iter().take(contact::DIRECT_FIELDS);
        [stated.names(None)].into_iter().chain(streets).chain(contacts).collect()
    }

    fn bind<'a>(&self, fields: &[&'a Field], _: &Config, _: &Owners) -> Box<dyn Comparer + 'a> {
        Box::new(Groups::new(fields))
    }

    /// Returns a prior that tells EM nothing, as the comparison has only one level. Its weight is
    /// set after training.
    fn prior(&self, _: Stated, _: &[f64]) -> Prior {
        Prior::from_table(&[[1.0; 4]], [1.0; 4])
    }
}

/// Which profiles a key will be compared with.
#[derive(Clone, Copy)]
pub(crate) enum KeyScope {
    /// Only profiles that were prepared together. Their keys can use value ids, which is quicker
    /// than hashing text.
    TheseProfiles,
    /// Also profiles of another batch or worker, so keys must hash the values' text.
    AnyProfiles,
}

pub(crate) struct Groups<'a> {
    names: &'a Field,
    /// The fields of streets, email addresses, phone numbers and web domains.
    premises: Vec<&'a Field>,
    starts: Starts,
    /// For each word, whether the lexicon lists it as a common word or as a word for a site, such
    /// as "school".
    is_listed: Vec<bool>,
}

impl<'a> Groups<'a> {
    /// Returns the groups of some profiles, or `None` unless they are organisations.
    pub fn of(config: &Config, profiles: &'a Profiles) -> Option<Self> {
        let comparison = Comparison::preset(Preset::Group, config.organisation_columns()?);
        let recipes = super::recipes(&comparison, config);
        Some(Self::new(&Vec::from_iter(recipes.iter().map(|recipe| &profiles[recipe]))))
    }

    fn new(fields: &[&'a Field]) -> Self {
        let (names, lists) = (fields[0], &LEXICON.organisations);
        let is_listed = |word| lists.common_words.contains(word) || lists.site_words.contains(word);
        let texts = names.words().texts();
        let (starts, is_listed) =
            rayon::join(|| Starts::of(names), || texts.map(is_listed).collect());
        Self { names, premises: fields[1..].to_vec(), starts, is_listed }
    }

    /// Returns all of a profile's keys, starting with that of its parent's name. A profile without
    /// a name has no keys.
    fn keys(&self, profile: ProfileId) -> SmallVec<[u64; 5]> {
        let parent = self.parent(profile).map(|parent| parent.hash);
        parent.into_iter().chain(self.keys_of_premises(profile, KeyScope::TheseProfiles)).collect()
    }

    /// Returns a key for each of a profile's street, email address, phone number and domain. Each
    /// is joined to the profile's name, up to its first distinctive word.
    pub fn keys_of_premises(
        &self,
        profile: ProfileId,
        scope: KeyScope,
    ) -> impl Iterator<Item = u64> {
        let start = self.names.first(profile).and_then(|name| {
            let mut starts = self.starts.of_name(name).zip(&self.names.words().of_value[name]);
            starts.find(|(_, word)| !self.is_general(word)).map(|(start, _)| start)
        });
        // If no other name starts with these words, no other profile could share the key.
        let start = start.filter(|start| start.names > 1);
        self.premises.iter().zip(1..).filter_map(move |(field, position): (_, u64)| {
            let (start, value) = (start?, field.first(profile)?);
            Some(mix(start.hash
                ^ match scope {
                    KeyScope::TheseProfiles => position << 32 | u64::from(value.0),
                    KeyScope::AnyProfiles => hash_text(&field.values[value]),
                }))
        })
    }

    /// Returns the number of the first word of a profile's name. Two profiles can share a key only
    /// if their first words are equal.
    pub fn first_word(&self, profile: ProfileId) -> Option<u32> {
        Some(self.names.words().of_value[self.names.first(profile)?].first()?.number)
    }

    /// Returns the profiles that have a name, sorted by name.
    pub fn named(&self) -> Vec<ProfileId> {
        let mut named = Vec::from_iter(
            self.names.profiles().filter(|&profile| self.names.cell(profile).is_some()),
        );
        named.sort_by_key(|&profile| self.names.first(profile));
        named
    }

    /// Returns the shortest start of a profile's name that looks like a parent's name. If no start
    /// does, it returns the name without any last number, direction or word such as "holdings".
    pub fn parent(&self, profile: ProfileId) -> Option<Start> {
        let name = self.names.first(profile)?;
        let words = self.names.words();
        let name_words = &words.of_value[name];
        let core = self.starts.of_name(name).next_back()?;
        let shorter = self
            .starts
            .of_name(name)
            .take_while(|start| start.hash != core.hash && start.names > 1);
        let parent = shorter.zip(1..).find(|&(start, length)| {
            let (begun, next) = (&name_words[..length], &name_words[length]);
            let holders = begun.iter().map(|word| words.holders(word)).min().unwrap_or(0);
            let is_distinctive = begun.iter().map(|word| u32::from(word.length)).sum::<u32>() >= 3
                && !begun.iter().all(|word| self.is_general(word))
                // At least half the names with the start's rarest word begin with this start.
                && 2 * start.names >= holders;
            let is_a_name = start.whole_names * MOST_PER_PARENT >= start.names;
            let has_general_rest =
                length >= 2 && next.first_byte.is_ascii() && words.holders(next) > holders;
            is_distinctive && (is_a_name || has_general_rest)
        });
        Some(parent.map_or(core, |(start, _)| start))
    }

    fn is_general(&self, word: &Word) -> bool {
        word.mark.is_direction() || self.is_listed[word.number as usize]
    }
}

impl Comparer for Groups<'_> {
    fn levels(&self) -> Vec<LevelName> {
        vec![LevelName::new("same_group", "names of one group")]
    }

    fn level(&self, left: ProfileId, right: ProfileId, _: &mut Memo) -> Option<u8> {
        if self.first_word(left)? != self.first_word(right)? {
            return None;
        }
        let others = self.keys(right);
        self.keys(left).iter().any(|key| others.contains(key)).then_some(0)
    }

    fn field(&self) -> &Field {
        self.names
    }
}
