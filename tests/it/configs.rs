//! What a config can say, and how a wrong one is refused.

use crate::harness::*;

const EVERY_PAIR: &str =
    "output.pairs_floor = -1e3\n[[blocking]]\nrule = 'key'\ncolumns = ['all']\n";

/// Compares two JSON values under one comparison, and returns the pair's gamma. That is its level
/// counted from 0 for the least agreement, or -1 if there is nothing to compare.
#[track_caller]
fn gamma(comparison: &str, kind: &str, values: [&str; 2]) -> String {
    let lines = values
        .iter()
        .zip(1..)
        .map(|(v, id)| format!("{{\"id\": {id}, \"all\": \"y\", \"v\": {v}}}\n"));
    let config =
        format!("columns.v = '{kind}'\n{EVERY_PAIR}[[comparisons]]\ncolumns = ['v']\n{comparison}");
    let folder = Folder::with("f.jsonl", lines.collect::<String>()).and("c.toml", config);
    texts(&folder.run("dedupe f.jsonl -c c.toml --pairs").table("pairs"), "gamma_v").remove(0)
}

#[test]
fn each_test_of_a_ladder_passes_at_its_bound_and_fails_past_it() {
    for (test, kind, base, passing, failing) in [
        ("'exact'", "text", r#""Orr""#, r#"" ORR.""#, r#""Ore""#),
        ("'prefix', length = 3", "text", r#""tapley""#, r#""taps""#, r#""tall""#),
        ("'levenshtein', at_most = 1", "text", r#""abcd""#, r#""abd""#, r#""abdc""#),
        ("'damerau_levenshtein', at_most = 1", "text", r#""abcd""#, r#""abdc""#, r#""badc""#),
        ("'jaro_winkler', at_least = 0.96", "text", r#""martha""#, r#""marhta""#, r#""marcia""#),
        ("'token_overlap', at_least = 0.5", "text", r#""a b c""#, r#""b c d""#, r#""c d e""#),
        ("'cosine', at_least = 0.9", "text", r#""blue sky""#, r#""bluesky""#, r#""blue sea""#),
        (
            "'list_intersection', at_least = 2",
            "text",
            r#"["a","b"]"#,
            r#"["b","c","a"]"#,
            r#"["b","c"]"#,
        ),
        ("'number_distance', at_most = 2", "number", "10", "12", "12.5"),
        ("'relative_distance', at_most = 0.1", "number", "100", "90", "89"),
        (
            "'date_distance', at_most = 1",
            "date",
            r#""2024-02-29""#,
            r#""1 March 2024""#,
            r#""2024-03-02""#,
        ),
    ] {
        let levels = format!("levels = [{{ test = {test} }}]");
        assert_eq!(
            [passing, failing].map(|other| gamma(&levels, kind, [base, other])),
            ["1", "0"],
            "{test}"
        );
    }
}

#[test]
fn shared_free_mail_generic_mailboxes_and_placeholders_are_no_evidence() {
    let email = |a: &str, b: &str| {
        gamma("preset = 'email'", "email", [&format!("{a:?}"), &format!("{b:?}")])
    };
    assert_eq!(email("ann@orr.example", "bob@orr.example"), "2");
    assert_eq!(email("ann@gmail.com", "bob@gmail.com"), "0");
    assert_eq!(email("info@orr.example", "info@brook.example"), "0");
    assert_eq!(email("N/A", "N/A"), "-1");
}

#[test]
fn postcodes_agree_by_sector_district_and_area() {
    let level = |other: &str| {
        gamma("preset = 'postcode'", "postcode", ["\"LS11 5DD\"", &format!("{other:?}")])
    };
    assert_eq!(
        ["ls115dd", "LS11 5AB", "LS11 9AB", "LS2 9AB", "HU9 1AA"].map(level),
        ["5", "4", "2", "1", "0"]
    );
}

#[test]
fn the_summary_says_what_a_cap_cost() {
    let rows: String = (0..30).map(|id| format!("{id},y,v{id}\n")).collect();
    let config = |oversize| {
        format!(
            "{EVERY_PAIR}max_size = 8\noversize = '{oversize}'\n[[comparisons]]\ncolumns = ['v']\npreset = 'category'"
        )
    };
    let folder = Folder::with("f.csv", format!("id,all,v\n{rows}"))
        .and("split.toml", config("split"))
        .and("skip.toml", config("skip"));
    let split = folder.run("dedupe f.csv -c split.toml").json("summary.json");
    assert_eq!(
        (&split["pairs_compared"], &split["blocking"][0]["pairs_lost"]),
        (&57.into(), &378.into())
    );
    let skip = folder.run("dedupe f.csv -c skip.toml").json("summary.json");
    assert_eq!(
        (&skip["blocking"][0]["blocks_skipped"], &skip["blocking"][0]["pairs_lost"]),
        (&1.into(), &435.into())
    );
}

#[test]
fn one_sources_columns_can_be_mapped_to_anothers() {
    let folder = Folder::with("a.csv", FIRMS)
        .and("b.csv", "id,Firma,PLZ\n9,Brook Dental Care Ltd,HU9 1AA")
        .and("c.toml", "[input.rename.b]\nFirma = 'name'\nPLZ = 'postcode'");
    assert_eq!(folder.run("dedupe a.csv b.csv -c c.toml").groups(), "1 2 | 3 4 | 5 9");
}

#[test]
fn mistakes_are_named_with_the_nearest_right_word() {
    let comparison = "[[comparisons]]\npreset = 'organisation_name'\ncolumns =";
    for (config, parts) in [
        ("[cluster]\ntreshold = 0.9".to_owned(), ["c.toml, line 2", "`threshold`"]),
        ("[cluster]\nthreshold = 9".to_owned(), ["cluster.threshold", "below 1"]),
        ("format_version = 99".to_owned(), ["99", "upgrade"]),
        (format!("{comparison} ['nmae']"), ["`nmae`", "`name`"]),
        (format!("{comparison} ['name']\nm = {{ equals = 0.5 }}"), ["`equals`", "`equal`"]),
    ] {
        Folder::with("f.csv", FIRMS)
            .and("c.toml", config)
            .refuses("dedupe f.csv -c c.toml", &parts);
    }
}

#[test]
fn an_id_and_a_delimiter_are_spelt_as_their_flags_are() {
    let folder = Folder::with("f.txt", "ref\tname\nA7\tOrr Valves, Ltd\nB2\tBrook Dental Care\n")
        .and("c.toml", "[input]\nid = 'ref'\ndelimiter = 'tab'")
        .and("wrong.toml", "input.delimiter = 'comma'");
    assert_eq!(texts(&folder.run("dedupe f.txt -c c.toml").table("clusters"), "id"), ["A7", "B2"]);
    folder.fails("dedupe f.txt -c wrong.toml -o out", &["delimiter", "one character, or `tab`"]);
}
