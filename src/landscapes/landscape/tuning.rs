//! "Tune fairly": the same sweep over the rate for every optimizer, judged by the same rule.

use super::Run;
use super::curves::fitted_axis;
use serde_json::json;
use std::sync::Arc;
use talweg_core::error::Result;
use talweg_core::kernel::Grid;
use talweg_core::optim::{Ensemble, Optimizer, Problem, Reason, output};
use talweg_core::report::{Axis, Body, Figure, Layer, Marks, Plot, Report, Series, Symbol, Usage, reference};
use talweg_core::scalar::norm;
use talweg_core::spec::number_value;
use talweg_core::text::{format_significant, round_to};
use talweg_lab::Runner;
use talweg_lab::backend::GridKernel;
use talweg_lab::landscape::PROBLEM_KEYS;

const RATES: [f64; 2] = [1e-6, 100.0];
const RATE_COUNT: usize = 385;
/// A rate is judged by the worst of this many neighbours on each side, so that a lucky one cannot win.
const NEIGHBOURS: usize = 2;
/// Final losses tie within this share of their size, plus this much, which is the noise of single precision.
const TIE: [f64; 2] = [1e-6, 1e-9];

pub(super) struct Tuning {
    rates: Vec<f64>,
    /// NaN where the run failed.
    losses: Vec<f64>,
    best: Option<usize>,
    pub usage: Usage,
}

/// The lowest final loss; among ties, the fewest steps to converge.
fn best(first_loss: f64, steps: f64, losses: &[f64], settled: &[f64]) -> Option<usize> {
    let worst = |values: &[f64], index: usize| {
        let around = &values[index.saturating_sub(NEIGHBOURS)..(index + NEIGHBOURS + 1).min(values.len())];
        around.iter().map(|value| if value.is_nan() { f64::INFINITY } else { *value }).fold(f64::NEG_INFINITY, f64::max)
    };
    let lowest = (0..losses.len())
        .map(|index| worst(losses, index))
        .min_by(f64::total_cmp)
        .filter(|lowest| lowest.is_finite())?;
    let tie = TIE[0] * lowest.abs() + TIE[1] * (first_loss - lowest).abs().min(1.0);
    let tied = (0..losses.len()).filter(|&index| worst(losses, index) <= lowest + tie);
    tied.min_by(|&a, &b| {
        settled[a].total_cmp(&settled[b]).then(if settled[a] > steps {
            losses[a].total_cmp(&losses[b])
        } else {
            a.cmp(&b)
        })
    })
}

async fn sweep(runner: &Runner<'_>, problem: &Problem, optimizer: &Optimizer) -> Result<Tuning> {
    let rates: Vec<f64> =
        Axis::new("", RATES, true).samples(RATE_COUNT).iter().map(|&rate| round_to(rate, 3)).collect();
    let first = problem.formula.slope(&problem.start, &problem.constants);
    let ensemble =
        Ensemble { problem, optimizer, swept: ["run.lr", ""], tolerance: Some(1e-4 * norm(&first.gradient).min(10.0)) };
    let grid = Grid { columns: rates.clone(), rows: vec![0.0], steps: problem.steps, seed: problem.seed };
    let mut kernel = GridKernel::for_ensemble(runner, "tuning", &ensemble, &grid).await?;
    let outputs = kernel.run_all().await?;
    let cells = outputs.chunks(ensemble.width());
    let loss =
        |cell: &[f64]| if Reason::from_code(cell[output::STOP]).is_failure() { f64::NAN } else { cell[output::LOSS] };
    let (losses, settled): (Vec<f64>, Vec<f64>) = cells.map(|cell| (loss(cell), cell[output::SETTLED])).unzip();
    Ok(Tuning { best: best(first.value, problem.steps as f64, &losses, &settled), rates, losses, usage: kernel.usage })
}

/// Sets the optimizer's rate to the best one, if it has a rate and any works.
pub(super) async fn tune(
    runner: &Runner<'_>,
    index: usize,
    problem: &Problem,
    optimizer: &mut Optimizer,
) -> Result<Option<Arc<Tuning>>> {
    let mut rest = optimizer.values.clone();
    if rest.remove("lr").is_none() {
        return Ok(None);
    }
    let key = format!("{}{}", runner.key(PROBLEM_KEYS), json!(rest));
    let tuning = runner.stage_by_key(&format!("tuning {index}"), key, sweep(runner, problem, optimizer)).await?;
    if let Some(best) = tuning.best {
        optimizer.values.insert("lr".into(), number_value(tuning.rates[best]));
    }
    Ok(Some(tuning))
}

/// Also adds each run's sweep to the result.
pub(super) fn figure(
    report: &mut Report,
    runs: &[Run],
    tunings: &[Option<Arc<Tuning>>],
    floor: Option<f64>,
) -> Option<Figure> {
    let tuned: Vec<(&Run, &Tuning)> =
        runs.iter().zip(tunings).filter_map(|(run, tuning)| Some((run, tuning.as_deref()?))).collect();
    let floor = floor
        .unwrap_or_else(|| tuned.iter().flat_map(|(_, tuning)| &tuning.losses).copied().fold(f64::INFINITY, f64::min));
    let gaps = |tuning: &Tuning| tuning.losses.iter().map(|loss| loss - floor).collect::<Vec<_>>();
    let first_gap = tuned.first()?.0.trace.loss[0] - floor;
    let axis = fitted_axis(
        "final gap",
        &tuned.iter().flat_map(|(_, tuning)| gaps(tuning)).collect::<Vec<_>>(),
        true,
        100.0 * first_gap,
    );
    let mut layers = Vec::new();
    let mut choices = Vec::new();
    for (run, tuning) in tuned {
        let arrays = &mut report.arrays;
        let swatch = Some(run.swatch);
        let rates = arrays.add("tuning.rates", &[], tuning.rates.clone());
        let losses = arrays.add(run.array("tuning.loss"), &[], tuning.losses.clone());
        let y = arrays.add(run.array("tuning.gap"), &[], gaps(tuning));
        let lr = tuning.best.map(|best| tuning.rates[best]);
        report.nulls = json!({"loss": "The run diverged, or left the formula's domain."});
        report.result["runs"][run.index]["tuning"] =
            json!({"lr": lr, "rates": reference(&rates), "loss": reference(&losses)});
        layers.push(Layer::Series(Series { x: Some(rates), y, label: run.name.into(), swatch, ..Series::default() }));
        let points = tuning
            .best
            .map(|best| [tuning.rates[best], (tuning.losses[best] - floor).max(axis.range[0])])
            .into_iter()
            .collect();
        layers.push(Layer::Marks(Marks { points, symbol: Symbol::Ring, swatch }));
        if lr.is_some_and(|lr| RATES.contains(&lr)) {
            report.warnings.push(format!(
                "{}'s best rate is at the end of those tried, so a better one may lie beyond.",
                run.name
            ));
        }
        match lr {
            Some(lr) => choices.push(format!("{} {}", run.name, format_significant(lr, 3))),
            None => report.warnings.push(format!("{} fails at every rate tried, so it keeps its own.", run.name)),
        }
    }
    let caption = format!(
        "Chosen: {}. Each tried the same {RATE_COUNT} rates. The lowest final loss wins, a rate counting as the worst of its neighbours; ties go to the fastest. Gaps in a curve are failed runs.",
        if choices.is_empty() { "nothing".into() } else { choices.join("; ") }
    );
    let plot = Plot { axes: [Axis::new("rate", RATES, true), axis], aspect: 1.9, layers, ..Plot::default() };
    Some(Figure::new("tuning", "Tuning", caption, Body::Plot(plot)).aside())
}
