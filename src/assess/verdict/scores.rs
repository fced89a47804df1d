//! Checks on the trained model and on the threshold. These read the run's scores, not a sample of
//! its records.

use rayon::prelude::*;

use super::{Check, Limits, Share, Verdict};
use crate::assess::findings::Findings;
use crate::base::ids::EntityId;
use crate::score::model::{Convergence, Edge, SavedLevel, weight};

/// Counts the clusters that would be merged into a larger one if the scored pairs that pass
/// `is_followed` were joined, where no rule forbids that.
fn absorbed(findings: &Findings, is_followed: impl Fn(&&Edge) -> bool + Send + Sync) -> usize {
    let size = |entity: EntityId| (findings.entities.rows[entity].len(), entity);
    let ends = |edge: &Edge| [edge.left, edge.right].map(|end| findings.entity_of(end));
    let is_settled = findings.settled_by_rules();
    let is_open = |edge: &&Edge| matches!(ends(edge), [a, b] if a != b) && !is_settled(edge);
    let open = findings.edges.par_iter().filter(is_followed).filter(is_open);
    let mut smaller = Vec::from_par_iter(open.map(ends).map(|[a, b]| size(a).min(size(b))));
    smaller.sort_unstable();
    smaller.dedup();
    smaller.len()
}

/// Counts the run's merges, each of which leaves one cluster fewer.
fn merges(findings: &Findings) -> usize {
    findings.table.len() - findings.entities.rows.len()
}

/// Checks how many merges were only just made or only just refused, so that a small change to the
/// threshold would alter the result.
pub(super) fn near_threshold(findings: &Findings) -> Option<Check> {
    /// A match weight this close to the threshold has odds within a factor of four of it.
    const NEAR_BITS: f32 = 2.0;
    let is_near =
        |edge: &&Edge| (edge.weight - findings.rules.merge_weight(edge)).abs() < NEAR_BITS;
    let below = absorbed(findings, is_near);
    let above = findings.joins.iter().filter(is_near).count();
    let share = Share { part: below + above, whole: below + merges(findings) };
    let what = "the merges that were made or nearly made are close to the threshold";
    let check = share.check("near_threshold", Limits { check: 0.25, poor: 1.0 }, what)?;
    Some(check.then(|| "onefold review DIR, then run again to learn from the answers".into()))
}

/// Checks how often a threshold far from 0.5 overrules the model, by refusing a merge that is more
/// likely right than wrong or by making one that is more likely wrong.
pub(super) fn threshold(findings: &Findings) -> Option<Check> {
    let Findings { joins, rules, .. } = *findings;
    let refused = absorbed(findings, |edge| edge.weight >= 0.0 && !rules.is_strong(edge));
    let forced = joins.iter().filter(|join| join.weight < 0.0).count();
    let share = Share { part: refused + forced, whole: refused + merges(findings) };
    let what =
        "the merges were made or refused against the model's own odds, because of the threshold";
    let check = share
        .check("threshold", Limits { check: 0.1, poor: 0.5 }, what)
        .filter(|_| share.part > 0)?;
    Some(check.then(|| {
        "run again with --threshold 0.5, and compare with onefold evaluate DIR --against OTHER"
            .into()
    }))
}

/// Checks that training gave a usable model. The check's value is the share of idle comparisons, in
/// which full agreement weighs less than one bit more than disagreement.
pub(super) fn training(findings: &Findings, em: Option<&Convergence>) -> Option<Check> {
    let model = findings.matcher.model();
    let is_idle = |levels: &[SavedLevel]| matches!(levels, [first, .., last] if first.weight() - last.weight() < 1.0);
    let idle =
        Share::from_iter(model.comparisons().iter().map(|comparison| is_idle(&comparison.levels)));
    let best = model
        .comparisons()
        .iter()
        .map(|comparison| comparison.levels.iter().map(SavedLevel::weight).fold(0.0, f64::max));
    let highest = weight(model.prior()) + best.sum::<f64>();
    let fault = match em {
        _ if idle.whole == 0 || findings.profiles.len() < 2 => return None,
        _ if idle.part == idle.whole => Some("no comparison tells matches from other pairs"),
        _ if highest < 0.0 => Some("even records that agree in everything are unlikely to match"),
        Some(em) if !em.converged => Some("EM did not converge"),
        _ => None,
    };
    let check = Check {
        name: "training".into(),
        result: fault.map_or(Verdict::Good, |_| Verdict::Check),
        value: idle.value(),
        evidence: fault.map_or_else(
            || {
                format!(
                    "{} of {} comparisons tell matches from other pairs",
                    idle.whole - idle.part,
                    idle.whole
                )
            },
            String::from,
        ),
        next: None,
    };
    Some(check.then(|| "see the match weights in DIR/report.html, and compare the config with onefold init INPUT".into()))
}
