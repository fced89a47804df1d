//! Takes organisations' profiles, and gives keys that the members of a corporate group share.
//!
//! One key is the parent's name: the first words of a name, where those are themselves a name in
//! the file, or are followed only by commoner words. The others are the first distinctive word
//! together with an address or a contact. A shared first word alone is no key, since most are as
//! general as "Royal" or "Talleres".

use smallvec::SmallVec;

use super::{Definition, Stated};
use crate::base::ids::ProfileId;
use crate::config::lexicon::LEXICON;
use crate::config::{Comparison, Config, Preset};
use crate::prepare::field::{Field, Owners, Profiles, Recipe, Start, Starts, Word};
use crate::score::compare::{Comparer, Memo, Prior};

use crate::base::seeded::{hash_text, mix};

/// With more longer names than this for each of its own, a name is a general word by chance.
const MOST_PER_PARENT: u32 = 100;

pub(super) struct Group;

impl Definition for Group {
    fn recipes(&self, stated: Stated) -> Vec<Recipe> {
        let of = |preset| {
            let found = stated.config.comparisons.iter().find(|own| own.preset == Some(preset));
            found.map_or(Vec::new(), |comparison| super::recipes(comparison, stated.config))
        };
        let streets = of(Preset::Place).into_iter().take(1);
        [stated.names(None)].into_iter().chain(streets).chain(of(Preset::Contact)).collect()
    }

    fn bind<'a>(&self, fields: &[&'a Field], _: &Config, _: &Owners) -> Box<dyn Comparer + 'a> {
        Box::new(Groups::new(fields))
    }

    /// With one level, it tells EM nothing. Its weight is given after training.
    fn prior(&self, _: Stated, _: &[f64]) -> Prior {
        Prior::from_table(&[[1.0; 4]], [1.0; 4])
    }
}

/// Among which profiles keys are compared.
#[derive(Clone, Copy)]
pub(crate) enum KeyScope {
    /// Those that were prepared together, whose values need not be read.
    TheseProfiles,
    AnyProfiles,
}

pub(crate) struct Groups<'a> {
    names: &'a Field,
    /// Streets, email addresses, phones and domains.
    premises: Vec<&'a Field>,
    starts: Starts,
    /// By word, whether the lexicon has it as common or as naming a site.
    is_listed: Vec<bool>,
}

impl<'a> Groups<'a> {
    /// None unless the profiles are organisations.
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

    /// The parent's name first. A profile without a name has none.
    fn keys(&self, profile: ProfileId) -> SmallVec<[u64; 5]> {
        let parent = self.parent(profile).map(|parent| parent.hash);
        parent.into_iter().chain(self.keys_of_premises(profile, KeyScope::TheseProfiles)).collect()
    }

    pub fn keys_of_premises(
        &self,
        profile: ProfileId,
        scope: KeyScope,
    ) -> impl Iterator<Item = u64> {
        let start = self.names.first(profile).and_then(|name| {
            let mut starts = self.starts.of_name(name).zip(&self.names.words().of_value[name]);
            starts.find(|(_, word)| !self.is_general(word)).map(|(start, _)| start)
        });
        // Where no other name starts so, nobody could share the key.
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

    /// Only profiles that have the same can share a key.
    pub fn first_word(&self, profile: ProfileId) -> Option<u32> {
        Some(self.names.words().of_value[self.names.first(profile)?].first()?.number)
    }

    /// The profiles that have a name, in its order.
    pub fn named(&self) -> Vec<ProfileId> {
        let mut named =
            Vec::from_iter(self.names.profiles().filter(|&own| self.names.cell(own).is_some()));
        named.sort_by_key(|&profile| self.names.first(profile));
        named
    }

    /// The shortest start of a profile's name that is a parent's name, or else all its core.
    pub fn parent(&self, profile: ProfileId) -> Option<Start> {
        let name = self.names.first(profile)?;
        let words = self.names.words();
        let own = &words.of_value[name];
        let core = self.starts.of_name(name).next_back()?;
        let shorter = self
            .starts
            .of_name(name)
            .take_while(|start| start.hash != core.hash && start.names > 1);
        let parent = shorter.zip(1..).find(|&(start, length)| {
            let (begun, next) = (&own[..length], &own[length]);
            let holders = begun.iter().map(|word| words.holders(word)).min().unwrap_or(0);
            let is_distinctive = begun.iter().map(|word| u32::from(word.length)).sum::<u32>() >= 3
                && !begun.iter().all(|word| self.is_general(word))
                // Its rarest word is found mostly there.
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
    fn levels(&self) -> Vec<String> {
        vec!["same_group".into()]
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
