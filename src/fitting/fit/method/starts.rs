//! Finds a start by trying many, with sizes that the data suggest.

use super::least_squares::{Method, Path, Solver};
use super::objective::{Objective, Rows};
use talweg_core::error::Result;
use talweg_core::random::Stream;
use talweg_core::scalar::{extent, sorted_by};
use talweg_core::text::round_to;
use talweg_lab::Runner;

/// The search takes at most so many rows.
const SAMPLE: usize = 300;
const MIN_STARTS: usize = 60;
const MAX_STARTS: usize = 400;
/// It ends once so many starts have reached the best cost.
const AGREEMENT: usize = 6;
const SCOUTING_PASSES: usize = 60;
/// The best so many are followed further.
const FINALISTS: usize = 4;

/// Up to `most` of the rows, at random but in their order.
pub fn sample(count: usize, most: usize) -> Vec<usize> {
    if count <= most {
        return (0..count).collect();
    }
    let mut rows = Stream::new(0, "sample", &[]).shuffled(count);
    rows.truncate(most);
    rows.sort_unstable();
    rows
}

fn guess(rows: &Rows, stream: &mut Stream) -> f64 {
    let columns = Vec::from_iter(rows.inputs.iter().chain([&rows.observed]));
    let column = columns[stream.below(columns.len())];
    let [low, high] = extent(column.iter().copied());
    let entry = column[stream.below(column.len())];
    let sign = if stream.uniform() < 0.2 { -1.0 } else { 1.0 };
    let jitter = libm::exp(stream.normal());
    // A position or a level, a width, a rate or a frequency, a slope, or a pure number.
    let value = match stream.below(7) {
        0 | 1 => entry,
        2 => (high - low) * jitter / 4.0,
        3 => sign * 4.0 * jitter * jitter / (high - low),
        4 => sign * jitter * rows.observed[stream.below(column.len())] / entry,
        5 => sign * jitter,
        _ => sign * libm::exp10(8.0 * stream.uniform() - 4.0),
    };
    if value.is_normal() { round_to(value, 3) } else { 1.0 }
}

fn is_as_good(path: &Path, best: f64, rows: &Rows) -> bool {
    let size: f64 = rows.observed.iter().zip(&rows.root_weights).map(|(value, weight)| (value * weight).powi(2)).sum();
    path.cost <= best * (1.0 + 1e-6) + 1e-24 * size
}

/// How far a path's start is from its end, in ratios. Ends with fewer negative parameters come first, so that of two
/// mirror images the usual one is chosen.
fn remoteness(path: &Path) -> f64 {
    let ratio = |(start, end): (&f64, &f64)| {
        (start - end).abs() / start.abs().max(end.abs()).max(1e-300) + libm::log1p((start / end).abs().min(1e30))
    };
    let negatives = path.end().iter().filter(|&&value| value < 0.0).count();
    1e6 * negatives as f64 + path.points[0].iter().zip(path.end()).map(ratio).sum::<f64>()
}

pub struct Search {
    /// On the sample of the rows. Its cost is infinite if no start worked.
    pub best: Path,
    pub tried: usize,
}

/// The parameters that are `given` start there every time.
pub async fn search(runner: &Runner<'_>, solver: Solver<'_>, given: &[Option<f64>], seed: u64) -> Result<Search> {
    let rows = &solver.objective.rows.chosen(&sample(solver.objective.rows.count(), SAMPLE));
    let objective = Objective { rows, ..solver.objective };
    let solver = Solver { objective, method: Method::LevenbergMarquardt, ..solver };
    let scout = Solver { max_passes: SCOUTING_PASSES, ..solver };
    let mut stream = Stream::new(seed, "starts", &[]);

    let mut paths: Vec<Path> = Vec::new();
    let lowest = |paths: &[Path]| paths.iter().map(|path| path.cost).fold(f64::INFINITY, f64::min);
    let agreement = |paths: &[Path]| {
        let best = lowest(paths);
        paths.iter().filter(|path| path.has_converged && is_as_good(path, best, rows)).count()
    };
    while paths.len() < MAX_STARTS && (paths.len() < MIN_STARTS.max(20 * given.len()) || agreement(&paths) < AGREEMENT)
    {
        let free = |_| if paths.is_empty() { 1.0 } else { guess(rows, &mut stream) };
        let start = Vec::from_iter((0..given.len()).map(free).zip(given).map(|(free, given)| given.unwrap_or(free)));
        paths.push(scout.solve(runner, &start).await?);
    }

    let tried = paths.len();
    paths = sorted_by(&paths, |path| path.cost);
    for path in paths.iter_mut().take(FINALISTS).filter(|path| !path.has_converged) {
        *path = solver.solve(runner, &path.points[0]).await?;
    }
    let best = lowest(&paths);
    let rank = |path: &Path| if is_as_good(path, best, rows) { remoteness(path).min(f64::MAX) } else { f64::INFINITY };
    Ok(Search { best: sorted_by(&paths, rank).swap_remove(0), tried })
}
