//! `report.html`.

use crate::exact::{PAGES, scraped};
use crate::harness::*;

#[test]
fn the_report_is_one_small_file_with_warnings_first() {
    let report = Folder::with("r.jsonl", registry().replace("\"id\"", "\"key\""))
        .run("dedupe r.jsonl")
        .text("report.html");
    assert_has(
        &report,
        &[
            "<b>1,000</b>records in",
            "neighbours on name",
            "EM converged",
            "merge from 0.5",
            "<mark>",
            "with <code>onefold dedupe r.jsonl -o out</code>",
            env!("CARGO_PKG_VERSION"),
            "onefold review DIR",
            "worth a review",
        ],
    );
    assert!(
        report.find("row numbers") < report.find("records in") && report.contains("row numbers")
    );
    assert!(report.len() < 250_000);
    assert!(
        !["<script", "src=", "url(", "href=\"http"].iter().any(|outside| report.contains(outside))
    );
}

#[test]
fn markup_in_names_ids_and_headers_stays_text() {
    let rows =
        "id,name,<i>town\n<u>1,<img src=x>Orr Ltd,<b>Hull\n<u>2,<img src=x>Orr Limited,<b>Hull\n";
    let report = Folder::with("f.csv", rows).run("dedupe f.csv").text("report.html");
    assert_has(&report, &["&#60;img src=x&#62;Orr", "&#60;u&#62;1", "&#60;i&#62;town"]);
    assert!(!["<img", "<u>1", "<i>town", "<b>Hull"].iter().any(|markup| report.contains(markup)));
}

#[test]
fn values_and_ids_can_be_left_out() {
    let folder = Folder::with("f.csv", FIRMS.replace("\n1,", "\nsecret7,"))
        .and("d.csv", "id_l,id_r,label\nsecret7,5,1\nsecret7,5,0\n");
    let shown = ["secret7", "Tapley", "TR1 2HB"];
    assert_has(&folder.run("dedupe f.csv --decisions d.csv").text("report.html"), &shown);
    let report = folder.run("dedupe f.csv --decisions d.csv --hide-values").text("report.html");
    assert!(!shown.iter().any(|value| report.contains(value)));
    assert_has(&report, &["summary.json has 1 warning", "Cluster 1", "probability"]);
}

#[test]
fn names_of_columns_sources_and_types_are_left_out_too() {
    let config = PINNED.replace("['b']", "['Secret']")
        + "[cluster]\ntype_column = 'kind'\ntypes.secretive = { threshold = 0.6 }";
    let folder =
        Folder::with("secrets.csv", "id,a,Secret,kind,secret 2\n1,x,p,secretive,\n2,x,p,firm,y\n")
            .and("c.toml", config);
    let report = folder.run("dedupe secrets.csv -c c.toml --hide-values").text("report.html");
    assert!(!report.to_lowercase().contains("secret"));
    assert_has(&report, &["column 3", "comparison 2", "source 1"]);
}

#[test]
fn a_cluster_that_no_score_made_shows_none_and_a_chain_shows_its_links() {
    let folder = doubtful()
        .and("f.csv", "id,a,b\n1,x,p\n2,y,q\n3,z,r\n")
        .and("out/decisions.csv", "id_l,id_r,label\n1,2,same\n2,3,same\n");
    let report = folder.run("dedupe f.csv -c c.toml").text("report.html");
    assert_has(
        &report,
        &["joined by decisions", "a chain of 2 links", "y (2)</bdi>, decided to be the same"],
    );
    assert!(!report.contains("Total"));
}

#[test]
fn a_link_counts_only_the_pairs_across_its_sources() {
    let folder =
        doubtful().and("l.csv", "id,a,b\n1,x,p\n2,x,q\n3,x,r\n").and("r.csv", "id,a,b\n4,x,p\n");
    let report = folder.run("link l.csv r.csv -c c.toml").text("report.html");
    assert_has(
        &report,
        &[
            r#"key on a</th><td class="number" data-label="Pairs">3</td><td class="number" data-label="Matches">1</td>"#,
        ],
    );
    assert_has(
        &report,
        &["<b>1</b>records of the first input linked", "<b>1</b>records of the second"],
    );
}

#[test]
fn a_run_of_one_row_or_none_has_no_charts() {
    for rows in ["id,name\n", "id,name\n1,Orr Ltd\n"] {
        let report = Folder::with("f.csv", rows).run("dedupe f.csv").text("report.html");
        assert!(report.contains("nothing to compare") && !report.contains("Match weights"));
    }
}

