//! The boundaries between packed lists or strings.
//!
//! An offset takes four bytes, where a `usize` would take eight, yet the data may still pass 4 GB.

use std::ops::Range;

use super::prefetch;

/// The start of each of many consecutive parts, and the end of the last. The first starts at 0.
#[derive(Debug, Clone, PartialEq, Hash)]
pub(super) struct Offsets {
    /// The lower 32 bits of each offset.
    low: Vec<u32>,
    /// For each multiple of 2^32, the position of the first offset that reaches it. This restores
    /// the upper bits, and is nearly always empty.
    carries: Vec<usize>,
}

impl Default for Offsets {
    fn default() -> Self {
        Self::with_capacity(0)
    }
}

impl Offsets {
    pub fn with_capacity(parts: usize) -> Self {
        let mut low = Vec::with_capacity(parts + 1);
        low.push(0);
        Self { low, carries: Vec::new() }
    }

    pub fn parts(&self) -> usize {
        self.low.len() - 1
    }

    /// Adds a part that starts where the last one ended, and stops at `end`.
    #[inline]
    pub fn push(&mut self, end: usize) {
        while end as u64 >> 32 > self.carries.len() as u64 {
            self.carries.push(self.low.len());
        }
        self.low.push(end as u32);
    }

    pub fn clear(&mut self) {
        self.low.truncate(1);
        self.carries.clear();
    }

    /// Returns where a part starts. For the part after the last, that is the end of all the data.
    #[inline]
    pub fn start(&self, part: usize) -> usize {
        if self.carries.is_empty() { self.low[part] as usize } else { self.carried(part) }
    }

    #[inline(always)]
    pub fn span(&self, part: usize) -> Range<usize> {
        match self.low.get(part..part + 2) {
            Some(&[start, end]) if self.carries.is_empty() => start as usize..end as usize,
            _ => self.carried_span(part),
        }
    }

    #[cold]
    #[inline(never)]
    fn carried_span(&self, part: usize) -> Range<usize> {
        self.carried(part)..self.carried(part + 1)
    }

    #[cold]
    fn carried(&self, at: usize) -> usize {
        let high = self.carries.partition_point(|&first| first <= at) as u64;
        (high << 32 | u64::from(self.low[at])) as usize
    }

    pub fn spans(&self) -> impl ExactSizeIterator<Item = Range<usize>> + Clone {
        (0..self.parts()).map(|part| self.span(part))
    }

    #[inline]
    pub fn prefetch(&self, part: usize) {
        prefetch(&self.low, part);
    }
}

impl FromIterator<usize> for Offsets {
    fn from_iter<I: IntoIterator<Item = usize>>(ends: I) -> Self {
        let ends = ends.into_iter();
        let mut offsets = Self::with_capacity(ends.size_hint().0);
        ends.for_each(|end| offsets.push(end));
        offsets
    }
}

#[cfg(all(test, target_pointer_width = "64"))]
mod tests {
    use super::*;

    #[test]
    fn parts_may_lie_past_four_gigabytes() {
        let ends = [0, 7, (1 << 32) - 1, 1 << 32, 1 << 32, (3 << 32) + 5, (3 << 32) + 6];
        let starts = [0].into_iter().chain(ends);
        let expected = starts.zip(ends).map(|(start, end)| start..end);
        assert!(Offsets::from_iter(ends).spans().eq(expected));
    }
}
