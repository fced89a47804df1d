//! Takes a vector for each of a field's values, and gives cosines that are the same on every
//! machine.

use foldhash::HashMap;

use crate::base::ids::ValueId;
use crate::base::packed::Strings;
use crate::base::seeded::hash_text;

/// A vector's length. In whole numbers a cosine is exact and the same on every machine, in half the
/// space.
const LENGTH: f32 = i16::MAX as f32;

/// Vectors by the hash of their text.
pub(crate) type KnownVectors = HashMap<u64, Vec<i16>>;

#[derive(Default)]
pub(crate) struct Embeddings(pub Vec<Vec<i16>>);

impl Embeddings {
    pub fn of(&self, value: ValueId) -> &[i16] {
        &self.0[value]
    }

    /// Each of the `values` that these are of, as its hash and its vector.
    pub fn keyed<'a>(
        &'a self,
        values: &'a Strings,
    ) -> impl Iterator<Item = (u64, &'a [i16])> + Clone {
        values.iter().map(hash_text).zip(self.0.iter().map(Vec::as_slice))
    }
}

/// None for a vector without a direction.
pub(crate) fn normalised(vector: &[f32]) -> Option<Vec<i16>> {
    let length = vector.iter().map(|&number| f64::from(number).powi(2)).sum::<f64>().sqrt();
    let scaled = |&number: &f32| (f64::from(number) / length * f64::from(LENGTH)).round() as i16;
    length.is_normal().then(|| vector.iter().map(scaled).collect())
}

#[inline]
pub(crate) fn cosine(a: &[i16], b: &[i16]) -> f32 {
    let products = a.iter().zip(b).map(|(&a, &b)| i32::from(a) * i32::from(b));
    products.fold(0, i32::wrapping_add) as f32 / (LENGTH * LENGTH)
}

pub(crate) fn to_bytes(vector: &[i16]) -> Vec<u8> {
    vector.iter().flat_map(|number| number.to_le_bytes()).collect()
}

pub(crate) fn from_bytes(bytes: &[u8]) -> Vec<i16> {
    bytes.as_chunks().0.iter().map(|&number| i16::from_le_bytes(number)).collect()
}
