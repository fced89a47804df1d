//! `onefold link`.

use crate::harness::*;

const LEFT: &str = "id,name,postcode\n1,Kestrel Valves Ltd,HU9 1AA\n2,Kestrel Valves Ltd,HU9 1AA\n3,Brook Dental Ltd,N1 9RL";

#[test]
fn only_pairs_across_the_sources_are_compared() {
    let folder =
        Folder::with("l.csv", LEFT).and("r.csv", "id,name,postcode\n7,BROOK DENTAL,N1 9RL");
    assert_eq!(folder.run("link l.csv r.csv --pairs").groups(), "1 | 2 | 3 7");
    let pairs = folder.table("pairs");
    assert_eq!(
        (texts(&pairs, "source_l"), texts(&pairs, "source_r")),
        (vec!["l".into()], vec!["r".into()])
    );
}

#[test]
fn one_to_one_gives_a_record_to_the_better_of_two_rivals() {
    let left = "id,name,postcode\n1,Kestrel Valves Ltd,HU9 1AA\n2,Kestrel Valves Ltd,TR1 2HB";
    let folder =
        Folder::with("l.csv", left).and("r.csv", "id,name,postcode\n7,KESTREL VALVES,TR1 2HB");
    assert_eq!(folder.run("link l.csv r.csv").groups(), "1 2 7");
    assert_eq!(folder.run("link l.csv r.csv --one-to-one").groups(), "1 | 2 7");
}

#[test]
fn model_codes_tell_products_with_like_titles_apart() {
    let goods = ["cordless phone", "microwave oven", "car stereo", "wall mount"];
    let rows = |first_id: usize, title: fn(&str, usize) -> String| {
        let row = |item: usize| {
            format!("{},{}\n", first_id + item, title(goods[item % 4], 100 + item * 13))
        };
        format!("id,title\n{}", (0..40).map(row).collect::<String>())
    };
    let left = rows(100, |good, code| format!("Norvik black {good} - NV{code}X"));
    let right = rows(200, |good, code| format!("Norvik NV-{code}X {good}"));
    let expected: Vec<String> =
        (0..40).map(|item| format!("{} {}", 100 + item, 200 + item)).collect();
    let folder = Folder::with("l.csv", left).and("r.csv", right);
    assert_eq!(folder.run("link l.csv r.csv --one-to-one").groups(), expected.join(" | "));
}

#[test]
fn an_empty_side_links_nothing() {
    let folder = Folder::with("l.csv", LEFT).and("r.csv", "id,name,postcode\n");
    assert_eq!(folder.run("link l.csv r.csv --one-to-one").groups(), "1 | 2 | 3");
}
