//! Writes the sentences that end an explanation: whether blocking proposed the pair, and what
//! joined the two records or kept them apart.

use crate::Result;
use crate::assess::findings::Findings;
use crate::base::ids::{EntityId, Pair, ProfileId, RecordId};
use crate::base::numbers;
use crate::resolve::labels::Origin;
use crate::score::model::Edge;

/// How an explanation finds out whether a pair was compared.
#[derive(Clone, Copy)]
pub(crate) struct Blocking {
    /// Whether all the records are blocked again, which shows the rules that proposed the pair.
    /// Otherwise the pair is only looked up among the run's scored pairs.
    pub is_repeated: bool,
    /// The run kept the scored pairs that had at least this probability.
    pub floor: f64,
    /// Whether the run screened out some of the pairs that blocking proposed.
    pub is_screened: bool,
}

/// Returns the sentences for two records. `chance` is the model's probability that they match.
pub(super) fn of(
    findings: &Findings,
    blocking: Blocking,
    rows: [RecordId; 2],
    chance: f64,
) -> Result<Vec<String>> {
    let [a, b] = rows.map(|row| findings.profile_of[row]);
    let [entity_a, entity_b] = rows.map(|row| findings.entities.of_row[row]);
    let proposal = proposal(findings, blocking, (a, b), chance)?;
    let was_compared = proposal.as_ref().is_none_or(|(was_compared, _)| *was_compared);
    let mut reasons = Vec::from_iter(proposal.map(|(_, sentence)| sentence));
    let weighed = findings.against_rivals(a, b);
    reasons.extend(weighed.map(|weighed| {
        format!(
            "Each record has at most one partner. Against their rivals, the probability is {}.",
            numbers::probability(weighed)
        )
    }));
    let chance = weighed.unwrap_or(chance);
    if entity_a == entity_b {
        let through = match a == b {
            true => ".",
            false if findings.rules.marks.share_alias(a, b) => {
                ", as they have names of one entity (--aliases). They are joined by:"
            }
            false => ", joined by:",
        };
        reasons.push(format!("Both are in cluster {}{through}", findings.entities.id(entity_a)));
        reasons.extend(links(findings, rows)?);
    } else {
        let why =
            match rule(findings, rows)?.or(constraint(findings, [entity_a, entity_b], [a, b])?) {
                Some(constraint) => constraint,
                None => shortfall(findings, [a, b], chance, was_compared),
            };
        let [a, b] = [entity_a, entity_b].map(|entity| findings.entities.id(entity));
        reasons.push(format!("They are in clusters {a} and {b}: {why}."));
    }
    Ok(reasons)
}

/// Returns whether a pair was compared, with a sentence that says why. Returns `None` if the run's
/// scored pairs do not show whether it was.
fn proposal(
    findings: &Findings,
    blocking: Blocking,
    (a, b): Pair,
    chance: f64,
) -> Result<Option<(bool, String)>> {
    // A pair that would score above the floor but was not kept was never compared. That does not
    // follow in a one-to-one link, where rival pairs may have lowered its probability.
    let is_kept = findings.edge(a, b).is_some();
    let was_missed = !is_kept && chance > blocking.floor && !findings.rules.one_to_one;
    Ok(match blocking {
        _ if a == b => Some((true, "They are equal after cleaning.".into())),
        _ if !findings.population.holds(a, b) => Some((
            false,
            "They are from one source, and a link compares only across its two.".into(),
        )),
        _ if findings.config.exact.alone => None,
        Blocking { is_repeated: true, is_screened, .. } => {
            Some(rules_proposing(findings, (a, b), is_screened && was_missed)?)
        }
        _ if is_kept => Some((true, "Blocking proposed them.".into())),
        Blocking { is_screened: true, .. } => was_missed
            .then(|| (false, "No blocking rule proposed them, or they were screened out.".into())),
        _ => was_missed.then(|| (false, UNPROPOSED.into())),
    })
}

const UNPROPOSED: &str = "No blocking rule proposed them.";

