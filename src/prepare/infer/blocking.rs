//! Takes the comparisons and the input's size, and gives blocking rules that suit them.

use crate::config::{
    CanopyRule, Config, EntityLevel, KeyPart, KeyRule, Kind, NeighbourRule, Preset, Rule,
};

/// A small input can afford a wider net.
pub(super) fn rules(config: &Config, records: usize) -> Vec<Rule> {
    let (count, max_size) = match records {
        ..60_000 if config.organisation_columns().is_some() => (14, 60),
        ..60_000 => (10, 100),
        60_000..300_000 => (6, 40),
        _ => (3, 8),
    };
    // One organisation can have hundreds of profiles under a few names.
    let by_name = if records < 60_000 { 200 } else { max_size };
    let neighbours = |column: &String, count| {
        let column = column.clone();
        let rule = NeighbourRule { column, count, max_size: by_name, ..Default::default() };
        // Among very many values, each has some that are faintly like it by chance.
        Rule::Neighbours(if records < 300_000 {
            rule
        } else {
            NeighbourRule { min_similarity: 0.35, ..rule }
        })
    };
    let key =
        |columns: Vec<KeyPart>| Rule::Key(KeyRule { columns, max_size, ..Default::default() });
    let whole = |column: &String| KeyPart::Whole(column.clone());
    let prefix = |column: &String, prefix| KeyPart::Prefix { column: column.clone(), prefix };
    let mut compared: Vec<&String> = config
        .comparisons
        .iter()
        .filter(|own| own.preset != Some(Preset::Semantic))
        .flat_map(|own| &own.columns)
        .collect();
    let mut seen = std::collections::HashSet::new();
    compared.retain(|column| seen.insert(*column));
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
            max_size: by_name,
            ..Default::default()
        }));
        rules.push(neighbours(&names[0], count));
        rules.extend((records < 300_000 || config.level() == EntityLevel::Group).then(|| {
            Rule::Key(KeyRule {
                columns: vec![prefix(&names[0], 5)],
                max_size: by_name,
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
    let keys = compared.iter().filter(|column| config.kind_of(column).is_selective());
    rules.extend(keys.map(|column| key(vec![whole(column)])));
    rules
}
