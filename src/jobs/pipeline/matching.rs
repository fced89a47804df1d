//! The core of a run, which finds the entities in a table: it cleans, blocks, trains, scores,
//! clusters and reports. A store uses it too, whenever it matches all of its records.

use std::sync::Arc;

use polars::prelude::DataFrame;

use super::progress::Stages;
use super::run_data::{Manifest, RunData, Scores};
use super::scoring::{Known, Scored, Scoring};
use super::{Job, Progress, Summary};
use crate::Result;
use crate::assess::findings::Findings;
use crate::assess::judge::{self, JudgeSummary};
use crate::config::Config;
use crate::io::table::Table;
use crate::prepare::field::Frequencies;
use crate::prepare::field::embeddings::KnownVectors;
use crate::prepare::semantic;
use crate::present::report::{self, Blocking, Overview};
use crate::resolve::cluster::{self, Entities, Parents, Rules};
use crate::resolve::labels::{self, Judged, Label, Resolution};
use crate::resolve::merge::Curation;
use crate::score::block::{Candidates, Population};
use crate::score::matcher::{Grouping, MatchPlan};

/// The inputs to the matching stages. The config must be complete, with nothing left to infer.
pub(crate) struct Matching<'a> {
    pub job: &'a Job,
    pub table: &'a Table,
    pub config: Config,
    pub curation: &'a Curation,
    pub decisions: &'a [Label],
    /// A judge's answers, which count as decisions unless something overrules them.
    pub judged: Vec<Judged>,
    /// What the summary says of a judge, with the warnings about it.
    pub hearing: Option<(JudgeSummary, Vec<String>)>,
    /// Where a store wants the counts of values recorded. It is `None` for any other run.
    pub frequencies: Option<Arc<Frequencies>>,
    /// Embeddings that are already known, and so need not be computed again.
    pub vectors: KnownVectors,
}

/// The results of matching that are kept after the cleaned values and the blocks are freed.
pub(crate) struct Matched {
    pub data: RunData,
    pub pairs: Option<DataFrame>,
    pub summary: Summary,
    pub report: String,
    /// The answers of a judge that the run obeyed.
    pub judged: Vec<Judged>,
}

