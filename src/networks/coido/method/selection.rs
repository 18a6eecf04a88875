//! From scores or distances to a selection.

use talweg_core::error::{Error, Result};
use talweg_core::executor::Executor;
use talweg_core::scalar::{arg_max, ranking, squared_distance};
use talweg_core::vectors::add_scaled;

/// How many rows each group may give: its share of the `budget`, and at least one. The largest absorbs the difference.
pub fn quotas(groups: &[usize], budget: usize) -> Result<Vec<usize>> {
    let rows = groups.len();
    let mut sizes = vec![0; groups.iter().max().map_or(0, |last| last + 1)];
    for &group in groups {
        sizes[group] += 1;
    }
    let present = sizes.iter().filter(|&&size| size > 0).count();
    if !(present..=rows).contains(&budget) {
        return Err(Error::input(format!(
            "The budget must lie between {present}, for one row of each class, and the pool's {rows} rows. It is {budget}."
        )));
    }

    let mut quotas: Vec<usize> = sizes.iter().map(|&size| (budget * size / rows).max(1).min(size)).collect();
    // What the largest cannot absorb goes to the next.
    let negated_sizes: Vec<f64> = sizes.iter().map(|&size| -(size as f64)).collect();
    for group in ranking(&negated_sizes) {
        let others = quotas.iter().sum::<usize>() - quotas[group];
        quotas[group] = budget.saturating_sub(others).max(1).min(sizes[group]);
    }
    Ok(quotas)
}

/// The rows with the lowest scores in each group, lowest first. Ties go by row order.
pub fn lowest(scores: &[f64], groups: &[usize], quotas: &[usize]) -> Vec<usize> {
    let mut remaining = quotas.to_vec();
    let mut selected = Vec::new();
    for row in ranking(scores) {
        if remaining[groups[row]] > 0 {
            remaining[groups[row]] -= 1;
            selected.push(row);
        }
    }
    selected
}

/// Greedy k-center in each group: the row nearest its mean, and then always the row farthest from those selected.
pub async fn k_center(
    executor: &dyn Executor,
    rows: &[Vec<f64>],
    groups: &[usize],
    quotas: &[usize],
) -> Result<Vec<usize>> {
    let mut selected = Vec::new();
    for (group, &quota) in quotas.iter().enumerate() {
        let members: Vec<usize> = (0..rows.len()).filter(|&row| groups[row] == group).collect();
        let mut mean = vec![0.0; rows[0].len()];
        for &row in &members {
            add_scaled(&mut mean, 1.0 / members.len() as f64, &rows[row]);
        }

        let mut next = arg_max(members.iter().map(|&row| -squared_distance(&rows[row], &mean)));
        // Each member's squared distance to the nearest selected row.
        let mut distances = vec![f64::INFINITY; members.len()];
        for _ in 0..quota {
            executor.checkpoint().await?;
            selected.push(members[next]);
            let centre = &rows[members[next]];
            for (distance, &row) in distances.iter_mut().zip(&members) {
                *distance = distance.min(squared_distance(&rows[row], centre));
            }
            // Below every duplicate of it, so that it is never selected again.
            distances[next] = -1.0;
            next = arg_max(distances.iter().copied());
        }
    }
    Ok(selected)
}
