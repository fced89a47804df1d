//! Takes two names, and gives how alike their letters are, whatever words those make.

/// Longer names are read up to here, so that a position is a bit of one number.
const MOST_LETTERS: usize = u64::BITS as usize;

/// Spaces do not count.
pub(in crate::compare) struct Spelling {
    pub lengths: [u32; 2],
    /// The length of the longest common subsequence.
    pub in_order: u32,
    pub common_start: u32,
    pub common_end: u32,
    /// Of the different runs of three letters in each name.
    pub trigrams: [u32; 2],
    pub shared_trigrams: u32,
}

struct Letters {
    /// Each is folded to a byte. Two of a large script may meet in one, which costs little.
    codes: [u8; MOST_LETTERS],
    length: usize,
    trigrams: [u64; 16],
}

impl Letters {
    fn of(name: &str) -> Self {
        let mut letters = Self { codes: [0; _], length: 0, trigrams: [0; _] };
        let mut recent = 0_u32;
        for letter in name.chars().filter(|&letter| letter != ' ').take(MOST_LETTERS) {
            let code =
                if letter.is_ascii() { letter as u8 } else { (letter as u32 % 127) as u8 | 128 };
            letters.codes[letters.length] = code;
            letters.length += 1;
            recent = (recent << 8 | u32::from(code)) & 0xff_ffff;
            let bit = recent.wrapping_mul(0x9e37_79b1) >> 22;
            letters.trigrams[bit as usize / 64] |= 1 << (bit % 64);
        }
        letters
    }

    fn codes(&self) -> &[u8] {
        &self.codes[..self.length]
    }
}

impl Spelling {
    pub fn of(names: [&str; 2]) -> Self {
        let [a, b] = &names.map(Letters::of);
        let is_equal = |(a, b): &(&u8, &u8)| a == b;
        let from_end = a.codes().iter().rev().zip(b.codes().iter().rev());
        Self {
            lengths: [a, b].map(|own| own.length as u32),
            in_order: longest_common_subsequence(a.codes(), b.codes()),
            common_start: a.codes().iter().zip(b.codes()).take_while(is_equal).count() as u32,
            common_end: from_end.take_while(is_equal).count() as u32,
            trigrams: [a, b].map(|own| own.trigrams.iter().map(|bits| bits.count_ones()).sum()),
            shared_trigrams: a
                .trigrams
                .iter()
                .zip(b.trigrams)
                .map(|(a, b)| (a & b).count_ones())
                .sum(),
        }
    }

    /// How many letters must be added or dropped to make one of the other.
    pub fn edits(&self) -> u32 {
        self.lengths[0] + self.lengths[1] - 2 * self.in_order
    }
}

/// By the usual bit-parallel method: a row of the table is one number, with a zero wherever the
/// length steps up.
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
        #![proptest_config(crate::seeded::property_config())]

        #[test]
        fn the_bits_give_what_the_whole_table_does(a in "[a-c]{0,64}", b in "[a-c]{0,64}") {
            let mut row = vec![0; b.len() + 1];
            for own in a.bytes() {
                let above = row.clone();
                for (at, other) in b.bytes().enumerate() {
                    row[at + 1] = (above[at] + u32::from(own == other)).max(above[at + 1]).max(row[at]);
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
