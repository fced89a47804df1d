//! Adjusts a config's comparisons to its `level`, which says whether an entity is a site, an
//! organisation or a group of organisations.

use crate::config::{Comparison, Config, EntityLevel, Preset};
use crate::{Error, Result};

pub(super) fn settle(config: &mut Config) -> Result<()> {
    let Some(level) = config.model.level.filter(|_| !config.comparisons.is_empty()) else {
        return Ok(());
    };
    let Some(columns) = config.organisation_columns().map(Vec::from) else {
        let error =
            Error::config("`level` is for organisations, and no column is compared as their names");
        return Err(error
            .mend("leave out --level, or list the column under [columns] as organisation_name"));
    };
    let has =
        |preset| config.comparisons.iter().any(|comparison| comparison.preset == Some(preset));
    match level {
        EntityLevel::Group if !has(Preset::Group) => {
            let is_taken = config.comparisons.iter().any(|comparison| comparison.name() == "group");
            let name = if is_taken { "same_group" } else { "group" };
            config.comparisons.push(Comparison::preset(Preset::Group, columns).named(name));
        }
        EntityLevel::Group => {}
        EntityLevel::Site | EntityLevel::Organisation => {
            if level == EntityLevel::Site && !has(Preset::Place) {
                let warning = "no address is compared, so sites of one name cannot be told apart";
                config.inferred.warnings.push(warning.into());
            }
            config.comparisons.retain(|comparison| comparison.preset != Some(Preset::Group));
        }
    }
    Ok(())
}
