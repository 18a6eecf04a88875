//! The boundary between the runs that train and those that do not (Sohl-Dickstein, 2024).

use talweg_core::scalar::ranking;
use talweg_lab::claims::fitted_line;

/// The sides of the boxes that are counted, in pixels.
const BOX_SIDES: [usize; 5] = [1, 2, 4, 8, 16];
/// A smaller picture has too few of the largest boxes.
const LEAST_SIDE: usize = 64;

/// Each run's rank on its side: from −1 for the quickest to train, through 0 at the boundary, to 1 for the quickest to
/// diverge. Equal runs have equal ranks.
pub(super) fn signed_ranks(trainability: &[f64]) -> Vec<f64> {
    let mut ranks = vec![f64::NAN; trainability.len()];
    for sign in [1.0, -1.0] {
        let cells = Vec::from_iter((0..ranks.len()).filter(|&cell| sign * trainability[cell] > 0.0));
        let sizes = Vec::from_iter(cells.iter().map(|&cell| trainability[cell].abs()));
        let mut below = 0.0;
        for equal in ranking(&sizes).chunk_by(|&a, &b| sizes[a] == sizes[b]) {
            let share = (below + equal.len() as f64 / 2.0) / cells.len() as f64;
            for &place in equal {
                ranks[cells[place]] = sign * (share - 1.0);
            }
            below += equal.len() as f64;
        }
    }
    ranks
}

/// The slope of log(boxes that the boundary crosses) against −log(their side), if there is enough of a boundary.
pub(super) fn box_counting_dimension(trainability: &[f64], columns: usize) -> Option<f64> {
    let rows = trainability.len() / columns;
    if columns.min(rows) < LEAST_SIDE {
        return None;
    }
    let trains = |row: usize, column: usize| trainability[row * columns + column] > 0.0;
    let is_on_boundary = |&(row, column): &(usize, usize)| {
        trains(row, column) != trains(row + 1, column) || trains(row, column) != trains(row, column + 1)
    };
    let pixels = (0..rows - 1).flat_map(|row| (0..columns - 1).map(move |column| (row, column)));
    let boundary = Vec::from_iter(pixels.filter(is_on_boundary));
    if boundary.len() < LEAST_SIDE {
        return None;
    }

    let log_count = |side: usize| {
        let mut is_crossed = vec![false; trainability.len()];
        for (row, column) in &boundary {
            is_crossed[row / side * columns + column / side] = true;
        }
        libm::log2(is_crossed.into_iter().filter(|&is_crossed| is_crossed).count() as f64)
    };
    Some(fitted_line(&BOX_SIDES.map(|side| -libm::log2(side as f64)), &BOX_SIDES.map(log_count)).0)
}
