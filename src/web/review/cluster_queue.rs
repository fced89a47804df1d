//! The review of a dedupe or a link. Its queue follows the decisions: after each answer, the queue
//! is that of the clusters which the next run would make.

use std::path::Path;

use foldhash::HashSet;
use polars::prelude::DataFrame;

use super::aliases::DecidedNames;
use super::learner::Learner;
use super::queue::Company;
use super::sample_queue::SampleQueue;
use super::{Draw, Grounds, Question, Queue, Reviewed, Selection, calibration};
use crate::assess::audit::{AuditSample, USUAL_COUNT};
use crate::assess::findings::{Amended, Detail, Findings, worth_of};
use crate::base::ids::{Pair, RecordId, RecordPair, ordered};
use crate::base::numbers;
use crate::config::Alias;
use crate::io::table::{ITEM_SEPARATOR, Table};
use crate::prepare::field::clean::alias::spelling_of;
use crate::prepare::field::clean::placeholder::is_placeholder;
use crate::present::pages::WaterfallChart;
use crate::resolve::cluster::Members;
use crate::resolve::labels::{DecisionStorage, Label};
use crate::resolve::merge::{Curation, Merge};
use crate::{Result, SavedRun};

impl Reviewed for SavedRun {
    fn storage(&self) -> Option<&dyn DecisionStorage> {
        Some(&*self.storage)
    }

    fn table(&self) -> &Table {
        &self.table
    }

    fn folder(&self) -> Option<&Path> {
        self.origin.folder()
    }

    fn newer(&self) -> Result<Option<Box<dyn Reviewed>>> {
        Ok(self.origin.newer()?.map(|run| Box::new(run) as _))
    }

    fn decided_names(&self, selection: Selection, decisions: &[Label]) -> Result<DecidedNames> {
        self.study(|&run| {
            let mut queue = ClusterQueue::new(run, self, selection);
            queue.follow(decisions);
            let findings @ Findings { table, entities, config, rules, .. } = queue.current();
            let golden =
                Merge { table, entities, config, curation: &Curation::default() }.names()?;
            let parts = config.name_columns().into_iter().map(|column| table.texts(column));
            let parts = parts.collect::<Result<Vec<_>>>()?;
            let name = |row: RecordId| {
                let firsts = parts
                    .iter()
                    .filter_map(|part| part.get(row.index())?.split(ITEM_SEPARATOR).next());
                Vec::from_iter(firsts.map(str::trim)).join(" ")
            };
            let alias = |profile| {
                let (row, entity) = (findings.row_of(profile), findings.entity_of(profile));
                let alias =
                    Alias { name: name(row), entity: golden.get(entity.index())?.trim().into() };
                (!is_placeholder(&alias.name)).then_some((entity, alias))
            };
            let decided = rules.constraints.iter().flat_map(|((a, b), _)| [a, b]);
            let spelt = |row| Some((spelling_of(&name(row))?, entities.of_row[row]));
            Ok(DecidedNames {
                decided: decided.filter_map(alias).collect(),
                known: table.rows().filter_map(spelt).collect(),
                earlier: config.rules.alias_list.clone(),
            })
        })
    }

    fn with_queue(
        &self,
        selection: Selection,
        work: &mut dyn FnMut(&mut dyn Queue) -> Result<()>,
    ) -> Result<()> {
        let count = selection.count.unwrap_or(USUAL_COUNT);
        self.study(|&findings| match selection.draw {
            Draw::Queue => work(&mut ClusterQueue::new(findings, self, selection)),
            Draw::Calibration => {
                let pairs = calibration::draw_pairs(&findings, count)?.into_iter();
                work(&mut SampleQueue::new(
                    findings,
                    pairs.map(|pair| findings.rows_of(pair)).collect(),
                    None,
                ))
            }
            Draw::Audit => {
                let audit = AuditSample::draw(&findings, selection.seed, count)?;
                work(&mut SampleQueue::new(findings, audit.pairs(), Some(audit)))
            }
        })
    }
}

