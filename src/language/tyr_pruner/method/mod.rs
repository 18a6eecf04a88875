//! Týr-the-Pruner (Li et al., 2025): which heads and neurons to remove, and how many from each sublayer.

mod local;
mod search;
mod supernet;

pub use local::{Criterion, Projection, Pruned};
pub use search::{Generation, Search, Searched, divergences, offspring};
pub use supernet::{Accumulation, Level, Supernet, expectation};

use crate::model::Model;

/// For each sublayer, the number of units that are removed.
pub type Allocation = Vec<usize>;

pub fn units(model: &Model) -> Vec<usize> {
    model.sublayers.iter().map(|sublayer| sublayer.units()).collect()
}

/// Keeps ⌊n(1 − sparsity)⌋ of each sublayer's n units.
pub fn uniform(model: &Model, sparsity: f64) -> Allocation {
    units(model).into_iter().map(|units| units - (units as f64 * (1.0 - sparsity) + 1e-9) as usize).collect()
}

/// The allocation with the totals of `like` that is nearest to the `wished` shares. Sublayers that are `held` give way last.
pub fn nearest(units: &[usize], like: &[usize], wished: &[f64], held: &[bool]) -> Allocation {
    let wish = |index: usize| wished[index] * units[index] as f64;
    let mut removed: Allocation =
        (0..units.len()).map(|index| (wish(index).round() as usize).min(units[index])).collect();
    for kind in 0..2 {
        let members = || (kind..units.len()).step_by(2);
        let total = |allocation: &[usize]| members().map(|index| allocation[index] as isize).sum::<isize>();
        while let way @ (-1 | 1) = (total(like) - total(&removed)).signum() {
            let can_move = |&index: &usize| removed[index] != if way > 0 { units[index] } else { 0 };
            let cost =
                |index: usize| way as f64 * (removed[index] as f64 - wish(index)) + if held[index] { 1e9 } else { 0.0 };
            let Some(index) = members().filter(can_move).min_by(|&a, &b| cost(a).total_cmp(&cost(b))) else { break };
            removed[index] = removed[index].wrapping_add_signed(way);
        }
    }
    removed
}
