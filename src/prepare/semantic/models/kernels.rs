//! The steps of BERT between its matrix multiplications: bias, GELU, layer normalisation and
//! attention. They are plain loops over groups of numbers. `pulp` compiles them for each set of
//! vector instructions, and picks the best that the processor has.

use std::f32::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

use pulp::Arch;

pub(super) const LANES: usize = 16;
type Lanes = [f32; LANES];

/// Adds `bias` to each row.
pub(super) fn add(rows: &mut [f32], bias: &[f32]) {
    Arch::new().dispatch(
        #[inline(always)]
        || add_and(rows, bias, |number| number),
    );
}

pub(super) fn add_and_gelu(rows: &mut [f32], bias: &[f32]) {
    Arch::new().dispatch(
        #[inline(always)]
        || add_and(rows, bias, gelu),
    );
}

#[inline(always)]
fn add_and(rows: &mut [f32], bias: &[f32], then: impl Fn(f32) -> f32) {
    for row in rows.chunks_mut(bias.len()) {
        for (number, bias) in row.iter_mut().zip(bias) {
            *number = then(*number + bias);
        }
    }
}

pub(super) fn add_and_normalise(
    rows: &mut [f32],
    others: &[f32],
    scale: &[f32],
    shift: &[f32],
    epsilon: f32,
) {
    let width = scale.len();
    Arch::new().dispatch(
        #[inline(always)]
        || {
            for (row, other) in rows.chunks_mut(width).zip(others.chunks(width)) {
                add_and(row, other, |number| number);
                let mean = sum(row.as_chunks().0, |number| number) / width as f32;
                let variance = sum(row.as_chunks().0, |number| (number - mean) * (number - mean))
                    / width as f32;
                let factor = (variance + epsilon).sqrt().recip();
                for ((number, scale), shift) in row.iter_mut().zip(scale).zip(shift) {
                    *number = (*number - mean) * factor * scale + shift;
                }
            }
        },
    );
}

/// Computes self-attention within each text, and writes it to `attended`. Each row of `projected`
/// holds one token's query, key and value, and `lengths` says how many tokens each text has.
pub(super) fn attend(
    mut attended: &mut [f32],
    mut projected: &[f32],
    lengths: &[usize],
    width: usize,
    heads: usize,
) {
    let mut scratch = Scratch::default();
    Arch::new().dispatch(
        #[inline(always)]
        || {
            for &length in lengths {
                let text = attended
                    .split_off_mut(..length * width)
                    .zip(projected.split_off(..length * 3 * width));
                let Some((attended, projected)) = text else { return };
                for head in 0..heads {
                    scratch.attend(attended, projected, width, head * width / heads, width / heads);
                }
            }
        },
    );
}

#[derive(Default)]
struct Scratch {
    /// The tokens' keys, transposed: for each group of `LANES` tokens, one item for each dimension
    /// of a key.
    keys: Vec<Lanes>,
    scores: Vec<Lanes>,
}

impl Scratch {
    /// Computes attention for one head of one text. The head covers `size` columns, from `start`
    /// on.
    #[inline(always)]
    fn attend(
        &mut self,
        attended: &mut [f32],
        projected: &[f32],
        width: usize,
        start: usize,
        size: usize,
    ) {
        let tokens = projected.chunks(3 * width);
        let scale = (size as f32).sqrt().recip();
        let length = tokens.len();
        let groups = tokens.len().div_ceil(LANES);
        self.keys.resize(groups * size, [0.0; LANES]);
        self.scores.resize(groups, [0.0; LANES]);
        for (at, token) in tokens.clone().enumerate() {
            for (keys, key) in
                self.keys[at / LANES * size..].iter_mut().zip(&token[width + start..][..size])
            {
                keys[at % LANES] = key * scale;
            }
        }
        for (token, attended) in tokens.clone().zip(attended.chunks_mut(width)) {
            for (scores, keys) in self.scores.iter_mut().zip(self.keys.chunks(size)) {
                let mut sums = [0.0; LANES];
                for (&query, keys) in token[start..][..size].iter().zip(keys) {
                    add_times(&mut sums, query, keys);
                }
                *scores = sums;
            }
            let scores = self.scores.as_flattened_mut();
            scores[length..].fill(f32::MIN);
            let highest = scores[..length].iter().fold(f32::MIN, |a, &b| if b > a { b } else { a });
            for score in scores {
                *score = exp(*score - highest);
            }
            let share = sum(&self.scores, |weight| weight).recip();
            for (lanes, at) in attended[start..][..size]
                .as_chunks_mut()
                .0
                .iter_mut()
                .zip((2 * width + start..).step_by(LANES))
            {
                let mut sums = [0.0; LANES];
                for (other, &weight) in tokens.clone().zip(self.scores.as_flattened()) {
                    add_times(&mut sums, weight * share, &other[at..][..LANES].as_chunks().0[0]);
                }
                *lanes = sums;
            }
        }
    }
}

#[inline(always)]
fn add_times(sums: &mut Lanes, factor: f32, numbers: &Lanes) {
    for lane in 0..LANES {
        sums[lane] += factor * numbers[lane];
    }
}

#[inline(always)]
fn sum(groups: &[Lanes], term: impl Fn(f32) -> f32) -> f32 {
    let mut sums = [0.0; LANES];
    for group in groups {
        for lane in 0..LANES {
            sums[lane] += term(group[lane]);
        }
    }
    sums.iter().sum()
}

/// Approximates e to the power of a number that is at most zero. The power is clamped at -50,
/// because smaller results lead to subnormal floats, which are slow to multiply.
#[inline(always)]
fn exp(number: f32) -> f32 {
    // Adding 1.5 × 2^23 rounds a float to a whole number, and leaves that number in its lowest
    // bits.
    const ROUNDER: f32 = 12_582_912.0;
    let number = if number > -50.0 { number } else { -50.0 };
    let rounded = number * LOG2_E + ROUNDER;
    let rest = number - (rounded - ROUNDER) * LN_2;
    let series = 1.0
        + rest
            * (1.0
                + rest * (0.5 + rest * (1.0 / 6.0 + rest * (1.0 / 24.0 + rest * (1.0 / 120.0)))));
    series * f32::from_bits(rounded.to_bits().wrapping_add(127) << 23)
}

/// Computes the GELU activation, with formula 7.1.26 of Abramowitz and Stegun for the error
/// function.
#[inline(always)]
fn gelu(number: f32) -> f32 {
    let distance = number.abs() * FRAC_1_SQRT_2;
    let step = 1.0 / (1.0 + 0.327_591_1 * distance);
    let series = step
        * (0.254_829_6
            + step
                * (-0.284_496_74
                    + step * (1.421_413_7 + step * (-1.453_152 + step * 1.061_405_4))));
    let tail = 0.5 * series * exp(-distance * distance);
    number * if number > 0.0 { 1.0 - tail } else { tail }
}