impl SavedRun {
    /// Whether the run obeyed decisions that are kept in another place than the one that a review
    /// writes to.
    fn obeyed_others(&self, selection: Selection) -> bool {
        let manifest = &self.data.manifest;
        manifest.has_named_decisions != selection.has_named_decisions
            || manifest.is_from_store && self.folder().is_some()
    }
}

struct ClusterQueue<'a> {
    run: Findings<'a>,
    learner: Learner<'a>,
    /// Decisions that the run obeyed, but that are kept in another place than the one that this
    /// review writes to.
    inherited: Vec<Label>,
    /// The inherited decisions followed by the review's. It is `None` until `follow` is first
    /// called.
    decisions: Option<Vec<Label>>,
    /// The clusters as the decisions change them. It is `None` while no decision applies, and the
    /// run's clusters then stand.
    amended: Option<Amended>,
    open: Vec<RecordPair>,
}

impl<'a> ClusterQueue<'a> {
    fn new(run: Findings<'a>, saved: &SavedRun, selection: Selection) -> Self {
        let inherited =
            if saved.obeyed_others(selection) { run.obeyed_labels() } else { Vec::new() };
        // A run that was given its model learns nothing, but a store always does.
        let manifest = &saved.data.manifest;
        let learns =
            manifest.scores.em.is_some() || manifest.is_from_store && !run.config.is_imported();
        let learner = Learner::new(run, learns.then(|| saved.floor()));
        Self { run, learner, inherited, decisions: None, amended: None, open: Vec::new() }
    }

    /// Returns the run's findings as the decisions so far have changed them.
    fn current(&self) -> Findings<'_> {
        let learned = self.learner.findings();
        self.amended.as_ref().map_or(learned, |amended| learned.under(amended))
    }

    /// Returns the clusters as they would be after one more answer.
    fn after(&self, rows: RecordPair, is_same: bool) -> Amended {
        let decisions = self.decisions.as_deref().unwrap_or_default();
        self.current().amend(&[decisions, &[Label::new(rows, is_same)]].concat())
    }

    /// Describes what an answer on a pair would do. `apart` has the clusters as they are when the
    /// two records are decided to be different.
    fn stake(&self, rows: RecordPair, apart: &Findings) -> String {
        let sizes = [rows.0, rows.1].map(|row| size_of_cluster(apart, row)).join(" and ");
        let (a, b) = (self.run.profile_of[rows.0], self.run.profile_of[rows.1]);
        let findings = self.current();
        let [left, right] = [a, b].map(|profile| findings.entity_of(profile));
        let merge = format!("Same merges clusters of {sizes}.");
        match () {
            () if a == b => {
                "They are equal after cleaning. Different parts them at the next run.".into()
            }
            () if apart.entity_of(a) == apart.entity_of(b) => {
                "The aliases give them as one entity, so Different would not part them.".into()
            }
            () if left == right => {
                format!("They are in one cluster. Different splits it into {sizes}.")
            }
            () if findings.rule_between(rows).is_some() => self.stake_against("A rule", rows),
            () if findings.decision_between(left, right).is_some() => {
                self.stake_against("An earlier decision", rows)
            }
            () if findings.rules.one_to_one => {
                "Same pairs them, in place of any other partners.".into()
            }
            () if findings.waterfall(a, b).probability() < findings.rules.band(a, b).merge => merge,
            () => merge + " This pair passes the threshold, but its clusters as a whole did not.",
        }
    }

    /// Describes what "same" would do to two records whose clusters an `obstacle` keeps apart.
    fn stake_against(&self, obstacle: &str, rows @ (a, b): RecordPair) -> String {
        let amended = self.after(rows, true);
        let after = self.current().under(&amended);
        let effect = match after.entities.of_row[a] == after.entities.of_row[b] {
            true => format!("Same puts them in a cluster of {}", size_of_cluster(&after, a)),
            false => "Same would not merge them while it stands".into(),
        };
        format!("{obstacle} keeps their clusters apart. {effect}.")
    }
}

