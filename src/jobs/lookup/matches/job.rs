//! Matches a whole file of queries: reads them, learns a model from them unless the register has
//! one, and ranks each query's candidates.

use std::cell::RefCell;
use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use super::decisions::{self, Decisions};
use super::judging::{self, MatchCase};
use super::ranking::Ranker;
use super::{MatchSummary, Matches, query_and_entry};
use crate::assess::judge::{AnswersFile, Hearing};
use crate::base::ids::RecordId;
use crate::io::table::{Directory, Input, RowHash, Table, Texts};
use crate::jobs::lookup::candidates::Finder;
use crate::jobs::lookup::entries::Entries;
use crate::jobs::lookup::queries::{self, Queries};
use crate::jobs::lookup::rank::Weights;
use crate::jobs::lookup::register::{USUAL_TOP, check_top};
use crate::jobs::lookup::rules::Ruling;
use crate::jobs::lookup::{MatchModel, Register, learn};
use crate::jobs::pipeline::{Listener, Stages};
use crate::resolve::labels;
use crate::{Error, Judge, JudgeSummary, Progress, Result};

/// A job that matches a file of queries. Set its options, and then start it with [`MatchJob::run`].
#[must_use]
pub struct MatchJob<'a> {
    pub(in crate::jobs::lookup) register: &'a Register,
    input: Input,
    top: usize,
    earlier: Option<PathBuf>,
    decisions: Option<Input>,
    judge: Option<Judge>,
    listener: Listener,
}

impl Register {
    /// Prepares a job that matches every record of an input. Unless the register already has a
    /// learned model, the job first learns one from those records.
    pub fn match_all(&self, queries: Input) -> MatchJob<'_> {
        let listener = Box::new(|_: &Progress| {});
        MatchJob {
            register: self,
            input: queries,
            top: USUAL_TOP,
            earlier: None,
            decisions: None,
            judge: None,
            listener,
        }
    }
}

