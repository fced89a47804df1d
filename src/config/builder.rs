//! Builds a config in Rust code, with typed methods in place of TOML keys.

use super::{
    CanopyRule, Comparison, Config, EntityLevel, KeyPart, KeyRule, Kind, Level, Linkage, MergeRule,
    NeighbourRule, Preset, Rule, Sql, SqlLevel, Stated, Test,
};
use crate::Result;

/// A [`Config`] that is yet to be checked. Any key that has no method here can be given to
/// [`Job::set`](crate::Job::set).
///
/// ```
/// use onefold::config::{BlockingRule, Comparison, Kind, MergeRule, Preset, Test};
/// use onefold::polars::df;
/// use onefold::{Config, Input, Job};
///
/// let config = Config::builder()
///     .id(["ref"])
///     .column("zip", Kind::Postcode)
///     .compare(Comparison::preset(Preset::OrganisationName, ["firm"]).term_frequency(true))
///     .compare(Comparison::ladder(["zip"], [Test::Exact {}, Test::Prefix { length: 3 }]))
///     .block(BlockingRule::neighbours("firm", 5))
///     .block(BlockingRule::key(["zip"]).max_size(20))
///     .merge("firm", MergeRule::Longest)
///     .build()?;
///
/// let firms = df!(
///     "ref" => ["a", "b", "c"],
///     "firm" => ["Alderney Valves", "Alderney Valves Limited", "Brook Dental Care"],
///     "zip" => ["LS11 5DD", "ls115dd", "TR1 2HB"],
/// )?;
/// let outcome = Job::dedupe([Input::frame(firms)]).config(config).run()?;
/// let names = outcome.deduplicated().column("firm")?.str()?;
/// assert_eq!(names.get(0), Some("Alderney Valves Limited"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct ConfigBuilder {
    config: Config,
    /// The sections that a method has set. In a sync, the other sections stay as the store has
    /// them.
    sections: Vec<String>,
}

impl Config {
    /// Starts an empty config, in which everything is left to be inferred.
    pub fn builder() -> ConfigBuilder {
        ConfigBuilder { config: Self::default(), sections: Vec::new() }
    }
}

impl ConfigBuilder {
    /// Names the columns that make a record's id.
    pub fn id(self, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.set("input", |config| config.input.id = names(columns))
    }

    /// Names the column of what is to be deduplicated, where the comparisons are inferred.
    pub fn subject(self, column: impl Into<String>) -> Self {
        self.set("input", |config| config.input.subject = Some(column.into()))
    }

    /// Says what makes two organisations the same. Otherwise that is inferred.
    pub fn level(self, level: EntityLevel) -> Self {
        self.set("model", |config| config.model.level = Some(level))
    }

    /// Says what a column holds.
    pub fn column(self, name: impl Into<String>, kind: Kind) -> Self {
        self.set("columns", |config| _ = config.columns.insert(name.into(), kind))
    }

    /// Names a column that SQL computes from each record, such as `split_part(email, '@', 2)`.
    /// Matching can use it as it does a column of the input.
    pub fn derive(self, name: impl Into<String>, sql: impl Into<String>) -> Self {
        self.set("derived", |config| _ = config.derived.insert(name.into(), Sql::new(sql)))
    }

    /// Adds a comparison. Once there is one, none is inferred without [`Self::infer_comparisons`].
    pub fn compare(self, comparison: Comparison) -> Self {
        self.set("comparisons", |config| config.comparisons.push(comparison.with_columns_of_sql()))
    }

    /// Sets whether the comparisons that are added here come on top of the inferred ones.
    pub fn infer_comparisons(self, infers: bool) -> Self {
        self.set("infer", |config| config.infer.comparisons = infers)
    }

    /// Sets whether the blocking rules that are added here come on top of the inferred ones.
    pub fn infer_blocking(self, infers: bool) -> Self {
        self.set("infer", |config| config.infer.blocking = infers)
    }

    /// Keeps a column out of the inferred comparisons.
    pub fn ignore(self, column: impl Into<String>) -> Self {
        self.set("infer", |config| config.infer.ignore.push(column.into()))
    }

    /// Adds a blocking rule. Once there is one, none is inferred without [`Self::infer_blocking`].
    pub fn block(self, rule: BlockingRule) -> Self {
        self.set("blocking", |config| config.blocking.push(rule.0))
    }

    /// Sets the match probability from which records merge.
    pub fn threshold(self, probability: f64) -> Self {
        self.set("cluster", |config| config.cluster.threshold = probability)
    }

    /// Sets the match probability from which records that stay apart are queued for review.
    pub fn review_threshold(self, probability: f64) -> Self {
        self.set("cluster", |config| config.cluster.review_threshold = Some(probability))
    }

    /// Chooses how scored pairs become clusters.
    pub fn linkage(self, method: Linkage) -> Self {
        self.set("cluster", |config| config.cluster.method = method)
    }

