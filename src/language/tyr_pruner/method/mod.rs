//! Týr-the-Pruner (Li et al., 2025): which heads and neurons to remove, and how many from each sublayer.

mod cholesky;
mod cost;
mod fitness;
mod local;
mod search;
mod supernet;

pub use cost::Costs;
pub use fitness::Objective;
pub use local::{Criterion, Projection, Pruned};
pub use search::{Fitness, Generation, Observer, PruningTask, SearchConfig, SearchOutcome, offspring};
pub use supernet::{Accumulation, Cut, Level, Pruner, Supernet, SupernetConfig, expected_weights, pruned_model};

use crate::model::Model;

/// For each sublayer, the number of units that are removed.
pub type Allocation = Vec<usize>;

/// The two kinds of unit, as the indices of their sublayers within a block.
pub(super) const HEADS: usize = 0;
pub(super) const NEURONS: usize = 1;

/// The indices of one kind's sublayers, among `count` in all.
pub(super) fn sublayers_of_kind(kind: usize, count: usize) -> impl Iterator<Item = usize> {
    (kind..count).step_by(2)
}

pub(super) fn unit_counts(model: &Model) -> Vec<usize> {
    model.sublayers.iter().map(|sublayer| sublayer.units.count()).collect()
}

/// Keeps ⌊n(1 − sparsity)⌋ of each sublayer's n units.
pub fn uniform_allocation(model: &Model, sparsity: f64) -> Allocation {
    let kept = |units: usize| (units as f64 * (1.0 - sparsity) + 1e-9) as usize;
    unit_counts(model).into_iter().map(|units| units - kept(units)).collect()
}

/// The allocation nearest to the target `shares` that removes as many heads and neurons as `reference`. Held sublayers
/// are changed last.
pub fn nearest_allocation(units: &[usize], reference: &[usize], shares: &[f64], is_held: &[bool]) -> Allocation {
    let target = |sublayer: usize| shares[sublayer] * units[sublayer] as f64;
    let rounded = |sublayer: usize| (target(sublayer).round() as usize).min(units[sublayer]);
    let mut removed: Allocation = (0..units.len()).map(rounded).collect();

    for kind in [HEADS, NEURONS] {
        let sublayers = || sublayers_of_kind(kind, units.len());
        let total = |allocation: &[usize]| sublayers().map(|sublayer| allocation[sublayer] as isize).sum::<isize>();
        let shortfall = total(reference) - total(&removed);
        let direction = shortfall.signum();

        for _ in 0..shortfall.abs() {
            let can_move = |&sublayer: &usize| {
                if direction > 0 { removed[sublayer] < units[sublayer] } else { removed[sublayer] > 0 }
            };
            let cost = |sublayer: usize| {
                let penalty = if is_held[sublayer] { 1e9 } else { 0.0 };
                direction as f64 * (removed[sublayer] as f64 - target(sublayer)) + penalty
            };
            let cheapest = sublayers().filter(can_move).min_by(|&a, &b| cost(a).total_cmp(&cost(b)));
            let Some(sublayer) = cheapest else { break };
            removed[sublayer] = removed[sublayer].wrapping_add_signed(direction);
        }
    }
    removed
}
