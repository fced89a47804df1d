//! Texts by the cosine of their embeddings.

use crate::compare::Level;
use crate::compare::level::levels;
use crate::field::Field;
use crate::field::embeddings::cosine;

levels! {
    pub(crate) enum MeaningLevel {
        Equal = "equal",
        From95 = "cosine_0.95",
        From90 = "cosine_0.9",
        From85 = "cosine_0.85",
        From80 = "cosine_0.8",
        From70 = "cosine_0.7",
        From60 = "cosine_0.6",
        From50 = "cosine_0.5",
        From35 = "cosine_0.35",
        Other = "other",
    }
}

const BOUNDS: [f32; 8] = [0.95, 0.9, 0.85, 0.8, 0.7, 0.6, 0.5, 0.35];

pub(crate) fn judge(field: &Field, a: u32, b: u32) -> MeaningLevel {
    let cosine = cosine(field.embeddings.of(a), field.embeddings.of(b));
    MeaningLevel::ALL[1 + BOUNDS.partition_point(|&bound| cosine < bound)]
}
