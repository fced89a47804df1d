//! Makes a condition hold for a pair whichever record is on the left.
//!
//! Which record of a pair is the left one depends on how the records sort, and means nothing to the
//! user. So a config's level such as `name_l = alias_r` holds if it does either way round.

use super::{Condition, Measure, Operand};

impl Condition {
    pub fn either_way_round(&self) -> Self {
        let mirrored = self.mirrored();
        // Most conditions are symmetric as they stand, and need not be tested twice.
        if mirrored.spelling() == self.spelling() {
            return self.clone();
        }
        Self::Any(vec![self.clone(), mirrored])
    }

    fn mirrored(&self) -> Self {
        let swapped = |operand: &Operand| match operand.clone() {
            Operand::Left(value) => Operand::Right(value),
            Operand::Right(value) => Operand::Left(value),
        };
        match self {
            Self::All(parts) => Self::All(parts.iter().map(Self::mirrored).collect()),
            Self::Any(parts) => Self::Any(parts.iter().map(Self::mirrored).collect()),
            Self::Not(part) => Self::Not(part.mirrored().into()),
            Self::Missing(only) => Self::Missing(swapped(only)),
            Self::Equal(a, b) => Self::Equal(swapped(a), swapped(b)),
            Self::Is(only, text) => Self::Is(swapped(only), text.clone()),
            &Self::Measured { measure, ref of, is, bound, bound_type } => {
                let of = of.iter().map(swapped).collect();
                Self::Measured { measure, of, is, bound, bound_type }
            }
        }
    }

    /// Returns a text that two conditions share if they differ only in the order of parts whose
    /// order does not matter.
    fn spelling(&self) -> String {
        let sorted = |mut parts: Vec<String>| {
            parts.sort_unstable();
            parts.join(", ")
        };
        let of_parts = |parts: &[Self]| sorted(parts.iter().map(Self::spelling).collect());
        let of_two = |a: &Operand, b: &Operand| sorted(vec![format!("{a:?}"), format!("{b:?}")]);
        match self {
            Self::All(parts) => format!("all({})", of_parts(parts)),
            Self::Any(parts) => format!("any({})", of_parts(parts)),
            Self::Not(part) => format!("not({})", part.spelling()),
            Self::Equal(a, b) => format!("equal({})", of_two(a, b)),
            // These two measures treat a missing list differently on each side.
            Self::Measured { measure: Measure::Intersection | Measure::UnsharedItems, .. } => {
                format!("{self:?}")
            }
            Self::Measured { measure, of, is, bound, .. } if let [a, b] = &of[..] => {
                format!("{measure:?}({}) {is:?} {bound}", of_two(a, b))
            }
            _ => format!("{self:?}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::sql::Tree;

    #[test]
    fn only_a_lopsided_condition_is_tested_twice() {
        for (sql, is_symmetric) in [
            ("a_l = a_r AND levenshtein(b_l, b_r) < 2", true),
            ("a_l = b_r AND b_l = a_r", true),
            ("NOT (a_l IS NULL OR a_r IS NULL)", true),
            ("a_l = b_r", false),
            ("a_l = a_r AND length(a_l) > 3", false),
        ] {
            let condition = Condition::parse(sql).unwrap();
            assert_eq!(condition.either_way_round() == condition, is_symmetric, "{sql}");
        }
    }
}
