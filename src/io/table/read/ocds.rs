//! Reads the Open Contracting Data Standard (OCDS), with one record for each party to a contract.
//!
//! In that standard, a *release* describes one event in a procurement and lists its parties. An
//! OCDS *record* gathers the releases of one procurement, and often a *compiled release* that
//! merges them. A *package* holds a list of releases or of records.

use std::borrow::Cow;

use foldhash::HashMap;
use indexmap::IndexMap;
use serde_json::value::{RawValue, to_raw_value};

use super::json_columns::Records;
use super::json_node::{Members, items, scalar_text};
use crate::{Error, Result};

/// Returns whether the start of a file looks like Open Contracting data. Other files may have keys
/// called `releases` or `records` too.
pub(super) fn is_hinted(head: &str) -> bool {
    head.contains("\"ocid\"")
        || head.contains("\"publishedDate\"") && head.contains("\"publisher\"")
}

/// The keys under which a package lists its releases or its records.
const CONTENTS: [&str; 2] = ["releases", "records"];

/// Returns whether `key` holds the contents of a package, judging only by the `earlier` keys of the
/// same object, so that the contents can be streamed. An OCDS record has `releases` too, and its
/// `ocid` may come later, so a key that only packages have must have been seen.
pub(super) fn opens_package<'a>(key: &str, earlier: impl Iterator<Item = &'a str> + Clone) -> bool {
    let has = |keys: &[&str]| earlier.clone().any(|seen| keys.contains(&seen));
    CONTENTS.contains(&key)
        && has(&["publisher", "publishedDate", "uri"])
        && !has(&["ocid", "compiledRelease"])
}

/// Returns whether an object has any of the keys under which a package lists its contents.
pub(super) fn may_be_package(object: &Members) -> bool {
    CONTENTS.iter().any(|key| object.get(key).is_some())
}

/// Returns the releases or records in an object that has been read whole, or `None` if the object
/// is not a package.
pub(super) fn package_contents<'a>(object: &Members<'a>) -> Result<Option<Vec<&'a RawValue>>> {
    let lists: Vec<&RawValue> = CONTENTS.iter().filter_map(|key| object.get(key)).collect();
    if lists.is_empty() || object.get("ocid").is_some() {
        return Ok(None);
    }
    let contents =
        lists.into_iter().map(|list| items(Some(list))).collect::<Result<Vec<_>>>()?.concat();
    let is_package = match contents.first() {
        Some(first) => Members::of(first)
            .is_ok_and(|first| first.get("ocid").is_some() && first.get("name").is_none()),
        None => object.get("publisher").is_some() && object.get("name").is_none(),
    };
    Ok(is_package.then_some(contents))
}

pub(super) fn is_release_or_record(object: &Members) -> bool {
    let sections =
        ["parties", "buyer", "tender", "awards", "initiationType", "compiledRelease", "releases"];
    object.get("ocid").is_some()
        && object.get("name").is_none()
        && sections.iter().any(|key| object.get(key).is_some())
}

#[derive(Default)]
pub(super) struct Parties {
    /// How many times each record id has been made. Publishers repeat both releases and parties, so
    /// later copies need a suffix.
    made: HashMap<String, usize>,
    releases: usize,
}

impl Parties {
    pub fn warning(&self) -> Option<String> {
        let has_none = self.releases > 0 && self.made.is_empty();
        has_none.then(|| {
            format!("none of its {} Open Contracting releases names a party", self.releases)
        })
    }

    /// Adds the parties of a release, or of a record's compiled release.
    pub fn take(&mut self, object: &Members, records: &mut Records) -> Result<()> {
        if let Some(compiled) = object.get("compiledRelease") {
            return self.take_release(&Members::of(compiled)?, records);
        }
        let Some(releases) = object.get("releases") else {
            return self.take_release(object, records);
        };
        for release in items(Some(releases))? {
            let release = Members::of(release)?;
            if release.get("ocid").is_none() {
                let ocid = object.get("ocid").map(scalar_text).unwrap_or_default();
                let error = Error::input(format!("record {ocid} has only links to its releases"));
                return Err(error
                    .mend("download the records with their compiled releases, or the releases"));
            }
            self.take_release(&release, records)?;
        }
        Ok(())
    }

