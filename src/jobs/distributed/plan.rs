//! The plan that the driver sends to every worker: the config, the model, and sums over the whole
//! input. The plan stays small however many records there are.

use std::sync::Arc;

use polars::prelude::*;
use serde::{Deserialize, Serialize};

use super::messages::{Message, Outbox};
use super::{binaries, integers};
use crate::base::ids::ProfileId;
use crate::base::packed::Lists;
use crate::config::{Config, Kind};
use crate::io::table::{DateOrders, Table, adopt_renames, path_of};
use crate::prepare::field::{Cleaner, Counted, Frequencies, Profiles, Reading, date_orders};
use crate::prepare::infer;
use crate::resolve::merge::{Curation, Notation, Totals};
use crate::score::block;
use crate::score::block::search::SearchPlan;
use crate::score::compare::{Comparers, Groups};
use crate::score::matcher::{MatchPlan, Matcher};
use crate::score::model::Model;
use crate::score::model::pooled::{Pool, Seen};
use crate::{Error, Job, Result};

/// What every worker must know of a run. The driver fills in the fields as the run proceeds.
#[derive(Clone, Serialize, Deserialize)]
pub struct Plan {
    #[serde(with = "with_aliases")]
    pub(super) config: Config,
    /// The model that the user gave, or else the trained one. It is `None` until training ends.
    pub model: Option<Model>,
    /// The columns that identify a record. The list is empty if row numbers serve as ids.
    pub id_columns: Vec<String>,
    /// How many profiles (distinct records, after cleaning) the input has.
    pub profiles: u32,
    /// How many profiles go in one bucket.
    pub bucket_size: u32,
    /// Warnings that a person should read before trusting the result.
    pub warnings: Vec<String>,
    pub(super) date_orders: DateOrders,
    notation: Notation,
    totals: Totals,
    sums: Vec<(SumOf, u64)>,
}

/// Sends a config together with its aliases, since a worker may not have their file.
mod with_aliases {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use crate::config::Config;

    pub fn serialize<S: Serializer>(config: &Config, serializer: S) -> Result<S::Ok, S::Error> {
        (config, &config.rules.alias_list).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Config, D::Error> {
        let (mut config, aliases) = <(Config, _)>::deserialize(deserializer)?;
        config.rules.alias_list = aliases;
        Ok(config)
    }
}

/// Names a quantity that the workers contribute to and the driver adds up.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub(super) enum SumOf {
    /// The total of one kind of count, in the field at this position.
    Total(usize, Counted),
    /// The number of holders of all values, for the term frequencies of the comparison at this
    /// position.
    Holders(usize),
    /// The sum of the squares of each value's number of holders, for the comparison at this
    /// position.
    SquaredHolders(usize),
    /// How many candidate pairs blocking has proposed.
    Proposed,
    /// How often the workers saw one pattern of comparison levels, for training.
    Seen(Seen),
}

#[derive(Serialize, Deserialize)]
pub(super) struct Sum(SumOf, u64);

impl Message for Sum {
    const TOPIC: &str = "sum";
}

impl Sum {
    pub fn rows(sums: Vec<Self>) -> Result<DataFrame> {
        let names: Result<Vec<_>, _> =
            sums.iter().map(|Sum(sum_of, _)| postcard::to_stdvec(sum_of)).collect();
        let amounts = Vec::from_iter(sums.iter().map(|Sum(_, amount)| *amount as i64));
        Ok(df!("name" => names.map_err(Error::internal)?, "amount" => amounts)?)
    }

    fn of_rows(rows: &DataFrame) -> Result<Vec<(SumOf, u64)>> {
        let sum_of = |(name, amount)| {
            Ok((postcard::from_bytes(name).map_err(Error::internal)?, amount as u64))
        };
        binaries(rows, "name")?.into_iter().zip(integers(rows, "amount")?).map(sum_of).collect()
    }
}

impl Outbox {
    /// Sends the driver an amount to add to one of its sums.
    pub(super) fn add(&mut self, sum_of: SumOf, amount: u64) -> Result<()> {
        self.send(0, &Sum(sum_of, amount))
    }
}

