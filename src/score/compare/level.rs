//! The `levels!` macro, with which a preset declares its levels as an enum, each with the name that
//! it has in models and configs and the words in which people read it.

/// What a level is called by programs and by people.
#[derive(Debug, Clone)]
pub(crate) struct LevelName {
    /// The name in models and configs, which never changes.
    pub label: String,
    /// What two records on this level have in common, in plain words.
    pub meaning: String,
}

impl LevelName {
    pub fn new(label: impl Into<String>, meaning: impl Into<String>) -> Self {
        Self { label: label.into(), meaning: meaning.into() }
    }

    /// Names a level that has no words but its label, such as one that the user wrote. A label like
    /// `same_day` loses its underscores, and one that is SQL is left as it is.
    pub fn from_label(label: &str) -> Self {
        let is_sql = label.contains([' ', '(', '=', '<']);
        Self::new(label, if is_sql { label.into() } else { label.replace('_', " ") })
    }
}

/// An enum of one comparison's levels. They are declared from the closest agreement down, so a
/// closer level compares as less.
pub(crate) trait Level: Copy + Ord + Send + Sync + 'static {
    const ALL: &[Self];

    fn position(self) -> u8;

    fn name(self) -> LevelName;

    fn names() -> Vec<LevelName> {
        Self::ALL.iter().map(|level| level.name()).collect()
    }
}

macro_rules! levels {
    ($visibility:vis enum $name:ident { $($(#[$doc:meta])* $level:ident = $label:literal: $meaning:literal,)+ }) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        $visibility enum $name {
            $($(#[$doc])* $level,)+
        }

        impl $crate::score::compare::Level for $name {
            const ALL: &[Self] = &[$(Self::$level),+];

            fn position(self) -> u8 {
                self as u8
            }

            fn name(self) -> $crate::score::compare::LevelName {
                match self {
                    $(Self::$level => $crate::score::compare::LevelName::new($label, $meaning),)+
                }
            }
        }
    };
}

pub(super) use levels;
