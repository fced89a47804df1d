//! The limits of a search for nearest neighbours, which the exact search and the graph share.

#[derive(Clone, Copy)]
pub(crate) struct Query {
    /// The most neighbours to find for each vector.
    pub count: usize,
    /// The lowest cosine that a neighbour may have.
    pub least: f32,
}