    /// Chooses which of an entity's values its row gets in one column.
    pub fn merge(self, column: impl Into<String>, rule: MergeRule) -> Self {
        self.set("merge", |config| _ = config.merge.columns.insert(column.into(), rule))
    }

    /// Says that a source has no duplicates, so that no two of its records share an entity.
    pub fn distinct(self, source: impl Into<String>) -> Self {
        self.set("rules.distinct", |config| config.rules.distinct.push(source.into()))
    }

    /// Says that records with different values in a column never share an entity.
    pub fn never_across(self, column: impl Into<String>) -> Self {
        self.set("rules.never_across", |config| config.rules.never_across.push(column.into()))
    }

    /// Names a table with the columns `name` and `entity`, which says what entity each name is.
    pub fn aliases(self, file: impl Into<std::path::PathBuf>) -> Self {
        self.set("rules.aliases", |config| config.rules.aliases = Some(file.into()))
    }

    /// Names the column that says what a record is worth. An entity's row has its sum.
    pub fn weight(self, column: impl Into<String>) -> Self {
        self.set("merge", |config| config.merge.weight = Some(column.into()))
    }

    /// Sets whether a run also writes every record with its entity, as `members.parquet`.
    pub fn members(self, members: bool) -> Self {
        self.set("output", |config| config.output.members = members)
    }

    /// Checks the settings against each other. Columns are checked once there is an input.
    pub fn build(self) -> Result<Config> {
        self.config.check()?;
        Ok(Config { stated: Stated(Some(self.sections)), ..self.config })
    }

    fn set(mut self, section: &str, change: impl FnOnce(&mut Config)) -> Self {
        change(&mut self.config);
        self.sections.push(section.into());
        self
    }
}

impl Comparison {
    /// Makes a comparison of some columns with a preset's ready-made levels.
    pub fn preset(preset: Preset, columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { columns: names(columns), preset: Some(preset), ..Self::default() }
    }

    /// Makes a comparison with one level for each test, and a last level for the pairs that pass
    /// none.
    pub fn ladder(
        columns: impl IntoIterator<Item = impl Into<String>>,
        tests: impl IntoIterator<Item = Test>,
    ) -> Self {
        tests.into_iter().fold(Self { columns: names(columns), ..Self::default() }, Self::then)
    }

    /// Adds a level to a ladder, for the pairs that pass a test.
    pub fn then(mut self, test: Test) -> Self {
        self.levels.push(Level::Test(test));
        self
    }

    /// Adds a level to a ladder, for the pairs of which a condition in SQL is true.
    ///
    /// ```
    /// use onefold::Config;
    /// use onefold::config::{BlockingRule, Comparison, Test};
    ///
    /// let email = Comparison::ladder(["email"], [Test::Exact {}])
    ///     .then_named_sql("domain", "domain_l = domain_r")
    ///     .then_sql("levenshtein(email_l, email_r) <= 2");
    /// let config = Config::builder()
    ///     .derive("domain", "nullif(split_part(lower(email), '@', 2), '')")
    ///     .compare(email)
    ///     .block(BlockingRule::sql("left(domain, 6)"))
    ///     .infer_comparisons(true)
    ///     .infer_blocking(true)
    ///     .ignore("email")
    ///     .build()?;
    /// assert!(config.to_toml().contains("levenshtein(email_l, email_r) <= 2"));
    /// # Ok::<(), onefold::Error>(())
    /// ```
    pub fn then_sql(self, sql: impl Into<String>) -> Self {
        self.with_sql(None, sql.into(), false)
    }

    /// Adds a level as [`Self::then_sql`] does, with a name to show in place of the SQL.
    pub fn then_named_sql(self, name: impl Into<String>, sql: impl Into<String>) -> Self {
        self.with_sql(Some(name.into()), sql.into(), false)
    }

    /// Adds Splink's null level to a ladder: the pairs of which the SQL is true have nothing to
    /// compare. Without one, those are the pairs in which a record has none of the columns.
    pub fn then_null_level(self, sql: impl Into<String>) -> Self {
        self.with_sql(None, sql.into(), true)
    }

    fn with_sql(mut self, name: Option<String>, sql: String, is_null_level: bool) -> Self {
        self.levels.push(Level::Sql(SqlLevel { name, sql: Sql::new(sql), is_null_level }));
        self
    }

    /// Names the comparison. Without a name, it is called after its first column.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Sets whether agreement on a rare value counts for more than agreement on a common one.
    pub fn term_frequency(self, term_frequency: bool) -> Self {
        Self { term_frequency, ..self }
    }
}

/// A way to find the pairs that are worth comparing.
#[derive(Debug, Clone)]
#[must_use]
pub struct BlockingRule(Rule);

impl BlockingRule {
    /// Pairs the records that agree in all these columns.
    pub fn key(columns: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self::of_parts(names(columns).into_iter().map(KeyPart::Whole).collect())
    }

