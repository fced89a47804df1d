//! Lists the lexicon's files for the compiler, so that a new language needs no change to any Rust.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

const FOLDER: &str = "src/config/lexicon/languages";

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed={FOLDER}");
    let mut names = Vec::new();
    for entry in fs::read_dir(FOLDER)? {
        names.extend(entry?.file_name().into_string());
    }
    names.retain(|name| Path::new(name).extension().is_some_and(|extension| extension == "toml"));
    names.sort();
    let entry = |name| {
        format!(
            r#"({name:?}, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/{FOLDER}/{name}")))"#
        )
    };
    let entries: Vec<String> = names.iter().map(entry).collect();
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets it"));
    fs::write(out.join("languages.rs"), format!("&[{}]", entries.join(", ")))
}
