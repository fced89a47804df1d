//! Term frequencies: agreeing on a rare value says more than agreeing on a common one.

pub(super) struct Frequencies {
    /// The chance that two parties agree, which is the frequency that a level's u stands for.
    pub usual: f64,
    /// For each value, log2 of the usual frequency over its own.
    rarities: Vec<f32>,
    /// Added to every rarity when the usual frequency is a saved model's.
    shift: f64,
}

impl Frequencies {
    pub fn of(holders: &[u32]) -> Self {
        let total: f64 = holders.iter().copied().map(f64::from).sum();
        let frequencies = holders.iter().map(|&holders| f64::from(holders) / total);
        let usual = frequencies.clone().map(|frequency| frequency * frequency).sum::<f64>();
        let rarities = frequencies.map(|frequency| (usual / frequency).log2() as f32).collect();
        Self { usual: if holders.is_empty() { 1.0 } else { usual }, rarities, shift: 0.0 }
    }

    pub fn set_usual(&mut self, usual: f64) {
        self.shift += (usual / self.usual).log2();
        self.usual = usual;
    }

    /// That of the rarest of some shared values.
    pub fn rarity(&self, shared: impl Iterator<Item = u32>) -> f64 {
        let rarest = shared.map(|value| self.rarities[value as usize]).reduce(f32::max);
        rarest.map_or(0.0, |rarity| f64::from(rarity) + self.shift)
    }
}
