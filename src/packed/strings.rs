use std::hash::BuildHasher;
use std::ops::Index;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use hashbrown::hash_table::Entry;

/// A list of strings, stored end to end.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Strings {
    starts: Vec<usize>,
    text: String,
}

impl Default for Strings {
    fn default() -> Self {
        Self { starts: vec![0], text: String::new() }
    }
}

impl Strings {
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub fn push(&mut self, string: &str) {
        self.text.push_str(string);
        self.starts.push(self.text.len());
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.starts.windows(2).map(|ends| &self.text[ends[0]..ends[1]])
    }
}

impl Index<u32> for Strings {
    type Output = str;

    #[inline]
    fn index(&self, number: u32) -> &str {
        &self.text[self.starts[number as usize]..self.starts[number as usize + 1]]
    }
}

impl<S: AsRef<str>> FromIterator<S> for Strings {
    fn from_iter<I: IntoIterator<Item = S>>(strings: I) -> Self {
        let mut all = Self::default();
        strings.into_iter().for_each(|string| all.push(string.as_ref()));
        all
    }
}

/// Numbers distinct strings in order of first appearance.
#[derive(Default)]
pub(crate) struct Interner {
    /// Keeping the hash beside the number spares a trip to the text on growth and on most misses.
    numbers: HashTable<(u32, u32)>,
    hasher: RandomState,
    strings: Strings,
}

impl Interner {
    pub fn intern(&mut self, string: &str) -> u32 {
        let widen = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let hash = self.hasher.hash_one(string) as u32;
        let same = |&(other, number): &(u32, u32)| other == hash && &self.strings[number] == string;
        match self.numbers.entry(widen(hash), same, |&(hash, _)| widen(hash)) {
            Entry::Occupied(known) => known.get().1,
            Entry::Vacant(slot) => {
                let number = self.strings.len() as u32;
                slot.insert((hash, number));
                self.strings.push(string);
                number
            }
        }
    }

    pub fn finish(mut self) -> Strings {
        self.strings.starts.shrink_to_fit();
        self.strings.text.shrink_to_fit();
        self.strings
    }
}
