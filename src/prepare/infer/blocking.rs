//! Chooses blocking rules for a config that lists none.
//!
//! The rules follow from the compared columns and the input's size. A small input can afford more
//! neighbours for each value and larger blocks, while a large one must propose few pairs a record.

use indexmap::IndexSet;

use crate::config::{
    CanopyRule, Config, EntityLevel, KeyPart, KeyRule, Kind, NeighbourRule, Preset, Rule,
};

/// In a large input, a neighbour must have at least this cosine. Among very many values, each has
/// some that are faintly like it by chance.
const LEAST_SIMILARITY_IF_LARGE: f64 = 0.35;

/// In a small input, a block of organisations' names may hold this many profiles, because one
/// organisation can have hundreds of profiles under a few names.
const NAME_BLOCK_IF_SMALL: usize = 200;

/// Chooses the blocking rules for a config's comparisons and an input of so many records.
pub(super) fn rules(config: &Config, records: usize) -> Vec<Rule> {
    let is_large = records >= config.scale.many_records;
    let is_small = records < config.scale.few_records && !is_large;
    // `count` is how many neighbours a value gets, and `max_size` is the cap on a block.
    let (count, max_size) = if is_large {
        (3, 8)
    } else if !is_small {
        (6, 40)
    } else if config.organisation_columns().is_some() {
        (14, 60)
    } else {
        (10, 100)
    };
    let max_name_block = if is_small { NAME_BLOCK_IF_SMALL } else { max_size };
    let neighbours = |column: &String, count| {
        let column = column.clone();
        let mut rule =
            NeighbourRule { column, count, max_size: max_name_block, ..Default::default() };
        if is_large {
            rule.min_similarity = LEAST_SIMILARITY_IF_LARGE;
        }
        Rule::Neighbours(rule)
    };
    let key =
        |columns: Vec<KeyPart>| Rule::Key(KeyRule { columns, max_size, ..Default::default() });
    let whole = |column: &String| KeyPart::Whole(column.clone());
    let prefix = |column: &String, prefix| KeyPart::Prefix { column: column.clone(), prefix };
    let compared: IndexSet<&String> = config
        .comparisons
        .iter()
        .filter(|comparison| comparison.preset != Some(Preset::Semantic))
        .flat_map(|comparison| &comparison.columns)
        .collect();
    let of_kinds = |kinds: &[Kind]| {
        compared
            .iter()
            .copied()
            .filter(|column| kinds.contains(&config.kind_of(column)))
            .collect::<Vec<_>>()
    };
    let Some(&lead) = compared.first() else { return Vec::new() };

    let mut rules = Vec::new();
    let name_parts = of_kinds(&[Kind::GivenName, Kind::FamilyName]);
    if let Some(names) = config.organisation_columns() {
        rules.push(Rule::Canopies(CanopyRule {
            column: names[0].clone(),
            max_size: max_name_block,
            ..Default::default()
        }));
        rules.push(neighbours(&names[0], count));
        rules.extend((!is_large || config.level() == EntityLevel::Group).then(|| {
            Rule::Key(KeyRule {
                columns: vec![prefix(&names[0], 5)],
                max_size: max_name_block,
                ..Default::default()
            })
        }));
    } else if let [first, second, ..] = name_parts[..] {
        rules.push(key(vec![prefix(first, 3), prefix(second, 3)]));
        rules.extend([key(vec![whole(first)]), key(vec![whole(second)])]);
        for other in of_kinds(&[Kind::Date, Kind::Postcode, Kind::Town]) {
            rules.extend([first, second].map(|name| key(vec![prefix(name, 2), whole(other)])));
        }
    } else {
        rules.push(neighbours(lead, 2 * count));
    }
    // The user may state that a founding year is a date, but far too many records share one.
    let is_attribute = |column: &String| {
        config.kind_of(column) == Kind::Date
            && config
                .comparisons_with(Preset::Attribute)
                .any(|found| found.columns.contains(column))
    };
    let keys = compared
        .iter()
        .filter(|column| config.kind_of(column).is_selective() && !is_attribute(column));
    rules.extend(keys.map(|column| key(vec![whole(column)])));
    rules
}