    fn take_release(&mut self, release: &Members, records: &mut Records) -> Result<()> {
        self.releases += 1;
        let mut parties: Vec<_> =
            items(release.get("parties"))?.into_iter().map(|party| (party, Vec::new())).collect();
        if parties.is_empty() {
            parties = organisations(release)?;
        }
        let text = |object: &Members, key| object.get(key).map(scalar_text);
        for ((party, roles), position) in parties.into_iter().zip(1..) {
            let party = Members::of(party)?;
            let party_id = text(&party, "id").unwrap_or_else(|| position.to_string());
            let id = self.distinct(
                [text(release, "ocid"), text(release, "id"), Some(party_id)]
                    .map(Option::unwrap_or_default)
                    .join("/"),
            );
            let id = to_raw_value(&id).map_err(Error::internal)?;
            let listed_roles = to_raw_value(&roles).map_err(Error::internal)?;

            let mut members: Vec<(Cow<str>, &RawValue)> = vec![("id".into(), &id)];
            let kept = [("ocid", "ocid"), ("id", "release_id"), ("date", "release_date")];
            members.extend(
                kept.into_iter()
                    .filter_map(|(key, column)| Some((column.into(), release.get(key)?))),
            );
            if !roles.is_empty() {
                members.push(("roles".into(), &listed_roles));
            }
            // A party's `id` is unique only within its release, so it cannot be the record's id,
            // and is kept as `party_id`.
            let renamed = |(key, value): (Cow<'_, str>, _)| {
                (if key == "id" { "party_id".into() } else { key.into_owned().into() }, value)
            };
            members.extend(party.0.into_iter().map(renamed));
            records.push(&Members(members))?;
        }
        Ok(())
    }

    /// Makes an id unique by adding `#2`, `#3` and so on to its repeats.
    fn distinct(&mut self, id: String) -> String {
        match *self.made.entry(id.clone()).and_modify(|count| *count += 1).or_insert(1) {
            1 => id,
            count => format!("{id}#{count}"),
        }
    }
}

/// Collects the organisations of a release that has no `parties`, as in version 1.0 of the
/// standard, each with its roles. An organisation that appears several times with the same values
/// is returned once.
fn organisations<'a>(release: &Members<'a>) -> Result<Vec<(&'a RawValue, Vec<&'static str>)>> {
    let mut found = vec![("buyer", release.get("buyer"))];
    if let Some(tender) = release.get("tender") {
        let tender = Members::of(tender)?;
        found.push(("procuringEntity", tender.get("procuringEntity")));
        found.extend(
            items(tender.get("tenderers"))?
                .into_iter()
                .map(|tenderer| ("tenderer", Some(tenderer))),
        );
    }
    for award in items(release.get("awards"))? {
        let suppliers = items(Members::of(award)?.get("suppliers"))?;
        found.extend(suppliers.into_iter().map(|supplier| ("supplier", Some(supplier))));
    }

    let mut parties: IndexMap<String, (&RawValue, Vec<&str>)> = IndexMap::new();
    for (role, party) in found.into_iter().filter_map(|(role, party)| Some((role, party?))) {
        let mut content: serde_json::Value =
            serde_json::from_str(party.get()).map_err(Error::input)?;
        content.sort_all_objects();
        let content: String = content.to_string().split_whitespace().collect();
        let (_, roles) = parties.entry(content).or_insert((party, Vec::new()));
        roles.extend((!roles.contains(&role)).then_some(role));
    }
    parties.shift_remove("{}");
    Ok(parties.into_values().collect())
}
