//! Real models, which these tests download into the usual cache.

use crate::harness::*;

const CATALOGUE: &str = "\
id,title
1,Apple iPhone 15 Pro 256GB Black Titanium
2,\"iPhone 15 Pro (256 GB), blk titanium, by Apple\"
3,APPLE IPHN 15PRO 256G BLK
4,Apple iPhone 15 Pro 512GB Black Titanium
5,Apple iPhone 14 Pro 256GB Black Titanium
6,Samsung Galaxy S24 128GB Onyx Black Smartphone
7,Galaxy S24 by Samsung - 128 GB - blk - unlocked
8,Samsung Galaxy S23 128GB Onyx Black Smartphone
9,Samsung Galaxy S24 Ultra 128GB Onyx Black Smartphone
10,Bosch 1.7 l Electric Kettle White
11,Oak Dining Table for Six
12,Oak Dining Chair
";
const PRODUCTS: &str = "1 2 3 | 4 | 5 | 6 7 | 8 | 9 | 10 | 11 | 12";

#[test]
#[ignore = "downloads models"]
fn one_phone_folds_and_its_other_size_and_last_years_model_stay_apart() {
    let folder = Folder::with("f.csv", CATALOGUE)
        .and("c.toml", std::fs::read(project_file("configs/products.toml")).unwrap());
    assert_eq!(folder.run("dedupe f.csv -c c.toml").groups(), PRODUCTS);
    assert_eq!(folder.run("dedupe f.csv --semantic --threads 1").groups(), PRODUCTS);
    assert_eq!(folder.json("summary.json")["embeddings"]["embedded"], 0);
}

#[test]
#[ignore = "downloads models"]
fn a_multilingual_model_links_translations() {
    let folder = Folder::with("l.csv", "id,title\n1,Ministry of Agriculture\n2,Red Cross\n3,National Library\n4,Central Bank\n")
        .and("r.csv", "id,title\n5,Центральный банк\n6,国立図書館\n7,Landwirtschaftsministerium\n8,Croix-Rouge\n")
        .and("c.toml", "semantic.model = 'paraphrase-multilingual-MiniLM-L12-v2'\ncomparisons = [{ columns = ['title'], preset = 'semantic' }]");
    assert_eq!(
        folder.run("link l.csv r.csv --one-to-one -c c.toml").groups(),
        "1 7 | 2 8 | 3 6 | 4 5"
    );
}

#[test]
#[ignore = "downloads models"]
fn a_store_and_a_model_name_the_commit_that_they_were_made_with() {
    let folder = Folder::with("f.csv", CATALOGUE);
    for job in
        ["dedupe f.csv --semantic", "sync f.csv --semantic --store s.db", "sync f.csv --store s.db"]
    {
        // The usual cache may hold a copy from an unknown commit, which would stay in use.
        let mut command = folder.command(&format!("{job} -o out"));
        command.env("ONEFOLD_CACHE", folder.path("cache")).assert().success();
        let model = folder.json("model.json");
        assert_eq!(
            model["config"]["semantic"]["revision"].as_str().map(str::len),
            Some(40),
            "{job}"
        );
    }
}
