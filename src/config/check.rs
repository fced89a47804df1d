//! Checks a config before any work is done. An error names the first thing that is wrong, where it
//! is, and how to mend it.

use indexmap::IndexSet;

use super::{
    ClusterOptions, Comparison, Config, ExactKey, ExactOptions, InferOptions, KeyPart, MergeRule,
    NeighbourRule, Rule, SemanticRule, TypeOptions, same_column,
};
use crate::{Error, Result};

/// The most comparisons that a config may have. A pair's levels are packed into 128 bits, five for
/// each comparison.
pub(crate) const MOST_COMPARISONS: usize = 25;

/// Turns a TOML error into one with a line number and, for a misspelt name, the nearest one.
pub(super) fn explain(error: &toml::de::Error, text: Option<&str>) -> Error {
    let message = error.message();
    let mut start = error.span().map_or(0, |span| span.start);
    let mut quoted = message.split('`').skip(1).step_by(2);
    let explained = match quoted.next() {
        Some(given) if message.starts_with("unknown") => {
            // In a tagged table, such as a blocking rule, the error's span is the table's header.
            // So the key itself is sought from there on.
            start += text.and_then(|text| text[start..].find(given)).unwrap_or(0);
            let what = if message.starts_with("unknown field") { "key" } else { "value" };
            Error::config(format!("unknown {what} `{given}`")).suggest(given, quoted)
        }
        _ => {
            Error::config(message).mend("`onefold init INPUT` prints a valid config to start from")
        }
    };
    match text {
        Some(text) => explained.at(format!("line {}", text[..start].matches('\n').count() + 1)),
        None => explained,
    }
}

/// Unless `holds`, returns an error that says that `key` must be as `expected`.
pub(super) fn require(holds: bool, key: &str, expected: &str) -> Result<()> {
    if holds {
        return Ok(());
    }
    Err(Error::config(format!("`{key}` is not valid")).mend(format!("it must be {expected}")))
}

pub(super) fn require_probability(value: f64, key: &str) -> Result<()> {
    require(value > 0.0 && value < 1.0, key, "above 0 and below 1")
}

impl Config {
    /// Checks what can be checked without the input.
    pub(crate) fn check(&self) -> Result<()> {
        self.check_sql()?;
        self.check_infer()?;
        for (rule, number) in self.blocking.iter().zip(1..) {
            check_rule(rule).map_err(|error| error.at(format!("blocking rule {number}")))?;
        }
        for (position, comparison) in self.comparisons.iter().enumerate() {
            let repeated = self.comparisons[..position]
                .iter()
                .any(|earlier| earlier.name() == comparison.name());
            require(!repeated, "name", "different for each comparison")
                .and_then(|()| self.check_comparison(comparison))
                .map_err(|error| error.at(comparison.place(position)))?;
        }
        let at_most = format!("at most {MOST_COMPARISONS}");
        require(self.comparisons.len() <= MOST_COMPARISONS, "comparisons", &at_most)?;
        let can_delimit = |c: char| c.is_ascii() && !matches!(c, '"' | '\r' | '\n');
        require(
            self.input.delimiter.is_none_or(can_delimit),
            "input.delimiter",
            "one ASCII character, and no quote or line break",
        )?;
        self.words.check()?;
        self.check_exact()?;
        self.check_semantic()?;
        check_cluster(&self.cluster)?;
        self.matching.check()?;
        self.model.prior.map_or(Ok(()), |prior| require_probability(prior, "model.prior"))?;
        require(
            (1..=100_000_000).contains(&self.model.sample_pairs),
            "model.sample_pairs",
            "from 1 to 100000000",
        )?;
        require(self.model.max_iterations > 0, "model.max_iterations", "1 or more")?;
        let classes = self.model.classes.as_deref().unwrap_or_default();
        require(all_different(classes), "model.classes", "without repeats")?;
        require(self.output.pairs_floor.is_finite(), "output.pairs_floor", "a finite weight")?;
        let column_rules =
            self.merge.columns.iter().map(|(name, rule)| (format!("columns.{name}"), rule));
        for (key, rule) in column_rules.chain([("default".into(), &self.merge.default)]) {
            require(
                rule.is_well_formed(),
                &format!("merge.{key}"),
                "a list of one or more rules, where only the last is `collect`, `sum` or `count`",
            )?;
        }
        self.merge.check_weight()?;
        let grouped: Vec<_> = self.merge.together.iter().flatten().collect();
        let is_total = |name: &String| self.merge.rule_of(name).is_some_and(MergeRule::totals);
        let mut groups = self.merge.together.iter().filter(|group| group.len() > 1);
        require(
            !groups.any(|group| group.iter().any(is_total)),
            "merge.together",
            "without the columns that have a `sum` or a `count`",
        )?;
        require(all_different(&grouped), "merge.together", "groups that share no column")
    }

