//! Takes a register and an input of queries, and gives their matches: it reads, learns and ranks.

use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use foldhash::HashMap;
use indexmap::IndexMap;
use rayon::prelude::*;

use super::{MatchSummary, Matches, query_and_entry};
use crate::base::ids::{EntityId, RecordId};
use crate::base::packed::Lists;
use crate::io::table::{Directory, Input, RowHash, Table, Texts};
use crate::jobs::lookup::candidates::{Finder, Weighed};
use crate::jobs::lookup::entries::Entries;
use crate::jobs::lookup::queries::{self, Queries};
use crate::jobs::lookup::rank::{DECIDED, Ranked, Weights};
use crate::jobs::lookup::register::{CHUNK, USUAL_TOP, check_top};
use crate::jobs::lookup::{MatchModel, Register, learn};
use crate::jobs::pipeline::{Listener, Stages};
use crate::resolve::labels;
use crate::{Error, Progress, Result};

/// A less likely entry is kept only if it is to be listed.
const LEAST_PROBABILITY: f64 = 1e-3;

/// By query, whether people have said that it is each of some entries. The latest word comes last.
type Decisions = HashMap<RecordId, IndexMap<EntityId, bool>>;

/// The matching of a file of queries, described and then started with [`MatchJob::run`].
#[must_use]
pub struct MatchJob<'a> {
    pub(in crate::jobs::lookup) register: &'a Register,
    input: Input,
    top: usize,
    earlier: Option<PathBuf>,
    decisions: Option<Input>,
    listener: Listener,
}

impl Register {
    /// Matches every record of an input. Unless the register has a model, one is first learned from
    /// them.
    pub fn match_all(&self, queries: Input) -> MatchJob<'_> {
        let listener = Box::new(|_: &Progress| {});
        MatchJob {
            register: self,
            input: queries,
            top: USUAL_TOP,
            earlier: None,
            decisions: None,
            listener,
        }
    }
}