fn rules_proposing(
    findings: &Findings,
    (a, b): Pair,
    was_screened_out: bool,
) -> Result<(bool, String)> {
    let candidates = findings.candidates()?;
    let rules: Vec<String> = candidates
        .rules_proposing(a, b)
        .into_iter()
        .map(|rule| findings.config.blocking[rule].to_string())
        .collect();
    Ok(match rules[..] {
        [] if candidates.are_related(a, b) => (
            false,
            "No blocking rule proposed them: \
             a block that held them was larger than its `max_size`."
                .into(),
        ),
        [] => (false, UNPROPOSED.into()),
        _ if was_screened_out => (
            false,
            format!(
                "Proposed by {}, but screened out: pairs that look so hardly ever match here.",
                rules.join("; ")
            ),
        ),
        _ => (true, format!("Proposed by {}.", rules.join("; "))),
    })
}

/// Describes the chain of joins that leads from one record to the other, with a line for each join.
fn links(findings: &Findings, [from, to]: [RecordId; 2]) -> Result<Vec<String>> {
    let [a, b] = [from, to].map(|row| findings.profile_of[row]);
    let row_of = |profile| {
        if profile == a {
            from
        } else if profile == b {
            to
        } else {
            findings.row_of(profile)
        }
    };
    let line = |link: Edge| {
        let names = findings.table.record_names(&[row_of(link.left), row_of(link.right)])?;
        Ok(format!("  {} and {}, {}", names[0], names[1], findings.reason_for(&link)))
    };
    findings.chain(a, b).into_iter().map(line).collect()
}

/// Describes the user's rule that keeps the clusters of two records apart, if one does.
fn rule(findings: &Findings, [a, b]: [RecordId; 2]) -> Result<Option<String>> {
    let Some((rule, read)) = findings.rule_between((a, b)) else { return Ok(None) };
    let names = findings.table.record_names(&[read.0, read.1])?;
    let subject =
        if read == (a, b) { "they".into() } else { format!("{} and {}", names[0], names[1]) };
    Ok(Some(format!("{subject} {}", rule.objection())))
}

/// Describes the "different" decision or the conflicting identifiers that keep two entities apart.
/// Returns `None` if there is neither.
fn constraint(
    findings: &Findings,
    entities: [EntityId; 2],
    [a, b]: [ProfileId; 2],
) -> Result<Option<String>> {
    let names = |(a, b): Pair| {
        findings
            .table
            .record_names(&[findings.row_of(a), findings.row_of(b)])
            .map(|names| format!("{} and {}", names[0], names[1]))
    };
    if let Some(decided) = findings.decision_between(entities[0], entities[1]) {
        let how = match findings.rules.constraints.origin_of(decided) {
            Origin::Pair => "were decided to be different",
            Origin::Split => "were split from each other",
            Origin::Judge => "are different to the judge (model-labelled)",
        };
        return Ok(Some(format!("{} {how}", names(decided)?)));
    }
    let memos = &mut findings.scorer.comparers.memos();
    Ok(match findings.identifier_conflict(entities[0], entities[1], memos) {
        Some(_) if findings.scorer.comparers.identifiers_conflict(a, b, memos) => {
            Some("they have different identifiers of one scheme".into())
        }
        Some(others) => {
            Some(format!("{} have different identifiers of one scheme", names(others)?))
        }
        None => None,
    })
}

/// Says why a pair was not merged, when no decision or identifier forbids the merge.
fn shortfall(
    findings: &Findings,
    [a, b]: [ProfileId; 2],
    chance: f64,
    was_compared: bool,
) -> String {
    let band = findings.rules.band(a, b);
    match chance {
        _ if findings.config.exact.alone => "they share no exact key".into(),
        _ if chance < band.review => {
            format!("the probability is below both thresholds, {} and {}", band.review, band.merge)
        }
        _ if chance < band.merge => {
            format!("the probability is below the threshold, {}", band.merge)
        }
        _ if !was_compared => "they would pass the threshold, but were never compared".into(),
        _ if findings.rules.one_to_one => {
            "each record has at most one partner, and they have strong rivals".into()
        }
        _ => format!(
            "this pair passes the threshold, {}, but the average across their clusters did not",
            band.merge
        ),
    }
}