#[test]
fn levels_are_in_plain_words_with_examples_unless_values_are_hidden() {
    let folder = Folder::with("f.csv", FIRMS);
    let weights = |flags: &str| {
        let report = folder.run(&format!("dedupe f.csv{flags}")).text("report.html");
        assert!(!report.contains('`'));
        report
            .split("id=\"weights\"")
            .nth(1)
            .unwrap()
            .split("</section>")
            .next()
            .unwrap()
            .to_owned()
    };
    let shown = weights("");
    let same_name = shown.split("<tr>").find(|line| line.contains(">the same name<")).unwrap();
    assert_has(same_name, &["Orr, Tapley &#38; Sons", "Orr Tapley and Sons Ltd"]);
    let hidden = weights(" --hide-values");
    assert!(hidden.contains(">the same name<") && !hidden.contains("class=\"value\""));
}

#[test]
fn the_histogram_says_how_it_differs_from_the_list_of_pairs() {
    let folder = Folder::with("r.jsonl", registry());
    let report = folder.run("dedupe r.jsonl --pairs").text("report.html");
    let bars = report.split("%\" title=\"").filter_map(|bar| {
        let (low, rest) = bar.split('"').next()?.split_once(" to ")?;
        Some((
            low.parse::<i32>().ok()?,
            rest.split_once(": ")?.1.replace(',', "").parse::<usize>().ok()?,
        ))
    });
    let listed: usize = bars.filter(|&(low, _)| low >= -10).map(|(_, count)| count).sum();
    let copies = folder.table("pairs").height() - listed;
    assert_has(&report, &["a weight of -10 or more", &format!("after cleaning ({copies})")]);
}

#[test]
fn a_long_chain_shows_both_its_ends_and_counts_what_it_leaves_out() {
    let rows = String::from_iter((10..70).map(|at| format!("{at},a{at},b{at}\n")));
    let links = String::from_iter((10..69).map(|at| format!("{at},{},same\n", at + 1)));
    let folder = doubtful()
        .and("f.csv", format!("id,a,b\n{rows}"))
        .and("d.csv", format!("id_l,id_r,label\n{links}"));
    let report = folder.run("dedupe f.csv -c c.toml --decisions d.csv").text("report.html");
    let links: usize =
        report.split("a chain of ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
    assert!(links > 8, "{links}");
    assert_has(
        &report,
        &[&format!("leaves out {} link", links - 8), &format!("<li value=\"{}\">", links + 1)],
    );
}

#[test]
fn a_person_goes_by_given_and_family_name() {
    let rows = "id,surname,first_name,dob\n1,Orr,Ada,1970-03-04\n2,Orr,Ada,1970-03-04\n3,Tapley,Hans,1951-11-20\n";
    let report = Folder::with("f.csv", rows).run("dedupe f.csv").text("report.html");
    assert_has(&report, &["<b><bdi>Ada Orr</bdi></b>"]);
}

#[test]
fn a_run_by_exact_keys_speaks_of_no_scores() {
    let folder = Folder::with("p.csv", PAGES).and("c.toml", scraped());
    let report = folder.run("dedupe p.csv -c c.toml").text("report.html");
    assert_has(&report, &["only where an exact key agrees", "<b><bdi>https://", "no direct link"]);
    let explained = folder.prints("explain out 7 4");
    assert_has(&explained, &["they share no exact key"]);
    for word in
        ["probability", "Match weight", "EM ", "locking", "pairs compared", "a name in common"]
    {
        assert!(!report.contains(word) && !explained.contains(word), "{word}");
    }
}

#[test]
fn small_clusters_are_not_said_to_hold_no_names() {
    let report = Folder::with("f.csv", FIRMS).run("dedupe f.csv").text("report.html");
    assert_has(
        &report,
        &["no cluster has more than 20 of the different names that were checked (3)"],
    );
}

#[test]
fn a_person_is_not_called_by_a_title() {
    let people = "id,first_name,surname,dob\n1,Sir,Baronet,1807-04-14\n2,Sir,Baronet,1807-04-14\n\
        3,Edward,Orr,1807-04-14\n4,Ann,Tarn,1911-02-03\n";
    let folder = Folder::with("f.csv", people).and("d.csv", "id_l,id_r,label\n1,3,same\n");
    let report = folder.run("dedupe f.csv --decisions d.csv").text("report.html");
    let card = report.split("Largest clusters").nth(1).unwrap();
    assert!(card.find("Edward Orr").unwrap() < card.find("Baronet").unwrap());
}
