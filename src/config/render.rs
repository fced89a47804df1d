//! Writes a config as TOML with comments that explain each section. This is what `onefold init`
//! prints, and it reads back as the same config.

use toml::{Table, Value};

use super::Config;
use super::inferred::on_one_line;

fn comment(section: &str) -> &'static str {
    match section {
        "input" => "# How the inputs are read.\n",
        "derived" => "# Columns that SQL computes from each record, for matching alone.\n",
        "infer" => "# What is inferred beside the listed rules and comparisons, and what is not.\n",
        "columns" => "# What each column holds, which decides how it is cleaned.\n",
        "words" => {
            "# The `languages` whose stop words and short legal forms apply. Add your own `abbreviations`,\n\
             # `legal_forms`, words to `ignore`, `stand_ins` and `dummy_identifiers` here. Any `cheap` and\n\
             # `dear` words, `letters` and `references` were learned from the names.\n"
        }
        "exact" => "# Records are duplicates when any of these keys agrees.\n",
        "semantic" => "# Where the vectors of the `semantic` rule and preset come from.\n",
        "sync" => "# How `onefold sync` reads ids, and when it stops.\n",
        "blocking" => {
            "# A pair is compared if any rule proposes it. A block of more than `max_size` records\n\
             # is split or skipped, and summary.json says how many pairs that cost.\n"
        }
        "comparisons" => {
            "# The evidence. Each has a `preset` or its own `levels`, such as\n\
             # levels = [{ test = \"exact\" }, { test = \"jaro_winkler\", at_least = 0.9 }]\n"
        }
        "model" => {
            "# Training. `classes` are the kinds of non-match that are told from matches. For\n\
             # organisations, `level` says what an entity is: a site, an organisation or a group.\n"
        }
        "cluster" => {
            "# Raise the threshold for fewer false merges, lower it for fewer missed ones. Pairs from\n\
             # `review_threshold` (0.1) up that stay apart are queued for `onefold review`.\n"
        }
        "rules" => "# What is known for certain. No score overrules it.\n",
        "match" => {
            "# When `onefold match` takes a query's best entry, and when it asks for review.\n"
        }
        "merge" => {
            "# How an entity's records become one row. Columns listed `together` come from one\n\
             # record. Set a column's own rule with, for example, columns = { name = \"longest\" }\n"
        }
        "output" => "# What is written.\n",
        _ => "",
    }
}

pub(super) fn commented(config: &Config) -> String {
    let sections = Table::try_from(config).expect("a checked config holds only what TOML can");
    let mut text =
        String::from("# A onefold config. Use it with: onefold dedupe INPUT -c FILE -o DIR\n");
    for warning in &config.inferred.warnings {
        text += &format!("# Note: {}\n", on_one_line(warning));
    }
    for (name, section) in sections {
        let (header, tables) = match section {
            Value::Table(table) if table.is_empty() => continue,
            Value::Table(table) => (format!("[{name}]"), vec![Value::Table(table)]),
            Value::Array(tables) => (format!("[[{name}]]"), tables),
            value => {
                text += &format!("{name} = {value}\n");
                continue;
            }
        };
        for (position, table) in tables.iter().filter_map(Value::as_table).enumerate() {
            text += &format!("\n{}{header}\n", if position == 0 { comment(&name) } else { "" });
            text += &match name.as_str() {
                "columns" => columns(table, config),
                "input" => input(table),
                _ => table.iter().map(|entry| line(entry) + "\n").collect(),
            };
        }
    }
    text
}

fn line((key, value): (&String, &Value)) -> String {
    match value.as_array() {
        // SQL is long, so each level of a ladder that has any gets a line to itself.
        Some(levels) if levels.iter().any(|level| level.get("sql").is_some()) => {
            let lines = String::from_iter(levels.iter().map(|level| format!("    {level},\n")));
            format!("{key} = [\n{lines}]")
        }
        _ => format!("{} = {value}", quoted_if_needed(key)),
    }
}

/// Writes the `[columns]` section. Each column has a comment with the reason for its kind, and the
/// ignored columns follow as comments.
fn columns(kinds: &Table, config: &Config) -> String {
    let reasons = &config.inferred.reasons;
    let used = kinds.iter().map(|entry| match reasons.get(entry.0) {
        Some(reason) => format!("{}  # {}\n", line(entry), on_one_line(reason)),
        None => line(entry) + "\n",
    });
    let ignored = reasons.iter().filter(|(column, _)| !kinds.contains_key(*column));
    let ignored = ignored
        .map(|(column, reason)| on_one_line(&format!("# `{column}` is ignored: {reason}")) + "\n");
    used.chain(ignored).collect()
}

/// Writes the `[input]` section. Each source's renamings get a table of their own, with one line
/// for each column.
fn input(options: &Table) -> String {
    let mut text: String = options
        .iter()
        .filter(|(key, _)| *key != "rename")
        .map(|entry| line(entry) + "\n")
        .collect();
    for (source, names) in options.get("rename").and_then(Value::as_table).into_iter().flatten() {
        text += &format!("\n[input.rename.{}]\n", quoted_if_needed(source));
        text.extend(names.as_table().into_iter().flatten().map(|entry| line(entry) + "\n"));
    }
    text
}

fn quoted_if_needed(key: &str) -> String {
    let line = Table::from_iter([(key.to_owned(), Value::Integer(0))]).to_string();
    line.trim_end().trim_end_matches(" = 0").to_owned()
}
