//! Makes one column of two that a renaming has given the same name.
//!
//! If a header changed between the files of a folder, stacking them gives two columns, each filled
//! in some of the rows. Uniting them must lose no value, so a row that has a different value in
//! each is an error.

use std::ops::Range;

use super::Flat;
use super::stack::concatenate;
use crate::io::table::{Texts, take};
use crate::{Error, Result};

impl Flat {
    /// Unites each of the `renamed` columns with any other that has its new name. A renamed column
    /// must still have its old name, and the new one as its path.
    pub(super) fn unite_namesakes(&mut self, renamed: &[usize]) -> Result<()> {
        let unchanged = (0..self.leaves.len()).filter(|position| !renamed.contains(position));
        let mut kept = Vec::from_iter(
            unchanged.map(|position| (self.leaves[position].name.to_lowercase(), position)),
        );
        for &position in renamed {
            let name = self.leaves[position].path[0].to_lowercase();
            match kept.iter().find(|(taken, _)| *taken == name) {
                Some(&(_, namesake)) if namesake != position => self.unite(namesake, position)?,
                _ => kept.push((name, position)),
            }
        }
        let mut positions = 0..;
        self.leaves.retain(|_| {
            let position = positions.next();
            kept.iter().any(|&(_, kept)| Some(kept) == position)
        });
        Ok(())
    }

    /// Fills the empty cells of the column at `target` from the column at `other`.
    fn unite(&mut self, target: usize, other: usize) -> Result<()> {
        let [first, second] = [target, other].map(|position| &self.leaves[position]);
        let both = concatenate(vec![first.values.clone(), second.values.clone()])?.rechunk();
        let texts = Texts::of(&both)?;
        let value = |row: usize| texts.get(row).filter(|text| !text.trim().is_empty());
        let pick = |row: usize| match (value(row), value(self.height + row)) {
            (Some(a), Some(b)) if a != b => {
                let place = match self.notes.origin_of(row).filter(|_| self.notes.origins.len() > 1)
                {
                    Some((file, number)) => format!("row {number} of {}", file.display()),
                    None => format!("row {}", row + 1),
                };
                let (a, b, new) = (&first.name, &second.name, &second.path[0]);
                let problem =
                    format!("`{a}` and `{b}` would both be `{new}`, but this row differs in them");
                Err(Error::input(problem)
                    .at(place)
                    .mend("give one of them another name under [input.rename], or mend the row"))
            }
            (None, Some(_)) => Ok((self.height + row) as u32),
            _ => Ok(row as u32),
        };
        let picks: Vec<u32> = (0..self.height).map(pick).collect::<Result<_>>()?;

        let lacking_both = Vec::from_iter(
            self.notes
                .rows_without(&first.name)
                .flat_map(|a| self.notes.rows_without(&second.name).filter_map(|b| overlap(a, b))),
        );
        let names = [first, second].map(|leaf| leaf.name.to_lowercase());
        self.notes.absences.retain(|(name, _)| !names.contains(name));
        self.notes.absences.extend(lacking_both.into_iter().map(|rows| (names[0].clone(), rows)));
        // The united column may have a wider type than its file gave it.
        self.notes.stored.retain(|(path, _)| *path != first.path);
        self.notes.originals.clear();
        self.leaves[target].values = take(&both, &picks)?;
        Ok(())
    }
}

fn overlap(a: &Range<usize>, b: &Range<usize>) -> Option<Range<usize>> {
    Some(a.start.max(b.start)..a.end.min(b.end)).filter(|rows| !rows.is_empty())
}
