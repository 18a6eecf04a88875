//! "Tune fairly": the same sweep over the rate for every optimizer, judged by the same rule.

use super::Landscape;
use super::constrained::is_scored;
use super::curves::fitted_axis;
use super::result::{LandscapeRunTuning, RunResult};
use super::run::Run;
use serde::Serialize;
use talweg_core::error::Result;
use talweg_core::kernel::Grid;
use talweg_core::optim::{Ensemble, Optimizer, Problem, Reason, output};
use talweg_core::report::{ArrayRef, Arrays, Axis, Body, Figure, Layer, Marks, Plot, Report, Series, Symbol, Usage};
use talweg_core::scalar::norm;
use talweg_core::text::{format_significant, round_to};
use talweg_lab::backend::GridKernel;
use talweg_lab::repeats::{TUNING_OFFSET, repeated};
use talweg_lab::{Runner, Stage, Staged};

const RATES: [f64; 2] = [1e-6, 100.0];
const RATE_COUNT: usize = 385;
/// A rate is judged by the worst of this many neighbours on each side, so that a lucky one cannot win.
const NEIGHBOURS: usize = 2;
/// Final losses tie within this share of their size, plus the noise of single precision.
const RELATIVE_TIE: f64 = 1e-6;
const NOISE_TIE: f64 = 1e-9;
/// A race that is repeated over seeds is tuned on so many others.
const TUNING_SEEDS: u64 = 3;
const RATES_ARRAY: &str = "tuning.rates";

pub(super) struct RateSweep {
    rates: Vec<f64>,
    /// NaN where the run failed.
    losses: Vec<f64>,
    best: Option<usize>,
    pub usage: Option<Usage>,
}

impl RateSweep {
    fn best_rate(&self) -> Option<f64> {
        self.best.map(|best| self.rates[best])
    }

    fn gaps(&self, floor: f64) -> Vec<f64> {
        self.losses.iter().map(|loss| loss - floor).collect()
    }
}

fn worst_nearby(losses: &[f64], index: usize) -> f64 {
    let nearby = &losses[index.saturating_sub(NEIGHBOURS)..(index + NEIGHBOURS + 1).min(losses.len())];
    nearby.iter().map(|&loss| if loss.is_nan() { f64::INFINITY } else { loss }).fold(f64::NEG_INFINITY, f64::max)
}

/// The lowest final loss; among ties, the fewest steps to converge.
fn best(first_loss: f64, budget: f64, losses: &[f64], settled: &[f64]) -> Option<usize> {
    let scores: Vec<f64> = (0..losses.len()).map(|index| worst_nearby(losses, index)).collect();
    let lowest = scores.iter().copied().min_by(f64::total_cmp).filter(|lowest| lowest.is_finite())?;
    let tie = RELATIVE_TIE * lowest.abs() + NOISE_TIE * (first_loss - lowest).abs().min(1.0);

    let tied = (0..losses.len()).filter(|&index| scores[index] <= lowest + tie);
    tied.min_by(|&a, &b| {
        let never_converges = settled[a] > budget;
        let otherwise = if never_converges { losses[a].total_cmp(&losses[b]) } else { a.cmp(&b) };
        settled[a].total_cmp(&settled[b]).then(otherwise)
    })
}

/// All the rates run side by side in one kernel, so this is one stage rather than a grid search by the runner.
#[derive(Serialize)]
struct SweepRate<'a> {
    /// One for each seed.
    problems: &'a [Problem],
    optimizer: Optimizer,
}

impl Stage for SweepRate<'_> {
    type Output = RateSweep;

    async fn compute(&self, runner: &Runner<'_>) -> Result<RateSweep> {
        let problem = &self.problems[0];
        let rates: Vec<f64> =
            Axis::new("", RATES, true).samples(RATE_COUNT).iter().map(|&rate| round_to(rate, 3)).collect();
        let first = problem.formula.slope(&problem.start, &problem.constants);
        let tolerance = Some(1e-4 * norm(&first.gradient).min(10.0));

        let mut losses = vec![0.0; RATE_COUNT];
        let mut settled = vec![0.0; RATE_COUNT];
        let mut usage = None;
        for problem in self.problems {
            let ensemble = Ensemble { problem, optimizer: &self.optimizer, swept: ["run.lr", ""], tolerance };
            let grid = Grid { columns: rates.clone(), rows: vec![0.0], steps: problem.steps, seed: problem.seed };
            let mut kernel = GridKernel::for_ensemble(runner, "tuning", &ensemble, &grid).await?;
            for (index, cell) in kernel.run_all().await?.chunks(ensemble.width()).enumerate() {
                let has_failed = Reason::from_code(cell[output::STOP]).is_failure()
                    || !is_scored(&self.optimizer, &cell[output::END..]);
                losses[index] += if has_failed { f64::NAN } else { cell[output::LOSS] / self.problems.len() as f64 };
                settled[index] = cell[output::SETTLED].max(settled[index]);
            }
            usage = Some(kernel.usage);
        }
        let best = best(first.value, problem.steps as f64, &losses, &settled);
        Ok(RateSweep { rates, losses, best, usage })
    }
}

