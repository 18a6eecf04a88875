//! Finds the inputs that always sum to one constant, as the fractions of a mixture do.

use crate::planner::space::{PointSet, SearchSpace};
use talweg_core::formula::column_identifiers;
use talweg_core::scalar::extent;
use talweg_core::text::{format_exact, round_to};
use talweg_lab::claims::median;

/// Fewer different rows could sum alike by chance.
const MIN_ROWS: usize = 5;
/// The rows that are compared, which are spread over the table.
const MAX_ROWS: usize = 64;
/// A sum may be off by this share of itself, as fractions that were rounded make it.
const TOLERANCE: f64 = 0.011;
/// But by no more than this share of what its widest part varies, or large constant inputs would pass.
const MAX_SHARE_OF_VARIATION: f64 = 0.1;
/// One row in so many may have a slip.
const ROWS_PER_SLIP: usize = 8;

pub(super) struct Mixture {
    pub inputs: Vec<usize>,
    /// As a constraint.
    pub text: String,
    total: f64,
}

impl Mixture {
    pub fn holds_roughly(&self, x: &[f64]) -> bool {
        (self.inputs.iter().map(|&input| x[input]).sum::<f64>() - self.total).abs() <= TOLERANCE * self.total
    }
}

/// The constant sum of some `columns` and the sums' mean distance from it, if there is such a sum.
fn constant_sum(columns: &[&Vec<f64>]) -> Option<(f64, f64)> {
    let sums = Vec::from_iter((0..columns[0].len()).map(|row| columns.iter().map(|column| column[row]).sum::<f64>()));
    let middle = median(&sums);
    let widths =
        Vec::from_iter(columns.iter().map(|column| extent(column.iter().copied())).map(|[low, high]| high - low));
    let widest = extent(widths.iter().copied())[1];
    let tolerance = (TOLERANCE * middle).min(MAX_SHARE_OF_VARIATION * widest);

    // The total is the roundest number that the sums agree with.
    let errors =
        |total: f64| Vec::from_iter(sums.iter().map(|sum| (sum - total).abs()).filter(|&error| error <= tolerance));
    let spread = extent(errors(middle))[1];
    let total = (1..=12)
        .map(|digits| round_to(middle, digits))
        .find(|total| (total - middle).abs() <= spread + 1e-12 * middle)?;
    let errors = errors(total);
    let holds = middle > 0.0 && errors.len() + sums.len() / ROWS_PER_SLIP >= sums.len();
    holds.then(|| (total, errors.iter().sum::<f64>() / total + (sums.len() - errors.len()) as f64))
}

/// The subset of `columns` whose sum is most nearly constant, as a bit for each, with that sum.
fn best_subset(columns: &[Vec<f64>]) -> Option<(usize, f64)> {
    const SCREENED_ROWS: usize = 4;
    let mut best: Option<(usize, f64, f64)> = None;
    let mut subset = 0_usize;
    let mut sums = [0.0; SCREENED_ROWS];
    // In a Gray code each subset differs from the one before in one column.
    for step in 1..1_usize << columns.len() {
        let flipped = step.trailing_zeros() as usize;
        subset ^= 1 << flipped;
        let sign = if subset >> flipped & 1 == 1 { 1.0 } else { -1.0 };
        for (sum, value) in sums.iter_mut().zip(&columns[flipped]) {
            *sum += sign * value;
        }
        let agrees = |a: usize, b: usize| (sums[a] - sums[b]).abs() <= 2.0 * TOLERANCE * sums[a];
        let do_three_agree =
            (agrees(0, 1) && (agrees(0, 2) || agrees(0, 3))) || (agrees(2, 3) && (agrees(2, 0) || agrees(2, 1)));
        if subset.count_ones() < 2 || !do_three_agree {
            continue;
        }
        let members = Vec::from_iter(
            (0..columns.len()).filter(|column| subset >> column & 1 == 1).map(|column| &columns[column]),
        );
        if !agree_roughly(&members) {
            continue;
        }
        // Among equally constant sums the smallest comes first, so that two mixtures are not taken for one.
        let ranked = constant_sum(&members).map(|(total, error)| (subset, total, error + 1e-9 * members.len() as f64));
        if let Some(ranked) = ranked.filter(|ranked| best.is_none_or(|best| ranked.2 < best.2)) {
            best = Some(ranked);
        }
    }
    best.map(|(subset, total, _)| (subset, total))
}

/// A quick test that most sums of the `columns` are near the one in the row before.
fn agree_roughly(columns: &[&Vec<f64>]) -> bool {
    let rows = columns[0].len();
    let sum = |row: usize| columns.iter().map(|column| column[row]).sum::<f64>();
    let mut jumps = (1..rows).filter(|&row| (sum(row) - sum(row - 1)).abs() > 2.0 * TOLERANCE * sum(row));
    jumps.nth(2 * (rows / ROWS_PER_SLIP)).is_none()
}

/// The mixtures among the inputs that the planner sets, going by these `points`.
pub(super) fn find_mixtures(space: &SearchSpace, points: &[&[f64]]) -> Vec<Mixture> {
    let mut known = PointSet::default();
    let distinct = Vec::from_iter(points.iter().filter(|x| known.insert(x)));
    let rows = Vec::from_iter(distinct.iter().step_by(distinct.len().div_ceil(MAX_ROWS).max(1)));
    let column = |input: usize| Vec::from_iter(rows.iter().map(|x| x[input]));
    let may_be_part = |&input: &usize| {
        let [low, high] = extent(column(input));
        space.inputs[input].names().is_none() && !space.is_set_by_candidates(input) && low >= 0.0 && high > low
    };
    let mut free = Vec::from_iter((0..space.inputs.len()).filter(may_be_part));
    let identifiers = column_identifiers(&Vec::from_iter(space.names().into_iter().map(String::from)));

    let mut mixtures = Vec::new();
    while rows.len() >= MIN_ROWS {
        let Some((subset, total)) = best_subset(&Vec::from_iter(free.iter().map(|&input| column(input)))) else {
            break;
        };
        let inputs = Vec::from_iter(
            (0..free.len()).filter(|position| subset >> position & 1 == 1).map(|position| free[position]),
        );
        free.retain(|input| !inputs.contains(input));
        // So few rows would let some subset of many inputs sum alike.
        if rows.len() > inputs.len() && distinct.len() > free.len() / 2 + MIN_ROWS - 1 {
            let parts = Vec::from_iter(inputs.iter().map(|&input| identifiers[input].as_str()));
            mixtures.push(Mixture { text: format!("{} = {}", parts.join(" + "), format_exact(total)), inputs, total });
        }
    }
    mixtures
}
