//! Takes a preset's levels with their names, and gives an enum of them from the closest agreement
//! down.

/// Levels are declared, and ordered, from the closest agreement down.
pub(crate) trait Level: Copy + Ord + Send + Sync + 'static {
    const ALL: &[Self];

    fn position(self) -> u8;

    /// Its name in models and configs.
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
