//! The race on further seeds.

use super::Landscape;
use super::constrained::is_scored;
use super::map::Scene;
use super::result::RunResult;
use super::run::{Run, STEPS_PER_CHECKPOINT};
use serde::Serialize;
use talweg_core::error::Result;
use talweg_core::optim::{Optimizer, OptimizerRun, Problem};
use talweg_core::report::{ArrayRef, Figure, Report};
use talweg_core::scalar::extent;
use talweg_lab::repeats::{self, Floor, Repeats, repeated};
use talweg_lab::{Runner, Stage, Staged};

/// A curve has at most so many points after its first.
const MAX_INTERVALS: usize = 150;

/// For each seed, the loss at each of the [`recorded_steps`].
pub(super) type Losses = Vec<Vec<f64>>;

fn recorded_steps(steps: usize) -> impl Iterator<Item = usize> {
    let intervals = steps.clamp(1, MAX_INTERVALS);
    (0..=intervals).map(move |index| index * steps / intervals)
}

#[derive(Serialize)]
struct RepeatRun<'a> {
    problem: &'a Problem,
    optimizer: &'a Optimizer,
    seeds: usize,
    scatter: f64,
}

impl Stage for RepeatRun<'_> {
    type Output = Losses;

    async fn compute(&self, runner: &Runner<'_>) -> Result<Losses> {
        let mut curves = Vec::new();
        for offset in 0..self.seeds as u64 {
            let mut run = OptimizerRun::new(&repeated(self.problem, offset, self.scatter), self.optimizer);
            let mut losses = Vec::new();
            for step in recorded_steps(self.problem.steps) {
                while run.t < step && run.advance().is_some() {
                    if run.t.is_multiple_of(STEPS_PER_CHECKPOINT) {
                        runner.checkpoint().await?;
                    }
                }
                losses.push(if step < self.problem.steps || is_scored(self.optimizer, &run.x) {
                    run.loss()
                } else {
                    f64::NAN
                });
            }
            curves.push(losses);
        }
        Ok(curves)
    }
}

pub(super) async fn repeat(runner: &Runner<'_>, race: &Landscape, run: &Run<'_>) -> Result<Staged<Losses>> {
    let stage = RepeatRun {
        problem: &race.landscape.problem,
        optimizer: &run.optimizer,
        seeds: race.seeds,
        scatter: race.scatter,
    };
    runner.stage(&format!("seeds {}", run.index), stage).await
}

impl Landscape {
    /// Whether another seed gives this optimizer another path.
    pub(super) fn is_random_for(&self, optimizer: &Optimizer) -> bool {
        self.landscape.problem.noise.is_some() || self.scatter > 0.0 || optimizer.is_random()
    }
}

/// Adds each run's final losses to its result, and gives the figures.
pub(super) fn report(report: &mut Report, results: &mut [RunResult], race: &Landscape, scene: &Scene) -> Vec<Figure> {
    let problem = &race.landscape.problem;
    let repeated = Vec::from_iter(scene.runs.iter().filter_map(|run| Some((run, run.repeats.as_deref()?))));
    let [lowest, _] = extent(repeated.iter().flat_map(|(_, curves)| curves.iter().flatten().copied()));
    let floor = Floor::new(scene.minima.first().map(|minimum| minimum.loss), problem.loss(&problem.start), lowest);

    let mut runs = Vec::new();
    for (run, curves) in repeated {
        let finals = curves.iter().filter_map(|curve| curve.last().copied()).collect();
        results[run.index].losses = Some(ArrayRef::new(report.arrays.add(run.array("losses"), &[], finals)));
        runs.push(Repeats {
            name: run.name,
            swatch: run.swatch,
            steps: recorded_steps(problem.steps).map(|step| step as f64).collect(),
            gaps: curves.iter().map(|curve| floor.gaps(curve)).collect(),
            is_random: race.is_random_for(&run.optimizer),
        });
    }
    if runs.iter().all(|run| !run.is_random) {
        report.warnings.push("Nothing here is random, so every seed gives the same runs. Set noise or scatter.".into());
    }
    report.nulls["losses"] = "The run diverged, or left the formula's domain.".into();
    repeats::figures(&mut report.arrays, &runs, race.focus, "gap")
}
