//! The `levels!` macro, with which a preset declares its levels as an enum, each with the name that
//! it has in models and configs.

/// An enum of one comparison's levels. They are declared from the closest agreement down, so a
/// closer level compares as less.
pub(crate) trait Level: Copy + Ord + Send + Sync + 'static {
    const ALL: &[Self];

    fn position(self) -> u8;

    /// Returns the level's name in models and configs.
    fn label(self) -> &'static str;

    fn labels() -> Vec<String> {
        Self::ALL.iter().map(|level| level.label().to_owned()).collect()
    }
}

macro_rules! levels {
    ($visibility:vis enum $name:ident { $($(#[$doc:meta])* $level:ident = $label:literal,)+ }) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        $visibility enum $name {
            $($(#[$doc])* $level,)+
        }

        impl $crate::score::compare::Level for $name {
            const ALL: &[Self] = &[$(Self::$level),+];

            fn position(self) -> u8 {
                self as u8
            }

            fn label(self) -> &'static str {
                match self {
                    $(Self::$level => $label,)+
                }
            }
        }
    };
}

pub(super) use levels;