/// Sets the optimizer's rate to the best one, if it has a rate and any works.
pub(super) async fn tune(
    runner: &Runner<'_>,
    index: usize,
    race: &Landscape,
    optimizer: &mut Optimizer,
) -> Result<Option<Staged<RateSweep>>> {
    if optimizer.lr().is_none() {
        return Ok(None);
    }
    let is_repeated = race.seeds > 1 && race.is_random_for(optimizer);
    let offsets = if is_repeated { TUNING_OFFSET..TUNING_OFFSET + TUNING_SEEDS } else { 0..1 };
    let problems = &Vec::from_iter(offsets.map(|offset| repeated(&race.landscape.problem, offset, race.scatter)));
    // The sweep replaces the optimizer's own rate, so a change of that must not repeat it.
    let mut stage = SweepRate { problems, optimizer: optimizer.clone() };
    stage.optimizer.set_lr(1.0);

    let sweep = runner.stage(&format!("tuning {index}"), stage).await?;
    if let Some(lr) = sweep.best_rate() {
        optimizer.set_lr(lr);
    }
    Ok(Some(sweep))
}

fn result(arrays: &mut Arrays, run: &Run, sweep: &RateSweep) -> LandscapeRunTuning {
    let rates = ArrayRef::new(arrays.add(RATES_ARRAY, &[], sweep.rates.clone()));
    let loss = ArrayRef::new(arrays.add(run.array("tuning.loss"), &[], sweep.losses.clone()));
    LandscapeRunTuning { lr: sweep.best_rate(), rates, loss }
}

fn warning(run: &Run, sweep: &RateSweep) -> Option<String> {
    match sweep.best_rate() {
        Some(lr) if RATES.contains(&lr) => {
            Some(format!("{}'s best rate is at the end of those tried, so a better one may lie beyond.", run.name))
        }
        Some(_) => None,
        None => Some(format!("{} fails at every rate tried, so it keeps its own.", run.name)),
    }
}

fn figure(arrays: &mut Arrays, tuned: &[(&Run, &RateSweep)], floor: Option<f64>) -> Option<Figure> {
    let (first_run, _) = tuned.first()?;
    let lowest_loss = tuned.iter().flat_map(|(_, sweep)| &sweep.losses).copied().fold(f64::INFINITY, f64::min);
    let floor = floor.unwrap_or(lowest_loss);
    let first_gap = first_run.trace().loss[0] - floor;
    let all_gaps: Vec<f64> = tuned.iter().flat_map(|(_, sweep)| sweep.gaps(floor)).collect();
    let axis = fitted_axis("final gap", &all_gaps, true, 100.0 * first_gap);

    let mut layers = Vec::new();
    let mut choices = Vec::new();
    for (run, sweep) in tuned {
        let swatch = Some(run.swatch);
        let y = arrays.add(run.array("tuning.gap"), &[], sweep.gaps(floor));
        layers.push(Layer::Series(Series {
            x: Some(RATES_ARRAY.into()),
            y,
            label: run.name.into(),
            swatch,
            ..Series::default()
        }));

        let mut points = Vec::new();
        if let Some(best) = sweep.best {
            points.push([sweep.rates[best], (sweep.losses[best] - floor).max(axis.range[0])]);
            choices.push(format!("{} {}", run.name, format_significant(sweep.rates[best], 3)));
        }
        layers.push(Layer::Marks(Marks { points, symbol: Symbol::Ring, swatch }));
    }

    let caption = format!(
        "Chosen: {}. Each tried the same {RATE_COUNT} rates. The lowest final loss wins, a rate counting as the worst of its neighbours; ties go to the fastest. Gaps in a curve are failed runs.",
        if choices.is_empty() { "nothing".into() } else { choices.join("; ") }
    );
    let plot = Plot { axes: [Axis::new("rate", RATES, true), axis], aspect: 1.9, layers, ..Plot::default() };
    Some(Figure::new("tuning", "Tuning", caption, Body::Plot(plot)).aside())
}

/// Adds each run's sweep to its result, with any warnings, and gives their figure.
pub(super) fn report(
    report: &mut Report,
    results: &mut [RunResult],
    runs: &[Run],
    floor: Option<f64>,
) -> Option<Figure> {
    let tuned: Vec<(&Run, &RateSweep)> = runs.iter().filter_map(|run| Some((run, run.tuning.as_deref()?))).collect();
    for (run, sweep) in &tuned {
        results[run.index].tuning = Some(result(&mut report.arrays, run, sweep));
        report.warnings.extend(warning(run, sweep));
        report.nulls["loss"] = "The run diverged, or left the formula's domain.".into();
    }
    figure(&mut report.arrays, &tuned, floor)
}