impl MatchJob<'_> {
    /// How many candidates to list for each query: 5 unless set, and at most 20.
    pub fn top(self, top: usize) -> Self {
        Self { top, ..self }
    }

    /// Obeys the `decisions.csv` in a folder, if there is one.
    pub fn after(self, folder: impl Into<PathBuf>) -> Self {
        Self { earlier: Some(folder.into()), ..self }
    }

    /// Obeys other decisions in place of those: pairs of a query and an entry, as `id_l`, `id_r`
    /// and `label`.
    pub fn decisions(self, input: Input) -> Self {
        Self { decisions: Some(input), ..self }
    }

    /// As [`Job::on_progress`](crate::Job::on_progress).
    pub fn on_progress(self, listener: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        Self { listener: Box::new(listener), ..self }
    }

    /// Answers every query. Nothing is written until [`Matches::write`].
    pub fn run(&self) -> Result<Matches> {
        check_top(self.top)?;
        let index = &*self.register.index;
        let mut stages = Stages::new(&self.listener);
        stages.seconds.clone_from(&self.register.seconds);
        let (mut table, model) = stages.run("align", || index.pool.install(|| self.read()))?;
        let both = both_sources(&table, &index.entries)?;
        let decisions = self.read_decisions(&both, &mut table)?;
        let queries = stages.run("clean", || Queries::new(&table, &model.columns, index))?;
        let model = match self.register.is_learned {
            true => model,
            false => {
                stages.run("train", || index.pool.install(|| learn::model(model, &queries, index)))
            }
        };

        let weights = Weights::of(&model, &queries);
        let rows = Vec::from_iter(table.rows());
        let ranked = stages.run_counting("score", rows.len(), |advance| {
            let rank_chunk = |finder: &mut Finder, rows: &[RecordId]| {
                let all = finder.find(rows, &[]);
                advance(rows.len());
                let ranked = rows
                    .iter()
                    .zip(&all)
                    .map(|(row, own)| self.rank(own, decisions.get(row), &weights));
                Vec::from_iter(ranked)
            };
            let chunks = rows
                .par_chunks(CHUNK)
                .map_init(|| Finder::new(index, &model, &queries), rank_chunk);
            Lists::from_iter(index.pool.install(|| chunks.flatten_iter().collect::<Vec<_>>()))
        });

        let register =
            Register { model: Arc::new(model), is_learned: true, ..self.register.clone() };
        let summary = MatchSummary::default();
        let mut matches = Matches {
            register,
            queries: table,
            ranked,
            top: self.top,
            both,
            folder: None,
            summary,
        };
        matches.summary =
            index.pool.install(|| MatchSummary::of(&matches, &queries, stages.seconds));
        Ok(matches)
    }

    /// With the register's model, which now has their columns' names.
    pub(in crate::jobs::lookup) fn read(&self) -> Result<(Table, MatchModel)> {
        let Register { index, model, stated, .. } = self.register;
        let register = &index.entries.source;
        let input = self.input.clone().named_apart_from(register);
        if input.name() == Some(register) {
            return Err(Error::call(format!("the register is called `{register}` too"))
                .mend("give the queries a name of their own"));
        }
        stated.input.check_sources(&[input.name().unwrap_or_default(), register])?;
        let table = Table::load_alone(&input, &stated.input)?;
        let subject = stated.input.subject.as_ref().filter(|_| !stated.input.is_from_model);
        if let Some(subject) = subject.filter(|own| index.entries.records.column(own).is_err()) {
            table.column(subject).map(drop)?;
        }
        let learned = self.register.is_learned.then_some(&model.columns);
        let columns = queries::align(&table, stated.input.subject.as_ref(), learned, index)?;
        Ok((table, MatchModel { columns, ..MatchModel::clone(model) }))
    }

    fn read_decisions(&self, both: &Table, queries: &mut Table) -> Result<Decisions> {
        let usual = labels::decisions_in(self.earlier.as_ref())?;
        let mut decisions = Decisions::default();
        let Some(input) = self.decisions.clone().or(usual.map(Input::path)) else {
            return Ok(decisions);
        };
        let (all, unknown) = labels::read_decisions(&input, &Directory::of(both)?)?;
        let mut within_one = 0;
        for labels::Label { rows, is_same } in all.into_iter().map(|own| own.label) {
            let Some((query, entry)) = query_and_entry(rows, queries.len()) else {
                within_one += 1;
                continue;
            };
            let own = decisions.entry(query).or_default();
            own.shift_remove(&entry);
            own.insert(entry, is_same);
        }
        let within_one = (within_one > 0).then(|| {
            format!(
                "{}: decisions that are not on a query and an entry, left out: {within_one}",
                input.describe()
            )
        });
        let unsure = labels::unanchored(&input, both);
        queries.notes.warnings.extend([unknown, within_one, unsure].into_iter().flatten());
        queries.files.extend(input.file().map(Into::into));
        Ok(decisions)
    }

    fn rank(
        &self,
        all: &[Weighed],
        decided: Option<&IndexMap<EntityId, bool>>,
        weights: &Weights,
    ) -> Vec<Ranked> {
        if let Some((&entry, _)) =
            decided.and_then(|own| own.iter().rfind(|(_, is_same)| **is_same))
        {
            return vec![Ranked { entry, weight: DECIDED }];
        }
        let open = all
            .iter()
            .filter(|own| decided.is_none_or(|decided| !decided.contains_key(&own.entry)));
        let ranked = weights.rank(open).into_iter().map(|(own, _)| own).enumerate();
        let kept =
            ranked.take_while(|(at, own)| *at < self.top || own.probability() >= LEAST_PROBABILITY);
        kept.map(|(_, own)| own).collect()
    }
}

pub(super) fn both_sources(queries: &Table, entries: &Entries) -> Result<Table> {
    let query_ids = Texts::of(&queries.ids)?;
    let mut both = Table::of_ids(&[
        (&queries.sources[0].name, &query_ids),
        (&entries.source, &entries.id_texts),
    ]);
    let of_entries = if entries.are_rows() { entries.records.row_hashes()? } else { &[] };
    let of_queries = queries.row_hashes()?;
    if !of_queries.is_empty() || !of_entries.is_empty() {
        let hash =
            |hashes: &[Option<RowHash>], row: RecordId| hashes.get(row.index()).copied().flatten();
        let hashes = queries.rows().map(|row| hash(of_queries, row));
        both.row_hashes =
            Vec::from_iter(hashes.chain(entries.shown.iter().map(|&row| hash(of_entries, row))))
                .into();
    }
    Ok(both)
}

impl fmt::Debug for MatchJob<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("MatchJob").field("queries", &self.input).finish_non_exhaustive()
    }
}