    fn check_infer(&self) -> Result<()> {
        let InferOptions { ignore, .. } = &self.infer;
        require(
            !self.exact.alone || self.infer == InferOptions::default(),
            "exact.alone",
            "false where there is an [infer] section",
        )?;
        require(
            ignore.is_empty() || self.infers_comparisons(),
            "infer.ignore",
            "left out beside listed comparisons, unless `infer.comparisons` is true",
        )?;
        let mut subject = self.input.subject.iter();
        require(
            !subject.any(|subject| ignore.iter().any(|column| same_column(column, subject))),
            "infer.ignore",
            "without the subject",
        )
    }

    fn check_exact(&self) -> Result<()> {
        let ExactOptions { keys, alone, .. } = &self.exact;
        require(
            keys.iter().all(|key| !key.columns().is_empty()),
            "exact.keys",
            "of one or more columns each",
        )?;
        require(!alone || !keys.is_empty(), "exact.keys", "given where `alone` is true")?;
        let has_nothing_else = self.comparisons.is_empty() && self.blocking.is_empty();
        require(
            !alone || has_nothing_else,
            "exact.alone",
            "false where there are comparisons or blocking rules",
        )
    }

    fn check_semantic(&self) -> Result<()> {
        let Some(options) = &self.semantic else {
            return require(
                !self.uses_embeddings(),
                "[semantic]",
                "given where a rule or preset is `semantic`",
            );
        };
        require(!self.exact.alone, "exact.alone", "false with embeddings")?;
        let has_one_source =
            options.vectors.is_none() || options.model.is_none() && options.endpoint.is_none();
        require(
            has_one_source,
            "semantic.vectors",
            "left out where there is a `model` or `endpoint`",
        )?;
        require(
            options.endpoint.is_none() || options.model.is_some(),
            "semantic.model",
            "given with an `endpoint`",
        )?;
        let is_name = |name: &String| {
            !name.is_empty()
                && !name.starts_with('.')
                && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_./".contains(&byte))
        };
        require(
            options.revision.iter().all(is_name),
            "semantic.revision",
            "a branch, a tag or a commit",
        )?;
        // A config is saved with every run, so its URL must not hold a login.
        let is_plain =
            |url: &String| url.starts_with("http") && url.contains("://") && !url.contains('@');
        require(
            options.endpoint.iter().all(is_plain),
            "semantic.endpoint",
            "an http or https URL without a login",
        )?;
        require(
            options.batch_size.is_none_or(|size| (1..=2048).contains(&size)),
            "semantic.batch_size",
            "from 1 to 2048",
        )?;
        let is_word = |word: &String| !word.is_empty() && word.chars().all(char::is_alphanumeric);
        require(
            options.replacements.keys().all(is_word),
            "semantic.replacements",
            "keyed by single words",
        )
    }