impl MatchJob<'_> {
    /// Sets how many candidates are listed for each query. The default is 5, and the most is 20.
    pub fn top(self, top: usize) -> Self {
        Self { top, ..self }
    }

    /// Makes the job obey the `decisions.csv` and the `judge.csv` in the folder of an earlier match,
    /// if those files exist.
    pub fn after(self, folder: impl Into<PathBuf>) -> Self {
        Self { earlier: Some(folder.into()), ..self }
    }

    /// Makes the job obey these decisions, in place of any in the folder given to [`Self::after`].
    /// Each row names a query and an entry in `id_l` and `id_r`, and has a `label`.
    pub fn decisions(self, input: Input) -> Self {
        Self { decisions: Some(input), ..self }
    }

    /// Has a language model answer the doubtful queries, as [`Job::judge`](crate::Job::judge) does.
    pub fn judge(self, judge: Judge) -> Self {
        Self { judge: Some(judge), ..self }
    }

    /// Reports the job's progress to a listener, as [`Job::on_progress`](crate::Job::on_progress)
    /// does.
    pub fn on_progress(self, listener: impl Fn(&Progress) + Send + Sync + 'static) -> Self {
        Self { listener: Box::new(listener), ..self }
    }

    /// Answers every query. Nothing is written until [`Matches::write`].
    pub fn run(&self) -> Result<Matches> {
        check_top(self.top)?;
        self.judge.iter().try_for_each(Judge::check)?;
        let index = &*self.register.index;
        let mut stages = Stages::new(&self.listener);
        stages.seconds.clone_from(&self.register.seconds);
        let (mut table, model) = stages.run("align", || index.pool.install(|| self.read()))?;
        let both = both_sources(&table, &index.entries)?;
        let mut decisions = self.read_decisions(&both, &mut table)?;
        let queries = stages.run("clean", || Queries::new(&table, &model.columns, index))?;
        table.notes.warnings.extend(self.obey_rules(&mut decisions, &queries, &both)?);
        table.files.extend(index.config.rules.aliases.clone().filter(|file| file.exists()));
        let (model, found) = match self.register.is_learned {
            true => (model, learn::Found::default()),
            false => {
                stages.run("train", || index.pool.install(|| learn::model(model, &queries, index)))
            }
        };

        let learns = !self.register.is_learned;
        let ranker = Ranker { index, queries: &queries, top: self.top };
        let rows = Vec::from_iter(table.rows());
        let untaught = model;
        let teach = |decisions: &Decisions| match learns {
            true => ranker.taught(&untaught, decisions),
            false => untaught.clone(),
        };
        let mut model = teach(&decisions);
        let mut ranked = stages.run_counting("score", rows.len(), |advance| {
            ranker.rank_all(&rows, &model, &found, &decisions, advance)
        });

        let inputs = [&table.files[..], &index.entries.records.files].concat();
        let file = AnswersFile::of(self.judge.as_ref(), self.earlier.as_ref(), &inputs)?;
        let answers = file.read()?;
        let (mut judged, mut judge) = (Vec::new(), None);
        if self.judge.is_some() || !answers.is_empty() {
            let exhibits = judging::exhibits(&both, &queries, index)?;
            let mut hearing = Hearing::new(self.judge.as_ref(), exhibits, answers);
            let weights = Weights::of(&untaught, &queries);
            let finder = RefCell::new(Finder::new(index, &untaught, &queries));
            let has_conflict = |query, entry| {
                let candidates = finder.borrow_mut().find(&[query], &[]);
                let mut records = candidates.iter().flatten().filter(|found| found.entry == entry);
                // An entry that is no longer found cannot be checked, so it counts as conflicting.
                records.all(|record| weights.has_conflict(record))
            };
            let case = MatchCase {
                index,
                queries: &queries,
                order: &table.order,
                ranked: &ranked,
                people: &decisions,
                has_conflict: &has_conflict,
                revised: &|decisions| ranker.revised(&ranked, &teach(decisions), decisions),
            };
            stages.run_counting("judge", hearing.allowance(), |advance| {
                hearing.hold(&case, &mut |answers| file.add(answers), advance)
            })?;
            (decisions, judged) = case.admit(hearing.standing()?);
            model = teach(&decisions);
            ranked =
                stages.run("score", || ranker.rank_all(&rows, &model, &found, &decisions, &|_| ()));
            let (summary, warnings) = hearing.summary();
            table.notes.warnings.extend(warnings.into_iter().chain(file.warning(summary.asked)));
            judge = Some(JudgeSummary { obeyed: judged.len(), ..summary });
        }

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
            judged,
            learns,
            summary,
        };
        matches.summary =
            index.pool.install(|| MatchSummary::of(&matches, &queries, stages.seconds));
        matches.summary.judge = judge;
        Ok(matches)
    }

    /// Reads the queries. Returns them with a copy of the register's model that records which of
    /// their columns correspond to which of the register's.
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
        if let Some(subject) =
            subject.filter(|column| index.entries.records.column(column).is_err())
        {
            table.column(subject).map(drop)?;
        }
        let learned = self.register.is_learned.then_some(&model.columns);
        let columns = queries::align(&table, stated.input.subject.as_ref(), learned, index)?;
        Ok((table, MatchModel { columns, ..MatchModel::clone(model) }))
    }

    /// Reads the decisions that the job must obey, and adds any warnings about them to `queries`.
    fn read_decisions(&self, both: &Table, queries: &mut Table) -> Result<Decisions> {
        let usual = labels::decisions_in(self.earlier.as_ref())?;
        let Some(input) = self.decisions.clone().or(usual.map(Input::path)) else {
            return Ok(Decisions::default());
        };
        let (decided, unknown) = labels::read_decisions(&input, &Directory::of(both)?)?;
        let labels = Vec::from_iter(decided.into_iter().map(|decision| decision.label));
        let decisions = decisions::of(&labels, queries.len());
        let within_one =
            labels.iter().filter(|label| query_and_entry(label.rows, queries.len()).is_none());
        let within_one = within_one.count();
        let within_one = (within_one > 0).then(|| {
            format!(
                "{}: decisions left out because they pair two queries or two entries: {within_one}",
                input.describe()
            )
        });
        let unsure = labels::row_number_warning(&input, both);
        let contested = decisions::contradiction(&decisions, both)?;
        queries
            .notes
            .warnings
            .extend([unknown, within_one, contested, unsure].into_iter().flatten());
        queries.files.extend(input.file().map(Into::into));
        Ok(decisions)
    }

    /// Drops the decisions that a rule overrules. Returns warnings of those, and of rules that have
    /// nothing to read in the queries.
    fn obey_rules(
        &self,
        decisions: &mut Decisions,
        queries: &Queries,
        both: &Table,
    ) -> Result<Vec<String>> {
        let index = &*self.register.index;
        let mut overruled = Vec::new();
        for (&query, decided) in decisions.iter_mut() {
            let ruling = |entry| queries.marks.ruling(query, entry, &index.marks);
            let aliased = queries
                .marks
                .aliased(query, &index.marks)
                .iter()
                .map(|&profile| index.entry_of[profile]);
            let aliased =
                Vec::from_iter(aliased.filter(|&entry| ruling(entry) == Some(Ruling::Aliased)));
            decided.retain(|&entry, &mut is_same| {
                let holds = match ruling(entry) {
                    Some(Ruling::Aliased) => is_same || aliased.len() > 1,
                    Some(Ruling::Forbidden(_)) => !is_same,
                    None => !is_same || aliased.is_empty(),
                };
                overruled.extend((!holds).then_some((query, entry)));
                holds
            });
        }
        let mut warnings = Vec::new();
        if let Some(&(query, entry)) = overruled.iter().min() {
            let (name, id) = (both.record_names(&[query])?.remove(0), index.entries.id(entry));
            let ruling = queries.marks.ruling(query, entry, &index.marks);
            let why = ruling.map_or("are parted by --aliases".into(), Ruling::finding);
            warnings.push(format!(
                "decisions left out because a rule overrules them: {} ({name} and entry {id} {why})",
                overruled.len()
            ));
        }
        let unread = index
            .config
            .rules
            .never_across
            .iter()
            .filter(|column| !queries.table.has_values(column));
        warnings.extend(unread.map(|column| format!("no query has a value in `{column}`, so --never-across parts nothing; if it has another name there, map it under [input.rename]")));
        Ok(warnings)
    }
}

/// Builds one table of the queries' ids followed by the entries' ids. Decisions and truths name
/// records of two sources, and are looked up in this table.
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
