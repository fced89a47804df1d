//! Gives new and changed records their profiles, and finds whom the new profiles are to be compared with.

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;

use crate::Result;
use crate::block::{Scout, Sketcher};
use crate::config::Rule;
use crate::field::{Pair, meaning_recipe};
use crate::labels::Label;
use crate::packed::Lists;
use crate::seeded::hash_text;
use crate::semantic::Query;
use crate::store::index::loaded::{self, LoadedProfiles};
use crate::store::index::{self, Index, NO_PROFILE, Placement, vectors};
use crate::store::ingest::changes::Arrival;
use crate::store::transaction::{PageKind, Transaction};

pub(crate) struct Arrivals {
    /// By record.
    pub loaded: LoadedProfiles,
    /// For each new profile, its place on the bench.
    pub new_profiles: Vec<u32>,
}

impl Arrivals {
    pub fn placement(
        tx: &mut Transaction,
        index: &mut Index,
        arrivals: &[Arrival],
        decisions: &[Label],
    ) -> Result<Self> {
        index.placements.resize(tx.state.next_record as usize, Placement::EMPTY);
        arrivals.iter().for_each(|own| index.placements[own.record as usize].version = own.version);
        // A decision must be able to part two equal records, so those that may be equal are looked at too.
        let has_arrived: HashSet<u32> = arrivals.iter().map(|own| own.record).collect();
        let placement = |record: u32| index.placements[record as usize];
        let may_be_equal = |&(a, b): &Pair| {
            has_arrived.contains(&a)
                || has_arrived.contains(&b)
                || placement(a).profile == placement(b).profile
        };
        let decided: Vec<Pair> =
            decisions.iter().map(|decision| decision.rows).filter(|&(a, b)| a != b).collect();
        let records = has_arrived
            .iter()
            .copied()
            .chain(decided.iter().copied().filter(may_be_equal).flat_map(|(a, b)| [a, b]));
        let loaded = LoadedProfiles::of_versions(
            tx,
            records.map(|record| (placement(record).version, record)).collect(),
        )?;

        let mut summaries = loaded::summaries(tx.trained()?.config(), &loaded.profiles);
        let are_equal = |&(a, b): &Pair| summaries[a as usize].digest == summaries[b as usize].digest;
        let equal: Vec<Pair> =
            decided.iter().filter_map(|&pair| loaded.places(pair)).filter(are_equal).collect();
        equal.into_iter().flat_map(|(a, b)| [a, b]).for_each(|place| summaries[place as usize].digest = 0);

        let mut by_digest: HashMap<u64, u32> =
            summaries.iter().map(|summary| (summary.digest, NO_PROFILE)).collect();
        let mut is_live = vec![false; index.summaries.len()];
        index.placed().for_each(|(_, placement)| is_live[placement.profile as usize] = true);
        for (summary, profile) in
            index.summaries.iter().zip(0..).filter(|&(_, profile)| is_live[profile as usize])
        {
            by_digest.get_mut(&summary.digest).into_iter().for_each(|known| *known = profile);
        }
        let mut new_profiles = Vec::new();
        for ((summary, &record), place) in summaries.into_iter().zip(&loaded.numbers).zip(0..) {
            let placement = &mut index.placements[record as usize];
            let stays_alone =
                !has_arrived.contains(&record) && index.summaries[placement.profile as usize].digest == 0;
            if stays_alone {
                continue;
            }
            let known = by_digest.entry(summary.digest).or_insert(NO_PROFILE);
            if *known == NO_PROFILE || summary.digest == 0 {
                *known = index.summaries.len() as u32;
                index.summaries.push(summary);
                new_profiles.push(place);
            }
            placement.profile = *known;
        }
        Ok(Self { loaded, new_profiles })
    }

    fn link_by_meaning(&self, tx: &mut Transaction, scout: &mut Scout) -> Result<()> {
        let config = tx.trained()?.config().clone();
        let Some(field) = meaning_recipe(&config).map(|recipe| &self.loaded.profiles[&recipe]) else {
            return Ok(());
        };
        let codes =
            self.new_profiles.iter().enumerate().filter_map(|(at, &place)| Some((at, field.first(place)?)));
        let (positions, codes): (Vec<usize>, Vec<u32>) = codes.unzip();
        let texts: IndexSet<u32> = codes.iter().copied().collect();
        let wanted = Vec::from_iter(
            texts.iter().map(|&code| (hash_text(&field.values[code]), field.embeddings.of(code))),
        );
        for rule in &config.blocking {
            let Rule::Semantic(rule) = rule else { continue };
            let query = Query { count: rule.count + rule.count / 2, least: rule.min_similarity as f32 };
            let nearest = vectors::nearest(tx, &wanted, query)?;
            for (&at, text) in positions.iter().zip(codes.iter().filter_map(|code| texts.get_index_of(code)))
            {
                scout.link(at, wanted[text].0, &nearest[text], rule);
            }
        }
        Ok(())
    }

    /// The pairs of profiles to score, and each profile's records. The new profiles' sketches are
    /// stored on the way.
    pub fn candidates(&self, tx: &mut Transaction, index: &Index) -> Result<(Vec<Pair>, Lists<u32>)> {
        if self.new_profiles.is_empty() {
            return Ok((Vec::new(), index.members()));
        }
        let sketcher = Sketcher::new(tx.trained()?.config(), &self.loaded.profiles);
        let first = (index.summaries.len() - self.new_profiles.len()) as u32;
        let newcomers: Vec<(u32, u32)> = self.new_profiles.iter().copied().zip(first..).collect();
        let (mut scout, members) = rayon::join(|| Scout::new(&sketcher, &newcomers), || index.members());
        let sightings = index::scan_lists(tx, PageKind::Vocabulary, |entries| scout.survey(entries))?;
        index::add_lists(
            tx,
            PageKind::Vocabulary,
            &scout.conclude(sightings.into_iter().flatten().collect()),
        )?;

        self.link_by_meaning(tx, &mut scout)?;

        index::add_lists(tx, PageKind::Keys, &sketcher.keys(&self.new_profiles))?;
        let blocks = scout.blocks();
        let pages = index::scan_lists(tx, PageKind::Keys, |profiles| {
            let (mut placements, mut count) = (Vec::new(), 0);
            for keys in profiles {
                placements.extend(keys.iter().filter_map(|&key| Some((*blocks.get(key)?, count))));
                count += 1;
            }
            (placements, count)
        })?;
        let (mut placements, mut start) = (Vec::new(), 0);
        for (own, count) in pages {
            placements.extend(own.into_iter().map(|(block, profile)| (block, start + profile)));
            start += count;
        }
        if start as usize != index.summaries.len() {
            return Err(tx.damaged());
        }
        let order =
            |profile: u32| (!members[profile].is_empty()).then(|| index.summaries[profile as usize].order);
        let cluster = |profile: u32| {
            (profile < first).then(|| index.placements[members[profile][0] as usize].cluster_id)
        };
        Ok((scout.pairs(&blocks, &placements, order, cluster), members))
    }
}
