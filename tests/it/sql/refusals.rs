//! How wrong SQL is refused.

use std::time::{Duration, Instant};

use onefold::Config;

use crate::harness::*;

#[track_caller]
fn refuses(config: &str, parts: &[&str]) {
    let folder = Folder::with("f.csv", FIRMS).and("c.toml", config);
    folder.refuses("dedupe f.csv -c c.toml --threshold 0.6", parts);
}

#[test]
fn a_wrong_level_is_named_by_its_line_with_a_mend() {
    for (sql, problem, mend) in [
        ("jaro_winkler(name_l, name_r) > 0.9", "no function", "`jaro_winkler_similarity`?"),
        ("dmetaphone(name_l) = name_r", "no function `dmetaphone`", "`regexp_replace`"),
        ("nmae_l = nmae_r", "no column `nmae`", "did you mean `name`?"),
        ("name = name_r", "which record", "`l.name`"),
        ("name_l = ", "Expected", "one expression"),
        ("levenshtein(name_l, name_r)", "not understood", "levenshtein(x_l, x_r) <= 2"),
        ("split_part(name_l, ' ') = name_r", "not understood", "split_part(x, '@', 2)"),
        ("regexp_replace(name_l, '(', '') = name_r", "unclosed group", "RE2"),
        (r"regexp_replace(name_l, 'a', '\1') = name_r", "does not fit", "groups"),
        ("concat(name_l, name_r) = 'x'", "both records", "each record"),
        ("abs(name_l - name_r) < 2", "taken for a number", "types"),
        ("coalesce(name_l, length(name_l)) = name_r", "coalesced with", "cast("),
        ("name_l > 'm'", "can be a bound", "without quotes"),
    ] {
        let config = format!(
            "[[comparisons]]\ncolumns = ['name']\nlevels = [\n{{ test = 'exact' }},\n{{ sql = {sql:?} }}]"
        );
        refuses(&config, &["c.toml, line 5, comparison `name`, level 2", problem, mend]);
    }
}

#[test]
fn wrong_keys_columns_and_ladders_are_refused() {
    let key = |sql: &str| format!("[[blocking]]\nrule = 'key'\nsql = '{sql}'");
    let ladder = |levels: &str| format!("[[comparisons]]\ncolumns = ['name']\nlevels = [{levels}]");
    for (config, parts) in [
        (key("l.name = r.name OR l.phone = r.phone"), ["line 3, blocking rule 1", "of its own"]),
        (key("levenshtein(l.name, r.name) < 2"), ["line 3", "one value is equal"]),
        (key("left(name_l, 2)"), ["line 3", "did you mean `name`?"]),
        ("[derived]\nx = 'lower(fone)'".into(), ["line 2, derived column `x`", "`phone`?"]),
        ("[derived]\nx = 'y'\ny = 'name'".into(), ["line 2", "not derived yet"]),
        ("[derived]\nPhone = 'name'".into(), ["line 2", "another name"]),
        ("[derived]\nx = 3".into(), ["line 2", "SQL in quotes"]),
        ("derived.x = 'name'\nmerge.columns.x = 'longest'".into(), ["[merge]", "is derived"]),
        ("infer.ignore = ['fone']".into(), ["[infer]", "`phone`?"]),
        (ladder("{ test = 'exact' }") + "\n[infer]\nignore = ['phone']", ["infer.ignore", "true"]),
        (ladder("{ sqll = 'name_l = name_r' }"), ["line 3", "did you mean `sql`?"]),
        (ladder("{ test = 'exakt' }"), ["line 3", "did you mean `exact`?"]),
        (ladder("{ sql = 'name_l IS NULL OR name_r IS NULL' }"), ["line 3", "is_null_level"]),
        (ladder("{ sql = 'ELSE' }, { test = 'exact' }"), ["`name`", "ended by ELSE"]),
        (ladder("{ sql = 'name_l = name_r', name = 'other' }"), ["`name`", "different names"]),
        (
            ladder("{ sql = 'name_l = phone_r' }") + "\nterm_frequency = true",
            ["line 3", "one value"],
        ),
    ] {
        refuses(&config, &parts);
    }
}

#[test]
fn deep_or_huge_sql_is_refused_quickly_even_on_a_small_stack() {
    let nested =
        |open: &str, close: &str, times| format!("{}x{}", open.repeat(times), close.repeat(times));
    let started = Instant::now();
    for sql in [
        nested("(", ")", 100_000),
        nested("(", ")", 900),
        nested("lower(", ")", 45),
        nested("trim(", " +)", 45),
        nested("cast(", " as)", 45),
        nested("concat(x, ", ")", 9),
        nested("", "[1]", 600),
        nested("", "::text", 990),
        nested("", " + x", 990),
        nested("", " IS NULL", 990),
        nested("not ", "", 1500),
        format!("concat(x, '{}')", "a".repeat(200_000)),
        "regexp_extract(x, '((a{900}){900}){900}')".into(),
    ] {
        let builder = Config::builder().derive("d", &sql).build();
        let message = builder.unwrap_err().to_string();
        assert!(message.len() < 500 && message.contains("help: "), "{message}");
    }
    assert!(started.elapsed() < Duration::from_secs(20), "{:?}", started.elapsed());
    assert!(Config::builder().derive("d", nested("", " || x", 990)).build().is_ok());
}
