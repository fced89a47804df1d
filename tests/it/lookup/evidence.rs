//! What counts for and against an entry.

use super::*;

#[test]
fn many_queries_share_an_entry_and_two_equal_entries_mean_review() {
    assert_eq!(answers(payments().run(MATCH)), "a review none a");
}

#[test]
fn every_name_of_an_entry_counts() {
    let register = "id,name,former_name,aliases\n\
        a,Tarnwick Institute of Marine Science,Tarnwick Fisheries Station,TIMS; Institut Océanique de Tarnwick\n\
        b,Alderney Valves Ltd,Orrvale Brassworks Ltd,AVL Pumps; Alderney Pumps\n";
    let queries = "name\nTarnwick Fisheries Station\nInstitut Oceanique de Tarnwick\nTIMS\nORRVALE BRASSWORKS\n";
    assert_eq!(matched(queries, register.to_owned() + &others(|name| name + ",,")), "a a a b");
}

#[test]
fn a_name_is_found_among_departments_references_and_abbreviations_and_its_town_decides() {
    let register = "id,name,city\na,University of Tarnwick,Tarnwick\nb,St Osric Hospital,Leeds\n\
        c,St Osric Hospital,Truro\nd,Kestrel Marine Engineering Ltd,Hull\ne,Tarnwick College,Tarnwick\n";
    let queries = "name\n\"Dept. of Physics, University of Tarnwick, 12 Mill Road\"\n\
        \"Cardiology Unit, St. Osric Hospital, Truro\"\nKESTREL MARINE ENG LTD 20417733\n\
        KESTRELMARINEENGINEERING\nKestrel Marine Engineeri\n\"Dept. of Physics, Orrvale Polytechnic\"\n";
    assert_eq!(
        matched(queries, register.to_owned() + &others(|name| name + ",York")),
        "a c d d d none"
    );
}

#[test]
fn words_that_queries_add_to_many_names_are_learned_and_those_of_one_busy_payee_are_not() {
    let register = format!("id,name\na,Kestrel Ltd\n{}", others(|name| name));
    let lines = others(|name| format!("ZBX PAYRUN {}", name.to_uppercase()));
    let busy = String::from_iter(
        (0..50).map(|at| format!("k{at},ZBX PAYRUN KESTREL AVIATION {}\n", 7000 + at)),
    );
    let folder = Folder::with("q.csv", format!("id,text\n{lines}{busy}")).and("r.csv", register);
    let found = answers(folder.run("match q.csv r.csv"));
    assert!(found.split(' ').zip(0..400).all(|(entry, at)| entry == format!("x{at}")), "{found}");
    let learned = &folder.json("model.json")["optional_words"];
    assert!(
        learned["payrun"].as_f64().unwrap() > 0.9 && learned.get("aviation").is_none(),
        "{learned}"
    );
}

#[test]
fn the_share_of_queries_that_have_an_entry_is_estimated() {
    let register = format!("id,name\n{}", others(|name| name));
    for listed in [40, 360] {
        let listed_rows = others(|name| name)
            .lines()
            .take(listed)
            .map(|row| format!("q{row}\n"))
            .collect::<String>();
        let strangers =
            (listed..400).map(|at| format!("s{at},Qu{}x W{} Bakery\n", word(at / 35), word(at)));
        let queries = format!("id,name\n{listed_rows}{}", String::from_iter(strangers));
        let folder = Folder::with("q.csv", queries).and("r.csv", &register);
        let share =
            folder.run("match q.csv r.csv").json("summary.json")["match_share"].as_f64().unwrap();
        assert!((share - listed as f64 / 400.0).abs() < 0.04, "{share} for {listed}");
    }
}

#[test]
fn places_and_identifiers_count_where_both_sides_have_them_under_any_header() {
    let register = "id,name,postcode,company_number\n\
        a,Alderney Valves Ltd,LS11 5DD,04417733\nb,Brook Dental Care,HU9 1AA,08120456\n\
        c,Brook Dental Care,TR1 2HB,09338121\nd,Orr Tapley & Sons Ltd,YO1 7HH,01187720\n";
    let queries = "Supplier,Post Code,Company No\nBrook Dental Care,tr12hb,\nBrook Dental Care,,08120456\n\
        Northgate Flow Control,,04417733\n,,01187720\nOrr Tapley & Sons Ltd,,05550192\n";
    assert_eq!(matched(queries, register.into()), "c b a d review");
}

#[test]
fn a_name_without_spaces_is_found_inside_a_longer_text() {
    let register =
        "id,name\na,鶴汐建設株式会社\nb,株式会社山田製作所\nc,北見沢工業大学\nd,北見沢大学\n";
    assert_eq!(
        matched("name\n鶴汐建設(株)東北支店\n北見沢工業大学、工学部\n川端商店\n", register.into()),
        "a c none"
    );
}

#[test]
fn answers_depend_on_neither_the_order_of_rows_nor_the_threads() {
    let registry = registry();
    let rows = Vec::from_iter(registry.lines());
    let files = |rows: &[&str], is_reversed: bool| {
        let mut halves = [rows[..400].to_vec(), rows[400..].to_vec()];
        halves.iter_mut().filter(|_| is_reversed).for_each(|half| half.reverse());
        Folder::with("q.jsonl", halves[0].join("\n")).and("r.jsonl", halves[1].join("\n"))
    };
    let [forward, backward] = [(false, 1), (true, 3)].map(|(is_reversed, threads)| {
        let folder = files(&rows, is_reversed);
        let listed =
            folder.run(&format!("match q.jsonl r.jsonl --threads {threads}")).table("candidates");
        let columns =
            ["id", "rank", "match_id", "match_weight"].map(|column| texts(&listed, column));
        let mut lines = Vec::from_iter(
            (0..listed.height()).map(|row| columns.each_ref().map(|column| column[row].clone())),
        );
        lines.sort();
        (lines, folder.text("model.json"))
    });
    assert!(forward.0.len() > 400 && forward == backward);
}

#[test]
fn another_number_or_direction_is_another_entry_however_short_the_register() {
    let register = "id,name\na,Blackthorn Capital Fund III LP\nb,Tarn Solar 12 Ltd\nc,Larch Homes (South) Ltd\nd,Школа № 4457\n";
    let queries = "name\nBlackthorn Capital Fund II LP\nTarn Solar 1 Ltd\nLarch Homes (North) Ltd\nШкола № 4458\nBlackthorn Capital Fund 3\n";
    assert_eq!(matched(queries, register.into()), "none none none none a");
}

#[test]
fn a_country_in_its_own_column_tells_namesakes_apart() {
    let register = "id,name,country\na,Tarn Valves,France\nb,Tarn Valves,Spain\n".to_owned()
        + &others(|name| name + ",Italy");
    assert_eq!(matched("name,country\nTarn Valves,Spain\nTarn Valves,ES\n", register), "b b");
}