impl Queue for ClusterQueue<'_> {
    fn follow(&mut self, decisions: &[Label]) {
        let run = self.run;
        let profiles =
            |label: &Label| ordered(run.profile_of[label.rows.0], run.profile_of[label.rows.1]);
        // An inherited decision is dropped once the review has one on the same pair. Otherwise it
        // would come back into force when the reviewer withdrew theirs.
        let decided: HashSet<Pair> = decisions.iter().map(profiles).collect();
        self.inherited.retain(|label| !decided.contains(&profiles(label)));
        let combined = [&self.inherited, decisions].concat();
        if self.decisions.as_ref() != Some(&combined) {
            self.learner.follow(&combined);
            self.amended = (!combined.is_empty() || run.rules.constraints.iter().next().is_some())
                .then(|| self.learner.findings().amend(&combined));
            self.decisions = Some(combined);
            self.open = self.current().queue();
        }
    }

    fn open(&self) -> &[RecordPair] {
        &self.open
    }

    fn news(&self) -> Box<dyn Fn(Label) -> bool + '_> {
        let [before, now] = [self.run, self.current()]
            .map(|findings| HashSet::from_iter(findings.rules.constraints.iter()));
        Box::new(move |label @ Label { rows: (a, b), is_same, .. }| {
            let pair @ (a, b) = ordered(self.run.profile_of[a], self.run.profile_of[b]);
            // A run gives equal records profiles of their own once they have been decided on.
            let holds = a == b || now.contains(&(pair, is_same));
            holds && !label.is_grouping() && !before.contains(&(pair, is_same))
        })
    }

    fn lesson(&self) -> Option<String> {
        self.learner.effect.clone()
    }

    fn admits(&self, (a, b): RecordPair) -> bool {
        a != b && a.max(b).index() < self.run.table.len()
    }

    fn captions(&self, (a, b): RecordPair) -> Result<Vec<String>> {
        self.run.captions(&[a, b])
    }

    fn question(&self, rows @ (a, b): RecordPair) -> Result<Question> {
        let findings = self.current();
        let is_merged = findings.entities.of_row[a] == findings.entities.of_row[b];
        let split = is_merged.then(|| self.after(rows, false));
        let apart = split.as_ref().map_or(findings, |split| findings.under(split));
        let waterfall =
            findings.waterfall_among_rivals(findings.profile_of[a], findings.profile_of[b]);
        let grounds = Grounds {
            stake: self.stake(rows, &apart),
            companies: Some([company(&apart, a)?, company(&apart, b)?]),
            choice: None,
            waterfall: WaterfallChart::of(&waterfall),
        };
        Ok(Question { sheet: findings.sheet(&[a, b], Detail::FULL)?, grounds: Some(grounds) })
    }

    fn questions(&self, pairs: &[RecordPair]) -> Result<DataFrame> {
        self.current().questions(pairs)
    }

    fn clusters(&self) -> Option<Findings<'_>> {
        Some(self.current())
    }
}

/// Describes the cluster that a record is in, by its size and its commonest names.
fn company(findings: &Findings, row: RecordId) -> Result<Company> {
    const MOST_NAMES: usize = 8;
    let cluster = findings.cluster_of(row);
    let mut names = findings.commonest_captions(cluster)?;
    let more_names = names.len().saturating_sub(MOST_NAMES);
    names.truncate(MOST_NAMES);
    Ok(Company { row: row.0, size: size_of_cluster(findings, row), names, more_names })
}

/// Says how large a record's cluster is, as in "3 records" or "3 records worth 1,250".
fn size_of_cluster(findings: &Findings, row: RecordId) -> String {
    let cluster = findings.cluster_of(row);
    let records = numbers::counted(cluster.len(), "record");
    match findings.has_worth().then(|| worth_of(findings.table, cluster)).flatten() {
        Some(worth) => format!("{records} worth {}", numbers::amount(worth)),
        None => records,
    }
}
