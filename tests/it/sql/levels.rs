//! What a level, a key or a derived column means.

use onefold::polars::df;

use crate::harness::*;

const EVERY_PAIR: &str = "output.pairs_floor = -1e3\nblocking = [{ rule = 'key', sql = 'g' }]\n";

/// Compares the first record with each other one, and returns the pairs' gammas. A gamma counts
/// from 0 for the least agreement, and is -1 if there is nothing to compare.
#[track_caller]
fn gammas(comparison: &str, header: &str, records: &[&str]) -> String {
    let rows = records.iter().zip(1..).map(|(record, id)| format!("{id},x,{record}\n"));
    let apart = "[[comparisons]]\ncolumns = ['id']\nlevels = [{ test = 'exact' }]\n";
    let folder = Folder::with("f.csv", format!("id,g,{header}\n{}", String::from_iter(rows)))
        .and("c.toml", format!("{EVERY_PAIR}{apart}[[comparisons]]\nname = 'c'\n{comparison}"));
    let pairs = folder.run("dedupe f.csv -c c.toml --pairs").table("pairs");
    let [left, right, gamma] = ["id_l", "id_r", "gamma_c"].map(|column| texts(&pairs, column));
    let with_first = |id: usize| {
        let is_pair = |a: &str, b: &str| a == "1" && b == id.to_string();
        let found = (0..gamma.len())
            .find(|&at| is_pair(&left[at], &right[at]) || is_pair(&right[at], &left[at]));
        gamma[found.unwrap()].as_str()
    };
    Vec::from_iter((2..=records.len()).map(with_first)).join(" ")
}

#[test]
fn tests_read_cleaned_values_and_sql_reads_them_as_given() {
    let ladder = r#"columns = ['v']
        levels = [
            { sql = 'v_l = v_r' },
            { test = 'exact' },
            { sql = "split_part(l.v, ' ', 2) = split_part(r.v, ' ', 2)" },
            { test = 'levenshtein', at_most = 1 },
        ]"#;
    let values = ["Orr Mill", "Orr Mill", "ORR MILL.", "Ash Mill", "Orr Mall", "Brook", "", "N/A"];
    assert_eq!(gammas(ladder, "v", &values), "4 3 2 1 0 -1 -1");
}

#[test]
fn a_pair_has_nothing_to_compare_if_a_record_has_none_of_the_columns() {
    let ladder = "levels = [{ sql = 'a_l = a_r AND b_l = b_r' }, { sql = 'NOT (a_l <> a_r)' }]";
    assert_eq!(gammas(ladder, "a,b", &["0,y", "0,y", "0,", ",y", ","]), "2 1 0 -1");
}

#[test]
fn splinks_null_level_and_else_replace_the_usual_ones() {
    let ladder = "levels = [
        { sql = 'b_l IS NULL OR b_r IS NULL', is_null_level = true },
        { sql = 'a_l = a_r' },
        { sql = 'ELSE', name = 'apart' },
    ]\nm = { apart = 0.1 }";
    assert_eq!(gammas(ladder, "a,b", &["x,y", "x,z", "x,", ",y"]), "1 -1 0");
}

#[test]
fn a_lopsided_condition_holds_either_way_round() {
    let ladder = "levels = [{ sql = \"a_l = b_r AND a_l NOT IN ('q', 'r')\" }]";
    assert_eq!(gammas(ladder, "a,b", &["m,n", "a,m", "z,m", "n,z", "m,z"]), "1 1 1 0");
}

#[test]
fn a_rare_value_of_the_first_level_weighs_more() {
    let code = |at: usize| if at < 2 { "Rare" } else { ["Usual", "USUAL", "Plain"][at % 3] };
    let config = "[[comparisons]]\nterm_frequency = true\n\
        levels = [{ sql = 'lower(code_l) = lower(code_r)' }]\n\
        [[comparisons]]\ncolumns = ['id']\nlevels = [{ test = 'exact' }]";
    let folder = Folder::with("f.csv", table("id,code", |at| format!("{at},{}", code(at))))
        .and("c.toml", config);
    folder.run("dedupe f.csv -c c.toml");
    assert_has(
        &folder.prints("explain out 0 1"),
        &["lower(code_l) = lower(code_r)", "a rare value"],
    );
    assert_has(&folder.prints("explain out 3 4"), &["a common value"]);
    let report = folder.text("report.html");
    assert!(report.contains("lower(code_l) = lower(code_r)") && !report.contains("code l"));
}

