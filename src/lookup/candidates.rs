//! Takes queries, and gives each one's candidates: the entries that it may be, with the weight of
//! their names and the levels of their other values.

use std::cell::OnceCell;

use foldhash::HashMap;

use super::MatchModel;
use super::index::{Index, NamedPlace};
use super::queries::Queries;
use crate::block::search::resident::Scratch;
use crate::compare::Pattern;
use crate::compare::mention::{Holder, Mention, MentionFeatures, Rivals, Surroundings};
use crate::field::clean::fold::fold;
use crate::field::{Query, WordTexts, phrase_hash};
use crate::ids::{EntityId, ProfileId, RecordId, ValueId};

/// How many entries a query keeps by their names.
pub(crate) const MOST_CANDIDATES: usize = 20;
/// How many records that have one name are weighed, and how many are looked through for those.
const MOST_HOLDERS: usize = 64;
const MOST_HOLDERS_READ: usize = 4096;
/// The same for one entry's records, and for one record's names.
const MOST_PER_ENTRY: usize = 8;

/// Names change, so a shared identifier must be able to outweigh any name.
const LEAST_WEIGHT: f32 = -13.0;
const WEIGHT_OF_NO_NAME: f32 = -7.0;

#[derive(Clone, Copy)]
pub(super) struct Weighed {
    pub entry: EntityId,
    pub profile: ProfileId,
    /// Which of the query's names is closest to which of the entry's, if both have any.
    pub names: Option<(usize, ValueId)>,
    pub name_weight: f32,
    pub levels: Pattern,
}

/// One thread's way from queries to candidates.
pub(super) struct Finder<'a> {
    index: &'a Index,
    model: &'a MatchModel,
    queries: &'a Queries,
    scratch: Scratch,
}

impl<'a> Finder<'a> {
    pub fn new(index: &'a Index, model: &'a MatchModel, queries: &'a Queries) -> Self {
        Self { index, model, queries, scratch: Scratch::default() }
    }

    /// For each of some queries. The `forced` profiles are among every one's.
    pub fn find(&mut self, rows: &[RecordId], forced: &[ProfileId]) -> Vec<Vec<Weighed>> {
        let mut all = Vec::from_iter(rows.iter().map(|&row| self.by_name(row, forced)));
        if let Some(details) = &self.queries.details {
            let pairs = rows
                .iter()
                .zip(&all)
                .flat_map(|(&row, own)| own.iter().map(move |own| (row, own.profile)));
            let levels = details.index.compare(&details.profiles, &Vec::from_iter(pairs));
            all.iter_mut().flatten().zip(levels).for_each(|(own, levels)| own.levels = levels);
        }
        all
    }

    fn by_name(&mut self, row: RecordId, forced: &[ProfileId]) -> Vec<Weighed> {
        let index = self.index;
        let sharing = self.queries.details.iter().flat_map(|details| &details.sharing[row]);
        let wanted = Vec::from_iter(sharing.chain(forced).copied());
        let trees = index.config.mention_trees();
        let weighed = |profile, names, name_weight| Weighed {
            entry: index.entry_of[profile],
            profile,
            names,
            name_weight,
            levels: Pattern::NONE,
        };
        let mut all = Vec::new();
        self.features(row, &wanted, |profile, names, values| {
            all.push(weighed(profile, Some(names), MentionFeatures::weight(trees, values)));
        });
        all.extend(wanted.iter().map(|&profile| weighed(profile, None, WEIGHT_OF_NO_NAME)));

        let by_weight = |a: &Weighed, b: &Weighed| b.name_weight.total_cmp(&a.name_weight);
        all.sort_by(|a, b| {
            (a.profile, a.names.is_none())
                .cmp(&(b.profile, b.names.is_none()))
                .then(by_weight(a, b))
        });
        all.dedup_by_key(|own| own.profile);
        all.sort_by(by_weight);
        let best = all.first().map_or(0.0, |own| own.name_weight);
        let mut entries = Vec::new();
        all.retain_mut(|own| {
            let is_known = entries.contains(&own.entry);
            entries.extend((!is_known).then_some(own.entry));
            // Other values can tell namesakes apart, so then none of those is dropped.
            let is_tied = self.queries.details.is_some() && own.name_weight > best - 1.0;
            let is_wanted = wanted.contains(&own.profile);
            own.name_weight =
                if is_wanted { own.name_weight.max(LEAST_WEIGHT) } else { own.name_weight };
            entries.len() <= MOST_CANDIDATES || is_tied || is_wanted
        });
        all
    }

