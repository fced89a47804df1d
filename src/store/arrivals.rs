//! Gives new and changed records their profiles, and finds whom the new profiles are to be compared with.

use foldhash::{HashMap, HashSet};
use indexmap::IndexSet;

use super::bench::{self, Bench};
use super::index::{self, Index, NO_PROFILE, Seat};
use super::ledger::{Ledger, Shelf};
use super::tracking::Arrival;
use super::vectors;
use crate::Result;
use crate::block::{Scout, Sketcher};
use crate::config::Rule;
use crate::field::{Pair, meaning_recipe};
use crate::labels::Label;
use crate::packed::Lists;
use crate::seeded::hash_text;
use crate::semantic::Query;

pub(super) struct Arrivals {
    /// By record.
    pub bench: Bench,
    /// For each new profile, its place on the bench.
    pub founders: Vec<u32>,
}

impl Arrivals {
    pub fn seat(
        ledger: &mut Ledger,
        index: &mut Index,
        arrivals: &[Arrival],
        decisions: &[Label],
    ) -> Result<Self> {
        index.seats.resize(ledger.state.next_record as usize, Seat::EMPTY);
        arrivals.iter().for_each(|own| index.seats[own.record as usize].version = own.version);
        // A decision must be able to part two equal records, so those that may be equal are looked at too.
        let has_arrived: HashSet<u32> = arrivals.iter().map(|own| own.record).collect();
        let seat = |record: u32| index.seats[record as usize];
        let may_be_equal = |&(a, b): &Pair| {
            has_arrived.contains(&a) || has_arrived.contains(&b) || seat(a).profile == seat(b).profile
        };
        let decided: Vec<Pair> =
            decisions.iter().map(|decision| decision.rows).filter(|&(a, b)| a != b).collect();
        let records = has_arrived
            .iter()
            .copied()
            .chain(decided.iter().copied().filter(may_be_equal).flat_map(|(a, b)| [a, b]));
        let bench =
            Bench::of_versions(ledger, records.map(|record| (seat(record).version, record)).collect())?;

        let mut heads = bench::heads(ledger.trained()?.config(), &bench.profiles);
        let are_equal = |&(a, b): &Pair| heads[a as usize].digest == heads[b as usize].digest;
        let equal: Vec<Pair> =
            decided.iter().filter_map(|&pair| bench.places(pair)).filter(are_equal).collect();
        equal.into_iter().flat_map(|(a, b)| [a, b]).for_each(|place| heads[place as usize].digest = 0);

        let mut by_digest: HashMap<u64, u32> = heads.iter().map(|head| (head.digest, NO_PROFILE)).collect();
        let mut is_live = vec![false; index.heads.len()];
        index.taken().for_each(|(_, seat)| is_live[seat.profile as usize] = true);
        for (head, profile) in index.heads.iter().zip(0..).filter(|&(_, profile)| is_live[profile as usize]) {
            by_digest.get_mut(&head.digest).into_iter().for_each(|known| *known = profile);
        }
        let mut founders = Vec::new();
        for ((head, &record), place) in heads.into_iter().zip(&bench.numbers).zip(0..) {
            let seat = &mut index.seats[record as usize];
            let stays_alone =
                !has_arrived.contains(&record) && index.heads[seat.profile as usize].digest == 0;
            if stays_alone {
                continue;
            }
            let known = by_digest.entry(head.digest).or_insert(NO_PROFILE);
            if *known == NO_PROFILE || head.digest == 0 {
                *known = index.heads.len() as u32;
                index.heads.push(head);
                founders.push(place);
            }
            seat.profile = *known;
        }
        Ok(Self { bench, founders })
    }

    fn link_by_meaning(&self, ledger: &mut Ledger, scout: &mut Scout) -> Result<()> {
        let config = ledger.trained()?.config().clone();
        let Some(field) = meaning_recipe(&config).map(|recipe| &self.bench.profiles[&recipe]) else {
            return Ok(());
        };
        let codes =
            self.founders.iter().enumerate().filter_map(|(at, &place)| Some((at, field.first(place)?)));
        let (positions, codes): (Vec<usize>, Vec<u32>) = codes.unzip();
        let texts: IndexSet<u32> = codes.iter().copied().collect();
        let wanted = Vec::from_iter(
            texts.iter().map(|&code| (hash_text(&field.values[code]), field.embeddings.of(code))),
        );
        for rule in &config.blocking {
            let Rule::Semantic(rule) = rule else { continue };
            let query = Query { count: rule.count + rule.count / 2, least: rule.min_similarity as f32 };
            let nearest = vectors::nearest(ledger, &wanted, query)?;
            for (&at, text) in positions.iter().zip(codes.iter().filter_map(|code| texts.get_index_of(code)))
            {
                scout.link(at, wanted[text].0, &nearest[text], rule);
            }
        }
        Ok(())
    }

    /// The pairs of profiles to score, and each profile's records. The new profiles' sketches are
    /// stored on the way.
    pub fn candidates(&self, ledger: &mut Ledger, index: &Index) -> Result<(Vec<Pair>, Lists<u32>)> {
        if self.founders.is_empty() {
            return Ok((Vec::new(), index.members()));
        }
        let sketcher = Sketcher::new(ledger.trained()?.config(), &self.bench.profiles);
        let first = (index.heads.len() - self.founders.len()) as u32;
        let newcomers: Vec<(u32, u32)> = self.founders.iter().copied().zip(first..).collect();
        let (mut scout, members) = rayon::join(|| Scout::new(&sketcher, &newcomers), || index.members());
        let sightings = index::scan_lists(ledger, Shelf::Vocabulary, |entries| scout.survey(entries))?;
        index::add_lists(
            ledger,
            Shelf::Vocabulary,
            &scout.conclude(sightings.into_iter().flatten().collect()),
        )?;

        self.link_by_meaning(ledger, &mut scout)?;

        index::add_lists(ledger, Shelf::Keys, &sketcher.keys(&self.founders))?;
        let blocks = scout.blocks();
        let pages = index::scan_lists(ledger, Shelf::Keys, |profiles| {
            let (mut seats, mut count) = (Vec::new(), 0);
            for keys in profiles {
                seats.extend(keys.iter().filter_map(|&key| Some((*blocks.get(key)?, count))));
                count += 1;
            }
            (seats, count)
        })?;
        let (mut seats, mut start) = (Vec::new(), 0);
        for (own, count) in pages {
            seats.extend(own.into_iter().map(|(block, profile)| (block, start + profile)));
            start += count;
        }
        if start as usize != index.heads.len() {
            return Err(ledger.damaged());
        }
        let order =
            |profile: u32| (!members[profile].is_empty()).then(|| index.heads[profile as usize].order);
        let cluster =
            |profile: u32| (profile < first).then(|| index.seats[members[profile][0] as usize].cluster_id);
        Ok((scout.pairs(&blocks, &seats, order, cluster), members))
    }
}