    /// Returns every column that the config names, each after the section that names it.
    pub(crate) fn named_columns(&self) -> Vec<(&str, &str)> {
        let mut named: Vec<(&str, &str)> = Vec::new();
        named.extend(self.infer.ignore.iter().map(|column| ("[infer]", column.as_str())));
        named.extend(
            self.matching.areas.iter().flatten().map(|column| ("[match]", column.as_str())),
        );
        named.extend(self.columns.keys().map(|column| ("[columns]", column.as_str())));
        named.extend(
            self.blocking.iter().flat_map(Rule::columns).map(|column| ("[[blocking]]", column)),
        );
        named.extend(
            self.exact
                .keys
                .iter()
                .flat_map(ExactKey::columns)
                .map(|column| ("[exact]", column.as_str())),
        );
        let embedded = self.semantic.iter().flat_map(|options| options.read_columns());
        named.extend(embedded.map(|column| ("[semantic]", column.as_str())));
        let compared = self.comparisons.iter().flat_map(Comparison::read_columns);
        named.extend(compared.map(|column| ("[[comparisons]]", column)));
        let computed_from = self.derived.values().flat_map(|sql| sql.tree().columns());
        named.extend(computed_from.map(|column| ("[derived]", column)));
        named.extend(self.model.label_column.as_deref().map(|column| ("[model]", column)));
        named.extend(self.input.subject.as_deref().map(|column| ("--subject", column)));
        named.extend(self.cluster.type_column.as_deref().map(|column| ("[cluster]", column)));
        let unmixed = self.rules.never_across.iter();
        named.extend(unmixed.map(|column| ("--never-across", column.as_str())));
        named.extend(self.merge.weight.as_deref().map(|column| ("--weight", column)));
        let merged = self.merge.together.iter().flatten().chain(self.merge.columns.keys());
        named.extend(merged.map(|column| ("[merge]", column.as_str())));
        named.extend(self.merge.ranked_columns().map(|column| ("[merge]", column.as_str())));
        named
    }

    /// Checks that the input has every column that cleaning, blocking, comparing and training name,
    /// unless it is a derived one.
    pub(crate) fn check_columns(&self, present: &[String]) -> Result<()> {
        let present = present.iter().chain(self.derived.keys()).map(String::as_str);
        let present = Vec::from_iter(present.collect::<IndexSet<_>>());
        self.check_sql_columns(&present)?;
        match self
            .named_columns()
            .into_iter()
            .find(|(_, column)| !present.iter().any(|known| same_column(known, column)))
        {
            Some((section, column)) => {
                Err(Error::config(format!("the input has no column `{column}`"))
                    .at(section)
                    .suggest(column, present))
            }
            None => Ok(()),
        }
    }
}

fn check_cluster(options: &ClusterOptions) -> Result<()> {
    let check = |section: &str, thresholds: TypeOptions| {
        let merge = options.band(thresholds).merge;
        require_probability(merge, &format!("{section}.threshold"))?;
        let is_in_order =
            thresholds.review_threshold.is_none_or(|review| review > 0.0 && review <= merge);
        require(
            is_in_order,
            &format!("{section}.review_threshold"),
            "above 0 and at most `threshold`",
        )
    };
    check("cluster", TypeOptions { threshold: None, review_threshold: options.review_threshold })?;
    options
        .types
        .iter()
        .try_for_each(|(name, &thresholds)| check(&format!("cluster.types.{name}"), thresholds))?;
    let has_column = options.types.is_empty() || options.type_column.is_some();
    require(has_column, "cluster.type_column", "given where there are `types`")
}

fn check_rule(rule: &Rule) -> Result<()> {
    let max_size = match rule {
        Rule::Canopies(rule) => {
            require_probability(rule.eps, "eps")?;
            require(rule.min_samples >= 2, "min_samples", "2 or more")?;
            require(rule.max_values >= 2, "max_values", "2 or more")?;
            require(rule.max_features != Some(0), "max_features", "1 or more")?;
            rule.max_size
        }
        Rule::Neighbours(NeighbourRule { count, min_similarity, max_size, .. })
        | Rule::Semantic(SemanticRule { count, min_similarity, max_size }) => {
            require((1..=10_000).contains(count), "count", "from 1 to 10000")?;
            require((0.0..=1.0).contains(min_similarity), "min_similarity", "from 0 to 1")?;
            *max_size
        }
        Rule::Key(rule) => {
            require(
                !rule.columns.is_empty() || rule.sql.is_some(),
                "columns",
                "a list of one or more columns, unless the key has `sql`",
            )?;
            let empty = |part: &KeyPart| matches!(part, KeyPart::Prefix { prefix: 0, .. });
            require(!rule.columns.iter().any(empty), "prefix", "1 or more")?;
            rule.max_size
        }
    };
    require(!rule.columns().contains(&""), "column", "the name of a column")?;
    require(max_size >= 2, "max_size", "2 or more")
}

pub(super) fn all_different<T: PartialEq>(items: &[T]) -> bool {
    items.iter().enumerate().all(|(position, item)| !items[..position].contains(item))
}
