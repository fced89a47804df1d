//! Formats an explanation as text for a terminal and as JSON.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::json;

use super::Explanation;
use crate::base::grid::grid;
use crate::base::numbers;
use crate::score::matcher::Step;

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
        let reasons: Vec<[String; 1]> =
            self.reasons.iter().map(|reason| [reason.clone()]).collect();
        writeln!(f, "{}", grid(&records, 3))?;
        if self.was_weighed() {
            let weight = numbers::weight(self.match_weight);
            let probability = numbers::probability(self.waterfall.probability());
            let steps = steps(&self.waterfall.steps);
            writeln!(f, "{steps}\nMatch weight {weight}, probability {probability}.")?;
        }
        f.write_str(&grid(&reasons, 1))
    }
}

/// Lays out the steps as a table. A level's name in configs is shown only where it is not already
/// the finding.
fn steps(steps: &[Step]) -> String {
    const LEVEL: usize = 2;
    let mut lines =
        vec![["Evidence", "Finding", "Level", "Weight", "Total"].map(String::from).to_vec()];
    for step in steps {
        let [weight, total] = [step.weight, step.total].map(numbers::weight);
        if step.level == step.meaning {
            lines.push(vec![step.name.clone(), step.finding(), String::new(), weight, total]);
        } else {
            lines.push(vec![
                step.name.clone(),
                step.meaning.clone(),
                step.level.clone(),
                weight,
                total,
            ]);
            // Beside its level, a difference would make the table too wide for a terminal.
            let difference = step.difference.clone();
            lines.extend(
                difference.map(|difference| vec![String::new(), difference, String::new()]),
            );
        }
    }
    let has_levels = lines[1..].iter().any(|line| !line[LEVEL].is_empty());
    if !has_levels {
        lines.iter_mut().for_each(|line| drop(line.remove(LEVEL)));
    }
    grid(&lines, LEVEL + usize::from(has_levels))
}
