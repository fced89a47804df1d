//! Exact keys, alone and ahead of probabilistic matching.

use crate::harness::*;

pub const PAGES: &str = "\
id,url,title,body,author
7,https://Example.org/a?x=1&y=2&utm_source=mail,Tides,The tide  turns.,
2,https://example.org/a?y=2&x=1#comments,Tides (updated),It has turned.,Ann
3,https://mirror.example/copy,TIDES (updated),it has   TURNED.,Ann
4,https://example.org/A?x=1&y=2,Other,Another page.,
5,,,,Bo
6,,,,Bo
8,N/A,Tides,,
9,N/A,,Tides,
";

pub fn scraped() -> String {
    std::fs::read_to_string(project_file("configs/scraped.toml")).unwrap()
}

#[test]
fn any_key_joins_and_an_empty_one_never_does() {
    let folder = Folder::with("p.csv", PAGES).and("c.toml", scraped());
    assert_eq!(folder.run("dedupe p.csv -c c.toml").groups(), "7 2 3 | 4 | 5 | 6 | 8 | 9");
    assert_eq!(folder.json("summary.json")["warnings"], serde_json::json!([]));
    assert_eq!(
        texts(&folder.table("clusters"), "match_probability")[..4],
        ["1.0", "1.0", "1.0", "null"]
    );
    assert_has(
        &folder.prints("explain out 7 3"),
        &["7 and 2, the same exact key", "2 and 3, the same exact key"],
    );
    let again = folder.text("config.toml");
    assert_eq!(
        folder.and("c.toml", again).run("dedupe p.csv -c c.toml").groups(),
        "7 2 3 | 4 | 5 | 6 | 8 | 9"
    );
}

#[test]
fn the_first_record_is_kept_whole_or_the_best_values_are_merged() {
    for (keep, wanted) in
        [("first", ["7", "Tides", "null"]), ("best", ["2", "Tides (updated)", "Ann"])]
    {
        let folder = Folder::with("p.csv", PAGES)
            .and("c.toml", scraped().replace("keep = \"first\"", &format!("keep = '{keep}'")));
        let entities = folder.run("dedupe p.csv -c c.toml").table("deduplicated");
        assert_eq!(
            ["id", "title", "author"].map(|column| texts(&entities, column).remove(0)),
            wanted
        );
    }
}

#[test]
fn the_tracking_parameters_can_be_changed() {
    let folder =
        Folder::with("p.csv", "id,url\n1,a.org/?sid_1=a\n2,a.org/?sid_2=b\n3,a.org/?utm_id=c\n")
            .and(
                "c.toml",
                "exact = { keys = [{ url = 'url' }], tracking = ['sid_*'], alone = true }",
            );
    assert_eq!(folder.run("dedupe p.csv -c c.toml").groups(), "1 2 | 3");
}

#[test]
fn keys_join_ahead_of_the_model_but_not_over_a_decision() {
    let firms = FIRMS
        .lines()
        .zip(["page", "", "", "", "b.org/x", "B.org/x#top"])
        .map(|(line, page)| format!("{line},{page}\n"));
    let folder = Folder::with("f.csv", firms.collect::<String>())
        .and("c.toml", "exact.keys = [{ url = 'page' }]");
    assert_eq!(folder.run("dedupe f.csv -c c.toml").groups(), "1 2 | 3 4 5");
    let folder = folder.and("d.csv", "id_l,id_r,label\n4,5,different\n");
    let groups = folder.run("dedupe f.csv -c c.toml --decisions d.csv").groups();
    assert_eq!(groups, "1 2 | 3 4 | 5");
}

#[test]
fn a_link_joins_by_keys_across_its_sources_only() {
    let folder = Folder::with("l.csv", "id,url\n1,a.org\n2,a.org\n3,b.org\n4,b.org\n")
        .and("r.csv", "id,url\n5,A.org\n")
        .and("c.toml", "exact = { keys = [{ url = 'url' }], alone = true }");
    assert_eq!(folder.run("link l.csv r.csv -c c.toml").groups(), "1 2 5 | 3 | 4");
    assert_eq!(folder.run("link l.csv r.csv -c c.toml --one-to-one").groups(), "1 5 | 2 | 3 | 4");
}

#[test]
fn a_faulty_section_is_refused() {
    for (config, part) in [
        ("exact.alone = true", "`exact.keys`"),
        ("exact.keys = [{ content = [] }]", "one or more columns"),
        ("exact.keys = [{ url = 'uri' }]", "did you mean `url`"),
        ("exact.keys = [{ contents = ['title'] }]", "did you mean `content`"),
    ] {
        Folder::with("p.csv", PAGES)
            .and("c.toml", config)
            .refuses("dedupe p.csv -c c.toml", &[part]);
    }
}
