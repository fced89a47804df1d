//! Matches only what has come, changed or gone, with the store's model and frequencies.

use super::arrivals::Arrivals;
use super::index::{Index, Seat};
use super::ledger::Ledger;
use super::links::Links;
use super::regrowth::Regrowth;
use super::settlement::Settlement;
use super::tracking::Tracked;
use super::verdicts::Verdicts;
use super::{Synced, drift};
use crate::Result;
use crate::pipeline::Stages;

/// The `erased` records have left the tables already.
pub(super) fn update(
    ledger: &mut Ledger,
    tracked: &Tracked,
    verdicts: &Verdicts,
    erased: &[u32],
    stages: &mut Stages,
) -> Result<Synced> {
    let (decisions, disputed) = (verdicts.labels(), verdicts.disputed(&ledger.state));
    if tracked.arrivals.is_empty() && disputed.is_empty() && erased.is_empty() {
        return Ok(Synced::default());
    }
    let mut index = stages.run("track", || Index::read(ledger))?;
    erased.iter().for_each(|&record| index.seats[record as usize] = Seat::EMPTY);
    let first_new = index.heads.len() as u32;
    let arrivals =
        stages.run("clean", || Arrivals::seat(ledger, &mut index, &tracked.arrivals, &decisions))?;
    let (pairs, members) = stages.run("block", || arrivals.candidates(ledger, &index))?;
    let links = stages.run("score", || Links::score(ledger, &mut index, &members, &pairs, first_new))?;
    let regrowth = Regrowth {
        index: &index,
        members: &members,
        links: &links,
        decisions: &decisions,
        disputed: &disputed,
        first_new,
    };
    let entities = stages.run("cluster", || regrowth.entities(ledger))?;
    let settlement = Settlement { index, members, entities, tracked, verdicts };
    let (merges, splits) = stages.run("store", || settlement.write(ledger, !erased.is_empty()))?;

    let mut warnings = if disputed.is_empty() { Vec::new() } else { verdicts.contradictions(ledger)? };
    if let Some(trained) = &mut ledger.state.trained {
        trained.scores.histogram = links.histogram.plus(std::mem::take(&mut trained.scores.histogram));
        trained.arrivals += tracked.arrivals.len();
        warnings.extend(
            drift::warning(trained, &arrivals.bench.profiles).filter(|_| !tracked.arrivals.is_empty()),
        );
    }
    Ok(Synced { merges, splits, pairs_compared: pairs.len() as u64, warnings, ..Synced::default() })
}