    /// Pairs the records whose values in a column have the same first `length` characters.
    pub fn prefix(column: impl Into<String>, length: usize) -> Self {
        Self::of_parts(vec![KeyPart::Prefix { column: column.into(), prefix: length }])
    }

    /// Pairs the records that agree in a value that SQL computes, such as `left(name, 3)`. It also
    /// takes equalities as Splink writes them, such as `l.town = r.town AND l.year = r.year`.
    pub fn sql(sql: impl Into<String>) -> Self {
        Self(Rule::Key(KeyRule { sql: Some(Sql::new(sql)), ..Default::default() }))
    }

    /// Pairs each record with those that have its value in a column, or one of the `count` values
    /// nearest to it in spelling.
    pub fn neighbours(column: impl Into<String>, count: usize) -> Self {
        Self(Rule::Neighbours(NeighbourRule { column: column.into(), count, ..Default::default() }))
    }

    /// Pairs the records whose values DBSCAN puts in one cluster by their words. `eps` is the
    /// greatest cosine distance between neighbours.
    pub fn canopies(column: impl Into<String>, eps: f64) -> Self {
        Self(Rule::Canopies(CanopyRule { column: column.into(), eps, ..Default::default() }))
    }

    /// Sets the most records that a block may have. In a larger block, each record is paired only
    /// with those near it in sorted order.
    pub fn max_size(mut self, max_size: usize) -> Self {
        match &mut self.0 {
            Rule::Canopies(rule) => rule.max_size = max_size,
            Rule::Neighbours(rule) => rule.max_size = max_size,
            Rule::Key(rule) => rule.max_size = max_size,
            Rule::Semantic(rule) => rule.max_size = max_size,
        }
        self
    }

    fn of_parts(columns: Vec<KeyPart>) -> Self {
        Self(Rule::Key(KeyRule { columns, ..Default::default() }))
    }
}

fn names(columns: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    columns.into_iter().map(Into::into).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_built_config_equals_the_same_toml() {
        let built = Config::builder()
            .id(["ref"])
            .column("zip", Kind::Postcode)
            .compare(Comparison::preset(Preset::Place, ["zip"]).named("area").term_frequency(true))
            .compare(Comparison::ladder(["title"], [Test::Levenshtein { at_most: 2 }]))
            .block(BlockingRule::key(["zip", "title"]).max_size(7))
            .derive("code", "left(title, 2)")
            .compare(
                Comparison::default()
                    .then_null_level("code_l IS NULL")
                    .then_named_sql("same", "code_l = code_r")
                    .then_sql("code_l = zip_r"),
            )
            .infer_comparisons(true)
            .infer_blocking(true)
            .ignore("fax")
            .block(BlockingRule::sql("lower(code)"))
            .block(BlockingRule::prefix("title", 3))
            .block(BlockingRule::neighbours("title", 4).max_size(8))
            .block(BlockingRule::canopies("title", 0.2).max_size(9))
            .threshold(0.8)
            .review_threshold(0.3)
            .linkage(Linkage::ConnectedComponents)
            .merge("title", MergeRule::Newest("seen".into()));
        let written = "
            input.id = ['ref']
            columns.zip = 'postcode'
            comparisons = [
                { name = 'area', columns = ['zip'], preset = 'place', term_frequency = true },
                { columns = ['title'], levels = [{ test = 'levenshtein', at_most = 2 }] },
                { levels = [
                    { sql = 'code_l IS NULL', is_null_level = true },
                    { sql = 'code_l = code_r', name = 'same' },
                    { sql = 'code_l = zip_r' },
                ] },
            ]
            derived.code = 'left(title, 2)'
            infer = { comparisons = true, blocking = true, ignore = ['fax'] }
            blocking = [
                { rule = 'key', columns = ['zip', 'title'], max_size = 7 },
                { rule = 'key', sql = 'lower(code)' },
                { rule = 'key', columns = [{ column = 'title', prefix = 3 }] },
                { rule = 'neighbours', column = 'title', count = 4, max_size = 8 },
                { rule = 'canopies', column = 'title', eps = 0.2, max_size = 9 },
            ]
            cluster = { threshold = 0.8, review_threshold = 0.3, method = 'connected_components' }
            merge.columns.title = { newest = 'seen' }";
        assert_eq!(built.build().unwrap(), Config::from_toml(written).unwrap());
    }

    #[test]
    fn it_is_checked_and_leaves_other_sections_to_a_store() {
        assert!(
            Config::builder().threshold(1.5).build().unwrap_err().to_string().contains("threshold")
        );
        let stored = Config::builder().column("zip", Kind::Postcode);
        let both = stored.clone().threshold(0.9).build().unwrap();
        assert_eq!(
            Config::builder().threshold(0.9).build().unwrap().over(stored.build().unwrap()),
            both
        );
    }
}
