//! Keeps the legal entities of a FollowTheMoney export, and leaves out the rest of its graph.
//!
//! Such an export mixes companies and people with the payments, addresses and documents that
//! connect them. A payment lists the names of both its parties, so as a record it would join them.

use indexmap::IndexMap;

use crate::Result;
use crate::io::table::flatten::Flat;
use crate::io::table::{Texts, take};

/// The schemata of FollowTheMoney 4.11 that do not extend `LegalEntity`. A record of any other
/// schema is kept, since the file may only resemble an export.
#[rustfmt::skip]
const NOT_PARTIES: [&str; 66] = [
    "Address", "Airplane", "Analyzable", "Article", "Asset", "Associate", "Audio", "BankAccount",
    "Call", "CallForTenders", "Contract", "ContractAward", "Control", "CourtCase", "CourtCaseParty",
    "CryptoWallet", "Debt", "Directorship", "Document", "Documentation", "EconomicActivity",
    "Email", "Employment", "Event", "Family", "Folder", "HyperText", "Identification", "Image",
    "Interest", "Interval", "License", "Membership", "Mention", "Message", "Note", "Occupancy",
    "Ownership", "Package", "Page", "Pages", "Passport", "Payment", "PlainText", "Position",
    "Project", "ProjectParticipant", "RealEstate", "Representation", "Risk", "Sanction", "Security",
    "Similar", "Succession", "Table", "TaxRoll", "Territory", "Thing", "Trip", "UnknownLink",
    "UserAccount", "Value", "Vehicle", "Vessel", "Video", "Workbook",
];

/// Removes the rows of a FollowTheMoney export that are not legal entities, and warns of how many
/// were removed. A table that is not such an export is returned unchanged.
pub(in crate::io::table) fn keep_legal_entities(mut flat: Flat) -> Result<Flat> {
    let has_properties =
        flat.leaves.iter().any(|leaf| leaf.path.len() > 1 && leaf.path[0] == "properties");
    let Some(schemas) = flat.leaves.iter().find(|leaf| has_properties && leaf.path == ["schema"])
    else {
        return Ok(flat);
    };
    let mut kept: Vec<u32> = Vec::new();
    let mut left_out = IndexMap::<&str, usize>::new();
    for (schema, row) in Texts::of(&schemas.values)?.iter().zip(0..) {
        match schema.and_then(|schema| NOT_PARTIES.binary_search(&schema).ok()) {
            Some(position) => *left_out.entry(NOT_PARTIES[position]).or_default() += 1,
            None => kept.push(row),
        }
    }
    if left_out.is_empty() {
        return Ok(flat);
    }

    left_out.sort_keys();
    let counts = Vec::from_iter(left_out.iter().map(|(schema, count)| format!("{count} {schema}")));
    flat.notes.warnings.push(format!(
        "only FollowTheMoney's legal entities are records, so these were left out: {}",
        counts.join(", ")
    ));
    for leaf in &mut flat.leaves {
        leaf.values = take(&leaf.values, &kept)?;
    }
    // Properties that only the removed rows had would be left as empty columns, so they are
    // dropped.
    flat.leaves
        .retain(|leaf| leaf.path[0] != "properties" || leaf.values.null_count() < kept.len());
    flat.height = kept.len();
    // Rows were removed, so a copy of the input file cannot serve as the snapshot of these records.
    flat.notes.originals.clear();
    Ok(flat)
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_schemata_are_in_order_for_the_search() {
        assert!(super::NOT_PARTIES.is_sorted());
    }
}
