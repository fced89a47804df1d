//! Hashes and random draws that are the same on every machine and in every release. Results are
//! repeatable because of this, and stores keep some of these hashes.

/// Scrambles a number (SplitMix64's finaliser), so that consecutive inputs look independent.
pub(crate) fn mix(value: u64) -> u64 {
    let mut z = value.wrapping_add(0x9e37_79b9_7f4a_7c15);
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

pub(crate) fn hash_text(text: &str) -> u64 {
    let (whole, rest) = text.as_bytes().as_chunks();
    let hash =
        whole.iter().fold(text.len() as u64, |hash, &word| mix(hash ^ u64::from_le_bytes(word)));
    let last = rest.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
    if rest.is_empty() { hash } else { mix(hash ^ last) }
}

/// Returns the `index`th random number in `0..bound`. Draws keep no state, so threads can share
/// them out in any way and get the same numbers.
pub(crate) fn draw(seed: u64, index: u64, bound: usize) -> usize {
    ((u128::from(mix(mix(seed) ^ index)) * bound as u128) >> 64) as usize
}

/// Returns the `index`th random fraction, from 0 to just below 1.
pub(crate) fn fraction(seed: u64, index: u64) -> f64 {
    const STEPS: usize = 1 << 30;
    draw(seed, index, STEPS) as f64 / STEPS as f64
}

/// Makes property tests quick, and the same on every run.
#[cfg(test)]
pub(crate) fn property_config() -> proptest::test_runner::Config {
    use proptest::test_runner::{Config, RngSeed};
    Config {
        cases: 1000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    }
}