impl Plan {
    /// Starts a plan from a job's config and model, and refuses the options that do not work on
    /// Spark. `columns` is an empty frame with the input's columns.
    pub fn new(job: &Job, columns: &DataFrame, bucket_size: u32) -> Result<Self> {
        let mut config = job.config_with_aliases(Config::default())?;
        if job.model.is_none() {
            crate::score::compare::choose_name_model(&mut config)?;
        }
        adopt_renames(columns, &mut config.input)?;
        if config.semantic.is_some() {
            return Err(Error::config("embeddings are not searched on Spark")
                .mend("leave out [semantic], or run on one machine"));
        } else if config.model.labels.is_some() || config.model.label_column.is_some() {
            return Err(Error::config("training on Spark reads no labels")
                .mend("train on one machine with a part of the records, and pass that model"));
        } else if !config.rules.distinct.is_empty() {
            return Err(Error::config(
                "Spark takes one source, so `distinct` would leave nothing to merge",
            )
            .mend("leave out rules.distinct, or run on one machine"));
        } else if config.output.lineage {
            return Err(Error::config("Spark gives no lineage")
                .mend("leave out output.lineage, or run on one machine"));
        } else if config.output.members {
            return Err(Error::config("Spark gives no table of members").mend(
                "leave out output.members, and join `.clusters` with the input on its id column",
            ));
        }
        let mut id_columns = config.input.id.clone();
        if id_columns.is_empty() && path_of("id", columns, &config.input).is_ok() {
            id_columns.push("id".into());
        }
        let model = job.model.clone();
        let warnings = Vec::new();
        let date_orders = DateOrders::default();
        let sums = Vec::new();
        Ok(Self {
            config,
            model,
            id_columns,
            profiles: 0,
            bucket_size,
            warnings,
            date_orders,
            notation: Notation::default(),
            totals: Totals::default(),
            sums,
        })
    }

    /// Returns whether the user named the id columns, in which case row numbers must not replace
    /// them.
    pub fn needs_ids(&self) -> bool {
        !self.config.input.id.is_empty()
    }

    /// Returns the path through the input's nested structs that leads to a flattened column.
    pub fn path_of(&self, column: &str, columns: &DataFrame) -> Result<Vec<String>> {
        path_of(column, columns, &self.config.input)
    }

    /// Returns the path of the subject's column, such as `supplier.name`, if inference needs a
    /// second sample. That sample holds all the rows of a few names, which shows whether rows of
    /// one name share their other values.
    pub fn subject(&self, sample: &DataFrame) -> Result<Option<Vec<String>>> {
        let (mut config, mut table) = (self.config.clone(), self.table_of(sample)?);
        infer::derive(&mut config, &mut table)?;
        let column = infer::subject_column(&config, &table)?;
        let records = unwrapped(sample)?;
        Ok(column.and_then(|column| self.path_of(&config.input_column(&column), &records).ok()))
    }

    /// Infers from two samples what the config leaves out, how dates are written, and which columns
    /// hold amounts. `records` is the number of records in the whole input.
    pub fn complete(
        &mut self,
        sample: &DataFrame,
        namesakes: &DataFrame,
        records: usize,
    ) -> Result<()> {
        let mut table = self.table_of(sample)?;
        infer::derive(&mut self.config, &mut table)?;
        let namesakes = self.table_of(namesakes)?;
        self.config =
            infer::complete_from_samples(self.config.clone(), &table, &namesakes, records)?;
        let layout = Layout::of(self);
        let mut dated = layout.matching.recipes().clone();
        for column in self.config.merge.ranked_columns() {
            dated.insert(vec![Reading::new(column, Cleaner::Of(Kind::Date))]);
        }
        self.date_orders = date_orders(&table, &dated)?;
        Curation { notation: self.notation, totals: self.totals, .. } =
            Curation::found_in(&table, &self.config)?;
        self.warnings.extend(self.config.inferred.warnings.iter().cloned());
        self.warnings.extend(table.renamed.iter().map(ToString::to_string));
        // A model that does not fit its config is refused here, once, so that the same error is not
        // raised on every worker.
        match self.model {
            Some(_) => self.matcher()?.scorer(&layout.no_profiles()).map(drop),
            None => Ok(()),
        }
    }

    /// Adds the workers' sums to the plan. `sums` has the columns `name` and `amount`.
    pub fn add_sums(&mut self, sums: &DataFrame) -> Result<()> {
        self.sums.extend(Sum::of_rows(sums)?);
        Ok(())
    }

    /// Trains the model by expectation-maximisation, from the summed counts of the patterns that
    /// the workers observed.
    pub fn train(&mut self, sums: &DataFrame) -> Result<()> {
        let seen = Sum::of_rows(sums)?.into_iter().filter_map(|(sum_of, count)| match sum_of {
            SumOf::Seen(seen) => Some((seen, count)),
            _ => None,
        });
        let no_profiles = Layout::of(self).no_profiles();
        let (model, em) = self.pool().train(seen, &self.comparers(&no_profiles))?;
        self.warnings.extend(em.warning());
        self.model = Some(model);
        Ok(())
    }

