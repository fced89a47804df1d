//! Visits all the SQL in a config, to check it or to fit it to an input. An error names the line
//! and the part of the config that the SQL belongs to.

use super::sql::Tree;
use super::{Condition, Config, Derived, Level, Rule, Sql, same_column};
use crate::{Error, Result};

/// The most derived columns that a config may have. Each may read the one before, so this also
/// bounds how deep computing one can go.
const MOST_DERIVED: usize = 100;

/// One piece of a config's SQL, by what it is for.
pub(crate) enum Expression<'a> {
    Column(&'a str, &'a mut Sql<Derived>),
    Key(&'a mut Sql<Vec<Derived>>),
    Level(&'a mut Sql<Condition>),
}

impl Config {
    /// Calls `visit` with each derived column in order, then each blocking key, then each level.
    pub(crate) fn visit_sql(
        &mut self,
        mut visit: impl FnMut(Expression) -> Result<()>,
    ) -> Result<()> {
        let origin = &self.origin;
        for (name, sql) in &mut self.derived {
            visit(Expression::Column(name, sql)).map_err(|error| {
                origin.locate(error.at(format!("derived column `{name}`")), sql.text())
            })?;
        }
        for (rule, number) in self.blocking.iter_mut().zip(1..) {
            let Rule::Key(rule) = rule else { continue };
            let Some(sql) = &mut rule.sql else { continue };
            visit(Expression::Key(sql)).map_err(|error| {
                origin.locate(error.at(format!("blocking rule {number}")), sql.text())
            })?;
        }
        for (position, comparison) in self.comparisons.iter_mut().enumerate() {
            let place = comparison.place(position);
            for (level, number) in comparison.levels.iter_mut().zip(1..) {
                let Level::Sql(level) = level else { continue };
                visit(Expression::Level(&mut level.sql)).map_err(|error| {
                    let place = format!("{place}, level {number}");
                    origin.locate(error.at(place), level.sql.text())
                })?;
            }
        }
        Ok(())
    }

    /// Returns the config with its SQL as the user wrote it, and not as it was fitted to an input.
    /// It is public only for the Python package.
    #[doc(hidden)]
    pub fn as_written(&self) -> Self {
        let mut config = self.clone();
        let forgotten = config.visit_sql(|expression| {
            match expression {
                Expression::Column(_, sql) => sql.forget_types(),
                Expression::Key(sql) => sql.forget_types(),
                Expression::Level(sql) => sql.forget_types(),
            }
            Ok(())
        });
        forgotten.expect("the visit has no way to fail");
        config
    }

    /// Checks what can be checked of the SQL without the input.
    pub(super) fn check_sql(&self) -> Result<()> {
        if self.derived.len() > MOST_DERIVED {
            return Err(Error::config(format!(
                "there are more than {MOST_DERIVED} derived columns"
            ))
            .mend("compute some of them as columns of the input"));
        }
        let mut later = Vec::from_iter(self.derived.keys());
        self.clone().visit_sql(|expression| match expression {
            Expression::Column(name, sql) => {
                sql.check()?;
                let is_later = |column: &&str| later.iter().any(|name| same_column(name, column));
                if let Some(column) = sql.tree().columns().into_iter().find(is_later) {
                    return Err(Error::config(format!(
                        "it reads `{column}`, which is not derived yet"
                    ))
                    .mend(
                        "give it a name that no column has, and list it after those that it reads",
                    ));
                }
                later.remove(0);
                if name.trim().is_empty() || is_taken(name, &later) {
                    return Err(Error::config("its name is empty or repeated")
                        .mend("give each derived column a name of its own"));
                }
                Ok(())
            }
            Expression::Key(sql) => sql.check(),
            Expression::Level(sql) => sql.check(),
        })?;
        let merged = self.merge.columns.keys().chain(&self.merge.weight);
        match merged.into_iter().find(|column| self.is_derived(column)) {
            Some(column) => Err(Error::config(format!(
                "`{column}` is derived for matching, and has no place in an entity's row"
            ))
            .at("[merge]")
            .mend("name a column of the input")),
            None => Ok(()),
        }
    }

    /// Checks that the SQL reads only columns that are `known`, which include the derived ones.
    pub(super) fn check_sql_columns(&self, known: &[&str]) -> Result<()> {
        self.clone().visit_sql(|expression| {
            let columns = match &expression {
                Expression::Column(_, sql) => sql.tree().columns(),
                Expression::Key(sql) => sql.tree().columns(),
                Expression::Level(sql) => Tree::columns(sql.tree()),
            };
            match columns.into_iter().find(|column| !is_taken(column, known)) {
                Some(column) => Err(Error::config(format!("the input has no column `{column}`"))
                    .suggest(column, known.iter().copied())),
                None => Ok(()),
            }
        })
    }

    /// Checks that no derived column has the name of one of the input's.
    pub(crate) fn check_derived_names(&self, inputs: &[String]) -> Result<()> {
        self.clone().visit_sql(|expression| match expression {
            Expression::Column(name, _) if is_taken(name, inputs) => {
                Err(Error::config("the input has a column of that name already")
                    .mend("give the derived column another name"))
            }
            _ => Ok(()),
        })
    }
}

fn is_taken(name: &str, names: &[impl AsRef<str>]) -> bool {
    names.iter().any(|other| same_column(other.as_ref(), name))
}
