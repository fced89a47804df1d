//! Holds the embedding of each of a field's values, and computes cosines between them.
//!
//! Vectors are stored as 16-bit whole numbers. That takes half the space of floats, and makes a
//! cosine exactly the same on every machine.

use foldhash::HashMap;

use crate::base::ids::ValueId;
use crate::base::packed::Strings;
use crate::base::seeded::hash_text;

/// The length that every vector is scaled to before its numbers are rounded.
const LENGTH: f32 = i16::MAX as f32;

/// Vectors that have been computed already, keyed by the hash of their text.
pub(crate) type KnownVectors = HashMap<u64, Vec<i16>>;

#[derive(Default)]
pub(crate) struct Embeddings(pub Vec<Vec<i16>>);

impl Embeddings {
    pub fn of(&self, value: ValueId) -> &[i16] {
        &self.0[value]
    }

    /// Pairs each vector with the hash of its text. `values` must be the texts that were embedded.
    pub fn keyed<'a>(
        &'a self,
        values: &'a Strings,
    ) -> impl Iterator<Item = (u64, &'a [i16])> + Clone {
        values.iter().map(hash_text).zip(self.0.iter().map(Vec::as_slice))
    }
}

/// Scales a vector to the standard length and rounds it to whole numbers. It returns `None` if the
/// vector is all zeros or is not finite.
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
