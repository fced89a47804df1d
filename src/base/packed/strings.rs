//! Many short strings in one allocation, such as the distinct values of a field.

use std::ops::Index;

use super::offsets::Offsets;
use super::prefetch;
use crate::base::ids::Id;

/// A list of strings, stored end to end.
#[derive(Debug, Default, Clone, PartialEq, Hash)]
pub(crate) struct Strings {
    offsets: Offsets,
    text: String,
}

impl Strings {
    pub fn len(&self) -> usize {
        self.offsets.parts()
    }

    /// Returns the total length of all the strings, in bytes.
    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    pub fn has_any(&self, character: char) -> bool {
        self.text.contains(character)
    }

    #[inline]
    pub fn push(&mut self, string: &str) {
        self.text.push_str(string);
        self.offsets.push(self.text.len());
    }

    /// Whether the string with this number equals `string`. It compares bytes, which skips the
    /// check of character boundaries that indexing makes.
    #[inline]
    pub(super) fn is(&self, number: u32, string: &str) -> bool {
        let stored = &self.text.as_bytes()[self.offsets.span(number as usize)];
        // An empty string has a dangling pointer, on which `memcmp` is ten times as slow.
        stored.len() == string.len() && (stored.is_empty() || stored == string.as_bytes())
    }

    pub fn prefetch(&self, numbers: impl Iterator<Item = u32> + Clone) {
        numbers.clone().for_each(|number| self.offsets.prefetch(number as usize));
        numbers
            .for_each(|number| prefetch(self.text.as_bytes(), self.offsets.start(number as usize)));
    }

    /// Returns the number of the first string that does not sort before `text`. The strings must be
    /// sorted.
    pub fn position_of<I: Id>(&self, text: &str) -> I {
        let (mut low, mut high) = (0, self.len() as u32);
        while low < high {
            let middle = low.midpoint(high);
            if &self[middle] < text { low = middle + 1 } else { high = middle }
        }
        I::from_index(low as usize)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.offsets.spans().map(|span| &self.text[span])
    }
}

impl<I: Id> Index<I> for Strings {
    type Output = str;

    #[inline(always)]
    fn index(&self, id: I) -> &str {
        &self.text[self.offsets.span(id.into_index())]
    }
}

impl<S: AsRef<str>> FromIterator<S> for Strings {
    fn from_iter<I: IntoIterator<Item = S>>(strings: I) -> Self {
        let mut packed = Self::default();
        strings.into_iter().for_each(|string| packed.push(string.as_ref()));
        packed
    }
}