    /// Builds a table from rows that have the columns `number` and `record`.
    pub(super) fn table_of(&self, rows: &DataFrame) -> Result<Table> {
        let numbers = integers(rows, "number")?;
        let mut table =
            Table::of_partition(&unwrapped(rows)?, &self.config.input, &self.id_columns, &numbers)?;
        table.derive(&self.config.derived);
        table.date_orders.clone_from(&self.date_orders);
        Ok(table)
    }

    /// Returns what the sample showed about the columns that are merged.
    pub(super) fn curation(&self) -> Curation {
        let (notation, totals) = (self.notation.clone(), self.totals.clone());
        Curation { notation, totals, ..Curation::default() }
    }

    pub(super) fn buckets(&self) -> u32 {
        self.profiles.div_ceil(self.bucket_size).max(1)
    }

    pub(super) fn bucket_of(&self, profile: ProfileId) -> u32 {
        profile.0 / self.bucket_size
    }

    pub(super) fn sum(&self, wanted: SumOf) -> u64 {
        self.sums.iter().filter(|(sum_of, _)| *sum_of == wanted).map(|(_, amount)| amount).sum()
    }

    pub(super) fn pool(&self) -> Pool<'_> {
        Pool {
            config: &self.config,
            profiles: self.profiles as usize,
            proposed: self.sum(SumOf::Proposed),
        }
    }

    /// Returns the comparers for some profiles. Their idea of how frequent a typical value is comes
    /// from the whole input, and not from these profiles alone.
    pub(super) fn comparers<'a>(&self, profiles: &'a Profiles) -> Comparers<'a> {
        let mut comparers = Comparers::new(&self.config, profiles);
        comparers.set_usual_frequencies((0..).map(|comparison| {
            match self.sum(SumOf::Holders(comparison)) as f64 {
                0.0 => Some(1.0),
                holders => {
                    Some(self.sum(SumOf::SquaredHolders(comparison)) as f64 / holders.powi(2))
                }
            }
        }));
        comparers
    }

    /// Returns a matcher for the plan's model. The matcher holds no frequencies, because each
    /// profile carries the counts of its values with it.
    pub(super) fn matcher(&self) -> Result<Matcher> {
        let model =
            self.model.as_ref().ok_or_else(|| Error::internal("no model has been trained"))?;
        Ok(Matcher::new(MatchPlan::new(self.config.clone()), model.clone(), None))
    }
}

/// Turns the struct column `record` into a frame with a column for each of its members.
fn unwrapped(rows: &DataFrame) -> Result<DataFrame> {
    Ok(rows.column("record")?.struct_()?.clone().unnest())
}

/// The fields that a config reads, and what must be counted and searched in them. A field is
/// identified by its position in the match plan's recipes.
pub(super) struct Layout {
    pub matching: MatchPlan,
    /// Each kind of count that comparing needs, with the position of the field that is counted.
    pub count_tables: Vec<(usize, Counted)>,
    pub searches: Vec<SearchedField>,
}

/// A blocking rule that searches for similar values, and the field that the rule searches. Both are
/// given by position.
#[derive(Clone, Copy)]
pub(super) struct SearchedField {
    pub rule: usize,
    pub field: usize,
}

impl Layout {
    pub fn of(Plan { config, .. }: &Plan) -> Self {
        let mut layout = Self {
            matching: MatchPlan::new(config.clone()),
            count_tables: Vec::new(),
            searches: Vec::new(),
        };
        // Comparers ask for every count that they would use, even when they have no profiles. So
        // building them on no profiles records which counts are needed.
        let frequencies = Arc::new(Frequencies::default());
        let no_profiles = layout.no_profiles().counted_by(Some(&frequencies));
        drop((layout.matching.comparers(&no_profiles), Groups::of(config, &no_profiles)));
        for (field, counted) in frequencies.recorded() {
            // The field that supplies a comparison's term frequencies can depend on the records, so
            // every field is counted.
            let fields = if let Counted::Holders(_) = counted {
                0..layout.matching.recipes().len()
            } else {
                field..field + 1
            };
            layout.count_tables.extend(fields.map(|field| (field, counted)));
        }
        for (position, rule) in config.blocking.iter().enumerate() {
            let field = SearchPlan::of(rule, 0, config.scale).and_then(|_| {
                layout.matching.recipes().get_index_of(&block::recipes(rule, config)[0])
            });
            layout.searches.extend(field.map(|field| SearchedField { rule: position, field }));
        }
        layout
    }

    fn no_profiles(&self) -> Profiles {
        Profiles::read(self.matching.recipes().clone(), &[], Lists::default())
    }
}
