//! Saved state that belongs to no one unit. Each section has a tag, and is left out while it equals its default.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::format::to_bytes;
use super::{SnapshotError, require};
use crate::base::range::TIME;
use crate::base::time::Ticks;
use crate::nav::Routes;
use crate::steering::Lanes;

/// One module's saved state. It is held in postcard's encoding, so a released type never changes: give a changed one a
/// new tag.
pub(crate) trait Section: Default + PartialEq + Serialize + DeserializeOwned {
    /// Whether it is safe to play on from, in a snapshot of this many units. The bytes may have been made by anyone.
    fn is_valid(&self, units: usize) -> bool;
}

macro_rules! sections {
    ($($(#[$doc:meta])* $name:ident: $type:ty, tag $tag:literal;)*) => {
        #[derive(Debug, Default)]
        pub(crate) struct Sections {
            $($(#[$doc])* pub $name: $type,)*
        }

        impl Sections {
            pub(super) fn encode(&self) -> Vec<(String, Vec<u8>)> {
                let in_use = [$((self.$name != <$type>::default()).then(|| ($tag.into(), to_bytes(&self.$name))),)*];
                in_use.into_iter().flatten().collect()
            }

            pub(super) fn decode(encoded: Vec<(String, Vec<u8>)>) -> Result<Self, SnapshotError> {
                let unreadable = |_| SnapshotError::Damaged("a section cannot be read");
                let mut sections = Self::default();
                for (tag, bytes) in encoded {
                    match tag.as_str() {
                        $($tag => sections.$name = postcard::from_bytes(&bytes).map_err(unreadable)?,)*
                        _ => return Err(SnapshotError::UnknownTag(tag)),
                    }
                }
                Ok(sections)
            }

            pub(super) fn check(&self, units: usize) -> Result<(), SnapshotError> {
                $(require(Section::is_valid(&self.$name, units), concat!("its section \"", $tag, "\" is not valid"))?;)*
                Ok(())
            }
        }
    };
}

sections! {
    chase_targets: ChaseTargetNames, tag "chase_targets";
    clock: CheckClock, tag "clock";
    lanes: Lanes, tag "lanes";
    routes: Routes, tag "routes";
}

/// The time by which units take turns to check their routes and their progress.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct CheckClock(pub Ticks);

impl Section for CheckClock {
    fn is_valid(&self, _units: usize) -> bool {
        TIME.contains(self.0)
    }
}

impl Section for Lanes {
    fn is_valid(&self, _units: usize) -> bool {
        Lanes::is_valid(self)
    }
}

impl Section for Routes {
    fn is_valid(&self, _units: usize) -> bool {
        Routes::is_valid(self)
    }
}

/// The names of what units chase. A saved command holds an index into this list.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct ChaseTargetNames(pub Vec<String>);

impl Section for ChaseTargetNames {
    fn is_valid(&self, units: usize) -> bool {
        self.0.len() <= units
    }
}