#[test]
fn a_key_is_a_value_or_splinks_equalities_and_never_blank() {
    const ROWS: &str = "id,a,b\n1,x@orr,K1 2AB\n2,y@orr,k12ab\n3,z@orr,m\n4,p,m\n5,q,m\n";
    for (key, pairs) in [
        ("sql = \"split_part(a, '@', 2)\"", 3),
        ("sql = \"split_part(a, '@', 2)\"\ncolumns = ['b']", 1),
        ("sql = 'l.b = r.b AND length(l.a) = length(r.a)'", 1),
        ("sql = 'right(a, 1) || b'", 0),
    ] {
        let config = format!(
            "columns.b = 'postcode'\n[[blocking]]\nrule = 'key'\n{key}\n\
             [[comparisons]]\ncolumns = ['a']\npreset = 'category'"
        );
        let folder = Folder::with("f.csv", ROWS).and("c.toml", config);
        let summary = folder.run("dedupe f.csv -c c.toml").json("summary.json");
        assert_eq!(summary["pairs_compared"], pairs, "{key}");
    }
}

#[test]
fn a_derived_column_serves_as_any_other_but_is_not_written() {
    const ROWS: &str = "id,line,extra\n1,ORR VALVES LTD / LS11 5DD,\n2,Orr Valves Limited / ls115dd,\n\
        3,Brook Dental Care / HU9 1AA,7\n4,Ash Joinery / TR1 2HB,#7\n";
    let config = r#"
        [derived]
        firm = "split_part(line, ' / ', 1)"
        zip = "regexp_extract(line, '/ (.*)', 1)"
        code = "regexp_replace(extra, '\\D', '', 'g')"
        key = "'k' || code"
        [columns]
        zip = 'postcode'
        [exact]
        keys = [{ content = ['key'] }]
        [[comparisons]]
        columns = ['firm']
        preset = 'organisation_name'
        [[comparisons]]
        columns = ['zip']
        preset = 'place'"#;
    let folder = Folder::with("f.csv", ROWS).and("c.toml", config);
    assert_eq!(folder.run("dedupe f.csv -c c.toml").groups(), "1 2 | 3 4");
    assert!(!names(&folder.table("deduplicated")).contains(&"firm"));
    assert_has(&folder.prints("explain out 1 2"), &["zip", "rare_postcode"]);
}

#[test]
fn sql_is_fitted_to_the_columns_types_and_written_back_as_it_was() {
    let frame = df!(
        "id" => [1, 2, 3],
        "g" => ["x"; 3],
        "size" => [1e20, 1e20, 0.5],
        "day" => ["2020-01-30", "2020-02-01", "2021-01-01"],
    );
    let [level, column] = ["ABS(day_l  - day_r) <= 2 and tag_l = tag_r", "concat(g, size)"];
    let config = format!(
        "{EVERY_PAIR}derived.tag = '{column}'\n[[comparisons]]\nlevels = [{{ sql = '{level}' }}]"
    );
    let folder = Folder::with("f.parquet", parquet(&frame.unwrap())).and("c.toml", config);
    folder.run("dedupe f.parquet -c c.toml");
    assert_has(&folder.prints("explain out 1 2"), &["x1e+20", "ABS(day_l - day_r) <= 2 and"]);
    let written = folder.text("config.toml");
    assert_has(&written, &[&format!("{{ sql = \"{level}\" }}"), &format!("tag = \"{column}\"")]);
    assert_eq!(folder.prints("init f.parquet -c out/config.toml"), written);
}