    /// Shows `look` each name that a query may mention, with each profile that has it. The `wanted`
    /// profiles' names are among those.
    pub fn features(
        &mut self,
        row: RecordId,
        wanted: &[ProfileId],
        mut look: impl FnMut(ProfileId, (usize, ValueId), &[f32; MentionFeatures::COUNT]),
    ) {
        let index = self.index;
        let field = index.name_field();
        let stated_places = self.queries.stated_places(row, index);
        for (at, raw) in self.queries.names(row).iter().enumerate() {
            let Some(query) = index.query(raw) else { continue };
            let mut places = index.places.named_in(&query);
            places[1].extend(self.areas_implied_by(&query));
            let surroundings = self.surroundings(&query, &places);
            let folded = OnceCell::new();
            // No comparison weighs an area, so one in a column counts as if the text had named it.
            let beyond_text = 1 << (Query::MOST_WORDS - 1);
            places[1].extend(
                stated_places[1].iter().map(|&hash| NamedPlace { hash, words: beyond_text }),
            );
            let towns = Vec::from_iter(
                places[0].iter().map(|own| own.hash).chain(stated_places[0].clone()),
            );

            let found = index.names.search(&query, field, &mut self.scratch);
            let mut held = Vec::new();
            found.iter().for_each(|&name| self.add_holders(name, &towns, &mut held));
            for &profile in wanted {
                held.extend(
                    field
                        .values_of(profile)
                        .iter()
                        .take(MOST_PER_ENTRY)
                        .map(|&name| (name, profile)),
                );
            }
            held.sort_unstable();
            held.dedup();

            let by_name = Vec::from_iter(held.chunk_by(|a, b| a.0 == b.0).map(|holders| {
                let name = holders[0].0;
                (Mention::of(&query, &field.values[name], &field.words().of_value[name]), holders)
            }));
            for (mention, holders) in &by_name {
                let features = MentionFeatures::of(mention, &query, &surroundings);
                for &(name, profile) in *holders {
                    let entry = index.entry_of[profile];
                    let is_rival = |theirs: &[(ValueId, ProfileId)]| {
                        theirs.iter().any(|&(_, other)| index.entry_of[other] != entry)
                    };
                    let others = by_name.iter().filter(|(_, theirs)| is_rival(theirs));
                    let rivals = Rivals::of(mention, others.map(|(other, _)| other));
                    let is_quoted = mention.is_whole() && {
                        let caption =
                            index.captions.get(index.profiles.records[profile][0].index());
                        folded
                            .get_or_init(|| fold(raw) + " ")
                            .contains(&(fold(caption.unwrap_or_default()) + " "))
                    };
                    let holder = self.holder(profile, name, &query, &places, is_quoted);
                    look(
                        profile,
                        (at, name),
                        &features.values(mention, &query, &surroundings, &holder, rivals),
                    );
                }
            }
        }
    }

    fn surroundings(&self, query: &Query, places: &[Vec<NamedPlace>; 2]) -> Surroundings<'a> {
        let MatchModel { optional_words, cut_widths, .. } = self.model;
        let optional = |word| optional_words.get(query.text(word)).copied().unwrap_or(0.0);
        Surroundings {
            telling: &self.index.names.telling,
            optional: query.words.iter().map(optional).collect(),
            // A space at the end has been trimmed.
            is_cut: [0, 1].iter().any(|space| cut_widths.contains(&(query.length + space))),
            places: places.each_ref().map(|named| named.iter().fold(0, |all, own| all | own.words)),
        }
    }

    fn areas_implied_by(&self, query: &Query) -> impl Iterator<Item = NamedPlace> {
        query.words.iter().zip(0..).filter_map(|(word, at)| {
            let area = self.model.area_words.get(query.text(word))?;
            Some(NamedPlace { hash: phrase_hash(area), words: 1 << at })
        })
    }

    /// Of too many, those in the query's `towns` come first.
    fn add_holders(&self, name: ValueId, towns: &[u64], held: &mut Vec<(ValueId, ProfileId)>) {
        let all = &self.index.names.holders[name];
        if all.len() <= MOST_PER_ENTRY {
            return held.extend(all.iter().map(|&profile| (name, profile)));
        }
        let is_in_town =
            |&profile: &ProfileId| self.place_hashes(profile, 0).any(|own| towns.contains(&own));
        let all = all.iter().copied().take(MOST_HOLDERS_READ);
        let near = all.clone().take_while(|_| !towns.is_empty()).filter(is_in_town);
        let mut counts = HashMap::<EntityId, usize>::default();
        let is_among_first = |&profile: &ProfileId| {
            let count = counts.entry(self.index.entry_of[profile]).or_default();
            *count += 1;
            *count <= MOST_PER_ENTRY
        };
        held.extend(
            near.chain(all)
                .filter(is_among_first)
                .take(MOST_HOLDERS)
                .map(|profile| (name, profile)),
        );
    }

    fn place_hashes(&self, profile: ProfileId, kind: usize) -> impl Iterator<Item = u64> {
        let field = self.index.place_fields()[kind];
        field.values_of(profile).iter().map(move |&place| phrase_hash(&field.values[place]))
    }

    fn holder(
        &self,
        profile: ProfileId,
        name: ValueId,
        query: &Query,
        places: &[Vec<NamedPlace>; 2],
        is_quoted: bool,
    ) -> Holder<'a> {
        let forms = self.index.form_field();
        let own_forms = forms.values_of(profile);
        let agree = || own_forms.iter().any(|&form| query.forms.contains(&&forms.values[form]));
        let words_naming = |kind: usize| {
            let naming =
                |hash| places[kind].iter().filter(move |own| own.hash == hash).map(|own| own.words);
            let hashes = self
                .place_hashes(profile, kind)
                .take_while(|_| places.iter().any(|own| !own.is_empty()));
            hashes.map(|hash| naming(hash).fold(0, |all, own| all | own)).reduce(|a, b| a | b)
        };
        Holder {
            is_first_name: self.index.name_field().first(profile) == Some(name),
            has_form: !own_forms.is_empty(),
            forms_agree: (!own_forms.is_empty() && !query.forms.is_empty()).then(agree),
            places: [0, 1].map(words_naming),
            namesakes: self.index.names.namesakes[name] as usize,
            names: self.index.name_field().values_of(profile).len(),
            is_quoted,
            place_names: self
                .index
                .place_fields()
                .into_iter()
                .filter_map(|field| Some(&field.values[field.first(profile)?]))
                .collect(),
        }
    }

    /// How a candidate's name is found in its query, in words for people.
    pub fn describe(&self, row: RecordId, candidate: &Weighed) -> Option<String> {
        let (at, name) = candidate.names?;
        let field = self.index.name_field();
        let query = self.index.query(&self.queries.names(row)[at])?;
        Some(
            Mention::of(&query, &field.values[name], &field.words().of_value[name])
                .describe(&query),
        )
    }
}
