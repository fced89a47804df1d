//! Formats an explanation as text for a terminal and as JSON.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::json;

use super::Explanation;
use crate::base::grid::grid;
use crate::base::numbers;

impl Serialize for Explanation {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let columns = self.sheet.lines.iter().map(
            |line| json!({ "column": line.column, "is_compared": line.is_compared, "values": line.texts() }),
        );
        let whole = json!({
            "records": self.sheet.records,
            "match_weight": self.match_weight,
            "match_probability": self.waterfall.probability(),
            "same_cluster": self.same_cluster,
            "columns": Vec::from_iter(columns),
            "steps": self.waterfall.steps,
            "reasons": Vec::from_iter(self.reasons.iter().map(|reason| reason.trim())),
        });
        whole.serialize(serializer)
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut records = vec![
            [String::new()]
                .into_iter()
                .chain(self.sheet.records.iter().map(|name| name.to_string()))
                .collect(),
        ];
        records.extend(
            self.sheet.lines.iter().map(|line| [vec![line.column.clone()], line.texts()].concat()),
        );
        let mut steps = vec![["Evidence", "Level", "Weight", "Total"].map(String::from)];
        steps.extend(self.waterfall.steps.iter().map(|step| {
            [
                step.name.clone(),
                step.finding(),
                numbers::weight(step.weight),
                numbers::weight(step.total),
            ]
        }));
        let weight = numbers::weight(self.match_weight);
        let probability = numbers::probability(self.waterfall.probability());
        let reasons: Vec<[String; 1]> =
            self.reasons.iter().map(|reason| [reason.clone()]).collect();
        write!(
            f,
            "{}\n{}\nMatch weight {weight}, probability {probability}.\n{}",
            grid(&records, 3),
            grid(&steps, 2),
            grid(&reasons, 1)
        )
    }
}
