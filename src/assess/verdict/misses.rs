//! Checks for signs that a run left apart records that are the same.

use super::sample::{Sample, pairs_sharing};
use super::{Check, Limits, Share};
use crate::assess::findings::Findings;
use crate::base::ids::{RecordPair, ordered};
use crate::config::Kind;

/// The check on look-alikes applies only if they number more than this share of the sampled
/// records. In a list without duplicates, the few look-alikes are related firms with similar names,
/// and the run is right to keep them all apart.
const LEAST_LOOK_ALIKE_SHARE: f64 = 0.05;

/// Returns, for each of several sources, the share of its records that were linked to no other.
pub(crate) fn unlinked(findings: &Findings) -> Vec<Share> {
    let Findings { table, entities, .. } = findings;
    let mut alone = vec![0; table.sources.len()];
    for rows in entities.rows.iter().take_while(|_| table.sources.len() > 1) {
        let source = table.source_of(rows[0]);
        if rows.iter().all(|&row| table.source_of(row) == source) {
            alone[source] += rows.len();
        }
    }
    let sources = table.sources.iter().zip(alone);
    sources.map(|(source, part)| Share { part, whole: source.rows.len() }).collect()
}

/// Checks whether some source has hardly any records that were linked to another source.
pub(super) fn sources(findings: &Findings) -> Option<Check> {
    let mut shares = unlinked(findings);
    shares.sort_by(|a, b| b.value().total_cmp(&a.value()));
    // The largest source is not checked, because it may be a register of which only a few entries
    // are expected to match.
    let largest = (0..shares.len()).max_by_key(|&source| shares[source].whole)?;
    shares.remove(largest);
    let what = "a smaller source's records were linked to no other source";
    let check =
        shares.first()?.check("unlinked_source", Limits { check: 0.8, poor: 0.97 }, what)?;
    Some(check.poor_only_if(findings.is_link()).then(|| {
        "if the sources should overlap more, see how their columns were paired with onefold init INPUT...".into()
    }))
}

/// Returns the sampled pairs that have much the same name and that no other column tells apart.
fn likely_matches<'a>(sample: &'a Sample) -> impl Iterator<Item = RecordPair> + Clone + 'a {
    let is_likely = |&pair: &RecordPair| {
        let shares_a_detail = sample.share_a_detail(pair, Kind::is_selective);
        sample.identifiers_differ(pair) != Some(true)
            && shares_a_detail
                .unwrap_or(!sample.roles.are_people && !sample.are_in_different_areas(pair))
    };
    sample.look_alikes.iter().copied().filter(is_likely)
}

/// Checks how often pairs that look like matches were left in different clusters.
pub(super) fn look_alikes_apart(sample: &Sample) -> Option<Check> {
    let share = Share::from_iter(likely_matches(sample).map(|pair| !sample.are_merged(pair)));
    let limits = Limits { check: 0.35, poor: 0.55 };
    let what = "the pairs with much the same name, and nothing else against them, were left apart";
    let check = share
        .check("look_alikes_apart", limits, what)
        .filter(|_| share.whole as f64 > LEAST_LOOK_ALIKE_SHARE * sample.named.len() as f64)?;
    let apart = likely_matches(sample).filter(|&pair| !sample.are_merged(pair));
    Some(check.then(|| {
        format!(
            "{}; it says whether the threshold or the blocking kept them apart",
            sample.explain(apart)
        )
    }))
}

/// Checks how often blocking missed a pair that would have passed the threshold. It tries pairs
/// with similar names, and pairs that share a detail, which blocking by names alone would miss. A
/// run keeps every compared pair that passes, so such a pair that it lacks was never compared.
pub(super) fn blocking(sample: &Sample) -> Option<Check> {
    let Findings { scorer, rules, profile_of, population, .. } = *sample.findings;
    let profiles = |(a, b): RecordPair| ordered(profile_of[a], profile_of[b]);
    let mut memos = scorer.comparers.memos();
    let mut passing = sample.look_alikes.clone();
    for detail in 0..sample.roles.details.len() {
        passing.extend(pairs_sharing(&sample.named, |row| &sample.record(row).details[detail]));
    }
    passing.sort_unstable();
    passing.dedup();
    // Any blocking finds equal names, so they would only hide what it misses. In a one-to-one link
    // they stay in, since most other pairs lose to a better partner and are not missed.
    let are_equal =
        |(a, b): RecordPair| !rules.one_to_one && sample.record(a).name == sample.record(b).name;
    passing.retain(|&pair| {
        let (a, b) = profiles(pair);
        (a == b || population.holds(a, b))
            && !(are_equal(pair) && sample.are_merged(pair))
            && scorer.probability(a, b, &mut memos) >= rules.band(a, b).merge
    });
    let is_dropped = |&pair: &RecordPair| {
        let (a, b) = profiles(pair);
        !sample.are_merged(pair) && sample.findings.edge(a, b).is_none()
    };
    let share = Share::from_iter(passing.iter().map(is_dropped));
    let what = "the sampled pairs that would pass the threshold were never compared";
    let check = share.check("blocking", Limits { check: 0.15, poor: 0.45 }, what)?;
    let example = || sample.explain(passing.iter().copied().filter(is_dropped));
    Some(check.poor_only_if(!rules.one_to_one).then(|| {
        format!(
            "{}; then add a [[blocking]] rule, or leave all out to have them inferred",
            example()
        )
    }))
}
