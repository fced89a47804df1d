//! Builds `report.html`, the page from which a user judges a run. The page needs no other file. Its
//! sections work from samples and short lists, so its size and cost hardly grow with the input.

mod blocking;
mod card;
mod clusters;
mod columns;
mod examples;
mod heading;
mod largest;
mod model;
mod weights;
mod wording;

use askama::Template;

pub(crate) use blocking::Blocking;
pub(crate) use heading::Heading;
pub(crate) use wording::Wording;

use crate::Result;
use crate::assess::findings::Findings;
use crate::assess::verdict::{self, Checks};
use crate::base::numbers;
use crate::present::pages;
use crate::resolve::merge::Curation;
use crate::score::model::{Convergence, Histogram};

/// The facts about a run that the report needs and that [`Findings`] does not hold.
pub(crate) struct Overview<'a> {
    pub command: Option<&'a str>,
    pub checks: &'a Checks,
    /// For a sync of a store, each kind of change with its count. It is empty for any other run.
    pub changes: Vec<(&'static str, usize)>,
    /// Whether the sync was only tried, so that its changes were not made.
    pub is_dry_run: bool,
    pub pairs_compared: u64,
    pub warnings: &'a [String],
    pub queued: usize,
    pub em: Option<&'a Convergence>,
    pub histogram: &'a Histogram,
    pub blocking: &'a Blocking,
    pub curation: &'a Curation,
}

#[derive(Template)]
#[template(path = "report.html")]
struct Report {
    heading: Heading,
    changes: String,
    is_dry_run: bool,
    has_pairs: bool,
    understood: Vec<[String; 2]>,
    largest: Option<largest::Section>,
    scoring: Option<Scoring>,
    sizes: Vec<Bar>,
    clusters: Vec<clusters::List>,
    columns: columns::Section,
}

/// The sections on how pairs were found and scored. A run by exact keys alone has none of them.
struct Scoring {
    scores: model::Scores,
    weights: weights::Section,
    training: model::Training,
    blocking: blocking::Section,
}

impl Scoring {
    fn of(findings: &Findings, overview: &Overview, wording: &Wording) -> Result<Self> {
        Ok(Self {
            scores: model::Scores::of(findings, overview, wording),
            weights: weights::Section::of(findings, overview, wording)?,
            training: model::Training::of(overview.em),
            blocking: blocking::Section::of(overview.blocking, findings, wording)?,
        })
    }
}

struct Bar {
    label: String,
    text: String,
    /// The bar's length, as a percentage of the longest possible bar.
    size: String,
    class: &'static str,
}

impl Bar {
    fn new(label: String, text: String, share: f64) -> Self {
        Self { label, text, size: format!("{:.1}", 100.0 * share.clamp(0.0, 1.0)), class: "" }
    }

    fn logarithmic(label: String, count: u64, most: u64) -> Self {
        Self::new(
            label,
            numbers::count(count),
            (count as f64).ln_1p() / (most.max(1) as f64).ln_1p(),
        )
    }
}

pub(crate) fn render(findings: &Findings, overview: &Overview) -> Result<String> {
    let Findings { table, config, .. } = findings;
    let wording = &Wording::of(findings);
    let scoring = || (!config.exact.alone).then(|| Scoring::of(findings, overview, wording));
    let (clusters, (columns, scoring)) = rayon::join(
        || clusters::lists(findings, wording),
        || rayon::join(|| columns::Section::of(findings, wording), scoring),
    );
    let changes =
        overview.changes.iter().map(|&(name, count)| format!("{} {name}", numbers::count(count)));
    let worth = findings.worth();
    let largest = |worth| largest::Section::of(findings, worth, overview.curation, wording);
    pages::render(&Report {
        heading: heading(findings, overview, wording),
        largest: worth.as_ref().map(largest).transpose()?,
        changes: Vec::from_iter(changes).join(", "),
        is_dry_run: overview.is_dry_run,
        has_pairs: table.len() > 1,
        understood: wording.understood(config.understood(table.value_names())),
        scoring: scoring.transpose()?,
        sizes: clusters::sizes(findings.entities),
        clusters: clusters?,
        columns: columns?,
    })
}

fn heading(findings: &Findings, overview: &Overview, wording: &Wording) -> Heading {
    let records = findings.table.len();
    let entities = findings.entities.rows.len();
    let sources = findings.table.sources.iter().enumerate().map(|(position, source)| {
        format!(
            "{} ({})",
            wording.numbered("source", position, &source.name),
            numbers::counted(source.rows.len(), "record")
        )
    });
    let mut figures =
        vec![("records in", numbers::count(records)), ("entities out", numbers::count(entities))];
    if findings.is_link() {
        let labels = ["records of the first input linked", "records of the second input linked"];
        let linked = verdict::unlinked(findings).into_iter().map(|alone| alone.whole - alone.part);
        figures.extend(labels.into_iter().zip(linked.map(numbers::count)));
    } else if records > 1 {
        let folded = numbers::percent((records - entities) as f64, records as f64);
        figures.push(("of records folded away", folded));
    }
    if records > 1 && !findings.config.exact.alone {
        let is_sync = !overview.changes.is_empty();
        let compared = if is_sync { "pairs compared by this sync" } else { "pairs compared" };
        figures.push((compared, numbers::count(overview.pairs_compared)));
        figures.push(("queued for review", numbers::count(overview.queued)));
    }
    Heading {
        sources: format!("From {}", Vec::from_iter(sources).join(", ")),
        command: overview.command.filter(|_| !wording.hides).map(String::from),
        figures,
        ..Heading::new(overview.checks, overview.warnings, wording.hides)
    }
}
