//! Measures how alike two names are as runs of letters, ignoring spaces. This catches likenesses
//! that aligning words misses, as when a space is added or lost.

/// Only this many letters of a name are read, so that a set of positions fits in one `u64`.
const MOST_LETTERS: usize = u64::BITS as usize;

/// How the letters of two names compare. Every length leaves out spaces.
pub(in crate::score::compare) struct Spelling {
    pub lengths: [u32; 2],
    /// The length of the longest common subsequence.
    pub in_order: u32,
    pub common_start: u32,
    pub common_end: u32,
    /// How many different runs of three letters each name has.
    pub trigrams: [u32; 2],
    pub shared_trigrams: u32,
}

struct Letters {
    /// The letters, each reduced to one byte. Two characters of a large script may get the same
    /// byte, which costs little accuracy.
    codes: [u8; MOST_LETTERS],
    length: usize,
    /// A set of 1,024 bits, in which each run of three letters sets the bit that it hashes to.
    trigrams: [u64; 16],
    trigram_count: u32,
}

impl Letters {
    const NONE: Self = Self { codes: [0; _], length: 0, trigrams: [0; _], trigram_count: 0 };

    /// Reads a name into `self`, and returns how many of its runs of three letters `other` has too.
    #[inline]
    fn read(&mut self, name: &str, other: &Self) -> u32 {
        for letter in name.chars() {
            let Some(code) = self.codes.get_mut(self.length) else { break };
            *code =
                if letter.is_ascii() { letter as u8 } else { (letter as u32 % 127) as u8 | 128 };
            self.length += usize::from(letter != ' ');
        }
        // The last three bytes are hashed to ten bits, by multiplying and keeping the top bits.
        const THREE_BYTES: u32 = 0xff_ffff;
        const SPREADER: u32 = 0x9e37_79b1;
        const HASH_BITS: u32 = 10;
        let mut recent = 0_u32;
        let mut shared = 0;
        for &code in &self.codes[..self.length] {
            recent = (recent << 8 | u32::from(code)) & THREE_BYTES;
            let hash = recent.wrapping_mul(SPREADER) >> (u32::BITS - HASH_BITS);
            let (word, bit) = (hash as usize / 64, 1 << (hash % 64));
            let new = bit & !self.trigrams[word];
            self.trigrams[word] |= bit;
            self.trigram_count += u32::from(new != 0);
            shared += u32::from(new & other.trigrams[word] != 0);
        }
        shared
    }

    fn codes(&self) -> &[u8] {
        &self.codes[..self.length]
    }
}

impl Spelling {
    pub fn of(names: [&str; 2]) -> Self {
        let [mut a, mut b] = [Letters::NONE; 2];
        a.read(names[0], &b);
        let shared_trigrams = b.read(names[1], &a);
        let (a, b) = (&a, &b);
        let is_equal = |(a, b): &(&u8, &u8)| a == b;
        let from_end = a.codes().iter().rev().zip(b.codes().iter().rev());
        Self {
            lengths: [a, b].map(|letters| letters.length as u32),
            in_order: longest_common_subsequence(a.codes(), b.codes()),
            common_start: a.codes().iter().zip(b.codes()).take_while(is_equal).count() as u32,
            common_end: from_end.take_while(is_equal).count() as u32,
            trigrams: [a.trigram_count, b.trigram_count],
            shared_trigrams,
        }
    }

    /// Returns how many letters must be added or dropped to turn one name into the other.
    pub fn edits(&self) -> u32 {
        self.lengths[0] + self.lengths[1] - 2 * self.in_order
    }
}

/// Returns the length of the longest common subsequence, by the usual bit-parallel method. A row of
/// the dynamic-programming table is one number, with a zero bit wherever the length steps up.
fn longest_common_subsequence(a: &[u8], b: &[u8]) -> u32 {
    let mut positions = [0_u64; 256];
    a.iter().zip(0..).for_each(|(&code, at)| positions[usize::from(code)] |= 1 << at);
    let next_row = |row: u64, &code: &u8| {
        let matched = row & positions[usize::from(code)];
        row.wrapping_add(matched) | (row - matched)
    };
    b.iter().fold(u64::MAX, next_row).count_zeros()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::base::seeded::property_config())]

        #[test]
        fn the_bits_give_what_the_whole_table_does(a in "[a-c]{0,64}", b in "[a-c]{0,64}") {
            let mut row = vec![0; b.len() + 1];
            for letter in a.bytes() {
                let above = row.clone();
                for (at, other) in b.bytes().enumerate() {
                    let diagonal = above[at] + u32::from(letter == other);
                    row[at + 1] = diagonal.max(above[at + 1]).max(row[at]);
                }
            }
            prop_assert_eq!(Spelling::of([&a, &b]).in_order, row[b.len()]);
        }
    }

    #[test]
    fn lengths_count_characters_and_no_spaces() {
        let spelling = Spelling::of(["鶴汐 建設", "鶴汐建設工業"]);
        assert_eq!((spelling.lengths, spelling.common_start, spelling.common_end), ([4, 6], 4, 0));
        assert_eq!(spelling.shared_trigrams, 4);
    }
}
