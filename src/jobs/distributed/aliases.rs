//! Brings the profiles of each entity in the user's aliases into one connected component, where
//! clustering then joins them as it does on one machine.

use serde::{Deserialize, Serialize};

use super::Task;
use super::messages::{Message, Outbox};
use super::profiles::PackedProfile;
use super::scores::Connection;
use crate::Result;
use crate::base::ids::ProfileId;
use crate::base::seeded::hash_text;
use crate::prepare::field::{Profiles, alias_recipe};

/// A message which says that a profile has a name of the entity with this hash.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
struct Aliased {
    entity: u64,
    profile: ProfileId,
}

impl Message for Aliased {
    const TOPIC: &str = "aliased";
}

impl Task<'_> {
    pub(super) fn send_aliased(
        &self,
        packed_profiles: &[PackedProfile],
        profiles: &Profiles,
        out: &mut Outbox,
    ) -> Result<()> {
        let Some(recipe) = alias_recipe(&self.plan.config) else { return Ok(()) };
        let field = &profiles[&recipe];
        for (local, &PackedProfile { profile, .. }) in ProfileId::each(packed_profiles) {
            if let Some(entity) = field.first(local).map(|value| hash_text(&field.values[value])) {
                out.send_by(entity, &Aliased { entity, profile })?;
            }
        }
        Ok(())
    }

    pub(super) fn connect_aliased(&self, out: &mut Outbox) -> Result<()> {
        let mut aliased: Vec<Aliased> = self.inbox.read()?;
        aliased.sort_unstable();
        for holders in aliased.chunk_by(|a, b| a.entity == b.entity) {
            for holder in &holders[1..] {
                out.send(self.bucket, &Connection(holders[0].profile, holder.profile))?;
            }
        }
        Ok(())
    }
}