impl Matching<'_> {
    /// Runs the stages. `look` is called with the findings before they are freed, and what it
    /// returns is passed back beside the results.
    pub fn run<T>(
        self,
        stages: &mut Stages,
        look: impl FnOnce(&Findings) -> T,
    ) -> Result<(Matched, T)> {
        let Self { job, table, config, curation, decisions, judged, hearing, frequencies, vectors } =
            self;
        let decided: Vec<_> = decisions.iter().map(|decision| decision.rows).collect();
        // A link never compares two records of one source, so records that are equal after cleaning
        // must not be grouped into one profile.
        let grouping =
            if job.is_link { Grouping::EachRecord } else { Grouping::Copies { decided: &decided } };
        let plan = MatchPlan::new(config.clone());
        let is_for_store = frequencies.is_some();
        let frequencies = Some(frequencies.unwrap_or_default());
        let mut profiles =
            stages.run("clean", || plan.prepare(table, grouping))?.counted_by(frequencies.as_ref());
        let listener = stages.listener;
        let embeds = config.semantic.is_some();
        let embed = || {
            semantic::embed(&mut profiles, &config, vectors, &|stage, done| {
                listener(&Progress { stage, done })
            })
        };
        let embeddings = embeds.then(|| stages.run("embed", embed)).transpose()?.flatten();
        let population = Population::new(table, &profiles, job.is_link);
        let (candidates, (comparers, profile_of)) = stages.run("block", || {
            Candidates::new(&config, &profiles, &population, || {
                (plan.comparers(&profiles), profiles.of_rows())
            })
        })?;
        let mut resolution = Resolution::of(decisions, |row| profile_of[row]);
        let mut warnings = resolution.contradictions(table)?;
        let mut rules = Rules::new(&config, &profiles, Default::default(), job.one_to_one);
        let judged = judge::admit(judged, &mut resolution, &profile_of, &rules, &comparers);
        let judge = hearing.map(|(summary, of_judge)| {
            warnings.extend(of_judge);
            JudgeSummary { obeyed: judged.len(), ..summary }
        });
        let known = match job.model {
            Some(_) => Known::default(),
            None => Known {
                matches: labels::known_matches(table, &profiles, &config.model)?,
                decided: resolution.constraints.answers().collect(),
            },
        };
        rules.constraints = resolution.constraints;
        let unseen = config
            .cluster
            .types
            .keys()
            .enumerate()
            .filter(|&(position, _)| !rules.has_type(position));
        warnings
            .extend(unseen.map(|(_, name)| format!("[cluster]: no record has the type `{name}`")));

        warnings.extend(config.merge.overruled());
        warnings.extend(crate::prepare::field::failed_checks(&config, table));

        let scoring = Scoring {
            job,
            table,
            plan: &plan,
            frequencies: frequencies.as_ref(),
            profiles: &profiles,
            candidates: &candidates,
            known,
        };
        let Scored { matcher, scorer, scores, edges, pairs, is_reused } =
            scoring.run(comparers, stages)?;
        let (joins, blocking) = stages.run("cluster", || {
            rayon::join(
                || cluster::joins(&edges, &scorer, &population, &rules),
                || Blocking::measure(candidates, &edges, &rules),
            )
        });
        // This is a separate step so that the command, which returns freed memory to the system as
        // each step starts, can release the memory of the blocks first.
        let entities = stages.run("cluster", || {
            let (mut entities, parents) = rayon::join(
                || Entities::new(&joins, &edges, &profiles, &scorer, &rules, &table.order),
                // A store does not need groups of related entities yet. It finds them when it is
                // written out, among all the records that it has by then.
                || (!is_for_store).then(|| Parents::of(&config, &profiles)),
            );
            parents.into_iter().for_each(|parents| entities.find_groups(parents));
            entities.name_by_aliases(&config, &profiles);
            entities
        });

        let findings = Findings {
            table,
            config: &config,
            matcher: &matcher,
            profiles: &profiles,
            profile_of: &profile_of,
            population: &population,
            scorer: &scorer,
            rules: &rules,
            edges: &edges,
            joins: &joins,
            entities: &entities,
        };

        let (summary, report) = stages.run("report", || {
            warnings.extend(findings.conflicts_with_rules()?);
            let summary =
                Summary::new(&findings, &scores, blocking.reports(), warnings, is_reused)?;
            describe(
                job,
                &findings,
                &scores,
                &blocking,
                curation,
                Summary { embeddings, judge, ..summary },
            )
        })?;
        let seen = look(&findings);
        drop(scorer);
        let vectors = semantic::take_vectors(profiles, &config);
        let manifest = Manifest::new(job, table, config, scores, rules.constraints);
        let data = RunData { manifest, profile_of, entities, edges, joins, frequencies, vectors };
        Ok((Matched { data, pairs, summary, report, judged }, seen))
    }
}

/// Renders `report.html`, and returns it together with the summary that was passed in.
pub(super) fn describe(
    job: &Job,
    findings: &Findings,
    scores: &Scores,
    blocking: &Blocking,
    curation: &Curation,
    summary: Summary,
) -> Result<(Summary, String)> {
    let overview = Overview {
        command: job.command.as_deref(),
        checks: &summary.checks,
        changes: Vec::from_iter(
            summary
                .changes
                .iter()
                .chain(&summary.entity_changes)
                .map(|(&name, &count)| (name, count)),
        ),
        is_dry_run: summary.dry_run,
        pairs_compared: summary.pairs_compared,
        warnings: &summary.warnings,
        queued: summary.review_queue,
        em: scores.em.as_ref(),
        histogram: &scores.histogram,
        blocking,
        curation,
    };
    report::render(findings, &overview).map(|report| (summary, report))
}
